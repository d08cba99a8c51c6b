"""Where an index lives, whose it is, and its lock."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING, Final

from ueindex.errors import StoreError
from ueindex.project import Project
from ueindex.project.discovery import long_path
from ueindex.reporter import Reporter
from ueindex.store import manifest, schema

if TYPE_CHECKING:
    from filelock import BaseFileLock

SCRATCH: Final = ".ueindex-scratch-"
_PATIENCE_SECONDS: Final = 3
_SURELY_SHORT: Final = 200  # with our suffixes, still under Windows' 260 characters


class Location:
    def __init__(self, project: Project, file: str | os.PathLike[str] | None) -> None:
        self._chosen = file is not None
        self.file = _in_cache(project) if file is None else Path(file).resolve()
        if len(str(self.file)) > _SURELY_SHORT:
            self.file = Path(long_path(self.file))
        self.code = Path(f"{self.file}.ueindex-cpp")
        self.manifest = Path(f"{self.file}.ueindex-manifest")
        self._lock: BaseFileLock | None = None

    @property
    def scratch(self) -> Path:
        """A new place for DuckDB to spill to, which it makes when needed and removes after."""
        return Path(f"{self.file}{SCRATCH}{os.urandom(4).hex()}")

    @contextmanager
    def locked(self, reporter: Reporter) -> Iterator[None]:
        """Wait for other ueindex commands, and keep them waiting. A crash releases the lock."""
        from filelock import FileLock, Timeout

        if self.file.is_dir():
            raise StoreError(f"{self.file}: This is a folder. Give --index the name of a file.")
        lock = self._lock = self._lock or FileLock(f"{self.file}.ueindex-lock")
        with reporter.holding_index():
            try:
                self.file.parent.mkdir(parents=True, exist_ok=True)
                try:
                    lock.acquire(timeout=_PATIENCE_SECONDS, poll_interval=0.01)
                except Timeout:
                    reporter.notice("Waiting for another ueindex command to finish with the index.")
                    lock.acquire(poll_interval=0.01)
            except OSError as error:
                raise self.unwritable(error) from None
            try:
                yield
            finally:
                lock.release()

    def claim(self) -> None:
        """Make sure that building an index here destroys nothing."""
        if not self._chosen or not self.file.exists() or not self.file.stat().st_size:
            return
        marked = self._has_marker()
        if marked is None and manifest.is_manifest(self.manifest):
            if not self._starts_like_duckdb():
                # It was our index, but someone may have saved another file over it.
                self.file.replace(f"{self.file}.{time.time_ns():x}.damaged")
        elif not marked:
            raise StoreError(
                f"{self.file}: This file is not a ueindex index, so it was left alone. "
                "Give --index another name, or delete the file."
            )

    def holds_another_database(self) -> bool:
        return self._chosen and self.file.exists() and self._has_marker() is False

    def _starts_like_duckdb(self) -> bool:
        try:
            with self.file.open("rb") as file:
                return file.read(12)[8:] == b"DUCK"
        except PermissionError:
            return True  # on Windows, DuckDB keeps readers out while it may write

    def _has_marker(self) -> bool | None:
        """Whether the file has our marker table, or None if DuckDB cannot open it."""
        import duckdb

        from ueindex.store import database

        with closing(database.connect(self.scratch)) as connection:
            try:
                database.attach(connection, self.file, write=False)
                tables = connection.execute("SELECT table_name FROM duckdb_tables()").fetchall()
            except duckdb.Error:
                return None
        return (schema.MARKER_TABLE,) in tables

    def unwritable(self, error: Exception) -> StoreError:
        cause = getattr(error, "strerror", None) or str(error).splitlines()[0]
        return StoreError(
            f"{self.file}: Cannot write the index ({cause}). "
            "Free some disk space, check the folder's permissions, or use --index."
        )


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    folder = os.environ.get("UEINDEX_CACHE_DIR") or user_cache_path("ueindex", appauthor=False)
    return Path(folder).absolute()


def _in_cache(project: Project) -> Path:
    name = re.sub(r"[^A-Za-z0-9_-]", "_", project.name)[:40]
    place = blake2b(os.fsencode(os.path.normcase(project.root)), digest_size=6).hexdigest()
    return cache_folder() / f"{name}-{place}.duckdb"
