"""Property values that have no Python type of their own.

`bool`, `int`, `float`, `str` and `bytes` stand for themselves, `None` for a null reference, a
`list` for an array and a `dict` for a struct.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

Properties = Mapping[str, object]
"""Values by property name. `Name[2]` is an element of a fixed-size array."""


class Name(str):
    """An FName."""


class Text(str):
    """An FText, by its source string."""


@dataclass(frozen=True)
class KeyedText:
    """An FText that is localised."""

    source: str
    key: str
    namespace: str = ""


@dataclass(frozen=True)
class TableText:
    """An FText that names an entry of a StringTable."""

    table: str
    key: str


AnyText = Text | KeyedText | TableText


class Enum(str):
    """An enum value: `EFoo::Bar`, or `TC_Masks` for an old-style enum."""


class SoftRef(str):
    """A soft reference to an object path. Its package becomes a soft dependency."""


class Guid(str):
    """An FGuid, as 32 hexadecimal digits."""


class Double(float):
    """A 64-bit float. A plain `float` is written in 32 bits."""


@dataclass(frozen=True)
class Ref:
    """A hard reference, by object index or by an object path, which is then imported."""

    target: int | str


@dataclass(frozen=True)
class Vector:
    x: float
    y: float
    z: float


@dataclass(frozen=True)
class Struct:
    """A struct whose type's name matters."""

    name: str
    members: Properties


@dataclass(frozen=True)
class Instanced:
    """An FInstancedStruct of the type at this path."""

    struct_path: str
    members: Properties


@dataclass(frozen=True)
class Variable:
    """The value of a Blueprint's variable, whose GUID is stored beside its name."""

    guid: str
    value: object


@dataclass(frozen=True)
class Raw:
    """A struct in a layout of its own, byte for byte."""

    name: str
    data: bytes


@dataclass(frozen=True)
class Array:
    """An array that may be empty: `like` is a value of its elements' type."""

    items: Sequence[object]
    like: object = 0


@dataclass(frozen=True)
class Set:
    items: Sequence[object]
    removed: Sequence[object] = ()


@dataclass(frozen=True)
class Map:
    entries: Mapping[object, object]
    removed: Sequence[object] = ()
