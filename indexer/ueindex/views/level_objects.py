"""The objects of those maps that a query can touch, however the maps store them."""

from collections.abc import Collection
from typing import Final

from ueindex.query.session import Session
from ueindex.session import objects
from ueindex.sql.filters import proven_filters
from ueindex.sql.statement import Statement
from ueindex.sql.tree import as_sql

_HOLDERS: Final = """
    SELECT package_id, package COLLATE NOCASE AS package,
           coalesce(map, package) COLLATE NOCASE AS map
    FROM package_rows
    WHERE map IS NOT NULL OR file ILIKE '%.umap'
       OR package_id IN (SELECT package_id FROM asset_rows WHERE class = 'World')"""
LOCAL_PATH: Final = "lower(substr({0}, strpos({0}, ':') + 1))"
"""An object path without its map, which is all that is needed between the objects of one."""


class TableRequest:
    """What the queries of a session have asked of one table. It only grows, since an earlier
    query may still be waiting to run."""

    def __init__(self) -> None:
        self._limits: set[str] = set()
        self._names: set[str] | None = set()

    @classmethod
    def of(cls, session: Session, table: str, statement: Statement | None) -> "TableRequest":
        request = session.cached(_requests).setdefault(table, cls())
        filters = proven_filters(statement, table, "package", "map") if statement else ()
        conditions = [as_sql(session.parser, each) for f in filters for each in f.conditions]
        request._limits.add(f"({' AND '.join(conditions) or 'true'})")
        if not statement or statement.wants_all_of(table):
            request._names = None
        elif request._names is not None:
            request._names |= {name.lower() for chain in statement.chains for name in chain}
        return request

    @property
    def limit(self) -> str:
        """Return a condition on `package` and `map` that every row of use meets."""
        return " OR ".join(sorted(self._limits))

    def has(self, columns: Collection[str]) -> bool:
        return self._names is None or not self._names.isdisjoint(columns)


def _requests(session: Session) -> dict[str, TableRequest]:
    return {}


def level_objects(session: Session, request: TableRequest, *, only_actors: bool = False) -> str:
    """Return a table of `object_rows` with `package`, `map`, `map_id` and `local_path`.

    Maps are read whole, since an actor's folder and what it is attached to lie in other files.
    """
    holders = session.temporary(
        f"""SELECT package_id, package COLLATE "binary" AS package, map COLLATE "binary" AS map,
                   min(package_id) OVER (PARTITION BY lower(map)) AS map_id
            FROM ({_HOLDERS}) WHERE map IN (SELECT map FROM ({_HOLDERS}) WHERE {request.limit})"""
    )
    read = objects.read_actors if only_actors else objects.read
    found = read(session, packages=f"SELECT package_id FROM {holders}")
    return session.view(
        f"""SELECT *, {LOCAL_PATH.format("object_path")} AS local_path
            FROM (SELECT * EXCLUDE (map) FROM ({found})) JOIN {holders} USING (package_id)"""
    )
