"""Numbers that change when a file or a folder does.

A file's stamp covers its folder, its name and its metadata. A folder's digest is the sum of its
files' stamps, so a listing and the index can each work it out on their own.
"""

import os
import sys
from hashlib import blake2b
from typing import Final
from zlib import crc32

MODULUS: Final = 2**61 - 1
UNSETTLED: Final = 1
"""Stands in for the stamp of a file that must be read again next time. No file has it."""

_SECOND: Final = 1_000_000_000
FINE_TICK_NS: Final = _SECOND // 40  # Windows advances file times every 16 ms, Linux sooner
_COARSE_TICK_NS: Final = 2 * _SECOND  # FAT


def mount_salt(name: str, prefix: str) -> bytes:
    return os.fsencode(f"{name}\0{prefix}\0")


def folder_key(salt: bytes, folder: str) -> int:
    """`folder` is relative to its mount, and ends with a separator unless it is empty."""
    digest = blake2b(salt + folder.encode("utf-8", "surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest) >> 1


def stamp(key: int, name: str, stat: os.stat_result) -> int:
    name_code = crc32(name.encode("utf-8", "surrogatepass"))
    if sys.platform == "win32":  # a listing gives neither a change time nor a file id there
        mixed = hash((key, name_code, stat.st_size, stat.st_mtime_ns))
    else:
        mixed = hash((key, name_code, stat[6], stat.st_mtime_ns, stat.st_ctime_ns, stat[1]))
    # Tuple hashes are nearly linear: unsquared, two files trading places could keep their sum.
    return mixed * mixed % MODULUS


def is_recent(stat: os.stat_result, start_ns: int, end_ns: int) -> bool:
    """Whether a file read between these times could be written again and keep its stamp."""
    changed = stat.st_mtime_ns if sys.platform == "win32" else stat.st_ctime_ns
    tick = FINE_TICK_NS if changed % (_SECOND // 100) else _COARSE_TICK_NS
    return start_ns - tick < changed < end_ns + tick
