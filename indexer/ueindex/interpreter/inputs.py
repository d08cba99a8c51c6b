"""Makes typed values of the caller's JSON, and says what is wrong with it."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, Final

from ueindex.classes.names import bare_path, short_name
from ueindex.errors import QueryError, suggestion
from ueindex.interpreter.classes import Class, Classes
from ueindex.interpreter.project import Packages
from ueindex.interpreter.schema import Schema, with_normal_rotation
from ueindex.interpreter.types import NUMBERS, WILDCARD, Type
from ueindex.interpreter.values import (
    Enumerator,
    Map,
    NotKnown,
    Object,
    PartialStruct,
    Set,
    Struct,
    Unknown,
    Untyped,
    Value,
    key_of,
)

_EXPECTED: Final = {
    "bool": "true or false",
    "byte": "a whole number from 0 to 255",
    "int": "a whole number that fits in 32 bits",
    "int64": "a whole number that fits in 64 bits",
    **dict.fromkeys(("single", "double"), "a number"),
    **dict.fromkeys(("string", "name", "text"), "a string in double quotes"),
    **dict.fromkeys(("array", "set"), "a list, such as [1, 2]"),
    "map": 'an object, such as {"Key": 1}, or a list of pairs',
    "enum": "the name of an entry",
    "struct": 'an object of members, such as {"X": 0, "Y": 0, "Z": 0}',
    "object": 'null, a name, or an object such as {"class": "BP_Hero", "Health": 50}',
    "class": "null or the name of a class",
}


def loose(name: str) -> str:
    """The editor shows bIsLocked as `Is Locked`, and MaxHealth as `Max Health`."""
    bare = name[1:] if name[:1] == "b" and name[1:2].isupper() else name
    return bare.replace(" ", "").lower()


def matching_name(name: str, known: Iterable[str]) -> str | None:
    """Return the known name that the caller means."""
    names = list(known)
    exact = (each for each in names if each.lower() == name.lower())
    return next(exact, None) or next((each for each in names if loose(each) == loose(name)), None)


def no_such(owner: str, noun: str, name: str, known: Iterable[str]) -> QueryError:
    names = list(dict.fromkeys(known))
    hint = suggestion(name, names) or (
        f" It has: {', '.join(names[:40])}." if names else " It has none."
    )
    return QueryError(f"{owner} has no {noun} named {name}.{hint}")


class Inputs:
    def __init__(self, packages: Packages, schema: Schema, classes: Classes) -> None:
        self._packages, self._schema, self._classes = packages, schema, classes
        self.objects: dict[str, Object] = {}
        """The same name is the same object."""

    def value(self, type_: Type, given: Any, what: str, base: Value = None) -> Value:
        """The members that a struct leaves out keep their values in `base`, or their defaults."""
        kind = type_.kind
        if type(given) is Unknown:
            return given
        is_number = isinstance(given, int | float) and not isinstance(given, bool)
        if kind in ("single", "double") and is_number and not _is_huge(given):
            return NUMBERS[kind](given)
        if kind in NUMBERS and is_number and given % 1 == 0 and not _is_huge(given):
            if NUMBERS[kind](int(given)) == given:
                return int(given)
        elif kind == "bool" and isinstance(given, bool):
            return given
        elif kind in ("string", "name", "text") and isinstance(given, str):
            return given or self._schema.zero(type_)
        elif kind == "enum" and (isinstance(given, str) or type(given) is int):
            return self._entry(type_, given, what)
        elif kind == "struct" and isinstance(given, str) and type_.name.lower() == "gameplaytag":
            return self._struct(type_, {"TagName": given}, what, None)
        elif kind == "struct" and isinstance(given, Mapping):
            return self._struct(type_, given, what, base)
        elif kind in ("object", "class", "delegate") and given is None:
            return None
        elif kind == "class" and isinstance(given, str):
            return self._schema.object(self._class_path(given), type_)
        elif kind == "object" and isinstance(given, str | Mapping):
            return self._object(type_, given, what)
        elif type_.item and type_.value and (pairs := _pairs(type_.item, given)) is not None:
            keys = [self.value(type_.item, key, f"A key of {what}") for key, _ in pairs]
            values = [self.value(type_.value, item, f"{what}[{key}]") for key, item in pairs]
            return Map(zip(_keys(keys, what), zip(keys, values, strict=True), strict=True))
        elif type_.item and not type_.value and isinstance(given, list | tuple | set):
            items = [self.value(type_.item, item, f"{what}[{n}]") for n, item in enumerate(given)]
            return items if kind == "array" else Set(zip(_keys(items, what), items, strict=True))
        expected = _EXPECTED.get(kind, "nothing that can be given")
        raise QueryError(f"{what} takes {expected}, not {json.dumps(given, default=repr)[:80]}.")

    def _entry(self, type_: Type, given: int | str, what: str) -> Value:
        entry, entries = self._schema.entry(type_, given), self._schema.enumerators(type_)
        if entries and not isinstance(entry, Enumerator):
            labels = (each.label for each in entries.values())
            raise no_such(f"{what}: {type_.name}", "entry", str(given), labels)
        return entry

    def _struct(self, type_: Type, given: Mapping[str, Any], what: str, base: Value) -> Value:
        struct = base if isinstance(base, Struct) else self._schema.zero(type_)
        for name, part in given.items():
            if type(struct) is PartialStruct:
                struct[struct.spelling(str(name))] = Untyped(part, is_given=True)
                continue
            member = self._schema.member(type_, matching_name(str(name), struct) or str(name))
            if member.type is WILDCARD:
                raise no_such(f"{what}: {type_.name}", "member", str(name), struct)
            struct[member.name] = self.value(
                member.type, part, f"{what}.{name}", struct[member.name]
            )
        return with_normal_rotation(type_, struct)

    def _class_path(self, name: str) -> str:
        found = self._classes.find(bare_path(name))
        return found.path if found else self._packages.native_class(bare_path(name))

    def _named(self, type_: Type, name: str) -> Object:
        """A Blueprint's name makes an instance of it, and any other asset's means that asset."""
        if name.lower() in self.objects:
            return self.objects[name.lower()]
        path = bare_path(name)
        if blueprint := self._classes.find(path):
            return self.instance(name, blueprint)
        if "." not in path and not isinstance(found := self._packages.find(path), str):
            path = found.name
        if path.startswith("/"):
            return self._schema.object(path if "." in path else f"{path}.{short_name(path)}", type_)
        return self.objects.setdefault(name.lower(), Object(name, type_.path))

    def _object(self, type_: Type, given: str | Mapping[str, Any], what: str) -> Object:
        if isinstance(given, str):
            return self._named(type_, given)
        variables = dict(given)
        stated = variables.pop("class", None)
        class_path = self._class_path(str(stated)) if stated else type_.path
        blueprint = self._classes.find(class_path)
        made = Object(what, class_path, bool(stated or blueprint))
        made.given = {str(name): value for name, value in variables.items()}
        self.objects[f"{what} {len(self.objects)}"] = made
        return made

    def instance(self, name: str, blueprint: Class) -> Object:
        made = self.objects[name.lower()] = Object(name, blueprint.path, is_exact=True, stored={})
        return made


def _is_huge(number: float) -> bool:
    return isinstance(number, int) and abs(number) > 10**300


def _keys(items: list[Value], what: str) -> list[object]:
    try:
        return [key_of(item) for item in items]
    except (TypeError, NotKnown):
        raise QueryError(f"{what} has keys that only C++ can compare. Leave it out.") from None


def _pairs(key: Type, given: Any) -> list[Any] | None:
    """JSON writes every key as a string, so numbers are read back from theirs."""
    if isinstance(given, Mapping):
        is_number = key.kind in NUMBERS
        return [
            (int(name) if is_number and str(name).removeprefix("-").isdecimal() else name, value)
            for name, value in given.items()
        ]
    is_list = isinstance(given, list | tuple)
    is_pairs = is_list and all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in given)
    return list(given) if is_pairs else None
