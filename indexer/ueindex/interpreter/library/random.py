"""Random values. A stream follows the engine's sequence; the rest follow the run's seed."""

import math
from random import Random
from typing import Final

from ueindex.interpreter.library.containers import Zero
from ueindex.interpreter.library.numbers import Table, lerp
from ueindex.interpreter.library.vectors import add, multiply, normal, vector
from ueindex.interpreter.values import Struct, Value, single


def _below(count: int, fraction: float) -> int:
    return min(math.trunc(single(fraction * count)), count - 1) if count > 0 else 0


def _next(stream: Value) -> float:
    """Return the stream's next fraction. Its state is a member that no pin shows."""
    seed = stream.get("Seed", stream["InitialSeed"])
    stream["Seed"] = seed = (seed * 196314165 + 907633515) % 2**32
    return float(seed >> 9) / 2**23


def _from_stream(stream: Value, low: int, count: int) -> int:
    return low + (_below(count, _next(stream)) if count > 0 else 0)


def _direction(*, random: Random) -> Struct:
    return normal(vector(random.gauss() for _ in range(3)))


def _point_in_box(centre: Value, extent: Value, *, random: Random) -> Struct:
    return add(centre, multiply(extent, vector(random.uniform(-1, 1) for _ in range(3))))


def _any_item(array: list[Value], *, random: Random, zero: Zero) -> tuple[Value, int]:
    if not array:
        return zero(), -1
    index = random.randrange(len(array))
    return array[index], index


CHANGING: Final[Table] = {"Array_Shuffle": lambda array, *, random: random.shuffle(array)}
FUNCTIONS: Final[Table] = {
    "RandomBool": lambda *, random: random.random() < 0.5,
    "RandomBoolWithWeight": lambda weight, *, random: random.random() < weight,
    "RandomFloat": lambda *, random: random.random(),
    "RandomFloatInRange": lambda low, high, *, random: lerp(low, high, random.random()),
    "RandomInteger RandomInteger64": lambda count, *, random: random.randrange(max(count, 1)),
    "RandomIntegerInRange RandomInteger64InRange": lambda low, high, *, random: random.randint(
        low, max(low, high)
    ),
    "RandomUnitVector": _direction,
    "RandomPointInBoundingBox": _point_in_box,
    "Array_Random": _any_item,
    "MakeRandomStream": lambda seed: Struct(InitialSeed=seed),
    "RandomFloatFromStream": _next,
    "RandomFloatInRangeFromStream": lambda *, stream, min, max: lerp(min, max, _next(stream)),
    "RandomIntegerFromStream": lambda *, stream, max: _from_stream(stream, 0, max),
    "RandomIntegerInRangeFromStream": lambda *, stream, min, max: _from_stream(
        stream, min, max - min + 1
    ),
}
