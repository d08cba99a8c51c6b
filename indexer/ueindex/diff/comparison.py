"""Two snapshots to one table of changes.

Each package that differs has a row whose `aspect` is `package`, then a row for each difference.
A last row, of no package, says so if two exports cannot show every change.
"""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

import pyarrow as pa

from ueindex.blueprints.changes import UNREADABLE
from ueindex.diff import noise
from ueindex.diff.contents import add_object_lines
from ueindex.diff.snapshot import Snapshot
from ueindex.reporter import count_of
from ueindex.store import database
from ueindex.store.database import Connection
from ueindex.user_names import Mask, mounts_of

NOT_COMPARABLE: Final = "not comparable"
_ASPECTS: Final = [
    *("package", "status", "size", "engine", "asset", "tag", "reference", "name"),
    *("property", "unread", "graph", "node", noise.ASPECT),
]

# A package's own name shows in its objects and values, and is no change beyond the move itself.
_RENAME: Final = """
    CREATE MACRO renamed_root(text, name, new_name) AS
        CASE text WHEN name THEN new_name WHEN name || '_C' THEN new_name || '_C'
                  WHEN 'Default__' || name || '_C' THEN 'Default__' || new_name || '_C'
                  ELSE text END;
    CREATE MACRO renamed_object(text, name, new_name) AS
        renamed_root(split_part(text, ':', 1), name, new_name) || regexp_extract(text, ':.*');
    CREATE MACRO renamed_value(text, package, name, new_package, new_name) AS
        CASE WHEN text = package THEN new_package
             WHEN text = name THEN new_name
             ELSE replace(replace(replace(text,
                      package || '.Default__' || name, new_package || '.Default__' || new_name),
                      package || '.' || name, new_package || '.' || new_name),
                      package || '.', new_package || '.') END"""

_SUBSTANCE: Final = """(
    SELECT id, (any_value(class), sum(hash(aspect, renamed_object(object, name, ''), identity,
                                           renamed_value(value, package, name, '', ''))))::VARCHAR
                   AS likeness
    FROM (SELECT id, aspect, object, identity, value FROM {side}_facts
          WHERE aspect IN ('tag', 'reference')
          UNION ALL
          SELECT id, 'property', object, path, value FROM {side}_properties WHERE role <> 'inner')
    JOIN {side}_unpaired USING (id) WHERE map IS NULL
    GROUP BY id HAVING bool_or(aspect <> 'reference'))"""
_EVIDENCE_OF_MOVES: Final = (
    "(SELECT id, checksum AS likeness FROM {side}_unpaired)",
    "(SELECT id, lower(name) || ' ' || class AS likeness FROM {side}_unpaired)",
    _SUBSTANCE,
)

_DIFFERENCES: Final = f"""
    WITH before AS (
        SELECT n.id AS id, aspect, key, identity, value AS shown,
               if(is_renamed, renamed_object(object, o.name, n.name), object) AS object,
               if(is_renamed, renamed_value(value, o.package, o.name, n.package, n.name), value)
                   AS value
        FROM old_facts JOIN comparable ON id = o.id),
    after AS (FROM new_facts WHERE id IN (SELECT n.id FROM comparable))
    SELECT coalesce(b.id, a.id) AS id, coalesce(b.aspect, a.aspect) AS aspect,
           coalesce(a.object, b.object) AS object, coalesce(a.key, b.key) AS key,
           if(b.id IS NULL, 'added', if(a.id IS NULL, 'removed', 'changed')) AS edit,
           b.shown AS old, a.value AS new
    FROM before b FULL JOIN after a
      ON b.id = a.id AND b.aspect = a.aspect AND lower(b.object) = lower(a.object)
     AND lower(b.identity) = lower(a.identity)
    WHERE b.id IS NULL OR a.id IS NULL OR b.value IS DISTINCT FROM a.value
       OR ((a.aspect = 'unread' OR a.aspect = 'graph' AND starts_with(a.key, '{UNREADABLE}'))
           AND a.id IN (SELECT n.id FROM comparable WHERE o.checksum <> n.checksum))
"""

_DETAILS: Final = f"""
    WITH every AS (
        SELECT *, aspect = '{noise.ASPECT}' OR aspect = 'tag' AND key IN {noise.TAGS} AS is_noise
        FROM (FROM differences UNION ALL BY NAME FROM object_lines))
    SELECT * EXCLUDE (is_noise) FROM every WHERE NOT is_noise
    UNION ALL BY NAME
    SELECT id, '{noise.ASPECT}' AS aspect, 'changed' AS edit,
           string_agg(DISTINCT key, ', ' ORDER BY key) AS new
    FROM every WHERE is_noise GROUP BY id"""
