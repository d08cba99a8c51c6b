"""What one package's flow shows by itself: dead nodes, endless cycles, repeated evaluation."""

from collections import defaultdict

from ueindex.blueprints.blocks import Blocks
from ueindex.blueprints.components import components, cycles
from ueindex.blueprints.flow import WHOLE, Flow, Vertex, pin_named
from ueindex.blueprints.kinds import Kind, is_analysed

_SCAFFOLDING = frozenset((Kind.COMMENT, Kind.REROUTE, Kind.TUNNEL, Kind.RETURN))


def islands(blocks: Blocks) -> dict[int, int]:
    """For each group of linked nodes that nothing reaches: its first node, and how many it has."""
    flow = blocks.flow
    dead = {
        number
        for number in range(len(flow.nodes))
        if (number, WHOLE) not in blocks.block_of and is_analysed(flow.graph_of[number])
    }
    neighbours = {
        number: [
            other
            for pin in flow.nodes[number].pins
            for link in pin.links
            if (other := flow.first[number] + link.node) in dead
        ]
        for number in sorted(dead)
    }
    # The inside of a dead collapsed node is reported as that node.
    hidden = {flow.nodes[number].bound_graph for number in dead}
    found: dict[int, int] = {}
    for group in components(neighbours):
        counted = [n for n in group if _is_work(flow, n) and flow.graph_of[n].path not in hidden]
        if counted:
            found[min(counted, key=lambda number: _headship(flow, number))] = len(counted)
    return found


def _is_work(flow: Flow, number: int) -> bool:
    node, kind = flow.nodes[number], flow.kinds[number]
    is_parameter = kind is Kind.ANIMATION and "inputpose" in node.class_name.lower()
    is_part = bool(node.pins) and kind not in _SCAFFOLDING and not is_parameter
    return is_part and flow.is_enabled(number)


def _headship(flow: Flow, number: int) -> tuple[bool, bool, str]:
    """Orders a group so that where it would start comes first, wherever its nodes are placed."""
    node, is_pure = flow.nodes[number], flow.is_pure[number]
    onward = [p for p in node.pins if (p.is_output if is_pure else p.is_exec and not p.is_output)]
    return is_pure, any(pin.links for pin in onward), node.guid


def endless_cycles(blocks: Blocks) -> dict[int, int]:
    """The nodes of each cycle in which none chooses or waits, with the first node of that cycle."""
    flow = blocks.flow
    entries = {root.name.lower(): root.vertex for root in blocks.roots if root.role == "function"}
    straight: dict[Vertex, list[Vertex]] = {}
    for vertex, steps in blocks.steps.items():
        number = vertex[0]
        if flow.is_pure[number] or flow.chooses(number) or flow.waits(number):
            continue
        straight[vertex] = [step.to for step in steps]
        node = flow.nodes[number]
        if _calls_itself(flow, number) and node.member.lower() in entries:
            straight[vertex].append(entries[node.member.lower()])
    found = {}
    for cycle in cycles(straight):
        numbers = {number for number, _ in cycle}
        first = min(numbers, key=lambda n: (flow.kinds[n] in _SCAFFOLDING, flow.nodes[n].guid, n))
        found |= dict.fromkeys(numbers, first)
    return found


def _calls_itself(flow: Flow, number: int) -> bool:
    node = flow.nodes[number]
    if not node.is_call or not node.self_context or not flow.is_enabled(number):
        return False
    target = pin_named(node, "self")
    return node.class_name.lower() != "k2node_callparentfunction" and not (target and target.links)


def is_straight(flow: Flow, numbers: range) -> bool:
    """Whether execution surely goes right through these nodes, at once."""
    nested = (Kind.MACRO, Kind.COLLAPSED)
    return not any(flow.chooses(n) or flow.waits(n) or flow.kinds[n] in nested for n in numbers)


def is_empty_tick(blocks: Blocks, number: int) -> bool:
    flow = blocks.flow
    if not flow.is_tick(number) or not flow.is_enabled(number):
        return False
    pending, seen = [(number, WHOLE)], set[Vertex]()
    for vertex in pending:
        for _, following in blocks.steps[vertex]:
            kind = flow.kinds[following[0]]
            passes_on = kind in (Kind.REROUTE, Kind.SEQUENCE) or not flow.is_enabled(following[0])
            if not passes_on:
                return False
            if following not in seen:
                seen.add(following)
                pending.append(following)
    return True


def ignores_failure(flow: Flow, number: int) -> bool:
    """A cast with nothing on its failure pins, whose result nothing tests either."""
    for pin in flow.nodes[number].pins:
        if pin.links and pin.name.lower() in ("castfailed", "bsuccess"):
            return False
    pending = [number]
    seen = set(pending)
    for source in pending if flow.is_pure[number] else ():
        for pin in flow.nodes[source].pins:
            for link in pin.links if pin.is_output else ():
                user = flow.first[source] + link.node
                if flow.nodes[user].member.lower().startswith("isvalid"):
                    return False
                if flow.kinds[user] is Kind.REROUTE and user not in seen:
                    seen.add(user)
                    pending.append(user)
    return True


