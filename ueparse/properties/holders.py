"""Which exports can hold something, told by their bytes before any is decoded."""

import struct
from bisect import bisect_right
from collections.abc import Collection, Iterator
from itertools import count
from typing import Final

import numpy as np

from ueparse.package import FileReader, Package

CHUNK_BYTES: Final = 256 << 10  # it stays in a core's cache from one pass to the next
index_bytes: Final = struct.Struct("<i").pack
"""How an export stores the index of a name, an object or a soft path."""


def name_bytes(package: Package, name: str) -> list[bytes]:
    """Each way in which an export may store this lower-case name. None if the package lacks it."""
    size = len(name)
    return [
        struct.pack("<ii", index, 0)
        for index, each in enumerate(package.names)
        if len(each) == size and each.lower() == name
    ]


def folded(data: bytes, bits: int) -> bytes:
    """With these bits set in each byte, so that letters which differ in them alone are equal."""
    return (np.frombuffer(data, np.uint8) | bits).tobytes() if bits else data


def chunks(read: FileReader, start: int, end: int, overlap: int) -> Iterator[tuple[int, bytes]]:
    """Each with its offset. Whatever is no longer than `overlap` lies whole in one of them."""
    for at in range(start, end, CHUNK_BYTES):
        yield at, read(at, min(CHUNK_BYTES + overlap, end - at))


def exports_holding(
    package: Package, read: FileReader, patterns: Collection[bytes], bits: int = 0
) -> set[int]:
    """Those whose data, once `folded`, has one of the patterns, and those that lie astray."""
    if not patterns:
        return set()
    start = package.summary.header_size
    end = min(package.summary.bulk_data_offset, package.stat.st_size)
    extents = sorted(zip(package.column("export", "serial_offset"), count(1)))
    starts = [offset for offset, _ in extents] + [end]
    if starts[0] < start or (extents and extents[-1][0] > end):
        return {index for _, index in extents}
    found = set()
    for offset, chunk in chunks(read, starts[0], end, max(map(len, patterns))):
        data = folded(chunk, bits)
        for pattern in patterns:
            at = 0
            while (at := data.find(pattern, at)) >= 0:
                following = bisect_right(starts, offset + at)
                found.add(following - 1)
                at = starts[following] - offset
    # An export with no data starts where its neighbour does, and may be sorted after it.
    hit = {starts[position] for position in found}
    return {index for offset, index in extents if offset in hit} if hit else set()


def class_names(package: Package) -> list[str]:
    """Of the exports, in lower case, by index. An export that is a class has `class`."""
    column = package.column("export", "class_index")
    names = {index: package.outer_and_name(index)[1].lower() for index in set(column) if index}
    return ["", *(names.get(index, "class") for index in column)]
