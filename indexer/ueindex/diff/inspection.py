"""One package file, with no project or index."""

import hashlib
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pyarrow as pa

import ueparse
from ueindex.errors import UeindexError
from ueindex.user_names import Mask, mounts_of

if TYPE_CHECKING:
    from ueparse.properties import StoredObject


def describe(
    file: str | os.PathLike[str],
    *,
    properties: bool = False,
    tables: bool = False,
    lenient: bool = False,
) -> dict[str, Any]:
    """Return what a file holds, as plain data in a stable order that does not depend on its place.

    With `lenient`, which is for git, a file that is no sound package is described by its status and
    problem, and `properties` are given as the outline.
    """
    try:
        return _describe(ueparse.read(file), _checksum(file), properties, tables, lenient)
    except ueparse.AssetError as error:
        if lenient and error.status != ueparse.Status.UNREADABLE:
            status, problem = error.status.value, error.explanation
            return {"status": status, "problem": problem, "sha256": _checksum(file)}
        raise UeindexError(str(error)) from error


def _checksum(file: str | os.PathLike[str]) -> str:
    """The checksum keeps two files that differ from ever being described alike."""
    with open(file, "rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _describe(
    read: ueparse.PackageFile, sha256: str, properties: bool, tables: bool, is_for_git: bool
) -> dict[str, Any]:
    package = read.package
    description: dict[str, Any] = {
        "size": package.stat.st_size,
        "engine": read.engine,
        "ue4_version": package.versions.ue4,
        "ue5_version": package.versions.ue5,
        "sha256": sha256,
        "assets": [
            {
                "name": asset.name,
                "class": asset.class_name,
                "class_path": asset.class_path,
                "tags": dict(sorted(asset.tags.items())),
            }
            for asset in sorted(read.assets, key=lambda asset: asset.name)
        ],
        "dependencies": [
            {"target": target, "kind": "hard" if hard else "soft", "in_game": in_game}
            for target, hard, in_game in sorted(read.dependencies)
        ],
        "searchable_names": [
            {"owner": owner, "name": name}
            for owner, name in sorted(
                (each.owner or "", each.name) for each in read.searchable_names
            )
        ],
        "thumbnails": [
            {
                "asset": each.object_path,
                "size": f"{each.width}x{each.height}",
                "type": each.media_type,
            }
            for each in package.thumbnails
        ],
    }
    if tables:
        description["names"] = package.names
        for name, sign, rows in (("imports", -1, package.imports), ("exports", 1, package.exports)):
            indexes = [sign * number for number in range(1, len(rows) + 1)]
            description[name] = [
                {"object": package.object_path(index), "class": package.class_name(index)}
                for index in indexes
            ]
    if properties:
        description |= _contents(read, is_for_git)
    return description


def _contents(read: ueparse.PackageFile, is_for_git: bool) -> dict[str, Any]:
    from ueindex.outline.assets import outline_of
    from ueindex.outline.reading import objects_of, stated_package
    from ueindex.outline.text import as_text, rows_of
    from ueparse.properties import object_trees

    outline = outline_of(objects_of(read.package, stated_package(read)))
    if is_for_git:
        return {"outline": as_text(outline).splitlines()}
    objects = [each for each in object_trees(read.package, "") if not each[0].is_graph_node]
    objects.sort(key=_place)
    graphs = (line for line in outline.walk() if line.aspect == "graph" and not line.key)
    return {
        "actors": sorted(_actors(objects), key=lambda actor: tuple(actor.values())),
        "properties": {each.object: tree for each, tree in objects if tree or each.role != "inner"},
        "objects": [
            {"object": each.object, "class": each.class_name}
            for each, _ in objects
            if each.role == "inner"
        ],
        "graphs": {line.name: list(rows_of(line, "", whole=False)) for line in graphs if line.id},
    }


def _actors(objects: list[tuple["StoredObject", Any]]) -> Iterator[dict[str, str]]:
    for stored, tree in objects:
        if stored.actor == stored.object:
            label = str(tree.get("ActorLabel") or stored.name)
            yield {"label": label, "class": stored.class_name or "", "name": stored.name}


def _place(each: tuple["StoredObject", Any]) -> str:
    """Inner objects come last and by name, since saving may put exports in another order."""
    return each[0].object if each[0].role == "inner" else ""


def masked(description: dict[str, Any]) -> dict[str, Any]:
    """Mask user names. With no project, only the references tell what is a mount."""
    mask = Mask(mounts_of(each["target"] for each in description.get("dependencies", ())))
    return dict(mask.value(description))


def as_rows(description: dict[str, Any]) -> pa.Table:
    columns = zip(*_rows(description), strict=True)
    return pa.table(
        dict(zip(("section", "object", "key", "value"), map(list, columns), strict=True))
    )


def _rows(description: dict[str, Any]) -> Iterator[tuple[str, str | None, str, str | None]]:
    for section, content in description.items():
        if isinstance(content, dict):
            for name, tree in content.items():
                yield from ((section, name, *leaf) for leaf in _leaves(tree, ""))
        elif isinstance(content, list):
            for item in content:
                subject, *rest = item.items() if isinstance(item, dict) else [("", item)]
                leaves = list(_leaves(dict(rest), "")) if rest else [("", None)]
                yield from ((section, subject[1], *leaf) for leaf in leaves)
        else:
            yield "package", None, section, None if content is None else str(content)


def _leaves(value: object, path: str) -> Iterator[tuple[str, str | None]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(inner, f"{path}.{key}" if path else str(key))
    elif isinstance(value, list):
        for number, inner in enumerate(value):
            yield from _leaves(inner, f"{path}[{number}]")
    else:
        yield path, None if value is None else str(value)
