"""What the parts of the graph reader share for one package."""

from collections.abc import Callable
from typing import Any

from ueparse.graphs.model import PinType
from ueparse.package import Export
from ueparse.properties.format import layouts, pin_type
from ueparse.properties.lookup import ObjectPaths, members, plain
from ueparse.properties.reader import Reader
from ueparse.properties.text import TextIdentity
from ueparse.properties.values import Members, Undecodable
from ueparse.versions import Custom

Terminal = tuple[str, str, int]
"""A category, a subcategory, and the index of the class, struct or enum."""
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


class _Repeating:
    """Decodes values of one layout with a cache, since a package has few different ones."""

    def __init__(self, reader: Reader, layout: int) -> None:
        self._reader, self._layout = reader, layout
        self._known: dict[bytes, Any] = {}
        self._sizes: list[int] = []

    def __call__(
        self, data: bytes, at: int, convert: Callable[[Any], Any] = tuple
    ) -> tuple[Any, int]:
        for size in self._sizes:
            if found := self._known.get(data[at : at + size]):
                return found, at + size
        value, stop = self._reader.value(self._layout, data, at)
        found = self._known[data[at:stop]] = convert(value)
        if stop - at not in self._sizes:
            self._sizes = [*sorted([*self._sizes, stop - at])[:2]]
        return found, stop


class Context:
    def __init__(self, reader: Reader) -> None:
        package = reader.package
        self.package, self.reader = package, reader
        self.has_inline_pins = package.has(Custom.PINS_INSIDE_NODES)
        self.pins_store_names = package.has(Custom.PINS_STORE_FNAME)
        self.source_index_bytes = 4 * package.has(Custom.PIN_SOURCE_INDEX)
        self.stored_text = _Repeating(reader, layouts.TEXT)
        self._pin_types = _Repeating(reader, pin_type.WITH_CONST)
        self._paths = ObjectPaths(package, reader.own_package)
        self._class_names: dict[int, str] = {}
        self._types: dict[tuple[Terminal, str], PinType] = {}
        self.pin_descriptions: dict[bytes, PinDescription] = {}
        """A cache by first bytes. Most pins of a package differ only in their GUIDs and wires."""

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

    def stored_pin_type(self, data: bytes, at: int) -> tuple[_StoredType, int]:
        return self._pin_types(data, at, self._stored_type)

    def _stored_type(self, stored: Members) -> _StoredType:
        may_change = plain(stored, "bisreference", False) and not plain(stored, "bisconst", False)
        return self.tagged_pin_type(stored), self.value_type(stored), may_change

    def value_type(self, stored: Members) -> PinType | None:
        """Return the type of a map's values, or None for a pin that is no map."""
        if "pinvaluetype" not in stored:
            return None
        return self.pin_type(terminal_of(members(stored, "pinvaluetype"), "terminal"), "")

    def tagged_pin_type(self, stored: Members) -> PinType:
        return self.pin_type(terminal_of(stored, "pin"), container_of(stored))
