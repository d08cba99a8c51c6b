"""From the options of `check` to the change that they name."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ueindex.changes.change import Change
from ueindex.errors import QueryError
from ueindex.project import Project
from ueindex.reporter import Reporter


class Selection(NamedTuple):
    files: Iterable[str | os.PathLike[str]] | None = None
    listed: Iterable[str] | None = None
    staged: bool = False
    since: str | None = None
    pre_commit: bool = False
    allow_empty: bool = False
    commit: str = ""
    """This commit stands in for the working tree."""


def find_change(
    disk: Project, selection: Selection, folder: Path, reporter: Reporter
) -> Change | None:
    """Return None for the whole project. Blobs go below `folder`."""
    files, listed, staged, since, pre_commit, allow_empty, commit = selection
    is_named = files is not None or listed is not None or pre_commit
    if is_named + staged + (since is not None) > 1:
        raise QueryError("Give only one of --staged, --since, --pre-commit and a list of files.")
    if commit and (is_named or staged):
        raise QueryError("--at checks a whole commit. Narrow it with --since, and in no other way.")
    if pre_commit:
        return _of_pre_commit(disk, [os.fspath(file) for file in files or ()], folder)
    if is_named:
        from ueindex.changes.lists import listed_change

        return listed_change(
            disk, files, listed, allow_empty=allow_empty, folder=folder, reporter=reporter
        )
    if not staged and since is None:
        return None
    from ueindex.changes.commits import GitChange
    from ueindex.git import STAGED, WORKING, Repository

    repository = Repository.of(disk)
    if since is None:
        return GitChange(disk, repository, "HEAD", STAGED, folder)
    if commit:
        base = repository.merge_base(since, commit)
        return GitChange(disk, repository, base, commit, folder, as_checkout=True)
    return GitChange(disk, repository, repository.merge_base(since), WORKING, folder)


def _of_pre_commit(disk: Project, paths: list[str], folder: Path) -> Change:
    """pre-commit names a range in the environment, and the rest by its files, never deleted ones.

    Before a commit it names those that are staged, and has put their other edits aside.
    """
    from ueindex.changes.commits import GitChange
    from ueindex.changes.lists import ListedChange
    from ueindex.changes.states import is_within
    from ueindex.git import STAGED, WORKING, Repository

    repository = Repository.of(disk)
    if (start := os.environ.get("PRE_COMMIT_FROM_REF")) is not None:
        end = repository.resolve(os.environ.get("PRE_COMMIT_TO_REF", "HEAD"))
        return GitChange(disk, repository, repository.merge_base(start, end), end, folder)
    named = {disk.file_of(Path.cwd().resolve() / path) for path in paths}
    staged = GitChange(disk, repository, "HEAD", STAGED, folder)
    edited = repository.changes(STAGED, WORKING, untracked_in=())
    is_commit = "GIT_INDEX_FILE" in os.environ  # git sets it for its hooks
    if is_commit or (named <= staged.files.keys() and named.isdisjoint(edited)):
        return staged
    ours = [file for file in named if disk.locate(file) or is_within(disk, file)]
    aliases = [alias for file in named for alias in repository.aliases(file)]
    return ListedChange(disk, repository, dict.fromkeys([*ours, *aliases], "modified"), folder)
