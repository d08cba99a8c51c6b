"""Long arrays of bare numbers, and what a compiler wrote, which are given as a checksum.

Shape and size decide, whatever the property is called. An array whose elements hold a name, a
reference, an enum or a flag is somebody's settings, and stays whole however long it is.
"""

from typing import Final

from ueparse.properties.format import kinds
from ueparse.properties.format.containers import read_array, read_elements
from ueparse.properties.format.primitives import uint32
from ueparse.properties.format.rows import after, close, emit, fail, member, step
from ueparse.properties.format.scalars import count_at, read_bytes
from ueparse.properties.format.state import State
from ueparse.properties.format.words import ANIMATION_NODE, term, word

# The most that is given value by value.
_ELEMENTS: Final = 128
_NUMBERS: Final = 512
_TRACKS: Final = 32
"""This counts the animation tracks or Sequencer channels in one array."""
_TRACK_KEYS: Final = 16
_COMPILED_BYTES: Final = 1024
"""This counts the bytes in one property of a generated class."""

GENERATED_CLASS, ANIMATION_DEFAULTS = 1, 2
"""The values of `State.compiled`, for the exports that hold a compiler's output."""
_OF_CURVE_KEYS: Final = term("TangentWeightMode")
"""A member that marks a curve's key, whose enums only say how to join its numbers."""
_LONG_KEYS: Final = word("Its keys are longer than what holds them")
_UNKNOWN_KEYS: Final = word("Keys of {number} bytes are not known")


def is_compiled(r: State, traits: int, size: int) -> bool:
    """Whether a property is a compiler's output, which only repeats what its Blueprint says.

    The compiler also copies each node of an animation graph into the class defaults.
    """
    return size > _COMPILED_BYTES if r.compiled == GENERATED_CLASS else traits & ANIMATION_NODE != 0


def emit_samples(r: State, path: int, count: int, at: int, stop: int) -> int:
    row = emit(r, path, kinds.SAMPLES, count)
    read_bytes(r, step(r, path, kinds.ALL_ELEMENTS, 0), at, stop, stop)
    close(r, row)
    return stop


def read_whole_array(r: State, item: int, path: int, at: int, end: int, tag_bytes: int) -> int:
    """Read an array that fills its value. A long one of bare numbers becomes a checksum."""
    start, count = at + 4 + tag_bytes, uint32(r.data, at)[0]
    if r.with_samples or end - start <= _NUMBERS or not 1 < count <= end - start:
        return read_array(r, item, path, at, end, tag_bytes)
    row, text_count, tracks, budget = (
        emit(r, path, kinds.ARRAY, count),
        r.text_count,
        r.tracks,
        r.budget,
    )
    second = read_elements(r, item, path, start, end, 0, 1)
    # Only an element with tags or counts in it can differ in size from the first.
    fits = r.budget != budget or count * (second - start) == end - start
    numbers = count * _numbers_from(r, row + 1, False)
    if not (fits and (_is_long(count, numbers) or count * (r.tracks - tracks) > _TRACKS)):
        reached = read_elements(r, item, path, second, end, 1, count_at(r, at, end))
        if reached != end or not _is_long(count, _numbers_from(r, row + 1, True)):
            close(r, row)
            return reached
    r.last_row, r.text_count = row - 1, text_count
    return emit_samples(r, path, count, start, end)


def _is_long(count: int, numbers: int) -> bool:
    return numbers > _NUMBERS or (count > _ELEMENTS and numbers > 0)


def _numbers_from(r: State, row: int, may_nest: bool) -> int:
    """Count the numbers in the rows from `row` on. Return 0 if they hold anything else."""
    total = 0
    while row <= r.last_row:
        kind, following = r.row_kind[row], row + 1
        if kinds.INTEGER <= kind <= kinds.DOUBLE:
            total += 1
        elif kind == kinds.STRUCT:
            if member(r, row, _OF_CURVE_KEYS):
                while following < r.row_detail[row]:
                    total += r.row_kind[following] <= kinds.UNREAD
                    following = after(r, following)
        elif kind <= kinds.UNREAD and not (may_nest and kind <= kinds.MAP):
            return 0
        elif kind == kinds.SAMPLES:
            total, following = total + _NUMBERS, row + 2
        row = following
    return total


def read_track_keys(r: State, item: int, size: int, path: int, at: int, end: int) -> int:
    if not size:
        size, at = uint32(r.data, at)[0], at + 4
    count = uint32(r.data, at)[0]
    if not size or at + 4 > end or count > (end - at - 4) // size:
        fail(r, _LONG_KEYS, 0)
    stop = at + 4 + size * count
    if count > _TRACK_KEYS and (r.sums_up_tracks or not r.with_samples):
        return emit_samples(r, path, count, at + 4, stop)
    if read_array(r, item, path, at, stop, 0) != stop:
        fail(r, _UNKNOWN_KEYS, size)
    return stop
