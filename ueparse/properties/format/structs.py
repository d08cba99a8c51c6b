"""The layout of each type of property, and of the structs that are no lists of tags.

To add a struct, add a line to `_NATIVE`.
"""

from typing import Final

from ueparse.properties.format import kinds
from ueparse.properties.format import layouts as lay
from ueparse.properties.format.layouts import (
    BOOL8,
    BOOL32,
    BYTE_ARRAY,
    DOUBLE,
    GUID,
    INT32,
    INT64,
    MORE_TAGS,
    NAME,
    OBJECT,
    SINGLE,
    SOFT_OBJECT,
    STRING,
    TAGS,
    UINT8,
    UINT32,
    alike,
    array,
    constant,
    enumeration,
    fields,
    gated,
    if_next,
    pairs,
    parts,
    record,
    skip,
    track,
    track_keys,
)
from ueparse.properties.format.words import TERM, term
from ueparse.versions import UE5, Custom

IDENTIFIER: Final = gated(Custom.PINS_STORE_FNAME, since=NAME, before=lay.NAME_AS_STRING)
"""The layout of a pin's or a material input's name."""
_delegate = record(Object=OBJECT, FunctionName=NAME)
_owned_field = record(Path=array(NAME), Owner=OBJECT)
_PROPERTIES: Final = {
    "Bool": BOOL8,
    "Int8": lay.INT8,
    "Int16": lay.INT16,
    "Int": INT32,
    "Int64": INT64,
    "UInt16": lay.UINT16,
    "UInt32": UINT32,
    "UInt64": lay.UINT64,
    "Float": SINGLE,
    "Double": DOUBLE,
    "Enum": lay.ENUM,
    "Name": NAME,
    "Str": STRING,
    "Utf8Str AnsiStr": lay.UTF8_STRING,
    "Text": lay.TEXT,
    "Object Class ObjectPtr Interface WeakObject": OBJECT,
    "SoftObject SoftClass AssetObject AssetClass": SOFT_OBJECT,
    "LazyObject": GUID,
    "Delegate": _delegate,
    "MulticastDelegate MulticastInlineDelegate MulticastSparseDelegate": array(_delegate),
    "FieldPath": gated(
        Custom.FIELD_PATH_OWNER,
        since=_owned_field,
        before=gated(Custom.FIELD_PATH_OWNER_IN_FORTNITE, _owned_field, record(Path=array(NAME))),
    ),
}


def _shapes(real: int) -> dict[str, int]:
    vector2, vector3, vector4 = (alike(real, axes) for axes in ("X Y", "X Y Z", "X Y Z W"))
    return {
        "Vector2": vector2,
        "Vector3": vector3,
        **dict.fromkeys(("Vector4", "Quat4", "Plane4"), vector4),
        "Rotator3": alike(real, "Pitch Yaw Roll"),
        "Box3": record(Min=vector3, Max=vector3, IsValid=BOOL8),
        "Box2": record(Min=vector2, Max=vector2, bIsValid=BOOL8),
        "Matrix44": alike(vector4, "XPlane YPlane ZPlane WPlane"),
        "Sphere3": record(Center=vector3, W=real),
    }


_floats, _doubles = _shapes(SINGLE), _shapes(DOUBLE)
_color, _linear_color = alike(UINT8, "B G R A"), alike(SINGLE, "R G B A")
_PLAIN_NAMES: Final = "Vector2D Vector Vector4 Quat Plane Rotator Box Box2D Matrix Sphere"
_GEOMETRY: Final = {
    **{f"{name}f": shape for name, shape in _floats.items()},
    **{f"{name}d": shape for name, shape in _doubles.items()},
    **{
        plain: gated(UE5.LARGE_WORLD_COORDINATES, since=_doubles[name], before=_floats[name])
        for plain, name in zip(_PLAIN_NAMES.split(), _floats, strict=True)
    },
    "DeprecateSlateVector2D": _floats["Vector2"],
    "IntPoint IntVector2 Int32Point": alike(INT32, "X Y"),
    "IntVector Int32Vector": alike(INT32, "X Y Z"),
    "IntVector4": alike(INT32, "X Y Z W"),
    "Int64Vector2 Int64Point": alike(INT64, "X Y"),
    "Int64Vector": alike(INT64, "X Y Z"),
    "UintVector2 UintPoint Uint32Point": alike(UINT32, "X Y"),
    "UintVector": alike(UINT32, "X Y Z"),
    "UintVector4": alike(UINT32, "X Y Z W"),
}

