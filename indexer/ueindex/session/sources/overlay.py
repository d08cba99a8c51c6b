"""Lays another state of the project over the index, in one session's memory.

Each table becomes a view of the index's rows and those of the replaced files. Nothing is copied,
and details that are read for the unchanged packages stay in the index for the next question.
"""

import json
from collections.abc import Iterable
from typing import Final

from ueindex.project import Project
from ueindex.project.state import Contents
from ueindex.scan.tasks import TableRows
from ueindex.sql.quoting import literal
from ueindex.store import schema
from ueindex.store.database import INDEX, Connection, run_with
from ueindex.workers import Pool

_OWN: Final = "ueindex_overlay_"
_HIDDEN: Final = f"{_OWN}hidden"


class Overlay:
    def __init__(
        self,
        connection: Connection,
        project: Project,
        contents: Contents,
        *,
        has_index: bool,
        pool: Pool,
    ) -> None:
        self._connection, self.first_id = connection, 0
        """The replaced files have this id and those above it."""
        if has_index:
            self.first_id = self._hide(contents)
        statements = []
        for name, columns in schema.TABLES.items():
            rows = f"FROM {_OWN}{name}"
            if has_index:
                kept = f"FROM {INDEX}.{name} ANTI JOIN {_HIDDEN} USING (package_id)"
                rows = f"{kept} UNION ALL {rows}"
            statements.append(f"CREATE TABLE {_OWN}{name} (package_id INTEGER, {columns})")
            statements.append(f"CREATE VIEW {name} AS {rows}")
        statements += (f"CREATE VIEW {name} AS {query}" for name, query in schema.VIEWS.items())
        connection.execute(";".join(statements))
        if any(contents.values()):
            from ueindex.scan.overlay import rows_of

            self.append(rows_of(project, contents, self.first_id, pool))

    def _hide(self, files: Iterable[str]) -> int:
        """Hide the index's rows for these files. Returns the first id that it does not use."""
        names = json.dumps([file.encode(errors="backslashreplace").decode() for file in files])
        self._connection.execute(
            f"""CREATE TABLE {_HIDDEN} AS SELECT package_id FROM {INDEX}.package_rows
                WHERE file IN (SELECT unnest(from_json({literal(names)}, '["VARCHAR"]')));
                SELECT coalesce(max(package_id) + 1, 0) FROM {INDEX}.package_rows"""
        )
        return int(self._connection.fetchall()[0][0])

    def append(self, parts: Iterable[TableRows]) -> None:
        for part in parts:
            for name, rows in part.items():
                if len(rows):
                    statement = f"INSERT INTO {_OWN}{name} BY NAME {schema.as_shown(name, 'given')}"
                    run_with(self._connection, rows, statement)

    def statuses(self) -> dict[str, int]:
        return dict(self._connection.execute(schema.STATUSES).fetchall())

    def tag_keys(self) -> list[str]:
        """Return the tag keys of the replaced files."""
        query = f"SELECT DISTINCT unnest(tag_keys) FROM {_OWN}asset_rows"
        return [key for (key,) in self._connection.execute(query).fetchall()]
