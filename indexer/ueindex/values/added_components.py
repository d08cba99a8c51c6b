"""The components that an actor or a Blueprint has once it is loaded.

Its class may have gained, lost or replaced one since its file was saved.
"""

from collections import defaultdict
from collections.abc import Callable, Collection
from functools import partial
from typing import Final

from ueindex.classes import engine
from ueindex.classes.lineage import Lineage, Nearest
from ueindex.classes.names import is_generated, short_name
from ueindex.scan.details import OBJECT_CLASSES
from ueindex.session import objects
from ueindex.session.base import BaseSession
from ueindex.session.replacing import rename_components
from ueindex.values.class_defaults import known_defaults
from ueindex.values.parents import package_key, parents_in

_UNSTORED: Final = 1 << 24
"""No export has a number from here on."""
_OWNED: Final = {
    **dict.fromkeys(("owner", "name", "class", "class_path"), "VARCHAR"),
    "is_doubtful": "BOOLEAN",
}

Components = dict[str, tuple[str, str]]
"""It maps each lower-case name to the component's name and class."""
Rows = list[tuple[str, str, str, bool]]
"""Each row has the columns of `_OWNED` that follow the owner."""
IsWanted = Callable[[str], bool | None]


def as_loaded(session: BaseSession, stored: str, packages: str, is_wanted: IsWanted) -> str:
    """Add the gained components to a SELECT of stored ones, and drop those that are lost.

    `is_wanted` says which classes of component it has, of the packages whose ids are selected.
    """
    placed = _placed_classes(session, packages)
    today = _Classes(session, [path for paths in placed.values() for path in paths])
    kept = session.temporary(stored)
    if placed:
        kept = _without_lost(session, kept, today)
    gained = (
        _gained_by_actors(session, placed, packages, partial(_wanted, today.components, is_wanted)),
        _gained_by_blueprints(session, kept, packages, partial(_wanted, today.native, is_wanted)),
    )
    number = f"{_UNSTORED} + row_number() OVER (PARTITION BY package_id ORDER BY number, name)"
    added = (
        f"""SELECT * REPLACE (({number})::INTEGER AS number) FROM ({rows}) gained
            ANTI JOIN {kept} kept ON kept.package_id = gained.package_id
             AND kept."outer" = gained."outer" AND lower(kept.name) = lower(gained.name)"""
        for rows in gained
        if rows
    )
    return " UNION ALL BY NAME ".join([f"FROM {kept}", *added])


def without_lost(session: BaseSession, stored: str) -> str:
    """Drop the components that are lost from a table of the objects in placed actors."""
    query = f"SELECT DISTINCT owner FROM ({_in_blueprint_actors(stored)})"
    owners = [path for (path,) in session.rows(query)]
    return _without_lost(session, stored, _Classes(session, owners)) if owners else stored


def follow_overrides(session: BaseSession, packages: str) -> bool:
    """Rename or drop these Blueprints' overrides of components that a parent renamed or removed.

    Their components must have been read. The result is true if `object_rows` has changed.
    """
    done, ancestry = session.cached(_followed), session.ancestry
    query = f"""SELECT package_id, lower(package) FROM package_rows WHERE package_id IN (
                    SELECT package_id FROM object_rows WHERE {objects.within(packages)}
                    AND role = 'component' AND actor ISNULL AND ends_with("outer", '_C')
                    AND NOT starts_with("outer", 'Default__'))"""
    parents = {
        package_id: own.parent
        for package_id, package in session.rows(query)
        if package_id not in done
        and (own := ancestry.blueprints.get(package))
        and own.parent
        and is_generated(own.parent)
    }
    if not parents or not session.has(OBJECT_CLASSES.table):
        return False
    done.update(parents)
    children = session.load({"package_id": "INTEGER"}, zip(parents))
    if not (overrides := _overrides(session, f"FROM {children}")):
        return False
    today = _Classes(session, {parents[package_id] for package_id, *_ in overrides})
    names = [
        (package_id, number, new)
        for package_id, number, name, guid in overrides
        if (new := today.name_of(parents[package_id], name, guid)) != name
    ]
    rename_components(session, names)
    return bool(names)


def _followed(session: BaseSession) -> set[int]:
    return set()