_interpolation = enumeration("RCIM_", "Linear Constant Cubic None")
_tangent_mode = enumeration("RCTM_", "Auto User Break None SmartAuto")
_weight_mode = enumeration("RCTWM_Weighted", "None Arrive Leave Both")
_extrapolation = enumeration("RCCE_", "Cycle CycleWithOffset Oscillate Linear Constant None")
_bound = record(Type=enumeration("ERangeBoundTypes::", "Exclusive Inclusive Open"), Value=INT32)
_frame, _frame_rate = record(Value=INT32), alike(INT32, "Numerator Denominator")
_tangents = dict.fromkeys(("ArriveTangent", "LeaveTangent"), SINGLE)
_weights = dict.fromkeys(("ArriveTangentWeight", "LeaveTangentWeight"), SINGLE)


def _channel(real: int) -> int:
    tangent = record(**_tangents, **_weights, TangentWeightMode=_weight_mode, _=skip(3))
    modes = {"InterpMode": _interpolation, "TangentMode": _tangent_mode}
    return record(
        PreInfinityExtrap=_extrapolation,
        PostInfinityExtrap=_extrapolation,
        Times=track_keys(_frame),
        Values=track_keys(record(Value=real, Tangent=tangent, **modes, _=skip(2))),
        DefaultValue=real,
        bHasDefaultValue=BOOL32,
        TickResolution=_frame_rate,
        _=gated(Custom.CHANNEL_SHOWS_CURVE, since=skip(4)),
    )


_TRACKS: Final = {
    "MovieSceneFloatChannel": _channel(SINGLE),
    "MovieSceneDoubleChannel": _channel(DOUBLE),
    "RawAnimSequenceTrack": record(  # in floats, also with large world coordinates
        PosKeys=track_keys(_floats["Vector3"]),
        RotKeys=track_keys(_floats["Vector4"]),
        ScaleKeys=track_keys(_floats["Vector3"]),
    ),
}
_warp = if_next(
    1,
    0,
    fields(Type=UINT8),
    if_next(1, 1, fields(Type=UINT8, Warp=OBJECT), fields(Type=UINT8, Warp=TAGS)),
)
_template = if_next(4, 0, record(StructType=STRING), record(StructType=STRING, _=MORE_TAGS))
_ANIMATION: Final = {
    "RichCurveKey": record(
        InterpMode=_interpolation,
        TangentMode=_tangent_mode,
        TangentWeightMode=_weight_mode,
        **dict.fromkeys(("Time", "Value", "ArriveTangent", "ArriveTangentWeight"), SINGLE),
        **dict.fromkeys(("LeaveTangent", "LeaveTangentWeight"), SINGLE),
    ),
    "SimpleCurveKey": alike(SINGLE, "Time Value"),
    "KeyHandleMap": record(),
    "SmartName": record(DisplayName=NAME),
    "AnimationAttributeIdentifier": record(
        Name=NAME, BoneName=NAME, BoneIndex=INT32, ScriptStructPath=SOFT_OBJECT
    ),
    "AttributeCurve": lay.ATTRIBUTE_CURVE,
    "FrameNumber": _frame,
    "MovieSceneFrameRange": record(LowerBound=_bound, UpperBound=_bound),
    "MovieSceneFloatValue": record(
        Value=SINGLE,
        InterpMode=_interpolation,
        TangentMode=_tangent_mode,
        Tangent=record(**_tangents, TangentWeightMode=_weight_mode, **_weights),
    ),
    "MovieSceneTimeWarpVariant": if_next(
        4, 1, record(_=skip(4), PlayRate=DOUBLE), record(_=lay.discard(BOOL32), _kind=_warp)
    ),
    "MovieSceneEventParameters": record(StructType=SOFT_OBJECT, StructBytes=BYTE_ARRAY),
    "MovieSceneSequenceID MovieSceneTrackIdentifier": record(Value=UINT32),
    "MovieSceneSegmentIdentifier": record(IdentifierIndex=INT32),
    "MovieSceneEvaluationKey": alike(UINT32, "SequenceID TrackIdentifier SectionIndex"),
    "MovieSceneEvalTemplatePtr MovieSceneTrackImplementationPtr": _template,
    "MovieSceneSequenceInstanceDataPtr": _template,
    "LevelSequenceObjectReferenceMap": array(record(Key=GUID, ObjectId=GUID, Path=STRING)),
}


