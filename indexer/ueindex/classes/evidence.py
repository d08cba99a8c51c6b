"""What the packages themselves prove of a class whose ancestry nothing states."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Final, NamedTuple

from ueindex.classes.names import ACTOR, CLASS_KEY, is_generated, short_name, stated, tag
from ueindex.sql.quoting import literal

_PARENT_BY_KIND: Final = {
    "WidgetBlueprint": "UserWidget",
    "EditorUtilityWidgetBlueprint": "UserWidget",
    "AnimBlueprint": "AnimInstance",
    "GameplayAbilityBlueprint": "GameplayAbility",
    "BPTYPE_LevelScript": "LevelScriptActor",
}
_ALWAYS_TAGGED: Final = {
    "AnimationAsset": {"Skeleton"},
    "Blueprint": {"ParentClass"},
    "DataTable": {"RowStructure"},
    "Material": {"BlendMode"},
    "MaterialInstance": {"Parent"},
    "SkeletalMesh": {"Triangles"},
    "SoundCue": {"Duration"},
    "SoundWave": {"Duration"},
    "StaticMesh": {"Triangles"},
    "Texture": {"Dimensions", "SRGB"},
    "Texture2D": {"Dimensions"},
}
"""Every asset of these classes has one of those tags."""
_NO_ASSETS: Final = (ACTOR, "ActorComponent")
"""These live only inside a level or a Blueprint."""
_PLAIN_CLASS: Final = r"^(/Script/Engine\.)?BlueprintGeneratedClass'"
_WITH_OWN_CLASS: Final = ("AnimBlueprint", "WidgetBlueprint")
"""These Blueprints never generate a plain class."""
_LOOKED_INTO: Final = 8


class Evidence(NamedTuple):
    class_path: str
    ancestor: str | None = None
    excluded: Sequence[str] = ()
    """The class does not derive from these."""
    native: str | None = None
    """For a Blueprint's class, its nearest C++ class."""


class Packages(NamedTuple):
    """How to ask the project's packages."""

    rows: Callable[[str], list[Any]]
    """This runs SQL on the header tables."""
    having_components: Callable[[Sequence[int]], set[int] | None]
    """This keeps the Blueprints that have a component tree. None means it cannot tell."""
    object_classes: Callable[[], list[str]]
    """The short names of the classes of all objects, inner ones too."""


def from_instances(packages: Packages, classes: Iterable[str]) -> Iterator[Evidence]:
    """Yield what the headers of these classes' assets and placed actors prove."""
    names = ", ".join(sorted({literal(short_name(key)) for key in classes}))
    telling = ", ".join(map(literal, sorted(set[str]().union(*_ALWAYS_TAGGED.values()))))
    query = f"""
        SELECT {CLASS_KEY}, min({tag("ActorMetaDataClass")}), min({tag("NativeClass")}),
               bool_or(is_main AND contains(lower(package), '/__externalactors__/')),
               bool_and(is_main AND NOT contains(lower(package), '/__external')),
               bool_or(list_has_all(tag_keys, ['GeneratedClass', 'ParentClass'])),
               bool_and(regexp_matches({tag("GeneratedClass")}, {literal(_PLAIN_CLASS)}) IS true),
               bool_and(len(tag_keys) > 0),
               list_distinct(flatten(list(DISTINCT list_intersect(tag_keys, [{telling}]))))
        FROM asset_rows JOIN package_rows USING (package_id)
        WHERE class IN ({names}) GROUP BY 1 ORDER BY 1"""
    for row in packages.rows(query) if names else ():
        path, of_actor, of_data, is_placed, is_asset, *of_tags = row
        generates_class, is_plain, has_tags, keys = of_tags
        native = stated(of_actor or of_data)
        native = native if native and is_generated(path) and not is_generated(native) else None
        if generates_class and not is_generated(path):
            yield Evidence(path, "Blueprint", _WITH_OWN_CLASS if is_plain else ())
        elif of_actor or is_placed:
            yield Evidence(path, ACTOR, native=native)
        elif of_data:
            yield Evidence(path, "DataAsset", native=native)
        elif is_asset:
            lacking = [
                name for name, own in _ALWAYS_TAGGED.items() if has_tags and own.isdisjoint(keys)
            ]
            yield Evidence(path, excluded=(*_NO_ASSETS, *lacking))


def from_blueprints(packages: Packages, is_in_doubt: Callable[[str], bool]) -> Iterator[Evidence]:
    """Yield what Blueprints prove of their parents. Only a doubt has packages opened."""
    kinds = ", ".join(map(literal, _PARENT_BY_KIND))
    rows = packages.rows(
        f"""SELECT parent, min(native), min(kind), bool_or(TRY_CAST(components AS INTEGER) > 0),
                   bool_and(components IS NOT NULL AND type = 'BPTYPE_Normal'),
                   list(package_id ORDER BY package)[:{_LOOKED_INTO}]
            FROM (SELECT package_id, {tag("ParentClass")} AS parent,
                         {tag("NativeParentClass")} AS native, {tag("BlueprintType")} AS type,
                         {tag("BlueprintComponents")} AS components,
                         CASE WHEN class IN ({kinds}) THEN class
                              WHEN type IN ({kinds}) THEN type END AS kind
                  FROM asset_rows
                  WHERE is_main AND (contains(class, 'Blueprint') OR class = 'World'))
            JOIN package_rows USING (package_id) WHERE parent IS NOT NULL GROUP BY 1 ORDER BY 1"""
    )
    undecided = []
    for reference, native, kind, adds_components, are_ordinary, ids in rows:
        if parent := stated(reference):
            ancestor = _PARENT_BY_KIND.get(kind, ACTOR if adds_components else None)
            yield Evidence(
                parent, ancestor, native=stated(native) if is_generated(parent) else None
            )
            if not ancestor and is_in_doubt(parent):
                undecided.append((parent, are_ordinary, ids))
    every_id = [each for _, _, ids in undecided for each in ids]
    if not undecided or (trees := packages.having_components(every_id)) is None:
        return
    for parent, are_ordinary, ids in undecided:
        if not trees.isdisjoint(ids):
            yield Evidence(parent, ACTOR)
        elif are_ordinary:  # the editor gives one to each Blueprint of an actor, even an empty one
            yield Evidence(parent, excluded=(ACTOR,))
