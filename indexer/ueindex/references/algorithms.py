"""Walks over a graph of integers. None recurses, so no chain is too deep."""

from collections.abc import Iterable, Sequence
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Mask = NDArray[np.bool_]

UNREACHED: Final = -1
START: Final = -2
_SHARED: Final = -2
_WIDE: Final = 64  # from this many nodes on, NumPy is quicker than a loop
_STARTS_AT_ONCE: Final = 4096  # 512 bytes for each node


def pairs(sources: Ints, targets: Ints) -> Ints:
    """Return one number for each edge, which sorts by source and then target."""
    return sources.astype(np.int64) << 32 | targets


class Adjacency:
    """The edges that leave node `n` are at `first[n]` up to `first[n + 1]`."""

    def __init__(self, nodes: int, sources: Ints, targets: Ints) -> None:
        self.nodes = nodes
        self.targets = np.sort(pairs(sources, targets)).astype(np.int32)
        self.first = np.concatenate([[0], np.bincount(sources, minlength=nodes).cumsum()])
        self._targets, self._first = self.targets.data, self.first.data  # quicker one at a time

    def of(self, node: int) -> Sequence[int]:
        return self._targets[self._first[node] : self._first[node + 1]]


def spread(graph: Adjacency, parents: Ints, frontier: list[int]) -> list[int]:
    """Search one level further, breadth first, and give each newly reached node its parent."""
    if len(frontier) < _WIDE:
        known, found = parents.data, []
        for node in frontier:
            for target in graph.of(node):
                if known[target] == UNREACHED:
                    known[target] = node
                    found.append(target)
        return found
    nodes = np.array(frontier)
    counts = graph.first[nodes + 1] - graph.first[nodes]
    places = np.arange(counts.sum()) + np.repeat(graph.first[nodes + 1] - counts.cumsum(), counts)
    new = parents[targets := graph.targets[places]] == UNREACHED
    edges = np.sort(pairs(targets[new], np.repeat(nodes, counts)[new]))
    edges = edges[np.diff(edges >> 32, prepend=-1) > 0]
    parents[edges >> 32] = edges.astype(np.int32)
    reached: list[int] = (edges >> 32).tolist()
    return reached


def spread_fully(graph: Adjacency, parents: Ints, frontier: list[int]) -> list[int]:
    """Search every further level. Return the frontier and all that it newly reaches."""
    reached: list[int] = []
    while frontier:
        reached += frontier
        frontier = spread(graph, parents, frontier)
    return reached


def begin(graph: Adjacency, starts: list[int]) -> Ints:
    parents = np.full(graph.nodes, UNREACHED, np.int32)
    parents[starts] = START
    return parents


def search(graph: Adjacency, starts: Iterable[int], goals: Sequence[int] = ()) -> Ints:
    """Search breadth first until a goal is reached. Give each node the one that first led to it."""
    parents = begin(graph, frontier := list(starts))
    while frontier and all(parents[goal] == UNREACHED for goal in goals):
        frontier = spread(graph, parents, frontier)
    return parents


def path_to(parents: Ints, node: int) -> list[int]:
    path = [node]
    while (parent := parents.item(path[-1])) != START:
        path.append(parent)
    return path[::-1]


def components(graph: Adjacency, starts: Iterable[int]) -> list[list[int]]:
    """Find the strongly connected components, by Tarjan. Each follows all that it reaches."""
    finished = graph.nodes + 1
    low, found, open_nodes = [0] * graph.nodes, list[list[int]](), list[int]()
    for start in starts:
        if low[start]:
            continue
        open_nodes.append(start)
        low[start] = 1
        trail = [(start, 1, iter(graph.of(start)))]
        while trail:
            node, height, targets = trail[-1]
            for target in targets:
                if not low[target]:
                    open_nodes.append(target)
                    low[target] = len(open_nodes)
                    trail.append((target, len(open_nodes), iter(graph.of(target))))
                    break
                if low[target] < low[node]:
                    low[node] = low[target]
            else:
                trail.pop()
                if low[node] == height:
                    found.append(open_nodes[height - 1 :])
                    del open_nodes[height - 1 :]
                    for member in found[-1]:
                        low[member] = finished
                elif low[node] < low[trail[-1][0]]:
                    low[trail[-1][0]] = low[node]
    return found


def sole_owners(graph: Adjacency, starts: Sequence[int]) -> Ints:
    """Give each node the position of the only start that reaches it, or else a negative number."""
    owners, pending = [UNREACHED] * graph.nodes, list(starts)
    for position, node in enumerate(starts):
        owners[node] = position
    while pending:  # a node changes at most twice: to an owner, then to shared
        owner = owners[node := pending.pop()]
        for target in graph.of(node):
            if owners[target] not in (owner, _SHARED):
                owners[target] = owner if owners[target] == UNREACHED else _SHARED
                pending.append(target)
    return np.array(owners)


def reached_sums(graph: Adjacency, starts: Sequence[int], weights: Sequence[Ints]) -> list[Ints]:
    """Sum each kind of weight, for each start, over all that it reaches, itself included.

    Each start is one bit, and the bits flow down the graph together.
    """
    groups = components(graph, starts)[::-1]
    sums = [np.zeros(len(starts), np.int64) for _ in weights]
    bits_of_byte = np.arange(256)[:, None] >> np.arange(8) & 1
    for offset in range(0, len(starts), _STARTS_AT_ONCE):
        some = starts[offset : offset + _STARTS_AT_ONCE]
        nodes, rows, masks = _flow(graph, groups, some)
        width = (len(some) + 7) // 8
        packed = b"".join(mask.to_bytes(width, "little") for mask in masks)
        columns = np.frombuffer(packed, np.uint8).reshape(len(masks), width).T.copy()
        for total, weight in zip(sums, weights, strict=True):
            if (by_row := np.bincount(rows, weight[nodes])).any():
                by_byte = np.array([np.bincount(column, by_row, 256) for column in columns])
                total[offset : offset + len(some)] = (by_byte @ bits_of_byte).ravel()[: len(some)]
    return sums


def _flow(
    graph: Adjacency, groups: list[list[int]], starts: Sequence[int]
) -> tuple[Ints, Ints, list[int]]:
    """Return the nodes reached, and the place of each among the distinct sets of starts."""
    reached_by = [0] * graph.nodes
    for bit, node in enumerate(starts):
        reached_by[node] |= 1 << bit
    nodes, rows, distinct = list[int](), list[int](), dict[int, int]()
    for group in groups:
        mask = 0
        for node in group:
            mask |= reached_by[node]
        if mask:
            nodes += group
            rows += [distinct.setdefault(mask, len(distinct))] * len(group)
            for node in group:
                for target in graph.of(node):
                    reached_by[target] |= mask
    return np.array(nodes), np.array(rows), list(distinct)
