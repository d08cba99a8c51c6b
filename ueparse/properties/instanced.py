"""Structs that hold values of a type which they name themselves."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Final

from ueparse.properties import scalars as s
from ueparse.properties.values import BAD_VALUE, Decode, Leaf, Members, Undecodable, reason
from ueparse.versions import Custom

if TYPE_CHECKING:
    from ueparse.properties.reader import Reader

_HEADER: Final = 0xABABABAB
_NAME_IN_DESCRIPTION: Final = 20


def instanced_struct(r: Reader, at: int, end: int) -> tuple[Members, int]:
    if not r.has[Custom.INSTANCED_STRUCT_WITHOUT_HEADER]:
        at += 5 if s.uint32(r.data, at)[0] == _HEADER else 1
    struct, at = s.reference(r, at, end)
    return _instance(r, at, end, struct)


def instanced_structs(r: Reader, at: int, end: int) -> tuple[list[Members], int]:
    """FInstancedStructContainer: a version, every element's type, then every element."""
    structs, at = s.read_items(r, at + 1, end, s.reference)
    found = []
    for struct in structs:
        members, at = _instance(r, at, end, struct)
        found.append(members)
    return found, at


def _instance(r: Reader, at: int, end: int, struct: Leaf) -> tuple[Members, int]:
    at, stop = at + 4, at + 4 + s.uint32(r.data, at)[0]
    if stop > end:
        raise Undecodable("An instanced struct is longer than what holds it")
    found: Members = {r.key("StructType"): struct}
    if struct[1] and stop > at:
        value = _sized(r, at, stop, r.struct_decoder(r.package.outer_and_name(struct[1])[1]))
        mergeable = isinstance(value, dict) and not found.keys() & value.keys()
        found |= value if mergeable else {r.key("Value"): value}
    return found, stop


def _sized(r: Reader, at: int, stop: int, decode: Decode) -> Any:
    try:
        r.descend()
        return decode(r, at, stop)[0]
    except BAD_VALUE as error:
        return "unread", reason(error)
    finally:
        r.depth -= 1


def property_bag(r: Reader, at: int, end: int) -> tuple[Members, int]:
    """FInstancedPropertyBag: its members' descriptions, a size, then their values as tags.

    Nearly every release adds to a description, so the tags are found by the first member's name.
    """
    at += (
        not r.has[Custom.BAG_WITHOUT_VERSION] and r.data[at + 1] == 1
    )  # a version, before the flag
    if not s.read_flag(r, at):
        return {}, at + 4
    count, at = r.count(at + 4, end), at + 8
    if not count:
        return r.tags(at + 4, end)
    at += _NAME_IN_DESCRIPTION
    first_name = r.data[at : at + 8]
    while (at := r.data.find(first_name, at + 1, end)) > 0:
        stop = at + s.uint32(r.data, at - 4)[0]
        if stop <= end and (found := s.tags_that_fill(r, at, stop)) is not None:
            return found, stop
    raise Undecodable("The values of a property bag are not where they should be")
