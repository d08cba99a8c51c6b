"""Decoded values as rows: a path, a type and a text for each leaf and each container's length."""

from collections.abc import Iterable
from typing import Any

from ueparse.properties.lookup import ObjectPaths
from ueparse.properties.text import TextIdentity
from ueparse.properties.trees import MEMBER_SUFFIX, SHORTEST_SUFFIX, entries
from ueparse.properties.values import Collection, Samples


class Rows:
    """Collects them, from any number of objects."""

    def __init__(self) -> None:
        self.cells: list[str] = []
        """The path, the type and the value of each row in turn."""
        self.texts: list[tuple[int, TextIdentity]] = []
        """The row of each text that is not empty, and how it is localised."""

    def __len__(self) -> int:
        return len(self.cells) // 3

    def add(self, content: Any, paths: ObjectPaths) -> None:
        """An object's members, or the leaf that says why it is unread."""
        self._add("", content.items() if type(content) is dict else [("", content)], paths)

    def _add(self, prefix: str, children: Iterable[tuple[str, Any]], paths: ObjectPaths) -> None:
        cells = self.cells
        for step, value in children:
            if len(step) > SHORTEST_SUFFIX:
                step = MEMBER_SUFFIX.sub("", step)
            shape = type(value)
            if shape is tuple:
                kind, content = value[0], value[1]
                if kind == "reference" and type(content) is int:
                    kind, content = paths[content]
                elif kind == "text" and content:
                    self.texts.append((len(self), value[2]))
                cells += prefix + step, kind, str(content)
            elif shape is dict:
                self._add(f"{prefix}{step}.", value.items(), paths)
            else:
                length, elements = _elements(value, paths)
                cells += prefix + step, "entries" if shape is Collection else "length", str(length)
                self._add(prefix + step, elements, paths)


def _elements(container: Any, paths: ObjectPaths) -> tuple[int, list[tuple[str, Any]]]:
    if type(container) is list:
        return len(container), [(f"[{place}]", item) for place, item in enumerate(container)]
    if type(container) is Samples:
        return container.count, [("[*]", container.elements)] if container.count else []
    if container.values is None:
        elements = _elements(container.keys, paths)[1]
    else:
        elements = [(f"[{key}]", item) for key, item in entries(container, paths).items()]
    removed = [(".Removed", container.removed)] if container.removed else []
    return len(container.keys), elements + removed
