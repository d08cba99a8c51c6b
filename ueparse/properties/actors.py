"""Which objects are live placed actors, however their map stores them."""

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


def placed_actors(outline: Outline, r: Reader) -> dict[int, tuple[int, str]]:
    """For each live actor and each object in one: that actor, and the package of its map."""
    found: dict[int, tuple[int, str]] = {}
    if "__externalobjects__" not in outline.own_package.lower():
        for index in outline.roots:
            level = outline.outers[index]
            path = outline.path(level)
            if path and r.package.class_name(level) == "Level" and _may_be_actor(outline, index):
                found[index] = index, path.partition(".")[0]
    levels = {
        index for index, (_, path) in outline.classes.items() if path == "/Script/Engine.Level"
    }
    for level in outline.children if levels else ():
        if level in outline.inner_paths and outline.class_indexes[level] in levels:
            found |= {index: (index, outline.own_package) for index in _actors(outline, r, level)}
    for index in outline.inner_paths if found else ():
        if (outer := outline.outers[index]) in found:
            found[index] = found[outer]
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
