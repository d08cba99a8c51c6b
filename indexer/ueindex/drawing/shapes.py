"""The size of each node and the place of each pin. The editor stores only where a node is."""

import re
from collections import Counter
from math import ceil
from typing import Final, NamedTuple
from unicodedata import east_asian_width

import numpy as np

from ueindex.blueprints.kinds import Kind, is_transition, kind_of
from ueindex.drawing.labels import LONGEST_VALUE, Labels, pin_name, shortened
from ueindex.outline.pins import is_shown, operator_of
from ueparse.graphs import Graph, GraphKind, Node, Pin, PinType

HEADER: Final = 26
ROW: Final = 22
PIN_INSET: Final = 12
SETTING: Final = PinType("setting", "", "", "")
"""The type of a row of a node that no wire can reach."""

_GAP: Final = 20
"""This is kept between nodes side by side, so that a wire can pass."""
_LANE: Final = 8
_MOST_MOVES: Final = 24
_NARROW: Final = re.compile(r"[iljtfrI.,:;'|!() ]")


class Port(NamedTuple):
    pin: Pin
    x: float
    y: float
    label: str


class Shape(NamedTuple):
    node: Node
    kind: Kind
    title: str
    x: float
    y: float
    width: float
    height: float
    has_header: bool = False
    ports: dict[int, Port] = {}  # noqa: RUF012 (never changed)
    """Ports are keyed by the pin's position. Pins that are not shown have none."""

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    def holds(self, other: "Shape") -> bool:
        return 0 <= other.x - self.x < self.width and 0 <= other.y - self.y < self.height

    def moved_to(self, x: float, y: float) -> "Shape":
        ports = {
            at: port._replace(x=port.x + x - self.x, y=port.y + y - self.y)
            for at, port in self.ports.items()
        }
        return self._replace(x=x, y=y, ports=ports)


def text_width(text: str, size: float = 12) -> float:
    wide = sum(1 if east_asian_width(c) in "WF" else 0.2 * c.isupper() for c in text)
    return size * (0.56 * len(text) + 0.6 * wide - 0.22 * len(_NARROW.findall(text)))


def shapes_of(graph: Graph, labels: Labels) -> list[Shape]:
    stored = [_shape(node, graph, labels) for node in graph.nodes]
    shapes = _moved_apart(stored)
    if graph.kind is GraphKind.STATE_MACHINE:
        return _with_transitions(shapes)
    return shapes


def _moved_apart(stored: list[Shape]) -> list[Shape]:
    """A node that would cover another moves right or down, and its comment box grows with it."""
    shapes = list(stored)
    order = [
        at
        for at, s in enumerate(stored)
        if s.kind is not Kind.COMMENT and not is_transition(s.node)
    ]
    order.sort(key=lambda at: stored[at].x + stored[at].y)
    placed = np.empty((4, len(order)))
    for count, at in enumerate(order):
        shape, (left, top, right, bottom) = stored[at], placed[:, :count]
        x, y, gap = shape.x, shape.y, _GAP / 2 if shape.kind is not Kind.REROUTE else 0
        wires = sum(bool(p.links) and not p.is_output for p, *_ in shape.ports.values())
        before = gap + (_LANE * min(wires, 10) if wires > 3 else 0)
        for _ in range(_MOST_MOVES):
            beside = (left < x + shape.width + gap) & (x - before < right)
            covered = beside & (top < y + shape.height) & (y < bottom)
            if not covered.any():
                break
            across, down = right[covered].max() + before - x, bottom[covered].max() + 2 - y
            x, y = (x + ceil(across), y) if across <= down else (x, y + ceil(down))
        placed[:, count] = x - gap, y, x + shape.width + gap, y + shape.height
        shapes[at] = shape.moved_to(x, y)
    for at, box in enumerate(stored):
        if box.kind is Kind.COMMENT:
            inside = [shapes[each] for each in order if box.holds(stored[each])]
            shapes[at] = box._replace(
                width=max([box.width, *(s.x + s.width + 8 - box.x for s in inside)]),
                height=max([box.height, *(s.y + s.height + 8 - box.y for s in inside)]),
            )
    return shapes


