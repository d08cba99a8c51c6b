"""The edges of a registry's graph, between packages, primary assets and searchable names."""

from typing import Any, Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ueparse.batch.kernel import Mask
from ueparse.registry import layouts
from ueparse.registry.file import RegistryFile, spread
from ueparse.registry.layouts import DIRECT, HARD, IN_GAME

_LISTS: Final = ("uses", "searches", "manages", "hard", "soft", "soft_manages", "hard_manages")
FIELDS: Final = (
    *(f"graph.{part}" for part in ("kind", *layouts.IDENTIFIER_PARTS, *_LISTS)),
    *(f"graph.{name}_count" for name in _LISTS),
)


class Edges(NamedTuple):
    """Edges from node to node, each with its flags."""

    source: NDArray[np.int32]
    target: NDArray[np.int32]
    flags: NDArray[np.uint8]

    def where(self, keep: Mask | NDArray[Any]) -> "Edges":
        return Edges(self.source[keep], self.target[keep], self.flags[keep])


def references(file: RegistryFile) -> Edges:
    """Return one edge for each source, target and kind, flagged `HARD` and `IN_GAME`."""
    if not file.has("graph.uses"):
        return _joined(_edges(file, "hard", HARD | IN_GAME), _edges(file, "soft", IN_GAME))
    coded = _coded(file, "uses", layouts.PACKAGE_EDGE_BITS, len(layouts.PACKAGE_EDGE_CODES))
    parts = []
    for kind in (HARD, 0):
        of_kind = [[f for f in code if f & HARD == kind] for code in layouts.PACKAGE_EDGE_CODES]
        flags = np.array(
            [kind | IN_GAME * any(f & IN_GAME for f in fs) for fs in of_kind], np.uint8
        )
        part = coded.where(np.array([bool(found) for found in of_kind])[coded.flags])
        parts.append(part._replace(flags=flags[part.flags]))
    return _joined(*parts)


def management(file: RegistryFile) -> Edges:
    """Return edges from primary assets to what they manage, `DIRECT` unless via a reference."""
    if not file.has("graph.manages"):
        return _joined(_edges(file, "hard_manages", DIRECT), _edges(file, "soft_manages"))
    codes = layouts.MANAGE_EDGE_CODES
    coded = _coded(file, "manages", layouts.manage_edge_bits(file.version), len(codes))
    flags = np.array([DIRECT * any(f & DIRECT for f in code) for code in codes], np.uint8)
    return coded._replace(flags=flags[coded.flags])


def searches(file: RegistryFile) -> Edges:
    """Return edges from packages to the gameplay tags and DataTable rows that they use."""
    return _edges(file, "searches")


def _edges(file: RegistryFile, name: str, flags: int = 0) -> Edges:
    counts = file.column(f"graph.{name}_count")
    target = file.numbers(spread(file.at(f"graph.{name}"), counts, 4))
    file.require(target < len(counts), "graph", "An edge leads to no node")
    source = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
    return Edges(source, target.view(np.int32), np.full(len(source), flags, np.uint8))


def _coded(file: RegistryFile, name: str, bits: int, codes: int) -> Edges:
    """Read edges with their codes as flags. A node's codes follow its edges, from bit 0."""
    edges, counts = _edges(file, name), file.column(f"graph.{name}_count").astype(np.int64)
    bit = spread(8 * (file.at(f"graph.{name}") + 4 * counts), counts, bits)
    code = file.numbers(bit >> 3, "<u2") >> (bit & 7).astype(np.uint16) & (1 << bits) - 1
    file.require(code < codes, "graph", "An edge has flags that no engine writes")
    return edges._replace(flags=code.astype(np.uint8))


def _joined(*parts: Edges) -> Edges:
    edges = Edges(*map(np.concatenate, zip(*parts, strict=True)))
    return edges.where(np.argsort(edges.source, kind="stable"))
