"""Gives resolved values the names that the editor shows for the entries of its own enums.

A tag or a declared default may say no more than `NewEnumerator1`, so its enum has to be found.
"""

from collections.abc import Collection, Mapping
from functools import partial

from ueindex.scan.details import PROPERTIES
from ueindex.session.base import BaseSession
from ueindex.values import display_names, value_types
from ueindex.values.archetypes import UNREAD, Kind
from ueindex.values.class_defaults import declared_defaults
from ueindex.values.keys import Key
from ueindex.values.lookup import Lookup
from ueindex.values.unknown import Unknown, number_of
from ueindex.values.value_table import Values, edited, filled_in, rows_meeting, with_texts


def with_display_names(
    session: BaseSession, values: Values, inner: str | None = None, stored: Collection[int] = ()
) -> Values:
    """Give enum values their shown names. The `stored` slots may hold more than tags."""
    if not display_names.has_enums(session):
        return values
    declared = declared_defaults(session)
    tests = {
        n: f"starts_with({value.text}, '{display_names.STORED}') AND {value.stored_as} ISNULL"
        for n, value in enumerate(values.each)
        if (key := value.key).type in (None, "enum") and not (key.classes and key.has_fixed_type)
        if (key.is_tag or key.name.lower() in declared)
    }
    if bare := _true_of_any(session, values.table, tests):
        values = _with_enums(session, values, inner, bare)
    texts, shown = {}, partial(display_names.shown, session)
    for n in {*stored, *bare}:
        key, text, *_ = values.each[n]
        held = f"unnest({value_types.elements(text)})" if key.is_list else text
        display_names.note_column(session, key.column, f"SELECT {held} FROM {values.table}")
        texts[n] = edited(key, text, shown) if display_names.display_names(session) else text
    return with_texts(values, texts) if texts else values


def _true_of_any(session: BaseSession, table: str, tests: Mapping[int, str]) -> dict[int, str]:
    each = "".join(f", bool_or({test})" for test in tests.values())
    ((_, *verdicts),) = session.rows(f"SELECT count(*) {each} FROM {table}") if tests else [[0]]
    return {n: tests[n] for n, verdict in zip(tests, verdicts, strict=True) if verdict}


def _with_enums(
    session: BaseSession, values: Values, inner: str | None, bare: Mapping[int, str]
) -> Values:
    """Put the enum's name before each bare value, or else make that value unknown."""
    keys = {n: values.each[n].key for n in bare}
    if not session.has(PROPERTIES.table):
        for key in keys.values():
            session.notice(
                f"{key.name} has stored names such as {display_names.STORED}0. Only the project, "
                "or an export with --properties, knows the names that the editor shows."
            )
        return values
    enums = _enums_of(session, Lookup(session, rows_meeting(values, bare), inner, keys), keys)
    slots = " UNION ALL ".join(
        f"""SELECT subject, {n} AS slot, {values.each[n].text} AS text,
                   {values.each[n].source} AS own,
                   {number_of(session, Unknown("unread", keys[n].name))} AS unknown
            FROM {values.table} WHERE {test}"""
        for n, test in bare.items()
    )
    problem = f"'{UNREAD}The enum of ' || text || ' is not known'"
    found = f"""SELECT subject, slot, enum || '::' || text AS value, NULL::VARCHAR AS type, unknown,
                       if(enum ISNULL, {problem}, own) AS source, enum ISNULL AS is_unread
                FROM ({slots}) LEFT JOIN ({enums}) USING (subject, slot)"""
    return filled_in(session, values, bare, found)


def _enums_of(session: BaseSession, lookup: Lookup, keys: Mapping[int, Key]) -> str:
    """Select `subject`, `slot` and the `enum` that a Blueprint declares, or that is stored."""
    declared = [
        (*kind, slot, display_names.enum_name(session, variable.type))
        for kind in lookup.kinds
        for slot, key in keys.items()
        if (variable := lookup.archetypes.variable(kind, key.name))
        if variable.type
    ]
    columns = {**dict.fromkeys(Kind._fields, "VARCHAR"), "slot": "INTEGER", "enum": "VARCHAR"}
    return f"""SELECT subject, slot, arg_min(enum, rank) AS enum FROM (
                   SELECT subject, slot, enum, 0 AS rank FROM {lookup.subjects}
                   JOIN {session.load(columns, declared)} USING ({", ".join(Kind._fields)})
                   UNION ALL SELECT subject, slot, split_part(value, '::', 1), 1
                   FROM ({lookup.found()}) WHERE contains(value, '::{display_names.STORED}'))
               GROUP BY subject, slot"""
