"""Words what an unknown outcome lacks, and how to supply it."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Final, NamedTuple

if TYPE_CHECKING:
    from ueindex.values.unknown import Unknown

_WORDS: Final = {
    "ancestry": "the ancestry of {}",
    "author": "its author",
    "unread": "a readable {}",
}
_NO_VALUE: Final = "a value for the condition"
_DECLARE: Final = {
    "source": "The source of a C++ class is not in the project. Add it, or declare the default",
    "code": "C++ may set it in a way that ueindex does not follow. Declare the default",
    "engine": "The engine does not save a value that equals its default. Declare that",
}
_REMEDIES: Final = {
    "author": "Name the author with --author, or fetch the whole history.",
    "unread": "{0} is stored but unread: it could not be decoded. "
    "`ueindex find --sources --columns {0}` says why.",
    "computed": "The engine works it out as it saves, so save the asset again, "
    "or write coalesce({0}, ...) in the rule.",
    "type": "Some of it is not stored, or is of another type. "
    "`ueindex find --columns {0}` shows it.",
    "condition": "Say what NULL means there, with coalesce or IS NULL.",
}


class Setting(NamedTuple):
    """A line for the config, in which the user has to fill in the value."""

    table: str
    line: str
    comment: str = ""


class Advice(NamedTuple):
    remedy: str
    """All unknowns of one sort share it. Any `settings` complete its last sentence."""
    unknowns: tuple["Unknown", ...]
    settings: tuple[Setting, ...] = ()

    @property
    def topic(self) -> tuple[str, str]:
        """Unknowns that share a topic are shown together, however many classes they concern."""
        is_ancestry = self.unknowns[0].cause == "ancestry"
        return self.remedy, "" if is_ancestry else missing(self.unknowns)

    def in_one_line(self) -> str:
        if not self.settings:
            return self.remedy
        lines = (
            f"{line} under [{table}]" + (f" ({comment})" if comment else "")
            for table, line, comment in self.settings
        )
        return f"{self.remedy} in ueindex.toml, as {', and '.join(lines)}."


def missing(unknowns: Iterable["Unknown"]) -> str:
    """Return the words that complete "cannot be judged without"."""
    named: dict[str, dict[str, None]] = {}
    for each in unknowns:
        named.setdefault(_WORDS.get(each.cause, "{}"), {})[each.subject or _NO_VALUE] = None
    return ", ".join(words.format(", ".join(subjects)) for words, subjects in named.items())


def advise(unknowns: Sequence["Unknown"]) -> Advice:
    """The first unknown decides the remedy, but an unread one comes before any default."""
    first = min(unknowns, key=lambda each: each.cause not in ("author", "unread"))
    settings: tuple[Setting, ...] = ()
    if first.cause in ("ancestry", "blueprint") and first.owner.startswith("/"):
        remedy = _restore(first.owner)
    elif first.cause == "ancestry":
        remedy = "Add the class's source to the project, or declare its parent"
        settings = (Setting("classes", f'{first.owner or "MyClass"} = "..."'),)
    elif remedy := _DECLARE.get(first.cause, ""):
        settings = tuple(
            Setting(
                f"defaults.{_key(each.owner)}",
                f"{_key('.'.join(filter(None, (each.component, each.subject))))} = ...",
                each.place,
            )
            for each in unknowns
            if each.cause in _DECLARE
        )
    else:
        remedy = first.remedy or _REMEDIES.get(first.cause, _REMEDIES["condition"]).format(
            first.subject
        )
    return Advice(remedy, tuple(unknowns), settings)


def _restore(package: str) -> str:
    if package.lower().startswith("/engine/"):
        return f"{package} is the engine's. Add its Content folder under [mounts]."
    return f"Restore {package}, which is missing or cannot be read."


def _key(path: str) -> str:
    parts = path.split(".")
    return ".".join(p if re.fullmatch(r"\w+", p, re.ASCII) else json.dumps(p) for p in parts)


def config_lines(settings: Iterable[Setting]) -> Iterator[str]:
    """Write the settings as TOML, with each table once."""
    tables: dict[str, dict[str, str]] = {}
    for table, line, comment in settings:
        tables.setdefault(table, {}).setdefault(line, comment)
    for table, lines in sorted(tables.items()):
        yield f"[{table}]"
        yield from (f"{line}  # {note}" if note else line for line, note in sorted(lines.items()))
