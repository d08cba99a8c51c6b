"""Shows a session other rows in place of some of the index's, which keeps what the files store.

The few rows that change are copied, and views of the tables' own names put the copies in place.
"""

from collections.abc import Collection
from typing import Final

import duckdb

from ueindex.session.base import BaseSession
from ueindex.store import schema
from ueindex.store.database import INDEX

_KEYS: Final = {"asset_rows": "package_id, record", "object_rows": "package_id, number"}


def replace_rows(session: BaseSession, table: str, query: str) -> None:
    """Show the rows of `query` in place of those with the same keys."""
    new, shown = session.temporary(query), session.cached(_shown)
    before = shown.get(table) or _original(session, table)
    kept = f"FROM {before} ANTI JOIN {new} USING ({_KEYS[table]})"
    shown[table] = session.view(f"{kept} UNION ALL BY NAME FROM {new}")
    views = {name: sql for name, sql in schema.VIEWS.items() if table in sql}
    for name, sql in {table: f"FROM {shown[table]}", **views}.items():
        session.execute(f"CREATE OR REPLACE TEMP VIEW {name} AS {sql}")
    if table == "asset_rows":
        session.forget_facts()


def rename_components(session: BaseSession, names: Collection[tuple[int, int, str | None]]) -> None:
    """Give each `package_id` and `number` a new name. With None, it is a component no more."""
    if names:
        new = session.load({"package_id": "INTEGER", "number": "INTEGER", "new": "VARCHAR"}, names)
        replace_rows(
            session,
            "object_rows",
            f"""SELECT o.* REPLACE (
                    coalesce(object[:-length(name) - 1] || new, object) AS object,
                    coalesce(new, name) AS name, if(new ISNULL, 'inner', role) AS role)
                FROM object_rows o JOIN {new} USING (package_id, number)""",
        )


def _shown(session: BaseSession) -> dict[str, str]:
    """Start the session's map from each table to its latest view."""
    return {}


def _original(session: BaseSession, table: str) -> str:
    try:
        session.rows(f"FROM memory.main.{table} LIMIT 0")
    except duckdb.CatalogException:
        return f"{INDEX}.main.{table}"
    return f"memory.main.{table}"
