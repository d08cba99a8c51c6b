"""Finds where a layout's fields are, with a function compiled from the layout.

Rows vary in size, so one can be found only by stepping over the one before it. That is all that
Python does for each row: NumPy reads the fields afterwards, from their positions.
"""

import re
import struct
from array import array
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, Final

import numpy as np
from construct import Array, Bytes, Construct, IfThenElse, Renamed, Struct
from numpy.typing import NDArray

from ueparse.compiled import fixed_size
from ueparse.primitives import FString, TArray
from ueparse.registry.layouts import ALIGNMENT, Align, PackedName

Positions = dict[str, NDArray[np.uint32]]
"""By a field's path, such as `assets.tags.key`: where each occurrence starts, in file order.

An array's items are at `path.item` unless they have fields. A field that its condition leaves out
is at 0.
"""

_SIBLING: Final = re.compile(r"this((?:\['_'\])*)\['(\w+)'\]")


class Overrun(Exception):
    """The data ends within this top-level field, which starts at this position."""


def locate(layout: Struct, wanted: frozenset[str], data: bytearray, size: int) -> Positions:
    """Find the positions of every top-level field, of the `wanted` ones, and of the `end`."""
    walk, paths = _compile(layout, wanted)
    found = {path: array("I") for path in paths}
    try:
        walk(data, size, *(positions.append for positions in found.values()))
    except (IndexError, OverflowError, struct.error):
        *_, last = (path for path in paths if "." not in path and found[path])
        raise Overrun(last, found[last][0]) from None
    return {path: np.frombuffer(positions, np.uint32) for path, positions in found.items()}


@cache
def _compile(layout: Struct, wanted: frozenset[str]) -> tuple[Callable[..., None], list[str]]:
    compiler = _Compiler(wanted)
    body = ["at = 0"]
    for lines in compiler.members(layout, ""):
        body += [*lines, "if at > size: raise IndexError"]
    body += compiler.mark("end")
    head = f"def walk(data, size, {', '.join(map(_marker, compiler.paths))}):"
    scope: dict[str, Any] = {
        f"read_{code}": struct.Struct(f"<{code}").unpack_from for code in "BlL"
    }
    exec("\n    ".join([head, *body]), scope)
    return scope["walk"], compiler.paths


class _Compiler:
    """Each method gives the lines that move `at` past a part of the layout."""

    def __init__(self, wanted: frozenset[str]) -> None:
        self._wanted = wanted
        self.paths: list[str] = []

    def mark(self, path: str, position: str = "at") -> list[str]:
        if "." in path and path not in self._wanted:
            return []
        if path not in self.paths:
            self.paths.append(path)
        return [f"{_marker(path)}({position})"]

    def members(self, layout: Struct, prefix: str) -> Iterator[list[str]]:
        needed = {name for _, name in _SIBLING.findall(" ".join(_expressions(layout)))}
        for member in layout.subcons:
            if member is Align:
                yield [f"at += -at % {ALIGNMENT}"]
                continue
            path, lines = prefix + member.name, []
            if member.name in needed:
                lines = [f"{_variable(path)} = read_{member.subcon.fmtstr[1]}(data, at)[0]"]
            yield lines + self._field(member.subcon, path, prefix)

    def _field(self, field: Construct, path: str, scope: str) -> list[str]:
        if isinstance(field, IfThenElse):
            present = self._field(field.thensubcon, path, scope)
            absent = self.mark(path, "0")
            lines = [f"if {_code(field.condfunc, scope)}:", *_indented(present)]
            return [*lines, "else:", *_indented(absent)] if absent else lines
        return self.mark(path) + self._step(field, path, scope)

    def _step(self, field: Construct, path: str, scope: str) -> list[str]:
        if field is PackedName:  # most of what is stepped over, so one byte decides
            return ["at += 4 if data[at + 3] < 128 else 8"]
        if field is FString:
            return ["n = read_l(data, at)[0]", "at += 4 + (n if n >= 0 else -2 * n)"]
        if isinstance(field, Struct) and self._skippable_size(field, path) is None:
            return [line for lines in self.members(field, f"{path}.") for line in lines]
        if isinstance(field, TArray):
            return ["n = read_L(data, at)[0]", "at += 4", *self._items("n", field.item, path)]
        if isinstance(field, Array):
            return self._items(_code(field.count, scope), field.subcon, path)
        return [
            f"at += {_code(field.length, scope) if isinstance(field, Bytes) else field.sizeof()}"
        ]

    def _skippable_size(self, field: Construct, path: str) -> int | None:
        has_wanted_parts = any(wanted.startswith(f"{path}.") for wanted in self._wanted)
        return None if has_wanted_parts else fixed_size(field)

    def _items(self, count: str, item: Construct, path: str) -> list[str]:
        if (size := self._skippable_size(item, path)) is not None:
            return [f"at += {count} * {size}"]
        step = self.mark(f"{path}.item") + self._step(item, path, "")
        return [
            f"if {count}:",
            f"    if {count} > size - at: raise IndexError",
            f"    for _ in range({count}):",
            *_indented(_indented(step)),
        ]


def _expressions(field: Construct) -> Iterator[str]:
    """Yield the counts and conditions within a layout."""
    if field is PackedName:
        return
    if isinstance(field, Struct):
        for member in field.subcons:
            yield from _expressions(member)
    elif isinstance(field, Renamed):
        yield from _expressions(field.subcon)
    elif isinstance(field, IfThenElse):
        yield repr(field.condfunc)
        yield from _expressions(field.thensubcon)
    elif isinstance(field, Array | Bytes):
        yield repr(field.count if isinstance(field, Array) else field.length)


def _code(expression: object, scope: str) -> str:
    """construct prints an expression as Python, in which `this['_']` is the outer struct."""

    def variable(found: re.Match[str]) -> str:
        outer = scope.split(".")[: -1 - found[1].count("_")]
        return _variable(".".join([*outer, found[2]]))

    return _SIBLING.sub(variable, repr(expression))


def _variable(path: str) -> str:
    return "value_" + path.replace(".", "__")


def _marker(path: str) -> str:
    return "mark_" + path.replace(".", "__")


def _indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]
