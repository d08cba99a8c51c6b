"""Makes a step of a node that a Python function computes."""

import inspect
from collections.abc import Callable, Sequence
from functools import partial, reduce
from sys import getsizeof

from ueindex.interpreter import library
from ueindex.interpreter.library.containers import QUICK
from ueindex.interpreter.operators import operands
from ueindex.interpreter.steps import Frame, Step, Term
from ueindex.interpreter.types import NUMBERS, WILDCARD, type_of
from ueindex.interpreter.values import (
    LARGEST_VALUE,
    EngineWarning,
    NotKnown,
    TooLarge,
    Unknown,
    Value,
    unknown_in,
)
from ueindex.interpreter.wiring import Site

_FAILURES = (EngineWarning, NotKnown, TypeError, AttributeError, ValueError, ArithmeticError)
_SIZED = ("string", "text", "name", "array", "set", "map", "wildcard")


def library_call(site: Site) -> Step | None:
    """Return None unless the library has the node's function, for the pins that the node has."""
    function = library.find(site.node.owner, site.node.member)
    if function is None:
        return None
    terms = _arguments(site)
    signature, machine = inspect.signature(function), site.machine
    keywords = [n for n, each in signature.parameters.items() if each.kind is each.KEYWORD_ONLY]
    named = {name: terms.pop(name) for name in keywords if name in terms}
    ordered = list(terms.values())
    if site.node.class_name.lower() == "k2node_promotableoperator":
        count = len(ordered) - ("errortolerance" in terms)
        ordered[:count] = operands(site.node.member, ordered[:count])
    held = (ordered[0].type.value or ordered[0].type.item if ordered else None) or WILDCARD
    extras = {"random": machine.random, "zero": lambda: machine.copy(machine.schema.zero(held))}
    extras = {name: extra for name, extra in extras.items() if name in keywords}
    takes_more = site.node.class_name.lower().endswith("operator") and len(ordered) > 2
    takes_more &= "errortolerance" not in terms
    try:
        signature.bind(*(ordered[:2] if takes_more else ordered), **named, **extras)
    except TypeError:
        return None
    if extras:
        function = partial(function, **extras)
    if takes_more:
        function = _folding(function, NUMBERS.get(type_of(site.outputs[0]).kind))
    if named:
        function = _naming(function, len(ordered), list(named))
    changes = site.node.member.lower() in library.CHANGING
    return computed(site, function, [*ordered, *named.values()], changes)


def _arguments(site: Site) -> dict[str, Term]:
    """In a macro, a wildcard pin with no wire takes its type from the container before it."""
    terms: dict[str, Term] = {}
    for pin in site.inputs:
        term = site.input(pin)
        if term.type == WILDCARD and not pin.links and terms:
            container = next(iter(terms.values())).type
            type_ = (container.item if len(terms) == 1 else container.value) or WILDCARD
            term = site.constant(type_, pin.default_value)
        if pin.name.lower() != "self":
            terms[pin.name.lower()] = term
    return terms


def _folding(function: library.Function, fit: library.Function | None) -> library.Function:
    """Fold an operator over the further pins that it was given."""
    pair = (lambda a, b: fit(function(a, b))) if fit else function
    return lambda *values: reduce(pair, values)


def _naming(function: library.Function, count: int, names: list[str]) -> library.Function:
    return lambda *values: function(
        *values[:count], **dict(zip(names, values[count:], strict=True))
    )


def computed(
    site: Site, function: library.Function, terms: Sequence[Term], changes: bool = False
) -> Step:
    """With `changes`, the function changes its first argument in place."""
    machine, following = site.machine, site.after()
    pins = sorted(site.outputs, key=lambda pin: pin.name.lower() == "returnvalue")
    types, slots = [type_of(pin) for pin in pins], [site.slot(pin.name) for pin in pins]
    fits = [NUMBERS.get(type_.kind, machine.copy) for type_ in types]
    getters = [term.get for term in terms]
    if any(type_.kind in _SIZED for type_ in (*types, *(term.type for term in terms))):
        function = _metered(site, function, changes)

    def fail(frame: Frame, values: Sequence[Value], error: Exception) -> None:
        if isinstance(error, EngineWarning):
            machine.warn(site.place, str(error))
            frame.update(zip(slots, map(machine.schema.zero, types), strict=True))
            return
        unknown = _unknown_from(values, error)
        frame.update(dict.fromkeys(slots, unknown))
        if changes:
            is_emptied = site.node.member.lower().endswith("_clear")
            terms[0].set(frame, machine.schema.zero(terms[0].type) if is_emptied else unknown)

    def of_any(frame: Frame) -> Step | None:
        values = [get(frame) for get in getters]
        try:
            result = function(*values)
            if len(slots) == 1:
                frame[slots[0]] = fits[0](result)
            elif slots:
                if isinstance(result, dict):
                    result = [result[pin.name] for pin in pins]
                for slot, fit, each in zip(slots, fits, result, strict=True):
                    frame[slot] = each if type(each) is Unknown else fit(each)
        except _FAILURES as error:
            fail(frame, values, error)
        return following

    if len(getters) != 2 or len(slots) != 1:
        return site.step(of_any, terms)
    (first, second), (slot,), (fit,) = getters, slots, fits

    def of_two(frame: Frame) -> Step | None:
        """Most of a loop's time goes here."""
        a, b = first(frame), second(frame)
        try:
            frame[slot] = fit(function(a, b))
        except _FAILURES as error:
            fail(frame, (a, b), error)
        return following

    return site.step(of_two, terms)


def _unknown_from(values: Sequence[Value], error: Exception) -> Unknown:
    if isinstance(error, NotKnown):
        return Unknown(str(error))
    if (unknown := unknown_in(values)) is not None:
        return unknown
    if isinstance(error, ValueError | ArithmeticError):
        return Unknown("A calculation has no finite result, and platforms differ in what it gives.")
    raise error


def _metered(site: Site, function: Callable[..., Value], changes: bool) -> Callable[..., Value]:
    """Holds work on strings and containers to the limits on steps and size."""
    machine, name = site.machine, site.node.member.lower()
    is_quick = name.rpartition("_")[2] in QUICK or name.startswith(("map_", "set_contains"))

    def metered(*values: Value) -> Value:
        if not is_quick:
            sizes = (len(v) // (256 if type(v) is str else 8) for v in values if _has_size(v))
            machine.spend(sum(sizes))
        if changes:
            values = (values[0], *map(machine.copy, values[1:]))
        result = function(*values)
        grown = values[0] if changes else result
        if _has_size(grown) and len(grown) > LARGEST_VALUE:
            raise TooLarge
        machine.allocate(sum(getsizeof(each) for each in (result, *values) if type(each) is str))
        return result

    return metered


def _has_size(value: Value) -> bool:
    return isinstance(value, str | list | dict)