_AS_FIRST_EXPORTED: Final = """
    DELETE FROM {side}_objects WHERE role = 'inner' OR object_path NOTNULL
        AND (id, object) NOT IN (SELECT (id, object) FROM {side}_properties);
    UPDATE {side}_objects SET class_path = NULL, object_path = NULL, is_actor = false,
        is_placed = false;
    DELETE FROM {side}_properties WHERE type = 'bytes'
        OR path IN ('StreamingLevels', 'PerInstanceSMData') AND value = '0'"""
"""So that a newer export differs from one of the first release only where the content does."""

_CHANGES: Final = f"""
    WITH changed AS (
        SELECT *, CASE WHEN NOT is_same AND (o.status <> 'ok' OR n.status <> 'ok')
                            THEN '{NOT_COMPARABLE}'
                       WHEN has_moved THEN 'moved' ELSE 'changed' END AS change
        FROM pairs
        WHERE change <> 'changed' OR o.size <> n.size OR o.checksum <> n.checksum
           OR o.name <> n.name OR o.extension <> n.extension
           OR n.id IN (SELECT id FROM details)),
    subjects AS (
        SELECT o, n, change FROM changed
        UNION ALL SELECT o, NULL, 'removed' FROM old_unpaired o
        UNION ALL SELECT NULL, n, 'added' FROM new_unpaired n),
    lines AS (
        SELECT *, 'package' AS aspect, '' AS object, '' AS key, change AS edit,
               o.package AS old, n.package AS new, NULL AS place FROM subjects
        UNION ALL
        SELECT *, 'size', '', '', if(change IN ('added', 'removed'), change, 'changed'),
               o.size::VARCHAR, n.size::VARCHAR, NULL
        FROM subjects
        WHERE if(change IN ('added', 'removed'), coalesce(o.size, n.size) >= 0, o.size <> n.size)
        UNION ALL
        SELECT *, 'asset', '', 'name', 'changed', o.name, n.name, NULL FROM subjects
        WHERE change = 'changed' AND o.name <> n.name
        UNION ALL
        SELECT *, 'asset', '', 'extension', 'changed', o.extension, n.extension, NULL FROM subjects
        WHERE o.extension <> n.extension
        UNION ALL
        SELECT *, 'status', '', '', change, o.problem, n.problem, NULL FROM subjects
        WHERE change <> 'moved' AND (o.status <> 'ok' OR n.status <> 'ok')
        UNION ALL
        SELECT o, n, change, aspect, object, key, edit,
               if(aspect IN ('graph', 'node'), NULL, old),
               if(aspect IN ('graph', 'node'), NULL, new), place
        FROM subjects JOIN details ON id = n.id)
    SELECT coalesce(n.package, o.package) AS package, coalesce(n.name, o.name) AS name,
           coalesce(n.class, o.class) AS class,
           coalesce(n.label, o.label) AS label, coalesce(n.map, o.map) AS map, change, aspect,
           nullif(object, '') AS object, nullif(key, '') AS key, edit, old, new
    FROM lines
    ORDER BY lower(package), change,
             list_position({_ASPECTS}, if(place IS NULL, aspect, 'property')),
             place, object, key, edit, old, new
"""
_UNPROVEN: Final = """
    SELECT count(*) FROM pairs
    WHERE o.status = 'ok' AND n.status = 'ok' AND (o.checksum IS NULL OR n.checksum IS NULL)"""
_PACKAGE_NAMES: Final = """
    SELECT DISTINCT regexp_extract(name, '^/[^/]+') FROM (
        SELECT package AS name FROM old_packages UNION ALL SELECT package FROM new_packages
        UNION ALL SELECT key FROM old_facts WHERE aspect = 'reference'
        UNION ALL SELECT key FROM new_facts WHERE aspect = 'reference')"""


