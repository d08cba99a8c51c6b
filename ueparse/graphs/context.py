"""What the parts of the graph reader share for one package."""

from ueparse.graphs.model import PinType
from ueparse.package import Export, FileReader, Package
from ueparse.properties.lookup import ObjectPaths, plain
from ueparse.properties.pin_type import Terminal, read_pin_type
from ueparse.properties.reader import Reader
from ueparse.properties.text import TextIdentity
from ueparse.properties.values import Members, Undecodable

_StoredType = tuple[PinType, PinType | None, bool]
"""A pin's type, a map's value type, and whether the node can change what is linked."""
PinDescription = tuple[
    bytes, str, bool, PinType, str, str, str, tuple[PinType | None, bool, str, TextIdentity | None]
]
"""The bytes from a pin's name to its value, and the fields of `Pin` that they give."""


def name_or_nothing(name: str) -> str:
    return "" if name == "None" else name


def terminal_of(stored: Members, prefix: str) -> Terminal:
    return (
        plain(stored, f"{prefix}category", ""),
        plain(stored, f"{prefix}subcategory", ""),
        plain(stored, f"{prefix}subcategoryobject", 0),
    )


def container_of(stored: Members) -> str:
    container = plain(stored, "containertype", "").rpartition(":")[2]
    return "Array" if plain(stored, "bisarray", False) else container


class Context:
    def __init__(self, package: Package, read: FileReader, own_package: str) -> None:
        self.package, self.reader = package, Reader(package, read, folds=True)
        self._paths = ObjectPaths(package, own_package)
        self._class_names: dict[int, str] = {}
        self._types: dict[tuple[Terminal, str], PinType] = {}
        self._stored_types: dict[bytes, _StoredType] = {}
        self._type_bytes = 0
        self.pin_descriptions: dict[bytes, PinDescription] = {}
        """By their first bytes. Most pins of a package differ only in their GUIDs and wires."""

    def path(self, index: int) -> str:
        if not index:
            return ""
        kind, found = self._paths[index]
        if kind == "unread":
            raise Undecodable(found)
        return str(found)

    def class_name(self, export: Export) -> str:
        if export.class_index not in self._class_names:
            self._class_names[export.class_index] = self.package.class_of(export)
        return self._class_names[export.class_index]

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

    def stored_pin_type(self, at: int, end: int) -> tuple[_StoredType, int]:
        """A package's pins have few types, which mostly are of one size."""
        data, stop = self.reader.data, at + self._type_bytes
        found = self._stored_types.get(data[at:stop])
        if found is None:
            parts, stop = read_pin_type(self.reader, at, end)
            terminal, container, value, is_reference, is_const = parts
            types = self.pin_type(terminal, container), value and self.pin_type(value, "")
            found = self._stored_types[data[at:stop]] = *types, is_reference and not is_const
            self._type_bytes = stop - at
        return found, stop

    def tagged_pin_type(self, stored: Members) -> PinType:
        return self.pin_type(terminal_of(stored, "pin"), container_of(stored))
