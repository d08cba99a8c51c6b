"""Rewrites a condition so that it is NULL whenever it rests on a value that is unknown.

SQL gets this right for comparisons, AND, OR and NOT. But `greatest`, `concat`, CASE, IS TRUE,
EXISTS and many more swallow a NULL, and would pass an asset that nobody could judge. Only
`coalesce` and IS NULL are left to do so, for a value that is not stored.
"""

from collections.abc import Callable, Iterator
from typing import Any, Final

from ueindex.errors import QueryError
from ueindex.sql.tree import (
    NULL,
    Chain,
    Node,
    children,
    column,
    function_name,
    handled_by,
    is_bare,
    is_choice,
    is_enclosing,
    is_window,
    nodes,
    surface,
)

_PASS_NULL_ON: Final = {
    *("CONJUNCTION_AND", "CONJUNCTION_OR", "OPERATOR_NOT", "OPERATOR_CAST", "COLLATE"),
    *("COMPARE_EQUAL", "COMPARE_NOTEQUAL", "COMPARE_LESSTHAN", "COMPARE_GREATERTHAN"),
    *("COMPARE_LESSTHANOREQUALTO", "COMPARE_GREATERTHANOREQUALTO"),
    *("COMPARE_BETWEEN", "COMPARE_NOT_BETWEEN", "COMPARE_IN", "COMPARE_NOT_IN"),
}
_ARITHMETIC: Final = ("+", "-", "*", "/", "//", "%")
_MOST_NODES: Final = 50_000


def may_swallow_null(part: Node) -> bool:
    """Tell whether a query or an expression has more than comparisons and arithmetic."""
    expressions = (node for node in nodes(part) if node.get("class") not in (None, "TYPE", "STAR"))
    return not all(
        is_bare(node) or node["type"] in _PASS_NULL_ON or function_name(node) in _ARITHMETIC
        for node in expressions
    )


class Rewriter:
    def __init__(
        self,
        value: Callable[[Node], Node],
        outer_names: Callable[[Node], list[Chain]],
        unread: Callable[[Node], list[Node]],
    ) -> None:
        """`value` turns a column into an expression that is NULL only if the column is unknown.

        `outer_names` gives the asset's columns that a subquery or a lambda relies on. `unread`
        gives, for each of its columns in an expression, a test of whether that is unread.
        """
        self._value, self._outer_names, self._budget = value, outer_names, _MOST_NODES
        self._unread = unread

    def strict(self, node: Node) -> Node:
        return self._rewritten(node, guarded=True)

    def _rewritten(self, node: Node, *, guarded: bool) -> Node:
        """Below a guard that has passed, no other is needed."""
        result = self._propagating(node, guarded)
        may_hide = handled_by(node) or is_enclosing(node) or is_window(node)
        tests = self._unread(node) if guarded and may_hide else []
        # A CASE may give NULL by choice, so `coalesce` around it does not deal with its tests.
        below = [each for operand in handled_by(node) if guarded for each in surface(operand)]
        tests += (_is_null(self._has_chosen(each)) for each in below if is_choice(each))
        # So may a subquery or a lambda that filters by one of the row's values.
        filters = (
            chain for each in filter(is_enclosing, below) for chain in self._outer_names(each)
        )
        tests += (_is_null(self._value(column(*chain))) for chain in filters)
        return _case([(test, NULL) for test in tests], result, node) if tests else result

    def _propagating(self, node: Node, guarded: bool) -> Node:
        self._budget -= 1
        if self._budget < 0:
            raise QueryError("It is too large. Split it into several rules.")
        if node["class"] == "COLUMN_REF":
            return {**self._value(node), "alias": node.get("alias", "")}
        if handled_by(node):
            return self._deliberate(node, guarded)
        if node["class"] == "LAMBDA":
            return node
        if is_choice(node):
            return self._choice(node, guarded)
        if node["type"] in _PASS_NULL_ON:
            return _mapped(node, lambda child: self._rewritten(child, guarded=guarded))
        if node["class"] == "SUBQUERY":
            tested = node.get("child")
            plain = {**node, "child": self._rewritten(tested, guarded=False)} if tested else node
        else:
            plain = _mapped(node, lambda child: self._rewritten(child, guarded=False))
        operands = list(self._operands(node)) if guarded else []
        if not operands:
            return plain
        return _case([(_is_null(operand), NULL) for operand in operands], plain, node)

    def _deliberate(self, node: Node, guarded: bool) -> Node:
        """Let `coalesce` or IS NULL deal with plain NULLs, but not with one that a guard adds."""

        def operand(child: Node, guarded: bool) -> Node:
            return child if is_bare(child) else self._rewritten(child, guarded=guarded)

        if not guarded or all(map(is_bare, handled_by(node))):
            return _mapped(node, lambda child: operand(child, guarded))
        if node["type"] == "OPERATOR_COALESCE":
            checks = [(_is_set(operand(c, False)), operand(c, True)) for c in handled_by(node)]
            return _case(checks, operand(node["children"][-1], True), node)
        plain, strict = (operand(node["children"][0], each) for each in (False, True))
        test = {**node, "children": [plain], "alias": ""}
        return _case([(_is_null(plain), test), (_is_set(strict), test)], NULL, node)

    def _operands(self, node: Node) -> Iterator[Node]:
        is_subquery = node["class"] == "SUBQUERY"
        for part in [node, *filter(None, [node.get("child")])] if is_subquery else children(node):
            if part is node or part["class"] == "LAMBDA":
                yield from (self._value(column(*chain)) for chain in self._outer_names(part))
            elif part["class"] != "CONSTANT":
                yield {**self.strict(part), "alias": ""}

    def _choice(self, node: Node, guarded: bool) -> Node:
        """A branch that is not taken may be unknown, but a test that is reached may not."""
        branches, otherwise = _branches(node)
        if not branches:
            return node  # DuckDB will say what is wrong with it
        checks = []
        for test, result in branches:
            checks += [(_is_null(self.strict(test)), NULL)] if guarded else []
            checks.append(
                (self._rewritten(test, guarded=False), self._rewritten(result, guarded=guarded))
            )
        return _case(checks, self._rewritten(otherwise, guarded=guarded), node)

    def _has_chosen(self, node: Node) -> Node:
        """Return true, or NULL if a choice reaches a test that is unknown."""
        true = _is_null(NULL)
        checks = [(test, true) for test, _ in _branches(node)[0]]
        return self._choice(_case(checks, true, {}), guarded=True) if checks else true


def _branches(choice: Node) -> tuple[list[tuple[Node, Node]], Node]:
    """Return each test with its result, and the result where none holds."""
    if choice["class"] == "CASE":
        checks = choice["case_checks"]
        return [(each["when_expr"], each["then_expr"]) for each in checks], choice["else_expr"]
    parts = list(children(choice))
    return ([(parts[0], parts[1])], parts[2]) if len(parts) == 3 else ([], NULL)


def _mapped(node: Node, change: Callable[[Node], Node]) -> Node:
    """Return a copy, with each expression directly below it changed."""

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


def _case(checks: list[tuple[Node, Node]], otherwise: Node, original: Node) -> Node:
    return {
        "class": "CASE",
        "type": "CASE_EXPR",
        "alias": original.get("alias", ""),
        "case_checks": [{"when_expr": test, "then_expr": result} for test, result in checks],
        "else_expr": otherwise,
    }
