"""A Python regular expression, run by RE2, whose time grows no faster than the text."""

import re
import sys
from functools import cache
from re import _compiler, _parser  # type: ignore[attr-defined]  # nothing public parses a pattern
from typing import Any, Final

import numpy as np
import re2

from ueindex.errors import QueryError

_ANCHORS: Final = {
    "AT_BEGINNING_STRING": r"\A",
    "AT_END_STRING": r"\z",
    "AT_BOUNDARY": r"\b",
    "AT_NON_BOUNDARY": r"\B",
}
_SURROGATE: Final = re.compile("[\ud800-\udfff]")
_MEMORY: Final = 64 << 20


class LinearPattern:
    def __init__(self, text: str, flags: int) -> None:
        parsed = _parser.parse(text, flags)
        parts = [_as_re2(kind, operand, parsed.state.flags) for kind, operand in parsed]
        # RE2's \b knows only ASCII. At either end of a word to find, we can do without it.
        for end, beside, edge in ((0, 1, r"\A"), (-1, -2, r"\z")) if len(parts) > 1 else ():
            kind, letter = parsed[beside]
            if parts[end] == r"\b" and kind is _parser.LITERAL and re.match(r"\w", chr(letter)):
                parts[end] = rf"(?:{edge}|[^\pL\pN_])"
        options = re2.Options()
        options.log_errors, options.max_mem = False, _MEMORY
        try:
            self._regex = re2.compile("".join(parts), options)
        except re2.error:
            raise QueryError(
                "This expression is too large. Lower its counts, such as {1000}, or use * and +."
            ) from None

    def search(self, text: str) -> Any:
        """Return None, or a match with `start()` and `end()`."""
        return self._regex.search(text if text.isascii() else _SURROGATE.sub("?", text))


def _all(items: Any, flags: int) -> str:
    return "".join(_as_re2(kind, operand, flags) for kind, operand in items)


def _as_re2(kind: Any, operand: Any, flags: int) -> str:
    """Write one item of a parsed expression in RE2's syntax, with Python's meaning."""
    match str(kind):
        case "LITERAL":
            return rf"(?{'i' * bool(flags & re.IGNORECASE)}:\x{{{operand:x}}})"
        case "ANY":
            return "(?s:.)" if flags & re.DOTALL else "."
        case "IN" | "NOT_LITERAL":
            return _ranges(kind, tuple(operand) if kind is _parser.IN else operand, flags)
        case "BRANCH":
            return f"(?:{'|'.join(_all(each, flags) for each in operand[1])})"
        case "SUBPATTERN":
            return f"(?:{_all(operand[3], (flags | operand[1]) & ~operand[2])})"
        case "MAX_REPEAT" | "MIN_REPEAT":
            least, most, items = operand
            count = f"{{{least},{'' if most is _parser.MAXREPEAT else most}}}"
            return f"(?:{_all(items, flags)}){count}{'?' * (kind is _parser.MIN_REPEAT)}"
        case "AT" if operand is _parser.AT_BEGINNING:
            return "(?m:^)" if flags & re.MULTILINE else r"\A"
        case "AT" if operand is _parser.AT_END:
            return "(?m:$)" if flags & re.MULTILINE else r"\n?\z"
        case "AT":
            return _ANCHORS[str(operand)]
    raise QueryError(
        "This expression looks ahead or behind, refers back to a group, or has an atomic part. "
        "A search that must end in good time cannot. Write it without that."
    )


@cache
def _ranges(kind: Any, operand: Any, flags: int) -> str:
    """Return the characters that Python matches with a class. RE2's own classes have only ASCII."""
    state = _parser.State()
    state.flags = flags
    repeat = (
        _parser.MAX_REPEAT,
        (1, _parser.MAXREPEAT, _parser.SubPattern(state, [(kind, operand)])),
    )
    every = (
        np.arange(sys.maxunicode + 1, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
    )
    runs = _compiler.compile(_parser.SubPattern(state, [repeat])).finditer(every)
    found = "".join(rf"\x{{{run.start():x}}}-\x{{{run.end() - 1:x}}}" for run in runs)
    return f"[{found}]" if found else r"[^\s\S]"
