"""Reads the graphs of the packages that can hold any, when they are first needed."""

from collections.abc import Collection
from typing import Final

from ueindex.query.session import Session
from ueindex.scan.details import Detail
from ueindex.sql.quoting import literal

GRAPHS: Final = Detail("Blueprint graphs", "blueprint_rows", "ueindex.blueprints.rows")
PINS: Final = Detail("Blueprint pins", "blueprint_pin_rows", "ueindex.blueprints.pin_rows")

_BLUEPRINT_PACKAGES: Final = """
    SELECT package_id FROM asset_rows
    WHERE {is_blueprint} OR class ILIKE 'World'
    UNION ALL SELECT package_id FROM package_rows
    WHERE file ILIKE '%.umap' OR package_id NOT IN (SELECT package_id FROM asset_rows)"""
"""Old saves may list no asset."""


def blueprint_packages(session: Session) -> str:
    """Return a query for the ids of the packages that may hold a Blueprint."""
    return _BLUEPRINT_PACKAGES.format(is_blueprint=session.ancestry.is_blueprint_sql)


def fill(session: Session, packages: Collection[str] | None = None) -> None:
    scope = blueprint_packages(session)
    if packages is not None:
        scope = f"SELECT * FROM ({scope}) WHERE package_id IN ({ids_of(packages)})"
    session.fill(GRAPHS, scope)


def ids_of(packages: Collection[str]) -> str:
    names = ", ".join(f"lower({literal(package)})" for package in packages) or "NULL"
    return f"SELECT package_id FROM package_rows WHERE lower(package) IN ({names})"
