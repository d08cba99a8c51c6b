"""Findings in Arrow, dictionary-encoded: most of their text is shared with other findings.

As plain columns, a few million take gigabytes, and sorting them moves all of that.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate
from typing import Final, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ueindex.query.session import Session
from ueindex.rules.findings import SEVERITIES, UNREADABLE

_BATCH: Final = 20_000
_ORDER: Final = ("rule", "outcome", "missing", "package", "key", "message", "file")
T = TypeVar("T")


def read(session: Session, query: str) -> pa.Table:
    """Return the findings that a query gives, in order and each with its file."""
    chunks = _encoded(session.relation(query).to_arrow_reader(_BATCH))
    columns = _converted(chunks, _joined)
    columns["file"] = _files(session, columns["package"], columns["file"])
    order = _order(columns)
    return pa.table(_converted(columns, lambda column: column.take(order)))


def _encoded(batches: pa.RecordBatchReader) -> dict[str, list[pa.Array]]:
    chunks: dict[str, list[pa.Array]] = {name: [] for name in batches.schema.names}
    for batch in batches:
        for kept, column in zip(chunks.values(), batch.columns, strict=True):
            # A list is copied, or it would keep all of its batch in memory.
            is_text = pa.types.is_string(column.type)
            kept.append(column.dictionary_encode() if is_text else pa.concat_arrays([column]))
    return chunks


def _converted(columns: dict[str, T], convert: Callable[[T], pa.Array]) -> dict[str, pa.Array]:
    """Empties `columns` as it goes, so that no more than one is in memory twice."""
    converted = {}
    for name in list(columns):
        pa.default_memory_pool().release_unused()
        converted[name] = convert(columns.pop(name))
    return converted


def _joined(chunks: list[pa.Array]) -> pa.Array:
    """The dictionaries go end to end: to merge them takes several times their memory."""
    if not pa.types.is_dictionary(chunks[0].type):
        return pa.concat_arrays(chunks)
    starts = accumulate((len(chunk.dictionary) for chunk in chunks), initial=0)
    indices = [_moved(chunk.indices, by) for chunk, by in zip(chunks, starts, strict=False)]
    texts = pa.concat_arrays([chunk.dictionary for chunk in chunks])
    return pa.DictionaryArray.from_arrays(pa.concat_arrays(indices), texts)


def _moved(indices: pa.Array, by: int) -> pa.Array:
    return pc.add(indices, pa.scalar(by, indices.type))


def _files(session: Session, packages: pa.Array, named: pa.Array) -> pa.Array:
    """Return the file that each finding names, or else that of its package."""
    numbers = pa.array(np.arange(len(packages.dictionary)))
    names = pa.table({"name": packages.dictionary, "n": numbers})
    files = session.table(
        f"""SELECT n, min(file) AS file FROM {session.store(names)}
            JOIN package_rows ON lower(package) = lower(name) GROUP BY n"""
    )
    places = pc.index_in(numbers, files["n"]).take(packages.indices)
    indices = pc.coalesce(named.indices, _moved(places, len(named.dictionary)))
    texts = pa.concat_arrays([named.dictionary, *files["file"].chunks])
    return pa.DictionaryArray.from_arrays(indices, texts)


def _order(columns: dict[str, pa.Array]) -> pa.Array:
    """Put what cannot be read first, and then the gravest."""
    rule, severity = columns["rule"], columns["severity"]
    keys = {
        "is_readable": pc.not_equal(rule.dictionary, UNREADABLE).take(rule.indices),
        "gravity": pc.index_in(severity.dictionary, pa.array(SEVERITIES)).take(severity.indices),
    }
    filled = [name for name in _ORDER if len(columns[name].dictionary)]
    with ThreadPoolExecutor(2) as pool:
        keys.update(zip(filled, pool.map(_ranks, map(columns.get, filled)), strict=True))
    return pc.sort_indices(pa.table(keys), [(name, "ascending") for name in keys])


def _ranks(column: pa.Array) -> pa.Array:
    return pc.rank(column.dictionary, tiebreaker="dense").cast(pa.int32()).take(column.indices)
