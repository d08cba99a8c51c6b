"""A checksum of each package's bytes, by which two exports tell whether it changed."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Final

from ueparse import Package

COLUMNS: Final = {"checksum_rows": ("checksum",)}
_CHUNK: Final = 1 << 20


def read(package: Package, name: str) -> Mapping[str, Sequence[Sequence[object]]]:
    digest, size = hashlib.sha1(usedforsecurity=False), package.stat.st_size
    with package.reader() as extent:
        for start in range(0, size, _CHUNK):
            digest.update(extent(start, min(_CHUNK, size - start)))
    return {"checksum_rows": [(digest.hexdigest(),)]}


def unread(problem: str) -> Mapping[str, Sequence[Sequence[object]]]:
    return {}
