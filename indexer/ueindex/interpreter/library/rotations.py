"""Rotators and transforms. A quaternion is a list of X, Y, Z and W."""

import math
import operator
from collections.abc import Sequence
from typing import Final

from ueindex.interpreter.library.numbers import SMALL, Table, axis, clamp
from ueindex.interpreter.library.vectors import (
    add,
    cross,
    dot,
    each,
    multiply,
    normal,
    parts,
    subtract,
    vector,
)
from ueindex.interpreter.values import NotKnown, Struct, Value

_ANGLES: Final = ("Pitch", "Yaw", "Roll")
_NEAR_POLE: Final = 0.4999995
_VERTICAL: Final = 1 - 1e-4


def _rotator(pitch: Value, yaw: Value, roll: Value) -> Struct:
    return vector((pitch, yaw, roll), _ANGLES)


def _quaternion(rotator: Value) -> list[float]:
    halves = [math.radians(angle) / 2 for angle in parts(rotator, _ANGLES)]
    (sp, sy, sr), (cp, cy, cr) = map(math.sin, halves), map(math.cos, halves)
    return [
        cr * sp * sy - sr * cp * cy,
        -cr * sp * cy - sr * cp * sy,
        cr * cp * sy - sr * sp * cy,
        cr * cp * cy + sr * sp * sy,
    ]


def rotator_of(quaternion: Sequence[float]) -> Struct:
    x, y, z, w = quaternion
    tilt = z * x - w * y
    yaw = math.degrees(math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)))
    if abs(tilt) > _NEAR_POLE:
        # Straight up or down, yaw and roll turn about one axis. Yaw takes it all.
        twist = 2 * math.degrees(math.atan2(x, w))
        return _rotator(math.copysign(90, tilt), axis(math.copysign(1, tilt) * twist), 0)
    roll = math.degrees(math.atan2(-2 * (w * x + y * z), 1 - 2 * (x * x + y * y)))
    return _rotator(math.degrees(math.asin(2 * tilt)) + 0.0, yaw + 0.0, roll + 0.0)


def normalised(rotator: Value) -> Struct:
    """Give what a trip through a quaternion would, without its rounding errors."""
    pitch, yaw, roll = map(axis, parts(rotator, _ANGLES))
    if abs(pitch) > 90:
        pitch, yaw, roll = axis(180 - pitch), axis(yaw + 180), axis(roll + 180)
    if abs(math.sin(math.radians(pitch))) / 2 > _NEAR_POLE:
        return rotator_of(_quaternion(rotator))
    return _rotator(pitch, yaw, roll)


def _product(a: Sequence[float], b: Sequence[float]) -> list[float]:
    """The result applies b first, and then a."""
    u, v = vector(a[:3]), vector(b[:3])
    along = add(add(multiply(v, a[3]), multiply(u, b[3])), cross(u, v))
    return [*parts(along), a[3] * b[3] - sum(map(operator.mul, a[:3], b[:3]))]


def _inverse(rotator: Value) -> list[float]:
    x, y, z, w = _quaternion(rotator)
    return [-x, -y, -z, w]


def _turned(a: Value, quaternion: Sequence[float]) -> Struct:
    around = vector(quaternion[:3])
    twice = multiply(cross(around, a), 2)
    return add(add(a, multiply(twice, quaternion[3])), cross(around, twice))


def _rotated(a: Value, rotator: Value) -> Struct:
    return _turned(a, _quaternion(rotator))


def _about(direction: Value, degrees: float) -> list[float]:
    half = math.radians(degrees) / 2
    return [*parts(multiply(normal(direction), math.sin(half))), math.cos(half)]


def _composed(first: Value, second: Value) -> Struct:
    return rotator_of(_product(_quaternion(second), _quaternion(first)))


def _facing(direction: Value) -> Struct:
    x, y, z = parts(direction)
    return _rotator(
        math.degrees(math.atan2(z, math.hypot(x, y))), math.degrees(math.atan2(y, x)), 0
    )


def _from_x(direction: Value) -> Struct:
    """Near the vertical the engine takes X for "up", where it otherwise takes Z."""
    ahead = add(normal(direction), 0)  # a negative zero would turn the yaw around
    facing = _facing(ahead)
    if abs(ahead["Z"]) >= _VERTICAL:
        right = normal(cross(vector((1, 0, 0)), ahead))
        level = _rotated(vector((0, 1, 0)), facing)
        roll = math.atan2(round(dot(cross(ahead, right), level), 12) + 0.0, dot(right, level))
        facing["Roll"] = math.degrees(roll)
    return facing


