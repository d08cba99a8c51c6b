"""The way that a wire takes: the editor's curve, or a way around the nodes that lie on it."""

from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import pairwise
from math import ceil, floor
from typing import Final

from ueindex.blueprints.kinds import Kind
from ueindex.drawing.shapes import PIN_INSET, Port, Shape

_CELL: Final = 8
_CLEARANCE: Final = 5
_NARROW_GAP: Final = 130
_CORNER: Final = 10
_TURN_COST: Final = 4
_SHARING_COST: Final = 3
"""This is paid for each cell along another pin's wire, which this one would merge with."""
_HASTE: Final = 1.5
"""Above 1, the search gives up the shortest way for a quick answer."""
_STEPS_FOR_WIRE: Final = 20_000
_STEPS_FOR_GRAPH: Final = 600_000
_MOST_SAMPLES: Final = 2000
_RIGHT: Final = 1 + 0j

_Step = tuple[complex, complex]
"""A cell, and the direction in which it was entered."""


class Router:
    """Points are complex numbers. Cells are those of a grid, on which detours are sought."""

    def __init__(self, shapes: list[Shape]) -> None:
        nodes = [shape for shape in shapes if shape.kind not in (Kind.COMMENT, Kind.REROUTE)]
        self._covered = {cell for shape in nodes for cell in _cells_of(shape)}
        self._used: dict[tuple[complex, bool], complex] = {}
        self._steps_left = _STEPS_FOR_GRAPH

    def path(self, start: Port, end: Port) -> str:
        """Return the wire as an SVG path. Where no way around is found, it is the curve."""
        source, target = complex(start.x, start.y), complex(end.x, end.y)
        curve = _curve(source, target)
        first, last = self._outside(source, 1), self._outside(target, -1)
        way = target - source
        # Steep curves in one narrow gap could not be told apart.
        is_steep = 0 < way.real < _NARROW_GAP and abs(way.imag) > way.real
        if (is_steep or self._is_covered(curve)) and (cells := self._detour(first, last, source)):
            return _rounded(_corners(cells, source, target))
        return "M{}C{} {} {}".format(*map(_coordinates, curve))

    def _outside(self, pin: complex, side: int) -> complex:
        """Return the free cell beside a pin."""
        near = (_cell(pin + side * step) for step in range(0, PIN_INSET + 3 * _CELL, _CELL))
        return next((cell for cell in near if cell not in self._covered), _cell(pin))

    def _is_covered(self, curve: list[complex]) -> bool:
        a, b, c, d = curve
        count = min(int(abs(d - a) / 6) + 16, _MOST_SAMPLES)
        reach = PIN_INSET + _CLEARANCE + _CELL / 2
        for step in range(count):
            t, u = step / count, 1 - step / count
            point = u**3 * a + 3 * u * t * (u * b + t * c) + t**3 * d
            if _cell(point) in self._covered and not any(
                0 <= way.real <= reach and abs(way.imag) <= reach for way in (point - a, d - point)
            ):
                return True
        return False

    def _detour(self, first: complex, last: complex, source: complex) -> list[complex]:
        """Search by A*. The wires of one pin may share their way."""
        if first in self._covered or last in self._covered:
            return []
        before: dict[_Step, _Step | None] = {}
        queue: list[tuple[float, int, int, _Step, _Step | None]] = [(0, 0, 0, (first, 1), None)]
        order, limit = 0, min(_STEPS_FOR_WIRE, self._steps_left)
        while queue and len(before) < limit:
            _, _, cost, step, previous = heappop(queue)
            if step in before:
                continue
            before[step] = previous
            self._steps_left -= 1
            cell, heading = step
            if cell == last:
                return self._take(step, before, source)
            for way in (heading, heading * 1j, heading * -1j):
                onward = cell + way
                if onward in self._covered or (onward, way) in before:
                    continue
                is_shared = self._used.get((onward, not way.imag), source) != source
                total = cost + 1 + _TURN_COST * (way != heading) + _SHARING_COST * is_shared
                rest, order = last - onward, order - 1
                estimate = total + _HASTE * (abs(rest.real) + abs(rest.imag))
                heappush(queue, (estimate, order, total, (onward, way), step))
        return []

    def _take(
        self, step: _Step | None, before: dict[_Step, _Step | None], source: complex
    ) -> list[complex]:
        cells = []
        while step:
            cell, way = step
            self._used[cell, not way.imag] = source
            cells.append(cell)
            step = before[step]
        return cells[::-1]


def _cell(point: complex) -> complex:
    return complex(round(point.real / _CELL), round(point.imag / _CELL))


def _cells_of(shape: Shape) -> Iterator[complex]:
    def span(start: float, length: float) -> range:
        low, high = start - _CLEARANCE, start + length + _CLEARANCE
        return range(ceil(low / _CELL), floor(high / _CELL) + 1)

    rows = span(shape.y, shape.height)
    return (complex(column, row) for column in span(shape.x, shape.width) for row in rows)


def _curve(source: complex, target: complex) -> list[complex]:
    across, down = (target - source).real, abs((target - source).imag)
    bend = min(across / 2 + down / 6, 160) if across > 0 else min((down - across) / 3, 120)
    return [source, source + bend, target - bend, target]


def _corners(cells: list[complex], source: complex, target: complex) -> list[complex]:
    """Pins are not on the grid, so the first and the last stretch move to their height."""
    ways = [_RIGHT, *(after - cell for cell, after in pairwise(cells)), _RIGHT]
    turns = [cell * _CELL for at, cell in enumerate(cells) if ways[at] != ways[at + 1]]
    if turns:
        turns[0] = complex(turns[0].real, source.imag)
        turns[-1] = complex(turns[-1].real, target.imag)
    return [source, *turns, target]


def _rounded(points: list[complex]) -> str:
    def towards(corner: complex, other: complex) -> str:
        way = other - corner
        return _coordinates(corner + way * min(_CORNER / (abs(way) or 1), 0.5))

    bends = (
        f"L{towards(corner, previous)}Q{_coordinates(corner)} {towards(corner, following)}"
        for previous, corner, following in zip(points, points[1:], points[2:], strict=False)
    )
    return f"M{_coordinates(points[0])}{''.join(bends)}L{_coordinates(points[-1])}"


def _coordinates(point: complex) -> str:
    return f"{point.real:.0f} {point.imag:.0f}"
