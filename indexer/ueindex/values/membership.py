"""What belongs to a class. Whether that takes in inner objects follows from the class alone."""

from collections.abc import Collection, Mapping
from functools import cached_property, partial
from typing import Final

from ueindex.classes import engine
from ueindex.classes.known import known_tags
from ueindex.classes.names import ACTOR, CLASS_KEY, IS_COMPANION, ROOT, short_name
from ueindex.errors import QueryError
from ueindex.scan.details import OBJECT_CLASSES
from ueindex.session import objects
from ueindex.session.base import BaseSession
from ueindex.sql.quoting import is_one_of, literal
from ueindex.values import unknown
from ueindex.values.added_components import as_loaded, follow_overrides
from ueindex.values.subjects import IS_ACTOR, Subjects, with_assets

COMPONENT: Final = "ActorComponent"
_GRAPH_NODE: Final = "EdGraphNode"
_HOMES: Final = {
    ACTOR: (),
    COMPONENT: (),
    _GRAPH_NODE: (),
    "NiagaraEmitter": ("NiagaraSystem",),
    "AnimNotify": ("AnimationAsset",),
    "AnimNotifyState": ("AnimationAsset",),
    "BTNode": ("BehaviorTree",),
    "GameFeatureAction": ("DataAsset",),
    "InputModifier": ("DataAsset",),
    "InputTrigger": ("DataAsset",),
    "MaterialExpression": ("Material", "MaterialFunctionInterface"),
    "Visual": ("WidgetBlueprint",),
}
"""Objects of these classes mostly lie inside packages, in the kinds of asset that follow."""
_ASSETS: Final = (
    *("BehaviorTree", "BlueprintCore", "CurveTable", "DataAsset", "Field", "Font", "FontFace"),
    *("LevelSequence", "MapBuildDataRegistry", "MaterialFunctionInterface", "MetaSoundPatch"),
    *("MaterialParameterCollection", "ObjectRedirector", "PhysicalMaterial", "SoundAttenuation"),
    *("SoundClass", "SoundConcurrency", "SoundMix", "SoundSubmixBase", "StringTable"),
)
"""The engine's classes of assets, beside those that have well-known tags."""
_NOTIFIES: Final = {"Notify": "AnimNotify", "NotifyStateClass": "AnimNotifyState"}
"""These members of an animation's `Notifies` hold objects of those classes."""
_MAY_BE_COMPONENT: Final = """(role = 'component' OR coalesce("outer" = actor, false))"""
_IS_COMPILED_COPY: Final = """(role = 'inner' AND regexp_matches(object, '^[^:]*_C:')
    AND NOT starts_with(object, 'Default__') AND contains(object, ':WidgetTree'))"""


def of_classes(keys: Collection[str]) -> str:
    """Return a condition on assets, whose first half DuckDB can apply before it reads tags."""
    names = sorted(set(map(short_name, keys)))
    return f"{is_one_of('class', names)} AND {is_one_of(CLASS_KEY, keys)}"


def derives(session: BaseSession, class_name: str, ancestor: str) -> bool | None:
    """This is `Ancestry.is_a`, but it also takes the short name of a Blueprint's class."""
    return session.ancestry.is_a(objects.meanings(session, class_name)[0], ancestor)


