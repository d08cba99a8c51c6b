"""One graph as SVG, at the editor's node positions."""

import re
import textwrap
from collections.abc import Collection, Sequence
from typing import Final, NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ueindex.blueprints.kinds import Kind
from ueindex.blueprints.shapes import HEADER, Port, Shape, shapes_of, shortened, text_width
from ueparse.graphs import Graph, GraphKind, Link, NodeState

_MARGIN: Final = 40
_LINE: Final = 22
_NARROWEST: Final = 760
_NOT_XML: Final = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

_STYLE: Final = """
text { font-family: "Segoe UI", Helvetica, Arial, sans-serif; font-size: 11px; fill: #d4d7dc }
.title { font-size: 12px; font-weight: 600; fill: #fff }
.heading { font-size: 18px; font-weight: 600; fill: #fff }
.note { font-size: 13px }
.body { fill: #111316; fill-opacity: 0.94; stroke: #555b66 }
.comment rect { fill: #fff; fill-opacity: 0.05; stroke: #fff; stroke-opacity: 0.18 }
.comment text { font-size: 15px; fill: #b9bec7 }
.remark { font-style: italic; fill: #9aa1ad }
.exec { fill: none; stroke: #fff; stroke-width: 3.5 }
.taken { stroke: #3ee06f; stroke-width: 6 }
.data { fill: none; stroke-width: 1.5 }
.idle { opacity: 0.5 }
.idle .body { stroke-dasharray: 5 3; stroke: #aab }
.finding { fill: none; stroke-width: 3 }
.number { font-size: 12px; font-weight: 700; fill: #111; text-anchor: middle }
"""
_HEADERS: Final = {
    Kind.EVENT: "#8f2626",
    **dict.fromkeys((Kind.ENTRY, Kind.RETURN, Kind.TUNNEL), "#693a8c"),
    **dict.fromkeys((Kind.CALL, Kind.ASYNC), "#2b5c8a"),
    Kind.CAST: "#1d6b6b",
    Kind.TIMELINE: "#8a6a1c",
    Kind.ANIMATION: "#6b5a3a",
}
_WIRES: Final = {
    **dict.fromkeys(("float", "real", "double"), "#9be05a"),
    **dict.fromkeys(("int", "int64", "byte"), "#2fd6ae"),
    **dict.fromkeys(("object", "softobject", "interface"), "#35a7f0"),
    **dict.fromkeys(("class", "softclass", "name"), "#b48cf2"),
    **dict.fromkeys(("string", "text"), "#f06bd0"),
    **dict.fromkeys(("bool", "delegate"), "#e05252"),
    "struct": "#e8bf45",
}
_SEVERITIES: Final = {
    "error": "#ff5c5c",
    "warning": "#ffb02e",
    "note": "#8fc7ff",
    "unknown": "#c9a7ff",
}


class Mark(NamedTuple):
    """A finding."""

    node: int | None
    """Its position in the graph. None for the graph as a whole."""
    severity: str
    text: str


def draw(
    graph: Graph,
    heading: str,
    marks: Sequence[Mark],
    idle: Collection[int],
    taken: Collection[Link] | None = None,
) -> str:
    """`idle` holds the positions of the nodes that never run.

    For one run, it holds those that did not, and `taken` the outputs that execution left by.
    """
    shapes = shapes_of(graph)
    left = min((shape.x for shape in shapes), default=0) - _MARGIN
    top = min((shape.y for shape in shapes), default=0) - _MARGIN
    width = max((s.x + s.width for s in shapes), default=0) + _MARGIN - left
    width = max(width, _NARROWEST, text_width(heading, 20) + 2 * _MARGIN)
    height = max((s.y + s.height for s in shapes), default=0) + _MARGIN - top

    svg = Element("svg", xmlns="http://www.w3.org/2000/svg")
    _add(svg, "title", heading)
    _add(svg, "style", _STYLE)
    _add(svg, "rect", width="100%", height="100%", fill="#23262b")
    above = _legend(svg, heading, marks, width, is_run=taken is not None)
    width, height = round(width), round(height + above)
    svg.attrib |= {"width": str(width), "height": str(height), "viewBox": f"0 0 {width} {height}"}

    canvas = _add(svg, "g", transform=f"translate({-left:.0f} {above - top:.0f})")
    for shape in shapes:
        if shape.kind is Kind.COMMENT:
            _comment(canvas, shape, shapes)
    if graph.kind is GraphKind.STATE_MACHINE:
        _transitions(canvas, shapes)
    else:
        _wires(canvas, shapes, taken or ())
    for position, shape in enumerate(shapes):
        if shape.kind is not Kind.COMMENT:
            _node(canvas, shape, position in idle)
    _findings(canvas, shapes, marks)
    indent(svg, "")
    return _NOT_XML.sub("\ufffd", tostring(svg, "unicode")) + "\n"


