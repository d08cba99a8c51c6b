"""A child actor is spawned anew from its component's template whenever its map is loaded."""

from collections.abc import Callable
from typing import Final

from ueindex.session import objects
from ueindex.session.base import BaseSession
from ueindex.values.stored_values import SourceObjects
from ueindex.values.subjects import OF_OBJECT

_SPAWNED: Final = f"""(
    FROM {objects.VALUES}
    WHERE NOT (type = 'reference' AND contains(value, '_CAT'))
      AND NOT regexp_matches(path, '^(ActorLabel|ActorGuid|FolderPath|CreationMethod|UCS)'))"""
"""The actor takes these values. What names the template or its parts stays the actor's own."""


def templates(
    session: BaseSession, subjects: str, template_of: Callable[[str], str]
) -> list[SourceObjects]:
    """Find the templates of the child actors, and of their components, among the `subjects`.

    `template_of` takes a table of components, and selects the `value` of each `subject`.
    """
    # The engine names each after its template.
    children = f"FROM {subjects} WHERE contains(actor, '_CAT')"
    if not session.rows(f"{children} LIMIT 1"):
        return []
    level = objects.read(session, packages=f"SELECT package_id {children}")
    spawners = session.temporary(
        f"""SELECT c.*, a.object AS child, a.class_path AS child_class, a.package_id AS child_id
            FROM {objects.VALUES} v JOIN ({level}) a USING (package_id, number)
            JOIN ({level}) c ON lower(c.object_path) = lower(v.value)
            WHERE path = 'ParentComponent'"""
    )
    components = session.temporary(
        f"SELECT DISTINCT * EXCLUDE (child, child_class, child_id) FROM {spawners}"
    )
    named = session.temporary(
        f"""SELECT child_id, child, child_class, lower(value) AS template
            FROM (SELECT *, {OF_OBJECT} AS subject FROM {spawners}) JOIN ({template_of(components)})
            USING (subject) WHERE contains(value, ':')"""
    )
    packages = f"SELECT split_part(template, '.', 1) FROM {named}"
    found = objects.read(
        session,
        packages=f"SELECT package_id FROM package_rows WHERE lower(package) IN ({packages})",
    )
    parts = f"""
        SELECT t.package_id, t.number, t.object, t.role, t.class_path, s.subject AS holder,
               if(s.object = child AND t.object <> root.object, t.name || '.', '') AS prefix,
               -1 AS rank
        FROM {subjects} s
        JOIN {named} ON s.package_id = child_id AND s.actor = child
        JOIN ({found}) root ON lower(root.object_path) = template AND root.class_path = child_class
        JOIN (SELECT *, unnest([object, "outer"]) AS within FROM ({found})) t
          ON t.package_id = root.package_id AND within = root.object
        WHERE s.object = child OR t.object <> root.object AND lower(t.name) = lower(s.name)"""
    return [SourceObjects(parts, _SPAWNED)]
