"""FText, read down to its source string. A formatted text gives its pattern."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from ueparse.properties import scalars
from ueparse.properties.scalars import read_flag, read_name, read_string
from ueparse.properties.values import Undecodable
from ueparse.versions import UE4, Custom

if TYPE_CHECKING:
    from ueparse.properties.reader import Reader

# ETextHistoryType
_NONE: Final = 255
_BASE, _NAMED_FORMAT, _ORDERED_FORMAT, _ARGUMENT_FORMAT, _NUMBER, _PERCENT, _CURRENCY = range(7)
_DATE, _TIME, _DATE_TIME, _TRANSFORM, _STRING_TABLE = range(7, 12)
# EFormatArgumentType
_TEXT_ARGUMENT: Final = 4
_int64: Final = scalars.number("q")
_NUMBERS: Final = {
    0: _int64,
    1: scalars.number("Q"),
    2: scalars.single,
    3: scalars.double,
    5: scalars.uint8,
}


def read_text(r: Reader, at: int, end: int) -> tuple[str, int]:
    if r.package.versions.ue4 < UE4.FTEXT_HISTORY:
        source, at = read_string(r, at, end)
        return source, _skip_strings(r, at, end, 2) + 4
    history = r.data[at + 4]
    at += 5
    if history == _NONE:
        if not r.has[Custom.TEXT_INVARIANT_STRING]:
            return "", at
        return read_string(r, at + 4, end) if read_flag(r, at) else ("", at + 4)
    if history == _BASE:
        source, at = read_string(r, _skip_strings(r, at, end, 2), end)
        return source, _skip_strings(r, at, end, r.has[Custom.TEXT_DEVELOPER_NOTES])
    try:
        r.descend()
        return _derived(r, at, end, history)
    finally:
        r.depth -= 1


def _skip_strings(r: Reader, at: int, end: int, count: int) -> int:
    for _ in range(count):
        at = read_string(r, at, end)[1]
    return at


def _derived(r: Reader, at: int, end: int, history: int) -> tuple[str, int]:
    if history in (_NAMED_FORMAT, _ORDERED_FORMAT, _ARGUMENT_FORMAT):
        pattern, at = read_text(r, at, end)
        count, at = r.count(at, end), at + 4
        for _ in range(count):
            at = _skip_strings(r, at, end, history != _ORDERED_FORMAT)
            at = (_argument_data if history == _ARGUMENT_FORMAT else _argument)(r, at, end)[1]
        return pattern, at
    if history in (_NUMBER, _PERCENT, _CURRENCY):
        number, at = _argument(r, _skip_strings(r, at, end, history == _CURRENCY), end)
        if read_flag(r, at):
            at += 21 + 4 * r.has[Custom.TEXT_NUMBER_SIGN_OPTION]
        return number, _skip_strings(r, at + 4, end, 1)
    if history in (_DATE, _TIME, _DATE_TIME):
        (_, ticks), at = _int64(r, at, end)
        return str(ticks), _skip_strings(r, at + 1 + (history == _DATE_TIME), end, 2)
    if history == _TRANSFORM:
        source, at = read_text(r, at, end)
        return source, at + 1
    if history == _STRING_TABLE:
        key, stop = read_string(r, at + 8, end)
        return f'LOCTABLE("{read_name(r, at)}", "{key}")', stop
    raise Undecodable(f"Text history {history} is not known")


def _argument(r: Reader, at: int, end: int) -> tuple[str, int]:
    kind = r.data[at]
    if kind == _TEXT_ARGUMENT:
        return read_text(r, at + 1, end)
    if kind not in _NUMBERS:
        raise Undecodable(f"Text argument type {kind} is not known")
    (_, number), at = _NUMBERS[kind](r, at + 1, end)
    return str(number), at


def _argument_data(r: Reader, at: int, end: int) -> tuple[str, int]:
    """FFormatArgumentData, which Blueprints' Format Text node makes."""
    if not r.has[Custom.TEXT_TYPED_ARGUMENTS]:
        return read_text(r, at, end)
    if r.data[at] == 0 and not r.has[Custom.TEXT_64_BIT_ARGUMENTS]:
        return str(scalars.int32(r.data, at + 1)[0]), at + 5
    return _argument(r, at, end)


text: Final = scalars.leaf("text", read_text)
