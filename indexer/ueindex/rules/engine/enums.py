"""Refuses a comparison of an enum with a value that it does not have."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Final, NamedTuple

import duckdb

from ueindex.classes import engine
from ueindex.errors import QueryError, suggestion
from ueindex.query.class_views import ClassView
from ueindex.query.session import Session
from ueindex.sql import comparisons, tree
from ueindex.sql.comparisons import Comparison
from ueindex.sql.quoting import literal
from ueindex.sql.statement import Statement
from ueindex.sql.tree import Node
from ueindex.values import values
from ueindex.values.class_defaults import known_defaults
from ueindex.values.display_names import editor_enum
from ueindex.values.keys import Key
from ueindex.values.membership import Members

Column = tuple[ClassView, str]
_LISTED: Final = 12
_BLUEPRINT_VALUE: Final = re.compile(r"NewEnumerator\d+")
_BLUEPRINT_ENUM: Final = engine.EngineEnum(
    "a Blueprint enum", tuple(f"NewEnumerator{n}" for n in range(256))
)


class Choices(NamedTuple):
    values: list[str]
    is_complete: bool
    """It is false if the enum is not known, so that these are only the values in use."""
    is_editors: bool
    """It is true if the values also have stored names."""


def _refuse_unknown_values(
    session: Session,
    tests: Iterable[Comparison],
    columns_of: Callable[[Node], list[Column]],
    ancestor: str | None = None,
) -> None:
    """`columns_of` gives the columns of class views that a name may mean."""
    for test in tests:
        text, names = tree.text_of(test.other), tree.columns(test.subject)
        if not text or test.form == comparisons.ORDERS or len(set(map(tree.chain_of, names))) != 1:
            continue
        columns = columns_of(names[0])
        if not columns or not all(_may_be_enum(view, name) for view, name in columns):
            continue
        each = [_choices(session, view, view.columns[name], ancestor) for view, name in columns]
        known = list(dict.fromkeys(value for choices in each for value in choices.values))
        stored = _BLUEPRINT_ENUM.values if any(c.is_editors for c in each) else ()
        if not known or _matches_any(session, test, [*known, *stored]):
            continue
        name = columns[0][0].columns[columns[0][1]].name
        problem = f"No value of {name} matches {literal(text)}."
        if "::" in text:
            raise QueryError(f"{problem} Leave out the enum's name and the '::'.")
        near = suggestion(text, [v for v in known if text.lower() in v.lower()], cutoff=0)
        near = near or suggestion(text, known)
        if all(choices.is_complete for choices in each):
            listed = f" It has {', '.join(known[:_LISTED])}{' and more' * (len(known) > _LISTED)}."
            raise QueryError(
                f"{problem}{near or listed} If your engine has that value, "
                f'put {name} = "name" under [tags.{columns[0][0].known.class_name}].'
            )
        if near:
            session.notice(
                f"A rule compares {name} with {literal(text)}, which no asset has.{near}"
            )


def refuse_in_query(session: Session, statement: Statement, ancestor: str | None) -> None:
    """Refuse such comparisons on the class views that a bound statement reads."""

    def columns_of(node: Node) -> list[Column]:
        named = [node, *statement.renamed(tree.chain_of(node)[-1])]
        return [
            (view, name)
            for scan in statement.scans
            for each in scan.columns
            if any(each is other for other in named)
            and (view := session.class_views.built(scan.table))
            and (name := view.column_of(each, statement))
        ]

    _refuse_unknown_values(session, comparisons.comparisons(statement.root), columns_of, ancestor)


def _may_be_enum(view: ClassView, name: str) -> bool:
    key = view.columns[name]
    return key.type == "enum" or (key.type is None and view.types.get(name) in ("enum", "name"))


def _choices(session: Session, view: ClassView, key: Key, ancestor: str | None) -> Choices:
    """Return the enum's values as we know them, and those that the whole project holds."""
    defaults, class_name = known_defaults(session), view.known.class_name

    def enum_in(path: str) -> engine.EngineEnum | None:
        return defaults.enum_of(path, key.name)

    found, (value,) = values.resolve(session, Members(session, class_name).certain(), [key])
    held = session.rows(
        f"""SELECT DISTINCT class_key, {value.text} FROM {found}
            WHERE {value.text} NOT IN ('', 'None') ORDER BY ALL"""
    )
    own = list(filter(None, map(enum_in, filter(None, (class_name, ancestor)))))
    if not own and not key.classes:
        declared = [defaults.enum(found.type) for _, found in defaults.own_declarers(key.name)]
        own = list(filter(None, declared)) if all(declared) else []
    usual = list(map(enum_in, key.classes))
    holders = [enum_in(path) or _enum_with(session, key, text) for path, text in held]
    enums = dict.fromkeys(filter(None, [*own, *(usual if all(usual) else ()), *holders]))
    known = [each for enum in enums for each in enum.values]
    is_complete = bool(own or (enums and all(holders)))
    is_editors = any(editor_enum(session, enum.name) for enum in enums)
    in_use = (text.rpartition("::")[2] for _, text in held)
    return Choices([*known, *in_use], is_complete, is_editors)


def _enum_with(session: Session, key: Key, stored: str) -> engine.EngineEnum | None:
    """Return the enum that a stored value gives away, as `EMobility::Static` and `TC_Masks` do."""
    name, _, value = stored.rpartition("::")
    if _BLUEPRINT_VALUE.fullmatch(value):
        return _BLUEPRINT_ENUM
    if name:
        return editor_enum(session, name) or known_defaults(session).enum(name)
    having = [enum for enum in engine.enums().values() if value in enum.values]
    if not re.match(r"[A-Z]+_", value):  # a plain word could be anybody's
        having = [enum for enum in having if key.type and enum.name.endswith(key.name)]
    return having[0] if len(having) == 1 else None


def _matches_any(session: Session, test: Comparison, known: Sequence[str]) -> bool:
    subject = test.subject
    for node in tree.columns(subject):
        subject = tree.replaced(subject, node, tree.column("value"))
    sides = (tree.as_sql(session.parser, side) for side in (subject, test.other))
    rows = "SELECT unnest(?::VARCHAR[]) COLLATE NOCASE AS value"
    query = f"SELECT 1 FROM ({rows}) WHERE {test.form.format(*sides)} LIMIT 1"
    try:
        return bool(session.rows(query, [[*known, None]]))
    except duckdb.Error:
        return True  # it rests on more than this value, or has a fault that running it will tell
