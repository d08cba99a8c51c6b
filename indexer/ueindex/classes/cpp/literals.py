"""C++ literals, spelt as the engine would store them in a property of some type."""

import json
import math
import re
import struct
from typing import Final

_WHOLE: Final = re.compile(r"([-+]?)(0[xX][\da-fA-F]+|0[bB][01]+|[1-9]\d{0,19}|0)[uUlL]{0,3}")
_DECIMAL: Final = re.compile(r"([-+]?(?:\d+\.\d*|\.\d+|\d+(?=[eE]))(?:[eE][-+]?\d+)?)([fF]?)")
_INTEGER_TYPE: Final = re.compile(r"(u?)int(8|16|32|64|)|integer")
_BOOLEANS: Final = {"true": "True", "1": "True", "false": "False", "0": "False"}
NOTHING: Final = ("nullptr", "NULL", "NAME_None")

TYPES: Final = {
    "bool": "boolean",
    "float": "float",
    "double": "float",
    "FName": "name",
    "FString": "string",
    "FText": "text",
    "*": "reference",
    "[]": "length",
}
"""Our name for each C++ type that is a single value, but for the integers and enums."""
ZEROS: Final = {
    "boolean": "False",
    "integer": "0",
    "float": "0.0",
    "name": "None",
    "string": "",
    "text": "",
    "reference": "None",
    "length": "0",
}
STRUCTS: Final = {
    "FVector": dict.fromkeys("XYZ", "float"),
    "FVector2D": dict.fromkeys("XY", "float"),
    "FRotator": dict.fromkeys(("Pitch", "Yaw", "Roll"), "float"),
    "FLinearColor": dict.fromkeys("RGBA", "float"),
    "FColor": dict.fromkeys("RGBA", "uint8"),
    "FIntPoint": dict.fromkeys("XY", "int32"),
    "FIntVector": dict.fromkeys("XYZ", "int32"),
    "FGameplayTag": {"TagName": "FName"},
    "FKey": {"KeyName": "FName"},
}
"""The engine's structs that start as zero, with their members as a constructor takes them."""
_STRUCT: Final = re.compile(r"(\w*)\{(.+)\}")
REFERENCE: Final = "@"
"""This marks an object's path. Our only other own literal is a struct: `FVector{1,2,3}`."""


def type_name(declared: str) -> str:
    return "integer" if _INTEGER_TYPE.fullmatch(declared) else TYPES.get(declared, declared)


def whole_number(literal: str) -> int | None:
    found = _WHOLE.fullmatch(literal.replace("'", ""))
    return int(found[1] + found[2], 0) if found and len(literal) < 70 else None


def numbers_of(literal: str) -> list[float] | None:
    """Return a plain number, or a struct's members, unless one is anything else."""
    found = _STRUCT.fullmatch(literal)
    numbers = [stored_as("double", each) for each in (found[2].split(",") if found else [literal])]
    return None if None in numbers else [float(each or 0) for each in numbers]


def member_of(literal: str, declared: str, member: str, kind: str) -> str | None:
    """Return one member of a struct's literal. The two types may be empty."""
    if not (found := _STRUCT.fullmatch(literal)):
        return None
    given = found[2].split(",")
    for struct_name, members in STRUCTS.items():
        # One kind of colour is converted to the other, so there the member's type must be known.
        fits = {found[1], declared} <= {"", struct_name} and (kind or "Color" not in struct_name)
        if fits and len(members) == len(given):
            for (name, typed), text in zip(members.items(), given, strict=True):
                if name.lower() == member and kind in ("", type_name(typed)):
                    return stored_as(typed, text)
    return None


def stored_as(declared: str, literal: str) -> str | None:
    """Return a literal as it is stored, or None unless the type takes it as it stands."""
    kind, whole = type_name(declared), whole_number(literal)
    if kind == "boolean":
        return _BOOLEANS.get(literal)
    if sized := _INTEGER_TYPE.fullmatch(declared):
        count = 2 ** int(sized[2] or 32)
        least = 0 if sized[1] else -count // 2
        return str(whole) if whole is not None and least <= whole < least + count else None
    if kind == "float":
        return _float(literal if whole is None else f"{whole}.0", is_double=declared == "double")
    if literal in NOTHING:
        return "None" if kind in ("name", "reference") else None
    if literal.startswith(REFERENCE):
        return literal.removeprefix(REFERENCE) if kind == "reference" else None
    if literal.startswith('"') and kind in ("name", "string", "text"):
        try:
            return str(json.loads(literal)) or ZEROS[kind]
        except ValueError:
            return None
    return None


def _float(literal: str, *, is_double: bool) -> str | None:
    found = _DECIMAL.fullmatch(literal.replace("'", ""))
    if not found or not math.isfinite(number := float(found[1])) or abs(number) > 3e38:
        return None
    if is_double:
        return repr(_single(number) if found[2] else number)
    shortened = (float(f"{_single(number):.{digits}g}") for digits in range(1, 10))
    return repr(next(each for each in shortened if _single(each) == _single(number)))


def _single(number: float) -> float:
    return float(struct.unpack("f", struct.pack("f", number))[0])
