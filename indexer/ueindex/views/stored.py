"""A few properties of many objects, as columns."""

from collections.abc import Mapping, Sequence

from ueindex.classes.ancestry import package_of
from ueindex.query import objects
from ueindex.query.session import Session
from ueindex.sql.quoting import is_one_of

Columns = Mapping[str, Sequence[str]]
"""For each column, the paths at which engine versions store it."""


def own_values(rows: str, columns: Columns) -> str:
    """A SELECT of these objects with the columns, and `is_unread` where one of them may be lost."""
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


def effective_values(session: Session, rows: str, columns: Columns) -> str:
    """Likewise, with what an object does not store taken from its archetypes.

    Where `is_unread`, a NULL is unknown. Elsewhere it is the default of a C++ class. `rows` have
    `owner_class`: that of their actor or, in a Blueprint, its own.
    """
    own = session.temporary(own_values(rows, {**columns, "made_by": ["CreationMethod"]}))
    lineages = _lineages(session, own)
    objects.read_assets(session, f"SELECT package_id FROM {lineages}")
    templates = own_values(
        f"""SELECT package_id, number, if(role = 'defaults', '', lower(name)) AS part
            FROM object_rows WHERE role IN ('defaults', 'component')
            AND package_id IN (SELECT package_id FROM {lineages})""",
        columns,
    )
    nearest = "".join(f", arg_min({name}, depth) AS {name}" for name in columns)
    inherited = session.temporary(
        f"""SELECT class_path, part, bool_or(is_unread) AS is_unread {nearest}
            FROM {lineages} JOIN ({templates}) USING (package_id) GROUP BY ALL"""
    )
    broken = f"(SELECT class_path FROM {lineages} WHERE package_id IS NULL)"
    is_from_template = (
        "o.object IS DISTINCT FROM o.actor AND NOT coalesce(made_by, '') LIKE '%Instance'"
    )
    filled = ", ".join(
        f"coalesce(o.{name}, if(o.is_unread, NULL, coalesce(t.{name}, c.{name}))) AS {name}"
        for name in columns
    )
    return f"""
        SELECT o.* REPLACE ({filled}, coalesce(
            o.is_unread OR t.is_unread OR c.is_unread OR o.class_path IN {broken}
            OR made_by LIKE '%UserConstructionScript'
            OR {is_from_template} AND owner_class IN {broken}, false) AS is_unread)
        FROM {own} o
        LEFT JOIN {inherited} t
             ON t.class_path = owner_class AND t.part = if({is_from_template}, lower(o.name), NULL)
        LEFT JOIN (FROM {inherited} WHERE part = '') c ON c.class_path = o.class_path"""


def _lineages(session: Session, rows: str) -> str:
    """class_path, depth and package_id of each Blueprint above. That is NULL for a missing one."""
    classes = session.rows(
        f"""SELECT DISTINCT unnest([class_path, owner_class]) AS path FROM {rows}
            WHERE class_path NOT LIKE '/Script/%' OR owner_class NOT LIKE '/Script/%'"""
    )
    links = session.load(
        {"class_path": "VARCHAR", "depth": "INTEGER", "lower_package": "VARCHAR"},
        (
            (path, depth, package_of(above).lower())
            for (path,) in classes
            if path and not path.startswith("/Script/")
            for depth, above in enumerate(session.ancestry.lineage(path).blueprints)
        ),
    )
    return session.temporary(
        f"""SELECT class_path, depth, package_id FROM {links}
            LEFT JOIN (FROM package_rows WHERE status = 'ok') ON lower_package = lower(package)"""
    )
