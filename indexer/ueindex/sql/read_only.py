"""A rule's SQL as DuckDB's parser sees it, refused if it could do more than read the index.

Binding a query can already open files, and it comes before the session is locked. So what a rule
may name is settled here, from the tree alone.
"""

import re
from typing import Final

from ueindex.errors import QueryError
from ueindex.sql.parser import Parser
from ueindex.sql.tree import Node, function_name, nodes, parse

_TABLE_FUNCTIONS: Final = {"generate_series", "json_each", "json_tree", "range", "unnest"}
_BARRED_FUNCTIONS: Final = {
    *("current_setting", "getenv", "json_serialize_plan", "nextval", "setseed", "setval"),
    *("sleep_ms", "write_log"),
}
_SELECTS: Final = {"SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "CTE_NODE"}
_PARTS_OF_A_BARE_SELECT: Final = {"type", "select_list", "from_table", "aggregate_handling"}
_ONLY_READS: Final = "A rule can only read the index"


def parse_query(parser: Parser, query: str) -> Node:
    """The tree of one harmless SELECT."""
    if "\0" in query:
        raise QueryError("It holds a NUL character. Remove that.")
    tree = parse(parser, query)
    if tree.get("error_type") == "depth":
        raise QueryError("It nests too deeply. Flatten it.")
    if tree["error"] and tree["error_type"] == "parser":
        raise QueryError(f"Bad SQL: {tree['error_message']}.{_hint(query)}")
    if tree["error"] or len(tree.get("statements", ())) != 1:
        raise QueryError(f"{_ONLY_READS}, with one SELECT. Remove any other statement, or PIVOT.")
    for node in nodes(tree):
        _refuse_harm(node)
    select: Node = tree["statements"][0]["node"]
    return select


def parse_condition(parser: Parser, condition: str) -> Node:
    """The tree of one harmless expression."""
    if not condition.strip():
        raise QueryError("It is empty. Write a condition, such as Triangles <= 5000.")
    select = parse_query(parser, f"SELECT {condition}")
    parts = {name for name, part in select.items() if part}
    if parts <= _PARTS_OF_A_BARE_SELECT and select["from_table"]["type"] == "EMPTY":
        items: list[Node] = select["select_list"]
        if len(items) == 1 and not items[0].get("alias"):
            return items[0]
    raise QueryError("It must be one condition. Join several with AND or OR, or use query.")


def _refuse_harm(node: Node) -> None:
    kind = node.get("type")
    if not isinstance(kind, str):
        return
    if kind == "TABLE_FUNCTION" and function_name(node["function"]) not in _TABLE_FUNCTIONS:
        raise QueryError(f"{_ONLY_READS}, so it cannot use {function_name(node['function'])}().")
    if function_name(node) in _BARRED_FUNCTIONS:
        raise QueryError(f"{_ONLY_READS}, so it cannot use {function_name(node)}().")
    if kind == "SHOW_REF" or (kind.endswith("_NODE") and kind not in _SELECTS):
        raise QueryError(f"{_ONLY_READS}, with one SELECT. Remove any other statement.")
    if kind == "BASE_TABLE":
        # DuckDB takes a table that it does not have for a file, if the name has a dot.
        name = ".".join(node["qualified_name"]["path"])
        if not re.fullmatch(r"[\w\- ]+", name):
            raise QueryError(f"{_ONLY_READS}, and {name} is not one of its tables or classes.")
    if node.get("class") == "PARAMETER":
        raise QueryError("A rule has no parameters. Write the value in place of the ? or $.")


def _hint(query: str) -> str:
    hints = {"&&": "AND", "!(": "NOT (", "\u2018": "'", "\u2019": "'", "=>": ">=", "=<": "<="}
    wrong = next((typed for typed in hints if typed in query), None)
    return f" Write {hints[wrong]} for {wrong}." if wrong else " Rules are written in DuckDB's SQL."
