"""The packages of an export, whose objects are put together again from its rows."""

import math
import re
from collections import defaultdict
from enum import IntEnum
from typing import Any, Final

import msgspec
import pyarrow as pa

from ueindex.classes.names import IS_COMPANION
from ueindex.diff.versions import Version
from ueindex.outline.objects import Objects
from ueindex.query.session import Session
from ueindex.scan.details import CHECKSUMS
from ueparse.properties import StoredObject

_STEP: Final = re.compile(r"\[(.*?)\](?=$|[.\[])|\.?([^.\[]+)", re.DOTALL)
_GRAPH: Final = re.compile(r"EdGraph|Animation\w*Graph")
_FACTS: Final = f"""
    SELECT package_id, 'asset' AS aspect, name AS object, '' AS key,
           coalesce(class_path, class) AS value
    FROM asset_rows WHERE NOT {IS_COMPANION}
    UNION ALL
    SELECT package_id, 'engine', '', '', engine FROM package_rows WHERE engine IS NOT NULL
    UNION ALL
    SELECT package_id, 'tag', name, key, coalesce(value, '(not text)')
    FROM tag_rows JOIN asset_rows USING (package_id, record)
    QUALIFY NOT ({IS_COMPANION} AND bool_or(is_main) OVER (PARTITION BY package_id, key, value))
    UNION ALL
    SELECT package_id, 'reference', '', min(target),
           string_agg(if(hard, 'hard', 'soft') || if(in_game, '', ' (editor only)'), ', '
                      ORDER BY NOT hard)
    FROM dependency_rows GROUP BY package_id, lower(target)
    UNION ALL
    SELECT DISTINCT package_id, 'name', coalesce(owner, ''), name, 'used'
    FROM searchable_name_rows"""
_OBJECTS: Final = """
    SELECT package, object,
           [object, role, name, class, class_path, "outer", object_path, actor] AS about
    FROM objects"""
_MAIN_OBJECTS: Final = """
    SELECT DISTINCT package, object, [object, role, object, NULL, NULL, NULL, NULL, NULL] AS about
    FROM properties WHERE role <> 'inner'"""
_CONTENTS: Final = """
    SELECT package_id, to_json(list({{'about': about, 'rows': rows}} ORDER BY object)) AS contents
    FROM (FROM ({objects}) JOIN {changed} USING (package))
    LEFT JOIN (SELECT package_id, object,
                      list([path, type, coalesce(value, problem)] ORDER BY path) AS rows
               FROM properties JOIN {changed} USING (package) WHERE {wanted} GROUP BY ALL)
         USING (package_id, object)
    GROUP BY package_id"""
_PACKAGES: Final = """
    SELECT package, file, size, checksum, if(status = 'ok', NULL, coalesce(problem, status))
               AS problem,
           name, class AS class_name, label, map, coalesce(facts::VARCHAR, '[]') AS facts,
           coalesce(contents::VARCHAR, {no_rows}) AS rows
    FROM package_rows LEFT JOIN (FROM asset_rows WHERE is_main) USING (package_id)
    LEFT JOIN {checksums} USING (package_id) LEFT JOIN ({contents}) USING (package_id)
    LEFT JOIN (SELECT package_id, to_json(list_sort(list([aspect, object, key, value]))) AS facts
               FROM ({facts}) SEMI JOIN {changed} USING (package_id) GROUP BY 1) USING (package_id)
    QUALIFY row_number() OVER (PARTITION BY lower(package) ORDER BY file, checksum) = 1"""
"""Where files collide on a name, one of them stands for it."""
_AS_FIRST_EXPORTED: Final = """type <> 'bytes'
    AND NOT (path IN ('StreamingLevels', 'PerInstanceSMData') AND value = '0')"""
"""This makes a newer export differ from one of the first release only where the content does."""


