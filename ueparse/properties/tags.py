"""The two forms of a property's tag, from its type on.

Each function returns the value's decoder, its size, its index in a fixed-size array, and its start.
"""

from __future__ import annotations

import struct
from functools import cache
from typing import TYPE_CHECKING, Any, Final

from ueparse import limits
from ueparse.properties.decoders import decoder, struct_array, undecodable
from ueparse.properties.scalars import FALSE, TRUE, opaque, read_name, uint32
from ueparse.properties.values import Collection, Decode, Leaf, Undecodable
from ueparse.versions import UE4, UE5

if TYPE_CHECKING:
    from ueparse.properties.reader import Reader

Tag = tuple[Decode, int, int, int]

# EPropertyTagFlags
HAS_ARRAY_INDEX, HAS_GUID, HAS_EXTENSIONS, NATIVE, IS_TRUE, SKIPPED = (1 << n for n in range(6))
_OVERRIDABLE: Final = 0x02
_UNUSUAL: Final = HAS_ARRAY_INDEX | HAS_GUID | HAS_EXTENSIONS | SKIPPED

_old_head: Final = struct.Struct("<I4xII").unpack_from
_plain_head: Final = struct.Struct("<I4xIIB").unpack_from
_node: Final = struct.Struct("<I4xI").unpack_from
_size_and_flags: Final = struct.Struct("<IB").unpack_from
_skipped: Final = undecodable("The editor did not save this value")
_NO_TYPE: Final = (b"", _skipped)


def true(r: Reader, at: int, end: int) -> tuple[Leaf, int]:
    return TRUE, at


def false(r: Reader, at: int, end: int) -> tuple[Leaf, int]:
    return FALSE, at


def complete_tag(r: Reader, at: int) -> Tag:
    """The tag since 5.4, which spells out the whole type."""
    data, names = r.data, r.names
    index, parameters, size, flags = _plain_head(data, at)
    if not parameters:
        decode, at = decoder(True, names[index], 0), at + 17
    else:
        # The members of an array's structs repeat their types, so the last one is remembered.
        start = data[at : at + 24]
        stored, decode = r.recent_types.get(start) or _NO_TYPE
        if not stored or not data.startswith(stored, at):
            stored, decode = r.recent_types[start] = _type_tree(r, at)
        at += len(stored) + 5
        size, flags = _size_and_flags(data, at - 5)
    if not size and decode is _BOOLEAN:
        decode = true if flags & IS_TRUE else false
    if not flags & _UNUSUAL:
        return decode, size, 0, at
    position = 0
    if flags & HAS_ARRAY_INDEX:
        position, at = uint32(data, at)[0], at + 4
    if flags & HAS_GUID:
        at += 16
    if flags & HAS_EXTENSIONS:
        at = _skip_extensions(data, at)
    return _skipped if flags & SKIPPED else decode, size, position, at


def _type_tree(r: Reader, start: int) -> tuple[bytes, Decode]:
    data, names, pending = r.data, r.names, 1
    nodes: list[str | int] = []
    for at in range(start, start + 12 * limits.PROPERTY_TYPE_NODES, 12):
        index, count = _node(data, at)
        nodes += names[index], count
        pending += count - 1
        if not pending:
            return data[start : at + 12], decoder(True, *nodes)
    raise Undecodable(f"A type has more than {limits.PROPERTY_TYPE_NODES} parts")


@cache
def old_details(ue4: int) -> dict[str, int]:
    """By type in lower case, the bytes with which an old tag says more of it."""
    return {
        "structproperty": 24 if ue4 >= UE4.STRUCT_GUID_IN_PROPERTY_TAG else 8,
        "boolproperty": 1,
        "byteproperty": 8,
        "enumproperty": 8,
        **{kind: 8 * count * (ue4 >= since) for kind, (count, since) in _OLD_CONTAINERS.items()},
    }


