"""Finds, among stored values, those that answer some keys or hide them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Final, NamedTuple

from ueindex.session.base import BaseSession
from ueindex.session.renamed_values import current_values, matches
from ueindex.sql.quoting import is_one_of, literal
from ueindex.values.conversions import with_conversions
from ueindex.values.display_names import with_own_enums
from ueindex.values.keys import ANY_ELEMENT, Key
from ueindex.values.renamed_variables import with_current_variables
from ueindex.values.struct_members import renamed_members, with_current_members

STORED: Final = "package_id, number, object, role, class_path, path, type, value"
"""The columns of a stored value and its object."""
PREFIX: Final = "if(role = 'component', object || '.', '')"
"""In an asset's key, a component's name comes before the path of its value."""
_HIDES: Final = "type IN ('unread', 'bytes', 'length', 'entries')"


class SourceObjects(NamedTuple):
    """These objects' stored values count for a `holder`, which is a subject or a Blueprint."""

    objects: str
    """A SELECT of `package_id`, `number`, `object`, `role` and `class_path`; of the `holder`; of
    the `prefix` that its keys have before a path; and of a `rank`, of which the least wins."""
    values: str
    """The table that has their values."""


def rows_of(session: BaseSession, holders: Sequence[SourceObjects]) -> str:
    rows = " UNION ALL ".join(
        f"""SELECT {STORED}, holder, prefix, rank::FLOAT AS rank
            FROM {values} JOIN ({objects}) USING (package_id, number)"""
        for objects, values in holders
    )
    every = (f"SELECT package_id, number, class_path FROM ({each.objects})" for each in holders)
    return with_current_variables(session, rows, " UNION ALL ".join(every))


def for_keys(session: BaseSession, rows: str, keys: Iterable[str]) -> str:
    """Select a table of `rows_of` as the editor would have it after loading."""
    current = as_loaded(session, stored := f"FROM {rows}")
    current = with_conversions(
        session, rows if current == stored else session.temporary(current), _steps(keys)
    )
    return with_own_enums(session, current)


def _steps(keys: Iterable[str]) -> set[str]:
    return {step.lower() for key in keys for step in re.split(r"[.\[\]]", key)}


def as_loaded(session: BaseSession, rows: str, *, with_doubts: bool = True) -> str:
    """Return a SELECT with the columns of `STORED`, and any others, under today's names."""
    return current_values(
        session, with_current_members(session, rows, with_doubts), with_doubts=with_doubts
    )


def held(
    session: BaseSession, keys: Mapping[int, Key], holders: Sequence[SourceObjects]
) -> str | None:
    """Return a table of the `value`, `type` and `problem` that each `holder` stores of each `slot`.

    A value is NULL where something hides it: an unread struct or object hides what is in it, and an
    array replaces its parent's whole. `additions` counts the rows that add to an inherited set or
    map. There is no table if nothing is stored.
    """
    paths = [
        (slot, path, path == key.name.lower())
        for slot, key in keys.items()
        if not key.is_list
        for path in (*_outers(key.name), f"{key.name.lower()}.removed")
    ]
    near = session.temporary(
        f"FROM ({rows_of(session, holders)}) WHERE {_may_concern(session, keys, paths)}"
    )
    if not session.rows(f"FROM {near} LIMIT 1"):
        return None
    current = for_keys(session, near, (key.name for key in keys.values()))
    rows = f"SELECT *, lower(prefix || path) AS key FROM ({current})"
    asked = session.load({"slot": "INTEGER", "key": "VARCHAR", "exact": "BOOLEAN"}, paths)
    single = f"""
        SELECT holder, slot, rank, exact, type, (exact OR ends_with(key, '.removed')) AS is_part,
               if(exact AND type <> 'unread', value, NULL) AS value,
               if(type = 'unread', value, NULL) AS problem
        FROM ({rows}) JOIN {asked} USING (key) WHERE exact OR {_HIDES}"""
    lists = (_elements(slot, key.name.lower(), rows) for slot, key in keys.items() if key.is_list)
    return session.temporary(
        f"""SELECT holder, slot,
                   count(*) FILTER (is_part AND value IS DISTINCT FROM '0') AS additions,
                   unnest(arg_min(struct_pack(value, type, problem), (rank, NOT exact, value)))
            FROM ({" UNION ALL ".join([single, *lists])}) GROUP BY holder, slot"""
    )


