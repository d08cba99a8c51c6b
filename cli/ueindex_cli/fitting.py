"""Fits a table to a terminal. What tells its rows apart is cut last."""

import os
import re
from collections.abc import Sequence
from typing import Final

from rich.cells import cell_len, set_cell_size

_NARROWEST: Final = 8
_SAMPLE: Final = 1000
_WHOLE_WORDS: Final = re.compile(r".*[_/.: ](?=.)")


def fitted(
    lines: list[list[str]], right: Sequence[bool], room: int, gap: int, mark: str
) -> list[list[str]]:
    """Pad or cut the cells to fit the room. The last columns are dropped if they have none."""
    columns = [list(column) for column in zip(*lines, strict=True)]
    natural = [max(map(cell_len, column)) for column in columns]
    least = [n if r else min(n, _NARROWEST) for n, r in zip(natural, right, strict=True)]
    while len(columns) > 1 and sum(least[: len(columns)]) + gap * (len(columns) - 1) > room:
        columns.pop()
    room -= gap * (len(columns) - 1)
    natural, least = natural[: len(columns)], least[: len(columns)]
    # Each form of a column is shorter than the one before, and tells as much.
    forms = [
        [column] if r or sum(natural) <= room else _forms(column, columns, mark)
        for column, r in zip(columns, right, strict=False)
    ]
    telling = [max(map(cell_len, each[-1])) for each in forms]
    if sum(telling) <= room:
        widths = _widened(telling, natural, room)
    else:
        widths = _widened(list(map(min, least, telling)), telling, room)
    sized = [_sized(*each, mark) for each in zip(forms, widths, right, strict=False)]
    return [list(line) for line in zip(*sized, strict=True)]


def _forms(column: list[str], columns: list[list[str]], mark: str) -> list[list[str]]:
    """List the column whole, without a name that another repeats, and without its shared start."""
    heading, *cells = column
    nameless = [
        f"{folder}/{mark}" if folder and any(other[row] == name for other in columns) else cell
        for row, cell in enumerate(cells, 1)
        for folder, _, name in [cell.rpartition("/")]
    ]
    values = [cell.removesuffix(mark) for cell in set(nameless) if cell]
    start = os.path.commonprefix(values)  # noqa: RUF071, for text and not paths
    # One word is left even of the shortest. A sentence that stands alone is read from its start.
    found = _WHOLE_WORDS.match(start + "?" * (start not in values))
    shared = found.end() if found and (len(values) > 1 or " " not in start) else 0
    ends = [mark + cell[shared:] if cell and shared > 1 else cell for cell in nameless]
    return [column, [heading, *nameless], [heading, *ends]]


def _widened(least: list[int], most: list[int], room: int) -> list[int]:
    """Widen the columns towards `most` while there is room. The widest give way first."""
    for cap in range(min(max(most), room), 0, -1):
        widths = [max(min(high, cap), low) for low, high in zip(least, most, strict=True)]
        if sum(widths) <= room:
            return widths
    return least


def _sized(forms: list[list[str]], width: int, right: bool, mark: str) -> list[str]:
    heading, *cells = next((f for f in forms if max(map(cell_len, f)) <= width), forms[-1])
    values = list(dict.fromkeys(cells))[:_SAMPLE]
    # A path is known by its end and other text by its start, unless another cut tells more apart.
    is_path = any("/" in cell and " " not in cell for cell in forms[0][1:])
    heads = (0, width // 2, width - 1)[:: 1 if is_path else -1]
    if sum(" " in value for value in values) * 2 > len(values):
        heads = (width - 1,)  # sentences cannot be read without their middle
    head = max(heads, key=lambda head: len({_cut(value, width, head, mark) for value in values}))
    texts = [_cut(heading, width, width - 1, mark), *(_cut(c, width, head, mark) for c in cells)]
    gaps = (" " * (width - cell_len(text)) for text in texts)
    return [gap + text if right else text + gap for text, gap in zip(texts, gaps, strict=True)]


def _cut(text: str, width: int, head: int, mark: str) -> str:
    """Keeps `head` cells of its start, and fills the rest with its end."""
    if cell_len(text) <= width:
        return text
    return set_cell_size(text, head) + mark + set_cell_size(text[::-1], width - head - 1)[::-1]
