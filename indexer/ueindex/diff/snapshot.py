"""One side of a comparison: all that a session knows of its packages, as two tables."""

from collections.abc import Iterable, Sequence
from typing import Final, NamedTuple

import pyarrow as pa

from ueindex.blueprints.changes import graph_facts
from ueindex.classes.ancestry import IS_COMPANION
from ueindex.query.session import Session
from ueindex.references.redirects import redirector_destinations
from ueindex.scan.details import CHECKSUMS, PROPERTIES


class Content(NamedTuple):
    """What is known of a package from its file, and of an LFS object from its pointer."""

    package: str
    checksum: str | None
    size: int | None
    extension: str | None


class Snapshot(NamedTuple):
    packages: pa.Table
    """id, package, name, class, label, map, size, checksum, extension, status, problem and
    destination."""
    facts: pa.Table
    """id, aspect, object, key, value; `identity` tells apart the facts that share a key."""
    has_properties: bool


_EVERY_PACKAGE: Final = "SELECT package_id FROM package_rows"
_HEADER: Final = f"""
    SELECT package_id AS id, 'asset' AS aspect, name AS object, '' AS key,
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
_PROPERTIES: Final = """
    UNION ALL
    SELECT package_id, if(type = 'unread', 'unread', 'property'), object, path, value
    FROM property_rows WHERE NOT starts_with(path, 'LastEditedDocuments')  -- tabs and scrolling
"""


def _files(session: Session, contents: Sequence[Content]) -> str:
    """What is known of each file. An export has no `contents`, but may have checksums."""
    if not contents and session.has(CHECKSUMS.table):
        session.fill(CHECKSUMS, _EVERY_PACKAGE)
        return "(SELECT *, NULL::BIGINT AS bytes, NULL::VARCHAR AS suffix FROM checksum_rows)"
    columns = {"package": "VARCHAR", "checksum": "VARCHAR", "bytes": "BIGINT", "suffix": "VARCHAR"}
    return f"""(SELECT package_id, checksum, bytes, suffix
                FROM {session.load(columns, contents)} JOIN package_rows USING (package))"""


def take(
    session: Session, contents: Sequence[Content] = (), empty_rows: Iterable[tuple[str, str]] = ()
) -> Snapshot:
    """`empty_rows` has the package and name of each DataTable row that no property stands for."""
    has_properties = session.has(PROPERTIES.table)
    if has_properties:
        session.fill(PROPERTIES, _EVERY_PACKAGE)
    readable = [
        name for (name,) in session.rows("SELECT package FROM packages WHERE status = 'ok'")
    ]
    texts = dict.fromkeys(("package", "graph", "node", "title", "fingerprint"), "VARCHAR")
    graphs = session.load(texts, graph_facts(session, readable))
    files = _files(session, contents)
    rows = session.load({"package": "VARCHAR", "object": "VARCHAR"}, empty_rows)
    redirectors = session.load(
        {"package_id": "INTEGER", "destination": "VARCHAR"}, redirector_destinations(session)
    )
    # Of files that collide on a name, one stands for it.
    packages = f"""
        SELECT package_id AS id, package, name, class, label, map, coalesce(bytes, size) AS size,
               checksum, lower(regexp_extract(coalesce(suffix, file), '[.][^.]*$')) AS extension,
               status, problem, destination
        FROM package_rows LEFT JOIN (FROM asset_rows WHERE is_main) USING (package_id)
        LEFT JOIN {files} USING (package_id) LEFT JOIN {redirectors} USING (package_id)
        QUALIFY row_number() OVER (PARTITION BY lower(package) ORDER BY file, checksum) = 1"""
    facts = f"""
        SELECT *, key AS identity
        FROM ({_HEADER} {_PROPERTIES if has_properties else ""})
        UNION ALL
        SELECT package_id, if(node = '', 'graph', 'node'), graph,
               if(node = '' AND title = graph, '', title), fingerprint, node
        FROM {graphs} JOIN package_rows USING (package)
        UNION ALL
        SELECT package_id, 'property', object, '', '(no stored values)', ''
        FROM {rows} JOIN package_rows USING (package)"""
    return Snapshot(session.table(packages), session.table(facts), has_properties)
