"""Applies what a survey found to the index, in one transaction."""

import os
from collections.abc import Collection, Iterable

import pyarrow as pa

from ueindex.project import Mount
from ueindex.reporter import Reporter
from ueindex.scan import tasks
from ueindex.scan.listing import Listing, Survey
from ueindex.scan.reading import read_packages
from ueindex.store.generations import Store
from ueindex.store.manifest import Manifest
from ueindex.store.stamps import UNSETTLED
from ueindex.store.writer import Writer
from ueindex.workers import Pool


def apply(
    found: Survey, store: Store, base: Manifest | None, pool: Pool, reporter: Reporter
) -> tuple[Manifest, int, int]:
    """Return the new manifest, and how many packages were read and removed."""
    with store.writing(base, packages=found.changed_files) as writer:
        unchanged = set(found.unchanged)
        pairs = zip(base.folders, base.digests, strict=True) if base else ()
        suspects = writer.rows_in([key for key, digest in pairs if digest not in unchanged])
        listed = {s for part in found.changed.values() for each in part for s in each.stamps}
        kept = {row.stamp for row in suspects if row.stamp in listed}
        outdated = [row for row in suspects if row.stamp not in kept]

        work = _plan(found.changed, kept, writer.next_id())
        writer.delete([row.package_id for row in outdated])
        total = _read_into(writer, work, pool, reporter)

        present = {
            task.mount.prefix + file.replace(os.sep, "/")
            for task in (work if outdated else ())
            for file in task.files
        }
        absent = {row.file: row.package for row in outdated if row.file not in present}
        hidden = _keep_hidden(writer, found.unlistable, absent, reporter)
        removed = sum(file not in hidden and not file.endswith("/") for file in absent)
    return writer.manifest, total, removed


def read_tasks(work: list[tasks.ReadTask], pool: Pool) -> Iterable[tasks.TableRows]:
    pool.grow(sum(len(task.files) for task in work) // tasks.FILES_PER_WORKER)
    # For one task, workers would import the reader for nothing, and crowd out DuckDB's threads.
    return pool.run(read_packages, work) if len(work) > 1 else map(read_packages, work)


def _read_into(writer: Writer, work: list[tasks.ReadTask], pool: Pool, reporter: Reporter) -> int:
    done, total = 0, sum(len(task.files) for task in work)
    for rows in read_tasks(work, pool):
        writer.append(rows)
        done += len(rows["package_rows"])
        if total - done < tasks.FILES_PER_WORKER * len(pool.workers):
            writer.flush()  # while the workers still have something to do
        reporter.progress("Reading packages", done, total)
    writer.flush()
    return total


def _plan(
    changed: dict[Mount, list[Listing]], kept: Collection[int], next_id: int
) -> list[tasks.ReadTask]:
    work: list[tasks.ReadTask] = []
    for mount, listings in changed.items():
        files: list[str] = []
        keys: list[int] = []
        for folder, key, names, stamps in listings:
            if stamps:
                names = [n for n, stamp in zip(names, stamps, strict=True) if stamp not in kept]
            for name in names:
                files.append(folder + name)
                keys.append(key)
        work += tasks.split(mount, next_id, files, keys)
        next_id += len(files)
    return work


def _keep_hidden(
    writer: Writer,
    unlistable: list[tuple[Mount, str, str]],
    absent: dict[str, str],
    reporter: Reporter,
) -> set[str]:
    """Give an `unreadable` row to each unlistable folder, and to the files last seen in it."""
    rows: dict[str, tuple[str, str]] = {}
    for mount, folder, reason in unlistable:
        inner = folder.replace(os.sep, "/")
        prefix = mount.prefix + inner
        problem = f"Cannot list the folder {prefix} ({reason}). Check its permissions."
        reporter.notice(problem)
        rows[prefix] = f"{mount.name}/{inner}", problem
        rows |= {f: (package, problem) for f, package in absent.items() if f.startswith(prefix)}
    if rows:
        writer.append(unreadable_rows(rows, writer.next_id()))
    return set(rows)


def unreadable_rows(files: dict[str, tuple[str, str]], first_id: int) -> tasks.TableRows:
    """Make an `unreadable` row for each of `files`, which maps it to its package and problem."""
    columns = {
        "package_id": range(first_id, first_id + len(files)),
        "file": list(files),
        "package": [package for package, _ in files.values()],
        "problem": [problem for _, problem in files.values()],
        "status": ["unreadable"] * len(files),
        "folder": [0] * len(files),
        "stamp": [UNSETTLED] * len(files),
    }
    return {"package_rows": pa.table(columns)}
