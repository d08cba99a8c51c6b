"""Reads a package's exports in one go, for callers that visit them out of the file's order."""

from functools import cached_property
from typing import Final

from ueparse.package import FileReader, Package

_MOST_BYTES: Final = 4 << 20


class PreloadedReader(FileReader):
    def __init__(self, package: Package) -> None:
        super().__init__(package.path, package.stat)
        self._first = package.summary.header_size
        self._size = min(package.summary.bulk_data_offset, package.stat.st_size) - self._first

    @cached_property
    def _exports(self) -> bytes:
        return super().__call__(self._first, self._size) if 0 < self._size <= _MOST_BYTES else b""

    def __call__(self, offset: int, size: int) -> bytes:
        data, at = self._exports, offset - self._first
        if 0 <= at <= at + size <= len(data):
            return data[at : at + size]
        return super().__call__(offset, size)
