"""Every object of a package, with what it stores."""

from collections.abc import Container, Iterator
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


def read_all_objects(
    outline: Outline,
    read: FileReader,
    classes: Container[str] | None = None,
    *,
    with_graph_nodes: bool = False,
    with_samples: bool = False,
) -> Iterator[tuple[StoredObject, Any]]:
    """Each object, and its members or an unread leaf. `classes` are in lower case."""
    r, exports = Reader(outline.package, read, with_samples=with_samples), outline.exports
    mains, parts, keys = _name_objects(outline, read)
    actors, nodes = placed_actors(outline, r), outline.graph_nodes()
    if classes is None:
        wanted = exports.keys() - (() if with_graph_nodes else nodes)
    else:
        wanted = {index for index in exports if outline.class_of(index).lower() in classes}
        wanted |= {actors[index][0] for index in wanted if index in actors}
        wanted |= {index for index, main in mains.items() if main.asset in wanted}

    for index, export in exports.items():
        main, (actor, map_) = mains.get(index), actors.get(index, (0, None))
        is_read, has_outers = index in wanted, index in outline.inner_paths
        stored = StoredObject(
            index,
            keys[index],
            main.role if main else "inner",
            main.name if main else export.name,
            *outline.classes[export.class_index],
            keys.get(export.outer) if has_outers else None,
            outline.path(index),
            outline.archetype(index),
            outline.path(export.super_index),
            keys.get(actor),
            map_,
            index in nodes,
            is_read,
        )
        if not has_outers:
            yield stored._replace(is_read=True), outline.paths[index]
        else:
            yield stored, _content(r, outline, index, with_native=True) if is_read else {}
    for number, (key, part) in enumerate(parts.items(), len(exports) + 1):
        is_read = part.asset in wanted
        identity = number, key, part.role, part.name, None, None, keys[part.asset]
        stored = StoredObject(*identity, None, None, None, None, None, False, is_read)
        yield stored, part.content if is_read else {}


def _name_objects(
    outline: Outline, read: FileReader
) -> tuple[dict[int, MainObject], dict[str, MainObject], dict[int, str]]:
    """The main exports by index, the parts by their unique name, and each export's unique name."""
    names = UniqueNames()  # a row may share its table's name, and a component its Blueprint's
    mains, parts, keys = dict[int, MainObject](), dict[str, MainObject](), dict[int, str]()
    # A table's rows are somebody's work, however long their arrays are.
    rows_reader = Reader(outline.package, read, with_samples=True)
    for main in main_objects(outline, rows_reader, all_parts=True):
        if not main.export:
            parts[names.claim(main.name)] = main
        elif main.export not in mains:
            mains[main.export], keys[main.export] = main, names.claim(main.name)
    for index, export in outline.exports.items():
        if index not in keys:
            keys[index] = names.claim(outline.inner_paths.get(index, export.name))
    return mains, parts, keys


def _content(r: Reader, outline: Outline, index: int, *, with_native: bool) -> Any:
    export = outline.exports[index]
    try:
        found = r.properties(export)
    except BAD_OBJECT as error:
        return "unread", reason(error)
    if with_native:
        add_native_data(r, export, outline.classes[export.class_index][1], found)
    return found
