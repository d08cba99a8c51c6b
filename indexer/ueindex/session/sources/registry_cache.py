"""Keeps each registry that was read as a DuckDB file.

Such a file is never changed, and its name tells the state of the registry that it was made from.
So it needs no lock, and cannot be stale.
"""

import glob
import os
import time
import zlib
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import Final

import duckdb

from ueindex.errors import ProjectError, StoreError
from ueindex.project.discovery import long_path
from ueindex.reporter import Reporter
from ueindex.store import database, schema, stamps
from ueindex.store.location import cache_folder
from ueindex.version import __version__

_FORMAT: Final = 2
"""Raise this when the reader's rows or `registry_rows.py` change."""
_SUFFIX: Final = ".ueindex-build"
_KEPT: Final = 12
_TAIL_BYTES: Final = 8 << 20
_SEAL: Final = 1_000_000_000
"""A finished file gets this modification time, so any later write to it shows."""
_DAY_SECONDS: Final = 86_400


class CachedRegistry:
    def __init__(self, file: Path, index: str | None, reporter: Reporter) -> None:
        """The copy is kept in the cache folder, or beside the `index` that the user chose."""
        self.file, self._reporter = file, reporter
        self._folder = Path(long_path(Path(index).parent if index else cache_folder()))
        self._prefix = f"{Path(index).name if index else 'registry'}-"
        self._own = self._prefix + _digest(os.path.normcase(os.path.realpath(file)))

    @property
    def scratch(self) -> Path:
        return self._folder / f"{self._own}{_SUFFIX}-{os.urandom(4).hex()}"

    def attach(self, connection: database.Connection, name: str) -> None:
        """Attach the copy, after making it anew if it is damaged or the registry has changed."""
        copy = self._copy()
        with suppress(OSError, duckdb.Error):
            if copy.stat().st_mtime == _SEAL:
                database.attach(connection, copy, write=False, name=name)
                with suppress(OSError):
                    os.utime(copy, (time.time(), _SEAL))
                return
        try:
            self._write(copy)
            database.attach(connection, copy, write=False, name=name)
        except (OSError, duckdb.Error) as error:
            cause = getattr(error, "strerror", None) or str(error).splitlines()[0]
            raise StoreError(
                f"{self._folder}: Cannot write the index of {self.file.name} ({cause}). "
                "Free some disk space, check the folder's permissions, or use --index."
            ) from None

    def forget(self) -> None:
        with suppress(OSError):
            os.utime(self._copy())

    def _copy(self) -> Path:
        """Name the copy after the registry's state and last bytes: archives restore times."""
        try:
            with open(long_path(self.file), "rb") as file:
                while stamps.is_recent(stat := os.fstat(file.fileno()), *[time.time_ns()] * 2):
                    time.sleep(stamps.FINE_TICK_NS / 1e9)  # after that, a further write will show
                file.seek(max(stat.st_size - _TAIL_BYTES, 0))
                tail = zlib.crc32(file.read(_TAIL_BYTES))
        except OSError as error:
            raise ProjectError(
                f"{self.file}: Cannot read the registry ({error.strerror}). Check the path."
            ) from None
        state = stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino, tail
        ours = __version__, _FORMAT, schema.create_statements()
        return self._folder / f"{self._own}-{_digest(state, ours)}{_SUFFIX}"

    def _write(self, copy: Path) -> None:
        from ueindex.session.sources.registry_rows import write_rows

        self._folder.mkdir(parents=True, exist_ok=True)
        draft = self.scratch
        try:
            write_rows(self.file, draft, self.scratch, self._reporter)
            if self._copy() != copy:
                raise ProjectError(
                    f"{self.file}: It changed while it was being read. Wait for the cook to end."
                )
            os.utime(draft, (time.time(), _SEAL))
            try:
                draft.replace(copy)
            except PermissionError:  # on Windows, where another command was quicker and has it open
                if copy.stat().st_mtime != _SEAL:
                    raise
        finally:
            draft.unlink(missing_ok=True)
        self._sweep(copy)

    def _sweep(self, keep: Path) -> None:
        """Remove this registry's earlier states, the least used others, and abandoned drafts."""
        pattern = f"{glob.escape(self._prefix)}*{_SUFFIX}"
        with suppress(OSError):
            copies = sorted(self._folder.glob(pattern), key=lambda copy: -copy.stat().st_atime)
            old = [c for n, c in enumerate(copies) if n >= _KEPT or c.name.startswith(self._own)]
            yesterday = time.time() - _DAY_SECONDS
            old += (d for d in self._folder.glob(f"{pattern}-*") if d.stat().st_ctime < yesterday)
            for file in set(old) - {keep}:
                with suppress(OSError):
                    file.unlink()


def _digest(*parts: object) -> str:
    return blake2b(ascii(parts).encode(), digest_size=8).hexdigest()
