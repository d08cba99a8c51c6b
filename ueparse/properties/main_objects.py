"""The objects that hold an asset's own settings, and the short names that they go by."""

from collections.abc import Iterator
from typing import Any, Final, NamedTuple

from ueparse.package import RF_CLASS_DEFAULT_OBJECT, RF_PUBLIC
from ueparse.properties import table_rows
from ueparse.properties.lookup import indexes, items, members, plain
from ueparse.properties.outline import Outline
from ueparse.properties.reader import Reader
from ueparse.properties.values import BAD_OBJECT, reason

_CLASS_PARTS: Final = frozenset(
    ("simpleconstructionscript", "inheritablecomponenthandler", "componenttemplates")
)
_SCRIPT_NODE: Final = frozenset(
    ("componenttemplate", "internalvariablename", "variablename", "childnodes")
)


class MainObject(NamedTuple):
    name: str
    role: str
    export: int
    """0 for a part of an export, such as a row."""
    asset: int
    content: Any = None
    """The members of such a part, or an unread leaf."""


def main_objects(outline: Outline, rows_reader: Reader, *, all_parts: bool) -> Iterator[MainObject]:
    """Without `all_parts`, the only parts are the rows of DataTables."""
    package, owners, defaults = outline.package, dict[str, int](), []
    all_flags = package.column("export", "flags")
    for index in outline.roots:
        flags = all_flags[index - 1]
        if flags & RF_CLASS_DEFAULT_OBJECT:
            defaults.append(index)
        elif outline.outers[index]:
            yield MainObject(package.outer_and_name(index)[1], "asset", index, index)
            yield from _children(outline, index, index)
        elif flags & RF_PUBLIC:
            export = package.export(index)
            name, class_name = export.name, package.class_of(export).lower()
            if class_name == "metadata" or class_name.endswith("generatedclass"):
                continue
            yield MainObject(name, "asset", index, index)
            parts = table_rows.BY_CLASS.get(class_name) if all_parts else None
            if parts or class_name == "datatable" or "RowStruct" in package.names:
                read = parts or table_rows.data_table_rows
                for key, role, content in read(rows_reader, export):
                    yield MainObject(key, role, 0, index, content)
            if class_name != "world":
                owners[f"default__{name.lower()}_c"] = index
    for index in defaults:
        name, generated_class, *_ = package.export(index)
        if asset := owners.get(name.lower()):
            yield MainObject(name, "defaults", index, asset)
            yield from _children(outline, index, asset)
            if generated_class in outline.children:
                r = Reader(package, rows_reader.read, folds=True)
                yield from _templates(r, generated_class, asset)


def _children(outline: Outline, outer: int, asset: int) -> Iterator[MainObject]:
    for index in outline.children.get(outer, ()):
        yield MainObject(outline.package.outer_and_name(index)[1], "component", index, asset)


def _templates(r: Reader, generated_class: int, asset: int) -> Iterator[MainObject]:
    """The components that a Blueprint adds, and its changes to those of its parents."""
    try:
        for index, variable in dict(_template_names(r, generated_class)).items():
            name = r.package.export(index).name.removesuffix("_GEN_VARIABLE")
            yield MainObject(variable or name, "component", index, asset)
    except BAD_OBJECT as error:
        yield MainObject("Components", "component", 0, asset, ("unread", reason(error)))


def _template_names(r: Reader, generated_class: int) -> Iterator[tuple[int, str]]:
    parts = r.look_up(generated_class, _CLASS_PARTS)
    pending, seen = [], set()
    for script in indexes(parts, "simpleconstructionscript"):
        roots = r.look_up(script, ("rootnodes", "rootnode"))
        pending += indexes(roots, "rootnodes") + indexes(roots, "rootnode")
    for index in pending:
        if index not in seen:
            seen.add(index)
            node = r.look_up(index, _SCRIPT_NODE)
            name = plain(node, "internalvariablename", "") or plain(node, "variablename", "")
            yield from ((found, name) for found in indexes(node, "componenttemplate"))
            pending += indexes(node, "childnodes")
    for handler in indexes(parts, "inheritablecomponenthandler"):
        for record in items(r.look_up(handler, ("records",)), "records"):
            name = plain(members(record, "componentkey"), "scsvariablename", "")
            yield from ((found, name) for found in indexes(record, "componenttemplate"))
    yield from ((found, "") for found in indexes(parts, "componenttemplates"))
