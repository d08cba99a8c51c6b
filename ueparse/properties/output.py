"""Decoded objects as rows, and as trees."""

import math
import re
from collections.abc import Iterable
from typing import Any, Final

from ueparse import limits
from ueparse.package import Package
from ueparse.properties.lookup import ObjectPaths, UniqueNames
from ueparse.properties.objects import stored_objects
from ueparse.properties.values import Collection, Samples

Row = tuple[str, str, str, str, str | None]
_MEMBER_SUFFIX: Final = re.compile(r"_\d+_[0-9A-Fa-f]{32}$")
_SUFFIX_LENGTH: Final = 35


def stored_values(package: Package, own_package: str) -> list[Row]:
    """One (object, role, path, type, value) for each stored leaf, and for each container's length.

    Roles: asset, defaults, component, row. Types: boolean, integer, float, enum, name, string,
    text, reference, length, entries, bytes, unread. `entries` counts what a set or a map adds to
    the inherited one or changes in it. What `bulk` lists is one bytes row, at `Path[*]` for an
    array. Raises `AssetError` only if the file as a whole cannot be read.
    """
    paths = ObjectPaths(package, own_package)
    rows: list[Row] = []
    for name, role, content in stored_objects(package, with_bulk=False):
        children = content.items() if type(content) is dict else [("", content)]
        _add_rows(rows, name, role, paths, "", children)
    return rows


def _add_rows(
    rows: list[Row],
    name: str,
    role: str,
    paths: ObjectPaths,
    prefix: str,
    children: Iterable[tuple[str, Any]],
) -> None:
    for step, value in children:
        if len(step) > _SUFFIX_LENGTH:
            step = _MEMBER_SUFFIX.sub("", step)
        path, shape = prefix + step, type(value)
        if shape is tuple:
            kind, content = value
            if kind == "reference" and type(content) is int:
                kind, content = paths[content]
            rows.append((name, role, path, kind, str(content)))
        elif shape is dict:
            _add_rows(rows, name, role, paths, f"{path}.", value.items())
        else:
            length, elements = _elements(value, paths)
            kind = "entries" if shape is Collection else "length"
            rows.append((name, role, path, kind, str(length)))
            _add_rows(rows, name, role, paths, path, elements)


def _elements(container: Any, paths: ObjectPaths) -> tuple[int, list[tuple[str, Any]]]:
    if type(container) is list:
        return len(container), [(f"[{place}]", item) for place, item in enumerate(container)]
    if type(container) is Samples:
        return container.count, [("[*]", container.elements)] if container.count else []
    if container.values is None:
        elements = _elements(container.keys, paths)[1]
    else:
        elements = [(f"[{key}]", item) for key, item in _entries(container, paths).items()]
    removed = [(".Removed", container.removed)] if container.removed else []
    return len(container.keys), elements + removed


def property_trees(package: Package, own_package: str) -> dict[str, Any]:
    """The objects of `stored_values` by name, with `bulk` decoded too, as values for JSON.

    What could not be decoded is `{"$unread": reason}`, and raw data `{"$bytes": description}`.
    """
    paths, objects = ObjectPaths(package, own_package), stored_objects(package, with_bulk=True)
    return {name: _tree(content, paths) for name, _, content in objects}


def _tree(value: Any, paths: ObjectPaths) -> Any:
    if isinstance(value, dict):
        return {_MEMBER_SUFFIX.sub("", key): _tree(item, paths) for key, item in value.items()}
    if isinstance(value, list):
        return [_tree(item, paths) for item in value]
    if isinstance(value, Collection):
        if value.values is None:
            stored = _tree(value.keys, paths)
        else:
            stored = {key: _tree(item, paths) for key, item in _entries(value, paths).items()}
        removed = _tree(value.removed, paths)
        return {"$added": stored, "$removed": removed} if removed else stored
    kind, content = value
    if kind == "reference" and isinstance(content, int):
        kind, content = paths[content]
    if kind in ("unread", "bytes"):
        return {f"${kind}": content}
    if kind == "reference" and content == "None":
        return None
    return str(content) if kind == "float" and not math.isfinite(content) else content


def _entries(collection: Collection, paths: ObjectPaths) -> dict[str, Any]:
    """A map's values by the text of their keys. Keys that read the same are numbered."""
    names = UniqueNames()
    return {
        names.claim(_key_text(_tree(key, paths))[: limits.MAP_KEY_CHARACTERS]): value
        for key, value in zip(collection.keys, collection.values or (), strict=True)
    }


def _key_text(key: Any) -> str:
    """A struct gives its values, so that a gameplay tag reads as its name."""
    if isinstance(key, dict | list):
        return ",".join(map(_key_text, key.values() if isinstance(key, dict) else key))
    return str(key)
