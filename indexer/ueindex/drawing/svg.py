"""One graph as SVG, at the editor's node positions."""

import re
import textwrap
from collections.abc import Collection, Sequence
from typing import Final, NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ueindex.blueprints.kinds import Kind
from ueindex.drawing.labels import LONGEST_VALUE, Labels, pin_name, shortened
from ueindex.drawing.shapes import HEADER, SETTING, Port, Shape, shapes_of, states_of, text_width
from ueindex.drawing.wires import Router
from ueindex.user_names import HOME
from ueparse.graphs import Graph, GraphKind, Link, NodeState

_MARGIN: Final = 40
_LINE: Final = 22
_NARROWEST: Final = 760
_NOT_XML: Final = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

_FONT: Final = '"Segoe UI", Helvetica, Arial, sans-serif'
_STYLES: Final[dict[str, dict[str, object]]] = {
    "title": {"font_size": 12, "font_weight": 600, "fill": "#fff"},
    "heading": {"font_size": 18, "font_weight": 600, "fill": "#fff"},
    "note": {"font_size": 13},
    "body": {"fill": "#111316", "stroke": "#555b66"},
    "comment": {"font_size": 15, "fill": "#b9bec7"},
    "remark": {"font_style": "italic", "fill": "#9aa1ad"},
    "exec": {"fill": "none", "stroke_width": 3.5},
    "taken": {"stroke": "#3ee06f", "stroke_width": 6},
    "data": {"fill": "none", "stroke_width": 1.5},
    "idle": {"opacity": 0.5},
    "finding": {"fill": "none", "stroke_width": 3},
    "number": {"font_size": 12, "font_weight": 700, "fill": "#111", "text_anchor": "middle"},
}
"""Styles become attributes, since the report's security policy allows no others."""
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
    "baselined": "#9aa1ad",
}


class Mark(NamedTuple):
    node: int | None
    """Its position in the graph. None for the graph as a whole."""
    severity: str
    text: str
    key: str = ""
    """The node's key, by which the report scrolls to it."""


def draw(
    graph: Graph,
    heading: str,
    marks: Sequence[Mark],
    idle: Collection[int],
    taken: Collection[Link] | None = None,
    labels: Labels | None = None,
) -> str:
    """`idle` holds the positions of the nodes that never run.

    For one run, it holds those that did not, and `taken` the outputs that execution left by.
    """
    labels = labels or Labels(graph)
    shapes = shapes_of(graph, labels)
    left = min((shape.x for shape in shapes), default=0) - _MARGIN
    top = min((shape.y for shape in shapes), default=0) - _MARGIN
    width = max((s.x + s.width for s in shapes), default=0) + _MARGIN - left
    width = max(width, _NARROWEST, text_width(heading, 20) + 2 * _MARGIN)
    height = max((s.y + s.height for s in shapes), default=0) + _MARGIN - top

    svg = Element("svg", xmlns="http://www.w3.org/2000/svg")
    _add(svg, "title", heading)
    svg.attrib |= {"font-family": _FONT, "font-size": "11", "fill": "#d4d7dc"}
    _add(svg, "rect", width="100%", height="100%", fill="#23262b")
    above = _legend(svg, heading, marks, width, is_run=taken is not None)
    is_machine = graph.kind is GraphKind.STATE_MACHINE
    below = _footnotes(svg, shapes, labels, height + above, width)
    width, height = round(width), round(height + above + below)
    svg.attrib |= {"width": str(width), "height": str(height), "viewBox": f"0 0 {width} {height}"}

    canvas = _add(svg, "g", transform=f"translate({-left:.0f} {above - top:.0f})")
    for shape in shapes:
        if shape.kind is Kind.COMMENT:
            _comment(canvas, shape, shapes)
    if is_machine:
        _transitions(canvas, shapes)
    for position, shape in enumerate(shapes):
        if shape.kind is not Kind.COMMENT:
            _node(canvas, shape, position in idle, states_of(shape, shapes), labels)
    _wires(canvas, shapes, taken or ())  # over the nodes, so that none is ever hidden
    _findings(canvas, shapes, marks)
    indent(svg, "")
    return _NOT_XML.sub("\ufffd", tostring(svg, "unicode")) + "\n"


def _add(parent: Element, tag: str, text: str | None = None, **attributes: object) -> Element:
    for style in str(attributes.get("class_", "")).split():
        attributes |= _STYLES.get(style, {})
    named = {
        name.rstrip("_").replace("_", "-"): f"{value:.1f}" if type(value) is float else str(value)
        for name, value in attributes.items()
    }
    element = SubElement(parent, tag, named)
    element.text = text
    return element


def _box(parent: Element, shape: Shape, margin: int = 0, **attributes: object) -> Element:
    size = {"width": shape.width + 2 * margin, "height": shape.height + 2 * margin}
    return _add(parent, "rect", None, x=shape.x - margin, y=shape.y - margin, **size, **attributes)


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
    y: float = 70
    for number, mark in enumerate(marks, 1):
        _badge(svg, _MARGIN + 10, y + _LINE - 4, number, mark)
        y = _note(svg, mark.text, _MARGIN + 28, y, width)
    return y


