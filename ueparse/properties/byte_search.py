"""Searches the bytes of exports, to tell which are worth decoding."""

import struct
from bisect import bisect_left
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import Final

import numpy as np

from ueparse.batch.strings import Ints
from ueparse.package import Package
from ueparse.properties.reader import Reader

CHUNK_BYTES: Final = 256 << 10  # it stays in a core's cache from one pass to the next
index_bytes: Final = struct.Struct("<i").pack
"""How an export stores the index of a name, an object or a soft path."""


def name_bytes(package: Package, name: str) -> list[bytes]:
    """List the ways in which an export may store this lower-case name, if the package has it."""
    rows, first = package.name_source.rows_of(name), package.first_name
    own = rows[bisect_left(rows, first) : bisect_left(rows, first + package.summary.name_count)]
    return [struct.pack("<ii", row - first, 0) for row in own]


@lru_cache(maxsize=1024)
def _rarest_first(pattern: bytes, bits: int) -> list[tuple[int, int]]:
    """List each byte's place and value, with all ones and all zeros, the commonest, last."""
    return sorted(enumerate(pattern), key=lambda each: each[1] in (bits, 0xFF))


def places(chunk: bytes, patterns: Collection[bytes], bits: int = 0) -> Iterator[Ints]:
    """Yield where each pattern starts, once `bits` are set in every byte of the chunk.

    Letters that differ in those bits alone are then equal. This is thrice as fast as `find`.
    """
    data = np.frombuffer(chunk, np.uint8)
    data = data | np.uint8(bits) if bits else data
    for pattern in patterns:
        if (size := len(data) - len(pattern) + 1) <= 0:
            continue
        (at, byte), *rest = _rarest_first(pattern, bits)
        is_start = data[at : at + size] == byte
        for at, byte in rest[:2]:
            is_start &= data[at : at + size] == byte
        starts = is_start.nonzero()[0]
        for at, byte in rest[2:]:
            if not len(starts):
                break
            starts = starts[data[starts + at] == byte]
        if len(starts):
            yield starts


def exports_holding(reader: Reader, patterns: Collection[bytes], bits: int = 0) -> set[int]:
    """Return the exports that hold any of the patterns, or all if one has a bad offset."""
    package, read = reader.package, reader.extent
    if not patterns or not package.summary.export_count:
        return set()
    offsets = np.array(package.column("export", "serial_offset"), np.int64)
    first, end = int(offsets.min()), min(package.summary.bulk_data_offset, package.stat.st_size)
    if first < package.summary.header_size or offsets.max() > end:
        return set(range(1, len(offsets) + 1))
    overlap = max(map(len, patterns))
    found = [
        at + starts
        for at in range(first, end, CHUNK_BYTES)
        for starts in places(read(at, min(CHUNK_BYTES + overlap, end - at)), patterns, bits)
    ]
    if not found:
        return set()
    ordered = np.sort(np.concatenate(found))
    ends = offsets + package.column("export", "serial_size")
    holds = ordered.searchsorted(offsets) < ordered.searchsorted(ends)
    return set((holds.nonzero()[0] + 1).tolist())


def class_names(package: Package) -> list[str]:
    """Return each export's class in lower case, by index. That of a class is `class`."""
    column = package.column("export", "class_index")
    names = {index: package.outer_and_name(index)[1].lower() for index in set(column) if index}
    return ["", *(names.get(index, "class") for index in column)]
