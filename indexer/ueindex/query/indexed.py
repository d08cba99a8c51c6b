"""A session over a project's index."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import duckdb

from ueindex.classes.declarations import Declarations
from ueindex.details import Detail
from ueindex.project import Project
from ueindex.project.discovery import long_path
from ueindex.project.state import State
from ueindex.query.overlay import Overlay
from ueindex.query.session import Session
from ueindex.reporter import Reporter
from ueindex.store import database
from ueindex.store.generations import Store, Unusable
from ueindex.store.manifest import Manifest


class Warmth:
    """What an open index keeps between questions. None of it holds a file open."""

    def __init__(self) -> None:
        self._idle: list[database.Connection] = []
        self._seal: list[int] = []
        self._facts: dict[str, list[tuple[Any, ...]]] = {}

    def facts(self, manifest: Manifest) -> dict[str, list[tuple[Any, ...]]]:
        if manifest.seal != self._seal:
            self._seal, self._facts = manifest.seal, {}
        return self._facts

    def take(self, scratch: Path) -> database.Connection:
        """A DuckDB instance. Starting and stopping one takes longer than a simple query."""
        return self._idle.pop() if self._idle else database.connect(scratch)

    def put_back(self, instance: database.Connection) -> None:
        instance.execute(f"DETACH {database.INDEX}")
        self._idle.append(instance)


class Access(NamedTuple):
    """How a session gets at a project's files."""

    disk: Project
    state: State | None
    """What the session is about, if not the disk."""
    jobs: int | None
    may_rescan: bool
    reporter: Reporter


@contextmanager
def open_index(
    access: Access, store: Store, manifest: Manifest | None, warmth: Warmth
) -> Iterator[Session]:
    """Without a `manifest`, the session holds only what its state replaces."""
    instance, is_reusable = warmth.take(store.location.scratch), False
    try:
        with closing(database.cursor(instance)) as connection:
            source = IndexSource(connection, access, store, manifest)
            if manifest and not source.overlay:
                source.facts = warmth.facts(manifest)
            yield (session := Session(source))
            is_reusable = session.is_reusable and not source.overlay
    except duckdb.Error as error:
        raise Unusable(store.location.file) from error
    finally:
        warmth.put_back(instance) if is_reusable else instance.close()


class IndexSource:
    def __init__(
        self,
        connection: database.Connection,
        access: Access,
        store: Store,
        manifest: Manifest | None,
    ) -> None:
        state = access.state or State(access.disk)
        self.connection, self.project, self.reporter = connection, state.project, access.reporter
        self.declarations = Declarations.of(self.project)
        self.facts: dict[str, list[tuple[Any, ...]]] = {}
        self.contents: dict[str, Any] = {}
        self._store, self._manifest, self._access = store, manifest, access
        self._replaced = state.differences_from(access.disk)
        self.overlay: Overlay | None = None
        if manifest:
            self.statuses, self.tag_keys = manifest.statuses, manifest.tag_keys
            self._attach(manifest)
        if self._replaced or not manifest:
            self.overlay = Overlay(
                connection, self.project, self._replaced, has_index=bool(manifest), jobs=access.jobs
            )
            self.statuses = self.overlay.statuses()
            indexed = manifest.tag_keys if manifest else ()
            self.tag_keys = sorted({*indexed, *self.overlay.tag_keys()})

    def _attach(self, manifest: Manifest) -> None:
        self._manifest = self._store.attach(self.connection, manifest)
        self.connection.execute(f"SET search_path = 'memory.main,{database.INDEX}.main'")

    def path_of(self, file: str) -> str:
        """Where to read the bytes of a file of the index."""
        other = self._replaced.get(file)
        return long_path(
            other if isinstance(other, Path) else os.path.join(self.project.root, file)
        )

    def can_fill(self, detail: Detail) -> bool:
        return True

    def fill(self, detail: Detail, scope: str) -> None:
        """Make sure that a detail is in for the packages whose ids `scope` selects."""
        lacking = f"""({scope}) EXCEPT
            SELECT package_id FROM filled_rows WHERE detail = {database.literal(detail.name)}"""
        if not self.connection.execute(f"FROM ({lacking}) LIMIT 1").fetchall():
            return  # the usual case, and much cheaper to tell than which files are wanted
        wanted = self.connection.execute(
            f"""SELECT package_id, package, file, folder, stamp FROM package_rows
                WHERE status = 'ok' AND package_id IN ({lacking}) ORDER BY package_id"""
        ).fetchall()
        if not wanted:
            return
        from ueindex.details.filling import Wanted, fill, read_all

        files = [Wanted._make((*row, self.path_of(row[2]))) for row in wanted]
        jobs, disk = self._access.jobs, self._access.disk if self._access.may_rescan else None
        if overlay := self.overlay:
            replaced = [file for file in files if file.package_id >= overlay.first_id]
            overlay.append(read_all(detail, replaced, jobs))
            files = files[: len(files) - len(replaced)]
        if files and self._manifest:
            self.connection.execute(f"RESET search_path; DETACH {database.INDEX}")
            self._attach(fill(detail, files, self._store, self._manifest, jobs, disk))
