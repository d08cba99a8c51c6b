"""Sound cues, MetaSounds and PCG graphs: nodes, and the wires into each."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import TypeVar

from ueindex.formats import printable
from ueindex.outline.lines import Code, Line, Names, Values, build_tree, comments
from ueindex.outline.noise import Rank
from ueindex.outline.objects import Objects
from ueindex.outline.stored import Object, enum_entry, get, items, struct
from ueindex.outline.values import name_text

_Node = TypeVar("_Node")


def _sources_first(sources: Mapping[_Node, Iterable[_Node]]) -> list[_Node]:
    try:
        return [each for each in TopologicalSorter(sources).static_order() if each in sources]
    except CycleError:
        return list(sources)


def sound_cue(objects: Objects, asset: Object, top: Line) -> list[Line]:
    def expand(node: Object | None) -> tuple[Line, list[Object | None]]:
        if node is None:
            return Line("None"), []
        kind = printable(node.class_name.removeprefix("SoundNode"))
        if objects.is_placed(node):
            return Line(f"{kind} (as above, {printable(node.name)})"), []
        objects.drop(node, "GraphNode")
        objects.targets(node, "ChildNodes")
        below = [objects.at(path) for path in get(node, "ChildNodes", list[object]())]
        return objects.line(kind, node, name=kind, id=node.key), below

    graph = objects.target(asset, "SoundCueGraph")
    in_editor = [*graph.inner, graph] if graph else []
    texts = sorted(get(each, "NodeComment", "") for each in in_editor)
    for each in in_editor:
        objects.leave_out(each, "the editor's copy of the graph", Rank.LAYOUT)
    lines = [line for text in texts for line in comments(text)]
    lines += build_tree([objects.target(asset, "FirstNode")], expand)
    for node in objects.targets(asset, "AllNodes"):
        if not objects.is_placed(node):
            lines.append(Line("unused:", children=build_tree(list[Object | None]([node]), expand)))
    return [Line("nodes", children=lines, aspect="graph", name=asset.title)]


def pcg_graph(objects: Objects, asset: Object, top: Line) -> list[Line]:
    ends = objects.present(asset, "InputNode", "OutputNode")
    nodes = [
        *ends[:1],
        *sorted(objects.targets(asset, "Nodes"), key=lambda node: node.name),
        *ends[1:],
    ]
    labels, owners = dict[Object, str](), dict[Object, Object]()
    for node in nodes:
        for pin in (*objects.targets(node, "InputPins"), *objects.targets(node, "OutputPins")):
            labels[pin], owners[pin] = get(struct(pin, "Properties"), "Label", ""), node
    wires = {node: defaultdict[str, list[Object]](list) for node in nodes}
    for edge in dict.fromkeys(edge for pin in labels for edge in objects.targets(pin, "Edges")):
        source, target = (objects.target(edge, key) for key in ("InputPin", "OutputPin"))
        if source and target:
            wires[owners[target]][labels[target]].append(source)
        objects.place_if_said(edge)
    for pin in labels:
        objects.drop(pin, "Node")
        objects.demote_object(pin)
    lines = []
    for node in _sources_first(
        {n: [owners[p] for each in wires[n].values() for p in each] for n in nodes}
    ):
        given = {
            label: Code(
                ", ".join(
                    f"{name_text(owners[pin].name)}.{name_text(labels[pin])}" for pin in sources
                )
            )
            for label, sources in wires[node].items()
        }
        settings = objects.target(node, "SettingsInterface") or objects.target(
            node, "DefaultSettings"
        )
        kind = f": {objects.type_name(settings.class_path)}" if settings else ""
        sources = (given, *filter(None, [settings]), node)
        lines.append(
            objects.line(name_text(node.name) + kind, *sources, name=node.name, id=node.key)
        )
    return [Line("nodes", children=lines, aspect="graph", name=asset.title)]


def metasound(objects: Objects, asset: Object, top: Line) -> list[Line]:
    document = struct(asset, "RootMetasoundDocument")
    root = struct(document, "RootGraph")
    classes = {
        get(each, "ID", ""): struct(each, "Metadata") for each in items(document, "Dependencies")
    }
    objects.demote(asset, "RootMetasoundDocument", "AssetClassID", "Graph", "EditorGraph")
    defaults = {}
    for each in items(struct(root, "Interface"), "Inputs"):
        literals = [struct(page, "Literal") for page in items(each, "Defaults")]
        defaults[get(each, "NodeID", "")] = _literal(
            objects, next(iter(literals), struct(each, "DefaultLiteral"))
        )
    for each in asset.inner:
        objects.demote_object(each)
    pages = items(root, "PagedGraphs") or [struct(root, "Graph")]
    return [
        Line(
            "nodes",
            children=_page(objects, page, classes, defaults),
            aspect="graph",
            name=asset.title,
            key=f"page {place}" * bool(place),
        )
        for place, page in enumerate(pages)
    ]


def _literal(objects: Objects, literal: Values) -> object:
    kind = enum_entry(get(literal, "Type", ""))
    values = objects.take(literal, f"As{kind.removesuffix('Array')}", list[object]())
    return values if kind.endswith("Array") else next(iter(values), None)


def _page(
    objects: Objects, page: Values, classes: dict[str, Values], defaults: Values
) -> list[Line]:
    nodes = {get(each, "ID", ""): each for each in items(page, "Nodes")}
    kinds, vertices, titles = dict[str, str](), dict[tuple[str, str], str](), dict[str, str]()
    for guid, node in nodes.items():
        about = classes.get(objects.take(node, "ClassID", ""), {})
        name, role = struct(about, "ClassName"), enum_entry(get(about, "Type", "External"))
        is_member = role in ("Input", "Output")
        parts = (get(name, key, "None") for key in ("Namespace", "Name", "Variant"))
        kinds[guid] = ".".join(part for part in parts if part != "None")
        titles[guid] = get(node, "Name", "") if is_member else get(name, "Name", "")
        objects.drop(node, "ID", "Interface", *["Name"] * is_member)
        objects.demote(node, "Name")
        for side in ("Inputs", "Outputs"):
            for each in items(struct(node, "Interface"), side):
                vertices[guid, get(each, "VertexID", "")] = get(each, "Name", "")
    wires = {guid: dict[str, tuple[str, str]]() for guid in sorted(nodes, key=titles.__getitem__)}
    for edge in items(page, "Edges"):
        source, target = (
            (objects.take(edge, f"{end}NodeID", ""), objects.take(edge, f"{end}VertexID", ""))
            for end in ("From", "To")
        )
        wires[target[0]][vertices[target]] = source
    reroutes = {
        guid for guid in nodes if kinds[guid].startswith(("UE.Reroute", "UE.Input.Template"))
    }
    for given in wires.values():
        for key in given:
            for _ in reroutes:
                if given[key][0] not in reroutes or not wires[given[key][0]]:
                    break
                given[key] = next(iter(wires[given[key][0]].values()))
    order = _sources_first(
        {
            guid: [node for node, _ in given.values()]
            for guid, given in wires.items()
            if guid not in reroutes
        }
    )
    names, lines = Names(), []
    named = {guid: names.new(name_text(titles[guid]), guid) for guid in order}
    for guid in order:
        node, values = nodes[guid], Values()
        values |= {"Default": defaults[guid]} if defaults.get(guid) is not None else {}
        for each in items(node, "InputLiterals"):
            if (key := vertices[guid, objects.take(each, "VertexID", "")]) not in wires[guid]:
                values[key] = _literal(objects, struct(each, "Value"))
        for key, source in wires[guid].items():
            output = (
                "" if vertices[source] == titles[source[0]] else f".{name_text(vertices[source])}"
            )
            values["Value" if key == titles[guid] else key] = Code(
                f"{named.get(source[0])}{output}"
            )
        objects.demote(node, *node)
        lines += comments(objects.take(struct(node, "Style", "Display"), "Comment", ""))
        lines.append(
            objects.line(
                f"{named[guid]}: {printable(kinds[guid])}", values, node, name=titles[guid], id=guid
            )
        )
    objects.place(*(nodes[guid] for guid in reroutes))
    return lines
