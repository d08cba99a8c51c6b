"""The tables about a build, and what its packages weigh."""

from typing import Final

from ueindex.errors import QueryError
from ueindex.query.catalog import COOKED_ROWS
from ueindex.query.session import Session
from ueindex.references.mounts import Mounts
from ueindex.scan.details import SAVED_IDS

COOKED: Final = f"""
    SELECT package, class, is_cooked, cooked_size, chunks, managed_by, map FROM {COOKED_ROWS}"""
_COMPARED_BYTES: Final = 16
"""A GUID, which is also what the hash of a package from before UE 5.6 starts with."""


def make_cooked(session: Session) -> None:
    session.publish("cooked", session.without_lacking(COOKED))


def sized_packages(session: Session) -> str:
    """SQL for `package_rows`. With a build, `size` is the cooked one, and NULL if not cooked.

    A cell of a World Partition map, which is no package of the project, counts for its map.
    """
    if not session.has(COOKED_ROWS):
        return "package_rows"
    session.require_held("cooked_size")
    require_shared_packages(session)
    return session.cached(_with_cooked_sizes)


def _with_cooked_sizes(session: Session) -> str:
    sizes = session.temporary(
        f"""SELECT lower(if(map IS NULL OR lower(package) IN
                                (SELECT lower(package) FROM package_rows), package, map)) AS path,
                   sum(cooked_size)::BIGINT AS bytes
            FROM {COOKED_ROWS} WHERE is_cooked GROUP BY 1"""
    )
    return f"""(SELECT p.* REPLACE (bytes AS size)
                FROM package_rows p LEFT JOIN {sizes} ON lower(package) = path)"""


def make_changed_since_cook(session: Session) -> None:
    session.require_held("saved_id")
    require_shared_packages(session)
    listed = f"SELECT lower(package) FROM {COOKED_ROWS}"
    session.fill(
        SAVED_IDS, f"SELECT package_id FROM package_rows WHERE lower(package) IN ({listed})"
    )
    then, now = (
        f"left({text}, {2 * _COMPARED_BYTES})" for text in ("lower(hex(c.saved_id))", "s.saved_id")
    )
    changes = session.temporary(
        f"""FROM (SELECT c.package, c.class,
                         CASE WHEN p.package IS NULL THEN 'deleted'
                              WHEN {then} <> {now} THEN 'saved'
                              WHEN {then} IS NULL OR {now} IS NULL THEN 'unknown' END AS change,
                         file
                  FROM {COOKED_ROWS} c
                  LEFT JOIN package_rows p ON lower(c.package) = lower(p.package)
                  LEFT JOIN saved_id_rows s ON s.package_id = p.package_id
                  WHERE p.package IS NOT NULL OR {Mounts(session).is_indexed("c.package")}
                                                 AND NOT (c.map IS NOT NULL AND is_cooked))
            WHERE change IS NOT NULL ORDER BY change, package"""
    )
    session.publish("changed_since_cook", f"FROM {changes}")


def require_shared_packages(session: Session) -> None:
    """Another game's build would make everything weigh nothing, and nothing be unused."""
    if not session.rows(
        f"""FROM {COOKED_ROWS} WHERE lower(package) IN (SELECT lower(package) FROM package_rows)
            LIMIT 1"""
    ):
        raise QueryError("The build has none of this project's packages. Check --build.")
