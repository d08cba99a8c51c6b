"""Turns package files into rows of the index. Runs in the workers."""

import os
import re
import time
from collections.abc import Sequence
from typing import Final

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

import ueparse
from ueindex.scan.tasks import ReadTask, TableRows
from ueindex.store.stamps import FINE_TICK_NS, UNSETTLED, is_recent, stamp
from ueparse.batch.main_asset import LABEL_TAGS, is_main
from ueparse.versions import UE5

_EXTERNAL_FOLDER: Final = re.compile(r"(.*?)/__External(?:Actors|Objects)__(/.*)", re.IGNORECASE)
_INJECTED: Final = ("/contentbundle/", "/edl/")  # actors that a plugin adds to another's map


def read_packages(task: ReadTask) -> TableRows:
    """Return every table's rows for these files, with ids that count up from `task.first_id`."""
    sources = task.sources or [task.mount.folder + file for file in task.files]
    for patience in (FINE_TICK_NS, 0):
        started, parts, recent = time.time_ns(), list[TableRows](), False
        done = 0
        for batch in ueparse.read_batches(sources):
            stamps, has_recent = _stamps(task, done, batch, started)
            parts.append(_rows(task, done, batch, stamps))
            done, recent = done + len(stamps), recent or has_recent
        if not (recent and patience):
            break
        time.sleep(patience / 1e9)  # once the clock has moved on, a further edit will show
    return {name: pa.concat_tables([part[name] for part in parts]) for name in parts[0]}


def rows_of_batch(task: ReadTask, batch: ueparse.Batch, started: int) -> TableRows:
    """Return every table's rows for a task that was read as one batch, from time `started`."""
    return _rows(task, 0, batch, _stamps(task, 0, batch, started)[0])


def _stamps(
    task: ReadTask, start: int, batch: ueparse.Batch, started: int
) -> tuple[list[int], bool]:
    if task.sources:
        return [UNSETTLED] * len(batch.paths), False
    stamps, has_recent, now = [], False, time.time_ns()
    for key, file, stat in zip(task.folders[start:], task.files[start:], batch.stats, strict=False):
        if stat is None:
            stamps.append(UNSETTLED)
        elif is_recent(stat, started, now):
            stamps.append(UNSETTLED)
            has_recent = True
        else:
            stamps.append(stamp(key, file.rpartition(os.sep)[2], stat))
    for position, problem in batch.problems.items():
        if problem.status == ueparse.Status.UNREADABLE:
            stamps[position] = UNSETTLED
    return stamps, has_recent


def _rows(task: ReadTask, start: int, batch: ueparse.Batch, stamps: list[int]) -> TableRows:
    count = len(stamps)
    files = pc.replace_substring(_names(task.files[start : start + count], batch), os.sep, "/")
    rows = batch.rows
    stems = pc.list_element(pc.split_pattern(files, ".", max_splits=1, reverse=True), 0)
    packages = pc.binary_join_element_wise(task.mount.name, stems, "/")
    status: list[str] = ["ok"] * count
    problem: list[str | None] = [None] * count
    for position, error in batch.problems.items():
        status[position], problem[position] = error.status.value, error.explanation

    def keyed(table: pa.Table) -> pa.Table:
        ids = table["file"].to_numpy() + (task.first_id + start)
        return table.set_column(0, "package_id", pa.array(ids.astype(np.int32)))

    main = is_main(rows.assets["file"].to_numpy(), rows.assets["name"].combine_chunks(), packages)
    package_rows = {
        "package_id": np.arange(count, dtype=np.int32) + (task.first_id + start),
        "package": packages,
        "file": pc.binary_join_element_wise(task.mount.prefix, files, ""),
        "size": pa.array([stat and stat[6] for stat in batch.stats], pa.int64()),
        "status": pa.array(status, pa.string()),
        "problem": pa.array(problem, pa.string()),
        **{name: rows.packages[name] for name in rows.packages.column_names},
        "map": maps_of(packages, rows.assets.filter(main)),
        "folder": pa.array(task.folders[start : start + count], pa.int64()),
        "stamp": pa.array(stamps, pa.int64()),
    }
    dependencies = _fix_flags(rows.dependencies, package_rows["map"], rows.packages["ue5_version"])
    assets = rows.assets.drop_columns("object_path")
    assets = assets.append_column("label", _labels(rows.assets, rows.tags))
    assets = assets.append_column("is_main", pa.array(main))
    starts = np.searchsorted(_asset_keys(rows.tags), _asset_keys(rows.assets))
    offsets = np.append(starts, len(rows.tags)).astype(np.int32)
    for part in ("key", "value"):
        lists = pa.ListArray.from_arrays(offsets, rows.tags[part].combine_chunks())
        assets = assets.append_column(f"tag_{part}s", lists)
    return {
        "package_rows": pa.table(package_rows),
        "asset_rows": keyed(assets),
        "dependency_rows": keyed(_without_self(dependencies, packages)),
        "searchable_name_rows": keyed(rows.searchable_names),
    }


