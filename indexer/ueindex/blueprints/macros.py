"""How execution passes through the project's own macros."""

from collections.abc import Mapping, Sequence
from typing import Final, NamedTuple

from ueindex.blueprints.classes import Block
from ueindex.blueprints.edges import Edge

Edges = dict[Block, list[Edge[Block]]]

_DEEPEST_MACRO: Final = 64


class Instance(NamedTuple):
    """One input of a macro's node, and where it leads."""

    name: str
    entry: Block


class _Passage(NamedTuple):
    in_loop: bool = False
    waits: bool = False


class Macros:
    def __init__(
        self,
        instances: Mapping[tuple[int, int, str], Instance],
        exits: Mapping[Block, Sequence[str]],
        edges: Edges,
    ) -> None:
        """`instances` are by package, node and input, and lack the macros that cannot be read."""
        self._instances, self._exits = instances, exits
        self._passages: dict[Block, dict[str, _Passage] | None] = {}
        self.edges = dict(edges)
        """An edge through a macro's node is kept only if the macro itself has that way."""
        self._unsettled = {block for block, each in edges.items() for edge in each if edge.macro}
        for block in edges:
            self._settle(block, 0)

    def _settle(self, source: Block, depth: int) -> None:
        if source in self._unsettled:
            self._unsettled.remove(source)
            settled = (self._settled(source, edge, depth) for edge in self.edges[source])
            self.edges[source] = [edge for edge in settled if edge]

    def _settled(self, source: Block, edge: Edge[Block], depth: int) -> Edge[Block] | None:
        if edge.macro is None:
            return edge
        number, pin, output = edge.macro
        instance = self._instances.get((source >> 32, number, pin))
        if instance is None or (outputs := self._outputs(instance.entry, depth + 1)) is None:
            return edge
        if (passage := outputs.get(output.lower())) is None:
            return None
        return edge._replace(loop=instance.name if passage.in_loop else None, waits=passage.waits)

    def _outputs(self, entry: Block, depth: int) -> dict[str, _Passage] | None:
        """Return the outputs that a macro's input leads to, and what may happen on the way."""
        if entry in self._passages or depth > _DEEPEST_MACRO:
            return self._passages.get(entry)
        self._passages[entry] = None  # so that a macro within itself ends the search
        outputs: dict[str, _Passage] = {}
        pending = [(entry, False, False)]
        seen = set(pending)
        for block, in_loop, waits in pending:
            self._settle(block, depth)
            for output in self._exits.get(block, ()):
                known = outputs.get(output, _Passage())
                outputs[output] = _Passage(in_loop or known.in_loop, waits or known.waits)
            for edge in self.edges.get(block, ()):
                state = edge.to, in_loop or edge.loop is not None, waits or edge.waits
                if state not in seen:
                    seen.add(state)
                    pending.append(state)
        self._passages[entry] = outputs
        return outputs
