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
_STARTS_AT_ONCE: Final = 4096  # 512 bytes for each node


class Adjacency:
    """The edges that leave node `n` are at `first[n]` up to `first[n + 1]`."""

    def __init__(self, nodes: int, sources: Ints, targets: Ints) -> None:
        self.nodes = nodes
        # Sorting one packed number is several times quicker than a stable argsort.
        self.edges = np.sort(sources.astype(np.int64) << 32 | np.arange(len(sources))) & 0xFFFFFFFF
        """For each place, the edge's position in `sources`."""
        self.targets = targets[self.edges].astype(np.int32).data
        self.first = np.concatenate([[0], np.bincount(sources, minlength=nodes).cumsum()]).data

    def of(self, node: int) -> Sequence[int]:
        return self.targets[self.first[node] : self.first[node + 1]]


def search(graph: Adjacency, starts: Iterable[int], goals: Iterable[int] = ()) -> list[int]:
    """Breadth first, until a goal is reached. Gives the node from which each was first reached."""
    parents, queue, wanted = [UNREACHED] * graph.nodes, list(starts), set(goals)
    for node in queue:
        parents[node] = START
    first, targets = graph.first, graph.targets
    for node in queue:
        for target in targets[first[node] : first[node + 1]]:
            if parents[target] == UNREACHED:
                parents[target] = node
                if target in wanted:
                    return parents
                queue.append(target)
    return parents


def path_to(parents: Sequence[int], node: int) -> list[int]:
    path = [node]
    while parents[path[-1]] != START:
        path.append(parents[path[-1]])
    return path[::-1]


def components(graph: Adjacency, starts: Iterable[int]) -> list[list[int]]:
    """Tarjan's strongly connected components. Each comes after all those that it reaches."""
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
    """For each node, the position of the only start that reaches it; otherwise negative."""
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
    """For each kind of weight and each start, the sum over all that it reaches, itself included.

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
    """The nodes reached, and the place of each among the distinct sets of starts."""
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
