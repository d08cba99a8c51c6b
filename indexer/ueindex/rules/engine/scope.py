"""The packages that a check concerns: all but those that the config excludes."""

from functools import cached_property

from ueindex.query.session import Session
from ueindex.rules.config import paths


class Scope:
    def __init__(self, session: Session, exclude: list[str]) -> None:
        self._session, self._exclude = session, exclude

    def allows(self, path: str) -> str:
        """A condition on `path`, which is SQL for a package in lower case."""
        return f"NOT {paths.matches(path, self._exclude)}"

    @cached_property
    def packages(self) -> str:
        """A view of `package_id`, `status` and `path`."""
        return self._session.view(
            f"""FROM (SELECT package_id, status, lower(package) AS path FROM package_rows)
                WHERE {self.allows("path")}"""
        )

    def count(self, condition: str = "true") -> int:
        """Of `packages`."""
        return int(
            self._session.rows(f"SELECT count(*) FROM {self.packages} WHERE {condition}")[0][0]
        )
