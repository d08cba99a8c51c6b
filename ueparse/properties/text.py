"""FText, read down to its source string. A formatted text gives its pattern."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Final, NamedTuple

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
# ETextFlag: transient, or the same in every culture
_NOT_GATHERED: Final = 0x3
_PACKAGE_NAMESPACE: Final = re.compile(r" ?\[[^[]*\]$")
_QUOTED: Final = r'\s*"((?:[^"\\]|\\.)*+)"'
_LITERAL: Final = re.compile(rf"(NSLOCTEXT|INVTEXT|LOCTABLE)\({_QUOTED}" + f"(?:,{_QUOTED})?" * 2)
_ESCAPE: Final = re.compile(r"\\(.)")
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


class TextIdentity(NamedTuple):
    """How localisation finds a text."""

    namespace: str | None
    """Without the `[GUID]` that the editor adds for the package."""
    key: str | None
    is_localised: bool
    string_table: str | None = None
    """The table that holds it. The text then reads `LOCTABLE("table", "key")`."""


_Text = tuple[str, TextIdentity]
_NOT_LOCALISED: Final = TextIdentity(None, None, False)
_FORMATTED: Final = TextIdentity(None, None, True)  # a number or a date, in the player's culture
_EMPTY: Final = ("", _NOT_LOCALISED)


def text(r: Reader, at: int, end: int) -> tuple[Any, int]:
    found, at = read_identified_text(r, at, end)
    return ("text", *found), at


def read_text(r: Reader, at: int, end: int) -> tuple[str, int]:
    found, at = read_identified_text(r, at, end)
    return found[0], at


def read_identified_text(r: Reader, at: int, end: int) -> tuple[_Text, int]:
    if r.package.versions.ue4 < UE4.FTEXT_HISTORY:
        source, at = read_string(r, at, end)
        namespace, at = read_string(r, at, end)
        key, at = read_string(r, at, end)
        return (source, _identity(namespace, key, r.data[at])), at + 4
    flags, history = r.data[at], r.data[at + 4]
    at += 5
    if history == _NONE:
        if not r.has[Custom.TEXT_INVARIANT_STRING]:
            return _EMPTY, at
        if not read_flag(r, at):
            return _EMPTY, at + 4
        source, at = read_string(r, at + 4, end)
        return (source, _NOT_LOCALISED), at
    if history == _BASE:
        namespace, at = read_string(r, at, end)
        key, at = read_string(r, at, end)
        source, at = read_string(r, at, end)
        at = _skip_strings(r, at, end, r.has[Custom.TEXT_DEVELOPER_NOTES])
        return (source, _identity(namespace, key, flags)), at
    try:
        r.descend()
        return _derived(r, at, end, history)
    finally:
        r.depth -= 1


def texts_in_literal(literal: str) -> Iterator[_Text]:
    """Those in a value that is stored as a string, such as `(Title=INVTEXT("Hi"))`."""
    for macro, *quoted in _LITERAL.findall(literal):
        first, second, third = (_ESCAPE.sub(_unescaped, each) for each in quoted)
        if macro == "LOCTABLE":
            yield _table_entry(first, second)
        elif macro == "NSLOCTEXT" and third:
            yield third, _identity(first, second, 0)
        elif macro == "INVTEXT" and first:
            yield first, _NOT_LOCALISED


def _unescaped(escape: re.Match[str]) -> str:
    return {"n": "\n", "r": "\r", "t": "\t"}.get(escape[1], escape[1])


def _table_entry(table: str, key: str) -> _Text:
    return f'LOCTABLE("{table}", "{key}")', TextIdentity(None, key, True, table)


def _identity(namespace: str, key: str, flags: int) -> TextIdentity:
    if not key:
        return _NOT_LOCALISED
    return TextIdentity(_PACKAGE_NAMESPACE.sub("", namespace), key, not flags & _NOT_GATHERED)


def _skip_strings(r: Reader, at: int, end: int, count: int) -> int:
    for _ in range(count):
        at = read_string(r, at, end)[1]
    return at


def _derived(r: Reader, at: int, end: int, history: int) -> tuple[_Text, int]:
    if history in (_NAMED_FORMAT, _ORDERED_FORMAT, _ARGUMENT_FORMAT):
        pattern, at = read_identified_text(r, at, end)
        count, at = r.count(at, end), at + 4
        for _ in range(count):
            at = _skip_strings(r, at, end, history != _ORDERED_FORMAT)
            at = (_argument_data if history == _ARGUMENT_FORMAT else _argument)(r, at, end)[1]
        return pattern, at
    if history in (_NUMBER, _PERCENT, _CURRENCY):
        number, at = _argument(r, _skip_strings(r, at, end, history == _CURRENCY), end)
        if read_flag(r, at):
            at += 21 + 4 * r.has[Custom.TEXT_NUMBER_SIGN_OPTION]
        return (number, _FORMATTED), _skip_strings(r, at + 4, end, 1)
    if history in (_DATE, _TIME, _DATE_TIME):
        (_, ticks), at = _int64(r, at, end)
        return (str(ticks), _FORMATTED), _skip_strings(r, at + 1 + (history == _DATE_TIME), end, 2)
    if history == _TRANSFORM:
        source, at = read_identified_text(r, at, end)
        return source, at + 1
    if history == _STRING_TABLE:
        key, stop = read_string(r, at + 8, end)
        return _table_entry(read_name(r, at), key), stop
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
