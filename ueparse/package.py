"""One package's object tables, and access to the data behind them."""

import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple

from construct import ConstructError, Struct

from ueparse import layouts, limits
from ueparse.compiled import fixed_bytes, unpacker
from ueparse.errors import AssetError
from ueparse.summary import Summary
from ueparse.versions import Versions


class Import(NamedTuple):
    """An object of another package. `package_name` is "None" where the outers tell it."""

    class_package: str
    class_name: str
    outer: int
    name: str
    package_name: str


class Export(NamedTuple):
    """An object of this package. The script extent is 0, 0 in versions that lack it."""

    name: str
    class_index: int
    super_index: int
    template_index: int
    outer: int
    flags: int
    serial_size: int
    serial_offset: int
    script_start: int
    script_end: int


class Thumbnail(NamedTuple):
    class_name: str
    object_path: str
    width: int
    height: int
    media_type: str
    image: bytes


_IMPORT_FIELDS = (
    *(f"{name}_{part}" for name in ("class_package", "class_name") for part in ("index", "number")),
    *("outer", "name_index", "name_number", "package_name_index", "package_name_number"),
)
_EXPORT_FIELDS = ("name_index", "name_number", *Export._fields[1:])


class Package:
    """An object index is 0 for none, i for export i-1, and -i for import i-1."""

    def __init__(
        self,
        path: str,
        stat: os.stat_result,
        versions: Versions,
        summary: Summary,
        header: bytes,
        names: list[str],
    ) -> None:
        self.path, self.stat, self.versions, self.summary = path, stat, versions, summary
        self.header = header
        """The file from its start to the end of its tables."""
        self.names = names

    def name(self, index: int, number: int) -> str:
        if not 0 <= index < len(self.names):
            raise AssetError(self.path, "", 0, f"Name {index} is not in the name table")
        return f"{self.names[index]}_{number - 1}" if number > 0 else self.names[index]

    @cached_property
    def full_summary(self) -> Any:
        """Every field of `layouts.summary`."""
        return self._parse("summary", 0, layouts.summary(self.versions), self.header)

    def _rows(self, table: str, layout: Struct, wanted: tuple[str, ...]) -> Iterator[Any]:
        start, size = getattr(self.summary, f"{table}_offset"), fixed_bytes(layout)
        end = start + size * getattr(self.summary, f"{table}_count")
        unpack = unpacker(layout, wanted)
        return (unpack(self.header[at : at + size]) for at in range(start, end, size))

    @cached_property
    def imports(self) -> list[Import]:
        layout, name = layouts.import_entry(self.versions), self.name
        stated = any(field.name == "package_name" for field in layout.subcons)
        return [
            Import(
                name(*row[:2]),
                name(*row[2:4]),
                row[4],
                name(*row[5:7]),
                name(*row[7:]) if stated else "None",
            )
            for row in self._rows("import", layout, _IMPORT_FIELDS)
        ]

    @cached_property
    def exports(self) -> list[Export]:
        rows = self._rows("export", layouts.export_entry(self.versions), _EXPORT_FIELDS)
        return [Export(self.name(*row[:2]), *row[2:]) for row in rows]

    def object(self, index: int) -> Import | Export:
        if not -self.summary.import_count <= index <= self.summary.export_count or not index:
            raise AssetError(self.path, "", 0, f"Object {index} is not in the tables")
        return self.exports[index - 1] if index > 0 else self.imports[-index - 1]

    def class_name(self, index: int) -> str:
        found = self.object(index)
        if isinstance(found, Import):
            return found.class_name
        return self.object(found.class_index).name if found.class_index else "Class"

    def object_path(self, index: int, own_package: str = "") -> str:
        """`/Game/A.A:Part.Detail`. A file does not reliably know its own package's name."""
        parts: list[str] = []
        while index:
            if len(parts) > limits.OUTER_DEPTH:
                problem = f"Outers form a loop, or nest deeper than {limits.OUTER_DEPTH}"
                raise AssetError(self.path, "", 0, problem)
            found = self.object(index)
            parts.append(found.name)
            index = found.outer
            if not index and isinstance(found, Export):
                parts.append(own_package)
        parts.reverse()
        top, inner = ".".join(filter(None, parts[:2])), ".".join(parts[2:])
        return f"{top}:{inner}" if inner else top

    @cached_property
    def thumbnails(self) -> list[Thumbnail]:
        """Reads the file again, since a scan steps over them."""
        table_at, end = self.summary.thumbnail_table_offset, self.summary.registry_offset
        if table_at <= 0:
            return []
        found = []
        with self.reader() as read:
            data = read(table_at, end - table_at)
            entries = self._parse("thumbnail table", table_at, layouts.ThumbnailTable, data)
            starts = sorted({entry.offset for entry in entries})
            ends = dict(zip(starts, [*starts[1:], table_at], strict=False))
            for entry in {entry.offset: entry for entry in entries}.values():
                data = read(entry.offset, ends[entry.offset] - entry.offset)
                stored = self._parse("thumbnail", entry.offset, layouts.Thumbnail, data)
                if stored.image:
                    media_type = "image/jpeg" if stored.height < 0 else "image/png"
                    picture = stored.width, abs(stored.height), media_type, stored.image
                    found.append(Thumbnail(entry.class_name, entry.object_path, *picture))
        return found

    @contextmanager
    def reader(self) -> Iterator["FileReader"]:
        """Open the file again, to read beyond its header. Refuses one that has changed since."""
        try:
            with open(self.path, "rb", buffering=0) as file:
                yield FileReader(self, file)
                now = os.fstat(file.fileno())
        except OSError as error:
            raise AssetError.unreadable(self.path, error) from None
        if _identity(now) != _identity(self.stat):
            raise AssetError.changed(self.path)

    def _parse(self, section: str, offset: int, layout: Any, data: bytes) -> Any:
        try:
            return layout.parse(data)
        except (ConstructError, struct.error):
            raise AssetError(self.path, section, offset, "It is cut short or garbled") from None


def _identity(stat: os.stat_result) -> tuple[int, ...]:
    return stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino


class FileReader:
    """Reads extents of a package, checked against its size before anything is allocated."""

    def __init__(self, package: Package, file: Any) -> None:
        self._path, self._size, self._file = package.path, package.stat.st_size, file

    def __call__(self, offset: int, size: int) -> bytes:
        if not 0 <= offset <= offset + size <= self._size:
            problem = f"{size} bytes at {offset} do not fit in a file of {self._size}"
            raise AssetError(self._path, "", 0, problem)
        self._file.seek(offset)
        data: bytes = self._file.read(size)
        if len(data) != size:
            raise AssetError.changed(self._path)
        return data
