"""The tables `objects` and `properties`, filled for no more than a query provably needs."""

import re
from collections.abc import Iterator
from typing import Final

from ueindex.query.session import Session
from ueindex.session import objects
from ueindex.sql.filters import proven_filters, proven_texts
from ueindex.sql.statement import Statement
from ueindex.sql.tree import as_sql
from ueindex.values import display_names
from ueindex.values.renamed_variables import former_holders, with_current_variables
from ueindex.values.stored_values import STORED, as_loaded

_ASSET_CLASSES: Final = "SELECT package_id, class FROM asset_rows WHERE is_main"
_PACKAGES: Final = f"""
    SELECT package_id, package COLLATE NOCASE AS package, class COLLATE NOCASE AS class
    FROM package_rows LEFT JOIN ({_ASSET_CLASSES}) USING (package_id)"""
_STORED: Final = f"""
    SELECT {STORED} FROM {objects.VALUES}
    JOIN (FROM object_rows WHERE NOT is_graph_node) USING (package_id, number)"""
_OBJECTS: Final = """
    SELECT package, object, name, class, class_path, "outer", role, object_path, archetype,
           parent_class, actor, o.map
    FROM object_rows o JOIN package_rows USING (package_id) WHERE NOT is_graph_node"""


def make_properties(session: Session, statement: Statement | None) -> None:
    paths = statement and proven_texts(statement, "properties", "path")
    names = [re.split(r"[.\[]", path)[0] for path in paths or ()]
    are_whole = all(name and "%" not in name for name in names)
    packages = _packages(session, statement, "properties", "class")
    read = objects.read(session, names=names if are_whole else None, packages=packages)
    blueprints = f"SELECT package_id FROM asset_rows WHERE {session.ancestry.is_blueprint_sql}"
    if names and are_whole and (users := former_holders(session, blueprints, names)):
        objects.read(session, packages=f"{packages} INTERSECT {users}")
    # An export, which has no statement, must hold what is stored and what is in doubt.
    value = display_names.shown(session, "value") if statement else "value"
    rows = with_current_variables(session, _STORED, read)
    rows = as_loaded(session, rows, with_doubts=not statement)
    rows = display_names.with_own_enums(session, rows) if statement else rows
    query = f"""SELECT package, class, object, role, path, type,
                       if(type = 'unread', NULL, {value}) AS value,
                       if(type = 'unread', value, NULL) AS problem
                FROM ({rows}) JOIN package_rows USING (package_id)
                LEFT JOIN ({_ASSET_CLASSES}) USING (package_id)"""
    session.publish("properties", query, ("package", "class", "object", "path"))


def make_objects(session: Session, statement: Statement | None) -> None:
    classes = (statement and proven_texts(statement, "objects", "class")) or []
    are_whole = classes and not any("%" in name or name.lower() == "class" for name in classes)
    packages = _packages(session, statement, "objects", "package")
    objects.read(session, classes=classes if are_whole else None, packages=packages)
    session.publish("objects", _OBJECTS)


def _packages(session: Session, statement: Statement | None, table: str, column: str) -> str:
    conditions = _proven_limits(session, statement, table, column) if statement else ()
    where = " AND ".join(conditions) or "true"
    return f"SELECT package_id FROM ({_PACKAGES}) WHERE {where}"


def _proven_limits(
    session: Session, statement: Statement, table: str, column: str
) -> Iterator[str]:
    """Yield conditions that a row's package must meet for the row to affect the result."""
    for conditions, joined in proven_filters(statement, table, "package", column):
        yield from (as_sql(session.parser, condition) for condition in conditions)
        if view := joined and session.class_views.get(joined):
            yield f"package IN (SELECT package {view.subjects.select()})"
