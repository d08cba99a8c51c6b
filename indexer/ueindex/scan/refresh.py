"""One scan: compare the folders with the index, and apply the difference."""

import time
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Final, NamedTuple

from ueindex.errors import ProjectError
from ueindex.project import Project
from ueindex.reporter import Reporter
from ueindex.scan.listing import survey
from ueindex.scan.tasks import FILES_PER_WORKER, prepare_readers
from ueindex.store.generations import Store
from ueindex.store.manifest import Manifest
from ueindex.workers import Pool

if TYPE_CHECKING:
    import pyarrow as pa

_TO_UPDATE: Final = ("ueindex.scan.update",)


class NoPackages(ProjectError):
    pass


class ScanSummary(NamedTuple):
    statuses: dict[str, int]
    """How many packages the index now holds, by status."""
    read: int
    removed: int
    seconds: float

    @property
    def packages(self) -> int:
        return sum(self.statuses.values())

    def to_arrow(self) -> "pa.Table":
        import pyarrow as pa

        return pa.table({"status": list(self.statuses), "packages": list(self.statuses.values())})


def refresh(
    project: Project,
    store: Store,
    reporter: Reporter,
    jobs: int | None,
    *,
    full: bool = False,
    needed_next: Sequence[str] = (),
) -> tuple[Manifest, ScanSummary]:
    """Bring the index up to date. The caller holds the lock. Only a change loads DuckDB.

    The modules in `needed_next` may be imported while workers list folders.
    """
    started = time.perf_counter()
    manifest = store.current()
    base = None if full else manifest
    read = removed = 0

    def load_early(has_changes: bool) -> None:
        for module in (*(_TO_UPDATE if has_changes else ()), *needed_next):
            import_module(module)

    with Pool(jobs) as pool:
        known = base.digests if base else ()
        pool.grow(sum(base.statuses.values()) // 5000 if base else 0)
        found = survey(project.mounts, known, pool, load_early)
        changed = bool(found.unlistable or any(found.changed.values()))
        if not changed and not found.unchanged:
            folders = ", ".join(mount.prefix for mount in project.mounts) or "no Content folder"
            if base:
                store.forget()
            raise NoPackages(
                f"{project.root}: There are no packages here (looked in: {folders}). "
                "Check --project, and that the content is synced."
            )
        if base is None or changed or len(found.unchanged) != len(known):
            if base is None:
                workers = found.changed_files // FILES_PER_WORKER
                prepare_readers(pool, workers, "ueindex.scan.reading")
            from ueindex.scan.update import apply

            base, read, removed = apply(found, store, base, pool, reporter)
    return base, ScanSummary(base.statuses, read, removed, time.perf_counter() - started)
