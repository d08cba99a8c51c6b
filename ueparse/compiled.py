"""Fast views of a layout, derived from its declaration so that no offset is written twice."""

import struct
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from construct import Construct, FormatField, SizeofError, Struct

from ueparse.primitives import FString, TArray, string_size

_read_int32 = struct.Struct("<i").unpack_from


def fields(layout: Struct, prefix: str = "") -> Iterator[tuple[str, Construct]]:
    """A layout's fields in file order, with nested ones named `outer_inner`."""
    for field in layout.subcons:
        if isinstance(field.subcon, Struct):
            yield from fields(field.subcon, f"{prefix}{field.name}_")
        else:
            yield prefix + field.name, field.subcon


def fixed_size(field: Construct) -> int | None:
    try:
        return int(field.sizeof())
    except SizeofError:
        return None


@cache
def offsets(layout: Struct) -> dict[str, int]:
    """Where each field starts, up to and including the first one of variable size."""
    found, at = {}, 0
    for name, field in fields(layout):
        found[name] = at
        size = fixed_size(field)
        if size is None:
            break
        at += size
    return found


@cache
def fixed_bytes(layout: Struct) -> int:
    """The size of a layout's fixed fields: for a fixed layout, its whole size."""
    return sum(fixed_size(field) or 0 for _, field in fields(layout))


@cache
def unpacker(layout: Struct, wanted: tuple[str, ...]) -> Callable[[bytes], tuple[int, ...]]:
    """Compile a function that parses `layout` and returns the `wanted` numbers.

    Neighbouring fixed fields become one `struct` call. A string or array gives its length and is
    stepped over, a field that this version lacks gives 0, and "end" gives the size parsed. The
    function raises `struct.error` where the data runs out.
    """
    lines = ["def unpack(data):", "at = 0"]
    scope: dict[str, Any] = {"skip_items": _skip_items}
    runs = list(_runs(layout, wanted))
    for number, run in enumerate(runs):
        scope[f"run{number}"] = run.packed.unpack_from
        lines.append(f"[{', '.join(run.names)}] = run{number}(data, at)")
        step = f"at += {run.packed.size}"
        if run.tail is None:
            lines.append(step)
            continue
        count = run.names[-1]
        if run.tail is FString:
            lines.append(f"{step} + ({count} if {count} >= 0 else -2 * {count})")
        elif (size := fixed_size(run.tail.item)) is not None:
            lines.append(f"{step} + {count} * {size}")
        else:
            scope[f"item{number}"] = _item_sizes(run.tail.item)
            lines += [step, f"if {count}: at = skip_items(data, at, {count}, item{number})"]
    found = {name: name for run in runs for name in run.names} | {"end": "at"}
    lines.append(f"return ({', '.join(found.get(name, '0') for name in wanted)},)")
    exec("\n    ".join(lines), scope)
    unpack: Callable[[bytes], tuple[int, ...]] = scope["unpack"]
    return unpack


class _Run(NamedTuple):
    """Fixed fields, ending with the length of the string or array that follows them."""

    packed: struct.Struct
    names: list[str]
    tail: Construct | None


def _runs(layout: Struct, wanted: Sequence[str]) -> Iterator[_Run]:
    codes, names = "<", list[str]()
    for name, field in fields(layout):
        if field is FString or isinstance(field, TArray):
            codes += "i" if field is FString else "I"
            yield _Run(struct.Struct(codes), [*names, name], field)
            codes, names = "<", []
        elif name in wanted and isinstance(field, FormatField):
            codes += field.fmtstr[1:]
            names.append(name)
        else:
            codes += f"{field.sizeof()}x"
    yield _Run(struct.Struct(codes), names, None)


def _item_sizes(item: Construct) -> list[int | None]:
    """The size of each field of an array's item; None stands for a string."""
    parts = [field for _, field in fields(item)] if isinstance(item, Struct) else [item]
    return [fixed_size(part) for part in parts]


def _skip_items(data: bytes, at: int, count: int, sizes: list[int | None]) -> int:
    for _ in range(count):
        for size in sizes:
            at += 4 + string_size(_read_int32(data, at)[0]) if size is None else size
    return at
