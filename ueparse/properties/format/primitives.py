"""Each function reads numbers at an offset. `jit` derives a compiled form from its format."""

from collections.abc import Callable
from struct import Struct
from typing import Final

_Unpack = Callable[[bytes, int], tuple[int, ...]]

int8: Final[_Unpack] = Struct("<b").unpack_from
int16: Final[_Unpack] = Struct("<h").unpack_from
uint16: Final[_Unpack] = Struct("<H").unpack_from
int32: Final[_Unpack] = Struct("<i").unpack_from
uint32: Final[_Unpack] = Struct("<I").unpack_from
int64: Final[_Unpack] = Struct("<q").unpack_from
two_uint32: Final[_Unpack] = Struct("<II").unpack_from
outer_and_name: Final[_Unpack] = Struct("<iIi").unpack_from
"""An outer and a name lie side by side, in both the import table and the export table."""
type_node: Final[_Unpack] = Struct("<I4xI").unpack_from
"""A node of a type is a name, whose number is skipped, and how many parameters follow."""
old_tag_head: Final[_Unpack] = Struct("<I4xII").unpack_from
"""A tag before 5.4 has its type, its size and its place in a fixed-size array here."""
size_and_flags: Final[_Unpack] = Struct("<IB").unpack_from
