"""A table of changes as Markdown that fits in one comment on a pull request."""

from collections.abc import Iterator
from html import escape
from typing import Final

import pyarrow as pa

from ueindex.diff.alignment import LONGEST_VALUE, cut
from ueindex.diff.changes import NOT_COMPARABLE
from ueindex.diff.markdown import COMMENT_CHARACTERS, code, fitting, table_lines
from ueindex.diff.writing import Asset, Row, doubt_of, file_rows, hunk_of, subject_of, summary
from ueindex.formats import printable
from ueindex.reporter import count_of

_ROWS_PER_ASSET: Final = 50


def files_as_markdown(changes: pa.Table) -> Iterator[str]:
    rows = [(change, *(code(c or None) for c in cells)) for change, *cells in file_rows(changes)]
    lines = table_lines("Change, File, Asset, What", rows)
    yield from (shown := fitting(lines, COMMENT_CHARACTERS))
    if more := len(lines) - len(shown):
        yield from ("", f"And {count_of(more, 'more file')}.")
    if doubt := doubt_of(changes):
        yield f"not comparable: {doubt}"


def as_markdown(assets: list[Asset], doubt: str | None = None) -> Iterator[str]:
    """It fits in one comment: what is beyond that is counted, not shown."""
    yield from ("### Content changes", "", summary(assets, doubt))
    if doubt:
        yield from ("", f"**Not comparable:** {doubt}")
    if not assets:
        return
    assets = sorted(assets, key=lambda asset: asset.head["change"] != NOT_COMPARABLE)
    overview = [
        (
            asset.head["change"],
            code(asset.name) + (f" from {code(asset.former)}" if asset.former else ""),
            code(asset.head["class"]),
            f"{asset.growth:+,}" if asset.sizes else "",
        )
        for asset in assets
    ]
    lines = table_lines("Change, Asset, Class, Bytes", overview)
    shown = fitting(lines, COMMENT_CHARACTERS // 2)
    yield from ("", *shown)
    if len(shown) < len(lines):
        yield from ("", f"And {count_of(len(lines) - len(shown), 'more package')}.")
    sections = [_section(asset) for asset in assets if asset.details or asset.verdict]
    details = fitting(sections, COMMENT_CHARACTERS - sum(len(line) + 1 for line in shown))
    yield from details
    if left := len(sections) - len(details):
        yield from ("", f"No room for the details of {count_of(left, 'more package')}.")


def _cells(row: Row) -> list[str | None]:
    sides = [row["old"], row["new"]]
    return sides if None in sides else [*cut(LONGEST_VALUE, *sides)]


def _section(asset: Asset) -> str:
    rows = [
        (
            f"{row['aspect']} {row['edit']}",
            *map(code, (subject_of(row) or None, *_cells(row))),
        )
        for row in asset.details[:_ROWS_PER_ASSET]
    ]
    body = [asset.verdict, ""] if asset.verdict else []
    body += table_lines("Change, What, Before, After", rows) if rows else []
    hunks = [
        [f"@@ {subject_of(row)}", *hunk_of(row)]
        for row in asset.details[:_ROWS_PER_ASSET]
        if row["text"]
    ]
    if lines := fitting(
        [printable(line) for hunk in hunks for line in hunk], COMMENT_CHARACTERS // 8
    ):
        body += ["", "```diff", *lines, "```"]
    if (more := len(asset.details) - len(rows)) > 0:
        body += ["", f"And {count_of(more, 'more change')}."]
    title = f"<code>{escape(printable(asset.name))}</code>"
    return "\n".join(["", f"<details><summary>{title}</summary>", "", *body, "", "</details>"])
