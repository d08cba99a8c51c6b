"""One package's objects as plain values, for JSON."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from ueparse.package import Package
from ueparse.properties.format import jobs, kinds, parts
from ueparse.properties.format.naming import FIELDS
from ueparse.properties.format.state import State
from ueparse.properties.format.words import MEMBER_SUFFIX, TERM, member_name
from ueparse.properties.reader import Reader
from ueparse.properties.text import Text, identity_of
from ueparse.properties.values import Decoded, number_of

__all__ = ["MEMBER_SUFFIX", "StoredObject", "Text", "member_name", "object_trees", "property_trees"]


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
    """The name in the editor: a row's key, or the variable of a Blueprint's component."""
    class_name: str | None
    """This is None for a part, as is `class_path`."""
    class_path: str | None
    outer: str | None
    """The `object` that it lies in. Following these always ends."""
    object_path: str | None
    """The value of a reference to it. None for a part, or if its outers form a loop."""
    archetype: str | None
    """An object path. Editor packages give one for class defaults alone."""
    parent_class: str | None
    """The path of its parent, if it is a class such as a level's script."""
    actor: str | None
    """The `object` of the live placed actor that it is, or lies in."""
    map: str | None
    """The package of that actor's map."""
    is_graph_node: bool
    """Whether it is, or lies in, a node of a Blueprint graph."""
    is_read: bool
    """Whether its properties were asked for. If so, having none means that it stores none."""


def property_trees(package: Package, own_package: str) -> dict[str, Any]:
    """Return assets, their defaults, components and DataTable rows, by name, as values for JSON.

    Long arrays are whole. What could not be decoded is `{"$unread": reason}`, and raw data
    `{"$bytes": description}`. A text that is not empty is a `Text`.
    """
    r = _read(package, own_package, jobs.MAIN_OBJECTS, with_samples=True, sums_up_tracks=False)
    trees, names = _Trees(r).by_object(), r.object_key
    rows = (
        part
        for part in range(r.export_count + 1, r.last_object + 1)
        if r.object_class[r.object_asset[part]] & TERM not in parts.OTHER_THAN_DATA_TABLES
    )
    return {r.texts[names[number]]: trees[number] for number in (*r.mains[: r.main_count], *rows)}


def object_trees(
    package: Package, own_package: str, *, with_samples: bool = False, with_nodes: bool = True
) -> Iterator[tuple[StoredObject, Any]]:
    """Yield every object, with its properties as `property_trees` gives them.

    A graph node has its tagged settings and no pins, or `{}` without `with_nodes`.
    A long array of numbers is `{"$length": count, "$bytes": description}`, unless `with_samples`.
    The many keys of a bone's track always are: nobody edits them, and they take long to read.
    """
    options = jobs.EVERY_OBJECT | jobs.ALL_LISTED | jobs.GRAPH_NODES * with_nodes
    r = _read(package, own_package, options, with_samples=with_samples, sums_up_tracks=True)
    trees = _Trees(r).by_object()
    for stored in listed_objects(r):
        yield stored, trees.get(stored.number, {})


def _read(
    package: Package, own_package: str, options: int, *, with_samples: bool, sums_up_tracks: bool
) -> State:
    with Reader.of(package, own_package) as reader:
        reader.state.with_samples, reader.state.sums_up_tracks = with_samples, sums_up_tracks
        reader.run(jobs.READ, options)
    return reader.state


def listed_objects(r: State) -> Iterator[StoredObject]:
    texts = r.texts
    for at in range(0, r.listed_end, FIELDS):
        number, *ids, is_node, is_read, _, _ = r.listed[at : at + FIELDS]
        names = [None if each < 0 else texts[each] for each in ids]
        yield StoredObject._make((number, *names, is_node != 0, is_read != 0))


class _Trees(Decoded):
    def by_object(self) -> dict[int, Any]:
        r, row, trees = self.state, 1, dict[int, Any]()
        while row <= r.last_row:
            number, first = r.row_value[row], row + 1
            row = r.row_detail[first] if r.row_kind[first] <= kinds.MAP else first + 1
            if r.row_path[first] == kinds.ROOT:
                trees[number] = self.value(first)
            else:
                trees[number] |= self.members(first, row)
        return trees

    def key(self, label: int) -> str:
        return member_name(self.state.texts[label])

    def leaf(self, kind: int, value: int, row: int) -> Any:
        if kind == kinds.INTEGER:
            return value
        if kind < kinds.OBJECT:
            number = number_of(kind, value)
            return number if math.isfinite(number) else str(number)
        text = self.state.texts[value]
        if kind < kinds.TEXT:
            return text
        if kind >= kinds.BYTES:
            return {f"${kinds.TYPES[kind]}": text}
        if kind != kinds.TEXT:
            return None if text == "None" else text
        identity = identity_of(self.state.texts, value, self.state.row_detail[row])
        return Text.of(text, identity) if text else text

    def samples(self, count: int, elements: Any) -> Any:
        return {"$length": count, **elements}

    def collection(self, kind: int, rows: list[int], removed: list[Any]) -> Any:
        r = self.state
        stored: object
        if kind == kinds.SET:
            stored = list(map(self.value, rows))
        else:
            keys = (r.texts[r.step_label[r.row_path[row]]] for row in rows)
            stored = {
                key: self.value(r.row_value[row]) for key, row in zip(keys, rows, strict=True)
            }
        return {"$added": stored, "$removed": removed} if removed else stored
