"""What `refs` starts from: an asset, a C++ class, a gameplay tag or a table's row."""

from typing import NamedTuple

from ueindex.errors import QueryError
from ueindex.query.session import Session
from ueindex.references import naming, searchable, walking
from ueindex.references.graph import Filter, Graph
from ueindex.references.results import Refs


class Request(NamedTuple):
    asset: str | None
    tag: str | None
    row: str | None
    reverse: bool
    depth: int | None
    scripts: bool
    repeats: bool


def refs(session: Session, request: Request, wanted: Filter, jobs: int | None) -> Refs:
    asset, tag, row, reverse, depth, scripts, repeats = request
    if (asset is None) == (tag is None) or not (tag is None or row is None):
        raise QueryError("Name an asset, a DataTable with --row, or a gameplay tag with --tag.")
    if depth is not None and depth < 0:
        raise QueryError(f"The depth {depth} is negative. For no limit, give None.")
    class_path = naming.native_path(asset) if asset and row is None else None
    if asset is not None and row is None and not class_path:
        graph, subject, starts = walking.start_at(session, asset, reverse, scripts, depth)
    else:
        graph, reverse = Graph(session), True
        if class_path:
            from ueindex.references.native import add_class

            subject, node = add_class(graph, class_path, jobs)
        elif tag is None:
            subject, node = searchable.add_row(graph, asset or "", (row or "").strip())
        else:
            subject, node = searchable.add_tag(graph, tag.strip())
        starts = [node]
    rows = walking.walk(graph, starts, wanted, reverse=reverse, depth=depth, repeats=repeats)
    return Refs(subject, rows)
