"""A `State` that compiled code has a pointer to: integers, then each array's address and length."""

import ctypes
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any, ClassVar, Final

import numpy as np

from ueparse.properties.format import state
from ueparse.properties.format.state import State

INTEGERS: Final = [*state.INTEGERS, "python_self", "read_address"]
COLUMNS: Final = [*state.COLUMNS, "text_ends", "scratch"]
BUFFERS: Final = [*state.BUFFERS, "characters"]
FIELDS: Final = [
    *INTEGERS,
    *(f"{name}_{part}" for name in (*COLUMNS, *BUFFERS) for part in ("start", "size")),
]
_NO_BYTES, _ANY_BYTES = ctypes.c_char * 0, ctypes.c_char * (1 << 31)


class Compiled(ctypes.Structure, State):
    """An array stays where it is until Python replaces it, as a method may.

    So `format` keeps no array in a variable across a call that can grow a table or load bytes.
    """

    _fields_: ClassVar = [(name, ctypes.c_int64) for name in FIELDS]
    characters: memoryview
    """The texts in UTF-8, end to end, which Arrow takes without a copy."""
    texts: "_Texts"
    text_ends: memoryview
    """It starts with 0, so a text's id is the index of its start."""

    def __init__(self, entry: Callable[..., int], words: list[str]) -> None:
        self._entry, self._address, self.python_self = entry, ctypes.addressof(self), id(self)
        whole = "".join(words)
        sizes = map(len, words if whole.isascii() else map(str.encode, words))
        self.text_ends = self.column_of(list(accumulate(sizes, initial=0)))
        self.characters, self.scratch = memoryview(bytearray(whole.encode())), self.column_of([])
        self.texts = _Texts(words, self.text_ends, self.characters)

    def run(self, job: int, first: int, second: int) -> int:
        return self._entry(self._address, job, first, second)

    def column_of(self, numbers: Any) -> memoryview:
        return np.array(numbers, np.int64).data

    def grown(self, column: Any) -> memoryview:
        """Grow generously, since untouched pages cost nothing and copying does."""
        larger = np.zeros(len(column) * (8 if column.nbytes < 1 << 20 else 2) + 1, column.format)
        larger[: len(column)] = column
        return larger.data

    def make_room(self, size: int) -> int:
        """Make room for one more text of this many bytes."""
        if self.text_count + 1 >= len(self.text_ends):
            self.text_ends = self.texts.ends = self.grown(self.text_ends)
        while self.text_ends[self.text_count] + size > len(self.characters):
            self.characters = self.texts.characters = self.grown(self.characters)
        return 0

    def make_scratch(self, size: int) -> int:
        self.scratch = np.zeros(size, np.int64).data
        return 0

    def add_text(self, text: str) -> int:
        encoded, count = text.encode(), self.text_count
        self.make_room(len(encoded))
        start = self.text_ends[count]
        self.text_ends[count + 1] = end = start + len(encoded)
        self.characters[start:end] = encoded
        self.text_count = count + 1
        return count


class _Texts(Sequence[str]):
    """A state's texts. A reference to the large state would make a cycle and keep it alive."""

    def __init__(self, words: list[str], ends: memoryview, characters: memoryview) -> None:
        self._words, self._count, self.ends, self.characters = words, len(words), ends, characters

    def __len__(self) -> int:
        return len(self.ends) - 1

    def __getitem__(self, text: Any) -> Any:
        if text < self._count:
            return self._words[text]
        return str(self.characters[self.ends[text] : self.ends[text + 1]], "utf-8")


class _Shared:
    """Tells compiled code of an array when it is set. It is read like any other attribute."""

    def __init__(self, name: str) -> None:
        self._name, self._start, self._size = name, f"{name}_start", f"{name}_size"

    def __set__(self, owner: Compiled, held: Any) -> None:
        vars(owner)[self._name] = held
        setattr(owner, self._start, _address_of(held))
        setattr(owner, self._size, len(held))


class _Data(_Shared):
    """The attribute `data`, which compiled code may point into another array."""

    def __get__(self, owner: Compiled, _: object) -> memoryview:
        return memoryview(_ANY_BYTES.from_address(owner.data_start)).cast("B")[: owner.data_size]


def _address_of(data: bytes | memoryview) -> int:
    if isinstance(data, bytes):
        return ctypes.c_int64.from_buffer(ctypes.c_char_p(data)).value
    return ctypes.addressof(_NO_BYTES.from_buffer(data))


for _name in (*COLUMNS, *BUFFERS):
    setattr(Compiled, _name, (_Data if _name == "data" else _Shared)(_name))
