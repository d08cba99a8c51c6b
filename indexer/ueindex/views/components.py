"""The table `components`: those of placed actors, and those that Blueprints add or change."""

from typing import Final

from ueindex.query.session import Session
from ueindex.session import objects
from ueindex.sql.quoting import is_one_of
from ueindex.sql.statement import Statement
from ueindex.values.added_components import as_loaded, follow_overrides
from ueindex.views.actors import LABEL
from ueindex.views.level_objects import TableRequest, level_objects
from ueindex.views.property_columns import PROBLEM, effective_values, own_values

_OBJECT_ROW: Final = """package_id, number, object, role, name, class, class_path, "outer",
    object_path, actor, map"""
_CONTENT: Final = {
    "mesh": ["StaticMesh", "SkeletalMeshAsset", "SkinnedAsset", "SkeletalMesh"],
    "instances": ["PerInstanceSMData"],
}
_SIGNS: Final = ("CreationMethod", "AttachParent", "RelativeLocation.X", "StaticMesh")
"""Only a component stores these."""


def make_components(session: Session, statement: Statement | None) -> None:
    request = TableRequest.of(session, "components", statement)
    level = level_objects(session, request)
    blueprints = _blueprints(session, request)
    stored = f"""SELECT {_OBJECT_ROW} FROM {level} WHERE "outer" = actor
                 UNION ALL SELECT {_OBJECT_ROW} FROM object_rows
                           WHERE role = 'component' AND package_id IN ({blueprints})"""
    parts = session.temporary(stored)
    paths = [path for (path,) in session.rows(f"SELECT DISTINCT class_path FROM {parts}") if path]
    rows = as_loaded(
        session,
        f"FROM {parts} WHERE {_is_component(session, paths)}",
        f"SELECT package_id FROM {level} UNION {blueprints}",
        lambda _: True,
    )
    columns = ["map", "package", "actor_name AS actor", "name", "class"]
    if request.has([*_CONTENT, "problem"]):
        rows = effective_values(session, rows, _CONTENT)
        rows = f"FROM {session.temporary(rows)}"
        paths = [path for (path,) in session.rows(f"SELECT DISTINCT class_path {rows}")]
        instanced = [p for p in paths if session.ancestry.is_a(p, "InstancedStaticMeshComponent")]
        columns += [
            "nullif(nullif(split_part(mesh, '.', 1), 'None'), '') AS mesh",
            f"""coalesce(TRY_CAST(instances AS BIGINT),
                         if({is_one_of("class_path", instanced)} AND NOT is_unread, 0, NULL))
                AS instances""",
        ]
    actors = f"SELECT package_id, number, object, name FROM {level} WHERE actor = object"
    if has_label := request.has(["label"]):
        actors = own_values(actors, {"label": ["ActorLabel"]})
    columns += ["label"] * has_label + ["class_path", "object"]
    columns += [PROBLEM] * request.has([*_CONTENT, "problem"])
    session.publish(
        "components",
        f"""SELECT {", ".join(columns)} FROM ({rows})
            JOIN (SELECT package_id, package FROM package_rows) USING (package_id)
            LEFT JOIN (SELECT package_id, object AS actor, name AS actor_name,
                              {LABEL if has_label else "NULL"} AS label FROM ({actors}))
            USING (package_id, actor)""",
    )


def _blueprints(session: Session, request: TableRequest) -> str:
    """Read the Blueprints that the query can touch, and select their ids."""
    blueprints = session.temporary(
        f"""SELECT package_id FROM (
                SELECT package_id, package COLLATE NOCASE AS package, NULL::VARCHAR AS map
                FROM asset_rows JOIN package_rows USING (package_id)
                WHERE is_main AND {session.ancestry.is_blueprint_sql})
            WHERE {request.limit}"""
    )
    objects.read_assets(session, ids := f"SELECT package_id FROM {blueprints}")
    follow_overrides(session, ids)
    return ids


def _is_component(session: Session, paths: list[str]) -> str:
    """Actors hold other objects too. Of a class that we do not know, the object has to tell."""
    verdicts = {path: session.ancestry.is_a(path, "ActorComponent") for path in paths}
    known = is_one_of("class_path", [path for path in paths if verdicts[path]])
    if not (doubtful := [path for path in paths if verdicts[path] is None]):
        return known
    return f"""{known} OR {is_one_of("class_path", doubtful)} AND (
        contains(class, 'Comp') OR ends_with(object_path, '_GEN_VARIABLE')
        OR (package_id, number) IN (
            SELECT (package_id, number) FROM {objects.VALUES} WHERE path IN {_SIGNS}))"""
