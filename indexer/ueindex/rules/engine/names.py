"""What the names in a rule's SQL refer to."""

from collections.abc import Iterator, Sequence
from typing import Final

import duckdb

from ueindex.query.session import Session
from ueindex.query.unknowns import ANCESTRY_FUNCTIONS
from ueindex.rules.engine.subjects import Subjects
from ueindex.sql import errors, tree
from ueindex.sql.quoting import identifier
from ueindex.sql.statement import Statement
from ueindex.sql.tree import Chain, Node

THIS: Final = "this"
"""The asset being judged, for use inside a subquery."""


def chain_of(node: Node) -> Chain:
    """A column's name, without `this`."""
    chain = tree.chain_of(node)
    return chain[1:] if len(chain) > 1 and chain[0] == THIS else chain


def columns_in(condition: Node) -> tuple[list[Chain], list[Chain]]:
    """The names that are certainly the asset's, and those that may be."""
    certain = list(filter(None, map(chain_of, tree.surface(condition))))
    possible: list[Chain] = []
    for node in tree.columns(condition):
        (certain if tree.chain_of(node)[0] == THIS else possible).append(chain_of(node))
    return list(dict.fromkeys(certain)), [c for c in dict.fromkeys(possible) if c not in certain]


def outer(session: Session, enclosing: Node, subjects: Subjects) -> Iterator[Chain]:
    """The asset's values that a subquery or a lambda relies on, and does not test for NULL."""
    parameters = set() if tree.as_exists(enclosing) else tree.lambda_parameters(enclosing)
    used = tree.unhandled_columns(tree.inside(enclosing))
    for written, chain in {tree.chain_of(node): chain_of(node) for node in used}.items():
        if written[0].lower() in parameters or not subjects.is_key(chain):
            continue
        if written[0] == THIS or (
            subjects.has(chain) and _needs(session, enclosing, subjects, chain)
        ):
            yield (THIS, *chain)


def _needs(session: Session, enclosing: Node, subjects: Subjects, chain: Chain) -> bool:
    """A subquery's own tables may have a column of the same name. Only binding can tell."""
    if not (test := tree.as_exists(enclosing)):
        return True
    text = tree.as_sql(session.parser, test)
    others = f"SELECT * EXCLUDE ({identifier(chain[0])}) FROM {subjects.table}"
    return not session.parser.binds(f"SELECT {text} FROM ({others}) AS {THIS}")


def bind(
    session: Session, query: str | Statement, trees: Sequence[Node]
) -> duckdb.DuckDBPyRelation:
    """Bind a SELECT that holds these trees, and check the classes that they name as text."""
    for node in tree.nodes(list(trees)):
        if tree.function_name(node) in ANCESTRY_FUNCTIONS:
            session.require(tree.function_name(node))
            for name in filter(None, map(tree.text_of, list(tree.children(node))[1:2])):
                session.ancestry.require(name)
    try:
        if isinstance(query, Statement):
            relation = session.bind(query)
        elif tree.reads_tables(list(trees)):
            relation = session.bind(Statement(session.parser, query))
        else:
            relation = session.relation(query)
    except duckdb.BinderException as error:
        if errors.mixes_collations(error):
            error.args = (f'{errors.explanation(error)} Put COLLATE "binary" on both sides.',)
        raise
    assert relation is not None
    return relation
