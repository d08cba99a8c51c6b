"""Stored values under their current names, given the classes and structs that hold them."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Final, NamedTuple

from ueindex.classes.names import CLASS_KEY, ROW_STRUCT, tag
from ueindex.scan.details import PROPERTY_TYPES
from ueindex.session import objects
from ueindex.session.base import BaseSession
from ueindex.sql.quoting import identifier, literal

_TEXT: Final = "VARCHAR"
_STEP: Final = re.compile(r"([^.\[]+)((?:\[[^\]]*\])*)")
_ENUM_KEY: Final = re.compile(r"(?<=\[)\w+::\w+(?=\])")


class StoredValue(NamedTuple):
    owner: str
    """The class of the asset, the class that a Blueprint makes, or the struct of a table's rows."""
    component: str
    """The component's name, or empty for a value of the owner itself."""
    component_class: str
    path: str
    type: str
    value: str
    types: Sequence[str]
    """`member=Type` for the structs and enums along the path, and `path.=Type` for an instance."""


class Renamed(NamedTuple):
    new_path: str
    new_value: str | None
    possible_path: str | None
    """The path that it would have under a redirect whose class may or may not be an ancestor."""


class Step(NamedTuple):
    """One member along a path."""

    name: str
    indexes: str
    owners: list[str]
    """The class or struct that has it, and its ancestors."""
    are_all: bool


def steps_of(stored: StoredValue, session: BaseSession) -> Iterator[Step]:
    owner, start = stored.component_class if stored.component else stored.owner, ""
    owners, are_all = session.ancestry.owners(owner)
    for member, indexes in _STEP.findall(stored.path):
        yield Step(member, indexes, owners, are_all)
        start += f"{member}{indexes}."
        # An instanced struct names its own type.
        structs = _types_of(stored, start) or _types_of(stored, member)
        each = [
            session.ancestry.owners(session.redirects.reference(s), is_struct=True) for s in structs
        ]
        owners, are_all = (
            [o for chain, _ in each for o in chain],
            bool(each) and all(a for _, a in each),
        )


def _types_of(stored: StoredValue, member: str) -> list[str]:
    prefix = f"{member.lower()}="
    return [each[len(prefix) :] for each in stored.types if each.lower().startswith(prefix)]


def renamed(stored: StoredValue, session: BaseSession) -> list[Renamed]:
    """Return the value's new path and value, or nothing if no redirect changes it."""
    names = session.redirects
    member, before, steps, possible = "", [], [], []
    for member, indexes, owners, are_all in steps_of(stored, session):
        before.append(member + indexes)
        indexes = _ENUM_KEY.sub(lambda key: names.enum_value(key[0], ()), indexes)
        steps.append(names.property(owners, member) + indexes)
        possible.append(names.property(owners if are_all else [*owners, ""], member) + indexes)
    value = stored.value
    if stored.type == "enum":
        value = names.enum_value(value, _types_of(stored, member))
    elif stored.type == "reference":
        value = names.reference(value)
    if (steps, possible, value) == (before, before, stored.value):
        return []
    path = stored.path if steps == before else ".".join(steps)
    return [Renamed(path, value or None, None if possible == steps else ".".join(possible))]


def changes_in(
    session: BaseSession,
    rows: str,
    needs_types: str,
    change: Callable[[StoredValue, BaseSession], Sequence[tuple[str | None, ...]]] = renamed,
    columns: Sequence[str] = Renamed._fields,
) -> str | None:
    """Make a view of the `rows` that `change` alters, with its `columns`. None if it is empty."""
    if not session.rows(f"FROM {rows} LIMIT 1"):
        return None
    types = "[]::VARCHAR[]"
    if session.has(PROPERTY_TYPES.table) and session.rows(
        f"FROM {rows} WHERE {needs_types} LIMIT 1"
    ):
        session.fill(PROPERTY_TYPES, f"SELECT package_id FROM {rows} WHERE {needs_types}")
        types = f"""(SELECT coalesce(list_sort(list(member || '=' || t.type)), []) FROM (
                SELECT package_id, number, member, type FROM property_type_rows
                WHERE type <> 'InstancedStruct'
                UNION ALL SELECT package_id, number, path[:-11], value FROM {objects.VALUES}
                WHERE ends_with(path, '.StructType') AND package_id IN (SELECT package_id
                    FROM {rows})
            ) t WHERE t.package_id = r.package_id AND contains(r.path, member)
                  AND (t.number = r.number OR role = 'tag'))"""
    # Rows that differ only in their package are worked out once.
    stored = session.temporary(
        f"""SELECT *, dense_rank() OVER (ORDER BY stored) AS variant FROM (SELECT r.*, {{
                'owner': coalesce(CASE WHEN role = 'row' THEN row_struct
                    WHEN role = 'inner' THEN r.class_path
                    WHEN role <> 'asset' AND is_blueprint THEN package || '.' || name || '_C'
                    ELSE class_key END, ''),
                'component': if(role = 'component', object, ''),
                'component_class': if(role = 'component', coalesce(r.class_path, ''), ''),
                'path': path, 'type': type,
                'value': if(type IN ('enum', 'reference', 'boolean'), value, ''),
                'types': {types}
                }} AS stored
            FROM {rows} r JOIN package_rows USING (package_id) LEFT JOIN (
                SELECT package_id, name, {CLASS_KEY} AS class_key,
                       {session.ancestry.is_blueprint_sql} AS is_blueprint,
                       {tag(ROW_STRUCT)} AS row_struct
                FROM asset_rows WHERE is_main AND package_id IN (SELECT package_id FROM {rows})
            ) USING (package_id))"""
    )
    changes = [
        (variant, *each)
        for variant, fields in session.rows(f"SELECT DISTINCT variant, stored FROM {stored}")
        for each in change(StoredValue(**fields), session)
    ]
    if not changes:
        return None
    table = session.load({"variant": "BIGINT", **dict.fromkeys(columns, _TEXT)}, changes)
    return session.view(f"FROM {stored} JOIN {table} USING (variant)")


def matches(column: str, pattern: str) -> str:
    return f"regexp_matches({column}, {literal(pattern)}, 'i')" if pattern else "false"


def current_values(session: BaseSession, rows: str, *, with_doubts: bool = True) -> str:
    """Return SQL for values under their current names. `with_doubts` adds possible ones, unread.

    `rows` selects those of `objects.VALUES`, with their object's `object`, `role` and `class_path`.
    """
    names = session.redirects
    if not (session.project and names.declared):
        return rows
    in_path = "|".join(filter(None, (names.property_pattern(), names.enum_pattern())))
    needs_types = f"""{matches("path", in_path)}
        OR type = 'enum' AND {matches("value", names.enum_pattern())}"""
    may_change = f"""{needs_types}
        OR type = 'reference' AND {matches("value", names.reference_pattern())}"""
    changes = changes_in(
        session, session.temporary(f"FROM ({rows}) WHERE {may_change}"), needs_types
    )
    if not changes:
        return rows
    problem = """'This may be the new name of ' || path || ', but the class or struct that holds '
        || 'it, or its ancestry, is not known'"""
    columns = ", ".join(map(identifier, session.types(rows)))
    return f"""FROM ({rows}) ANTI JOIN {changes} USING (package_id, number, path) UNION ALL
        SELECT {columns} FROM (
            SELECT * REPLACE (new_path AS path, coalesce(new_value, value) AS value) FROM {changes}
            UNION ALL
            SELECT * REPLACE (possible_path AS path, 'unread' AS type, {problem} AS value)
            FROM {changes} WHERE possible_path NOTNULL AND {with_doubts})"""
