"""Strongly connected components, without recursion."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import TypeVar

V = TypeVar("V", bound=Hashable)


def components(edges: Mapping[V, Sequence[V]]) -> Iterator[list[V]]:
    """Each comes after all that it leads to. Edges to vertices that are not keys are ignored."""
    position: dict[V, int] = {}
    done: set[V] = set()
    path: list[V] = []
    starts: list[int] = []
    for root in edges:
        stack = [] if root in position else [(root, iter(edges[root]))]
        while stack:
            vertex, rest = stack[-1]
            if vertex not in position:
                position[vertex] = len(path)
                starts.append(len(path))
                path.append(vertex)
            for other in rest:
                if other not in position and other in edges:
                    stack.append((other, iter(edges[other])))
                    break
                while other in position and other not in done and position[other] < starts[-1]:
                    starts.pop()
            else:
                stack.pop()
                if starts[-1] == position[vertex]:
                    group = path[starts.pop() :]
                    del path[-len(group) :]
                    done.update(group)
                    yield group


def cycles(edges: Mapping[V, Sequence[V]]) -> Iterator[list[V]]:
    return (group for group in components(edges) if len(group) > 1 or group[0] in edges[group[0]])
