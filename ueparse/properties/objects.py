"""Every object of a package, with what it stores."""

from collections.abc import Container, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple

from ueparse.package import FileReader
from ueparse.properties.actors import placed_actors
from ueparse.properties.lookup import UniqueNames
from ueparse.properties.main_objects import MainObject, main_objects
from ueparse.properties.native_data import add_native_data
from ueparse.properties.outline import Outline
from ueparse.properties.reader import Reader
from ueparse.properties.values import BAD_OBJECT, reason


class StoredObject(NamedTuple):
    """An export, or a named part of one: a table's row, or a struct's defaults."""

    number: int
    """An export's index, from 1. Parts are numbered on from the last export."""
    object: str
    """Unique in its package, whatever the case. For the role `inner`, its path in the package,
    such as `Map:PersistentLevel.Door.Mesh`. For the others, a short name."""
    role: str
    """`asset`, `defaults`, `component` (of a Blueprint or an external actor), `row` or `inner`."""
    name: str
    """As the editor has it: a row's key, or for a Blueprint's component its variable."""
    class_name: str | None
    """None for a part, as is `class_path`."""
    class_path: str | None
    outer: str | None
    """The `object` that it lies in. Following these always ends."""
    object_path: str | None
    """The value of a reference to it. None for a part, or if its outers form a loop."""
    archetype: str | None
    """An object path. Editor packages give one for class defaults alone."""
    parent_class: str | None
    """For a class, such as a level's script, the path of its parent."""
    actor: str | None
    """The `object` of the live placed actor that it is, or lies in."""
    map: str | None
    """The package of that actor's map."""
    is_graph_node: bool
    """Whether it is, or lies in, a node of a Blueprint graph."""
    is_read: bool
    """Whether its properties were asked for. If so, having none means that it stores none."""


def read_main_objects(
    outline: Outline, r: Reader, rows_reader: Reader
) -> Iterator[tuple[str, MainObject, Any]]:
    """Assets, their defaults, components and DataTable rows, each with its name and its tags."""
    names = UniqueNames()
    for main in main_objects(outline, rows_reader, all_parts=False):
        content = _content(r, outline, main.export, with_native=False) if main.export else None
        yield names.claim(main.name), main, main.content if content is None else content


class Objects:
    """All of a package's. `classes`, in lower case, are those whose properties are wanted."""

    def __init__(
        self,
        outline: Outline,
        read: FileReader,
        classes: Container[str] | None = None,
        *,
        with_graph_nodes: bool = False,
        with_samples: bool = False,
        with_inner: bool = True,
    ) -> None:
        self._outline = outline
        self._reader = Reader(outline.package, read, with_samples=with_samples)
        self._mains: dict[int, MainObject] = {}
        """By number, exports and parts alike."""
        self._keys = self._name_objects(read)
        """By number: each one's unique name."""
        self._actors, self._nodes = placed_actors(outline, self._reader), outline.graph_nodes()
        if not with_inner:
            wanted = set(self._mains)
        elif classes is None:
            wanted = set(outline.exports) - (set() if with_graph_nodes else self._nodes)
        else:
            chosen = {n for n, (name, _) in outline.classes.items() if name.lower() in classes}
            wanted = {index for index in outline.exports if outline.class_indexes[index] in chosen}
            wanted |= {self._actors[index][0] for index in wanted if index in self._actors}
        wanted |= {number for number, main in self._mains.items() if main.asset in wanted}
        self._wanted = wanted | (outline.exports - outline.inner_paths.keys())

    def _name_objects(self, read: FileReader) -> dict[int, str]:
        outline, mains, keys = self._outline, self._mains, dict[int, str]()
        claim = UniqueNames().claim  # a row may share its table's name, a component its Blueprint's
        part_numbers = count(outline.exports.stop)
        # A table's rows are somebody's work, however long their arrays are.
        rows_reader = Reader(outline.package, read, with_samples=True)
        for main in main_objects(outline, rows_reader, all_parts=True):
            number = main.export or next(part_numbers)
            if number not in mains:
                mains[number], keys[number] = main, claim(main.name)
        for index in outline.exports:
            if index not in keys:
                keys[index] = claim(outline.inner_paths.get(index) or outline.names[index])
        return keys

    def __len__(self) -> int:
        return len(self._keys)

    def columns(self) -> list[Sequence[Any]]:
        """One for each field of `StoredObject`."""
        outline, keys, mains, actors = self._outline, self._keys, self._mains, self._actors
        numbers, exports = range(1, len(keys) + 1), outline.exports
        parts = [mains[number] for number in numbers[len(exports) :]]
        blanks = [None] * len(parts)
        classes = [outline.classes[index] for index in outline.class_indexes[1:]]
        outers = [outline.outers[n] if n in outline.inner_paths else 0 for n in exports]
        parent_classes = outline.parent_classes()
        return [
            numbers,
            [keys[n] for n in numbers],
            [mains[n].role if n in mains else "inner" for n in numbers],
            [mains[n].name if n in mains else outline.names[n] for n in numbers],
            [name for name, _ in classes] + blanks,
            [path for _, path in classes] + blanks,
            [*map(keys.get, outers), *(keys[part.asset] for part in parts)],
            outline.export_paths() + blanks,
            list(map(outline.archetypes(parent_classes).get, numbers)),
            list(map(parent_classes.get, numbers)),
            [keys[actors[n][0]] if n in actors else None for n in numbers],
            [actors[n][1] if n in actors else None for n in numbers],
            [n in self._nodes for n in numbers],
            [n in self._wanted for n in numbers],
        ]

    def contents(self) -> Iterator[tuple[int, Any]]:
        """The number of each wanted object, and its members or an unread leaf."""
        outline = self._outline
        for number in sorted(self._wanted):
            if number in outline.inner_paths:
                yield number, _content(self._reader, outline, number, with_native=True)
            elif number in outline.exports:
                yield number, ("unread", outline.paths[number][1])  # what is wrong with its outers
            else:
                yield number, self._mains[number].content


def _content(r: Reader, outline: Outline, index: int, *, with_native: bool) -> Any:
    export = outline.package.export(index)
    try:
        found = r.properties(export)
    except BAD_OBJECT as error:
        return "unread", reason(error)
    if with_native:
        add_native_data(r, export, outline.class_of(index)[1], found)
    return found
