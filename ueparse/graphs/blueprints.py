"""Finds a package's Blueprints, and the graphs of each."""

from collections import defaultdict
from typing import Final

from ueparse.graphs.context import Context, name_or_nothing
from ueparse.graphs.model import Binding, Blueprint, Graph, GraphKind, Variable
from ueparse.graphs.nodes import read_nodes
from ueparse.package import RF_CLASS_DEFAULT_OBJECT, Package
from ueparse.properties.byte_search import class_names
from ueparse.properties.format.state import UniqueNames
from ueparse.properties.lookup import indexes, items, members, plain
from ueparse.properties.reader import Reader
from ueparse.properties.values import BAD_OBJECT, Members, Undecodable, reason

_LISTS: Final = {
    "ubergraphpages": GraphKind.EVENT,
    "functiongraphs": GraphKind.FUNCTION,
    "macrographs": GraphKind.MACRO,
    "delegatesignaturegraphs": GraphKind.DISPATCHER,
}
_BY_CLASS: Final = {
    "animationgraph": GraphKind.ANIMATION,
    "animationstatemachinegraph": GraphKind.STATE_MACHINE,
    "animationstategraph": GraphKind.STATE,
    "animationtransitiongraph": GraphKind.TRANSITION,
    "animationcustomtransitiongraph": GraphKind.TRANSITION,
    "controlriggraph": GraphKind.CONTROL_RIG,
}
_BY_OUTER: Final = {
    "k2node_composite": GraphKind.COLLAPSED,
    "k2node_mathexpression": GraphKind.COLLAPSED,
    "animgraphnode_callfunction": GraphKind.ANIMATION_CALL,
}
_BLUEPRINT: Final = frozenset(
    (
        *("parentclass", "generatedclass", "blueprinttype"),
        *("implementedinterfaces", "newvariables", "bindings"),
        *_LISTS,
    )
)
_GRAPH: Final = frozenset(("schema", "nodes", "graphguid"))


def read_blueprints(package: Package, own_package: str) -> list[Blueprint]:
    """Read every Blueprint of a package, a map's level script included.

    A Blueprint or a graph that cannot be read has a `problem`. Raises `AssetError` only if the
    file as a whole cannot be read.
    """
    with Reader.of(package, own_package) as reader:
        return blueprints_of(reader)


def blueprints_of(reader: Reader) -> list[Blueprint]:
    """Read every Blueprint of the package that `reader` has open."""
    package = reader.package
    classes, flags = class_names(package), package.column("export", "flags")
    wanted = [
        index
        for index, class_index in enumerate(package.column("export", "class_index"), 1)
        if class_index < 0
        and classes[index].endswith("blueprint")
        and not flags[index - 1] & RF_CLASS_DEFAULT_OBJECT
    ]
    if not wanted:
        return []
    reader.preload()
    return list(map(_Finder(Context(reader), classes).blueprint, wanted))


