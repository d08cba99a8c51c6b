"""Where a value comes from when no tag gives it: what the subject stores, or else its archetype."""

from collections.abc import Mapping
from functools import cached_property
from typing import Final

from ueindex.classes.defaults import ENGINE_DEFAULT
from ueindex.session import objects
from ueindex.session.base import BaseSession
from ueindex.sql.quoting import is_one_of
from ueindex.values import body_setup, child_actors, old_defaults, unrecognised_names
from ueindex.values.added_components import follow_overrides, without_lost
from ueindex.values.archetypes import HIDDEN, UNREAD, Archetypes, Kind
from ueindex.values.keys import Key
from ueindex.values.renamed_variables import former_holders
from ueindex.values.stored_values import PREFIX, SourceObjects, held, names_in
from ueindex.values.subjects import OF_OBJECT, of_objects
from ueindex.values.unknown import Unknown, number_of

STORED_HERE: Final = "property"
"""This is the source of a value that the subject itself stores."""
_OBJECT: Final = "package_id, number, object, role, class_path"
_KIND: Final = ", ".join(Kind._fields)
_ANSWER: Final = {
    **dict.fromkeys(Kind._fields, "VARCHAR"),
    **dict.fromkeys(("value", "source", "type"), "VARCHAR"),
    **dict.fromkeys(("slot", "unknown"), "INTEGER"),
    **dict.fromkeys(("is_unread", "has_entries", "is_final"), "BOOLEAN"),
}


