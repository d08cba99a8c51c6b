"""The classes, structs and enums of what a package stores, which redirects are declared for."""

from contextlib import suppress

from ueparse.package import FileReader, Package
from ueparse.properties.objects import read_main_objects
from ueparse.properties.outline import Outline
from ueparse.properties.reader import Reader
from ueparse.properties.scalars import read_name
from ueparse.properties.tags import Tag, declared_types
from ueparse.properties.values import BAD_VALUE


class _NotingReader(Reader):
    def __init__(self, package: Package, read: FileReader) -> None:
        super().__init__(package, read, with_samples=True)
        self.noted: set[tuple[str, str]] = set()
        self._plain_tag, self.tag = self.tag, self._noting_tag

    def _noting_tag(self, r: Reader, at: int) -> Tag:
        tag = self._plain_tag(r, at)
        with suppress(*BAD_VALUE):
            member = read_name(r, at - 8)
            self.noted |= {(member, name) for name in declared_types(r, at, tag[3])}
        return tag


def stored_types(package: Package, own_package: str) -> set[tuple[str, str, str]]:
    """(object, member, type) for the objects of `property_trees`.

    A member is the name of a tag at any depth, with the short name of each struct or enum that it
    is or holds. The member "" has the path of the object's class.
    """
    outline, found = Outline(package, own_package), set[tuple[str, str, str]]()
    with package.reader() as read:
        r = _NotingReader(package, read)
        for name, main, _ in read_main_objects(outline, r, r):
            if main.export:
                found.add((name, "", outline.class_of(main.export)[1]))
            found |= {(name, *pair) for pair in r.noted}
            r.noted.clear()
    return found
