"""One version of a package as a reviewer knows it: actors, widgets, material nodes, components."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Final

import pyarrow as pa

from ueindex.diff import noise
from ueindex.diff.trees import Value, tree_of
from ueindex.diff.values import OBJECT

NAMING: Final = ("ActorLabel", "ParameterName", "InternalVariableName", "Content", "RootComponent")
"""The properties that tell what an object is called, or whose part it is."""
ACTOR: Final = "actor"
_EXPRESSION: Final = "MaterialExpression"
_GRAPH: Final = re.compile(r"EdGraph|Animation\w*Graph")


@dataclass(slots=True)
class Item:
    """An object. Its `key` is the same in the other version."""

    row: int
    key: str
    role: str
    name: str
    class_name: str
    class_path: str | None
    is_actor: bool
    differs: bool
    naming: dict[str, str]
    owner: "Item | None" = None
    """What it comes and goes with."""
    subject: "Item | None" = None
    """The actor, widget or material node that it is, or is a part of."""
    kind: str = "object"
    title: str = ""
    noise: str = ""
    """What to call it, if it is the editor's own."""
    is_graph: bool = False


class Outline:
    def __init__(self, objects: pa.Table) -> None:
        """`objects` has one package's, as `comparison.py` selects them."""
        self._stored, self._by_path = objects["stored"], dict[str, Item]()
        names = ("key", "role", "name", "class", "class_path", "is_actor", "differs")
        columns = [objects[name].to_pylist() for name in names]
        namings = (dict(pairs or ()) for pairs in objects["naming"].to_pylist())
        items = list(map(Item, range(len(objects)), *columns, namings))
        by_key = {item.key: item for item in items}
        outers, paths = objects["outer"].to_pylist(), objects["object_path"].to_pylist()
        for item, outer, path in zip(items, outers, paths, strict=True):
            item.owner = by_key.get(outer)
            if path:
                self._by_path[path] = item
        components = {item.name: item for item in items if item.role == "component"}
        for item in items:
            self._adopt(item, components)
        self._labels = Counter(_label(item) for item in items if item.is_actor)
        for item in items:
            self._describe_with_owners(item)
        self.items = {item.key: item for item in items}

    def _adopt(self, item: Item, components: dict[str, Item]) -> None:
        """A panel's slot goes by its widget, and a component tree's node by its component."""
        part = None
        if item.class_name.endswith("Slot") and (widget := self.target(item, "Content")):
            owner, part = widget, "Slot"
        elif item.class_name == "SCS_Node" and "InternalVariableName" in item.naming:
            owner = components.get(item.naming["InternalVariableName"], item)
            part = "Attachment"
        if part and owner is not item:
            item.owner, item.name, item.key, item.differs = owner, part, f"{owner.key} {part}", True

    def target(self, item: Item, name: str) -> Item | None:
        """What one of the `NAMING` properties refers to."""
        return self._by_path.get(item.naming.get(name, ""))

    def _describe_with_owners(self, item: Item) -> None:
        chain: dict[int, Item] = {}
        link: Item | None = item
        while link and not link.title and link.row not in chain:
            chain[link.row], link = link, link.owner
        if link and not link.title:
            chain[next(reversed(chain))].owner = None  # a damaged file's loop
        for each in reversed(chain.values()):
            self._describe(each, each.owner)

    def _describe(self, item: Item, owner: Item | None) -> None:
        item.title = item.name or item.key
        if owner:
            item.subject, item.is_graph = owner.subject, owner.is_graph
            if noise.is_compiled(item.class_name, owner.class_name):
                item.noise = "compiled class"
            elif not owner.class_name.endswith("GeneratedClass"):
                item.noise = owner.noise
        if noise.is_own_object(item.class_name):
            item.noise = "compiled class" if item.class_name.endswith("Class") else item.class_name
        item.is_graph |= bool(_GRAPH.fullmatch(item.class_name))
        if item.is_actor:
            item.kind, item.subject, label = ACTOR, item, _label(item)
            item.title = label if self._labels[label] == 1 else f"{label} ({item.name})"
        elif owner and owner.class_name == "WidgetTree":
            item.kind, item.subject = "widget", item
        elif item.class_name.startswith(_EXPRESSION):
            item.kind, item.subject = "material node", item
            item.title = item.name.removeprefix(_EXPRESSION) or item.name
            if parameter := item.naming.get("ParameterName"):
                item.title = f"{parameter} ({item.title})"
        elif owner and item.class_name.endswith("EditorOnlyData"):
            item.title = owner.title
        elif item.role == "component" and not item.subject:
            item.kind = "component"
        elif owner and (item.subject or (item.role == "inner" and owner.owner)):
            item.title = f"{owner.title}.{item.name}"
            if owner.is_actor and "Component" in item.class_name:
                item.kind = "component"

    def tree(self, item: Item) -> Value:
        """Only an object that `differs` has its properties at hand."""
        rows = self._stored[item.row].as_py() or ()
        return tree_of((row["path"], self._value(**row)) for row in rows)

    def _value(self, path: str, type: str, text: str, identity: str) -> Value:
        target = self._by_path.get(identity) if type == "reference" else None
        if target and target.owner:
            return Value(OBJECT, target.title, target.key)
        return Value(type, text, identity)


def _label(actor: Item) -> str:
    return actor.naming.get("ActorLabel") or actor.name
