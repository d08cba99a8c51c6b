"""`GameHLODLayer`: an actor's own layer, or else its level instance's, or else its map's."""

from collections.abc import Mapping
from typing import Final

from ueindex.classes import engine
from ueindex.query.session import Session
from ueindex.sql.quoting import is_one_of
from ueindex.values.archetypes import UNREAD
from ueindex.values.membership import Members
from ueindex.values.subjects import OF_OBJECT, Subjects, of_objects
from ueindex.values.unknown import Unknown, number_of
from ueindex.values.value_types import converted
from ueindex.views.answers import (
    agreed,
    answer,
    answers,
    as_found,
    inherited,
    is_a,
    no_answer,
    or_default,
    targets,
)
from ueindex.views.property_columns import values_of

_KEY: Final = "GameHLODLayer"
_WORLDS: Final = "class = 'World'"
_NONE: Final = answer("'None'")
_OF_ACTOR: Final = {
    "bIsSpatiallyLoaded": "True",
    "bEnableAutoLODGeneration": "True",
    "bHidden": "False",
    "bIsEditorOnlyActor": "False",
}
_OF_COMPONENT: Final = {
    "bEnableAutoLODGeneration": "True",
    "bVisible": "True",
    "bHiddenInGame": "False",
    "bIsEditorOnly": "False",
    "Mobility": "Stat",  # Static or Stationary
}
"""A value that does not start like this keeps its actor or component out of HLODs."""
_PLAIN: Final = ("Actor", "StaticMeshActor")
"""The engine's classes that are known to leave `bEnableAutoLODGeneration` on."""
_SPECIAL: Final = ("LevelInstance", "PartitionActor", "WorldPartitionHLOD", "WaterBody")
"""These may count whatever their components are."""
_MESH: Final = "StaticMeshComponent0"


def compute(session: Session, subjects: Subjects, keys: Mapping[int, str]) -> str:
    actors = session.temporary(answers(session, subjects, own="HLODLayer", grid="RuntimeGrid"))
    hosts, stored = _hosts(session, actors)
    rows = session.temporary(f"FROM {actors} LEFT JOIN {hosts} ON place = lower(map)")
    falls_back = f"SELECT subject FROM {rows} WHERE own.value = 'None' AND fallback.value <> 'None'"
    relevant = _relevance(session, subjects.where(f"subject IN ({falls_back})"))
    layer = f"""CASE WHEN own.value IS DISTINCT FROM 'None' THEN own
                     WHEN fallback ISNULL THEN {no_answer(session, _KEY, "Restore its map.")}
                     WHEN relevant.value = 'False' THEN {_NONE}
                     WHEN relevant NOTNULL THEN relevant ELSE fallback END"""
    # A map with a RuntimeHashSet lists the layers that each of its grids allows.
    grids = rf"""
        SELECT package_id AS top, list(lower(value)) FILTER (member = 'Name')
                   || if(position = '0', ['none'], []) AS names, bool_or(value ISNULL) AS is_unread,
               list(lower({converted("reference", "value")})) FILTER (member <> 'Name') AS allowed
        FROM (SELECT *, unnest(regexp_extract(path, '^RuntimePartitions\[(\d+)\]\.(.*)',
                  ['position', 'member'])) FROM {stored} WHERE class LIKE '%RuntimeHashSet')
        WHERE regexp_full_match(member, 'Name|HLODSetups\[\d+\]\.HLODLayers\[\d+\]') OR value ISNULL
        GROUP BY package_id, position"""
    package = f"lower({converted('reference', 'layer.value')})"
    allowed = f"""CASE WHEN {package} ISNULL OR top NOT IN (SELECT top FROM ({grids})) OR top ISNULL
                         OR {package} IN allowed THEN layer
                       WHEN NOT is_unread THEN {answer("'None'", "'RuntimeGrid'")}
                       ELSE {no_answer(session, _KEY, "Give it a RuntimeGrid of its map.")} END"""
    each = f"""SELECT subject, {allowed} AS each FROM (
                   SELECT subject, top, grid, {layer} AS layer
                   FROM {rows} LEFT JOIN ({relevant}) USING (subject))
               LEFT JOIN (SELECT top, unnest(names) AS grid_name, allowed, is_unread FROM ({grids}))
               g(grid_top) ON grid_top = top AND grid_name = lower(grid.value)"""
    several = no_answer(session, _KEY, "The instances of its level differ. Give it an HLODLayer.")
    found = agreed(each, "count(DISTINCT lower(each.value)) = 1", several)
    return as_found(session, found, "found", keys)


