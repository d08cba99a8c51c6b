"""The names that the editor shows for the values of its own enums, in place of `NewEnumerator1`.

The index keeps what the files store. `stored_names` makes SQL match those too.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Final

from ueindex.classes.engine import EngineEnum
from ueindex.classes.names import package_of, short_name
from ueindex.scan.details import PROPERTIES
from ueindex.session.base import BaseSession
from ueindex.sql.quoting import is_one_of, replaced_by

STORED: Final = "NewEnumerator"
STORED_VALUE: Final = re.compile(rf"[\w-]+::{STORED}\d+")
STORED_NAME: Final = re.compile(rf"{STORED}\d+", re.IGNORECASE)
_ENUM: Final = "UserDefinedEnum"
_ENUM_OF: Final = "split_part(value, '::', 1)"


def names_stored_value(*texts: str | None) -> bool:
    return any(STORED.lower() in text.lower() for text in texts if text)


def has_enums(session: BaseSession) -> bool:
    return session.ancestry.has_assets(_ENUM)


def display_names(session: BaseSession) -> dict[str, str]:
    """Map each stored value, such as `E_Kind::NewEnumerator1`, to the shown `E_Kind::Fire`."""
    return session.cached(_read)


def _read(session: BaseSession) -> dict[str, str]:
    disputed = _disputed(session)
    return {
        f"{path if name in disputed else name}::{value}": f"{name}::{text}"
        for path, (name, texts) in session.cached(_enums).items()
        for value, text in texts.items()
    }


def _enums(session: BaseSession) -> dict[str, tuple[str, dict[str, str]]]:
    """Map each enum's path to its name and to what it shows for each value."""
    if not has_enums(session) or not session.has(PROPERTIES.table):
        return {}
    enums = f"FROM asset_rows WHERE class = '{_ENUM}'"
    session.fill(PROPERTIES, f"SELECT package_id {enums}")
    found: dict[str, tuple[str, dict[str, str]]] = {}
    for package, enum, path, text in session.rows(
        f"""SELECT package, name, path, value FROM property_rows
            JOIN (SELECT package_id, name {enums}) USING (package_id)
            JOIN package_rows USING (package_id)
            WHERE starts_with(path, 'DisplayNameMap[{STORED}') AND type = 'text' AND value <> ''
            ORDER BY ALL"""
    ):
        _, texts = found.setdefault(f"{package}.{enum}", (enum, {}))
        texts[path.partition("[")[2].rstrip("]")] = text
    return found


def _disputed(session: BaseSession) -> set[str]:
    """Return the names that differing enums share. A value names its enum without the folder."""
    first: dict[str, dict[str, str]] = {}
    enums = session.cached(_enums).values()
    return {name for name, texts in enums if first.setdefault(name, texts) != texts}


def enum_name(session: BaseSession, path: str) -> str:
    """Return what stands before the `::` in a value of this enum, as `display_names` knows it."""
    path = session.redirects.past_redirectors(path)
    return path if short_name(path) in _disputed(session) else short_name(path)


def with_own_enums(session: BaseSession, rows: str) -> str:
    """Tell enums of one name apart in a SELECT of stored values, by each package's imports."""
    if not (has_enums(session) and (disputed := _disputed(session))):
        return rows
    paths = {
        package_of(p).lower(): (name, p)
        for p, (name, _) in session.cached(_enums).items()
        if name in disputed
    }
    former = {
        old: paths.get(session.redirects.package(old).lower())
        for old in session.redirects.redirectors
    }
    known = [(package, *enum) for package, enum in (paths | former).items() if enum]
    table = session.load(dict.fromkeys(("imported", "enum", "enum_path"), "VARCHAR"), known)
    is_open = f"type = 'enum' AND {is_one_of(_ENUM_OF, disputed)}"
    problem = f"'Several enums are named ' || {_ENUM_OF} || ', and the package does not tell which'"
    with_path = "enum_path || '::' || split_part(value, '::', 2)"
    return f"""
        SELECT r.* REPLACE (
            if({is_open} AND enum_path ISNULL, 'unread', type) AS type,
            if({is_open}, coalesce({with_path}, {problem}), value) AS value)
        FROM ({rows}) r LEFT JOIN (
            SELECT package_id, enum, min(enum_path) AS enum_path
            FROM dependency_rows JOIN {table} ON lower(target) = imported
            GROUP BY ALL HAVING count(DISTINCT enum_path) = 1
        ) e ON e.package_id = r.package_id AND enum = {_ENUM_OF}"""


def editor_enum(session: BaseSession, name: str) -> EngineEnum | None:
    parts = (shown.partition("::") for shown in display_names(session).values())
    values = tuple(value for enum, _, value in parts if enum == name)
    return EngineEnum(name, values) if values else None


def shown(session: BaseSession, text: str) -> str:
    """Return SQL for the SQL expression `text` as it is to be shown."""
    if not (names := display_names(session)):
        return text
    return f"if(contains({text}, '::{STORED}'), {replaced_by(names, text)}, {text})"


def note_column(session: BaseSession, name: str, stored_values: str) -> None:
    """`stored_values` selects what a column of this name holds before it is `shown`."""
    session.cached(_columns)[name.lower()].append(stored_values)


def held_values(session: BaseSession, chain: Sequence[str]) -> set[str]:
    """Return a column's stored values, if any of them belongs to one of the editor's enums."""
    names = (".".join(chain[n:]).lower() for n in range(len(chain)))
    if not (selects := [each for name in names for each in session.cached(_columns)[name]]):
        return set()
    query = f"""SELECT list(DISTINCT text) FROM ({" UNION ALL ".join(selects)}) t(text)
                WHERE text NOTNULL HAVING bool_or(contains(text, '::{STORED}'))"""
    return {text for (texts,) in session.rows(query) for text in texts}


def _columns(session: BaseSession) -> defaultdict[str, list[str]]:
    return defaultdict(list)


def stored(session: BaseSession, text: str) -> str:
    """Return SQL that turns a shown name back into the stored one."""
    return replaced_by({new: old for old, new in display_names(session).items()}, text)
