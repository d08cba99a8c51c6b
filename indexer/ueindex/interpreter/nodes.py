"""What each class of node does: its step, and what its outputs stand for."""

from collections.abc import Callable
from typing import Final

from ueindex.blueprints.kinds import Kind, is_engine_macro, is_loop_body
from ueindex.interpreter import calling, control, variables
from ueindex.interpreter.computing import computed
from ueindex.interpreter.library.containers import map_of, set_of
from ueindex.interpreter.library.numbers import same
from ueindex.interpreter.library.strings import format_text
from ueindex.interpreter.steps import Frame, Step, Term, stored_in
from ueindex.interpreter.stubs import is_supplied, not_run, stub_call
from ueindex.interpreter.types import type_of
from ueindex.interpreter.values import (
    Delegate,
    Enumerator,
    NotKnown,
    Object,
    Stop,
    Unknown,
    Value,
)
from ueindex.interpreter.wiring import Scope, Site
from ueparse.graphs import Pin


def step_of(site: Site, entered: str) -> Step:
    kind, name = site.kind, site.node.class_name.lower()
    if not site.is_enabled:
        onward = (pin for pin in site.exits if not is_loop_body(pin.name))
        return control.passing(site, site.after(next(onward, "")))
    if kind in (Kind.EVENT, Kind.ENTRY):
        return control.passing(site, site.after(entered or None))
    if kind is Kind.CALL:
        return calling.call(site, entered)
    if kind is Kind.ASYNC or kind is Kind.TIMELINE:
        return not_run(site, "It is latent, so the engine would go on in a later frame.")
    wire = _STEPS.get(name.partition("k2node_")[2])
    return (wire and wire(site, entered)) or not_run(site)


def output_of(site: Site, pin: Pin) -> Term:
    kind = site.kind
    if kind in (Kind.EVENT, Kind.ENTRY):
        if pin.type.category == "delegate":
            return Term(type_of(pin), lambda frame: Delegate(frame.target, site.node.member))
        return variables.parameter(site, pin)
    wire = _OUTPUTS.get(site.node.class_name.lower().partition("k2node_")[2])
    return (wire and wire(site, pin)) or _result(site, pin)


def _result(site: Site, pin: Pin) -> Term:
    needs = site.entered().order if site.node.is_pure else ()
    return stored_in(site.slot(pin.name), type_of(pin), needs)


def _inside(site: Site) -> Scope | None:
    """Return the graph of a collapsed node, or of a macro that the project has."""
    node = site.node
    if site.inside is None and not is_engine_macro(node):
        library, _, path = (node.bound_graph or node.macro_graph).lower().partition(":")
        owner = site.scope.owner
        if library != owner.blueprint.path.lower().partition(":")[0]:
            owner = site.machine.classes.find(node.owner) or owner
            path = path if owner is not site.scope.owner else ""
        if path in owner.graphs:
            site.inside = Scope(site.program, owner, owner.graphs[path], site)
    return site.inside


def _tunnel(scope: Scope, end: str) -> Site:
    for site in scope.find("k2node_tunnel", end):
        return site
    raise Stop(f"The graph {scope.graph.unique_name} has no {end}. Mend it in the editor.")


def _enter_graph(site: Site, entered: str) -> Step | None:
    if inside := _inside(site):
        entry = _tunnel(inside, "entry")
        site.machine.visit(entry.place)
        return control.passing(site, entry.after(entered))
    if standard := control.STANDARD_MACROS.get(site.node.member.lower()):
        return standard(site, entered)
    return not_run(site, "The graph behind it is not in the project.")


def _graph_output(site: Site, pin: Pin) -> Term | None:
    if inside := _inside(site):
        way_out = _tunnel(inside, "exit")
        site.machine.visit(way_out.place)
        return way_out.input(pin.name)
    is_element = pin.name.replace(" ", "").lower() == "arrayelement"
    is_standard = site.node.member.lower() in control.STANDARD_MACROS
    return control.loop_element(site) if is_element and is_standard else None


def _holder(site: Site) -> Site:
    if site.scope.holder is None:
        raise Stop("It leads out of a graph that is no macro. Delete it in the editor.")
    return site.scope.holder


def _get(site: Site, _: str) -> Step:
    """A Get with execution pins tests its object."""
    term = variables.variable(site, site.outputs[0])
    yes, no = (pin.name for pin in site.exits)
    return site.step(lambda f: site.after(yes if control.known(term.get(f)) else no), [term])


def _select(site: Site, _: str) -> Step:
    index = site.pin("Index") or site.inputs[-1]
    options = [pin for pin in site.inputs if pin is not index]
    names = [pin.name for pin in options]

    def pick(selector: Value, *values: Value) -> Value:
        if type(selector) is Unknown:
            return selector
        if type_of(index).kind == "enum":
            case = control.case_of(site, index, selector, names)
            selector = -1 if case is None else names.index(case)
        if 0 <= selector < len(values):
            return values[selector]
        return site.machine.schema.zero(type_of(site.outputs[0]))

    return computed(site, pick, [site.input(pin) for pin in (index, *options)])


