"""Vector reads over the headers of a batch.

A position is an offset into the batch's buffer, and each operation takes an array of them: one
per file, or one per row. Nothing here raises on bad data. A read outside its section marks that
file as failed and yields harmless values, so its neighbours are parsed as if it were not there.
"""

import copy
from collections.abc import Mapping
from typing import Any, Final, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ueparse import limits
from ueparse.batch.strings import Ints, Runs, walk
from ueparse.errors import AssetError
from ueparse.primitives import decode_string, string_size

Mask: TypeAlias = NDArray[np.bool_]

MARGIN: Final = 16
"""Bytes kept free at both ends of the buffer. Position 0 reads as zero: an empty string."""

_INLINE: Final = 12  # the longest string that an Arrow view holds in place
_INLINE_MASKS: Final = (
    ((np.arange(16) < np.arange(4, 17)[:, None]) * 0xFF).astype(np.uint8).view("V16").ravel()
)


class Table(NamedTuple):
    """The rows that several files hold of one table, file after file."""

    file: Ints
    """For each row, its file."""
    at: Ints
    """For each row, its position."""
    first: Ints
    """For each file asked for, its first row."""
    counts: Ints
    """For each file asked for, its number of rows."""
    end: Ints
    """For each file asked for, the position after its last row."""

    @classmethod
    def of(cls, runs: Runs, file: Ints) -> "Table":
        first, run = np.cumsum(runs.counts) - runs.counts, np.arange(len(file)).repeat(runs.counts)
        at = runs.at(run, np.arange(len(run)) - first[run])
        return cls(file[run], at, first, runs.counts, runs.end)

    @property
    def ordinal(self) -> Ints:
        """For each row, its number within its file."""
        return np.arange(len(self.at)) - np.repeat(self.first, self.counts)


