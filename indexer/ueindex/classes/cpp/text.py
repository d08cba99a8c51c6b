"""Cuts single declarations out of a file, for the parser.

The engine's macros are no C++ to a parser, and one that it stumbles on can cost it the rest of a
class. Parsing only what we need keeps such a fault local, and is many times faster.
"""

import re
from bisect import bisect_right
from functools import cache, cached_property
from typing import Final

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser

_COMMENT_OR_STRING: Final = re.compile(
    r"""(?=[/R"'\#PU])(?:
          (?P<comment> //(?:\\\r?\n|[^\n])*+ | /\*.*?(?:\*/|\Z)
                     | \#[ \t]*(?:define|pragma)\b(?:\\\r?\n|[^\n])*+
                     | \b(?:PRAGMA_[A-Z_]++|UE_(?:DIS|EN)ABLE_OPTIMIZATION\w*+)(?!\w|\s*\() )
        | R"(?P<mark>\w{0,16})\(.*?(?:\)(?P=mark)"|\Z)
        | "(?:[^"\\\n]|\\.)*+"?
        | (?<!\d)'(?:[^'\\\n]|\\.)' )""",
    re.DOTALL | re.VERBOSE,
)
_PUNCTUATION: Final = re.compile(r"[(){};]")
_BRACE: Final = re.compile(r"[{}]")
_GOES_ON: Final = re.compile(r"\s*[,{]")
_BRANCH: Final = re.compile(r"^[ \t]*#[ \t]*(if|el|endif)(.*)", re.MULTILINE)
_HOLDS_IN_EDITOR: Final = re.compile(r"\s+WITH_EDITOR(?:ONLY_DATA)?\s*|ndef\s+\w+_H_*\s*")
_NOT_NEWLINE: Final = re.compile(r"[^\n]")


def blank(text: str) -> str:
    return _NOT_NEWLINE.sub(" ", text) if "\n" in text else " " * len(text)


class Text:
    """`code` lacks comments and pragmas, and `bare` the strings too. Positions and lines stay."""

    def __init__(self, text: str) -> None:
        code, bare, end = list[str](), list[str](), 0
        for token in _COMMENT_OR_STRING.finditer(text):
            before, blanked, end = text[end : token.start()], blank(token[0]), token.end()
            code += before, blanked if token["comment"] else token[0]
            bare += before, blanked
        self.code, self.bare = ("".join([*parts, text[end:]]) for parts in (code, bare))

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.code))]

    def line(self, position: int) -> int:
        return bisect_right(self._line_starts, position)

    @cached_property
    def _branches(self) -> list[tuple[int, bool]]:
        """Return where each directive is, and whether what follows it may be left out."""
        found, doubts = [(0, False)], [False]
        for directive in _BRANCH.finditer(self.bare):
            if directive[1] == "if":
                doubts.append(doubts[-1] or not _HOLDS_IN_EDITOR.fullmatch(directive[2]))
            elif len(doubts) > 1:
                doubts[-1:] = [True] if directive[1] == "el" else []
            found.append((directive.start(), doubts[-1]))
        return found

    def is_conditional(self, position: int) -> bool:
        return self._branches[bisect_right(self._branches, (position, True)) - 1][1]

    def after_arguments(self, start: int, limit: int) -> int:
        """Return where the first parentheses from `start` on end."""
        depth = 0
        for mark in _PUNCTUATION.finditer(self.bare, start, limit):
            depth += (mark[0] == "(") - (mark[0] == ")")
            if depth <= 0:
                return mark.end()
        return limit

    def after_declaration(self, start: int, limit: int) -> int:
        """Return the position after a declaration's `;`, or after the `}` of its body."""
        depth = 0
        for mark in _PUNCTUATION.finditer(self.bare, start, limit):
            depth += (mark[0] in "({") - (mark[0] in ")}")
            if depth <= 0 and mark[0] in "};" and not _GOES_ON.match(self.bare, mark.end()):
                return mark.end()
        return limit

    def outermost(self, start: int, end: int) -> str:
        """Return that part of `bare`, with all that is in braces blanked."""
        parts, depth, done = [], 0, start
        for mark in _BRACE.finditer(self.bare, start, end):
            between, done = self.bare[done : mark.start()], mark.end()
            parts += [blank(between) if depth else between, mark[0]]
            depth = max(0, depth + (1 if mark[0] == "{" else -1))
        rest = self.bare[done:end]
        return "".join([*parts, blank(rest) if depth else rest])


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_cpp.language()))


def parse(code: str) -> Node:
    return _parser().parse(code.encode(errors="replace")).root_node


def spelling(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def field(node: Node | None, *names: str) -> Node | None:
    for name in names:
        node = node and node.child_by_field_name(name)
    return node


def child(node: Node | None, *types: str) -> Node | None:
    return (
        next((each for each in node.named_children if each.type in types), None) if node else None
    )
