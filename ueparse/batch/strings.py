"""Walks runs of length-prefixed strings, in many files at once.

A string can be found only by stepping over the one before it. So each vector operation steps over
one string in every file. With the files sorted by count, those that have any left are a prefix.
"""

import struct
from typing import Any, Final, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.int64]

_FEW_FILES: Final = 20  # below this, a Python loop beats the fixed cost of a vector step
_FILES_IN_STEP: Final = 384  # each is on a memory page of its own, and a core tracks only so many
_read_int32 = struct.Struct("<i").unpack_from


class Runs(NamedTuple):
    """Where the strings are. A run of n has n + 1 positions, the last being its end."""

    counts: Ints
    positions: Ints
    """The first position of every run, then the second of those that have one, and so on."""
    start: Ints
    """For each step, where its part of `positions` starts."""
    rank: Ints
    """For each run, its place within each part."""

    def at(self, run: Ints | slice, index: Ints) -> Ints:
        found: Ints = self.positions[self.start[index] + self.rank[run]]
        return found

    def of(self, runs: Ints) -> "Runs":
        return self._replace(counts=self.counts[runs], rank=self.rank[runs])

    @property
    def end(self) -> Ints:
        return self.at(slice(None), self.counts)


def walk(buffer: memoryview, int32: NDArray[Any], at: Ints, counts: Ints, overhead: Ints) -> Runs:
    """Locate runs of strings. `int32` has the number at each position, `overhead` the fixed bytes.

    A run may leave the buffer. Nothing is read there, and its positions go on growing.
    """
    order = np.argsort(-counts)
    count, overhead = counts[order], overhead[order]
    width = np.searchsorted(-count, -np.arange(count.max(initial=0) + 1), side="right")
    start = np.cumsum(width) - width
    positions = np.empty(int(width.sum()), np.int64)
    positions[: len(at)] = at[order]
    steps, last = int(count[_FEW_FILES]) if len(count) > _FEW_FILES else 0, len(int32) - 1

    for first in range(0, len(count), _FILES_IN_STEP):
        here, step_over = positions[first:], overhead[first:]
        taken = slice(1, min(steps, count[first]) + 1)
        widths = np.minimum(width[taken] - first, _FILES_IN_STEP).tolist()
        for part, active in zip((start[taken] + first).tolist(), widths, strict=True):
            here = here[:active]
            size = int32[np.minimum(here, last)].astype(np.int64)
            if size[size.argmin()] < 0:  # UTF-16, which is rare
                size = np.maximum(size, -2 * size)
            size += step_over[:active]
            here = np.add(here, size, out=positions[part : part + active])

    for run in np.flatnonzero(count > steps).tolist():
        position, fixed, found = int(positions[start[steps] + run]), int(overhead[run]), []
        for _ in range(count[run] - steps):
            (length,) = _read_int32(buffer, position if position < last else last)
            position += fixed + (length if length >= 0 else -2 * length)
            found.append(position)
        positions[start[steps + 1 : count[run] + 1] + run] = found
    return Runs(counts, positions, start, np.argsort(order))
