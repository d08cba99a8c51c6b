"""The bytes of many exports in one buffer, and places in it."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any, Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ueparse.batch.kernel import Mask
from ueparse.batch.strings import Ints
from ueparse.errors import AssetError
from ueparse.properties.native_data import native_of
from ueparse.properties.reader import STARTS_WITH_JSON
from ueparse.properties.vector.exports import Exports
from ueparse.properties.vector.group import Group
from ueparse.versions import UE4, UE5

_MARGIN: Final = 1024
"""After the last export. A tag may be read from any position before it is known to be one."""
_LONGEST_TAGS: Final = 2 << 20
_GUESS: Final = 256 << 10
"""How much is loaded of an export that does not say where its tags end."""
_GAP: Final = 4096
"""Reading this much costs less than another read."""


class Values(NamedTuple):
    """Places in the buffer, with where each belongs. No `at` is past its `end`."""

    node: Ints
    """Its path in the `Tree`."""
    tag: Ints
    """The node of the nearest tag that holds it, or else of its object."""
    owner: Ints
    """Its export in the buffer."""
    at: Ints
    end: Ints

    def part(self, chosen: Ints | Mask) -> "Values":
        rows = np.flatnonzero(chosen) if chosen.dtype == np.bool_ else chosen
        return Values(*(column[rows] for column in self))

    @classmethod
    def joined(cls, parts: "list[Values]") -> "Values":
        return parts[0] if len(parts) == 1 else cls(*map(np.concatenate, zip(*parts, strict=True)))


class Extents(NamedTuple):
    """Where the tags of exports are. Places but `offset` count from the export's start."""

    export: Ints
    offset: Ints
    size: Ints
    """What to load. 0 for an export that is left to the `Reader`."""
    tags_start: Ints
    tags_end: Ints
    """0 where the table does not say."""
    has_json: Mask
    has_native_data: Mask

    @classmethod
    def of(cls, group: Group, exports: Exports) -> "Extents":
        def extent(field: str, is_wide: Mask | bool = True) -> Ints:
            low, high = exports.field(field), exports.field(field, 1)
            return np.where((low < 0) | ((high != 0) & is_wide), -1, low)

        def where(gate: Any) -> Mask:
            found: Mask = group.per_file(gate)[exports.file] != 0
            return found

        is_wide = where(lambda v: v.ue4 >= UE4.EXPORTMAP_SERIALSIZES_64BIT)
        offset, size = extent("serial_offset", is_wide), extent("serial_size", is_wide)
        start, end = extent("script_start"), extent("script_end")
        is_stated = where(lambda v: v.ue5 >= UE5.SCRIPT_SERIALIZATION_OFFSET)
        file_size = np.array([package.stat.st_size for package in group.packages])[exports.file]
        fits = exports.is_placed & (offset >= 0) & (size >= 0) & (offset + size <= file_size)
        fits &= ~is_stated | (
            (start >= 0) & (start < end) & (end <= np.minimum(size, _LONGEST_TAGS))
        )
        has_json = exports.of_class(lambda name, _: name.lower().endswith(STARTS_WITH_JSON))
        has_json &= ~is_stated & where(lambda v: v.ue4 >= UE4.ASSET_IMPORT_DATA_AS_JSON)
        has_native_data = exports.of_class(lambda _, path: native_of(path))
        size = np.maximum(end, np.minimum(size, _GUESS) * (has_native_data | ~is_stated)) * fits
        return cls(np.arange(len(size)), offset, size, start, end, has_json, has_native_data)

    def part(self, rows: Ints) -> "Extents":
        return Extents(*(column[rows] for column in self))  # type: ignore[arg-type]


class Data:
    """Arrays have a row for each export, which is an `owner`."""

    def __init__(self, group: Group, file: Ints, extents: Extents) -> None:
        self.file, self.extents = file, extents
        self.start = np.zeros(len(file), np.int64)
        self.bytes = b"".join([*self._read(group), bytes(_MARGIN)])
        self.end = self.start + extents.size
        self.uint8, self.int64 = self.every("u1"), self.every("<i8")
        self._uint32 = self.every("<u4")

    def _read(self, group: Group) -> Iterator[bytes]:
        """Neighbours are read together. A file that fails leaves zeros."""
        rows = np.flatnonzero(self.extents.size)
        if not len(rows):
            return
        file, offset = self.file[rows], self.extents.offset[rows]
        stop = offset + self.extents.size[rows]
        gap = offset[1:] - stop[:-1]
        starts_run = np.append(True, (file[1:] != file[:-1]) | (gap < 0) | (gap > _GAP))
        first, run = np.flatnonzero(starts_run), np.cumsum(starts_run) - 1
        size = stop[np.append(first[1:], len(rows)) - 1] - offset[first]
        self.start[rows] = (np.cumsum(size) - size - offset[first])[run] + offset
        runs = zip(file[first].tolist(), offset[first].tolist(), size.tolist(), strict=True)
        for number, of_file in groupby(runs, itemgetter(0)):
            extents = [extent[1:] for extent in of_file]
            try:
                with group.packages[number].reader() as read:
                    pieces = [read(*extent) for extent in extents]
            except AssetError as error:
                group.fail(number, error)
                pieces = [bytes(size) for _, size in extents]
            yield from pieces

    def every(self, dtype: str) -> NDArray[Any]:
        """The number of this type that starts at each position."""
        return np.ndarray(len(self.bytes) - 16, dtype, self.bytes, strides=(1,))

    def uint32(self, at: Ints) -> Ints:
        return self._uint32[at].astype(np.int64)

    def int32(self, at: Ints) -> Ints:
        return self._uint32[at].view(np.int32).astype(np.int64)
