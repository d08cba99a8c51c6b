"""Compares versions of packages that git has, each pair once, and many at a time."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import cache, lru_cache
from pathlib import Path
from typing import Final, NamedTuple

from ueindex.diff.changes import NOT_COMPARABLE, Change
from ueindex.diff.comparison import mounts_named
from ueindex.diff.packages import Decoded, compare_versions, contents_of
from ueindex.diff.versions import Version, versions_of
from ueindex.files import scratch_folder
from ueindex.git import Repository
from ueindex.git.commits import Ends, differences
from ueindex.git.tree import RawDifference
from ueindex.history.cache import Cache
from ueindex.project import Project
from ueindex.project.state import Lacking
from ueindex.workers import Pool

_IN_CONTENT: Final = re.compile(r"(?:.*/Plugins/(?:.*/)?([^/]+)|.*)/Content/(.*)\.", re.IGNORECASE)
_PAIRS_PER_TASK: Final = 12
"""One version is in two pairs, and is decoded once if they are in one task."""
_PAIRS_PER_WORKER: Final = 40


class Blob(NamedTuple):
    package: str
    file: str
    path: str
    """Git's name for the file."""
    name: str


class Pair(NamedTuple):
    old: Blob | None
    new: Blob | None


class Compared(NamedTuple):
    old: Version | None
    new: Version | None
    changes: list[Change]
    mounts: set[str] = set()  # noqa: RUF012
    """The package refers to these, and no path in them is masked."""

    @property
    def is_gap(self) -> bool:
        return any(each.aspect == "status" for each in self.changes)


Contents = dict[Blob, Path | Lacking]
_Task = tuple[list[Pair], Contents, bool]


class Blobs:
    def __init__(
        self,
        project: Project,
        repository: Repository,
        kept: Cache,
        pool: Pool,
        with_contents: bool,
    ) -> None:
        """With `with_contents`, a package that came or went has a row for all that it holds."""
        self.project, self.repository, self.kept = project, repository, kept
        self._pool, self._with_contents = pool, with_contents
        self.named = cache(self._named)
        self._known: dict[Pair, Compared] = {}
        self._awaited: set[Pair] = set()
        self._results: Iterator[list[tuple[Pair, Compared]]] = iter(())
        self._scratch, self._count = ExitStack(), 0

    def close(self) -> None:
        self._scratch.close()

    def _named(self, path: str) -> tuple[str, str]:
        """Its package and its file. A folder that is mounted no longer is named as is usual."""
        file = self.repository.file_of(path)
        usual = _IN_CONTENT.match(f"/{path}")
        former = f"/{usual[1] or 'Game'}/{usual[2]}" if usual else f"/File/{Path(path).stem}"
        return self.project.package_of(file) or former, file

    def pair_of(self, entry: RawDifference) -> Pair:
        package, file = self.named(entry.path)
        sides = (each.name if each.is_file else None for each in (entry.old, entry.new))
        return Pair._make(Blob(package, file, entry.path, n) if n else None for n in sides)

    def changed_in(
        self, ends: Ends, paths: Sequence[str], known: Sequence[RawDifference]
    ) -> set[RawDifference]:
        return set(differences(self.repository.git, [ends], paths)[ends]).difference(known)

    def unpack(self, blobs: Iterable[Blob], folder: Path) -> Contents:
        """Never write to a path: it may be in the LFS store."""
        blobs = set(blobs)
        written = self.repository.write_objects({each.name for each in blobs}, folder)
        return {each: written[each.name] for each in blobs}

    def start(self, pairs: Iterable[Pair]) -> None:
        """Begin to compare those that will be asked for next."""
        for results in self._results:
            self._keep(results)
        self._scratch.close()
        self.kept.save()
        self._known.clear()
        new = [pair for pair in dict.fromkeys(pairs) if not self._recall(pair)]
        if not new:
            return
        folder = self._scratch.enter_context(scratch_folder())
        contents = self.unpack(_blobs_of(new), folder)
        self._count += len(new)
        self._pool.grow(self._count // _PAIRS_PER_WORKER)
        parts = (new[at : at + _PAIRS_PER_TASK] for at in range(0, len(new), _PAIRS_PER_TASK))
        tasks = [(p, {b: contents[b] for b in _blobs_of(p)}, self._with_contents) for p in parts]
        self._awaited, self._results = set(new), iter(self._pool.run(_compare, tasks))

    def compared(self, pairs: Sequence[Pair]) -> list[Compared]:
        if any(pair not in self._awaited and not self._recall(pair) for pair in pairs):
            for results in self._results:
                self._keep(results)
            known = self._known.copy()
            self.start(pair for pair in pairs if pair not in known)
            self._known |= known
        while not self._awaited.isdisjoint(pairs):
            self._keep(next(self._results))
        return [self._known[pair] for pair in pairs]

    def _recall(self, pair: Pair) -> bool:
        if pair not in self._known and (found := self.kept.get(self._key(pair), Compared)):
            self._known[pair] = found
        return pair in self._known

    def _key(self, pair: Pair) -> object:
        return pair, self._with_contents and None in pair

    def _keep(self, results: list[tuple[Pair, Compared]]) -> None:
        for pair, found in results:
            self._known[pair] = found
            self._awaited.discard(pair)
            if not found.is_gap:  # a fetch may fill it
                self.kept.put(self._key(pair), found)


def _blobs_of(pairs: Iterable[Pair]) -> list[Blob]:
    return [blob for pair in pairs for blob in pair if blob]


def read_versions(contents: Contents) -> dict[Blob, Version]:
    blobs = sorted(contents, key=lambda blob: isinstance(contents[blob], Path))
    found = versions_of([(blob.package, blob.file, contents[blob]) for blob in blobs])
    return dict(zip(blobs, found, strict=True))


def _compare(task: _Task) -> list[tuple[Pair, Compared]]:
    pairs, contents, with_contents = task
    versions, decode = read_versions(contents), lru_cache(3)(Decoded)
    results = []
    for pair in pairs:
        old, new = (versions[blob] if blob else None for blob in pair)
        has_moved = bool(old and new and old.package != new.package)
        changes = compare_versions(old, new, has_moved, decode)
        changes += contents_of(old, new) if with_contents and None in pair else ()
        sides = [each and each._replace(facts="[]", path=None) for each in (old, new)]
        results.append((pair, Compared(sides[0], sides[1], changes, mounts_named([old, new]))))
    return results


def gap(about: Version, problem: str) -> Compared:
    """Return what cannot be told, in the rows that `diff` has for it."""
    changes = [
        Change("package", "", "", NOT_COMPARABLE, about.package, about.package, text=problem),
        Change("status", "", "", NOT_COMPARABLE, old=problem),
    ]
    return Compared(about, about, changes)
