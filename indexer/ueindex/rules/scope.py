"""The packages that one check concerns."""

from collections.abc import Collection
from functools import cached_property
from typing import Final

from ueindex.query.session import Session
from ueindex.rules import paths
from ueindex.store.database import literal

_FEW: Final = 100  # up to here, searching a list for each row beats a join


class Scope:
    def __init__(
        self, session: Session, exclude: list[str], changed: Collection[str] | None
    ) -> None:
        """`changed` names packages, deleted ones too. None is the whole project."""
        self._session, self._exclude = session, exclude
        self.changed = None if changed is None else {package.lower() for package in changed}

    def allows(self, path: str) -> str:
        """A condition on `path`, which is SQL for a package in lower case: it is not excluded."""
        return f"NOT {paths.matches(path, self._exclude)}"

    def holds(self, path: str) -> str:
        """Likewise: it is to be checked."""
        if self.changed is None:
            return self.allows(path)
        return f"{self.allows(path)} AND {path} IN (FROM {self._changed})"

    def concerns(self, path: str, related: str | None) -> str:
        """Likewise for a finding, which may be of a folder or involve a list of other packages."""
        if self.changed is None:
            return f"coalesce({self.allows(path)}, true)"
        tests = [f"{path} IN (FROM {self._with_folders})"]
        if related:
            tests.append(self._any_changed(related))
        is_of_project = f"{path} IS NULL OR NOT starts_with({path}, '/')"
        return f"({is_of_project} OR {self.allows(path)} AND ({' OR '.join(tests)}))"

    def _any_changed(self, paths: str) -> str:
        if self.changed and len(self.changed) <= _FEW:
            changed = ", ".join(map(literal, self.changed))
            return f"len([p FOR p IN {paths} IF list_contains([{changed}], p)]) > 0"
        return f"EXISTS (FROM unnest({paths}) u(path) SEMI JOIN {self._changed} USING (path))"

    @cached_property
    def packages(self) -> str:
        """A table of `package_id`, `status` and `path` for those to check."""
        return self._session.temporary(
            f"""FROM (SELECT package_id, status, lower(package) AS path FROM package_rows)
                WHERE {self.holds("path")}"""
        )

    def count(self, condition: str = "true") -> int:
        """Of `packages`."""
        return int(
            self._session.rows(f"SELECT count(*) FROM {self.packages} WHERE {condition}")[0][0]
        )

    @cached_property
    def _changed(self) -> str:
        return self._load(self.changed or ())

    @cached_property
    def _with_folders(self) -> str:
        parts = [package.split("/") for package in self.changed or ()]
        names = {"/".join(p[: n + 1]) for p in parts for n in range(len(p))}
        return self._load(names | {f"{name}/" for name in names})

    def _load(self, names: Collection[str]) -> str:
        return self._session.load({"path": "VARCHAR"}, [(name,) for name in names])
