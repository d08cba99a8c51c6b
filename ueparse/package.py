"""One package's object tables, and access to the data behind them."""

import os
import struct
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from types import MappingProxyType
from typing import Any, Final, NamedTuple

import numpy as np
from construct import ConstructError, Struct
from numpy.typing import NDArray

from ueparse import layouts, limits
from ueparse.compiled import fixed_bytes, fixed_size, offsets, unpacker
from ueparse.errors import AssetError
from ueparse.files import FileReader
from ueparse.primitives import TArray
from ueparse.summary import Summary
from ueparse.versions import UE4, Gate, Versions

# EObjectFlags
RF_PUBLIC: Final = 0x1
RF_CLASS_DEFAULT_OBJECT: Final = 0x10


class BadIndex(AssetError):
    """A name or an object that the tables lack. The rest of the package may still be read."""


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
_custom_version = struct.Struct("<16si")
_read_outer_and_name = struct.Struct("<3i").unpack_from  # neighbours in both tables


_Unpack = Callable[[bytes], tuple[int, ...]]


@dataclass
class Names:
    """The name tables of some packages."""

    words: list[str]
    ids: NDArray[np.int64]
    """The rows of all the tables, end to end, as indexes into `words`."""

    @cached_property
    def lowered(self) -> list[str]:
        return [word.lower() for word in self.words]

    def rows_of(self, name: str) -> list[int]:
        """Return the rows that have this lower-case name in any spelling, in order."""
        if name not in self._rows:
            is_it = np.array([word == name for word in self.lowered], np.bool_)
            self._rows[name] = np.flatnonzero(is_it[self.ids]).tolist()
        return self._rows[name]

    @cached_property
    def _rows(self) -> dict[str, list[int]]:
        return {}


@cache
def _custom_versions_extent(v: Versions) -> tuple[int, _Unpack]:
    fields = layouts.summary_head(v).subcons
    place = [field.name for field in fields].index("custom_versions")
    return Struct(*fields[:place]).sizeof(), unpacker(Struct(*fields[: place + 1]), ("end",))


@lru_cache(maxsize=4096)
def versions_in(v: Versions, stored: bytes) -> Mapping[bytes, int]:
    layout = layouts.custom_version(v)
    if fixed_size(layout) == _custom_version.size:
        whole = len(stored) - (len(stored) - 4) % _custom_version.size
        return MappingProxyType(dict(_custom_version.iter_unpack(stored[4:whole])))
    try:
        return MappingProxyType({each.key: each.version for each in TArray(layout).parse(stored)})
    except ConstructError:
        return MappingProxyType({})


@cache
def table_layout(table: str, v: Versions) -> tuple[int, dict[str, int], _Unpack]:
    """Return the size of a table's row, where its fields start, and its parser."""
    layout = layouts.import_entry(v) if table == "import" else layouts.export_entry(v)
    wanted = _IMPORT_FIELDS if table == "import" else _EXPORT_FIELDS
    return fixed_bytes(layout), offsets(layout), unpacker(layout, wanted)


