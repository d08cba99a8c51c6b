"""What each operation of a layout does. The most frequent come first."""

from ueparse.properties.format import containers, instanced, kinds, samples
from ueparse.properties.format import layouts as lay
from ueparse.properties.format.kinds import MEMBER
from ueparse.properties.format.layouts import FIRST, NUMBER, PART, SECOND
from ueparse.properties.format.niagara import read_parameter_store
from ueparse.properties.format.pin_type import read_pin_type
from ueparse.properties.format.primitives import int8, int16, int32, int64, uint16, uint32
from ueparse.properties.format.rows import CUT_SHORT, close, emit, fail, step
from ueparse.properties.format.scalars import (
    flag_at,
    is_none,
    name_at,
    object_at,
    read_bytes,
    read_soft_object,
    string_at,
)
from ueparse.properties.format.state import State
from ueparse.properties.format.tags import array_with_tag, read_tags
from ueparse.properties.format.text import read_text


def read_value(r: State, layout: int, path: int, at: int, end: int) -> int:
    if layout > lay.BYTE_OR_ENUM:
        return _read_by_operands(r, layout, path, at, end)
    if layout == lay.INT32:
        kind, value, at = kinds.INTEGER, int32(r.data, at)[0], at + 4
    elif layout == lay.SINGLE:
        kind, value, at = kinds.SINGLE, uint32(r.data, at)[0], at + 4
    elif layout == lay.OBJECT:
        kind, value, at = kinds.OBJECT, object_at(r, at), at + 4
    elif layout == lay.DOUBLE:
        kind, value, at = kinds.DOUBLE, int64(r.data, at)[0], at + 8
    elif layout <= lay.TRUE:
        kind, value = kinds.BOOLEAN, int(layout == lay.TRUE)
    elif layout == lay.NAME:
        kind, value, at = kinds.NAME, name_at(r, at), at + 8
    elif layout == lay.GUID:
        kind, value, at = kinds.STRING, r.guid(at), at + 16
    elif layout == lay.STRING:
        kind, (value, at) = kinds.STRING, string_at(r, at, end)
    elif layout == lay.BYTE_OR_ENUM and end - at == 1:
        kind, value, at = kinds.INTEGER, r.data[at], at + 1
    else:
        kind, value, at = kinds.ENUM, name_at(r, at), at + 8
    emit(r, path, kind, value)
    return at


def _read_by_operands(r: State, layout: int, path: int, at: int, end: int) -> int:
    operation = layout & lay.OPERATION
    if operation == lay.STRUCT_OF or operation == lay.ARRAY_OF:
        return containers.read_first_fit(r, layout, path, at, end)
    if operation == lay.TAGS:
        row = emit(r, path, kinds.STRUCT, 0)
        at = read_tags(r, path, at, end, 0)
        close(r, row)
        return at
    first, second, number = layout >> FIRST & PART, layout >> SECOND & PART, layout >> NUMBER
    if operation == lay.RECORD:
        row = emit(r, path, kinds.STRUCT, 0)
        at = _read_fields(r, first, path, at, end)
        close(r, row)
    elif operation == lay.GATED:
        at = r.read(r.parts[first if r.gates >> number & 1 else second], path, at, end)
    elif operation == lay.WHOLE_ARRAY:
        at = samples.read_whole_array(r, r.parts[first], path, at, end, second)
    elif operation == lay.ARRAY_WITH_TAG:
        at = r.read(array_with_tag(r, path, at), path, at, end)
    elif operation == lay.ENUMERATION:
        if r.data[at] >= number:
            fail(r, CUT_SHORT, 0)
        emit(r, path, kinds.ENUM, r.part_names[first + r.data[at]])
        at += 1
    elif operation & lay.OPTIONAL:
        at = containers.read_optional(r, layout - lay.OPTIONAL, path, at, end)
    elif operation <= lay.BYTES_OR_ENUMS:
        at = _read_rarer_leaf(r, operation, number, path, at, end)
    elif operation <= lay.TRACK_KEYS:
        at = _read_container(r, layout, path, at, end)
    else:
        at = _read_special(r, layout, path, at, end)
    return at


def _read_fields(r: State, part: int, path: int, at: int, end: int) -> int:
    while r.parts[part]:
        name = r.part_names[part]
        at = r.read(r.parts[part], step(r, path, MEMBER, name) if name else path, at, end)
        part += 1
    return at