def _material_input(value: int = 0) -> int:
    masks = dict.fromkeys(("Mask", "MaskR", "MaskG", "MaskB", "MaskA"), INT32)
    unwired = {"UseConstant": BOOL32, "Constant": value} if value else {}
    return record(Expression=OBJECT, OutputIndex=INT32, InputName=IDENTIFIER, **masks, **unwired)


_MATERIAL_INPUTS: Final = {
    "ExpressionInput MaterialAttributesInput": _material_input(),
    "ScalarMaterialInput": _material_input(SINGLE),
    "Vector2MaterialInput": _material_input(_floats["Vector2"]),
    "VectorMaterialInput": _material_input(_floats["Vector3"]),
    "ColorMaterialInput": _material_input(
        gated(Custom.MATERIAL_INPUT_LINEAR_COLOR, since=_linear_color, before=_color)
    ),
    "ShadingModelMaterialInput StrataMaterialInput SubstrateMaterialInput": _material_input(UINT32),
}

_vector, _vector4 = _doubles["Vector3"], _doubles["Vector4"]
_transform = record(Rotation=_vector4, Translation=_vector, Scale3D=_vector)
_one = constant(kinds.DOUBLE, 1)
_POINT: Final = {  # each field's layout, size and default
    "Density": (SINGLE, 4, _one),
    "BoundsMin": (_vector, 24, alike(constant(kinds.DOUBLE, -1), "X Y Z")),
    "BoundsMax": (_vector, 24, alike(_one, "X Y Z")),
    "Color": (_vector4, 32, alike(_one, "X Y Z W")),
    "Steepness": (SINGLE, 4, constant(kinds.DOUBLE, 0.5)),
    "Seed": (INT32, 4, constant(kinds.INTEGER, 0)),
    "MetadataEntry": (INT64, 8, constant(kinds.INTEGER, -1)),
}


def _of_points(item: int, size: int) -> int:
    """Declare a PCG attribute: one `Value` for all points, or else one of `Values` for each."""
    return record(NumValues=INT32, Value=item, Values=track_keys(item, size))


def _varying(value: int, **by: int) -> int:
    """Declare a per-platform or per-quality value. The skipped flag is set only when cooked."""
    return record(_=skip(4), Default=value, **{name: pairs(key, value) for name, key in by.items()})


_variable = {"Name": NAME, "TypeDef": TAGS}
_NATIVE: Final = {
    **_GEOMETRY,
    **_ANIMATION,
    "LinearColor": _linear_color,
    "Color": _color,
    "Guid": GUID,
    "DateTime Timespan": record(Ticks=INT64),
    "SoftObjectPath SoftClassPath StringAssetReference StringClassReference": SOFT_OBJECT,
    "GameplayTagContainer": array(NAME),
    "GameplayEffectVersion": record(CurrentVersion=UINT8),
    "NavAgentSelector": record(PackedBits=UINT32),
    "Spline": if_next(  # with an implementation, it has a copy of the points in SplineCurves
        1, 0, record(Implementation=UINT8), record(Implementation=UINT8, Points=lay.BYTES)
    ),
    "PerPlatformInt": _varying(INT32, PerPlatform=NAME),
    "PerPlatformFloat": _varying(SINGLE, PerPlatform=NAME),
    "PerPlatformBool": _varying(BOOL32, PerPlatform=NAME),
    "PerPlatformFrameRate": _varying(_frame_rate, PerPlatform=NAME),
    "PerQualityLevelInt": _varying(INT32, PerQuality=INT32),
    "PerQualityLevelFloat": _varying(SINGLE, PerQuality=INT32),
    "EdGraphPinType": lay.PIN_TYPE,
    "InstancedStruct": lay.INSTANCED_STRUCT,
    "InstancedStructContainer": lay.INSTANCED_STRUCTS,
    "InstancedPropertyBag": lay.PROPERTY_BAG,
    "InstancedOverridablePropertyBag": record(
        Parameters=lay.PROPERTY_BAG, OverriddenPropertyIDs=array(GUID)
    ),
    "UniversalObjectLocatorFragment": lay.if_none(
        record(Type=NAME), record(Type=NAME, Payload=TAGS)
    ),
    "FontData": fields(skip(4), TAGS),
    "FontCharacter": record(
        **dict.fromkeys(("StartU", "StartV", "USize", "VSize"), INT32),
        TextureIndex=UINT8,
        VerticalOffset=INT32,
    ),
    "NiagaraVariableBase NiagaraDataChannelVariable": record(**_variable),
    "NiagaraVariable": record(**_variable, VarData=BYTE_ARRAY),
    "NiagaraVariableWithOffset": record(**_variable, Offset=INT32),
    "NiagaraParameterStore NiagaraUserRedirectionParameterStore": lay.PARAMETER_STORE,
    "NiagaraScriptExecutionParameterStore NiagaraScriptInstanceParameterStore": lay.PARAMETER_STORE,
    "PCGPoint": lay.masked({"Transform": _transform}, **{k: v[::2] for k, v in _POINT.items()}),
    "PCGPointArray": record(
        NumPoints=INT32,
        Transform=_of_points(_transform, 80),
        **{name: _of_points(item, size) for name, (item, size, _) in _POINT.items()},
    ),
    "PCGDataPtrWrapper": OBJECT,
}
_BUILT_DATA: Final = """
    ClothLODData ClothLODDataCommon ClothTetherData CompressedRichCurve
    MovieSceneEvaluationFieldEntityTree MovieSceneSegment MovieSceneSubSectionFieldData
    MovieSceneSubSequenceTree MovieSceneTrackFieldData NiagaraDataInterfaceGPUParamInfo
    SectionEvaluationDataTree SkeletalMeshSamplingLODBuiltData SkeletalMeshSamplingRegionBuiltData
"""
"""The engine builds these, and they hold no setting. Each is given as a size and a checksum."""

