"""The folders that a Game Feature names, in its own settings and in its actions."""

import re
from collections.abc import Iterator
from typing import Any, Final

from ueparse import Package

_CUE_ACTION: Final = "AddGameplayCuePath"
_DEFAULT_CUE_FOLDER: Final = "/GameplayCues"
"""What Lyra's action starts with. A package does not store a value that is the default."""
_ABOUT_FOLDERS: Final = re.compile("^$|path|director|folder|scan", re.IGNORECASE)


def feature_folders(package: Package, name: str) -> list[str | None]:
    """Return them as written, so perhaps relative to the plugin. An unreadable one is None."""
    from ueparse.properties import object_trees

    folders: list[str | None] = []
    for stored, tree in object_trees(package, name):
        folders += _folders(tree, "")
        if _CUE_ACTION in (stored.class_name or "") and "DirectoryPathsToAdd" not in tree:
            folders.append(_DEFAULT_CUE_FOLDER)
    return folders


def _folders(value: Any, key: str) -> Iterator[str | None]:
    if isinstance(value, dict):
        if "$unread" in value and _ABOUT_FOLDERS.search(key):
            yield None
        for member, inner in value.items():
            yield from _folders(inner, member)
    elif isinstance(value, list):
        for inner in value:
            yield from _folders(inner, key)
    elif isinstance(value, str) and value and key and _ABOUT_FOLDERS.search(key):
        yield value
