"""Turns wires into functions, once for each node, when execution first gets there.

As in the engine's compiler, macros and collapsed graphs are expanded in place, a variable is read
at the moment of use, and a step evaluates each pure node behind it once, before it acts.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import Any, Final

from ueindex.blueprints.kinds import Kind, default_of, kind_of, title_of
from ueindex.interpreter.classes import Class, Entry, folded
from ueindex.interpreter.machine import Machine
from ueindex.interpreter.schema import with_normal_rotation
from ueindex.interpreter.steps import Action, Frame, Getter, Slot, Step, Term, needs_of
from ueindex.interpreter.tracing import traced
from ueindex.interpreter.types import WILDCARD, Type, type_of
from ueindex.interpreter.values import (
    COMPOUND,
    Object,
    Place,
    Stop,
    Unknown,
    Untyped,
    Value,
    copied,
)
from ueparse.graphs import Graph, Link, NodeState, Pin

_DEEPEST_MACRO: Final = 64
_MOST_SITES: Final = 100_000
_UNTRACED: Final = (Kind.REROUTE, Kind.TUNNEL, Kind.COLLAPSED)


@dataclass(eq=False)
class Program:
    """The graphs that a run has reached, and how each kind of node is wired."""

    machine: Machine
    wire_step: Callable[["Site", str], Step]
    wire_output: Callable[["Site", Pin], Term]
    sites: int = 0
    _scopes: dict[str, "Scope"] = field(default_factory=dict)
    _event_frames: dict[Object, Frame] = field(default_factory=dict)

    def start_of(self, entry: Entry) -> "Site":
        if entry.graph.path not in self._scopes:
            self._scopes[entry.graph.path] = Scope(self, entry.owner, entry.graph)
        return self._scopes[entry.graph.path].site(entry.node)

    def frame_for(self, start: "Site", target: Object) -> Frame:
        """Events keep their state from one call to the next, and functions do not."""
        if start.kind is Kind.ENTRY:
            return Frame(target)
        return self._event_frames.setdefault(target, Frame(target))


@dataclass(eq=False)
class Scope:
    """A graph. A macro or collapsed graph has one for each node that holds it."""

    program: Program
    owner: Class
    graph: Graph
    holder: "Site | None" = None
    locals: dict[str, Term] = field(default_factory=dict)
    _sites: dict[int, "Site"] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.root: Scope = self.holder.scope.root if self.holder else self
        self.depth: int = self.holder.scope.depth + 1 if self.holder else 0
        if self.depth > _DEEPEST_MACRO:
            raise Stop(f"Macros nest deeper than {_DEEPEST_MACRO}. Look for one that uses itself.")
        if self.graph.problem:
            raise Stop(self.owner.unreadable(self.graph))

    def site(self, position: int) -> "Site":
        if position not in self._sites:
            self._sites[position] = Site(self, position)
        return self._sites[position]

    def find(self, class_name: str, tunnel: str = "") -> list["Site"]:
        return [
            self.site(position)
            for position, node in enumerate(self.graph.nodes)
            if node.class_name.lower() == class_name and node.tunnel == tunnel
        ]


class Site:
    """A node in a scope."""

    def __init__(self, scope: Scope, position: int) -> None:
        self.scope, self.position = scope, position
        self.program, self.machine = scope.program, scope.program.machine
        self.node = node = self.machine.classes.current(scope.owner, scope.graph.nodes[position])
        self.kind = kind_of(node)
        self.place = Place(
            scope.owner.name, scope.graph, position, title_of(node, self.kind, scope.graph)
        )
        self.is_enabled = node.state is not NodeState.DISABLED
        pins = [pin for pin in node.pins if not pin.orphaned and pin.parent is None]
        data = [pin for pin in pins if not pin.is_exec and pin.type.category]
        self.inputs = [pin for pin in data if not pin.is_output]
        self.outputs = [pin for pin in data if pin.is_output]
        self.exits = [pin for pin in pins if pin.is_exec and pin.is_output]
        self._slots: dict[str, Slot] = {}
        self._terms: dict[int, Term | None] = {}
        self._steps: dict[str, Step] = {}
        self._following: dict[int, Step] = {}
        self.inside: Scope | None = None
        """This is the graph of a macro or a collapsed node, once it is expanded."""
        self.program.sites += 1
        if self.program.sites > _MOST_SITES:
            raise Stop(f"Macros expand to over {_MOST_SITES:,} nodes. Turn some into functions.")

    @cached_property
    def properties(self) -> dict[str, Any]:
        return folded(self.scope.owner.definitions.properties(self.node.export))

    def pin(self, name: str, is_output: bool = False) -> Pin | None:
        pins = self.outputs if is_output else self.inputs
        return next((pin for pin in pins if pin.name.lower() == name.lower()), None)

    def _position(self, pin: Pin) -> int:
        return next(at for at, each in enumerate(self.node.pins) if each is pin)

    def parts(self, pin: Pin) -> list[Pin]:
        """Return the members of a split struct pin."""
        at = self._position(pin)
        return [each for each in self.node.pins if each.parent == at and not each.orphaned]

    def is_shown(self, pin: Pin) -> bool:
        """Tell whether the editor shows a value there. A split pin hides behind its members."""
        if pin.name.lower() == "self":
            return bool(pin.links)
        return not pin.hidden or bool(self.parts(pin))

    def slot(self, name: str, initial: Callable[[], Value] | None = None) -> Slot:
        """Return the slot of an output pin or, with `initial`, of any other state."""
        if name.lower() not in self._slots:
            pin = self.pin(name, is_output=True)
            type_ = type_of(pin) if pin else WILDCARD
            self._slots[name.lower()] = Slot(initial or (lambda: self.machine.schema.zero(type_)))
        return self._slots[name.lower()]

    def input(self, wanted: Pin | str | int) -> Term:
        if isinstance(wanted, int):
            pin = self.inputs[wanted] if wanted < len(self.inputs) else None
        else:
            pin = self.pin(wanted) if isinstance(wanted, str) else wanted
        if pin is None:
            raise Stop(f"It lacks an input ({wanted}). Refresh the node in the editor, and save.")
        return self._once(pin, self._input)

    def output(self, pin: Pin) -> Term:
        if self.node.is_pure:
            self.machine.visit(self.place)
        return self._once(pin, self._output)

    def _once(self, pin: Pin, make: Callable[[Pin], Term]) -> Term:
        if id(pin) not in self._terms:
            self._terms[id(pin)] = None
            try:
                self._terms[id(pin)] = make(pin)
            except Stop as stop:
                stop.place = stop.place or self.place
                raise
        if (term := self._terms[id(pin)]) is None:
            raise Stop("Pure nodes feed each other in a circle. Cut one of their wires.")
        return term

    def sources(self, pin: Pin) -> list[Term]:
        """Return what is linked to an input. A disabled node counts for nothing."""
        ends = ((self.scope.site(node), at) for node, at in pin.links)
        return [site.output(site.node.pins[at]) for site, at in ends if site.is_enabled]

    def target(self) -> Term | None:
        """Return what is wired to its Target pin. Without a wire, the node acts on self."""
        pin = self.pin("self")
        return self.input(pin) if pin and pin.links else None

    def owner(self) -> Getter:
        target = self.target()
        return target.get if target else attrgetter("target")

    def _input(self, pin: Pin) -> Term:
        type_ = type_of(pin)
        if parts := self.parts(pin):
            return self.struct(type_, {p.name[len(pin.name) + 1 :]: self.input(p) for p in parts})
        if sources := self.sources(pin):
            return self.machine.converted(sources[0], type_)
        return self.constant(type_, default_of(pin))

    def constant(self, type_: Type, text: str) -> Term:
        value = self.machine.schema.literal(type_, text)
        return Term(
            type_, (lambda _: copied(value)) if type(value) in COMPOUND else lambda _: value
        )

    def _output(self, pin: Pin) -> Term:
        if pin.orphaned:
            raise Stop(f"Its pin {pin.name} no longer exists. Mend the wire in the editor.")
        if pin.parent is None:
            return self.program.wire_output(self, pin)
        whole = self.node.pins[pin.parent]
        return self.member(self.output(whole), pin.name[len(whole.name) + 1 :], type_of(pin))

    def struct(self, type_: Type, parts: dict[str, Term]) -> Term:
        machine = self.machine
        getters = {machine.schema.member(type_, n).name: part.get for n, part in parts.items()}
        defaults = machine.schema.zero(type_)

        def get(frame: Frame) -> Value:
            struct = copied(defaults)
            for name, part in getters.items():
                struct[name] = machine.copy(part(frame))
            return with_normal_rotation(type_, struct)

        return Term(type_, get, needs=needs_of(parts.values()))

    def member(self, whole: Term, stored_name: str, type_: Type) -> Term:
        machine, name = self.machine, self.machine.schema.member(whole.type, stored_name).name

        def get(frame: Frame) -> Value:
            struct = whole.get(frame)
            if type(struct) is Unknown:
                return struct
            if type(value := struct[name]) is Untyped:
                value = struct[struct.spelling(name)] = machine.typed(type_, value, name)
            return value

        def set_(frame: Frame, value: Value) -> None:
            if type(struct := whole.get(frame)) is not Unknown:
                struct[struct.spelling(name)] = value

        return Term(type_, get, set_, whole.needs)

    def step(
        self, action: Action, reads: Iterable[Term] | None = None, is_traced: bool = True
    ) -> Step:
        """`reads` are all of its inputs, unless given."""
        terms = list(map(self.input, self.inputs) if reads is None else reads)
        if is_traced and self.machine.traces and self.is_enabled and self.kind not in _UNTRACED:
            shown = {pin.name: self.input(pin) for pin in self.inputs if self.is_shown(pin)}
            inputs = {name: term for name, term in shown.items() if term in terms}
            outputs = {p.name: self.slot(p.name) for p in self.outputs}
            action = traced(self.machine, self.place, action, inputs, outputs)
        step = Step(self.place, action)
        step.order = (*needs_of(terms), step)
        return step

    def entered(self, pin: str = "") -> Step:
        """Return the step for coming in by this pin, or for evaluating a pure node."""
        if pin.lower() not in self._steps:
            self.machine.visit(self.place)
            try:
                self._steps[pin.lower()] = self.program.wire_step(self, pin.lower())
            except Stop as stop:
                stop.place = stop.place or self.place
                raise
        return self._steps[pin.lower()]

    def after(self, output: Pin | str | None = None) -> Step | None:
        """Return what follows an output, by default the first. It is wired when reached."""
        if isinstance(output, Pin):
            pin: Pin | None = output
        else:
            name = output and output.lower()
            pin = next((pin for pin in self.exits if name in (None, pin.name.lower())), None)
        if pin is None or not pin.links:
            return None
        if id(pin) in self._following:
            return self._following[id(pin)]

        def arrive(_: Frame) -> Step:
            self.machine.visit(self.place, Link(self.position, self._position(pin)))
            site = self.scope.site(pin.links[0].node)
            entered = site.entered(site.node.pins[pin.links[0].pin].name)
            step.order = entered.order
            return entered

        step = self._following[id(pin)] = Step(self.place, arrive)
        step.order = (step,)
        return step
