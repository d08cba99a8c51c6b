"""Brings a condition on one row into a form in which each value that it tests is plain to see."""

from collections.abc import Collection

from ueindex.errors import QueryError
from ueindex.sql.tree import (
    UNNESTING,
    Node,
    chain_of,
    column,
    function_name,
    nodes,
    row_name,
    surface,
)


def normalised(tree: Node, row: str, synonym: str, shared_columns: Collection[str]) -> Node:
    """Spell out what would hide an operand, and refuse what would not give one verdict.

    `row` qualifies the row's columns, and replaces its `synonym`. Other tables have the
    `shared_columns` too.
    """
    for node in [node for node in nodes(tree) if _is_json_arrow(node)]:
        _as_json_call(node)
    every = list(nodes(tree))
    tables = {row_name(n) for n in every if "table_name" in n}
    own_names = {row, synonym.lower()} - tables
    for node in every:
        if node.get("class") == "FUNCTION" and len(path := node["qualified_name"]["path"]) > 1:
            _as_plain_call(node, path)
        elif len(chain := node.get("column_names", [])) > 1 and chain[0].lower() in own_names:
            chain[0] = row
    for node in surface(tree):
        if node["class"] in ("STAR", "POSITIONAL_REFERENCE"):
            raise QueryError("It must name each value that it tests.")
        if function_name(node) in UNNESTING:
            raise QueryError("It must give one verdict for each asset. Use unnest in a subquery.")
    for node in every:
        if node.get("type") == "COMPARE_EQUAL":
            _refuse_self_comparison(node, row, shared_columns)
    return tree


def _is_json_arrow(node: Node) -> bool:
    """The parser takes `tag -> '$.path'` for a lambda, whose left side names no value."""
    is_arrow = node.get("class") == "LAMBDA" and node.get("syntax_type") != "LAMBDA_KEYWORD"
    return is_arrow and node["expr"]["class"] == "CONSTANT"


def _as_json_call(node: Node) -> None:
    arguments = [{"expression": node.pop(side)} for side in ("lhs", "expr")]
    node.pop("syntax_type", None)
    node |= {"class": "FUNCTION", "type": "FUNCTION", "function_name": "json_extract"}
    node |= {"qualified_name": {"path": ["json_extract"]}, "arguments": arguments}
    node["order_bys"] = {"type": "ORDER_MODIFIER"}


def _as_plain_call(node: Node, path: list[str]) -> None:
    """`name.lower()` is `lower(name)`."""
    if path[0].lower() not in ("main", "system"):
        node["arguments"] = [
            {"expression": column(*path[:-1])},
            *node.get("arguments", ()),
        ]
        node["qualified_name"] = {"path": path[-1:]}
        node.pop("schema", None)
        node.pop("catalog", None)


def _refuse_self_comparison(node: Node, row: str, shared_columns: Collection[str]) -> None:
    bare, qualified = sorted((chain_of(node["left"]), chain_of(node["right"])), key=len)
    if len(bare) == 1 and len(qualified) <= 2 and qualified[0] != row:
        name = bare[0].lower()
        if name == qualified[-1].lower() and name in shared_columns:
            raise QueryError(
                f"{'.'.join(qualified)} = {name} compares a column with itself. "
                f"Write {row}.{name} for the asset being checked."
            )
