"""One difference between two versions of a package."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Final, NamedTuple

NOISE: Final = "editor noise"
NOT_COMPARABLE: Final = "not comparable"
SUBJECTS: Final = ("actor", "widget", "material node")
"""The aspects whose row `changed` is followed by the properties that did."""
UNREADABLE: Final = "Unreadable"
"""How the key of a graph that cannot be read starts."""
MARKS: Final = {"added": "+", "removed": "-"}


class Change(NamedTuple):
    """`aspect`, `object` and `key` name a value in any version, and `id` tells nodes apart."""

    aspect: str
    object: str
    key: str
    edit: str
    old: str | None = None
    new: str | None = None
    id: str = ""
    text: str = ""
    """A package has its changes in one line here, and a graph its changed lines in context."""
    implied: bool = False
    """It spells out an earlier row, so text leaves it out."""


def edit_of(old: object, new: object) -> str:
    return "added" if old is None else "removed" if new is None else "changed"


def change_of(aspect: str, name: str, key: str, sides: Iterable[str | None], **more: Any) -> Change:
    old, new = sides
    return Change(aspect, name, key, edit_of(old, new), old, new)._replace(**more)


def is_heading(change: Change) -> bool:
    """It only says that rows follow."""
    is_whole = change.aspect in (*SUBJECTS, "graph") and not change.key.startswith(UNREADABLE)
    return is_whole and change.edit == "changed" and change.old is None and change.new is None


def parents_of(changes: Sequence[Change]) -> list[int | None]:
    """Give each change the place of the row that it spells out, or that it is listed under."""
    parents, subject, last = list[int | None](), None, None
    for at, change in enumerate(changes):
        if change.implied and not is_heading(change):
            parents.append(last)
            continue
        owner = "" if subject is None else changes[subject].object
        is_part = owner and f"{change.object}.".startswith(f"{owner}.") and not is_heading(change)
        parents.append(subject if is_part else None)
        if not is_part:
            subject = at if change.aspect in SUBJECTS and is_heading(change) else None
        last = at
    return parents


def with_parents(changes: Sequence[Change], is_wanted: Callable[[Change], bool]) -> list[Change]:
    """Return those that are wanted, and the rows that they are listed under."""
    parents, kept = parents_of(changes), set[int | None]()
    for at in reversed(range(len(changes))):
        if at in kept or is_wanted(changes[at]):
            kept |= {at, parents[at]}
    return [change for at, change in enumerate(changes) if at in kept]