class Members:
    """The subjects of one class, with or without those of its subclasses."""

    def __init__(
        self,
        session: BaseSession,
        class_name: str,
        *,
        subclasses: bool = True,
        asset_classes: list[str] | None = None,
    ) -> None:
        """Giving the `asset_classes` that are within it saves looking for them."""
        self._session, self.class_name = session, class_name
        self._has_subclasses, self._asset_classes = subclasses, asset_classes
        self._found: dict[str, Subjects] = {}

    @cached_property
    def inner_kind(self) -> str | None:
        """Return the ancestor whose objects mostly lie inside packages, as actors do."""
        session, name = self._session, self.class_name
        return next(
            (kind for kind in _HOMES if name != ROOT and derives(session, name, kind)), None
        )

    @cached_property
    def _is_kind_of_asset(self) -> bool:
        session, name = self._session, self.class_name
        bases = {*_ASSETS, *(each for tag in known_tags() for each in tag.classes)} - {ROOT}
        return not self.inner_kind and any(
            derives(session, name, base) or name in engine.lineage(base) for base in bases
        )

    @cached_property
    def may_be_inner(self) -> bool:
        """The engine's classes of assets are never inner, so their tags need only headers."""
        name = self.class_name
        return name != ROOT and not (engine.find_class(name) and self._is_kind_of_asset)

    @property
    def reads_objects(self) -> bool:
        session = self._session
        return self.may_be_inner and session.uses_properties and session.has(OBJECT_CLASSES.table)

    def require_held(self) -> None:
        """An export or a registry that lacks such objects would just give too few rows."""
        session, name = self._session, self.class_name
        if session.project or not self.may_be_inner:
            return
        if self.inner_kind:
            session.require_held("objects")
        if self.inner_kind == _GRAPH_NODE:
            raise QueryError(f"This export holds no graph nodes, such as {name}. Ask the project.")
        if not self.reads_objects:
            session.notice(
                f"This {'registry' if 'objects' in session.lacking else 'export'} holds no objects "
                f"inside packages, so {name} has only those that are assets."
            )

    @cached_property
    def assets(self) -> str:
        """Return a condition on `asset_rows`."""
        ancestry, name = self._session.ancestry, self.class_name
        if not self._has_subclasses:
            return of_classes([key for key in ancestry.asset_classes if short_name(key) == name])
        if name == ROOT:
            return f"NOT {IS_COMPANION}"
        given = self._asset_classes
        within = of_classes(ancestry.classes_within(name)[0] if given is None else given)
        return within if ancestry.is_a(name, "Class") else f"{within} AND NOT {IS_COMPANION}"

    def certain(self, packages: str | None = None) -> Subjects:
        """Return the subjects that are sure to belong, within the `packages` if given."""
        if not self.reads_objects:
            return Subjects(self.assets).within(packages)
        return self._with_objects(packages).where("NOT is_doubtful")

    def doubtful(self, packages: str | None = None) -> str | None:
        """Select the subjects that may belong, each with the number of its `doubt`."""
        session = self._session
        if not self._has_subclasses:
            return None
        classes, parts = session.ancestry.classes_within(self.class_name)[1], []
        if self.reads_objects:
            parts.append(self._with_objects(packages).where("is_doubtful").select())
        # Whatever lies in a map is read as an object.
        if classes and not (self.reads_objects and self.inner_kind in (ACTOR, COMPONENT)):
            assets = f"{of_classes(classes)} AND NOT {IS_COMPANION}"
            found = Subjects(rows=f"(FROM {Subjects().rows} WHERE {assets})").within(packages)
            parts.append(found.where("map ISNULL" if parts else "true").select())
        if not parts:
            return None
        rows = session.temporary(" UNION ALL BY NAME ".join(parts))
        doubt = doubt_about_class(session, rows)
        return doubt and f"SELECT *, {doubt} AS doubt FROM {rows}"

    def is_empty(self) -> bool:
        return not (self.doubtful() or self._session.rows(f"{self.certain().select()} LIMIT 1"))

    def _with_objects(self, packages: str | None) -> Subjects:
        scope = packages or objects.EVERY_PACKAGE
        if scope not in self._found:
            table = self._session.temporary(self.objects(scope))
            found = with_assets(self._session, table, self.assets).within(packages)
            self._found[scope] = found
        return self._found[scope]

    def objects(self, packages: str = objects.EVERY_PACKAGE, *, may_doubt: bool = True) -> str:
        """Return a SELECT of the `object_rows` that belong, or may and so have `is_doubtful`.

        Actors count only if they are live, and components if theirs is, or if a Blueprint has them.
        """
        session, name = self._session, self.class_name
        packages = self._homes(packages) if self.inner_kind in (ACTOR, COMPONENT) else packages
        # An object inside a package is hardly a kind of asset, unless its class is known to be.
        may_doubt &= self._has_subclasses and not self._is_kind_of_asset
        may_doubt |= name == ACTOR  # where its objects lie will tell
        read = partial(
            objects.read_classes,
            session,
            [name],
            packages,
            doubtful_in=self._homes(packages) if may_doubt else None,
            in_graphs=self.inner_kind not in (ACTOR, COMPONENT),
        )
        found, verdicts = read()
        if self.inner_kind == COMPONENT and follow_overrides(session, f"SELECT package_id {found}"):
            found, verdicts = read()
        if self.inner_kind in _NOTIFIES.values() and None in verdicts.values():
            verdicts |= self._by_notifies(found, verdicts)
        if not self._has_subclasses:
            verdicts = {path: short_name(path) == name for path in verdicts}
        certain = is_one_of("class_path", [path for path in verdicts if verdicts[path]])
        if name == ACTOR and self._has_subclasses:  # whatever is placed in a map is an actor
            certain += f" OR {IS_ACTOR}"
        possible = is_one_of("class_path", [path for path in verdicts if verdicts[path] is None])
        rows = f"""FROM (SELECT *, NOT ({certain}) AS is_doubtful FROM ({found}))
                   WHERE object = '' OR (NOT is_doubtful OR {possible})
                     AND ({self._place(found, verdicts)}) AND (role <> 'asset' OR {IS_ACTOR})"""
        rows = f"SELECT * REPLACE (coalesce(is_doubtful, true) AS is_doubtful) FROM ({rows})"
        if self.inner_kind != COMPONENT:
            return rows
        return as_loaded(session, rows, packages, self._holds)

    def _by_notifies(self, found: str, verdicts: Mapping[str, bool | None]) -> dict[str, bool]:
        """Settle the classes of unknown ancestry whose objects an animation has as its notifies."""
        session, unsure = self._session, [path for path in verdicts if verdicts[path] is None]
        rows = f"{found} WHERE {is_one_of('class_path', unsure)}"
        objects.read_assets(session, f"SELECT package_id {rows}")
        held = session.rows(
            f"""SELECT DISTINCT class_path, split_part(path, '.', 2) FROM ({rows}) o
                JOIN value_rows v ON v.package_id = o.package_id AND value = object_path
                WHERE path LIKE 'Notifies[%'"""
        )
        kinds = {path: _NOTIFIES[member] for path, member in held if member in _NOTIFIES}
        proved = {
            path: kind == self.class_name
            for path, kind in kinds.items()
            if kind == self.class_name or kind != self.inner_kind
        }
        session.ancestry.settle(self.class_name, proved)
        return proved

    def _holds(self, class_path: str) -> bool | None:
        if self._has_subclasses:
            return self._session.ancestry.is_a(class_path, self.class_name)
        return short_name(class_path) == self.class_name

    def _homes(self, packages: str) -> str:
        """Select those of the packages that such objects can lie in."""
        session, kind = self._session, self.inner_kind
        places = ["map NOTNULL", "ends_with(lower(file), '.umap')"]
        in_assets = "package_id IN (SELECT package_id FROM asset_rows WHERE {})".format
        if kind == ACTOR:
            places.append("contains(lower(package), '/__externalactors__/')")
        elif kind == COMPONENT:
            places.append(in_assets(session.ancestry.is_blueprint_sql))
        elif kind and _HOMES[kind]:
            within = map(session.ancestry.classes_within, _HOMES[kind])
            places = [in_assets(of_classes([key for a, b in within for key in (*a, *b)]))]
        else:
            return packages
        return f"""SELECT package_id FROM package_rows
                   WHERE {objects.within(packages)} AND ({" OR ".join(places)})"""

    def _place(self, found: str, paths: Collection[str]) -> str:
        """Return a condition on where one of its objects lies."""
        session, name = self._session, self.class_name
        if self.inner_kind == COMPONENT:
            return f"{_MAY_BE_COMPONENT} OR actor <> object AND NOT is_doubtful"
        if (is_actor := derives(session, name, ACTOR)) is None:
            # Where its ancestry does not say, its objects may: a placed one, or one in an actor.
            own = is_one_of("class_path", [p for p in paths if session.ancestry.is_a(p, name)])
            ((is_actor,),) = session.rows(
                f"""SELECT bool_or({IS_ACTOR}) FROM ({found})
                    WHERE {own} AND actor IN (object, "outer")"""
            )
        if is_actor:
            return IS_ACTOR
        is_node = "is_graph_node" if self.inner_kind == _GRAPH_NODE else "NOT is_graph_node"
        return f"""({is_actor is None} OR NOT {IS_ACTOR}) AND role <> 'defaults'
                   AND NOT {_IS_COMPILED_COPY} AND (NOT is_doubtful OR {is_node})"""


def doubt_about_class(session: BaseSession, rows: str) -> str | None:
    """Return SQL for the number of what is unknown of a subject's class. None without `rows`."""
    cases = []
    for (path,) in session.rows(f"SELECT DISTINCT class_key FROM {rows} ORDER BY 1"):
        if path:
            why = unknown.ancestry_of(session, path, short_name(path))
        else:  # it stands for the objects of a package that cannot be listed
            why = unknown.Unknown("unread", "list of objects", remedy=unknown.RESTORE)
        cases.append(f"WHEN {literal(path or '')} THEN {unknown.number_of(session, why)}")
    return f"CASE coalesce(class_key, '') {' '.join(cases)} END" if cases else None
