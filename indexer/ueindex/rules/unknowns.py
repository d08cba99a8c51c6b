"""Rewrites a condition so that it is NULL whenever it rests on a value that is unknown.

SQL gets this right for comparisons, AND, OR and NOT. But `greatest`, `concat`, CASE, IS TRUE,
EXISTS and many more swallow a NULL, and would pass an asset that nobody could judge. Only
`coalesce` and IS NULL are left to do so.
"""

from collections.abc import Callable, Iterator
from typing import Any, Final

from ueindex.errors import QueryError
from ueindex.query.statement import Node
from ueindex.rules.syntax import function_name

Chain = tuple[str, ...]
"""A dotted name."""

ANCESTRY_FUNCTIONS: Final = ("is_a", "is_child_of")
_DELIBERATE: Final = {"OPERATOR_COALESCE", "OPERATOR_IS_NULL", "OPERATOR_IS_NOT_NULL"}
_SOUND: Final = {
    *("CONJUNCTION_AND", "CONJUNCTION_OR", "OPERATOR_NOT", "OPERATOR_CAST", "COLLATE"),
    *("COMPARE_EQUAL", "COMPARE_NOTEQUAL", "COMPARE_LESSTHAN", "COMPARE_GREATERTHAN"),
    *("COMPARE_LESSTHANOREQUALTO", "COMPARE_GREATERTHANOREQUALTO"),
    *("COMPARE_BETWEEN", "COMPARE_NOT_BETWEEN", "COMPARE_IN", "COMPARE_NOT_IN"),
}
ENCLOSING: Final = ("SUBQUERY", "LAMBDA")
"""Names inside these need not be the asset's."""
_MOST_NODES: Final = 50_000
_NULL: Final = {"class": "CONSTANT", "type": "VALUE_CONSTANT", "literal": {"kind": "NULL_LITERAL"}}


def column(*chain: str) -> Node:
    return {"class": "COLUMN_REF", "type": "COLUMN_REF", "column_names": list(chain)}


def children(node: Node) -> Iterator[Node]:
    """The expressions directly below one."""
    pending: list[Any] = list(node.values())[::-1]
    while pending:
        item = pending.pop()
        if isinstance(item, dict) and "class" in item:
            if item["class"] != "TYPE":
                yield item
        elif isinstance(item, dict | list):
            pending += list(item.values() if isinstance(item, dict) else item)[::-1]


def handled_by(node: Node) -> list[Node]:
    """The operands whose being NULL this node deliberately deals with."""
    if "class" not in node or node["type"] not in _DELIBERATE:
        return []
    operands: list[Node] = node["children"]
    return operands[:-1] if node["type"] == "OPERATOR_COALESCE" else operands


def surface(node: Node, *, deliberate: bool = True) -> Iterator[Node]:
    """An expression and all below it, short of the insides of subqueries and lambdas."""
    yield node
    below = filter(None, [node.get("child")]) if node["class"] in ENCLOSING else children(node)
    left_out = set() if deliberate else set(map(id, filter(_is_bare, handled_by(node))))
    for child in below:
        if id(child) not in left_out:
            yield from surface(child, deliberate=deliberate)


