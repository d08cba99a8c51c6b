"""The stored rows of one package's Blueprints. This runs in the workers."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Final

from ueindex.blueprints import faults, pin_rows
from ueindex.blueprints.blocks import Blocks
from ueindex.blueprints.evaluations import Evaluations
from ueindex.blueprints.flow import WHOLE, Flow, pin_named
from ueindex.blueprints.kinds import Kind, calls_parent, holds_code, is_analysed, is_engine_macro
from ueindex.blueprints.node_ids import node_ids
from ueindex.store.schema import TABLES
from ueparse import Package
from ueparse.graphs import Blueprint, GraphKind, read_blueprints
from ueparse.graphs.blueprints import blueprints_of
from ueparse.properties.reader import Reader

Row = tuple[object, ...]

COLUMNS: Final = {
    table: tuple(column.split()[0] for column in columns.split(","))
    for table, columns in TABLES.items()
    if table.startswith("blueprint_") and table not in pin_rows.COLUMNS
}
_UNCOUNTED: Final = frozenset(
    (Kind.COMMENT, Kind.REROUTE, Kind.CAST, Kind.GET, Kind.ENTRY, Kind.TUNNEL)
)


def read_open(reader: Reader) -> Mapping[str, Sequence[Row]]:
    blueprints = _named_apart(blueprints_of(reader))
    if not blueprints:
        return {}
    facts = _Facts(Blocks(Flow(blueprints)))
    return {
        "blueprint_rows": [
            (
                each.name,
                each.class_name,
                each.type,
                each.parent_class,
                each.interfaces,
                each.problem,
            )
            for each in blueprints
        ],
        "blueprint_variable_rows": [
            (label, type_.category, type_.object, type_.container, heading, flags % 2**63, notify)
            for each in blueprints
            for label, _, type_, heading, flags, notify in each.variables
        ],
        "blueprint_graph_rows": list(facts.graphs()),
        "blueprint_node_rows": list(facts.nodes()),
        "blueprint_entry_rows": list(facts.entries()),
        "blueprint_edge_rows": list(facts.edges()),
        "blueprint_site_rows": list(facts.sites()),
        "blueprint_doubt_rows": list(facts.possible_repeats()),
        "blueprint_reread_rows": list(facts.rereads()),
    }


def unread(problem: str) -> Mapping[str, Sequence[Row]]:
    return {"blueprint_rows": [("", "", "", "", [], problem)]}


def blueprints_in(package: Package, name: str) -> list[Blueprint]:
    return _named_apart(read_blueprints(package, name))


def _named_apart(blueprints: list[Blueprint]) -> list[Blueprint]:
    """With graph names that are unique in the package, should it hold several Blueprints."""
    for blueprint in blueprints[1:]:
        for graph in blueprint.graphs:
            graph.unique_name = f"{blueprint.name}:{graph.unique_name}"
    return blueprints


class _Facts:
    def __init__(self, blocks: Blocks) -> None:
        self._blocks, self._flow = blocks, blocks.flow
        self._ids = node_ids(blocks.flow)
        self._evaluations = Evaluations(blocks)

    def graphs(self) -> Iterator[Row]:
        flow = self._flow
        for graph, numbers in flow.by_graph():
            size = sum(flow.kinds[n] not in _UNCOUNTED and flow.is_enabled[n] for n in numbers)
            is_macro = graph.kind is GraphKind.MACRO and not graph.problem
            yield (
                graph.unique_name,
                graph.kind.value,
                *(
                    (None,) * 3
                    if graph.problem
                    else (len(numbers), graph.pin_count, graph.link_count)
                ),
                size if holds_code(graph) and not graph.problem else None,
                faults.is_straight(self._blocks, numbers) if is_macro else None,
                graph.problem,
            )

    def nodes(self) -> Iterator[Row]:
        blocks, flow = self._blocks, self._flow
        islands, cycles = faults.islands(blocks), faults.endless_cycles(blocks)
        evaluations, in_dead_loops = self._evaluations, faults.in_dead_loops(blocks)
        empty_ticks = {n for n in flow.of_kind(Kind.EVENT) if faults.is_empty_tick(blocks, n)}
        unhandled = {n for n in flow.of_kind(Kind.CAST) if faults.ignores_failure(flow, n)}
        comments = set(flow.of_kind(Kind.COMMENT))
        for graph, numbers in flow.by_graph():
            can_run = is_analysed(graph)
            for number, node in zip(numbers, graph.nodes, strict=True):
                block = self._block(number)
                yield (
                    *(number, graph.unique_name, self._ids[number], flow.titles[number]),
                    *(node.class_name, flow.kinds[number], node.member),
                    *(node.cast_type or node.owner, node.state, node.x, node.y, node.comment),
                    *(flow.is_pure[number], block),
                    block is not None if can_run and number not in comments else None,
                    number in in_dead_loops,
                    islands.get(number),
                    cycles.get(number),
                    evaluations.consumers.get(number),
                    evaluations.repeats.get(number),
                    number in empty_ticks,
                    number in unhandled,
                )

    def _block(self, number: int) -> int | None:
        return self._blocks.block_of.get((number, WHOLE)) if self._flow.is_enabled[number] else None

    def entries(self) -> Iterator[Row]:
        """Yield where calls arrive, where macros leave, and what a macro may put in a loop."""
        flow, block_of = self._flow, self._blocks.block_of
        for vertex, role, name, per_frame in self._blocks.roots:
            number, at = vertex
            pin = flow.nodes[number].pins[at].name if role == "macro" and at != WHOLE else ""
            yield (
                block_of[vertex],
                role,
                name,
                pin,
                number,
                per_frame,
                flow.nodes[number].is_reliable_rpc,
            )
        for (number, at), block in block_of.items():
            node, graph = flow.nodes[number], flow.graph_of[number]
            if at >= 0 and node.tunnel == "exit" and graph.kind is GraphKind.MACRO:
                yield block, "exit", graph.name, node.pins[at].name, number, False, False
        for vertex in self._blocks.undecided:
            yield block_of[vertex], "undecided", flow.titles[vertex[0]], "", vertex[0], False, False

    def edges(self) -> Iterator[Row]:
        found = (
            (source, target, loop, *(macro or (None, None, None)), waits, is_choice)
            for source, target, (_, loop, macro, waits, is_choice) in self._blocks.between()
        )
        return iter(dict.fromkeys(found))

    def sites(self) -> Iterator[Row]:
        """Yield the places whose effects depend on another package or on the config."""
        flow, block_of = self._flow, self._blocks.block_of
        for head in self._blocks.wired_loops:
            yield block_of[head], head[0], "loop", "", "Loop", "", False, False
        for number in flow.of_kind(Kind.LOOP, Kind.COLLAPSED, Kind.CALL, Kind.ASYNC, Kind.MACRO):
            node, kind, block = flow.nodes[number], flow.kinds[number], self._block(number)
            if kind is Kind.LOOP:
                yield block, number, "loop", "", flow.titles[number], "", False, False
            elif number in flow.opaque:
                yield block, number, "opaque", "", flow.titles[number], "", False, False
            elif kind in (Kind.CALL, Kind.ASYNC):
                how, varies = self._call_kind(number), self._has_varying_target(number)
                owner = "" if how == "self" else node.owner
                yield block, number, how, owner, node.member, "", node.is_latent, varies
            elif kind is Kind.MACRO:
                inputs = {}
                if not is_engine_macro(node):
                    ports = ((pin.name, (number, at)) for at, pin in enumerate(node.pins))
                    inputs = {name: block_of[port] for name, port in ports if port in block_of}
                for pin, start in inputs.items() or [("", block)]:
                    yield start, number, "macro", node.owner, node.member, pin, False, False

    def possible_repeats(self) -> Iterator[Row]:
        block_of = self._blocks.block_of
        for call, body, macro_input in self._evaluations.possible_repeats:
            start = None if body is None else block_of[body]
            yield call, block_of[call, WHOLE], start, *(macro_input or (None, None))

    def rereads(self) -> Iterator[Row]:
        """Yield the inputs that each macro reads on every pass of a loop."""
        entries = {root.vertex[0]: root.name for root in self._blocks.roots if root.role == "macro"}
        for entry, macro in entries.items():
            yield from ((macro, pin) for pin in self._evaluations.inputs_read_each_pass(entry))

    def _call_kind(self, number: int) -> str:
        node = self._flow.nodes[number]
        if calls_parent(node):
            return "parent"
        return "self" if node.self_context or not node.owner else "call"

    def _has_varying_target(self, number: int) -> bool:
        """Tell whether its target may be another object each time: not self, nor a variable."""
        flow, pin = self._flow, pin_named(self._flow.nodes[number], "self")
        for _ in flow.graph_of[number].nodes:
            if pin is None or not pin.links:
                return False
            number = flow.first[number] + pin.links[0].node
            node = flow.nodes[number]
            if flow.kinds[number] not in (Kind.GET, Kind.REROUTE) or node.scope:
                break
            pin = next((p for p in node.pins if not p.is_output and not p.is_exec), None)
        return True
