"""Parses the Content Browser's search syntax."""

import re
from collections.abc import Iterator
from typing import Any, Final, Literal, NamedTuple

import parsy

from ueindex.errors import QueryError

Mode = Literal["contains", "whole", "starts", "ends"]
_LONGEST: Final = 10_000
_DEEPEST: Final = 40  # DuckDB plans deeper mixes of AND and OR in seconds, then in minutes


class Text(NamedTuple):
    text: str
    mode: Mode = "contains"
    is_negated: bool = False
    is_quoted: bool = False


class Term(NamedTuple):
    """`key operator value`. A bare word has no key."""

    key: str | None
    operator: str
    value: Text


class Not(NamedTuple):
    inner: "Tree"


class Junction(NamedTuple):
    operator: Literal["AND", "OR"]
    parts: tuple["Tree", ...]


Tree = Term | Not | Junction

_OPERATORS: Final = {
    "==": "=",
    "=": "=",
    ":": "=",
    "!=": "!=",
    "!:": "!=",
    "<=": "<=",
    "<:": "<=",
    "<": "<",
    ">=": ">=",
    ">:": ">=",
    ">": ">",
}
_BARE: Final = r"""[^\s()=:<>!&|]"""
_QUOTED: Final = r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"""


def _token(pattern: str, description: str) -> Any:
    return parsy.regex(pattern).desc(description) << parsy.regex(r"\s*")


def _text(source: str) -> Text:
    """One mark sets the mode. Only then does a minus negate, unless it belongs to a number."""
    mode: Mode = "contains"
    if source.startswith("+") and len(source) > 1:
        mode, source = "whole", source[1:]
    elif source.startswith("...") and len(source) > 3:
        mode, source = "ends", source[3:]
    elif source.endswith("...") and len(source) > 3:
        mode, source = "starts", source[:-3]
    negated = len(source) > 1 and source[0] == "-" and not re.fullmatch(r"-\d*\.?\d+", source)
    source = source[negated:]
    quoted = bool(re.fullmatch(_QUOTED, source))
    return Text(
        re.sub(r"""\\(["'\\])""", r"\1", source[1:-1]) if quoted else source, mode, negated, quoted
    )


def _term(first: Text, comparison: tuple[str, Text] | None) -> Tree:
    if comparison is None:
        return Term(None, "=", first)
    term = Term(first.text, _OPERATORS[comparison[0]], comparison[1])
    return Not(term) if first.is_negated else term


def _chain(first: Tree, rest: list[tuple[Literal["AND", "OR"], Tree]]) -> Tree:
    """AND and OR share one precedence, as in the editor, and apply from left to right."""
    for operator, part in rest:
        same = isinstance(first, Junction) and first.operator == operator
        parts = first.parts if isinstance(first, Junction) and same else (first,)
        first = Junction(operator, (*parts, part))
    return first


_keyword = rf"(?:AND|OR|NOT)(?!{_BARE})"
_value = _token(
    rf"""(?:\+|\.\.\.)?-?{_QUOTED}(?:\.\.\.)?|(?!{_keyword})(?!(?:\+|\.\.\.)?-?["']){_BARE}+""",
    "a word or quoted text",
).map(_text)
_comparison = parsy.seq(_token("|".join(_OPERATORS), "a comparison"), _value)
_expression = parsy.forward_declaration()
_operand = parsy.forward_declaration()
_operand.become(
    (_token(rf"NOT(?!{_BARE})|!", "NOT") >> _operand).map(Not)
    | (_token(r"\(", "(") >> _expression << _token(r"\)", ")"))
    | parsy.seq(_value, _comparison.optional()).combine(_term)
)
_or = _token(rf"OR(?!{_BARE})|\|\|?", "OR").result("OR")
_and = _token(rf"AND(?!{_BARE})|&&?", "AND").optional().result("AND")
_expression.become(parsy.seq(_operand, parsy.seq(_or | _and, _operand).many()).combine(_chain))


def parse(query: str) -> Tree:
    """An empty query matches everything."""
    if len(query) > _LONGEST:
        raise QueryError(f"The search is over the limit of {_LONGEST} characters. Use `sql`.")
    if not query.strip():
        return Junction("AND", ())
    try:
        tree: Tree = _expression.parse(query.strip())
        if _depth(tree) <= _DEEPEST:
            return tree
    except parsy.ParseError as error:
        raise QueryError(
            f"Cannot read the search at character {error.index + 1}. "
            f"Expected {' or '.join(sorted(error.expected - {'EOF'}))}. Put text that holds "
            f"spaces or any of ()=:<>!&| in quotes.\n  {query.strip()}\n  {' ' * error.index}^"
        ) from None
    except RecursionError:
        pass
    raise QueryError(
        f"The search nests too deeply: the limit is {_DEEPEST}. "
        "Use fewer parentheses, and fewer changes between AND and OR."
    )


def _parts(tree: Not | Junction) -> tuple[Tree, ...]:
    return (tree.inner,) if isinstance(tree, Not) else tree.parts


def _depth(tree: Tree) -> int:
    return 0 if isinstance(tree, Term) else 1 + max(map(_depth, _parts(tree)))


def conjuncts(tree: Tree) -> tuple[Tree, ...]:
    """Return the parts that must all be true."""
    return tree.parts if isinstance(tree, Junction) and tree.operator == "AND" else (tree,)


def wanted_terms(tree: Tree, is_negated: bool = False) -> Iterator[Term]:
    """Yield the terms that are not negated, which a match may satisfy."""
    if not isinstance(tree, Term):
        for part in _parts(tree):
            yield from wanted_terms(part, is_negated != isinstance(tree, Not))
    elif ((tree.operator == "!=") != tree.value.is_negated) == is_negated:
        yield tree


def terms(tree: Tree) -> Iterator[Term]:
    if isinstance(tree, Term):
        yield tree
    else:
        for part in _parts(tree):
            yield from terms(part)
