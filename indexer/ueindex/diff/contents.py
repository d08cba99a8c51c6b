"""Finds the objects that differ in SQL, so that only their properties are compared in Python."""

from collections.abc import Iterator
from itertools import groupby
from typing import Final

import pyarrow as pa

from ueindex.diff.objects import Line, object_changes
from ueindex.diff.outline import NAMING, Outline
from ueindex.store import database
from ueindex.store.database import Connection

_OLD: Final = {
    "own": "o",
    "object": "if(is_renamed, renamed_object({}, o.name, n.name), {})",
    "value": "if(is_renamed, renamed_value({}, o.package, o.name, n.package, n.name), {})",
}
_NEW: Final = {"own": "n", "object": "{}", "value": "{}"}
_LINES: Final = pa.schema(
    [("id", pa.int32()), ("place", pa.int32()), *((name, pa.string()) for name in Line._fields)]
)


def add_object_lines(connection: Connection) -> None:
    """Make `object_lines` from `comparable` and each side's objects and properties."""
    for side, renaming in (("old", _OLD), ("new", _NEW)):
        connection.execute(_renamed(side, renaming))
    connection.execute(
        """CREATE TABLE differing AS
           SELECT id, key FROM old_items a FULL JOIN new_items b USING (id, key)
           WHERE (a.digest, a.class_path, a.is_placed)
                 IS DISTINCT FROM (b.digest, b.class_path, b.is_placed)"""
    )
    old, new = (dict(_packages(connection, side)) for side in ("old", "new"))
    nothing = connection.sql(f"FROM ({_outlines('new')}) LIMIT 0").to_arrow_table()
    rows = [
        (id_, place, *line)
        for id_ in {*old, *new}
        for outlines in [(Outline(side.get(id_, nothing)) for side in (old, new))]
        for place, line in enumerate(object_changes(*outlines))
    ]
    lines = pa.table(list(zip(*rows, strict=True)), schema=_LINES) if rows else _LINES.empty_table()
    database.run_with(connection, lines, "CREATE TABLE object_lines AS FROM given")


def _renamed(side: str, renaming: dict[str, str]) -> str:
    """A side's rows as they would read under the package's new name."""

    def named(kind: str, column: str) -> str:
        return renaming[kind].replace("{}", column)

    pairs = f"JOIN comparable ON s.id = {renaming['own']}.id"
    return f"""
        CREATE VIEW {side}_values AS
        SELECT n.id AS id, lower({named("object", "object")}) AS key, path, type, value AS text,
               {named("value", "value")} AS identity
        FROM {side}_properties s {pairs};
        CREATE TABLE {side}_items AS
        FROM (SELECT n.id AS id, lower({named("object", "object")}) AS key, role,
                     {named("object", "s.name")} AS name, coalesce(s.class, '') AS class,
                     {named("value", "class_path")} AS class_path, is_actor, is_placed,
                     lower({named("object", '"outer"')}) AS "outer",
                     {named("value", "object_path")} AS object_path
              FROM {side}_objects s {pairs})
        LEFT JOIN (SELECT id, key, sum(hash(path, identity)) AS digest
                   FROM {side}_values GROUP BY id, key) USING (id, key)"""


def _outlines(side: str) -> str:
    return f"""
        SELECT items.* EXCLUDE (digest), differing.key NOTNULL AS differs, naming, stored
        FROM (FROM {side}_items SEMI JOIN differing USING (id)) items
        LEFT JOIN differing USING (id, key)
        LEFT JOIN (SELECT id, key, list([path, identity]) AS naming FROM {side}_values
                   SEMI JOIN differing USING (id) WHERE path IN {NAMING} GROUP BY id, key)
             USING (id, key)
        LEFT JOIN (SELECT id, key, list(struct_pack(path, type, text, identity)) AS stored
                   FROM {side}_values SEMI JOIN (
                       FROM differing UNION SELECT id, key FROM {side}_items
                       WHERE ends_with(class, 'Slot') OR class = 'SCS_Node') USING (id, key)
                   GROUP BY id, key) USING (id, key)
        ORDER BY id, key"""


def _packages(connection: Connection, side: str) -> Iterator[tuple[int, pa.Table]]:
    objects, start = connection.sql(_outlines(side)).to_arrow_table(), 0
    for id_, group in groupby(objects["id"].to_pylist()):
        yield id_, objects.slice(start, count := sum(1 for _ in group))
        start += count
