"""How often each pure call is evaluated."""

from collections import defaultdict
from collections.abc import Iterable

from ueindex.blueprints.blocks import Blocks
from ueindex.blueprints.components import components
from ueindex.blueprints.flow import WHOLE, Vertex
from ueindex.blueprints.kinds import Kind


class Evaluations:
    """Each pure call is one bit, and a set of them is an integer."""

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
        for power, calls in enumerate(_binary_counts(by_node.values())):
            for number in self._members(calls):
                self.consumers[number] += 1 << power
        self.repeats |= dict.fromkeys(self._members(self._twice(used)), "consumer")

        looping = self._blocks.in_loops()
        varying = self._varying(looping)
        in_bodies = bounds = 0
        for number, calls in by_node.items():
            if number in looping:
                in_bodies |= calls
            if flow.kinds[number] is Kind.LOOP:
                bounds |= self._read_each_pass(number, within)
        constant = [n for n in self._members(in_bodies) if (n, WHOLE) not in varying]
        self.repeats |= dict.fromkeys(constant + self._members(bounds), "iteration")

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


def _binary_counts(sets: Iterable[int]) -> list[int]:
    """In how many sets each bit is: item `n` has the bits whose count has binary digit `n` set."""
    digits: list[int] = []
    for members in sets:
        carry = members
        for power, digit in enumerate(digits):
            digits[power], carry = digit ^ carry, digit & carry
        if carry:
            digits.append(carry)
    return digits
