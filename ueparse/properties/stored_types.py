"""The classes, structs and enums of what a package stores, which redirects are declared for."""

from contextlib import suppress

from ueparse.package import FileReader, Package
from ueparse.properties.main_objects import main_objects
from ueparse.properties.native_data import read_content
from ueparse.properties.outline import Outline
from ueparse.properties.reader import Reader
from ueparse.properties.scalars import read_name
from ueparse.properties.tags import Tag, declared_types
from ueparse.properties.values import BAD_VALUE


class _NotingReader(Reader):
    def __init__(self, package: Package, read: FileReader) -> None:
        super().__init__(package, read, with_samples=True)
        self._noted: set[tuple[str, str]] = set()
        self._plain_tag, self.tag = self.tag, self._noting_tag

    def _noting_tag(self, r: Reader, at: int) -> Tag:
        tag = self._plain_tag(r, at)
        with suppress(*BAD_VALUE):
            member = read_name(r, at - 8)
            self._noted |= {(member, name) for name in declared_types(r, at, tag[3])}
        return tag

    def take_noted(self, number: int) -> set[tuple[int, str, str]]:
        noted, self._noted = self._noted, set()
        return {(number, *pair) for pair in noted}


def stored_types(package: Package, own_package: str) -> set[tuple[int, str, str]]:
    """(number, member, type) for every object, numbered as `StoredObject` is.

    A member is the name of a tag at any depth, with the short name of each struct or enum that it
    is or holds.
    """
    outline, found = Outline(package, own_package), set[tuple[int, str, str]]()
    outline.check()
    with package.reader() as read:
        r, number = _NotingReader(package, read), package.summary.export_count
        for index in range(1, number + 1):
            read_content(r, index)
            found |= r.take_noted(index)
        for main in main_objects(outline, r, all_parts=True):
            number += not main.export
            found |= r.take_noted(main.export or number)
    return found
