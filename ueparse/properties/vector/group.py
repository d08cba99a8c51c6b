"""The name, import and export tables of some packages, end to end."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain
from typing import Final

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ueparse import limits
from ueparse.batch.kernel import Mask, mask_of
from ueparse.batch.strings import Ints
from ueparse.errors import AssetError
from ueparse.package import table_layout
from ueparse.properties.outline import Outline
from ueparse.properties.reader import Reader
from ueparse.properties.vector.strings import (
    NULL,
    Strings,
    add_paths,
    decimal,
    generations,
    joined,
    ordinals,
    text_array,
)
from ueparse.versions import Versions

_NO_NAME: Final = ("",)


class Group:
    """A `file` is a place in `outlines`. An `object` is a row of all imports and exports.

    A file's rows are in the order of their indexes: its imports backwards, null, its exports.
    """

    def __init__(self, outlines: Sequence[Outline], *, with_samples: bool = False) -> None:
        self.outlines, self._with_samples = outlines, with_samples
        self.packages = packages = [outline.package for outline in outlines]
        self.problems: dict[int, AssetError] = {}
        self._readers: dict[int, Reader] = {}
        numbers = {v: n for n, v in enumerate({package.versions for package in packages})}
        self.versions = list(numbers)
        self.version_of: Ints = np.array([numbers[package.versions] for package in packages])

        names = chain.from_iterable(part for p in packages for part in (p.names, _NO_NAME))
        encoded = pc.dictionary_encode(text_array(list(names)))
        self.words = encoded.dictionary
        """Each different name once. They are the first of `strings`."""
        self.strings = Strings(self.words)
        self.name_count: Ints = np.array([len(package.names) for package in packages])
        self.first_name: Ints = np.cumsum(self.name_count + 1) - self.name_count - 1
        self.word_of: Ints = encoded.indices.to_numpy().astype(np.int64)
        """By row of the name tables, each of which is followed by a `NULL`."""
        self.word_of[self.first_name + self.name_count] = NULL
        self._list_objects()

    def _list_objects(self) -> None:
        extents = [
            (s.import_offset, s.import_count, s.export_offset, s.export_count)
            for s in (package.summary for package in self.packages)
        ]
        import_at, self.import_count, export_at, self.export_count = np.array(extents).T
        counts = self.import_count + 1 + self.export_count
        self.origin: Ints = np.cumsum(counts) - counts + self.import_count
        self.file, place = ordinals(counts)
        self.index: Ints = place - self.import_count[self.file]
        self.exports: Ints = np.flatnonzero(self.index > 0)

        headers = [package.header for package in self.packages]
        sizes = np.array(list(map(len, headers)))
        data = b"".join([*headers, bytes(256)])
        self._int32 = np.ndarray(len(data) - 3, "<i4", data, strides=(1,))
        self._at = np.zeros(len(place), np.int64)
        self.outer_index, self.name = np.zeros_like(self._at), np.full(len(place), NULL)
        for table, rows, at in (
            ("import", np.flatnonzero(self.index < 0), import_at),
            ("export", self.exports, export_at),
        ):
            sizes_of_rows = np.array([table_layout(table, v)[0] for v in self.versions])
            file = self.file[rows]
            self._at[rows] = (np.cumsum(sizes) - sizes + at)[file]
            self._at[rows] += (abs(self.index[rows]) - 1) * sizes_of_rows[self.version_of][file]
            self.outer_index[rows] = self.field("outer", rows, table)
            index = self.field("name_index", rows, table) & 0xFFFF_FFFF
            number = self.field("name_number", rows, table)
            self.name[rows] = self.names(self.strings, file, index, number)

    def per_file(self, number: Callable[[Versions], int]) -> Ints:
        """A number that depends on the version, for each file."""
        return np.array([number(v) for v in self.versions], np.int64)[self.version_of]

    def field(self, field: str, rows: Ints, table: str = "export", *, word: int = 0) -> Ints:
        """The 32 bits that are `word` words into a field. 0 where the version lacks the field."""
        offsets = self.per_file(lambda v: table_layout(table, v)[1].get(field, NULL))
        offset = offsets[self.file[rows]]
        found: Ints = self._int32[self._at[rows] + offset + 4 * word] * (offset != NULL)
        return found.astype(np.int64)

    def name_rows(self, file: Ints, index: Ints) -> Ints:
        """For unsigned indexes."""
        rows: Ints = self.first_name[file] + np.minimum(index, self.name_count[file])
        return rows

    def names(self, strings: Strings, file: Ints, index: Ints, number: Ints) -> Ints:
        """Spell out FNames, in `strings` that start with ours. `NULL` for a bad index."""
        ids = self.word_of[self.name_rows(file, index)]
        numbered = np.flatnonzero((number > 0) & (ids != NULL))
        if len(numbered):
            texts = joined(self.words.take(ids[numbered]), "_", decimal(number[numbered] - 1))
            ids[numbered] = strings.add(texts)
        return ids

    def objects(self, file: Ints, index: Ints) -> Ints:
        """`NULL` for an index that the tables lack."""
        exists = (index >= -self.import_count[file]) & (index <= self.export_count[file])
        return np.where(exists, self.origin[file] + index, NULL)

    @cached_property
    def own_package(self) -> Ints:
        return self.strings.add([outline.own_package for outline in self.outlines])

    @cached_property
    def _paths(self) -> Ints:
        """As `Package.object_path` gives them. The null object stands for the package itself."""
        strings, name, rows = self.strings, self.name.copy(), np.arange(len(self.file))
        parent = self.objects(self.file, self.outer_index)
        parent = np.where((parent == NULL) | (name == NULL), rows, parent)  # a loop has no path
        parent[(self.index <= 0) & (self.outer_index == 0) & (name != NULL)] = NULL
        parent[self.origin], name[self.origin] = NULL, self.own_package
        levels = generations(parent, limits.OUTER_DEPTH + 1)
        joint = np.full(len(rows), strings.constant(""))
        dot, colon, is_blank = (
            strings.constant("."),
            strings.constant(":"),
            np.zeros(len(rows), bool),
        )
        texts = strings[name].fill_null("")
        is_empty = mask_of(pc.equal(texts, ""))
        is_blank[levels[0]] = is_empty[levels[0]]
        for depth, level in enumerate(levels[1:], 1):
            is_blank[level] = is_blank[parent[level]] & is_empty[level]
            joint[level[~is_blank[parent[level]]]] = colon if depth == 2 else dot
        paths = add_paths(strings, parent, levels, joined(strings[joint], texts))
        paths[self.origin] = NULL
        return np.append(paths, NULL)

    def paths(self, objects: Ints) -> Ints:
        """The value of a reference to each. `NULL` for no object, or if the tables are bad."""
        return self._paths[objects]

    def are_named(self, *words: str) -> Mask:
        """For each row of the name tables. The words are in lower case."""
        is_word = mask_of(pc.is_in(self.lower_words, text_array(words)))
        found: Mask = np.append(is_word, False)[self.word_of]
        return found

    @cached_property
    def lower_words(self) -> pa.Array:
        return pc.ascii_lower(self.words)

    def reader(self, file: int) -> Reader:
        """For what is read value by value. A caller that reads the file enters its `read`."""
        found = self._readers.get(file)
        if found is None:
            package = self.packages[file]
            found = Reader(package, package.reader(), with_samples=self._with_samples)
            self._readers[file] = found
        return found

    def fail(self, file: int, error: AssetError) -> None:
        self.problems.setdefault(file, error.with_traceback(None))
