"""A batch of headers, and the rows that it yields."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ueparse import limits
from ueparse.batch import references
from ueparse.batch.kernel import Table
from ueparse.batch.loading import Loaded, load
from ueparse.batch.registry import Registry
from ueparse.batch.strings import Ints
from ueparse.batch.tables import Tables
from ueparse.errors import AssetError
from ueparse.package import Names, Package
from ueparse.summary import Summary


class Rows(NamedTuple):
    """Arrow tables whose `file` column is a position in the batch, in ascending order.

    A file with a problem has a row of nulls in `packages`, and none in the others.
    """

    packages: pa.Table
    """It has a row for each file, with engine, ue4_version and ue5_version."""
    assets: pa.Table
    """Its columns are file, record, name, class, class_path and object_path."""
    tags: pa.Table
    """Its columns are file, record, key and value."""
    dependencies: pa.Table
    """Its columns are file, target, hard and in_game."""
    searchable_names: pa.Table
    """Its columns are file, owner_package, owner and name."""


class Batch:
    """The headers of some files. It is valid until the next batch is read."""

    def __init__(self, loaded: Loaded) -> None:
        self._loaded, self.tables = loaded, Tables(loaded)
        self.paths: list[str] = loaded.paths
        self.stats: list[os.stat_result | None] = loaded.stats
        self.problems: dict[int, AssetError] = self.tables.kernel.problems
        """Each failed file's error, by position. Reading `rows` checks more, and may add some."""

    def refuse(self, position: int, problem: AssetError) -> None:
        """Fail a file for a reason of the caller's, before `rows` is read."""
        self.problems[position] = problem
        self.tables.kernel.failed[position] = True

    @cached_property
    def rows(self) -> Rows:
        tables = self.tables
        registry = Registry(tables)
        found = [
            *registry.assets_and_tags(),
            references.dependencies(tables, registry),
            references.searchable_names(tables),
        ]
        if self.problems:
            found = [rows.filter(~tables.kernel.failed[rows["file"].to_numpy()]) for rows in found]
        return Rows(self._packages(), *found)

    def _packages(self) -> pa.Table:
        tables, failed = self.tables, self.tables.kernel.failed
        parts = [tables.summary[f"saved_by_{part}"] for part in ("major", "minor", "patch")]
        # The oldest files, and engines built from source, state no version.
        unstated = failed | (parts[0] == 0)
        numbers = [pa.array(part, mask=unstated).cast(pa.string()) for part in parts]
        return pa.table(
            {
                "engine": pc.binary_join_element_wise(*numbers, "."),
                "ue4_version": pa.array(tables.per_file(lambda v: v.ue4), mask=failed),
                "ue5_version": pa.array(tables.per_file(lambda v: v.ue5), mask=failed),
            }
        )

    def _names(self, files: Ints) -> tuple[Table, pa.StringArray]:
        names = Table.of(self.tables.names.of(files), files)
        return names, self.tables.kernel.text(names.file, names.at, "name table", limits.NAME_BYTES)

    @cached_property
    def _all_names(self) -> tuple[Table, pa.StringArray]:
        return self._names(self.tables.files)

    def header(self, position: int) -> memoryview:
        """Return a file's bytes up to the end of its tables, or none if it could not be read."""
        return self._loaded.buffer[self.tables.base[position] : self.tables.end[position]]

    def package(self, position: int) -> Package:
        """Return one file's tables, which outlive the batch, or raise the file's problem."""
        table, text = self._all_names
        words = text.slice(table.first[position], table.counts[position]).to_pylist()
        return self._package(position, Names(words, np.arange(len(words))), 0)

    def packages(self, positions: Ints) -> tuple[Names, Iterator[tuple[int, Package]]]:
        """Return the names that several files share, and the tables of each sound one."""
        table, text = self._names(positions)
        encoded = text.dictionary_encode()
        names = Names(encoded.dictionary.to_pylist(), encoded.indices.to_numpy().astype(np.int64))
        return names, (
            (position, self._package(position, names, first))
            for position, first in zip(positions.tolist(), table.first.tolist(), strict=True)
            if position not in self.problems
        )

    def _package(self, position: int, names: Names, first_name: int) -> Package:
        loaded = self._loaded
        versions, stat = loaded.versions[position], loaded.stats[position]
        if position in self.problems or versions is None or stat is None:
            raise self.problems[position]
        width = len(loaded.numbers) // len(loaded.paths)
        *fields, base, tables_end, _ = loaded.numbers[position * width : (position + 1) * width]
        header, summary = bytes(loaded.buffer[base : base + tables_end]), Summary._make(fields)
        return Package(loaded.paths[position], stat, versions, summary, header, names, first_name)


def read_batches(paths: Sequence[str], *, tables_only: bool = False) -> Iterator[Batch]:
    """Read these files' headers, in order, in as few batches as memory allows. See `load`."""
    return map(Batch, load(paths, tables_only=tables_only))


def read_each(paths: Sequence[str]) -> Iterator[tuple[Batch, int]]:
    """Read these files' headers, and yield each file's batch and its position there."""
    for batch in read_batches(paths):
        for position in range(len(batch.paths)):
            yield batch, position
