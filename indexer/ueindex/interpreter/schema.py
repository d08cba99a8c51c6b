"""Gives each type its zero, and makes typed values of what packages store."""

import re
from contextlib import suppress
from functools import cache
from typing import Any, Final

from ueindex.classes.names import bare_path, short_name
from ueindex.interpreter.library.rotations import normalised, rotator_of
from ueindex.interpreter.project import Packages
from ueindex.interpreter.types import (
    ENGINE_STRUCTS,
    NUMBERS,
    WILDCARD,
    Member,
    Type,
    type_of,
)
from ueindex.interpreter.values import (
    Enumerator,
    Map,
    NotKnown,
    Object,
    PartialStruct,
    Set,
    Struct,
    Unknown,
    UnnamedEntry,
    Untyped,
    Value,
    copied,
    key_of,
)
from ueindex.project.struct_text import parse
from ueparse.graphs import Definitions, Unread
from ueparse.properties.values import Collection

_MEMBER_SUFFIX: Final = re.compile(r"_\d+_([0-9A-Fa-f]{32})$")
_ZEROS: Final = {"bool": False, "string": "", "text": "", "name": "None"}
_CONTAINERS: Final = {"array": list, "set": Set, "map": Map}


class Schema:
    def __init__(self, packages: Packages) -> None:
        self._packages = packages
        self._objects: dict[str, Object] = {}
        self.members = cache(self._members)
        self.enumerators = cache(self._enumerators)

    def _definitions(self, path: str) -> Definitions | None:
        found = self._packages.find(path) if path else ""
        return None if isinstance(found, str) else Definitions(found.package, found.name)

    def _members(self, struct: Type) -> list[Member] | None:
        """Return None for a struct whose layout only C++ knows."""
        if struct.path.lower().startswith("/script/"):
            return ENGINE_STRUCTS.get(struct.name.lower())
        definitions = self._definitions(struct.path)
        fields = definitions.struct() if definitions else None
        if fields is None:
            return None
        return [Member(f.label or f.name, type_of(f), f.default, f.name) for f in fields]

    def member(self, struct: Type, name: str) -> Member:
        """Find a member by its stored or shown name. Its GUID finds one that was renamed since."""
        name = self._packages.current_member(struct.path, name)
        guid = _MEMBER_SUFFIX.search(name)
        for each in self.members(struct) or ():
            is_named = name.lower() in (each.name.lower(), each.stored_name.lower())
            if is_named or (guid and each.stored_name.endswith(guid[1])):
                return each
        return Member(_MEMBER_SUFFIX.sub("", name), WILDCARD)

    def _enumerators(self, enum: Type) -> dict[object, Enumerator]:
        """Key the entries by number, stored name and display name. An enum of C++ has none."""
        definitions = self._definitions(enum.path)
        found: dict[object, Enumerator] = {}
        for number, (name, label) in enumerate(
            ((definitions and definitions.enum()) or {}).items()
        ):
            found[number] = found[name.lower()] = entry = Enumerator(number)
            entry.label = label
            found.setdefault(label.lower(), entry)
        return found

    def entry(self, enum: Type, value: int | str) -> Value:
        entries = self.enumerators(enum)
        if isinstance(value, str):
            name = self._packages.current_entry(enum.path, value.rpartition("::")[2])
            return entries.get(name.lower(), name)
        return entries.get(value, value if entries else UnnamedEntry(value))

    def object(self, path: str, type_: Type) -> Object:
        """The same path is the same object."""
        path = self._packages.current(path)
        class_path = "/Script/CoreUObject.Class" if type_.kind == "class" else type_.path
        key = short_name(path) if path.lower().startswith("/script/") else path
        return self._objects.setdefault(key.lower(), Object(path, class_path))

    def zero(self, type_: Type) -> Value:
        kind = type_.kind
        if kind in NUMBERS:
            return NUMBERS[kind](0)
        if kind in _CONTAINERS:
            return _CONTAINERS[kind]()
        if kind == "enum":
            return self.entry(type_, 0)
        if kind == "struct":
            if (members := self.members(type_)) is None:
                return PartialStruct()
            return Struct({each.name: self.literal(each.type, each.default) for each in members})
        if kind in ("object", "class", "delegate"):
            return None
        return _ZEROS.get(kind, Unknown("A pin has no type. Compile the Blueprint and save it."))

    def literal(self, type_: Type, text: str) -> Value:
        if not text:
            return self.zero(type_)
        is_exported_text = type_.kind == "text" and text.startswith(("NSLOCTEXT(", "INVTEXT("))
        if type_.kind != "struct" and type_.kind not in _CONTAINERS and not is_exported_text:
            return self.stored(type_, text, None)
        try:
            tree = (
                [parse(part) for part in text.split("|")] if _is_transform(type_) else parse(text)
            )
        except ValueError:
            return _unreadable(text)
        is_one = _is_transform(type_) and len(tree) == 1
        return self.stored(type_, tree[0] if is_one else tree, self.zero(type_))

    def stored(self, type_: Type, stored: Any, inherited: Value) -> Value:
        """A struct, set or map is stored as its difference from the `inherited` one."""
        try:
            if isinstance(stored, Unread):
                return _unreadable(f"of a {type_.name}")
            if type_.kind == "struct":
                return self._struct(type_, stored, inherited)
            if type_.item:
                return self._container(type_, type_.item, stored or [], inherited)
            return self._scalar(type_, stored)
        except (TypeError, ValueError, AttributeError, OverflowError, NotKnown):
            return _unreadable(stored if isinstance(stored, str) else f"of a {type_.name}")

    def _scalar(self, type_: Type, stored: Any) -> Value:
        kind = type_.kind
        if kind == "bool":
            return str(stored).lower() in ("true", "1", "yes", "on")
        if kind in ("single", "double"):
            return NUMBERS[kind](float(stored.rstrip("f") if isinstance(stored, str) else stored))
        if kind in NUMBERS:
            return NUMBERS[kind](int(str(stored).partition(".")[0]))
        if kind == "enum":
            return self.entry(type_, int(stored) if str(stored).isdecimal() else stored)
        if kind in ("object", "class"):
            return None if stored in (None, "", "None") else self.object(bare_path(stored), type_)
        if kind == "text" and stored.startswith("LOCTABLE("):
            return Unknown(f"The text {stored} comes from a string table, which is not read.")
        if not isinstance(stored, str):
            raise ValueError(stored)
        return stored

    def _struct(self, type_: Type, stored: Any, inherited: Value) -> Value:
        members = self.members(type_)
        if not isinstance(stored, dict):
            if not members:  # C++ writes it in a form of its own
                return PartialStruct()
            parts = stored if isinstance(stored, list) else [stored] * bool(stored)
            stored = {member.name: part for member, part in zip(members, parts, strict=False)}
        if type(inherited) is Unknown:
            inherited = Struct({m.name: inherited for m in members}) if members else PartialStruct()
        struct: Struct = copied(inherited)
        for name, part in stored.items():
            member = self.member(type_, name)
            if _is_transform(type_) and isinstance(part, dict) and "w" in map(str.lower, part):
                axes = Struct(part)
                struct[member.name] = rotator_of([float(axes[axis]) for axis in "XYZW"])
            elif not members:
                struct[struct.spelling(member.name)] = Untyped(part)
            elif member.type is not WILDCARD:
                struct[member.name] = self.stored(member.type, part, struct[member.name])
        return with_normal_rotation(type_, struct)

    def _container(self, type_: Type, item: Type, stored: Any, inherited: Value) -> Value:
        def items(of: Type, parts: Any) -> list[Value]:
            if not isinstance(parts, list):
                raise ValueError(parts)
            return [self.stored(of, part, self.zero(of)) for part in parts]

        if type_.kind == "array":
            return items(item, stored)
        if not isinstance(stored, Collection):
            keys, values = zip(*stored, strict=True) if type_.value and stored else (stored, ())
            stored, inherited = Collection(list(keys), list(values), []), self.zero(type_)
        if type(inherited) is Unknown:
            return inherited
        container = copied(inherited)
        for key in items(item, stored.removed):
            container.pop(key_of(key), None)
        keys = items(item, stored.keys)
        entries = zip(keys, items(type_.value, stored.values), strict=True) if type_.value else keys
        container.update(zip(map(key_of, keys), entries, strict=True))
        return container


def with_normal_rotation(type_: Type, struct: Struct) -> Struct:
    """A transform keeps a quaternion, so its rotation comes back in the usual range."""
    if _is_transform(type_):
        with suppress(TypeError, ValueError):
            struct["Rotation"] = normalised(struct["Rotation"])
    return struct


def _is_transform(type_: Type) -> bool:
    return type_.path.lower() == "/script/coreuobject.transform"


def _unreadable(what: str) -> Unknown:
    return Unknown(f"The stored value {what[:80]} cannot be read. Give it with --set or --input.")
