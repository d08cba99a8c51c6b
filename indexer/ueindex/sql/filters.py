"""What a statement proves about the rows of a table that can affect its result."""

import re
from collections.abc import Iterator
from copy import deepcopy
from typing import Final, NamedTuple

from ueindex.sql.statement import Statement
from ueindex.sql.tree import (
    Node,
    chain_of,
    children,
    columns,
    conjuncts,
    function_name,
    nodes,
    row_name,
    text_of,
)

_PLAIN: Final = {"COLUMN_REF", "CONSTANT", "COMPARISON", "CONJUNCTION", "OPERATOR"}
_PLAIN_FUNCTIONS: Final = {"~~", "~~*", "~~~", "starts_with", "ends_with", "contains", "lower"}


class Filter(NamedTuple):
    conditions: list[Node]
    """Their columns are unqualified."""
    joined: str
    """A table that must have the row's key too, if any."""


def proven_filters(statement: Statement, table: str, key: str, other: str) -> Iterator[Filter]:
    """Return what every row must meet, as far as the columns `key` and `other` tell."""
    uses = [node for node in statement.references if node["table_name"].lower() == table]
    if len(uses) != 1 or statement.shadows or uses[0].keys() & {"column_name_alias", "sample"}:
        return
    (use,) = uses
    for select in nodes(statement.tree):
        source = select.get("from_table", {})
        joined = _joined_on(key, source, use)
        if (source is use or joined) and "sample" not in select and "sample" not in source:
            allowed = [[key], [row_name(use), key], [row_name(use), other]]
            allowed += [] if joined else [[other]]
            conditions = conjuncts(select.get("where_clause"))
            plain = [deepcopy(each) for each in conditions if _is_plain(each, allowed)]
            for node in columns(plain):
                del node["column_names"][:-1]
            yield Filter(plain, (joined or {}).get("table_name", ""))


def proven_texts(statement: Statement, table: str, name: str) -> list[str] | None:
    """Return the texts of which each row has one in a column. A last % stands for any end."""
    for conditions, _ in proven_filters(statement, table, "package", name):
        for condition in conditions:
            subject, *others = [*children(condition)] or [condition]
            texts = [text for text in map(text_of, others) if text is not None]
            if ".".join(chain_of(subject)).lower() != name or not 0 < len(texts) == len(others):
                continue
            if condition["type"] in ("COMPARE_EQUAL", "COMPARE_IN"):
                return texts
            if function_name(condition) in ("~~", "~~*"):
                return [re.sub(r"[%_].*", "%", texts[0])]
    return None


def _joined_on(key: str, source: Node, use: Node) -> Node | None:
    using = [name.lower() for name in source.get("using_columns", ())]
    inner = (source.get("join_type"), source.get("ref_type")) == ("INNER", "REGULAR")
    sides = [source.get("left", {}), source.get("right", {})]
    if not inner or key not in using or not any(side is use for side in sides):
        return None
    other: Node = sides[sides[0] is use]
    return None if "column_name_alias" in other else other


def _is_plain(condition: Node, allowed: list[list[str]]) -> bool:
    return all(
        [name.lower() for name in chain_of(node)] in allowed
        if chain_of(node)
        else node["class"] in _PLAIN or node.get("function_name") in _PLAIN_FUNCTIONS
        for node in nodes(condition)
        if "class" in node
    )
