"""What two sides did to a package since their base, and whether one holds all that the other did.

Advice to take a side discards the other, so it is given only with proof. Whatever is not decoded
counts as an edit too.
"""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Final, NamedTuple

from ueindex.diff.changes import NOISE, UNREADABLE, Change, change_of, is_heading, parents_of
from ueindex.diff.packages import (
    SAVED_AGAIN,
    UNEXPLAINED,
    Decode,
    Decoded,
    changed_noise,
    compare_versions,
    contents_of,
    decoded,
)
from ueindex.diff.stored_bytes import StoredBytes
from ueindex.diff.values import ORDER
from ueindex.diff.versions import Version
from ueindex.outline.noise import Rank

SIDES: Final = ("ours", "theirs")
BOTH: Final = "both"
CLASH: Final = "clash"
LAYOUT: Final = "layout"
NO_CHANGE: Final = "no change"
_NO_EDITS: Final = ("package", "size", "engine", "status", "unread", NOISE)
_COUNTS: Final = ("BlueprintComponents", "NativeComponents", "NumReplicatedProperties")
"""Tags that only count what other rows tell."""

_Name = tuple[str, str, str, str]


class Side(NamedTuple):
    version: Version | None
    changes: list[Change]
    overlaps: list[str | None]
    """A change has `BOTH` if the other side made it too, or `CLASH` if that made another."""

    @property
    def own(self) -> int:
        """Return how many edits would be lost with it."""
        pairs = zip(self.changes, self.overlaps, strict=True)
        return sum(is_edit(change) and overlap != BOTH for change, overlap in pairs)


class ThreeWay(NamedTuple):
    base: Version | None
    sides: tuple[Side, Side]
    superset: str | None
    """The side that is proven to hold all that the other did."""


def is_edit(change: Change) -> bool:
    is_count = change.aspect == "tag" and change.key in _COUNTS
    return not (change.aspect in _NO_EDITS or is_count or is_heading(change))


def _name(change: Change) -> _Name:
    return change.aspect, change.object.lower(), change.key.lower(), change.id


def _counted(changes: Iterable[Change]) -> Counter[object]:
    return Counter((_name(each), each.old, each.new) for each in changes)


class _Edits:
    def __init__(self, old: Version | None, new: Version | None, decode: Decode) -> None:
        self.changes = compare_versions(old, new, False, decode) if old or new else []
        if old and new and old.package != new.package and self.changes:
            self.changes.append(change_of("asset", "", "package", (old.package, new.package)))
        self.changes += () if old else contents_of(old, new)
        self.is_readable = not any(each.aspect == "status" for each in self.changes)
        self.came_or_went = not (old and new)
        """The package came or went."""
        self.unseen: set[tuple[str, object]] = set()
        """Each object or part that may differ in what no row tells, with what that is."""
        said = self.changes[0].text if self.changes else SAVED_AGAIN
        self.is_unexplained = said == UNEXPLAINED
        if old and new and self.is_readable and said != SAVED_AGAIN:
            self._look_closer(*decoded(old, new, decode))
        self.edits = list(filter(is_edit, self.changes))
        self.is_nothing = said == SAVED_AGAIN and not self.edits
        self.names = set(map(_name, self.edits))

    def _look_closer(self, old: Decoded, new: Decoded) -> None:
        moved = {
            key for rank, _, key in changed_noise(old.objects, new.objects) if rank is Rank.LAYOUT
        }
        stored = StoredBytes(old.stored, new.stored)
        unproven = stored.unproven()
        self.unseen = {*((LAYOUT, key) for key in moved), *(("data", key) for key in unproven)}
        self.unseen.update(("value", path) for path in stored.differing_values())
        told = {each.object for each in self.changes if each.aspect in ("data", "unread")}
        shown = {place for place in unproven.values() if place and place[0] not in told}
        self.changes += (Change("data", *place, "changed") for place in sorted(shown))
        self.changes += [Change(LAYOUT, "", "nodes", "changed")] * bool(moved)


