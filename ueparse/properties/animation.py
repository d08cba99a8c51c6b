"""The native structs of curves, animations and Sequencer."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Final

from ueparse.properties import scalars as s
from ueparse.properties.samples import track, track_keys
from ueparse.properties.scalars import alike, array, enum_of, record, tag_list
from ueparse.properties.values import Decode, Members, Samples, digest
from ueparse.versions import Custom

if TYPE_CHECKING:
    from ueparse.properties.reader import Reader

_interpolation: Final = enum_of("RCIM_", "Linear Constant Cubic None")
_tangent_mode: Final = enum_of("RCTM_", "Auto User Break None SmartAuto")
_weight_mode: Final = enum_of("RCTWM_Weighted", "None Arrive Leave Both")
_extrapolation: Final = enum_of("RCCE_", "Cycle CycleWithOffset Oscillate Linear Constant None")
_bound: Final = record(
    Type=enum_of("ERangeBoundTypes::", "Exclusive Inclusive Open"), Value=s.integer
)
_frame: Final = record(Value=s.integer)
_identifier: Final = record(Value=s.number("I"))
_TANGENTS: Final = dict.fromkeys(("ArriveTangent", "LeaveTangent"), s.single)
_WEIGHTS: Final = dict.fromkeys(("ArriveTangentWeight", "LeaveTangentWeight"), s.single)
_NO_WARP, _CUSTOM_WARP = range(2)


def _padded(value: Decode, padding: int) -> Decode:
    def decode(r: Reader, at: int, end: int) -> tuple[Any, int]:
        found, at = value(r, at, end)
        return found, at + padding

    return decode


def _channel(real: Decode) -> Decode:
    key = record(
        Value=real,
        Tangent=record(**_TANGENTS, **_WEIGHTS, TangentWeightMode=_padded(_weight_mode, 3)),
        InterpMode=_interpolation,
        TangentMode=_padded(_tangent_mode, 2),
    )
    members = record(
        PreInfinityExtrap=_extrapolation,
        PostInfinityExtrap=_extrapolation,
        Times=track_keys(_frame),
        Values=track_keys(key),
        DefaultValue=real,
        bHasDefaultValue=s.bool32,
        TickResolution=alike(s.integer, "Numerator Denominator"),
    )

    def decode(r: Reader, at: int, end: int) -> tuple[Any, int]:
        found, at = members(r, at, end)
        return found, at + 4 * r.has[Custom.CHANNEL_SHOWS_CURVE]

    return decode


def _time_warp(r: Reader, at: int, end: int) -> tuple[Members, int]:
    """A play rate, or else the kind of a curve and its settings."""
    if s.read_flag(r, at):
        return record(PlayRate=s.double)(r, at + 4, end)
    kind = r.data[at + 4]
    settings = (
        {} if kind == _NO_WARP else {"Warp": s.reference if kind == _CUSTOM_WARP else tag_list}
    )
    return record(Type=s.uint8, **settings)(r, at + 4, end)


def _attribute_curve(r: Reader, at: int, end: int) -> tuple[Members, int]:
    """The times of its keys, the struct of their values, then those. It is all samples."""
    start, count = at, r.count(at, end)
    struct, at = s.soft_reference(r, at + 4 + 4 * count, end)
    if struct[1] != "None":
        at = s.repeat(r, at, end, tag_list, count)[1]
    keys = Samples(count, digest(r.data[start + 4 : at]))
    return {r.key("Keys"): keys, r.key("ScriptStructPath"): struct}, at


def _template(r: Reader, at: int, end: int) -> tuple[Members, int]:
    """A compiled track or section: the path of its struct and, if it has one, its tags."""
    struct, at = s.string(r, at, end)
    found, at = r.tags(at, end) if struct[1] else ({}, at)
    return {r.key("StructType"): struct, **found}, at


TRACKS: Final[dict[str, Decode]] = {
    "MovieSceneFloatChannel": _channel(s.single),
    "MovieSceneDoubleChannel": _channel(s.double),
    "RawAnimSequenceTrack": record(  # in floats, also with large world coordinates
        PosKeys=track_keys(alike(s.single, "X Y Z")),
        RotKeys=track_keys(alike(s.single, "X Y Z W")),
        ScaleKeys=track_keys(alike(s.single, "X Y Z")),
    ),
}
NATIVES: Final[dict[str, Decode]] = {
    **{name: track(members) for name, members in TRACKS.items()},
    "RichCurveKey": record(
        InterpMode=_interpolation,
        TangentMode=_tangent_mode,
        TangentWeightMode=_weight_mode,
        Time=s.single,
        Value=s.single,
        ArriveTangent=s.single,
        ArriveTangentWeight=s.single,
        LeaveTangent=s.single,
        LeaveTangentWeight=s.single,
    ),
    "SimpleCurveKey": alike(s.single, "Time Value"),
    "KeyHandleMap": record(),
    "SmartName": record(DisplayName=s.name),
    "AnimationAttributeIdentifier": record(
        Name=s.name, BoneName=s.name, BoneIndex=s.integer, ScriptStructPath=s.soft_reference
    ),
    "AttributeCurve": _attribute_curve,
    "FrameNumber": _frame,
    "MovieSceneFrameRange": record(LowerBound=_bound, UpperBound=_bound),
    "MovieSceneFloatValue": record(
        Value=s.single,
        InterpMode=_interpolation,
        TangentMode=_tangent_mode,
        Tangent=record(**_TANGENTS, TangentWeightMode=_weight_mode, **_WEIGHTS),
    ),
    "MovieSceneTimeWarpVariant": _time_warp,
    "MovieSceneEventParameters": record(StructType=s.soft_reference, StructBytes=s.byte_array),
    "MovieSceneSequenceID": _identifier,
    "MovieSceneTrackIdentifier": _identifier,
    "MovieSceneSegmentIdentifier": record(IdentifierIndex=s.integer),
    "MovieSceneEvaluationKey": alike(s.number("I"), "SequenceID TrackIdentifier SectionIndex"),
    "MovieSceneEvalTemplatePtr": _template,
    "MovieSceneTrackImplementationPtr": _template,
    "MovieSceneSequenceInstanceDataPtr": _template,
    "LevelSequenceObjectReferenceMap": array(record(Key=s.guid, ObjectId=s.guid, Path=s.string)),
}