class _Finder:
    def __init__(self, context: Context, classes: list[str]) -> None:
        self._context, self._package = context, context.package
        self._classes = dict(enumerate(classes))
        self._children: defaultdict[int, list[int]] = defaultdict(list)
        for index, outer in enumerate(self._package.column("export", "outer"), 1):
            self._children[outer].append(index)

    def blueprint(self, index: int) -> Blueprint:
        context, export = self._context, self._package.export(index)
        found = Blueprint(export.name, self._package.class_of(export), "", export=index)
        try:
            found.path = context.path(index)
            stored = context.reader.look_up(index, _BLUEPRINT)
            _describe(context, found, stored)
            found.graphs = self._graphs(index, _listed_graphs(stored))
        except BAD_OBJECT as error:
            found.problem = reason(error)
        return found

    def _graphs(self, blueprint: int, listed: dict[int, GraphKind]) -> list[Graph]:
        """Find graphs by their outers, since a graph's own list of subgraphs leaves some out."""
        graphs, names = [], UniqueNames()
        seen, nodes = {blueprint}, set[int]()
        pending: list[tuple[int, Graph | None]]
        pending = [(index, None) for index in (*listed, *self._children[blueprint])]
        for index, parent in pending:
            if index in seen:
                continue
            seen.add(index)
            if index in listed or (index not in nodes and self._is_graph(index)):
                graph = self._outline(index, parent, listed.get(index, GraphKind.OTHER), names)
                for bound in self._fill(graph, index, nodes):
                    listed.setdefault(bound, GraphKind.OTHER)
                    pending.append((bound, graph))
                graphs.append(parent := graph)
            pending += [(child, parent) for child in self._children.get(index, ())]
        return graphs

    def _is_graph(self, index: int) -> bool:
        class_name = self._classes[index]
        if class_name == "edgraph":
            return True
        if "graph" not in class_name or "graphnode" in class_name or class_name == "edgraphpin":
            return False
        try:
            return "schema" in self._context.reader.look_up(index, ("schema",))
        except BAD_OBJECT:
            return class_name.endswith("graph")

    def _outline(
        self, index: int, parent: Graph | None, kind: GraphKind, names: UniqueNames
    ) -> Graph:
        export = self._package.export(index)
        if kind is GraphKind.OTHER:
            kind = _BY_OUTER.get(self._classes.get(export.outer, ""), kind)
        if kind is not GraphKind.INTERFACE:
            kind = _BY_CLASS.get(self._classes[index], kind)
        return Graph(
            export.name,
            names.claim(f"{parent.unique_name}/{export.name}" if parent else export.name),
            self._context.path(index),
            parent.path if parent else "",
            self._package.class_of(export),
            kind,
        )

    def _fill(self, graph: Graph, index: int, claimed_nodes: set[int]) -> list[int]:
        """Read a graph's nodes, or note why not. Returns the graphs that they hold."""
        try:
            stored = self._context.reader.look_up(index, _GRAPH)
            if "schema" not in stored:
                raise Undecodable("It has no schema, so it is not a graph")
            graph.guid = plain(stored, "graphguid", "")
            nodes = list(dict.fromkeys(indexes(stored, "nodes")))
            if not claimed_nodes.isdisjoint(nodes):
                raise Undecodable("It lists a node of another graph")
            claimed_nodes.update(nodes)
            graph.nodes, bound_graphs = read_nodes(self._context, nodes)
        except BAD_OBJECT as error:
            graph.problem = reason(error)
            return []
        return bound_graphs


def _listed_graphs(stored: Members) -> dict[int, GraphKind]:
    listed = {index: kind for key, kind in _LISTS.items() for index in indexes(stored, key)}
    for interface in items(stored, "implementedinterfaces"):
        listed |= dict.fromkeys(indexes(interface, "graphs"), GraphKind.INTERFACE)
    return listed


def _describe(context: Context, blueprint: Blueprint, stored: Members) -> None:
    blueprint.parent_class = context.path_of(stored, "parentclass")
    blueprint.generated_class = context.path_of(stored, "generatedclass")
    blueprint.type = plain(stored, "blueprinttype", "Normal").rpartition("_")[2]
    blueprint.interfaces = [
        context.path_of(interface, "interface")
        for interface in items(stored, "implementedinterfaces")
    ]
    blueprint.variables = [
        Variable(
            plain(variable, "varname", ""),
            plain(variable, "varguid", ""),
            context.tagged_pin_type(members(variable, "vartype")),
            plain(variable, "category", ""),
            plain(variable, "propertyflags", 0),
            name_or_nothing(plain(variable, "repnotifyfunc", "")),
        )
        for variable in items(stored, "newvariables")
    ]
    blueprint.bindings = [
        Binding(
            plain(binding, "objectname", ""),
            plain(binding, "propertyname", ""),
            name_or_nothing(plain(binding, "functionname", "")),
        )
        for binding in items(stored, "bindings")
    ]
