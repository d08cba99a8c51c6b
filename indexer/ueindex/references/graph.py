"""The references of a session, as arrays of integers.

A node is a package's id or, above those, a name that is referred to and that no file has.
"""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Final, NamedTuple

import numpy as np
import pyarrow as pa

from ueindex.references.algorithms import Adjacency, Ints, Mask
from ueindex.references.redirects import redirector_destinations, redirects_of
from ueindex.store.database import literal, run_with

if TYPE_CHECKING:
    from ueindex.query.session import Session

KINDS: Final = ("hard", "soft", "external")
HARD, SOFT, EXTERNAL = range(3)
NO_MAP: Final = -1
BUILT_DATA: Final = "ends_with(lower({}), '_builtdata')"


class Filter(NamedTuple):
    """Which references to follow. A map always leads to its external actors."""

    hard: bool = True
    soft: bool = True
    in_game: bool = False
    """Leave out those that only the editor uses."""


def is_ours(session: "Session", name: str) -> str:
    """SQL: whether the package that `name` evaluates to would be indexed if it existed."""
    if project := session.source.project:
        mounts = [mount.name for mount in project.mounts]
    else:
        query = "SELECT DISTINCT '/' || split_part(package, '/', 2) FROM package_rows"
        mounts = [mount for (mount,) in session.rows(query)]
    unlisted = session.rows(
        "SELECT package FROM package_rows WHERE status = 'unreadable' AND ends_with(file, '/')"
    )

    def under(folders: list[str]) -> str:
        tests = (f"starts_with(lower({name}), lower({literal(folder)}))" for folder in folders)
        return f"({' OR '.join(tests) or 'false'})"

    return f"({under([f'{m}/' for m in mounts])} AND NOT {under([f for (f,) in unlisted])})"