def _read_rarer_leaf(r: State, operation: int, size: int, path: int, at: int, end: int) -> int:
    kind = kinds.INTEGER
    if operation == lay.UINT8:
        value, at = r.data[at], at + 1
    elif operation == lay.UINT32:
        value, at = uint32(r.data, at)[0], at + 4
    elif operation == lay.UINT16:
        value, at = uint16(r.data, at)[0], at + 2
    elif operation == lay.INT16:
        value, at = int16(r.data, at)[0], at + 2
    elif operation == lay.INT8:
        value, at = int8(r.data, at)[0], at + 1
    elif operation == lay.INT64 or operation == lay.UINT64:
        value, at = int64(r.data, at)[0], at + 8
        kind = kinds.UNSIGNED if operation == lay.UINT64 and value < 0 else kind
    elif operation == lay.BOOL8:
        kind, value, at = kinds.BOOLEAN, int(r.data[at] != 0), at + 1
    elif operation == lay.BOOL32:
        kind, value, at = kinds.BOOLEAN, flag_at(r, at), at + 4
    elif operation == lay.NONZERO:
        kind, value, at = kinds.BOOLEAN, int(int32(r.data, at)[0] != 0), at + 4
    elif operation == lay.NAME_AS_STRING:
        kind, (value, at) = kinds.NAME, string_at(r, at, end)
    elif operation == lay.TEXT:
        return read_text(r, path, at, end)
    elif operation == lay.SOFT_OBJECT:
        return read_soft_object(r, path, at, end)
    elif operation == lay.BYTES:
        return read_bytes(r, path, at, at + size if size else end, end)
    else:
        stop = at + 4 + uint32(r.data, at)[0]
        if operation == lay.BYTES_OR_ENUMS and (stop != end or stop == at + 4):
            return containers.read_array(r, lay.ENUM, path, at, end, 0)
        if operation != lay.UTF8_STRING:
            return read_bytes(r, path, at + 4, stop, end)
        kind, value, at = kinds.STRING, r.utf8_string(at + 4, max(min(stop, end), at + 4)), stop
    emit(r, path, kind, value)
    return at


def _read_container(r: State, layout: int, path: int, at: int, end: int) -> int:
    operation = layout & lay.OPERATION
    first, second = r.parts[layout >> FIRST & PART], r.parts[layout >> SECOND & PART]
    if operation == lay.ARRAY:
        return containers.read_array(r, first, path, at, end, 0)
    if operation == lay.COLLECTION_OF:
        return containers.read_first_fitting_pair(r, layout, path, at, end)
    if operation == lay.COLLECTION:
        return containers.read_collection(r, first, second, path, at, end)
    if operation == lay.PAIRS:
        return containers.read_pairs(r, first, second, emit(r, path, kinds.MAP, 0), at, end)
    if operation == lay.WITHOUT_TYPES:
        return containers.read_without_types(r, path, at, end)
    if operation == lay.TRACK_KEYS:
        return samples.read_track_keys(r, first, layout >> NUMBER, path, at, end)
    at = r.read(first, path, at, end)
    r.tracks += 1
    return at


def _read_special(r: State, layout: int, path: int, at: int, end: int) -> int:
    operation = layout & lay.OPERATION
    first, second, number = layout >> FIRST & PART, layout >> SECOND & PART, layout >> NUMBER
    if operation == lay.SKIP:
        at += number
    elif operation == lay.FIELDS:
        at = _read_fields(r, first, path, at, end)
    elif operation == lay.PIN_TYPE:
        at = read_pin_type(r, number, path, at, end)
    elif operation == lay.MORE_TAGS:
        at = read_tags(r, path, at, end, 0)
    elif operation == lay.DISCARD:
        last_row = r.last_row
        at = r.read(r.parts[first], path, at, end)
        r.last_row = last_row
    elif operation == lay.IF_NEXT:
        stored = r.data[at] if second == 1 else uint32(r.data, at)[0]
        at = r.read(r.parts[first if stored == number else first + 1], path, at, end)
    elif operation == lay.IF_NONE:
        at = r.read(r.parts[first if is_none(r, name_at(r, at)) else first + 1], path, at, end)
    elif operation == lay.CONSTANT:
        emit(r, path, second, r.parts[first])
    elif operation == lay.MASKED:
        at = _read_masked(r, first, second, path, at, end)
    elif operation == lay.INSTANCED_STRUCT:
        at = instanced.read_instanced_struct(r, path, at, end)
    elif operation == lay.INSTANCED_STRUCTS:
        at = instanced.read_instanced_structs(r, path, at, end)
    elif operation == lay.PROPERTY_BAG:
        at = instanced.read_property_bag(r, path, at, end)
    elif operation == lay.ATTRIBUTE_CURVE:
        at = instanced.read_attribute_curve(r, path, at, end)
    elif operation == lay.PARAMETER_STORE:
        at = read_parameter_store(r, path, at, end)
    else:
        fail(r, first, number)
    return at


def _read_masked(r: State, stored: int, defaults: int, path: int, at: int, end: int) -> int:
    row, mask, at = emit(r, path, kinds.STRUCT, 0), r.data[at] * 2 + 1, at + 1
    while r.parts[stored]:
        own = step(r, path, MEMBER, r.part_names[stored])
        at = r.read(r.parts[stored if mask & 1 else defaults - 1], own, at, end)
        stored, defaults, mask = stored + 1, defaults + 1, mask >> 1
    close(r, row)
    return at
