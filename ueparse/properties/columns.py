"""The objects and properties of many files, as Arrow tables."""

import math
from collections.abc import Collection, Sequence
from typing import Any, Final

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ueparse.batch import Batch
from ueparse.batch.kernel import Mask, distinct
from ueparse.batch.strings import Ints
from ueparse.errors import AssetError
from ueparse.properties.format import jobs, kinds
from ueparse.properties.format.header import NULL
from ueparse.properties.format.main_objects import INNER
from ueparse.properties.format.naming import FIELDS
from ueparse.properties.format.state import State, float_of
from ueparse.properties.reader import Interpreted, Mode, Reader
from ueparse.properties.selection import without_numbers
from ueparse.properties.trees import StoredObject

_PLAIN_DECIMALS: Final = (1e-3, 1e9)
"""Between these, neither Arrow nor Python writes an exponent."""


class Contents:
    """What `read_objects` found. A method gives the rows of the objects that a mask chooses.

    Each table starts with `file`, a position in the batch, and the object's `number`.
    """

    def __init__(self, r: State, ends: Ints, problems: dict[int, AssetError], reached: int) -> None:
        self.problems = problems
        """The files that could not be read. They have no rows."""
        self.reached = reached
        """How many of the batch's files were read: all, unless `most_values` cut it short."""
        files, cells, listed = ends.T
        self._texts, self._step_texts = _texts(r), _array(r.step_text, r.last_step + 1)
        self._file = files[1:].repeat(np.diff(listed) // FIELDS).astype(np.int32)
        fields = _array(r.listed, r.listed_end).reshape(-1, FIELDS).T.copy()
        self._listed = dict(zip((*StoredObject._fields, "joint", "prefix"), fields, strict=True))
        number = self._listed.pop("number")
        self._number = number.astype(np.int32)
        self.keys: Ints = self._file.astype(np.int64) << 32 | number
        """Each object's file in the upper 32 bits, and its number in the lower."""
        self.is_inner: Mask = self._listed["role"] == INNER
        self._key, self._value = _array(r.cell_key, r.cells), _array(r.cell_value, r.cells)
        self._kind = self._key.astype(np.int8) & (1 << kinds.BITS) - 1
        starts = np.flatnonzero(self._kind == kinds.BEGIN)
        keys = files[cells.searchsorted(starts, "right")] << 32 | self._value[starts]
        self._runs = self.keys.searchsorted(keys)
        """The object that each run of cells belongs to."""
        self._bounds = np.append(starts, r.cells)

    def objects(self, objects: Mask, *, shortened: bool = False) -> pa.Table:
        """Return the fields of `StoredObject` up to `is_graph_node`, with `class_name` as `class`.

        With `shortened`, `object` is null where it is `outer`, `joint` and `name` joined, and
        `object_path` is null where it is `prefix`, a dot and `object`.
        """
        ids = {name.removesuffix("_name"): each[objects] for name, each in self._listed.items()}
        is_node, _ = ids.pop("is_graph_node"), ids.pop("is_read")
        for whole, part in ("object", "joint"), ("object_path", "prefix"):
            if shortened:
                ids[whole][ids[part] != NULL] = NULL
            else:
                del ids[part]
        texts = {
            name: self._texts.take(pa.array(each, mask=each == NULL)) for name, each in ids.items()
        }
        keys = {"file": self._file[objects], "number": self._number[objects]}
        return pa.table({**keys, **texts, "is_graph_node": is_node != 0})

    def properties(self, objects: Mask) -> pa.Table:
        """Return the path, type and value of each stored leaf, and each container's length.

        Types: boolean, integer, float, enum, name, string, text, reference, length, entries, bytes,
        unread. `entries` counts what a set or a map adds to the inherited one or changes in it. A
        long array of numbers is its length and one bytes row at `Path[*]`. The value of an unread
        row is the reason, and its path is empty if the whole object is unread.

        `path` and `type` are dictionary-encoded, with the same indices.
        """
        cells = self._cells(self._kind <= kinds.UNREAD, objects)
        kind, value, parts = self._kind[cells], self._value[cells], [self._texts]
        for each in (kinds.SINGLE, kinds.DOUBLE):
            places = np.flatnonzero(kind == each)
            examples, which = distinct(value[places])
            parts.append(_float_texts(each, value[places[examples]]))
            value[places] = which + sum(map(len, parts[:-1]))
        keys, which = _numbered(self._key[cells])
        paths, types = np.divmod(keys, 1 << kinds.BITS)
        return self._table(
            cells,
            path=pa.DictionaryArray.from_arrays(which, self._texts.take(self._step_texts[paths])),
            type=pa.DictionaryArray.from_arrays(which, pa.array(kinds.TYPES).take(types)),
            value=pa.concat_arrays(parts).take(value.astype(np.int32)),
        )

    def types(self, objects: Mask) -> pa.Table:
        """Return `member` and `type`: a tag's name at any depth, and each struct or enum
        that it is or holds. They are encoded as those of `properties` are."""
        cells = self._cells(self._kind == kinds.DECLARED_TYPE, objects)
        pairs = pc.dictionary_encode(pa.array(self._value[cells]))
        which = pairs.indices.to_numpy()
        once = np.sort(distinct(self._objects_of(cells) << 32 | which)[0])
        member, type_ = (
            pa.DictionaryArray.from_arrays(which[once], self._texts.take(ids))
            for ids in np.divmod(pairs.dictionary.to_numpy(), 1 << 32)
        )
        return self._table(cells[once], member=member, type=type_)

    def guids(self, objects: Mask) -> pa.Table:
        """Return the path and guid of each top-level property whose tag has a GUID."""
        cells = self._cells(self._kind == kinds.PROPERTY_GUID, objects)
        path, guid = map(self._texts.take, np.divmod(self._value[cells], 1 << 32))
        return self._table(cells, path=path, guid=guid)

    def _cells(self, of_kind: Mask, objects: Mask) -> Ints:
        return np.flatnonzero(of_kind & objects[self._runs].repeat(np.diff(self._bounds)))

    def _objects_of(self, cells: Ints, column: Any = None) -> Any:
        """Return the row of each cell's object, or that object's value in `column`."""
        of_runs = self._runs if column is None else column[self._runs]
        return of_runs.repeat(np.diff(cells.searchsorted(self._bounds)))

    def _table(self, cells: Ints, **columns: pa.Array) -> pa.Table:
        file, number = (self._objects_of(cells, each) for each in (self._file, self._number))
        return pa.table({"file": file, "number": number, **columns})


def read_objects(
    batch: Batch,
    packages: Sequence[str],
    positions: Ints,
    *,
    classes: Collection[str] | None = None,
    with_inner: bool = True,
    with_actors: bool = False,
    most_values: float = math.inf,
    mode: Mode = Interpreted,
) -> Contents:
    """Read the files at these `positions`, as `selection.select` finds them. A bad one fails alone.

    `packages` has the package name of every file in the batch.

    With `classes`, short names in lower case, only the exports of those are read. With them come
    the actor that one lies in, and an asset's defaults, components and rows. Blueprint graph nodes
    are read only in this way. Without `with_inner`, the objects of every other role are read.
    `with_actors` adds the placed actors themselves, without their components.

    It stops after the file with which it has more than `most_values`.
    """
    names, opened = batch.packages(positions)
    reader, problems, reached = Reader(names, mode), dict(batch.problems), len(batch.paths)
    options = jobs.NATIVE_DATA | jobs.ANY_UNPLACED | jobs.ACTORS * with_actors
    if classes is None or not with_inner:
        options |= jobs.MAIN_OBJECTS | jobs.INNER_OBJECTS * with_inner
    trait = reader.trait_of(without_numbers(classes)) if classes and with_inner else 0
    r, ends = reader.state, [(0, 0, 0)]
    r.with_notes = 1
    r.cell_kinds = ~sum(1 << kind for kind in (kinds.STRUCT, kinds.KEY, kinds.MERGED))
    for position, package in opened:
        try:
            with reader.open(package, packages[position]):
                reader.run(jobs.READ, options, trait)
        except AssetError as error:
            problems[position] = error.with_traceback(None)
            _, r.cells, r.listed_end = ends[-1]
        ends.append((position, r.cells, r.listed_end))
        if r.cells > most_values:
            reached = position + 1
            break
    problems = {position: error for position, error in problems.items() if position < reached}
    return Contents(r, np.array(ends), problems, reached)


def _array(column: Any, count: int) -> Ints:
    return np.asarray(column[:count] if isinstance(column, list) else column, np.int64)[:count]


def _texts(r: Any) -> pa.Array:
    if isinstance(r, Interpreted):
        return pa.array(r.texts[: r.text_count], pa.large_string())
    buffers = [None, pa.py_buffer(r.text_ends), pa.py_buffer(r.characters)]
    return pa.Array.from_buffers(pa.large_string(), r.text_count, buffers)


def _numbered(numbers: Ints) -> tuple[Ints, Any]:
    """Return the distinct values among small numbers, and each number's index among those."""
    is_used = np.zeros(numbers.max(initial=0) + 1, np.bool_)
    is_used[numbers] = True
    used, places = np.flatnonzero(is_used), np.empty(len(is_used), np.int32)
    places[used] = np.arange(len(used))
    return used, places[numbers]


def _float_texts(kind: int, bits: Ints) -> pa.Array:
    """Format floats as Python prints them."""
    numbers = bits.view(np.float64) if kind == kinds.DOUBLE else bits.astype("u4").view(np.float32)
    with np.errstate(invalid="ignore"):
        size = np.abs(numbers)
        is_plain = (size > _PLAIN_DECIMALS[0]) & (size < _PLAIN_DECIMALS[1])
        endings = np.where(np.trunc(numbers) == numbers, ".0", "")
    texts = pc.binary_join_element_wise(pa.array(numbers).cast(pa.string()), endings, "")
    others = [str(float_of(kind, each)) for each in bits[~is_plain].tolist()]
    texts = pc.replace_with_mask(texts, ~is_plain, pa.array(others, pa.string()))
    return texts.cast(pa.large_string())
