"""What no root reaches, and why an asset is or is not among it."""

import json
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from ueindex.errors import QueryError
from ueindex.project import Project
from ueindex.project.pointers import require_fetched
from ueindex.project.reference_settings import settings_of
from ueindex.query.session import Session
from ueindex.references.algorithms import (
    START,
    UNREACHED,
    Ints,
    Mask,
    path_to,
    search,
    spread_fully,
)
from ueindex.references.contents import read_contents
from ueindex.references.graph import LOCALISED, SOFT, Filter, Graph
from ueindex.references.managed import of_classes
from ueindex.references.mentions import Catalogue
from ueindex.references.naming import resolve_asset, short_list
from ueindex.references.results import Unused, Usage
from ueindex.references.roots import Roots
from ueindex.references.strings import MEDIA, paths_held
from ueindex.references.walking import chain_rows, walk
from ueindex.reporter import count_of
from ueindex.session.catalog import COOKED_ROWS
from ueindex.session.cooked_sizes import sized_packages


class Reachability:
    def __init__(self, session: Session, project: Project, jobs: int | None) -> None:
        require_fetched(project)
        self._session, self._graph, self._jobs = session, (graph := Graph(session)), jobs
        self._add_implied_references()
        self._catalogue = Catalogue(graph, project)
        self._roots = roots = Roots(graph, project, self._catalogue)
        self._every_edge = np.ones(len(graph.source), np.bool_)
        self._adjacency = graph.adjacency(self._every_edge)
        self._accepted = settings_of(project.config).absent_modules
        self._unseen_code = (
            f"may be loaded by the C++ of {', '.join(roots.unseen_code)}, which is here neither "
            "as source nor as binaries"
        )
        (self._packages,) = graph.columns("SELECT package_id FROM package_rows")

        self._used = search(self._adjacency, roots.certain)
        roots.add_by_ancestry(self._unreached())
        self._used = search(self._adjacency, roots.certain)
        self._follow_strings(self._used, roots.certain, self._used != UNREACHED)
        self._possibly_used = search(self._adjacency, self._not_used(roots.possible))
        is_possible = (self._possibly_used != UNREACHED) & (self._used == UNREACHED)
        self._follow_strings(self._possibly_used, roots.possible, is_possible)

    def _not_used(self, nodes: Iterable[int]) -> list[int]:
        return [node for node in nodes if self._used[node] == UNREACHED]

    def _follow_strings(self, parents: Ints, reasons: dict[int, str], holders: Mask) -> None:
        """Go on from the paths that the packages reached so far hold as plain strings."""
        newly, seen = np.flatnonzero(holders).tolist(), set[str]()
        while newly and (parents[self._unreached()] == UNREACHED).any():
            frontier = []
            for holder, text in self._strings_in(newly):
                for node in () if text in seen else self._not_used(self._catalogue.in_string(text)):
                    if parents[node] == UNREACHED and node < self._graph.packages:
                        parents[node] = START
                        reasons[node] = f"is named, or is in a folder named, in {holder}"
                        frontier.append(node)
                seen.add(text)
            newly = spread_fully(self._adjacency, parents, frontier)

    def _strings_in(self, nodes: list[int]) -> Iterator[tuple[str, str]]:
        """Yield each string with the package that holds it, unless it spells out a reference."""
        within = self._session.ancestry.classes_within
        media = of_classes([key for name in MEDIA for key in within(name)[0]])
        ids = f"FROM {self._graph.store(node=np.array(nodes, np.int32))} EXCEPT {media} AND is_main"
        named, numbered = self._catalogue.named, self._catalogue.numbered
        for node, holder, held in read_contents(self._session, ids, paths_held, self._jobs):
            referred_to = {node, *self._adjacency.of(node)}
            for text in sorted(held.strings):
                if referred_to.isdisjoint(named(text.partition(".")[0])):
                    yield holder, text
            for name in sorted(held.names):
                with_number = numbered(package := name.partition(".")[0])
                if referred_to.isdisjoint(named(package) + with_number):
                    yield holder, name
                    if with_number:
                        yield holder, f"{package}_"

    def _add_implied_references(self) -> None:
        graph = self._graph
        variants, sources = graph.columns(
            f"""SELECT package_id, node
                FROM (SELECT package_id,
                             regexp_replace(lower(package), '^(/[^/]+)/l10n/[^/]+', '\\1') source
                      FROM package_rows WHERE contains(lower(package), '/l10n/'))
                JOIN {graph.names} ON source = lower(package) AND node <> package_id"""
        )
        graph.add_edges(sources, variants, variants, LOCALISED)
        # A file under a redirected name is kept too: the redirect may not hold on every platform.
        moved = np.flatnonzero((graph.stated != graph.target) & (graph.stated < graph.packages))
        stated = graph.stated[moved]
        graph.add_edges(graph.source[moved], stated, stated, graph.kind[moved])
        if graph.redirects:
            self._add_redirect_chains()

    def _add_redirect_chains(self) -> None:
        """A name that is used keeps every file that its redirects lead to, step by step."""
        graph = self._graph
        names = self._session.rows(f"FROM {graph.names}")
        files = {name.lower(): node for node, name in names if node < graph.packages}
        links = {
            (node, files[later.lower()])
            for node, name in names
            for later in graph.redirects.chain(name)
            if later.lower() in files
        }
        sources, targets = np.array(sorted(links), np.int32).reshape(-1, 2).T
        graph.add_edges(sources, targets, targets, SOFT)

    def _unreached(self) -> list[int]:
        nodes: list[int] = self._packages[self._used[self._packages] == UNREACHED].tolist()
        return nodes

    def _require_all_read(self) -> None:
        if absent := self._roots.absent:
            lines = [f"{name} {why}" for name, (_, why) in sorted(absent.items())]
            raise QueryError(
                "Nothing can be called unused, since files that may refer to anything are not here:"
                f"{short_list(lines)}\n"
                "Fetch them (after a sparse checkout: git sparse-checkout disable), "
                "or list them in exclude under [references] in ueindex.toml."
            )
        if unread := [
            node for node in self._graph.unreadable() if node not in self._roots.excluded
        ]:
            raise QueryError(
                f"Nothing can be called unused, since {count_of(len(unread), 'package')} could not "
                f"be read, and may be a root or refer to anything:{self._graph.problems(unread)}\n"
                "Make them readable, or list them in exclude under [references] in ueindex.toml."
            )

    def unused(self, undecided_only: bool = False) -> Unused:
        self._require_all_read()
        if self._roots.unseen_code and self._unreached() and not undecided_only:
            accepted = json.dumps([*self._accepted, *self._roots.unseen_code], ensure_ascii=False)
            raise QueryError(
                f"Nothing can be called unused, since any asset {self._unseen_code}. Fetch either, "
                "or see the candidates with --undecided. To accept the risk, put this under "
                f"[references] in ueindex.toml:\n  absent_modules = {accepted}"
            )
        self._mention_unseen()
        unreached = self._unreached()
        is_certain = not self._roots.unseen_code
        unused = [
            node for node in unreached if self._possibly_used[node] == UNREACHED and is_certain
        ]
        undecided = sorted(set(unreached) - set(unused))
        reasons = [
            self._roots.possible[node]
            if self._possibly_used[node] == START
            else self._unseen_code
            if self._possibly_used[node] == UNREACHED
            else "is reached from an asset that may be a root"
            for node in undecided
        ]
        return Unused(self._table(unused), self._table(undecided, reason=reasons))

    def _mention_unseen(self) -> None:
        missing = [node for node in self._graph.missing() if self._used[node] != UNREACHED]
        if missing:
            self._session.notice(
                f"Used assets refer to {count_of(len(missing), 'missing package')}, whose own "
                'references cannot be seen. To list them: ueindex sql "FROM missing_references"'
            )

    def _table(self, nodes: list[int], **texts: list[str]) -> pa.Table:
        """With a build, only those that were cooked."""
        columns = {name: pa.array(values, pa.string()) for name, values in texts.items()}
        chosen = self._graph.store(node=np.array(nodes, np.int32), **columns)
        session, size, condition = self._session, "size", "true"
        if session.has(COOKED_ROWS):
            size, condition = "size AS cooked_size", "size IS NOT NULL"
        described = self._graph.described(f"SELECT node FROM {chosen}", sized_packages(session))
        return session.table(
            f"""SELECT {", ".join(["package", "class", size, *texts, "file"])} FROM {chosen}
                JOIN {described} USING (node) WHERE {condition} ORDER BY size DESC, package, file"""
        )

    def explain(self, asset: str) -> Usage:
        graph, package = self._graph, resolve_asset(self._session, asset)
        nodes = graph.nodes_named(package)
        if chain := self._chain(nodes, self._used, self._roots.certain):
            self._session.rests_on("false")  # no other package can make it unused
            return Usage(package, "used", *chain)
        self._require_all_read()
        if chain := self._chain(nodes, self._possibly_used, self._roots.possible):
            return Usage(package, "undecided", *chain)
        self._mention_unseen()
        referencers = walk(graph, nodes, Filter(), reverse=True, depth=1, repeats=False)
        if self._roots.unseen_code:
            return Usage(package, "undecided", f"It {self._unseen_code}.", referencers)
        reason = "It is no root, and nothing refers to it."
        if len(referencers):
            reason = "It is no root, and what refers to it is unused too."
        return Usage(package, "unused", reason, referencers)

    def _chain(
        self, nodes: list[int], parents: Ints, reasons: dict[int, str]
    ) -> tuple[str, pa.Table] | None:
        for node in nodes:
            if parents[node] != UNREACHED:
                path = path_to(parents, node)
                rows = chain_rows(self._graph, path, self._graph.target, self._every_edge)
                subject = (
                    "It" if len(path) == 1 else f"It is reached from {rows['package'][0]}, which"
                )
                return f"{subject} {reasons[path[0]]}.", rows
        return None


def make_cooked_unused(session: Session) -> None:
    if session.project is None:
        raise QueryError("Only a project has the roots that tell what is unused. Ask the project.")
    found = Reachability(session, session.project, None).unused()
    if count := len(found.undecided):
        session.notice(
            f"Left out of cooked_unused: {count_of(count, 'package')} that may or may not be used. "
            "See ueindex unused --undecided."
        )
    session.publish("cooked_unused", f"FROM {session.store(found.assets)}")
