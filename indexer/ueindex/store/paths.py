"""Stores each path of a property once, with its type, so that a value's row has only an id."""

from itertools import repeat
from typing import Final

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ueindex.store.database import Connection

_REMEMBERED: Final = 300_000
"""The first paths of an index, among which are all the common ones. Another path gets a new id
each time, which only takes room."""


class PathIds:
    def __init__(self, connection: Connection) -> None:
        known = (
            f"SELECT type || ' ' || path, path_id FROM ueindex_paths WHERE path_id < {_REMEMBERED}"
        )
        keys, ids = connection.sql(known).to_arrow_table().columns
        self._ids: dict[str, int] = dict(zip(keys.to_pylist(), ids.to_pylist(), strict=True))
        following = "SELECT coalesce(max(path_id) + 1, 0) FROM ueindex_paths"
        self._next_id: int = connection.execute(following).fetchall()[0][0]

    def encode(self, rows: pa.RecordBatch, path: str) -> tuple[pa.Table, pa.Table]:
        """Return the rows with `path_id` in place of path and type, and the new paths to store.

        Both columns are dictionary-encoded, with the same indices.
        """
        paths, types = (rows[name].dictionary.cast(pa.string()) for name in (path, "type"))
        keys = pc.binary_join_element_wise(types, paths, " ").to_pylist()
        ids = np.fromiter(map(self._ids.get, keys, repeat(-1)), np.int32, len(keys))
        added, new = dict[str, int](), list[int]()
        for place in np.flatnonzero(ids < 0).tolist():
            if keys[place] not in added:
                added[keys[place]] = self._next_id + len(new)
                new.append(place)
            ids[place] = added[keys[place]]
        if self._next_id < _REMEMBERED:
            self._ids |= added
        self._next_id += len(new)
        path_ids = pa.array(ids[rows[path].indices.to_numpy()])
        encoded = pa.table(rows.drop_columns([path, "type"])).append_column("path_id", path_ids)
        every = pa.table({"path_id": ids, "path": paths, "type": types})
        return encoded, every.take(np.array(new, np.int64))
