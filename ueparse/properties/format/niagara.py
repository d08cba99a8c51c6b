"""Niagara's parameter stores, whose values lie end to end in one array of bytes."""

from typing import Final

from ueparse.properties.format import kinds
from ueparse.properties.format import layouts as lay
from ueparse.properties.format.containers import UNKNOWN_LAYOUT, begin_entry
from ueparse.properties.format.header import export_field, name_of
from ueparse.properties.format.primitives import uint32
from ueparse.properties.format.rows import (
    after,
    close,
    emit,
    emit_unread,
    field,
    meaning,
    member,
    member_value,
    step,
)
from ueparse.properties.format.state import State
from ueparse.properties.format.words import DATA_INTERFACE, NONE, TERM, term, word

_VARIABLES, _EARLY_VARIABLES = term("SortedParameterOffsets"), term("ParameterOffsets")
_DATA, _INTERFACES, _OBJECTS = term("ParameterData"), term("DataInterfaces"), term("UObjects")
_NAME, _OFFSET, _TYPE, _VALUES = term("Name"), term("Offset"), term("TypeDef"), word("Values")
_TYPE_OBJECT, _EARLY_TYPE_OBJECT = term("ClassStructOrEnum"), term("Struct")
_UNDERLYING_TYPE, _INT32 = term("UnderlyingType"), term("NiagaraInt32")
_CLASS, _ENUM = 1, 3
_NO_NAMES: Final = word("The names of its parameters are not stored with it")
_NO_VALUE: Final = word("Its value is not stored with it")


def read_parameter_store(r: State, path: int, at: int, end: int) -> int:
    """Read a store's tags, and add `Values`: a map from each parameter's name to its value."""
    store = r.last_row + 1
    at = r.read(lay.TAGS, path, at, end)
    listed = member(r, store, _EARLY_VARIABLES)
    if not listed or r.row_kind[listed] != kinds.MAP or not r.row_value[listed]:
        listed = member(r, store, _VARIABLES)
    if not listed or r.row_kind[listed] not in (kinds.ARRAY, kinds.MAP):
        if _holds(r, store, _DATA) or _holds(r, store, _INTERFACES) or _holds(r, store, _OBJECTS):
            emit(r, field(r, path, _VALUES), kinds.UNREAD, _NO_NAMES)
    elif r.row_value[listed]:
        _add_values(r, store, listed, field(r, path, _VALUES))
    close(r, store)
    return at


def _holds(r: State, store: int, name: int) -> bool:
    row = member(r, store, name)
    return row > 0 and r.row_value[row] > 0


def _add_values(r: State, store: int, listed: int, path: int) -> None:
    values, row = emit(r, path, kinds.MAP, 0), listed + 1
    data, interfaces = member(r, store, _DATA), member(r, store, _INTERFACES)
    objects = member(r, store, _OBJECTS)
    while row < r.row_detail[listed]:
        variable, offset = row, member_value(r, row, _OFFSET, kinds.INTEGER)
        if r.row_kind[row] == kinds.KEY:  # in the early form, a map from variable to offset
            variable, offset = row + 1, r.row_value[r.row_value[row]]
        if r.row_kind[row] == kinds.KEY or r.row_kind[row] == kinds.STRUCT:
            entry, name = begin_entry(r, values), member_value(r, variable, _NAME, kinds.NAME)
            emit(r, step(r, path, kinds.KEY_OF_ENTRY, 0), kinds.NAME, name or NONE)
            r.row_value[entry] = r.last_row + 1
            type_ = member(r, variable, _TYPE)
            if not _add_value(r, r.row_path[entry], type_, offset, data, interfaces, objects):
                emit_unread(r, r.row_path[entry])
            close(r, entry)
            r.row_value[values] += 1
        row = r.row_detail[row] if r.row_kind[row] == kinds.KEY else after(r, row)
    close(r, values)


def _add_value(
    r: State, path: int, type_: int, offset: int, data: int, interfaces: int, objects: int
) -> bool:
    """Add one parameter's value. Return False, and set `r.problem`, if it cannot be read."""
    index = member_value(r, type_, _TYPE_OBJECT, kinds.OBJECT)
    index = index or member_value(r, type_, _EARLY_TYPE_OBJECT, kinds.OBJECT)
    name = name_of(r, index) if index else NONE
    underlying, traits = member_value(r, type_, _UNDERLYING_TYPE, kinds.INTEGER), meaning(r, name)
    r.problem, r.problem_detail = _NO_VALUE, name
    if underlying == _CLASS or traits & DATA_INTERFACE:
        row = _element(r, interfaces, offset)
        is_own = row > 0 and r.row_value[row] > 0 and export_field(r, r.row_value[row], 0) == index
        row = row if is_own or traits & DATA_INTERFACE else _element(r, objects, offset)
        return row > 0 and emit(r, path, kinds.OBJECT, r.row_value[row]) > 0
    known = r.parameter_types[_INT32 if underlying == _ENUM else traits & TERM]
    if not known:
        r.problem = UNKNOWN_LAYOUT
    elif data and r.row_kind[data] == kinds.BYTES and r.row_detail[data] >= 4:
        start, size = r.row_detail[data], r.parts[known + 1]
        if 0 <= offset <= min(uint32(r.data, start - 4)[0], len(r.data) - start) - size:
            return r.read(r.parts[known], path, start + offset, start + offset + size) > 0
    return False


def _element(r: State, array: int, place: int) -> int:
    """Return the row of one element in an array of objects, or 0."""
    is_listed = array > 0 and r.row_kind[array] == kinds.ARRAY and 0 <= place < r.row_value[array]
    return array + 1 + place if is_listed and r.row_kind[array + 1 + place] == kinds.OBJECT else 0
