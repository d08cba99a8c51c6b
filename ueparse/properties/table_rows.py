"""The rows of tables, and a struct's defaults: parts of an export that have a name of their own."""

from collections.abc import Callable, Iterator
from typing import Any, Final

from ueparse.package import Export
from ueparse.properties import scalars as s
from ueparse.properties.lookup import indexes, items, plain
from ueparse.properties.reader import Reader
from ueparse.properties.text import TextIdentity
from ueparse.properties.values import BAD_OBJECT, Collection, Members, Undecodable, reason
from ueparse.versions import Custom

Part = tuple[str, str, Any]
"""A name, a role, and the members or else an unread leaf."""


def _lost(name: str, error: Exception) -> Part:
    """Rows have no size, so the later ones are lost too."""
    return name, "row", ("unread", f"{reason(error)}, and no further row can be read")


def _tagged_rows(r: Reader, table: Export, *, mode_bytes: int, is_plain: bool) -> Iterator[Part]:
    name = "Rows"
    try:
        _, at, end = r.properties_and_rest(table, wanted=())
        if at == end and r.class_of(table) != "datatable":
            return
        count, at = r.count(at, end), at + 4 + mode_bytes
        for _ in range(count):
            name = s.read_name(r, at)
            row, at = r.tags(at + 8, end)
            yield name, "row", row
            name = "Rows"
        if at != end and is_plain:
            raise Undecodable("Data follows the last row")
    except BAD_OBJECT as error:
        yield _lost(name, error)


def data_table_rows(r: Reader, table: Export) -> Iterator[Part]:
    """Also of a subclass, which is known by its RowStruct."""
    is_plain = r.class_of(table) == "datatable"
    try:
        is_table = is_plain or "RowStruct" in r.properties(table, ("RowStruct",))
    except BAD_OBJECT:
        return  # the asset's own row says so
    if is_table:
        yield from _tagged_rows(r, table, mode_bytes=0, is_plain=is_plain)


def _curve_rows(r: Reader, table: Export) -> Iterator[Part]:
    is_plain = r.class_of(table) == "curvetable"
    return _tagged_rows(r, table, mode_bytes=r.has[Custom.CURVE_TABLE_MODE], is_plain=is_plain)


def _string_rows(r: Reader, table: Export) -> Iterator[Part]:
    rows: dict[str, Members] = {}
    lost = []
    try:
        _, at, end = r.properties_and_rest(table, wanted=())
        if at == end:
            return
        namespace, at = s.read_string(r, at, end)
        count, at = r.count(at, end), at + 4
        for _ in range(count):
            key, at = s.read_string(r, at, end)
            source, at = s.read_string(r, at, end)
            if r.has[Custom.TEXT_DEVELOPER_NOTES]:
                at = s.read_string(r, at, end)[1]
            rows[key] = {"SourceString": ("text", source, TextIdentity(namespace, key, True))}
        count, at = r.count(at, end), at + 4
        for _ in range(count):
            key, at = s.read_string(r, at, end)
            notes: Collection
            notes, at = s.pairs(r, at, end, s.name, s.string)
            rows.get(key, {})["MetaData"] = notes
        if at != end:
            raise Undecodable("Data follows the last row")
    except BAD_OBJECT as error:
        lost.append(_lost("Rows", error))
    yield from ((key, "row", members) for key, members in rows.items())
    yield from lost


def _struct_defaults(r: Reader, struct: Export) -> Iterator[Part]:
    """They end the export, after a description of each member that varies with the release."""
    if not r.has[Custom.STRUCT_DEFAULTS]:
        return
    name = f"Default__{struct.name}"
    try:
        members = [
            plain(variable, "VarName", "")
            for data in indexes(r.properties(struct, ("EditorData",)), "EditorData")
            for variable in items(r.look_up(data), "VariablesDescriptions")
        ]
        if not members:
            return
        first_name = r.package.stored_name(members[0])
        _, at, end = r.properties_and_rest(struct, wanted=())
        while (at := r.data.find(first_name, at + 1)) > 0:
            if (found := s.tags_that_fill(r, at, end)) is not None:
                yield name, "defaults", found
                return
        raise Undecodable("The defaults are not where they should be")
    except BAD_OBJECT as error:
        yield name, "defaults", ("unread", reason(error))


BY_CLASS: Final[dict[str, Callable[[Reader, Export], Iterator[Part]]]] = {
    "curvetable": _curve_rows,
    "compositecurvetable": _curve_rows,
    "stringtable": _string_rows,
    "userdefinedstruct": _struct_defaults,
}
