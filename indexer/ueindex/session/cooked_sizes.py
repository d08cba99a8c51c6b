"""What each package weighs in a build."""

from typing import Final

from ueindex.errors import QueryError
from ueindex.session.base import BaseSession
from ueindex.session.catalog import COOKED_ROWS

COOKED_SIZE: Final = "cooked_size"
"""With a build, any asset has this key. It is 0 for one that was not cooked."""


def is_cooked_size(session: BaseSession, name: str) -> bool:
    return name.lower() == COOKED_SIZE and session.has(COOKED_ROWS)


def cooked_size_sql(session: BaseSession) -> str:
    """Return SQL for the cooked size as text, in a row that has a `package_id`."""
    sizes = f"SELECT package_id AS sized_id, size FROM {sized_packages(session)}"
    return f"coalesce((SELECT size FROM ({sizes}) WHERE sized_id = package_id), 0)::VARCHAR"


def sized_packages(session: BaseSession) -> str:
    """SQL for `package_rows`. With a build, `size` is the cooked one, and NULL if not cooked.

    A cell of a World Partition map, which is no package of the project, counts for its map.
    """
    if not session.has(COOKED_ROWS):
        return "package_rows"
    session.require_held(COOKED_SIZE)
    return (
        "package_rows" if session.recorded.get("is_build") else session.cached(_with_cooked_sizes)
    )


def _with_cooked_sizes(session: BaseSession) -> str:
    require_shared_packages(session)
    sizes = session.temporary(
        f"""SELECT lower(if(map IS NULL OR lower(package) IN
                                (SELECT lower(package) FROM package_rows), package, map)) AS path,
                   sum(cooked_size)::BIGINT AS bytes
            FROM {COOKED_ROWS} WHERE is_cooked GROUP BY 1"""
    )
    return f"""(SELECT p.* REPLACE (bytes AS size)
                FROM package_rows p LEFT JOIN {sizes} ON lower(package) = path)"""


def require_shared_packages(session: BaseSession) -> None:
    """Refuse another game's build, in which everything would weigh nothing."""
    if not session.rows(
        f"""FROM {COOKED_ROWS} WHERE lower(package) IN (SELECT lower(package) FROM package_rows)
            LIMIT 1"""
    ):
        raise QueryError("The build has none of this project's packages. Check --build.")
