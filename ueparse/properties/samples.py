"""Long arrays of bare numbers, which rows give as a count and a checksum.

Shape and size decide, whatever the property is called. An array whose elements hold a name, a
reference, an enum or a flag is somebody's settings, and stays whole however long it is.
"""

from __future__ import annotations

import struct
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Final

from ueparse.properties.forms import Array, form_of, with_form
from ueparse.properties.scalars import repeat, uint32
from ueparse.properties.values import Collection, Decode, Samples, Undecodable, digest

if TYPE_CHECKING:
    from ueparse.properties.reader import Reader

# The most that is given value by value.
ELEMENTS: Final = 128
NUMBERS: Final = 512
TRACKS: Final = 32
"""Animation tracks and Sequencer channels in one array."""
TRACK_KEYS: Final = 16
COMPILED_BYTES: Final = 1024
"""In one property of a generated class."""
OF_CURVE_KEYS: Final = "TangentWeightMode"
"""A member that marks a curve's key, whose enums only say how to join its numbers."""

_size_and_count: Final = struct.Struct("<II").unpack_from


def whole_array(item: Decode, tag_bytes: int = 0) -> Decode:
    """For an array that fills its value. An old tag of `tag_bytes` may follow its count."""

    def decode(r: Reader, at: int, end: int) -> tuple[Any, int]:
        start = at + 4 + tag_bytes
        if end - start <= NUMBERS or r.with_samples:
            return repeat(r, start, end, item, r.count(at, end))
        (count,) = uint32(r.data, at)
        if not 1 < count <= end - start:
            return repeat(r, start, end, item, r.count(at, end))
        tracks, budget = r.tracks, r.budget
        first, second_at = item(r, start, end)
        # Only an element with tags or counts in it can differ in size from the first.
        fits = r.budget != budget or count * (second_at - start) == end - start
        each = _numbers([first], nested=False) or 0
        if not (fits and (is_long(count, count * each) or count * (r.tracks - tracks) > TRACKS)):
            others, at = repeat(r, second_at, end, item, r.count(at, end) - 1)
            items = [first, *others]
            if at != end or not is_long(count, _numbers(items, nested=True) or 0):
                return items, at
        return Samples(count, digest(r.data[start:end])), end

    return with_form(decode, Array(form_of(item), tag_bytes, may_be_samples=True))


def is_long(count: Any, numbers: Any) -> Any:
    """For numbers, or for arrays of them."""
    return (numbers > NUMBERS) | ((count > ELEMENTS) & (numbers > 0))


def _numbers(values: Iterable[Any], *, nested: bool) -> int | None:
    """How many numbers these hold. None for anything else, or for containers unless `nested`."""
    total = 0
    for value in values:
        shape = type(value)
        if shape is tuple:
            found = 1 if value[0] in ("integer", "float") else None
        elif shape is dict:
            found = (
                len(value) if OF_CURVE_KEYS in value else _numbers(value.values(), nested=nested)
            )
        elif not nested:
            found = None
        elif shape is Samples:
            found = NUMBERS
        elif shape is Collection:
            found = _numbers([*value.keys, *(value.values or ())], nested=True)
        else:
            found = _numbers(value, nested=True)
        if found is None:
            return None
        total += found
    return total


def track(members: Decode) -> Decode:
    """Marks a struct as a track, of which an array may hold too many."""

    def decode(r: Reader, at: int, end: int) -> tuple[Any, int]:
        found = members(r, at, end)
        r.tracks += 1
        return found

    return decode


def track_keys(item: Decode) -> Decode:
    """An array that is saved as it lies in memory, after the size of one element."""

    def decode(r: Reader, at: int, end: int) -> tuple[Any, int]:
        size, count = _size_and_count(r.data, at)
        start, stop = at + 8, at + 8 + size * count
        if not size or stop > end:
            raise Undecodable("Its keys are longer than what holds them")
        if count > TRACK_KEYS and not r.with_samples:
            return Samples(count, digest(r.data[start:stop])), stop
        keys, at = repeat(r, start, stop, item, r.count(at + 4, end))
        if at != stop:
            raise Undecodable(f"Keys of {size} bytes are not known")
        return keys, stop

    return decode