class Kernel:
    def __init__(
        self, buffer: memoryview, paths: list[str], base: Ints, problems: Mapping[int, AssetError]
    ) -> None:
        self.buffer, self.paths, self.base = buffer, paths, base
        self.problems = dict(problems)
        self.failed: Mask = np.zeros(len(paths), np.bool_)
        self.failed[list(problems)] = True
        self._last = len(buffer) - MARGIN
        self._int32 = self._at_every_byte("<i4")
        self._16_bytes = self._at_every_byte("V16")

    def with_origin(self, base: Ints) -> "Kernel":
        """Return a view of this batch for a piece in which file offset 0 would be at `base`."""
        shifted = copy.copy(self)
        shifted.base = base
        return shifted

    def _at_every_byte(self, dtype: str) -> NDArray[Any]:
        return np.ndarray(self._last + 1, dtype, self.buffer, strides=(1,))

    def reject(self, file: Ints, bad: Mask, section: str, at: Ints, problem: str) -> None:
        """Fail the files of the `bad` entries. A file keeps its first problem."""
        if not bad.any():
            return
        files, entries = np.unique(file[bad], return_index=True)
        for number, position in zip(files.tolist(), at[bad][entries].tolist(), strict=True):
            offset = max(position - int(self.base[number]), 0)
            error = AssetError(self.paths[number], section, offset, problem)
            self.problems.setdefault(number, error)
        self.failed[files] = True

    def int32(self, at: Ints) -> Ints:
        """Read the numbers at positions that are known to lie in the buffer."""
        return self._int32[at].astype(np.int64)

    def checked_int32(self, file: Ints, at: Ints, limit: Ints, section: str) -> Ints:
        self.reject(file, at + 4 > limit, section, at, "It is cut short")
        return self.int32(np.where(self.failed[file], 0, at))

    def rows(
        self, file: Ints, at: Ints, count: Ints, size: Ints | int, limit: Ints, section: str
    ) -> Table:
        """Locate `count` rows of `size` bytes in each file."""
        count = self._checked_count(file, at, count, size, limit, section)
        first, size = np.cumsum(count) - count, np.broadcast_to(size, count.shape)
        positions = np.repeat(at - first * size, count)
        positions += np.arange(len(positions)) * np.repeat(size, count)
        return Table(np.repeat(file, count), positions, first, count, at + count * size)

    def strings(
        self, file: Ints, at: Ints, count: Ints, trailer: Ints | int, limit: Ints, section: str
    ) -> Table:
        """Locate `count` strings in each file, each followed by `trailer` bytes."""
        return Table.of(self.runs(file, at, count, trailer, limit, section), file)

    def runs(
        self, file: Ints, at: Ints, count: Ints, trailer: Ints | int, limit: Ints, section: str
    ) -> Runs:
        """Locate strings as `strings` does, for a caller that will look up only some of them."""
        overhead = np.broadcast_to(trailer + 4, count.shape)
        count = self._checked_count(file, at, count, overhead, limit, section)
        runs = walk(self.buffer, self._int32, at, count, overhead)
        # Positions only grow, so a run that ends inside its section never left it.
        overrun = (runs.end > limit) & (count > 0)
        self.reject(file, overrun, section, at, "A string runs past the end of the section")
        return runs._replace(counts=count * ~overrun)

    def _checked_count(
        self, file: Ints, at: Ints, count: Ints, size: Ints | int, limit: Ints, section: str
    ) -> Ints:
        outside = (count < 0) | (at < self.base[file]) | (at + count * size > limit)
        self.reject(file, outside & (count != 0), section, at, "Its rows do not fit in the header")
        too_many = f"It has more rows than the limit of {limits.TABLE_ROWS}"
        self.reject(file, count > limits.TABLE_ROWS, section, at, too_many)
        return np.where(self.failed[file], 0, count)

    def text(self, file: Ints, at: Ints, section: str, longest: int = 0) -> pa.StringArray:
        """Decode strings that `strings` located.

        An FString's first 16 bytes are very nearly an Arrow string view, so the text is copied
        once, by Arrow. The few strings that are not ASCII are then decoded one by one.
        """
        longest = longest or limits.STRING_BYTES
        length = self.int32(at)
        too_long = np.maximum(length, -2 * length) > longest
        self.reject(file, too_long, section, at, f"A string is over the limit of {longest} bytes")
        length[too_long] = 0
        size = np.maximum(length - 1, 0)
        views = self._16_bytes[at].view(np.int32).reshape(-1, 4)
        views &= _INLINE_MASKS[np.minimum(size, _INLINE)].view(np.int32).reshape(-1, 4)
        views[:, 0] = size
        apart = size > _INLINE
        views[:, 2] *= ~apart
        views[:, 3] = np.where(apart, at + 4, views[:, 3])
        buffers = [None, pa.py_buffer(views), pa.py_buffer(self.buffer)]
        text = pa.Array.from_buffers(pa.binary_view(), len(at), buffers)
        text = text.cast(pa.binary()).view(pa.string())
        foreign = length < 0
        if np.frombuffer(text.buffers()[2] or b"", np.uint8).max(initial=0) > 0x7F:
            foreign |= ~mask_of(pc.string_is_ascii(text))
        if not foreign.any():
            return text
        decoded = [
            decode_string(bytes(self.buffer[start : start + string_size(units)]), units)
            for start, units in zip(
                (at[foreign] + 4).tolist(), length[foreign].tolist(), strict=True
            )
        ]
        return pc.replace_with_mask(text, foreign, pa.array(decoded, pa.string()))


def mask_of(booleans: pa.BooleanArray) -> Mask:
    mask: Mask = booleans.to_numpy(zero_copy_only=False, writable=True)
    return mask


def distinct(values: Any) -> tuple[Ints, Ints]:
    """Return the index of one example of each distinct value, and each value's example number."""
    encoded = pc.dictionary_encode(values if isinstance(values, pa.Array) else pa.array(values))
    which = encoded.indices.to_numpy().astype(np.int64)
    examples = np.empty(len(encoded.dictionary), np.int64)
    examples[which] = np.arange(len(which))
    return examples, which