def _hosts(session: Session, actors: str) -> tuple[str, str]:
    """Find each `top` map that a `place` ends up in, with the `fallback` that it has there.

    With it comes a table of what those maps store about their partition.
    """
    instances = session.temporary(
        answers(
            session,
            Members(session, "LevelInstance").certain(),
            world="WorldAsset",
            own="HLODLayer",
            is_spatial="bIsSpatiallyLoaded",
        )
    )
    # A packed level actor has copies of its level's meshes, and none of its actors.
    is_packed = is_a(session, instances, "PackedLevelActor")
    worlds = targets(session, f"SELECT world.value FROM {instances}", _WORLDS)
    remedy = "Its level instance is always loaded. Give it an HLODLayer."
    placings = f"""SELECT lower(target) AS place, lower(map) AS host,
                          if(is_spatial.value = 'False', {no_answer(session, _KEY, remedy)},
                             if(own.value = 'None', NULL, {inherited("own", "map")})) AS given
                   FROM {instances} JOIN {worlds} ON reference = world.value
                   WHERE NOT ({is_packed})"""
    chains = session.temporary(
        f"""WITH RECURSIVE placings AS ({placings}), chain AS (
                SELECT DISTINCT lower(map) AS place, lower(map) AS host,
                       if(false, {_NONE}, NULL) AS given
                FROM {actors} UNION
                SELECT c.place, p.host, coalesce(c.given, p.given)
                FROM chain c JOIN placings p ON p.place = c.host)
            SELECT place, package_id AS top, package, given FROM chain
            LEFT JOIN (FROM package_rows WHERE status = 'ok') ON lower(package) = host
            WHERE host NOT IN (SELECT place FROM placings)"""
    )
    classes = ["WorldPartition", "WorldPartitionRuntimeHashSet"]
    stored = values_of(session, classes, f"SELECT top FROM {chains}")
    unread = str(number_of(session, Unknown("unread", "DefaultHLODLayer")))
    default = f"""CASE WHEN problem NOTNULL THEN {answer("NULL", f"'{UNREAD}' || problem", unread)}
        WHEN value NOTNULL THEN {answer("value", "'inherited from ' || package")}
        WHEN top NOTNULL THEN {_NONE} END"""
    defaults = f"""SELECT package_id AS top, min(value) AS value, min(problem) AS problem
                   FROM {stored} WHERE path IN ('', 'DefaultHLODLayer') GROUP BY 1"""
    hosts = f"""(SELECT place, top, coalesce(given, {default}) AS fallback
                 FROM {chains} LEFT JOIN ({defaults}) USING (top))"""
    return hosts, stored


def _verdicts(
    session: Session, subjects: Subjects, wanted: Mapping[str, str], prefix: str = ""
) -> str:
    """Return a table of the answers, each under its property's name."""
    return session.temporary(answers(session, subjects, **{n: prefix + n for n in wanted}))


def _objection(wanted: Mapping[str, str]) -> str:
    """Return SQL for the answer False if a value is not as wanted, or else for an unknown one."""
    tests = (f"NOT starts_with(split_part({n}.value, '::', -1), '{wanted[n]}')" for n in wanted)
    unknown = " ".join(f"WHEN {name}.value ISNULL THEN {name}" for name in wanted)
    return f"""CASE WHEN {" OR ".join(tests)} THEN {answer("'False'")} {unknown} END"""


def _relevance(session: Session, subjects: Subjects) -> str:
    """Return a SELECT of each `subject` and `relevant`: NULL if it is, or else False or unknown."""
    actors = _verdicts(session, subjects, _OF_ACTOR)
    if not subjects.objects or not session.rows(f"FROM {actors} LIMIT 1"):
        return f"SELECT subject, {no_answer(session, _KEY, '')} AS relevant FROM {actors}"
    components = Members(session, "SceneComponent").objects(f"SELECT package_id FROM {actors}")
    inside = session.temporary(
        f"""FROM ({components})
            JOIN (SELECT package_id, object AS actor, {OF_OBJECT} AS of_actor
                  FROM {subjects.objects})
            USING (package_id, actor) WHERE of_actor IN (SELECT subject FROM {actors})"""
    )
    parts = _verdicts(session, of_objects(inside), _OF_COMPONENT)
    other = no_answer(session, _KEY, "Only static meshes are known to count. Give it an HLODLayer.")
    by_part = f"""SELECT of_actor AS subject, coalesce({_objection(_OF_COMPONENT)},
                      if({is_a(session, parts, "StaticMeshComponent")}, NULL, {other})) AS verdict
                  FROM (SELECT {OF_OBJECT} AS subject, of_actor, is_doubtful FROM {inside})
                  JOIN {parts} USING (subject)
                  WHERE is_doubtful OR {is_a(session, parts, "PrimitiveComponent")} UNION ALL
                  SELECT of_actor, {other} FROM {inside} WHERE class = 'ChildActorComponent'"""
    # Its class makes the component, whether or not the file has it.
    bare = f"""{is_a(session, actors, "StaticMeshActor")}
               AND subject NOT IN (SELECT of_actor FROM {inside} WHERE name = '{_MESH}')"""
    made = _verdicts(session, subjects.where(bare), _OF_COMPONENT, f"{_MESH}.")
    by_part += f" UNION ALL SELECT subject, {_objection(_OF_COMPONENT)} FROM {made}"
    keys = [key for (key,) in session.rows(f"SELECT DISTINCT class_key FROM {actors}")]
    bases = {
        k: next(filter(engine.find_class, session.ancestry.lineage(k).natives), "") for k in keys
    }
    is_plain = is_one_of("class_key", [key for key in keys if bases[key] in _PLAIN])
    flag = "bEnableAutoLODGeneration"
    return f"""
        SELECT subject, CASE WHEN objection.value = 'False' THEN objection
            WHEN {is_a(session, actors, *_SPECIAL)} THEN {other}
            WHEN has_one THEN objection ELSE coalesce(doubt, {answer("'False'")}) END AS relevant
        FROM (SELECT *, {_objection(_OF_ACTOR)} AS objection FROM (
            SELECT * REPLACE (if({is_plain}, {or_default(session, flag, "True")}, {flag}) AS {flag})
            FROM {actors}))
        LEFT JOIN (SELECT subject, bool_or(verdict ISNULL) AS has_one,
                          min(verdict) FILTER (verdict.value ISNULL) AS doubt
                   FROM ({by_part}) GROUP BY subject) USING (subject)"""
