"""Decoded values as rows: a path, a type and a text for each leaf and each container's length."""

from collections.abc import Iterable
from typing import Any

from ueparse.properties.lookup import ObjectPaths
from ueparse.properties.text import TextIdentity
from ueparse.properties.trees import SHORTEST_SUFFIX, entries, member_name
from ueparse.properties.values import Collection, Leaf, Samples


class Rows:
    """Collects them, from any number of objects."""

    def __init__(self) -> None:
        self.paths: list[str] = []
        self._leaves: list[Leaf] = []
        self.texts: list[tuple[int, TextIdentity]] = []
        """The row of each text that is not empty, and how it is localised."""

    def columns(self) -> tuple[list[str], list[str], list[str]]:
        """The paths, the types and the values."""
        leaves = self._leaves
        return self.paths, [leaf[0] for leaf in leaves], [f"{leaf[1]}" for leaf in leaves]

    def add(self, content: Any, paths: ObjectPaths) -> None:
        """An object's members, or the leaf that says why it is unread."""
        self._add("", content.items() if type(content) is dict else [("", content)], paths)

    def add_value(self, value: Any, paths: ObjectPaths) -> None:
        """One value, with paths that go on from its own."""
        self._add("", [("", value)], paths)

    def _add(self, prefix: str, children: Iterable[tuple[str, Any]], paths: ObjectPaths) -> None:
        row_paths, leaves = self.paths, self._leaves
        for step, value in children:
            if len(step) > SHORTEST_SUFFIX:  # which saves most of the calls
                step = member_name(step)
            shape = type(value)
            if shape is tuple:
                kind = value[0]
                if kind == "reference" and type(value[1]) is int:
                    value = paths[value[1]]
                elif kind == "text" and value[1]:
                    self.texts.append((len(leaves), value[2]))
                row_paths.append(prefix + step)
                leaves.append(value)
            elif shape is dict:
                self._add(f"{prefix}{step}.", value.items(), paths)
            else:
                length, elements = _elements(value, paths)
                row_paths.append(prefix + step)
                leaves.append(("entries" if shape is Collection else "length", length))
                if elements:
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
