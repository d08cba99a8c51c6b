"""DuckDB's parser and binder, for code that examines SQL and must not run it."""

from collections.abc import Iterable
from typing import ClassVar

import duckdb

from ueindex.sql.quoting import literal


class Parser:
    _aggregates: ClassVar[set[str]] = set()
    """DuckDB's own, which take it long to list."""

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self._connection = connection

    def to_json(self, query: str) -> str:
        return self._text(
            f"json_serialize_sql({literal(query)}, skip_null := true, skip_empty := true)"
        )

    def from_json(self, tree: str) -> str:
        return self._text(f"json_deserialize_sql({literal(tree)})")

    def _text(self, expression: str) -> str:
        return str(self._connection.execute(f"SELECT {expression}").fetchall()[0][0])

    def binds(self, query: str) -> bool:
        """Tell whether a SELECT finds all that it names. It is not run, so nothing is aborted."""
        try:
            self._connection.sql(query)
        except duckdb.Error:
            return False
        return True

    def has_aggregate(self, functions: Iterable[str]) -> bool:
        if not Parser._aggregates:
            query = "SELECT function_name FROM duckdb_functions() WHERE function_type = 'aggregate'"
            Parser._aggregates = {name for (name,) in self._connection.execute(query).fetchall()}
        return not Parser._aggregates.isdisjoint(functions)
