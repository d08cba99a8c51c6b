"""What brought a package into a build, and into its chunks. The session's source is a registry."""

from collections.abc import Iterator
from typing import Final

import numpy as np
import pyarrow as pa

from ueindex.errors import QueryError
from ueindex.query.session import Session
from ueindex.references.algorithms import (
    START,
    UNREACHED,
    Adjacency,
    Ints,
    Mask,
    begin,
    spread_fully,
)
from ueindex.references.graph import Graph
from ueindex.references.naming import resolve_asset
from ueindex.session.catalog import COOKED_ROWS
from ueindex.sql.quoting import literal

ELLIPSIS: Final = "..."
"""Starts a chain that is longer than `_LONGEST_CHAIN`."""
_LONGEST_CHAIN: Final = 32
_DIRECT: Final = "SELECT package_id FROM management_rows WHERE is_direct"
_REASONS: Final = pa.schema(
    {
        "chunk": pa.int32(),
        "primary_asset": pa.string(),
        "reason": pa.string(),
        "chain": pa.list_(pa.string()),
    }
)


class Origins:
    def __init__(self, session: Session) -> None:
        self._session, self._graph = session, (graph := Graph(session))
        edges = graph.source != graph.target
        self._in_game, self._any = graph.adjacency(edges & graph.in_game), graph.adjacency(edges)
        self._is_referred_to = self._mask(graph.target[edges])
        self._names = session.table(f"SELECT package FROM {graph.names} ORDER BY node")[0]

    def _mask(self, nodes: Ints | list[int]) -> Mask:
        mask = np.zeros(self._graph.nodes, np.bool_)
        mask[nodes] = True
        return mask

    def _selected(self, query: str) -> Mask:
        return self._mask(self._graph.columns(query)[0])

    def chains(self, nodes: Ints) -> pa.ListArray:
        """Give each node a chain of references to it from a primary asset, a map or another root.

        One that starts outside `nodes` is preferred, and so are the references that the game uses.
        """
        cooked = f"SELECT package_id FROM {COOKED_ROWS} WHERE is_cooked AND map IS NULL"
        is_cooked = self._selected(cooked)
        is_root = self._selected(f"{_DIRECT} UNION ALL {cooked} AND class = 'World'")
        is_top, is_asked = is_cooked & ~self._is_referred_to, self._mask(nodes)
        parents = begin(self._any, [])
        for starts in (is_root & ~is_asked, is_top & ~is_asked, is_cooked & ~is_asked, is_root):
            _grow(self._in_game, parents, starts)
        self._grow_by_any(parents, is_top)
        for node in nodes[parents[nodes] == UNREACHED].tolist():  # what only a cycle refers to
            if parents[node] == UNREACHED:
                parents[node] = START
                spread_fully(self._any, parents, [node])
        return self._named(parents, nodes)

    def chain_from(self, starts: str, node: int) -> list[str] | None:
        """Return such a chain from one of the packages whose ids `starts` selects."""
        self._grow_by_any(parents := begin(self._any, []), self._selected(starts))
        found = parents[node] != UNREACHED
        return self._named(parents, np.array([node]))[0].as_py() if found else None

    def _grow_by_any(self, parents: Ints, starts: Mask) -> None:
        _grow(self._in_game, parents, starts)
        spread_fully(self._any, parents, np.flatnonzero(parents != UNREACHED).tolist())

    def _named(self, parents: Ints, nodes: Ints) -> pa.ListArray:
        steps = [nodes.astype(np.int32)]
        while (steps[-1] >= 0).any() and len(steps) <= _LONGEST_CHAIN:
            steps.append(np.where(steps[-1] >= 0, parents[steps[-1].clip(0)], START))
        steps[-1] = np.where(steps[-1] >= 0, self._graph.nodes, START)
        rows = np.column_stack(steps[::-1])
        names = pa.concat_arrays([*self._names.chunks, pa.array([ELLIPSIS])])
        offsets = np.append(0, (rows >= 0).sum(axis=1).cumsum()).astype(np.int32)
        return pa.ListArray.from_arrays(offsets, names.take(rows[rows >= 0]))


def _grow(graph: Adjacency, parents: Ints, starts: Mask) -> None:
    """Go on from those of `starts` that have not been reached."""
    frontier = np.flatnonzero(starts & (parents == UNREACHED))
    parents[frontier] = START
    spread_fully(graph, parents, frontier.tolist())


def why_cooked(session: Session, asset: str) -> pa.Table:
    session.require_held("managed_by")
    try:
        package = resolve_asset(session, asset)
    except QueryError as error:
        raise QueryError(f"In the build: {error}") from None
    ((node, is_cooked, chunks),) = session.rows(
        f"""SELECT package_id, is_cooked, chunks FROM {COOKED_ROWS}
            WHERE package = {literal(package)} LIMIT 1"""
    )
    if not is_cooked:
        session.notice(f"{package} is listed in the registry, but was not cooked.")
    origins = Origins(session)
    rows = [
        dict(zip(_REASONS.names, (chunk, *reason), strict=True))
        for chunk in (chunks or [None] if is_cooked else [])
        for reason in _reasons(session, origins, node, chunk)
    ]
    return pa.Table.from_pylist(rows, _REASONS)


def _reasons(
    session: Session, origins: Origins, node: int, chunk: int | None
) -> Iterator[tuple[str | None, str, list[str] | None]]:
    """A registry does not say which chunk a primary asset assigns.

    But all that it manages is in that chunk or in a parent, which is 0 by default.
    """
    managers = session.rows(
        f"""SELECT manager, bool_or(is_direct AND package_id = {node}),
                   bool_and(list_has_any(chunks, [0, $chunk::INTEGER])) FILTER (is_cooked)
            FROM management_rows JOIN {COOKED_ROWS} USING (package_id)
            WHERE manager IN (SELECT manager FROM management_rows WHERE package_id = {node})
            GROUP BY manager ORDER BY 2 DESC, 1""",
        {"chunk": chunk},
    )
    for manager, is_direct, _ in [row for row in managers if row[2]] or managers:
        how = "directly" if is_direct else "through references"
        chain = origins.chain_from(f"{_DIRECT} AND manager = {literal(manager)}", node)
        yield manager, f"managed {how}", chain
    if not managers:
        reason = "not managed, so in the default chunk" if chunk == 0 else "not managed"
        yield None, reason, origins.chains(np.array([node]))[0].as_py()
