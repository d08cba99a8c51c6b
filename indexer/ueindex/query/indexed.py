"""A session over a project's index."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import duckdb

from ueindex.classes.declarations import Declarations
from ueindex.details import Detail
from ueindex.project import Project
from ueindex.project.discovery import long_path
from ueindex.query.session import Session
from ueindex.store import database
from ueindex.store.generations import Store, Unusable
from ueindex.store.manifest import Manifest


@contextmanager
def open_index(
    project: Project,
    store: Store,
    manifest: Manifest | None,
    replaced: Mapping[str, Path | None] | None,
    jobs: int | None,
) -> Iterator[Session]:
    with ExitStack() as stack:
        if replaced or manifest is None:
            from ueindex.scan.overlay import overlay

            store, manifest = stack.enter_context(
                overlay(project, store, manifest, replaced or {}, jobs)
            )
        connection = stack.enter_context(closing(database.connect(store.location.scratch)))
        try:
            yield Session(IndexSource(connection, project, store, manifest, replaced or {}, jobs))
        except duckdb.Error as error:
            raise Unusable(store.location.file) from error


class IndexSource:
    def __init__(
        self,
        connection: database.Connection,
        project: Project,
        store: Store,
        manifest: Manifest,
        replaced: Mapping[str, Path | None],
        jobs: int | None,
    ) -> None:
        self.connection, self.project, self.reporter = connection, project, store.reporter
        self.declarations = Declarations.of(project)
        self.contents: dict[str, Any] = {}
        self.statuses = manifest.statuses
        self._store, self._manifest, self._replaced, self._jobs = store, manifest, replaced, jobs
        self._attach()

    def _attach(self) -> None:
        self._manifest = self._store.attach(self.connection, self._manifest)
        self.connection.execute(f"SET search_path = 'memory.main,{database.INDEX}.main'")

    def path_of(self, file: str) -> str:
        """Where to read the bytes of a file of the index."""
        return long_path(self._replaced.get(file) or self.project.root / file)

    def can_fill(self, detail: Detail) -> bool:
        return True

    def fill(self, detail: Detail, scope: str) -> None:
        """Make sure that a detail is in for the packages whose ids `scope` selects."""
        wanted = self.connection.execute(
            f"""SELECT package_id, package, file, folder, stamp FROM package_rows
                WHERE status = 'ok' AND package_id IN ({scope})
                  AND package_id NOT IN (SELECT package_id FROM filled_rows WHERE detail = ?)
                ORDER BY package_id""",
            [detail.name],
        ).fetchall()
        if not wanted:
            return
        from ueindex.details.filling import Wanted, fill

        files = [Wanted._make((*row, self.path_of(row[2]))) for row in wanted]
        self.connection.execute(f"RESET search_path; DETACH {database.INDEX}")
        self._manifest = fill(detail, files, self._store, self._manifest, self._jobs)
        self._attach()
