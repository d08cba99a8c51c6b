"""What the engine calls today the classes, structs, enums and properties that old files name."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Final, Literal, NamedTuple

from ueindex.classes import engine

Kind = Literal[
    "class",
    "instance class",
    "subobject",
    "struct",
    "enum",
    "enum value",
    "property",
    "converted property",
]
_OF_PROPERTIES: Final[tuple[Kind, ...]] = ("property", "converted property")


class NewName(NamedTuple):
    path: str
    is_converted: bool
    """The engine works a converted property's new value out of the old one."""


@cache
def _names(kind: Kind) -> dict[str, list[str]]:
    lines = engine.entries(engine.sections("old_names.txt")[kind])
    return {old.lower(): new.split() for old, new in lines}


def current(kind: Kind, name: str, owner: str = "") -> str:
    """Return the present name. The `owner` is an enum value's enum, or a subobject's class."""
    return _names(kind).get(f"{owner}.{name}".lstrip(".").lower(), [name])[0]


@cache
def pairs(kind: Kind) -> list[tuple[str, str]]:
    """Return each old name, without its owner, and the new one."""
    lines = engine.entries(engine.sections("old_names.txt")[kind])
    return [(old.rpartition(".")[2], new) for old, new in lines]


@cache
def enums_by_old_value() -> dict[str, list[str]]:
    """Map each old value to the enums that had it, all in lower case."""
    found = defaultdict(list)
    for enum, _, value in (old.partition(".") for old in _names("enum value")):
        found[value].append(enum)
    return dict(found)


@cache
def values_of_property(owner: str, name: str) -> dict[str, str]:
    """Map old values to new ones, for the enum that is the type of a class's property."""
    enums = {each.type for each in engine.declarations(engine.lineage(owner), name)}
    lines = engine.entries(engine.sections("old_names.txt")["enum value"])
    return {old.partition(".")[2]: new for old, new in lines if old.partition(".")[0] in enums}


def of_property(owners: Iterable[str], name: str) -> list[NewName]:
    """`owners` are the short names of a struct, or of a class and its ancestors."""
    keys = [f"{owner}.{name}".lower() for owner in owners]
    renamed, converted = (next(filter(None, map(_names(k).get, keys)), []) for k in _OF_PROPERTIES)
    found = [*(NewName(new, False) for new in renamed), *(NewName(new, True) for new in converted)]
    for new in renamed:  # a conversion may follow a redirect
        again = (
            _names("converted property").get(f"{key.partition('.')[0]}.{new.lower()}")
            for key in keys
        )
        found += (NewName(each, True) for each in next(filter(None, again), []))
    return found


def _properties() -> Iterator[tuple[str, str, list[str]]]:
    """Return each owner and old name in lower case, and the first steps of the new names."""
    for kind in _OF_PROPERTIES:
        for old, paths in _names(kind).items():
            owner, _, name = old.partition(".")
            yield owner, name, [path.partition(".")[0].lower() for path in paths]


@cache
def _by_new_name() -> dict[str, set[str]]:
    found = defaultdict(set)
    for _, old, heads in _properties():
        for head in heads:
            found[head].add(old)
    return dict(found)


def former_properties(names: Iterable[str]) -> set[str]:
    """Return the old names of these properties in any class or struct, in lower case."""
    former = {old for name in names for old in _by_new_name().get(name, ())}
    return former | {older for old in former for older in _by_new_name().get(old, ())}


@cache
def accounted_for(lineage: tuple[str, ...]) -> frozenset[str]:
    """Return the lower-case names that these classes are known to store, or once did."""
    owners = {owner.lower() for owner in lineage}
    names = {path.partition(".")[0] for owner in owners for path in engine.properties(owner)}
    for owner in owners:
        names.update(engine.sections("other_properties.txt").get(owner, "").lower().split())
    for owner, old, heads in _properties():
        names.update((old, *heads) if owner in owners else ())
    return frozenset(names)
