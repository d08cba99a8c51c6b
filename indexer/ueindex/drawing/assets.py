"""An asset's graph as SVG: a Blueprint's with its findings, a material's, or a behaviour tree."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Final, NamedTuple

from ueindex.blueprints.asset import AssetGraphs
from ueindex.blueprints.blocks import Blocks
from ueindex.blueprints.flow import WHOLE
from ueindex.blueprints.kinds import is_analysed
from ueindex.blueprints.node_ids import node_ids
from ueindex.drawing.labels import Labels
from ueindex.drawing.shapes import ROW, SETTING, text_width
from ueindex.drawing.svg import Mark, draw
from ueindex.outline import materials
from ueindex.outline.lines import Line, Values, plain
from ueindex.outline.objects import Objects
from ueindex.outline.reading import objects_of
from ueindex.outline.showing import Shown
from ueindex.outline.stored import Object
from ueindex.outline.values import pairs
from ueparse.graphs import Graph, GraphKind, Link, Node, NodeState, Pin, PinType

_DATA: Final = PinType("float", "", "", "")
_EXECUTION: Final = PinType("exec", "", "", "")


class DrawnFinding(NamedTuple):
    """What a drawing shows of a finding."""

    rule: str
    severity: str
    outcome: str
    message: str
    key: str | None
    chain: Sequence[str] | None
    is_baselined: bool = False


def blueprint_svg(graphs: AssetGraphs, graph: Graph, findings: Iterable[DrawnFinding]) -> str:
    """`findings` are those of this graph."""
    flow, reached = graphs.flow, Blocks(graphs.flow).block_of
    numbers = [number for number, each in enumerate(flow.graph_of) if each is graph]
    ids = node_ids(flow)
    places = {ids[number]: position for position, number in enumerate(numbers)}
    marks, doubted = [], set[int | None]()
    for finding in findings:
        key = next((word for word in (finding.key or "").split() if word in places), "")
        node = places.get(key)
        kind, heading = finding.severity, finding.rule
        if finding.outcome != "failed":
            if node in doubted:  # one unreadable callee is unknown to several rules
                continue
            doubted.add(node)
            kind = heading = "unknown"
        if finding.is_baselined:
            kind, heading = "baselined", f"{heading} (baselined)"
        marks.append(Mark(node, kind, _caption(heading, finding), key))
    idle = {
        position
        for position, number in enumerate(numbers)
        if not flow.is_enabled[number] or (is_analysed(graph) and (number, WHOLE) not in reached)
    }
    with graphs.reading():
        objects = objects_of(graphs.stored, graphs.package, blueprints=graphs.blueprints)
    heading = f"{graphs.package.rpartition('/')[2]}: {graph.unique_name}"
    return draw(graph, heading, marks, idle, labels=Labels(graph, objects))


def _caption(heading: str, finding: DrawnFinding) -> str:
    chain = f" ({' > '.join(finding.chain)})" if finding.chain else ""
    return f"{heading}: {finding.message}{chain}"


def other_svg(shown: Shown) -> str | None:
    """Draw a material, a material function or a behaviour tree. Anything else gives None."""
    asset = next(iter(shown.objects.assets), None)
    graph = Graph(shown.root.name, shown.root.name, "", "", "", GraphKind.OTHER)
    if asset and asset.class_name == "BehaviorTree":
        tree = next((line for line in shown.root.children if line.aspect == "graph"), Line(""))
        _add_branch(graph, Line(graph.name, children=tree.children), 0, 0)
    elif asset and any(each.class_name.startswith(materials.PREFIX) for each in asset.inner):
        _add_material(graph, shown.fresh_objects(), asset.name)
    elif not (asset and asset.class_name == "Material"):
        return None
    return draw(graph, graph.name, [], ())


def _add_node(graph: Graph, title: str, x: int, y: int, settings: Iterable[str]) -> Node:
    rows = [Pin(text, False, SETTING, "", "", "", False, False) for text in settings if text]
    graph.nodes.append(Node(title, "", "", x, y, 0, 0, "", NodeState.ENABLED, rows, title))
    graph.nodes[-1].is_call = True
    return graph.nodes[-1]


def _wire(graph: Graph, start: tuple[int, str], end: tuple[int, str], type_: PinType) -> None:
    """Join two nodes' pins, which are added where they are missing."""
    ends = []
    for (at, name), is_output in ((start, True), (end, False)):
        pins = graph.nodes[at].pins
        alike = (n for n, pin in enumerate(pins) if (pin.name, pin.is_output) == (name, is_output))
        ends.append(Link(at, next(alike, len(pins))))
        if ends[-1].pin == len(pins):
            pins.append(Pin(name, is_output, type_, "", "", "", False, False))
    for here, there in (ends, ends[::-1]):
        graph.nodes[here.node].pins[here.pin].links.append(there)


