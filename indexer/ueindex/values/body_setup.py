"""A mesh's collision tags, which old engines did not write, from where new ones take them."""

from collections.abc import Mapping
from typing import Final

from ueindex.scan.details import OBJECT_CLASSES
from ueindex.session import objects
from ueindex.session.base import BaseSession
from ueindex.values.archetypes import UNREAD
from ueindex.values.keys import Key
from ueindex.values.unknown import Unknown, number_of

TAGS: Final = {
    "collisioncomplexity": ("CollisionTraceFlag", "CTF_UseDefault"),
    "defaultcollision": ("DefaultInstance.CollisionProfileName", "BlockAll"),
}
"""Each tag maps to a property of the mesh's BodySetup, and to that property's default."""


def completed(session: BaseSession, assets: str, keys: Mapping[int, Key], found: str) -> str:
    """Add these tags of the meshes among the `assets` to what `Lookup.found` gives."""
    asked = [
        (slot, *TAGS[key.name.lower()], number_of(session, Unknown("unread", key.name)))
        for slot, key in keys.items()
        if key.name.lower() in TAGS
    ]
    meshes = f"FROM {assets} WHERE regexp_matches(class_key, '(^|[.])StaticMesh$')"
    if not asked or not session.has(OBJECT_CLASSES.table) or not session.rows(f"{meshes} LIMIT 1"):
        return found
    setups = objects.read(session, classes=["BodySetup"], packages=f"SELECT package_id {meshes}")
    columns = {"slot": "INTEGER", "wanted": "VARCHAR", "usual": "VARCHAR", "if_unread": "INTEGER"}
    own = session.temporary(
        f"""SELECT DISTINCT ON (subject, slot) subject, slot,
                   coalesce(v.type = 'unread', false) AS is_unread,
                   if(is_unread, NULL, coalesce(v.value, usual)) AS value,
                   if(is_unread, '{UNREAD}' || v.value, 'BodySetup') AS source,
                   if(is_unread, if_unread, NULL) AS unknown
            FROM ({meshes}) m JOIN ({setups}) s ON s.package_id = m.package_id
            CROSS JOIN {session.load(columns, asked)}
            LEFT JOIN {objects.VALUES} v
              ON v.package_id = s.package_id AND v.number = s.number
             AND (path = wanted OR v.type = 'unread' AND path IN ('', split_part(wanted, '.', 1)))
            ORDER BY NOT is_unread, s.number"""
    )
    return f"FROM {own} UNION ALL BY NAME FROM ({found}) ANTI JOIN {own} USING (subject, slot)"
