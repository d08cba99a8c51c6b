"""The SQL of a rule or an assistant, refused if it could do more than read the index.

Binding a query can already open files, and it comes before the session is locked. So what a query
may name is settled here, from the tree alone.
"""

import re
from collections.abc import Callable
from typing import Final

from ueindex.errors import QueryError
from ueindex.sql.parser import Parser
from ueindex.sql.tree import Node, function_name, is_show_tables, nodes, parse

_TABLE_FUNCTIONS: Final = {"generate_series", "json_each", "json_tree", "range", "unnest"}
_BARRED_FUNCTIONS: Final = {
    *("current_setting", "getenv", "json_serialize_plan", "nextval", "setseed", "setval"),
    *("sleep_ms", "write_log", "get_block_size", "pg_get_constraintdef", "pg_get_viewdef"),
}
_DUCKDBS_OWN: Final = ("duckdb_", "pg_", "pragma_", "sqlite_")
"""DuckDB's views of itself start like this. They hold its settings and its files' paths."""
_SELECTS: Final = {"SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "CTE_NODE"}
_PARTS_OF_A_BARE_SELECT: Final = {"type", "select_list", "from_table", "aggregate_handling"}


def parse_query(parser: Parser, query: str) -> Node:
    """Return the tree of a rule's one harmless SELECT."""
    tree = _parsed(parser, query, "A rule")
    for node in nodes(tree):
        _refuse_harm(node, "A rule")
    select: Node = tree["statements"][0]["node"]
    return select


def parse_question(parser: Parser, query: str, is_view: Callable[[str], bool]) -> None:
    """An assistant may also list and describe the tables, and name a DataTable by its package."""
    for node in nodes(_parsed(parser, query, "A query")):
        kind, name = node.get("type"), ".".join(node.get("qualified_name", {}).get("path", ()))
        if (kind == "SHOW_REF" and "query" in node) or is_show_tables(node):
            continue
        if not (kind == "BASE_TABLE" and re.fullmatch(r"/[^.]+", name) and is_view(name)):
            _refuse_harm(node, "A query")


def _parsed(parser: Parser, query: str, who: str) -> Node:
    if "\0" in query:
        raise QueryError("It holds a NUL character. Remove that.")
    tree = parse(parser, query)
    if tree.get("error_type") == "depth":
        raise QueryError("It nests too deeply. Flatten it.")
    if tree["error"] and tree["error_type"] == "parser":
        raise QueryError(f"Bad SQL: {tree['error_message']}.{_hint(query)}")
    if tree["error"] or len(tree.get("statements", ())) != 1:
        raise QueryError(
            f"{who} can only read the index, with one SELECT. Remove any other statement, and give "
            "a PIVOT its values after IN."
        )
    return tree


def parse_condition(parser: Parser, condition: str) -> Node:
    """Return the tree of one harmless expression."""
    if not condition.strip():
        raise QueryError("It is empty. Write a condition, such as Triangles <= 5000.")
    select = parse_query(parser, f"SELECT {condition}")
    parts = {name for name, part in select.items() if part}
    if parts <= _PARTS_OF_A_BARE_SELECT and select["from_table"]["type"] == "EMPTY":
        items: list[Node] = select["select_list"]
        if len(items) == 1 and not items[0].get("alias"):
            return items[0]
    raise QueryError("It must be one condition. Join several with AND or OR, or use query.")


def _refuse_harm(node: Node, who: str) -> None:
    kind, only_reads = node.get("type"), f"{who} can only read the index"
    if not isinstance(kind, str):
        return
    if kind == "TABLE_FUNCTION" and function_name(node["function"]) not in _TABLE_FUNCTIONS:
        raise QueryError(f"{only_reads}, so it cannot use {function_name(node['function'])}().")
    if function_name(node) in _BARRED_FUNCTIONS:
        raise QueryError(f"{only_reads}, so it cannot use {function_name(node)}().")
    if kind == "SHOW_REF" or (kind.endswith("_NODE") and kind not in _SELECTS):
        raise QueryError(f"{only_reads}, with one SELECT. Remove any other statement.")
    if kind == "BASE_TABLE":
        # DuckDB takes a table that it does not have for a file, if the name has a dot.
        name = ".".join(node["qualified_name"]["path"])
        if not re.fullmatch(r"[\w\- ]+", name) or name.lower().startswith(_DUCKDBS_OWN):
            raise QueryError(f"{only_reads}, and {name} is not one of its tables or classes.")
    if node.get("class") == "PARAMETER":
        raise QueryError(f"{who} has no parameters. Write the value in place of the ? or $.")


def _hint(query: str) -> str:
    hints = {"&&": "AND", "!(": "NOT (", "\u2018": "'", "\u2019": "'", "=>": ">=", "=<": "<="}
    wrong = next((typed for typed in hints if typed in query), None)
    return f" Write {hints[wrong]} for {wrong}." if wrong else " The dialect is DuckDB's SQL."
