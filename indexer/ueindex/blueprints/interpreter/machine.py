"""The evaluator: runs steps, keeps variables, and holds a run to its limits."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from random import Random
from typing import Any, Final

from ueindex.blueprints.interpreter.classes import Class, Classes, Entry
from ueindex.blueprints.interpreter.given import Given, spelt
from ueindex.blueprints.interpreter.project import Packages
from ueindex.blueprints.interpreter.results import Call, TraceStep
from ueindex.blueprints.interpreter.schema import Schema
from ueindex.blueprints.interpreter.types import NUMBERS, Type, type_of
from ueindex.blueprints.interpreter.values import (
    COMPOUND,
    LARGEST_VALUE,
    NotKnown,
    Object,
    Stop,
    TooLarge,
    Unknown,
    Untyped,
    Value,
    copied,
    leaves,
    plain,
)
from ueindex.blueprints.interpreter.wiring import Action, Frame, Scope, Site, Step, Term
from ueindex.blueprints.kinds import Kind, kind_of
from ueindex.classes.ancestry import short_name
from ueparse import AssetError
from ueparse.graphs import DefinitionError, Graph, Link, Pin

DEEPEST_CALL: Final = 250
MOST_RECORDS: Final = 250_000
"""Of outside calls, and of lines in a trace."""
FAULTS: Final = (
    *(NotKnown, DefinitionError, AssetError),
    *(TypeError, AttributeError, ValueError, LookupError),  # from a graph that would not compile
)
_MOST_WARNINGS: Final = 100
_UNTRACED: Final = (Kind.REROUTE, Kind.TUNNEL, Kind.COLLAPSED)


class Machine:
    def __init__(
        self,
        packages: Packages,
        wire_step: Callable[[Site, str], Step],
        wire_output: Callable[[Site, Pin], Term],
        *,
        supplied: Mapping[str, Any],
        seed: int,
        max_steps: int,
        traces: bool,
    ) -> None:
        self.wire_step, self.wire_output = wire_step, wire_output
        self.schema = Schema(packages)
        self.classes = Classes(packages, self.schema)
        self.given = Given(packages, self.schema, self.classes)
        self.supplied, self.used = supplied, set[str]()
        self.random = Random(seed)
        self._max_steps, self._traces = max_steps, traces
        self.steps = self.depth = self.sites = 0
        self.calls: list[Call] = []
        self.trace: list[TraceStep] = []
        self.warnings: dict[str, None] = {}
        self.first_values: dict[tuple[Object, str], Value] = {}
        """Of each variable that was used."""
        self.visited: defaultdict[str, set[int | Link]] = defaultdict(set)
        """By graph path: the nodes that ran, and the outputs that execution left by."""
        self.scopes: dict[str, Scope] = {}
        self._event_frames: dict[Object, Frame] = {}

    def execute(self, frame: Frame, step: Step | None) -> None:
        outer, pending = frame.pending, list[Step]()
        frame.pending, current, limit = pending, step, self._max_steps
        try:
            while step or (pending and (step := pending.pop())):
                order = step.order
                for current in order:
                    step = current.action(frame)
                self.steps += len(order)
                if self.steps > limit:
                    self.spend(0)
        except Stop as stop:
            stop.place = stop.place or (current and current.site)
            raise
        except FAULTS as error:
            raise stop_for(error, current.site if current else None) from error
        frame.pending = outer

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > self._max_steps:
            raise Stop(
                f"It ran for more than {self._max_steps:,} steps. Look for a loop that never "
                "ends, or raise --max-steps."
            )

    def start_of(self, entry: Entry) -> Site:
        return self.scope_of(entry.owner, entry.graph).site(entry.node)

    def scope_of(self, owner: Class, graph: Graph) -> Scope:
        if graph.path not in self.scopes:
            self.scopes[graph.path] = Scope(self, owner, graph)
        return self.scopes[graph.path]

    def frame_for(self, start: Site, target: Value) -> Frame:
        """Events keep their state from one call to the next, and functions do not."""
        if kind_of(start.node) is Kind.ENTRY:
            return Frame(target)
        return self._event_frames.setdefault(target, Frame(target))

    def variable(self, target: Object, name: str, type_: Type) -> Value:
        key = name.lower()
        if key not in target.variables:
            value = self.classes.default(target, name, type_)
            if given := spelt(name, target.given):
                value = self.given.value(type_, target.given.pop(given), name, value)
            target.variables[key] = value
            self.first_values[target, name] = copied(value)
        return target.variables[key]

    def copy(self, value: Value) -> Value:
        """For keeping. A large value costs steps, so that the limit bounds time."""
        if type(value) not in COMPOUND:
            return value
        size = sum(1 for _ in leaves(value))
        if size > 4 * LARGEST_VALUE:
            raise TooLarge
        self.spend(size // 4)
        return copied(value)

    def plain(self, value: Value) -> Any:
        return plain(self.copy(value))

    def typed(self, type_: Type, member: Untyped, name: str) -> Value:
        if member.is_given:
            return self.given.value(type_, member.content, name)
        return self.schema.stored(type_, member.content, Unknown(f"C++ sets a part of {name}."))

    def converted(self, term: Term, type_: Type) -> Term:
        """A wire may join floats of two widths, or an enum and a byte."""
        convert: Callable[[Value], Value]
        if type_.kind == term.type.kind:
            return term
        if type_.kind in ("single", "double") and term.type.kind in (*NUMBERS, "wildcard"):
            convert = NUMBERS[type_.kind]
        elif type_.kind == "enum":
            convert = lambda value: self.schema.entry(type_, value)  # noqa: E731
        else:
            return term
        get = term.get
        return term._replace(
            type=type_, get=lambda f: v if type(v := get(f)) is Unknown else convert(v)
        )

    def warn(self, site: Site, message: str) -> None:
        if len(self.warnings) < _MOST_WARNINGS:
            self.warnings[f"{site.place}: {message}"] = None

    def visit(self, site: Site, output: Link | None = None) -> None:
        self.visited[site.scope.graph.path].add(site.position if output is None else output)

    def note_call(
        self, site: Site, name: str, inputs: dict[str, Value], outputs: dict[str, Value]
    ) -> None:
        pins = [{pin: self.plain(v) for pin, v in each.items()} for each in (inputs, outputs)]
        owner = short_name(site.node.owner).removesuffix("_C")
        self._record(self.calls, Call(name, owner, pins[0], pins[1], site.place))

    def _record(self, records: list[Any], record: Call | TraceStep) -> None:
        if len(records) >= MOST_RECORDS:
            what = "outside calls" if records is self.calls else "steps to trace"
            raise Stop(
                f"It has more than {MOST_RECORDS:,} {what}. Look for a loop that never ends."
            )
        records.append(record)

    def traced(self, site: Site, action: Action, reads: list[Term]) -> Action:
        """With a trace, an action also writes down the values on its node's pins."""
        node, scope = site.node, site.scope
        if not self._traces or kind_of(node) in _UNTRACED or not site.is_enabled:
            return action
        shown = {pin.name: site.input(pin) for pin in site.inputs if is_shown(site, pin)}
        inputs = {name: term for name, term in shown.items() if term in reads}

        def tracing(frame: Frame) -> Step | None:
            values = {name: self.plain(term.get(frame)) for name, term in inputs.items()}
            where = scope.owner.name, scope.graph.unique_name, site.title
            line = TraceStep(*where, self.depth, node.is_pure, values)
            self._record(self.trace, line)
            following = action(frame)
            for pin in site.outputs:
                if (slot := site.slot(pin.name)) in frame and type_of(pin).kind != "delegate":
                    value = frame[slot]
                    line.outputs[pin.name] = self.plain(
                        value.get() if type(value) is Alias else value
                    )
            return following

        return tracing


class Alias:
    """An argument that is passed by reference: the caller's own variable."""

    def __init__(self, term: Term, frame: Frame) -> None:
        self._term, self._frame = term, frame

    def get(self) -> Value:
        return self._term.get(self._frame)

    def set(self, value: Value) -> None:
        self._term.set(self._frame, value)


def stop_for(error: Exception, place: Site | None = None) -> Stop:
    if isinstance(error, NotKnown):
        stop = Stop(f"Which way it goes depends on an unknown value. {error}")
    elif isinstance(error, DefinitionError | AssetError):
        stop = Stop(f"Something that it needs cannot be read: {error}. Save that again.")
    else:
        stop = Stop(f"Its pins or values do not fit it ({error!r}). Refresh it in the editor.")
    stop.place = place
    return stop


def is_shown(site: Site, pin: Pin) -> bool:
    """Whether the editor shows a value there. A split pin is hidden behind its members."""
    if pin.name.lower() == "self":
        return bool(pin.links)
    return not pin.hidden or bool(site.parts(pin))
