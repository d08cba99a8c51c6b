"""Reads a detail from the packages that lack it, on all cores, into the index."""

import math
import os
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from importlib import import_module
from itertools import chain
from typing import Any, Final, NamedTuple

import numpy as np
import pyarrow as pa

import ueparse
from ueindex.errors import StaleError
from ueindex.project import Project
from ueindex.scan.details import Detail, compiling
from ueindex.scan.reading import rows_of_batch
from ueindex.scan.tasks import ReadTask, TableRows
from ueindex.store.generations import Store
from ueindex.store.manifest import Manifest
from ueindex.store.stamps import UNSETTLED, stamp
from ueindex.workers import Job, Pool
from ueparse.batch.strings import Ints
from ueparse.properties.reader import Interpreted, Mode, Reader

_REINDEXED_AT_MOST: Final = 200
_FILES_PER_WORKER: Final = 600
_MAP_BYTES_PER_TASK: Final = 24 << 20  # a few maps are work enough for every core
_CHANGED: Final = "The file has changed since it was indexed. Try again, without --no-refresh."

DetailRows = Mapping[str, Sequence[Sequence[object]]]


class BatchRows(NamedTuple):
    tables: TableRows
    """Their first column is `file`, a position in the batch. A reader that gives `filled_rows`
    itself notes what it has read in place of the detail's name."""
    problems: Mapping[int, ueparse.AssetError]
    reached: int
    """How many files it read. The others are left for another task."""


class Wanted(NamedTuple):
    package_id: int
    package: str
    file: str
    folder: int
    stamp: int
    size: int
    held: Sequence[int] | None
    """The numbers of its objects that the index has already."""
    path: str


@dataclass
class Work:
    """One batch of files, and the size of the job that it belongs to."""

    batch: ueparse.Batch
    files: Sequence[Wanted]
    job_size: int
    """How many files the whole job has."""
    interpreted_seconds: float = 0

    def mode_for(self, positions: Ints) -> Mode:
        """Choose the reader for these files, assuming that the rest of the job is like them."""
        exports = int(self.batch.tables.summary["export_count"][positions].sum())
        seconds = exports * compiling.SECONDS_PER_EXPORT
        mode = compiling.reader_for(seconds * self.job_size / len(self.files))
        self.interpreted_seconds = seconds if mode is Interpreted else 0
        return mode


def fill(
    detail: Detail,
    files: Sequence[Wanted],
    store: Store,
    manifest: Manifest,
    pool: Pool,
    project: Project | None,
) -> Manifest:
    """Stores all that can be read, and then raises if any file was not the one indexed.

    Given the `project`, it first indexes such files anew, header and detail from one reading.
    Another whole scan could lose the race again while the editor keeps saving.
    """
    done, stale, interpreted = 0, list[tuple[Wanted, str]](), 0.0
    job = _start(detail, files, pool)
    in_bulk = detail.choice is not None and len(files) > _FILES_PER_WORKER
    with store.writing(manifest, in_bulk=in_bulk) as writer:
        if detail.argument:
            prefix = detail.key.removesuffix(detail.argument)
            writer.forget_arguments(detail.table, prefix, but=detail.key)
        for result in job:
            writer.append(result.rows)
            stale += result.stale
            done += result.reached
            interpreted += result.interpreted_seconds
            if interpreted / done * (len(files) - done) > compiling.WORTH_COMPILING:
                compiling.compile_reader(store.reporter)
                interpreted = -math.inf
            store.reporter.progress(f"Reading {detail.name}", done, len(files))
        is_reindexed = project is not None and len(stale) <= _REINDEXED_AT_MOST
        if project and is_reindexed:
            writer.delete([wanted.package_id for wanted, _ in stale])
            for wanted, _ in stale:
                writer.append(_index_anew(detail, wanted, project))
    if stale:
        wanted, problem = min(stale)
        raise StaleError(f"{wanted.file}: {problem}", is_reindexed)
    return writer.manifest


def read_all(detail: Detail, files: Sequence[Wanted], pool: Pool) -> Iterator[TableRows]:
    """Read a detail from files that the index does not hold, without storing it."""
    for result in _start(detail, files, pool):
        for wanted, problem in result.stale:
            raise StaleError(f"{wanted.file}: {problem}")
        yield result.rows


class _Result(NamedTuple):
    rows: TableRows
    stale: list[tuple[Wanted, str]]
    """The files that have changed since they were indexed, each with its problem."""
    reached: int
    left: list[Wanted]
    """The files that this task did not reach."""
    interpreted_seconds: float


