"""FEdGraphPinType: the type of a pin, and of a Blueprint variable."""

from typing import Final

from ueparse.properties.format import kinds
from ueparse.properties.format import layouts as lay
from ueparse.properties.format.layouts import gate, gated, skip
from ueparse.properties.format.rows import CUT_SHORT, close, emit, fail, field
from ueparse.properties.format.scalars import flag_at
from ueparse.properties.format.state import State
from ueparse.properties.format.structs import IDENTIFIER
from ueparse.properties.format.words import word
from ueparse.versions import UE4, Custom

WITH_CONST: Final = lay.layout_of(lay.PIN_TYPE, 0, 0, 1)
"""This layout also gives `bIsConst`."""
_MAIN: Final = lay.fields(
    PinCategory=IDENTIFIER, PinSubCategory=IDENTIFIER, PinSubCategoryObject=lay.OBJECT
)
_MAP_VALUE: Final = lay.record(
    TerminalCategory=IDENTIFIER,
    TerminalSubCategory=IDENTIFIER,
    TerminalSubCategoryObject=lay.OBJECT,
    _flags=skip(8),
    _wrapper=gated(Custom.PIN_OBJECT_WRAPPER, since=skip(4)),
)
_SKIPPED_MAP_VALUE: Final = lay.discard(_MAP_VALUE)
_NO_CONTAINER, _ARRAY, _SET, _MAP = range(4)
_CONTAINERS: Final = lay.parts(
    *(word(f"EPinContainerType::{name}") for name in ("None", "Array", "Set", "Map"))
)
_CONTAINER, _IS_REFERENCE = word("ContainerType"), word("bIsReference")
_IS_CONST, _VALUE_TYPE = word("bIsConst"), word("PinValueType")
_HAS_CONTAINER_TYPE: Final = gate(Custom.PIN_CONTAINER_TYPE)
_HAS_SETS_AND_MAPS: Final = gate(Custom.PIN_SETS_AND_MAPS)
_HAS_MEMBER_REFERENCE: Final = gate(UE4.MEMBERREFERENCE_IN_PINTYPE)
_HAS_CONST: Final = gate(UE4.SERIALIZE_PINTYPE_CONST)
_HAS_WRAPPER: Final = gate(Custom.PIN_OBJECT_WRAPPER)
_HAS_PRECISION: Final = gate(Custom.PIN_SINGLE_PRECISION)


def read_pin_type(r: State, with_const: int, path: int, at: int, end: int) -> int:
    row, container, value_at = emit(r, path, kinds.STRUCT, 0), _NO_CONTAINER, 0
    at = r.read(_MAIN, path, at, end)
    if r.gates & _HAS_CONTAINER_TYPE:
        container, at = r.data[at], at + 1
    elif r.gates & _HAS_SETS_AND_MAPS:
        container, at = _MAP * flag_at(r, at), at + 4
    if container > _MAP:
        fail(r, CUT_SHORT, 0)
    if container == _MAP:
        value_at, at = at, r.read(_SKIPPED_MAP_VALUE, path, at, end)
    if not r.gates & _HAS_CONTAINER_TYPE:
        if r.gates & _HAS_SETS_AND_MAPS:
            container, at = _SET if flag_at(r, at) else container, at + 4
        container, at = _ARRAY if flag_at(r, at) else container, at + 4
    emit(r, field(r, path, _CONTAINER), kinds.ENUM, r.parts[_CONTAINERS + container])
    emit(r, field(r, path, _IS_REFERENCE), kinds.BOOLEAN, flag_at(r, at))
    at += 36 if r.gates & _HAS_MEMBER_REFERENCE else 8
    if r.gates & _HAS_CONST:
        is_const, at = flag_at(r, at), at + 4
        if with_const:
            emit(r, field(r, path, _IS_CONST), kinds.BOOLEAN, is_const)
    if value_at:
        r.read(_MAP_VALUE, field(r, path, _VALUE_TYPE), value_at, end)
    close(r, row)
    return at + (4 if r.gates & _HAS_WRAPPER else 0) + (4 if r.gates & _HAS_PRECISION else 0)
