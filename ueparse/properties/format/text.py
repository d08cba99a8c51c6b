"""FText, read down to its source string. A formatted text gives its pattern."""

from typing import Final

from ueparse.properties.format import kinds
from ueparse.properties.format import layouts as lay
from ueparse.properties.format.layouts import gate
from ueparse.properties.format.primitives import int64
from ueparse.properties.format.rows import descend, emit_with_detail, fail
from ueparse.properties.format.scalars import count_at, flag_at, name_at, skip_string, string_at
from ueparse.properties.format.spelling import leaf_text
from ueparse.properties.format.state import State
from ueparse.properties.format.words import EMPTY, word
from ueparse.versions import UE4, Custom

# ETextHistoryType
_NO_HISTORY: Final = 255
_BASE, _NAMED_FORMAT, _ORDERED_FORMAT, _ARGUMENT_FORMAT, _NUMBER, _PERCENT, _CURRENCY = range(7)
_DATE, _TIME, _DATE_TIME, _TRANSFORM, _STRING_TABLE = range(7, 12)
_NOT_GATHERED: Final = 0x3
"""These bits of ETextFlag mark a text that is transient, or the same in every culture."""
_ARGUMENTS: Final = lay.parts(lay.INT64, lay.UINT64, lay.SINGLE, lay.DOUBLE, lay.TEXT, lay.UINT8)
"""The layout of a format argument, for each EFormatArgumentType."""

HAS_NOTES: Final = gate(Custom.TEXT_DEVELOPER_NOTES)
_HAS_HISTORY: Final = gate(UE4.FTEXT_HISTORY)
_MAY_BE_INVARIANT: Final = gate(Custom.TEXT_INVARIANT_STRING)
_HAS_SIGN_OPTION: Final = gate(Custom.TEXT_NUMBER_SIGN_OPTION)
_TYPED_ARGUMENTS: Final = gate(Custom.TEXT_TYPED_ARGUMENTS)
_WIDE_ARGUMENTS: Final = gate(Custom.TEXT_64_BIT_ARGUMENTS)
_UNKNOWN_HISTORY: Final = word("Text history {number} is not known")
_UNKNOWN_ARGUMENT: Final = word("Text argument type {number} is not known")
_TABLE_START, _TABLE_MIDDLE, _TABLE_END = word('LOCTABLE("'), word('", "'), word('")')


def read_text(r: State, path: int, at: int, end: int) -> int:
    if not r.gates & _HAS_HISTORY:
        start = skip_string(r, at, end)
        key, stop = string_at(r, string_at(r, start, end)[1], end)
        _emit_keyed(r, path, key, string_at(r, at, end)[0], r.data[stop])
        return stop + 4
    flags, history = r.data[at], r.data[at + 4]
    at += 5
    if history == _NO_HISTORY:
        source = EMPTY
        if r.gates & _MAY_BE_INVARIANT:
            source, at = string_at(r, at + 4, end) if flag_at(r, at) else (EMPTY, at + 4)
        emit_with_detail(r, path, kinds.TEXT, source, kinds.NOT_LOCALISED)
    elif history == _BASE:
        key, at = string_at(r, string_at(r, at, end)[1], end)  # after the namespace
        source, at = string_at(r, at, end)
        _emit_keyed(r, path, key, source, flags)
        at = skip_string(r, at, end) if r.gates & HAS_NOTES else at
    else:
        descend(r)
        at = _read_derived(r, history, path, at, end)
        r.depth -= 1
    return at


def _emit_keyed(r: State, path: int, key: int, source: int, flags: int) -> None:
    how = kinds.KEYED_NOT_GATHERED if flags & _NOT_GATHERED else kinds.KEYED
    emit_with_detail(r, path, kinds.TEXT, source, kinds.NOT_LOCALISED if r.is_empty(key) else how)


def _read_derived(r: State, history: int, path: int, at: int, end: int) -> int:
    row = r.last_row + 1
    if _NAMED_FORMAT <= history <= _ARGUMENT_FORMAT:
        at = r.read(lay.TEXT, path, at, end)
        count, at = count_at(r, at, end), at + 4
        for _ in range(count):
            at = at if history == _ORDERED_FORMAT else skip_string(r, at, end)
            if history == _ARGUMENT_FORMAT and not r.gates & _TYPED_ARGUMENTS:
                at = r.read(lay.TEXT, path, at, end)
            elif history == _ARGUMENT_FORMAT and not (r.data[at] or r.gates & _WIDE_ARGUMENTS):
                at += 5
            else:
                at = _read_argument(r, path, at, end)
            r.last_row = row
    elif _NUMBER <= history <= _CURRENCY:
        at = _read_argument(r, path, skip_string(r, at, end) if history == _CURRENCY else at, end)
        r.last_row = row - 1
        emit_with_detail(r, path, kinds.TEXT, leaf_text(r, row), kinds.FORMATTED)
        if flag_at(r, at):
            at += 25 if r.gates & _HAS_SIGN_OPTION else 21
        at = skip_string(r, at + 4, end)  # the culture
    elif _DATE <= history <= _DATE_TIME:
        emit_with_detail(r, path, kinds.TEXT, r.decimal(int64(r.data, at)[0]), kinds.FORMATTED)
        at = skip_string(r, at + (10 if history == _DATE_TIME else 9), end)  # the zone
        at = skip_string(r, at, end)
    elif history == _TRANSFORM:
        at = r.read(lay.TEXT, path, at, end) + 1
    elif history == _STRING_TABLE:
        start = r.join(_TABLE_START, name_at(r, at), _TABLE_MIDDLE)
        r.join(EMPTY, name_at(r, at), EMPTY)  # the table and the key come just before the text
        key, at = string_at(r, at + 8, end)
        emit_with_detail(r, path, kinds.TEXT, r.join(start, key, _TABLE_END), kinds.IN_TABLE)
    else:
        fail(r, _UNKNOWN_HISTORY, history)
    return at


def _read_argument(r: State, path: int, at: int, end: int) -> int:
    if r.data[at] > 5:
        fail(r, _UNKNOWN_ARGUMENT, r.data[at])
    return r.read(r.parts[_ARGUMENTS + r.data[at]], path, at + 1, end)
