"""Nodes that compute values, as expressions. Blueprints and materials share this."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable
from typing import Final, Generic, NamedTuple, TypeVar

from ueindex.outline.lines import Line, plain

_Node = TypeVar("_Node", bound=Hashable)

ATOM: Final = 9
_BINDING: Final = {
    "or": 1,
    "xor": 1,
    "and": 2,
    "not": 3,
    **dict.fromkeys(("==", "!=", "<", "<=", ">", ">="), 4),
    "+": 5,
    "-": 5,
    "*": 6,
    "/": 6,
    "%": 6,
}
_LONGEST: Final = 120
_LONGEST_WHOLE: Final = 4000


class Term(NamedTuple):
    text: str
    binding: int = ATOM
    """How tightly its outermost operator binds."""
    is_name: bool = False
    """It is as short as a name for it would be."""

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


def operation(operator: str, operands: list[Term], detail: str = "") -> Term:
    binding = _BINDING[operator]
    first, *others = operands
    if not others:
        return Term(f"{operator}{detail} {first.within(ATOM)}", binding)
    # Brackets that arithmetic does not need are kept where a reader might hesitate.
    least = 3 if operator in ("or", "xor") else binding + (binding == _BINDING["=="])
    texts = [first.within(least), *(each.within(max(least, binding + 1)) for each in others)]
    return Term(f" {operator}{detail} ".join(texts), binding)


class Expressions(ABC, Generic[_Node]):
    """Words each node once. One that is used twice, or would make a line long, gets a name."""

    def __init__(self) -> None:
        self.terms: dict[_Node, Term] = {}
        self.preceding: list[Line] = []
        """The definitions that must come before the line that is being worded."""

    @abstractmethod
    def sources(self, node: _Node) -> Iterable[_Node]:
        """Return the nodes whose terms `word` will look up."""

    @abstractmethod
    def word(self, node: _Node) -> Term: ...

    @abstractmethod
    def is_shared(self, node: _Node) -> bool: ...

    @abstractmethod
    def new_name(self, node: _Node) -> str: ...

    @abstractmethod
    def definition(self, node: _Node, name: str, term: Term) -> Line: ...

    def term(self, start: _Node) -> Term:
        """With no recursion, since a chain may have thousands of nodes."""
        if start in self.terms:
            return self.terms[start]
        trail, is_open = [(start, iter(self.sources(start)))], {start}
        while trail:
            node, sources = trail[-1]
            for source in sources:
                if source in is_open and source not in self.terms:  # wires that go in a circle
                    self.terms[source] = Term(self.new_name(source), is_name=True)
                if source not in self.terms:
                    is_open.add(source)
                    trail.append((source, iter(self.sources(source))))
                    break
            else:
                is_open.remove(trail.pop()[0])
                self._close(node, is_inner=bool(trail))
        return self.terms[start]

    def _close(self, node: _Node, is_inner: bool) -> None:
        term, name = self.word(node), self.terms.get(node)
        is_long = len(term.text) > _LONGEST_WHOLE or len(plain(term.text)) > _LONGEST
        if (
            name
            or (is_long and is_inner)
            or (self.is_shared(node) and (is_long or not term.is_name))
        ):
            name = name or Term(self.new_name(node), is_name=True)
            self.preceding.append(self.definition(node, name.text, term))
        self.terms[node] = name or term

    def flush(self) -> list[Line]:
        lines, self.preceding = self.preceding, []
        return lines
