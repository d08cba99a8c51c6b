"""Structs that the engine writes in a layout of their own, rather than as a list of tags."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, Final

from ueparse.properties import scalars as s
from ueparse.properties.pin_type import pin_type
from ueparse.properties.scalars import array, record
from ueparse.properties.values import (
    BAD_VALUE,
    Collection,
    Decode,
    Members,
    TooDeep,
    Undecodable,
    reason,
)
from ueparse.versions import Custom

if TYPE_CHECKING:
    from ueparse.properties.reader import Reader

_INSTANCED_STRUCT_HEADER: Final = 0xABABABAB

OPAQUE: Final = frozenset(
    name.lower()
    for name in (
        "AttributeCurve",
        "ClothLODData",
        "ClothLODDataCommon",
        "NiagaraDataInterfaceGPUParamInfo",
        "SkeletalMeshSamplingLODBuiltData",
        "SkeletalMeshSamplingRegionBuiltData",
    )
)
"""Data that the engine builds, with no setting in it. It is given as a size and a checksum."""


def tag_list(r: Reader, at: int, end: int) -> tuple[Members, int]:
    return r.tags(at, end)


def first_fit(candidates: Sequence[Decode], problem: str) -> Decode:
    """Decode a value of known size by the first layout that consumes exactly that."""

    def decode(r: Reader, at: int, end: int) -> tuple[Any, int]:
        for candidate in candidates:
            try:
                found = candidate(r, at, end)
            except TooDeep:
                raise
            except BAD_VALUE:
                continue
            if found[1] == end:
                return found
        raise Undecodable(problem)

    return decode


def layouts_of(struct: str, large_world: bool) -> list[Decode]:
    """How a struct may be stored. Many had tags before they got a layout of their own."""
    native = _natives(large_world).get(struct.lower())
    if native is None:
        return [tag_list]
    return [tag_list, native] if struct.lower().endswith("input") else [native, tag_list]


def guesses(large_world: bool) -> list[Decode]:
    """Layouts to try where an old tag does not say which struct a container holds.

    A vector, a rotator and their kin differ in nothing but meaning, so they are left as bytes.
    """
    natives = _natives(large_world)
    numbers = map(_bytes_of_size, (24, 32) if large_world else (12,))
    others = ("richcurvekey", "softobjectpath", "niagaravariable")
    return [tag_list, s.guid, *numbers, *(natives[name] for name in others)]


def _bytes_of_size(size: int) -> Decode:
    return lambda r, at, end: s.opaque(r, at, at + size)


def sized(struct: str, candidates: list[Decode]) -> Decode:
    """The decoder of a whole value that is, or holds, `struct`."""
    if struct.lower() in OPAQUE:
        return s.opaque
    return first_fit(candidates, f"The layout of {struct or 'its elements'} is not known")


def _instanced_struct(r: Reader, at: int, end: int) -> tuple[Members, int]:
    if not r.has[Custom.INSTANCED_STRUCT_WITHOUT_HEADER]:
        at += 5 if s.uint32(r.data, at)[0] == _INSTANCED_STRUCT_HEADER else 1
    struct, at = s.reference(r, at, end)
    at, stop = at + 4, at + 4 + s.uint32(r.data, at)[0]
    if stop > end:
        raise Undecodable("An instanced struct is longer than what holds it")
    found: Members = {r.key("StructType"): struct}
    if struct[1] and stop > at:
        name = r.package.outer_and_name(struct[1])[1]
        try:
            r.descend()
            value = sized(name, layouts_of(name, r.large_world))(r, at, stop)[0]
        except BAD_VALUE as error:
            value = "unread", reason(error)
        finally:
            r.depth -= 1
        mergeable = isinstance(value, dict) and not found.keys() & value.keys()
        found |= value if mergeable else {r.key("Value"): value}
    return found, stop


def pairs(r: Reader, at: int, end: int, key: Decode, value: Decode) -> tuple[Collection, int]:
    keys, values = [], []
    count, at = r.count(at, end), at + 4
    for _ in range(count):
        found, at = key(r, at, end)
        keys.append(found)
        found, at = value(r, at, end)
        values.append(found)
    return Collection(keys, values, []), at


def _map(key: Decode, value: Decode) -> Decode:
    return lambda r, at, end: pairs(r, at, end, key, value)


def _per_platform(value: Decode) -> Decode:
    return _uncooked(record(Default=value, PerPlatform=_map(s.name, value)))


def _per_quality(value: Decode) -> Decode:
    return _uncooked(record(Default=value, PerQuality=_map(s.integer, value)))


def _uncooked(members: Decode) -> Decode:
    """A struct that starts with a flag for cooked data, which an editor package never sets."""
    return lambda r, at, end: members(r, at + 4, end)


def _material_input(**constant: Decode) -> Decode:
    masks = dict.fromkeys(("Mask", "MaskR", "MaskG", "MaskB", "MaskA"), s.integer)
    return record(
        Expression=s.reference,
        OutputIndex=s.integer,
        InputName=s.leaf("name", s.read_identifier),
        **masks,
        **({"UseConstant": s.bool32, **constant} if constant else {}),
    )


def _all(field: Decode, names: str) -> Decode:
    return record(**dict.fromkeys(names.split(), field))


def _enum(*names: str) -> Decode:
    return lambda r, at, end: (("enum", names[r.data[at]]), at + 1)


_color: Final = _all(s.uint8, "B G R A")
_linear_color: Final = _all(s.single, "R G B A")


def _material_color(r: Reader, at: int, end: int) -> tuple[Any, int]:
    return (_linear_color if r.has[Custom.MATERIAL_INPUT_LINEAR_COLOR] else _color)(r, at, end)


def _geometry(real: Decode, suffix: str) -> dict[str, Decode]:
    vector2, vector3, vector4 = (_all(real, axes) for axes in ("X Y", "X Y Z", "X Y Z W"))
    valid = s.number("?", "boolean")
    shapes = [
        ("Vector2D", "Vector2", vector2),
        ("Vector", "Vector3", vector3),
        ("Vector4", "Vector4", vector4),
        ("Quat", "Quat4", vector4),
        ("Plane", "Plane4", vector4),
        ("Rotator", "Rotator3", _all(real, "Pitch Yaw Roll")),
        ("Box", "Box3", record(Min=vector3, Max=vector3, IsValid=valid)),
        ("Box2D", "Box2", record(Min=vector2, Max=vector2, bIsValid=valid)),
        ("Matrix", "Matrix44", _all(vector4, "XPlane YPlane ZPlane WPlane")),
        ("Sphere", "Sphere3", record(Center=vector3, W=real)),
    ]
    return {stem + suffix if suffix else plain: shape for plain, stem, shape in shapes}


@cache
def _natives(large_world: bool) -> dict[str, Decode]:
    floats = _geometry(s.single, "f")
    bound = record(
        Type=_enum(*(f"ERangeBoundTypes::{name}" for name in ("Exclusive", "Inclusive", "Open"))),
        Value=s.integer,
    )
    niagara_variable = {"Name": s.name, "TypeDef": tag_list}
    natives: dict[str, Decode] = {
        **floats,
        **_geometry(s.double, "d"),
        **_geometry(s.double if large_world else s.single, ""),
        "DeprecateSlateVector2D": floats["Vector2f"],
        "LinearColor": _linear_color,
        "Color": _color,
        "Guid": s.guid,
        **dict.fromkeys(("IntPoint", "IntVector2", "Int32Point"), _all(s.integer, "X Y")),
        **dict.fromkeys(("IntVector", "Int32Vector"), _all(s.integer, "X Y Z")),
        "IntVector4": _all(s.integer, "X Y Z W"),
        "FrameNumber": record(Value=s.integer),
        "NavAgentSelector": record(PackedBits=s.number("I")),
        **dict.fromkeys(("DateTime", "Timespan"), record(Ticks=s.number("q"))),
        "RichCurveKey": record(
            InterpMode=_enum("RCIM_Linear", "RCIM_Constant", "RCIM_Cubic", "RCIM_None"),
            TangentMode=_enum(
                "RCTM_Auto", "RCTM_User", "RCTM_Break", "RCTM_None", "RCTM_SmartAuto"
            ),
            TangentWeightMode=_enum(
                *(f"RCTWM_Weighted{side}" for side in ("None", "Arrive", "Leave", "Both"))
            ),
            Time=s.single,
            Value=s.single,
            ArriveTangent=s.single,
            ArriveTangentWeight=s.single,
            LeaveTangent=s.single,
            LeaveTangentWeight=s.single,
        ),
        "SimpleCurveKey": _all(s.single, "Time Value"),
        "MovieSceneFrameRange": record(LowerBound=bound, UpperBound=bound),
        "KeyHandleMap": record(),
        "SmartName": record(DisplayName=s.name),
        "GameplayTagContainer": array(s.name),
        "PerPlatformInt": _per_platform(s.integer),
        "PerPlatformFloat": _per_platform(s.single),
        "PerPlatformBool": _per_platform(s.bool32),
        "PerPlatformFrameRate": _per_platform(_all(s.integer, "Numerator Denominator")),
        "PerQualityLevelInt": _per_quality(s.integer),
        "PerQualityLevelFloat": _per_quality(s.single),
        **dict.fromkeys(
            ("SoftObjectPath", "SoftClassPath", "StringAssetReference", "StringClassReference"),
            s.soft_reference,
        ),
        "EdGraphPinType": pin_type,
        **dict.fromkeys(("ExpressionInput", "MaterialAttributesInput"), _material_input()),
        "ScalarMaterialInput": _material_input(Constant=s.single),
        "Vector2MaterialInput": _material_input(Constant=floats["Vector2f"]),
        "VectorMaterialInput": _material_input(Constant=floats["Vector3f"]),
        "ColorMaterialInput": _material_input(Constant=_material_color),
        "InstancedStruct": _instanced_struct,
        "FontData": _uncooked(tag_list),
        "FontCharacter": record(
            **dict.fromkeys(("StartU", "StartV", "USize", "VSize"), s.integer),
            TextureIndex=s.uint8,
            VerticalOffset=s.integer,
        ),
        "NiagaraVariableBase": record(**niagara_variable),
        "NiagaraVariable": record(**niagara_variable, VarData=s.byte_array),
        "NiagaraVariableWithOffset": record(**niagara_variable, Offset=s.integer),
    }
    return {name.lower(): decode for name, decode in natives.items()}
