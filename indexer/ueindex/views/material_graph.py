"""What each material, instance and function builds on: its parents, and the functions it calls."""

from functools import cached_property
from typing import Final

from ueindex.query.columns import Columns
from ueindex.query.session import Session
from ueindex.values import values
from ueindex.values.membership import of_classes
from ueindex.values.subjects import Subjects
from ueindex.views.answers import targets

INSTANCES: Final = ("MaterialInstance", "MaterialFunctionInstance")
_HOLDERS: Final = ("MaterialInterface", "MaterialFunctionInterface", "MaterialFunction")
_DEEPEST_CALL: Final = 64  # which also ends a loop of functions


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
        """Return the `package_id` of each material, instance and function."""
        query = f"SELECT package_id FROM asset_rows WHERE {self._assets(*_HOLDERS, *INSTANCES)}"
        return self._session.temporary(query)

    @cached_property
    def parents(self) -> str:
        """Give each instance its parent's `package_id` as `used`, or NULL if we lack it."""
        known = Columns.of(self._session, INSTANCES[0]).key("Parent")
        found, (parent,) = values.resolve(
            self._session, Subjects(self._assets(*INSTANCES)), [known]
        )
        return self.links(
            f"""SELECT package_id, {parent.text} AS value FROM {found}
                WHERE {parent.text} IS DISTINCT FROM 'None'"""
        )

    def targets(self, references: str) -> str:
        return targets(self._session, references, f"package_id IN (FROM {self.holders})")

    def links(self, references: str) -> str:
        """Resolve a SELECT of `package_id` and a `value` that names an asset, as `parents` does."""
        found = self.targets(f"SELECT value FROM ({references})")
        return self._session.temporary(
            f"""SELECT DISTINCT package_id, used, lost FROM ({references})
                LEFT JOIN {found} ON reference = value"""
        )

    def called(self, calls: str) -> str:
        """Give each `package_id` itself and the functions that it has `used`, by `distance`.

        `used` is NULL for one that we do not follow, or do not have. That one is `lost`.
        """
        of_functions = f"SELECT package_id FROM asset_rows WHERE {self._assets(INSTANCES[1])}"
        links = f"""FROM {calls} UNION FROM {self.parents}
                    WHERE used ISNULL OR package_id IN ({of_functions})"""
        return self._session.temporary(
            f"""WITH RECURSIVE reached(package_id, used, lost, distance) AS (
                    SELECT package_id, package_id, NULL::INTEGER, 0 FROM {self.holders} UNION
                    SELECT r.package_id, link.used, link.lost, distance + 1
                    FROM reached r JOIN ({links}) link ON link.package_id = r.used
                    WHERE distance < {_DEEPEST_CALL})
                SELECT package_id, if(min(distance) < {_DEEPEST_CALL}, used, NULL) AS used, lost,
                       min(distance) AS distance
                FROM reached GROUP BY package_id, reached.used, lost"""
        )

    @cached_property
    def _jumps(self) -> list[str]:
        """The n-th has each instance's ancestor 2**n steps up, so a long chain takes few rounds."""
        session, jumps = self._session, list[str]()
        jump = session.view(f"FROM {self.parents} WHERE used NOTNULL")
        ((count,),) = session.rows(f"SELECT count(*) FROM {jump}")
        # No chain is longer than that, but a loop never ends.
        while 2 ** len(jumps) <= count and session.rows(f"FROM {jump} LIMIT 1"):
            jumps.append(jump)
            jump = session.temporary(
                f"SELECT a.package_id, b.used FROM {jump} a JOIN {jump} b ON b.package_id = a.used"
            )
        return jumps

    def with_ancestors(self, packages: str) -> str:
        """Add their ancestors to a SELECT of `package_id`."""
        for jump in self._jumps:
            above = f"SELECT used FROM {jump} WHERE package_id IN ({packages})"
            packages = f"FROM {self._session.temporary(f'{packages} UNION {above}')}"
        return packages

    def inherited(self, rows: str, *keys: str, order: str = "distance") -> str:
        """Hand these rows down to each `package_id` below, at their `distance`.

        Of those that agree in the `keys`, an instance keeps only the first by `order`.
        """
        for n, jump in enumerate(self._jumps):
            is_heir = f"package_id IN (SELECT package_id FROM {jump})"
            kept = f"""SELECT DISTINCT ON ({", ".join(("package_id", *keys))}) * FROM (
                           FROM ({rows}) WHERE {is_heir} UNION ALL
                           SELECT r.* REPLACE (j.package_id AS package_id,
                                               distance + {2**n} AS distance)
                           FROM {jump} j JOIN ({rows}) r ON r.package_id = j.used
                       ) ORDER BY {order}"""
            every = f"({kept}) UNION ALL FROM ({rows}) WHERE NOT {is_heir}"
            rows = f"FROM {self._session.temporary(every)}"
        return rows

    @property
    def materials(self) -> str:
        """Return a SELECT of the `package_id` of each that is no instance and no function."""
        return f"SELECT package_id FROM asset_rows WHERE {self._assets('Material')}"

    @cached_property
    def masters(self) -> str:
        """Give each `package_id` the `master` material at which its chain of parents ends."""
        own = f"""SELECT package_id, package AS master, package_id AS master_id, 0 AS distance
                  FROM package_rows WHERE package_id IN ({self.materials})"""
        return f"(SELECT package_id, master, master_id FROM ({self.inherited(own)}))"