def old_tag(r: Reader, at: int) -> Tag:
    data, v = r.data, r.package.versions
    index, size, position = _old_head(data, at)
    at += 16
    decode, details = r.old_types.get(index) or r.old_types.setdefault(index, _old_type(r, index))
    if decode is _BOOLEAN:
        decode = true if data[at] else false
    elif decode is None:
        stored = data[at - 16 : at - 12] + data[at : at + (16 if details == 16 else 8)]
        known = r.recent_types.get(stored)
        if known is None:
            known = r.recent_types[stored] = stored, _old_holder(r, at, r.names[index], details)
        decode = known[1]
    at += details
    if v.ue4 >= UE4.PROPERTY_GUID_IN_PROPERTY_TAG:
        at += 17 if data[at] else 1
    if v.ue5 >= UE5.PROPERTY_TAG_EXTENSION_AND_OVERRIDABLE_SERIALIZATION:
        at = _skip_extensions(data, at)
    return decode, size, position, at


def _old_type(r: Reader, index: int) -> tuple[Decode | None, int]:
    """Its decoder, unless the details decide that, and the size of those."""
    kind = r.names[index].lower()
    details = old_details(r.package.versions.ue4).get(kind, 0)
    if kind == "boolproperty":
        return _BOOLEAN, details
    if kind in _OLD_CONTAINERS:
        return None if details else _without_types, details
    return None if kind == "structproperty" else decoder(r.large_world, r.names[index], 0), details


def _old_holder(r: Reader, at: int, type_name: str, details: int) -> Decode:
    """For a struct or a container."""
    inner = read_name(r, at)
    if details == 16:
        return decoder(r.large_world, type_name, 2, inner, 0, read_name(r, at + 8), 0)
    of_structs = type_name.lower() == "arrayproperty" and inner.lower() == "structproperty"
    if of_structs and r.package.versions.ue4 >= UE4.INNER_ARRAY_TAG_INFO:
        return array_with_inner_tag
    return decoder(r.large_world, type_name, 1, inner, 0)


def _without_types(r: Reader, at: int, end: int) -> tuple[Any, int]:
    """The oldest tags do not say what a container holds, so all but an empty one stays bytes."""
    if end - at in (4, 8) and not any(r.data[at:end]):
        return [] if end - at == 4 else Collection([], [], []), end
    return opaque(r, at, end)


def array_with_inner_tag(r: Reader, at: int, end: int) -> tuple[Any, int]:
    return by_inner_tag(r, at + 4)(r, at, end)


def by_inner_tag(r: Reader, tag_at: int) -> Decode:
    """The decoder of the whole array whose count this tag follows."""
    elements_at = old_tag(r, tag_at + 8)[3]
    return struct_array(r.large_world, read_name(r, tag_at + 24), elements_at - tag_at)


def declared_types(r: Reader, at: int, value_at: int) -> list[str]:
    """The structs and enums that a tag names."""
    v = r.package.versions
    if v.ue5 >= UE5.PROPERTY_TAG_COMPLETE_TYPE_NAME:
        nodes = range(at, at + len(_type_tree(r, at)[0]), 12)
        return [
            read_name(r, node + 12)
            for node in nodes
            if _node(r.data, node)[1] and read_name(r, node).lower() in _DECLARED
        ]
    if read_name(r, at).lower() in _DECLARED:
        return [name for name in [read_name(r, at + 16)] if name != "None"]
    has_inner_tag = old_tag(r, at)[0] is array_with_inner_tag
    return [read_name(r, value_at + 28)] if has_inner_tag else []


def _skip_extensions(data: bytes, at: int) -> int:
    if data[at] & ~_OVERRIDABLE:
        raise Undecodable(f"Tag extension {data[at]:#x} is not known")
    return at + (6 if data[at] else 1)


_BOOLEAN: Final = decoder(True, "BoolProperty", 0)
_DECLARED: Final = ("structproperty", "byteproperty", "enumproperty")
_OLD_CONTAINERS: Final = {
    "arrayproperty": (1, UE4.ARRAY_PROPERTY_INNER_TAGS),
    "optionalproperty": (1, UE4.OLDEST_LOADABLE_PACKAGE),
    "setproperty": (1, UE4.PROPERTY_TAG_SET_MAP_SUPPORT),
    "mapproperty": (2, UE4.PROPERTY_TAG_SET_MAP_SUPPORT),
}
"""How many inner types the tag names, and since when."""
