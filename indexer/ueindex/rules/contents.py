"""What a check must see in place of the files on disk."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Final

from ueindex.core import Replaced, Replacer
from ueindex.project import Project
from ueindex.rules.changes import Changes

if TYPE_CHECKING:
    from ueindex.query.session import Session

_FOLDERS_WITH_OTHERS: Final = """
    SELECT DISTINCT regexp_replace(file, '[^/]*$', '') FROM package_rows
    ANTI JOIN read_csv($list, columns = {'path': 'VARCHAR'}, auto_detect = false, header = false,
                       delim = '\t', quote = '', ignore_errors = true) ON path = $prefix || file"""
"""A line that is misread or dropped only adds a folder, and git then has the last word."""


@contextmanager
def judged_contents(
    project: Project, changes: Changes | None, *, is_fresh: bool
) -> Iterator[Replaced | Replacer]:
    """For `Core.ask`. `is_fresh` says that the index will be brought up to date."""
    on_disk: dict[str, Path | None] = {}
    if changes and not is_fresh:
        # The rest of the index may be stale if the user says so, but not what is judged.
        paths = {file: project.root / file for file in changes.packages}
        on_disk = {file: path if path.exists() else None for file, path in paths.items()}
    if not (changes and changes.is_staged and (repository := changes.repository)):
        yield on_disk
        return
    from concurrent.futures import ThreadPoolExecutor
    from tempfile import TemporaryDirectory

    from ueindex.git import STAGED

    def replacer(session: "Session") -> tuple[Project, Replaced]:
        # The index has just walked every folder, so git need only walk those in doubt.
        known = {"list": str(tracked.result()), "prefix": repository.prefix}
        doubtful = [name for (name,) in session.rows(_FOLDERS_WITH_OTHERS, known)]
        return project, on_disk | repository.overlay(STAGED, Path(folder), untracked_in=doubtful)

    with TemporaryDirectory(prefix="ueindex-") as folder, ThreadPoolExecutor(1) as pool:
        tracked = pool.submit(repository.list_tracked, Path(folder))
        yield replacer