def _shape(node: Node, graph: Graph, words: Labels) -> Shape:
    kind = kind_of(node)
    title = shortened(words.title(node), LONGEST_VALUE)
    if kind is Kind.COMMENT:
        size = max(node.width, 0) or 400, max(node.height, 0) or 100
        return Shape(node, kind, node.comment, node.x, node.y, *size)
    if graph.kind is GraphKind.STATE_MACHINE:
        return Shape(node, kind, title, node.x, node.y, text_width(title) + 36, 40)
    if kind is Kind.REROUTE:
        ports = {at: Port(pin, node.x + 20, node.y + 8, "") for at, pin in enumerate(node.pins)}
        return Shape(node, kind, title, node.x + 14, node.y + 2, 12, 12, ports=ports)

    operator = operator_of(node)
    has_header = not (node.is_pure and (kind is Kind.GET or operator))
    bound = words.bindings[node.export]
    unpinned = bound.keys() - {pin.name for pin in node.pins}
    pins = [
        *node.pins,
        *(Pin(name, False, SETTING, "", "", "", False, False) for name in sorted(unpinned)),
    ]
    shown = [(at, pin) for at, pin in enumerate(pins) if is_shown(pin) or pin.name in bound]
    shown.sort(key=lambda each: each[1].type == SETTING or each[1].name.lower() == "outputdelegate")
    sides = [[(at, pin) for at, pin in shown if pin.is_output == side] for side in (False, True)]
    labels = {
        at: _label(pin, node, words, has_header or pin.parent is not None) for at, pin in shown
    }
    widths = [max((text_width(labels[at], 11) for at, _ in side), default=0) for side in sides]
    if has_header:
        width = max(text_width(title) * 1.1 + 24, sum(widths) + 60)
    else:
        title = operator or node.member or "self"
        width = text_width(title) * 1.1 + sum(widths) + (56 if sides[0] else 40)
    top = node.y + HEADER * has_header + 4
    ports = {
        at: Port(pin, x, top + ROW * (row + 0.5), labels[at])
        for side, x in zip(sides, (node.x + PIN_INSET, node.x + width - PIN_INSET), strict=True)
        for row, (at, pin) in enumerate(side)
    }
    height = top - node.y + ROW * max(1, *map(len, sides)) + 4
    return Shape(node, kind, title, node.x, node.y, width, height, has_header, ports)


def _label(pin: Pin, node: Node, words: Labels, is_named: bool) -> str:
    name = pin_name(pin, node) if is_named else ""
    return " = ".join(
        filter(None, (shortened(text, LONGEST_VALUE) for text in (name, words.value(pin, node))))
    )


def states_of(transition: Shape, shapes: list[Shape]) -> list[Shape]:
    """Return the two states that it joins, or none if it is no transition."""
    if not is_transition(transition.node):
        return []
    pins = sorted(transition.node.pins, key=lambda pin: pin.is_output)
    ends = [shapes[pin.links[0].node] for pin in pins if pin.links]
    return ends if len(ends) == 2 else []


def _with_transitions(shapes: list[Shape]) -> list[Shape]:
    """A transition is a numbered dot between its states, whatever position is stored.

    It is off the middle, where the diagonals of a ring of states would meet.
    """
    placed, earlier, number = list(shapes), Counter[tuple[complex, complex]](), 0
    for at, shape in enumerate(shapes):
        if ends := states_of(shape, shapes):
            start, end = (complex(*state.centre) for state in ends)
            aside = (end - start) / (abs(end - start) or 1) * (12j + 22j * earlier[start, end])
            earlier[start, end] += 1
            number += 1
            dot = start + (end - start) * 0.42 + aside
            placed[at] = shape._replace(
                title=str(number), x=dot.real - 10, y=dot.imag - 10, width=20, height=20
            )
    return placed
