"""The references of a session, as arrays of integers.

A node is a package's id or, above those, a name that is referred to and that no file has.
"""

from collections.abc import Collection, Mapping
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, Final, NamedTuple

import numpy as np
import pyarrow as pa

from ueindex.classes.names import package_of
from ueindex.references.algorithms import Adjacency, Ints, Mask
from ueindex.references.mounts import Mounts
from ueindex.references.redirected import redirected, redirects_content
from ueindex.sql.quoting import literal

if TYPE_CHECKING:
    from ueindex.query.session import Session

KINDS: Final = ("hard", "soft", "external", "name", "localised")
HARD, SOFT, EXTERNAL, NAME, LOCALISED = range(5)
KIND_NAME: Final = f"{list(KINDS)}[kind + 1]"
NO_MAP: Final = -1
BUILT_DATA: Final = "ends_with(lower({}), '_builtdata')"
_PROBLEMS_NAMED: Final = 200
_LIST: Final = """ueindex sql "FROM packages WHERE status <> 'ok'" """.strip()


class Filter(NamedTuple):
    """Which references to follow. A map always leads to its external actors."""

    hard: bool = True
    soft: bool = True
    in_game: bool = False
    """Leave out those that only the editor uses."""


class Graph:
    def __init__(self, session: "Session", *, scripts: bool = False, only: str = "true") -> None:
        """C++ modules, which are under /Script, are left out unless `scripts` is set.

        `only` is a condition that the wanted `dependency_rows` meet; more may be loaded.
        """
        session.require_rows("dependency_rows", "references")
        self.session, self.redirects = session, session.redirects.packages
        (self.packages,) = session.rows(
            "SELECT coalesce(max(package_id) + 1, 0) FROM package_rows"
        )[0]
        """The first node that is no package."""
        is_redirected = redirects_content(session)
        links = session.temporary(
            f"""SELECT source, package_id AS node, if(node IS NULL, target, NULL) AS name, flags
                FROM (SELECT package_id AS source, target,
                             (if(hard, {HARD * 2}, {SOFT * 2}) + in_game::INTEGER)::TINYINT AS flags
                      FROM dependency_rows WHERE ({scripts} OR NOT starts_with(target, '/Script/'))
                                             AND ({is_redirected} OR {only}))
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
        self.map_of = np.full(self.nodes, NO_MAP, np.int32)
        """The map of each external actor or object."""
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
        external = flags >> 1 == EXTERNAL
        self.map_of[stated[external]] = source[external]
        target = self.mapped(stated, self.renamed)
        if external.any():  # an actor imports its map as its outer, which is no use of the map
            keep = self.map_of[source] != target
            source, stated, target, flags = source[keep], stated[keep], target[keep], flags[keep]
        self.source, self.target = source, target
        self.stated = stated
        """Each edge's target as it is stored, before the config's redirects."""
        self.kind, self.in_game = flags >> 1, flags & 1 == 1

    def _apply_redirects(self) -> dict[int, int]:
        moved = redirected(self.session, f"SELECT package AS name FROM {self.names}")
        if not moved:
            return {}
        names = self.session.rows(f"FROM {self.names}")
        by_name = {name.lower(): node for node, name in names}
        renamed, added = dict[int, int](), list[str]()
        for node, name in names:
            if not (new := package_of(moved.get(name, ""))) or new.lower() == name.lower():
                continue
            if new.lower() not in by_name:
                by_name[new.lower()] = self.nodes + len(added)
                added.append(new)
            renamed[node] = by_name[new.lower()]
        self._add_nodes(added)
        return renamed

    def _add_nodes(self, names: list[str]) -> None:
        table = self.session.load(
            {"node": "INTEGER", "package": "VARCHAR"}, enumerate(names, self.nodes)
        )
        self.session.execute(f"INSERT INTO {self._absent} FROM {table}")
        self.map_of = np.concatenate([self.map_of, np.full(len(names), NO_MAP, np.int32)])
        self.nodes += len(names)

    def add_name(
        self,
        title: str,
        uses: list[tuple[int, str]],
        kind: int | Ints = NAME,
        in_game: bool | Mask = True,
    ) -> int:
        """Add a node for a tag, row or class, given its users and the name that each stores."""
        subject = self.nodes
        spellings = sorted({name for _, name in uses} - {title})
        nodes = {name: node for node, name in enumerate([title, *spellings], subject)}
        self._add_nodes(list(nodes))
        users, stated = np.array([(user, nodes[name]) for user, name in uses], int).reshape(-1, 2).T
        self.add_edges(users, stated, np.full(len(uses), subject), kind, in_game)
        return subject

    def add_edges(
        self,
        sources: Ints,
        stated: Ints,
        targets: Ints,
        kind: int | Ints,
        in_game: bool | Mask = True,
    ) -> None:
        self.source, self.stated = np.append(self.source, sources), np.append(self.stated, stated)
        self.target = np.append(self.target, targets)
        self.kind = np.append(self.kind, np.broadcast_to(kind, len(sources)))
        self.in_game = np.append(self.in_game, np.broadcast_to(in_game, len(sources)))

    @cached_property
    def mounts(self) -> Mounts:
        return Mounts(self.session)

    @cached_property
    def redirectors(self) -> dict[int, int]:
        """Return the node that each redirector points to."""
        found = [(r.package_id, r.destination) for r in self.session.redirects.redirectors.values()]
        if not found:
            return {}
        table = self.session.load({"id": "INTEGER", "destination": "VARCHAR"}, found)
        query = (
            f"SELECT id, node FROM {table} JOIN {self.names} ON lower(destination) = lower(package)"
        )
        return {start: self.renamed.get(end, end) for start, end in self.session.rows(query)}

    def final_nodes(self, stop_at: Collection[int] = ()) -> dict[int, int]:
        """Return where redirects and chains of redirectors end, not going past `stop_at`."""
        onward = self.redirectors | self.renamed
        final: dict[int, int] = {}
        for node in onward:
            trail = set()
            while node in onward and not (node in final or node in trail or node in stop_at):
                trail.add(node)
                node = onward[node]
            final |= dict.fromkeys(trail, final.get(node, node))
        return final

    def destinations(self, stop_at: Collection[int] = ()) -> Ints:
        """Return each edge's target once redirectors are followed."""
        final = self.final_nodes(stop_at)
        targets = self.mapped(self.target, {n: final[n] for n in self.redirectors if n in final})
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
        if wanted.in_game:
            self.session.require_held("in_game")
        allowed: Mask = np.array([wanted.hard, wanted.soft, True, True, True])[self.kind]
        return allowed & self.in_game if wanted.in_game else allowed

    def adjacency(self, edges: Mask) -> Adjacency:
        return Adjacency(self.nodes, self.source[edges], self.target[edges])

    def nodes_named(self, package: str) -> list[int]:
        """A name has more than one node only where files collide."""
        return self.select(
            f"SELECT node FROM {self.names} WHERE lower(package) = lower({literal(package)})"
        )

    def select(self, query: str) -> list[int]:
        nodes: list[int] = np.sort(self.columns(query)[0]).tolist()
        return nodes

    def columns(self, query: str) -> list[Ints]:
        return list(map(np.asarray, self.session.arrays(query)))

    def store(self, **columns: object) -> str:
        """Put arrays in a table of the session. Returns its name."""
        return self.session.store(pa.table(columns))

    def unreadable(self) -> list[int]:
        return self.select("SELECT package_id FROM package_rows WHERE status <> 'ok'")

    def problems(self, nodes: list[int]) -> str:
        """Return a line for each of these that could not be read, to end a message with."""
        rows = self.session.rows(
            f"""SELECT package, problem FROM package_rows WHERE status <> 'ok' AND package_id IN
                (SELECT node FROM {self.store(node=np.array(nodes, np.int32))}) ORDER BY 2, 1"""
        )
        lines = []
        for problem, group in groupby(rows[:_PROBLEMS_NAMED], key=lambda row: row[1]):
            lines += [f"  {problem}", *(f"    {package}" for package, _ in group)]
        if len(rows) > _PROBLEMS_NAMED:
            lines.append(f"""  and {len(rows) - _PROBLEMS_NAMED:,} more. To list them: {_LIST}""")
        return "".join(f"\n{line}" for line in lines)

    def missing(self) -> list[int]:
        """Return the nodes that should have a file here and have none, apart from built data."""
        nodes = self.select(
            f"SELECT node FROM {self.described('SELECT -1')} WHERE status = 'missing'"
        )
        return [node for node in nodes if node not in self.renamed]

    def described(self, nodes: str, packages: str = "package_rows") -> str:
        """Return SQL for what there is to say of the nodes that the query `nodes` selects."""
        return f"""(
            SELECT package_id AS node, package, class, label, map, size,
                   if({self.mounts.loads("file")}, status, 'not loaded') AS status, file
            FROM (FROM {packages} WHERE package_id IN ({nodes}))
            LEFT JOIN (FROM asset_rows WHERE is_main AND package_id IN ({nodes})) USING (package_id)
            UNION ALL BY NAME
            SELECT node, package,
                   CASE WHEN NOT {self.mounts.needs_file("package")} THEN 'not indexed'
                        WHEN {BUILT_DATA.format("package")} THEN 'absent built data'
                        ELSE 'missing' END AS status
            FROM {self._absent})"""
