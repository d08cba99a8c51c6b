"""What a check must see in place of the files on disk."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from ueindex.core import Replaced, Replacer
from ueindex.project import Project
from ueindex.rules.changes import Changes

if TYPE_CHECKING:
    from ueindex.git import Repository
    from ueindex.query.session import Session


@contextmanager
def judged_contents(
    project: Project, changes: Changes | None, *, is_fresh: bool, rewrites_baseline: bool
) -> Iterator[Replaced | Replacer]:
    """For `Core.ask`. `is_fresh` says that the index will be brought up to date."""
    paths = {file: project.root / file for file in (changes.packages if changes else ())}
    present = {file: path if path.exists() else None for file, path in paths.items()}
    # The rest of the index may be stale if the user says so, but not what is judged.
    on_disk = {} if is_fresh else present
    needs_all = rewrites_baseline or bool(changes and changes.deletes) or None in present.values()
    staged = changes if changes and changes.is_staged else None
    if not (repository := _repository(project, changes) if staged or needs_all else None):
        yield on_disk
        return
    from concurrent.futures import ThreadPoolExecutor
    from tempfile import TemporaryDirectory

    from ueindex.rules.tracked import TrackedContents

    def replacer(session: "Session") -> tuple[Project, Replaced]:
        if staged and listing:
            judged, replaced = tracked.as_staged(session, staged, listing.result())
        else:
            judged, replaced = tracked.beyond_the_disk()
        return judged, {**on_disk, **replaced}

    with TemporaryDirectory(prefix="ueindex-") as folder, ThreadPoolExecutor(1) as pool:
        tracked = TrackedContents(project, repository, Path(folder), needs_all=needs_all)
        listing = pool.submit(repository.list_tracked, Path(folder)) if staged else None
        yield replacer


def _repository(project: Project, changes: Changes | None) -> "Repository | None":
    from ueindex.git import GitError, Repository

    try:
        return (changes and changes.repository) or Repository.of(project)
    except GitError:
        return None
