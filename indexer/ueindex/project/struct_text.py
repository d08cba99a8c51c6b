"""The text in which the editor stores a value in an .ini file, or a pin's default."""

import re
from typing import Any, Final

_QUOTED: Final = r'"(?:[^"\\]|\\.)*"'
_TOKEN: Final = re.compile(
    rf"""\s*(?: (?:NSLOCTEXT|INVTEXT)\((?:{_QUOTED},\s*)*(?P<text>{_QUOTED})\)
              | (?P<table>LOCTABLE\([^)]*\))
              | (?P<quoted>{_QUOTED})
              | (?P<mark>[(),=])
              | (?P<word>(?:'[^']*'|[^(),="'])+) )""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPES: Final = {"n": "\n", "r": "\r", "t": "\t"}
_DEEPEST: Final = 64


def parse(text: str) -> Any:
    """Parse `(X=1,Tags=("a","b"))` into dicts, lists and strings. Raises ValueError."""
    open_: list[list[tuple[str | None, Any]]] = [[]]
    names: list[str | None] = [None]
    at, text = 0, text.strip()
    while at < len(text):
        token = _TOKEN.match(text, at)
        if not token or len(open_) > _DEEPEST:
            raise ValueError(text)
        at, mark = token.end(), token["mark"]
        if mark == "(":
            open_.append([])
            names.append(None)
        elif mark == "=" and open_[-1]:
            names[-1] = str(open_[-1].pop()[1])
        elif mark is None:
            open_[-1].append((names[-1], _leaf(token)))
            names[-1] = None
        else:
            if names[-1] is not None:  # an empty array is written as nothing
                open_[-1].append((names[-1], ""))
            if mark == ")" and len(open_) > 1:
                names.pop()
                group = _group(open_.pop())
                open_[-1].append((names[-1], group))
            names[-1] = None
    if len(open_) > 1 or not open_[0]:
        raise ValueError(text)
    return open_[0][0][1] if len(open_[0]) == 1 else _group(open_[0])


def _leaf(token: re.Match[str]) -> str:
    if quoted := token["text"] or token["quoted"]:
        return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), quoted[1:-1])
    return token[0].strip()


def _group(entries: list[tuple[str | None, Any]]) -> Any:
    return dict(entries) if entries and entries[0][0] else [value for _, value in entries]
