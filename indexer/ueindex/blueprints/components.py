"""Strongly connected components of a graph that is held as a mapping."""

from collections.abc import Hashable, Mapping, Sequence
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
