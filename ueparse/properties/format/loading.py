"""Brings an export's bytes into `State.data`: its tags, and no more than needed of the rest."""

from typing import Final

from ueparse import limits
from ueparse.properties.format.header import export_entry
from ueparse.properties.format.layouts import gate
from ueparse.properties.format.primitives import int32, int64
from ueparse.properties.format.rows import fail
from ueparse.properties.format.state import State
from ueparse.properties.format.words import word
from ueparse.versions import UE4

TO_READ: Final = 1
"""This flag in `object_marks` says that the object is to be read."""
_FIRST_BYTES: Final = 32 << 10
"""This much is loaded first from an export that does not say where its tags end."""
_TAG_BYTES: Final = 12 * limits.PROPERTY_TYPE_NODES + 128
"""No tag is as long as this."""
_GAP_BYTES: Final = 8 << 10
"""Reading this much costs less than another read."""
_WINDOW_BYTES: Final = 512 << 10
_WIDE_EXTENTS: Final = gate(UE4.EXPORTMAP_SERIALSIZES_64BIT)
_OUTSIDE_FILE: Final = word("The object lies outside the file")
_OUTSIDE_OBJECT: Final = word("The properties lie outside their object")
_TOO_LARGE: Final = word(f"It is over the limit of {limits.PROPERTY_BYTES} bytes")


def extent_of(r: State, index: int) -> tuple[int, int]:
    """Return an export's offset and size. The size is -1 if it does not lie in the file."""
    at = export_entry(r, index)
    if r.gates & _WIDE_EXTENTS:
        start, size = (
            int64(r.header, at + r.export_start_at)[0],
            int64(r.header, at + r.export_size_at)[0],
        )
    else:
        start, size = (
            int32(r.header, at + r.export_start_at)[0],
            int32(r.header, at + r.export_size_at)[0],
        )
    return start, size if 0 <= start <= r.file_size and 0 <= size <= r.file_size - start else -1


def stated_tags(r: State, index: int) -> tuple[int, int]:
    """Return where an export's tags start and end, as stated since 5.4. Both are 0 for none."""
    at = export_entry(r, index) + r.export_script_at
    return int64(r.header, at)[0], int64(r.header, at + 8)[0]


def _first_bytes(r: State, index: int, size: int) -> int:
    return max(min(stated_tags(r, index)[1] if r.export_script_at else _FIRST_BYTES, size), 0)


def open_export(r: State, index: int) -> int:
    """Make this the export being read, load its first bytes, and return its size."""
    size = extent_of(r, index)[1]
    if size < 0:
        fail(r, _OUTSIDE_FILE, 0)
    if r.export_script_at:
        start, end = stated_tags(r, index)
        if not 0 <= start <= end <= size:
            fail(r, _OUTSIDE_OBJECT, 0)
    r.export, r.depth = index, 0
    r.budget = min(limits.PROPERTY_VALUES, limits.PROPERTY_VALUES_PER_BYTE * size)
    load(r, _first_bytes(r, index, size))
    if r.export_script_at:
        r.loaded = size
    return size


def load_up_to(r: State, stop: int) -> None:
    """Load the open export up to `stop`, and enough beyond it for the next tag."""
    load(r, max(stop + _TAG_BYTES, min(2 * len(r.data), limits.PROPERTY_BYTES)))


def load(r: State, wanted: int) -> None:
    """Load the first `wanted` bytes of the open export, or all of it if it is shorter."""
    start, size = extent_of(r, r.export)
    wanted = min(wanted, size)
    if wanted > limits.PROPERTY_BYTES:
        fail(r, _TOO_LARGE, 0)
    if start < r.window_offset or start + wanted > r.window_offset + len(r.window):
        r.load(start, _end_of_run(r, start, start + wanted) - start)
    at = start - r.window_offset
    r.data = r.window[at : at + wanted]
    r.loaded = size if wanted == size else wanted - _TAG_BYTES


def _end_of_run(r: State, start: int, end: int) -> int:
    """The exports that are to be read next come in the same read, if they lie close behind."""
    if r.export > r.last_object or not r.object_marks[r.export] & TO_READ:
        return min(max(end, start + _GAP_BYTES), r.file_size)
    for index in range(r.export + 1, r.export_count + 1):
        if r.object_marks[index] & TO_READ:
            offset, size = extent_of(r, index)
            if size < 0 or not start <= offset <= min(end + _GAP_BYTES, start + _WINDOW_BYTES):
                break
            end = max(end, offset + min(_first_bytes(r, index, size), _WINDOW_BYTES))
    return end
