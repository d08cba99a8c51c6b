"""One run, from the caller's names and values to its result."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Final

from ueindex.blueprints.kinds import Kind, default_of, kind_of, loose_title
from ueindex.errors import QueryError, RunError, suggestion
from ueindex.interpreter.calling import invoke
from ueindex.interpreter.classes import Entry
from ueindex.interpreter.inputs import matching_name, no_such
from ueindex.interpreter.machine import DEEPEST_CALL, FAULTS, Machine, stop_for
from ueindex.interpreter.nodes import output_of, step_of
from ueindex.interpreter.project import Packages
from ueindex.interpreter.results import RunResult
from ueindex.interpreter.stubs import CallableError
from ueindex.interpreter.types import Type, type_of
from ueindex.interpreter.values import Stop, UnnamedEntry, Value, plain
from ueindex.interpreter.wiring import Program, Site
from ueparse.graphs import Graph, Link, Pin

MAX_STEPS: Final = 5_000_000


class Run:
    def __init__(
        self,
        packages: Packages,
        asset: str,
        *,
        calls: Mapping[str, Any] | None = None,
        seed: int = 0,
        trace: bool = False,
        max_steps: int | None = None,
    ) -> None:
        self._machine = machine = Machine(
            packages,
            supplied=calls or {},
            seed=seed,
            max_steps=MAX_STEPS if max_steps is None else max_steps,
            traces=trace,
        )
        self._program = Program(machine, step_of, output_of)
        blueprint = machine.classes.load(packages.read(asset))
        if isinstance(blueprint, str):
            raise QueryError(f"{blueprint} Name a Blueprint, or a map with a level script.")
        self._class, self._self = blueprint, machine.inputs.instance("self", blueprint)
        self._first_graph: Graph | None = None
        self._stop: Stop | None = None

    def result(
        self, name: str, inputs: Mapping[str, Any], variables: Mapping[str, Any]
    ) -> RunResult:
        """Raises `RunError` if the run stops before its end."""
        machine, outputs = self._machine, {}
        try:
            with _deep_stack():
                entry = self._entry(name)
                self._first_graph = entry.graph
                self._set(variables)
                outputs = self._outputs(entry, inputs)
        except Stop as stop:
            self._stop = stop
        except RecursionError:
            self._stop = Stop("Its nodes or values nest too deeply. Split the graph up.")
        except FAULTS as error:
            self._stop = stop_for(error)
        except CallableError as error:
            raise error.args[0] from None
        for unused in self._self.given if not self._stop else ():
            raise no_such(self._class.name, "variable", unused, self._variable_types())
        stopped = None
        if self._stop:
            place = self._stop.place or self._class.name
            stopped = f"Stopped at {place}. {self._stop}"
        result = RunResult(
            outputs,
            self._changed(),
            machine.calls,
            [*machine.warnings, *self._unused()],
            machine.trace,
            stopped,
            self._drawing,
        )
        if stopped:
            raise RunError(stopped, result)
        return result

    def _entry(self, name: str) -> Entry:
        classes, known = self._machine.classes, list[Entry]()
        if entry := classes.function(self._class, name.strip()):
            return entry
        for each in classes.lineage(self._class):
            known += [*each.functions.values(), *each.events]
        exact = (entry for entry in known if entry.name.lower() == name.strip().lower())
        near = (entry for entry in known if loose_title(entry.name) == loose_title(name))
        if entry := next(exact, None) or next(near, None):
            return entry
        raise no_such(self._class.name, "enabled function or event", name, (e.name for e in known))

    def _variable_types(self) -> dict[str, Type]:
        """Return those that Blueprints declare, and those of C++ that their graphs use."""
        types: dict[str, Type] = {}
        for each in self._machine.classes.known_lineage(self._class):
            for node in (node for graph in each.blueprint.graphs for node in graph.nodes):
                if kind_of(node) in (Kind.GET, Kind.SET) and node.self_context:
                    types |= {
                        self._machine.classes.current(each, node).member: type_of(p)
                        for p in node.pins
                        if p.name.lower() == node.member.lower()
                    }
            types |= {field.name: type_of(field) for field in each.variables.values()}
        return types

    def _set(self, variables: Mapping[str, Any]) -> None:
        types = self._variable_types() if variables else {}
        for name, value in variables.items():
            if (found := matching_name(name, types)) is None:
                if suggestion(name, types, 0.8):
                    raise no_such(self._class.name, "variable", name, types)
                self._self.given[name] = value  # another Blueprint may yet read it
            else:
                self._self.given[found] = value
                self._machine.variable(self._self, found, types[found])

    def _outputs(self, entry: Entry, inputs: Mapping[str, Any]) -> dict[str, Any]:
        machine = self._machine
        start = self._program.start_of(entry)
        pins = {pin.name: pin for pin in start.outputs if pin.name != "OutputDelegate"}
        arguments = {name.lower(): self._default(start, pin) for name, pin in pins.items()}
        for name, value in inputs.items():
            if (found := matching_name(name, pins)) is None:
                raise no_such(
                    entry.name, "input", name, (n for n, p in pins.items() if not p.hidden)
                )
            arguments[found.lower()] = machine.inputs.value(type_of(pins[found]), value, found)
        frame = invoke(self._program, entry, self._self, arguments)
        outputs = {
            name: plain(value)
            for name, pin in pins.items()
            if pin.by_reference
            and _differs(value := start.output(pin).get(frame), arguments[name.lower()])
        }
        for site in start.scope.find("k2node_functionresult"):
            for pin in site.inputs:
                zero = machine.schema.zero(type_of(pin))
                outputs[pin.name] = plain((frame.returned or {}).get(pin.name.lower(), zero))
        return outputs

    def _default(self, start: Site, pin: Pin) -> Value:
        """Return what a new call of the function has on this pin. An enum has its first entry."""
        if pin.name == "__WorldContext":
            return self._self
        value = self._machine.schema.literal(type_of(pin), default_of(pin))
        if type(value) is UnnamedEntry:
            for switch in start.scope.find("k2node_switchenum"):
                if switch.exits and any(
                    each.type.object == pin.type.object for each in switch.inputs
                ):
                    return switch.exits[0].name
        return value

    def _changed(self) -> dict[str, Any]:
        return {
            name if target is self._self else f"{target.name}.{name}": plain(value)
            for (target, name), first in self._machine.first_values.items()
            if _differs(value := target.variables[name.lower()], first)
        }

    def _unused(self) -> Iterator[str]:
        """A misspelt name must not look as if it had been used."""
        machine = self._machine
        if not self._stop:
            yield from (
                f"{n} was supplied, but not called."
                for n in machine.supplied
                if n not in machine.used
            )
            for each in machine.inputs.objects.values():
                yield from (f"{each.name}.{n} was given, but not used." for n in each.given)

    def _drawing(self, name: str | None = None) -> str:
        from ueindex.drawing import Mark, draw

        visited, graphs = self._machine.visited, {}
        for each in self._machine.classes.loaded():
            for graph in each.blueprint.graphs:
                prefix = "" if each is self._class else f"{each.name}."
                if graph.path in visited or each is self._class:
                    graphs[prefix + graph.unique_name] = each, graph
        if name is None:
            name = next((n for n, (_, g) in graphs.items() if g is self._first_graph), "")
        found = matching_name(name, graphs) or next(
            (n for n in graphs if n.endswith(f".{name}")), None
        )
        if found is None:
            raise no_such("The run", "graph", name, graphs)
        owner, graph = graphs[found]
        place = self._stop.place if self._stop else None
        position = place.position if place and place.graph is graph else None
        marks = [Mark(position, "error", str(self._stop))] if self._stop else []
        idle = set(range(len(graph.nodes))) - visited[graph.path]
        taken = [each for each in visited[graph.path] if isinstance(each, Link)]
        return draw(graph, f"{owner.name}: {graph.unique_name}", marks, idle, taken)


def _differs(a: Value, b: Value) -> bool:
    try:
        return [plain(a)] != [plain(b)]  # in a list, an unknown is equal to itself
    except TypeError:
        return True


@contextmanager
def _deep_stack() -> Iterator[None]:
    """Each Blueprint call takes a few of Python's."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit + 10 * DEEPEST_CALL)
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
