"""The only per-file step: copy each header into the batch's buffer and parse its summary."""

import os
import struct
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Final

import numpy as np

from ueparse import damage, limits
from ueparse.batch.file_size import ENDING_BYTES, check_size, stated_size
from ueparse.batch.kernel import MARGIN
from ueparse.errors import AssetError, Status
from ueparse.files import OPEN_FLAGS, is_unchanged, read_at
from ueparse.layouts import MAGIC
from ueparse.primitives import string_size
from ueparse.summary import GARBLED, Summary, parse_summary
from ueparse.versions import Versions

_FIRST_READ: Final = 8 << 10
_BUFFER_BYTES: Final = 30 << 20  # glibc reuses a block under 32 MiB, and maps a larger one anew
_NO_SUMMARY: Final = (0,) * len(Summary._fields)
_HEADER_SIZE, _REGISTRY, _BULK_DATA, _TRAILER, _DEPENDS, _SOFT_COUNT, _SEARCHABLE = (
    Summary._fields.index(name)
    for name in (
        "header_size",
        "registry_offset",
        "bulk_data_offset",
        "payload_table_offset",
        "depends_offset",
        "soft_reference_count",
        "searchable_names_offset",
    )
)
_ATTEMPTS: Final = 4
_SEARCH_CACHE: Final = b"\x08\0\0\0FiBData\0"
"""The key of a Blueprint's tag that is most of its header, and whose value nobody needs."""
_REGISTRY_START: Final = 4 << 10
_Header = tuple[Versions, tuple[int, ...], bytes, bytes]
"""The versions, the summary, the header up to the end of its tables, and the registry data."""
_pack = struct.Struct(f"{len(Summary._fields) + 3}q").pack
_read_int32 = struct.Struct("<i").unpack_from


@dataclass
class Loaded:
    """Headers in one buffer, without their thumbnails and search caches.

    Each is two pieces: the file from its start to the end of its tables, then its registry data.
    """

    buffer: memoryview
    paths: list[str] = field(default_factory=list)
    versions: list[Versions | None] = field(default_factory=list)
    numbers: "array[int]" = field(default_factory=lambda: array("q"))
    """For each file in turn: the fields of `Summary`, its position, its pieces' sizes."""
    stats: list[os.stat_result | None] = field(default_factory=list)
    """The state in which each file was read; None if it could not be opened."""
    problems: dict[int, AssetError] = field(default_factory=dict)


def load(paths: Sequence[str], *, tables_only: bool = False) -> Iterator[Loaded]:
    """Load headers in batches. Each batch overwrites the one before it, in the same buffer.

    `tables_only` is for files that were found sound, by a caller who compares their `stats` with
    those of then. It looks for no damage, and leaves out the registry data.
    """
    read = _read_known if tables_only else _read_with_retries
    loaded, base = Loaded(_allocate(_BUFFER_BYTES)), MARGIN
    for path in paths:
        stat, header = read(path)
        versions = None
        if isinstance(header, AssetError):
            loaded.problems[len(loaded.paths)] = header
            loaded.numbers.frombytes(_pack(*_NO_SUMMARY, base, 0, 0))
        else:
            versions, fields, tables, registry = header
            size = len(tables) + len(registry)
            if base + size + MARGIN > len(loaded.buffer):
                if loaded.paths:
                    yield loaded
                fits = size + 2 * MARGIN <= len(loaded.buffer)
                loaded = Loaded(loaded.buffer if fits else _allocate(size + 2 * MARGIN))
                base = MARGIN
            middle = base + len(tables)
            loaded.buffer[base:middle] = tables
            loaded.buffer[middle : base + size] = registry
            loaded.numbers.frombytes(_pack(*fields, base, len(tables), len(registry)))
            base += size
        loaded.paths.append(path)
        loaded.versions.append(versions)
        loaded.stats.append(stat)
    if loaded.paths:
        yield loaded


def _allocate(size: int) -> memoryview:
    buffer = np.empty(size, np.uint8)  # NumPy asks for huge pages, which speeds up gathers
    buffer[:MARGIN] = 0
    return buffer.data


