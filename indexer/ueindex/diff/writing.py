"""A table of changes for people, as text."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, Final, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ueindex.diff.alignment import LONGEST_LINE, LONGEST_VALUE, cut
from ueindex.diff.changes import MARKS, NOISE, NOT_COMPARABLE, SUBJECTS
from ueindex.diff.packages import REARRANGED, SAVED_AGAIN, UNEXPLAINED
from ueindex.formats import printable
from ueindex.reporter import count_of

Row = dict[str, Any]

_CHANGES: Final = ("added", "removed", "moved", "changed", NOT_COMPARABLE)
_MOST_LINES: Final = {"changed": 80, "added": 16, "removed": 6}
"""This limits the lines of one graph."""


class Asset(NamedTuple):
    head: Row
    sizes: tuple[int, int] | None
    details: list[Row]

    @property
    def name(self) -> str:
        head = self.head
        return (
            f"{head['map']}: {head['label']}" if head["map"] and head["label"] else head["package"]
        )

    @property
    def former(self) -> str | None:
        """Its old name, if it has moved."""
        old: str | None = self.head["old"]
        return old if self.head["new"] not in (None, old) else None

    @property
    def growth(self) -> int:
        return self.sizes[1] - self.sizes[0] if self.sizes else 0

    @property
    def verdict(self) -> str | None:
        """Return what to say of a package in which nobody's work is seen to differ."""
        said = self.head["text"]
        return f"{said.capitalize()}." if said in (SAVED_AGAIN, REARRANGED, UNEXPLAINED) else None


def doubt_of(changes: pa.Table) -> str | None:
    """Return why there may be more changes than are listed."""
    last = changes.slice(max(len(changes) - 1, 0)).to_pylist()
    return next((row["new"] for row in last if row["package"] is None), None)


def assets_of(changes: pa.Table) -> list[Asset]:
    return assets_in(row for row in changes.to_pylist() if row["package"] is not None)


def assets_in(rows: Iterable[Row]) -> list[Asset]:
    assets = []
    for _, group in groupby(rows, lambda row: (row["package"], row["change"])):
        head, *rest = group
        sizes = [(int(r["old"] or 0), int(r["new"] or 0)) for r in rest if r["aspect"] == "size"]
        details = [row for row in rest if row["aspect"] != "size" and not row["implied"]]
        assets.append(Asset(head, sizes[0] if sizes else None, details))
    return assets


def summary(assets: list[Asset], doubt: str | None = None) -> str:
    if not assets:
        return "Cannot tell whether anything changed." if doubt else "No package changed."
    counts = Counter(asset.head["change"] for asset in assets)
    parts = ", ".join(f"{counts[change]:,} {change}" for change in _CHANGES if counts[change])
    growth = sum(asset.growth for asset in assets)
    return f"{count_of(len(assets), 'package')}: {parts}. Size: {growth:+,} bytes."


def subject_of(row: Row) -> str:
    """Return the object and key, without the asset's own name."""
    is_own = row["key"] and row["object"] == row["name"]
    return cut(
        LONGEST_LINE, ": ".join(filter(None, (None if is_own else row["object"], row["key"])))
    )[0]


def as_text(assets: list[Asset], doubt: str | None = None) -> Iterator[str]:
    for asset in assets:
        notes = (
            asset.head["class"],
            asset.former and f"from {asset.former}",
            asset.sizes and f"{asset.growth:+,} bytes",
        )
        said = ", ".join(filter(None, notes))
        yield printable(f"{asset.head['change']} {asset.name}" + (said and f"  ({said})"))
        yield from [f"    {asset.verdict}"] if asset.verdict else ()
        yield from map(printable, detail_lines(asset.details))
    if doubt:
        yield f"not comparable: {doubt}"


def detail_lines(details: list[Row]) -> Iterator[str]:
    """What changed in an actor, a widget or a material node is listed under it."""
    heading = ""
    for row in details:
        overlap = f"  [{row['overlap']}]" if row.get("overlap") else ""
        is_part = heading and f"{row['object']}.".startswith(f"{heading}.")
        if is_part and row["aspect"] in ("property", "component", "object"):
            part = row["object"].removeprefix(heading).removeprefix(".")
            aspect = "" if row["aspect"] == "property" else row["aspect"]
            yield f"      {_text_of(row | {'aspect': aspect, 'object': part})}{overlap}"
        else:
            heading = row["object"] if row["aspect"] in SUBJECTS else ""
            yield f"  {_text_of(row)}{overlap}"
            yield from (f"      {line}" for line in hunk_of(row))


def hunk_of(row: Row) -> list[str]:
    lines, most = (row["text"] or "").splitlines(), _MOST_LINES.get(row["edit"], 0)
    more = [f"  ... and {count_of(len(lines) - most, 'more line')}"] * (len(lines) > most)
    return lines[:most] + more


def file_rows(changes: pa.Table) -> Iterator[tuple[str, str, str, str]]:
    """Yield the change, the file, the asset and the summary of each file."""
    for head in changes.filter(pc.equal(changes["aspect"], "package")).to_pylist():
        what = head["class"] or ""
        if head["map"]:
            what = f"{head['label'] or head['name']} ({what}) in {head['map']}"
        notes = [f"from {head['old']}" if head["change"] == "moved" else "", head["text"]]
        yield head["change"], head["file"] or head["package"], what, ", ".join(filter(None, notes))


def files_as_text(changes: pa.Table) -> Iterator[str]:
    for change, file, what, said in file_rows(changes):
        about = ": ".join(filter(None, (what, *cut(LONGEST_LINE, said))))
        yield printable(f"{change} {file}  {about}").rstrip()
    if doubt := doubt_of(changes):
        yield f"not comparable: {doubt}"


def _text_of(row: Row) -> str:
    if row["aspect"] == "status":
        return "! " + " ".join(
            f"The {side} file: {row[side]}" for side in ("old", "new") if row[side]
        )
    if row["edit"] == "moved":
        old, new = (row[side] or "default" for side in ("old", "new"))
        return f"~ {row['aspect']} {row['object']} moved: {row['key']} {old} -> {new}"
    sides = [value or '""' for value in (row["old"], row["new"]) if value is not None]
    values = " -> ".join(cut(LONGEST_LINE if row["aspect"] == NOISE else LONGEST_VALUE, *sides))
    title = " ".join(filter(None, (MARKS.get(row["edit"], "~"), row["aspect"], subject_of(row))))
    return f"{title} = {values}" if values and row["aspect"] != "name" else title
