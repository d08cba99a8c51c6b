"""Keeps one sound index on disk, whatever crashes and whoever else has it open.

DuckDB lets a file have one writer or many readers. Our commands hold a lock file while they write
or attach, and none while they read. When a reader holds the index for long, a writer carries on
in a copy, a new generation, and moves it back to the index's own name once that is free.
"""

import glob
import os
import re
import shutil
import time
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ueindex.errors import StoreError
from ueindex.reporter import Reporter
from ueindex.store import manifest as manifests
from ueindex.store import readers, schema
from ueindex.store.location import SCRATCH, Location
from ueindex.store.manifest import Manifest, seal_of
from ueindex.version import __version__

if TYPE_CHECKING:
    from ueindex.store.database import Connection
    from ueindex.store.writer import Writer

_FORMAT = f"{__version__}/{zlib.crc32(str(schema.create_statements()).encode())}"
_BYTES_PER_SECOND = 200e6
_DAY_SECONDS = 86_400


class Store:
    """The index on disk. Every method but `close` and `locked` needs the lock to be held."""

    def __init__(self, location: Location, root: Path, reporter: Reporter) -> None:
        self.location, self._root, self.reporter = location, str(root), reporter
        self._home = location.file
        self._reading = ExitStack()

    def close(self) -> None:
        """Tell writers that the index is no longer being read. This needs no lock."""
        self._reading.close()

    def locked(self) -> AbstractContextManager[None]:
        return self.location.locked(self.reporter)

    def resume(self, manifest: Manifest) -> Manifest:
        """Return the current manifest after locking again. Raise if the packages have changed."""
        self.close()
        current = self.current(quiet=True)
        if current is None or current.revision != manifest.revision:
            raise Superseded
        return current

    def current(self, *, quiet: bool = False) -> Manifest | None:
        """Return the manifest, or None if the index has to be built. Unless `quiet`, say why."""
        manifest = manifests.load(self.location.manifest)
        if manifest is None:
            problem = (
                "is damaged or outdated"
                if self._home.exists() and self._home.stat().st_size
                else ""
            )
        elif manifest.format != _FORMAT:
            problem = "was written by another version of ueindex"
        elif manifest.root != self._root:
            problem = f"belongs to another project, {manifest.root}"
        elif manifest.seal != seal_of(self._file(manifest)):
            problem = "is damaged or was edited" if self._file(manifest).exists() else ""
        else:
            return manifest if manifest.file == self._home.name else self._publish(manifest)
        if quiet:
            return None
        self.location.claim()
        if problem:
            self.reporter.notice(f"The index {self._home} {problem}; rebuilding it.")
        return None

    def forget(self) -> None:
        """Have the next command rebuild the index."""
        if manifest := manifests.load(self.location.manifest):
            manifests.save(self.location.manifest, manifest._replace(seal=[0]))

    def _file(self, manifest: Manifest) -> Path:
        return self._home.with_name(manifest.file)

    def _copy_seconds(self, manifest: Manifest) -> float:
        """Estimate how long a copy takes. Waiting that long for a reader is cheaper."""
        return min(manifest.seal[0] / _BYTES_PER_SECOND, 2) if manifest.seal else 0

    def _new_generation(self) -> Path:
        return self._home.with_name(f"{self._home.name}.{os.urandom(4).hex()}.generation")

    def attach(
        self,
        connection: "Connection",
        manifest: Manifest,
        *,
        write: bool = False,
        in_bulk: bool = False,
    ) -> Manifest:
        """Attach the index or, if another program is in the way, a new generation of it."""
        import duckdb

        from ueindex.sql import errors
        from ueindex.store import database

        def attached(manifest: Manifest) -> Manifest:
            database.attach(connection, self._file(manifest), write=write, in_bulk=in_bulk)
            if not write:
                readers.hold(self._file(manifest), self._reading)
            return manifest

        give_up = time.monotonic() + self._copy_seconds(manifest)
        while True:
            try:
                if not (write and readers.is_being_read(self._file(manifest))):
                    return attached(manifest)
            except duckdb.Error as error:
                if not errors.is_held(error):
                    raise Unusable(self._home) from error
            if time.monotonic() > give_up:
                break
            time.sleep(0.02)
        copy = self._new_generation()
        with suppress(OSError):
            shutil.copyfile(self._file(manifest), copy)
        if not copy.exists() or manifest.seal != seal_of(self._file(manifest)):
            raise Unusable(self._home)  # Windows lets a writer keep readers out altogether
        manifest = manifest._replace(file=copy.name, seal=seal_of(copy))
        manifests.save(self.location.manifest, manifest)
        return attached(manifest)

    @contextmanager
    def writing(
        self, base: Manifest | None, *, packages: int = 0, in_bulk: bool = False
    ) -> Iterator["Writer"]:
        """Open a transaction on the index or, without `base`, on a new one for `packages`."""
        import duckdb

        from ueindex.sql import errors
        from ueindex.store import database
        from ueindex.store.writer import Writer

        try:
            with database.for_writing(self.location.scratch, in_bulk) as connection:
                if base:
                    manifest = self.attach(connection, base, write=True, in_bulk=in_bulk)
                    connection.execute(f"USE {database.INDEX}; BEGIN")
                else:
                    manifest = self._create(connection, packages)
                writer = Writer(connection, manifest)
                yield writer
                writer.finish()
                connection.execute("COMMIT; CHECKPOINT")
                manifest = self._compacted(connection, writer.manifest, base)
            writer.manifest = self._publish(manifest, is_new=True)
        except (duckdb.Error, OSError) as error:
            if base and errors.is_corrupt(error):
                raise Unusable(self._home) from error
            self._sweep(keep=manifests.load(self.location.manifest))
            raise self.location.unwritable(error) from None

    def _create(self, connection: "Connection", packages: int) -> Manifest:
        from ueindex.store import database

        file = self._new_generation()
        database.create(connection, file, packages)
        connection.execute(f"USE {database.INDEX}; BEGIN; {';'.join(schema.create_statements())}")
        return Manifest(_FORMAT, self._root, file.name, [], {}, [], [], 0, 0, "", (), ())

    def _compacted(
        self, connection: "Connection", manifest: Manifest, base: Manifest | None
    ) -> Manifest:
        """DuckDB never shrinks a file, so copy the live rows once enough of it is waste."""
        from ueindex.store import database

        size = self._file(manifest).stat().st_size
        if base is None or not manifest.wasted:
            return manifest._replace(compact_size=size)
        replaced_half = 2 * manifest.wasted > sum(manifest.statuses.values())
        if size < 1.7 * manifest.compact_size and not replaced_half:
            return manifest
        used = " UNION ".join(f"SELECT path_id FROM {schema.stored_as(n)}" for n in schema.ENCODED)
        connection.execute(f"DELETE FROM ueindex_paths WHERE path_id NOT IN ({used})")
        file = self._new_generation()
        database.create(connection, file, sum(manifest.statuses.values()), "compact")
        connection.execute(f"COPY FROM DATABASE {database.INDEX} TO compact; CHECKPOINT compact")
        connection.execute("DETACH compact")
        return manifest._replace(file=file.name, wasted=0, compact_size=file.stat().st_size)

    def _publish(self, manifest: Manifest, *, is_new: bool = False) -> Manifest:
        """Seal a generation, under the index's own name if it can be, and clear the others."""
        file = self._file(manifest)
        is_movable = file != self._home and (is_new or not self._is_held(file))
        if is_movable and not (self._is_held(self._home) or self.location.holds_another_database()):
            with suppress(OSError):
                Path(f"{self._home}.wal").unlink(missing_ok=True)
                file = file.replace(self._home)
        manifest = manifest._replace(file=file.name, seal=seal_of(file))
        manifests.save(self.location.manifest, manifest)
        self._sweep(keep=manifest)
        self._sweep_scratch()
        return manifest

    def _sweep(self, keep: Manifest | None) -> None:
        pattern = re.compile(rf"{re.escape(self._home.name)}\.[0-9a-f]{{8}}\.generation")
        for name in filter(pattern.fullmatch, os.listdir(self._home.parent)):
            old = self._home.with_name(name)
            if not (keep and keep.file == name) and not self._is_held(old):
                with suppress(OSError):
                    Path(f"{old}.wal").unlink(missing_ok=True)
                    old.unlink()

    def _sweep_scratch(self) -> None:
        """Delete the day-old temporary files that killed commands have left."""
        for folder in self._home.parent.glob(f"{glob.escape(self._home.name)}{SCRATCH}*"):
            with suppress(OSError):
                if folder.stat().st_mtime < time.time() - _DAY_SECONDS:
                    shutil.rmtree(folder)

    def _is_held(self, file: Path) -> bool:
        import duckdb

        from ueindex.sql import errors
        from ueindex.store import database

        if not file.exists():
            return False
        if readers.is_being_read(file):
            return True
        with closing(database.connect(self.location.scratch)) as probe:
            try:
                database.attach(probe, file, write=True)
            except duckdb.Error as error:
                return errors.is_held(error)
        return False


class Unusable(StoreError):
    """The index turned out not to be readable. Rebuilding it will help."""

    def __init__(self, file: Path) -> None:
        super().__init__(f"{file}: The index cannot be read. Check the disk, or use --index.")


class Superseded(Exception):
    """Another command has rescanned the index under a question, which must start again."""
