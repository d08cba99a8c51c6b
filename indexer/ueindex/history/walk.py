"""Goes back through the commits, each with what its children say is to be followed there."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Final

from ueindex.diff.changes import Change, is_heading, with_parents
from ueindex.diff.packages import has_edits, summary_of
from ueindex.git import GitError
from ueindex.git.commits import (
    Commit,
    Ends,
    commits,
    differences,
    had_parents,
    merge_bases,
    shallow_edge,
)
from ueindex.git.tree import RawDifference
from ueindex.history.assets import AssetLog, Place, Step
from ueindex.history.blobs import Compared

Changed = dict[Ends, list[RawDifference]]

_FIRST_BATCH, _LARGEST_BATCH = 16, 2048
_FIRST_PAIRS, _MOST_PAIRS = 12, 240
"""How many comparisons are begun at once. The first answers then come soon."""
_MERGED: Final = "merged"
_SHALLOW: Final = "This clone is shallow, and lacks what came before. Run: git fetch --unshallow"
_NO_TREES: Final = (
    "This clone lacks the folders of what came before, and ueindex never fetches. "
    "Use a clone made without --filter=tree."
)


class Walk:
    def __init__(self, log: AssetLog, places: Mapping[str, Place], is_silent: bool = False) -> None:
        """`places` are by commit. If it `is_silent`, it only follows them."""
        self._log, self._git, self._is_silent = log, log.blobs.repository.git, is_silent
        self.trails = {end: {place: log.start(place, end)} for end, place in places.items()}
        """These belong to the commits that are yet to come."""
        self._edge = shallow_edge(self._git)
        self._bases: dict[Ends, str] = {}
        self._pairs_at_once = _FIRST_PAIRS

    def entries(self, revisions: Sequence[str]) -> Iterator[tuple[Commit, list[Compared]]]:
        """Yield each commit that changed anything that is followed."""
        pending, size, batch = commits(self._git, revisions), _FIRST_BATCH, list[Commit]()
        while self.trails and (batch := batch + list(islice(pending, max(size - len(batch), 0)))):
            paths = {p for each in self.trails.values() for t in each.values() for p in t.paths}
            try:
                changed = self._changes(batch[:size], paths)
            except GitError:
                if not self._log.blobs.repository.is_partial:
                    raise
                if size == 1:
                    yield batch[0], self._gaps(batch[0], _NO_TREES)
                    return
                size //= 2
                continue
            done = begun = 0
            for commit in batch[:size]:
                if any(t.paths - paths for t in self.trails.get(commit.name, {}).values()):
                    size = _FIRST_BATCH
                    break
                if done == begun:
                    begun += self._begin(batch[done:size], changed)
                done += 1
                if found := self._visit(commit, changed):
                    yield commit, found
            else:
                size = min(size * 4, _LARGEST_BATCH)
            del batch[:done]

    def _changes(self, batch: list[Commit], paths: set[str]) -> Changed:
        """Find what differs from each parent and, for a merge, on its lines since they parted."""
        changed = differences(self._git, [*chain.from_iterable(map(_steps, batch))], paths)
        merges = (c for c in batch if c.parents[1:] and any(changed[e] for e in _steps(c)))
        sides = [(a, b) for c in merges for a in c.parents for b in c.parents if a < b]
        for (a, b), bases in zip(sides, merge_bases(self._git, sides), strict=True):
            self._bases[a, b] = self._bases[b, a] = "".join(bases[:1])
        since = {(self._bases[each], tip) for each in sides for tip in each}
        return changed | differences(self._git, list(since), paths)

    def _begin(self, batch: list[Commit], changed: Changed) -> int:
        """Has the first commits' files compared. Returns how many commits that covers."""
        trails = {trail.place: trail for each in self.trails.values() for trail in each.values()}
        pairs, count = [], 0
        for commit in batch:
            count += 1
            for ends in _steps(commit):
                for trail in trails.values() if changed[ends] else ():
                    pairs += self._log.expected_pairs(
                        trail, changed[ends], bool(commit.parents[1:])
                    )
            if len(pairs) >= self._pairs_at_once:
                self._pairs_at_once = min(self._pairs_at_once * 4, _MOST_PAIRS)
                break
        self._log.blobs.start(pairs)
        return count

    def _gaps(self, commit: Commit, problem: str) -> list[Compared]:
        trails = self.trails.pop(commit.name, None) or next(iter(self.trails.values()), {})
        return [self._log.gap(trail, problem) for trail in islice(trails.values(), 1)]

    def _visit(self, commit: Commit, changed: Changed) -> list[Compared]:
        if commit.name in self._edge and had_parents(self._git, commit.name):
            return self._gaps(commit, _SHALLOW)
        found = list[Compared]()
        for trail in self.trails.pop(commit.name, {}).values():
            steps = {ends[0]: self._log.back(trail, ends, changed[ends]) for ends in _steps(commit)}
            for parent, step in steps.items():
                if parent:
                    self.trails.setdefault(parent, {}).setdefault(step.trail.place, step.trail)
                if (step.pairs or step.found) and not self._is_silent:
                    found += _not_in(self._own(parent, steps, changed), found, "")
        return found

    def _own(self, parent: str, steps: dict[str, Step], changed: Changed) -> list[Compared]:
        """A merge did what none of the lines that it brings in did, such as to undo an edit."""
        step, others = steps[parent], list[Step]()
        for other in steps.keys() - {parent}:
            ends = self._bases.get((parent, other), ""), other
            others.append(self._log.back(steps[other].trail, ends, changed.get(ends, ())))
        own = self._log.changes_in(step.without({pair for each in others for pair in each.pairs}))
        if not (own and others):
            return own
        brought = (self._log.changes_in(each.without(set(step.pairs))) for each in others)
        return _not_in(own, [*chain.from_iterable(brought)], _MERGED)


def _steps(commit: Commit) -> list[Ends]:
    return [(parent, commit.name) for parent in commit.parents or [""]]


def _package(found: Compared) -> str | None:
    version = found.new or found.old
    return version and version.package


def _not_in(own: list[Compared], others: list[Compared], otherwise: str) -> list[Compared]:
    """Drop the changes that the others have. A package with none left is called `otherwise`."""
    changes_in = defaultdict[str | None, set[Change]](set)
    for each in others:
        changes_in[_package(each)].update(change._replace(text="") for change in each.changes)
    left = []
    for each in own:
        known, (head, *_) = changes_in[_package(each)], each.changes
        if not known or (each.is_gap and otherwise):
            left.append(each)
            continue
        # Two rows that have no values may be about different bytes.
        rest = with_parents(
            each.changes,
            lambda c, known=known: (
                c.aspect not in ("package", "size")  # type: ignore[misc]
                and not is_heading(c)
                and (c._replace(text="") not in known or bool(otherwise and c.old is c.new))
            ),
        )
        if head.aspect != "package":
            left += [each._replace(changes=rest)] * bool(rest)
        elif otherwise or has_edits(rest) or head._replace(text="") not in known:
            said = summary_of(rest) or (otherwise if head.edit == "changed" else "")
            left.append(each._replace(changes=[head._replace(text=said), *rest]))
    return left
