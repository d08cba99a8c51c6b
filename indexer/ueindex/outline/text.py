"""An outline as text, and as plain data."""

from collections.abc import Iterable, Iterator
from typing import Any, Final

from ueindex.formats import printable
from ueindex.outline.lines import SECTION, Code, Elsewhere, Line, Minor, Values, plain
from ueindex.outline.values import CLASS, components, is_curve_key, is_summed_up, run_text, text_of

_WIDTH: Final = 100
_WIDEST_TABLE: Final = 200
_INDENT: Final = "  "


def as_text(root: Line, whole: bool = False) -> str:
    """What lies under the root stands at the margin, with blank lines between the parts."""
    rows = list(_own_rows(root, "", whole))
    for part in _shown(root.children, whole):
        rows += ["", *rows_of(part, "", whole)]
    return "\n".join(rows) + "\n"


def rows_of(line: Line, indent: str, whole: bool) -> Iterator[str]:
    yield from _own_rows(line, indent, whole)
    children = _shown(line.children, whole)
    if line.is_table and (table := _table(children, whole)):
        yield from (indent + _INDENT + row for row in table)
        return
    for at, child in enumerate(children):
        yield from [""] if at and child.aspect == "graph" and not indent else ()
        yield from rows_of(child, indent + _INDENT, whole)


def _shown(lines: list[Line], whole: bool) -> list[Line]:
    return [
        line
        for line in lines
        if (whole or not line.is_minor) and not _is_empty_section(line, whole)
    ]


def _is_empty_section(line: Line, whole: bool) -> bool:
    return line.aspect == SECTION and not (
        _members(line.values, whole) or _shown(line.children, whole)
    )


def _members(values: Values, whole: bool) -> Values:
    hidden = (Elsewhere,) if whole else (Elsewhere, Minor)
    return {key: each for key, each in values.items() if type(key) not in hidden and key != CLASS}


def _inline(value: Any, whole: bool) -> str:
    return plain(text_of(value, whole), whole)


def _own_rows(line: Line, indent: str, whole: bool) -> Iterator[str]:
    head, values = plain(line.text, whole), _members(line.values, whole)
    rows = [list(_value_rows(printable(key), each, whole)) for key, each in values.items()]
    row = "  ".join([head, *(each[0] for each in rows)])
    if all(len(each) == 1 for each in rows) and (len(row) <= _WIDTH or not values):
        yield indent + row
    else:
        yield indent + head
        yield from (indent + 2 * _INDENT + row for each in rows for row in each)


def _value_rows(key: str, value: Any, whole: bool) -> Iterator[str]:
    """An array's element has no key."""
    text, heading = _inline(value, whole), f"{key}:" if key else "-"
    if isinstance(value, str) and "\n" in value.strip():
        yield heading
        yield from (f"{_INDENT}| {printable(each)}" for each in value.split("\n"))
    elif len(text) <= _WIDTH or not _has_parts(value, whole):
        yield f"{key}={text}" if key else text
    elif isinstance(value, dict):
        members = _members(value, whole).items()
        rows = _packed((_value_rows(printable(n), each, whole) for n, each in members), "  ")
        first = plain(value.get(CLASS, ""), whole) if key or CLASS in value else next(rows, "")
        yield from (f"{heading} {first.strip()}".rstrip(), *rows)
    else:
        yield heading
        yield from _packed((_value_rows("", each, whole) for each in value), ", ")


def _packed(parts: Iterable[Iterable[str]], between: str) -> Iterator[str]:
    """Parts of one row each share a row, as far as they fit."""
    row = ""
    for first, *others in parts:
        if row and (others or len(row) + len(first) > _WIDTH):
            yield _INDENT + row
            row = ""
        if others:
            yield from (_INDENT + each for each in (first, *others))
        else:
            row += between * bool(row) + first
    yield from [_INDENT + row] if row else ()


def _has_parts(value: Any, whole: bool) -> bool:
    if isinstance(value, dict):
        return not (components(value) or "$unread" in value or is_curve_key(value))
    return isinstance(value, list) and not is_summed_up(value, whole)


def _table(lines: list[Line], whole: bool) -> list[str] | None:
    """Lay the lines out as a table, unless they would read better one by one."""
    members = [_members(line.values, whole) for line in lines]
    columns = list(dict.fromkeys(key for values in members for key in values))
    if not columns or len(columns) > _WIDEST_TABLE or any(line.children for line in lines):
        return None
    cells = [["", *map(printable, columns)]]
    for line, values in zip(lines, members, strict=True):
        row = (_inline(values[key], whole) if key in values else "" for key in columns)
        cells.append([plain(line.text, whole), *row])
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    if sum(widths) + 2 * len(widths) > _WIDEST_TABLE:
        return None
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]


def as_data(line: Line, whole: bool = False) -> dict[str, Any]:
    """Convert a line for JSON. What it lacks is left out."""
    data = {
        "text": plain(line.text, whole),
        "aspect": line.aspect,
        "name": line.name,
        "key": line.key,
        "values": _data(line.values, whole),
        "children": [as_data(child, whole) for child in _shown(line.children, whole)],
    }
    return {key: value for key, value in data.items() if value or key == "text"}


def _data(value: Any, whole: bool) -> Any:
    if isinstance(value, dict):
        members = ({CLASS: value[CLASS]} if CLASS in value else {}) | _members(value, whole)
        return {str(key): _data(each, whole) for key, each in members.items()}
    if isinstance(value, list):
        return run_text(value) if is_summed_up(value, whole) else [_data(e, whole) for e in value]
    return plain(value, whole) if isinstance(value, Code) else value
