"""The ways from one vertex, or block, to another, and the loops that cycles of them make."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

V = TypeVar("V", bound=Hashable)


class Edge(NamedTuple, Generic[V]):
    to: V
    loop: str | None = None
    """The loop whose body it enters."""
    macro: tuple[int, str, str] | None = None
    """A project macro's node, input and output. Only the macro can tell if they are joined."""
    waits: bool = False
    is_choice: bool = False
    """Execution may go another way instead. Set only on the members of a cycle."""


def with_wired_loops(
    edges: Mapping[V, Sequence[Edge[V]]], head_of: Mapping[V, V], title: Callable[[V], str]
) -> dict[V, list[Edge[V]]]:
    """Makes a loop of each cycle whose members share a head. A branch out of it is its end.

    The head leads into the body and, apart from that, to where the loop ends.
    """
    marked: defaultdict[V, list[Edge[V]]] = defaultdict(list, {vertex: [] for vertex in edges})
    for vertex, old in edges.items():
        head = head_of.get(vertex)
        for edge in old:
            entered, source = head_of.get(edge.to), vertex
            if head is not None and entered != head and edge.is_choice and not edge.loop:
                source = head
            if entered is not None and entered != head:
                marked[entered].append(Edge(edge.to, f"Loop at {title(edge.to)}"))
                edge = edge._replace(to=entered)
            marked[source].append(edge)
    return dict(marked)