def _cast(site: Site, _: str) -> Step:
    classes, source, result = site.machine.classes, site.input(0), site.outputs[0]
    is_of_class = site.node.class_name.lower() == "k2node_classdynamiccast"
    wanted, is_interface = site.node.cast_type, result.type.category == "interface"

    def succeeds(value: Value) -> Value:
        if value is None or type(value) is Unknown:
            return False if value is None else value
        classes.of(value)
        verdict = classes.is_a(
            value.name if is_of_class else value.class_path, wanted, is_interface
        )
        if verdict or (verdict is False and (is_of_class or value.is_exact)):
            return verdict
        return Unknown(
            f"The class of {value.name} does not settle it. Give the object as "
            '{"class": "NAME"}, and declare the parents of a C++ class under [classes].'
        )

    def act(frame: Frame) -> Step | None:
        verdict = succeeds(value := source.get(frame))
        frame[site.slot("bSuccess", bool)] = verdict
        frame[site.slot(result.name)] = (
            value if verdict is True else verdict if verdict is not False else None
        )
        if site.node.is_pure:
            return None
        return site.after("then" if control.known(verdict) else "CastFailed")

    return stub_call(site) if is_supplied(site) else site.step(act)


def _of_inputs(function: Callable[..., Value]) -> Callable[[Site, str], Step]:
    return lambda site, _: computed(site, function, list(map(site.input, site.inputs)))


def _format(site: Site, _: str) -> Step:
    names = [pin.name for pin in site.inputs[1:]]
    fill = lambda text, *values: format_text(text, dict(zip(names, values, strict=True)))  # noqa: E731
    return _of_inputs(fill)(site, "")


def _entry_name(entry: Value) -> str:
    if isinstance(entry, Enumerator):
        return entry.label
    raise NotKnown("Only C++ has the display names of its enums.")


def _to_enum(site: Site, _: str) -> Step:
    type_, schema = type_of(site.outputs[0]), site.machine.schema

    def convert(number: Value) -> Value:
        if schema.enumerators(type_) and number not in schema.enumerators(type_):
            raise NotKnown(f"{type_.name} has no entry with the number {number}.")
        return schema.entry(type_, number)

    return _of_inputs(convert)(site, "")


def _literal(site: Site, pin: Pin) -> Term:
    actor = site.machine.schema.stored(type_of(pin), site.properties.get("objectref"), None)
    return Term(type_of(pin), lambda _: actor)


def _class_default(site: Site, pin: Pin) -> Term:
    machine, source = site.machine, site.input("Class")

    def get(frame: Frame) -> Value:
        if type(class_ := source.get(frame)) is not Object:
            return machine.schema.zero(type_of(pin)) if class_ is None else class_
        template = Object(class_.name, class_.name, is_exact=True, stored={})
        return machine.classes.default(template, pin.name, type_of(pin))

    return Term(type_of(pin), get, needs=source.needs)


def _delegate(site: Site, pin: Pin) -> Term:
    target = site.input(0) if site.inputs and site.inputs[0].links else _self(site, pin)
    return Term(
        type_of(pin), lambda f: Delegate(target.get(f), site.node.member), needs=target.needs
    )


def _self(site: Site, pin: Pin) -> Term:
    return Term(type_of(pin), lambda frame: frame.target)


_STEPS: Final[dict[str, Callable[[Site, str], Step | None]]] = {
    "functionresult": calling.return_node,
    "knot": lambda site, _: control.passing(site, site.after()),
    "tunnel": lambda site, entered: control.passing(site, _holder(site).after(entered)),
    **dict.fromkeys(("macroinstance", "composite", "mathexpression"), _enter_graph),
    "ifthenelse": control.branch,
    "executionsequence": control.sequence,
    "multigate": control.multi_gate,
    "foreachelementinenum": control.for_each_entry,
    **{
        f"switch{on}": control.switch for on in ("integer", "string", "name", "enum", "gameplaytag")
    },
    "variableget": _get,
    "variableset": variables.set_variable,
    **dict.fromkeys(("variablesetref", "assignmentstatement"), variables.set_by_reference),
    "setfieldsinstruct": variables.set_members,
    "select": _select,
    **dict.fromkeys(("dynamiccast", "classdynamiccast"), _cast),
    "makestruct": lambda site, _: variables.make_struct(site),
    "makearray": _of_inputs(lambda *items: list(items)),
    "makeset": _of_inputs(lambda *items: set_of(list(items))),
    "makemap": _of_inputs(lambda *parts: map_of(list(parts[::2]), list(parts[1::2]))),
    "formattext": _format,
    "enumliteral": _of_inputs(lambda entry: entry),
    "enumequality": _of_inputs(same),
    "enuminequality": _of_inputs(lambda a, b: not same(a, b)),
    "getenumeratornameasstring": _of_inputs(_entry_name),
    "castbytetoenum": _to_enum,
    **{
        f"{verb}delegate": calling.dispatcher
        for verb in ("add", "assign", "remove", "clear", "call")
    },
    # These are calls of C++ in a form of their own.
    **dict.fromkeys(("spawnactorfromclass", "createwidget", "genericcreateobject"), stub_call),
    **dict.fromkeys(("getsubsystem", "getsubsystemfrompc", "getenginesubsystem"), stub_call),
}
_OUTPUTS: Final[dict[str, Callable[[Site, Pin], Term | None]]] = {
    "knot": lambda site, _: site.input(0),
    "tunnel": lambda site, pin: _holder(site).input(pin.name),
    **dict.fromkeys(("macroinstance", "composite", "mathexpression"), _graph_output),
    **dict.fromkeys(("variableget", "variableset"), variables.get_output),
    "temporaryvariable": lambda site, pin: stored_in(site.slot(pin.name), type_of(pin)),
    "self": _self,
    "getclassdefaults": _class_default,
    "literal": _literal,
    "createdelegate": _delegate,
    "breakstruct": lambda site, pin: site.member(site.input(0), pin.name, type_of(pin)),
    "getarrayitem": variables.array_item,
}
