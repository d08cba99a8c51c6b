"""What `refs` and `why` answer."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from ueindex.errors import QueryError
from ueindex.query.session import Session
from ueindex.references.algorithms import UNREACHED, Adjacency, Ints, Mask, path_to, search
from ueindex.references.graph import EXTERNAL, KIND_NAME, Filter, Graph
from ueindex.references.naming import resolve_asset
from ueindex.reporter import count_of


def is_script(package: str) -> bool:
    return package.lower().startswith("/script/")


def walk(
    graph: Graph,
    starts: list[int],
    wanted: Filter,
    *,
    reverse: bool,
    depth: int | None,
    repeats: bool,
) -> pa.Table:
    """A row for each package within `depth` of the starts; with `repeats`, for each reference."""
    targets = graph.destinations(stop_at=starts if reverse else ())
    near, far = (targets, graph.source) if reverse else (graph.source, targets)
    usable = graph.passing(wanted) & (near != far)
    if depth == 1:
        usable &= np.isin(near, starts) | (graph.kind == EXTERNAL)
    edges = _strongest_first(graph, np.flatnonzero(usable), targets)
    adjacency = Adjacency(graph.nodes, near[edges], far[edges])
    edges = edges[adjacency.edges]
    to_map = np.full(graph.nodes, UNREACHED)
    if reverse:
        external = np.flatnonzero(graph.kind[edges] == EXTERNAL)
        to_map[near[edges[external]]] = external
    places, levels = _breadth_first(adjacency, starts, depth or graph.nodes, to_map.data)
    found = edges[np.array(places, np.int64)]
    depths = levels[far[found]]
    is_repeat = np.zeros(len(found), np.bool_)
    if repeats:
        level = levels[near[edges]]
        others = edges[(level != UNREACHED) & (level < (depth or graph.nodes))]
        others = np.concatenate([found, others])
        first = np.unique(near[others].astype(np.int64) << 32 | far[others], return_index=True)[1]
        others = others[first[first >= len(found)]]
        is_repeat = np.arange(len(found) + len(others)) >= len(found)
        found, depths = np.append(found, others), np.append(depths, levels[near[others]] + 1)
    steps = graph.store(
        depth=depths,
        node=far[found],
        parent=near[found],
        kind=graph.kind[found],
        in_game=graph.in_game[found],
        via=_via(graph, targets, found),
        repeated=is_repeat,
    )
    order = "depth, lower(coalesce(map, n.package)), label NULLS FIRST, n.package, p.package"
    return rows_of(graph, steps, order, ", repeated" if repeats else "")


def _strongest_first(graph: Graph, edges: Ints, targets: Ints) -> Ints:
    """Of several references between two packages, a hard and direct one speaks for all."""
    rank = graph.kind[edges].astype(np.int8) * 2 + (graph.stated[edges] != targets[edges])
    return edges[np.argsort(rank, kind="stable")]


def _breadth_first(
    graph: Adjacency, starts: list[int], deepest: int, to_map: Sequence[int]
) -> tuple[list[int], Ints]:
    """The place of the edge by which each node was reached, and every node's depth.

    An actor's edge in `to_map` adds no depth, since what the actor uses, its map uses.
    """
    levels, places, level = [UNREACHED] * graph.nodes, list[int](), 0
    first, targets, frontier = graph.first, graph.targets, starts
    for node in starts:
        levels[node] = 0
    while frontier and level < deepest:
        level, former, frontier = level + 1, frontier, []
        for node in former:
            for place in range(first[node], first[node + 1]):
                if levels[target := targets[place]] == UNREACHED:
                    levels[target] = level
                    places.append(place)
                    frontier.append(target)
        for node in frontier:
            if (place := to_map[node]) != UNREACHED and levels[targets[place]] == UNREACHED:
                levels[targets[place]] = level
                places.append(place)
                frontier.append(targets[place])
    return places, np.array(levels)


def rows_of(graph: Graph, steps: str, order: str, more: str = "") -> pa.Table:
    """Describe stored steps: `depth`, `node`, `parent`, `kind`, `in_game` and `via`."""
    return graph.session.connection.sql(
        f"""SELECT depth, n.package, class, label, map, {KIND_NAME} AS kind, in_game, status,
                   p.package AS parent, v.package AS via {more}
            FROM {steps} s JOIN {graph.described(f"SELECT node FROM {steps}")} n USING (node)
            LEFT JOIN {graph.names} p ON p.node = parent LEFT JOIN {graph.names} v ON v.node = via
            ORDER BY {order}"""
    ).to_arrow_table()


def chain_rows(graph: Graph, path: list[int], targets: Ints, usable: Mask) -> pa.Table:
    """A row for each node of a path, with the reference that leads to it."""
    following = np.full(graph.nodes, UNREACHED)
    following[path[:-1]] = path[1:]
    on_path = np.flatnonzero(usable & (following[graph.source] == targets))
    edges = _strongest_first(graph, on_path, targets)[::-1]
    edge_to = dict(zip(targets[edges].tolist(), edges.tolist(), strict=True))
    edges = np.array([edge_to[node] for node in path[1:]], np.int64)
    first = [None] if path else []
    steps = graph.store(
        depth=np.arange(len(path)),
        node=np.array(path, np.int32),
        parent=pa.array(first + path[:-1], pa.int32()),
        kind=pa.array(first + graph.kind[edges].tolist(), pa.int32()),
        in_game=pa.array(first + graph.in_game[edges].tolist(), pa.bool_()),
        via=pa.array(first + _via(graph, targets, edges).tolist(), pa.int32()),
    )
    return rows_of(graph, steps, "depth")


def _via(graph: Graph, targets: Ints, edges: Ints) -> Ints:
    return np.where(graph.stated[edges] == targets[edges], UNREACHED, graph.stated[edges])


def shortest_chain(session: Session, start: str, goal: str, wanted: Filter) -> pa.Table:
    start, goal = resolve_asset(session, start), resolve_asset(session, goal, absent=True)
    graph = Graph(session, scripts=is_script(goal))
    starts, goals = graph.nodes_named(start), graph.nodes_named(goal)
    targets, usable = graph.destinations(stop_at=goals), graph.passing(wanted)
    adjacency = Adjacency(graph.nodes, graph.source[usable], targets[usable])
    parents = search(adjacency, starts, goals)
    for node in goals:
        if parents[node] != UNREACHED:
            return chain_rows(graph, path_to(parents, node), targets, usable)
    unread = graph.select("SELECT package_id FROM package_rows WHERE status <> 'ok'")
    if blind := [node for node in unread if parents[node] != UNREACHED]:
        raise QueryError(
            f"No chain from {start} to {goal} can be seen, but one may pass through "
            f"{count_of(len(blind), 'package')} that could not be read:{graph.problems(blind)}"
        )
    session.notice(f"No chain of references leads from {start} to {goal}.")
    return chain_rows(graph, [], targets, usable)


def start_at(
    session: Session, asset: str, reverse: bool, scripts: bool
) -> tuple[Graph, str, list[int]]:
    """The graph to walk, and the asset's package and nodes."""
    package = resolve_asset(session, asset, absent=reverse)
    graph = Graph(session, scripts=scripts or is_script(package))
    starts = graph.nodes_named(package)
    if not reverse and (problems := graph.problems(starts)):
        raise QueryError(f"What {package} refers to is unknown:{problems}")
    return graph, package, starts
