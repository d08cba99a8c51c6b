"""Turns the reader's rows into Python values.

A value is a dict (a struct), a list (an array), a `Collection` or a leaf. A leaf is a bare tuple,
for speed: its type as `read_objects` names it, then a Python value. A reference holds an object
index if it is hard, and a path if it is soft. A text has its `TextIdentity` third.
"""

import struct
from dataclasses import dataclass
from typing import Any, Final

from ueparse.package import BadIndex
from ueparse.properties.format import kinds
from ueparse.properties.format.kinds import INTEGER, MAP, OBJECT, STRUCT, TYPES, UNREAD
from ueparse.properties.format.state import State, float_of
from ueparse.properties.text import identity_of

Leaf = tuple[str, Any]
Members = dict[str, Any]


@dataclass(slots=True)
class Collection:
    """A set or a map, which is stored as its difference from the inherited one."""

    keys: list[Any]
    values: list[Any] | None
    """This is None for a set."""
    removed: list[Any]


class Undecodable(Exception):
    """These bytes are not what their type says, or an object is over a limit."""


BAD_OBJECT: Final = (Undecodable, BadIndex, struct.error, IndexError)


def reason(error: Exception) -> str:
    if isinstance(error, BadIndex):
        return error.problem
    return str(error) if isinstance(error, Undecodable) else "It is cut short or garbled"


class Decoded:
    def __init__(self, state: State, *, folds: bool = False) -> None:
        self.state, self._folds = state, folds
        self._keys: dict[int, str] = {}

    def key(self, label: int) -> str:
        text = self.state.texts[label]
        return text.lower() if self._folds else text

    def value(self, row: int) -> Any:
        r = self.state
        kind = r.row_kind[row]
        if kind > MAP:
            return self.leaf(kind, r.row_value[row], row)
        if kind == STRUCT:
            return self.members(row + 1, r.row_detail[row])
        rows, child = [], row + 1
        while child < r.row_detail[row]:
            rows.append(child)
            is_holder = r.row_kind[child] <= MAP or r.row_kind[child] == kinds.KEY
            child = r.row_detail[child] if is_holder else child + 1
        if kind == kinds.ARRAY:
            return list(map(self.value, rows))
        if kind == kinds.SAMPLES:
            return self.samples(r.row_value[row], self.value(row + 1))
        has_removed = len(rows) > r.row_value[row]
        return self.collection(kind, rows[has_removed:], self.value(rows[0]) if has_removed else [])

    def members(self, row: int, stop: int) -> Members:
        r, keys, found = self.state, self._keys, {}
        row_kind, row_value, row_path, labels = r.row_kind, r.row_value, r.row_path, r.step_label
        while row < stop:
            kind = row_kind[row]
            if kind <= UNREAD:
                label = labels[row_path[row]]
                if (key := keys.get(label)) is None:
                    key = self.key(label)
                    if label < r.word_count:  # the id of any other text may be used again
                        keys[label] = key
                if kind <= MAP:
                    found[key], row = self.value(row), r.row_detail[row]
                    continue
                found[key] = self.leaf(kind, row_value[row], row)
            row += 1
        return found

    def leaf(self, kind: int, value: int, row: int) -> Any:
        if kind in (INTEGER, OBJECT):
            return TYPES[kind], value
        if kind < OBJECT:
            return TYPES[kind], number_of(kind, value)
        texts = self.state.texts
        if kind == kinds.TEXT:
            return "text", texts[value], identity_of(texts, value, self.state.row_detail[row])
        return TYPES[kind], texts[value]

    def samples(self, count: int, elements: Any) -> Any:
        return elements

    def collection(self, kind: int, rows: list[int], removed: list[Any]) -> Any:
        """`rows` are a set's elements, or begin a map's entries."""
        if kind == kinds.SET:
            return Collection(list(map(self.value, rows)), None, removed)
        keys = [self.value(row + 1) for row in rows]
        return Collection(keys, [self.value(self.state.row_value[row]) for row in rows], removed)


def number_of(kind: int, value: int) -> float:
    if kind == kinds.BOOLEAN:
        return value != 0
    return value % 2**64 if kind == kinds.UNSIGNED else float_of(kind, value)
