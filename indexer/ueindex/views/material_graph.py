"""What each material, instance and function builds on: its parents, and the functions it calls."""

from functools import cached_property
from typing import Final

from ueindex.query import objects, values
from ueindex.query.keys import ClassKeys, Key, of_classes
from ueindex.query.session import Session
from ueindex.references.redirects import current_packages

INSTANCES: Final = ("MaterialInstance", "MaterialFunctionInstance")
_HOLDERS: Final = ("MaterialInterface", "MaterialFunctionInterface", "MaterialFunction")
_PACKAGE: Final = r"regexp_extract({}, '(/[^.'']+)\.[^'']*''?$', 1)"
_DEEPEST: Final = 64  # which also ends a loop of parents


class MaterialGraph:
    """Get it with `session.cached`. Each property is SQL for a table."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def _assets(self, *classes: str) -> str:
        ancestry = self._session.ancestry
        keys = {key for name in classes for key in ancestry.classes_within(name)[0]}
        return f"is_main AND {of_classes(sorted(keys))}"

    @cached_property
    def holders(self) -> str:
        """The `package_id` of each material, instance and function."""
        query = f"SELECT package_id FROM asset_rows WHERE {self._assets(*_HOLDERS, *INSTANCES)}"
        return self._session.temporary(query)

    @cached_property
    def parents(self) -> str:
        """Each instance's `package_id`, and its parent's as `used`: NULL if we do not have it."""
        known = ClassKeys(self._session, INSTANCES[0]).find("Parent") or Key.stored("Parent")
        found = values.resolve(self._session, self._assets(*INSTANCES), [known]).table
        return self.links(
            f"""SELECT package_id, value_0 AS value FROM {found}
                WHERE value_0 IS DISTINCT FROM 'None'"""
        )

    def links(self, references: str) -> str:
        """The same for a SELECT of `package_id` and a `value` that names an asset."""
        session = self._session
        named = session.temporary(
            f"SELECT package_id, {_PACKAGE.format('value')} AS stated FROM ({references})"
        )
        names = session.rows(f"SELECT DISTINCT stated FROM {named} WHERE stated <> ''")
        current = current_packages(session, (name for (name,) in names))
        moved = session.load({"stated": "VARCHAR", "current": "VARCHAR"}, current.items())
        return session.temporary(
            f"""SELECT DISTINCT package_id, used FROM {named} LEFT JOIN {moved} USING (stated)
                LEFT JOIN (SELECT package_id AS used, lower(package) AS path FROM package_rows
                           WHERE package_id IN (FROM {self.holders})) ON path = lower(current)"""
        )

    def reached(self, links: str) -> str:
        """For each `package_id`: itself and all that it has `used` by links, by `distance`."""
        return self._session.temporary(
            f"""WITH RECURSIVE reached(package_id, used, distance) AS (
                    SELECT package_id, package_id, 0 FROM {self.holders} UNION
                    SELECT r.package_id, link.used, distance + 1
                    FROM reached r JOIN {links} link ON link.package_id = r.used
                    WHERE distance < {_DEEPEST})
                SELECT package_id, used, min(distance) AS distance FROM reached GROUP BY ALL"""
        )

    @cached_property
    def lineage(self) -> str:
        return self.reached(self.parents)

    @cached_property
    def masters(self) -> str:
        """Each `package_id` whose chain of parents ends at a material, with that as `master`."""
        return self._session.temporary(
            f"""SELECT l.package_id, used, package AS master
                FROM {self.lineage} l JOIN package_rows p ON p.package_id = used
                WHERE used IN (SELECT package_id FROM asset_rows
                               WHERE {self._assets("Material")})"""
        )

    def values_of(self, *classes: str) -> str:
        """What the objects of these classes store, beside each one's `class` and `number`."""
        found = objects.read(self._session, classes=classes, packages=f"FROM {self.holders}")
        return self._session.temporary(
            f"""SELECT package_id, number, class, path, type,
                       if(type = 'unread', NULL, value) AS value
                FROM ({found}) LEFT JOIN {objects.VALUES} USING (package_id, number)"""
        )
