"""DuckDB's syntax tree: parsing, walking, building, and turning it back into SQL.

Outside this package a node is opaque.
"""

import json
from collections.abc import Iterator, Mapping
from typing import Any, Final

from ueindex.sql.parser import Parser

Node = dict[str, Any]
Chain = tuple[str, ...]
"""A dotted name: `("t", "Dimensions", "x")`."""

NULL: Final = {"class": "CONSTANT", "type": "VALUE_CONSTANT", "literal": {"kind": "NULL_LITERAL"}}
UNNESTING: Final = frozenset(("unnest", "unlist"))
_NULL_TESTS: Final = {"OPERATOR_COALESCE", "OPERATOR_IS_NULL", "OPERATOR_IS_NOT_NULL"}


def parse(parser: Parser, query: str) -> Node:
    """The tree has `error` set for bad SQL, and for what DuckDB runs but will not describe."""
    text = parser.to_json(query)
    try:
        tree: Node = json.loads(text)
    except RecursionError:
        return {"error": True, "error_type": "depth"}
    return tree


def as_sql(parser: Parser, node: Node) -> str:
    """Write an expression, in parentheses, or a query."""
    if "class" in node:
        select = {
            "type": "SELECT_NODE",
            "cte_map": {},
            "select_list": [node],
            "from_table": {"type": "EMPTY"},
            "aggregate_handling": "STANDARD_HANDLING",
        }
        return f"({as_sql(parser, select).removeprefix('SELECT ')})"
    tree = json.dumps({"error": False, "statements": [{"node": node}]})
    return parser.from_json(tree)


def expression(parser: Parser, sql: str) -> Node:
    """Parse an expression of our own."""
    node: Node = parse(parser, f"SELECT {sql}")["statements"][0]["node"]["select_list"][0]
    return node


def nodes(tree: object, *stop_at: str) -> Iterator[Node]:
    """Return every node of a tree, but for those under the keys `stop_at`."""
    pending = [tree]
    while pending:
        item = pending.pop()
        if isinstance(item, dict):
            yield item
            pending.extend(value for key, value in item.items() if key not in stop_at)
        elif isinstance(item, list):
            pending.extend(item)


def children(node: Node) -> Iterator[Node]:
    """Return the expressions directly below one."""
    pending: list[Any] = list(node.values())[::-1]
    while pending:
        item = pending.pop()
        if isinstance(item, dict) and "class" in item:
            if item["class"] != "TYPE":
                yield item
        elif isinstance(item, dict | list):
            pending += list(item.values() if isinstance(item, dict) else item)[::-1]


def surface(node: Node, *, deliberate: bool = True) -> Iterator[Node]:
    """Return an expression and all below it, short of the insides of subqueries and lambdas.

    Without `deliberate`, it leaves out the names that `coalesce` or IS NULL deals with.
    """
    yield node
    below = filter(None, [node.get("child")]) if is_enclosing(node) else children(node)
    left_out = set() if deliberate else set(map(id, filter(is_bare, handled_by(node))))
    for child in below:
        if id(child) not in left_out:
            yield from surface(child, deliberate=deliberate)


def replaced(tree: Any, old: Node, new: Node) -> Any:
    """Return a copy of a tree with one node exchanged, under the same alias."""
    if tree is old:
        return {**new, "alias": old.get("alias", "")}
    if isinstance(tree, dict):
        return {key: replaced(part, old, new) for key, part in tree.items()}
    return [replaced(part, old, new) for part in tree] if isinstance(tree, list) else tree


def become(node: Node, other: Node) -> None:
    """Exchange a node in place."""
    node.clear()
    node |= other


def column(*chain: str) -> Node:
    return {"class": "COLUMN_REF", "type": "COLUMN_REF", "column_names": list(chain)}


def chain_of(node: Node) -> Chain:
    """Return a column's dotted name, which is empty for any other node."""
    return tuple(node["column_names"]) if node.get("class") == "COLUMN_REF" else ()


def columns(tree: object, *stop_at: str) -> list[Node]:
    return [node for node in nodes(tree, *stop_at) if chain_of(node)]


def function_name(node: Node) -> str:
    return str(node.get("function_name", "")).lower()


