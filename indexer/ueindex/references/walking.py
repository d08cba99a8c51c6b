"""What `refs` and `why` answer."""

import numpy as np
import pyarrow as pa

from ueindex.classes.redirectors import REDIRECTORS
from ueindex.errors import QueryError
from ueindex.query.session import Session
from ueindex.references.algorithms import (
    UNREACHED,
    Adjacency,
    Ints,
    Mask,
    begin,
    pairs,
    path_to,
    search,
    spread,
)
from ueindex.references.graph import KIND_NAME, NO_MAP, Filter, Graph
from ueindex.references.naming import native_path, resolve_asset
from ueindex.reporter import count_of
from ueindex.sql.quoting import literal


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
    """Give a row to each package within `depth` or, with `repeats`, to each reference."""
    targets = graph.destinations(stop_at=starts if reverse else ())
    near, far = (targets, graph.source) if reverse else (graph.source, targets)
    usable = graph.passing(wanted) & (near != far)
    adjacency = Adjacency(graph.nodes, near[usable], far[usable])
    deepest = depth or graph.nodes
    parents, levels = _levels(adjacency, starts, deepest, graph.map_of if reverse else None)
    if not reverse:  # any package may refer to the start, but only these lead on from it
        followed = graph.store(node=np.flatnonzero((levels != UNREACHED) & (levels < deepest)))
        graph.session.rests_on(f"package_id IN (SELECT node FROM {followed})")
    is_first = parents[far] == near
    is_shown = is_first | ((levels[near] != UNREACHED) & (levels[near] < deepest) & repeats)
    found = _strongest(graph, np.flatnonzero(usable & is_shown), targets)
    steps = graph.store(
        depth=np.where(is_first[found], levels[far[found]], levels[near[found]] + 1),
        node=far[found],
        parent=near[found],
        kind=graph.kind[found],
        in_game=graph.in_game[found],
        via=_via(graph, targets, found),
        repeated=~is_first[found],
    )
    order = "depth, lower(coalesce(map, n.package)), label NULLS FIRST, n.package, p.package"
    return rows_of(graph, steps, order, ", repeated" if repeats else "")


def _strongest(graph: Graph, edges: Ints, targets: Ints) -> Ints:
    """Keep one edge for each pair of packages. A hard and direct one speaks for the others."""
    ranks = graph.stated[edges], graph.stated[edges] != targets[edges], graph.kind[edges]
    edges = edges[np.lexsort(ranks)]
    return edges[np.unique(pairs(graph.source[edges], targets[edges]), return_index=True)[1]]


def _levels(
    graph: Adjacency, starts: list[int], deepest: int, map_of: Ints | None
) -> tuple[Ints, Ints]:
    """Return each node's parent and depth. With `map_of`, a map is as near as its nearest actor."""
    parents, levels = begin(graph, starts), np.full(graph.nodes, UNREACHED)
    frontier, level = starts, 0
    while frontier:
        levels[frontier] = level
        if (level := level + 1) > deepest:
            break
        frontier = spread(graph, parents, frontier)
        if map_of is not None:
            for actor in frontier:
                if (owner := map_of.item(actor)) != NO_MAP and parents[owner] == UNREACHED:
                    parents[owner] = actor
                    frontier.append(owner)
    return parents, levels


def rows_of(graph: Graph, steps: str, order: str, more: str = "") -> pa.Table:
    """Describe stored steps: `depth`, `node`, `parent`, `kind`, `in_game` and `via`."""
    in_game = "NULL::BOOLEAN" if "in_game" in graph.session.lacking else "in_game"
    return graph.session.table(
        f"""SELECT depth, n.package, class, label, map, {KIND_NAME} AS kind, {in_game} AS in_game,
                   status, p.package AS parent, v.package AS via {more}
            FROM {steps} s JOIN {graph.described(f"SELECT node FROM {steps}")} n USING (node)
            LEFT JOIN {graph.names} p ON p.node = parent LEFT JOIN {graph.names} v ON v.node = via
            ORDER BY {order}"""
    )


def chain_rows(graph: Graph, path: list[int], targets: Ints, usable: Mask) -> pa.Table:
    """Return a row for each node of a path, with the reference that leads to it."""
    following = np.full(graph.nodes, UNREACHED)
    following[path[:-1]] = path[1:]
    on_path = np.flatnonzero(usable & (following[graph.source] == targets))
    edges = _strongest(graph, on_path, targets)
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


def shortest_chain(
    session: Session, start: str, goal: str, wanted: Filter, jobs: int | None
) -> pa.Table:
    start = resolve_asset(session, start)
    if class_path := native_path(goal):
        from ueindex.references.native import add_class

        goal, node = add_class(graph := Graph(session), class_path, jobs)
        goals = [node]
    else:
        goal = resolve_asset(session, goal, absent=True)
        graph = Graph(session, scripts=is_script(goal))
        goals = graph.nodes_named(goal)
    starts = graph.nodes_named(start)
    targets, usable = graph.destinations(stop_at=goals), graph.passing(wanted)
    adjacency = Adjacency(graph.nodes, graph.source[usable], targets[usable])
    parents = search(adjacency, starts, goals)
    reached = f"SELECT node FROM {graph.store(node=np.flatnonzero(parents != UNREACHED))}"
    # A chain stands whatever is unread, and the lack of one is refused below if that matters.
    session.rests_on(f"status = 'ok' AND package_id IN ({reached})")
    for node in goals:
        if parents[node] != UNREACHED:
            return chain_rows(graph, path_to(parents, node), targets, usable)
    if blind := [node for node in graph.unreadable() if parents[node] != UNREACHED]:
        raise QueryError(
            f"No chain from {start} to {goal} can be seen, but one may pass through "
            f"{count_of(len(blind), 'package')} that could not be read:{graph.problems(blind)}"
        )
    session.notice(f"No chain of references leads from {start} to {goal}.")
    return chain_rows(graph, [], targets, usable)


def start_at(
    session: Session, asset: str, reverse: bool, scripts: bool, depth: int | None
) -> tuple[Graph, str, list[int]]:
    """Return the graph to walk, and the asset's package and nodes."""
    package = resolve_asset(session, asset, absent=reverse)
    name = f"lower({literal(package)})"
    near = f"package_rows WHERE lower(package) = {name} OR package_id IN ({REDIRECTORS})"
    one_level = (
        f"lower(target) IN (SELECT lower(package) FROM {near} UNION SELECT {name})"
        if reverse
        else f"package_id IN (SELECT package_id FROM {near})"
    )
    only = one_level if depth == 1 else "true"
    graph = Graph(session, scripts=scripts or is_script(package), only=only)
    starts = graph.nodes_named(package)
    if not reverse and (problems := graph.problems(starts)):
        raise QueryError(f"What {package} refers to is unknown:{problems}")
    return graph, package, starts