def _read_with_retries(path: str) -> tuple[os.stat_result | None, _Header | AssetError]:
    """Read a header, and again if the file was written to meanwhile."""
    for _ in range(_ATTEMPTS):
        header: _Header | AssetError
        try:
            file = os.open(path, OPEN_FLAGS)
            try:
                before = os.fstat(file)
                try:
                    header = _read_header(path, file, before.st_size)
                except AssetError as error:
                    header = _with_cause(error.with_traceback(None), file, before.st_size)
                after = os.fstat(file)
            finally:
                os.close(file)
        except OSError as error:
            return None, AssetError.unreadable(path, error)
        if is_unchanged(before, after):
            return before, header
    return after, AssetError.changed(path)


def _read_known(path: str) -> tuple[os.stat_result | None, _Header | AssetError]:
    try:
        file = os.open(path, OPEN_FLAGS)
        try:
            data = os.read(file, _FIRST_READ)
            versions, fields = parse_summary(path, data)
            if 0 < (end := fields[_DEPENDS]) <= limits.HEADER_BYTES:
                tables = _extend(path, file, data, end)[:end]
                return os.fstat(file), (versions, fields, tables, b"")
        finally:
            os.close(file)
    except (OSError, AssetError, struct.error):
        pass  # whatever is unusual is read with care
    return _read_with_retries(path)


def _with_cause(error: AssetError, file: int, size: int) -> AssetError:
    if error.status in (Status.COOKED, Status.UNREADABLE):
        return error
    os.lseek(file, 0, os.SEEK_SET)
    return damage.with_cause(error, os.read(file, min(size, damage.EXAMINED_BYTES)), MAGIC)


def _read_header(path: str, file: int, size: int) -> _Header:
    data = os.read(file, _FIRST_READ)
    try:
        versions, fields = parse_summary(path, data)
    except struct.error:
        data += os.read(file, limits.SUMMARY_BYTES - len(data))
        try:
            versions, fields = parse_summary(path, data)
        except struct.error:
            raise AssetError(path, "", 0, GARBLED) from None
    header_size, registry_offset = fields[_HEADER_SIZE], fields[_REGISTRY]

    if size <= len(data):
        ending = data[-ENDING_BYTES:]
    else:
        ending = read_at(path, file, size - ENDING_BYTES, ENDING_BYTES)
    if not ending.endswith(MAGIC):
        raise AssetError(path, "", 0, f"The file is cut short or garbled: it ends at byte {size}")
    if not 0 < header_size <= fields[_BULK_DATA]:
        raise AssetError(path, "", 0, GARBLED)
    stated = stated_size(ending, fields[_BULK_DATA], fields[_TRAILER])
    if size != stated:
        read = partial(read_at, path, file)
        check_size(path, read, size, stated, versions, Summary._make(fields))
    if not 0 < registry_offset <= header_size:
        raise AssetError(path, "summary", 0, "The registry data lies outside the header")
    if header_size <= len(data):
        return versions, fields, data[:registry_offset], data[registry_offset:header_size]
    if header_size > limits.HEADER_BYTES:
        problem = f"A header of {header_size} bytes is over the limit of {limits.HEADER_BYTES}"
        raise AssetError(path, "", 0, problem, "Split the asset", Status.UNSUPPORTED)

    # Searchable names are the last table. Nothing states their size, but mostly there are none.
    searchable = fields[_SEARCHABLE]
    if 0 < searchable <= registry_offset - 4:
        data = _extend(path, file, data, searchable + 4)
        end = registry_offset if _read_int32(data, searchable)[0] else searchable + 4
    else:
        end = registry_offset if fields[_SOFT_COUNT] else min(fields[_DEPENDS], registry_offset)
    tables = _extend(path, file, data, end)[:end]
    return versions, fields, tables, _read_registry(path, file, registry_offset, header_size)


def _read_registry(path: str, file: int, start: int, end: int) -> bytes:
    """Read the registry data. A long search cache is skipped, and becomes an empty string."""
    if end - start <= 2 * _REGISTRY_START:
        return read_at(path, file, start, end - start)
    data = read_at(path, file, start, _REGISTRY_START)
    rest = start + _REGISTRY_START
    if (at := data.find(_SEARCH_CACHE, 0, -4)) >= 0:
        at += len(_SEARCH_CACHE)
        after = start + at + 4 + string_size(_read_int32(data, at)[0])
        if rest + limits.NAME_BYTES < after <= end:  # so long that it is no key
            data, rest = data[:at] + bytes(4), after
    return data + read_at(path, file, rest, end - rest)


def _extend(path: str, file: int, data: bytes, end: int) -> bytes:
    return data + read_at(path, file, len(data), end - len(data)) if end > len(data) else data
