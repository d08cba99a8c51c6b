"""Booleans, integers and floats, and what compares or picks values of any type."""

import math
import operator
from collections.abc import Callable
from typing import Final

from ueindex.interpreter.values import (
    UNNUMBERED,
    EngineWarning,
    NotKnown,
    Value,
    key_of,
)

Table = dict[str, Callable[..., Value]]
SMALL: Final = 1e-8


def divide(a: Value, b: Value) -> Value:
    if b == 0:
        raise EngineWarning("Divide by zero.")
    return a / b


def _quotient(a: int, b: int) -> int:
    """This rounds towards zero, unlike Python."""
    if b == 0:
        raise EngineWarning("Divide by zero.")
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def _remainder(a: int, b: int) -> int:
    return a - b * _quotient(a, b)


def _float_remainder(a: float, b: float) -> float:
    if b == 0:
        raise EngineWarning("Modulo by zero.")
    return math.fmod(a, b) if abs(b) > SMALL else 0.0


def _root(a: float) -> float:
    if a < 0:
        raise EngineWarning("Square root of a negative number.")
    return math.sqrt(a)


def _whole(rounding: Callable[[float], int], bits: int) -> Callable[[float], int]:
    def convert(a: float) -> int:
        if not -(2 ** (bits - 1)) <= (whole := rounding(a)) < 2 ** (bits - 1):
            raise NotKnown(f"{a} does not fit an integer, and platforms differ in the result.")
        return whole

    return convert


def _nearest(a: float) -> int:
    return math.floor(a + 0.5)


def clamp(value: Value, low: Value, high: Value) -> Value:
    return low if value < low else value if value < high else high


def lerp(a: float, b: float, alpha: float) -> float:
    return a + alpha * (b - a)


def _share(value: float, low: float, high: float) -> float:
    return float(value >= high) if abs(high - low) <= SMALL else (value - low) / (high - low)


def _normalise_to_range(value: float, a: float, b: float) -> float:
    return float(value >= a) if a == b else (value - min(a, b)) / abs(b - a)


def _in_range(value: Value, low: Value, high: Value, with_low: bool, with_high: bool) -> Value:
    return (value >= low if with_low else value > low) and (
        value <= high if with_high else value < high
    )


def _interpolate(current: float, target: float, seconds: float, speed: float) -> float:
    if speed <= 0 or (target - current) ** 2 < SMALL:
        return target
    return lerp(current, target, clamp(seconds * speed, 0, 1))


def _approach(current: float, target: float, seconds: float, speed: float) -> float:
    if (target - current) ** 2 < SMALL:
        return target
    return current + float(clamp(target - current, -seconds * speed, seconds * speed))


def axis(degrees: float) -> float:
    degrees %= 360
    return degrees - 360 if degrees > 180 else degrees


def _clamp_angle(angle: float, low: float, high: float) -> float:
    reach = (high - low) % 360 / 2
    off_centre = axis(angle - low - reach)
    return axis(angle if abs(off_centre) <= reach else high if off_centre > 0 else low)


def _and(a: Value, b: Value) -> Value:
    """The result is false even if the other side is unknown."""
    return False if a is False or b is False else bool(a) and bool(b)


def _or(a: Value, b: Value) -> Value:
    return True if a is True or b is True else bool(a) or bool(b)


def same(a: Value, b: Value) -> bool:
    """Compare any two values. An enum's name says nothing of its number."""
    if isinstance(a, int) and isinstance(b, int):
        return a == b
    if isinstance(a, int | str) and isinstance(b, int | str) and type(a) is not type(b):
        raise NotKnown(UNNUMBERED)
    return key_of(a) == key_of(b)


def of_bytes(function: Callable[..., Value]) -> Callable[..., Value]:
    """An enum may be linked to a byte pin."""

    def checked(a: Value, *more: Value) -> Value:
        if any(isinstance(each, str) for each in (a, *more)):
            raise NotKnown(UNNUMBERED)
        return function(a, *more)

    return checked


def _tag_matches(tag: Value, other: Value, is_exact: bool) -> bool:
    name, wanted = tag["TagName"].lower(), other["TagName"].lower()
    return name != "none" and (name == wanted or (not is_exact and name.startswith(f"{wanted}.")))


def _identity(value: Value) -> Value:
    return value


def _for(operation: str, types: str) -> str:
    return " ".join(f"{operation}_{name}{name}" for name in types.split())


_OPERATORS: Final[Table] = {
    "Add": operator.add,
    "Subtract": operator.sub,
    "Multiply": operator.mul,
    "Less": operator.lt,
    "Greater": operator.gt,
    "LessEqual": operator.le,
    "GreaterEqual": operator.ge,
}
_NUMERIC: Final = "Int Int64 Float Double"
_COMPARED: Final = "Byte Bool Name Object Class"
_ROUNDINGS: Final[Table] = {
    "Round": _nearest,
    "FFloor": math.floor,
    "FCeil": math.ceil,
    "FTrunc": math.trunc,
}

