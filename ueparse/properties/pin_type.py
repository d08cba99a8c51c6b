"""FEdGraphPinType: the type of a pin, and of a Blueprint variable."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from ueparse.properties.scalars import read_flag, read_identifier, reference
from ueparse.properties.values import Members
from ueparse.versions import UE4, Custom

if TYPE_CHECKING:
    from ueparse.properties.reader import Reader

Terminal = tuple[str, str, int]
"""A category, a subcategory, and the index of the class, struct or enum."""
CONTAINERS: Final = ("None", "Array", "Set", "Map")
_TERMINAL_KEYS: Final = ("Category", "SubCategory", "SubCategoryObject")


def _terminal(r: Reader, at: int, end: int) -> tuple[Terminal, int]:
    category, at = read_identifier(r, at, end)
    subcategory, at = read_identifier(r, at, end)
    (_, index), at = reference(r, at, end)
    return (category, subcategory, index), at


def read_pin_type(
    r: Reader, at: int, end: int
) -> tuple[tuple[Terminal, str, Terminal | None, bool, bool], int]:
    """The type, its container, a map's value type, and whether it is a reference and is const."""
    has, ue4 = r.has, r.package.versions.ue4
    main, at = _terminal(r, at, end)
    wrapper_bytes = 4 * has[Custom.PIN_OBJECT_WRAPPER]
    container, value = "None", None
    if has[Custom.PIN_CONTAINER_TYPE]:
        container, at = CONTAINERS[r.data[at]], at + 1
    elif has[Custom.PIN_SETS_AND_MAPS]:
        container, at = "Map" if read_flag(r, at) else container, at + 4
    if container == "Map":
        value, at = _terminal(r, at, end)
        at += 8 + wrapper_bytes
    if not has[Custom.PIN_CONTAINER_TYPE]:
        for flagged in ("Set", "Array") if has[Custom.PIN_SETS_AND_MAPS] else ("Array",):
            container, at = flagged if read_flag(r, at) else container, at + 4
    by_reference = read_flag(r, at)
    at += 8 + 28 * (ue4 >= UE4.MEMBERREFERENCE_IN_PINTYPE)
    is_const = False
    if ue4 >= UE4.SERIALIZE_PINTYPE_CONST:
        is_const, at = read_flag(r, at), at + 4
    at += wrapper_bytes + 4 * has[Custom.PIN_SINGLE_PRECISION]
    return (main, container, value, by_reference, is_const), at


def pin_type(r: Reader, at: int, end: int) -> tuple[Members, int]:
    def members(prefix: str, terminal: Terminal) -> Members:
        leaves = zip(("name", "name", "reference"), terminal, strict=True)
        return {r.key(prefix + key): leaf for key, leaf in zip(_TERMINAL_KEYS, leaves, strict=True)}

    (main, container, value, by_reference, _), at = read_pin_type(r, at, end)
    found = members("Pin", main)
    found[r.key("ContainerType")] = "enum", f"EPinContainerType::{container}"
    found[r.key("bIsReference")] = "boolean", by_reference
    if value:
        found[r.key("PinValueType")] = members("Terminal", value)
    return found, at
