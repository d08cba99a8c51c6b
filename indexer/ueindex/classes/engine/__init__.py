"""The engine's own classes, editable properties, defaults and enums, each read on first use.

These are names, types and values only. They were worked out by script from public copies of the
engine's source (4.19 to 4.26, and 5.5) and of its Python stub (5.6), with no running editor.
A default is listed only if it is the same in all of those.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Final, NamedTuple

UNKNOWN: Final = "?"
"""The default of a property that a class sets in a way that we do not know."""


class EngineClass(NamedTuple):
    name: str
    module: str
    parent: str
    has_known_constructor: bool
    """If not, it may override any default of its ancestors."""


class EngineProperty(NamedTuple):
    name: str
    """Its path, if it is in a struct or a component."""
    type: str
    """`boolean`, `integer`, `float`, `length`, `subobject` and so on, or the name of an enum."""
    default: str | None
    """None if this class leaves it to its ancestors."""


class EngineEnum(NamedTuple):
    name: str
    values: tuple[str, ...]
    """Without the `EName::` that some files put first. A newer engine may have more."""


def _entries(file: str) -> Iterator[tuple[str, str, str]]:
    """The section of each line, and the text on either side of its colon."""
    section = ""
    for line in Path(__file__).with_name(file).read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            section = line[1:-1]
        elif not line.startswith("#"):
            left, _, right = line.partition(": ")
            yield section, left, right


@cache
def classes() -> list[EngineClass]:
    """A class that has moved between modules is listed for each."""
    return [
        EngineClass(child.rstrip("*"), module, parent, child.endswith("*"))
        for module, parent, children in _entries("classes.txt")
        for child in children.split()
    ]


@cache
def by_name() -> dict[str, EngineClass]:
    """By lower-case name. Where modules differ, the class's newest module comes last and wins."""
    return {known.name.lower(): known for known in classes()}


@cache
def properties() -> dict[str, dict[str, EngineProperty]]:
    """What each class declares or gives a default. By class, then by path, both in lower case."""
    found: dict[str, dict[str, EngineProperty]] = {}
    for owner, name, rest in _entries("properties.txt"):
        kind, has_default, default = rest.partition(" =")
        known = EngineProperty(name, kind, default.strip() if has_default else None)
        found.setdefault(owner.lower(), {})[name.lower()] = known
    return found


@cache
def enums() -> dict[str, EngineEnum]:
    values: dict[str, list[str]] = {}
    for _, name, words in _entries("enums.txt"):
        values.setdefault(name, []).extend(words.split())
    return {name: EngineEnum(name, tuple(words)) for name, words in values.items()}


def lineage(name: str) -> list[str]:
    """An engine class and its ancestors, nearest first."""
    names = [name]
    while known := by_name().get(names[-1].lower()):
        names.append(known.parent)
    return names


def declarations(owners: Sequence[str], path: str) -> Iterator[EngineProperty]:
    """What these classes say of a property, then what the class of its component says."""
    found = (properties().get(owner.lower(), {}).get(path.lower()) for owner in owners)
    yield from filter(None, found)
    component, _, rest = path.partition(".")
    made = next(declarations(owners, component), None) if rest else None
    if made and made.type == "subobject" and made.default:
        yield from declarations(lineage(made.default), rest)


def enum_of(owners: Sequence[str], path: str) -> EngineEnum | None:
    """The enum of a property, given the names of a class and its ancestors, nearest first."""
    return next((enums()[p.type] for p in declarations(owners, path) if p.type in enums()), None)
