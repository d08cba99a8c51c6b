"""Connections to DuckDB."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Final

import duckdb

from ueindex.sql.quoting import literal

if TYPE_CHECKING:
    import pyarrow as pa

Connection = duckdb.DuckDBPyConnection

INDEX: Final = "ueindex_store"
"""The name under which the index is attached."""

ROW_GROUP: Final = 16_384  # small, so that cores share a scan and a rescan rewrites little
_BULK: Final = 98_304  # the row group in which many values take less room and time
_WRITABLE: Final = "RECOVERY_MODE no_wal_writes"
"""Writers keep no log, since after a crash the index is rebuilt anyway."""
_FEW_PACKAGES: Final = 10_000
_SMALL_BLOCK: Final = 32_768
"""Small blocks waste less room in a small index. A large index is faster with large ones."""
_idle: Final = defaultdict[int, list[Connection]](list)
"""The instances to reuse, by process id, since a fork has none of their threads."""


def connect(scratch: Path) -> Connection:
    """Return an in-memory instance of its own, which spills to `scratch` and stays offline."""
    with suppress(IndexError):
        instance = _idle[os.getpid()].pop()
        return instance.execute(f"SET temp_directory = {literal(str(scratch))}")
    settings: dict[str, str | bool | int | float | list[str]] = {
        "autoinstall_known_extensions": False,
        "python_enable_replacements": False,
        "temp_directory": str(scratch),
    }
    return _quiet(duckdb.connect(":memory:", config=settings))


def put_back(instance: Connection) -> None:
    """Keep an instance for `connect` to reuse, since starting one takes longer than a query.

    It must hold nothing but the index, and have changed no setting but that of memory.
    """
    instance.execute(f"DETACH {INDEX}; RESET memory_limit")
    ((scratch,),) = instance.execute("SELECT current_setting('temp_directory')").fetchall()
    if os.path.exists(scratch):  # it has spilled, and only closing it clears that away
        instance.close()
    else:
        _idle[os.getpid()].append(instance)


@contextmanager
def for_writing(scratch: Path, in_bulk: bool) -> Iterator[Connection]:
    """Yield a connection for writing. The caller attaches the index, which is closed after."""
    settings = {
        # Threads would each write part of a row group, to be compressed again at the end.
        "threads": "1",
        "write_buffer_row_group_count": "1",
        "memory_limit": "'256MB'",  # or it caches all that it writes
    }
    if in_bulk:  # or it merges the row groups of every table, to the larger size
        settings["max_vacuum_tasks"] = "0"
    instance = connect(scratch)
    try:
        instance.execute("".join(f"SET {name} = {value};" for name, value in settings.items()))
        with closing(cursor(instance)) as connection:
            yield connection
        instance.execute("".join(f"RESET {name};" for name in settings))
        put_back(instance)
    except BaseException:
        instance.close()
        raise


def cursor(instance: Connection) -> Connection:
    """Open another connection to an instance. Its temporary tables end with it."""
    return _quiet(instance.cursor())


def _quiet(connection: Connection) -> Connection:
    connection.execute("SET enable_progress_bar = false")
    return connection


def attach(
    connection: Connection, file: Path, *, write: bool, name: str = INDEX, in_bulk: bool = False
) -> None:
    mode = _WRITABLE if write else "READ_ONLY"
    _attach(connection, file, name, f"{mode}, ROW_GROUP_SIZE {_BULK if in_bulk else ROW_GROUP}")


def create(connection: Connection, file: Path, packages: int, name: str = INDEX) -> None:
    """Attach a new file, for an index of about so many packages."""
    blocks = f", BLOCK_SIZE {_SMALL_BLOCK}" * (packages < _FEW_PACKAGES)
    _attach(connection, file, name, f"{_WRITABLE}, ROW_GROUP_SIZE {ROW_GROUP}{blocks}")


def _attach(connection: Connection, file: Path, name: str, options: str) -> None:
    connection.execute(f"ATTACH {literal(str(file))} AS {name} (TYPE duckdb, {options})")


def is_sound(instance: Connection) -> bool:
    """Read every value of the index, to tell its damage from that of a user's own file."""
    listed = """SELECT database_name || '.' || table_name FROM duckdb_tables()
                WHERE starts_with(database_name, 'ueindex_')"""
    try:
        with closing(cursor(instance)) as probe:
            for (table,) in probe.execute(listed).fetchall():
                probe.execute(f"SELECT max(hash(COLUMNS(*))) FROM {table}").fetchall()
    except duckdb.Error:
        return False
    return True


class _Stream:
    """Hides that a table is pyarrow's, or DuckDB would import `pyarrow.dataset` to scan it."""

    def __init__(self, table: "pa.Table") -> None:
        self.table = table

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.table.__arrow_c_stream__()


def run_with(connection: Connection, rows: "pa.Table", statement: str) -> None:
    """Run a statement in which these rows are the table `given`."""
    connection.register("given", stream := _Stream(rows))
    try:
        connection.execute(statement)
    finally:
        del stream.table  # DuckDB keeps the stream until its transaction ends
        with suppress(duckdb.Error):  # a failed transaction refuses, and has the better message
            connection.unregister("given")
