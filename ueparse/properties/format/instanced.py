"""Structs that hold values of a type which they name themselves."""

from typing import Final

from ueparse.properties.format import kinds
from ueparse.properties.format import layouts as lay
from ueparse.properties.format.header import name_of
from ueparse.properties.format.layouts import gate, layout_of
from ueparse.properties.format.primitives import int64, uint32
from ueparse.properties.format.rows import (
    CUT_SHORT,
    attempt,
    close,
    descend,
    emit,
    emit_unread,
    fail,
    field,
    member,
    step,
)
from ueparse.properties.format.samples import emit_samples
from ueparse.properties.format.scalars import count_at, flag_at, is_none, object_at
from ueparse.properties.format.state import State
from ueparse.properties.format.tags import choice_of_struct, note_type
from ueparse.properties.format.words import term, word
from ueparse.versions import Custom

_HEADER: Final = 0xABABABAB
_NAME_IN_DESCRIPTION: Final = 20
_WITHOUT_HEADER: Final = gate(Custom.INSTANCED_STRUCT_WITHOUT_HEADER)
_BAG_WITHOUT_VERSION: Final = gate(Custom.BAG_WITHOUT_VERSION)
_STRUCT_TYPE, _VALUE = term("StructType"), word("Value")
_KEYS, _KEY_STRUCT = word("Keys"), word("ScriptStructPath")
_LONG_INSTANCE: Final = word("An instanced struct is longer than what holds it")
_NO_BAG: Final = word("The values of a property bag are not where they should be")


def read_instanced_struct(r: State, path: int, at: int, end: int) -> int:
    if not r.gates & _WITHOUT_HEADER:
        at += 5 if uint32(r.data, at)[0] == _HEADER else 1
    return _read_instance(r, object_at(r, at), path, at + 4, end)


def read_instanced_structs(r: State, path: int, at: int, end: int) -> int:
    """An FInstancedStructContainer is a version, every element's type, then every element."""
    count, types_at = count_at(r, at + 1, end), at + 5
    row, at = emit(r, path, kinds.ARRAY, count), types_at + 4 * count
    for place in range(count):
        struct = object_at(r, types_at + 4 * place)
        at = _read_instance(r, struct, step(r, path, kinds.ELEMENT, place), at, end)
    close(r, row)
    return at


def _read_instance(r: State, struct: int, path: int, at: int, end: int) -> int:
    """Read one instance as `StructType` and its members, or as `Value` if it is no struct."""
    at, stop = at + 4, at + 4 + uint32(r.data, at)[0]
    if stop > end:
        fail(r, _LONG_INSTANCE, 0)
    row = emit(r, path, kinds.STRUCT, 0)
    emit(r, field(r, path, _STRUCT_TYPE), kinds.OBJECT, struct)
    if struct and stop > at:
        name, holder = name_of(r, struct), path
        while r.step_kind[holder] != kinds.MEMBER:
            holder = r.step_parent[holder]
        note_type(r, r.step_label[holder], name)
        layout, first = layout_of(lay.STRUCT_OF, choice_of_struct(r, name), 0, name), r.last_row + 1
        descend(r)
        is_read = attempt(r, layout, path, at, stop)
        if is_read and r.row_kind[first] == kinds.STRUCT and not member(r, first, _STRUCT_TYPE):
            r.row_kind[first] = kinds.MERGED
        else:
            r.last_row, apart = first - 1, field(r, path, _VALUE)
            if not (is_read and attempt(r, layout, apart, at, stop)):
                emit_unread(r, apart)
        r.depth -= 1
    close(r, row)
    return stop


def read_property_bag(r: State, path: int, at: int, end: int) -> int:
    """An FInstancedPropertyBag is its members' descriptions, a size, then their values as tags.

    Nearly every release adds to a description, so the tags are found by the first member's name.
    """
    if not r.gates & _BAG_WITHOUT_VERSION and r.data[at + 1] == 1:
        at += 1  # a version, before the flag
    if not flag_at(r, at):
        close(r, emit(r, path, kinds.STRUCT, 0))
        return at + 4
    if not count_at(r, at + 4, end):
        return r.read(lay.TAGS, path, at + 12, end)
    at += 8 + _NAME_IN_DESCRIPTION
    first_name = int64(r.data, at)[0]
    at = r.find(first_name, 8, at + 1, end)
    while at < end:
        stop = at + uint32(r.data, at - 4)[0]
        if stop <= end and attempt(r, lay.TAGS, path, at, stop):
            return stop
        at = r.find(first_name, 8, at + 1, end)
    fail(r, _NO_BAG, 0)
    return end


def read_attribute_curve(r: State, path: int, at: int, end: int) -> int:
    """An FAttributeCurve is key times, a struct type, then values. The keys become a checksum."""
    row, count = emit(r, path, kinds.STRUCT, 0), count_at(r, at, end)
    struct_at = at + 4 + 4 * count
    stop = r.read(lay.SOFT_OBJECT, path, struct_at, end)
    for _ in range(0 if is_none(r, r.row_value[row + 1]) else count):
        r.last_row = row
        stop = r.read(lay.TAGS, path, stop, end)
    if stop > end:
        fail(r, CUT_SHORT, 0)
    r.last_row = row
    emit_samples(r, field(r, path, _KEYS), count, at + 4, stop)
    r.read(lay.SOFT_OBJECT, field(r, path, _KEY_STRUCT), struct_at, end)
    close(r, row)
    return stop
