"""What a graph's vertices reach, its cycles and its order. Only keys count as vertices."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

V = TypeVar("V", bound=Hashable)


def cycles(edges: Mapping[V, Sequence[V]]) -> list[list[V]]:
    if _in_order(edges) is not None:
        return []
    return [group for group in _components(edges) if len(group) > 1 or group[0] in edges[group[0]]]


def leaves_first(edges: Mapping[V, Sequence[V]]) -> list[V]:
    """Return each vertex after all that it leads to, as far as cycles allow."""
    order = _in_order(edges)
    return [vertex for group in _components(edges) for vertex in group] if order is None else order


def _in_order(edges: Mapping[V, Sequence[V]]) -> list[V] | None:
    """Return None if there is a cycle. Few graphs have one, and this is quicker than a search."""
    ways_in = dict.fromkeys(edges, 0)
    for targets in edges.values():
        for target in targets:
            if target in ways_in:
                ways_in[target] += 1
    order = [vertex for vertex, count in ways_in.items() if not count]
    for vertex in order:
        for target in edges[vertex]:
            if target in ways_in:
                ways_in[target] -= 1
                if not ways_in[target]:
                    order.append(target)
    return order[::-1] if len(order) == len(edges) else None


def _components(edges: Mapping[V, Sequence[V]]) -> list[list[V]]:
    """Return the strongly connected components, each after all that it leads to."""
    import numpy as np

    from ueindex.references import algorithms

    vertices = list(edges)
    places = {vertex: place for place, vertex in enumerate(vertices)}
    pairs = [(places[v], places[to]) for v, each in edges.items() for to in each if to in places]
    graph = algorithms.Adjacency(len(vertices), *np.array(pairs).T)
    groups = algorithms.components(graph, range(len(vertices)))
    return [[vertices[place] for place in group] for group in groups]


def reached(starts: Iterable[V], following: Callable[[V], Iterable[V]]) -> set[V]:
    pending = list(starts)
    seen = set(pending)
    for vertex in pending:
        for other in following(vertex):
            if other not in seen:
                seen.add(other)
                pending.append(other)
    return seen
