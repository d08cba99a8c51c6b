"""What it takes to run a graph beyond its wires: variables, structs, enums and defaults.

Values are plain: a dict for a struct, a list for an array, a `Collection` for a set or a map, a
path or None for a reference, and `Unread` for what could not be decoded.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import product
from typing import Any, Final, NamedTuple

from ueparse.graphs.context import Context, container_of
from ueparse.graphs.model import PinType, Variable
from ueparse.package import RF_CLASS_DEFAULT_OBJECT, Package
from ueparse.properties.format.primitives import int32, two_uint32
from ueparse.properties.lookup import indexes, items, members, plain
from ueparse.properties.reader import Reader
from ueparse.properties.values import BAD_OBJECT, Collection, Members, Undecodable, reason

_ENUM_LAYOUTS: Final = tuple(product((0, 4), (16, 9)))
"""The bytes before the list of entries, and those of an entry. Both changed in 4.x."""


class DefinitionError(Exception):
    """An object cannot be decoded. The message says why."""


class Unread(NamedTuple):
    reason: str


class Field(NamedTuple):
    """A member variable, a local variable, or a member of a struct."""

    name: str
    label: str
    """The name that the editor shows."""
    type: PinType
    value_type: PinType | None
    """The type of a map's values."""
    default: str
    """The default value as text. It is empty for the type's own default."""


class Definitions:
    """Each method may raise `DefinitionError`, or `AssetError` if the file cannot be read."""

    def __init__(self, package: Package, own_package: str) -> None:
        self._package, self._own_package = package, own_package

    @contextmanager
    def _context(self) -> Iterator[Context]:
        try:
            with Reader.of(self._package, self._own_package) as reader:
                yield Context(reader)
        except BAD_OBJECT as error:
            raise DefinitionError(reason(error)) from None

    def _of_class(self, name: str) -> int:
        package = self._package
        exports = enumerate(package.exports, 1)
        return next((n for n, each in exports if package.class_of(each).lower() == name), 0)

    def variables(self, index: int) -> list[Field]:
        """Return the variables of the Blueprint, or the function entry, at this export."""
        with self._context() as context:
            return variables_of(context, index)

    def properties(self, index: int) -> dict[str, Any]:
        """Return every property that an export stores."""
        with self._context() as context:
            stored = context.reader.look_up(index, folds=False)
            return {name: _plain(context, value) for name, value in stored.items()}

    def values(self, index: int, variables: Sequence[Variable]) -> dict[str, Any]:
        """Return `properties` under the names that their class's `variables` have today."""
        with self._context() as context:
            guids = context.reader.guids_in_tags(index)
        known = [each for each in variables if each.guid.strip("0")]
        kept, renamed = {}, {}
        for name, value in self.properties(index).items():
            names = [each.name for each in known if each.guid == guids.get(name)]
            if names and name not in names:
                renamed[names[0]] = value
            else:
                kept[name] = value
        return kept | renamed

    def default_object(self, generated_class: str) -> int:
        """Return the export that stores how a class's defaults differ from its parent's."""
        name = f"default__{generated_class.rpartition('.')[2].lower()}"
        for index, export in enumerate(self._package.exports, 1):
            if export.flags & RF_CLASS_DEFAULT_OBJECT and export.name.lower() == name:
                return index
        raise DefinitionError("It has no default object")

    def asset(self, name: str) -> tuple[int, str] | None:
        """Return the export and the class of the asset with this name."""
        for index, export in enumerate(self._package.exports, 1):
            if not export.outer and export.name.lower() == name.lower():
                with self._context() as context:
                    return index, context.path(export.class_index)
        return None

    def struct(self) -> list[Field] | None:
        """Return the members of the package's Blueprint struct, if it has one."""
        if not (index := self._of_class("userdefinedstruct")):
            return None
        with self._context() as context:
            look_up = context.reader.look_up
            for data in indexes(look_up(index, ("editordata",)), "editordata"):
                described = items(look_up(data), "variablesdescriptions")
                return [_struct_member(context, each) for each in described]
        return None

    def enum(self) -> dict[str, str] | None:
        """Return the package's enum, if any: display names by stored name, in order of value."""
        if not (index := self._of_class("userdefinedenum")):
            return None
        with self._context() as context:
            stored = context.reader.look_up(index)
            names = _enum_entries(self._package, *context.reader.rest())
            shown = _plain(context, stored.get("displaynamemap") or stored.get("displaynames", []))
        if isinstance(shown, Collection):
            labels = dict(zip(shown.keys, shown.values or (), strict=False))
        else:
            labels = dict(zip(names, shown, strict=False))
        return {name: str(labels.get(name) or name) for name in names}


def variables_of(context: Context, index: int) -> list[Field]:
    """Return the variables of a Blueprint or a function entry. Raises one of `BAD_OBJECT`."""
    stored = context.reader.look_up(index, ("newvariables", "localvariables"))
    return [
        Field(
            plain(each, "varname", ""),
            plain(each, "varname", ""),
            context.tagged_pin_type(members(each, "vartype")),
            context.value_type(members(each, "vartype")),
            plain(each, "defaultvalue", ""),
        )
        for each in items(stored, "newvariables") + items(stored, "localvariables")
    ]


def _enum_entries(package: Package, data: bytes, at: int) -> list[str]:
    """Return an enum's names without their prefix. The last, only a count, is left out."""
    for before, size in _ENUM_LAYOUTS:
        first = at + before + 4
        count = int32(data, first - 4)[0]
        if count > 0 and len(data) - first - count * size in (1, 2):
            names = (package.name(*two_uint32(data, first + n * size)) for n in range(count - 1))
            return [name.rpartition(":")[2] for name in names]
    raise Undecodable("The enum's entries have a layout that is not known")


def _struct_member(context: Context, stored: Members) -> Field:
    terminal = plain(stored, "category", ""), plain(stored, "subcategory", ""), 0
    type_ = context.pin_type(terminal, container_of(stored))
    path = _plain(context, stored.get("subcategoryobject", ("reference", 0)))
    return Field(
        plain(stored, "varname", ""),
        plain(stored, "friendlyname", ""),
        type_._replace(object=path if isinstance(path, str) else ""),
        context.value_type(stored),
        plain(stored, "defaultvalue", ""),
    )


def _plain(context: Context, value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _plain(context, member) for name, member in value.items()}
    if isinstance(value, list):
        return [_plain(context, item) for item in value]
    if isinstance(value, Collection):
        values = None if value.values is None else _plain(context, value.values)
        return Collection(_plain(context, value.keys), values, _plain(context, value.removed))
    if type(value) is not tuple or value[0] in ("unread", "bytes"):
        return Unread("It could not be decoded")
    kind, content, *_ = value
    if kind == "enum":
        return content.rpartition("::")[2]
    if kind != "reference":
        return content
    path = context.path(content) if isinstance(content, int) else content
    return None if path in ("", "None") else path
