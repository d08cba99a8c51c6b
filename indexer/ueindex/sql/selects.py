"""The parts of one SELECT, from which another can be made that reads the same rows."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from ueindex.sql.parser import Parser
from ueindex.sql.tree import (
    NULL,
    UNNESTING,
    Node,
    as_sql,
    chain_of,
    children,
    columns,
    conjuncts,
    function_name,
    is_window,
    nodes,
    row_name,
)


def _outside_expressions(query: Node) -> Iterator[Node]:
    pending: list[Any] = [query]
    for item in pending:
        if isinstance(item, dict) and "class" not in item:
            yield item
            pending += item.values()
        elif isinstance(item, list):
            pending += item


def selects_in(query: Node) -> list[Node]:
    """Return a query's SELECTs, those in FROM and WITH too, but not in an expression."""
    return [node for node in _outside_expressions(query) if node.get("type") == "SELECT_NODE"]


def branches(query: Node) -> list[Node]:
    """Return the SELECTs whose rows are all in the result as they are, as in a UNION."""
    if query["type"] == "SELECT_NODE":
        return [query]
    if query.get("setop_type", "").startswith("UNION") and not _is_limited(query):
        return [select for part in query["children"] for select in branches(part)]
    return []


class Subquery(NamedTuple):
    query: Node
    is_exists: bool
    sought: Node | None
    """What an IN looks for among its rows."""


def subquery_of(node: Node) -> Subquery | None:
    if node["class"] != "SUBQUERY":
        return None
    query, kind = node["subquery"]["node"], node["subquery_type"]
    is_in = kind == "ANY" and node["comparison_type"] == "COMPARE_EQUAL"
    is_in = is_in and len(query.get("select_list", ())) == 1 and not has_star(query)
    return Subquery(query, kind == "EXISTS", node["child"] if is_in else None)


def has_star(select: Node) -> bool:
    return any(item["class"] == "STAR" for item in select["select_list"])


def is_equality(condition: Node) -> bool:
    return bool(condition["type"] == "COMPARE_EQUAL")


def _is_limited(query: Node) -> bool:
    modifiers = query.get("modifiers", ())
    return any("LIMIT" in each["type"] or "distinct_on_targets" in each for each in modifiers)


def is_distinct(select: Node) -> bool:
    return any(each["type"] == "DISTINCT_MODIFIER" for each in select.get("modifiers", ()))


def keeps_first_by_number(select: Node) -> bool:
    """Tell whether it is like `SELECT * ... ORDER BY 5 LIMIT 1`."""
    orders = (order for each in select.get("modifiers", ()) for order in each.get("orders", ()))
    has_number = any(order["expression"]["class"] == "CONSTANT" for order in orders)
    return has_number and has_star(select) and _is_limited(select)


def compares_rows(select: Node) -> bool:
    """Tell whether a limit or a window lets one row decide the fate of another."""
    parts = nodes(select, "subquery", "cte_map")
    return _is_limited(select) or any(map(is_window, parts))


def keeps_rows(parser: Parser, select: Node) -> bool:
    """Tell whether each row that meets its conditions gives a row, whatever the others hold."""
    if select.keys() & {"group_expressions", "having", "qualify", "sample"}:
        return False
    if compares_rows(select):
        return False
    calls = set(map(function_name, nodes(select["select_list"], "subquery"))) - {""}
    return not (calls & UNNESTING or (calls and parser.has_aggregate(calls)))


def outputs(select: Node) -> Iterator[Node]:
    """Return the expressions that it works out of the rows that meet its conditions."""
    apart = ("from_table", "where_clause", "cte_map")
    return children({name: part for name, part in select.items() if name not in apart})


def aliases(select: Node) -> set[str]:
    return {item.get("alias", "").lower() for item in select["select_list"]}


def only_shown(select: Node) -> list[Node]:
    """Return the selected items whose aliases its WHERE does not test, even through another."""
    items = select["select_list"]
    tested = {chain_of(node)[0].lower() for node in columns(select.get("where_clause"))}
    for item in reversed(items):
        if item.get("alias", "").lower() in tested:
            tested |= {chain_of(node)[0].lower() for node in columns(item)}
    return [item for item in items if item.get("alias", "").lower() not in tested]


def joined_by(query: Node) -> set[str]:
    """Return the names after each USING, in lower case."""
    return {name.lower() for node in nodes(query) for name in node.get("using_columns", ())}


def outer_conditions(query: Node) -> list[Node]:
    """Return the conditions after ON that `source_of` cannot take out of their joins."""
    outer = [node for node in nodes(query) if node.get("join_type", "INNER") != "INNER"]
    return [node["condition"] for node in nodes(outer, "subquery") if node.get("condition")]


def name_of(item: Node) -> str:
    """Return the lower-case name of a selected column, or nothing if it has none of its own."""
    return str(item.get("alias") or "".join(chain_of(item)[-1:])).lower()


class Source(NamedTuple):
    sql: str
    """This is SQL from FROM on."""
    conditions: list[Node]
    """These come from the WHERE and the inner joins, and `sql` no longer has them."""
    other_joins: list[Node]
    """The parts of `sql` that may use columns."""


def source_of(
    parser: Parser, select: Node, tables: Mapping[int, str], hoist: Callable[[Node], bool]
) -> Source:
    """Take a SELECT's FROM apart, with other `tables` in the place of its own, by their `id`.

    `hoist` says which conditions to take out of an inner join.
    """
    conditions, others = conjuncts(select.get("where_clause")), list[Node]()

    def copy(table: Node, is_inner: bool) -> Node:
        if name := tables.get(id(table)):
            renamed = {"table_name": name, "qualified_name": {"path": [name]}}
            return {**table, **renamed, "alias": row_name(table)}
        if table["type"] != "JOIN":
            others.append(table)  # a subquery or a function here may use the tables before it
            return table
        is_inner &= table["join_type"] == "INNER"
        new = {**table, **{side: copy(table[side], is_inner) for side in ("left", "right")}}
        tests = conjuncts(table.get("condition"))
        taken = [test for test in tests if is_inner and hoist(test)]
        conditions.extend(taken)
        others.extend(kept := [test for test in tests if not any(test is each for each in taken)])
        if taken:
            true = {"class": "OPERATOR", "type": "OPERATOR_IS_NULL", "children": [NULL]}
            both = {
                "class": "CONJUNCTION",
                "type": "CONJUNCTION_AND",
                "children": [true, *kept, true],
            }
            new["condition"] = both
        return new

    text = as_sql(parser, _select(copy(select["from_table"], True), {}))
    return Source(text.removeprefix("SELECT NULL"), conditions, others)


def with_clause(parser: Parser, query: Node) -> str:
    """Return all the WITHs of a query as one, but for those inside an expression."""
    maps = [
        node["cte_map"].get("map", []) for node in _outside_expressions(query) if "cte_map" in node
    ]
    entries = [entry for each in maps for entry in each]
    text = as_sql(parser, _select({"type": "EMPTY"}, {"map": entries})) if entries else ""
    return text.removesuffix("SELECT NULL")


def _select(source: Node, ctes: Node) -> Node:
    parts = {"cte_map": ctes, "select_list": [NULL], "from_table": source}
    return {"type": "SELECT_NODE", "aggregate_handling": "STANDARD_HANDLING", **parts}
