"""What a graph's vertices reach, and its strongly connected components."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

import numpy as np

from ueindex.references import algorithms

V = TypeVar("V", bound=Hashable)


def components(edges: Mapping[V, Sequence[V]]) -> list[list[V]]:
    """Each comes after all that it leads to. Edges to vertices that are not keys are ignored."""
    vertices = list(edges)
    places = {vertex: place for place, vertex in enumerate(vertices)}
    pairs = [(places[v], places[to]) for v, each in edges.items() for to in each if to in places]
    if not pairs:
        return [[vertex] for vertex in vertices]
    graph = algorithms.Adjacency(len(vertices), *np.array(pairs).T)
    groups = algorithms.components(graph, range(len(vertices)))
    return [[vertices[place] for place in group] for group in groups]


def cycles(edges: Mapping[V, Sequence[V]]) -> list[list[V]]:
    return [group for group in components(edges) if len(group) > 1 or group[0] in edges[group[0]]]


def reached(starts: Iterable[V], following: Callable[[V], Iterable[V]]) -> set[V]:
    pending = list(starts)
    seen = set(pending)
    for vertex in pending:
        for other in following(vertex):
            if other not in seen:
                seen.add(other)
                pending.append(other)
    return seen
