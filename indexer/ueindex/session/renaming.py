"""Shows a session the index's rows under the names that the project's redirects give them.

The index keeps what the files store, so an edit to an `.ini` file needs no rescan.
"""

from collections.abc import Sequence
from typing import Final

from ueindex.classes.known import known_tags
from ueindex.classes.names import ASSET_CLASSES, CLASS_KEY, OWN_TAGS, ROW_STRUCT, short_name, tag
from ueindex.session.base import BaseSession
from ueindex.session.renamed_values import changes_in, matches
from ueindex.session.replacing import rename_components, replace_rows
from ueindex.sql.quoting import is_one_of

_TYPE_TAGS: Final = ("ParentClass", "NativeParentClass", "NativeClass", "ActorMetaDataClass")
_TEXT: Final = "VARCHAR"


class Renaming:
    def __init__(self, session: BaseSession) -> None:
        self._session, self.names, self._done = session, session.redirects, ""

    def rename_assets(self) -> None:
        """Classes and parents come first, since ancestry decides which redirects concern a tag."""
        self._rename_classes()
        self._rename_referring_tags()
        self._rename_property_tags()

    def _rename_classes(self) -> None:
        if new := self._new_classes(self._session.facts(ASSET_CLASSES)):
            replace_rows(
                self._session,
                "asset_rows",
                f"""SELECT a.* REPLACE (n.name AS class, n.path AS class_path)
                    FROM asset_rows a JOIN {new} n ON {CLASS_KEY} = old""",
            )

    def _new_classes(self, stored: Sequence[tuple[str, ...]]) -> str | None:
        """Make a table of the `stored` classes that are renamed. Return None if none is."""
        pairs = [(old, self.names.class_of_object(old)) for (old,) in stored if old]
        rows = [
            (old, short_name(new), new if "/" in new else None) for old, new in pairs if new != old
        ]
        columns = {"old": _TEXT, "name": _TEXT, "path": _TEXT}
        return self._session.load(columns, rows) if rows else None

    def _rename_referring_tags(self) -> None:
        keys = {*_TYPE_TAGS, ROW_STRUCT}
        if self.names.renames_content():
            keys |= {each.name for each in known_tags() if each.type == "reference"} - {*OWN_TAGS}
        keys &= set(self._session.tag_keys)
        if not keys or not (pattern := self.names.reference_pattern()):
            return
        texts = ", ".join(tag(key) for key in sorted(keys))
        found = self._session.facts(
            f"""FROM (SELECT DISTINCT unnest([{texts}]) AS value FROM asset_rows)
                WHERE {matches("value", pattern)}"""
        )
        if pairs := [(old, new) for (old,) in found if (new := self.names.reference(old)) != old]:
            table = self._session.load({"value": _TEXT, "new_value": _TEXT}, pairs)
            self._replace_tags(
                f"""SELECT package_id, record, key, key AS new_key, new_value
                    FROM tag_rows JOIN {table} USING (value) WHERE {is_one_of("key", keys)}"""
            )

    def _rename_property_tags(self) -> None:
        session, names = self._session, self.names
        keys = [key for key in session.tag_keys if names.property([""], key) != key]
        no_enums = [each.name for each in known_tags() if each.type != "enum"]
        is_enum = matches("value", names.enum_pattern())
        if not keys and is_enum == "false":
            return
        tags = session.temporary(
            f"""SELECT package_id, record, key, 0 AS number, name AS object, 'tag' AS role,
                       key AS path, value, NULL::VARCHAR AS class_path,
                       if({is_enum} AND NOT {is_one_of("key", no_enums)}, 'enum', 'tag') AS type
                FROM (SELECT *, unnest(tag_keys) AS key, unnest(tag_values) AS value
                      FROM asset_rows)
                WHERE {is_one_of("key", keys)} OR type = 'enum'"""
        )
        if changes := changes_in(
            self._session, tags, "type = 'enum' AND NOT contains(value, '::')"
        ):
            self._replace_tags(
                f"SELECT package_id, record, key, new_path AS new_key, new_value FROM {changes}"
            )
            new = [key for (key,) in session.rows(f"SELECT DISTINCT new_path FROM {changes}")]
            session.tag_keys = sorted({*session.tag_keys, *new})
            del session.ancestry

    def _replace_tags(self, changes: str) -> None:
        replace_rows(
            self._session,
            "asset_rows",
            f"""SELECT * EXCLUDE (keys, new_keys, new_values) REPLACE (
                    list_transform(tag_keys, lambda k:
                        coalesce(new_keys[list_position(keys, k)], k)) AS tag_keys,
                    list_transform(tag_values, lambda v, n:
                        coalesce(new_values[list_position(keys, tag_keys[n])], v)) AS tag_values)
                FROM asset_rows JOIN (
                    SELECT package_id, record, list(key) AS keys, list(new_key) AS new_keys,
                           list(new_value) AS new_values
                    FROM ({changes}) GROUP BY ALL) USING (package_id, record)""",
        )

    def rename_objects(self, scope: str) -> None:
        """Rename the indexed objects of the packages whose ids `scope` selects."""
        session, keys = self._session, "package_id, number"
        self._done = self._done or session.load({"package_id": "INTEGER", "number": "INTEGER"}, [])
        objects = session.temporary(
            f"""FROM object_rows ANTI JOIN {self._done} USING ({keys})
                WHERE package_id IN ({scope})"""
        )
        if session.rows(f"INSERT INTO {self._done} SELECT {keys} FROM {objects}") == [(0,)]:
            return
        if classes := self._new_classes(session.rows(f"SELECT DISTINCT class_path FROM {objects}")):
            objects = session.temporary(
                f"""SELECT o.* REPLACE (coalesce(n.name, class) AS class,
                        coalesce(n.path, n.name, class_path) AS class_path), old
                    FROM {objects} o LEFT JOIN {classes} n ON class_path = old"""
            )
            replace_rows(
                self._session,
                "object_rows",
                f"SELECT * EXCLUDE (old) FROM {objects} WHERE old NOTNULL",
            )
        self._rename_components(objects)

    def _rename_components(self, objects: str) -> None:
        """Rename the components of Blueprints, assets and placed actors among `objects`."""
        session, ancestry = self._session, self._session.ancestry
        is_named = matches("name", self.names.component_pattern())
        parts = session.temporary(
            f"""FROM {objects} WHERE (role = 'component' OR "outer" = actor) AND {is_named}"""
        )
        query = f"""
            SELECT package_id, number, name, coalesce(class_path, ''), lower(package), placed, asset
            FROM {parts} JOIN (SELECT package_id, package FROM package_rows) USING (package_id)
            LEFT JOIN (SELECT package_id, object AS actor, class_path AS placed FROM object_rows
                       WHERE object = actor) USING (package_id, actor)
            LEFT JOIN (SELECT package_id, {CLASS_KEY} AS asset FROM asset_rows WHERE is_main)
            USING (package_id)"""
        rows = session.rows(query) if session.rows(f"FROM {parts} LIMIT 1") else []
        names = []
        for package_id, number, name, class_path, package, placed, asset in rows:
            blueprint = ancestry.blueprints.get(package)
            owners = ancestry.owners(placed or (blueprint.path if blueprint else asset))[0]
            if (new := self.names.component(owners, name, class_path)) != name:
                names.append((package_id, number, new))
        rename_components(session, names)
