"""What to search for, and the words that a package must store for it to match."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import or_
from re import _parser  # type: ignore[attr-defined]  # nothing public tells a pattern's literals
from typing import TYPE_CHECKING, Any, Final, NamedTuple, Self

from ueindex.errors import QueryError
from ueindex.user_names import safe_start

if TYPE_CHECKING:
    from ueindex.grep.linear import LinearPattern

Words = frozenset[str]
"""They are in lower case, and a match has one of them."""

_ENCODINGS: Final = ("latin-1", "utf-16-le", "utf-8")
_CASE_BIT: Final = 0x20
_NAME_NUMBER: Final = re.compile(r"_\d*$")
_LIKE_A_NUMBER: Final = re.compile(
    r"[-+.\de]+|[\da-f]{8,32}|true|false|none|nan|-?inf|loctable.*"
    r"|(rc(im|tm|twm|ce)_|erangeboundtypes).*",
    re.IGNORECASE,
)
_TITLE_WORDS: Final = {
    "cast to a missing class": "dynamiccast",
    "return node": "functionresult",
    "branch": "ifthenelse",
    "reroute": "k2node_knot",
    "inputs outputs": "k2node_tunnel",
    "get": "k2node_self",
    "comment": "edgraphnode_documentation",
}
"""We put these words in a node's title, while the package stores only the node's class."""
_BEFORE_OUR_SPACE: Final = "get set event return cast to a missing "


class Search(NamedTuple):
    text: str
    is_regex: bool = False
    keeps_case: bool = False
    enum_values: Sequence[Sequence[str]] = ()
    """These values of the editor's enums match by display name. Each is as stored, and as shown."""

    @classmethod
    def of(cls, argument: str) -> Self:
        return cls(*json.loads(argument))

    @property
    def argument(self) -> str:
        return json.dumps(self)


class Pattern:
    def __init__(self, search: Search) -> None:
        text, flags = search.text, re.NOFLAG if search.keeps_case else re.IGNORECASE
        if not text.strip():
            raise QueryError("There is no text to search for. Give one, such as Health.")
        try:
            compiled = re.compile(text if search.is_regex else re.escape(text), flags)
        except (re.error, OverflowError, RecursionError) as error:
            remedy = "Correct it, or search for plain text"
            raise QueryError(f"This is no regular expression ({error}). {remedy}.") from None
        self.regex: re.Pattern[str] | LinearPattern = compiled
        self.in_titles: re.Pattern[str] | LinearPattern
        """The editor shows PrintString as Print String."""
        if search.is_regex:
            from ueindex.grep import linear

            self.regex = self.in_titles = linear.LinearPattern(text, flags)
        else:
            self.in_titles = re.compile(" ?".join(map(re.escape, text.split())), flags)
        literals = list(_literals(_parser.parse(compiled.pattern, flags)))
        self.required: list[Words] = []
        """Each is in the bytes or the name of a package that matches. The rarest comes first."""
        self.takes_numbers = all(any(map(_LIKE_A_NUMBER.fullmatch, each)) for each in literals)
        """Whether it is compared with values that the file does not spell out, such as numbers."""
        if not self.takes_numbers:
            self.required = sorted(_required(literals), key=lambda words: -min(map(len, words)))
        pairs = [] if self.takes_numbers or search.is_regex else _neighbours(text)
        self.phrases = [frozenset((f"{a} {b}", a + b)) for a, b in pairs]
        """These are like `required` but far rarer. A `class_in_phrase` makes them void."""
        # Whatever holds an enum's value names that enum, and not what is shown for the value.
        names = {shown.partition("::")[0] for _, shown in search.enum_values}
        enums = {max(_stored_words(name), key=len, default="newenumerator") for name in names}
        self.required = [words | enums for words in self.required]
        self.phrases = [words | enums for words in self.phrases]
        last_words = "|".join(re.escape(a) for a, _ in pairs[:1]).encode()
        self.class_in_phrase = re.compile(rb"ode_(?i:\w*%b(event)?)\0" % last_words)
        """A title such as `InputAction Jump` joins a node's class and another name."""

    def excerpt(self, value: str, reach: int = 60) -> str | None:
        """Return the first match and what is around it. None if there is none."""
        if not (found := self.regex.search(value)):
            return None
        if len(value) <= 3 * reach:
            return value
        start = safe_start(value, max(found.start() - reach, 0))
        end = min(found.end(), found.start() + 200) + reach
        return "..." * (start > 0) + value[start:end] + "..." * (end < len(value))


def _literals(items: Iterable[tuple[Any, Any]]) -> Iterator[list[str]]:
    """Yield lists of texts from a parsed expression. Any match holds one text of each list."""
    run = ""
    operand: Any
    for operator, operand in [*items, (None, 0)]:
        if operator is _parser.LITERAL:
            run += chr(operand)
            continue
        if run:
            yield [run]
            run = ""
        is_repeat = operator in (_parser.MAX_REPEAT, _parser.MIN_REPEAT)
        if operator is _parser.SUBPATTERN or (is_repeat and operand[0]):
            yield from _literals(operand[-1])
        elif operator is _parser.BRANCH:
            best = [max(_literals(each), key=_shortest, default=[]) for each in operand[1]]
            if all(best):
                yield [text for texts in best for text in texts]


def _shortest(texts: list[str]) -> int:
    return min(map(len, texts))


def _required(literals: list[list[str]]) -> Iterator[Words]:
    for texts in literals:
        if len(texts) == 1:
            yield from map(_with_classes, _stored_words(texts[0]))
        elif all(longest := [max(_stored_words(text), key=len, default="") for text in texts]):
            yield frozenset().union(*map(_with_classes, longest))


def _stored_words(text: str) -> list[str]:
    """A path is stored as its names, and `Rock_2` as `Rock` and a number."""
    plain = "".join(c if len(c.lower()) == len(c.upper()) == 1 else " " for c in text)
    words = (_NAME_NUMBER.sub("", word) for word in re.findall(r"\w+", plain))
    return [word.lower() for word in words if word and not word.isdigit()]


def _neighbours(text: str) -> list[tuple[str, str]]:
    """Return the words around each space that we did not put in a title, the longest first."""
    pairs = re.findall(r"(?<![^\W_])(?=([^\W_]+) ([^\W_]+))", text.lower())
    kept = [
        (a, b)
        for a, b in pairs
        if _stored_words(f"{a} {b}") == [a, b] and f"{a} " not in _BEFORE_OUR_SPACE
    ]
    return sorted(kept, key=lambda pair: -len("".join(pair)))


def _with_classes(word: str) -> Words:
    return frozenset((word, *(stored for title, stored in _TITLE_WORDS.items() if word in title)))


def as_bytes(words: Words) -> tuple[list[bytes], int]:
    """Return how a file may spell the words, with the bits of letter case set, and those bits."""
    spellings, bits = set[bytes](), _CASE_BIT
    for word in words:
        for encoding in _ENCODINGS:
            lower, upper = (text.encode(encoding, "ignore") for text in (word, word.upper()))
            if lower.decode(encoding) == word:
                spellings.add(lower)
                if len(upper) == len(lower):
                    bits |= reduce(or_, (a ^ b for a, b in zip(lower, upper, strict=True)))
    return sorted({bytes(byte | bits for byte in each) for each in spellings}), bits
