"""The classes, structs and enums that a package's values belong to, which redirects go by."""

from collections.abc import Iterator
from typing import Final

from ueparse.package import Export, FileReader, Package
from ueparse.properties.lookup import UniqueNames
from ueparse.properties.objects import StoredObject, _Walk
from ueparse.properties.reader import Reader
from ueparse.properties.scalars import read_name, uint32
from ueparse.properties.tags import Tag, complete_tag
from ueparse.versions import UE4

_NAME_A_TYPE: Final = ("structproperty", "enumproperty", "byteproperty")


def stored_types(package: Package, own_package: str) -> set[tuple[str, str, str]]:
    """(object, member, type) for each struct and enum at any depth, objects as in `stored_values`.

    With no member, the type is the path of the object's class.
    """
    names, found = UniqueNames(), set[tuple[str, str, str]]()
    with package.reader() as read:
        walk = _TypeWalk(package, read, own_package)
        for name, _, _ in walk.objects():
            claimed = names.claim(name)
            found |= {(claimed, member, kind) for member, kind in walk.types if kind != "None"}
            walk.types.clear()
    return found


class _TypeWalk(_Walk):
    def __init__(self, package: Package, read: FileReader, own_package: str) -> None:
        super().__init__(package, read, with_bulk=False)
        self.types: set[tuple[str, str]] = set()
        self._own_package, self._read_tag = own_package, self._reader._tag
        self._reader._tag = self._note_tag

    def _object(self, export: Export, role: str, name: str = "") -> StoredObject:
        self.types.add(("", self._package.object_path(export.class_index, self._own_package)))
        return super()._object(export, role, name)

    def _note_tag(self, r: Reader, at: int) -> Tag:
        tag = self._read_tag(r, at)
        is_complete = self._read_tag is complete_tag
        kinds = _in_complete_tag(r, at) if is_complete else _in_old_tag(r, at, value_at=tag[3])
        self.types.update((read_name(r, at - 8), kind) for kind in kinds)
        return tag


def _in_complete_tag(r: Reader, at: int) -> Iterator[str]:
    pending = 1
    while pending:
        (parameters,) = uint32(r.data, at + 8)
        if parameters and read_name(r, at).lower() in _NAME_A_TYPE:
            yield read_name(r, at + 12)
        pending, at = pending + parameters - 1, at + 12


def _in_old_tag(r: Reader, at: int, value_at: int) -> Iterator[str]:
    kind = read_name(r, at).lower()
    if kind in _NAME_A_TYPE:
        yield read_name(r, at + 16)
    elif kind == "arrayproperty" and r.package.versions.ue4 >= UE4.INNER_ARRAY_TAG_INFO:
        inner_type_at = value_at + 12  # after the count, and the name of the elements' own tag
        if read_name(r, at + 16).lower() == "structproperty" and inner_type_at + 24 <= len(r.data):
            yield read_name(r, inner_type_at + 16)
