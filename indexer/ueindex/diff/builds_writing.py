"""The changes between two builds for people: as text, and as Markdown for a pull request."""

from collections.abc import Iterator
from typing import Final

import pyarrow as pa
import pyarrow.compute as pc

from ueindex.diff.markdown import COMMENT_CHARACTERS, code, fitting, table_lines
from ueindex.diff.writing import Row
from ueindex.formats import printable
from ueindex.references.origins import ELLIPSIS
from ueindex.reporter import count_of

_GROUPS: Final = {"folder": "By folder", "class": "By class", "chunk": "By chunk"}
_CHANGES: Final = {
    "added": "Added",
    "grown": "Grown",
    "removed": "Removed",
    "shrunk": "Shrunk",
    "other chunks": "In other chunks",
}
_MARKDOWN_ROWS: Final = 25
_MARKDOWN_STEPS: Final = 6
_UNITS: Final = ("B", "KiB", "MiB", "GiB", "TiB")


def _size(number: int, sign: str = "") -> str:
    power = min(max(abs(number).bit_length() - 1, 0) // 10, len(_UNITS) - 1)
    return f"{number / 1024**power:{sign},.{min(power, 1)}f} {_UNITS[power]}"


def _sections(changes: pa.Table) -> Iterator[tuple[str, pa.Table]]:
    """Yield each section with its largest changes first, whichever way they go."""
    level, change = pc.field("level"), pc.field("change")
    tests = {title: level == name for name, title in _GROUPS.items()}
    tests |= {title: (level == "package") & (change == name) for name, title in _CHANGES.items()}
    for title, test in tests.items():
        if len(rows := changes.filter(test)):
            yield title, rows.take(pc.array_sort_indices(pc.abs(rows["growth"]), "descending"))


def has_changes(changes: pa.Table) -> bool:
    return "package" in changes["level"].unique().to_pylist()


def summary(changes: pa.Table) -> str:
    if not has_changes(changes):
        return "No package changed its size or its chunks."
    (total,) = changes.slice(0, 1).to_pylist()
    packages = changes.filter(pc.field("level") == "package")
    counts = {row["values"]: row["counts"] for row in packages["change"].value_counts().to_pylist()}
    parts = (
        f"{counts[name]:,} {title.lower()}" for name, title in _CHANGES.items() if name in counts
    )
    share = f", {total['growth'] / total['old']:+.1%}" if total["old"] else ""
    return (
        f"From {_size(total['old'])} to {_size(total['new'])} ({total['growth']:+,} bytes{share}). "
        f"{count_of(len(packages), 'package')}: {', '.join(parts)}."
    )


def _chunks(row: Row) -> str:
    old, new = (", ".join(map(str, row[side] or ())) for side in ("old_chunks", "new_chunks"))
    return f"chunk {old} -> {new}" if old and new and old != new else ""


def _origin(row: Row) -> list[str] | str:
    """Return what leads to an added package, or why nothing does."""
    if row["chain"] is None:
        return "something that the registry does not record"
    return row["chain"][:-1] or "nothing: it is a root of the cook"


def as_text(changes: pa.Table) -> Iterator[str]:
    for number, (title, rows) in enumerate(_sections(changes)):
        yield from ("", title) if number else (title,)
        for row in rows.to_pylist():
            sizes = row["old"] and row["new"] and f"{_size(row['old'])} -> {_size(row['new'])}"
            notes = ", ".join(filter(None, (row["class"], sizes, _chunks(row))))
            line = f"{_size(row['growth'], '+'):>13}  {row['name']}"
            yield printable(f"{line}  ({notes})" if notes else line)
            if title == _CHANGES["added"]:
                origin = _origin(row)
                text = origin if isinstance(origin, str) else " > ".join(origin)
                yield printable(f"{'':17}pulled in by {text}")


def as_markdown(changes: pa.Table) -> Iterator[str]:
    """It fits in one comment: what is beyond that is counted, not shown."""
    yield from ("### Build changes", "", summary(changes))
    sections = list(_sections(changes))
    for title, rows in sections:
        cells = [_cells(row) for row in rows.slice(0, _MARKDOWN_ROWS).to_pylist()]
        lines = table_lines(", ".join(cells[0]), [tuple(row.values()) for row in cells])
        shown = fitting(lines, COMMENT_CHARACTERS // len(sections))
        count = "" if title in _GROUPS.values() else f": {count_of(len(rows), 'package')}"
        yield from ("", f"**{title}**{count}", "", *shown)
        if more := len(rows) - len(shown) + 2:
            yield from ("", f"And {more:,} more.")


def _cells(row: Row) -> dict[str, str]:
    cells = {row["level"].title(): code(row["name"])}
    is_package = row["level"] == "package"
    if is_package:
        cells["Class"] = code(row["class"])
    if not is_package or (row["old"] and row["new"]):
        cells |= {"Before": _size(row["old"]), "After": _size(row["new"])}
    cells["Growth"] = f"{_size(row['growth'], '+')} {_chunks(row)}".strip()
    if is_package and not row["old"]:
        steps = _origin(row)
        if len(steps) > _MARKDOWN_STEPS and isinstance(steps, list):
            steps = [steps[0], ELLIPSIS, *steps[2 - _MARKDOWN_STEPS :]]
        cells["Pulled in by"] = steps if isinstance(steps, str) else " → ".join(map(code, steps))
    return cells
