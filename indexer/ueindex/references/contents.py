"""Looks inside chosen packages for what the index does not hold, on all cores."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Final, TypeVar

import ueparse
from ueindex.errors import QueryError
from ueindex.workers import Pool

if TYPE_CHECKING:
    from ueindex.query.session import Session

T = TypeVar("T")
Read = Callable[[ueparse.Package, str], T]
"""This is given a package and its name. Workers must be able to import it."""

_FILES_PER_TASK: Final = 200
_FILES_PER_WORKER: Final = 600


def read_contents(
    session: "Session", ids: str, read_one: Read[T], jobs: int | None = 1
) -> list[tuple[int, str, T]]:
    """Return the id, name and result of each readable package that the query `ids` selects."""
    rows = session.rows(
        f"""SELECT package_id, package, file FROM package_rows
            WHERE status = 'ok' AND package_id IN ({ids}) ORDER BY 1"""
    )
    files = [(node, name, session.path_of(file)) for node, name, file in rows]
    tasks = [files[n : n + _FILES_PER_TASK] for n in range(0, len(files), _FILES_PER_TASK)]
    found: list[tuple[int, str, T]] = []
    with Pool(jobs) as pool:
        pool.grow(len(files) // _FILES_PER_WORKER)
        for part in pool.run(partial(_read_all, read_one), tasks):
            found += part
            if len(tasks) > 1:
                session.reporter.progress("Reading packages", len(found), len(files))
    return sorted(found, key=lambda row: row[1])


def _read_all(read_one: Read[T], files: Sequence[tuple[int, str, str]]) -> list[tuple[int, str, T]]:
    headers = ueparse.read_each([path for _, _, path in files])
    found = []
    for (node, name, _), (batch, position) in zip(files, headers, strict=True):
        try:
            found.append((node, name, read_one(batch.package(position), name)))
        except ueparse.AssetError as error:
            raise QueryError(f"{name}: {error.explanation}") from None
    return found
