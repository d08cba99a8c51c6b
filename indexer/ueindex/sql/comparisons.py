"""The places where SQL tests one text against another, however they are written."""

from collections.abc import Iterator
from typing import Final, NamedTuple

from ueindex.sql.tree import Node, chain_of, children, function_name, nodes, text_of

EQUALS: Final = "{} = {}"
GLOB: Final = "{} GLOB {}"
LIKE: Final = "{} LIKE {}"
ILIKE: Final = "{} ILIKE {}"
ORDERS: Final = "{} < {}"
"""This stands for any of <, >, <=, >= and BETWEEN."""
REGEXES: Final = ("regexp_matches({}, {})", "regexp_full_match({}, {})")

_OPERATORS: Final = {
    **dict.fromkeys(("COMPARE_EQUAL", "COMPARE_NOT_DISTINCT_FROM", "COMPARE_IN"), EQUALS),
    **dict.fromkeys(("COMPARE_NOTEQUAL", "COMPARE_DISTINCT_FROM", "COMPARE_NOT_IN"), EQUALS),
    **{f"COMPARE_{a}THAN{b}": ORDERS for a in ("LESS", "GREATER") for b in ("", "OREQUALTO")},
    **dict.fromkeys(("COMPARE_BETWEEN", "COMPARE_NOT_BETWEEN"), ORDERS),
}
_FUNCTIONS: Final = {
    "nullif": EQUALS,
    "~~": LIKE,
    "~~*": ILIKE,
    "~~~": GLOB,
    "^@": "starts_with({}, {})",
    **{name: f"{name}({{}}, {{}})" for name in ("starts_with", "ends_with", "prefix", "suffix")},
    **dict.fromkeys(("contains", "instr", "strpos", "position"), "contains({}, {})"),
    **{form.partition("(")[0]: form for form in REGEXES},
}
_MEMBERSHIP: Final = {
    *("contains", "list_contains", "list_has", "array_contains", "array_has", "list_position"),
}
_NEGATIVE: Final = {
    *("OPERATOR_NOT", "COMPARE_NOTEQUAL", "COMPARE_DISTINCT_FROM", "COMPARE_NOT_IN"),
}
_CASE_CHANGES: Final = {"lower": "lower", "lcase": "lower", "upper": "upper", "ucase": "upper"}
_DIGESTS: Final = {"md5", "sha1", "sha256", "hex", "to_hex", "encode", "ascii", "unicode", "ord"}


class Comparison(NamedTuple):
    node: Node
    """This is the whole test. An IN gives one comparison for each of its values."""
    subject: Node
    other: Node
    """The constant, if either side is one."""
    form: str
    """SQL, with a place for each side. It is never the negative form."""
    is_negated: bool
    """It may be negated by its own operator, or by the NOTs around it."""


def comparisons(tree: Node, *, is_negated: bool = False) -> Iterator[Comparison]:
    pending = [(tree, is_negated)]
    while pending:
        node, negated = pending.pop()
        negated ^= node["type"] in _NEGATIVE or function_name(node).startswith("!~")
        form, operands = _operands(node)
        for other in operands[1:]:
            sides = [operands[0], other]
            if form in (EQUALS, ORDERS) and text_of(sides[0]) is not None:
                sides.reverse()
            yield Comparison(node, sides[0], sides[1], form, negated)
        pending += [(child, negated) for child in children(node)][::-1]


def _operands(node: Node) -> tuple[str, list[Node]]:
    """Return the form of a test, and its subject followed by what that is compared with."""
    name, parts = function_name(node).removeprefix("!"), list(children(node))
    if node.get("subquery_type") == "ANY" and _OPERATORS.get(node["comparison_type"]) == EQUALS:
        return EQUALS, [node["child"], *_listed(node["subquery"]["node"])]
    if name in _MEMBERSHIP and len(parts) == 2 and function_name(parts[0]) == "list_value":
        return EQUALS, [parts[1], *children(parts[0])]
    if node["type"] in _OPERATORS:
        return _OPERATORS[node["type"]], parts
    if name.endswith("like_escape") and len(parts) == 3 and text_of(parts[2]) == "\\":
        return (ILIKE if "ilike" in name else LIKE) + " ESCAPE '\\'", parts[:2]
    return (_FUNCTIONS[name], parts) if name in _FUNCTIONS and len(parts) == 2 else ("", [])


def _listed(query: Node) -> list[Node]:
    """Return the constants of a subquery that is nothing but a list of them."""
    parts = {node.get("type") for node in nodes(query) if isinstance(node.get("type"), str)}
    calls = set(map(function_name, nodes(query))) - {"", "unnest", "list_value"}
    if calls or parts & {"BASE_TABLE", "COLUMN_REF"}:
        return []
    return [node for node in nodes(query) if text_of(node) is not None]


def cased_columns(node: Node, case: str = "") -> set[tuple[str, str]]:
    """Pair each column in an expression with `lower`, `upper` or nothing, for its case."""
    if chain := chain_of(node):
        return {(".".join(chain).lower(), case)}
    if function_name(node) in _DIGESTS or "subquery" in node:
        return set()
    case = case or _CASE_CHANGES.get(function_name(node), "")
    return {found for child in children(node) for found in cased_columns(child, case)}


def collation_test(text: Node, collation: str) -> Node:
    """Return an expression that does not bind if this text has some other collation."""
    collated = {"class": "COLLATE", "type": "COLLATE", "child": text, "collation": collation}
    return {"class": "COMPARISON", "type": "COMPARE_EQUAL", "left": collated, "right": text}
