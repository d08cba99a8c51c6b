"""Calls: into the project's Blueprints, or out of them, where the caller may supply results."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from ueindex.blueprints.interpreter.classes import Entry
from ueindex.blueprints.interpreter.computing import library_call
from ueindex.blueprints.interpreter.given import no_such, spelt
from ueindex.blueprints.interpreter.machine import DEEPEST_CALL, Alias, Machine, is_shown
from ueindex.blueprints.interpreter.types import type_of
from ueindex.blueprints.interpreter.values import Delegate, Object, Stop, Unknown, Value, plain
from ueindex.blueprints.interpreter.wiring import Frame, Site, Step, Term
from ueindex.blueprints.kinds import spoken
from ueindex.classes.ancestry import short_name


def invoke(machine: Machine, entry: Entry, target: Value, arguments: Mapping[str, Value]) -> Frame:
    """Run a function or an event. Names are in lower case. The frame has what it `returned`."""
    if machine.depth >= DEEPEST_CALL:
        raise Stop(f"Calls nest deeper than {DEEPEST_CALL}. Look for a recursion that never ends.")
    start = machine.start_of(entry)
    frame = machine.frame_for(start, target)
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


def call_on(site: Site, target: Value, name: str, arguments: Mapping[str, Value] = {}) -> None:
    """For a call that no node spells out: of a RepNotify function, or of a bound event."""
    classes = site.machine.classes
    entry = classes.function(classes.of(target), name) if type(target) is Object else None
    if entry:
        invoke(site.machine, entry, target, arguments)


def return_node(site: Site, _: str) -> Step:
    getters = {pin.name.lower(): site.input(pin).get for pin in site.inputs}

    def leave(frame: Frame) -> None:
        frame.returned = {name: site.machine.copy(get(frame)) for name, get in getters.items()}
        frame.pending.clear()

    return site.step(leave)


def call(site: Site, _: str) -> Step:
    if is_supplied(site):
        return outside(site)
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
        self._is_parent = node.class_name.lower() == "k2node_callparentfunction"
        self._is_message = node.class_name.lower() == "k2node_message"
        self._owner = None if node.self_context else self._classes.find(node.owner)
        self._kind = self._owner.blueprint.type.lower() if self._owner else ""
        is_own = node.self_context or not node.owner or bool(target and not target.default_object)
        self._is_on_self = is_own and self._kind != "functionlibrary"
        self._entries: dict[Object, Entry | None] = {}
        self._following, self._leave = site.after(), _leaving(site)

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
                machine.warn(site, f"Accessed None, for {site.node.member}.")
        elif type(target) is Object and (entry := self._entry(target)):
            arguments = {name: Alias(term, frame) for name, term in self._arguments.items()}
            returned = invoke(machine, entry, target, arguments).returned or {}
        elif not (self._kind == "interface" and type(target) is Object and target.is_exact):
            self._leave(frame, target if self._targets else None)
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


def _name(site: Site) -> str:
    return site.node.member if site.node.is_call or site.node.is_async else site.title


def _supplied_as(site: Site) -> str | None:
    """The name under which the caller supplied this node's results."""
    name, owner = spoken(_name(site)), short_name(site.node.owner).removesuffix("_C").lower()
    matches = [
        key
        for key in site.machine.supplied
        if spoken(key.rpartition(".")[2]) == name
        and key.rpartition(".")[0].removesuffix("_C").lower() in ("", owner)
    ]
    return max(matches, key=len, default=None)


def is_supplied(site: Site) -> bool:
    return _supplied_as(site) is not None


def _option(site: Site, value: str) -> str:
    option = f"{_name(site)}={value}"
    return f'--call "{option}"' if " " in option else f"--call {option}"


def not_run(site: Site, why: str = "ueindex does not know this kind of node.") -> Step:
    """A node that stops the run, unless the caller says what it does."""
    if is_supplied(site):
        return outside(site)
    if len(site.exits) > 1:
        exits = ", ".join(pin.name for pin in site.exits)
        raise Stop(f"{why} Name the output to go on by ({exits}) with {_option(site, 'OUTPUT')}.")
    if site.outputs:
        raise Stop(f"{why} Give its result with {_option(site, 'JSON')}.")
    raise Stop(f"{why} To go straight on, give {_option(site, 'null')}.")


def outside(site: Site, _: str = "") -> Step:
    """A call that is recorded and not run."""
    leave, target = _leaving(site), site.pin("self")
    targets = site.sources(target) if target else []
    is_plain = len(site.exits) < 2
    following = site.after()

    def act(frame: Frame) -> Step | None:
        chosen = None
        for each in [term.get(frame) for term in targets] or [None]:
            chosen = leave(frame, each)
        if chosen is None and not is_plain:
            raise no_such(_name(site), "output", "null", (pin.name for pin in site.exits))
        return following if chosen is None else site.after(chosen)

    return site.step(act, [*targets, *(site.input(p) for p in site.inputs if p is not target)])


