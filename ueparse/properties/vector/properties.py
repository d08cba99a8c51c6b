"""The rows of a group's objects: what the walk found, and what it left to the decoders."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any, Final

import numpy as np
import pyarrow as pa

from ueparse.batch.strings import Ints
from ueparse.errors import AssetError
from ueparse.properties.native_data import add_native_data
from ueparse.properties.objects import SCHEMA, Objects
from ueparse.properties.rows import Rows
from ueparse.properties.values import BAD_OBJECT, Members, Refused
from ueparse.properties.vector.data import Data, Extents, Values
from ueparse.properties.vector.leaves import Source
from ueparse.properties.vector.strings import NULL
from ueparse.properties.vector.tree import TooManyNodes
from ueparse.properties.vector.walk import IsCompiled, Walk

_BYTES_AT_ONCE: Final = 16 << 20
_WORTH_A_WALK: Final = 256 << 10
"""The decoders read fewer bytes in less time than a walk takes to get going."""
_LEAST_BYTES: Final = 256
"""What an object counts as, besides its data."""
_ROWS_AT_ONCE: Final = 20_000
"""As Python strings, which take ten times the room."""
_ENCODED: Final = pa.dictionary(pa.int32(), pa.string())
PROPERTIES: Final = pa.schema(
    [*list(SCHEMA)[:2], ("path", _ENCODED), ("type", _ENCODED), ("value", pa.string())]
)
_Left = tuple[int, int, int, int, int, int, int]
"""A tag for its decoder: the owner, node, start, end, key, decoder and depth."""


def read_properties(objects: Objects, files: Ints) -> Iterator[pa.Table]:
    """`files` has the number by which to call each file."""
    rows = np.flatnonzero(objects.is_read)
    if not len(rows):
        return
    extents = Extents.of(objects.group, objects.exports).part(objects.export[rows])
    extents.size[objects.export[rows] == NULL] = 0
    if extents.size.sum() < _WORTH_A_WALK:
        extents.size[:] = 0
    pending, most_bytes = np.arange(len(rows)), _BYTES_AT_ONCE
    while len(pending):
        sizes = np.cumsum(extents.size[pending[: most_bytes // _LEAST_BYTES + 1]] + _LEAST_BYTES)
        part = pending[: max(int(np.searchsorted(sizes, most_bytes)), 1)]
        try:
            table = _Portion(objects, rows[part], extents.part(part)).table(files)
        except TooManyNodes:
            most_bytes = int(sizes[len(part) - 1]) // 3
            continue
        yield table
        pending, most_bytes = pending[len(part) :], min(most_bytes * 9 // 8, _BYTES_AT_ONCE)


class _Portion:
    def __init__(self, objects: Objects, rows: Ints, extents: Extents) -> None:
        self._objects, self._group = objects, objects.group
        self._object_rows, self._numbers = rows, objects.number[rows]
        self._data = Data(self._group, objects.file[rows], extents)
        self._strings = self._group.strings.copy()
        source = Source(self._group, self._data, self._strings)
        self._walk = Walk(source, self._compiled())
        self._rows = Rows()
        self._places: list[tuple[int, int, int, int]] = []
        """For each value in `_rows`: its node, owner and position, and where its rows end."""
        self._decode_the_rest()

    def _compiled(self) -> dict[int, IsCompiled]:
        exports, data, found = self._objects.exports, self._data, {}
        may_be = (exports.class_index > 0) | (exports.field("super_index") != 0)
        for owner in np.flatnonzero(may_be[data.extents.export] & (data.extents.size > 0)).tolist():
            r = self._group.reader(int(data.file[owner]))
            try:
                if test := r.what_is_compiled(r.package.export(int(self._numbers[owner]))):
                    found[owner] = test
            except BAD_OBJECT:
                data.extents.size[owner] = 0
        return found

    def _left_tags(self) -> dict[int, list[_Left]]:
        found: dict[int, list[_Left]] = {}
        for values, key, decoder, depth in self._walk.tags:
            rows = np.flatnonzero(self._walk.tree.is_given_up(values.node))
            _, node, owner, at, end = values.part(rows)
            columns = (owner, node, at, end, key[rows], decoder[rows], np.full(len(rows), depth))
            for tag in zip(*(column.tolist() for column in columns), strict=True):
                found.setdefault(tag[0], []).append(tag)
        return found

    def _decode_the_rest(self) -> None:
        data, tree, left = self._data, self._walk.tree, self._left_tags()
        is_whole = tree.is_given_up(np.arange(len(data.file)))
        is_left = is_whole | data.extents.has_native_data
        is_left[list(left)] = True
        owners = np.flatnonzero(is_left)
        columns = (is_whole, data.file, self._numbers, data.start, data.end, self._walk.tags_end)
        rows = zip(owners.tolist(), *(column[owners].tolist() for column in columns), strict=True)
        for file, of_file in groupby(rows, itemgetter(2)):
            if file in self._group.problems:
                continue
            r = self._group.reader(file)
            try:
                with r.read:
                    for owner, whole, *place in of_file:
                        if whole or not self._decode_tags(owner, left.get(owner, ()), *place):
                            tree.give_up(np.array([owner]))
                            content = self._objects.content(self._object_rows[owner])
                            self._add_members(owner, content)
            except AssetError as error:
                self._group.fail(file, error)
            r.data = b""
        self._add_rows()

    def _decode_tags(
        self, owner: int, tags: Iterable[_Left], file: int, number: int, *extent: int
    ) -> bool:
        """Also the export's native data. False if the export turns out to be over a limit."""
        (start, end, tags_end), finder = extent, self._walk.finder
        r, outline = self._group.reader(file), self._group.outlines[file]
        export = r.package.export(number)
        r.resume(export, self._data.bytes[start:end], tags_end - start)
        found, top_level = [], Members()
        for _, node, at, stop, key, decoder, r.depth in tags:
            try:
                value = r.value(finder.decoders[decoder], at - start, stop - start)
            except Refused:
                return False
            if r.depth == 1:
                top_level[finder.keys[key]] = value
            found.append((node, at, value))
        for node, at, value in found:
            self._rows.add_value(value, outline.paths)
            self._note(node, owner, at)
        if self._data.extents.has_native_data[owner]:
            r.depth, tagged = 0, len(top_level)
            add_native_data(r, export, outline.name_and_path(export.class_index)[1], top_level)
            self._add_members(owner, dict(list(top_level.items())[tagged:]), tags_end)
        return True

    def _add_members(self, owner: int, content: Any, at: int = 0) -> None:
        self._rows.add(content, self._group.outlines[self._data.file[owner]].paths)
        self._note(owner, owner, at)

    def _note(self, node: int, owner: int, at: int) -> None:
        self._places.append((node, owner, at, len(self._rows.paths)))
        if len(self._rows.paths) > _ROWS_AT_ONCE:
            self._add_rows()

    def _add_rows(self) -> None:
        parent, owner, at, ends = np.array(self._places, np.int64).reshape(-1, 4).T
        value, tree = np.arange(len(ends)).repeat(np.diff(ends, prepend=0)), self._walk.tree
        step, kind, text = map(self._strings.add, self._rows.columns())
        node, at = tree.add_nodes(parent[value], step), at[value]
        tree.add_rows(Values(node, np.full(len(node), NULL), owner[value], at, at), kind, text)
        self._rows, self._places = Rows(), []

    def table(self, files: Ints) -> pa.Table:
        owner, *texts = self._walk.tree.rows()
        columns = [files[self._data.file][owner], self._numbers[owner]]
        return pa.table([*columns, *texts], PROPERTIES.names).cast(PROPERTIES)
