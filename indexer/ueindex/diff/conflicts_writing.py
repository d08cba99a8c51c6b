"""A table of conflicts for people."""

from collections.abc import Iterator
from itertools import groupby
from typing import Final

import pyarrow as pa

from ueindex.diff.changes import NOISE, NOT_COMPARABLE
from ueindex.diff.conflicts import REDO, TAKE
from ueindex.diff.three_way import BOTH, SIDES
from ueindex.diff.writing import Asset, Row, assets_in, detail_lines
from ueindex.formats import printable
from ueindex.reporter import count_of

_LEFT_OUT: Final = ("engine", NOISE)


def _conflicts(changes: pa.Table) -> Iterator[list[Asset]]:
    for _, rows in groupby(changes.to_pylist(), lambda row: row["file"]):
        yield [assets_in(side)[0] for _, side in groupby(rows, lambda row: row["side"])]


def unread(changes: pa.Table) -> list[str]:
    """Return the packages on which there is no advice, for lack of a version."""
    return [s[0].name for s in _conflicts(changes) if not any(each.head["advice"] for each in s)]


def summary(changes: pa.Table) -> str:
    if not (count := sum(1 for _ in _conflicts(changes))):
        return "No package has a conflict."
    settled = changes["advice"].to_pylist().count(TAKE)
    return f"{count_of(count, 'conflict')}: {settled:,} in which one side holds all."


def as_text(changes: pa.Table) -> Iterator[str]:
    for number, sides in enumerate(_conflicts(changes)):
        kind = next(filter(None, (side.head["class"] for side in sides)), None)
        name = next((side for side in sides if side.head["label"]), sides[0]).name
        yield from [""] * bool(number)
        yield printable(f"conflict {name}" + f"  ({kind})" * bool(kind))
        for side in sides:
            origin = f" ({side.head['origin']})" * bool(side.head["origin"])
            yield printable(f"  {side.head['side']}{origin}: {side.head['change']}")
            yield from _lines(side, side.details)
        yield from _advice(sides)


def _lines(side: Asset, details: list[Row]) -> Iterator[str]:
    yield from [f"    {side.verdict}"] if side.verdict else ()
    shown = [row for row in details if row["aspect"] not in _LEFT_OUT]
    yield from (printable(f"  {line}") for line in detail_lines(shown))


def _advice(sides: list[Asset]) -> Iterator[str]:
    for side, other in zip(sides, reversed(SIDES), strict=True):
        own, command = side.head["side"], side.head["command"]
        if side.head["advice"] == TAKE:
            yield f"  {own.capitalize()} holds all that {other} did." + " To take it:" * bool(
                command
            )
            yield from (printable(f"    {line}") for line in (command or "").split("\n") if line)
        elif side.head["advice"] == REDO:
            yield "  Neither side is known to hold all that the other did."
            left = [row | {"overlap": None} for row in side.details if row["overlap"] != BOTH]
            if lines := list(_lines(side, left)):
                yield f"  The smaller side is {own}. Its edits, to redo by hand:"
                yield from lines
    if not any(side.head["advice"] for side in sides):
        yield f"  There is no advice, since a version is {NOT_COMPARABLE}."