def _overrides(session: BaseSession, blueprints: str) -> list[tuple[int, int, str, str | None]]:
    """Return the `package_id`, `number` and `name` of each, and the GUID of its variable."""
    handlers = objects.read_named(session, ["InheritableComponentHandler"], blueprints)
    records = session.temporary(
        f"""SELECT package_id, min(value) FILTER (ends_with(path, 'VariableName')) AS name,
                   min(value) FILTER (ends_with(path, 'Guid')) AS guid
            FROM {objects.VALUES} SEMI JOIN ({handlers}) USING (package_id, number)
            WHERE path LIKE 'Records[%].ComponentKey.%' AND type <> 'unread'
            GROUP BY package_id, number, split_part(path, '.', 1)"""
    )
    if not session.rows(f"FROM {records} LIMIT 1"):
        return []
    objects.read_assets(session, f"SELECT package_id FROM {records}")
    return session.rows(
        f"""SELECT package_id, number, name, guid FROM object_rows
            JOIN {records} USING (package_id, name)
            WHERE role = 'component' AND NOT starts_with("outer", 'Default__')"""
    )


def _wanted(components: Callable[[str], Components], is_wanted: IsWanted, path: str) -> Rows:
    return [
        (name, short_name(class_path), class_path, verdict is None)
        for name, class_path in components(path).values()
        if (verdict := is_wanted(class_path)) is not False
    ]


def _gained_by_actors(
    session: BaseSession, placed: dict[str, list[str]], packages: str, wanted: Callable[[str], Rows]
) -> str | None:
    """Return a SELECT of the wanted components that each placed actor's class has."""
    if not (owners := [name for name, paths in placed.items() if any(map(wanted, paths))]):
        return None
    actors = session.temporary(
        f"FROM ({objects.read_named(session, owners, packages)}) WHERE object = actor"
    )
    paths = session.rows(f"SELECT DISTINCT class_path FROM {actors}")
    table = session.load(_OWNED, [(path, *row) for (path,) in paths for row in wanted(path)])
    return f"""
        SELECT package_id, number, c.* EXCLUDE (owner), a.object AS "outer", actor, map,
               'inner' AS role, a.object || '.' || c.name AS object,
               object_path || '.' || c.name AS object_path
        FROM {actors} a JOIN {table} c ON a.class_path = owner"""


def _gained_by_blueprints(
    session: BaseSession, kept: str, packages: str, wanted: Callable[[str], Rows]
) -> str | None:
    """Return a SELECT of the wanted components that C++ gives a Blueprint, and its file lacks."""
    blueprints = session.ancestry.blueprints if session.declarations.code().classes else {}
    made = [(package, *row) for package, each in blueprints.items() for row in wanted(each.path)]
    if not made:
        return None
    lacking = session.temporary(
        f"""SELECT package_id, c.* EXCLUDE (owner)
            FROM package_rows JOIN {session.load(_OWNED, made)} c ON lower(package) = owner
            WHERE {objects.within(packages)} AND (package_id, lower(c.name)) NOT IN (
                SELECT (package_id, lower(name)) FROM {kept} WHERE role = 'component')"""
    )
    objects.read_assets(session, f"SELECT package_id FROM {lacking}")
    return f"""
        SELECT c.*, number, d.name AS "outer", 'component' AS role, c.name AS object,
               object_path || ':' || c.name AS object_path
        FROM {lacking} c JOIN object_rows d USING (package_id) WHERE role = 'defaults'"""


def _placed_classes(session: BaseSession, packages: str) -> dict[str, list[str]]:
    """Return the project's own classes that these maps use, by their stored names."""
    maps = f"""SELECT package_id FROM package_rows WHERE {objects.within(packages)}
               AND (map NOTNULL OR ends_with(lower(file), '.umap'))"""
    session.fill(OBJECT_CLASSES, maps)
    query = f"SELECT DISTINCT class FROM object_class_rows WHERE {objects.within(maps)}"
    names = [name for (name,) in session.rows(query) if not engine.find_class(name)]
    return {name: objects.meanings(session, name) for name in sorted(names)}


