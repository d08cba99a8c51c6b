"""What DuckDB's errors mean, which only their English tells."""

import re
from typing import Final

import duckdb

_HELD: Final = re.compile(
    "could not set lock|file handle conflict|already (open|attached)"
    r'|cannot open file ".*\r\n',  # Windows words the cause in the user's language, and ends it so
    re.IGNORECASE,
)
_CORRUPT: Final = re.compile(r"[\w ]*:? ?(Corrupt database file|Could not read (enough|all) bytes)")
_NO_COLUMN: Final = (
    r'(?m)(?:Referenced (?:column|table)|column named|^Binder Error: Column|find key) "(.+?)"'
    r"(?: not| does| in|$)"
)


def is_held(error: duckdb.Error) -> bool:
    """Tell whether another connection has the file open in a way that excludes ours."""
    return bool(_HELD.search(str(error)))


def is_corrupt(error: BaseException) -> bool:
    """Tell whether some file is damaged. DuckDB does not always say which."""
    is_garbled = isinstance(error, duckdb.SerializationException | duckdb.FatalException)
    return is_garbled or bool(_CORRUPT.match(str(error)))


def is_interrupt(error: BaseException) -> bool:
    """Tell whether the user pressed Ctrl-C."""
    return str(error) == "Query interrupted" or isinstance(error.__cause__, KeyboardInterrupt)


def mixes_collations(error: duckdb.Error) -> bool:
    return "different collation" in str(error)


def missing_table(error: duckdb.Error) -> str | None:
    return _named(r'Table with name "?(.+?)"? does not exist', error)


def missing_function(error: duckdb.Error) -> str | None:
    return _named(r'Function with name "?(.+?)"? does not exist', error)


def missing_column(error: duckdb.Error) -> str | None:
    in_qualify = r"Referenced column (.+?) not found in FROM clause and"
    return _named(_NO_COLUMN, error) or _named(in_qualify, error)


def missing_field(error: duckdb.Error) -> tuple[str, str] | None:
    """Return a column that is no struct, and the field that was asked of it."""
    found = re.search(r"Cannot extract field '(\w+)' from expression \"(\w+)\" because", str(error))
    return (found[2], found[1]) if found else None


def ungrouped_column(error: duckdb.Error) -> str | None:
    return _named(r'column "?(\w+)"? must appear in the GROUP BY', error)


def explanation(error: duckdb.Error) -> str:
    """Return the error's text without the excerpt of the SQL."""
    return re.split(r"\s+LINE \d+:", str(error))[0].strip()


def _named(pattern: str, error: duckdb.Error) -> str | None:
    found = re.search(pattern, str(error))
    return found[1] if found else None


def indexes_length(error: duckdb.Error) -> bool:
    """Tell whether an element was asked of a whole number, as the column of an array is."""
    return "'array_extract(BIGINT, " in str(error)


def compares_size(error: duckdb.Error) -> bool:
    """Tell whether a size was compared with a single value."""
    text = str(error)
    return "Cannot compare values" in text and text.count("STRUCT(x BIGINT, y BIGINT") == 1