class Evaluations:
    """How often pure calls run. Each is one bit, and a set of them is an integer."""

    def __init__(self, blocks: Blocks) -> None:
        self._blocks, self._flow = blocks, blocks.flow
        flow = blocks.flow
        self._calls = [
            number
            for number, at in blocks.needs
            if at == WHOLE
            and flow.is_pure[number]
            and flow.kinds[number] in (Kind.CALL, Kind.MACRO)
        ]
        self.consumers: defaultdict[int, int] = defaultdict(int)
        """By node: the nodes with execution pins that each evaluate it."""
        self.repeats: dict[int, str] = {}
        """By node: `consumer` or `iteration`, where one run evaluates it again for each."""
        if self._calls:
            self._order = [vertex for group in components(blocks.needs) for vertex in group]
            self._count()

    def _count(self) -> None:
        flow, bits = self._flow, {(n, WHOLE): 1 << at for at, n in enumerate(self._calls)}
        within: dict[Vertex, int] = {}
        for vertex in self._order:
            within[vertex] = bits.get(vertex, 0)
            for needed in self._blocks.needs[vertex]:
                within[vertex] |= within.get(needed, 0)
        used = {v: calls for v, calls in within.items() if calls and self._runs(v)}
        by_node: defaultdict[int, int] = defaultdict(int)
        for (number, _), calls in used.items():
            by_node[number] |= calls
        for calls in by_node.values():
            for number in self._members(calls):
                self.consumers[number] += 1
        self.repeats |= dict.fromkeys(self._members(self._twice(used)), "consumer")

        looping = self._blocks.in_loops()
        varying = self._varying(looping)
        for number, calls in by_node.items():
            if number in looping:
                constant = (n for n in self._members(calls) if (n, WHOLE) not in varying)
                self.repeats |= dict.fromkeys(constant, "iteration")
            if flow.kinds[number] is Kind.LOOP:
                bounds = self._read_each_pass(number, within)
                self.repeats |= dict.fromkeys(self._members(bounds), "iteration")

    def _runs(self, vertex: Vertex) -> bool:
        number, at = vertex
        if at != WHOLE:
            return self._flow.nodes[number].pins[at].is_exec
        return not self._flow.is_pure[number]

    def _members(self, calls: int) -> list[int]:
        members = []
        while calls:
            members.append(self._calls[calls.bit_length() - 1])
            calls ^= 1 << calls.bit_length() - 1
        return members

    def _twice(self, used: dict[Vertex, int]) -> int:
        """Consumers on different sides of a branch, or of different events, never both run."""
        steps = {v: [step.to for step in each] for v, each in self._blocks.steps.items()}
        onward: dict[Vertex, int] = {}
        twice = 0
        for group in components(steps):
            for vertex in group:
                number, later = vertex[0], 0
                runs_all = self._flow.kinds[number] in (Kind.SEQUENCE, Kind.LOOP)
                for following in steps[vertex]:
                    twice |= later & onward.get(following, 0) if runs_all else 0
                    later |= onward.get(following, 0)
                twice |= later & used.get(vertex, 0)
                onward[vertex] = later | used.get(vertex, 0)
        return twice

    def _read_each_pass(self, loop: int, within: dict[Vertex, int]) -> int:
        """The loop macros read their array or last index anew each time. A condition must be."""
        flow, calls = self._flow, 0
        sources = {
            flow.first[loop] + link.node
            for pin in flow.nodes[loop].pins
            if pin.name.lower() in ("array", "lastindex")
            for link in pin.links
        }
        for needed in self._blocks.needs.get((loop, WHOLE), ()):
            calls |= within[needed] if needed[0] in sources else 0
        return calls

    def _varying(self, looping: set[int]) -> set[Vertex]:
        """The pure vertices whose value may differ from one pass of a loop to the next."""
        flow, varying = self._flow, set[Vertex]()
        assigned = {flow.nodes[n].member.lower() for n in looping if flow.kinds[n] is Kind.SET}
        for vertex in self._order if looping else ():
            number = vertex[0]
            if flow.kinds[number] is Kind.GET and flow.nodes[number].member.lower() in assigned:
                varying.add(vertex)
            for source in flow.inputs(vertex):
                n, at = source
                is_stored = at == WHOLE and not flow.is_pure[n]
                changes = n in looping or flow.kinds[n] in (Kind.LOOP, Kind.MACRO)
                if source in varying or (is_stored and changes):
                    varying.add(vertex)
        return varying
