"""Which objects are live placed actors, however their map stores them."""

from collections.abc import Iterable
from typing import Final

from ueparse.properties.native_data import live_actors
from ueparse.properties.outline import Outline
from ueparse.properties.reader import Reader
from ueparse.properties.values import BAD_OBJECT

_NOT_ACTORS: Final = frozenset(
    (
        *("actorfolder", "objectredirector", "levelscriptblueprint", "levelactorcontainer"),
        *("model", "modelcomponent", "polys", "mapbuilddataregistry"),
    )
)
"""What else a level is the outer of, with the builders of brushes."""
LEVEL: Final = "/Script/Engine.Level"


def placed_actors(outline: Outline, r: Reader, levels: Iterable[int]) -> dict[int, str]:
    """Each live actor, with the package of its map. `levels` are the exports of that class."""
    found: dict[int, str] = {}
    if "__externalobjects__" not in outline.own_package.lower():
        for index in outline.roots:
            level = outline.outers[index]
            path = level and outline.path(level)
            if path and r.package.class_name(level) == "Level" and _may_be_actor(outline, index):
                found[index] = path.partition(".")[0]
    for level in levels:
        if level in outline.children:
            found |= dict.fromkeys(_actors(outline, r, level), outline.own_package)
    return found


def _actors(outline: Outline, r: Reader, level: int) -> list[int]:
    try:
        return live_actors(r, outline.package.export(level))
    except BAD_OBJECT:  # the level's own row says so, and no actor may go unseen for it
        return [index for index in outline.children[level] if _may_be_actor(outline, index)]


def _may_be_actor(outline: Outline, index: int) -> bool:
    name, path = outline.class_of(index)
    is_brush_builder = path.startswith("/Script/UnrealEd.") and name.endswith("Builder")
    return not (is_brush_builder or (path.startswith("/Script/") and name.lower() in _NOT_ACTORS))
