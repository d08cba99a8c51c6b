"""Groups dictionary-encoded findings. Arrow's own grouping is slow to import."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from ueindex.formats import rows


def groups(findings: pa.Table, names: Sequence[str]) -> Iterator[tuple[tuple[Any, ...], Any]]:
    """Group the rows by their values in these columns, the earliest group first.

    The rows are a NumPy array of positions.
    """
    chunks = (findings[name].chunk(0) for name in names)
    columns = [chunk.dictionary.dictionary_encode().take(chunk.indices) for chunk in chunks]
    codes = np.ravel_multi_index(
        [column.indices.fill_null(len(column.dictionary)).to_numpy() for column in columns],
        [len(column.dictionary) + 1 for column in columns],
    )
    order = np.argsort(codes, kind="stable")
    starts = np.flatnonzero(np.diff(codes[order], prepend=-1))
    ends, earliest = np.append(starts[1:], len(order)), np.argsort(order[starts])
    starts, ends = starts[earliest], ends[earliest]
    values = rows(findings.select(names).take(order[starts]))
    return zip(values, (order[a:b] for a, b in zip(starts, ends, strict=True)), strict=True)
