"""A table of subjects with columns for each key, and the ways in which it is rewritten."""

from collections.abc import Callable, Mapping, Sequence
from typing import Final, NamedTuple

from ueindex.session.base import BaseSession
from ueindex.values import value_types
from ueindex.values.keys import Key

FOUND: Final = ("value", "source", "type", "unknown", "is_unread")
"""These are found of a subject for a key, in the order of the fields of `Value`."""


class Value(NamedTuple):
    """SQL for what each row of `Values.table` has for one key."""

    key: Key
    text: str
    """The text is NULL if the value is unknown."""
    source: str
    stored_as: str
    """The type of a stored property. NULL for a tag or a default."""
    unknown: str
    """The number of an `Unknown`, or NULL."""
    is_unread: str
    """It is true if the value is stored, but we cannot tell it."""


class Values(NamedTuple):
    table: str
    """It has the columns of `Subjects.select` too."""
    each: Sequence[Value]
    """They are in the order of the keys."""


def rows_meeting(values: Values, tests: Mapping[int, str]) -> str:
    return f"FROM {values.table} WHERE ({') OR ('.join(tests.values())})"


def filled_in(
    session: BaseSession,
    values: Values,
    tests: Mapping[int, str],
    found: str,
    outweighs: Callable[[Value, str], str] | None = None,
) -> Values:
    """Return a copy in which each slot that meets its test has what was found.

    Given the old value and SQL for the found one, `outweighs` gives a further condition.
    """
    packed = f"struct_pack({', '.join(FOUND)})"
    pivot = ", ".join(f"any_value({packed}) FILTER (slot = {n}) AS found_{n}" for n in tests)
    each, replaced, added = list(values.each), list[str](), list[str]()
    for n, test in tests.items():
        old, new = each[n], f"found_{n}"
        is_new = f"{test} AND {new} NOTNULL AND ({outweighs(old, new) if outweighs else True})"
        parts = {
            "source": f"{new}.source",
            "type": f"{new}.type",
            "unknown": f"if({new}.value ISNULL, coalesce({new}.unknown, {old.unknown}), NULL)",
            "is_unread": f"coalesce({new}.is_unread, false)",
        }
        names = [f"{old.text}_{name}{'' if outweighs else '_again'}" for name in parts]
        replaced.append(f"if({is_new}, {new}.value, {old.text}) AS {old.text}")
        added += (
            f"if({is_new}, {sql}, {before}) AS {name}"
            for sql, before, name in zip(parts.values(), old[2:], names, strict=True)
        )
        each[n] = Value(old.key, old.text, *names)
    table = session.temporary(
        f"""SELECT t.* REPLACE ({", ".join(replaced)}), {", ".join(added)} FROM {values.table} t
            LEFT JOIN (SELECT subject, {pivot} FROM ({found}) GROUP BY subject) USING (subject)"""
    )
    return Values(table, each)


def with_texts(values: Values, texts: Mapping[int, str]) -> Values:
    replaced = ", ".join(f"{sql} AS {values.each[n].text}" for n, sql in texts.items())
    return values._replace(table=f"(SELECT * REPLACE ({replaced}) FROM {values.table})")


def edited(key: Key, text: str, edit: Callable[[str], str]) -> str:
    return f"to_json({value_types.each(text, edit)})::VARCHAR" if key.is_list else edit(text)
