"""Whether a query looks at one package at a time."""

from collections.abc import Iterable, Iterator
from typing import Final

from ueindex.sql.parser import Parser
from ueindex.sql.statement import Statement
from ueindex.sql.tree import (
    Node,
    as_sql,
    chain_of,
    column,
    columns,
    function_name,
    nodes,
    reads_tables,
    replaced,
)

_KEY: Final = "package"
_WORDING: Final = "_cause"
"""A rule's column that only groups its findings for display."""
_SOURCES: Final = {"BASE_TABLE", "SUBQUERY", "JOIN"}
_ACROSS_ROWS: Final = {"sample", "limit", "offset", "distinct_on_targets"}
_RENAMING: Final = {"replace_list", "rename_list", "columns", "column_name_alias", "aliases"}


def subject_of(parser: Parser, statement: Statement) -> str | None:
    """Return SQL that maps a `package` to that of the only result rows which it bears on.

    That is the package itself, or its folder for a total. Every join, group and window must be by
    `package`, and only the result may give that name to something else. If not, this is None.
    """
    if not statement.is_parsed:
        return None
    root, subject = statement.root, column(_KEY)
    for item in root.get("select_list", ()):
        if item.get("alias", "").lower() == _KEY:
            parts = list(nodes(item))
            is_plain = not any(part.get("class") in ("SUBQUERY", "WINDOW") for part in parts)
            names = {tuple(map(str.lower, chain_of(name))) for name in columns(item)}
            if is_plain and names == {(_KEY,)} and not _has_aggregate(parser, parts):
                root, subject = replaced(root, item, column(_KEY)), {**item, "alias": ""}
    is_used = any(chain[-1].lower() == _WORDING for chain in statement.chains)
    is_apart = all(_keeps_apart(parser, node) for node in _parts(root, is_used))
    return as_sql(parser, subject) if is_apart else None


def _parts(tree: object, with_wording: bool) -> Iterator[Node]:
    """Return the nodes, short of the subqueries that read no table."""
    if isinstance(tree, dict):
        is_wording = not with_wording and tree.get("alias") == _WORDING
        if is_wording or (tree.get("class") == "SUBQUERY" and not reads_tables(tree)):
            return
        yield tree
    for child in (
        tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ()
    ):
        yield from _parts(child, with_wording)


def _keeps_apart(parser: Parser, node: Node) -> bool:
    if any(map(node.get, _ACROSS_ROWS | _RENAMING)):
        return False
    if "class" in node:
        if node["class"] == "WINDOW" and not any(map(_is_key, node.get("partitions", ()))):
            return False
        is_renamed = node.get("alias", "").lower() == _KEY and not _is_key(node)
        return node["class"] != "SUBQUERY" and not is_renamed
    match node.get("type"):
        case "JOIN":
            is_plain = {node["left"]["type"], node["right"]["type"]} <= _SOURCES
            return is_plain and _KEY in map(str.lower, node.get("using_columns", ()))
        case "SELECT_NODE":
            return node["from_table"]["type"] in _SOURCES and _is_grouped_by_key(parser, node)
        case "SET_OPERATION_NODE":  # by position, another column might pass for the package
            return bool(node["setop_type"] == "UNION_BY_NAME")
        case kind:
            return not str(kind).endswith("_NODE")


def _is_grouped_by_key(parser: Parser, select: Node) -> bool:
    if select.get("aggregate_handling") == "FORCE_AGGREGATES":  # GROUP BY ALL
        return any(map(_is_key, select["select_list"]))
    if groups := select.get("group_expressions"):
        by_position = {str(n): item for n, item in enumerate(select["select_list"], 1)}
        keys = (by_position.get(each.get("literal", {}).get("text"), each) for each in groups)
        return len(select.get("group_sets", ())) == 1 and any(map(_is_key, keys))
    own = nodes(select, "from_table", "subquery", "cte_map")
    return not select.get("having") and not _has_aggregate(parser, own)


def _has_aggregate(parser: Parser, parts: Iterable[Node]) -> bool:
    return parser.has_aggregate(function_name(p) for p in parts if p.get("class") == "FUNCTION")


def _is_key(node: Node) -> bool:
    return [name.lower() for name in chain_of(node)[-1:]] == [_KEY] and len(chain_of(node)) < 3
