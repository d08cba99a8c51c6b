"""The questions that `graph` and `run` ask."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ueindex.core import Core

if TYPE_CHECKING:
    import pyarrow as pa

    from ueindex.blueprints.interpreter.results import RunResult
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
        from ueindex.blueprints.asset import AssetGraphs, Remark
        from ueindex.rules.marking import findings_of

        def question(session: "Session") -> str:
            graphs = AssetGraphs(session, asset)
            drawn = graphs.graph(graph)
            remarks = [
                Remark(f.rule, f.severity, f.outcome, f.message, f.key, f.chain)
                for f in findings_of(session, graphs.package)
                if (f.package, f.graph) == (graphs.package, drawn.unique_name)
            ]
            return graphs.svg(drawn, remarks)

        return self.ask(question)

    def run(
        self,
        asset: str,
        entry: str,
        inputs: Mapping[str, Any] | None = None,
        *,
        variables: Mapping[str, Any] | None = None,
        calls: Mapping[str, Any] | None = None,
        seed: int = 0,
        trace: bool = False,
        max_steps: int | None = None,
    ) -> "RunResult":
        """Run a Blueprint's function or event. Raises `RunError` if it cannot reach its end.

        `variables` replace the class's defaults. `calls` has, by function name, the result of
        a call or a callable that gives it.
        """
        from ueindex.blueprints.interpreter.project import Packages
        from ueindex.blueprints.interpreter.running import Run

        def question(session: "Session") -> "RunResult":
            packages = Packages(session, self.project.root)
            run = Run(packages, asset, calls=calls, seed=seed, trace=trace, max_steps=max_steps)
            return run.result(entry, inputs or {}, variables or {})

        return self.ask(question)