def _names(files: Sequence[str], batch: ueparse.Batch) -> pa.StringArray:
    try:
        return pa.array(files, pa.string())
    except UnicodeError:
        escaped = [file.encode(errors="backslashreplace").decode() for file in files]
    for position, file in enumerate(files):
        if file != escaped[position]:
            why = "The file's path is not valid Unicode", "Rename it", ueparse.Status.UNSUPPORTED
            batch.refuse(position, ueparse.AssetError(file, "", 0, *why))
    return pa.array(escaped, pa.string())


def _asset_keys(table: pa.Table) -> NDArray[np.int64]:
    keys: NDArray[np.int64] = table["file"].to_numpy() << 32 | table["record"].to_numpy()
    return keys


def _labels(assets: pa.Table, tags: pa.Table) -> pa.ChunkedArray:
    labels = tags.filter(pc.is_in(tags["key"], pa.array(LABEL_TAGS)))
    return labels["value"].take(pc.index_in(_asset_keys(assets), pa.array(_asset_keys(labels))))


def maps_of(packages: pa.StringArray, main_assets: pa.Table) -> pa.StringArray:
    """The map of each external actor or object: `…/__ExternalActors__/<map>/x/yy/hash`."""
    parts = pc.split_pattern(packages, "/", max_splits=3, reverse=True)
    folders = pc.list_element(parts, 0).dictionary_encode()
    matches = [_EXTERNAL_FOLDER.fullmatch(folder) for folder in folders.dictionary.to_pylist()]
    maps = pa.array([m and m[1] + m[2] for m in matches], pa.string()).take(folders.indices)
    injected = [bool(m and m[2].lower().startswith(_INJECTED)) for m in matches]
    if not any(injected):
        return maps
    rows = pc.index_in(pa.array(np.arange(len(packages))), main_assets["file"].combine_chunks())
    paths = main_assets["object_path"].combine_chunks().take(rows)
    stated = pc.list_element(pc.split_pattern(paths, ".", max_splits=1), 0)
    return pc.if_else(pa.array(injected).take(folders.indices), stated, maps)


def _fix_flags(dependencies: pa.Table, maps: pa.StringArray, versions: pa.ChunkedArray) -> pa.Table:
    """In an external actor or object that is too old, every reference counts as used in game."""
    is_old = pc.and_(pc.is_valid(maps), pc.less(versions, UE5.EXTERNAL_IN_GAME_FLAGS))
    if not pc.any(is_old).as_py():
        return dependencies
    in_game = pc.or_(dependencies["in_game"], is_old.fill_null(False).take(dependencies["file"]))
    return dependencies.set_column(dependencies.column_names.index("in_game"), "in_game", in_game)


def _without_self(dependencies: pa.Table, packages: pa.StringArray) -> pa.Table:
    file, target = dependencies["file"].to_numpy(), dependencies["target"]
    lengths = pc.binary_length(target).to_numpy(), pc.binary_length(packages).to_numpy()
    alike = np.flatnonzero(lengths[0] == lengths[1][file])
    own = pc.equal(pc.ascii_lower(target.take(alike)), pc.ascii_lower(packages.take(file[alike])))
    keep = np.ones(len(file), np.bool_)
    keep[alike[np.asarray(own)]] = False
    return dependencies if keep.all() else dependencies.filter(keep)
