"""A few exports of one package, under the names that they have among all of its objects."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from ueparse.package import FileReader, Package
from ueparse.properties.lookup import ObjectPaths, UniqueNames
from ueparse.properties.main_objects import main_objects
from ueparse.properties.native_data import read_content
from ueparse.properties.outline import Outline
from ueparse.properties.reader import Reader
from ueparse.properties.rows import Rows
from ueparse.properties.text import TextIdentity


class Value(NamedTuple):
    """A row of `Contents.properties`."""

    path: str
    type: str
    value: str
    identity: TextIdentity | None
    """Of a text that is not empty."""


class ChosenObject(NamedTuple):
    """As in `StoredObject`. For a part, such as a row, `export` is the asset that it belongs to."""

    export: int
    object: str
    role: str
    name: str
    values: list[Value]


def read_chosen_objects(
    package: Package, read: FileReader, own_package: str, exports: Collection[int]
) -> Iterator[ChosenObject]:
    """These exports and their parts, in order. Raises `AssetError` if the tables are bad."""
    if not exports:
        return
    outline, r = Outline(package, own_package), Reader(package, read)
    names, mains, parts = UniqueNames(), dict[int, tuple[str, str, str]](), []
    for main in main_objects(outline, Reader(package, read, with_samples=True), all_parts=True):
        if main.export not in mains:
            named = names.claim(main.name), main.role, main.name
            if main.export:
                mains[main.export] = named
            elif main.asset in exports:
                parts.append(ChosenObject(main.asset, *named, _values(main.content, outline.paths)))
    for index in sorted(exports):
        named = mains.get(index) or (
            names.claim(inner_path(package, index)),
            "inner",
            package.outer_and_name(index)[1],
        )
        yield ChosenObject(index, *named, values_of(r, outline.paths, index))
    yield from parts


def inner_path(package: Package, index: int) -> str:
    """Such as `Map:PersistentLevel.Door`."""
    path = package.object_path(index, "/")
    if path.startswith("/."):
        return path[2:]
    outer, name = package.outer_and_name(index)  # an external actor lies in its map's level
    return f"{inner_path(package, outer)}.{name}" if outer > 0 else name


def values_of(r: Reader, paths: ObjectPaths, index: int) -> list[Value]:
    """What an export stores, or one value that says why it is unread."""
    class_path = paths[r.package.export(index).class_index][1]
    return _values(read_content(r, index, class_path), paths)


def _values(content: Any, paths: ObjectPaths) -> list[Value]:
    rows = Rows()
    rows.add(content, paths)
    identities = map(dict(rows.texts).get, range(len(rows.paths)))
    return list(map(Value, *rows.columns(), identities))
