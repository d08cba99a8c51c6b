"""A few exports of one package, under the names that they have among all of its objects."""

from collections.abc import Collection
from typing import NamedTuple

from ueparse.package import Package
from ueparse.properties.format import jobs, kinds
from ueparse.properties.format.state import float_of
from ueparse.properties.reader import Reader
from ueparse.properties.text import TextIdentity, identity_of


class Value(NamedTuple):
    """A row of `Contents.properties`."""

    path: str
    type: str
    value: str
    identity: TextIdentity | None
    """How the value is localised, if it is a text that is not empty."""
    is_hard_reference: bool


class ChosenObject(NamedTuple):
    """The names are as in `StoredObject`. For a part, such as a row, `export` is its asset."""

    export: int
    object: str
    role: str
    name: str
    values: list[Value]


def read_chosen_objects(
    reader: Reader, exports: Collection[int], types: Collection[str] = kinds.TYPES
) -> list[ChosenObject]:
    """Read these exports and their parts, in order, with their values of these types.

    Call it once for a package. Raises `AssetError` if the tables are bad.
    """
    if not exports:
        return []
    r, found = reader.state, dict[int, ChosenObject]()
    reader.run(jobs.LIST)
    for index in exports:
        r.object_marks[index] |= jobs.CHOSEN
    r.cells = r.listed_end = 0
    r.cell_kinds = sum(1 << kind for kind, name in enumerate(kinds.TYPES) if name and name in types)
    r.cell_kinds |= 1 << kinds.BEGIN
    reader.run(jobs.READ, jobs.NATIVE_DATA)
    texts = r.texts
    for number in (*sorted(exports), *range(r.export_count + 1, r.last_object + 1)):
        export = number if number <= r.export_count else r.object_asset[number]
        if export in exports:
            names = r.object_key[number], r.object_role[number], r.object_label[number]
            found[number] = ChosenObject(export, *(texts[name] for name in names), [])  # type: ignore[call-arg, arg-type]
    values = list[Value]()
    for key, value in zip(r.cell_key[: r.cells], r.cell_value[: r.cells], strict=True):
        path, kind = divmod(key, 1 << kinds.BITS)
        identity = None
        if kind == kinds.BEGIN:
            values = found[value].values if value in found else []
            continue
        if kind in (kinds.SINGLE, kinds.DOUBLE):
            text = str(float_of(kind, value))
        elif (text := texts[value & 0xFFFF_FFFF]) and kind == kinds.TEXT:
            identity = identity_of(texts, value & 0xFFFF_FFFF, value >> 32)
        is_hard = kind == kinds.HARD_REFERENCE
        values.append(Value(texts[r.step_text[path]], kinds.TYPES[kind], text, identity, is_hard))
    return list(found.values())


def inner_path(package: Package, index: int) -> str:
    """Return an export's path within its package, such as `Map:PersistentLevel.Door`."""
    path = package.object_path(index, "/")
    if path.startswith("/."):
        return path[2:]
    outer, name = package.outer_and_name(index)  # an external actor lies in its map's level
    return f"{inner_path(package, outer)}.{name}" if outer > 0 else name
