"""The evaluator: runs steps, keeps variables, and holds a run to its limits."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from random import Random
from sys import getsizeof
from typing import Any, Final
from weakref import WeakValueDictionary

from ueindex.classes.names import short_name
from ueindex.interpreter.classes import Classes
from ueindex.interpreter.inputs import Inputs, matching_name
from ueindex.interpreter.project import Packages
from ueindex.interpreter.results import Call, TraceStep
from ueindex.interpreter.schema import Schema
from ueindex.interpreter.steps import Frame, Step, Term
from ueindex.interpreter.types import NUMBERS, Type
from ueindex.interpreter.values import (
    COMPOUND,
    LARGEST_VALUE,
    NotKnown,
    Object,
    Place,
    Stop,
    TooLarge,
    Unknown,
    UnknownUsed,
    Untyped,
    Value,
    copied,
    leaves,
    plain,
)
from ueparse import AssetError
from ueparse.graphs import DefinitionError, Link

DEEPEST_CALL: Final = 250
MOST_RECORDS: Final = 250_000
"""This limits the calls that are recorded, and the lines of a trace."""
MOST_BYTES: Final = 128 << 20
"""This limits all values together: in variables, on pins, and in recorded calls and the trace."""
_ELEMENT_BYTES: Final = 32
FAULTS: Final = (
    *(NotKnown, DefinitionError, AssetError),
    # These come from a graph that would not compile.
    *(TypeError, AttributeError, ValueError, LookupError, ArithmeticError, MemoryError),
)
_MOST_WARNINGS: Final = 100


class Machine:
    def __init__(
        self,
        packages: Packages,
        *,
        supplied: Mapping[str, Any],
        seed: int,
        max_steps: int,
        traces: bool,
    ) -> None:
        self.schema = Schema(packages)
        self.classes = Classes(packages, self.schema)
        self.inputs = Inputs(packages, self.schema, self.classes)
        self.supplied, self.used = supplied, set[str]()
        self.random = Random(seed)
        self._max_steps, self.traces = max_steps, traces
        self.steps = self.depth = 0
        self.calls: list[Call] = []
        self.trace: list[TraceStep] = []
        self.warnings: dict[str, None] = {}
        self.first_values: dict[tuple[Object, str], Value] = {}
        self.visited: defaultdict[str, set[int | Link]] = defaultdict(set)
        """Each graph's path has the nodes that ran, and the outputs that execution left by."""
        self._frames = WeakValueDictionary[int, Frame]()
        self._recorded = self._allocated = 0

    def execute(self, frame: Frame, step: Step | None) -> None:
        self._frames[id(frame)] = frame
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
            stop.place = stop.place or (current.place if current else None)
            raise
        except FAULTS as error:
            raise stop_for(error, current.place if current else None) from error
        frame.pending = outer

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > self._max_steps:
            raise Stop(
                f"It ran for more than {self._max_steps:,} steps. Look for a loop that never "
                "ends, or raise --max-steps."
            )

    def allocate(self, size: int) -> None:
        """Count the bytes of a new value. Only after many is all that is held weighed."""
        self._allocated += size
        if self._allocated < MOST_BYTES // 4:
            return
        self._allocated = 0
        objects = {target for target, _ in self.first_values}
        held = [*self._frames.values(), *(each.variables for each in objects), self.first_values]
        if self._recorded + _bytes_of(held) > MOST_BYTES:
            raise Stop(
                f"Its values and the record of its calls take more than {MOST_BYTES >> 20} MiB. "
                "Look for a loop that never ends."
            )

    def variable(self, target: Object, name: str, type_: Type) -> Value:
        key = name.lower()
        if key not in target.variables:
            value = self.classes.default(target, name, type_)
            if given := matching_name(name, target.given):
                value = self.inputs.value(type_, target.given.pop(given), name, value)
            target.variables[key] = value
            self.first_values[target, name] = copied(value)
        return target.variables[key]

    def copy(self, value: Value) -> Value:
        """Copy a value to keep. A large one costs steps, so that the limit bounds time."""
        if type(value) not in COMPOUND:
            return value
        size = sum(1 for _ in leaves(value))
        if size > 4 * LARGEST_VALUE:
            raise TooLarge
        self.spend(size // 4)
        self.allocate(size * _ELEMENT_BYTES)
        return copied(value)

    def plain(self, value: Value) -> Any:
        """Convert a value for the record of calls or the trace, which keep it to the end."""
        kept = plain(self.copy(value))
        self._recorded += (size := _bytes_of(kept))
        self.allocate(size)
        return kept

    def typed(self, type_: Type, member: Untyped, name: str) -> Value:
        if member.is_given:
            return self.inputs.value(type_, member.content, name)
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

    def warn(self, place: Place, message: str) -> None:
        if len(self.warnings) < _MOST_WARNINGS:
            self.warnings[f"{place}: {message}"] = None

    def visit(self, place: Place, output: Link | None = None) -> None:
        self.visited[place.graph.path].add(place.position if output is None else output)

    def note_call(
        self, place: Place, name: str, inputs: dict[str, Value], outputs: dict[str, Value]
    ) -> None:
        pins = [{pin: self.plain(v) for pin, v in each.items()} for each in (inputs, outputs)]
        owner = short_name(place.graph.nodes[place.position].owner).removesuffix("_C")
        self.record(self.calls, Call(name, owner, pins[0], pins[1], str(place)))

    def record(self, records: list[Any], record: Call | TraceStep) -> None:
        if len(records) >= MOST_RECORDS:
            what = "outside calls" if records is self.calls else "steps to trace"
            raise Stop(
                f"It has more than {MOST_RECORDS:,} {what}. Look for a loop that never ends."
            )
        records.append(record)


def _bytes_of(value: Value) -> int:
    """A string counts each time that it is held, since it is printed each time."""
    return sum(map(getsizeof, leaves(value)))


def stop_for(error: Exception, place: Place | None = None) -> Stop:
    if isinstance(error, NotKnown):
        stop = Stop(f"Which way it goes depends on an unknown value. {error}")
    elif isinstance(error, UnknownUsed):
        stop = Stop(f"It needs a value that is unknown. {error.args[0]}")
    elif isinstance(error, DefinitionError | AssetError):
        stop = Stop(f"Something that it needs cannot be read: {error}. Save that again.")
    else:
        stop = Stop("Its pins or values are not of the right types. Refresh it in the editor.")
    stop.place = place
    return stop
