"""One stored object, and how to get values of an expected type out of it."""

from typing import Any, TypeVar

from ueindex.outline import noise
from ueindex.outline.lines import Values
from ueindex.outline.noise import Rank
from ueparse.properties import StoredObject

_T = TypeVar("_T")


class Malformed(Exception):
    """A structure is not as its kind's file expects."""


class Object(dict[str, Any]):
    """Its values, by name."""

    __hash__, __eq__, __ne__ = object.__hash__, object.__eq__, object.__ne__  # type: ignore[assignment]

    def __init__(self, stored: StoredObject, values: Values) -> None:
        super().__init__(values)
        self.number, self.role, self.name = stored.number, stored.role, stored.name
        self.key, self.map, self.is_node = stored.object, stored.map, stored.is_graph_node
        self.class_name, self.class_path = stored.class_name or "", stored.class_path or ""
        self.is_actor = stored.actor == stored.object
        self.outer: Object | None = None
        self.actor: Object | None = None
        self.inner: list[Object] = []
        self.title = self.name
        """What a reference to it reads as."""
        self.kinds = noise.kinds_of(self.class_path, values)
        self.rank: Rank | None = None

    def __bool__(self) -> bool:
        return True


def stored_key(values: Values, key: str) -> str:
    """Names are stored in any case."""
    if key in values:
        return key
    folded = key.lower()
    for each in values:
        if each.lower() == folded:
            return each
    return key


def get(values: Values, key: str, default: _T) -> _T:
    """Return a value of the default's type. Anything else, such as an unread one, is malformed."""
    value = values.get(stored_key(values, key))
    if value is None:
        return default
    is_unread = type(value) is dict and "$unread" in value
    if is_unread or not isinstance(value, type(default)):
        raise Malformed(key)
    return value


def items(values: Values, key: str) -> list[Values]:
    found = get(values, key, list[Values]())
    if not all(type(each) is dict for each in found):
        raise Malformed(key)
    return found


def struct(values: Values, *keys: str) -> Values:
    for key in keys:
        values = get(values, key, Values())
    return values


def enum_entry(enum: str) -> str:
    return enum.rpartition("::")[2]
