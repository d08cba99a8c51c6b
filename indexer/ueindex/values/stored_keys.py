"""Lists the property names that some subjects store."""

from collections.abc import Collection

from ueindex.session.base import BaseSession
from ueindex.sql.quoting import literal
from ueindex.values.keys import Key
from ueindex.values.lookup import Lookup
from ueindex.values.stored_values import as_loaded, for_keys, may_have_old_name, rows_of
from ueindex.values.subjects import Subjects


def stored_keys(session: BaseSession, subjects: Subjects, like: Collection[str] = ()) -> list[str]:
    """List the properties that the subjects, their templates or their parents store.

    Given some keys, it may leave out those that are not `like` them.
    """
    # A name may be a component's, so its members are asked for too.
    keys = dict(enumerate(Key.stored(f"{name}.") for name in like or [""]))
    lookup = Lookup(session, subjects.select(), subjects.objects, keys)
    holders = [*lookup.holders, *lookup.archetypes.holders()]
    asked = [key.name for key in keys.values()]
    near = [
        f"starts_with(lower(prefix || path), {literal(key.head.lower())})" for key in keys.values()
    ]
    near.append(may_have_old_name(session, asked))
    rows = " UNION ALL ".join(
        f"SELECT * REPLACE (0 AS holder) FROM ({rows_of(session, [each])})" for each in holders
    )
    current = (
        for_keys(session, session.temporary(f"FROM ({rows}) WHERE {' OR '.join(near)}"), asked)
        if like
        else as_loaded(session, rows)
    )
    names = f"SELECT DISTINCT prefix || path FROM ({current})"
    return [name for (name,) in session.rows(f"FROM ({names}) ORDER BY 1")]