def _settings(values: Values) -> Iterator[str]:
    return map(plain, pairs(values))


def _add_branch(graph: Graph, line: Line, x: int, y: int) -> int:
    """Lay it out from left to right, in running order from the top. Return the next free height."""
    rows, steps = list(_settings(line.values)), []
    for child in line.children:
        if child.text.startswith(("if ", "service ", "passes if ", "#")):
            rows += [plain(child.text), *(f"· {each}" for each in _settings(child.values))]
        else:
            steps.append(child)
    at, below = len(graph.nodes), y
    _add_node(graph, plain(line.text), x, y, rows)
    width = max(text_width(text, 13) for text in (plain(line.text), *rows))
    for place, step in enumerate(steps, 1):
        added = len(graph.nodes)
        below = _add_branch(graph, step, x + int(width) + 160, below)
        _wire(graph, (at, str(place)), (added, ""), _EXECUTION)
    return max(below, y + ROW * (max(len(rows) + 1, len(steps)) + 3))


def _add_material(graph: Graph, objects: Objects, name: str) -> None:
    """The editor's nodes are narrower than ours, so their places are spread out."""
    nodes = [each for each in objects.all if each.class_name.startswith(materials.PREFIX)]
    results = [
        each for each in objects.all if each.class_name in ("Material", "MaterialEditorOnlyData")
    ]
    places = {each: at for at, each in enumerate(nodes)} | dict.fromkeys(results, len(nodes))

    def number(node: Object, key: str, scale: float) -> int:
        return int(value * scale) if isinstance(value := node.get(key), int) else 0

    objects.place(*nodes)
    for node in nodes:  # so that the user of a named reroute shows that name
        node.title = str(node.get("Name", node.title))
        objects.drop(node, "NodeColor")
    for node in nodes:
        wired = [key for key, wire in materials.inputs_of(node) if wire.get("Expression")]
        objects.drop(
            node,
            "Material",
            "Function",
            "Desc",
            "FunctionInputs",
            "FunctionOutputs",
            "Inputs",
            "Outputs",
        )
        objects.drop(
            node, *(key for key, _ in materials.inputs_of(node)), *(f"Const{key}" for key in wired)
        )

        x, y = (
            number(node, "MaterialExpressionEditorX", 2),
            number(node, "MaterialExpressionEditorY", 1.2),
        )
        added = _add_node(graph, materials.kind_of(node), x, y, _settings(objects.rest(node)))
        added.comment = str(node.get("Text") if added.member == "Comment" else node.get("Desc", ""))
        if added.member == "Comment":
            added.class_name, added.is_call, added.pins = "EdGraphNode_Comment", False, []
            added.width, added.height = number(node, "SizeX", 2), number(node, "SizeY", 1.2)
    if results:
        right = max((node.x for node in graph.nodes), default=0) + 600
        _add_node(graph, name, right, number(results[0], "EditorY", 1.2), [])
    for node, at in places.items():
        for key, wire in materials.inputs_of(node):
            if (source := objects.at(wire.get("Expression"))) in places and source:
                output = plain(materials.output_of(source, wire)).strip(".")
                _wire(graph, (places[source], output), (at, key), _DATA)
