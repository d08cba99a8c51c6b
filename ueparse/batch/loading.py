"""The only per-file step: copy each header into the batch's buffer and parse its summary."""

import mmap
import os
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Final

from ueparse import limits
from ueparse.batch.kernel import MARGIN
from ueparse.errors import AssetError, Status
from ueparse.layouts import MAGIC
from ueparse.summary import Summary, parse_summary
from ueparse.versions import Versions

_OPEN_FLAGS: Final = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)
_FIRST_READ: Final = 16 << 10
_BUFFER_BYTES: Final = 48 << 20
_NO_SUMMARY: Final = (0,) * len(Summary._fields)
_HEADER_SIZE, _REGISTRY, _BULK_DATA, _DEPENDS, _SOFT_COUNT, _SEARCHABLE = (
    Summary._fields.index(name)
    for name in (
        "header_size",
        "registry_offset",
        "bulk_data_offset",
        "depends_offset",
        "soft_reference_count",
        "searchable_names_offset",
    )
)
_read_uint32 = struct.Struct("<I").unpack_from


@dataclass
class Loaded:
    """Headers in one buffer, each at its own file offsets from its `base`.

    Thumbnails lie between the tables and the registry data. They are not read, so the buffer is
    undefined from `tables_end` to the registry offset.
    """

    buffer: memoryview
    paths: list[str] = field(default_factory=list)
    versions: list[Versions | None] = field(default_factory=list)
    numbers: list[int] = field(default_factory=list)
    """For each file in turn: the fields of `Summary`, then base and tables_end."""
    stats: list[os.stat_result | None] = field(default_factory=list)
    """Taken after the last read, so that a caller can tell whether the file changed under it."""
    problems: dict[int, AssetError] = field(default_factory=dict)


def load(paths: Sequence[str]) -> Iterator[Loaded]:
    """Fill one buffer again and again: each batch overwrites the one before it."""
    loaded, base = Loaded(_allocate(_BUFFER_BYTES)), MARGIN
    for path in paths:
        stat = problem = versions = None
        try:
            file = os.open(path, _OPEN_FLAGS)
            try:
                versions, fields, tables, registry = _read_header(path, file)
            finally:
                stat = os.fstat(file)
                os.close(file)
        except OSError as error:
            problem = AssetError.unreadable(path, error)
        except AssetError as error:
            problem = error.with_traceback(None)
        if problem:
            loaded.problems[len(loaded.paths)] = problem
            loaded.numbers += (*_NO_SUMMARY, base, 0)
        else:
            size = fields[_HEADER_SIZE]
            if base + size + MARGIN > len(loaded.buffer):
                if loaded.paths:
                    yield loaded
                fits = size + 2 * MARGIN <= len(loaded.buffer)
                loaded = Loaded(loaded.buffer if fits else _allocate(size + 2 * MARGIN))
                base = MARGIN
            loaded.buffer[base : base + len(tables)] = tables
            if registry:
                loaded.buffer[base + size - len(registry) : base + size] = registry
            loaded.numbers += fields
            loaded.numbers += (base, len(tables))
            base += size
        loaded.paths.append(path)
        loaded.versions.append(versions)
        loaded.stats.append(stat)
    if loaded.paths:
        yield loaded


def _allocate(size: int) -> memoryview:

    return memoryview(mmap.mmap(-1, size))  # zeroed, and costs nothing until it is touched


def _read_header(path: str, file: int) -> tuple[Versions, tuple[int, ...], bytes, bytes]:
    """Return the summary, the header from its start, and its end if that had to be read apart."""
    data = os.read(file, _FIRST_READ)
    try:
        versions, fields = parse_summary(path, data)
    except struct.error:
        data += os.read(file, limits.SUMMARY_BYTES - len(data))
        try:
            versions, fields = parse_summary(path, data)
        except struct.error:
            raise AssetError(path, "summary", 0, "It is cut short or garbled") from None
    header_size, registry_offset = fields[_HEADER_SIZE], fields[_REGISTRY]

    if len(data) < _FIRST_READ:
        size, ending = len(data), data[-4:]
    else:
        size, ending = os.lseek(file, -4, os.SEEK_END) + 4, os.read(file, 4)
    if ending != MAGIC or not header_size <= size >= fields[_BULK_DATA]:
        raise AssetError(path, "", 0, f"The file is cut short or garbled: it ends at byte {size}")
    if not 0 < registry_offset <= header_size:
        raise AssetError(path, "summary", 0, "The registry data lies outside the header")
    if header_size <= len(data):
        return versions, fields, data[:header_size], b""
    if header_size > limits.HEADER_BYTES:
        problem = f"A header of {header_size} bytes is over the limit of {limits.HEADER_BYTES}"
        raise AssetError(path, "", 0, problem, "Split the asset", Status.UNSUPPORTED)

    # Searchable names are the last table, and nearly always empty. Their count tells.
    searchable = fields[_SEARCHABLE]
    if 0 < searchable <= registry_offset - 4:
        data = _extend(path, file, data, searchable + 4)
        if _read_uint32(data, searchable)[0]:
            data = _extend(path, file, data, header_size)
    else:
        tables_end = registry_offset if fields[_SOFT_COUNT] else fields[_DEPENDS]
        data = _extend(path, file, data, min(tables_end, registry_offset))
    start = max(registry_offset, len(data))
    return versions, fields, data, _read_at(path, file, start, header_size - start)


def _extend(path: str, file: int, data: bytes, end: int) -> bytes:
    return data + _read_at(path, file, len(data), end - len(data)) if end > len(data) else data


def _read_at(path: str, file: int, offset: int, size: int) -> bytes:
    """Read exactly `size` bytes, which the caller has checked against the file's size."""
    if not size:
        return b""
    os.lseek(file, offset, os.SEEK_SET)
    data = os.read(file, size)
    if len(data) != size:
        raise AssetError.changed(path)
    return data