def _may_concern(
    session: BaseSession, keys: Mapping[int, Key], paths: list[tuple[int, str, bool]]
) -> str:
    """Return a test of the path alone, which DuckDB applies while it scans."""
    names = [key.name.lower() for key in keys.values()]
    own = sorted({"", *(part for _, key, _ in paths for part in (key, key.partition(".")[2]))})
    lengths = ", ".join({str(len(path)) for path in own})  # cheaper than `lower`
    tests = [f"length(path) IN ({lengths}) AND {is_one_of('lower(path)', own)}"]
    if listed := {path for name in names if ANY_ELEMENT in name for path in _near_list(name)}:
        tests.append(_is_among("lower(path)", listed | {path.partition(".")[2] for path in listed}))
    tests.append(may_have_old_name(session, names))
    return " OR ".join(test for test in tests if test != "false")


def may_have_old_name(session: BaseSession, keys: Iterable[str]) -> str:
    """Return a condition that `path` may be an older name for one of these keys."""
    keys = list(keys)
    former = session.redirects.former_names(_steps(keys))
    words = [session.redirects.property_pattern()] if former is None else map(re.escape, former)
    patterns = [*words, *(session.redirects.enum_pattern() for key in keys if "[" in key)]
    if any("." in key for key in keys) and (renamed := renamed_members(session)):
        patterns.append(renamed.pattern)
    return matches("path", "|".join(sorted(set(filter(None, patterns)))))


def _is_among(column: str, paths: Iterable[str]) -> str:
    any_index = re.escape(ANY_ELEMENT), r"\[[^\]]*\]"
    pattern = "|".join(re.escape(path).replace(*any_index) for path in sorted(paths))
    return f"regexp_full_match({column}, {literal(pattern)})"


def _near_list(key: str) -> set[str]:
    return {*_outers(key), f"{key.rpartition(ANY_ELEMENT)[0]}{ANY_ELEMENT}.structtype"}


def _elements(slot: int, key: str, rows: str) -> str:
    """Select each object's elements as a JSON list. One that is unread hides them all.

    An element may leave out a member that has its default, and the list then ends with a null.
    That is not so of an instanced struct, whose type need not have the member.
    """
    array = key.rpartition(ANY_ELEMENT)[0]
    found = "coalesce(list(value ORDER BY length(path), path) FILTER (is_element), [])"
    lacks_some = f"""sum(TRY_CAST(value AS BIGINT)) FILTER ({_is_among("key", [array])})
        > count(*) FILTER (is_element) AND NOT bool_or(ends_with(key, '.structtype'))"""
    elements = f"if({lacks_some}, list_append({found}, NULL), {found})"
    return f"""
        SELECT holder, {slot}, rank, true,
               if(bool_or(type = 'entries'), 'entries', any_value(type) FILTER (is_element)), true,
               if(bool_or(type IN ('unread', 'bytes')), NULL, to_json({elements})::VARCHAR),
               min(value) FILTER (type = 'unread')
        FROM (SELECT *, {_is_among("key", [key])} AS is_element FROM ({rows})
              WHERE {_is_among("key", _near_list(key))})
        WHERE is_element OR {_HIDES} OR ends_with(key, '.structtype') GROUP BY holder, rank"""


def _outers(path: str) -> Iterator[str]:
    """`a.b[1]` gives itself, `a.b`, `a` and the keys of unread objects that it could be in."""
    path = path.lower()
    yield from {path, ""} | {path[:end] for end, letter in enumerate(path) if letter in ".["}
    if "." in path:
        yield from {f"{path.partition('.')[0]}.", "components."}


def names_in(keys: Iterable[str]) -> set[str]:
    """Return the names of which a package has one in its name table, if it stores such a key."""
    return {step.partition("[")[0] for key in keys for step in key.split(".")[:2]}
