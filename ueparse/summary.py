"""Parses a package's summary from its first bytes, or says why it cannot be used."""

import struct
from collections.abc import Callable
from functools import lru_cache
from typing import Final, NamedTuple

from ueparse import layouts, limits
from ueparse.compiled import unpacker
from ueparse.damage import LFS_POINTER
from ueparse.errors import AssetError, Status
from ueparse.versions import ENGINES, UE4, UE5, Legacy, Versions


class Summary(NamedTuple):
    """The numbers that a scan needs, under their names in `layouts.summary`."""

    flags: int
    compressed_chunks: int
    header_size: int
    registry_offset: int
    bulk_data_offset: int
    payload_table_offset: int
    depends_offset: int
    soft_reference_offset: int
    soft_reference_count: int
    searchable_names_offset: int
    thumbnail_table_offset: int
    name_count: int
    name_offset: int
    import_count: int
    import_offset: int
    export_count: int
    export_offset: int
    soft_object_path_count: int
    soft_object_path_offset: int
    cell_export_count: int
    cell_import_count: int
    world_tile_info_offset: int
    saved_by_major: int
    saved_by_minor: int
    saved_by_patch: int
    end: int


_PREAMBLE_BYTES: Final = 24
_NEWEST_ENGINE: Final = list(ENGINES)[-1]
_FUTURE_VERSIONS: Final = 100
"""A version further ahead than this is garbage, not a later engine's."""
_LAST_UE3_VERSION: Final = 999
_HEAD_FIELDS: Final = ("flags", "header_size", "name_count", "name_offset")
GARBLED: Final = "The summary is cut short or garbled"


class _Refusal(Exception):
    """A problem, a remedy and a status, for a file whose name the caller knows."""


_COOKED: Final = (
    "This is a cooked package, which has no editor data",
    "Use the project's source assets, not its cooked output",
    Status.COOKED,
)


def parse_summary(path: str, data: bytes) -> tuple[Versions, tuple[int, ...]]:
    """Return the versions and the fields of `Summary`, as a bare tuple for speed.

    Raises `struct.error` if the summary runs past the end of `data`.
    """
    try:
        versions, unpack, cooked_flags = _reader_for(data[:_PREAMBLE_BYTES])
        try:
            fields = unpack(data)
        except struct.error:
            _refuse_by_flags(versions, data, cooked_flags)  # a cooked summary has other fields
            raise
        if fields[0] & cooked_flags or fields[1]:
            _refuse_by_flags(versions, data, cooked_flags)
            raise _Refusal(GARBLED)
    except _Refusal as refusal:
        raise AssetError(path, "", 0, *refusal.args) from None
    return versions, fields


def _refuse_by_flags(v: Versions, data: bytes, cooked_flags: int) -> None:
    """Refuse a cooked or compressed package, but only if the fields around its flags are sane."""
    flags, header_size, names, names_at = unpacker(layouts.summary_head(v), _HEAD_FIELDS)(data)
    if not (0 < names_at < limits.SUMMARY_BYTES and 0 < 4 * names <= header_size - names_at):
        return
    if flags & cooked_flags:
        raise _Refusal(*_COOKED)
    if flags & layouts.PKG_STORE_COMPRESSED:
        remedy = "Restore the file, or save it again without package compression"
        raise _Refusal("The package says that it is compressed", remedy, Status.UNSUPPORTED)


@lru_cache(maxsize=1024)
def _reader_for(start: bytes) -> tuple[Versions, Callable[[bytes], tuple[int, ...]], int]:
    v = _versions(start)
    cooked_flags = layouts.PKG_FILTER_EDITOR_ONLY | (layouts.PKG_COOKED if v.ue5 else 0)
    return v, unpacker(layouts.summary(v), Summary._fields), cooked_flags


def _versions(start: bytes) -> Versions:
    if not start:
        raise _Refusal("The file is empty")
    if start.startswith(LFS_POINTER):
        problem = "This is a Git LFS pointer, not the asset"
        raise _Refusal(problem, "Run `git lfs pull`", Status.LFS_POINTER)
    if start.startswith(layouts.MAGIC[::-1]):
        raise _Refusal(*_COOKED)  # only a console cook swaps bytes
    if not start.startswith(layouts.MAGIC):
        raise _Refusal("The file does not start like an Unreal package")
    (legacy,) = struct.unpack_from("<i", start, len(layouts.MAGIC))
    is_ue3 = legacy & 0xFFFF <= _LAST_UE3_VERSION  # the upper half is the licensee's
    if not (is_ue3 or Legacy.NEWEST - _FUTURE_VERSIONS <= legacy < 0):
        raise _Refusal(GARBLED)
    if legacy < Legacy.NEWEST and not is_ue3:
        raise _too_new(f"summary version {legacy}")
    if legacy > Legacy.ENUM_CUSTOM_VERSIONS or is_ue3:
        raise _too_old(f"summary version {legacy}")
    *numbers, licensee = unpacker(layouts.preamble(legacy), (*Versions._fields, "licensee"))(start)
    v = Versions(*numbers)
    if v.ue4 == v.ue5 == licensee == 0:
        raise _Refusal(*_COOKED)
    if 0 < v.ue4 < UE4.OLDEST_LOADABLE_PACKAGE and legacy == Legacy.ENUM_CUSTOM_VERSIONS:
        raise _too_old(f"file version {v.ue4}")
    if 0 < v.ue5 - UE5.NEWEST <= _FUTURE_VERSIONS:
        raise _too_new(f"file version {v.ue5}")
    if not (
        UE4.OLDEST_LOADABLE_PACKAGE <= v.ue4 <= UE4.NEWEST  # UE5 froze this one
        and (v.ue5 == 0 or UE5.INITIAL_VERSION <= v.ue5 <= UE5.NEWEST)
    ):
        raise _Refusal(f"The package has file version {v.ue4}/{v.ue5}, which no engine writes")
    return v


def _too_new(version: str) -> _Refusal:
    problem = f"The package has {version}, newer than Unreal Engine {_NEWEST_ENGINE} writes"
    return _Refusal(problem, "Upgrade ueindex", Status.UNSUPPORTED)


def _too_old(version: str) -> _Refusal:
    problem = f"The package has {version}, older than Unreal Engine 4 can load"
    return _Refusal(problem, "Import the asset again in a current editor", Status.UNSUPPORTED)
