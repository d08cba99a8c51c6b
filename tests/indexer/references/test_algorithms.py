"""Each walk against its definition, on random graphs."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ueindex.references import algorithms
from ueindex.references.algorithms import UNREACHED, Adjacency

NODES = 12
nodes = st.integers(0, NODES - 1)
graphs = st.lists(st.tuples(nodes, nodes), max_size=30)
start_lists = st.lists(nodes, unique=True)


def adjacency(edges, size=NODES):
    return Adjacency(size, *np.array(edges, int).reshape(-1, 2).T)


def distances(edges, starts):
    found = dict.fromkeys(starts, 0)
    for step in range(1, NODES):
        found = {b: step for a, b in edges if a in found} | found
    return found


@pytest.mark.parametrize("wide", [1, 100])
@given(graphs, start_lists)
def test_search_finds_shortest_paths(wide, edges, starts):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(algorithms, "_WIDE", wide)
        parents = algorithms.search(adjacency(edges), starts)
    paths = {n: algorithms.path_to(parents, n) for n in range(NODES) if parents[n] != UNREACHED}
    assert {n: len(path) - 1 for n, path in paths.items()} == distances(edges, starts)
    assert all(tuple(path[-2:]) in edges for path in paths.values() if len(path) > 1)


@given(graphs)
def test_components_are_the_nodes_that_reach_each_other(edges):
    reach = [distances(edges, [n]) for n in range(NODES)]
    expected = {frozenset(m for m in reach[n] if n in reach[m]) for n in range(NODES)}
    found = algorithms.components(adjacency(edges), range(NODES))
    assert sorted(map(sorted, found)) == sorted(map(sorted, expected))


@given(graphs, start_lists)
def test_sums_and_sole_owners(edges, starts):
    reach = [distances(edges, [start]) for start in starts]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(algorithms, "_STARTS_AT_ONCE", 9)
        (sums,) = algorithms.reached_sums(adjacency(edges), starts, [2 ** np.arange(NODES)])
    assert sums.tolist() == [sum(2**n for n in each) for each in reach]
    for node, owner in enumerate(algorithms.sole_owners(adjacency(edges), starts)):
        owners = [position for position, each in enumerate(reach) if node in each]
        assert owners == [owner] if len(owners) == 1 else owner < 0
