"""The things that have values: assets, inner objects, graph nodes and actors alike."""

from typing import Final, NamedTuple

from ueindex.classes.names import CLASS_KEY
from ueindex.session import objects
from ueindex.session.base import BaseSession

_ID: Final = "(package_id::BIGINT << 32) + {}"
_AFTER_RECORDS: Final = 1 << 16
_ASSETS: Final = f"""(
    SELECT *, {_ID.format("record")} AS subject, true AS is_asset, name AS object,
           NULL::VARCHAR AS actor_map, false AS is_actor, false AS is_doubtful FROM asset_rows)"""
OF_OBJECT: Final = _ID.format(f"{_AFTER_RECORDS} + number")
"""SQL for the `subject` of a row of `object_rows`."""
PACKAGE_OF: Final = "(subject >> 32)::INTEGER"
"""SQL for the `package_id` of a `subject`."""
IS_ACTOR: Final = "coalesce(object = actor, false)"
"""This SQL is true if a row of `object_rows` is a live placed actor."""


class Subjects(NamedTuple):
    """Some assets and objects. By default, every record of the asset registry.

    Each has a number of its own, `subject`, by which those of one package sort as they are stored.
    One that `is_asset` is known from its package's header. One that `is_doubtful` has a class of
    unknown ancestry, and so may not be what was asked for.
    """

    condition: str = "true"
    """It tests the columns of `select`."""
    rows: str = _ASSETS
    objects: str | None = None
    """A table like `object_rows`, which has those that are no assets."""

    @classmethod
    def among(cls, table: str, inner: str | None) -> "Subjects":
        """Take the subjects that a table lists. The objects among them are in `inner`."""
        rows = (
            f"(FROM {_ASSETS} UNION ALL BY NAME FROM {of_objects(inner).rows})"
            if inner
            else _ASSETS
        )
        return cls(f"subject IN (SELECT subject FROM {table})", rows, inner)

    def where(self, condition: str) -> "Subjects":
        return self._replace(condition=f"({self.condition}) AND ({condition})")

    def within(self, packages: str | None) -> "Subjects":
        """Keep only the subjects of the packages whose ids are selected."""
        return self.where(objects.within(packages)) if packages else self

    def select(self, more: str = "") -> str:
        """`more` adds columns, which may use `tag_keys` and `tag_values`."""
        # The tags are taken apart before the join, which then copies no lists.
        return f"""FROM (
            SELECT * EXCLUDE (actor_map) REPLACE (coalesce(actor_map, map) AS map)
            FROM (SELECT package_id, subject, name, class, class_path, label, object, actor_map,
                         is_asset, is_main, is_actor, is_doubtful, {CLASS_KEY} AS class_key {more}
                  FROM {self.rows} AS subjects)
            JOIN (SELECT package_id, package, file, size AS file_size, map FROM package_rows)
            USING (package_id)) WHERE {self.condition}"""


def of_objects(table: str) -> Subjects:
    """Make subjects of a table of `object_rows`. They get no labels and no tags."""
    blanks = """false AS is_doubtful, false AS is_main,
                NULL::VARCHAR[] AS tag_keys, NULL::VARCHAR[] AS tag_values"""
    return Subjects("true", f"({_as_subjects(table)}, {blanks} FROM {table})", table)


def _as_subjects(table: str, label: str = "NULL::VARCHAR") -> str:
    return f"""SELECT package_id, {OF_OBJECT} AS subject, {table}.name, {table}.class,
                      {table}.class_path, {label} AS label, object, map AS actor_map,
                      false AS is_asset, {IS_ACTOR} AS is_actor"""


def with_assets(session: BaseSession, table: str, assets: str) -> Subjects:
    """Join a table of objects, which has `is_doubtful`, and the assets that meet a condition.

    An external actor is both, and counts as an object that has tags.
    """
    name, of_actor = f"{table}.name", "coalesce(actor_label, split_part(actor, '.', -1))"
    label = f"if(actor ISNULL, {name}, concat_ws('.', {of_actor}, if({IS_ACTOR}, NULL, {name})))"
    found = session.temporary(
        f"""WITH labels AS (
                SELECT package_id, object AS actor, value AS actor_label
                FROM {objects.VALUES} JOIN (FROM object_rows WHERE object = actor)
                USING (package_id, number)
                WHERE path = 'ActorLabel' AND type <> 'unread' AND value <> ''
                  AND package_id IN (SELECT package_id FROM {table} WHERE actor NOTNULL)
            ), records AS (
                SELECT package_id, name AS object, is_main, tag_keys, tag_values FROM asset_rows
                WHERE package_id IN (SELECT package_id FROM {table} WHERE role = 'asset'))
            {_as_subjects(table, label)}, is_doubtful, coalesce(is_main, false) AS is_main,
                   tag_keys, tag_values
            FROM {table} LEFT JOIN labels USING (package_id, actor)
            LEFT JOIN records USING (package_id, object)"""
    )
    others = f"""FROM (FROM {_ASSETS} WHERE {assets})
                 ANTI JOIN (FROM {found} WHERE is_main) USING (package_id, object)"""
    return Subjects("true", f"(FROM {found} UNION ALL BY NAME {others})", table)