class Rewriter:
    def __init__(
        self, value: Callable[[Node], Node], outer_names: Callable[[Node], list[Chain]]
    ) -> None:
        """`value` turns a column into an expression that is NULL only if the column is unknown.

        `outer_names` gives the asset's columns that a subquery or a lambda relies on.
        """
        self._value, self._outer_names, self._budget = value, outer_names, _MOST_NODES

    def strict(self, node: Node) -> Node:
        return self._rewritten(node, guarded=True)

    def _rewritten(self, node: Node, *, guarded: bool) -> Node:
        """Below a guard that has passed, no other is needed."""
        self._budget -= 1
        if self._budget < 0:
            raise QueryError("It is too large. Split it into several rules.")
        if node["class"] == "COLUMN_REF":
            return {**self._value(node), "alias": node.get("alias", "")}
        if node["type"] in _DELIBERATE:
            return self._deliberate(node, guarded)
        if node["class"] == "LAMBDA":
            return node
        if node["class"] == "CASE" or function_name(node) == "if":
            return self._choice(node, guarded)
        if node["type"] in _SOUND:
            return _mapped(node, lambda child: self._rewritten(child, guarded=guarded))
        if node["class"] == "SUBQUERY":
            tested = node.get("child")
            plain = {**node, "child": self._rewritten(tested, guarded=False)} if tested else node
        else:
            plain = _mapped(node, lambda child: self._rewritten(child, guarded=False))
        operands = list(self._operands(node)) if guarded else []
        if not operands:
            return plain
        return _case([(_is_null(operand), _NULL) for operand in operands], plain, node)

    def _deliberate(self, node: Node, guarded: bool) -> Node:
        """It deals with the NULLs of plain SQL. One that a guard below it adds stays unknown."""

        def operand(child: Node, guarded: bool) -> Node:
            return child if _is_bare(child) else self._rewritten(child, guarded=guarded)

        if not guarded or all(map(_is_bare, handled_by(node))):
            return _mapped(node, lambda child: operand(child, guarded))
        if node["type"] == "OPERATOR_COALESCE":
            checks = [(_is_set(operand(c, False)), operand(c, True)) for c in handled_by(node)]
            return _case(checks, operand(node["children"][-1], True), node)
        plain, strict = (operand(node["children"][0], each) for each in (False, True))
        test = {**node, "children": [plain], "alias": ""}
        return _case([(_is_null(plain), test), (_is_set(strict), test)], _NULL, node)

    def _operands(self, node: Node) -> Iterator[Node]:
        is_subquery = node["class"] == "SUBQUERY"
        for part in [node, *filter(None, [node.get("child")])] if is_subquery else children(node):
            if part is node or part["class"] == "LAMBDA":
                yield from (self._value(column(*chain)) for chain in self._outer_names(part))
            elif part["class"] != "CONSTANT":
                yield {**self.strict(part), "alias": ""}

    def _choice(self, node: Node, guarded: bool) -> Node:
        """A branch that is not taken may be unknown, but a test that is reached may not."""
        if node["class"] == "CASE":
            branches = [(check["when_expr"], check["then_expr"]) for check in node["case_checks"]]
            otherwise = node["else_expr"]
        elif len(parts := list(children(node))) == 3:
            branches, otherwise = [(parts[0], parts[1])], parts[2]
        else:
            return node  # DuckDB will say what is wrong with it
        checks = []
        for test, result in branches:
            checks += [(_is_null(self.strict(test)), _NULL)] if guarded else []
            checks.append(
                (self._rewritten(test, guarded=False), self._rewritten(result, guarded=guarded))
            )
        return _case(checks, self._rewritten(otherwise, guarded=guarded), node)


def _mapped(node: Node, change: Callable[[Node], Node]) -> Node:
    """A copy, with each expression directly below it changed."""

    def visit(item: Any) -> Any:
        if isinstance(item, list):
            return [visit(each) for each in item]
        if not isinstance(item, dict) or item.get("class") == "TYPE":
            return item
        return change(item) if "class" in item else {k: visit(v) for k, v in item.items()}

    return {name: visit(part) for name, part in node.items()}


def _is_null(operand: Node) -> Node:
    return {"class": "OPERATOR", "type": "OPERATOR_IS_NULL", "children": [operand]}


def _is_set(operand: Node) -> Node:
    return {**_is_null(operand), "type": "OPERATOR_IS_NOT_NULL"}


def _is_bare(node: Node) -> bool:
    return node["class"] in ("COLUMN_REF", "CONSTANT")


def _case(checks: list[tuple[Node, Node]], otherwise: Node, original: Node) -> Node:
    return {
        "class": "CASE",
        "type": "CASE_EXPR",
        "alias": original.get("alias", ""),
        "case_checks": [{"when_expr": test, "then_expr": result} for test, result in checks],
        "else_expr": otherwise,
    }
