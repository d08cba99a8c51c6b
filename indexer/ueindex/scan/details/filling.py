"""Reads a detail from the packages that lack it, on all cores, into the index."""

import os
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from importlib import import_module
from itertools import chain, islice
from typing import Any, Final, NamedTuple

import numpy as np
import pyarrow as pa

import ueparse
from ueindex.errors import StaleError
from ueindex.project import Project
from ueindex.scan.details import Detail
from ueindex.scan.reading import rows_of_batch
from ueindex.scan.tasks import ReadTask, TableRows
from ueindex.store.generations import Store
from ueindex.store.manifest import Manifest
from ueindex.store.stamps import UNSETTLED, stamp
from ueindex.workers import Pool

_MENDED_AT_MOST: Final = 200
_FILES_PER_WORKER: Final = 600
_CHANGED: Final = "The file has changed since it was indexed. Try again, without --no-refresh."

DetailRows = Mapping[str, Sequence[Sequence[object]]]


class Wanted(NamedTuple):
    package_id: int
    package: str
    file: str
    folder: int
    stamp: int
    path: str


def fill(
    detail: Detail,
    files: Sequence[Wanted],
    store: Store,
    manifest: Manifest,
    jobs: int | None,
    project: Project | None,
) -> Manifest:
    """Stores all that can be read, and then raises if any file was not the one indexed.

    Given the `project`, it first indexes such files anew, header and detail from one reading.
    Another whole scan could lose the race again while the editor keeps saving.
    """
    done, stale = 0, list[tuple[Wanted, str]]()
    with Pool(jobs) as pool:
        job = _start(detail, files, pool)
        with store.writing(manifest) as writer:
            if detail.argument:
                prefix = detail.key.removesuffix(detail.argument)
                writer.forget_arguments(detail.table, prefix, but=detail.key)
            for rows, problems in job:
                writer.append(rows)
                stale += problems
                done += len(rows["filled_rows"]) + len(problems)
                store.reporter.progress(f"Reading {detail.name}", done, len(files))
            is_mended = project is not None and len(stale) <= _MENDED_AT_MOST
            if project and is_mended:
                writer.delete([wanted.package_id for wanted, _ in stale])
                for wanted, _ in stale:
                    writer.append(_index_anew(detail, wanted, project))
    if stale:
        wanted, problem = min(stale)
        raise StaleError(f"{wanted.file}: {problem}", is_mended)
    return writer.manifest


def read_all(detail: Detail, files: Sequence[Wanted], jobs: int | None) -> Iterator[TableRows]:
    """For files that the index does not hold."""
    with Pool(jobs) as pool:
        for rows, problems in _start(detail, files, pool):
            for wanted, problem in problems:
                raise StaleError(f"{wanted.file}: {problem}")
            yield rows


def _start(
    detail: Detail, files: Sequence[Wanted], pool: Pool
) -> Iterable[tuple[TableRows, list[tuple[Wanted, str]]]]:
    # Large tasks spread a batch's fixed cost, and small ones keep every core busy to the end.
    size = min(max(len(files) // 64, 100), 800)
    pool.grow(len(files) // _FILES_PER_WORKER)
    tasks = [files[n : n + size] for n in range(0, len(files), size)]
    return pool.run(partial(_read_task, detail), tasks)


def _read_task(
    detail: Detail, files: Sequence[Wanted]
) -> tuple[TableRows, list[tuple[Wanted, str]]]:
    results, stale = dict[int, DetailRows](), list[tuple[Wanted, str]]()
    for wanted, (batch, position, is_chosen) in zip(files, _headers(detail, files), strict=True):
        if not _is_indexed(wanted, batch.stats[position]):
            stale.append((wanted, _CHANGED))
            continue
        try:
            rows = _read(detail, batch, position, wanted.package) if is_chosen else {}
            results[wanted.package_id] = rows
        except ueparse.AssetError as error:
            stale.append((wanted, error.explanation))
    return _tables(detail, results), stale


def _headers(detail: Detail, files: Sequence[Wanted]) -> Iterator[tuple[ueparse.Batch, int, bool]]:
    """For each file: its batch, its position there, and whether it is worth reading."""
    choose, names = getattr(_reader_of(detail), "choose", None), (each.package for each in files)
    for batch in ueparse.read_batches([wanted.path for wanted in files]):
        own = list(islice(names, len(batch.paths)))
        for position, is_chosen in enumerate(choose(batch, own) if choose else [True] * len(own)):
            yield batch, position, is_chosen or position in batch.problems


@lru_cache(maxsize=16)
def _reader_of(detail: Detail) -> Any:
    module = import_module(detail.reader)
    return module.reader_for(detail.argument) if detail.argument else module


def _index_anew(detail: Detail, wanted: Wanted, project: Project) -> TableRows:
    located = project.locate(wanted.file)
    if located is None:
        return {}  # its mount has gone
    mount, inner = located
    task = ReadTask(mount, wanted.package_id, [inner.replace("/", os.sep)], [wanted.folder])
    started = time.time_ns()
    (batch,) = ueparse.read_batches([wanted.path])
    results = {}
    with suppress(ueparse.AssetError):  # it changed yet again, and stays to be filled
        results[wanted.package_id] = _read(detail, batch, 0, wanted.package)
    return rows_of_batch(task, batch, started) | _tables(detail, {} if batch.problems else results)


def _read(detail: Detail, batch: ueparse.Batch, position: int, name: str) -> DetailRows:
    """Raises only if the file cannot be read just now."""
    reader = _reader_of(detail)
    try:
        rows: DetailRows = reader.read(batch.package(position), name)
    except ueparse.AssetError as error:
        if error.status == ueparse.Status.UNREADABLE:
            raise
        rows = reader.unread(error.explanation)
    return rows


def _tables(detail: Detail, results: dict[int, DetailRows]) -> TableRows:
    ids = np.array(list(results), np.int32)
    tables = {"filled_rows": pa.table({"package_id": ids, "detail": [detail.key] * len(ids)})}
    for table, names in import_module(detail.reader).COLUMNS.items():
        parts = [result.get(table, ()) for result in results.values()]
        if columns := list(zip(*chain.from_iterable(parts), strict=True)):
            owners = np.repeat(ids, [len(part) for part in parts])
            tables[table] = pa.table([owners, *map(pa.array, columns)], ["package_id", *names])
    return tables


def _is_indexed(wanted: Wanted, stat: os.stat_result | None) -> bool:
    name = wanted.file.rpartition("/")[2]
    return stat is not None and wanted.stamp in (UNSETTLED, stamp(wanted.folder, name, stat))
