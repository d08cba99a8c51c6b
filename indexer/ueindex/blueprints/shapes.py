"""The size of each node and the place of each pin. The editor stores only where a node is."""

import re
from typing import Final, NamedTuple
from unicodedata import east_asian_width

from ueindex.blueprints.kinds import Kind, kind_of, shown_value, title_of
from ueparse.graphs import Graph, GraphKind, Node, Pin

HEADER: Final = 26
ROW: Final = 22
PIN_INSET: Final = 12

_UNLABELLED: Final = frozenset(("execute", "exec", "then", "none", "", "outputdelegate"))
_OPERATORS: Final = {
    "add": "+",
    "subtract": "\N{MINUS SIGN}",
    "multiply": "\N{MULTIPLICATION SIGN}",
    "divide": "/",
    "percent": "%",
    "equalequal": "==",
    "notequal": "!=",
    "less": "<",
    "lessequal": "<=",
    "greater": ">",
    "greaterequal": ">=",
    "not": "NOT",
    "booleanand": "AND",
    "booleanor": "OR",
    "conv": "to",
}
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
    """By the pin's position. Pins that are not shown have none."""

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2


def text_width(text: str, size: float = 12) -> float:
    wide = sum(1 if east_asian_width(c) in "WF" else 0.2 * c.isupper() for c in text)
    return size * (0.56 * len(text) + 0.6 * wide - 0.22 * len(_NARROW.findall(text)))


def shortened(text: str, length: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else f"{text[: length - 1]}…"


def shapes_of(graph: Graph) -> list[Shape]:
    shapes = [_shape(node, graph) for node in graph.nodes]
    if graph.kind is GraphKind.STATE_MACHINE:
        return [_between_states(shape, shapes) for shape in shapes]
    return shapes


def _shape(node: Node, graph: Graph) -> Shape:
    kind = kind_of(node)
    title = shortened(title_of(node, kind, graph), 48)
    if kind is Kind.COMMENT:
        size = max(node.width, 0) or 400, max(node.height, 0) or 100
        return Shape(node, kind, node.comment, node.x, node.y, *size)
    if graph.kind is GraphKind.STATE_MACHINE:
        title = "Entry" if title == "AnimStateEntryNode" else title
        return Shape(node, kind, title, node.x, node.y, text_width(title) + 36, 40)
    if kind is Kind.REROUTE:
        ports = {at: Port(pin, node.x + 20, node.y + 8, "") for at, pin in enumerate(node.pins)}
        return Shape(node, kind, title, node.x + 14, node.y + 2, 12, 12, ports=ports)

    operator = _OPERATORS.get(node.member.partition("_")[0].lower()) if node.is_call else None
    has_header = not (node.is_pure and (kind is Kind.GET or operator))
    shown = [(at, pin) for at, pin in enumerate(node.pins) if _is_shown(pin)]
    shown.sort(key=lambda each: each[1].name.lower() == "outputdelegate")
    sides = [[(at, pin) for at, pin in shown if pin.is_output == side] for side in (False, True)]
    labels = {at: _label(pin, node, has_header) for at, pin in shown}
    widths = [max((text_width(labels[at], 11) for at, _ in side), default=0) for side in sides]
    if has_header:
        width = max(text_width(title) * 1.1 + 24, sum(widths) + 60)
    else:
        title = operator or shortened(node.member or "self", 40)
        width = text_width(title) * 1.1 + 2 * widths[0] + (56 if sides[0] else 40)
    top = node.y + HEADER * has_header + 4
    ports = {
        at: Port(pin, x, top + ROW * (row + 0.5), labels[at])
        for side, x in zip(sides, (node.x + PIN_INSET, node.x + width - PIN_INSET), strict=True)
        for row, (at, pin) in enumerate(side)
    }
    height = top - node.y + ROW * max(1, *map(len, sides)) + 4
    return Shape(node, kind, title, node.x, node.y, width, height, has_header, ports)


def _is_shown(pin: Pin) -> bool:
    is_clutter = pin.hidden or pin.is_advanced or pin.name.lower() in ("self", "outputdelegate")
    return bool(pin.links) or not is_clutter


def _label(pin: Pin, node: Node, has_header: bool) -> str:
    value = "" if pin.is_output else shortened(shown_value(pin), 18)
    if not has_header:
        return value
    name = "Target" if pin.name == "self" else shortened(pin.name, 26)
    if name.lower() in _UNLABELLED and not (name == "then" and kind_of(node) is Kind.BRANCH):
        name = ""
    return f"{name} = {value}" if value and value != "None" else name


def states_of(transition: Shape, shapes: list[Shape]) -> list[Shape]:
    """The two states that it joins, or none if it is no transition."""
    if transition.node.class_name.lower() != "animstatetransitionnode":
        return []
    pins = sorted(transition.node.pins, key=lambda pin: pin.is_output)
    ends = [shapes[pin.links[0].node] for pin in pins if pin.links]
    return ends if len(ends) == 2 else []


def _between_states(shape: Shape, shapes: list[Shape]) -> Shape:
    """The editor draws a transition beside the middle of its arrow, whatever is stored."""
    ends = states_of(shape, shapes)
    if not ends:
        return shape
    start, end = (complex(*state.centre) for state in ends)
    middle = (start + end) / 2 + (end - start) / (abs(end - start) or 1) * 12j
    return shape._replace(title="", x=middle.real - 7, y=middle.imag - 7, width=14, height=14)
