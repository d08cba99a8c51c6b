"""The packages that a check concerns: all but those that the config excludes.

A path covers a package by its own name and, for an external actor, by that of its map.
"""

from functools import cached_property
from typing import Final

from ueindex.query.session import Session
from ueindex.rules.config import paths

PATHS: Final = ("path", "home")
"""The columns of `Scope.packages` that a path is tested against."""


def map_by_name(path: str) -> str:
    """Return SQL for the map of an external actor whose file is gone, or else for `path`."""
    injected = r"^/[^/]+(/__external\w+__)/(contentbundle|edl)/[^/]+"
    external = r"/__external(actors|objects)__(/.*)(/[^/]+){3}$"
    of_map = rf"regexp_replace(regexp_replace({path}, '{injected}', '/game\1'), '{external}', '\2')"
    return f"if(contains({path}, '/__external'), {of_map}, {path})"


class Scope:
    def __init__(self, session: Session, exclude: list[str]) -> None:
        self._session, self.exclude = session, exclude

    def allows(self, *path: str) -> str:
        """Return a condition on SQL for a package in lower case, in one spelling or several."""
        return f"NOT ({' OR '.join(paths.matches(each, self.exclude) for each in path)})"

    @cached_property
    def packages(self) -> str:
        """A view of `package_rows` with the `PATHS`."""
        return self._session.view(
            f"""FROM (SELECT *, lower(package) AS path, lower(coalesce(map, package)) AS home
                      FROM package_rows) WHERE {self.allows(*PATHS)}"""
        )

    @cached_property
    def unreadable(self) -> str | None:
        """Select the `package` and `name` of each package that cannot be read, if any."""
        rows = f"""SELECT package, parse_filename(package) AS name FROM {self.packages}
                   WHERE status <> 'ok'"""
        return (
            rows
            if self._session.statuses.keys() - {"ok"} and self._session.rows(f"{rows} LIMIT 1")
            else None
        )

    def with_homes(self, rows: str, package: str) -> str:
        """Return a SELECT of these rows with the `PATHS`, as `ueindex_path` and `ueindex_home`."""
        return f"""SELECT * EXCLUDE (ueindex_map), coalesce(ueindex_map,
                       {map_by_name("ueindex_path")})
                       AS ueindex_home
                   FROM (SELECT *, lower({package}::VARCHAR COLLATE "binary") AS ueindex_path
                       FROM {rows})
                   LEFT JOIN (SELECT lower(package) AS ueindex_path, min(lower(map)) AS ueindex_map
                              FROM package_rows WHERE map NOTNULL GROUP BY 1)
                                  USING (ueindex_path)"""

    def count(self, condition: str = "true") -> int:
        """Count the `packages` that meet a condition."""
        return int(
            self._session.rows(f"SELECT count(*) FROM {self.packages} WHERE {condition}")[0][0]
        )
