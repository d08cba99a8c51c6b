"""Walks the tags of one export at a time, through a window on the file."""

import re
import struct
from collections.abc import Callable, Container
from typing import Any, Final

from ueparse import limits
from ueparse.package import RF_CLASS_DEFAULT_OBJECT, Export, FileReader, Package
from ueparse.primitives import string_size
from ueparse.properties import samples, structs
from ueparse.properties.scalars import int32, opaque, read_flag, read_soft_path, uint32
from ueparse.properties.tags import complete_tag, old_tag
from ueparse.properties.values import (
    BAD_VALUE,
    Decode,
    Members,
    Refused,
    TooDeep,
    Undecodable,
    reason,
)
from ueparse.versions import UE4, UE5, Gate

_WINDOW_BYTES: Final = 16 << 10
_TAG_BYTES: Final = 12 * limits.PROPERTY_TYPE_NODES + 128
"""More than the longest tag."""
STARTS_WITH_JSON: Final = "importdata"
"""How the names of such classes end."""
_OVERRIDABLE: Final = 0x02
_UNTAGGED: Final = re.compile(r"rigvm(link|memorystorage.*)?|righierarchy|interchange.*node")
"""Classes that may not start with tags. Only the export tables of newer files say so."""
_name: Final = struct.Struct("<II").unpack_from


def _is_compiled_table(name: str, size: int) -> bool:
    """A generated class holds nothing that its Blueprint does not say better."""
    return size > samples.COMPILED_BYTES


def _is_compiled_node(name: str, size: int) -> bool:
    """The compiler copies each node of an animation graph into the class defaults."""
    return "AnimGraphNode_" in name


class _Gates(dict[Gate, bool]):
    def __init__(self, package: Package) -> None:
        self._package = package

    def __missing__(self, gate: Gate) -> bool:
        found = self[gate] = self._package.has(gate)
        return found


