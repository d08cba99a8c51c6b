"""Text and names, made safe for the SQL that we generate."""

from collections.abc import Iterable, Mapping
from typing import Final

_NUL: Final = "' || chr(0) || '"


def literal(text: str) -> str:
    quoted = "'" + text.replace("'", "''") + "'"
    return f"({quoted.replace(chr(0), _NUL)})" if "\0" in text else quoted


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""').replace("\0", " ") + '"'


def is_one_of(column: str, values: Iterable[str]) -> str:
    listed = ", ".join(map(literal, values))
    return f"{column} IN ({listed})" if listed else "false"


def replaced_by(new: Mapping[str, str], text: str) -> str:
    """Return SQL that looks the expression `text` up in `new`, or else keeps it."""
    keys, values = (", ".join(map(literal, each)) for each in (new, new.values()))
    return f"coalesce([{values}][list_position([{keys}], {text})], {text})" if new else text
