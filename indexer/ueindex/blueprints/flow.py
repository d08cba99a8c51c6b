"""How execution and data move among the nodes of one package, one step at a time.

Nodes are numbered across all its graphs. A vertex is a node, or one pin of a node whose pins lead
different ways: a collapsed graph, a tunnel, a macro or a timeline.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple

from ueindex.blueprints.kinds import (
    Kind,
    holds_poses,
    is_engine_macro,
    is_loop_body,
    kind_of,
    title_of,
)
from ueparse.graphs import Blueprint, Graph, GraphKind, Link, Node, NodeState, Pin

WHOLE: Final = -1
Vertex = tuple[int, int]
"""A node's number, and a pin's position or `WHOLE`."""

TICK_EVENTS: Final = frozenset(
    ("receivetick", "tick", "blueprintupdateanimation", "receivetickai", "receivedrawhud")
)
_PER_FRAME_FUNCTIONS: Final = (
    "blueprintthreadsafeupdateanimation",
    "onpaint",
    "received_notifytick",
)
_STARTING: Final = (Kind.EVENT, Kind.ENTRY, Kind.TIMELINE, Kind.TUNNEL, Kind.ANIMATION)
_GATES: Final = ("doonce", "do n", "gate")
_CONTROL_INPUTS: Final = frozenset(("break", "reset", "open", "close", "toggle"))
"""These inputs of the engine's loops and gates change their state, and execution stops there."""


class Step(NamedTuple):
    output: str
    to: Vertex


class Root(NamedTuple):
    vertex: Vertex
    role: str
    """`function` if it can be called by name, `macro`, or else `event`."""
    name: str
    per_frame: bool = False


