"""Calls of the project's own functions and events, and which calls those are."""

from collections.abc import Mapping

from ueindex.blueprints.kinds import calls_parent
from ueindex.interpreter.classes import Entry
from ueindex.interpreter.computing import library_call
from ueindex.interpreter.machine import DEEPEST_CALL
from ueindex.interpreter.steps import Alias, Frame, Step, Term
from ueindex.interpreter.stubs import call_recorder, is_supplied, not_run, stub_call
from ueindex.interpreter.values import Delegate, Object, Stop, Value
from ueindex.interpreter.wiring import Program, Site


def invoke(program: Program, entry: Entry, target: Value, arguments: Mapping[str, Value]) -> Frame:
    """Run a function or an event. Names are in lower case. The frame has what it `returned`."""
    machine = program.machine
    if machine.depth >= DEEPEST_CALL:
        raise Stop(f"Calls nest deeper than {DEEPEST_CALL}. Look for a recursion that never ends.")
    start = program.start_of(entry)
    frame = program.frame_for(start, target)
    for pin in start.outputs:
        if pin.name.lower() in arguments:
            value = arguments[pin.name.lower()]
            if type(value) is Alias and not pin.by_reference:
                value = value.get()
            frame[start.slot(pin.name)] = machine.copy(value)
    machine.depth += 1
    machine.execute(frame, start.entered(entry.output))
    machine.depth -= 1
    return frame


def _passed(arguments: Mapping[str, Term], frame: Frame) -> dict[str, Value]:
    return {n: Alias(t, frame) if t.is_place else t.get(frame) for n, t in arguments.items()}


def call_on(site: Site, target: Value, name: str, arguments: Mapping[str, Value] = {}) -> None:
    """Make a call that no node spells out, of a RepNotify function or a bound event."""
    classes = site.machine.classes
    entry = classes.function(classes.of(target), name) if type(target) is Object else None
    if entry:
        invoke(site.program, entry, target, arguments)


def return_node(site: Site, _: str) -> Step:
    getters = {pin.name.lower(): site.input(pin).get for pin in site.inputs}

    def leave(frame: Frame) -> None:
        frame.returned = {name: site.machine.copy(get(frame)) for name, get in getters.items()}
        frame.pending.clear()

    return site.step(leave)


def call(site: Site, _: str) -> Step:
    if is_supplied(site):
        return stub_call(site)
    if site.node.is_latent:
        return not_run(site, "It is latent, so the engine would go on in a later frame.")
    return library_call(site) or _BlueprintCall(site).step()


class _BlueprintCall:
    """A call that may land in a Blueprint, depending on its target."""

    def __init__(self, site: Site) -> None:
        self._site, self._classes = site, site.machine.classes
        node, target = site.node, site.pin("self")
        self._targets = site.sources(target) if target else []
        self._arguments = {p.name.lower(): site.input(p) for p in site.inputs if p is not target}
        if "__worldcontext" in self._arguments:
            world = self._arguments["__worldcontext"]
            self._arguments["__worldcontext"] = Term(world.type, lambda frame: frame.target)
        self._is_parent = calls_parent(node)
        self._is_message = node.class_name.lower() == "k2node_message"
        is_own = node.self_context or not node.owner
        self._owner = site.scope.root.owner if is_own else self._classes.find(node.owner)
        self._kind = self._owner.blueprint.type.lower() if self._owner else ""
        is_own |= bool(target and not target.default_object)
        self._is_on_self = is_own and self._kind != "functionlibrary"
        self._entries: dict[Object, Entry | None] = {}
        self._following, self._record = site.after(), call_recorder(site)

    def step(self) -> Step:
        return self._site.step(self._act, [*self._targets, *self._arguments.values()])

    def _act(self, frame: Frame) -> Step | None:
        """A target pin may have several wires, or an array."""
        if not self._targets:
            self._call(frame, None if self._is_message else frame.target)
        for term in self._targets:
            value = term.get(frame)
            for target in list(value) if type(value) is list else [value]:
                self._call(frame, target)
        return self._following

    def _call(self, frame: Frame, target: Value) -> None:
        site, machine = self._site, self._site.machine
        returned: Mapping[str, Value] = {}
        if target is None:
            if not self._is_message:
                machine.warn(site.place, f"Accessed None, for {site.node.member}.")
        elif type(target) is Object and (entry := self._entry(target)):
            arguments = _passed(self._arguments, frame)
            returned = invoke(site.program, entry, target, arguments).returned or {}
        elif not (self._kind == "interface" and type(target) is Object and target.is_exact):
            self._record(frame, target if self._targets else None)
            return
        for pin in site.outputs:
            slot, name = site.slot(pin.name), pin.name.lower()
            frame[slot] = returned[name] if name in returned else slot.initial()

    def _entry(self, target: Object) -> Entry | None:
        if target not in self._entries:
            if self._is_parent:
                home = self._classes.parent(self._site.scope.root.owner)
            else:
                home = (
                    self._classes.of(target) if self._targets or self._is_on_self else self._owner
                )
            self._entries[target] = self._classes.function(home, self._site.node.member)
        return self._entries[target]


def dispatcher(site: Site, _: str) -> Step:
    """Binding and calling are recorded. A call also runs the events that this run has bound."""
    record, verb = stub_call(site), site.node.class_name.lower().removeprefix("k2node_")
    target, owner = site.pin("self"), site.owner()
    arguments = {p.name.lower(): site.input(p) for p in site.inputs if p is not target}

    def act(frame: Frame) -> Step | None:
        following = record.action(frame)
        if type(each := owner(frame)) is not Object:
            return following
        bound = each.listeners.setdefault(site.node.member.lower(), [])
        if verb == "calldelegate":
            for listener in list(bound):
                call_on(site, *listener, _passed(arguments, frame))
        elif verb == "cleardelegate":
            bound.clear()
        elif isinstance(event := site.input("Delegate").get(frame), Delegate):
            bound[:] = [
                other for other in bound if other.target is not event[0] or other[1] != event[1]
            ]
            bound += [event] * (verb != "removedelegate")
        return following

    step = Step(site.place, act)
    step.order = (*record.order[:-1], step)
    return step
