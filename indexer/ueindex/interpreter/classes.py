"""The project's Blueprints as classes: their functions, variables and defaults."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from typing import Any, Final, NamedTuple

from ueindex.blueprints.flow import Flow
from ueindex.blueprints.kinds import Kind, holds_code, kind_of
from ueindex.blueprints.rows import blueprints_in
from ueindex.classes.names import short_name
from ueindex.interpreter.project import Found, Packages
from ueindex.interpreter.schema import Schema
from ueindex.interpreter.types import Type, type_of
from ueindex.interpreter.values import Object, Stop, Unknown, Value
from ueparse.graphs import Blueprint, Definitions, Field, Graph, GraphKind, Node

_DEEPEST_ANCESTRY: Final = 256


class Entry(NamedTuple):
    """Where a function or an event starts."""

    owner: "Class"
    graph: Graph
    node: int
    name: str
    output: str = ""
    """This picks an output of an event that has several, such as Pressed and Released."""


class Class:
    """Names are keys in lower case."""

    def __init__(self, found: Found, blueprint: Blueprint) -> None:
        self.package, self.blueprint = found.name, blueprint
        self.name = found.name.rpartition("/")[2]
        self.path = blueprint.generated_class or f"{found.name}.{self.name}_C"
        self.definitions = Definitions(found.package, found.name)
        self.graphs = {graph.path.partition(":")[2].lower(): graph for graph in blueprint.graphs}
        """They are keyed by their path in the Blueprint, which a move of the package keeps."""
        self.functions: dict[str, Entry] = {}
        self.events: list[Entry] = []
        """No node can call these. A key press is one."""
        flow = Flow([blueprint])
        for (number, _), role, name, _ in flow.roots():
            graph, outputs = flow.graph_of[number], flow.outputs[number]
            entry = Entry(self, graph, number - flow.first[number], name)
            if role == "function" and holds_code(graph):
                self.functions[name.lower()] = entry
            elif flow.kinds[number] is Kind.EVENT and len(outputs) > 1:
                self.events += [
                    entry._replace(name=f"{name}.{p.name}", output=p.name) for p in outputs
                ]
            elif flow.kinds[number] is Kind.EVENT:
                self.events.append(entry)

    @cached_property
    def variables(self) -> dict[str, Field]:
        return {
            each.name.lower(): each for each in self.definitions.variables(self.blueprint.export)
        }

    @cached_property
    def names_by_guid(self) -> dict[object, str]:
        names = {
            entry.graph.nodes[entry.node].guid: entry.name for entry in self.functions.values()
        }
        names |= {graph.guid: graph.name for graph in self.graphs.values()}
        names |= {variable.guid: variable.name for variable in self.blueprint.variables}
        return {guid: name for guid, name in names.items() if guid.strip("0")}

    def function(self, name: str) -> Entry | None:
        if name.lower() not in self.functions:
            for graph in self.blueprint.graphs:
                may_hold = graph.kind is GraphKind.EVENT or graph.name.lower() == name.lower()
                if graph.problem and may_hold:
                    raise Stop(self.unreadable(graph))
        return self.functions.get(name.lower())

    def unreadable(self, graph: Graph) -> str:
        return (
            f"The graph {graph.unique_name} of {self.name} cannot be read: {graph.problem}. "
            "Save it again in the editor, or restore it from source control."
        )


class Classes:
    def __init__(self, packages: Packages, schema: Schema) -> None:
        self._packages, self._schema = packages, schema
        self._loaded: dict[str, Class | str] = {}
        self._defaults = cache(self._class_defaults)

    def load(self, found: Found) -> Class | str:
        """Return the package's Blueprint, or why there is none."""
        if found.name not in self._loaded:
            blueprint = next(iter(blueprints_in(found.package, found.name)), None)
            if blueprint is None:
                self._loaded[found.name] = f"{found.name} holds no Blueprint."
            elif blueprint.problem:
                self._loaded[found.name] = f"{found.name} cannot be read: {blueprint.problem}."
            else:
                self._loaded[found.name] = Class(found, blueprint)
        return self._loaded[found.name]

    def look_up(self, name: str) -> Class | str:
        found = self._packages.find(name)
        return found if isinstance(found, str) else self.load(found)

    def find(self, name: str) -> Class | None:
        found = self.look_up(name) if name else ""
        return found if isinstance(found, Class) else None

    def lineage(self, youngest: Class | None) -> Iterator[Class]:
        """It and its Blueprint ancestors. One that is missing stops whoever needs to go on."""
        for _ in range(_DEEPEST_ANCESTRY):
            if youngest is None:
                return
            yield youngest
            youngest = self.parent(youngest)
        raise Stop("A Blueprint is its own ancestor. Give it another parent in the editor.")

    def known_lineage(self, youngest: Class | None) -> list[Class]:
        """Return the lineage as far as it can be read."""
        found: list[Class] = []
        with suppress(MissingParent):
            found.extend(self.lineage(youngest))
        return found

    def declarer(self, youngest: Class, variable: str) -> Class | None:
        return next(
            (c for c in self.known_lineage(youngest) if variable.lower() in c.variables), None
        )

    def current(self, holder: Class, node: Node) -> Node:
        """Return the node as the editor loads it, even if what it names was since renamed."""
        is_variable = kind_of(node) in (Kind.GET, Kind.SET)
        if node.scope or not (is_variable or node.is_call):
            return node
        owner = holder.path if node.self_context or not node.owner else node.owner
        name = self._packages.current_property(owner, node.member) if is_variable else node.member
        lineage = self.known_lineage(holder if owner == holder.path else self.find(owner))
        if lineage and not any(
            name.lower() in (each.variables if is_variable else each.functions) for each in lineage
        ):
            stored = folded(holder.definitions.properties(node.export))
            target = stored.get("variablereference") or stored.get("functionreference")
            guid = folded(target).get("memberguid") if isinstance(target, dict) else None
            name = next((c.names_by_guid[guid] for c in lineage if guid in c.names_by_guid), name)
        return node if name == node.member else replace(node, member=name)

    def _class_defaults(self, owner: Class) -> dict[str, Any]:
        definitions = owner.definitions
        return self._stored(definitions, definitions.default_object(owner.path), owner.path, owner)

    def _stored(
        self, definitions: Definitions, export: int, class_path: str, blueprint: Class | None
    ) -> dict[str, Any]:
        """Return an object's values, by what their variables are called today, in lower case."""
        variables = [v for each in self.known_lineage(blueprint) for v in each.blueprint.variables]
        stored, current = definitions.values(export, variables), self._packages.current_property
        return {current(class_path, name).lower(): value for name, value in stored.items()}

    def loaded(self) -> list[Class]:
        return [each for each in self._loaded.values() if isinstance(each, Class)]

    def parent(self, child: Class) -> Class | None:
        if not (path := self._packages.parent_of(child.package, child.blueprint.parent_class)):
            return None
        if isinstance(parent := self.look_up(path), str):
            raise MissingParent(f"The parent of {child.name} is needed. {parent}")
        return parent

    def function(self, youngest: Class | None, name: str) -> Entry | None:
        return next(filter(None, (each.function(name) for each in self.lineage(youngest))), None)

    def of(self, target: Object) -> Class | None:
        """Return an object's Blueprint. An asset is read the first time."""
        if target.stored is None:
            target.stored = {}
            found = self._packages.find(target.name) if target.name.startswith("/") else ""
            name = target.name.partition(".")[2] or short_name(target.name)
            if not isinstance(found, str) and not target.is_exact:
                definitions = Definitions(found.package, found.name)
                if asset := definitions.asset(name):
                    target.class_path, target.is_exact = asset[1], True
                    target.stored = self._stored(definitions, *asset, self.find(asset[1]))
        return self.find(target.class_path) if target.is_exact else None

    def is_a(self, class_path: str, ancestor: str, is_interface: bool = False) -> bool | None:
        current = self._packages.current
        wanted, native, ancestor = self.find(ancestor), class_path, current(ancestor)
        try:
            for each in self.lineage(self.find(class_path)):
                for path in (each.path, *each.blueprint.interfaces):
                    is_named = current(path).lower() == ancestor.lower()
                    if is_named or (wanted and self.find(path) is wanted):
                        return True
                native = each.blueprint.parent_class
        except MissingParent:
            return None
        if not native.lower().startswith("/script/") and native.startswith("/"):
            return None
        if not ancestor.lower().startswith("/script/"):
            return False
        verdict = self._packages.is_a(native, ancestor)
        return None if is_interface and not verdict else verdict  # C++ may implement it

    def default(self, target: Object, name: str, type_: Type) -> Value:
        """Return what a variable holds at the start. Each class stores only what it changes."""
        key, schema = name.lower(), self._schema
        how = f"--set {name}=JSON" if target.name == "self" else f"{name} in the object's JSON"
        value: Value = Unknown(f"No file holds the value of {name}. Give it with {how}.")
        blueprint = self.of(target)
        layers = [target.stored or {}]
        declared: Field | None = None
        try:
            for each in self.lineage(blueprint):
                layers += (self._packages.configured(each.path, name), self._defaults(each))
                if declared := each.variables.get(key):
                    break
        except MissingParent as missing:
            value = Unknown(f"{missing} Or give {name} with {how}.")
        else:
            if declared:
                type_ = type_of(declared)
                value = schema.literal(type_, declared.default)
            elif place := self._packages.changed_on_load(target.class_path, name):
                return Unknown(f"C++ may change {name} on loading: {place}. Give it with {how}.")
            elif target.is_exact:
                text = self._packages.default(target.class_path, name)
                value = value if text is None else schema.stored(type_, text, value)
        for layer in reversed(layers):
            if key in layer:
                value = schema.stored(type_, layer[key], value)
        return value


class MissingParent(Stop):
    pass


def folded(properties: dict[str, Any]) -> dict[str, Any]:
    return {name.lower(): value for name, value in properties.items()}
