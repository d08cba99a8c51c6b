"""Results as text or Parquet. Whatever a cell holds, it stays text."""

import csv
import json
import math
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import chain, islice, repeat, starmap
from json.encoder import encode_basestring_ascii
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final, TextIO

from ueindex.errors import QueryError
from ueindex.files import check_output, replacing, writing_output

if TYPE_CHECKING:
    import pyarrow as pa

Convert = Callable[[Any], str]

_BATCH: Final = 10_000
_JOINED: Final = 2000
_UNESCAPED: Final = bytes(range(32, 127)).translate(None, b'"\\')
_FOR_EXCEL: Final = "utf-8-sig"
"""It needs the byte-order mark to read a CSV as UTF-8."""
_FORMULA: Final = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r]")
_NUMBER: Final = re.compile(r"-\d+(\.\d+)?")
_CONTROL: Final = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028\u2029"
    r"\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]"  # these turn the direction of what follows
)
_CONTROL_BUT_LAYOUT: Final = re.compile(rf"(?![\t\n]|\r\n){_CONTROL.pattern}")


def rows(table: "pa.Table", *converters: Convert) -> Iterator[tuple[Any, ...]]:
    """Yield the rows, each column passed through its converter if there are any."""
    for batch in table.to_batches(_BATCH):
        yield from zip(*map(_cells, batch.columns, converters or repeat(None)), strict=True)


def _cells(column: "pa.Array", convert: Convert | None) -> Iterable[Any]:
    if column.null_count == len(column):
        return repeat(convert and convert(None), len(column))
    if hasattr(column, "dictionary"):  # each value that is used is converted once
        used = column.indices.dictionary_encode("encode")
        cells = list(_cells(column.dictionary.take(used.dictionary), convert))
        return map(cells.__getitem__, used.indices.to_numpy().tolist())
    return map(convert, _values(column)) if convert else _values(column)


def _values(column: "pa.Array") -> list[Any]:
    values: list[Any]
    try:
        values = column.to_pylist()
    except (ValueError, OverflowError):  # a time that Python cannot hold
        values = column.cast("string").to_pylist()
    return values


def cell_text(value: object) -> str:
    """Format one value as people read it. A size is `2048x2048`."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, dict) and list(value) == ["x", "y", "z"]:
        return "x".join(str(side) for side in value.values() if side is not None)
    if isinstance(value, bool | dict | list):
        return json.dumps(value, default=str, ensure_ascii=False)
    return str(value)


def printable(text: str) -> str:
    """Escape text so that it stays on one line, and cannot steer a terminal or mislead."""
    return _CONTROL.sub(_escape, text)


def printable_lines(text: str) -> str:
    """Escape text as `printable` does, but keep its lines and tabs."""
    return _CONTROL_BUT_LAYOUT.sub(_escape, text)


def _escape(found: re.Match[str]) -> str:
    return found[0].encode("unicode_escape").decode()


def write_csv(table: "pa.Table", out: TextIO) -> None:
    # A file is for a spreadsheet. In a pipe, a carriage return would end up in the last column.
    writer = csv.writer(out, lineterminator="\r\n" if out.encoding == _FOR_EXCEL else "\n")
    writer.writerow(map(_csv_cell, table.column_names))
    writer.writerows(rows(table, *[_csv_cell] * table.num_columns))


def _csv_cell(value: object) -> str:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    text = cell_text(value)
    is_risky = isinstance(value, str) and _FORMULA.match(text) and not _NUMBER.fullmatch(text)
    return printable_lines(f"'{text}" if is_risky else text)


def write_jsonl(table: "pa.Table", out: TextIO) -> None:
    out.writelines(_objects(table, "{", "}\n"))


def write_json(table: "pa.Table", out: TextIO) -> None:
    objects = _objects(table, ",\n{", "}")
    out.write("[" + next(objects, "").removeprefix(","))
    out.writelines(objects)
    out.write("\n]\n" if len(table) else "]\n")


def _objects(table: "pa.Table", opening: str, closing: str) -> Iterator[str]:
    """Yield the rows as JSON, many at a time."""

    def member(number: int, name: str) -> Convert:
        start = f"{', ' if number else opening}{to_json(name)}: "
        end = closing if number == table.num_columns - 1 else ""
        return lambda value: f"{start}{_json_cell(value)}{end}"

    converters = list(starmap(member, enumerate(_distinct(table.column_names))))
    if any(hasattr(kind, "index_type") for kind in table.schema.types):
        for batch in table.to_batches():
            yield from _joined(batch, converters)
    else:
        members = rows(table, *converters)
        while text := "".join(chain.from_iterable(islice(members, _JOINED))):
            yield text


def _joined(batch: "pa.RecordBatch", converters: list[Convert]) -> Iterator[str]:
    """Where columns are dictionary-encoded, Arrow can put the rows together without Python."""
    import pyarrow.compute as pc

    members = list(map(_members, batch.columns, converters))
    for start in range(0, len(batch), _JOINED):
        parts = [texts_from(start) for texts_from in members]
        objects = pc.binary_join_element_wise(*parts, "")
        size = pc.sum(pc.binary_length(objects)).as_py()
        yield str(objects.buffers()[2][:size], "ascii")


def _members(column: "pa.Array", convert: Convert) -> Callable[[int], "pa.Array"]:
    """Return a function that gives this column's JSON for the rows from some start on."""
    import pyarrow as pa
    import pyarrow.compute as pc

    if column.null_count == len(column):
        nulls = pa.repeat(convert(None), _JOINED)
        return lambda start: nulls[: len(column) - start]
    if not hasattr(column, "dictionary"):
        return lambda start: pa.array(_cells(column.slice(start, _JOINED), convert))
    values = column.dictionary
    if values.type != pa.string() or values.buffers()[2].to_pybytes().translate(None, _UNESCAPED):
        texts = pa.array(_cells(values, convert))
    else:
        before, after = convert("\0").rsplit("\\u0000", 1)
        texts = pc.binary_join_element_wise(before, values, after, "")
    return lambda start: texts.take(column.indices.slice(start, _JOINED)).fill_null(convert(None))