def _holds(of_superset: _Edits, of_other: _Edits, between: _Edits) -> bool:
    """`between` goes from the other side to the keeper."""
    if between.is_nothing or of_other.is_nothing:
        return True
    every = of_superset, of_other, between
    if any(each.came_or_went or each.is_unexplained or not each.is_readable for each in every):
        return False
    if any(change.key.startswith(UNREADABLE) for each in every for change in each.changes):
        return False
    edits = [each for each in of_other.edits if each.aspect != LAYOUT]
    # A line that lies elsewhere in the keeper shows as a move of its neighbours.
    graphs = {each.object for each in edits if each.id}
    further = (c for c in between.edits if (c.id and c.object in graphs) or _is_order(c))
    gone = _removed(between.edits)
    return (
        _counted([*edits, *further]) <= _counted(of_superset.edits)
        and all(gone.isdisjoint(_within(_path(each))) for each in edits)
        and between.names.isdisjoint(map(_name, edits))
        and between.unseen.isdisjoint(of_other.unseen)
    )


def _is_order(change: Change) -> bool:
    return change.key.endswith(ORDER)


def _path(change: Change) -> str:
    return f"{change.object}.{change.key}".lower().replace("[", ".").strip(".") + "."


def _removed(edits: Iterable[Change]) -> set[str]:
    """Return the objects and values that went, with all that is in them."""
    return {_path(each) for each in edits if each.edit == "removed" and not each.id} - {"."}


def _within(path: str) -> list[str]:
    return [path[: at + 1] for at, letter in enumerate(path) if letter == "."]


def _overlaps(own: _Edits, other: _Edits, between: _Edits, is_deleted: bool) -> list[str | None]:
    """`is_deleted` is of the other side."""
    theirs, gone = _counted(other.edits), _removed(other.edits) - _removed(own.edits)
    # To set a value back to its default is to remove it, and that is an edit of its object too.
    kept = (each for each in other.edits if each.edit != "removed" or not each.implied)
    touched = {part for each in kept for part in _within(_path(each))}
    moved = {each for each in own.unseen & other.unseen & between.unseen if each[0] == LAYOUT}
    lines = [each for each in between.edits if each.id and each.aspect != "property"]
    places = Counter((each.object, each.id) for each in lines)
    reordered = {c.object for c in lines if places[c.object, c.id] > 1 or c.old == c.new}
    orders = (c for c in between.edits if _is_order(c) and _name(c) not in own.names | other.names)
    shuffled = {name for each in orders for name in (each.old or "").lower().split(", ")}

    def overlap(change: Change) -> str | None:
        if change.aspect == LAYOUT:
            return CLASH if moved or is_deleted else None
        if (is_deleted and not own.came_or_went) or not gone.isdisjoint(_within(_path(change))):
            return CLASH
        if (_name(change), change.old, change.new) in theirs and _name(change) not in between.names:
            name = _path(change).rstrip("].").rpartition(".")[2]
            is_elsewhere = change.edit == "added" and name in shuffled
            return CLASH if is_elsewhere or (change.id and change.object in reordered) else BOTH
        is_needed = not touched.isdisjoint(_removed([change]))
        return CLASH if is_needed or _name(change) in other.names else None

    found = [{overlap(each)} if is_edit(each) else set() for each in own.changes]
    for at, parent in reversed(list(enumerate(parents_of(own.changes)))):
        if parent is not None:
            found[parent] |= found[at]
    return [CLASH if CLASH in each else BOTH if each == {BOTH} else None for each in found]


def compare_three(base: Version | None, ours: Version | None, theirs: Version | None) -> ThreeWay:
    decode = lru_cache(None)(Decoded)
    first, second = _Edits(base, ours, decode), _Edits(base, theirs, decode)
    towards_ours, towards_theirs = _Edits(theirs, ours, decode), _Edits(ours, theirs, decode)
    superset = None
    # With one version alone, the conflict is about where the file belongs.
    if sum(each is not None for each in (base, ours, theirs)) > 1:
        holds = _holds(first, second, towards_ours), _holds(second, first, towards_theirs)
        readable = (not (each and each.problem) for each in (ours, theirs))
        superset = next(
            (s for s, *both in zip(SIDES, holds, readable, strict=True) if all(both)), None
        )

    def side(version: Version | None, own: _Edits, other: _Edits, between: _Edits) -> Side:
        unchanged = [Change("package", "", "", NO_CHANGE)]
        is_deleted = bool(base) and other.came_or_went
        return Side(
            version, own.changes or unchanged, _overlaps(own, other, between, is_deleted) or [None]
        )

    sides = side(ours, first, second, towards_ours), side(theirs, second, first, towards_theirs)
    return ThreeWay(base, sides, superset)
