"""What an unknown outcome lacks, and how to supply it."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Final, NamedTuple

from ueindex.classes.known import known_tags

if TYPE_CHECKING:
    from ueindex.classes.defaults import Default

ANCESTRY: Final = "the ancestry of "
AUTHOR: Final = "its author"
UNREAD: Final = "a readable "
NO_VALUE: Final = "a value for the condition"
"""What a finding's `missing` starts with, or is, when it names no tag or property."""

_WHY: Final = {
    "source": "The source of a C++ class is not in the project. Add it, or declare the default",
    "code": "A constructor may set it in a way that ueindex does not follow. Declare the default",
    "engine": "The engine does not save a value that equals its default. Declare that",
}
_FROM_COMPUTED_TAGS: Final = {"GameDimensions", "EstimatedBytes", "SourceHash"}


class Setting(NamedTuple):
    """A line for the config, in which the user has to fill in the value."""

    table: str
    line: str
    comment: str = ""


class Advice(NamedTuple):
    remedy: str
    """The same for all unknowns of one sort. Any `settings` complete its last sentence."""
    settings: tuple[Setting, ...] = ()

    def in_one_line(self) -> str:
        if not self.settings:
            return self.remedy
        lines = (
            f"{line} under [{table}]" + (f" ({comment})" if comment else "")
            for table, line, comment in self.settings
        )
        return f"{self.remedy} in ueindex.toml, as {', and '.join(lines)}."


def advise(missing: str, default_of: "Callable[[str], Default] | None") -> Advice | None:
    """`default_of` tells why the subject has no default. A whole-query rule has no subject."""
    if missing == AUTHOR:
        return Advice("Name the author with --author, or fetch the whole history.")
    if UNREAD in missing:
        name = missing.partition(UNREAD)[2].split(", ")[0]
        return Advice(
            f"{name} is stored but unread: it could not be decoded. "
            f"`ueindex find --sources --columns {name}` says why."
        )
    if default_of is None:
        return None
    if missing.startswith(ANCESTRY):
        name = missing.removeprefix(ANCESTRY).split(", ")[0]
        if name.startswith("/"):
            return _restore(name)
        setting = Setting("classes", f'{name if name.isidentifier() else "MyClass"} = "..."')
        return Advice("Add the class's source to the project, or declare its parent", (setting,))
    if missing == NO_VALUE:
        return Advice("Say what NULL means there, with coalesce or IS NULL.")
    return _of_values([name for name in missing.split(", ") if ANCESTRY not in name], default_of)


def _restore(package: str) -> Advice:
    if package.lower().startswith("/engine/"):
        return Advice(f"{package} is the engine's. Add its Content folder under [mounts].")
    return Advice(f"Restore {package}, which is missing or cannot be read.")


def _of_values(names: list[str], default_of: "Callable[[str], Default]") -> Advice:
    computed = {tag.name for tag in known_tags() if tag.is_computed} | _FROM_COMPUTED_TAGS
    if names[0].partition(".")[0] in computed:
        return Advice(
            "The engine works it out as it saves, so save the asset again, "
            f"or write coalesce({names[0]}, ...) in the rule."
        )
    lacking = {name: default_of(name) for name in names if name.partition(".")[0] not in computed}
    first = lacking[names[0]]
    if first.cause == "blueprint":
        return _restore(first.owner)
    settings = tuple(
        Setting(
            f"defaults.{_key(default.owner)}",
            f"{_key(name)} = ...",
            (default.source or "").partition(": ")[2],
        )
        for name, default in lacking.items()
    )
    return Advice(_WHY[first.cause], settings)


def _key(path: str) -> str:
    parts = path.split(".")
    return ".".join(p if re.fullmatch(r"\w+", p, re.ASCII) else json.dumps(p) for p in parts)


def config_lines(settings: Iterable[Setting]) -> Iterator[str]:
    """As TOML, with each table once."""
    tables: dict[str, dict[str, str]] = {}
    for table, line, comment in settings:
        tables.setdefault(table, {}).setdefault(line, comment)
    for table, lines in sorted(tables.items()):
        yield f"[{table}]"
        yield from (f"{line}  # {note}" if note else line for line, note in sorted(lines.items()))
