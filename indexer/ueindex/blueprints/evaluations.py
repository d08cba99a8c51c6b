"""How often each pure call is evaluated."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Final, NamedTuple

from ueindex.blueprints.algorithms import leaves_first, reached
from ueindex.blueprints.blocks import Blocks
from ueindex.blueprints.flow import WHOLE, Vertex
from ueindex.blueprints.kinds import Kind
from ueparse.graphs import Pin

_BOUNDS: Final = ("array", "lastindex")
"""The engine's loops read these anew on each pass. So they do a condition, but that must be."""
_RUNNING_ALL: Final = (Kind.SEQUENCE, Kind.LOOP)


class PossibleRepeat(NamedTuple):
    """A pure call that gives the same value on every pass, if a project macro makes a loop."""

    call: int
    body: Vertex | None = None
    """It repeats if a loop's body starts here, and leads to it."""
    macro_input: tuple[int, str] | None = None
    """It repeats if the macro at this node reads this pin on every pass."""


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
        """This counts, by node, the nodes with execution pins that each evaluate it."""
        self.repeats: dict[int, str] = {}
        """A node has `consumer` or `iteration` here, if one run evaluates it again for each."""
        self.possible_repeats: list[PossibleRepeat] = []
        self._within: dict[Vertex, int] = {}
        """The calls that are evaluated for each vertex."""
        self._by_node: defaultdict[int, int] = defaultdict(int)
        self._looping = blocks.in_loops()
        if self._calls:
            self._order = leaves_first(blocks.needs)
            self._place = {vertex: place for place, vertex in enumerate(self._order)}
            self._count_consumers()
            self._find_iterations()
            self.possible_repeats += self._possible_repeats()

    def _count_consumers(self) -> None:
        bits, within = {(n, WHOLE): 1 << at for at, n in enumerate(self._calls)}, self._within
        for vertex in self._order:
            within[vertex] = bits.get(vertex, 0)
            for needed in self._blocks.needs[vertex]:
                within[vertex] |= within.get(needed, 0)
        used = {v: calls for v, calls in within.items() if calls and self._runs(v)}
        for (number, _), calls in used.items():
            self._by_node[number] |= calls
        for power, calls in enumerate(_binary_counts(self._by_node.values())):
            for number in self._members(calls):
                self.consumers[number] += 1 << power
        self.repeats |= dict.fromkeys(self._members(self._twice(used)), "consumer")

    def _find_iterations(self) -> None:
        flow, bounds = self._flow, 0
        for number in self._by_node:
            for pin in flow.nodes[number].pins if flow.kinds[number] is Kind.LOOP else ():
                bounds |= self._feeding(number, pin) if pin.name.lower() in _BOUNDS else 0
        constant = self._constant(self._used_by(self._looping), self._looping)
        self.repeats |= dict.fromkeys(constant + self._members(bounds), "iteration")

    def _possible_repeats(self) -> Iterator[PossibleRepeat]:
        blocks, flow = self._blocks, self._flow
        outputs: defaultdict[int, dict[Vertex, None]] = defaultdict(dict)
        for (number, _), edges in blocks.edges.items():
            for edge in edges:
                if edge.macro:
                    outputs[edge.macro[0]][edge.to] = None
            if number in flow.project_macros:
                outputs.setdefault(number, {})
        if blocks.undecided:  # what only a macro's output leads to is judged with that macro
            wired = {edge.to for edges in blocks.edges.values() for edge in edges if not edge.macro}
            for start in filter(wired.__contains__, blocks.undecided):
                yield from self._possible_repeats_in(start, blocks.nodes_from([start]))
        for macro, starts in outputs.items():
            bodies = {start: blocks.nodes_from([start], until=macro) - {macro} for start in starts}
            for start, body in bodies.items():
                yield from self._possible_repeats_in(start, body)
            after = {macro}.union(*bodies.values())
            for pin in flow.nodes[macro].pins:
                for call in self._constant(self._feeding(macro, pin), after):
                    yield PossibleRepeat(call, macro_input=(macro, pin.name))

    def _possible_repeats_in(self, start: Vertex, body: set[int]) -> Iterator[PossibleRepeat]:
        return (PossibleRepeat(call, start) for call in self._constant(self._used_by(body), body))

    def inputs_read_each_pass(self, entry: int) -> Iterator[str]:
        flow = self._flow
        for pin in flow.nodes[entry].pins:
            links = [] if pin.is_exec else list(pin.links)
            seen = set[int]()
            for other, at in links:
                number = flow.first[entry] + other
                pins = flow.nodes[number].pins
                if not flow.is_pure[number]:
                    is_bound = flow.kinds[number] is Kind.LOOP and pins[at].name.lower() in _BOUNDS
                    if flow.is_enabled[number] and (is_bound or number in self._looping):
                        yield pin.name
                        break
                elif number not in seen:
                    seen.add(number)
                    links += (link for each in pins if each.is_output for link in each.links)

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
        for vertex in leaves_first(steps):
            later, runs_all = 0, self._flow.kinds[vertex[0]] in _RUNNING_ALL
            for following in steps[vertex]:
                twice |= later & onward.get(following, 0) if runs_all else 0
                later |= onward.get(following, 0)
            twice |= later & used.get(vertex, 0)
            onward[vertex] = later | used.get(vertex, 0)
        return twice

    def _feeding(self, number: int, pin: Pin) -> int:
        """Return the calls that are evaluated for one input of a node."""
        flow, calls = self._flow, 0
        for link in () if pin.is_output or pin.is_exec else pin.links:
            source = flow.source(number, link)
            calls |= self._within.get(source, 0) if flow.is_evaluated(source) else 0
        return calls

    def _used_by(self, nodes: Iterable[int]) -> int:
        calls = 0
        for number in nodes:
            calls |= self._by_node.get(number, 0)
        return calls

    def _constant(self, calls: int, looping: set[int]) -> list[int]:
        """Return the calls whose inputs stay the same from one pass of a loop to the next."""
        members = self._members(calls)
        varying = self._varying([(number, WHOLE) for number in members], looping) if calls else ()
        return [number for number in members if (number, WHOLE) not in varying]

    def _varying(self, calls: list[Vertex], looping: set[int]) -> set[Vertex]:
        flow, varying = self._flow, set[Vertex]()
        assigned = {flow.nodes[n].member.lower() for n in looping if flow.kinds[n] is Kind.SET}
        needed = reached(calls, self._blocks.needs.__getitem__)
        for vertex in sorted(needed, key=self._place.__getitem__):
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
    """Count how many sets have each bit. Item `n` has the bits whose count has digit `n` set."""
    digits: list[int] = []
    for members in sets:
        carry = members
        for power, digit in enumerate(digits):
            digits[power], carry = digit ^ carry, digit & carry
        if carry:
            digits.append(carry)
    return digits
