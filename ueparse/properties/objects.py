"""Every object of some packages: what it is called, what it is, and what it lies in."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any, Final, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ueparse.batch.kernel import Mask, distinct, mask_of
from ueparse.batch.strings import Ints
from ueparse.errors import AssetError
from ueparse.properties.actors import LEVEL, placed_actors
from ueparse.properties.lookup import UniqueNames
from ueparse.properties.main_objects import MainObject, main_objects
from ueparse.properties.native_data import read_content
from ueparse.properties.reader import Reader
from ueparse.properties.vector.exports import Exports
from ueparse.properties.vector.group import Group
from ueparse.properties.vector.strings import NULL, ordinals, repeated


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


_TYPES: Final = {
    **dict.fromkeys(("file", "number"), pa.int32()),
    **dict.fromkeys(("is_graph_node", "is_read"), pa.bool_()),
}
SCHEMA: Final = pa.schema(
    (name.removesuffix("_name"), _TYPES.get(name, pa.string()))
    for name in ("file", *StoredObject._fields)
)


class Objects:
    """Arrays have a row for each export and part. `classes`, in lower case, are those to read."""

    def __init__(
        self,
        group: Group,
        classes: Collection[str] | None,
        *,
        with_inner: bool = True,
        with_actors: bool = False,
    ) -> None:
        self.group, self.exports = group, Exports(group)
        self._mains: dict[tuple[int, int], MainObject] = {}
        """By file and number, in the order in which they claim their names."""
        self._actors: dict[tuple[int, int], str] = {}
        counts = group.export_count + self._follow_files()
        self.file, place = ordinals(counts)
        self.number, self._first = place + 1, np.cumsum(counts) - counts
        self.export: Ints = np.full(len(place), NULL)
        """Its row in `exports`."""
        self._export_rows = np.flatnonzero(place < group.export_count[self.file])
        self.export[self._export_rows] = np.arange(len(self._export_rows))
        self._main_rows = self._rows(self._mains)
        self._assets = self._rows([(file, main.asset) for (file, _), main in self._mains.items()])
        self._actor, self._map = self._place_in_actors()
        self._is_node = self._of_exports(self.exports.graph_nodes(), False)
        self.is_read = self._choose(classes if with_inner else ())
        self.is_read[self._main_rows] |= not with_inner
        self.is_read[self._rows(self._actors)] |= with_actors

    def _follow_files(self) -> Ints:
        """Find what only a file's data tells. Returns how many parts each one has."""
        group, exports, levels = self.group, self.exports, defaultdict[int, list[int]](list)
        is_level = exports.of_class(lambda _, path: path == LEVEL) & exports.is_placed
        for row in np.flatnonzero(is_level).tolist():
            levels[int(exports.file[row])].append(int(exports.index[row]))
        parts, doubtful = [0] * len(group.outlines), exports.doubtful_files()
        for file, outline in enumerate(group.outlines):
            # A table's rows are somebody's work, however long their arrays are.
            r = Reader(outline.package, outline.package.reader(), with_samples=True)
            try:
                if file in doubtful:
                    outline.check()
                with r.read:
                    for main in main_objects(outline, r, all_parts=True):
                        parts[file] += not main.export
                        number = main.export or len(outline.outers) - 1 + parts[file]
                        self._mains.setdefault((file, number), main)
                    for index, map_ in placed_actors(outline, r, levels.get(file, ())).items():
                        self._actors[file, index] = map_
            except AssetError as error:
                group.fail(file, error)
        return np.array(parts)

    def _rows(self, files_and_numbers: Collection[tuple[int, int]]) -> Ints:
        file, number = np.array(list(files_and_numbers), np.int64).reshape(-1, 2).T
        rows: Ints = self._first[file] + number - 1
        return rows

    def _of_exports(self, values: Any, for_parts: object = NULL) -> Any:
        found = np.full(len(self.file), for_parts, values.dtype)
        found[self._export_rows] = values
        return found

    def _place_in_actors(self) -> tuple[Ints, Ints]:
        actor, map_ = np.full((2, len(self.file)), NULL)
        rows = self._rows(self._actors)
        actor[rows], map_[rows] = rows, self.group.strings.add(list(self._actors.values()))
        for level in self.exports.levels[1:] if len(rows) else ():
            inner, outer = self._export_rows[level], self._export_rows[self.exports.outer[level]]
            inner, outer = inner[actor[outer] != NULL], outer[actor[outer] != NULL]
            actor[inner], map_[inner] = actor[outer], map_[outer]
        return actor, map_

    def _choose(self, classes: Collection[str] | None) -> Mask:
        if classes is None:
            chosen: Mask = (self.export != NULL) & ~self._is_node
        else:
            of_class = self.exports.of_class(lambda name, _: name.lower() in classes)
            chosen = self._of_exports(of_class, False)
            chosen[self._actor[chosen & (self._actor != NULL)]] = True
        chosen[self._main_rows[chosen[self._assets]]] = True
        chosen |= self._of_exports(~self.exports.is_placed, False)
        return chosen

    def _unique_names(self, main_names: Ints) -> Ints:
        """A row may share its table's name, and a component its Blueprint's."""
        exports, strings = self.exports, self.group.strings
        keys: Ints = self._of_exports(
            np.where(exports.is_placed, exports.inner_paths(), exports.name)
        )
        keys[self._main_rows] = main_names
        texts = strings[keys].fill_null("")
        may_clash = repeated(distinct(pc.ascii_lower(texts))[1] * len(self._first) + self.file)
        may_clash |= ~mask_of(pc.string_is_ascii(texts))
        if may_clash.any():
            order = np.arange(len(keys))
            order[self._main_rows] = np.arange(len(self._main_rows)) - len(self._main_rows)
            rows = np.flatnonzero(np.isin(self.file, self.file[may_clash]))
            rows, names = rows[np.argsort(order[rows])], defaultdict[int, UniqueNames](UniqueNames)
            claims = zip(self.file[rows].tolist(), texts.take(rows).to_pylist(), strict=True)
            keys[rows] = strings.add([names[file].claim(text) for file, text in claims])
        return keys

    def table(self, files: Ints) -> pa.Table:
        """In `SCHEMA`. `files` has the number by which to call each file."""
        exports, strings, mains = self.exports, self.group.strings, self._mains.values()
        name, role = (
            self._of_exports(exports.name),
            np.full(len(self.file), strings.constant("inner")),
        )
        name[self._main_rows] = strings.add([main.name for main in mains])
        role[self._main_rows] = strings.add([main.role for main in mains])
        keys = np.append(self._unique_names(name[self._main_rows]), NULL)
        has_outer = exports.is_placed & (exports.outer != NULL)
        outer = self._of_exports(
            np.where(has_outer, self._export_rows[exports.outer * has_outer], NULL)
        )
        is_part = self.export[self._main_rows] == NULL
        outer[self._main_rows[is_part]] = self._assets[is_part]
        parent_classes = exports.parent_classes()
        texts = (
            *(keys[:-1], role, name),
            *map(self._of_exports, (exports.class_name, exports.class_path)),
            keys[outer],
            *map(self._of_exports, (exports.paths(), exports.archetypes(parent_classes))),
            *(self._of_exports(parent_classes), keys[self._actor], self._map),
        )
        columns = [files[self.file], self.number, *(strings[ids] for ids in texts)]
        return pa.table([*columns, self._is_node, self.is_read], SCHEMA.names).cast(SCHEMA)

    def content(self, row: int) -> Any:
        """An object's members, or an unread leaf, read value by value."""
        file, number, export = int(self.file[row]), int(self.number[row]), self.export[row]
        if export == NULL:
            return self._mains[file, number].content
        outline = self.group.outlines[file]
        if not self.exports.is_placed[export]:
            return "unread", outline.paths[number][1]  # what is wrong with its outers
        return read_content(self.group.reader(file), number, outline.class_of(number)[1])