class Depth(IntEnum):
    """How much an export holds. Two are compared as deep as both go."""

    HEADERS = 0
    MAIN_OBJECTS = 1
    ALL_OBJECTS = 2


def survey(session: Session) -> tuple[Depth, pa.Table | None]:
    """Its depth, and its packages' checksums."""
    query = "SELECT package, checksum FROM checksum_rows JOIN package_rows USING (package_id)"
    depth = Depth(sum(map(session.can_give, ("properties", "objects"))))
    return depth, session.table(query) if session.has(CHECKSUMS.table) else None


def exported_versions(session: Session, depth: Depth, other: pa.Table | None) -> list[Version]:
    """Given the checksums of the `other` side, it leaves out what is in unchanged packages."""
    checksums = "(SELECT package_id, NULL::VARCHAR AS checksum FROM package_rows)"
    if session.has(CHECKSUMS.table):
        checksums = "checksum_rows"
    same = f"ANTI JOIN {session.store(other)} USING (package, checksum)" if other else ""
    every = f"package_rows LEFT JOIN {checksums} USING (package_id)"
    changed = session.temporary(f"SELECT package_id, package FROM {every} {same}")
    contents = "SELECT package_id, NULL AS contents FROM package_rows"
    for table in ("properties", "objects")[:depth]:
        session.require(table)
    if depth:
        parts = (
            (_OBJECTS, "true")
            if depth is Depth.ALL_OBJECTS
            else (_MAIN_OBJECTS, _AS_FIRST_EXPORTED)
        )
        contents = _CONTENTS.format(objects=parts[0], wanted=parts[1], changed=changed)
    query = _PACKAGES.format(
        checksums=checksums,
        contents=contents,
        facts=_FACTS,
        changed=changed,
        no_rows="'[]'" if depth else "NULL",
    )
    moved = {each.package: each.destination for each in session.redirects.redirectors.values()}
    rows = session.table(query).to_pylist()
    return [Version(**row, destination=moved.get(row["package"])) for row in rows]


def exported_objects(version: Version, title: str) -> Objects:
    """An export holds no wires, so Blueprint graphs are left out."""
    found, in_graphs = [], set[str | None]()
    for number, entry in enumerate(msgspec.json.decode(version.rows or "[]"), 1):
        key, role, name, class_name, class_path, outer, path, actor = entry["about"]
        if outer in in_graphs or _GRAPH.fullmatch(class_name or ""):
            in_graphs.add(key)
            continue
        about = number, key, role, name, class_name, class_path, outer, path
        found.append(
            (StoredObject(*about, None, None, actor, None, False, True), _tree(entry["rows"] or []))
        )
    return Objects(found, version.package, title)


def _tree(rows: list[list[str]]) -> dict[str, Any]:
    def branch() -> defaultdict[Any, Any]:
        return defaultdict(branch)

    root = branch()
    for path, kind, text in rows:
        node = root
        for inside, member in _STEP.findall(path):
            node = node[member or (inside,)]
        node[None] = kind, text
    return dict(_value(root) or {})


def _value(node: dict[Any, Any]) -> Any:
    """A node has its own row under None, its members by name, and its elements by a 1-tuple."""
    kind, text = node.pop(None, ("", ""))
    if kind in ("unread", "bytes"):
        return {f"${kind}": text}
    places = [(str(n),) for n in range(len(node))]
    if kind in ("length", "entries") and text == str(len(node)) and node.keys() == set(places):
        return [_value(node[place]) for place in places]
    if node or not kind:
        members = {
            key[0] if type(key) is tuple else key: _value(each) for key, each in node.items()
        }
        return members | ({"$length": int(text)} if kind == "length" else {})
    if kind in ("integer", "length"):
        return int(text)
    if kind == "float":
        return float(text) if math.isfinite(float(text)) else text
    return (
        text.lower() == "true"
        if kind == "boolean"
        else None
        if (kind, text) == ("reference", "None")
        else text
    )
