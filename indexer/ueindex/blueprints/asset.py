"""The graphs of one asset, read from its file for listing, drawing and printing."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import ueparse
from ueindex.blueprints.flow import Flow, Root
from ueindex.blueprints.graph_names import graph_named
from ueindex.blueprints.kinds import loose_title
from ueindex.blueprints.rows import blueprints_in
from ueindex.errors import QueryError, suggestion
from ueindex.query.session import Session
from ueindex.references.naming import indexed_file, resolve_asset
from ueparse.graphs import Graph, GraphKind

if TYPE_CHECKING:
    import pyarrow as pa


class NoGraphs(QueryError):
    """The asset is no Blueprint."""


class AssetGraphs:
    def __init__(self, session: Session, asset: str) -> None:
        self.package = resolve_asset(session, asset)
        number, self.file = indexed_file(session, self.package)
        session.rests_on(f"package_id = {number}")
        self.path = Path(session.path_of(self.file))
        with self.reading():
            self.stored = ueparse.read(self.path).package
            self.blueprints = blueprints = blueprints_in(self.stored, self.package)
        if not blueprints:
            moved = session.redirects.package(self.package)
            remedy = (
                f"It redirects to {moved}."
                if moved != self.package
                else "Name a Blueprint, or a map with one."
            )
            raise NoGraphs(f"{self.package} holds no Blueprint graphs. {remedy}")
        for blueprint in blueprints:
            if blueprint.problem:
                raise self._unreadable("The Blueprint", blueprint.problem)
        self.flow = Flow(blueprints)

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            yield
        except ueparse.AssetError as error:
            raise QueryError(f"{self.file}: {error.explanation}") from None

    def _unreadable(self, what: str, problem: str) -> QueryError:
        remedy = "Save it again in the editor, or restore it from source control."
        return QueryError(f"{self.file}: {what} cannot be read: {problem.rstrip('.')}. {remedy}")

    def listing(self, name: str | None) -> "pa.Table":
        import pyarrow as pa

        entries: defaultdict[str, list[str]] = defaultdict(list)
        for root in self._entry_points():
            entries[self.flow.graph_of[root.vertex[0]].unique_name].append(root.name)
        counts = dict.fromkeys(("nodes", "pins", "links"), pa.int64())
        types = {"graph": pa.string(), "kind": pa.string(), **counts}
        types |= {"entry_points": pa.string(), "problem": pa.string()}
        rows = [
            {
                "graph": graph.unique_name,
                "kind": graph.kind.value,
                "entry_points": ", ".join(dict.fromkeys(entries[graph.unique_name])),
                "problem": graph.problem,
            }
            | ({} if graph.problem else _counts(graph))
            for graph in (self.flow.graphs if name is None else [self.graph(name)])
        ]
        return pa.Table.from_pylist(rows, pa.schema(types))

    def _entry_points(self) -> list[Root]:
        flow = self.flow
        starts = (root for root in flow.roots() if not flow.is_pure[root.vertex[0]])
        return [root for root in starts if flow.outputs[root.vertex[0]]]

    def graph(self, name: str | None) -> Graph:
        """With no name, take the largest event graph that has wires, or else the largest graph."""
        graphs = self.flow.graphs
        if not (graphs or name):
            raise QueryError(f"{self.package} has no graph.")
        found = (
            min(graphs, key=_prominence)
            if name is None
            else graph_named(self.package, graphs, name)
        )
        if found.problem:
            raise self._unreadable(f"The graph {found.unique_name}", found.problem)
        return found

    def order(self, entry: str, graph_name: str | None) -> str:
        from ueindex.blueprints.order import execution_order

        roots = self.entries(entry, graph_name)
        return "\n".join(execution_order(self.flow, root.vertex) for root in roots)

    def entries(self, entry: str, graph_name: str | None) -> list[Root]:
        flow, roots = self.flow, self._entry_points()
        if graph_name is not None:
            graph = self.graph(graph_name)
            roots = [root for root in roots if flow.graph_of[root.vertex[0]] is graph]
        matches = [root for root in roots if root.name.lower() == entry.strip().lower()]
        matches = matches or [
            root for root in roots if loose_title(root.name) == loose_title(entry)
        ]
        if matches:
            return matches
        for graph in flow.graphs:
            if graph.problem and (graph.kind is GraphKind.EVENT or graph.name == entry):
                raise self._unreadable(f"The graph {graph.unique_name}", graph.problem)
        names = list(dict.fromkeys(root.name for root in roots))
        hint = suggestion(entry, names) or f" It has: {', '.join(names) or 'none'}."
        raise QueryError(f"{self.package} has no enabled entry point named {entry}.{hint}")

    def nested_in(self, graph: Graph) -> list[Graph]:
        return [each for each in self.flow.graphs if each.parent == graph.path]


def _counts(graph: Graph) -> dict[str, object]:
    return {"nodes": len(graph.nodes), "pins": graph.pin_count, "links": graph.link_count}


def _prominence(graph: Graph) -> tuple[bool, bool, int]:
    is_event = graph.kind is GraphKind.EVENT
    return (
        not (is_event and (graph.link_count or graph.problem)),
        not graph.problem,
        -len(graph.nodes),
    )
