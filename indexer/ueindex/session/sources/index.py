"""A source that is a project's index."""

import os
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Final

from ueindex.classes.declarations import Declarations
from ueindex.errors import QueryError
from ueindex.project import Project
from ueindex.project.discovery import long_path
from ueindex.project.state import Lacking, State
from ueindex.scan import tasks
from ueindex.scan.details import Detail
from ueindex.session.sources.overlay import Overlay
from ueindex.session.sources.source import Facts, Source
from ueindex.sql.quoting import literal
from ueindex.store import database, schema
from ueindex.store.generations import Store
from ueindex.store.manifest import Manifest
from ueindex.workers import Pool

if TYPE_CHECKING:
    from ueindex.scan.details.filling import Wanted

_LACKING: Final = "ueindex_lacking"
_FILES_PER_WORKER: Final = 2000
"""One worker starts for every so many files, before it is known what they will read."""
_READ_AT_ONCE: Final = 131_072
"""Packages are read and stored in parts of this size, since listing more takes much memory."""
_SORTED_AT_ONCE: Final = 4096
"""Packages are sorted by class in groups of this size, so that no batch is all of a heavy one."""


@lru_cache(maxsize=4)
def _facts_of(revision: str) -> Facts:
    """Return the cache of query results, which questions share until the index changes."""
    return {}


class IndexSource(Source):
    project: Project
    tables = schema.TABLES.keys()

    def __init__(
        self,
        connection: database.Connection,
        store: Store,
        manifest: Manifest | None,
        disk: Project,
        state: State,
        *,
        pool: Pool,
        may_rescan: bool,
    ) -> None:
        """The index is of `disk`. Without a `manifest`, there is only what `state` replaces."""
        self.connection, self.project, self.facts = connection, state.project, {}
        self.declarations = Declarations.of(self.project, store.location.code)
        self._store, self._manifest, self._pool = store, manifest, pool
        self._root = os.path.join(long_path(self.project.root), "")
        self._rescanned = disk if may_rescan else None
        self._replaced = state.differences_from(disk)
        self.overlay: Overlay | None = None
        if manifest:
            self.statuses, self.tag_keys = manifest.statuses, manifest.tag_keys
            self._attach(manifest)
        if self._replaced or not manifest:
            self.overlay = Overlay(
                connection, self.project, self._replaced, has_index=bool(manifest), pool=pool
            )
            self.statuses = self.overlay.statuses()
            indexed = manifest.tag_keys if manifest else ()
            self.tag_keys = sorted({*indexed, *self.overlay.tag_keys()})
        else:
            self.facts = _facts_of(manifest.revision)

    def _attach(self, manifest: Manifest) -> None:
        self._manifest = self._store.attach(self.connection, manifest)
        self.connection.execute(f"SET search_path = 'memory.main,{database.INDEX}.main'")

    def path_of(self, file: str) -> str:
        if isinstance(other := self._replaced.get(file), Lacking):
            raise QueryError(f"{file}: {other.problem}")
        if isinstance(other, Path):
            return long_path(other)
        path = self._root + file.replace("/", os.sep)
        return os.path.normpath(path) if "./" in file else path

    def refusal(self, what: str) -> QueryError:
        return QueryError(f"{self.project.root}: A project has no {what}.")

    def fill(self, detail: Detail, scope: str) -> None:
        names = ", ".join(map(literal, (detail.key, *detail.implied_by)))
        ((count,),) = self.connection.execute(
            f"""CREATE OR REPLACE TEMP TABLE {_LACKING} AS SELECT package_id FROM package_rows
                WHERE status = 'ok' AND package_id IN ({scope}) AND package_id NOT IN
                    (SELECT package_id FROM filled_rows WHERE detail IN ({names}))"""
        ).fetchall()
        if not count:
            return
        tasks.prepare_readers(
            self._pool, count // _FILES_PER_WORKER, "ueindex.scan.details.filling"
        )
        from ueindex.scan.details import filling

        for start in range(0, count, _READ_AT_ONCE):
            files = self._wanted(detail, start)
            if overlay := self.overlay:
                replaced = [file for file in files if file.package_id >= overlay.first_id]
                overlay.append(filling.read_all(detail, replaced, self._pool))
                files = [file for file in files if file.package_id < overlay.first_id]
            if files and self._manifest:
                with self._store.locked():
                    self.connection.execute(f"RESET search_path; DETACH {database.INDEX}")
                    manifest = self._store.resume(self._manifest)
                    if manifest.seal != self._manifest.seal:  # another command may have read them
                        self._attach(manifest)
                        self.fill(detail, scope)
                        return
                    into = self._store, manifest, self._pool, self._rescanned
                    self._attach(filling.fill(detail, files, *into))

    def _wanted(self, detail: Detail, start: int) -> "list[Wanted]":
        """List the next files that lack a detail, by class, so that queries can skip others."""
        from ueindex.scan.details.filling import Wanted

        is_of_objects = detail.choice is not None
        rows = self.connection.execute(
            f"""WITH lacking AS (FROM {_LACKING} ORDER BY 1 LIMIT {_READ_AT_ONCE} OFFSET {start})
                SELECT package_id, package, file, folder, stamp, size, held
                FROM package_rows SEMI JOIN lacking USING (package_id) LEFT JOIN (
                    SELECT package_id, list(number) AS held
                    FROM object_rows SEMI JOIN lacking USING (package_id)
                    WHERE {is_of_objects} GROUP BY 1
                ) USING (package_id) LEFT JOIN (
                    SELECT package_id, min(class) AS class FROM asset_rows
                    WHERE is_main AND {is_of_objects} GROUP BY 1
                ) USING (package_id) ORDER BY package_id // {_SORTED_AT_ONCE}, class, package_id"""
        ).fetchall()
        return [Wanted._make((*row, self.path_of(row[2]))) for row in rows]
