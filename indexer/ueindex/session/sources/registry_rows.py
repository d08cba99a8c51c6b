"""Turns a cooked registry into the tables of an index, and `cooked_rows`."""

import json
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Final

import pyarrow as pa
import pyarrow.compute as pc

from ueindex.errors import ProjectError
from ueindex.project.discovery import long_path
from ueindex.reporter import Reporter
from ueindex.scan.reading import maps_of
from ueindex.store import database, schema
from ueparse import AssetError
from ueparse.registry import CookedRegistry, read_registry

_COLUMNS: Final = schema.TABLES | {
    "cooked_rows": """package VARCHAR, class VARCHAR, map VARCHAR, is_cooked BOOLEAN,
        cooked_size BIGINT, chunks INTEGER[], managed_by VARCHAR[], saved_id BLOB""",
    "management_rows": "manager VARCHAR, is_direct BOOLEAN",
}
_CELL: Final = r"(?i)^(?P<map>.+?)/_Generated_/"
"""The cook cuts a World Partition map into packages of its own making."""
_ROWS_PER_INSERT: Final = 1 << 17


def write_rows(file: Path, target: Path, scratch: Path, reporter: Reporter) -> None:
    task = f"Reading {file.name}"
    reporter.progress(task, 0, 1)
    try:
        registry = read_registry(long_path(file), self_references=True)
    except AssetError as error:
        raise ProjectError(f"{file}: {error.explanation}") from None
    if not len(registry.packages):
        raise ProjectError(f"{file}: This registry lists no package. Cook again.")
    tables = dict(_tables(registry))
    keys = pc.unique(pc.list_flatten(registry.assets["tag_keys"])).to_pylist()
    held = {
        "tables": list(tables),
        "packages": len(registry.packages),
        "tag_keys": sorted(set(keys)),
        "has_sizes": registry.has_sizes,
        "has_in_game": registry.has_in_game,
    }
    del registry
    with closing(database.connect(scratch)) as connection:
        connection.execute("SET memory_limit = '400MB'; SET threads = 2")
        database.attach(connection, target, write=True)
        connection.execute(f"USE {database.INDEX}")
        connection.execute("CREATE TABLE ueindex_held AS SELECT ? AS json", [json.dumps(held)])
        for name in list(tables):
            connection.execute(f"CREATE TABLE {name} (package_id INTEGER, {_COLUMNS[name]})")
            _insert(connection, name, tables.pop(name))
        connection.execute("CHECKPOINT")
    reporter.progress(task, 1, 1)


def _insert(connection: database.Connection, name: str, rows: pa.Table) -> None:
    """Insert rows in parts, since decoding dictionary columns takes much memory."""
    plain = pa.schema(field.with_type(_plain(field.type)) for field in rows.schema)
    for start in range(0, len(rows), _ROWS_PER_INSERT):
        part = rows.slice(start, _ROWS_PER_INSERT).cast(plain)
        batches = pa.Table.from_batches(part.to_batches(database.ROW_GROUP))
        database.run_with(connection, batches, f"INSERT INTO {name} BY NAME FROM given")


def _plain(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_list(kind):
        return pa.list_(_plain(kind.value_type))
    return kind.value_type if pa.types.is_dictionary(kind) else kind


def _tables(registry: CookedRegistry) -> Iterator[tuple[str, pa.Table]]:
    packages, names = registry.packages, registry.packages["package"].combine_chunks()
    assets = registry.assets
    main = assets.select(["package_id", "class", "object_path"]).filter(assets["is_main"])
    classes = main["class"].take(pc.index_in(packages["package_id"], main["package_id"]))
    cells = pc.struct_field(pc.extract_regex(names, _CELL), "map")
    maps = pc.coalesce(cells, maps_of(names, main.rename_columns({"package_id": "file"})))

    def extended(table: pa.Table, **columns: pa.Array | pa.ChunkedArray) -> pa.Table:
        return pa.table(dict(zip(table.column_names, table.columns, strict=True)) | columns)

    yield "asset_rows", assets.drop_columns("object_path")
    yield "package_rows", extended(packages, map=maps, size=registry.cooked["cooked_size"])
    yield "cooked_rows", extended(registry.cooked, package=names, map=maps, **{"class": classes})
    if (management := registry.management) is not None:
        managed = management.drop_columns("target").filter(management["package_id"].is_valid())
        yield "management_rows", managed
        yield "dependency_rows", registry.dependencies
        yield "searchable_name_rows", registry.searchable_names
