"""Condenses a package's flow into blocks: runs of nodes that always share their context.

A session then follows Tick and loops over a few blocks and the edges between them, not over nodes.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import Final

from ueindex.blueprints.algorithms import cycles, reached
from ueindex.blueprints.edges import Edge, with_wired_loops
from ueindex.blueprints.flow import WHOLE, Flow, Root, Step, Vertex
from ueindex.blueprints.kinds import Kind, is_loop_body

_LOOP_HEAD: Final = -2
_TARGET: Final = attrgetter("to")
_WITH_BODIES: Final = (Kind.LOOP, Kind.MACRO)


class Blocks:
    def __init__(self, flow: Flow, roots: list[Root] | None = None) -> None:
        self.flow, self.roots = flow, list(flow.roots()) if roots is None else roots
        self.steps: dict[Vertex, list[Step]] = {}
        self.needs: dict[Vertex, list[Vertex]] = {}
        self.edges: dict[Vertex, list[Edge[Vertex]]] = {}
        """These three hold every vertex that can be reached."""
        self.wired_loops: list[Vertex] = []
        self.undecided: list[Vertex] = []
        """These share a cycle with a project macro, which is a loop only if that does not wait."""
        self._walk()
        self._mark_wired_loops()
        self.block_of = self._partition()

    def _walk(self) -> None:
        flow, pending = self.flow, [root.vertex for root in self.roots]
        for vertex in pending:
            if vertex not in self.edges:
                steps = self.steps[vertex] = flow.after(vertex)
                needs = self.needs[vertex] = flow.needs(vertex)
                edges = self.edges[vertex] = self._edges_of(vertex, steps) if steps else []
                edges += map(Edge, needs + flow.implies(vertex))
                pending += map(_TARGET, edges)

    def _edges_of(self, vertex: Vertex, steps: list[Step]) -> list[Edge[Vertex]]:
        flow, (number, at) = self.flow, vertex
        waits, edges = number in flow.waiting, []
        if flow.kinds[number] not in _WITH_BODIES:
            return [Edge(to, None, None, waits) for _, to in steps]
        for output, to in steps:
            macro = None if at == WHOLE else (number, flow.nodes[number].pins[at].name, output)
            edges.append(
                Edge(to, flow.titles[number] if is_loop_body(output) else None, macro, waits)
            )
        return edges

    def _mark_wired_loops(self) -> None:
        """A cycle of wires that never waits is a loop too."""
        flow, head_of = self.flow, dict[Vertex, Vertex]()
        at_once = {
            vertex: [step.to for step in steps]
            for vertex, steps in self.steps.items()
            if steps and vertex[0] not in flow.waiting
        }
        for cycle in cycles(at_once):
            for vertex in cycle:
                if vertex[0] in flow.choosing:
                    edges, count = self.edges[vertex], len(self.steps[vertex])
                    edges[:count] = [edge._replace(is_choice=True) for edge in edges[:count]]
            if any(number in flow.project_macros for number, _ in cycle):
                self.undecided += cycle
            else:
                head_of |= dict.fromkeys(cycle, (min(cycle)[0], _LOOP_HEAD))
        if head_of:
            self.wired_loops = list(dict.fromkeys(head_of.values()))
            self.edges = with_wired_loops(self.edges, head_of, lambda v: flow.titles[v[0]])

    def _partition(self) -> dict[Vertex, int]:
        """A vertex joins the block of the one before it, if that is the only way to it."""
        edges = [edge for each in self.edges.values() for edge in dict.fromkeys(each)]
        ways = Counter(edge.to for edge in edges)
        starts = dict.fromkeys(root.vertex for root in self.roots)
        starts |= {e.to: None for e in edges if ways[e.to] > 1 or e.loop or e.macro or e.waits}
        starts |= {e.to: None for vertex in self.undecided for e in self.edges[vertex]}
        block_of = {vertex: block for block, vertex in enumerate(starts)}
        pending = list(starts)
        for vertex in pending:
            for edge in self.edges.get(vertex, ()):
                if edge.to not in block_of:
                    block_of[edge.to] = block_of[vertex]
                    pending.append(edge.to)
        return block_of

    def between(self) -> Iterator[tuple[int, int, Edge[Vertex]]]:
        """Yield the edges from one block to another."""
        for vertex, edges in self.edges.items():
            for edge in edges:
                source, target = self.block_of[vertex], self.block_of[edge.to]
                if source != target or edge.loop or edge.macro:
                    yield source, target, edge

    def in_loops(self) -> set[int]:
        """Return the nodes within a loop of this package, not counting those in what it calls."""
        return self.nodes_from(e.to for edges in self.edges.values() for e in edges if e.loop)

    def nodes_from(self, starts: Iterable[Vertex], until: int | None = None) -> set[int]:
        """Return the nodes that these lead to, without going on from the node `until`."""

        def following(vertex: Vertex) -> list[Vertex]:
            return [] if vertex[0] == until else [edge.to for edge in self.edges.get(vertex, ())]

        return {number for number, at in reached(starts, following) if at != _LOOP_HEAD}
