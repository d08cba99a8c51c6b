"""Condenses a package's flow into blocks: runs of nodes that always share their context.

A session then follows Tick and loops over a few blocks and the edges between them, not over nodes.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Final, NamedTuple

from ueindex.blueprints.components import cycles
from ueindex.blueprints.flow import WHOLE, Flow, Root, Step, Vertex
from ueindex.blueprints.kinds import Kind, is_loop_body

_LOOP_HEAD: Final = -2


class Edge(NamedTuple):
    to: Vertex
    loop: str | None = None
    """The loop whose body it enters."""
    macro: tuple[int, str, str] | None = None
    """A project macro's node, input and output. Only the macro can tell if they are joined."""


class Blocks:
    def __init__(self, flow: Flow, roots: list[Root] | None = None) -> None:
        self.flow, self.roots = flow, list(flow.roots()) if roots is None else roots
        self.steps: dict[Vertex, list[Step]] = {}
        self.needs: dict[Vertex, list[Vertex]] = {}
        self.edges: dict[Vertex, list[Edge]] = {}
        """These three hold every vertex that can be reached."""
        self.wired_loops: list[Vertex] = []
        self._walk()
        self._mark_wired_loops()
        self.block_of = self._partition()

    def _walk(self) -> None:
        flow, pending = self.flow, [root.vertex for root in self.roots]
        for vertex in pending:
            if vertex not in self.edges:
                steps = self.steps[vertex] = flow.after(vertex)
                needs = self.needs[vertex] = flow.needs(vertex)
                edges = [self._edge(vertex, step) for step in steps]
                self.edges[vertex] = edges + [Edge(to) for to in (*needs, *flow.implies(vertex))]
                pending += [edge.to for edge in self.edges[vertex]]

    def _edge(self, vertex: Vertex, step: Step) -> Edge:
        flow, (number, at) = self.flow, vertex
        is_body = flow.kinds[number] in (Kind.LOOP, Kind.MACRO) and is_loop_body(step.output)
        loop = flow.titles[number] if is_body else None
        if at != WHOLE and flow.kinds[number] is Kind.MACRO:
            return Edge(step.to, loop, (number, flow.nodes[number].pins[at].name, step.output))
        return Edge(step.to, loop)

    def _mark_wired_loops(self) -> None:
        """A cycle of wires that never waits is a loop too, and a branch out of it is its end.

        Each gets a head, which leads into the body and, apart from that, to where the loop ends.
        """
        flow = self.flow
        at_once = {
            vertex: [step.to for step in steps]
            for vertex, steps in self.steps.items()
            if steps and not flow.waits(vertex[0]) and not flow.is_project_macro(vertex[0])
        }
        head_of = {v: (min(cycle)[0], _LOOP_HEAD) for cycle in cycles(at_once) for v in cycle}
        if not head_of:
            return
        self.wired_loops = list(dict.fromkeys(head_of.values()))
        edges: defaultdict[Vertex, list[Edge]] = defaultdict(list)
        for vertex, old in self.edges.items():
            head, count = head_of.get(vertex), len(self.steps[vertex])
            edges[vertex] += old[count:]
            for edge in old[:count]:
                entered = head_of.get(edge.to)
                source = vertex
                if head and entered != head and not edge.loop and flow.chooses(vertex[0]):
                    source = head
                if entered and entered != head:
                    edges[entered].append(Edge(edge.to, f"Loop at {flow.titles[edge.to[0]]}"))
                    edge = edge._replace(to=entered)
                edges[source].append(edge)
        self.edges = dict(edges)

    def _partition(self) -> dict[Vertex, int]:
        """A vertex joins the block of the one before it, if that is the only way to it."""
        edges = [edge for each in self.edges.values() for edge in dict.fromkeys(each)]
        ways = Counter(edge.to for edge in edges)
        starts = dict.fromkeys(root.vertex for root in self.roots)
        starts |= {e.to: None for e in edges if ways[e.to] > 1 or e.loop or e.macro}
        block_of = {vertex: block for block, vertex in enumerate(starts)}
        pending = list(starts)
        for vertex in pending:
            for edge in self.edges.get(vertex, ()):
                if edge.to not in block_of:
                    block_of[edge.to] = block_of[vertex]
                    pending.append(edge.to)
        return block_of

    def between(self) -> Iterator[tuple[int, int, Edge]]:
        """The edges from one block to another."""
        found = (
            (self.block_of[vertex], self.block_of[edge.to], edge)
            for vertex, edges in self.edges.items()
            for edge in edges
        )
        for source, target, edge in dict.fromkeys(found):
            if source != target or edge.loop:
                yield source, target, edge

    def in_loops(self) -> set[int]:
        """The nodes within a loop of this package, not counting those in what it calls."""
        pending = [edge.to for edges in self.edges.values() for edge in edges if edge.loop]
        seen: set[Vertex] = set()
        for vertex in pending:
            if vertex not in seen:
                seen.add(vertex)
                pending += [edge.to for edge in self.edges.get(vertex, ())]
        return {number for number, at in seen if at != _LOOP_HEAD}
