"""Reads a detail from the packages that lack it, on all cores, into the index."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from importlib import import_module
from typing import Any, Final, NamedTuple

import numpy as np
import pyarrow as pa

import ueparse
from ueindex.details import Detail
from ueindex.errors import StaleError
from ueindex.scan.stamps import UNSETTLED, stamp
from ueindex.scan.tasks import TableRows
from ueindex.store.generations import Store
from ueindex.store.manifest import Manifest
from ueindex.workers import Pool

_FILES_PER_TASK: Final = 200
_FILES_PER_WORKER: Final = 600


class Wanted(NamedTuple):
    package_id: int
    package: str
    file: str
    folder: int
    stamp: int
    path: str


def fill(
    detail: Detail, files: Sequence[Wanted], store: Store, manifest: Manifest, jobs: int | None
) -> Manifest:
    """Stores all that can be read, and then raises if any file was not the one indexed."""
    done, stale = 0, list[str]()
    tasks = [files[n : n + _FILES_PER_TASK] for n in range(0, len(files), _FILES_PER_TASK)]
    with Pool(jobs) as pool:
        pool.grow(len(files) // _FILES_PER_WORKER)
        job = pool.run(partial(_read_all, detail), tasks)
        with store.writing(manifest) as writer:
            for rows, problems in job:
                writer.append(rows)
                stale += problems
                done += len(rows["filled_rows"]) + len(problems)
                store.reporter.progress(f"Reading {detail.name}", done, len(files))
    if stale:
        raise StaleError(min(stale))
    return writer.manifest


def _read_all(detail: Detail, files: Sequence[Wanted]) -> tuple[TableRows, list[str]]:
    reader = import_module(detail.reader)
    ids, results, stale = list[int](), list[Any](), list[str]()
    for wanted, (batch, position) in zip(files, _positions(files), strict=True):
        stat, name = batch.stats[position], wanted.file.rpartition("/")[2]
        if wanted.stamp != UNSETTLED and not _is_indexed(wanted, name, stat):
            stale.append(
                f"{wanted.file}: The file has changed since it was indexed. "
                "Try again, without --no-refresh."
            )
            continue
        try:
            results.append(reader.read(batch.package(position), wanted.package))
        except ueparse.AssetError as error:
            if error.status == ueparse.Status.UNREADABLE:
                stale.append(f"{wanted.file}: {error.explanation}")
                continue
            results.append(reader.unread(error.explanation))
        ids.append(wanted.package_id)

    package_ids = np.array(ids, np.int32)
    tables = {
        "filled_rows": pa.table({"package_id": package_ids, "detail": [detail.name] * len(ids)})
    }
    for table, names in reader.COLUMNS.items():
        parts = [result.get(table, ()) for result in results]
        if columns := list(zip(*(row for part in parts for row in part), strict=True)):
            owners = np.repeat(package_ids, [len(part) for part in parts])
            tables[table] = pa.table([owners, *map(pa.array, columns)], ["package_id", *names])
    return tables, stale


def _positions(files: Sequence[Wanted]) -> Iterator[tuple[ueparse.Batch, int]]:
    for batch in ueparse.read_batches([wanted.path for wanted in files]):
        for position in range(len(batch.paths)):
            yield batch, position


def _is_indexed(wanted: Wanted, name: str, stat: os.stat_result | None) -> bool:
    return stat is not None and stamp(wanted.folder, name, stat) == wanted.stamp
