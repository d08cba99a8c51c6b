"""Whether a package is as long as it says, which shows bytes lost or gained anywhere in it.

The header and the exports are followed by bulk data, if any, and the magic. From UE 5.1 a trailer
comes last and states its own length. Before that, only the exports say how long the bulk data is.
"""

import struct
from collections.abc import Callable
from typing import Final

import numpy as np

from ueparse import layouts
from ueparse.compiled import fixed_bytes, offsets, unpacker
from ueparse.damage import KEEP_BINARY
from ueparse.errors import AssetError
from ueparse.layouts import MAGIC
from ueparse.summary import Summary
from ueparse.versions import Versions

Read = Callable[[int, int], bytes]
"""A function that returns the file's bytes, given an offset and a size."""

ENDING_BYTES: Final = fixed_bytes(layouts.TrailerFooter)
_trailer_length = unpacker(layouts.TrailerFooter, ("length",))
_PAYLOAD_SIZE_AT: Final = offsets(layouts.CompressedPayload)["size"]
_PAYLOAD_HEADER: Final = fixed_bytes(layouts.CompressedPayload)
_FIRST_WINDOW, _LARGEST_WINDOW = 1 << 10, 256 << 10
_OVERLAP: Final = fixed_bytes(layouts.bulk_data(True))
_OFFSETS: Final = [offsets(layouts.bulk_data(wide)) for wide in (False, True)]
_UNPACK: Final = [
    unpacker(layouts.bulk_data(wide), ("flags", "count", "size", "offset"))
    for wide in (False, True)
]

# EBulkDataFlags
_AT_END_OF_FILE, _COMPRESSED, _SIZE_64_BIT, _ABSOLUTE_OFFSET = 0x1, 0x212, 0x2000, 0x1_0000
_KNOWN_FLAGS: Final = 0x100F_FFFF
_LEAST_BULK_BYTES: Final = 33
"""Even one pixel takes more, since it is compressed. Smaller numbers fit a record by chance."""


def stated_size(ending: bytes, bulk_data_offset: int, trailer_offset: int) -> int | None:
    """Return the size without bulk data that no trailer covers. None if the trailer is lost."""
    if trailer_offset <= bulk_data_offset:
        return bulk_data_offset + len(MAGIC)
    if not ending.startswith(layouts.TRAILER_FOOTER_TAG):
        return None
    return trailer_offset + max(_trailer_length(ending)[0], ENDING_BYTES)


def check_size(
    path: str, read: Read, size: int, stated: int | None, v: Versions, summary: Summary
) -> None:
    """Refuse a file whose size is not the `stated` one, unless bulk data makes up for that."""
    if stated is None:
        raise AssetError(path, "", 0, "The package's trailer is cut short or garbled")
    if size < stated or summary.payload_table_offset > summary.bulk_data_offset:
        change = f"it has {size:,} bytes, not {stated:,}"
    elif summary.saved_by_major == 5 and not v.ue5:
        return  # 5.0 Early Access, whose payloads we do not know
    elif size - stated >= _LEAST_BULK_BYTES and _exports_reach(size - len(MAGIC), read, v, summary):
        return
    else:
        change = "its data does not end where the file does"
    problem = f"The file has lost or gained bytes, as when line ends are converted: {change}"
    raise AssetError(path, "", 0, problem, KEEP_BINARY)


def _exports_reach(end: int, read: Read, v: Versions, summary: Summary) -> bool:
    """Whether some export owns a payload that ends at `end`.

    A payload is located from amid its class's own data, so every position is tried. Payloads are
    in the order of their owners, which mostly puts the last one's near the end of the exports.
    """
    bulk_start = summary.bulk_data_offset
    stop, window = bulk_start, _FIRST_WINDOW
    while stop > summary.header_size:
        start = max(stop - window, summary.header_size)
        data = read(start, min(stop + _OVERLAP, bulk_start) - start)
        if _has_bulk_data(data, bulk_start, end):
            return True
        if v.ue5 and _has_editor_payload(data, bulk_start, end, read):
            return True
        stop, window = start, min(8 * window, _LARGEST_WINDOW)
    return False


def _has_bulk_data(data: bytes, bulk_start: int, end: int) -> bool:
    """Whether an FBulkData in `data` ends at `end`."""
    for places in (_first_payloads, _any_payloads):
        for wide in (False, True):
            for start in places(data, wide, bulk_start, end):
                flags, count, size, offset = _UNPACK[wide](data[start : start + _OVERLAP])
                if (
                    flags & (~_KNOWN_FLAGS | _SIZE_64_BIT | _AT_END_OF_FILE)
                    == wide * _SIZE_64_BIT | _AT_END_OF_FILE
                    and (offset + size != end or flags & _ABSOLUTE_OFFSET)
                    and 0 < size <= end - bulk_start
                    and count > 0
                    and (flags & _COMPRESSED or size in (count, 2 * count, 4 * count))
                ):
                    return True
    return False


def _first_payloads(data: bytes, wide: bool, bulk_start: int, end: int) -> list[int]:
    """Find the record of a package's only payload, whose size and offset are then known."""
    size, size_at = end - bulk_start, _OFFSETS[wide]["size"]
    if size >= 1 << 31 and not wide:
        return []
    at = data.rfind(struct.pack("<qq" if wide else "<iq", size, 0), size_at)
    return [at - size_at] if at >= 0 else []


def _any_payloads(data: bytes, wide: bool, bulk_start: int, end: int) -> list[int]:
    """Find every place where a size and an offset add up to the end of the bulk data."""
    at, places = _OFFSETS[wide], len(data) - fixed_bytes(layouts.bulk_data(wide)) + 1
    if places <= 0:
        return []
    # Adding the lowest bytes alone is many times faster, and rules out nearly every place.
    low = np.frombuffer(data, np.uint8, places, at["offset"])
    low = low + np.frombuffer(data, np.uint8, places, at["size"])
    starts = np.flatnonzero((low == (end - bulk_start) & 0xFF) | (low == end & 0xFF))
    reach = np.ndarray(places, "<i8", data, at["offset"], (1,))[starts]
    reach += np.ndarray(places, "<i8" if wide else "<i4", data, at["size"], (1,))[starts]
    found: list[int] = starts[(reach == end - bulk_start) | (reach == end)].tolist()
    return found


def _has_editor_payload(data: bytes, bulk_start: int, end: int, read: Read) -> bool:
    """Whether an FEditorBulkData of UE 5.0 ends at `end`. Its payload states its own size."""
    numbers = np.ndarray(max(len(data) - 7, 0), "<i8", data, strides=(1,))
    starts = numbers[(numbers >= bulk_start) & (numbers <= end - _PAYLOAD_HEADER)]
    return any(
        start + int.from_bytes(read(start + _PAYLOAD_SIZE_AT, 8), "big") == end
        for start in set(starts.tolist())
    )
