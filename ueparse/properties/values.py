"""What decoding gives, and how it fails.

A value is a dict (a struct), a list (an array), a `Collection`, `Samples` or a leaf. A leaf is a
bare tuple, for speed: its type as `read_objects` names it, then a Python value. A reference holds
an object index if it is hard, and a path if it is soft. A text has its `TextIdentity` third.
"""

import struct
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Final

from ueparse.package import BadIndex

if TYPE_CHECKING:
    from ueparse.properties.reader import Reader

Leaf = tuple[str, Any]
Members = dict[str, Any]
Decode = Callable[["Reader", int, int], tuple[Any, int]]
"""Given where a value starts and what it may not pass, returns it and where it ended."""


@dataclass(slots=True)
class Collection:
    """A set or a map, which is stored as its difference from the inherited one."""

    keys: list[Any]
    values: list[Any] | None
    """None for a set."""
    removed: list[Any]


@dataclass(slots=True)
class Samples:
    """An array whose elements are left undecoded on purpose: see `samples`."""

    count: int
    elements: Leaf


class Undecodable(Exception):
    """These bytes are not what their type says. The value that holds them is skipped."""


class TooDeep(Undecodable):
    """No other layout is tried for it, so that the reason is kept."""


class Refused(Exception):
    """The object is over a limit, and no more of it is read."""


BAD_VALUE: Final = (Undecodable, BadIndex, struct.error, IndexError)
BAD_OBJECT: Final = (*BAD_VALUE, Refused)


def reason(error: Exception) -> str:
    if isinstance(error, BadIndex):
        return error.problem
    return str(error) if isinstance(error, Undecodable | Refused) else "It is cut short or garbled"


def digest(data: bytes) -> Leaf:
    return "bytes", f"{len(data)} bytes, crc32 {zlib.crc32(data):08x}"