_NIAGARA_PARAMETERS: Final = {  # with their sizes. There are no doubles in a parameter store
    "NiagaraFloat": (SINGLE, 4),
    "NiagaraInt32": (INT32, 4),
    "NiagaraBool": (lay.NONZERO, 4),
    "Vector2f Vector2D": (_floats["Vector2"], 8),
    "Vector3f Vector NiagaraPosition": (_floats["Vector3"], 12),
    "Vector4f Vector4 Quat4f Quat": (_floats["Vector4"], 16),
    "LinearColor": (_linear_color, 16),
    "NiagaraMatrix": (alike(_floats["Vector4"], "Row0 Row1 Row2 Row3"), 64),
    "NiagaraID": (alike(INT32, "Index AcquireTag"), 8),
    "NiagaraRandInfo": (alike(INT32, "Seed1 Seed2 Seed3"), 12),
}

# A choice is the place in `PARTS` of every way in which a value may be stored, the likeliest first.
ONLY_TAGS: Final = parts(TAGS)
OPAQUE: Final = parts(lay.BYTES)
ENUM_BYTE: Final = parts(lay.ENUM)
ANY_BYTE: Final = parts(lay.ENUM, UINT8)


def _guesses(vectors: tuple[int, ...], others: tuple[int, ...]) -> int:
    """List the layouts to try where an old tag does not say which struct a container holds.

    A vector, a rotator and their kin differ in nothing but meaning, so they are left as bytes.
    So are the `others`: colours and ids, points, boxes and matrices.
    """
    usual = (_NATIVE["RichCurveKey"], SOFT_OBJECT, _NATIVE["NiagaraVariable"], record(**_variable))
    rare = "GameplayTagContainer InstancedStruct EdGraphPinType AnimationAttributeIdentifier"
    rare += " AttributeCurve PerPlatformInt"
    known = (*usual, *map(_NATIVE.__getitem__, rare.split()), track(_channel(SINGLE)))
    return parts(TAGS, GUID, *map(lay.raw, vectors), *known, *map(lay.raw, others))


GUESSES: Final = _guesses((12,), (4, 8, 17, 25, 64))
LARGE_WORLD_GUESSES: Final = _guesses((24, 32), (4, 8, 12, 33, 49, 128))


def _by_term(choices: dict[str, int], suffix: str = "", default: int = 0) -> list[int]:
    table = [default] * (TERM + 1)
    for names, choice in choices.items():
        for name in names.split():
            table[term(name + suffix)] = choice
    return table


PROPERTY_CHOICES: Final = _by_term({k: parts(v) for k, v in _PROPERTIES.items()}, "Property")
STRUCT_CHOICES: Final = _by_term(
    {  # Many had tags before they got a layout of their own.
        **{names: parts(layout, TAGS) for names, layout in _NATIVE.items()},
        **{names: parts(TAGS, layout) for names, layout in _MATERIAL_INPUTS.items()},
        **{names: parts(track(layout), track(TAGS)) for names, layout in _TRACKS.items()},
        _BUILT_DATA: OPAQUE,
    },
    default=ONLY_TAGS,
)
PARAMETER_TYPES: Final = _by_term({k: parts(*v) for k, v in _NIAGARA_PARAMETERS.items()})