class _Classes:
    """The components that some classes have today."""

    def __init__(self, session: BaseSession, classes: Collection[str]) -> None:
        self._session, self._found = session, dict[Lineage, Components]()
        self._added = defaultdict[str, Components](dict)
        self._guids = defaultdict[str, dict[str, str | None]](dict)
        """This has the GUID of each component that a Blueprint adds, by its name."""
        self._listed: set[str] = set()
        """All the components of these Blueprints, named in lower case, could be read."""
        if blueprints := parents_in(session, map(session.ancestry.lineage, classes)):
            self._read(f"SELECT package_id FROM {blueprints}")
        self._lacks_list = Nearest(
            lambda each: (each is not each.native and package_key(each) not in self._listed) or None
        )

    def _read(self, blueprints: str) -> None:
        session = self._session
        objects.read_assets(session, blueprints)
        # A Blueprint may still hold its changes to a component that its parent has lost.
        nodes = objects.read_named(session, ["SCS_Node"], blueprints)
        names = session.temporary(
            f"""SELECT package_id,
                       bool_or(type = 'unread') FILTER (path <> 'VariableGuid') AS is_unread,
                       min(lower(value)) FILTER (ends_with(path, 'Name')) AS name,
                       min(value) FILTER (path = 'VariableGuid' AND type <> 'unread') AS guid
                FROM {objects.VALUES} SEMI JOIN ({nodes}) USING (package_id, number)
                WHERE path IN ('', 'InternalVariableName', 'VariableName', 'VariableGuid')
                GROUP BY package_id, number"""
        )
        for package, name, class_path, guid in session.rows(
            f"""SELECT lower(package), o.name, class_path, guid
                FROM object_rows o JOIN package_rows USING (package_id)
                JOIN {names} n ON n.package_id = o.package_id AND n.name = lower(o.name)
                WHERE role = 'component' AND class_path NOTNULL"""
        ):
            self._added[package][name.lower()] = name, class_path
            self._guids[package][name] = guid
        listed = f"""SELECT lower(package) FROM package_rows WHERE package_id IN (
                         {blueprints} EXCEPT SELECT package_id FROM {names} WHERE is_unread
                         EXCEPT SELECT package_id FROM object_rows
                                WHERE class_path ISNULL AND role IN ('asset', 'component'))"""
        self._listed = {package for (package,) in session.rows(listed)}

    def components(self, path: str) -> Components:
        return self._of_lineage(self._session.ancestry.lineage(path))

    def _of_lineage(self, lineage: Lineage) -> Components:
        ancestry, below = self._session.ancestry, []
        while lineage not in self._found and lineage.above and lineage is not lineage.native:
            below.append(lineage)
            lineage = lineage.above
        if lineage not in self._found:
            made = known_defaults(self._session).components(ancestry.named(lineage.name))
            self._found[lineage] = {name.lower(): (name, of) for name, of in made.items()}
        components = self._found[lineage]
        for each in reversed(below):
            own = self._added.get(package_key(each))
            components = self._found[each] = components | own if own else components
        return components

    def native(self, path: str) -> Components:
        """Return only the components that the project's C++ makes."""
        return self._of_lineage(self._session.ancestry.lineage(path).native)

    def name_of(self, path: str, name: str, guid: str | None) -> str | None:
        """Return today's name of a component that a Blueprint class had. None if it is gone."""
        lineage = self._session.ancestry.lineage(path)
        added = [pair for each in lineage for pair in self._guids[package_key(each)].items()]
        # A duplicated Blueprint keeps the GUIDs of its original, so one may come twice.
        same = [new for new, own in added if guid and own == guid]
        named = (
            new
            for new, own in added
            if new.lower() == name.lower() and not (guid and own and own != guid)
        )
        is_unsure = lineage.lacks_blueprint or self._lacks_list(lineage)
        return next(iter([*named, *same]), name if is_unsure else None)

    def lacks(self, path: str, component: str, class_path: str) -> bool:
        """Tell whether a class is certain to have no component of this name and class."""
        lineage_of = self._session.ancestry.lineage
        lineage = lineage_of(path)
        if lineage is lineage.native or lineage.lacks_blueprint or self._lacks_list(lineage):
            return False
        if not (found := self.components(path).get(component)):
            return True
        saved, current = lineage_of(class_path), lineage_of(found[1])
        return saved.is_resolved and current.is_resolved and saved.name != current.name


def _in_blueprint_actors(stored: str) -> str:
    return f"""
        SELECT package_id, number, owner, lower(name) AS component, class_path FROM {stored}
        JOIN (SELECT package_id, object AS "outer", class_path AS owner FROM object_rows
              WHERE object = actor AND ends_with(class, '_C')) USING (package_id, "outer")"""


def _without_lost(session: BaseSession, stored: str, today: _Classes) -> str:
    """Leave out the components that a Blueprint added, and has since removed or replaced."""
    placed = session.temporary(_in_blueprint_actors(stored))
    columns = ("owner", "component", "class_path")
    saved = session.rows(f"SELECT DISTINCT {', '.join(columns)} FROM {placed}")
    if not (gone := [each for each in saved if today.lacks(*each)]):
        return stored
    table = session.load(dict.fromkeys(columns, "VARCHAR"), gone)
    return session.temporary(
        f"""FROM {stored} ANTI JOIN (
                FROM {placed} SEMI JOIN {table} USING (owner, component, class_path)
                SEMI JOIN (
                    FROM {objects.VALUES}
                    WHERE path = 'CreationMethod' AND ends_with(value, 'SimpleConstructionScript')
                ) USING (package_id, number)
            ) USING (package_id, number)"""
    )