_delta: Final = each(lambda a, b: axis(a - b), _ANGLES)


def _equal(a: Value, b: Value, tolerance: float) -> bool:
    return all(abs(angle) <= tolerance for angle in _delta(a, b).values())


def _interpolate(current: Value, target: Value, seconds: float, speed: float) -> Value:
    if seconds == 0 or current == target:
        return current
    if speed <= 0 or _equal(current, target, 1e-4):
        return target
    share = clamp(seconds * speed, 0, 1)
    return each(lambda now, way: axis(now + way * share), _ANGLES)(current, _delta(target, current))


def _transform(location: Value, rotation: Value, scale: Value) -> Struct:
    turn = normalised(rotation) if isinstance(rotation, Struct) else rotation
    return Struct(Location=location, Rotation=turn, Scale=scale)


def _placed(t: Value, location: Value) -> Struct:
    return add(_rotated(multiply(location, t["Scale"]), t["Rotation"]), t["Location"])


_reciprocal: Final = each(lambda scale: 1 / scale if abs(scale) > SMALL else 0)


def _compose_transforms(a: Value, b: Value) -> Struct:
    if min(*parts(a["Scale"]), *parts(b["Scale"])) < 0:
        raise NotKnown("Transforms with a negative scale are not composed.")
    rotation = _composed(a["Rotation"], b["Rotation"])
    return _transform(_placed(b, a["Location"]), rotation, multiply(a["Scale"], b["Scale"]))


def _invert(t: Value) -> Struct:
    scale, back = _reciprocal(t["Scale"]), _inverse(t["Rotation"])
    location = _turned(multiply(multiply(t["Location"], -1), scale), back)
    return _transform(location, rotator_of(back), scale)


FUNCTIONS: Final[Table] = {
    "MakeRotator MakeRot": lambda *, pitch, yaw, roll: _rotator(pitch, yaw, roll),
    "BreakRotator BreakRot": lambda a: a,
    "EqualEqual_RotatorRotator": _equal,
    "NotEqual_RotatorRotator": lambda a, b, tolerance: not _equal(a, b, tolerance),
    "Multiply_RotatorFloat Multiply_RotatorInt": each(operator.mul, _ANGLES),
    "NormalizedDeltaRotator": _delta,
    "ComposeRotators": _composed,
    "NegateRotator": lambda a: rotator_of(_inverse(a)),
    "RInterpTo": _interpolate,
    "RotatorFromAxisAndAngle": lambda direction, angle: rotator_of(_about(direction, angle)),
    "GetForwardVector Conv_RotatorToVector": lambda a: _rotated(vector((1, 0, 0)), a),
    "GetRightVector": lambda a: _rotated(vector((0, 1, 0)), a),
    "GetUpVector": lambda a: _rotated(vector((0, 0, 1)), a),
    "GreaterGreater_VectorRotator": _rotated,
    "LessLess_VectorRotator": lambda a, rotator: _turned(a, _inverse(rotator)),
    "RotateAngleAxis": lambda a, angle, direction: _turned(a, _about(direction, angle)),
    "Conv_VectorToRotator": _facing,
    "MakeRotFromX": _from_x,
    "FindLookAtRotation": lambda start, target: _from_x(subtract(target, start)),
    "MakeTransform": _transform,
    "BreakTransform": lambda t: (t["Location"], t["Rotation"], t["Scale"]),
    "Conv_VectorToTransform": lambda a: _transform(a, _rotator(0, 0, 0), vector((1, 1, 1))),
    "TransformLocation": _placed,
    "TransformDirection": lambda t, a: _rotated(a, t["Rotation"]),
    "InverseTransformDirection": lambda t, a: _turned(a, _inverse(t["Rotation"])),
    "InverseTransformLocation": lambda t, a: multiply(
        _turned(subtract(a, t["Location"]), _inverse(t["Rotation"])), _reciprocal(t["Scale"])
    ),
    "ComposeTransforms": _compose_transforms,
    "InvertTransform": _invert,
}
