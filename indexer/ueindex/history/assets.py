"""The log of a whole asset, or of one actor: what to follow, and what a commit did to it."""

import posixpath
import re
from collections.abc import Collection, Sequence
from functools import cache
from typing import Final, NamedTuple

from ueindex.diff.changes import Change
from ueindex.diff.packages import summary_of
from ueindex.diff.versions import Version
from ueindex.git.commits import Ends
from ueindex.git.tree import RawDifference
from ueindex.history.blobs import Blob, Blobs, Compared, Pair, gap
from ueindex.history.moves import find_move, pair_up
from ueindex.history.values import Traced

_KINDS: Final = ("__ExternalActors__", "__ExternalObjects__")
_INJECTED: Final = ("ContentBundle", "EDL")
"""Where a plugin keeps the actors that it adds to another's map."""
_MAP: Final = re.compile(r"(.*/Content)/(.*)\.umap", re.IGNORECASE)


class Place(NamedTuple):
    path: str
    """Git's name for the file."""
    actor: str = ""
    """This is the label of an actor in that map."""


class Trail(NamedTuple):
    """What is followed at one commit."""

    place: Place
    paths: frozenset[str]
    """The files and folders in which a change may matter."""
    value: Traced | None = None


class Step(NamedTuple):
    """This leads from a commit to one of its parents."""

    start: Place
    trail: Trail
    pairs: Sequence[Pair] = ()
    """The packages that changed. They are compared only if they are to be told."""
    found: Sequence[Compared] = ()

    def without(self, pairs: Collection[Pair]) -> "Step":
        return self._replace(pairs=[pair for pair in self.pairs if pair not in pairs])


class AssetLog:
    def __init__(self, blobs: Blobs) -> None:
        self.blobs, self._external = blobs, cache(self._external_files)

    def start(self, place: Place, commit: str) -> Trail:
        return Trail(place, frozenset([place.path, *self._external(place)[0]]))

    def _external_files(self, place: Place) -> tuple[list[str], re.Pattern[str]]:
        """Return the folders of a map's external actors, and a test for their files."""
        project, path_of = self.blobs.project, self.blobs.repository.real_path_of
        located, usual = (
            project.locate(self.blobs.named(place.path)[1]),
            _MAP.match(f"/{place.path}"),
        )
        if place.actor or not place.path.lower().endswith(".umap") or not (located or usual):
            return [], re.compile("(?!)")
        if located:
            home, inner = path_of(located[0].prefix), located[1].rpartition(".")[0]
        else:
            assert usual
            home, inner = usual[1][1:], usual[2]
        own = [posixpath.normpath(f"{home}/{kind}/{inner}") for kind in _KINDS]
        places = (f"{m.prefix}{k}/{i}" for m in project.mounts for k in _KINDS for i in _INJECTED)
        injected = [
            path_of(each) for each in places if project.files.is_folder(project.root / each)
        ]
        starts = [*map(re.escape, own)]
        starts += (f"{re.escape(each)}/[^/]+/(?:[^/]+/)?{re.escape(inner)}" for each in injected)
        test = rf"(?:{'|'.join(starts)})/[^/]+/[^/]+/[^/]+\.uasset"
        return [*own, *injected], re.compile(test, re.IGNORECASE)

    def own_pairs(self, path: str, entries: Sequence[RawDifference]) -> list[Pair]:
        """A file has more than one pair only if its name changed in letter case."""
        own = (each for each in entries if each.path.lower() == path.lower())
        return [pair for pair in map(self.blobs.pair_of, own) if any(pair)]

    def _actors(self, places: Collection[Place], entries: Sequence[RawDifference]) -> list[Pair]:
        tests = [self._external(place)[1].fullmatch for place in places]
        return [self.blobs.pair_of(e) for e in entries if any(test(e.path) for test in tests)]

    def expected_pairs(
        self, trail: Trail, entries: Sequence[RawDifference], is_merge: bool
    ) -> list[Pair]:
        """Return the pairs that will be compared, as far as that can be told beforehand."""
        actors = [] if is_merge else self._actors([trail.place], entries)
        return [*self.own_pairs(trail.place.path, entries), *actors]

    def back(self, trail: Trail, ends: Ends, entries: Sequence[RawDifference]) -> Step:
        place, start, found = trail.place, trail.place, list[Compared]()
        if not entries:
            return Step(start, trail)
        pairs = []
        for pair in pair_up(self.blobs, self.own_pairs(place.path, entries)).pairs:
            move = self._move(pair, ends)
            if isinstance(move, Blob):
                found.append(self.gap(trail, _may_have_moved(move)))
            pairs.append(pair := move if isinstance(move, Pair) else pair)
            if pair.old and pair.new and pair.new.path.lower() == start.path.lower():
                place = Place(pair.old.path, place.actor and self._former_label(pair, place.actor))
        if place.path.lower() != start.path.lower() and self._external(place)[0]:
            entries = [
                *entries,
                *sorted(self.blobs.changed_in(ends, self._external(place)[0], entries)),
            ]
        actors = self._actors({start, place}, entries)
        pairs += (pair for pair in actors if None not in pair)
        pairs += pair_up(self.blobs, [pair for pair in actors if None in pair]).pairs
        if place != start:
            trail = AssetLog.start(self, place, ends[0])._replace(value=trail.value)
        return Step(start, trail, pairs, found)

    def _move(self, pair: Pair, ends: Ends) -> Pair | Blob | None:
        if None not in pair:
            old, new, *_ = self.blobs.compared([pair])[0]
            was, now = (bool(each and each.destination) for each in (old, new))
            if was == now:
                return None
            pair = pair._replace(old=None) if was else pair  # it is back where it once was
        return find_move(self.blobs, ends, pair)

    def _former_label(self, pair: Pair, label: str) -> str:
        changes = self.blobs.compared([pair])[0].changes
        labels = (c.old for c in changes if c.key == "ActorLabel" and c.new == label)
        return next(labels, None) or label

    def changes_in(self, step: Step) -> list[Compared]:
        found = [each for each in self.blobs.compared(step.pairs) if each.changes]
        if label := step.start.actor:
            found = [part for each in found if (part := _of_actor(each, label))]
        return [*found, *step.found]

    def gap(self, trail: Trail, problem: str) -> Compared:
        return gap(Version(*self.blobs.named(trail.place.path)), problem)


def _may_have_moved(blob: Blob) -> str:
    return f"It may have moved here from {blob.package}, which cannot be read at that commit."


def is_of_actor(change: Change, label: str) -> bool:
    """Where two actors have one label, a name follows it in brackets."""
    name, label = change.object.lower(), label.lower()
    return name == label or name.startswith((f"{label}.", f"{label} ("))


def _of_actor(found: Compared, label: str) -> Compared | None:
    if found.is_gap:
        return found
    head, *details = found.changes
    own = [each for each in details if is_of_actor(each, label)]
    head = head._replace(text=summary_of(own, is_one_actor=True))
    return found._replace(changes=[head, *own]) if own else None
