"""The questions that `sql`, `find` and `tags` ask."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from ueindex.core import Core

if TYPE_CHECKING:
    import pyarrow as pa

    from ueindex.query.session import Session


class Queries(Core):
    def _ask_lightly(self, question: Callable[["Session"], "pa.Table"]) -> "pa.Table":
        def light(session: "Session") -> "pa.Table":
            session.is_reusable = True
            return question(session)

        return self.ask(light)

    def sql(
        self, query: str, parameters: Sequence[object] | Mapping[str, object] | None = None
    ) -> "pa.Table":
        """Run DuckDB SQL over the tables and class views. It cannot change the index."""
        return self._ask_lightly(lambda session: session.arrow(query, parameters))

    def find(
        self,
        query: str = "",
        *,
        columns: Sequence[str] = (),
        sort: Sequence[str] = (),
        limit: int | None = None,
        count_by: Sequence[str] = (),
        sources: bool = False,
    ) -> "pa.Table":
        """Search in the Content Browser's syntax.

        The result has the tested values and any further `columns`. A `sort` key with a leading
        `-` sorts downwards. `count_by` gives counts by group instead of assets. `sources` adds
        where each value came from.
        """
        from ueindex.search.finding import Shape, find
        from ueindex.search.grammar import parse

        tree, shape = parse(query), Shape(columns, sort, limit, count_by, sources)
        return self._ask_lightly(lambda session: find(session, tree, shape))

    def tags(self, class_name: str = "Object", *, properties: bool = False) -> "pa.Table":
        """What can be asked of a class: each key, its type, how common it is, and its values."""
        from ueindex.query.overview import overview

        return self._ask_lightly(lambda session: overview(session, class_name, properties))