class Graph:
    def __init__(self, session: "Session", *, scripts: bool = False) -> None:
        """C++ modules, which are under /Script, are left out unless `scripts` is set."""
        self.session, self.redirects = session, redirects_of(session)
        (self.packages,) = session.rows(
            "SELECT coalesce(max(package_id) + 1, 0) FROM package_rows"
        )[0]
        """The first node that is no package."""
        links = session.temporary(
            f"""SELECT source, package_id AS node, if(node IS NULL, target, NULL) AS name, flags
                FROM (SELECT package_id AS source, target,
                             (if(hard, {HARD * 2}, {SOFT * 2}) + in_game::INTEGER)::TINYINT AS flags
                      FROM dependency_rows WHERE {scripts} OR NOT starts_with(target, '/Script/'))
                LEFT JOIN package_rows ON lower(target) = lower(package)"""
        )
        self._absent = session.temporary(
            f"""SELECT ({self.packages - 1} + row_number() OVER (ORDER BY min(name)))::INTEGER
                       AS node, min(name) AS package
                FROM {links} WHERE name IS NOT NULL GROUP BY lower(name)"""
        )
        self.names = (
            f"(SELECT package_id AS node, package FROM package_rows UNION ALL FROM {self._absent})"
        )
        """SQL for each node and its name."""
        self.nodes: int = self.packages + session.rows(f"SELECT count(*) FROM {self._absent}")[0][0]
        self.renamed = self._apply_redirects()
        """Where the config's package redirects lead."""
        self._load(links)

    def _load(self, links: str) -> None:
        source, stated, flags = self.columns(
            f"""SELECT source, node, flags FROM {links} WHERE node IS NOT NULL
                UNION ALL
                SELECT source, absent.node, flags
                FROM {links} JOIN {self._absent} absent ON lower(name) = lower(package)
                WHERE name IS NOT NULL
                UNION ALL
                SELECT owner.package_id, actor.package_id, {EXTERNAL * 2 + 1}::TINYINT
                FROM (FROM package_rows WHERE map IS NOT NULL) actor
                JOIN package_rows owner ON lower(actor.map) = lower(owner.package)"""
        )
        self.map_of = np.full(self.nodes, NO_MAP, np.int32)
        external = flags >> 1 == EXTERNAL
        self.map_of[stated[external]] = source[external]
        target = self.mapped(stated, self.renamed)
        if external.any():  # an actor imports its map as its outer, which is no use of the map
            keep = self.map_of[source] != target
            source, stated, target, flags = source[keep], stated[keep], target[keep], flags[keep]
        self.source, self.stated, self.target = source, stated, target
        self.kind, self.in_game = flags >> 1, flags & 1 == 1

    def _apply_redirects(self) -> dict[int, int]:
        if not self.redirects:
            return {}
        names = self.session.rows(f"FROM {self.names}")
        by_name = {name.lower(): node for node, name in names}
        renamed, added = {}, []
        for node, name in names:
            if not (new := self.redirects.apply(name)):
                continue
            if node < self.packages <= by_name.get(new.lower(), self.packages):
                continue  # a file is not given up for a name that has none
            if new.lower() not in by_name:
                by_name[new.lower()] = self.nodes
                added.append((self.nodes, new))
                self.nodes += 1
            renamed[node] = by_name[new.lower()]
        table = self.session.load({"node": "INTEGER", "package": "VARCHAR"}, added)
        self.session.connection.execute(f"INSERT INTO {self._absent} FROM {table}")
        return renamed

    @cached_property
    def redirectors(self) -> dict[int, int]:
        """The node that each redirector points to."""
        found = redirector_destinations(self.session)
        if not found:
            return {}
        table = self.session.load({"id": "INTEGER", "destination": "VARCHAR"}, found)
        query = (
            f"SELECT id, node FROM {table} JOIN {self.names} ON lower(destination) = lower(package)"
        )
        return {start: self.renamed.get(end, end) for start, end in self.session.rows(query)}

    def destinations(self, stop_at: Collection[int] = ()) -> Ints:
        """Each edge's target once redirectors are followed, though not past those in `stop_at`."""
        final: dict[int, int] = {}
        for node in self.redirectors:
            trail = set()
            while node in self.redirectors and not (
                node in final or node in trail or node in stop_at
            ):
                trail.add(node)
                node = self.redirectors[node]
            final |= dict.fromkeys(trail, final.get(node, node))
        targets = self.mapped(self.target, final)
        if any(node in self.renamed for node in stop_at):
            return np.where(np.isin(self.stated, list(stop_at)), self.stated, targets)
        return targets

    def mapped(self, nodes: Ints, changes: Mapping[int, int]) -> Ints:
        if not changes:
            return nodes
        table = np.arange(self.nodes, dtype=np.int32)
        table[list(changes)] = list(changes.values())
        return table[nodes]

    def passing(self, wanted: Filter) -> Mask:
        allowed: Mask = np.array([wanted.hard, wanted.soft, True])[self.kind]
        return allowed & self.in_game if wanted.in_game else allowed

    def adjacency(self, edges: Mask) -> Adjacency:
        return Adjacency(self.nodes, self.source[edges], self.target[edges])

    def nodes_named(self, package: str) -> list[int]:
        """More than one only where files collide."""
        return self.select(
            f"SELECT node FROM {self.names} WHERE lower(package) = lower({literal(package)})"
        )

    def select(self, query: str) -> list[int]:
        nodes: list[int] = np.sort(self.columns(query)[0]).tolist()
        return nodes

    def columns(self, query: str) -> list[Ints]:
        return [
            np.asarray(column)
            for column in self.session.connection.execute(query).fetchnumpy().values()
        ]

    def store(self, **columns: object) -> str:
        """Put arrays in a table of the session, with their `position`. Returns its name."""
        rows = pa.table(columns)
        name = self.session.temporary("SELECT 1")
        rows = rows.append_column("position", pa.array(np.arange(len(rows))))
        run_with(
            self.session.connection, rows, f"CREATE OR REPLACE TEMP TABLE {name} AS FROM given"
        )
        return name

    def described(self, nodes: str) -> str:
        """SQL for what there is to say of the nodes that the query `nodes` selects."""
        return f"""(
            SELECT package_id AS node, package, class, label, map, size, status, file
            FROM (FROM package_rows WHERE package_id IN ({nodes}))
            LEFT JOIN (FROM asset_rows WHERE is_main AND package_id IN ({nodes})) USING (package_id)
            UNION ALL BY NAME
            SELECT node, package,
                   CASE WHEN NOT {is_ours(self.session, "package")} THEN 'not indexed'
                        WHEN {BUILT_DATA.format("package")} THEN 'absent built data'
                        ELSE 'missing' END AS status
            FROM {self._absent})"""
