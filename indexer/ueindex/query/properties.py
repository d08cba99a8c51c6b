"""The `properties` table, filled for no more packages than a query provably needs."""

import json
from collections.abc import Iterator
from typing import Final

from ueindex.details import PROPERTIES
from ueindex.query.renamed_values import DOUBT
from ueindex.query.session import Session
from ueindex.query.statement import Node, Statement, nodes
from ueindex.query.values import ASSETS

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
_PLAIN: Final = {"COLUMN_REF", "CONSTANT", "COMPARISON", "CONJUNCTION", "OPERATOR"}
_PLAIN_FUNCTIONS: Final = {"~~", "~~*", "~~~", "starts_with", "ends_with", "contains", "lower"}


def make_properties(session: Session, statement: Statement | None) -> None:
    conditions = list(_proven_limits(session, statement)) if statement else []
    where = " AND ".join(conditions) or "true"
    session.fill(PROPERTIES, f"SELECT package_id FROM ({_PACKAGES}) WHERE {where}")
    session.connection.execute(f"CREATE OR REPLACE TEMP VIEW properties AS {VIEW}")


def _proven_limits(session: Session, statement: Statement) -> Iterator[str]:
    """Conditions that every row of `properties` must meet to affect the result."""
    uses = [node for node in statement.references if node["table_name"].lower() == "properties"]
    if len(uses) != 1 or statement.shadows or uses[0].keys() & {"column_name_alias", "sample"}:
        return
    (use,) = uses
    alias = (use.get("alias") or use["table_name"]).lower()
    for select in nodes(statement.tree):
        source = select.get("from_table", {})
        if "sample" in select or "sample" in source:
            continue
        other = _joined_on_package(source, use)
        if source is use or other:
            for condition in _conjuncts(select.get("where_clause")):
                if _is_about_package(condition, alias, alone=source is use):
                    yield _as_sql(session, condition)
        if other and (view := session.class_views.get(other.get("table_name", ""))):
            members = f"SELECT package FROM ({ASSETS}) WHERE {view.known.members}"
            yield f"package IN ({members})"


def _joined_on_package(source: Node, use: Node) -> Node | None:
    using = [name.lower() for name in source.get("using_columns", ())]
    inner = (source.get("join_type"), source.get("ref_type")) == ("INNER", "REGULAR")
    sides = [source.get("left", {}), source.get("right", {})]
    if not inner or "package" not in using or not any(side is use for side in sides):
        return None
    other: Node = sides[sides[0] is use]
    return None if "column_name_alias" in other else other


def _conjuncts(condition: Node | None) -> list[Node]:
    if condition and condition["type"] == "CONJUNCTION_AND":
        return [part for child in condition["children"] for part in _conjuncts(child)]
    return [condition] if condition else []


def _is_about_package(condition: Node, alias: str, *, alone: bool) -> bool:
    allowed = [["package"], [alias, "package"], [alias, "class"], *([["class"]] if alone else [])]
    return all(
        [name.lower() for name in node["column_names"]] in allowed
        if node["class"] == "COLUMN_REF"
        else node["class"] in _PLAIN or node.get("function_name") in _PLAIN_FUNCTIONS
        for node in nodes(condition)
        if "class" in node
    )


def _as_sql(session: Session, condition: Node) -> str:
    condition = json.loads(json.dumps(condition))
    for node in nodes(condition):
        if node.get("class") == "COLUMN_REF":
            node["column_names"] = node["column_names"][-1:]
    tree = json.loads(session.rows("SELECT json_serialize_sql('SELECT 1')")[0][0])
    tree["statements"][0]["node"]["select_list"] = [condition]
    text: str = session.rows("SELECT json_deserialize_sql(?::JSON)", [json.dumps(tree)])[0][0]
    return f"({text.removeprefix('SELECT ')})"