class Reader:
    """Positions are offsets into `data`, which holds a part of the current export.

    With `folds`, members' names come in lower case, for callers that look them up. With
    that or `with_samples`, what `samples` would sum up is decoded like the rest.
    """

    def __init__(
        self, package: Package, read: FileReader, *, folds: bool = False, with_samples: bool = False
    ) -> None:
        self.with_samples = with_samples or folds
        self.package, self.read, self.folds = package, read, folds
        self.names = package.names
        self._keys = list(map(str.lower, self.names)) if folds else self.names
        self._terminator = self.key("None")
        self.has = _Gates(package)
        self.objects = range(-package.summary.import_count, package.summary.export_count + 1)
        ue5 = package.versions.ue5
        self.large_world = ue5 >= UE5.LARGE_WORLD_COORDINATES
        self.tag = complete_tag if ue5 >= UE5.PROPERTY_TAG_COMPLETE_TYPE_NAME else old_tag
        self.recent_types: dict[bytes, tuple[bytes, Decode]] = {}
        self.old_types: dict[int, tuple[Decode | None, int]] = {}
        self._classes: dict[int, str] = {}
        self._soft_paths: list[str] = []
        self._next_soft_path = package.summary.soft_object_path_offset
        self.data = b""
        self._is_compiled: Callable[[str, int], bool] | None = None
        self.depth = self.tracks = self._tags_end = 0
        self.budget = 0
        """How many more values the current export may have."""
        self._data_offset = self._end_offset = self._loaded = 0

    def key(self, name: str) -> str:
        return name.lower() if self.folds else name

    def look_up(self, index: int, wanted: Container[str] | None = None) -> Members:
        """The properties of the export that a reference points at."""
        if index <= 0:
            raise Undecodable(f"Object {index} is not an export")
        return self.properties(self.package.export(index), wanted)

    def properties(self, export: Export, wanted: Container[str] | None = None) -> Members:
        """An export's properties, or only the `wanted` ones. Raises one of `BAD_OBJECT`."""
        try:
            found, self._tags_end = self._open(export, wanted)
        except BAD_VALUE:
            if export.script_end or not _UNTAGGED.fullmatch(self.class_of(export)):
                raise
            found, self._tags_end = {}, 0
        return found

    def properties_and_rest(
        self, export: Export, wanted: Container[str] | None = None
    ) -> tuple[Members, int, int]:
        """For an export with no bulk data: also the extent in `data` of what its class adds."""
        return self.properties(export, wanted), *self.rest(export)

    def rest(self, export: Export) -> tuple[int, int]:
        """Load what follows the tags of the export that was just read, and give its extent."""
        at, end = self._tags_end, self._end_offset - self._data_offset
        if end > len(self.data):
            at, end = 0, self._slide(at, end - at)
        if not export.flags & RF_CLASS_DEFAULT_OBJECT:
            at += 20 if read_flag(self, at) else 4
        return at, end

    def resume(self, export: Export, data: bytes, tags_end: int) -> None:
        """Take over an export whose tags were found in `data`, which starts where it does."""
        self._begin(export)
        self.data, self._loaded, self._tags_end = data, len(data), tags_end

    def _begin(self, export: Export) -> None:
        start, size = export.serial_offset, export.serial_size
        self.budget = min(limits.PROPERTY_VALUES, limits.PROPERTY_VALUES_PER_BYTE * size)
        self._data_offset, self._end_offset, self.depth = start, start + size, 0
        self._is_compiled = self.what_is_compiled(export)

    def _open(self, export: Export, wanted: Container[str] | None) -> tuple[Members, int]:
        v, start, size = self.package.versions, export.serial_offset, export.serial_size
        if not 0 <= start <= start + size <= self.package.stat.st_size:
            raise Undecodable("The object lies outside the file")
        self._begin(export)
        if v.ue5 >= UE5.SCRIPT_SERIALIZATION_OFFSET:
            if not 0 <= export.script_start <= export.script_end <= size:
                raise Undecodable("The properties lie outside their object")
            end = self._slide(export.script_start, 0)
            if not export.script_end:
                return {}, 0
        else:
            end = self._slide(0, 0)
            has_json = v.ue4 >= UE4.ASSET_IMPORT_DATA_AS_JSON
            if has_json and self.class_of(export).endswith(STARTS_WITH_JSON):
                end = self._slide(4 + string_size(int32(self.data, 0)[0]), 0)
        at = 0
        if v.ue5 >= UE5.PROPERTY_TAG_EXTENSION_AND_OVERRIDABLE_SERIALIZATION:
            at = 2 if self.data[0] & _OVERRIDABLE else 1
        found, at = self.tags(at, end, wanted)
        if export.script_end and self._data_offset + at != start + export.script_end:
            raise Undecodable("The properties do not end where the export table says")
        return found, at

    def what_is_compiled(self, export: Export) -> Callable[[str, int], bool] | None:
        """A test of a property's name and size, if the compiler wrote any of this export."""
        if self.with_samples:
            return None
        if export.super_index:
            return _is_compiled_table
        if export.class_index > 0:
            metaclass = self.class_of(self.package.export(export.class_index))
            return _is_compiled_node if metaclass == "animblueprintgeneratedclass" else None
        return None

    def struct_decoder(self, name: str) -> Decode:
        """For a whole value of a struct that the data names."""
        return structs.sized(name, structs.layouts_of(name, self.large_world))

    def class_of(self, export: Export) -> str:
        """In lower case."""
        found = self._classes.get(export.class_index)
        if found is None:
            found = self._classes[export.class_index] = self.package.class_of(export).lower()
        return found

    def _slide(self, at: int, size: int) -> int:
        """Start the window at `at`, with `size` bytes at least. Returns where the export ends."""
        self._data_offset += at
        left = self._end_offset - self._data_offset
        if left < 0:
            raise Undecodable("The properties run past the end of their object")
        if min(size, left) > limits.PROPERTY_BYTES:
            raise Refused(f"It is over the limit of {limits.PROPERTY_BYTES} bytes")
        size = min(left, max(size + _TAG_BYTES, _WINDOW_BYTES))
        self.data = self.read(self._data_offset, size)
        self._loaded = size if size == left else size - _TAG_BYTES
        return left

    def tags(self, at: int, end: int, wanted: Container[str] | None = None) -> tuple[Members, int]:
        """A list of tags, and where it ended.

        Only an export's own list moves the window: a value is loaded whole before it is decoded.
        """
        found: Members = {}
        keys, terminator, tag, count = self._keys, self._terminator, self.tag, 0
        is_compiled = self._is_compiled
        try:
            self.descend()
            while at + 8 <= end:
                index, number = _name(self.data, at)
                key = keys[index]
                if number:
                    key = f"{key}_{number - 1}"
                elif key == terminator:
                    return found, at + 8
                count += 1
                decode, size, position, at = tag(self, at + 8)
                stop = at + size
                if stop > end:
                    break
                if wanted is not None and key not in wanted:
                    at = stop
                    if at > self._loaded:
                        at, end = 0, self._slide(at, 0)
                    continue
                if stop > self._loaded:
                    at, stop, end = 0, size, self._slide(at, size)
                if is_compiled and is_compiled(key, size):
                    decode = opaque
                found[f"{key}[{position}]" if position else key] = self.value(decode, at, stop)
                at = stop
            raise Undecodable("The properties run past the end of what holds them")
        finally:
            self.depth -= 1
            self.budget -= count

    def value(self, decode: Decode, at: int, stop: int) -> Any:
        """The value of one tag, or an unread leaf. Raises only `Refused`."""
        try:
            value, reached = decode(self, at, stop)
        except BAD_VALUE as error:
            return "unread", reason(error)
        if reached != stop:
            return "unread", f"It does not fill its {stop - at} bytes exactly"
        return value

    def descend(self) -> None:
        """Enter a nested value. The caller lowers `depth` again, even if this raises."""
        self.depth += 1
        if self.depth > limits.PROPERTY_DEPTH or self.budget < 0:
            raise self._over_limit()

    def count(self, at: int, end: int) -> int:
        """The number of elements that follow, checked before anything is made for them."""
        count: int = uint32(self.data, at)[0]
        if count > end - at - 4:
            raise Undecodable(f"{count} elements do not fit in what holds them")
        self.budget -= count
        if self.budget < 0:
            raise self._over_limit()
        return count

    def _over_limit(self) -> Exception:
        if self.depth > limits.PROPERTY_DEPTH:
            return TooDeep(f"It nests deeper than the limit of {limits.PROPERTY_DEPTH}")
        return Refused(
            f"It is over the limit of {limits.PROPERTY_VALUES} values,"
            f" or of {limits.PROPERTY_VALUES_PER_BYTE} for each of its bytes"
        )

    def soft_path(self, index: int) -> str:
        """An entry of the package's list of soft object paths, which is read as far as needed."""
        paths = self._soft_paths
        if len(paths) <= index < self.package.summary.soft_object_path_count:
            window, self.data = self.data, self.package.header
            try:
                while len(paths) <= index:
                    path, at = read_soft_path(self, self._next_soft_path, len(self.data))
                    paths.append(path)
                    self._next_soft_path = at
            finally:
                self.data = window
        return paths[index]
