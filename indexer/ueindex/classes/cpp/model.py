"""The facts that are kept of the C++. They depend on no other file than the one they come from."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, Final, Literal

import msgspec
from msgspec import Raw, Struct

EVERYTHING: Final = ""
ANY_POINTER: Final = "*"
LOCAL: Final = "local "
"""This comes before the name of a pointer that is not a member."""

Action = Literal["set", "change", "make", "point", "replace", "call", "pass"]


class Effect(Struct, array_like=True, frozen=True):
    """One thing that a constructor does, or may do.

    | action | path | text | through |
    |---|---|---|---|
    | set | A member | The literal | The pointer whose member it is |
    | change | A member, or `EVERYTHING` | How, in words | The pointer whose member it is |
    | make | A component, if known | Its class | The member or local that then points to it |
    | point | A class that it is cast to | A pointer | The member or local that gets a copy of it |
    | replace | A component | Its class, if any | |
    | call | A function | The class before its `::` | The pointer whose method it is |
    | pass | A member that is an argument | `helper` or `method` | |
    """

    action: Action
    path: str
    text: str
    through: str
    line: int
    arguments: tuple[str, ...] = ()
    """A call that always runs has each argument as a literal, or else empty."""


class Function(Struct, array_like=True):
    """A constructor, or a function that the engine calls after it, or a helper of those."""

    owner: str
    name: str
    line: int
    effects: list[Effect] | None
    """It is None if the function is only declared here."""
    file: str = ""


class Property(Struct, array_like=True):
    name: str
    type: str
    """The type is as in C++, but `*` for any reference and `[]` for any array, set or map."""
    line: int
    is_config: bool
    config_key: str = ""
    """Its name in an .ini file. Empty for a set or a map, whose lines we do not read."""
    is_global_config: bool = False


class Class(Struct, array_like=True):
    """A `UCLASS`, named without its `U` or `A`, or a `USTRUCT`, named with its `F`."""

    name: str
    parent: str
    line: int
    is_struct: bool
    properties: list[Property]
    methods: list[str]
    """A name appears once for each overload. The `getters` are left out."""
    initialisers: list[Effect]
    functions: list[Function]
    file: str = ""
    getters: dict[str, str] = {}
    """Each const getter maps to the member that it returns, if that is all it does."""
    config: str = ""
    """The `X` of `UCLASS(Config=X)`."""
    is_per_object_config: bool = False


class Enum(Struct, array_like=True):
    name: str
    values: list[str]
    zero: str | None
    """The value of a property that nothing sets."""


class FileFacts(Struct, array_like=True):
    classes: list[Class] = []
    enums: list[Enum] = []
    functions: list[Function] = []
    """These are defined outside their class."""


class Code(Struct, dict=True):
    """All files together. A class is decoded only when it is asked for."""

    parents: dict[str, tuple[str, str]] = {}
    """Each `UCLASS` as it is spelt, and its parent, by lower-case name."""
    classes: dict[str, Raw] = {}
    enums: dict[str, Raw] = {}
    owners: Raw = Raw(b"{}")
    """It maps each lower-case property or component to the classes that declare or make it."""

    @classmethod
    def of(cls, classes: Iterable[Class], enums: Iterable[Enum]) -> "Code":
        code, owners = cls(), dict[str, list[str]]()
        for each in classes:
            code.classes[each.name.lower()] = Raw(msgspec.json.encode(each))
            if each.is_struct:
                continue
            if each.parent:
                code.parents[each.name.lower()] = each.name, each.parent
            effects = [*each.initialisers, *(e for f in each.functions for e in f.effects or ())]
            made = [e.path for e in effects if e.action in ("make", "replace") and e.path]
            for name in {*(p.name for p in each.properties), *made}:
                owners.setdefault(name.lower(), []).append(each.name)
        code.enums = {enum.name: Raw(msgspec.json.encode(enum)) for enum in enums}
        code.owners = Raw(msgspec.json.encode(owners, order="sorted"))
        return code

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Code":
        classes = msgspec.convert(record.get("classes", []), list[Class])
        return cls.of(classes, msgspec.convert(record.get("enums", []), list[Enum]))

    def as_record(self) -> dict[str, Any]:
        """Return plain lists and texts, for an export."""
        parts = {"classes": self.classes, "enums": self.enums}
        return {name: list(map(msgspec.json.decode, part.values())) for name, part in parts.items()}

    @cached_property
    def _decoded(self) -> dict[str, Class]:
        return {}

    def find_class(self, name: str) -> Class | None:
        if (key := name.lower()) not in self._decoded and key in self.classes:
            self._decoded[key] = msgspec.json.decode(self.classes[key], type=Class)
        return self._decoded.get(key)

    def find_enum(self, name: str) -> Enum | None:
        return msgspec.json.decode(self.enums[name], type=Enum) if name in self.enums else None

    @cached_property
    def classes_with(self) -> dict[str, list[str]]:
        return msgspec.json.decode(self.owners, type=dict[str, list[str]])


def merged(files: Iterable[tuple[str, FileFacts]]) -> Code:
    """Gives each class its functions, from whichever file defines them."""
    classes, enums = dict[str, Class](), dict[str, Enum]()
    outside: list[Function] = []
    for file, facts in files:
        for each in facts.classes:
            each.file = file
            for function in each.functions:
                function.file = file
            first = classes.setdefault(each.name.lower(), each)
            if first is not each:  # under #if, or in two plugins of which one is used
                first.parent = first.parent if first.parent == each.parent else ""
                why = f"is declared again in {file}"
                first.initialisers.append(Effect("change", EVERYTHING, why, "", first.line))
        for enum in facts.enums:
            if (other := enums.get(enum.name)) and other != enum:
                enum = Enum(enum.name, list(dict.fromkeys(other.values + enum.values)), None)
            enums[enum.name] = enum
        for function in facts.functions:
            function.file = file
            outside.append(function)
    for function in outside:
        if owner := classes.get(function.owner.lower()):
            owner.functions.append(function)
    return Code.of(classes.values(), enums.values())


def class_name(spelt: str) -> str:
    """Drop the prefix of a class, so that `AHero` gives `Hero`."""
    return spelt[1:].removeprefix("DEPRECATED_") if spelt[:1] in ("A", "U") else spelt
