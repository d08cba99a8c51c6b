"""The result of `refs` as an indented tree."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Final

from ueindex.formats import printable

if TYPE_CHECKING:
    import pyarrow as pa

Row = dict[str, Any]
_DEEPEST_INDENT: Final = 30  # beyond it a number stands in, or a long chain would be quadratic


def tree_lines(subject: str, table: "pa.Table", *, reverse: bool) -> Iterator[str]:
    """`table` has a row for each parent. What lies below a package is shown only once."""
    reverse |= subject.lower().startswith("/script/")  # a C++ class has only its users
    children: dict[str, list[Row]] = defaultdict(list)
    for row in table.to_pylist():
        children[row["parent"]].append(row)
    yield printable(subject)
    pending = [(1, row) for row in reversed(_below(subject, children, reverse))]
    while pending:
        level, row = pending.pop()
        deep = f"[{level}] " if level > _DEEPEST_INDENT else ""
        has_more = row["repeated"] and row["package"] in children
        yield printable("  " * min(level, _DEEPEST_INDENT) + deep + _line(row, has_more))
        below = row.get("actors", [])
        if not row["repeated"]:
            below = below + _below(row["package"], children, reverse, is_grouped="grouped" in row)
        pending += ((level + 1, child) for child in reversed(below))


def _below(
    package: str, children: dict[str, list[Row]], reverse: bool, is_grouped: bool = False
) -> list[Row]:
    rows = children.get(package, [])
    if is_grouped:
        rows = [row for row in rows if row["kind"] != "external"]
    if not reverse:
        return rows
    groups: dict[str, Row] = {}
    for row in rows:
        if not row["map"]:
            groups.setdefault(row["package"].lower(), {}).update(row)
            continue
        group = groups.setdefault(row["map"].lower(), {})
        group.setdefault("actors", []).append({**row, "grouped": True})
        leads_to_map = not row["repeated"] and any(
            each["kind"] == "external" and not each["repeated"]
            for each in children.get(row["package"], ())
        )
        if "package" not in group:
            group.update(package=row["map"], repeated=True)
        if leads_to_map:
            group["repeated"] = False
    return list(groups.values())


def _line(row: Row, has_more: bool) -> str:
    if "kind" not in row:
        return f"{row['package']}  (map)"
    notes = [
        row["class"],
        row["kind"] if row["kind"] != "name" else None,
        None if row["in_game"] else "editor only",
        row["via"] and f"via {row['via']}",
        None if row["status"] == "ok" else row["status"],
        "expanded elsewhere" if has_more else None,
    ]
    has_map_above = row["kind"] == "external" or "grouped" in row
    name = (row["map"] and has_map_above and row["label"]) or row["package"]
    return f"{name}  ({', '.join(filter(None, notes))})"
