"""Typed access to decoded members, for code that follows them. Keys are in lower case.

A member that is absent gives a default. One that is unread or of another type raises `Undecodable`,
so that it is never taken for absent.
"""

from typing import Any, TypeVar

from ueparse.errors import AssetError
from ueparse.package import Package
from ueparse.properties.values import Leaf, Members, Undecodable

_T = TypeVar("_T", str, int, bool)


def _unexpected(key: str, value: Any) -> Undecodable:
    unread = type(value) is tuple and value[0] == "unread"
    return Undecodable(f"Property {key}: {value[1] if unread else 'It has an unexpected type'}")


def plain(struct: Members, key: str, default: _T) -> _T:
    value = struct.get(key)
    if value is None:
        return default
    if type(value) is not tuple or value[0] == "unread" or not isinstance(value[1], type(default)):
        raise _unexpected(key, value)
    return value[1]


def members(struct: Members, key: str) -> Members:
    value = struct.get(key, {})
    if not isinstance(value, dict):
        raise _unexpected(key, value)
    return value


def items(struct: Members, key: str) -> list[Members]:
    """Return a member that is an array of structs."""
    value = struct.get(key, [])
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise _unexpected(key, value)
    return value


def indexes(struct: Members, key: str) -> list[int]:
    """Return the objects that a reference, or an array of them, points at, without nulls."""
    value = struct.get(key, [])
    found = []
    for leaf in value if isinstance(value, list) else [value]:
        if type(leaf) is not tuple or leaf[0] != "reference" or not isinstance(leaf[1], int):
            raise _unexpected(key, leaf)
        if leaf[1]:
            found.append(leaf[1])
    return found


class ObjectPaths(dict[int, Leaf]):
    """Object indexes as reference leaves, or as unread ones where the tables are at fault."""

    def __init__(self, package: Package, own_package: str) -> None:
        self._package, self._own_package = package, own_package
        self[0] = "reference", "None"

    def __missing__(self, index: int) -> Leaf:
        try:
            found = "reference", self._package.object_path(index, self._own_package)
        except AssetError as error:
            found = "unread", error.problem
        self[index] = found
        return found
