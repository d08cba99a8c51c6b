"""SQL that somebody else wrote: it reads the index and nothing more, and sees no user's name."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Final

import duckdb

from ueindex.errors import QueryError
from ueindex.export.masking import masked
from ueindex.export.publishing import own_folders
from ueindex.query.session import Session
from ueindex.sql import read_only
from ueindex.sql.quoting import identifier

if TYPE_CHECKING:
    import pyarrow as pa

MOST_ROWS: Final = 100_000
_NAMES: Final = {"package", "class", "map", "target", "key"}
"""No home folder is in these columns, and a mask would keep DuckDB from skipping rows by them."""


def confined_sql(session: Session, query: str) -> "pa.Table":
    session.execute("SET max_temp_directory_size = '8GB'")
    read_only.parse_question(session.parser, query, lambda n: bool(session.class_views.get(n)))
    statement, relation = session.prepare(query)
    session.hint_at_children(statement)
    folders = own_folders(session.project) if session.project else []
    names = {each["table_name"].lower(): each["table_name"] for each in statement.references}
    # Each table is masked before the query sees it, since a query can take a path apart.
    tables = filter(None, (_masked_table(session, name, folders) for name in names.values()))
    start = f"WITH {shadows}" if (shadows := ", ".join(tables)) else ""
    session.is_reusable = False
    session.lock_down()
    try:
        rows = session.table(f"{start} FROM ({relation.sql_query()}) LIMIT {MOST_ROWS + 1}")
    except duckdb.OutOfMemoryException:  # its own advice is to change settings
        raise QueryError(
            "Stopped at the memory limit of a query. Ask for less, or run it with ueindex sql."
        ) from None
    if len(rows) > MOST_ROWS:
        session.notice(f"It was stopped at {MOST_ROWS:,} rows. To count them all, use count(*).")
    return rows.slice(0, MOST_ROWS)


def _masked_table(session: Session, name: str, folders: Collection[str]) -> str | None:
    """Return an entry of a WITH that stands in for the table, unless the query makes it itself."""

    def shown(value: str, kind: str) -> str:
        if kind.endswith("[]"):
            return f"list_transform({value}, lambda item: {shown('item', kind[:-2])})"
        return masked(value, folders) if kind == "VARCHAR" else value

    try:
        kinds = session.types(f"FROM {identifier(name)}")
    except duckdb.CatalogException:
        return None
    columns = ", ".join(
        f"{identifier(c) if c in _NAMES else shown(identifier(c), kinds[c])} AS {identifier(c)}"
        for c in kinds
    )
    return f"{identifier(name)} AS NOT MATERIALIZED (SELECT {columns} FROM {identifier(name)})"
