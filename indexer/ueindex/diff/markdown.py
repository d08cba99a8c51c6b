"""The parts of a comment on a pull request."""

import re
from collections.abc import Sequence
from typing import Final

from ueindex.formats import printable

COMMENT_CHARACTERS: Final = 60_000  # GitHub takes 65,536 in a comment
_CELL_CHARACTERS: Final = 200


def code(value: str | None) -> str:
    """In a code span, text is no markup, link or mention."""
    if value is None:
        return ""
    text = printable(value[:_CELL_CHARACTERS]) + ("…" if len(value) > _CELL_CHARACTERS else "")
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    # A backslash of the text's own must not undo the escape of a bar that follows it.
    text = re.sub(r"(\\*)\|", r"\1\1\\|", text if text.strip() else f'"{text}"')
    pad = " " if "`" in text else ""
    return f"{fence}{pad}{text}{pad}{fence}"


def table_lines(header: str, rows: Sequence[tuple[str, ...]]) -> list[str]:
    names = header.split(", ")
    return [f"| {' | '.join(cells)} |" for cells in (names, ["---"] * len(names), *rows)]


def fitting(parts: list[str], room: int) -> list[str]:
    return [part for part in parts if (room := room - len(part) - 1) >= 0]