def text_of(node: Node) -> str | None:
    """Return a constant string's text, or None for any other node."""
    constant = node.get("literal", {})
    return str(constant.get("text", "")) if constant.get("kind") == "STRING" else None


def text_or_parameter(node: Node, given: Mapping[str, object]) -> str | None:
    """`given` has the parameters by lower-case name, or by number from 1."""
    if node.get("class") != "PARAMETER":
        return text_of(node)
    value = given.get(str(node["identifier"]).lower())
    return value if isinstance(value, str) else None


def indexed_by_zero(tree: object) -> Iterator[Node]:
    """Return what stands before each `[0]`."""
    for node in nodes(tree):
        if node.get("type") == "ARRAY_EXTRACT":
            subject, index = node["children"]
            if index.get("literal") == {"kind": "INTEGER", "text": "0"}:
                yield subject


def selected(select: Node) -> list[Node]:
    items: list[Node] = select["select_list"]
    return items


def conjuncts(condition: Node | None) -> list[Node]:
    if condition and condition["type"] == "CONJUNCTION_AND":
        return [part for child in condition["children"] for part in conjuncts(child)]
    return [condition] if condition else []


def is_bare(node: Node) -> bool:
    return node["class"] in ("COLUMN_REF", "CONSTANT")


def is_show_tables(node: Node) -> bool:
    names = ('"tables"', "__show_tables_expanded")
    return node.get("type") == "SHOW_REF" and node.get("table_name") in names


def is_choice(node: Node) -> bool:
    return node["class"] == "CASE" or function_name(node) == "if"


def is_enclosing(node: Node) -> bool:
    """Tell whether it is a subquery or a lambda, which has names of its own."""
    return node.get("class") in ("SUBQUERY", "LAMBDA")


def handled_by(node: Node) -> list[Node]:
    """Return the operands whose being NULL this node deliberately deals with."""
    if "class" not in node or node["type"] not in _NULL_TESTS:
        return []
    operands: list[Node] = node["children"]
    return operands[:-1] if node["type"] == "OPERATOR_COALESCE" else operands


def lambdas(tree: object) -> list[Node]:
    return [node for node in nodes(tree) if node.get("class") == "LAMBDA"]


def lambda_parameters(tree: object) -> set[str]:
    """Return their names in lower case."""
    sides = [node["lhs"] for node in lambdas(tree)]
    return {chain_of(node)[0].lower() for node in columns(sides)}


def inside(enclosing: Node) -> Node:
    found: Node = enclosing.get("subquery") or enclosing["expr"]
    return found


def reads_tables(tree: object) -> bool:
    return any("table_name" in node for node in nodes(tree))


def has_subquery(tree: object) -> bool:
    return any(node.get("class") == "SUBQUERY" for node in nodes(tree))


def is_window(node: Node) -> bool:
    return node.get("class") == "WINDOW"


def has_window(tree: object) -> bool:
    return any(map(is_window, nodes(tree)))


def partitions_of(window: Node) -> list[Node]:
    keys: list[Node] = window.get("partitions", [])
    return keys


def combines_rows(parser: Parser, tree: object) -> bool:
    """Tell whether a row more in some table might take a row out of the result, or change one."""
    for node in nodes(tree):
        if (
            node.get("class") in ("SUBQUERY", "WINDOW")
            or node.keys() & {"group_expressions", "having", "qualify", "sample", "limit", "offset"}
            or node.get("join_type", "INNER") not in ("INNER", "SEMI")
            or node.get("ref_type") in ("ASOF", "POSITIONAL")
            or node.get("setop_type") == "EXCEPT"
            or node.get("type") == "PIVOT"
            or "distinct_on_targets" in node
        ):
            return True
    return parser.has_aggregate(set(map(function_name, nodes(tree))))


def measure_of(parser: Parser, subquery: Node) -> str | None:
    """Return SQL for a scalar subquery's value, or for how many rows an EXISTS finds."""
    if subquery.get("subquery_type") not in ("SCALAR", "EXISTS"):
        return None
    rows = f"({as_sql(parser, subquery['subquery']['node'])})"
    return rows if subquery["subquery_type"] == "SCALAR" else f"(SELECT count(*) FROM {rows})"


def row_name(table: Node) -> str:
    """Return what qualifies the columns of a table or subquery in FROM, in lower case."""
    return str(table.get("alias") or table.get("table_name", "")).lower()
