"""A registry's bytes, with its fields located; or the reason why we cannot use it."""

import os
from typing import Any, Final

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ueparse import damage, limits
from ueparse.batch.kernel import MARGIN, Kernel, Mask
from ueparse.batch.strings import Ints
from ueparse.errors import AssetError, Status
from ueparse.layouts import MAGIC
from ueparse.registry import layouts
from ueparse.registry.layouts import MARKER, Version
from ueparse.registry.walker import Overrun, locate

_COOK_AGAIN: Final = "Copy the file again from the cook that wrote it, or cook again"
_WHERE: Final = "Use Saved/Cooked/<platform>/<game>/Metadata/DevelopmentAssetRegistry.bin"
_FUTURE_VERSIONS: Final = 100
"""A version further ahead than this is garbage, not a later engine's."""
_STRINGS_AT_ONCE: Final = 1 << 18


class RegistryFile:
    """Every method raises `AssetError` on bad data. Fields go by their path in the layout."""

    def __init__(self, path: str, wanted: frozenset[str]) -> None:
        self.path = path
        self.data, self.size, self.version = _load(path)
        preamble = layouts.Preamble.sizeof()
        self.is_filtered = self.version >= Version.ADDED_HEADER and self.data[preamble] != 0
        layout = layouts.registry(self.version, self.is_filtered)
        try:
            self._positions = locate(layout, wanted, self.data, self.size)
        except Overrun as overrun:
            field, start = overrun.args
            problem = (
                f"It runs past the file's end at byte {self.size:,}, so the file is cut short or a"
                " count is wrong"
            )
            raise self._damaged(field, start, problem) from None
        self._check_stated_positions()

    def _check_stated_positions(self) -> None:
        """Where the file states a position or a marker, the walk must agree."""
        self.require(self.start("end") == self.size, "records", "Bytes are left after the last")
        if self.has("graph_bytes"):
            walked = self.start("records") - self.start("graph")
            self.require(self.number("graph_bytes", "<i8") == walked, "graph", "Its size is wrong")
        if self.has("name_table"):
            stated = self.number("name_table_offset", "<i8")
            self.require(stated == self.start("name_table"), "name_table", "It is out of place")
        else:
            starts = (layouts.STORE_START, layouts.STORE_START_TEXTS_LATE)
            self.require(self.number("store_start") in starts, "store_start", "It is garbled")
            self.require(
                self.number("store_end") == layouts.STORE_END, "store_end", "It is garbled"
            )

    def has(self, field: str) -> bool:
        """Whether this version has the field."""
        return field in self._positions

    def at(self, field: str) -> Ints:
        """Return the position of each occurrence of a field, or 0 where it is left out."""
        return self._positions[field].astype(np.int64)

    def start(self, field: str) -> int:
        return int(self._positions[field][0])

    def numbers(self, at: Ints, dtype: str = "<u4") -> NDArray[Any]:
        """Read the numbers at positions that are known to lie in the file."""
        values: NDArray[Any] = np.ndarray(self.size, dtype, self.data, strides=(1,))[at]
        return values

    def column(self, field: str, dtype: str = "<u4") -> NDArray[Any]:
        return self.numbers(self.at(field), dtype)

    def number(self, field: str, dtype: str = "<u4") -> int:
        return int(self.column(field, dtype)[0])

    def array(self, field: str, count: int, dtype: str = "<u4") -> NDArray[Any]:
        return np.frombuffer(self.data, dtype, count, self.start(field))

    def strings(self, field: str, longest: int = 0) -> pa.ChunkedArray:
        """The text of each occurrence of an FString."""
        kernel = Kernel(memoryview(self.data), [self.path], np.zeros(1, np.int64), {})
        at = self.at(field)
        parts = np.split(at, range(_STRINGS_AT_ONCE, len(at), _STRINGS_AT_ONCE))
        text = [kernel.text(np.zeros_like(part), part, field, longest) for part in parts]
        for error in kernel.problems.values():
            raise self._damaged(field, error.offset, error.problem)
        return pa.chunked_array(text)

    def require(self, holds: bool | Mask, field: str, problem: str) -> None:
        if not np.all(holds):
            raise self._damaged(field, self.start(field.partition(".")[0]), problem)

    def _damaged(self, field: str, offset: int, problem: str) -> AssetError:
        section = field.partition(".")[0].replace("_", " ")
        error = AssetError(self.path, section, offset, problem, _COOK_AGAIN)
        return damage.with_cause(error, bytes(self.data[: damage.EXAMINED_BYTES]), MARKER)


def spread(first: NDArray[Any], counts: NDArray[Any], step: int) -> NDArray[Any]:
    """Return the position of each item, in runs of `counts` items that start at `first`."""
    counts = counts.astype(np.int64)
    places: NDArray[Any] = np.arange(0, step * int(counts.sum()), step, dtype=first.dtype)
    places += (first - (np.cumsum(counts) - counts) * step).astype(first.dtype).repeat(counts)
    return places


def _load(path: str) -> tuple[bytearray, int, int]:
    """Return the file's bytes with a margin after them, its size and its version."""
    try:
        with open(path, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            try:
                version = _version(path, file.read(layouts.Preamble.sizeof() + MARGIN))
            except AssetError as error:
                file.seek(0)
                raise damage.with_cause(error, file.read(damage.EXAMINED_BYTES), MARKER) from None
            if size > limits.COOKED_REGISTRY_BYTES:
                problem = f"Its {size} bytes are over the limit of {limits.COOKED_REGISTRY_BYTES}"
                remedy = "Use the smaller AssetRegistry.bin, one folder up"
                raise AssetError(path, "", 0, problem, remedy, Status.UNSUPPORTED)
            data = bytearray(size + 2 * MARGIN)
            file.seek(0)
            if file.readinto(data) != size:
                raise AssetError.changed(path)
    except OSError as error:
        raise AssetError.unreadable(path, error) from None
    return data, size, version


def _version(path: str, start: bytes) -> int:
    def refusal(problem: str, remedy: str, status: Status = Status.DAMAGED) -> AssetError:
        return AssetError(path, "", 0, problem, remedy, status)

    if start.startswith(damage.LFS_POINTER):
        problem = "This is a Git LFS pointer, not the registry"
        raise refusal(problem, "Run `git lfs pull`", Status.LFS_POINTER)
    if start.startswith(MAGIC):
        raise refusal("This is a package, not an asset registry", _WHERE, Status.UNSUPPORTED)
    if not MARKER.startswith(start[: len(MARKER)]):
        problem = "This is no asset registry, or one from before Unreal Engine 4.20"
        raise refusal(problem, _WHERE, Status.UNSUPPORTED)
    if len(start) < layouts.Preamble.sizeof():
        raise refusal(f"The file is {'cut short' if start else 'empty'}", _COOK_AGAIN)
    version: int = layouts.Preamble.parse(start).version
    if not 0 <= version <= Version.NEWEST + _FUTURE_VERSIONS:
        raise refusal(f"The registry has version {version}, which no engine writes", _COOK_AGAIN)
    if version > Version.NEWEST:
        problem = f"The registry has version {version}, and we read up to {Version.NEWEST}"
        raise refusal(problem, "Upgrade ueindex", Status.UNSUPPORTED)
    if version < Version.OLDEST:
        problem = f"The registry has version {version}, and we read from {Version.OLDEST}"
        raise refusal(problem, "Cook with Unreal Engine 4.20 or later", Status.UNSUPPORTED)
    return version
