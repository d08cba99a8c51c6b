"""Nodes that stand for a place: variables, parameters, and parts of structs and arrays."""

from ueindex.interpreter.calling import call_on
from ueindex.interpreter.library.containers import checked
from ueindex.interpreter.schema import with_normal_rotation
from ueindex.interpreter.steps import Alias, Frame, Slot, Step, Term, needs_of, stored_in
from ueindex.interpreter.types import WILDCARD, type_of
from ueindex.interpreter.values import (
    COMPOUND,
    EngineWarning,
    Object,
    Stop,
    Unknown,
    Value,
)
from ueindex.interpreter.wiring import Site
from ueparse.graphs import Pin


def parameter(site: Site, pin: Pin) -> Term:
    slot = site.slot(pin.name)
    if not pin.by_reference:
        return stored_in(slot, type_of(pin))

    def set_(frame: Frame, value: Value) -> None:
        if type(alias := frame[slot]) is Alias:
            alias.set(value)
        else:
            frame[slot] = value

    return Term(type_of(pin), lambda f: v.get() if type(v := f[slot]) is Alias else v, set_)


def variable(site: Site, pin: Pin) -> Term:
    """Return the one that a Get or Set node names. `pin` has its type."""
    return _local(site) if site.node.scope else _member(site, pin)


def _local(site: Site) -> Term:
    function, name, schema = site.scope.root, site.node.member.lower(), site.machine.schema
    if not function.locals:
        for entry in function.find("k2node_functionentry"):
            function.locals |= {pin.name.lower(): entry.output(pin) for pin in entry.outputs}
            for each in function.owner.definitions.variables(entry.node.export):
                slot = Slot(lambda v=each: schema.literal(type_of(v), v.default))  # type: ignore[misc]
                function.locals[each.name.lower()] = stored_in(slot, type_of(each))
    if name not in function.locals:
        raise Stop("The function has no such local variable. Mend the node in the editor.")
    return function.locals[name]


def _member(site: Site, pin: Pin) -> Term:
    machine, name, type_ = site.machine, site.node.member, type_of(pin)
    key, target = name.lower(), site.target()

    def owner_of(frame: Frame) -> Value:
        owner = target.get(frame) if target else frame.target
        if owner is None:
            machine.warn(site.place, f"Accessed None, for {name}.")
        elif type(owner) is Object and key not in owner.variables:
            machine.variable(owner, name, type_)
        return owner

    def get(frame: Frame) -> Value:
        if type(owner := owner_of(frame)) is Object:
            return owner.variables[key]
        return machine.schema.zero(type_) if owner is None else owner

    def set_(frame: Frame, value: Value) -> None:
        if type(owner := owner_of(frame)) is Object:
            owner.variables[key] = value
        elif owner is not None:
            machine.note_call(site.place, f"Set {name}", {name: value}, {})

    def get_own(frame: Frame) -> Value:
        try:
            return frame.target.variables[key]
        except KeyError:
            return get(frame)

    return Term(type_, get, set_, target.needs) if target else Term(type_, get_own, set_)


def get_output(site: Site, pin: Pin) -> Term:
    """A Set node's output reads the variable as it is by then."""
    term = variable(site, pin)
    return term if site.node.is_pure else term._replace(needs=())


def set_variable(site: Site, _: str) -> Step:
    machine, following = site.machine, site.after()
    pin = site.pin(site.node.member) or next((p for p in site.inputs if p.name != "self"), None)
    source = site.input(pin or site.node.member)
    assert pin is not None
    place, notify = variable(site, pin), _notification(site)
    get, set_, owner = source.get, place.set, site.owner()

    def assign(frame: Frame) -> Step | None:
        value = get(frame)
        set_(frame, machine.copy(value) if type(value) in COMPOUND else value)
        if notify:
            call_on(site, owner(frame), notify)
        return following

    return site.step(assign)


def _notification(site: Site) -> str:
    """A Set node also calls the RepNotify function of a Blueprint's variable."""
    node, classes = site.node, site.machine.classes
    if node.scope:
        return ""
    declarer = classes.declarer(classes.find(node.owner) or site.scope.root.owner, node.member)
    variables = declarer.blueprint.variables if declarer else []
    return next((v.rep_notify for v in variables if v.name.lower() == node.member.lower()), "")


def set_by_reference(site: Site, _: str) -> Step:
    place, source, following = site.input(0), site.input(1), site.after()

    def assign(frame: Frame) -> Step | None:
        place.set(frame, site.machine.copy(source.get(frame)))
        return following

    return site.step(assign)


def make_struct(site: Site) -> Step:
    made = site.struct(type_of(site.outputs[0]), {pin.name: site.input(pin) for pin in site.inputs})
    slot = site.slot(site.outputs[0].name)
    return site.step(lambda frame: frame.__setitem__(slot, made.get(frame)))


def set_members(site: Site, _: str) -> Step:
    machine, whole, following = site.machine, site.input(0), site.after()
    type_ = type_of(site.inputs[0])
    parts = {machine.schema.member(type_, p.name).name: site.input(p) for p in site.inputs[1:]}

    def assign(frame: Frame) -> Step | None:
        struct = whole.get(frame)
        if type(struct) is not Unknown:
            values = {
                struct.spelling(n): machine.copy(part.get(frame)) for n, part in parts.items()
            }
            struct.update(values)
            with_normal_rotation(type_, struct)
        frame[site.slot("StructOut")] = struct
        return following

    return site.step(assign)


def element(site: Site, array: Term, index: Term) -> Term:
    machine, type_ = site.machine, array.type.item or WILDCARD

    def get(frame: Frame) -> Value:
        items, at = array.get(frame), index.get(frame)
        if type(items) is Unknown or type(at) is Unknown:
            return items if type(items) is Unknown else at
        try:
            return items[checked(items, at)]
        except EngineWarning as warning:
            machine.warn(site.place, str(warning))
            return machine.schema.zero(type_)

    def set_(frame: Frame, value: Value) -> None:
        items, at = array.get(frame), index.get(frame)
        if type(at) is Unknown:
            array.set(frame, at)
        elif type(items) is not Unknown and 0 <= at < len(items):
            items[at] = value

    return Term(type_, get, set_, needs_of((array, index)))


def copy_of(site: Site, term: Term) -> Term:
    copy, get = site.machine.copy, term.get
    return Term(term.type, lambda frame: copy(get(frame)), needs=term.needs)


def array_item(site: Site, _: Pin) -> Term:
    item = element(site, site.input(0), site.input(1))
    return item if site.properties.get("breturnbyrefdesired", True) else copy_of(site, item)
