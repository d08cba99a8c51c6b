"""The types of pins and variables, and how wide their numbers are."""

from collections.abc import Callable
from typing import Final, NamedTuple

from ueindex.classes.names import short_name
from ueindex.interpreter.values import Value, single
from ueparse.graphs import Field, Pin, PinType


class Type(NamedTuple):
    kind: str
    """bool, byte, int, int64, single, double, string, name, text, enum, struct, object, class,
    array, set, map, or a category that holds no data of ours, such as wildcard."""
    path: str = ""
    """This is the path of the enum, struct or class."""
    item: "Type | None" = None
    """This is the type of an array's or set's items, or of a map's keys."""
    value: "Type | None" = None

    @property
    def name(self) -> str:
        return short_name(self.path) or self.kind


class Member(NamedTuple):
    name: str
    type: Type
    default: str = ""
    stored_name: str = ""


WILDCARD: Final = Type("wildcard")
INT: Final = Type("int")
_DOUBLE: Final = Type("double")
VECTOR: Final = Type("struct", "/Script/CoreUObject.Vector")
ROTATOR: Final = Type("struct", "/Script/CoreUObject.Rotator")

_KINDS: Final = {
    "float": "single",
    "real": "double",
    **dict.fromkeys(("interface", "softobject", "asset"), "object"),
    **dict.fromkeys(("softclass", "assetclass"), "class"),
}
NUMBERS: Final[dict[str, Callable[[Value], Value]]] = {
    "byte": lambda number: number & 0xFF,
    "int": lambda number: (number + 0x8000_0000 & 0xFFFF_FFFF) - 0x8000_0000,
    "int64": lambda number: (number + 2**63 & 2**64 - 1) - 2**63,
    "single": single,
    "double": lambda number: number + 0.0,
}
"""What each kind of number makes of a result. Integers wrap."""


def _all(type_: Type, names: str) -> list[Member]:
    return [Member(name, type_) for name in names.split()]


ENGINE_STRUCTS: Final = {
    **dict.fromkeys(("vector", "vector3f", "vector3d"), _all(_DOUBLE, "X Y Z")),
    **{f"vector_netquantize{end}": _all(_DOUBLE, "X Y Z") for end in ("", "10", "100", "normal")},
    **dict.fromkeys(("vector2d", "vector2f"), _all(_DOUBLE, "X Y")),
    "vector4": _all(_DOUBLE, "X Y Z W"),
    "quat": [*_all(_DOUBLE, "X Y Z"), Member("W", _DOUBLE, "1")],
    "rotator": _all(_DOUBLE, "Pitch Yaw Roll"),
    "transform": [
        Member("Location", VECTOR, "", "Translation"),
        Member("Rotation", ROTATOR),
        Member("Scale", VECTOR, "1,1,1", "Scale3D"),
    ],
    "linearcolor": _all(Type("single"), "R G B A"),
    "color": _all(Type("byte"), "R G B A"),
    "intpoint": _all(INT, "X Y"),
    "intvector": _all(INT, "X Y Z"),
    "randomstream": _all(INT, "InitialSeed"),
    "gameplaytag": _all(Type("name"), "TagName"),
}
"""With their members as the editor's Break node shows them."""


def type_of(holder: Pin | Field) -> Type:
    item, container = _terminal(holder.type), holder.type.container
    if not container:
        return item
    value = _terminal(holder.value_type) if holder.value_type else WILDCARD
    return Type(container, "", item, value if container == "map" else None)


def _terminal(stored: PinType) -> Type:
    if stored.category == "real" and stored.subcategory.lower() == "float":
        return Type("single")
    if stored.category == "byte" and stored.object:
        return Type("enum", stored.object)
    return Type(_KINDS.get(stored.category, stored.category), stored.object)
