"""What a check must see in place of the files on disk."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from ueindex.project import Project
from ueindex.rules.changes import Changes

Replaced = Mapping[str, Path | None]


@contextmanager
def judged_contents(
    project: Project, changes: Changes | None, *, is_fresh: bool
) -> Iterator[Replaced]:
    """For `Core.ask`. `is_fresh` says that the index will be brought up to date."""
    on_disk: dict[str, Path | None] = {}
    if changes and not is_fresh:
        # The rest of the index may be stale if the user says so, but not what is judged.
        paths = {file: project.root / file for file in changes.packages}
        on_disk = {file: path if path.exists() else None for file, path in paths.items()}
    if not (changes and changes.repository and changes.is_staged):
        yield on_disk
        return
    from concurrent.futures import ThreadPoolExecutor
    from tempfile import TemporaryDirectory

    from ueindex.git import STAGED

    # Git takes as long to look over the working tree as we take to start up and rescan it.
    with TemporaryDirectory(prefix="ueindex-") as folder, ThreadPoolExecutor(1) as pool:
        overlay = changes.repository.overlay
        yield _Awaited(pool.submit(lambda: on_disk | overlay(STAGED, Path(folder))).result)


class _Awaited(Replaced):
    """A mapping that is waited for when first used."""

    def __init__(self, result: Callable[[], Replaced]) -> None:
        self._result = result

    def __getitem__(self, file: str) -> Path | None:
        return self._result()[file]

    def __iter__(self) -> Iterator[str]:
        return iter(self._result())

    def __len__(self) -> int:
        return len(self._result())
