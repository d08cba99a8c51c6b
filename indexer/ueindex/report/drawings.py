"""Draws the graphs that have findings."""

from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING, Final

from ueindex.errors import QueryError
from ueindex.query.session import Session
from ueindex.report import privacy
from ueindex.report.packing import MEGABYTE, pack

if TYPE_CHECKING:
    from ueparse.graphs import Graph

MOST_BYTES: Final = 3 * MEGABYTE
MOST_DRAWINGS: Final = 200
"""Each takes time to draw, however small it packs."""


def drawings(session: Session, findings: str) -> Iterator[tuple[int, str]]:
    """Yields each graph's number and packed SVG, which is empty if the graph cannot be read."""
    from ueindex.blueprints.asset import AssetGraphs
    from ueindex.drawing.assets import DrawnFinding, blueprint_svg

    rows = session.rows(
        f"""SELECT drawing, package, graph, rule, severity, outcome, redacted(message), key,
                   [redacted(step) FOR step IN chain IF step IS NOT NULL], baselined
            FROM {findings} WHERE drawing <= {MOST_DRAWINGS}
            ORDER BY drawing, baselined, outcome, severity_rank, rule, key"""
    )
    for (number, package, name), found in groupby(rows, key=lambda row: row[:3]):
        try:
            graphs = AssetGraphs(session, package)
            graph = graphs.graph(name)
        except QueryError:  # its finding says that it cannot be read
            yield number, ""
            continue
        _redact(session, [graph, *graphs.nested_in(graph)])
        yield number, pack(blueprint_svg(graphs, graph, [DrawnFinding(*row[3:]) for row in found]))


def _redact(session: Session, graphs: list["Graph"]) -> None:
    """A path cannot be recognised once the drawing has cut and wrapped it, so this comes first."""
    nodes = [node for graph in graphs for node in graph.nodes]
    pins = [pin for node in nodes for pin in node.pins]
    places: list[tuple[object, str]] = [(node, "comment") for node in nodes]
    places += [(pin, field) for pin in pins for field in ("default_value", "default_text")]
    places = [place for place in places if getattr(*place)]
    texts = privacy.redacted(session, [getattr(*place) for place in places])
    for (holder, field), text in zip(places, texts, strict=True):
        setattr(holder, field, text)
