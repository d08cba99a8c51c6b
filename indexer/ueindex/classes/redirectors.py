"""The redirector that a move or a rename leaves in the place of an asset."""

from collections.abc import Callable
from typing import Any, Final, NamedTuple

from ueindex.classes.names import tag

REDIRECTORS: Final = (
    "SELECT package_id FROM asset_rows WHERE is_main AND class = 'ObjectRedirector'"
)
COLUMNS: Final = {"package_id": "INTEGER", "package": "VARCHAR", "destination": "VARCHAR"}


class Redirector(NamedTuple):
    package_id: int
    package: str
    destination: str | None
    """The package that it points to."""


def redirectors(rows: Callable[[str], list[Any]], *, has_imports: bool) -> list[Redirector]:
    """`rows` runs SQL on the header tables."""
    if not rows(f"{REDIRECTORS} LIMIT 1"):
        return []
    # Old engines wrote no tag, but a redirector imports nothing else.
    imported = """(SELECT min(target) FROM dependency_rows d WHERE d.package_id = a.package_id
                   AND hard AND NOT starts_with(target, '/Script/'))"""
    stated = f"""regexp_extract({tag("DestinationObject")}, '(/[^.'']+)\\.[^'']*''?$', 1)"""
    query = f"""SELECT package_id, package,
                       coalesce(nullif({stated}, ''), {imported if has_imports else "NULL"})
                FROM (FROM asset_rows WHERE is_main AND class = 'ObjectRedirector') a
                JOIN package_rows USING (package_id) ORDER BY package, file"""
    return list(map(Redirector._make, rows(query)))
