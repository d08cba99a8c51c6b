"""The `properties` table, filled for no more packages than a query provably needs."""

from collections.abc import Iterator
from typing import Final

from ueindex.query.renamed_values import DOUBT
from ueindex.query.session import Session
from ueindex.query.values import ASSETS
from ueindex.scan.details import PROPERTIES
from ueindex.sql.filters import proven_filters
from ueindex.sql.statement import Statement
from ueindex.sql.tree import as_sql

VIEW: Final = f"""
    SELECT package COLLATE NOCASE AS package, class COLLATE NOCASE AS class,
           object COLLATE NOCASE AS object, role, path COLLATE NOCASE AS path, type,
           if(type = 'unread', NULL, value) AS value, if(type = 'unread', value, NULL) AS problem
    FROM property_rows JOIN package_rows USING (package_id)
    LEFT JOIN (SELECT package_id, class FROM asset_rows WHERE is_main) USING (package_id)
    WHERE type <> 'unread' OR NOT starts_with(value, '{DOUBT}')"""

_PACKAGES: Final = """
    SELECT package_id, package COLLATE NOCASE AS package, class COLLATE NOCASE AS class
    FROM package_rows LEFT JOIN (FROM asset_rows WHERE is_main) USING (package_id)"""


def make_properties(session: Session, statement: Statement | None) -> None:
    conditions = list(_proven_limits(session, statement)) if statement else []
    where = " AND ".join(conditions) or "true"
    session.fill(PROPERTIES, f"SELECT package_id FROM ({_PACKAGES}) WHERE {where}")
    session.execute(f"CREATE OR REPLACE TEMP VIEW properties AS {VIEW}")


def _proven_limits(session: Session, statement: Statement) -> Iterator[str]:
    """Conditions that every row of `properties` must meet to affect the result."""
    for conditions, joined in proven_filters(statement, "properties", "package", "class"):
        yield from (as_sql(session.parser, condition) for condition in conditions)
        if view := joined and session.class_views.get(joined):
            yield f"package IN (SELECT package FROM ({ASSETS}) WHERE {view.known.members})"
