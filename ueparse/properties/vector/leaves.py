"""Many single values of one type, as the text that `Rows` would give each."""

from collections.abc import Callable
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any, Final, NamedTuple

import numpy as np
import pyarrow as pa

from ueparse import limits
from ueparse.batch.kernel import Kernel, mask_of
from ueparse.batch.strings import Ints
from ueparse.properties import scalars as s
from ueparse.properties import tags
from ueparse.properties.forms import Enumeration, Form, Number
from ueparse.properties.text import text as decode_text
from ueparse.properties.values import BAD_OBJECT, Decode, digest
from ueparse.properties.vector.data import Data, Values
from ueparse.properties.vector.group import Group
from ueparse.properties.vector.strings import NULL, Strings, decimal, joined, text_array

_PLAIN_DECIMALS: Final = (1e-3, 1e9)
"""Between these, neither Arrow nor Python writes an exponent."""


class Source(NamedTuple):
    group: Group
    data: Data
    strings: Strings


class Leaf(NamedTuple):
    kind: str
    size: int | Callable[[Data, Values], Ints]
    text: Callable[[Source, Values], Ints]
    """For values that end at their `end`. `NULL` for a bad one."""


def _choice(names: tuple[str, ...], number: Callable[[Data, Ints], Any]) -> Any:
    def text(source: Source, values: Values) -> Ints:
        ids = np.array([*map(source.strings.constant, names), NULL])
        found: Ints = ids[np.minimum(number(source.data, values.at).astype(np.int64), len(names))]
        return found

    return text


def _constant(text: str) -> Any:
    return lambda source, values: np.full(len(values.at), source.strings.constant(text))


def _integers(code: str) -> Any:
    return lambda source, v: source.strings.add(decimal(source.data.every(f"<{code}")[v.at]))


def _floats(code: str, as_double: Callable[[float], float]) -> Any:
    def text(source: Source, values: Values) -> Ints:
        numbers, strings = source.data.every(f"<{code}")[values.at], source.strings
        with np.errstate(invalid="ignore"):
            size = np.abs(numbers)
            is_plain = (size > _PLAIN_DECIMALS[0]) & (size < _PLAIN_DECIMALS[1])
            is_whole = (np.trunc(numbers) == numbers) & (size < _PLAIN_DECIMALS[1])
        ids = np.empty(len(numbers), np.int64)
        ids[is_whole] = strings.add(joined(decimal(numbers[is_whole]), ".0"))
        is_plain &= ~is_whole
        ids[is_plain] = strings.add(decimal(numbers[is_plain]))
        is_other = ~(is_plain | is_whole)
        ids[is_other] = strings.add([str(as_double(n)) for n in numbers[is_other].tolist()])
        return ids

    return text


def _names(source: Source, values: Values) -> Ints:
    group, data, strings = source
    index, number = data.uint32(values.at), data.uint32(values.at + 4)
    return group.names(strings, data.file[values.owner], index, number)


def _references(source: Source, values: Values) -> Ints:
    group, data, strings = source
    index = data.int32(values.at)
    paths = group.paths(group.objects(data.file[values.owner], index))
    return np.where(index == 0, strings.constant("None"), paths)


def _guids(source: Source, values: Values) -> Ints:
    words = source.data.every("V16")[values.at].view("<u4").byteswap()
    digits = pa.py_buffer(words.tobytes().hex().upper().encode())
    texts = pa.Array.from_buffers(pa.binary(32), len(values.at), [None, digits])
    return source.strings.add(texts.cast(pa.large_binary()))


def _string_size(data: Data, values: Values) -> Ints:
    length = data.int32(values.at)
    return 4 + np.maximum(length, -2 * length)


def _strings(source: Source, values: Values) -> Ints:
    one_file = np.zeros_like(values.at)
    kernel = Kernel(memoryview(source.data.bytes), [""], one_file, {})
    return source.strings.add(kernel.text(one_file, values.at, ""))


def _digests(skipped: int) -> Any:
    def text(source: Source, values: Values) -> Ints:
        data = source.data.bytes
        extents = zip((values.at + skipped).tolist(), values.end.tolist(), strict=True)
        return source.strings.add([digest(data[start:stop])[1] for start, stop in extents])

    return text


def _by_decoder(decode: Decode) -> Any:
    """For a leaf with too many layouts to follow here."""

    def text(source: Source, values: Values) -> Ints:
        group, data, strings = source
        found: list[str | None] = []
        columns = (data.file[values.owner], values.at, values.end)
        rows = zip(*(column.tolist() for column in columns), strict=True)
        for file, places in groupby(rows, itemgetter(0)):
            r = group.reader(file)
            r.data = data.bytes
            for _, at, end in places:
                r.depth, r.budget = limits.PROPERTY_DEPTH // 2, end - at
                try:
                    leaf, reached = decode(r, at, end)
                    found.append(leaf[1] if reached == end else None)
                except BAD_OBJECT:
                    found.append(None)
            r.data = b""
        texts = text_array(found)
        return np.where(mask_of(texts.is_valid()), strings.add(texts), NULL)

    return text


def _rest(_: Data, values: Values) -> Ints:
    return values.end - values.at


_BOOLEANS: Final = ("False", "True")
_LEAVES: Final[dict[Form, Leaf]] = {
    tags.true: Leaf("boolean", 0, _constant("True")),
    tags.false: Leaf("boolean", 0, _constant("False")),
    Number("?", "boolean"): Leaf("boolean", 1, _choice(_BOOLEANS, lambda d, at: d.uint8[at] != 0)),
    s.bool32: Leaf("boolean", 4, _choice(_BOOLEANS, Data.uint32)),
    s.single: Leaf("float", 4, _floats("f", s.shortest)),
    Number("d", "float"): Leaf("float", 8, _floats("d", float)),
    s.name: Leaf("name", 8, _names),
    s.enum: Leaf("enum", 8, _names),
    s.reference: Leaf("reference", 4, _references),
    s.guid: Leaf("string", 16, _guids),
    s.string: Leaf("string", _string_size, _strings),
    s.byte_array: Leaf("bytes", lambda data, values: 4 + data.uint32(values.at), _digests(4)),
    s.opaque: Leaf("bytes", _rest, _digests(0)),
    s.soft_reference: Leaf("reference", _rest, _by_decoder(s.soft_reference)),
    decode_text: Leaf("text", _rest, _by_decoder(decode_text)),
}


@lru_cache(maxsize=4096)
def leaf_of(form: Form) -> Leaf | None:
    if isinstance(form, Enumeration):
        return Leaf("enum", 1, _choice(form.names, lambda data, at: data.uint8[at]))
    if isinstance(form, Number) and form.kind == "integer":
        return Leaf(form.kind, np.dtype(form.code).itemsize, _integers(form.code))
    return _LEAVES.get(form)
