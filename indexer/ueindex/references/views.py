"""The views `missing_references`, `missing_classes`, `hard_cycles` and `redirectors`.

Each is stored when it is made, so it still answers once the session may not read files.
"""

from typing import Final

import numpy as np

from ueindex.classes.redirectors import COLUMNS
from ueindex.errors import QueryError
from ueindex.query.session import Session
from ueindex.references.algorithms import components
from ueindex.references.graph import BUILT_DATA, HARD, NO_MAP, Graph
from ueindex.references.missing_classes import absent_classes
from ueindex.references.mounts import Mounts
from ueindex.references.redirected import redirected

_MEMBERS_NAMED: Final = 20  # every member's row has them, so all would be quadratic


def _publish(session: Session, name: str, query: str) -> None:
    session.publish(name, f"FROM {session.temporary(query)}")


def make_missing_references(session: Session) -> None:
    """Content that the engine leaves out may use more of its kind, and mounts that we lack."""
    mounts = Mounts(session)
    loaded = f"(SELECT lower(package) FROM package_rows WHERE {mounts.loads('file')})"
    unloaded = f"(SELECT lower(package) FROM package_rows WHERE NOT {mounts.loads('file')})"
    names = session.temporary(
        """FROM (SELECT DISTINCT target FROM dependency_rows)
           WHERE NOT starts_with(target, '/Script/')"""
    )
    moved = redirected(session, f"SELECT target AS name FROM {names}")
    renamed = session.load({"target": "VARCHAR", "redirected_to": "VARCHAR"}, moved.items())
    has_no_object = "false"
    if any("." in new for new in moved.values()):
        has_no_object = """regexp_matches(redirected_to, '[.][^.:]+$')
            AND lower(sought) NOT IN (SELECT lower(package) FROM package_rows WHERE status <> 'ok')
            AND regexp_replace(lower(redirected_to), '_c$', '') NOT IN (
                SELECT regexp_replace(lower(package || '.' || name), '_c$', '')
                FROM asset_rows JOIN package_rows USING (package_id))"""
    targets = session.temporary(
        f"""SELECT target, {BUILT_DATA.format("target")} AS is_built_data, redirected_to,
                   {mounts.cause("sought")} AS cause,
                   if({mounts.may_be_off("sought")}, NULL, true) AS is_missing,
                   {mounts.needs_file("sought")} OR {mounts.may_be_off("sought")} AS for_loaded,
                   {mounts.is_indexed("sought")} AND lower(sought) NOT IN {unloaded} AS for_others
            FROM (FROM (SELECT *, coalesce(split_part(redirected_to, '.', 1), target) AS sought
                        FROM {names} LEFT JOIN {renamed} USING (target))
                  WHERE lower(sought) NOT IN {loaded} OR {has_no_object})"""
    )
    _publish(
        session,
        "missing_references",
        f"""SELECT package, target, if(hard, 'hard', 'soft') AS kind, in_game, is_built_data,
                   redirected_to, cause, is_missing
            FROM dependency_rows JOIN {targets} USING (target) JOIN package_rows USING (package_id)
            WHERE if({mounts.loads("file")}, for_loaded, for_others)
            {_redirected_classes(session)}
            {"ORDER BY package, target, kind" if session.options.keeps_order else ""}""",
    )


def _redirected_classes(session: Session) -> str:
    """Return SQL that adds the assets whose C++ class or parent a redirect leads to nothing."""
    if not session.project or not any(each.kind == "class" for each in session.redirects.declared):
        return ""
    return f"""UNION ALL
               SELECT DISTINCT package, redirected_from, 'hard', true, false, class, cause,
                      is_missing
               FROM {session.cached(absent_classes)} WHERE redirected_from IS NOT NULL"""


def make_missing_classes(session: Session) -> None:
    if session.project is None:
        raise QueryError("Only a project has the C++ that tells which classes exist. Ask that.")
    _publish(
        session,
        "missing_classes",
        f"""SELECT * EXCLUDE (redirected_from) FROM {session.cached(absent_classes)}
            WHERE redirected_from IS NULL ORDER BY ALL""",
    )


def make_hard_cycles(session: Session) -> None:
    graph = Graph(session)
    home = graph.map_of[graph.source]
    within_one_map = (home != NO_MAP) & (home == graph.map_of[graph.target])
    hard = graph.adjacency((graph.kind == HARD) & ~within_one_map)
    cycles = [group for group in components(hard, range(graph.packages)) if len(group) > 1]
    found = graph.store(
        package_id=np.array([node for cycle in cycles for node in cycle], np.int32),
        number=np.repeat(np.arange(len(cycles)), np.array([len(c) for c in cycles], np.int64)),
    )
    _publish(
        session,
        "hard_cycles",
        f"""WITH named AS (SELECT DISTINCT number, package
                           FROM {found} JOIN package_rows USING (package_id)),
                 cycles AS (SELECT number, count(*) AS size,
                                   min_by(package, lower(package), {_MEMBERS_NAMED}) AS names
                            FROM named GROUP BY number),
                 listed AS (SELECT number, size, names[1] AS cycle,
                                   array_to_string(names, ', ') || if(size > len(names),
                                       ' and ' || (size - len(names)) || ' more', '') AS members
                            FROM cycles)
            SELECT cycle, size, package, members
            FROM (FROM named ORDER BY package) JOIN listed USING (number)
            ORDER BY cycle, package""",
    )


def make_redirectors(session: Session) -> None:
    found = session.load(COLUMNS, session.redirects.redirectors.values())
    _publish(
        session,
        "redirectors",
        f"""SELECT DISTINCT package, destination, referencer
            FROM {found}
            LEFT JOIN (SELECT package AS referencer, target
                       FROM dependency_rows JOIN package_rows USING (package_id))
                   ON lower(target) = lower(package)
            ORDER BY ALL""",
    )
