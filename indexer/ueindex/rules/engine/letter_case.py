"""Refuses a test of letter case on a column that ignores it, as in `name = lower(name)`."""

import re
from collections.abc import Callable, Iterator
from typing import Final

import duckdb

from ueindex.errors import QueryError
from ueindex.sql import comparisons
from ueindex.sql.comparisons import Comparison, cased_columns, collation_test
from ueindex.sql.parser import Parser
from ueindex.sql.tree import Node, as_sql, replaced, text_of

_REMEDY: Final = (
    'Put COLLATE "binary" after each use of the column, as in name COLLATE "binary" = '
    "lower(name COLLATE \"binary\"), or use a pattern, as in NOT regexp_matches(name, '[A-Z]')."
)


def refuse_case_tests(
    parser: Parser, tree: Node, tests: list[Comparison], bind: Callable[[Node], object]
) -> None:
    """`tests` may have some from outside `tree` too. `bind` takes a tree like this one."""

    def binds(test: Comparison, side: Node, collation: str) -> bool:
        try:
            bind(replaced(tree, test.node, collation_test(side, collation)))
        except duckdb.BinderException:
            return False
        return True

    for test in _about_case([t for t in tests if t.form not in comparisons.REGEXES]):
        for side in (test.subject, test.other):
            if not binds(test, side, "binary") and binds(test, side, "NOCASE"):
                written = as_sql(parser, test.node)
                raise QueryError(f"{written} tests letter case, which it cannot see. {_REMEDY}")


def _about_case(tests: list[Comparison]) -> Iterator[Comparison]:
    spellings: dict[tuple[object, ...], list[Comparison]] = {}
    for test in tests:
        left, right = cased_columns(test.subject), cased_columns(test.other)
        if any(name in dict(left) and name in dict(right) for name, _ in left ^ right):
            yield test
        elif text := text_of(test.other):
            if _is_one_alphabet(test.form, text):
                yield test
            form = test.form.replace(comparisons.ILIKE, comparisons.LIKE)
            spellings.setdefault((form, text.lower(), *sorted(dict(left))), []).append(test)
    # As in: name ILIKE 't_%' AND name NOT LIKE 'T_%'.
    for alike in spellings.values():
        if len({t.is_negated for t in alike}) > 1 and len(set(map(_spelling, alike))) > 1:
            exact = [t for t in alike if not any(dict(cased_columns(t.subject)).values())]
            yield from (t for t in exact if not t.form.startswith(comparisons.ILIKE))


def _spelling(test: Comparison) -> tuple[object, ...]:
    return test.form, text_of(test.other), *sorted(cased_columns(test.subject))


def _is_one_alphabet(form: str, text: str) -> bool:
    """Tell whether it asks for the capitals alone, or for the small letters alone."""
    if form == comparisons.GLOB:
        return any(("a-z" in each) != ("A-Z" in each) for each in re.findall(r"\[.*?]", text))
    return form == comparisons.ORDERS and text in ("a", "z", "A", "Z")
