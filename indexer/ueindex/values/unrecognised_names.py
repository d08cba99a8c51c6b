"""A net under the engine's old names: a stored name that we cannot place may be one that we lack.

So an object of one of the engine's classes that stores such a name gets none of its defaults.
"""

from collections.abc import Mapping, Sequence

from ueindex.classes.defaults import ENGINE_DEFAULT, UNKNOWN_DEFAULT
from ueindex.classes.engine import old_names
from ueindex.classes.names import short_name
from ueindex.session import objects
from ueindex.session.base import BaseSession
from ueindex.values.keys import Key
from ueindex.values.stored_values import SourceObjects
from ueindex.values.subjects import PACKAGE_OF
from ueindex.values.unknown import Unknown, number_of


def guarded(
    session: BaseSession, keys: Mapping[int, Key], holders: Sequence[SourceObjects], found: str
) -> str:
    """Put an unknown in the place of each such default in what `Lookup.found` gives."""
    found = session.temporary(found)
    defaulted = f"SELECT subject FROM {found} WHERE source = '{ENGINE_DEFAULT}'"
    if not session.rows(f"{defaulted} LIMIT 1"):
        return f"FROM {found}"
    objects.read_assets(session, f"SELECT {PACKAGE_OF} FROM ({defaulted})")
    if not (found_doubts := doubts(session, keys, holders, f"holder IN ({defaulted})")):
        return f"FROM {found}"
    doubted = f"""
        SELECT *, false AS is_unread
        FROM (SELECT * RENAME (holder AS subject) FROM ({found_doubts}))
        SEMI JOIN (FROM {found} WHERE source = '{ENGINE_DEFAULT}') USING (subject, slot)"""
    return f"{doubted} UNION ALL BY NAME FROM {found} ANTI JOIN ({doubted}) USING (subject, slot)"


def doubts(
    session: BaseSession,
    keys: Mapping[int, Key],
    holders: Sequence[SourceObjects],
    among: str = "true",
) -> str | None:
    """Select each `holder` and `slot` that gets no default, with a `source` and `unknown`."""
    stored = session.temporary(
        " UNION ALL ".join(
            f"""SELECT class_path, prefix, path, list(holder) AS holders
                FROM {values} JOIN ({chosen}) USING (package_id, number)
                WHERE {among} AND starts_with(class_path, '/Script/')
                  AND NOT contains(path, '[') GROUP BY ALL"""
            for chosen, values in holders
        )
    )
    names, unrecognised = (
        session.rows(f"SELECT DISTINCT class_path, prefix, path FROM {stored}"),
        [],
    )
    for class_path, prefix, path in names:
        name = path.partition(".")[0]
        if not _is_accounted_for(session, class_path, name):
            reason = f"it stores {prefix}{name}, which may be an old name"
            for slot, key in keys.items():
                if key.name.lower().startswith(prefix.lower()):
                    why = Unknown("engine", key.name[len(prefix) :], short_name(class_path), reason)
                    unrecognised.append(
                        (class_path, prefix, path, slot, reason, number_of(session, why))
                    )
    if not unrecognised:
        return None
    columns = dict.fromkeys(("class_path", "prefix", "path"), "VARCHAR")
    table = session.load(
        {**columns, "slot": "INTEGER", "why": "VARCHAR", "number": "INTEGER"}, unrecognised
    )
    return f"""
        SELECT holder, slot, '{UNKNOWN_DEFAULT}' || min(why) AS source,
               arg_min(number, why) AS unknown
        FROM (SELECT *, unnest(holders) AS holder
              FROM {stored} JOIN {table} USING (class_path, prefix, path))
        GROUP BY holder, slot"""


def _is_accounted_for(session: BaseSession, class_path: str, name: str) -> bool:
    lineage = session.ancestry.lineage(class_path)
    if not name or lineage.link.origin != "engine":
        return True
    name = session.redirects.property(lineage.natives, name)
    return name.lower() in old_names.accounted_for(lineage.natives)