def _add(parent: Element, tag: str, text: str | None = None, **attributes: object) -> Element:
    spelt = {
        name.rstrip("_").replace("_", "-"): f"{value:.1f}" if type(value) is float else str(value)
        for name, value in attributes.items()
    }
    element = SubElement(parent, tag, spelt)
    element.text = text
    return element


def _box(parent: Element, shape: Shape, grown: int = 0, **attributes: object) -> Element:
    size = {"width": shape.width + 2 * grown, "height": shape.height + 2 * grown}
    return _add(parent, "rect", None, x=shape.x - grown, y=shape.y - grown, **size, **attributes)


def _legend(svg: Element, heading: str, marks: Sequence[Mark], width: float, is_run: bool) -> float:
    """Returns the height that it takes."""
    _add(svg, "text", heading, x=_MARGIN, y=36, class_="heading")
    _add(svg, "path", d=f"M{_MARGIN} 58h32", stroke="#fff", stroke_width=3.5)
    _add(svg, "text", "execution", x=_MARGIN + 40, y=62)
    _add(svg, "path", d=f"M{_MARGIN + 120} 58h32", stroke=_WIRES["object"], stroke_width=1.5)
    _add(svg, "text", "data, coloured by type", x=_MARGIN + 160, y=62)
    note = (
        "Green is the path taken. Faded nodes did not run." if is_run else "Faded nodes never run."
    )
    _add(svg, "text", note, x=_MARGIN + 310, y=62)
    y = 70
    for number, mark in enumerate(marks, 1):
        _badge(svg, _MARGIN + 10, y + _LINE - 4, number, mark)
        for line in textwrap.wrap(mark.text, int((width - 2 * _MARGIN) / 7.2)):
            _add(svg, "text", line, x=_MARGIN + 28, y=(y := y + _LINE), class_="note")
    return y


def _badge(parent: Element, x: float, y: float, number: int, mark: Mark) -> None:
    badge = _add(parent, "g")
    _add(badge, "title", mark.text)
    _add(badge, "circle", cx=x, cy=y, r=10, fill=_SEVERITIES[mark.severity])
    _add(badge, "text", str(number), x=x, y=y + 4, class_="number")


def _findings(canvas: Element, shapes: list[Shape], marks: Sequence[Mark]) -> None:
    counts = [0] * len(shapes)
    for number, mark in enumerate(marks, 1):
        if mark.node is not None:
            shape = shapes[mark.node]
            if not counts[mark.node]:
                _box(canvas, shape, 4, rx=10, class_="finding", stroke=_SEVERITIES[mark.severity])
            _badge(
                canvas, shape.x + shape.width - 22 * counts[mark.node], shape.y - 6, number, mark
            )
            counts[mark.node] += 1