FUNCTIONS: Final[Table] = {
    **{_for(name, _NUMERIC): function for name, function in _OPERATORS.items()},
    **{_for(name, "Byte"): of_bytes(function) for name, function in _OPERATORS.items()},
    **{name: _whole(rounding, 32) for name, rounding in _ROUNDINGS.items()},
    **{f"{name}64": _whole(rounding, 64) for name, rounding in _ROUNDINGS.items()},
    _for("EqualEqual", _NUMERIC): operator.eq,
    _for("NotEqual", _NUMERIC): operator.ne,
    _for("EqualEqual", _COMPARED) + " EqualEqual_GameplayTag": same,
    _for("NotEqual", _COMPARED) + " NotEqual_GameplayTag BooleanXOR": lambda a, b: not same(a, b),
    _for("Divide", "Int Int64"): _quotient,
    _for("Percent", "Int Int64"): _remainder,
    _for("Divide", "Float Double"): divide,
    _for("And", "Int Int64"): operator.and_,
    _for("Or", "Int Int64"): operator.or_,
    _for("Xor", "Int Int64"): operator.xor,
    "Divide_ByteByte": of_bytes(_quotient),
    "Percent_ByteByte": of_bytes(_remainder),
    "Not_Int Not_Int64": operator.invert,
    "Not_PreBool": operator.not_,
    "BooleanAND": _and,
    "BooleanOR": _or,
    "BooleanNAND": lambda a, b: not _and(a, b),
    "BooleanNOR": lambda a, b: not _or(a, b),
    "Multiply_IntFloat": operator.mul,
    "Percent_FloatFloat": _float_remainder,
    "FMod": lambda a, b: (_float_remainder(a, b), _whole(math.trunc, 32)(a / b)),
    "SafeDivide": lambda a, b: a / b if b != 0 else 0.0,
    "MultiplyMultiply_FloatFloat": math.pow,
    "Sqrt": _root,
    "Square": lambda a: a * a,
    "Exp": math.exp,
    "Loge": lambda a: math.log(a),
    "Log": lambda a, base: math.log(a) / math.log(base) if base > 0 else divide(a, 0),
    "Hypotenuse": lambda a, b: math.hypot(a, b),
    "Fraction": lambda a: a - math.trunc(a),
    "Abs Abs_Int Abs_Int64": abs,
    "SignOfFloat SignOfInteger SignOfInteger64": lambda a: (a > 0) - (a < 0),
    "Min FMin MinInt64": lambda a, b: min(a, b),
    "Max FMax MaxInt64": lambda a, b: max(a, b),
    "Clamp FClamp ClampInt64": clamp,
    "ClampAngle": _clamp_angle,
    "NormalizeAxis": axis,
    "ClampAxis": lambda a: a % 360,
    "GridSnap_Float": lambda a, grid: _nearest(a / grid) * grid if grid != 0 else a,
    "NearlyEqual_FloatFloat": lambda a, b, tolerance: abs(a - b) <= tolerance,
    "InRange_FloatFloat InRange_IntInt InRange_Int64Int64": _in_range,
    "Lerp": lerp,
    "NormalizeToRange": _normalise_to_range,
    "MapRangeUnclamped": lambda v, a, b, c, d: lerp(c, d, _share(v, a, b)),
    "MapRangeClamped": lambda v, a, b, c, d: lerp(c, d, clamp(_share(v, a, b), 0, 1)),
    "FInterpTo": _interpolate,
    "FInterpTo_Constant": _approach,
    "GetPI": lambda: math.pi,
    "GetTAU": lambda: math.tau,
    "MultiplyByPi": lambda a: a * math.pi,
    "DegreesToRadians": math.radians,
    "RadiansToDegrees": math.degrees,
    "Sin": math.sin,
    "Cos": math.cos,
    "Tan": math.tan,
    "Asin": lambda a: math.asin(clamp(a, -1, 1)),
    "Acos": lambda a: math.acos(clamp(a, -1, 1)),
    "Atan": math.atan,
    "Atan2": math.atan2,
    "DegSin": lambda a: math.sin(math.radians(a)),
    "DegCos": lambda a: math.cos(math.radians(a)),
    "DegTan": lambda a: math.tan(math.radians(a)),
    "DegAsin": lambda a: math.degrees(math.asin(clamp(a, -1, 1))),
    "DegAcos": lambda a: math.degrees(math.acos(clamp(a, -1, 1))),
    "DegAtan": lambda a: math.degrees(math.atan(a)),
    "DegAtan2": lambda y, x: math.degrees(math.atan2(y, x)),
    "Conv_IntToBool IsValid IsValidClass": lambda a: bool(a),
    "Conv_DoubleToInt64": _whole(math.trunc, 64),
    "Conv_ByteToInt Conv_ByteToInt64 Conv_ByteToFloat Conv_ByteToDouble": of_bytes(_identity),
    "Conv_IntToFloat Conv_IntToDouble Conv_IntToInt64 Conv_IntToByte Conv_Int64ToInt "
    "Conv_Int64ToByte Conv_Int64ToDouble Conv_FloatToDouble Conv_DoubleToFloat Conv_BoolToInt "
    "Conv_BoolToByte Conv_BoolToFloat Conv_BoolToDouble Conv_InterfaceToObject MakeLiteralInt "
    "MakeLiteralInt64 MakeLiteralFloat MakeLiteralDouble MakeLiteralBool MakeLiteralByte "
    "MakeLiteralName MakeLiteralString MakeLiteralText MakeLiteralGameplayTag": _identity,
    "SelectInt SelectFloat SelectString SelectName SelectText SelectVector SelectRotator "
    "SelectColor SelectTransform SelectObject SelectClass": lambda a, b, is_a: a if is_a else b,
    "GetTagName": lambda tag: tag["TagName"],
    "IsGameplayTagValid": lambda tag: tag["TagName"].lower() != "none",
    "MatchesTag": _tag_matches,
}
