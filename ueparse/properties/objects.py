"""Which objects of a package hold its settings, and under what names."""

from collections.abc import Iterator
from typing import Any, Final

from ueparse.package import RF_CLASS_DEFAULT_OBJECT, RF_PUBLIC, Export, FileReader, Package
from ueparse.properties.lookup import UniqueNames, indexes, items, members, plain
from ueparse.properties.reader import Reader
from ueparse.properties.scalars import read_name
from ueparse.properties.values import BAD_OBJECT, Undecodable, reason

StoredObject = tuple[str, str, Any]
"""A name, a role, and the object's members or else an unread leaf."""

_CLASS_PARTS: Final = frozenset(
    ("simpleconstructionscript", "inheritablecomponenthandler", "componenttemplates")
)
_SCRIPT_NODE: Final = frozenset(
    ("componenttemplate", "internalvariablename", "variablename", "childnodes")
)


def stored_objects(package: Package, *, with_bulk: bool) -> list[StoredObject]:
    names = UniqueNames()  # a row may share its table's name, and a component its Blueprint's
    with package.reader() as read:
        found = _Walk(package, read, with_bulk).objects()
        return [(names.claim(name), role, content) for name, role, content in found]


class _Walk:
    def __init__(self, package: Package, read: FileReader, with_bulk: bool) -> None:
        self._package, self._read = package, read
        self._reader = Reader(package, read, with_bulk=with_bulk)
        self._outers = list(package.column("export", "outer"))

    def objects(self) -> Iterator[StoredObject]:
        package, flags = self._package, self._package.column("export", "flags")
        assets, defaults = set(), []
        for index, outer in enumerate(self._outers, 1):
            if outer > 0:
                continue
            if flags[index - 1] & RF_CLASS_DEFAULT_OBJECT:
                defaults.append(index)
            elif outer or flags[index - 1] & RF_PUBLIC:
                export = package.export(index)
                class_name = self._reader.class_of(export)
                if outer:
                    yield self._object(export, "asset")
                    yield from self._children(index)
                elif class_name != "metadata" and not class_name.endswith("generatedclass"):
                    asset = self._object(export, "asset")
                    yield asset
                    if class_name == "datatable" or "RowStruct" in asset[2]:  # or a subclass
                        yield from self._rows(export, class_name == "datatable")
                    if class_name != "world":
                        assets.add(f"default__{export.name.lower()}_c")
        for index in defaults:
            export = package.export(index)
            if export.name.lower() in assets:
                yield self._object(export, "defaults")
                yield from self._children(index)
                yield from self._templates(export.class_index)

    def _object(self, export: Export, role: str, name: str = "") -> StoredObject:
        try:
            return name or export.name, role, self._reader.properties(export)
        except BAD_OBJECT as error:
            return name or export.name, role, ("unread", reason(error))

    def _children(self, parent: int) -> Iterator[StoredObject]:
        for index, outer in enumerate(self._outers, 1):
            if outer == parent:
                yield self._object(self._package.export(index), "component")

    def _rows(self, table: Export, is_plain_table: bool) -> Iterator[StoredObject]:
        r, name = self._reader, "Rows"
        try:
            _, at, end = r.properties_and_rest(table, wanted=())
            if at == end and not is_plain_table:
                return
            count, at = r.count(at, end), at + 4
            for _ in range(count):
                name = read_name(r, at)
                row, at = r.tags(at + 8, end)
                yield name, "row", row
                name = "Rows"
            if at != end and is_plain_table:
                raise Undecodable("Data follows the last row")
        except BAD_OBJECT as error:  # rows have no size, so the later ones are lost too
            yield name, "row", ("unread", f"{reason(error)}, and no further row can be read")

    def _templates(self, generated_class: int) -> Iterator[StoredObject]:
        """The components that a Blueprint adds, and its changes to those of its parents."""
        if generated_class not in self._outers:
            return
        try:
            for index, name in dict(self._template_names(generated_class)).items():
                export = self._package.export(index)
                yield self._object(
                    export, "component", name or export.name.removesuffix("_GEN_VARIABLE")
                )
        except BAD_OBJECT as error:
            yield "Components", "component", ("unread", reason(error))

    def _template_names(self, generated_class: int) -> Iterator[tuple[int, str]]:
        look_up = Reader(self._package, self._read, folds=True).look_up
        parts = look_up(generated_class, _CLASS_PARTS)
        pending, seen = [], set()
        for script in indexes(parts, "simpleconstructionscript"):
            roots = look_up(script, ("rootnodes", "rootnode"))
            pending += indexes(roots, "rootnodes") + indexes(roots, "rootnode")
        for index in pending:
            if index not in seen:
                seen.add(index)
                node = look_up(index, _SCRIPT_NODE)
                name = plain(node, "internalvariablename", "") or plain(node, "variablename", "")
                yield from ((found, name) for found in indexes(node, "componenttemplate"))
                pending += indexes(node, "childnodes")
        for handler in indexes(parts, "inheritablecomponenthandler"):
            for record in items(look_up(handler, ("records",)), "records"):
                name = plain(members(record, "componentkey"), "scsvariablename", "")
                yield from ((found, name) for found in indexes(record, "componenttemplate"))
        yield from ((found, "") for found in indexes(parts, "componenttemplates"))
