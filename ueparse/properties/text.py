"""How a text is localised."""

import re
from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple, Self

from ueparse.properties.format import kinds

_PACKAGE_NAMESPACE: Final = re.compile(r" ?\[[^[]*\]$")
_QUOTED: Final = r'\s*"((?:[^"\\]|\\.)*+)"'
_LITERAL: Final = re.compile(rf"(NSLOCTEXT|INVTEXT|LOCTABLE)\({_QUOTED}" + f"(?:,{_QUOTED})?" * 2)
_ESCAPE: Final = re.compile(r"\\(.)")


class TextIdentity(NamedTuple):
    """How localisation finds a text."""

    namespace: str | None
    """The namespace, without the `[GUID]` that the editor adds for the package."""
    key: str | None
    is_localised: bool
    string_table: str | None = None
    """The table that holds it. The text then reads `LOCTABLE("table", "key")`."""


class Text(str):
    """An FText's source string, with its `identity`."""

    identity: TextIdentity

    @classmethod
    def of(cls, source: str, identity: TextIdentity) -> Self:
        text = cls(source)
        text.identity = identity
        return text


NOT_LOCALISED: Final = TextIdentity(None, None, False)
_FORMATTED: Final = TextIdentity(None, None, True)  # a number or a date, in the player's culture


def identity_of(texts: Sequence[str], text: int, how: int) -> TextIdentity:
    """Work out how a text is localised from its row's value and detail."""
    if how <= kinds.FORMATTED:
        return _FORMATTED if how else NOT_LOCALISED
    if how == kinds.IN_TABLE:
        return TextIdentity(None, texts[text - 1], True, texts[text - 2])
    if how == kinds.TABLE_ENTRY:
        return TextIdentity(texts[text - 2], texts[text - 1], True)
    return _keyed(texts[text - 2], texts[text - 1], how == kinds.KEYED)


def _keyed(namespace: str, key: str, is_localised: bool) -> TextIdentity:
    return TextIdentity(_PACKAGE_NAMESPACE.sub("", namespace), key, is_localised)


def texts_in_literal(literal: str) -> Iterator[tuple[str, TextIdentity]]:
    """Yield the texts in a value that is stored as a string, such as `(Title=INVTEXT("Hi"))`."""
    for macro, *quoted in _LITERAL.findall(literal):
        first, second, third = (_ESCAPE.sub(_unescaped, each) for each in quoted)
        if macro == "LOCTABLE":
            yield f'LOCTABLE("{first}", "{second}")', TextIdentity(None, second, True, first)
        elif macro == "NSLOCTEXT" and third:
            yield third, _keyed(first, second, True) if second else NOT_LOCALISED
        elif macro == "INVTEXT" and first:
            yield first, NOT_LOCALISED


def _unescaped(escape: re.Match[str]) -> str:
    return {"n": "\n", "r": "\r", "t": "\t"}.get(escape[1], escape[1])
