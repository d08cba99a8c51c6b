"""The engine's own classes, editable properties, defaults and enums, each read on first use.

These are names, types and values only. They were worked out by script from public copies of the
engine's source (4.19 to 4.26, 5.5 and 5.6) and of its Python stub (5.6), with no running editor.
A default is listed only if it is the same in all of those. The collision profiles, some rotations
and the empty containers were read from single constructors; each other constructor that could set
a profile has a `?`.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Final, NamedTuple

UNKNOWN: Final = "?"
"""The default of a property that a class sets in a way that we do not know."""


class EngineClass(NamedTuple):
    name: str
    parent: str
    has_known_constructor: bool
    """An unknown constructor may override any default of its ancestors."""


class EngineProperty(NamedTuple):
    name: str
    """Its path, if it is in a struct or a component."""
    type: str
    """`boolean`, `integer`, `float`, `length`, `subobject` and so on, or the name of an enum."""
    default: str | None
    """It is None if this class leaves the default to its ancestors."""


class EngineEnum(NamedTuple):
    name: str
    values: tuple[str, ...]
    """They lack the `EName::` that some files put first. A newer engine may have more."""


@cache
def sections(file: str) -> dict[str, str]:
    """Return the text under each `[name]`, left unparsed since a command needs few of them."""
    text = Path(__file__).with_name(file).read_text(encoding="utf-8")
    parts = (part.partition("]") for part in text.split("\n[")[1:])
    return {name.lower(): lines for name, _, lines in parts}


def entries(text: str) -> Iterator[tuple[str, str]]:
    """Return what stands on either side of each line's colon."""
    lines = (line for line in text.splitlines() if line and not line.startswith("#"))
    return (line.partition(": ")[::2] for line in lines)


def has_module(name: str) -> bool:
    return name.lower() in sections("classes.txt")


@cache
def _classes() -> dict[str, tuple[str, str]]:
    """Return each class as it is listed, and its parent, by lower-case name."""
    return {
        word.rstrip("*").lower(): (word, parent)
        for parent, words in entries("".join(sections("classes.txt").values()))
        for word in words.split()
    }


def class_names() -> list[str]:
    return [word.rstrip("*") for word, _ in _classes().values()]


@cache
def find_class(name: str) -> EngineClass | None:
    """Find a class in any letter case. `Object` is not listed, since it has no parent."""
    word, parent = _classes().get(name.lower(), ("", ""))
    return EngineClass(word.rstrip("*"), parent, word.endswith("*")) if word else None


def classes_with_properties() -> list[str]:
    """Return their names in lower case."""
    return list(sections("properties.txt"))


def mentions(owner: str, word: str) -> bool:
    """Tell quickly whether a class has a property whose path starts with a lower-case word."""
    return f"\n{word}" in sections("properties.txt").get(owner.lower(), "").lower()


@cache
def properties(owner: str) -> dict[str, EngineProperty]:
    """Return what a class itself declares or gives a default, by lower-case path."""
    found = {}
    for name, rest in entries(sections("properties.txt").get(owner.lower(), "")):
        kind, has_default, default = rest.partition(" =")
        found[name.lower()] = EngineProperty(name, kind, default.strip() if has_default else None)
    return found


@cache
def enums() -> dict[str, EngineEnum]:
    values: dict[str, list[str]] = {}
    for name, words in entries(Path(__file__).with_name("enums.txt").read_text(encoding="utf-8")):
        values.setdefault(name, []).extend(words.split())
    return {name: EngineEnum(name, tuple(words)) for name, words in values.items()}


def lineage(name: str) -> list[str]:
    """Return an engine class and its ancestors, nearest first."""
    names = [name]
    while known := find_class(names[-1]):
        names.append(known.parent)
    return names


def declarations(owners: Sequence[str], path: str) -> Iterator[EngineProperty]:
    """Return what these classes say of a property, then what the class of its component says."""
    found = (properties(owner).get(path.lower()) for owner in owners)
    yield from filter(None, found)
    component, _, rest = path.partition(".")
    if rest and (made := component_class(owners, component)):
        yield from declarations(lineage(made), rest)


def default_of(name: str, path: str) -> str | None:
    """Return the value that an object of this engine class has unless it stores one."""
    owners = lineage(name)
    for owner in owners:
        known = properties(owner).get(path.lower())
        if known and known.default is not None:
            is_value = known.default != UNKNOWN and known.type != "subobject"
            return known.default if is_value else None
        if (found := find_class(owner)) and not found.has_known_constructor:
            return None
    component, _, rest = path.partition(".")
    made = component_class(owners, component) if rest else None
    return made and default_of(made, rest)


def set_by(name: str, path: str) -> str:
    """Return the nearest of this class and its ancestors that gives a default of its own."""
    found = ((owner, properties(owner).get(path.lower())) for owner in lineage(name))
    return next((owner for owner, each in found if each and each.default is not None), "")


def changes(method: str, owners: Sequence[str] | None = None) -> list[str] | None:
    """Return what a setter of these classes changes, if `setters.txt` lists it.

    With no classes given, it is what any class's setter of that name may change.
    """
    found = _setters().get(method, {})
    if owners is None:
        return [word for words in found.values() for word in words] if found else None
    return next((found[owner.lower()] for owner in owners if owner.lower() in found), None)


@cache
def _setters() -> dict[str, dict[str, list[str]]]:
    found: dict[str, dict[str, list[str]]] = {}
    for owner, text in sections("setters.txt").items():
        for method, words in entries(text):
            found.setdefault(method.removesuffix(":"), {})[owner] = words.split()
    return found


def pointers(owners: Sequence[str]) -> dict[str, str]:
    """Map each getter or member that these classes give their subclasses to its component."""
    texts = (sections("getters.txt").get(owner.lower(), "") for owner in owners)
    return dict(entries("".join(texts)))


def component_class(owners: Sequence[str], component: str) -> str | None:
    made = next(declarations(owners, component), None)
    return made.default if made and made.type == "subobject" and made.default != UNKNOWN else None
