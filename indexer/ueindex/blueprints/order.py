"""An entry point's order of execution, as text."""

import re
from typing import Final

from ueindex.blueprints.flow import WHOLE, Flow, Step, Vertex
from ueindex.blueprints.kinds import STATE_NOTES, Kind, value_of
from ueindex.classes.names import short_name
from ueindex.formats import printable
from ueparse.graphs import Pin

_DEEPEST_INDENT: Final = 40
_TRAILING_ZEROS: Final = re.compile(r"(?<=\d)(?:\.0+|(\.\d*[1-9])0+)\b")


class _Writer:
    def __init__(self, flow: Flow) -> None:
        self.flow, self.lines = flow, list[str]()
        self._steps: dict[Vertex, int] = {}

    def write(self, start: Vertex) -> None:
        """Go depth first, so that each output's steps stand together under its name."""
        flow = self.flow
        pending: list[tuple[Step, int, bool]] = [(Step("", start), 0, False)]
        while pending:
            (output, first), depth, is_named = pending.pop()
            vertex = self._past_reroutes(first)
            if vertex is None:
                continue
            if is_named:
                self._line("", depth - 1, f"{output.strip() or 'then'}:")
            if vertex in self._steps:
                self._line("", depth, f"go to {self._steps[vertex]}")
                continue
            self._write_step(vertex, depth)
            forks = flow.is_enabled[vertex[0]] and len(flow.outputs[vertex[0]]) > 1
            pending += [(step, depth + 2 * forks, forks) for step in reversed(flow.after(vertex))]

    def _past_reroutes(self, vertex: Vertex) -> Vertex | None:
        seen = set[Vertex]()
        while self._is_silent(vertex) and vertex not in seen:
            seen.add(vertex)
            following = self.flow.after(vertex)
            if not following:
                return None
            vertex = following[0].to
        return vertex

    def _is_silent(self, vertex: Vertex) -> bool:
        """Reroutes and the boundaries of a collapsed graph only pass things on."""
        number, at = vertex
        return self.flow.kinds[number] is Kind.REROUTE or (
            at != WHOLE and number in self.flow.boundaries
        )

    def _write_step(self, vertex: Vertex, depth: int) -> None:
        for needed in self._pure_inputs(vertex):
            self._line("", depth, f"~ {self._describe(needed[0])}")
        self._steps[vertex] = len(self._steps) + 1
        self._line(str(len(self._steps)), depth, self._describe(vertex[0]))

    def _pure_inputs(self, vertex: Vertex) -> list[Vertex]:
        """Each comes after those that it needs."""
        order, seen = [], {vertex}
        trail = [(vertex, iter(self.flow.needs(vertex)))]
        while trail:
            needed = next((each for each in trail[-1][1] if each not in seen), None)
            if needed is None:
                order.append(trail.pop()[0])
            else:
                seen.add(needed)
                trail.append((needed, iter(self.flow.needs(needed))))
        return [each for each in order[:-1] if not self._is_silent(each)]

    def _describe(self, number: int) -> str:
        node = self.flow.nodes[number]
        shown = (p for p in node.pins if not (p.is_output or p.is_exec or p.hidden))
        values = [f"{p.name}: {value}" for p in shown if (value := self._value(number, p))]
        notes = [STATE_NOTES[node.state]] if node.state in STATE_NOTES else []
        notes += ["latent"] * (number in self.flow.waiting)
        notes += ["unreadable"] * (number in self.flow.opaque)
        arguments = f"({', '.join(values)})" if values else ""
        return f"{self.flow.titles[number]}{arguments}{''.join(f' [{n}]' for n in notes)}"

    def _value(self, number: int, pin: Pin) -> str:
        flow = self.flow
        if not pin.links:
            text = _shown_value(pin)
            return f'"{text}"' if text and pin.type.category in ("string", "text", "name") else text
        seen = set[int]()
        while pin.links and number not in seen:
            seen.add(number)
            link = pin.links[0]
            number = flow.first[number] + link.node
            node = flow.nodes[number]
            if flow.kinds[number] is not Kind.REROUTE:
                if flow.kinds[number] is Kind.GET:
                    return node.member or "self"
                name = node.pins[link.pin].name
                return flow.titles[number] + ("" if name == "ReturnValue" else f".{name}")
            pin = next((each for each in node.pins if not each.is_output), pin)
        return ""

    def _line(self, number: str, depth: int, text: str) -> None:
        self.lines.append(f"{number:>4}  {'  ' * min(depth, _DEEPEST_INDENT)}{printable(text)}")


def _shown_value(pin: Pin) -> str:
    value = value_of(pin)
    if value and pin.default_object:
        return short_name(value)
    is_numeric = pin.type.category in ("float", "real", "struct")
    return _TRAILING_ZEROS.sub(r"\1", value) if is_numeric else value


def execution_order(flow: Flow, start: Vertex) -> str:
    writer = _Writer(flow)
    writer.write(start)
    return "".join(f"{line}\n" for line in writer.lines)
