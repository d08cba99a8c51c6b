"""What the names in a rule's SQL refer to."""

from collections.abc import Iterator, Sequence
from typing import Final

import duckdb

from ueindex.errors import QueryError
from ueindex.query.keys import OWN_COLUMNS
from ueindex.query.session import Session
from ueindex.query.statement import Node, nodes
from ueindex.rules import syntax, unknowns
from ueindex.rules.subjects import Subjects
from ueindex.rules.unknowns import ANCESTRY_FUNCTIONS, Chain
from ueindex.store.database import identifier

THIS: Final = "this"
"""The asset being judged, for use inside a subquery."""


def tidied(tree: Node, class_name: str) -> Node:
    """Spell out what would hide an operand, and refuse what would not give one verdict."""
    for node in [node for node in nodes(tree) if _is_json_arrow(node)]:
        _as_json_call(node)
    every = list(nodes(tree))
    tables = {(n.get("alias") or n["table_name"]).lower() for n in every if "table_name" in n}
    own_names = {THIS, class_name.lower()} - tables
    for node in every:
        if node.get("class") == "FUNCTION" and len(path := node["qualified_name"]["path"]) > 1:
            _as_plain_call(node, path)
        elif len(chain := node.get("column_names", [])) > 1 and chain[0].lower() in own_names:
            chain[0] = THIS
    for node in unknowns.surface(tree):
        if node["class"] in ("STAR", "POSITIONAL_REFERENCE"):
            raise QueryError("It must name each value that it tests.")
        if syntax.function_name(node) in ("unnest", "unlist"):
            raise QueryError("It must give one verdict for each asset. Use unnest in a subquery.")
    for node in every:
        if node.get("type") == "COMPARE_EQUAL":
            _refuse_self_comparison([node[side].get("column_names") for side in ("left", "right")])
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
            {"expression": unknowns.column(*path[:-1])},
            *node.get("arguments", ()),
        ]
        node["qualified_name"] = {"path": path[-1:]}
        node.pop("schema", None)
        node.pop("catalog", None)


def _refuse_self_comparison(sides: list[list[str] | None]) -> None:
    bare, qualified = sorted((side or [] for side in sides), key=len)
    if len(bare) == 1 and len(qualified) <= 2 and qualified[0] != THIS:
        name = bare[0].lower()
        if name == qualified[-1].lower() and name in OWN_COLUMNS:
            raise QueryError(
                f"{'.'.join(qualified)} = {name} compares a column with itself. "
                f"Write {THIS}.{name} for the asset being checked."
            )


def chain_of(node: Node) -> Chain:
    chain = node["column_names"]
    return tuple(chain[1:] if chain[0] == THIS and len(chain) > 1 else chain)


def columns_in(tree: Node) -> tuple[list[Chain], list[Chain]]:
    """The names that are certainly the asset's, and those that may be."""
    certain = [chain_of(n) for n in unknowns.surface(tree) if n["class"] == "COLUMN_REF"]
    possible: list[Chain] = []
    for node in nodes(tree):
        if node.get("class") == "COLUMN_REF":
            (certain if node["column_names"][0] == THIS else possible).append(chain_of(node))
    return list(dict.fromkeys(certain)), [c for c in dict.fromkeys(possible) if c not in certain]


def outer(session: Session, enclosing: Node, subjects: Subjects) -> Iterator[Chain]:
    """The asset's values that a subquery or a lambda relies on, and does not test for NULL."""
    inside = enclosing.get("subquery") or enclosing["expr"]
    every = list(nodes(inside))
    handled = {id(n) for node in every for n in unknowns.handled_by(node)}
    parameters = {
        n["column_names"][0].lower() for n in nodes(enclosing.get("lhs")) if "column_names" in n
    }
    used = [n for n in every if n.get("class") == "COLUMN_REF" and id(n) not in handled]
    for written in dict.fromkeys(tuple(node["column_names"]) for node in used):
        chain = chain_of(unknowns.column(*written))
        if written[0].lower() in parameters or not subjects.is_key(chain):
            continue
        if written[0] == THIS or (
            subjects.has(chain) and _needs(session, enclosing, subjects, chain)
        ):
            yield (THIS, *chain)


def _needs(session: Session, enclosing: Node, subjects: Subjects, chain: Chain) -> bool:
    """A subquery's own tables may have a column of the same name. Only binding can tell."""
    if enclosing["class"] == "LAMBDA":
        return True
    text = syntax.as_sql(session.connection, {**enclosing, "subquery_type": "EXISTS"})
    others = f"SELECT * EXCLUDE ({identifier(chain[0])}) FROM {subjects.table}"
    try:
        session.connection.sql(f"SELECT {text} FROM ({others}) AS {THIS}")
    except duckdb.BinderException:
        return True
    return False


def bind(session: Session, query: str, trees: Sequence[Node]) -> duckdb.DuckDBPyRelation:
    """Bind a SELECT that holds these trees, and check the classes that they name as text."""
    is_plain = True
    for node in nodes(list(trees)):
        if syntax.function_name(node) in ANCESTRY_FUNCTIONS:
            session.require(syntax.function_name(node))
            for argument in node.get("arguments", [])[1:2]:
                if name := argument["expression"].get("literal", {}).get("text"):
                    session.ancestry.require(name)
        is_plain = is_plain and "table_name" not in node
    relation = session.connection.sql(query) if is_plain else session.bind(query)
    assert relation is not None
    return relation