def _comment(canvas: Element, shape: Shape, shapes: list[Shape]) -> None:
    """Its text wraps, as far down as the first thing inside it."""
    group = _add(canvas, "g", class_="comment")
    _add(group, "title", shape.title)
    _box(group, shape, rx=4)
    letters = max(
        int((shape.width - 20) * len(shape.title) / (text_width(shape.title, 15) or 1)), 4
    )
    lines = textwrap.wrap(shape.title, letters)
    if len(lines) > 1:
        below = (s.y - shape.y for s in shapes if shape.x <= s.x < shape.x + shape.width)
        room = min([shape.height, *(distance for distance in below if distance > 0)])
        lines = textwrap.wrap(
            shape.title, letters, max_lines=max(int(room // 20), 1), placeholder="…"
        )
    for row, line in enumerate(lines):
        _add(group, "text", line, x=shape.x + 10, y=shape.y + 22 + 19 * row)


def _colour(port: Port) -> str:
    return "#fff" if port.pin.is_exec else _WIRES.get(port.pin.type.category, "#a8adb5")


def _wires(canvas: Element, shapes: list[Shape], taken: Collection[Link]) -> None:
    wires = [
        (start, end, Link(position, at) in taken)
        for position, shape in enumerate(shapes)
        for at, start in shape.ports.items()
        if start.pin.is_output
        for node, pin in start.pin.links
        if (end := shapes[node].ports.get(pin))
    ]
    for start, end, is_taken in sorted(wires, key=lambda wire: wire[0].pin.is_exec):
        across, down = end.x - start.x, abs(end.y - start.y)
        bend = min(across / 2 + down / 6, 160) if across > 0 else min((down - across) / 3, 120)
        # A wire that runs straight back would hide behind its nodes, so it arches over them.
        lift = 70 if across < -_MARGIN and down < HEADER else 0
        path = (
            f"M{start.x:.0f} {start.y:.0f}C{start.x + bend:.0f} {start.y - lift:.0f} "
            f"{end.x - bend:.0f} {end.y - lift:.0f} {end.x:.0f} {end.y:.0f}"
        )
        kind = "exec taken" if is_taken else "exec" if start.pin.is_exec else "data"
        _add(canvas, "path", d=path, class_=kind, stroke=_colour(start))


def _transitions(canvas: Element, shapes: list[Shape]) -> None:
    """Straight lines from state to state, each with an arrowhead on the way."""
    for shape in shapes:
        for pin in shape.node.pins:
            for link in pin.links if pin.is_output else ():
                start, end = complex(*shape.centre), complex(*shapes[link.node].centre)
                way, tip = (end - start) / (abs(end - start) or 1), start + (end - start) * 0.35
                points = [start, end]
                if not shape.title or shape.title == "Entry":
                    points += [tip, tip - way * (10 + 5j), tip, tip - way * (10 - 5j)]
                path = "M" + "L".join(f"{point.real:.0f} {point.imag:.0f}" for point in points)
                _add(canvas, "path", d=path, class_="data", stroke="#d4d7dc")


def _node(canvas: Element, shape: Shape, is_idle: bool) -> None:
    node, (middle, level) = shape.node, shape.centre
    group = _add(canvas, "g", class_="node idle" if is_idle else "node")
    _add(group, "title", "\n".join(filter(None, (shape.title, node.owner, node.comment))))
    if shape.kind is Kind.REROUTE:
        colour = next(map(_colour, shape.ports.values()), "#fff")
        _add(group, "circle", cx=middle, cy=level, r=5, fill=colour)
        return
    _box(group, shape, rx=6 if shape.has_header else 14, class_="body")
    if shape.has_header:
        is_pure_call = node.is_pure and shape.kind is Kind.CALL
        colour = "#3f7040" if is_pure_call else _HEADERS.get(shape.kind, "#4d525b")
        _box(group, shape._replace(height=HEADER), -1, rx=5, fill=colour)
        _add(group, "text", shape.title, x=shape.x + 10, y=shape.y + 17, class_="title")
    else:
        _add(
            group,
            "text",
            shape.title,
            x=middle - 4 * bool(shape.ports),
            y=level + 4,
            class_="title",
            text_anchor="middle",
        )
    remark = "Disabled" if node.state is NodeState.DISABLED else shortened(node.comment, 50)
    if remark:
        _add(group, "text", remark, x=shape.x + 2, y=shape.y - 9, class_="remark")
    for port in shape.ports.values():
        _pin(group, port)


def _pin(group: Element, port: Port) -> None:
    pin, x, y, label = port
    paint = {"stroke": _colour(port), "fill": _colour(port) if pin.links else "none"}
    if pin.is_exec:
        _add(group, "path", None, d=f"M{x - 5:.0f} {y - 6:.0f}h5l6 6l-6 6h-5z", **paint)
    else:
        _add(group, "circle", None, cx=x, cy=y, r=4, **paint)
    if label:
        offset, anchor = (-11, "end") if pin.is_output else (11, "start")
        _add(group, "text", label, x=x + offset, y=y + 4, text_anchor=anchor)
