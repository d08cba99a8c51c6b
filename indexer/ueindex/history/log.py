"""`log`: from its arguments to its rows."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from datetime import UTC, datetime
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, Final

import pyarrow as pa

from ueindex.diff import comparison
from ueindex.errors import QueryError
from ueindex.export.publishing import own_folders
from ueindex.git import Repository
from ueindex.git.commits import Commit
from ueindex.history.assets import AssetLog, Place
from ueindex.history.blobs import Blobs, Compared
from ueindex.history.cache import Cache
from ueindex.history.naming import resolve
from ueindex.history.walk import Walk
from ueindex.reporter import Silence
from ueindex.user_names import Mask
from ueindex.workers import Pool
from ueindex.workspace import Workspace

Row = dict[str, Any]

# With an offset for its zone, a time needs no database of zones, which Windows lacks.
_OF_COMMIT: Final = {"commit": pa.string(), "time": pa.timestamp("s", "+00:00")}
SCHEMA: Final = pa.schema(
    [*_OF_COMMIT.items(), ("author", pa.string()), ("subject", pa.string()), *comparison.SCHEMA]
)
_LAST_TIME: Final = 2**34
"""A commit may state any time, and Windows converts none beyond the year 3000."""
_TEXTS: Final = ("old", "new", "text", "key", "subject")


def log(
    workspace: Workspace,
    asset: str,
    key: str,
    revisions: str | None,
    limit: int | None,
    keep_user_names: bool,
) -> Iterator[list[Row]]:
    """Yield the rows of each commit, the latest first."""
    if limit is not None and limit < 0:
        raise QueryError(f"The limit is {limit}. Give 0 or more.")
    disk, notice = workspace.reload_disk(), workspace.reporter.notice
    repository = Repository.of(disk)
    end = workspace.commit or "HEAD"
    file, actor, key = resolve(
        workspace, repository, _commit_if_any(repository, end), asset, key.strip()
    )
    if repository.real_path_of(file).startswith("../"):
        raise QueryError(f"{file}: It lies outside the repository, so git has no history of it.")
    while module := repository.submodule_of(file):
        end = (end != "HEAD" and repository.object_at(end, module)) or "HEAD"
        repository = repository.inside(module)
        notice(f"These are the commits of the submodule {repository.git.top}.")
    tips, excluded = _range(repository, revisions, end)
    place = Place(repository.real_path_of(file), actor)

    kept = Cache(Path(f"{workspace.path}.ueindex-log"))
    with (
        closing(kept),
        Pool(workspace.jobs) as pool,
        closing(Blobs(disk, repository, kept, pool, bool(key or actor))) as blobs,
    ):
        follower = AssetLog(blobs)
        places = {tip: _place_at(follower, place, end, tip) for tip in tips}
        if key:
            from ueindex.history.keys import KeyLog
            from ueindex.history.values import Tracer

            follower = KeyLog(blobs, Tracer(workspace, repository, kept, key), key)
        walk, is_empty = Walk(follower, places), limit != 0
        values = [trail.value for each in walk.trails.values() for trail in each.values()]
        shown = _RowMaker(workspace, keep_user_names)
        for commit, found in islice(walk.entries([*tips, *excluded]), limit):
            is_empty = False
            yield shown.rows(commit, found)
    if is_empty and key and not any(each and each.is_known for each in values):
        said = f"Found no value of {asset} named {key}"
        if not (excluded or any(each and each.found for each in values)):
            raise QueryError(f"{said}. ueindex show --all has the names. A range is written A..B.")
        notice(f"{said} in these commits. No default of it is known.")
    elif is_empty and not excluded:
        notice(f"{file} has not been committed under this name.")


def _commit_if_any(repository: Repository, revision: str) -> list[str]:
    """Its commit, unless it is a branch that has none yet."""
    commit = repository.resolve(revision)
    return [] if commit == repository.empty else [commit]


def _range(repository: Repository, text: str | None, end: str) -> tuple[list[str], list[str]]:
    """Return the commits to start from, and those to stop at as git writes them."""
    left, dots, right = (text or end).partition("..." if "..." in (text or "") else "..")
    if not dots:
        return _commit_if_any(repository, left), []
    first, last = _commit_if_any(repository, left or end), _commit_if_any(repository, right or end)
    if dots == "..":
        return last, [f"^{each}" for each in first]
    bases = repository.git.answer("merge-base", "--all", *first, *last) or ""
    return list(dict.fromkeys([*first, *last])), [f"^{each}" for each in bases.split()]


def _place_at(follower: AssetLog, place: Place, end: str, tip: str) -> Place:
    """The user names it as it is now, and it may have moved since a range's end."""
    repository = follower.blobs.repository
    now = _commit_if_any(repository, end)
    base = now and tip not in now and repository.git.answer("merge-base", tip, *now)
    if not base or (not place.actor and repository.object_at(tip, place.path) and base != tip):
        return place
    walk = Walk(follower, {now[0]: place}, is_silent=True)
    for _ in walk.entries([*now, f"^{base}"]):
        pass
    places = walk.trails.get(base, {})
    return next((each for each in places if repository.object_at(base, each.path)), place)


class _RowMaker:
    def __init__(self, workspace: Workspace, keep_user_names: bool) -> None:
        self._workspace, self._keeps = workspace, keep_user_names
        folders = own_folders(workspace.disk)
        self._mask: Callable[[frozenset[str]], Mask] = cache(lambda more: Mask([*folders, *more]))
        self._names: Mapping[str, str] | None = None

    def rows(self, commit: Commit, found: list[Compared]) -> list[Row]:
        time = datetime.fromtimestamp(min(commit.time, _LAST_TIME), UTC)
        about = {"commit": commit.name, "time": time, "author": commit.author}
        about["subject"] = commit.subject
        rows = []
        for old, new, changes, mounts in found:
            change = changes[0].edit if changes[0].aspect == "package" else "changed"
            mask = self._mask(frozenset(mounts))
            for row in comparison.rows_of(old, new, changes):
                rows.append(row := about | row | {"change": change})
                row.update({name: self._text(row[name], mask) for name in _TEXTS})
        return rows

    def _text(self, text: Any, mask: Mask) -> Any:
        if text and "::NewEnumerator" in text:
            from ueindex.values.display_names import STORED_VALUE, display_names

            if self._names is None:
                self._names = self._workspace.ask(display_names, reporter=Silence())
            names = self._names
            text = STORED_VALUE.sub(lambda found: names.get(found[0], found[0]), text)
        return mask.text(text) if text and not self._keeps and mask.hides(text) else text
