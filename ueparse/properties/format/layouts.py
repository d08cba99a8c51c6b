"""The terms in which layouts are declared.

A layout is one integer: an operation, two places in `PARTS`, and a number. Those with no operands
are their operation. `values.read_value` says what each does.
"""

import struct
from typing import Final

from ueparse.properties.format import kinds
from ueparse.properties.format.words import EMPTY, word
from ueparse.versions import Gate

# Values of a size that is known, or that they state. The first are the most frequent.
FALSE, TRUE, INT32, SINGLE, DOUBLE, OBJECT, NAME, GUID, STRING, ENUM, BYTE_OR_ENUM = range(1, 12)
INT8, UINT8, INT16, UINT16, UINT32, INT64, UINT64, BOOL8, BOOL32, NONZERO = range(20, 30)
NAME_AS_STRING, UTF8_STRING, TEXT, SOFT_OBJECT, BYTES, BYTE_ARRAY, BYTES_OR_ENUMS = range(30, 37)
# Containers. Those that end in `_OF` try each layout of a choice.
ARRAY, PAIRS, COLLECTION, COLLECTION_OF, WITHOUT_TYPES, TRACK, TRACK_KEYS = range(40, 47)
TAGS, RECORD, STRUCT_OF, ARRAY_OF, ARRAY_WITH_TAG, WHOLE_ARRAY, GATED, ENUMERATION = range(50, 58)
# What joins other layouts, and the structs that take more than a declaration.
FIELDS, MORE_TAGS, SKIP, DISCARD, IF_NEXT, IF_NONE, MASKED, CONSTANT, UNREADABLE = range(60, 69)
INSTANCED_STRUCT, INSTANCED_STRUCTS, PROPERTY_BAG = range(70, 73)
ATTRIBUTE_CURVE, PIN_TYPE, PARAMETER_STORE = range(73, 76)
OPTIONAL: Final = 0x80
"""Added to an operation: a flag comes first, and the value only if that is set."""
OPERATION, PART = 0xFF, 0xFFF
FIRST, SECOND, NUMBER = 8, 20, 32
"""The bit positions of a layout's three operands."""

PARTS: Final = [0]
PART_NAMES: Final = [EMPTY]
"""The field name of each of `PARTS`. A field without one is read at the path of its record."""
GATES: Final[list[Gate | int]] = []
"""A package's `gates` has a bit for each. A number is a file version of UE4 or UE5."""


def layout_of(operation: int, first: int, second: int, number: int) -> int:
    return operation | first << FIRST | second << SECOND | number << NUMBER


def parts(*unnamed: int, **named: int) -> int:
    """Add layouts and a 0 to `PARTS`, and return their start. Names like `_x` are dropped."""
    first = len(PARTS)
    PARTS.extend((*unnamed, *named.values(), 0))
    names = (EMPTY if name.startswith("_") else word(name) for name in named)
    PART_NAMES.extend((*[EMPTY] * len(unnamed), *names, EMPTY))
    assert len(PARTS) <= PART
    return first


def gate(since: Gate | int) -> int:
    """Return the bit that is set in `State.gates` for packages of this version or later."""
    if since not in GATES:
        GATES.append(since)
    return 1 << GATES.index(since)


def record(**fields: int) -> int:
    """Declare a struct whose fields follow each other without tags."""
    return layout_of(RECORD, parts(**fields), 0, 0)


def alike(field: int, names: str) -> int:
    """Declare a `record` whose fields are all of one type."""
    return record(**dict.fromkeys(names.split(), field))


def fields(*unnamed: int, **named: int) -> int:
    """Declare fields that belong to the enclosing record."""
    return layout_of(FIELDS, parts(*unnamed, **named), 0, 0)


def array(item: int) -> int:
    return layout_of(ARRAY, parts(item), 0, 0)


def pairs(key: int, value: int) -> int:
    """Declare a map that is stored as a count, then each key with its value."""
    return layout_of(PAIRS, parts(key), parts(value), 0)


def gated(version: Gate | int, since: int, before: int = SKIP) -> int:
    return layout_of(GATED, parts(since), parts(before), gate(version).bit_length() - 1)


def if_next(size: int, number: int, then: int, otherwise: int) -> int:
    """Use `then` if the next `size` bytes (1 or 4) hold `number`. They are not consumed."""
    return layout_of(IF_NEXT, parts(then, otherwise), size, number)


def if_none(then: int, otherwise: int) -> int:
    """Use `then` if the next name is `None`. The name is not consumed."""
    return layout_of(IF_NONE, parts(then, otherwise), 0, 0)


def masked(first: dict[str, int], **optional: tuple[int, int]) -> int:
    """Declare a mask byte, a field, and (layout, default) fields stored if their bit is set."""
    stored, defaults = ({name: pair[n] for name, pair in optional.items()} for n in (0, 1))
    return layout_of(MASKED, parts(**first, **stored), parts(**defaults), 0)


def skip(size: int) -> int:
    return layout_of(SKIP, 0, 0, size)


def discard(value: int) -> int:
    return layout_of(DISCARD, parts(value), 0, 0)


def raw(size: int) -> int:
    """Declare bytes that are shown as a checksum. `BYTES` alone takes the rest of the value."""
    return layout_of(BYTES, 0, 0, size)


def enumeration(prefix: str, names: str) -> int:
    """Declare an enum that is stored as one byte, an index into `names`."""
    listed = {prefix + name: SKIP for name in names.split()}
    return layout_of(ENUMERATION, parts(**listed), 0, len(listed))


def constant(kind: int, value: float) -> int:
    """Declare a value that takes no bytes."""
    if kind == kinds.DOUBLE:
        (value,) = struct.unpack("q", struct.pack("d", value))
    return layout_of(CONSTANT, parts(int(value)), kind, 0)


def track(members: int) -> int:
    """Mark a struct as an animation track. An array of many tracks becomes a checksum."""
    return layout_of(TRACK, parts(members), 0, 0)


def track_keys(item: int, size: int = 0) -> int:
    """Declare an array saved as it lies in memory. Without `size`, the item size comes first."""
    return layout_of(TRACK_KEYS, parts(item), 0, size)


def unreadable(problem: int, detail: int) -> int:
    return layout_of(UNREADABLE, problem, 0, detail)
