"""Text that stays in Arrow while NumPy works on the numbers that stand for it."""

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

    def __init__(self, start: pa.Array) -> None:
        self._parts, self._count = [start], len(start)
        self._constants: dict[str, int] = {}

    def add(self, texts: pa.Array | Sequence[str]) -> Ints:
        self._parts.append(texts.cast(TEXT) if isinstance(texts, pa.Array) else text_array(texts))
        self._count += len(texts)
        return np.arange(self._count - len(texts), self._count)

    def constant(self, text: str) -> int:
        if text not in self._constants:
            self._constants[text] = int(self.add([text])[0])
        return self._constants[text]

    def whole(self) -> pa.Array:
        if len(self._parts) > 1:
            self._parts = [pa.concat_arrays(self._parts)]
        return self._parts[0]

    def __getitem__(self, ids: Ints) -> pa.Array:
        is_null = ids == NULL
        return self.whole().take(pa.array(ids, mask=is_null if is_null.any() else None))


def text_array(texts: Sequence[str]) -> pa.Array:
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


def add_paths(strings: Strings, parent: Ints, levels: list[Ints], step: Ints) -> Ints:
    """The id of each one's path, which is its parent's and then its own step."""
    ids, place = np.full(len(parent), NULL), np.empty(len(parent), np.int64)
    steps, paths = strings.whole(), None
    for level in levels:
        own = steps.take(step[level])
        paths = own if paths is None else joined(paths.take(place[parent[level]]), own)
        ids[level], place[level] = strings.add(paths), np.arange(len(level))
    return ids


def ordinals(counts: Ints) -> tuple[Ints, Ints]:
    """For runs of these lengths: each element's run, and its place in that."""
    run = np.arange(len(counts)).repeat(counts)
    return run, np.arange(len(run)) - (np.cumsum(counts) - counts)[run]
