"""The lines of an outline, and the marks that their text may hold.

What users wrote is escaped before it enters a line, which leaves control characters free as marks.
"""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Final, TypeVar

from ueindex.formats import printable

Values = dict[str, Any]
_Item = TypeVar("_Item")

DEEPEST: Final = 32
"""What nests deeper goes on at the margin, so that text grows no faster than the asset."""
_EXTRA: Final = re.compile("\x02[^\x03]*\x03")
_ALIAS: Final = re.compile("\x04([^\x05]*)\x05([^\x06]*)\x06")
_MARKS: Final = re.compile("[\x02\x03\x06]|\x04[^\x05]*\x05")


class Code(str):
    """A value that is worded already, and may hold marks."""


class Minor(str):
    """The key of a value that only `--all` prints."""


class Elsewhere(str):
    """The key of a value that some line's text gives already. It is only compared."""


@dataclass(slots=True, eq=False)
class Line:
    text: str
    values: Values = field(default_factory=dict)
    children: list["Line"] = field(default_factory=list)
    aspect: str = ""
    """What a comparison calls it. A line without one is compared by its place among the lines
    of the nearest that has one, as code is."""
    name: str = ""
    """With `aspect` and `key`, it names the line in any version. Code has its node's title."""
    key: str = ""
    id: str = ""
    """What outlasts a new name or place, such as a GUID."""
    about: str = ""
    """What is compared in place of `text`, such as an object's class."""
    summary: str = ""
    """What to say in place of `about` when it comes or goes."""
    is_minor: bool = False
    is_ordered: bool = False
    """The order of its children means something."""
    is_table: bool = False

    def walk(self) -> Iterator["Line"]:
        yield self
        for child in self.children:
            yield from child.walk()


SECTION: Final = "section"
"""The aspect of a heading, which is not printed if it is empty, and is itself no change."""


def section(title: str, children: Iterable[Line], **more: Any) -> list[Line]:
    return [Line(title, children=list(children), aspect=SECTION, id=title, **more)]


def extra(text: str) -> str:
    """Marks what only `--all` prints."""
    return "\x02" + text.replace("\x02", "").replace("\x03", "") + "\x03" if text else ""


def alias(text: str, line_id: str) -> str:
    """Marks a name for another line. It may change while that line stays the same."""
    return f"\x04{printable(line_id)}\x05{text}\x06"


def plain(text: str, whole: bool = False) -> str:
    return _MARKS.sub("", text if whole else _EXTRA.sub("", text))


def comparable(text: str, shared_ids: Container[str]) -> str:
    """Return the whole text, with ids in place of the names of lines that both versions have."""
    if "\x04" in text:
        text = _ALIAS.sub(lambda m: m[1] if m[1] in shared_ids else m[2], text)
    return _MARKS.sub("", text)


def notes(words: Iterable[str]) -> str:
    words = [word for word in words if word]
    text = f"  [{listed(words)}]" if words else ""
    return text if any(map(plain, words)) else extra(text)


def listed(parts: Iterable[str]) -> str:
    """With commas, which come and go with the parts that only `--all` prints."""
    text, has_shown, has_any = [], False, False
    for part in parts:
        is_shown = not _EXTRA.fullmatch(part)
        text.append((", " if is_shown and has_shown else extra(", " * has_any)) + part)
        has_shown, has_any = has_shown or is_shown, True
    return "".join(text).replace("\x03\x02", "")


def comments(text: str) -> list[Line]:
    return [Line(f"# {printable(row)}".rstrip(), name="Comment") for row in text.splitlines()]


class Names:
    """Numbers the later uses of a name: `Hit`, `Hit_2`."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._uses = Counter(set(taken))

    def new(self, name: str, line_id: str) -> str:
        unique = name
        while unique in self._uses:
            self._uses[name] += 1
            unique = f"{name}_{self._uses[name]}"
        self._uses[unique] = 1
        return name + alias(unique.removeprefix(name), line_id)


def build_tree(
    roots: Iterable[_Item], expand: Callable[[_Item], tuple[Line, Iterable[_Item]]]
) -> list[Line]:
    """Build a tree depth first. `expand` gives an item's line and the items under it."""
    top: list[Line] = []
    pending = [(item, top, 0) for item in roots][::-1]
    while pending:
        item, siblings, depth = pending.pop()
        line, below = expand(item)
        siblings.append(line)
        siblings, below = line.children, list(below)
        if below and depth >= DEEPEST:
            siblings.append(Line(f"(continued as part {len(top) + 1})"))
            top.append(Line(f"part {len(top) + 1}:"))
            siblings, depth = top[-1].children, 0
        pending += ((each, siblings, depth + 1) for each in reversed(below))
    return top
