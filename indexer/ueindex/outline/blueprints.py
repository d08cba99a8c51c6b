"""A Blueprint: its parent, components, variables and defaults, and then its graphs."""

from collections.abc import Iterable
from typing import Final

from ueindex.blueprints.kinds import holds_poses, is_analysed
from ueindex.classes.names import short_name
from ueindex.formats import printable
from ueindex.outline import pins, widgets
from ueindex.outline.animation import Poses, Rules, state_machine
from ueindex.outline.graphs import Pseudocode
from ueindex.outline.lines import SECTION, Line, Values, build_tree, plain, section
from ueindex.outline.maps import component_lines
from ueindex.outline.objects import Objects
from ueindex.outline.plain_graphs import wired_nodes
from ueindex.outline.stored import Object, get, items
from ueindex.outline.values import text_of
from ueindex.outline.variables import variable_line
from ueparse.graphs import Graph, GraphKind

_LISTS_OF_GRAPHS: Final = (
    "UbergraphPages",
    "FunctionGraphs",
    "MacroGraphs",
    "DelegateSignatureGraphs",
)
_LONGEST_DEFAULT: Final = 100


def blueprint(objects: Objects, asset: Object, top: Line) -> list[Line]:
    top.text += f" : {objects.type_name(objects.say(asset, 'ParentClass', ''))}"
    generated = objects.target(asset, "GeneratedClass")
    name = f"Default__{generated.name}" if generated else ""
    defaults = next((each for each in objects.all if each.name == name), None)
    interfaces = []
    for each in items(asset, "ImplementedInterfaces"):
        path = objects.take(each, "Interface", "")
        named = {"name": asset.title, "key": f"ImplementedInterfaces[{short_name(path)}]"}
        interfaces.append(objects.line(objects.type_name(path), each, aspect="property", **named))
    lines = section("interfaces", interfaces)
    lines += objects.attempt(
        lambda: _components(objects, [asset, generated or {}], defaults), "The tree of components"
    )
    lines += objects.attempt(lambda: _variables(objects, asset, defaults), "The list of variables")
    if defaults:
        objects.demote(defaults, "ActorLabel")
        lines.append(objects.line("defaults", defaults, aspect=SECTION, name=defaults.title))
    lines += objects.attempt(lambda: widgets.tree(objects, asset), "The tree of widgets")
    return lines + Graphs(objects, asset).lines()


def _variables(objects: Objects, asset: Object, defaults: Object | None) -> list[Line]:
    lines = []
    for stored in items(asset, "NewVariables"):
        name, default = get(stored, "VarName", ""), ""
        if defaults and name in defaults and not objects.at(defaults[name]):
            value = objects.rest({name: defaults[name]}).get(name)
            if len(plain(text_of(value))) <= _LONGEST_DEFAULT:
                default = f" = {text_of(value)}"
                objects.say(defaults, name, object())
        line = variable_line(objects, stored, default=default)
        line.aspect, line.name, line.key = "property", asset.title, f"NewVariables[{name}]"
        lines.append(line)
    return section("variables", lines)


def _components(objects: Objects, holders: list[Values], defaults: Object | None) -> list[Line]:
    """The parent class's components come first."""

    def part(key: str) -> list[Object]:
        return [found for holder in holders for found in objects.present(holder, key)][:1]

    lines = component_lines(objects, defaults) if defaults else []
    for handler in part("InheritableComponentHandler"):
        for record in items(handler, "Records"):
            if template := objects.target(record, "ComponentTemplate"):
                objects.demote(record, *record)
                lines.append(objects.object_line(template, record))
        objects.place_if_said(handler)
    for line in lines:
        line.text += "  [inherited]"

    def expand(node: Object) -> tuple[Line, list[Object]]:
        template = objects.target(node, "ComponentTemplate")
        if not template or objects.is_placed(node):
            return objects.object_line(node), []
        objects.drop(node, "InternalVariableName", "VariableName")
        objects.demote(node, "ComponentClass", "CategoryName", "bIsParentComponentNative")
        objects.demote(node, "ParentComponentOwnerClassName")
        line = objects.object_line(template, node, id=get(node, "VariableGuid", ""))
        return line, objects.targets(node, "ChildNodes")

    for script in part("SimpleConstructionScript"):
        roots = objects.targets(script, "RootNodes") + objects.present(script, "RootNode")
        lines += build_tree(roots, expand)
        spare = objects.target(script, "DefaultSceneRootNode")
        if spare and not objects.is_placed(spare):
            lines.append(expand(spare)[0])
            lines[-1].is_minor = True
        objects.place_if_said(script)
    return section("components", lines)


def name_nodes(objects: Objects, graphs: Iterable[Graph]) -> None:
    """Give each node's object its title, which a reference to the node then reads as."""
    for graph in graphs:
        for node in graph.nodes:
            title = pins.subject_of(objects, node) or pins.node_title(node, graph)
            objects.by_number[node.export].title = title
        if (stored := objects.at(graph.path)) and not graph.problem:
            for each in stored.inner:  # those that get no line were deleted
                objects.demote_object(each)


class Graphs:
    """Each graph of a Blueprint, in the form that suits it."""

    def __init__(self, objects: Objects, asset: Object) -> None:
        self._objects, self._asset = objects, asset
        found = next((each for each in objects.blueprints if each.export == asset.number), None)
        self._problem = found and found.problem
        self._graphs = {graph.path: graph for graph in (found.graphs if found else ())}
        self._rules = Rules(objects, self._graphs)
        name_nodes(objects, self._graphs.values())

    def lines(self) -> list[Line]:
        if self._problem:
            return [_unreadable("", "graphs", self._problem)]
        for holder in (self._asset, *items(self._asset, "ImplementedInterfaces")):
            for key in (*_LISTS_OF_GRAPHS, "Graphs", "Timelines"):
                self._objects.targets(holder, key)
        return [line for path in self._graphs for line in self._of(path)]

    def _of(self, path: str) -> list[Line]:
        """Return the lines of a graph, or none if they have been given before."""
        objects, graph, stored = self._objects, self._graphs.get(path), self._objects.at(path)
        if not graph or not stored or objects.is_placed(stored):
            return []
        if graph.problem:
            line = _unreadable(graph.unique_name, f"graph {graph.name}", graph.problem)
            objects.add_to(line, stored)
            return [line]

        def plainly() -> list[Line]:
            return [wired_nodes(objects, graph)]

        def make() -> list[Line]:
            if graph.kind is GraphKind.STATE_MACHINE:
                return [state_machine(objects, graph, self._rules, self._of)]
            if holds_poses(graph):
                return [Poses(objects, graph, self._rules, self._of).line()]
            return (
                [Pseudocode(objects, graph, self._of).line()] if is_analysed(graph) else plainly()
            )

        return objects.attempt(make, f"The graph {printable(graph.name)}", plainly)


def _unreadable(name: str, what: str, problem: str) -> Line:
    text = f"{printable(what)}: <cannot be read: {printable(problem)}>"
    return Line(text, aspect="graph", name=name, key=f"Unreadable: {problem}")
