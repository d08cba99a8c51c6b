"""What the export table alone says of each object: its class, and what it lies in."""

from typing import Final

from ueparse import limits
from ueparse.package import RF_CLASS_DEFAULT_OBJECT, BadIndex, Package
from ueparse.properties.lookup import ObjectPaths

_NO_CLASS: Final = ("Class", "/Script/CoreUObject.Class")


class Outline:
    """All by export index. Raises `AssetError` if the tables lack an export's name or class."""

    def __init__(self, package: Package, own_package: str) -> None:
        self.package, self.own_package = package, own_package
        self.paths = ObjectPaths(package, own_package)
        self.exports = dict(enumerate(package.exports, 1))
        self.classes = {
            index: self._class(index) for index in set(package.column("export", "class_index"))
        }
        """By class index: a name and a path."""
        self.roots: list[int] = []
        self.children: dict[int, list[int]] = {}
        for index, export in self.exports.items():
            if export.outer > 0:
                self.children.setdefault(export.outer, []).append(index)
            else:
                self.roots.append(index)
        self.inner_paths = self._inner_paths()
        """Such as `Map:PersistentLevel.Door`, outers first. One in a loop of outers has none."""

    def _class(self, index: int) -> tuple[str, str]:
        if not index:
            return _NO_CLASS
        kind, path = self.paths[index]
        if kind == "unread" and index < 0:
            raise BadIndex(self.package.path, "", 0, path)
        name = self.package.outer_and_name(index)[1]
        return name, name if kind == "unread" else path

    def class_of(self, index: int) -> str:
        return self.classes[self.exports[index].class_index][0]

    def _inner_paths(self) -> dict[int, str]:
        exports, children = self.exports, self.children
        found = {index: exports[index].name for index in self.roots}
        outers = self.roots
        for _ in range(limits.OUTER_DEPTH):
            if not outers:
                break
            level = [outer for outer in outers if outer in children]
            outers = []
            for outer in level:
                prefix = found[outer] + ("." if exports[outer].outer else ":")
                outers += children[outer]
                for index in children[outer]:
                    found[index] = prefix + exports[index].name
        return found

    def path(self, index: int) -> str | None:
        """The value of a reference to an object. None for no object, or if the tables are bad."""
        kind, path = self.paths[index]
        return path if index and kind == "reference" else None

    def archetype(self, index: int) -> str | None:
        """Its template, if the file names one. For class defaults, those of the parent class."""
        export = self.exports[index]
        if export.template_index:
            return self.path(export.template_index) if self._templates_end(index) else None
        if export.flags & RF_CLASS_DEFAULT_OBJECT and export.class_index in self.exports:
            parent = self.exports[export.class_index].super_index
            if parent != export.class_index and (path := self.path(parent)):
                package, _, name = path.rpartition(".")
                return f"{package}.Default__{name}"
        return None

    def _templates_end(self, index: int) -> bool:
        for _ in range(limits.OUTER_DEPTH):
            if index not in self.exports:
                return True
            index = self.exports[index].template_index
        return False

    def graph_nodes(self) -> set[int]:
        """The nodes of Blueprint graphs, with their pins and all else in them but graphs."""
        lowered = {index: name.lower() for index, (name, _) in self.classes.items()}
        blueprints = {index for index, name in lowered.items() if name.endswith("blueprint")}
        # A Control Rig keeps its model beside its graphs.
        graphs = {
            i for i, name in lowered.items() if name.endswith("graph") and name != "rigvmgraph"
        }
        in_blueprint, nodes = set[int](), set[int]()
        for index in self.inner_paths if blueprints and graphs else ():
            export = self.exports[index]
            if export.class_index in blueprints:
                in_blueprint.add(index)
            elif export.outer in in_blueprint:
                in_blueprint.add(index)
                in_graph = export.outer in nodes or self.exports[export.outer].class_index in graphs
                if in_graph and export.class_index not in graphs:
                    nodes.add(index)
        return nodes
