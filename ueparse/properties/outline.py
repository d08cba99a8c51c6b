"""What the export table alone says of each object: its class, and what it lies in."""

from itertools import compress, count
from typing import Final

from ueparse import limits
from ueparse.package import RF_CLASS_DEFAULT_OBJECT, BadIndex, Package
from ueparse.properties.lookup import ObjectPaths
from ueparse.versions import UE4

_NO_CLASS: Final = ("Class", "/Script/CoreUObject.Class")


def _is_graph(class_name: str) -> bool:
    """Not a node that links one, nor the model that a Control Rig keeps beside its graphs."""
    return class_name.endswith("graph") and "node" not in class_name and class_name != "rigvmgraph"


class Outline:
    """Lists are by export index, with a blank at 0.

    Raises `AssetError` if the tables lack an export's name or class.
    """

    def __init__(self, package: Package, own_package: str) -> None:
        self.package, self.own_package = package, own_package
        self.paths = ObjectPaths(package, own_package)
        self.exports = range(1, package.summary.export_count + 1)
        self.outers, self.class_indexes, self.flags = (
            self._column(field) for field in ("outer", "class_index", "flags")
        )
        names = (package.column("export", field) for field in ("name_index", "name_number"))
        self.names = ["", *map(package.name, *names)]
        self.classes = {index: self._class(index) for index in set(self.class_indexes)}
        """By class index: a name and a path."""
        self.roots: list[int] = []
        self.children: dict[int, list[int]] = {}
        for index in self.exports:
            if (outer := self.outers[index]) > 0:
                self.children.setdefault(outer, []).append(index)
            else:
                self.roots.append(index)
        self.inner_paths = self._inner_paths()
        """Such as `Map:PersistentLevel.Door`, outers first. One in a loop of outers has none."""

    def _column(self, field: str) -> list[int]:
        return [0, *self.package.column("export", field)]

    def _class(self, index: int) -> tuple[str, str]:
        if not index:
            return _NO_CLASS
        kind, path = self.paths[index]
        if kind == "unread" and index < 0:
            raise BadIndex(self.package.path, "", 0, path)
        name = self.package.outer_and_name(index)[1]
        return name, name if kind == "unread" else path

    def class_of(self, index: int) -> tuple[str, str]:
        return self.classes[self.class_indexes[index]]

    def _inner_paths(self) -> dict[int, str]:
        names, children = self.names, self.children
        found = {index: names[index] for index in self.roots}
        outers = self.roots
        for _ in range(limits.OUTER_DEPTH):
            level, outers = [outer for outer in outers if outer in children], []
            if not level:
                break
            for outer in level:
                prefix = found[outer] + ("." if self.outers[outer] else ":")
                outers += children[outer]
                for index in children[outer]:
                    found[index] = prefix + names[index]
        return found

    def path(self, index: int) -> str | None:
        """The value of a reference to an object. None for no object, or if the tables are bad."""
        kind, path = self.paths[index]
        return path if index and kind == "reference" else None

    def export_paths(self) -> list[str | None]:
        """The `path` of every export."""
        own, inner = self.own_package, self.inner_paths
        if own and len(inner) == len(self.exports) and min(self.outers) == 0:
            return [f"{own}.{inner[index]}" for index in self.exports]  # the same, sooner
        return list(map(self.path, self.exports))

    def parent_classes(self) -> dict[int, str]:
        """For the exports that are classes."""
        supers = enumerate(self._column("super_index"))
        return {
            n: path for n, parent in supers if parent not in (0, n) and (path := self.path(parent))
        }

    def archetypes(self, parent_classes: dict[int, str]) -> dict[int, str]:
        """Templates, where the file names them. For class defaults, those of the parent class."""
        found = {}
        for index in self.roots:
            parent = parent_classes.get(self.class_indexes[index])
            if parent and self.flags[index] & RF_CLASS_DEFAULT_OBJECT:
                package, _, name = parent.rpartition(".")
                found[index] = f"{package}.Default__{name}"
        if self.package.versions.ue4 >= UE4.TEMPLATE_INDEX_IN_COOKED_EXPORTS:
            templates = self._column("template_index")
            for index in compress(count(), templates):
                if self._ends(templates, index) and (path := self.path(templates[index])):
                    found[index] = path
        return found

    def _ends(self, templates: list[int], index: int) -> bool:
        for _ in range(limits.OUTER_DEPTH):
            if index not in self.exports:
                return True
            index = templates[index]
        return False

    def graph_nodes(self) -> set[int]:
        """The nodes of Blueprint graphs, with their pins and all else in them but graphs."""
        lowered = {index: name.lower() for index, (name, _) in self.classes.items()}
        blueprints = {index for index, name in lowered.items() if name.endswith("blueprint")}
        graphs = {index for index, name in lowered.items() if _is_graph(name)}
        in_blueprint, nodes = set[int](), set[int]()
        for index in self.inner_paths if blueprints and graphs else ():
            class_index, outer = self.class_indexes[index], self.outers[index]
            if class_index in blueprints:
                in_blueprint.add(index)
            elif outer in in_blueprint:
                in_blueprint.add(index)
                in_graph = outer in nodes or self.class_indexes[outer] in graphs
                if in_graph and class_index not in graphs:
                    nodes.add(index)
        return nodes
