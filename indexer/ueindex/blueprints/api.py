"""The questions that `graph` asks."""

from typing import TYPE_CHECKING

from ueindex.core import Core

if TYPE_CHECKING:
    import pyarrow as pa

    from ueindex.query.session import Session


class Blueprints(Core):
    def graphs(self, asset: str, graph: str | None = None) -> "pa.Table":
        """The graphs of a Blueprint or of a map's level script, with their entry points."""
        from ueindex.blueprints.asset import AssetGraphs

        return self.ask(lambda session: AssetGraphs(session, asset).listing(graph))

    def execution_order(self, asset: str, entry: str, *, graph: str | None = None) -> str:
        """What an event, function or macro runs, each step after the pure nodes that it needs."""
        from ueindex.blueprints.asset import AssetGraphs

        return self.ask(lambda session: AssetGraphs(session, asset).order(entry, graph))

    def draw_graph(self, asset: str, graph: str | None = None) -> str:
        """One graph as SVG, with the findings of the Blueprint rules. Default: the event graph."""
        from ueindex.blueprints.asset import AssetGraphs
        from ueindex.blueprints.marking import findings_of

        def question(session: "Session") -> str:
            graphs = AssetGraphs(session, asset)
            return graphs.svg(graphs.graph(graph), findings_of(session, graphs.package))

        return self.ask(question)
