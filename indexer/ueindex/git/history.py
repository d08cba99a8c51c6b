"""Who changed a file."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Final, TypeVar

from ueindex.git.commits import Ends, commits, differences, merge_bases, shallow_edge
from ueindex.git.process import Git
from ueindex.git.repository import Repository
from ueindex.git.tree import RawDifference

_MOST_PATHSPECS: Final = 40  # git tries each on every change; for more, filtering here is quicker
_COMMITS_AT_ONCE: Final = 200
T = TypeVar("T")


def last_committers(
    repository: Repository, files: Collection[str], end: str = "HEAD"
) -> dict[str, str]:
    """Return the author of the last commit to each file, up to `end`.

    Left out are files that were never committed, that are in a submodule, or whose last change is
    beyond the edge of a shallow clone.
    """
    git, fold = repository.git, str.lower if repository.ignores_case else str
    wanted = {fold(repository.real_path_of(file)): file for file in files}
    if not wanted or not git.answer("rev-parse", "--verify", "--quiet", end):
        return {}
    few = len(wanted) <= _MOST_PATHSPECS and not repository.ignores_case
    paths = [path for path in wanted if not path.startswith("../")] if few else []
    found = {}
    for author, changed in edits(git, [end], paths):
        for path in changed:
            if (file := wanted.pop(fold(path), None)) and author is not None:
                found[file] = author
        if not wanted:
            break
    return found


def own_edits(
    result: T, parents: Sequence[T], bases: Sequence[T], changed: Callable[[T, T], Collection[str]]
) -> set[str]:
    """Return what the author of a commit changed. A merge also changes each edit that it drops."""
    differences = [set(changed(parent, result)) for parent in parents]
    own = set.intersection(*differences)
    for parent, differing in zip(parents, differences, strict=True) if bases else ():
        own |= differing.intersection(*(changed(base, parent) for base in bases))
    return own


def edits(
    git: Git, revisions: Sequence[str], paths: Sequence[str] = ()
) -> Iterator[tuple[str | None, set[str]]]:
    """Yield each commit's author and `own_edits`, latest first. A clone may lack the author."""
    is_shallow, pending = bool(shallow_edge(git)), commits(git, revisions, paths)
    while batch := list(islice(pending, _COMMITS_AT_ONCE)):
        graph = list(zip(batch, merge_bases(git, [each.parents for each in batch]), strict=True))
        pairs = [(old, commit.name) for commit in batch for old in commit.parents or [""]]
        pairs += [
            (base, old) for commit, bases in graph for old in commit.parents for base in bases
        ]
        changed = partial(_paths_between, differences(git, pairs, paths))
        for (name, olds, _, author, _), bases in graph:
            yield (
                None if is_shallow and not olds else author,
                own_edits(name, olds or [""], bases, changed),
            )
            if is_shallow and len(olds) > 1 and not bases:
                yield None, {path for old in olds for path in changed(old, name)}


def _paths_between(found: Mapping[Ends, list[RawDifference]], old: str, new: str) -> list[str]:
    return [each.path for each in found[old, new]]
