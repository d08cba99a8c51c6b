"""A tool's result as one page of compact text, in which user names are masked."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Final, NamedTuple

from ueindex.formats import cell_text, printable, printable_lines, rows
from ueindex.reporter import count_of
from ueindex.user_names import Mask

if TYPE_CHECKING:
    import pyarrow as pa

MOST_CHARACTERS: Final = 20_000
_FOR_NOTES: Final = 4000
_FOR_THE_COUNT: Final = 300
_LONGEST_LINE: Final = 5000
_LONGEST_CELL: Final = 2000
_ROWS_AT_ONCE: Final = 200


class Answer(NamedTuple):
    body: "pa.Table | str"
    advice: str = ""
    """How to ask for less, if it does not fit."""
    verdict: str = ""
    """What it all comes to. Every page has it."""
    limit: int | None = None


def page(answer: Answer, offset: int, notices: Sequence[str], mask: Mask) -> str:
    """Return as many rows or lines as fit, from `offset` on."""
    lines: Iterator[str]
    if isinstance(answer.body, str):
        folded = [part for line in answer.body.splitlines() for part in _folded(line, mask)]
        heading, lines, total, unit = [], iter(folded[offset:]), len(folded), "line"
    else:
        table, total, unit = answer.body, len(answer.body), "row"
        heading = [_row(table.column_names, mask)]
        lines = _rows(table.slice(min(offset, total), answer.limit), mask)
    notes = _notes(answer.verdict, notices, mask)
    room = MOST_CHARACTERS - _FOR_THE_COUNT - sum(len(each) + 1 for each in (*heading, *notes))
    shown = []
    for line in lines:
        if (room := room - len(line) - 1) < 0:
            break
        shown.append(line)
    count, end = count_of(total, unit), offset + len(shown)
    if end < total:
        count = (
            f"This is {len(shown):,} of {count}, and {total - end:,} more follow. "
            f"For those, call again with offset={end}. {answer.advice}"
        ).strip()
    elif offset:
        count = f"This is the last {len(shown):,} of {count}."
    counted = [f"[{count}]"] if heading or len(shown) < total else []
    return "\n".join([*heading, *shown, *counted, *notes])


def failure(problem: str, notices: Sequence[str], mask: Mask | None) -> str:
    mask = mask or Mask()
    text = _masked(problem, mask)
    if len(text) > 2 * _FOR_NOTES:  # the remedy comes last
        text = f"{_cut(text[:-_FOR_NOTES], _FOR_NOTES)} {text[-_FOR_NOTES:]}"
    return "\n".join([text, *_notes("", notices, mask)])


def _notes(verdict: str, notices: Sequence[str], mask: Mask) -> list[str]:
    notes = list(filter(None, [verdict, *(f"Notice: {text}" for text in dict.fromkeys(notices))]))
    notes = [_masked(note, mask) for note in notes]
    if sum(map(len, notes)) > _FOR_NOTES:  # each is shortened, so that none is lost
        notes = [_cut(note, max(_FOR_NOTES // len(notes), 150)) for note in notes]
    return [_cut("\n".join(notes), 2 * _FOR_NOTES)] if notes else []


def _masked(text: str, mask: Mask) -> str:
    lines = "\n".join(map(mask.text, text.split("\n")))
    return printable_lines(lines).encode(errors="backslashreplace").decode()


def _folded(line: str, mask: Mask) -> list[str]:
    line = _masked(line, mask)
    return [line[at : at + _LONGEST_LINE] for at in range(0, len(line) or 1, _LONGEST_LINE)]


def _rows(table: "pa.Table", mask: Mask) -> Iterator[str]:
    for batch in range(0, len(table), _ROWS_AT_ONCE):
        yield from (_row(row, mask) for row in rows(table.slice(batch, _ROWS_AT_ONCE)))


def _row(values: Sequence[object], mask: Mask) -> str:
    cells = ("NULL" if v is None else printable(cell_text(mask.value(v))) for v in values)
    remedy = "; in sql, substr gives a part"
    line = "\t".join(_cut(cell, _LONGEST_CELL, remedy) for cell in cells)
    return _cut(line, _LONGEST_LINE, "; ask for fewer columns")


def _cut(text: str, most: int, remedy: str = "") -> str:
    return (
        text
        if len(text) <= most
        else f"{text[:most]}[{len(text) - most:,} more characters{remedy}]"
    )
