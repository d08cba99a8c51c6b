"""A registry's table of names, and the text of the fields that point into it."""

from typing import Any, Final

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ueparse import limits
from ueparse.batch.kernel import Mask, mask_of
from ueparse.batch.strings import Ints
from ueparse.registry.file import RegistryFile
from ueparse.registry.layouts import NUMBERED, WIDE

FIELDS: Final = ("name_table.text", "name_batch.lengths", "name_batch.strings")


class Names:
    def __init__(self, file: RegistryFile) -> None:
        self._file = file
        self._packed = file.has("name_batch")
        if self._packed:
            self._table = _batch(file)
        else:
            self._table = file.strings("name_table.text", limits.NAME_BYTES).combine_chunks()

    def text(self, field: str) -> pa.StringArray:
        """Return each occurrence of a name field, with null where it is left out."""
        at = self._file.at(field)
        if at.all():
            return self._spell(self._keys(at, field))
        present = at > 0
        text = self._spell(self._keys(at[present], field))
        return text.take(pa.array(np.cumsum(present) - 1, mask=~present))

    def encoded(self, field: str, at: Ints | None = None) -> pa.DictionaryArray:
        """Return a name field dictionary-encoded, or else the names `at` these positions."""
        return self._encode(self._keys(self._file.at(field) if at is None else at, field))

    def plain(self, index: NDArray[Any], field: str) -> pa.DictionaryArray:
        """Decode names that are stored as an index alone."""
        return self._encode(self._checked(index, field))

    def _checked(self, index: NDArray[Any], field: str) -> NDArray[Any]:
        self._file.require(index < len(self._table), field, "A name is not in the name table")
        return index

    def _keys(self, at: Ints, field: str) -> NDArray[Any]:
        """Return each name's number in the upper 32 bits, and its index in the lower."""
        index, number = self._file.numbers(at), self._file.numbers(at + 4, "<u4")
        if self._packed:
            number *= index >= NUMBERED
            index &= NUMBERED - 1
        keys: NDArray[Any] = number.astype(np.uint64) << 32 | self._checked(index, field)
        return keys

    def _encode(self, keys: NDArray[Any]) -> pa.DictionaryArray:
        distinct = pa.array(keys).dictionary_encode()
        text = self._spell(distinct.dictionary.to_numpy().astype(np.uint64))
        return pa.DictionaryArray.from_arrays(distinct.indices, text)

    def _spell(self, keys: NDArray[Any]) -> pa.StringArray:
        text, number = self._table.take(keys & 0xFFFF_FFFF), keys >> 32
        if not number.any():
            return text
        suffix = pa.array(number - 1, mask=number == 0).cast(pa.string())
        return pc.binary_join_element_wise(text, suffix, "_", null_handling="skip")


def _batch(file: RegistryFile) -> pa.StringArray:
    count = file.number("name_count")
    if not count:
        return pa.array([], pa.string())
    lengths = file.array("name_batch.lengths", count, ">u2").astype(np.int64)
    wide = lengths >= WIDE
    sizes = (lengths & (WIDE - 1)) << wide
    problem = f"A name is over the limit of {limits.NAME_BYTES} bytes"
    file.require(sizes <= limits.NAME_BYTES, "name_batch", problem)
    problem = "The names do not add up to its size"
    file.require(sizes.sum() == file.number("name_batch"), "name_batch", problem)
    strings = file.array("name_batch.strings", int(sizes.sum()), "u1").copy()
    return decode(strings, sizes, wide)


def decode(strings: NDArray[Any], sizes: Ints, wide: Mask) -> pa.StringArray:
    """Decode strings of these `sizes` in bytes, end to end: Latin-1, or UTF-16 where `wide`."""
    offsets = np.append(0, np.cumsum(sizes)).astype(np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(strings)]
    stored = pa.Array.from_buffers(pa.binary(), len(sizes), buffers)
    text = stored.view(pa.string())
    foreign = wide | ~mask_of(pc.string_is_ascii(text))
    if not foreign.any():
        return text
    decoded = [
        name.decode("utf-16-le" if is_wide else "latin-1", "replace")
        for name, is_wide in zip(stored.filter(foreign).to_pylist(), wide[foreign], strict=True)
    ]
    return pc.replace_with_mask(text, foreign, pa.array(decoded, pa.string()))


def qualified(outer: pa.Array, name: pa.Array, separator: str = ".") -> pa.StringArray:
    """Return `outer.name`, or one of them alone where the other is null or `None`."""
    outer, name = outer.cast(pa.string()), name.cast(pa.string())
    both = pc.binary_join_element_wise(outer, name, separator)
    return pc.if_else(is_none(name), outer, pc.if_else(is_none(outer), name, both))


def is_none(names: pa.StringArray) -> pa.BooleanArray:
    return pc.equal(names, "None").fill_null(True)
