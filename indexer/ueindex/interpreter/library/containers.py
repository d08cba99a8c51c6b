"""Arrays, sets and maps."""

from collections.abc import Callable
from typing import Final

from ueindex.interpreter.library.numbers import Table
from ueindex.interpreter.values import (
    LARGEST_VALUE,
    EngineWarning,
    Map,
    Set,
    TooLarge,
    Value,
    key_of,
)

Zero = Callable[[], Value]


def checked(array: list[Value], index: int, spare: int = 0) -> int:
    if not 0 <= index < len(array) + spare:
        raise EngineWarning(f"Index {index} is outside an array of length {len(array)}.")
    return index


def _find(array: list[Value], item: Value) -> int:
    wanted = key_of(item)
    return next((at for at, each in enumerate(array) if key_of(each) == wanted), -1)


def _add(array: list[Value], item: Value) -> int:
    array.append(item)
    return len(array) - 1


def _remove(array: list[Value], index: int) -> None:
    del array[checked(array, index)]


def _remove_item(array: list[Value], item: Value) -> bool:
    before, unwanted = len(array), key_of(item)
    array[:] = [each for each in array if key_of(each) != unwanted]
    return len(array) < before


def _resize(array: list[Value], size: int, *, zero: Zero) -> None:
    if size < 0:
        raise EngineWarning(f"An array cannot be resized to {size}.")
    if size > LARGEST_VALUE:
        raise TooLarge
    array[size:] = [zero() for _ in range(size - len(array))]


def _set(array: list[Value], index: int, item: Value, grows: bool, *, zero: Zero) -> None:
    if index >= len(array) and grows:
        _resize(array, index + 1, zero=zero)
    array[checked(array, index)] = item


def _swap(array: list[Value], a: int, b: int) -> None:
    array[a], array[b] = array[checked(array, b)], array[checked(array, a)]


def _extreme(pick: Callable[..., Value]) -> Callable[[list[Value]], tuple[int, Value]]:
    return lambda array: (array.index(pick(array)), pick(array)) if array else (-1, 0)


def set_of(items: list[Value]) -> Set:
    return Set({key_of(item): item for item in items})


def map_of(keys: list[Value], values: list[Value]) -> Map:
    return Map({key_of(pair[0]): pair for pair in zip(keys, values, strict=True)})


def _discard(container: Set | Map, key: Value) -> bool:
    before = len(container)
    container.pop(key_of(key), None)
    return len(container) < before


def _discard_all(container: Set, items: list[Value]) -> None:
    for item in items:
        _discard(container, item)


def _look_up(map_: Map, key: Value, *, zero: Zero) -> tuple[Value, bool]:
    pair = map_.get(key_of(key))
    return (pair[1], True) if pair else (zero(), False)


CHANGING: Final[Table] = {
    "Array_Add": _add,
    "Array_AddUnique": lambda array, item: _add(array, item) if _find(array, item) < 0 else -1,
    "Array_Append": lambda array, more: array.extend(more),
    "Array_Insert": lambda array, item, index: array.insert(checked(array, index, 1), item),
    "Array_Remove": _remove,
    "Array_RemoveItem": _remove_item,
    "Array_Resize": _resize,
    "Array_Reverse": lambda array: array.reverse(),
    "Array_Set": _set,
    "Array_Swap": _swap,
    "Array_Clear Set_Clear Map_Clear": lambda container: container.clear(),
    "Set_Add": lambda container, item: container.update(set_of([item])),
    "Set_AddItems": lambda container, items: container.update(set_of(items)),
    "Set_Remove Map_Remove": _discard,
    "Set_RemoveItems": _discard_all,
    "Map_Add": lambda container, key, value: container.update(map_of([key], [value])),
}
FUNCTIONS: Final[Table] = {
    "Array_Length Set_Length Map_Length": len,
    "Array_IsEmpty Set_IsEmpty Map_IsEmpty": lambda container: not container,
    "Array_IsNotEmpty Set_IsNotEmpty Map_IsNotEmpty": lambda container: bool(container),
    "Array_LastIndex": lambda array: len(array) - 1,
    "Array_IsValidIndex": lambda array, index: 0 <= index < len(array),
    "Array_Get": lambda array, index: array[checked(array, index)],
    "Array_Find": _find,
    "Array_Contains": lambda array, item: _find(array, item) >= 0,
    "Array_Identical": lambda a, b: key_of(a) == key_of(b),
    "MaxOfIntArray MaxOfFloatArray MaxOfByteArray": _extreme(max),
    "MinOfIntArray MinOfFloatArray MinOfByteArray": _extreme(min),
    "Set_Contains Map_Contains": lambda container, key: key_of(key) in container,
    "Set_ToArray": lambda container: list(container.values()),
    "Set_Union": lambda a, b: Set(a | b),
    "Set_Intersection": lambda a, b: Set({key: item for key, item in a.items() if key in b}),
    "Set_Difference": lambda a, b: Set({key: item for key, item in a.items() if key not in b}),
    "Map_Find": _look_up,
    "Map_Keys": lambda container: [key for key, _ in container.values()],
    "Map_Values": lambda container: [value for _, value in container.values()],
}
QUICK: Final = frozenset(
    ("add", "set", "get", "swap", "length", "lastindex", "isvalidindex", "isempty", "isnotempty")
)
"""A function whose name ends so takes no longer for a larger array."""
