"""A map's actors by folder, whether it holds them itself or each has a file."""

from collections import defaultdict
from collections.abc import Iterable

from ueindex.formats import printable
from ueindex.outline.lines import Line, Values, section
from ueindex.outline.objects import Objects
from ueindex.outline.stored import Object
from ueindex.outline.values import text_of

Placed = tuple[Objects, Object, Line]
"""An actor's package, the actor and its line."""


def component_lines(objects: Objects, owner: Object) -> list[Line]:
    """List the components of an actor or of class defaults. References to them go to `--all`."""
    root = objects.at(owner.get("RootComponent"))
    inner = [each for each in owner.inner if not (each.rank or objects.is_placed(each))]
    found = [
        each
        for each in inner
        if "Component" in each.class_name or "AttachParent" in each or each is root
    ]
    objects.demote(owner, *(key for key, value in owner.items() if objects.at(value) in found))
    lines = []
    for each in sorted(found, key=lambda each: (each is not root, each.name)):
        if root and objects.at(each.get("AttachParent")) is root:
            objects.demote(each, "AttachParent")
        lines.append(objects.object_line(each, aspect="component"))
    return lines


def actors(objects: Objects) -> list[Placed]:
    found = list[Placed]()
    for actor in (each for each in objects.all if each.is_actor):
        line = objects.object_line(actor, aspect="actor")
        objects.say(actor, "ActorLabel", "")
        root: Values = objects.at(actor.get("RootComponent")) or {}
        meshes = (root.get(key) for key in ("StaticMesh", "SkeletalMesh"))
        line.summary = line.about + "".join(
            f" of {printable(str(each))}" for each in meshes if each
        )
        line.summary += f" at {text_of(place)}" if (place := root.get("RelativeLocation")) else ""
        line.children = component_lines(objects, actor)
        found.append((objects, actor, line))
    return found


def by_folder(placed: Iterable[Placed], folders: Iterable[Object]) -> list[Line]:
    known = {str(each.get("FolderGuid")): each for each in folders}
    inside = defaultdict[str, list[Line]](list)
    for objects, actor, line in sorted(
        placed, key=lambda each: (each[1].title.lower(), each[1].name)
    ):
        steps, guid = list[str](), actor.get("FolderGuid")
        while (folder := known.get(str(guid))) and len(steps) <= len(known):
            steps[:0] = [] if folder.get("bIsDeleted") else [str(folder.get("FolderLabel"))]
            guid = folder.get("ParentFolderGuid")
        path = "/".join(steps) or objects.say(actor, "FolderPath", "")
        objects.demote(actor, *["FolderGuid"] * bool(steps))
        inside["" if path == "None" else path].append(line)
    lines = section("actors", inside.pop("", []))
    for path in sorted(inside, key=str.lower):
        lines += section(f"folder {printable(path)}", inside[path])
    return lines
