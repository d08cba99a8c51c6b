"""Text that stays in Arrow while NumPy works on the numbers that stand for it."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any, Final

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ueparse.batch.kernel import Mask
from ueparse.batch.strings import Ints

NULL: Final = -1
TEXT: Final = pa.large_string()
_NOTHING: Final = pa.scalar("", TEXT)


class Strings:
    """A list that only grows. A string's id is its place."""

    def __init__(self, *parts: pa.Array) -> None:
        self._parts: list[pa.Array] = []
        self._starts = [0]
        self._constants: dict[str, int] = {}
        for part in parts:
            self.add(part)

    def copy(self) -> "Strings":
        return Strings(*self._parts)

    def add(self, texts: pa.Array | Sequence[str]) -> Ints:
        if not isinstance(texts, pa.Array):
            texts = text_array(texts)
        self._parts.append(texts if texts.type == TEXT else texts.cast(TEXT))
        self._starts.append(self._starts[-1] + len(texts))
        return np.arange(*self._starts[-2:])

    def constant(self, text: str) -> int:
        if text not in self._constants:
            self._constants[text] = int(self.add([text])[0])
        return self._constants[text]

    def __getitem__(self, ids: Ints) -> pa.Array:
        """Arrow takes from one array, so the parts that hold these are joined first."""
        is_null = ids == NULL
        if is_null.all():
            return pa.nulls(len(ids), TEXT)
        has_null = is_null.any()
        first = bisect_right(self._starts, (ids[~is_null] if has_null else ids).min()) - 1
        stop = bisect_right(self._starts, ids.max())
        if stop - first > 1:
            self._parts[first:stop] = [pa.concat_arrays(self._parts[first:stop])]
            del self._starts[first + 1 : stop]
        places = pa.array(ids - self._starts[first], mask=is_null if has_null else None)
        return self._parts[first].take(places)


def text_array(texts: Sequence[str | None]) -> pa.Array:
    return pa.array(texts, TEXT)


def joined(*parts: pa.Array | str) -> pa.Array:
    typed = (pa.scalar(part, TEXT) if isinstance(part, str) else part for part in parts)
    return pc.binary_join_element_wise(*typed, _NOTHING)


def decimal(numbers: Any) -> pa.Array:
    return pa.array(numbers).cast(TEXT)


def repeated(values: Ints) -> Mask:
    ordered = np.sort(values)
    return np.isin(values, ordered[1:][ordered[1:] == ordered[:-1]])


def generations(parent: Ints, most: int) -> list[Ints]:
    """The roots, whose parent is `NULL`, then their children, and so on. Loops are left out."""
    found = [np.flatnonzero(parent == NULL)]
    is_placed, pending = parent == NULL, np.flatnonzero(parent != NULL)
    while len(found) < most and (is_next := is_placed[parent[pending]]).any():
        found.append(pending[is_next])
        is_placed[found[-1]], pending = True, pending[~is_next]
    return found


def add_paths(strings: Strings, parent: Ints, levels: list[Ints], steps: pa.Array) -> Ints:
    """Each one's path is its parent's and then its own step. `NULL` for those in no level."""
    ids, texts = np.full(len(parent), NULL), steps.take(levels[0])
    above = ids[levels[0]] = strings.add(texts)
    for level in levels[1:]:
        texts = joined(texts.take(ids[parent[level]] - above[0]), steps.take(level))
        above = ids[level] = strings.add(texts)
    return ids


def ordinals(counts: Ints) -> tuple[Ints, Ints]:
    """For runs of these lengths: each element's run, and its place in that."""
    run = np.arange(len(counts)).repeat(counts)
    return run, np.arange(len(run)) - (np.cumsum(counts) - counts)[run]
