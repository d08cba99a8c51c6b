"""How one build differs from another: in all, by folder, class and chunk, and by package."""

from typing import Final

import pyarrow as pa

from ueindex.query.session import Session
from ueindex.references.origins import Origins
from ueindex.session.catalog import COOKED_ROWS
from ueindex.workspace import Workspace

LEVELS: Final = ("total", "folder", "class", "chunk", "package")
_COOKED: Final = f"""
    SELECT coalesce(map, package) AS name, if(map IS NULL, class, 'World') AS class,
           cooked_size AS bytes, chunks, if(map IS NULL, package_id, NULL) AS node
    FROM {COOKED_ROWS} WHERE is_cooked"""
"""The cells of a World Partition map count for the map: their names mean nothing to anyone."""
_FOLDER: Final = "regexp_extract(name, '^((?:/[^/]*){1,3})/', 1)"
_GROUPS: Final = {
    "total": "'total'",
    "folder": _FOLDER,
    "class": "coalesce(class, 'No asset')",
    "chunk": "unnest(chunks)::VARCHAR",
}
_SIDES: Final = """coalesce(sum(bytes) FILTER (NOT is_new), 0)::BIGINT AS old,
                   coalesce(sum(bytes) FILTER (is_new), 0)::BIGINT AS new"""


def is_of_builds(changes: pa.Table) -> bool:
    return "growth" in changes.column_names


def compare_builds(old: Workspace, new: Workspace) -> pa.Table:
    """Give a row to the total and to each group and package that differs, most growth first."""

    def cooked(session: Session) -> pa.Table:
        session.require_held("cooked_size")
        return session.table(_COOKED)

    before = old.ask(cooked)
    return new.ask(lambda session: _changes(session, before, cooked(session)))


def _changes(session: Session, before: pa.Table, after: pa.Table) -> pa.Table:
    both = session.view(
        f"""SELECT *, false AS is_new FROM {session.store(before)}
            UNION ALL SELECT *, true FROM {session.store(after)}"""
    )
    groups = " UNION ALL ".join(
        f"""SELECT '{level}' AS level, max(key) AS name, {_SIDES}
            FROM (SELECT {key} AS key, bytes, is_new FROM {both}) GROUP BY lower(key)"""
        for level, key in _GROUPS.items()
    )
    chunks = "list_sort(list_distinct(flatten(list(chunks) FILTER ({}))))"
    packages = session.temporary(
        f"""FROM (SELECT 'package' AS level, arg_max(name, is_new) AS name, {_SIDES},
                         arg_max(class, is_new) AS class, max(node) FILTER (is_new) AS node,
                         {chunks.format("NOT is_new")} AS old_chunks,
                         {chunks.format("is_new")} AS new_chunks
                  FROM {both} GROUP BY lower(name))
            WHERE old <> new OR old_chunks <> new_chunks"""
    )
    return session.table(
        f"""SELECT level, name,
                   CASE WHEN old = new THEN if(level = 'total', 'same', 'other chunks')
                        WHEN old = 0 THEN 'added' WHEN new = 0 THEN 'removed'
                        WHEN new > old THEN 'grown' ELSE 'shrunk' END AS change,
                   old, new, new - old AS growth, class, old_chunks, new_chunks, chain
            FROM (FROM ({groups}) WHERE old <> new OR level = 'total'
                  UNION ALL BY NAME
                  FROM {packages} LEFT JOIN ({_chains(session, packages)}) USING (node))
            ORDER BY list_position({list(LEVELS)}, level), growth DESC, name"""
    )


def _chains(session: Session, packages: str) -> str:
    """Select each added `node`'s chain, from the primary asset that manages its start."""
    added = session.table(f"SELECT node FROM {packages} WHERE old = 0 AND node IS NOT NULL")
    if not len(added) or not session.has("dependency_rows"):
        return "SELECT NULL::INTEGER AS node, NULL::VARCHAR[] AS chain"
    chains = Origins(session).chains(added["node"].to_numpy())
    return f"""
        SELECT node, if(manager IS NULL, chain, list_prepend(manager, chain)) AS chain
        FROM {session.store(added.append_column("chain", chains))} LEFT JOIN (
            SELECT package, min(manager) AS manager
            FROM management_rows JOIN {COOKED_ROWS} USING (package_id)
            WHERE is_direct AND NOT ends_with(manager, ':' || package) GROUP BY 1
        ) ON package = chain[1]"""