class Flow:
    """Lists are by a node's number."""

    def __init__(self, blueprints: Sequence[Blueprint]) -> None:
        self.graphs = [graph for blueprint in blueprints for graph in blueprint.graphs]
        self.nodes = [node for graph in self.graphs for node in graph.nodes]
        self.kinds = [kind_of(node) for node in self.nodes]
        self.graph_of = [graph for graph in self.graphs for _ in graph.nodes]
        self.titles = list(map(title_of, self.nodes, self.kinds, self.graph_of))
        self.is_pure = [node.is_pure for node in self.nodes]
        self.first: list[int] = []
        """Each node has the number of the first node in its graph here."""
        for graph in self.graphs:
            self.first += [len(self.first)] * len(graph.nodes)
        bindings = (each for blueprint in blueprints for each in blueprint.bindings)
        self._per_frame = {
            *_PER_FRAME_FUNCTIONS,
            *(each.function.lower() for each in bindings if not each.is_event),
        }
        self._tunnels: dict[tuple[str, str], int] = {
            (self.graph_of[number].path, node.tunnel): number
            for number, node in enumerate(self.nodes)
            if node.tunnel
        }
        self._of_kind: defaultdict[Kind, list[int]] = defaultdict(list)
        for number, kind in enumerate(self.kinds):
            self._of_kind[kind].append(number)
        self._holders = {self.nodes[n].bound_graph: n for n in self.of_kind(Kind.COLLAPSED)}
        disabled = NodeState.DISABLED
        self.is_enabled = [node.state is not disabled for node in self.nodes]
        self.outputs = [[p for p in node.pins if p.is_exec and p.is_output] for node in self.nodes]
        self._classify()

    def _classify(self) -> None:
        nodes, enabled = self.nodes, self.is_enabled.__getitem__
        collapsed, tunnels = self.of_kind(Kind.COLLAPSED), self.of_kind(Kind.TUNNEL)
        self.project_macros = {n for n in self.of_kind(Kind.MACRO) if not is_engine_macro(nodes[n])}
        self.opaque = {n for n in collapsed if (nodes[n].bound_graph, "entry") not in self._tunnels}
        """The collapsed nodes whose inside could not be read."""
        self.boundaries = {n for n in collapsed if enabled(n) and n not in self.opaque}
        """Values pass through them pin by pin, into or out of a collapsed graph."""
        self.boundaries.update(n for n in tunnels if self.graph_of[n].path in self._holders)
        self._with_ports = self.boundaries.union(
            self.of_kind(Kind.TUNNEL, Kind.TIMELINE), filter(enabled, self.project_macros)
        )
        latent = [n for n in self.of_kind(Kind.CALL) if nodes[n].is_latent]
        self.waiting = set(filter(enabled, latent + self.of_kind(Kind.ASYNC, Kind.TIMELINE)))
        """What follows them may run in a later frame."""
        forks = {n for n, pins in enumerate(self.outputs) if len(pins) > 1}
        forks.update(n for n in self.of_kind(Kind.MACRO) if nodes[n].member.lower() in _GATES)
        forks.difference_update(self.boundaries, self.of_kind(Kind.SEQUENCE, Kind.TUNNEL))
        self.choosing = set(filter(enabled, forks))
        """They may go on by one output and not another, or not at all."""

    def of_kind(self, *kinds: Kind) -> list[int]:
        return sorted(number for kind in kinds for number in self._of_kind.get(kind, ()))

    def by_graph(self) -> Iterator[tuple[Graph, range]]:
        end = 0
        for graph in self.graphs:
            yield graph, range(end, end := end + len(graph.nodes))

    def roots(self) -> Iterator[Root]:
        """Yield where execution can start."""
        calls_start = GraphKind.ANIMATION_CALL in {graph.kind for graph in self.graphs}
        for number in self.of_kind(*_STARTING, *([Kind.CALL] if calls_start else [])):
            node, kind = self.nodes[number], self.kinds[number]
            graph, whole, title = self.graph_of[number], (number, WHOLE), self.titles[number]
            if not self.is_enabled[number]:
                continue
            if kind is Kind.EVENT:
                class_name = node.class_name.lower()
                is_named = class_name in ("k2node_event", "k2node_customevent")
                per_frame = self.is_tick(number) or class_name.startswith("k2node_inputaxis")
                yield Root(whole, "function" if is_named else "event", title, per_frame)
            elif kind is Kind.ENTRY:
                role = "event" if graph.kind is GraphKind.DISPATCHER else "function"
                yield Root(whole, role, title, title.lower() in self._per_frame)
            elif kind is Kind.TIMELINE:
                for at, pin in enumerate(node.pins):
                    if pin.is_output and pin.is_exec and pin.links:
                        per_frame = pin.name.lower() == "update"
                        yield Root((number, at), "event", f"{title}.{pin.name}", per_frame)
            elif node.tunnel == "entry" and graph.kind is GraphKind.MACRO:
                ports = [at for at, pin in enumerate(node.pins) if pin.is_exec]
                yield from (Root((number, at), "macro", graph.name) for at in ports or [WHOLE])
            elif kind is Kind.ANIMATION and holds_poses(graph):
                if not any(pin.is_output for pin in node.pins):
                    yield Root(whole, "event", graph.unique_name, per_frame=True)
            elif graph.kind is GraphKind.ANIMATION_CALL and kind is Kind.CALL:
                yield Root(whole, "event", graph.unique_name)

    def is_tick(self, number: int) -> bool:
        node = self.nodes[number]
        return node.class_name.lower() == "k2node_event" and node.member.lower() in TICK_EVENTS

    def after(self, vertex: Vertex) -> list[Step]:
        """Return where execution goes next in the package, entering no call or macro."""
        number, at = vertex
        node, kind = self.nodes[number], self.kinds[number]
        if at == WHOLE:
            if self.is_pure[number] or number in self._with_ports:
                return []
            pins = self.outputs[number]
            if not self.is_enabled[number]:
                pins = [pin for pin in pins if not is_loop_body(pin.name)][:1]
            return self._following(number, pins)
        pin = node.pins[at]
        if not pin.is_exec:
            return []
        if pin.is_output:
            return self._following(number, [pin])
        if kind is Kind.MACRO:
            return self._following(number, self.outputs[number])
        other = self._other_side(number, "entry")
        if other is None:
            return []
        twins = (
            position
            for position, twin in enumerate(self.nodes[other].pins)
            if twin.is_exec and twin.is_output and twin.name.lower() == pin.name.lower()
        )
        return [Step("", (other, position)) for position in twins]

    def _following(self, number: int, pins: Sequence[Pin]) -> list[Step]:
        steps = []
        for pin in pins:
            for link in pin.links:
                target = self.first[number] + link.node
                if target in self._with_ports:
                    steps.append(Step(pin.name, (target, link.pin)))
                elif not self._stops_at(target, self.nodes[target].pins[link.pin]):
                    steps.append(Step(pin.name, (target, WHOLE)))
        return steps

    def _stops_at(self, number: int, pin: Pin) -> bool:
        is_control = pin.name.lower() in _CONTROL_INPUTS
        return is_control and self.kinds[number] in (Kind.LOOP, Kind.MACRO, Kind.OTHER)

    def _other_side(self, number: int, end: str) -> int | None:
        """Return a collapsed node's tunnel at this end, or a tunnel's collapsed node."""
        if self.kinds[number] is Kind.COLLAPSED:
            return self._tunnels.get((self.nodes[number].bound_graph, end))
        if self.kinds[number] is Kind.TUNNEL:
            return self._holders.get(self.graph_of[number].path)
        return None

    def inputs(self, vertex: Vertex) -> list[Vertex]:
        """Return where a vertex takes its values from, whether they are computed or were stored."""
        number, at = vertex
        pins = self.nodes[number].pins
        if number in self.boundaries:
            other = self._other_side(number, "exit")
            if at == WHOLE or pins[at].is_exec or other is None:
                return []
            name, number, pins = _unsplit(pins, pins[at]), other, self.nodes[other].pins
            pins = [pin for pin in pins if _unsplit(pins, pin) == name]
        elif not self.is_enabled[number] or (at != WHOLE and pins[at].is_output):
            return []
        elif number in self._with_ports and not self.is_pure[number] and at == WHOLE:
            # Its pins read the values. A macro's exit is the exception: its caller does.
            pins = pins if self.kinds[number] is Kind.TUNNEL else []
        return [
            self.source(number, link)
            for pin in pins
            if pin.links and not pin.is_output and not pin.is_exec
            for link in pin.links
        ]

    def source(self, number: int, link: Link) -> Vertex:
        other = self.first[number] + link.node
        return other, link.pin if other in self.boundaries else WHOLE

    def is_evaluated(self, source: Vertex) -> bool:
        """Its value is computed for each node that uses it, and not stored."""
        number, at = source
        return at != WHOLE or (self.is_pure[number] and self.is_enabled[number])

    def needs(self, vertex: Vertex) -> list[Vertex]:
        """Return the pure nodes that are evaluated for it, not counting those that they need."""
        return list(filter(self.is_evaluated, self.inputs(vertex)))

    def implies(self, vertex: Vertex) -> list[Vertex]:
        """Return what is reached along with it, though execution does not go on from there."""
        number, at = vertex
        if at != WHOLE:
            return [(number, WHOLE)]
        if self.nodes[number].tunnel == "entry" and number not in self.boundaries:
            way_out = self._tunnels.get((self.graph_of[number].path, "exit"))
            return [] if way_out is None else [(way_out, WHOLE)]
        return []


def pin_named(node: Node, name: str) -> Pin | None:
    return next((pin for pin in node.pins if pin.name.lower() == name), None)


def _unsplit(pins: Sequence[Pin], pin: Pin) -> str:
    """A struct may be split into its members on one side of a tunnel only."""
    for _ in pins:
        if pin.parent is None:
            break
        pin = pins[pin.parent]
    return pin.name.lower()