def _footnotes(
    svg: Element, shapes: list[Shape], labels: Labels, top: float, width: float
) -> float:
    """Lists the transitions and the longest values, and returns the height that it takes."""
    notes = []
    for position, shape in enumerate(shapes):
        if states := states_of(shape, shapes):
            rule = f": {labels.rules[position]}" if labels.rules.get(position) else ""
            notes.append(f"{shape.title}. {states[0].title} to {states[1].title}{rule}")
        for pin, *_ in shape.ports.values():
            texts = pin_name(pin, shape.node), labels.value(pin, shape.node)
            if max(map(len, texts)) > LONGEST_VALUE:
                notes.append(f"{shape.title}: {' = '.join(filter(None, texts))}")
    y = top
    for note in notes:
        y = _note(svg, note, _MARGIN, y, width)
    return y - top + _LINE * bool(notes)


def _note(svg: Element, text: str, x: float, y: float, width: float) -> float:
    # A home folder's name stays on one line with its path, where it can be told and masked.
    text = re.sub(rf"{HOME}[^\\/]*", lambda found: found[0].replace(" ", "\xa0"), text)
    letters = int((width - 2 * _MARGIN) / 7.2)
    for line in textwrap.wrap(
        text, letters, break_long_words=not re.search(HOME, text), break_on_hyphens=False
    ):
        _add(svg, "text", line, x=x, y=(y := y + _LINE), class_="note")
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
                colour = _SEVERITIES[mark.severity]
                _box(canvas, shape, 4, rx=10, class_="finding", stroke=colour, data_key=mark.key)
            _badge(
                canvas, shape.x + shape.width - 22 * counts[mark.node], shape.y - 6, number, mark
            )
            counts[mark.node] += 1


def _comment(canvas: Element, shape: Shape, shapes: list[Shape]) -> None:
    """Its text wraps, as far down as the first thing inside it."""
    group = _add(canvas, "g", class_="comment")
    _add(group, "title", shape.title)
    _box(group, shape, rx=4, fill="#fff", fill_opacity="0.05", stroke="#4b4e52")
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
        (start, end, Link(position, at) in taken, shape, shapes[node])
        for position, shape in enumerate(shapes)
        for at, start in shape.ports.items()
        if start.pin.is_output
        for node, pin in start.pin.links
        if (end := shapes[node].ports.get(pin))
    ]
    router = Router(shapes)
    for start, end, is_taken, source, target in sorted(
        wires, key=lambda wire: not wire[0].pin.is_exec
    ):
        kind = "exec taken" if is_taken else "exec" if start.pin.is_exec else "data"
        wire = _add(canvas, "path", d=router.path(start, end), class_=kind, stroke=_colour(start))
        ends = (f"{s.title} {pin_name(p.pin, s.node)}" for s, p in ((source, start), (target, end)))
        _add(wire, "title", " to ".join(each.strip() for each in ends))


def _transitions(canvas: Element, shapes: list[Shape]) -> None:
    """Draw straight lines from state to state, each with an arrowhead on the way."""
    for shape in shapes:
        for pin in shape.node.pins:
            for link in pin.links if pin.is_output else ():
                start, end = complex(*shape.centre), complex(*shapes[link.node].centre)
                way, tip = (end - start) / (abs(end - start) or 1), start + (end - start) * 0.35
                points = [start, end]
                if states_of(shape, shapes) or shape.title == "Entry":
                    points += [tip, tip - way * (10 + 5j), tip, tip - way * (10 - 5j)]
                path = "M" + "L".join(f"{point.real:.0f} {point.imag:.0f}" for point in points)
                _add(canvas, "path", d=path, class_="data", stroke="#d4d7dc")


def _node(
    canvas: Element, shape: Shape, is_idle: bool, states: list[Shape], labels: Labels
) -> None:
    node, (middle, level) = shape.node, shape.centre
    group = _add(canvas, "g", class_="node idle" if is_idle else "node")
    title = " to ".join(state.title for state in states) or shape.title
    values = (
        f"{pin_name(p, node)} = {v}"
        for p, *_ in shape.ports.values()
        if (v := labels.stored_value(p, node))
    )
    _add(group, "title", "\n".join(filter(None, (title, node.owner, node.comment, *values))))
    if shape.kind is Kind.REROUTE:
        colour = next(map(_colour, shape.ports.values()), "#fff")
        _add(group, "circle", cx=middle, cy=level, r=5, fill=colour)
        return
    dashes = {"stroke_dasharray": "5 3"} if is_idle else {}
    _box(group, shape, 0, rx=6 if shape.has_header else 14, class_="body", **dashes)
    if shape.has_header:
        is_pure_call = node.is_pure and shape.kind is Kind.CALL
        colour = "#3f7040" if is_pure_call else _HEADERS.get(shape.kind, "#4d525b")
        _box(group, shape._replace(height=HEADER), -1, rx=5, fill=colour)
        _add(group, "text", shape.title, x=shape.x + 10, y=shape.y + 17, class_="title")
    else:
        sides = [(text_width(p.label, 11), p.pin.is_output) for p in shape.ports.values()]
        left, right = (max((w for w, out in sides if out == side), default=0) for side in (0, 1))
        x = middle + (left - right) / 2 - 4 * bool(shape.ports)
        _add(group, "text", shape.title, x=x, y=level + 4, class_="title", text_anchor="middle")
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
    elif pin.type != SETTING:
        _add(group, "circle", None, cx=x, cy=y, r=4, **paint)
    if label:
        offset, anchor = (-11, "end") if pin.is_output else (11, "start")
        _add(group, "text", label, x=x + offset, y=y + 4, text_anchor=anchor)
