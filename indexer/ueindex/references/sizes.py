"""What loading an asset pulls in through hard references, in bytes on disk, cooked or estimated."""

import numpy as np
import pyarrow as pa

from ueindex.errors import QueryError
from ueindex.query.session import Session
from ueindex.query.weights import weighed_packages
from ueindex.references.algorithms import UNREACHED, Ints, reached_sums, search, sole_owners
from ueindex.references.graph import Filter, Graph
from ueindex.references.naming import resolve_asset
from ueindex.references.results import Size
from ueindex.reporter import count_of
from ueindex.session.catalog import COOKED_ROWS
from ueindex.session.cooked_sizes import sized_packages


def _weights(graph: Graph, sized: str) -> list[Ints]:
    """Give each node its bytes, whether it is a file, and whether its weight is unknown."""
    ids, sizes, unread = graph.columns(
        f"SELECT package_id, coalesce(size, 0), status <> 'ok' FROM {sized}"
    )
    weights = np.zeros((3, graph.nodes), np.int64)
    weights[0, ids], weights[1, ids], weights[2, ids] = sizes, 1, unread
    weights[2, graph.missing()] = 1
    return list(weights)


def size_of(session: Session, asset: str, in_game: bool, estimate: bool) -> Size:
    package, graph = resolve_asset(session, asset), Graph(session)
    roots = graph.nodes_named(package)
    if problems := graph.problems(roots):
        raise QueryError(f"What {package} pulls in is unknown:{problems}")
    hard = graph.passing(Filter(soft=False, in_game=in_game)) & ~np.isin(graph.target, roots)
    sized = weighed_packages(session, estimate)
    adjacency, weights = graph.adjacency(hard), _weights(graph, sized)
    reached = np.flatnonzero(search(adjacency, roots) != UNREACHED)
    size, packages, unknown = (int(weight[reached].sum()) for weight in weights)
    if unknown:
        session.notice(
            f"A lower bound: it reaches {count_of(unknown, 'missing or unreadable package')}. "
            f"To see which: ueindex refs {package} --hard --depth 0"
        )

    if session.has(COOKED_ROWS) and (left := (weights[1] > weights[0])[reached].sum()):
        session.notice(f"Cooked sizes. Not cooked, so of no weight: {count_of(left, 'package')}.")

    members = f"SELECT node FROM {graph.store(node=reached)}"
    session.rests_on(f"status = 'ok' AND package_id IN ({members})")  # the others are told above
    by_class = f"""SELECT class, count(*) AS packages, coalesce(sum(size), 0)::BIGINT AS bytes
                   FROM {graph.described(members, sized)}
                   WHERE node < {graph.packages}
                   GROUP BY class ORDER BY bytes DESC, class"""

    direct = sorted({node for root in roots for node in adjacency.of(root)})
    owners = sole_owners(adjacency, direct)
    saved = np.bincount(owners[owners >= 0], weights[0][owners >= 0], len(direct))
    (totals,) = reached_sums(adjacency, direct, weights[:1])
    cuts = graph.store(node=np.array(direct, np.int32), bytes=totals, saves=saved.astype(np.int64))
    by_reference = f"""SELECT package, class, label, bytes, saves, status
                       FROM {cuts} JOIN {graph.described(f"SELECT node FROM {cuts}")} USING (node)
                       WHERE status <> 'not indexed' ORDER BY saves DESC, bytes DESC, package"""
    tables = (session.table(query) for query in (by_class, by_reference))
    return Size(package, size, packages, unknown, *tables)


def closure_sizes(graph: Graph, nodes: list[int], in_game: bool = False, sized: str = "") -> str:
    """Make a table of what each node pulls in: bytes, packages, and how many are unknown."""
    adjacency = graph.adjacency(graph.passing(Filter(soft=False, in_game=in_game)))
    weights = _weights(graph, sized or sized_packages(graph.session))
    size, packages, unknown = reached_sums(adjacency, nodes, weights)
    return graph.store(
        node=np.array(nodes, np.int32), bytes=size, packages=packages, unknown=unknown
    )


def heaviest(session: Session, in_game: bool, estimate: bool) -> pa.Table:
    graph, sized = Graph(session), weighed_packages(session, estimate)
    ranked = graph.select(
        f"""SELECT package_id FROM asset_rows JOIN package_rows USING (package_id)
            WHERE is_main AND map IS NULL
              AND (class = 'World' OR {session.ancestry.is_blueprint_sql})"""
    )
    sums = closure_sizes(graph, ranked, in_game, sized)
    described = graph.described(f"SELECT node FROM {sums}", sized)
    return session.table(
        f"""SELECT package, class, bytes, packages, coalesce(size, 0) AS own_bytes, unknown
            FROM {sums} JOIN {described} USING (node)
            ORDER BY bytes DESC, package"""
    )