def compare_snapshots(
    old: Snapshot,
    new: Snapshot,
    keep_user_names: bool,
    *,
    folders: Iterable[str] = (),
    is_one_package: bool = False,
) -> pa.Table:
    """With `is_one_package`, each side has one, and they are compared whatever their names.

    `folders` are the project's own, in which no path is masked.
    """
    with (
        TemporaryDirectory(prefix="ueindex-") as scratch,
        closing(database.connect(Path(scratch))) as connection,
    ):
        for side, snapshot in (("old", old), ("new", new)):
            for name in ("packages", "facts", "objects", "properties"):
                table = getattr(snapshot, name)
                database.run_with(connection, table, f"CREATE TABLE {side}_{name} AS FROM given")
            if old.has_properties != new.has_properties:
                connection.execute(
                    f"""DELETE FROM {side}_facts WHERE aspect = 'unread';
                        TRUNCATE {side}_objects; TRUNCATE {side}_properties"""
                )
            elif old.has_inner_objects != new.has_inner_objects:
                connection.execute(_AS_FIRST_EXPORTED.format(side=side))
        connection.execute(_RENAME)
        _pair(connection, is_one_package)
        connection.execute(f"CREATE TABLE differences AS {_DIFFERENCES}")
        add_object_lines(connection)
        connection.execute(f"CREATE TABLE details AS {_DETAILS}")
        connection.execute(f"CREATE TABLE changes AS {_CHANGES}")
        _add_doubt(connection, old.has_properties and new.has_properties)
        changes = connection.sql("FROM changes ORDER BY rowid").to_arrow_table()
        if keep_user_names:
            return changes
        mounts = mounts_of(name for (name,) in connection.sql(_PACKAGE_NAMES).fetchall())
        return Mask([*folders, *mounts]).table(changes)


def _add_doubt(connection: Connection, has_properties: bool) -> None:
    """Only a checksum on both sides shows that a package is the same."""
    ((unproven,),) = connection.sql(_UNPROVEN).fetchall()
    if unproven:
        lacking = "checksums" if has_properties else "checksums or properties"
        doubt = (
            f"{count_of(unproven, 'package')} may have changes that do not show, since an export "
            f"has no {lacking}. Make both with this version's export --properties."
        )
        connection.execute(
            "INSERT INTO changes (change, aspect, edit, new) VALUES ($1, 'export', $1, $2)",
            [NOT_COMPARABLE, doubt],
        )


def _pair(connection: Connection, is_one_package: bool) -> None:
    """Decide which old package became which new one, the surest evidence first."""
    connection.execute("CREATE TABLE matches (old_id INTEGER, new_id INTEGER)")
    for side in ("old", "new"):
        connection.execute(
            f"""CREATE VIEW {side}_unpaired AS
                FROM {side}_packages ANTI JOIN matches ON id = {side}_id"""
        )
    if is_one_package:
        both = "SELECT o.id, n.id FROM old_packages o, new_packages n"
        connection.execute(f"INSERT INTO matches {both}")
    _match(
        connection,
        """(SELECT o.id, lower(n.destination) AS likeness
            FROM old_unpaired o JOIN new_packages n ON lower(o.package) = lower(n.package)
            WHERE o.destination IS NULL)""",
        """(SELECT id, lower(package) AS likeness FROM new_packages
            WHERE likeness NOT IN (SELECT lower(package) FROM old_packages))""",
    )
    for evidence in (
        "(SELECT id, lower(package) AS likeness FROM {side}_unpaired)",
        *_EVIDENCE_OF_MOVES,
    ):
        _match(connection, evidence.format(side="old"), evidence.format(side="new"))
    connection.execute(
        f"""CREATE TABLE pairs AS
           SELECT o, n, coalesce(o.checksum = n.checksum, false) AS is_same,
                  o.package <> n.package AND NOT {is_one_package} AS has_moved,
                  (o.package <> n.package OR o.name <> n.name) AND o.name <> '' AND n.name <> ''
                      AS is_renamed
           FROM matches JOIN old_packages o ON o.id = old_id JOIN new_packages n ON n.id = new_id;
           CREATE TABLE comparable AS
           FROM pairs WHERE o.status = 'ok' AND n.status = 'ok' AND NOT is_same"""
    )


def _match(connection: Connection, old: str, new: str) -> None:
    """Pair those that share a `likeness` which no other has on either side."""
    unique = "(SELECT likeness, min(id) AS id FROM {} GROUP BY likeness HAVING count(*) = 1)"
    connection.execute(
        f"""INSERT INTO matches SELECT o.id, n.id
            FROM {unique.format(old)} o JOIN {unique.format(new)} n USING (likeness)"""
    )
