"""The compiled forms of the busiest methods of `State`, each under the method's name.

They give the same results. What is rare, such as a text that is not ASCII, they leave to Python.
"""

import zlib
from typing import Any, Final

import numpy as np

from ueparse.properties.format.primitives import int64, uint32

_HEX: Final = np.frombuffer(b"0123456789ABCDEF0123456789abcdef", np.uint8)
_CRC32_WORDS: Final = np.frombuffer(b" bytes, crc32 ", np.uint8)
_CRC32_STEPS: Final = np.array(
    [zlib.crc32(bytes([n]), 0xFFFF_FFFF) ^ 0xFFFF_FFFF for n in range(256)]
)
_SHORT_BYTES: Final = 400
"""For more bytes than this, calling zlib is faster."""


def copy_bytes(target: Any, to: int, source: Any, at: int, size: int) -> int:
    """Copy bytes and return their number. `compiler` gives this a form that allocates nothing."""
    target[to : to + size] = source[at : at + size]
    return size


def _begin(r: Any, size: int) -> int:
    """Make room for a new text of at most this size, and return where it starts."""
    start: int = r.text_ends[r.text_count]
    if start + size > len(r.characters) or r.text_count + 1 >= len(r.text_ends):
        r.make_room(size)
    return start


def _finish(r: Any, end: int) -> int:
    r.text_count += 1
    r.text_ends[r.text_count] = end
    return r.text_count - 1


def _size(r: Any, text: int) -> int:
    return r.text_ends[text + 1] - r.text_ends[text]


def _append(r: Any, at: int, text: int) -> int:
    return at + copy_bytes(r.characters, at, r.characters, r.text_ends[text], _size(r, text))


def _append_decimal(r: Any, at: int, number: int) -> int:
    end, left = at + 1, number // 10
    while left:
        end, left = end + 1, left // 10
    for place in range(end - 1, at - 1, -1):
        r.characters[place], number = 48 + number % 10, number // 10
    return end


def _append_hex(r: Any, at: int, number: int, digits: int) -> int:
    for place in range(8):
        r.characters[at + place] = _HEX[digits + (number >> 28 - 4 * place & 15)]
    return at + 8


def join(r: Any, first: int, second: int, third: int) -> int:
    at = _begin(r, _size(r, first) + _size(r, second) + _size(r, third))
    return _finish(r, _append(r, _append(r, _append(r, at, first), second), third))


def join_stack(r: Any, first: int) -> int:
    size = 0
    for place in range(first, r.top):
        size += _size(r, r.stack[place])
    at = _begin(r, size)
    for place in range(first, r.top):
        at = _append(r, at, r.stack[place])
    return _finish(r, at)


def shorten(r: Any, text: int, length: int) -> int:
    return text if _size(r, text) <= length else r.python_shorten(text, length)


def is_empty(r: Any, text: int) -> int:
    return int(not _size(r, text))


def decimal(r: Any, number: int) -> int:
    if number < -(1 << 62):
        return r.python_decimal(number)
    at = _begin(r, 20)
    r.characters[at] = 45
    return _finish(r, _append_decimal(r, at + (number < 0), abs(number)))


def string(r: Any, at: int, stop: int, length: int) -> int:
    start, size = _begin(r, stop - at), max(min(stop, len(r.data)) - at - 1, 0)
    if length < 0 or not _is_ascii(r.data, at, at + size):
        return r.python_string(at, stop, length)
    return _finish(r, start + copy_bytes(r.characters, start, r.data, at, size))


def _is_ascii(data: Any, at: int, stop: int) -> bool:
    bits = 0
    while at + 8 <= stop:
        bits, at = bits | int64(data, at)[0], at + 8
    while at < stop:
        bits, at = bits | data[at], at + 1
    return not bits & ~0x7F7F_7F7F_7F7F_7F7F


def guid(r: Any, at: int) -> int:
    end = _begin(r, 32)
    for offset in range(0, 16, 4):
        end = _append_hex(r, end, uint32(r.data, at + offset)[0], 0)
    return _finish(r, end)


def digest(r: Any, at: int, stop: int) -> int:
    checksum = r.crc32(at, stop)
    end = _append_decimal(r, _begin(r, 32), stop - at)
    end += copy_bytes(r.characters, end, _CRC32_WORDS, 0, len(_CRC32_WORDS))
    return _finish(r, _append_hex(r, end, checksum, 16))


def crc32(r: Any, at: int, stop: int) -> int:
    if stop - at > _SHORT_BYTES or stop > len(r.data):
        return r.python_crc32(at, stop)
    checksum = 0xFFFF_FFFF
    for place in range(at, stop):
        checksum = _CRC32_STEPS[(checksum ^ r.data[place]) & 0xFF] ^ checksum >> 8
    return checksum ^ 0xFFFF_FFFF


def find(r: Any, number: int, size: int, at: int, end: int) -> int:
    data, low = r.data, number & 0xFF
    for place in range(at, min(end, len(data)) - size + 1):
        if (
            data[place] == low
            and (uint32(data, place)[0] if size == 4 else int64(data, place)[0]) == number
        ):
            return place
    return end


def number_duplicates(r: Any, first: int) -> int:
    """Call Python only if two hashes are equal or a text is not ASCII, which is rare."""
    room = 2 * (r.top - first) + 1
    if room > len(r.scratch):
        r.make_scratch(room)
    for place in range(room):
        r.scratch[place] = 0
    for text in r.stack[first : r.top]:
        start, stop, hashed = r.text_ends[text], r.text_ends[text + 1], 1
        if not _is_ascii(r.characters, start, stop):
            return r.python_number_duplicates(first)
        while start + 8 <= stop:
            hashed = (
                hashed ^ hashed >> 29 ^ (int64(r.characters, start)[0] | 0x2020_2020_2020_2020)
            ) * 0x2545_F491_4F6C_DD1D
            start += 8
        for at in range(start, stop):
            hashed = (hashed ^ hashed >> 29 ^ (r.characters[at] | 0x20)) * 0x2545_F491_4F6C_DD1D
        hashed = hashed >> 8 & (1 << 55) - 1 | 1 << 55
        place = hashed % room
        while r.scratch[place]:
            if r.scratch[place] == hashed:
                return r.python_number_duplicates(first)
            place = (place + 1) % room
        r.scratch[place] = hashed
    return 0
