"""Text and names, made safe for the SQL that we generate."""

from typing import Final

_NUL: Final = "' || chr(0) || '"


def literal(text: str) -> str:
    quoted = "'" + text.replace("'", "''") + "'"
    return f"({quoted.replace(chr(0), _NUL)})" if "\0" in text else quoted


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""').replace("\0", " ") + '"'
