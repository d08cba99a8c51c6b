"""Binds a rule's SQL, and refuses the tests in it that could never fail."""

from collections.abc import Iterable

import duckdb

from ueindex.errors import QueryError
from ueindex.query.session import Session
from ueindex.query.unknowns import ANCESTRY_FUNCTIONS, untraceable_calls
from ueindex.rules.engine import enums, letter_case
from ueindex.sql import errors, tree
from ueindex.sql.comparisons import Comparison
from ueindex.sql.statement import Statement


def bind(session: Session, statement: Statement) -> duckdb.DuckDBPyRelation:
    """Bind a statement, and check the classes that it names as text."""
    for node in tree.nodes(statement.tree):
        if tree.function_name(node) in ANCESTRY_FUNCTIONS:
            session.require(tree.function_name(node))
            for name in filter(None, map(tree.text_of, list(tree.children(node))[1:2])):
                session.ancestry.require(name)
    try:
        relation = session.bind(statement)
    except duckdb.BinderException as error:
        if errors.mixes_collations(error):
            error.args = (f'{errors.explanation(error)} Put COLLATE "binary" on both sides.',)
        raise
    assert relation is not None
    return relation


def refuse_tests_that_cannot_fail(
    session: Session, statement: Statement, tests: Iterable[Comparison], ancestor: str | None = None
) -> None:
    """The statement must be bound. `tests` are its comparisons and any that go with them."""
    views = {name: view for name in statement.tables if (view := session.class_views.built(name))}
    columns = {c.partition(".")[0] for v in views.values() for c in (*v.columns, *v.known.plain)}
    if rows := {row for name in views for row in statement.whole_rows(name)} - columns:
        raise QueryError(
            f"It takes {min(rows)} as a whole row, which lacks the properties that no rule names "
            f"and hides what is unknown. Name each value, as in {min(rows)}.name."
        )
    if statement.picks_columns and any(map(statement.wants_all_of, views)):
        raise QueryError(
            "It takes columns of a class by a pattern, a number or a list of new names, so we "
            "cannot tell where a value is unknown. Select each column by its name."
        )
    for name in untraceable_calls(statement.root):
        raise QueryError(
            f"It calls {name} in a lambda or in the ON of an outer join, which would hide an "
            f"unknown ancestry. Test it in a WHERE, or write coalesce({name}(...), false)."
        )
    letter_case.refuse_case_tests(
        session.parser,
        statement.root,
        list(tests),
        lambda changed: session.relation(tree.as_sql(session.parser, changed)),
    )
    enums.refuse_in_query(session, statement, ancestor)