def _json_cell(value: object) -> str:
    """`json.dumps` takes longer to start than to write one plain value."""
    if isinstance(value, str):
        return encode_basestring_ascii(value)
    if value is None or isinstance(value, bool):
        return "null" if value is None else "true" if value else "false"
    is_plain = isinstance(value, int) or (isinstance(value, float) and math.isfinite(value))
    return repr(value) if is_plain else to_json(value)


def to_json(value: object, indent: int | None = None) -> str:
    try:
        return json.dumps(value, default=_other, allow_nan=False, indent=indent)
    except ValueError:
        return json.dumps(_finite(value), default=_other, indent=indent)


def _other(value: Any) -> object:
    """Dates become text. Decimals, which is what DuckDB's sums are, stay numbers."""
    if hasattr(value, "as_integer_ratio"):
        return int(value) if value == int(value) else float(value)
    return str(value)


def _finite(value: object) -> object:
    """JSON has no NaN or infinity, so they become text."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _distinct(names: list[str]) -> list[str]:
    seen: list[str] = []
    for name in names:
        spellings = (f"{name}_{number}" if number else name for number in range(len(names) + 1))
        seen.append(next(spelling for spelling in spellings if spelling not in seen))
    return seen


WRITERS: Final[dict[str, Callable[["pa.Table", TextIO], None]]] = {
    "json": write_json,
    "jsonl": write_jsonl,
    "csv": write_csv,
}

Destination = str | os.PathLike[str] | TextIO
"""A file, or a stream that is open."""


def writer(kind: str) -> Callable[["pa.Table", TextIO], None]:
    if kind not in WRITERS:
        raise QueryError(f"There is no format named {kind}. Use one such as {', '.join(WRITERS)}.")
    return WRITERS[kind]


def opened(to: Destination, kind: str) -> AbstractContextManager[TextIO]:
    if isinstance(to, str | os.PathLike):
        return saving_text(Path(to), kind, make_folder=kind != "svg")
    return nullcontext(to)


def save(table: "pa.Table", file: str | os.PathLike[str]) -> None:
    """Write a result, whole or not at all, in the format that the file's suffix names."""
    path = Path(file)
    kind = path.suffix.lower()[1:]
    if kind not in ("parquet", *WRITERS):
        raise QueryError(f"{path}: Unknown format. Use .parquet, .{', .'.join(WRITERS)}.")
    if kind == "parquet":
        import pyarrow.parquet as pq

        check_output(path)
        with replacing(path) as draft:
            unique = table.rename_columns(_distinct(table.column_names))
            pq.write_table(unique, draft, compression="zstd")
    else:
        with saving_text(path, kind) as out:
            WRITERS[kind](table, out)


def saving_text(
    file: Path, kind: str, *, make_folder: bool = False
) -> AbstractContextManager[TextIO]:
    return writing_output(file, _FOR_EXCEL if kind == "csv" else "utf-8", make_folder=make_folder)
