"""The objects and properties of many files, as Arrow tables."""

import os
from collections.abc import Collection, Sequence
from typing import Any, Final, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ueparse.batch import Batch, read_batches
from ueparse.errors import AssetError
from ueparse.properties.lookup import ObjectPaths
from ueparse.properties.objects import Objects, StoredObject
from ueparse.properties.outline import Outline
from ueparse.properties.rows import Rows
from ueparse.properties.selection import select
from ueparse.properties.text import TextIdentity

_ROWS_AT_ONCE: Final = 20_000
"""As Python strings, which take ten times the room."""
_OBJECT_TYPES: Final = {
    **dict.fromkeys(("file", "number"), pa.int32()),
    **dict.fromkeys(("is_graph_node", "is_read"), pa.bool_()),
}
_OBJECTS: Final = pa.schema(
    (name.removesuffix("_name"), _OBJECT_TYPES.get(name, pa.string()))
    for name in ("file", *StoredObject._fields)
)
_OWNERS: Final = pa.schema(list(_OBJECTS)[:2])
_TEXTS: Final = pa.schema(
    (name, pa.bool_() if name == "is_localised" else pa.string()) for name in TextIdentity._fields
)


class Contents(NamedTuple):
    """`file` is a position in the list of files, ascending. With `number` it keys an object."""

    objects: pa.Table
    """file, then the fields of `StoredObject`, with `class_name` as `class`. It has every object
    of each chosen file, whether or not its properties are read."""
    properties: pa.Table
    """file, number, path, type, value: each stored leaf, and each container's length.

    Types: boolean, integer, float, enum, name, string, text, reference, length, entries, bytes,
    unread. `entries` counts what a set or a map adds to the inherited one or changes in it. A long
    array of numbers is its length and one bytes row at `Path[*]`. The value of an unread row is
    the reason, and its path is empty if the whole object is unread.
    """
    texts: pa.Table
    """file, number, path, text, then the fields of `TextIdentity`, for each text
    among `properties` that is not empty."""
    chosen: list[int]
    """The files that were read. The others have a problem, or nothing that was asked for."""
    problems: dict[int, AssetError]
    """The files that could not be read. They have no rows."""
    stats: list[os.stat_result | None]
    """The state in which each file was read; None if it could not be opened."""


def read_objects(
    files: Sequence[str] | Batch,
    packages: Sequence[str],
    *,
    classes: Collection[str] | None = None,
    names: Collection[str] | None = None,
    with_graph_nodes: bool = False,
    with_properties: bool = True,
    with_inner: bool = True,
) -> Contents:
    """Read the objects of `files`, whose package names are `packages`. A bad file fails alone.

    A caller that has read the headers already gives their batch in place of the paths.

    `classes` chooses the files with an export of one of these short class names, and only those
    exports' properties are read. With them come the actor that one lies in, and an asset's
    defaults, components and rows. Subclasses have to be listed.

    `names` chooses the files whose name table has one of them, as it must to store a property of
    that name: give the first step of a path. `PersistentLevel` chooses those that may hold actors.

    Both ignore case, and a file that is not chosen costs no more than its header. Blueprint graph
    nodes are read only `with_graph_nodes`, or if `classes` names them. Without `with_properties`,
    the objects are only listed. Without `with_inner`, those of every other role are read.
    """
    classes, names = _lowered(classes), _lowered(names)
    wanted = classes if with_properties else ()
    found, chosen, problems = _Tables(), list[int](), dict[int, AssetError]()
    stats: list[os.stat_result | None] = []
    for batch in [files] if isinstance(files, Batch) else read_batches(files):
        first = len(stats)
        stats += batch.stats
        for position in np.flatnonzero(select(batch.tables, classes, names)).tolist():
            file = first + position
            try:
                outline = Outline(batch.package(position), packages[file])
                with outline.package.reader() as read:
                    objects = Objects(
                        outline,
                        read,
                        wanted,
                        with_graph_nodes=with_graph_nodes,
                        with_inner=with_inner,
                    )
                    found.add(file, objects, outline.paths)
                chosen.append(file)
            except AssetError as error:
                problems[file] = error.with_traceback(None)
        problems |= {first + position: error for position, error in batch.problems.items()}
    return Contents(*found.without(problems), chosen, problems, stats)


def _lowered(names: Collection[str] | None) -> set[str] | None:
    return None if names is None else {name.lower() for name in names}


class _Tables:
    def __init__(self) -> None:
        self._chunks: list[tuple[pa.Table, pa.Table, pa.Table]] = []
        self._start_chunk()

    def _start_chunk(self) -> None:
        self._rows = Rows()
        self._objects: list[list[Any]] = [[] for _ in _OBJECTS.names]
        self._owners: list[tuple[int, int]] = []
        self._bounds = [0]
        """Where the rows of each owner start and end."""

    def add(self, file: int, objects: Objects, paths: ObjectPaths) -> None:
        self._objects[0] += [file] * len(objects)
        for whole, column in zip(self._objects[1:], objects.columns(), strict=True):
            whole += column
        for number, content in objects.contents():
            if len(self._rows.paths) + len(self._objects[0]) > _ROWS_AT_ONCE:
                self._end_chunk()
            self._rows.add(content, paths)
            self._owners.append((file, number))
            self._bounds.append(len(self._rows.paths))

    def _end_chunk(self) -> None:
        objects, bounds = pa.table(self._objects, schema=_OBJECTS), np.array(self._bounds, np.int64)
        owner_of_row = np.arange(len(self._owners)).repeat(bounds[1:] - bounds[:-1])
        properties = _table(self._owners, _OWNERS).take(owner_of_row)
        for name, column in zip(("path", "type", "value"), self._rows.columns(), strict=True):
            properties = properties.append_column(name, pa.array(column, pa.string()))
        texts = properties.take(pa.array([row for row, _ in self._rows.texts], pa.int64()))
        texts = texts.drop_columns("type").rename_columns({"value": "text"})
        identities = _table([identity for _, identity in self._rows.texts], _TEXTS)
        for name in _TEXTS.names:
            texts = texts.append_column(name, identities[name])
        self._chunks.append((objects, properties, texts))
        self._start_chunk()

    def without(self, files: Collection[int]) -> tuple[pa.Table, pa.Table, pa.Table]:
        self._end_chunk()
        tables = [pa.concat_tables(chunks) for chunks in zip(*self._chunks, strict=True)]
        if files:
            bad = pa.array(list(files), pa.int32())
            tables = [table.filter(pc.invert(pc.is_in(table["file"], bad))) for table in tables]
        return tables[0], tables[1], tables[2]


def _table(rows: Sequence[Sequence[object]], schema: pa.Schema) -> pa.Table:
    return pa.table(list(zip(*rows, strict=True)), schema=schema) if rows else schema.empty_table()
