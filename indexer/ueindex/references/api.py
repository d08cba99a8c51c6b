"""The questions that `refs`, `why`, `size` and `unused` ask.

An asset is named by package, object path, copied reference, file or unique short name.
"""

from typing import TYPE_CHECKING

from ueindex.core import Core
from ueindex.errors import QueryError

if TYPE_CHECKING:
    import pyarrow as pa

    from ueindex.query.session import Session
    from ueindex.references.results import Refs, Size, Unused, Usage


class References(Core):
    def refs(
        self,
        asset: str | None = None,
        *,
        reverse: bool = False,
        depth: int | None = 1,
        hard: bool = True,
        soft: bool = True,
        in_game: bool = False,
        scripts: bool = False,
        tag: str | None = None,
        row: str | None = None,
        repeats: bool = False,
    ) -> "Refs":
        """What an asset refers to or, with `reverse`, what refers to it. No `depth` is no limit.

        `tag` finds the users of a gameplay tag, and `row` those of a row of the DataTable `asset`.
        A C++ class, such as `/Script/Engine.Actor`, gives its users.
        Each package has one row; with `repeats`, it has one for each parent.
        """
        from ueindex.references import naming, searchable, walking
        from ueindex.references.graph import Filter, Graph
        from ueindex.references.results import Refs

        if (asset is None) == (tag is None) or not (tag is None or row is None):
            raise QueryError("Name an asset, a DataTable with --row, or a gameplay tag with --tag.")
        if depth is not None and depth < 0:
            raise QueryError(f"The depth {depth} is negative. For no limit, give None.")
        wanted = Filter(hard, soft, in_game)
        class_path = naming.native_path(asset) if asset and row is None else None
        backwards = reverse or bool(class_path) or tag is not None or row is not None

        def question(session: "Session") -> Refs:
            if class_path:
                from ueindex.references.native import add_class

                graph = Graph(session)
                subject, node = add_class(graph, class_path, self.jobs)
                starts = [node]
            elif tag is None and row is None:
                graph, subject, starts = walking.start_at(
                    session, asset or "", reverse, scripts, depth
                )
            else:
                graph = Graph(session)
                subject, node = (
                    searchable.add_row(graph, asset or "", (row or "").strip())
                    if tag is None
                    else searchable.add_tag(graph, tag.strip())
                )
                starts = [node]
            rows = walking.walk(
                graph, starts, wanted, reverse=backwards, depth=depth, repeats=repeats
            )
            return Refs(subject, rows)

        return self.ask(question)

    def why(
        self, start: str, goal: str, *, hard: bool = True, soft: bool = True, in_game: bool = False
    ) -> "pa.Table":
        """The shortest chain of references, with both its ends. Empty if there is none."""
        from ueindex.references.graph import Filter
        from ueindex.references.walking import shortest_chain

        wanted = Filter(hard, soft, in_game)
        return self.ask(lambda session: shortest_chain(session, start, goal, wanted, self.jobs))

    def size(self, asset: str, *, in_game: bool = False) -> "Size":
        """The bytes on disk that loading an asset pulls in, by class and by direct reference."""
        from ueindex.references.sizes import size_of

        return self.ask(lambda session: size_of(session, asset, in_game))

    def heaviest(self, *, in_game: bool = False) -> "pa.Table":
        """Blueprints and maps, by the bytes that loading each pulls in."""
        from ueindex.references.sizes import heaviest

        return self.ask(lambda session: heaviest(session, in_game))

    def unused(self) -> "Unused":
        """What no root reaches. Raises `QueryError` while a file that matters cannot be read."""
        from ueindex.references.unused import Reach

        return self.ask(lambda session: Reach(session, self.project, self.jobs).unused())

    def usage(self, asset: str) -> "Usage":
        """Whether an asset is used, and why."""
        from ueindex.references.unused import Reach

        return self.ask(lambda session: Reach(session, self.project, self.jobs).explain(asset))