def _leaving(site: Site) -> Callable[[Frame, Value], str | None]:
    """What records the call, sets its outputs, and gives any execution output that is named."""
    machine, name, key = site.machine, _name(site), _supplied_as(site)
    pins = [pin for pin in site.inputs if is_shown(site, pin) and pin.name.lower() != "self"]
    arguments: dict[str, Term] = {pin.name: site.input(pin) for pin in pins}
    changed = [pin for pin in pins if pin.by_reference and pin.links and not site.node.is_pure]
    unknown = Unknown(f"{name} is not run. Give its result with {_option(site, 'JSON')}.")

    def leave(frame: Frame, target: Value) -> str | None:
        inputs = {} if target is None else {"Target": target}
        inputs |= {pin: term.get(frame) for pin, term in arguments.items()}
        answers: dict[str, Any] = {}
        if key is not None:
            machine.used.add(key)
            answer = _answer(machine.supplied[key], {n: plain(v) for n, v in inputs.items()})
            answers = _by_pin(site, answer, [pin.name for pin in (*site.outputs, *changed)])
        results = {
            pin.name: machine.given.value(type_of(pin), answers[pin.name], f"{name}.{pin.name}")
            if pin.name in answers
            else unknown
            for pin in (*site.outputs, *changed)
        }
        machine.note_call(site, name, inputs, results)
        frame.update((site.slot(pin.name), results[pin.name]) for pin in site.outputs)
        for pin in changed:
            arguments[pin.name].set(frame, results[pin.name])
        return answers.get("")

    return leave


def _answer(supplied: Any, inputs: dict[str, Any]) -> Any:
    """A callable gets the inputs that it has parameters for, by name."""
    if not callable(supplied):
        return supplied
    parameters = inspect.signature(supplied).parameters.values()
    if any(each.kind is each.VAR_KEYWORD for each in parameters):
        return supplied(**inputs)
    pins = {each.name: spelt(each.name.replace("_", ""), inputs) for each in parameters}
    pins |= {name: name for name in pins if name in inputs}
    return supplied(**{name: inputs[pin] for name, pin in pins.items() if pin})


def _by_pin(site: Site, answer: Any, outputs: list[str]) -> dict[str, Any]:
    """An answer is the result, an execution output, or several by name. "" holds that output."""
    exits = [pin.name for pin in site.exits] if len(site.exits) > 1 else []
    if exits and isinstance(answer, str):
        answer = {answer: True}
    if isinstance(answer, Mapping) and answer:
        names = {spelt(str(name), [*outputs, *exits]): value for name, value in answer.items()}
        if None not in names:
            return {"" if n in exits else str(n): n if n in exits else v for n, v in names.items()}
        if exits or not (len(outputs) == 1 or "ReturnValue" in outputs):
            wrong = next(name for name in answer if not spelt(str(name), [*outputs, *exits]))
            raise no_such(_name(site), "output", str(wrong), [*outputs, *exits])
    main = spelt("ReturnValue", outputs) or (outputs[0] if len(outputs) == 1 else None)
    if main is None and answer is not None and outputs:
        raise no_such(_name(site), "output", "ReturnValue", outputs)
    return {} if main is None else {main: answer}


def dispatcher(site: Site, _: str) -> Step:
    """Binding and calling are recorded. A call also runs the events that this run has bound."""
    record, verb = outside(site), site.node.class_name.lower().removeprefix("k2node_")
    target = site.pin("self")
    owner = site.input(target).get if target and target.links else lambda frame: frame.target
    arguments = {p.name.lower(): site.input(p) for p in site.inputs if p is not target}

    def act(frame: Frame) -> Step | None:
        following = record.action(frame)
        if type(each := owner(frame)) is not Object:
            return following
        bound = each.listeners.setdefault(site.node.member.lower(), [])
        if verb == "calldelegate":
            for listener in list(bound):
                values = {name: Alias(term, frame) for name, term in arguments.items()}
                call_on(site, *listener, values)
        elif verb == "cleardelegate":
            bound.clear()
        elif isinstance(event := site.input("Delegate").get(frame), Delegate):
            bound[:] = [
                other for other in bound if other.target is not event[0] or other[1] != event[1]
            ]
            bound += [event] * (verb != "removedelegate")
        return following

    step = Step(site, act)
    step.order = (*record.order[:-1], step)
    return step
