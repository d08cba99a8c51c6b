"""One transaction on the index."""

import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Final, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ueindex.store import schema
from ueindex.store.database import Connection, run_with
from ueindex.store.manifest import Manifest
from ueindex.store.paths import PathIds
from ueindex.store.stamps import MODULUS

_BYTES_PER_INSERT: Final = 12 << 20  # each insert has a fixed cost
_ARGUMENTS_KEPT: Final = 4


class IndexedFile(NamedTuple):
    package_id: int
    file: str
    package: str
    stamp: int


class Writer:
    def __init__(self, connection: Connection, manifest: Manifest) -> None:
        self.connection = connection
        self.manifest = manifest
        """Once the transaction has ended, this describes the index as committed."""
        self._waiting: dict[str, list[pa.Table]] = defaultdict(list)
        self._bytes: Counter[str] = Counter()
        self._packages_changed = False

    def next_id(self) -> int:
        query = "SELECT coalesce(max(package_id) + 1, 0) FROM package_rows"
        return int(self.connection.execute(query).fetchall()[0][0])

    def rows_in(self, folders: Sequence[int]) -> list[IndexedFile]:
        if not folders:
            return []
        self._hold("folders", folders)
        query = f"SELECT {', '.join(IndexedFile._fields)} FROM package_rows"
        query += " WHERE folder IN (FROM folders)"
        return list(map(IndexedFile._make, self.connection.execute(query).fetchall()))

    def ids_of(self, files: Sequence[str]) -> list[int]:
        query = "SELECT package_id FROM package_rows WHERE file IN (SELECT unnest(?::VARCHAR[]))"
        return [number for (number,) in self.connection.execute(query, [files]).fetchall()]

    def delete(self, package_ids: Sequence[int]) -> None:
        if not package_ids:
            return
        self._hold("outdated", package_ids)
        for table in map(schema.stored_as, schema.TABLES):
            self.connection.execute(f"DELETE FROM {table} WHERE package_id IN (FROM outdated)")
        self.manifest = self.manifest._replace(wasted=self.manifest.wasted + len(package_ids))
        self._packages_changed = True

    def forget_arguments(self, table: str, prefix: str, but: str) -> None:
        """Drop a detail's rows for its older arguments. The latest few and `but` are kept."""
        for (key,) in self.connection.execute(
            f"""SELECT detail FROM filled_rows WHERE starts_with(detail, ?) AND detail <> ?
                GROUP BY 1 ORDER BY max(rowid) DESC OFFSET {_ARGUMENTS_KEPT}""",
            [prefix, but],
        ).fetchall():
            self.connection.execute("DELETE FROM filled_rows WHERE detail = ?", [key])
            self.connection.execute(f"DELETE FROM {table} WHERE argument = ?", [key[len(prefix) :]])

    def _hold(self, name: str, numbers: Sequence[int]) -> None:
        rows = pa.table({"number": pa.array(numbers, pa.int64())})
        run_with(self.connection, rows, f"CREATE OR REPLACE TEMP TABLE {name} AS FROM given")

    def append(self, rows: Mapping[str, pa.Table]) -> None:
        self._packages_changed |= "package_rows" in rows
        for table, part in rows.items():
            if table not in schema.ENCODED:
                self._add(schema.stored_as(table), part)
                continue
            for batch in filter(len, part.to_batches()):
                encoded, paths = self._paths.encode(batch, schema.ENCODED[table])
                self._add(schema.stored_as(table), encoded)
                self._add("ueindex_paths", paths)

    @cached_property
    def _paths(self) -> PathIds:
        return PathIds(self.connection)

    def _add(self, table: str, part: pa.Table) -> None:
        self._waiting[table].append(part)
        self._bytes[table] += part.get_total_buffer_size()
        if self._bytes[table] >= _BYTES_PER_INSERT:
            self._insert(table)

    def flush(self) -> None:
        for table in list(self._waiting):
            self._insert(table)

    def _insert(self, table: str) -> None:
        rows = pa.concat_tables(self._waiting.pop(table), promote_options="permissive")
        del self._bytes[table]
        if "tag_keys" in rows.column_names:
            keys = pc.unique(pc.list_flatten(rows["tag_keys"])).to_pylist()
            self.manifest = self.manifest._replace(
                tag_keys=sorted({*self.manifest.tag_keys, *keys})
            )
        if len(rows):
            run_with(self.connection, rows, f"INSERT INTO {table} BY NAME FROM given")

    def finish(self) -> None:
        """Store what is waiting, and describe the result in `manifest`."""
        self.flush()
        if not self._packages_changed:
            return
        self.connection.execute("RESET threads")
        sql = self.connection.sql
        statuses = sql(schema.STATUSES)
        folders = sql(
            f"SELECT folder, (sum(stamp) % {MODULUS})::BIGINT FROM package_rows GROUP BY 1"
        ).to_arrow_table()
        collisions = sql(
            """WITH shared AS (SELECT hash(lower(package)) FROM package_rows
                               GROUP BY 1 HAVING count(*) > 1)
               SELECT list(file ORDER BY file) FROM package_rows
               WHERE hash(lower(package)) IN (FROM shared)
               GROUP BY lower(package) HAVING count(*) > 1 ORDER BY 1"""
        )
        self.manifest = self.manifest._replace(
            revision=os.urandom(8).hex(),
            statuses=dict(statuses.fetchall()),
            collisions=[files for (files,) in collisions.fetchall()],
            folders=folders[0].to_numpy().tolist(),
            digests=folders[1].to_numpy().tolist(),
        )
