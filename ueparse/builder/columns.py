"""Builds many rows of a layout at once, from columns. construct takes far longer, row by row."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from construct import Array, Bytes, Construct, IfThenElse, Struct

from ueparse.primitives import FString, TArray


class Lists(NamedTuple):
    """The value of an array in each row: how many items, and the column of all the items."""

    counts: Any
    items: Any


def encode(field: Construct, column: Any, rows: int) -> pa.BinaryArray:
    """Encode each row. A struct's column is a dict of columns, and None gives zeros."""
    if isinstance(field, Struct):
        given = column or {}
        return _joined(*(encode_member(member, given, rows) for member in field.subcons))
    if isinstance(field, TArray | Array):
        counts, items = column or (0, None)
        counts = np.broadcast_to(counts, rows)
        offsets = np.append(0, np.cumsum(counts)).astype(np.int32)
        item = field.item if isinstance(field, TArray) else field.subcon
        data = pa.ListArray.from_arrays(offsets, encode(item, items, int(offsets[-1])))
        joined = pc.binary_join(data, b"")
        return _joined(_numbers(counts, "<u4"), joined) if isinstance(field, TArray) else joined
    if field is FString:
        return _strings(pa.repeat("", rows) if column is None else column)
    if isinstance(field, Bytes):
        return pa.repeat(bytes(field.sizeof()), rows) if column is None else column
    order, code = field.fmtstr
    dtype = f"{order}{'u' if code.isupper() else 'i'}{field.sizeof()}"
    return _numbers(np.broadcast_to(0 if column is None else column, rows), dtype)


def encode_member(member: Construct, columns: dict[str, Any], rows: int) -> pa.BinaryArray:
    """Encode one field of a struct, whose other fields may decide whether it is there."""
    field, column = member.subcon, columns.get(member.name)
    if not isinstance(field, IfThenElse):
        return encode(field, column, rows)
    present = np.broadcast_to(field.condfunc(defaultdict(int, columns)), rows) != 0
    if not present.any():
        return pa.repeat(b"", rows)
    return pc.if_else(present, encode(field.thensubcon, column, rows), b"")


def _joined(*parts: pa.BinaryArray) -> pa.BinaryArray:
    return pc.binary_join_element_wise(*parts, b"")


def _numbers(values: Any, dtype: str) -> pa.BinaryArray:
    data = np.ascontiguousarray(values.astype(dtype))
    fixed = pa.Array.from_buffers(pa.binary(data.itemsize), len(data), [None, pa.py_buffer(data)])
    return fixed.cast(pa.binary())


def _strings(text: pa.Array) -> pa.BinaryArray:
    distinct = pc.dictionary_encode(text)
    built = [FString.build(string) for string in distinct.dictionary.to_pylist()]
    return pa.array(built, pa.binary()).take(distinct.indices)
