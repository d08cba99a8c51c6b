"""What the parts of the graph reader share for one package."""

from ueparse.graphs.model import PinType
from ueparse.package import FileReader, Package
from ueparse.properties.lookup import ObjectPaths, plain
from ueparse.properties.pin_type import Terminal
from ueparse.properties.reader import Reader
from ueparse.properties.values import Members, Undecodable


def name_or_nothing(name: str) -> str:
    return "" if name == "None" else name


class Context:
    def __init__(self, package: Package, read: FileReader, own_package: str) -> None:
        self.package, self.reader = package, Reader(package, read, folds=True)
        self._paths = ObjectPaths(package, own_package)
        self._types: dict[tuple[Terminal, str], PinType] = {}

    def path(self, index: int) -> str:
        if not index:
            return ""
        kind, found = self._paths[index]
        if kind == "unread":
            raise Undecodable(found)
        return str(found)

    def path_of(self, struct: Members, key: str) -> str:
        return self.path(plain(struct, key, 0)) if key in struct else ""

    def pin_type(self, terminal: Terminal, container: str) -> PinType:
        found = self._types.get((terminal, container))
        if found is None:
            category, subcategory, index = terminal
            found = self._types[terminal, container] = PinType(
                name_or_nothing(category).lower(),
                name_or_nothing(subcategory),
                self.path(index),
                name_or_nothing(container).lower(),
            )
        return found

    def tagged_pin_type(self, stored: Members) -> PinType:
        terminal = (
            plain(stored, "pincategory", ""),
            plain(stored, "pinsubcategory", ""),
            plain(stored, "pinsubcategoryobject", 0),
        )
        container = plain(stored, "containertype", "").rpartition(":")[2]
        return self.pin_type(terminal, "Array" if plain(stored, "bisarray", False) else container)