class Package:
    """An object index is 0 for none, i for export i-1, and -i for import i-1."""

    def __init__(
        self,
        path: str,
        stat: os.stat_result,
        versions: Versions,
        summary: Summary,
        header: bytes,
        name_source: Names,
        first_name: int = 0,
    ) -> None:
        self.path, self.stat, self.versions, self.summary = path, stat, versions, summary
        self.header = header
        """The file from its start to the end of its tables."""
        self.name_source, self.first_name = name_source, first_name
        self._paths: dict[str, dict[int, tuple[str, int]]] = {}
        """A cache, by own package and index, of an outer's path and how many names it has."""

    @cached_property
    def names(self) -> list[str]:
        words, ids = self.name_source.words, self.name_source.ids
        own = ids[self.first_name : self.first_name + self.summary.name_count]
        return [words[each] for each in own.tolist()]

    @cached_property
    def _tables(self) -> dict[str, tuple[int, int, int, dict[str, int], _Unpack]]:
        s, v = self.summary, self.versions
        return {
            "import": (s.import_offset, s.import_count, *table_layout("import", v)),
            "export": (s.export_offset, s.export_count, *table_layout("export", v)),
        }

    def name(self, index: int, number: int) -> str:
        if not 0 <= index < len(self.names):
            raise BadIndex(self.path, "", 0, f"Name {index} is not in the name table")
        return f"{self.names[index]}_{number - 1}" if number > 0 else self.names[index]

    def stored_name(self, name: str) -> bytes:
        """Return the bytes by which exports refer to a name that has no number."""
        if name not in self.names:
            raise BadIndex(self.path, "", 0, f"{name} is not in the name table")
        return struct.pack("<ii", self.names.index(name), 0)

    @cached_property
    def full_summary(self) -> Any:
        """Every field of `layouts.summary`."""
        return self._parse("summary", 0, layouts.summary(self.versions), self.header)

    @property
    def saved_id(self) -> bytes:
        """The GUID or, from UE 5.6, the hash that each save renews."""
        before, field = layouts.saved_id_place(self.versions)
        (start,) = unpacker(before, ("end",))(self.header)
        return bytes(self.header[start : start + field.sizeof()])

    @property
    def stored_custom_versions(self) -> bytes:
        start, end = _custom_versions_extent(self.versions)
        try:
            return self.header[start : end(self.header)[0]]
        except struct.error:  # its tables lie over its summary
            return bytes(4)

    @cached_property
    def _custom_versions(self) -> Mapping[bytes, int]:
        return versions_in(self.versions, self.stored_custom_versions)

    def has(self, gate: Gate) -> bool:
        """Whether the package was saved at or after a custom version."""
        return self.custom_version(gate.key) >= gate.version

    def custom_version(self, key: bytes) -> int:
        """Return the version of an engine module's formats, or -1 if the package has none."""
        return self._custom_versions.get(key, -1)

    def column(self, table: str, field: str) -> Sequence[int]:
        """Return one 32-bit field of every "import" or "export", without decoding the rows."""
        start, count, size, at, _ = self._tables[table]
        words = memoryview(self.header)[start : start + size * count].cast("i")
        return words[at[field] // 4 :: size // 4]

    def _row(self, table: str, position: int) -> tuple[int, ...]:
        start, _, size, _, unpack = self._tables[table]
        at = start + size * position
        return unpack(self.header[at : at + size])

    def export(self, index: int) -> Export:
        if not 0 < index <= self.summary.export_count:
            raise self._no_such_object(index)
        row = self._row("export", index - 1)
        return Export._make((self.name(row[0], row[1]), *row[2:]))

    def _import(self, index: int) -> Import:
        row, name = self._row("import", -index - 1), self.name
        stated = self.versions.ue4 >= UE4.NON_OUTER_PACKAGE_IMPORT
        package_name = name(*row[7:]) if stated else "None"
        return Import(name(*row[:2]), name(*row[2:4]), row[4], name(*row[5:7]), package_name)

    @cached_property
    def imports(self) -> list[Import]:
        return [self._import(-1 - position) for position in range(self.summary.import_count)]

    @cached_property
    def exports(self) -> list[Export]:
        return [self.export(1 + position) for position in range(self.summary.export_count)]

    def object(self, index: int) -> Import | Export:
        return (
            self._import(index) if -self.summary.import_count <= index < 0 else self.export(index)
        )

    def outer_and_name(self, index: int) -> tuple[int, str]:
        """Return an object's outer and name, without decoding the rest of its row."""
        start, count, size, fields, _ = self._tables["import" if index < 0 else "export"]
        if not 0 < abs(index) <= count:
            raise self._no_such_object(index)
        at = start + size * (abs(index) - 1) + fields["outer"]
        outer, name, number = _read_outer_and_name(self.header, at)
        return outer, self.name(name, number)

    def _no_such_object(self, index: int) -> AssetError:
        return BadIndex(self.path, "", 0, f"Object {index} is not in the tables")

    def class_name(self, index: int) -> str:
        found = self.object(index)
        return found.class_name if isinstance(found, Import) else self.class_of(found)

    def class_of(self, export: Export) -> str:
        return self.outer_and_name(export.class_index)[1] if export.class_index else "Class"

    def object_path(self, index: int, own_package: str = "") -> str:
        """Return a path like `/Game/A.A:Part`. A file may not know its own package's name."""
        known = self._paths.get(own_package)
        if known is None:
            known = self._paths[own_package] = {}
        unknown: list[tuple[int, str]] = []
        while index and index not in known and len(unknown) <= limits.OUTER_DEPTH:
            outer, name = self.outer_and_name(index)
            unknown.append((index, name))
            index = outer
        is_own = bool(unknown) and unknown[-1][0] > 0
        path, depth = known.get(index) or ((own_package, 1) if is_own else ("", 0))
        if depth + len(unknown) > limits.OUTER_DEPTH + 1 or (index and index not in known):
            problem = f"Outers form a loop, or nest deeper than {limits.OUTER_DEPTH}"
            raise BadIndex(self.path, "", 0, problem)
        for inner, name in reversed(unknown):
            if index:
                known[index] = path, depth
            path = f"{path}{':' if depth == 2 else '.'}{name}" if path else name
            index, depth = inner, depth + 1
        return path

    @cached_property
    def thumbnails(self) -> list[Thumbnail]:
        """The thumbnails. This reads the file again, since a scan steps over them."""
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

    def reader(self) -> FileReader:
        """Return a reader of the file beyond its header, to be used in a `with` block."""
        return FileReader(self.path, self.stat)

    def _parse(self, section: str, offset: int, layout: Any, data: bytes) -> Any:
        try:
            return layout.parse(data)
        except (ConstructError, struct.error):
            raise AssetError(self.path, section, offset, "It is cut short or garbled") from None