class Lookup:
    """Looks up some keys, by slot, for a SELECT of subjects. `inner` is `Subjects.objects`."""

    def __init__(
        self, session: BaseSession, subjects: str, inner: str | None, keys: Mapping[int, Key]
    ) -> None:
        self._session, self._keys = session, keys
        self._is_dotted = any("." in key.name for key in keys.values())
        is_blueprint = session.ancestry.is_blueprint_sql
        assets = session.temporary(
            f"""SELECT package_id, subject, name, class_key, is_asset,
                       if(is_asset AND {is_blueprint}, package, '') AS blueprint
                FROM ({subjects})"""
        )
        self._assets = f"(FROM {assets} WHERE is_asset)"
        self.subjects = f"(SELECT *, '' AS owner, '' AS component, '' AS maker FROM {self._assets})"
        """This selects the subjects with the columns of their `Kind`."""
        self._objects = None
        if inner and session.rows(f"FROM {assets} WHERE NOT is_asset LIMIT 1"):
            self._objects = self._with_kinds(inner, assets)
            columns = f"package_id, subject, {_KIND}"
            self.subjects = f"""(SELECT {columns} FROM {self.subjects}
                                 UNION ALL SELECT {columns} FROM {self._objects})"""
        self.kinds = list(
            map(Kind._make, session.rows(f"SELECT DISTINCT {_KIND} FROM {self.subjects}"))
        )
        self.archetypes = Archetypes(session, self.kinds, keys)
        self._read()

    def _with_kinds(self, inner: str, subjects: str) -> str:
        return self._session.temporary(
            f"""WITH chosen AS (
                    SELECT * FROM (SELECT *, {OF_OBJECT} AS subject FROM {inner})
                    JOIN (SELECT subject, class_key FROM {subjects}) USING (subject)
                ), parts AS (
                    SELECT subject, owner, name AS component,
                           if(actor ISNULL, package, '') AS blueprint,
                           CASE WHEN actor NOTNULL THEN coalesce(method, 'native')
                                WHEN starts_with("outer", 'Default__') THEN 'native'
                                ELSE 'simpleconstructionscript' END AS maker
                    FROM (SELECT package_id, number, subject, name, actor, "outer" FROM chosen
                          WHERE role = 'component' OR "outer" = actor)
                    JOIN (SELECT package_id, package FROM package_rows) USING (package_id)
                    LEFT JOIN (SELECT package_id, object AS actor, class_path AS owner
                               FROM object_rows WHERE object = actor) USING (package_id, actor)
                    LEFT JOIN (SELECT package_id, number,
                                      lower(split_part(value, '::', -1)) AS method
                               FROM {objects.VALUES} WHERE path = 'CreationMethod')
                    USING (package_id, number))
                SELECT package_id, number, subject, object, role, class_path, class_key, actor,
                       name, coalesce(blueprint, '') AS blueprint, coalesce(owner, '') AS owner,
                       coalesce(component, '') AS component,
                       coalesce(maker, if(role = 'row', 'table', '')) AS maker
                FROM chosen LEFT JOIN (FROM parts WHERE maker <> 'instance') p USING (subject)"""
        )

    def _read(self) -> None:
        """Read the assets and their parents, or only those whose names show that they count."""
        names = names_in(key.name for key in self._keys.values()) - {""}
        scope = f"SELECT package_id FROM {self._assets}"
        if parents := self.archetypes.parents:
            scope += f" UNION ALL SELECT package_id FROM {parents}"
        session, names = self._session, set() if self._objects else names
        objects.read_assets(session, scope, names)
        if names and parents and session.project:
            users = former_holders(session, f"SELECT package_id FROM {parents}", names)
            if users:
                objects.read_assets(session, f"FROM ({scope}) INTERSECT {users}")
        if parents and (self._is_dotted or any(kind.component for kind in self.kinds)):
            follow_overrides(session, scope)

    @cached_property
    def holders(self) -> list[SourceObjects]:
        """A Blueprint's class defaults come before its own settings."""
        of_assets = f"""
            SELECT {_OBJECT}, subject AS holder, {PREFIX} AS prefix,
                   (role = 'asset')::INTEGER AS rank
            FROM object_rows JOIN (SELECT package_id, subject, name AS asset FROM {self._assets})
            USING (package_id)
            WHERE role IN ('defaults', 'component')
               OR role = 'asset' AND lower(object) IN (lower(asset), '')"""
        if not self._objects:
            return [SourceObjects(of_assets, "value_rows")]
        own = f"SELECT {_OBJECT}, subject AS holder, '' AS prefix, 0 AS rank FROM {self._objects}"
        actors = f"FROM {self._objects} WHERE actor = object"
        if self._is_dotted and self._session.rows(f"{actors} LIMIT 1"):
            # An actor's components answer for `Component.Property`.
            inside = self._inside(f"SELECT package_id {actors}")
            own += f""" UNION ALL SELECT {_OBJECT}, subject, name || '.', 0
                FROM ({inside}) JOIN (SELECT package_id, object AS "outer", subject {actors})
                USING (package_id, "outer")"""
        holders = [SourceObjects(of_assets, "value_rows"), SourceObjects(own, objects.VALUES)]
        return [*holders, *child_actors.templates(self._session, self._objects, self._templates_of)]

    def _inside(self, packages: str) -> str:
        """Select the objects of these packages, but no lost component that a key names."""
        every = objects.read(self._session, packages=packages)
        heads = {key.head.lower() for key in self._keys.values()}
        is_named = "true" if "" in heads else is_one_of("lower(name)", heads)
        named = self._session.temporary(f"FROM ({every}) WHERE {is_named}")
        kept = without_lost(self._session, named)
        return f"FROM ({every}) WHERE NOT ({is_named}) UNION ALL FROM {kept}"

    def _templates_of(self, components: str) -> str:
        """Return a SELECT of the `subject` and the child actor's template of some `object_rows`."""
        keys = {0: Key.stored("ChildActorTemplate")}
        return Lookup(self._session, of_objects(components).select(), components, keys).found()

    def found(self) -> str:
        """Return a SELECT of each `subject` and `slot`, with the parts of `value_table.FOUND`."""
        session, keys = self._session, self._keys
        own = held(session, keys, self.holders)
        query = f"SELECT DISTINCT slot FROM {own} WHERE type = 'entries'"
        with_entries = {slot for (slot,) in session.rows(query)} if own else set()
        answers, has_engines = [], False
        for kind in self.kinds:
            for slot, key in keys.items():
                final = self.archetypes.over_stored(kind, slot)
                value, source, type_, why = final or self.archetypes.of(kind, slot)
                has_engines |= source == ENGINE_DEFAULT
                has_entries = slot in with_entries and self.archetypes.has_entries(kind, slot)
                if source or has_entries or key.is_named:
                    number = why and number_of(session, why)
                    is_unread = bool(why and why.cause == "unread")
                    flags = is_unread, has_entries, bool(final)
                    answers.append((*kind, value, source, type_, slot, number, *flags))
        inherited = f"""SELECT subject, a.* EXCLUDE ({_KIND}) FROM {self.subjects}
                        JOIN {session.load(_ANSWER, answers)} a USING ({_KIND})"""
        if own and any(is_final for *_, is_final in answers):
            own = f"""(FROM {own} o ANTI JOIN (FROM ({inherited}) WHERE is_final) i
                       ON subject = holder AND i.slot = o.slot)"""
        found = self._stored_first(own, inherited) if own else inherited
        if has_engines:
            if old := old_defaults.held(session, keys, self.holders):
                found = old_defaults.applied(found, old)
            found = unrecognised_names.guarded(session, keys, self.holders, found)
        return body_setup.completed(session, self._assets, keys, found)

    def _stored_first(self, own: str, inherited: str) -> str:
        unread = {
            n: number_of(self._session, Unknown("unread", k.name)) for n, k in self._keys.items()
        }
        # A set or a map that builds on another does not tell its whole length.
        is_hidden = """o.value ISNULL OR o.type = 'entries'
                       AND (additions > (o.value <> '0')::INTEGER OR has_entries IS true)"""
        source = f"coalesce('{UNREAD}' || problem, '{HIDDEN}')"
        number = f"{list(unread.values())}[list_position({list(unread)}, slot)]"
        return f"""
            SELECT subject, slot, if(is_hidden, NULL, value) AS value,
                   if(is_hidden, {source}, '{STORED_HERE}') AS source,
                   if(is_hidden, NULL, type) AS type,
                   if(is_hidden, {number}, NULL) AS unknown,
                   is_hidden AS is_unread
            FROM (SELECT holder AS subject, o.*, {is_hidden} AS is_hidden FROM {own} o
                  LEFT JOIN (FROM ({inherited}) WHERE has_entries) i
                  ON subject = holder AND i.slot = o.slot)
            UNION ALL BY NAME
            FROM ({inherited}) i ANTI JOIN {own} o ON subject = holder AND i.slot = o.slot"""
