"""The totals that a query tests in HAVING, which its rows need not show."""

from ueindex.sql.tree import Node, children, columns, function_name, nodes, surface


def with_tested_totals(query: Node, prefix: str) -> tuple[Node, list[str]]:
    """Add a column to the query for each such total, and return their names too."""
    is_distinct = any(m["type"] == "DISTINCT_MODIFIER" for m in query.get("modifiers", ()))
    if not query.get("having") or is_distinct:  # there, a further column would mean more rows
        return query, []
    tests = (n for n in surface(query["having"]) if n["class"] in ("COMPARISON", "BETWEEN"))
    totals = [side for test in tests for side in children(test) if _is_computed_from_rows(side)]
    named = {f"{prefix}{number}": total for number, total in enumerate(totals, 1)}
    added = [{**total, "alias": name} for name, total in named.items()]
    return {**query, "select_list": [*query["select_list"], *added]}, list(named)


def _is_computed_from_rows(side: Node) -> bool:
    if side["class"] in ("COLUMN_REF", "SUBQUERY"):
        return False
    return bool(columns(side)) or any(
        function_name(n) in ("count", "count_star") for n in nodes(side)
    )
