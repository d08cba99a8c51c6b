"""ResScanner's JSON, read as Unreal reads it: keys in any case, absent ones at their defaults."""

import json
from pathlib import Path
from typing import TypeVar

from ueindex.errors import ConfigError, suggestion
from ueindex.files import read_text

T = TypeVar("T")
_KINDS = {bool: "true or false", str: "a string", list: "a list", dict: "an object"}


class Fields:
    """One JSON object. It remembers which of its keys were never asked for."""

    def __init__(self, value: object, place: str, every: "list[Fields]") -> None:
        if not isinstance(value, dict):
            raise ConfigError(f"{place.rstrip('.: ')} must be an object. Correct the JSON.")
        self._values = {key.lower(): item for key, item in value.items() if item is not None}
        self._place, self._every = place, every
        self._unread = {key.lower(): key for key in value}
        every.append(self)

    @classmethod
    def load(cls, file: Path) -> "Fields":
        try:
            return cls(json.loads(read_text(file)), f"{file}: ", [])
        except (ValueError, RecursionError) as error:
            raise ConfigError(f"{file}: {error}. Correct the JSON.") from None

    def has(self, key: str) -> bool:
        return key.lower() in self._values

    def ignore(self, *keys: str) -> None:
        for key in keys:
            self._unread.pop(key.lower(), None)

    def unread(self) -> list[str]:
        """Return the places of the keys that nothing has asked for, in the whole file."""
        return [each._place + key for each in self._every for key in each._unread.values()]

    def raw(self, key: str) -> object:
        self.ignore(key)
        return self._values.get(key.lower())

    def get(self, key: str, default: T) -> T:
        value = self.raw(key)
        if value is None:
            return default
        if not isinstance(value, type(default)):
            raise self.error(key, f"must be {_KINDS[type(default)]}")
        return value

    def text(self, key: str) -> str:
        """Unreal takes a number or a boolean for its text."""
        value = self.raw(key)
        return json.dumps(value) if isinstance(value, int | float) else self.get(key, "")

    def choice(self, key: str, *choices: str) -> str:
        """The first choice is the default."""
        return self._chosen(key, self.get(key, choices[0]), choices)

    def choices(self, key: str, *choices: str) -> list[str]:
        return [self._chosen(key, word, choices) for word in self.items(key, str)]

    def _chosen(self, key: str, word: str, choices: tuple[str, ...]) -> str:
        for choice in choices:
            if choice.lower() == word.rpartition("::")[2].lower():
                return choice
        hint = suggestion(word, choices) or f" Use {', '.join(choices)}."
        raise ConfigError(f"{self._place}{key} cannot be '{word}'.{hint}")

    def items(self, key: str, kind: type[T]) -> list[T]:
        found = self.get(key, list[T]())
        if not all(isinstance(item, kind) for item in found):
            raise self.error(key, f"must hold only values of type {kind.__name__}")
        return found

    def child(self, key: str) -> "Fields":
        return Fields(self.get(key, dict[str, object]()), f"{self._place}{key}.", self._every)

    def children(self, key: str, *, bare: str = "") -> "list[Fields]":
        """One object counts as a list of it, and a string as an object with only the key `bare`."""
        value = self.raw(key)
        found = [value] if isinstance(value, dict) else self.get(key, list[object]())
        objects = ({bare: item} if bare and isinstance(item, str) else item for item in found)
        return [Fields(o, f"{self._place}{key}[{n}].", self._every) for n, o in enumerate(objects)]

    def error(self, key: str, problem: str) -> ConfigError:
        return ConfigError(f"{self._place}{key} {problem}. Correct the JSON.")
