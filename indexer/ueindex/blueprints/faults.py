"""What one package's flow shows by itself: dead nodes, endless cycles, idle Ticks and casts."""

from collections.abc import Iterable

from ueindex.blueprints.algorithms import cycles, reached
from ueindex.blueprints.blocks import Blocks
from ueindex.blueprints.flow import WHOLE, Flow, Root, Vertex, pin_named
from ueindex.blueprints.kinds import Kind, calls_parent, is_analysed, is_loop_body
from ueparse.graphs import Pin

_SCAFFOLDING = frozenset((Kind.COMMENT, Kind.REROUTE, Kind.TUNNEL, Kind.RETURN))
_INPUT_POSES = ("inputpose", "_subinput", "_blendstackinput")


def islands(blocks: Blocks) -> dict[int, int]:
    """Map the first node of each linked group that nothing reaches to the size of that group."""
    flow = blocks.flow
    dead = {
        number
        for number in range(len(flow.nodes))
        if (number, WHOLE) not in blocks.block_of and is_analysed(flow.graph_of[number])
    }

    def neighbours(number: int) -> list[int]:
        links = (link for pin in flow.nodes[number].pins for link in pin.links)
        return [other for link in links if (other := flow.first[number] + link.node) in dead]

    # The inside of a dead collapsed node is reported as that node.
    hidden = {flow.nodes[number].bound_graph for number in dead}
    found: dict[int, int] = {}
    for start in sorted(dead):
        if start not in dead:
            continue
        group = sorted(reached([start], neighbours))
        dead.difference_update(group)
        counted = [n for n in group if _is_work(flow, n) and flow.graph_of[n].path not in hidden]
        if counted:
            found[min(counted, key=lambda number: _start_first(flow, number))] = len(counted)
    return found


def in_dead_loops(blocks: Blocks) -> set[int]:
    """Return the nodes that nothing reaches, and that are in the body of a loop all the same."""
    flow, live = blocks.flow, blocks.block_of
    loops = [(number, WHOLE) for number in flow.of_kind(Kind.LOOP)]
    roots = [Root(loop, "event", "") for loop in loops if loop not in live]
    inside = Blocks(flow, roots).in_loops() if roots else ()
    return {number for number in inside if (number, WHOLE) not in live and flow.is_enabled[number]}


def _is_work(flow: Flow, number: int) -> bool:
    node, kind = flow.nodes[number], flow.kinds[number]
    is_parameter = kind is Kind.ANIMATION and node.class_name.lower().endswith(_INPUT_POSES)
    is_part = bool(node.pins) and kind not in _SCAFFOLDING and not is_parameter
    return is_part and flow.is_enabled[number]


def _start_first(flow: Flow, number: int) -> tuple[bool, bool, str]:
    """Orders a group so that where it would start comes first, wherever its nodes are placed."""
    node, is_pure = flow.nodes[number], flow.is_pure[number]
    onward = [p for p in node.pins if (p.is_output if is_pure else p.is_exec and not p.is_output)]
    return is_pure, any(pin.links for pin in onward), node.guid


def endless_cycles(blocks: Blocks) -> dict[int, int]:
    """Map each node of a cycle in which none chooses or waits to that cycle's first node."""
    flow = blocks.flow
    entries = {root.name.lower(): root.vertex for root in blocks.roots if root.role == "function"}
    straight: dict[Vertex, list[Vertex]] = {}
    for vertex, needs in blocks.needs.items():
        straight[vertex] = needs + _sure_steps(blocks, vertex)
        name = flow.nodes[vertex[0]].member.lower()
        if name in entries and _is_called_on_self(flow, vertex[0]):
            straight[vertex].append(entries[name])
    found: dict[int, int] = {}
    for cycle in cycles(straight):
        numbers = {number for number, _ in cycle}
        first = min(numbers, key=lambda n: (flow.kinds[n] in _SCAFFOLDING, flow.nodes[n].guid, n))
        found |= dict.fromkeys(numbers, first)
    return found


def _sure_steps(blocks: Blocks, vertex: Vertex) -> list[Vertex]:
    """Return where execution goes next at once, whatever the data."""
    flow, number, steps = blocks.flow, vertex[0], blocks.steps[vertex]
    if not steps or number in flow.waiting:
        return []
    if flow.kinds[number] is Kind.LOOP:
        ends = [step.to for step in steps if not is_loop_body(step.output)]
        body = (step.to for step in steps if is_loop_body(step.output))
        may_return = ends and any(flow.kinds[n] is Kind.RETURN for n in blocks.nodes_from(body))
        return [] if may_return else ends
    return [] if number in flow.choosing else [step.to for step in steps]


def _is_called_on_self(flow: Flow, number: int) -> bool:
    node = flow.nodes[number]
    if not node.is_call or not flow.is_enabled[number] or number in flow.waiting:
        return False
    if calls_parent(node):
        return False
    target = pin_named(node, "self")
    if not (target and target.links):
        return node.self_context
    sources = _past_reroutes(flow, number, [target])
    return any(flow.nodes[source].class_name.lower() == "k2node_self" for source in sources)


def _past_reroutes(flow: Flow, number: int, pins: list[Pin]) -> set[int]:
    """Return the nodes that these pins of a node, all on one side of it, are wired to."""

    def linked(pins: Iterable[Pin]) -> list[int]:
        return [flow.first[number] + link.node for pin in pins for link in pin.links]

    def onward(other: int) -> list[int]:
        passing = flow.nodes[other].pins if flow.kinds[other] is Kind.REROUTE else ()
        return linked(pin for pin in passing if pin.is_output == pins[0].is_output)

    return reached(linked(pins), onward)


def is_straight(blocks: Blocks, numbers: range) -> bool:
    """Tell whether each input of a macro surely leads to its exit at once, if inner ones do."""
    flow = blocks.flow

    def onward(vertex: Vertex) -> list[Vertex]:
        return [] if vertex[0] in flow.opaque else _sure_steps(blocks, vertex)

    exits = {number for number in numbers if flow.nodes[number].tunnel == "exit"}
    inputs = (root.vertex for root in blocks.roots if root.vertex[0] in numbers)
    return all(
        any(number in exits for number, _ in reached([vertex], onward))
        for vertex in inputs
        if vertex[1] != WHOLE and flow.nodes[vertex[0]].tunnel
    )


def is_empty_tick(blocks: Blocks, number: int) -> bool:
    flow = blocks.flow
    if not flow.is_tick(number) or not flow.is_enabled[number]:
        return False
    following = reached([(number, WHOLE)], lambda vertex: (s.to for s in blocks.steps[vertex]))
    return all(
        n == number or flow.kinds[n] in (Kind.REROUTE, Kind.SEQUENCE) or not flow.is_enabled[n]
        for n, _ in following
    )


def ignores_failure(flow: Flow, number: int) -> bool:
    """Tell whether a cast has nothing on its failure pins, and nothing tests its result either."""
    if any(
        p.links and p.name.lower() in ("castfailed", "bsuccess") for p in flow.nodes[number].pins
    ):
        return False
    results = [pin for pin in flow.nodes[number].pins if pin.is_output and flow.is_pure[number]]
    users = _past_reroutes(flow, number, results)
    return not any(flow.nodes[user].member.lower().startswith("isvalid") for user in users)
