"""Keeps what was read from git's objects, under their names. Those never change."""

from collections.abc import Callable
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from sqlite3 import Connection, DatabaseError, OperationalError, connect
from typing import Any, Final
from zlib import compress, decompress
from zlib import error as ZlibError

import msgspec

from ueindex.store import schema
from ueindex.version import __version__

_FORMAT: Final = f"{__version__} {schema.FORMAT} 3"
"""Raise the last number when a comparison's rows change."""
_PATIENCE_SECONDS: Final = 1


class Cache:
    """It only saves time, so a file that is damaged, busy or read-only is no error."""

    def __init__(self, file: Path) -> None:
        self._file, self._new = file, dict[bytes, bytes]()
        self._connection: Connection | None = None
        self._using(self._open)

    def _open(self) -> None:
        self._file.parent.mkdir(parents=True, exist_ok=True)
        self._connection = connect(self._file, _PATIENCE_SECONDS, check_same_thread=False)
        self._connection.execute("CREATE TABLE IF NOT EXISTS kept (key BLOB PRIMARY KEY, value)")

    def _using(self, action: Callable[[], Any]) -> Any:
        try:
            return action()
        except (OSError, DatabaseError) as error:
            if self._connection:
                self._connection.close()
            self._connection = None
            if not isinstance(error, OSError | OperationalError):
                with suppress(OSError):
                    self._file.unlink()
            return None

    def get(self, key: object, kind: Any) -> Any:
        name, connection = _name(key), self._connection
        if not (packed := self._new.get(name)) and connection:
            query = "SELECT value FROM kept WHERE key = ?"
            (packed,) = self._using(lambda: connection.execute(query, [name]).fetchone()) or [None]
        with suppress(ZlibError, TypeError, msgspec.DecodeError):
            return packed and msgspec.msgpack.decode(decompress(packed), type=kind)
        return None

    def put(self, key: object, value: object) -> None:
        with suppress(UnicodeError):  # a file name that is not text
            self._new[_name(key)] = compress(msgspec.msgpack.encode(value, enc_hook=str), 1)

    def save(self) -> None:
        def write() -> None:
            assert self._connection
            with self._connection as connection:
                connection.executemany("REPLACE INTO kept VALUES (?, ?)", self._new.items())
            self._new.clear()

        if self._connection and self._new:
            self._using(write)

    def close(self) -> None:
        self.save()
        if self._connection:
            self._connection.close()


def _name(key: object) -> bytes:
    return blake2b(ascii((_FORMAT, key)).encode(), digest_size=16).digest()