def _start(detail: Detail, files: Sequence[Wanted], pool: Pool) -> Iterator[_Result]:
    # Large tasks spread a batch's fixed cost, and small ones keep every core busy to the end.
    size = min(max(len(files) // 64, 100), 800)
    if detail.choice:  # the objects of a batch are read in step, at a higher fixed cost
        is_narrow = detail.choice.classes is not None or detail.choice.names is not None
        size = min(max(len(files) // 24, 600), 2400 if is_narrow else 800)
    tasks, map_bytes = list[list[Wanted]](), 0
    for wanted in files:
        if not tasks or len(tasks[-1]) >= size or map_bytes >= _MAP_BYTES_PER_TASK:
            tasks.append([])
            map_bytes = 0
        tasks[-1].append(wanted)
        map_bytes += wanted.size if wanted.file.endswith(".umap") else 0
    pool.grow(max(len(files) // _FILES_PER_WORKER, len(tasks) // 6))
    return _results(pool, pool.run(partial(_read_task, detail, len(files)), tasks))


def _results(pool: Pool, job: Job[list[Wanted], _Result]) -> Iterator[_Result]:
    for result in job:
        left, size = result.left, result.reached  # files that lie together tend to weigh alike
        for start in range(0, len(left), size):
            job.add(left[start : start + size])
        if left:
            pool.grow(job.backlog // 2)
        yield result


def _read_task(detail: Detail, job_size: int, files: list[Wanted]) -> _Result:
    parts, stale, first = defaultdict[str, list[pa.Table]](list), list[tuple[Wanted, str]](), 0
    seconds = 0.0
    is_known = all(wanted.stamp != UNSETTLED for wanted in files)
    tables_only = is_known and not getattr(_reader_of(detail), "reads_tags", False)
    for batch in ueparse.read_batches([each.path for each in files], tables_only=tables_only):
        own = files[first : first + len(batch.stats)]
        changed = [n for n, stat in enumerate(batch.stats) if not _is_indexed(own[n], stat)]
        work = Work(batch, own, job_size)
        tables, failed, reached = _read(detail, work, dict.fromkeys(changed, _CHANGED))
        seconds += work.interpreted_seconds * reached / len(own)
        stale += [(own[position], problem) for position, problem in failed.items()]
        for name, rows in tables.items():
            parts[name].append(rows)
        first += reached
        if reached < len(own):
            break
    joined = {n: pa.concat_tables(each, promote_options="permissive") for n, each in parts.items()}
    return _Result(joined, stale, first, files[first:], seconds)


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
    tables, _, _ = _read(detail, Work(batch, [wanted._replace(held=None)], 1), {})
    return rows_of_batch(task, batch, started) | ({} if batch.problems else tables)


def _read(
    detail: Detail, work: Work, failed: dict[int, str]
) -> tuple[TableRows, dict[int, str], int]:
    """Return a batch's rows, the files that failed or are `failed`, and how many were reached."""
    files = work.files
    if read_batch := getattr(_reader_of(detail), "read_batch", None):
        tables, problems, reached = read_batch(work, detail.choice)
    else:
        tables, problems, reached = _read_each(detail, work)
    unreadable = ueparse.Status.UNREADABLE
    failed = {n: e.explanation for n, e in problems.items() if e.status == unreadable} | failed
    dropped = [*failed, *range(reached, len(files))]
    every = {"file": np.arange(len(files)), "detail": pa.repeat(detail.key, len(files))}
    ids, keyed = np.array([wanted.package_id for wanted in files], np.int32), {}
    for name, rows in {"filled_rows": pa.table(every), **tables}.items():
        if dropped:
            rows = rows.filter(~np.isin(rows["file"].to_numpy(), dropped))
        keyed[name] = rows.set_column(0, "package_id", pa.array(ids[rows["file"].to_numpy()]))
    return keyed, {n: problem for n, problem in failed.items() if n < reached}, reached


def _read_each(detail: Detail, work: Work) -> BatchRows:
    batch, module, tables = work.batch, _reader_of(detail), {}
    packages = [wanted.package for wanted in work.files]
    chosen = module.choose(batch, packages) if hasattr(module, "choose") else [True] * len(packages)
    positions = np.flatnonzero(chosen)
    names, opened = batch.packages(positions)
    reader = Reader(names, work.mode_for(positions)) if hasattr(module, "read_open") else None
    results, problems = dict[int, DetailRows](), dict(batch.problems)
    for position, package in opened:
        try:
            if reader:
                with reader.open(package, packages[position]):
                    results[position] = module.read_open(reader)
            else:
                results[position] = module.read(package, packages[position])
        except ueparse.AssetError as error:
            problems[position] = error
    results |= {position: module.unread(error.explanation) for position, error in problems.items()}
    for table, headings in import_module(detail.reader).COLUMNS.items():
        parts = [result.get(table, ()) for result in results.values()]
        if columns := list(zip(*chain.from_iterable(parts), strict=True)):
            owners = np.repeat(list(results), [len(part) for part in parts])
            tables[table] = pa.table([owners, *map(pa.array, columns)], ["file", *headings])
    return BatchRows(tables, problems, len(packages))


def _is_indexed(wanted: Wanted, stat: os.stat_result | None) -> bool:
    name = wanted.file.rpartition("/")[2]
    return stat is not None and wanted.stamp in (UNSETTLED, stamp(wanted.folder, name, stat))
