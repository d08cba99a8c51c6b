"""A few properties of many objects, as columns."""

from collections.abc import Mapping, Sequence
from typing import Final

from ueindex.query.session import Session
from ueindex.session import objects
from ueindex.session.renamed_values import current_values
from ueindex.sql.quoting import is_one_of
from ueindex.values import values
from ueindex.values.keys import Key
from ueindex.values.stored_values import STORED
from ueindex.values.subjects import OF_OBJECT, of_objects
from ueindex.values.unknown import has_any, has_cause, listed

Columns = Mapping[str, Sequence[str]]
"""For each column, the paths at which engine versions store it."""
PROBLEM: Final = (
    "if(is_unread, 'A value cannot be read, or a Blueprint is missing', NULL) AS problem"
)
"""The column that tells a NULL which is unknown from one which is none."""
_UNREAD: Final = ("unread", "blueprint")


def own_values(rows: str, columns: Columns) -> str:
    """Add the columns to a SELECT of objects, and `is_unread` where one may be lost."""
    paths = {path for each in columns.values() for path in each}
    containing = {"", *paths, *(path.partition(".")[0] for path in paths)}
    # Where there are two paths, one may say None, and that sorts after any reference.
    pivot = "".join(
        f", min(value) FILTER (type <> 'unread' AND {is_one_of('path', each)}) AS {name}"
        for name, each in columns.items()
    )
    return f"""
        SELECT * REPLACE (coalesce(is_unread, false) AS is_unread) FROM ({rows}) LEFT JOIN (
            SELECT package_id, number, bool_or(type = 'unread') AS is_unread {pivot}
            FROM {objects.VALUES} SEMI JOIN ({rows}) USING (package_id, number)
            WHERE {is_one_of("path", sorted(containing))} GROUP BY package_id, number
        ) USING (package_id, number)"""


def values_of(session: Session, classes: Sequence[str], packages: str) -> str:
    """Return a table of all that the objects of these classes store in these packages.

    What is unread has a `problem` and no `value`. So has a package that cannot list its objects.
    """
    found, verdicts = objects.read_classes(session, classes, packages, in_graphs=False)
    wanted = is_one_of("class_path", [path for path in verdicts if verdicts[path]])
    rows = f"""SELECT {STORED}, class FROM (FROM ({found}) WHERE object = '' OR {wanted})
               LEFT JOIN {objects.VALUES} USING (package_id, number)"""
    return session.temporary(
        f"""SELECT package_id, number, object, class, path, type,
                   if(type = 'unread', NULL, value) AS value,
                   if(type = 'unread', v.value, NULL) AS problem
            FROM ({current_values(session, rows)}) v"""
    )


def effective_values(session: Session, rows: str, columns: Columns) -> str:
    """Do as `own_values` does, but follow archetypes. `rows` selects `object_rows`.

    Where `is_unread`, a NULL is unknown. Elsewhere it is a default that only C++ could have set.
    `<column>_is_open` says so of one column, and also where we see something that may set it.
    """
    own = session.temporary(rows)
    paths = [path for each in columns.values() for path in each]
    found = values.resolve(
        session, of_objects(own).where("class_path NOTNULL"), list(map(Key.stored, paths))
    )
    by_path = dict(zip(paths, found.each, strict=True))
    selected = []
    for name, each in columns.items():
        texts = (f"nullif({by_path[path].text}, 'None')" for path in each)
        selected.append(f"coalesce({', '.join(texts)}) AS {name}")
        unknowns = listed(by_path[path].unknown for path in each)
        is_open = has_any(session, unknowns, lambda why: why.cause in _UNREAD or bool(why.place))
        selected.append(f"{is_open} AS {name}_is_open")
    unknowns = listed(value.unknown for value in found.each)
    is_unread = has_cause(session, unknowns, *_UNREAD)
    return f"""SELECT * EXCLUDE (subject) FROM (SELECT *, {OF_OBJECT} AS subject FROM {own}) JOIN (
                   SELECT subject, {", ".join(selected)}, {is_unread} AS is_unread
                   FROM {found.table}) USING (subject)"""
