"""What one package's export table says of the objects that a caller follows."""

from functools import cached_property
from typing import Final

from ueparse.package import BadIndex, Package
from ueparse.properties.lookup import ObjectPaths

NO_CLASS: Final = ("Class", "/Script/CoreUObject.Class")


def is_graph_class(class_name: str) -> bool:
    """Not a node that links one, nor the model that a Control Rig keeps beside its graphs."""
    return class_name.endswith("graph") and "node" not in class_name and class_name != "rigvmgraph"


class Outline:
    """Lists are by export index, with a blank at 0. Nothing is spelt out until it is asked for."""

    def __init__(self, package: Package, own_package: str) -> None:
        self.package, self.own_package = package, own_package
        self.paths = ObjectPaths(package, own_package)
        self.outers = [0, *package.column("export", "outer")]
        self.roots = [index for index, outer in enumerate(self.outers) if outer <= 0][1:]

    def check(self) -> None:
        """Raises `AssetError` if the tables lack an export's name or class."""
        for index in range(1, len(self.outers)):
            self.package.outer_and_name(index)
        for index in set(self.package.column("export", "class_index")):
            self.name_and_path(index)

    @cached_property
    def children(self) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {}
        for index, outer in enumerate(self.outers):
            if outer > 0:
                found.setdefault(outer, []).append(index)
        return found

    def name_and_path(self, class_index: int) -> tuple[str, str]:
        if not class_index:
            return NO_CLASS
        kind, path = self.paths[class_index]
        if kind == "unread" and class_index < 0:
            raise BadIndex(self.package.path, "", 0, path)
        name = self.package.outer_and_name(class_index)[1]
        return name, name if kind == "unread" else path

    def class_of(self, index: int) -> tuple[str, str]:
        """The name and the path of an export's class."""
        return self.name_and_path(self.package.export(index).class_index)

    def path(self, index: int) -> str | None:
        """The value of a reference to an object. None for no object, or if the tables are bad."""
        kind, path = self.paths[index]
        return path if index and kind == "reference" else None
