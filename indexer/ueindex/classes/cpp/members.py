"""The properties that some of the project's classes declare, and the values that they get."""

import re
from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple

from ueindex.classes import engine
from ueindex.classes.cpp import literals
from ueindex.classes.cpp.construction import Component, Construction, Outcome, stored_name
from ueindex.classes.cpp.model import Class, Code, Property
from ueindex.classes.engine import EngineProperty

_DEEPEST_STRUCT: Final = 4


class Value(NamedTuple):
    value: str | None
    place: str
    reason: str = ""
    """This says why the value is unknown."""


class Members:
    """`classes` are those of one lineage, nearest first. Paths are in lower case."""

    def __init__(self, code: Code, classes: Sequence[Class], natives: Sequence[str] = ()) -> None:
        self._code, self.classes = code, classes
        self._construction = Construction(code, classes, natives)
        self._is_whole = classes[-1].parent in ("", "FTableRowBase")
        self._structs: dict[str, Members | None] = {}

    @classmethod
    def of_struct(cls, code: Code, name: str) -> "Members | None":
        chain: list[Class] = []
        found = code.find_class(name)
        while found and found.is_struct and found not in chain:
            chain.append(found)
            found = code.find_class(found.parent)
        return cls(code, chain) if chain else None

    def component(self, name: str) -> Component | None:
        return self._construction.components.get(name)

    def declared(self, name: str) -> tuple[Property, str] | None:
        """Return a property with its place."""
        return self._construction.properties.get(name)

    def components(self) -> Iterator[Component]:
        return iter(self._construction.components.values())

    def set_by(self, path: str) -> str:
        return self._construction.set_by(path)

    def members(self, path: str) -> list[str]:
        """List the members of the struct at a path, unless a parent's source is absent."""
        kind = (self._lookup(path) or ("", ""))[1]
        if not (struct := self._struct(kind)):
            return list(literals.STRUCTS.get(kind, ()))
        declared = struct._construction.properties.values()
        return [stored_name(each.name) for each, _ in declared] if struct._is_whole else []

    def _struct(self, name: str) -> "Members | None":
        if name not in self._structs:
            self._structs[name] = Members.of_struct(self._code, name)
        return self._structs[name]

    def _lookup(self, path: str) -> tuple[str, str] | None:
        """Return a path as it is spelt, and its C++ type."""
        head, _, rest = path.partition(".")
        if not (found := self._construction.properties.get(head)):
            return None
        name, kind = stored_name(found[0].name), found[0].type
        if not rest:
            return name, kind
        if inner := (struct := self._struct(kind)) and struct._lookup(rest):
            return f"{name}.{inner[0]}", inner[1]
        members = literals.STRUCTS.get(kind, {}).items()
        return next(((f"{name}.{m}", typed) for m, typed in members if m.lower() == rest), None)

    def declaration(self, path: str) -> EngineProperty | None:
        if not (found := self._lookup(path)):
            return None
        name, kind = found[0], literals.type_name(found[1])
        if kind.startswith("E") and not self._values(kind):
            kind = "enum"
        return EngineProperty(name, kind, None)

    def assigned(self, path: str) -> EngineProperty | None:
        """Return a component's property that we know of only because a constructor sets it."""
        last = next(self._construction.history(path), None)
        if last and last.literal and last.path == path and "." in path:
            kind = literals.type_name(_type_of(last))
            is_own = path.partition(".")[0] in self._construction.properties
            if kind and (not is_own or self.component(path.partition(".")[0])):
                return EngineProperty(last.spelt, kind, None)
        return None

    def changed_by_hook(self, path: str, hooks: Sequence[str]) -> Value | None:
        """Return an unknown if such a function of the class, or of a struct, may change it."""
        for outcome in self._construction.history(path):
            if outcome.hook in hooks:
                reason = outcome.reason
                reason += "" if outcome.hook in reason else f" ({outcome.hook})"
                return Value(None, outcome.place, reason)
        head, _, rest = path.partition(".")
        holder = self._construction.properties.get(head)
        struct = self._struct(holder[0].type) if holder and rest else None
        return struct.changed_by_hook(rest, hooks) if struct else None

    def paths(self, depth: int = 0) -> Iterator[str]:
        for name, (declared, _) in self._construction.properties.items():
            yield name
            struct = self._struct(declared.type) if depth < _DEEPEST_STRUCT else None
            inner = struct.paths(depth + 1) if struct else literals.STRUCTS.get(declared.type, ())
            yield from (f"{name}.{member.lower()}" for member in inner)

    def default(self, path: str, types: Sequence[str]) -> Value | None:
        """Return None if these classes leave it alone. It is declared with the `types`."""
        head, dot, _ = path.partition(".")
        if dot and (made := self.component(head)) and not made.class_name:
            return Value(None, made.place, "leaves out that component")
        if not (outcome := next(self._construction.history(path), None)):
            return None
        if outcome.literal is None:
            return Value(None, outcome.place, outcome.reason)
        own = self._lookup(path)
        if outcome.path == path and (outcome.literal != "{}" or own):
            kind = own[1] if own else next(iter(types), "") or _type_of(outcome)
            value = self._stored(outcome.literal, kind)
            return Value(value, outcome.place, "gives it a value that we cannot tell")
        holder, member = self._lookup(outcome.path), path.removeprefix(f"{outcome.path}.")
        kind = literals.type_name(own[1] if own else next(iter(types), ""))
        if value := literals.member_of(outcome.literal, holder[1] if holder else "", member, kind):
            return Value(value, outcome.place)
        return self._in_struct(path, outcome)

    def _in_struct(self, path: str, outcome: Outcome) -> Value:
        """A member of a struct that nothing has touched has what the struct's constructor gives."""
        head, _, rest = path.partition(".")
        holder = self._construction.properties.get(head)
        if holder and outcome.literal == "{}" and outcome.path == head:
            struct = self._struct(holder[0].type)
            if found := struct and struct.default(rest, ()):
                return found
            if holder[0].type in literals.STRUCTS and (member := self._lookup(path)):
                return Value(self._stored("{}", member[1]), outcome.place)
        return Value(None, outcome.place, "gives it a value that we cannot tell")

    def _stored(self, literal: str, kind: str) -> str | None:
        """`{}` is zero, as is all of an object that nothing sets."""
        if literal == "{}":
            own = self._code.find_enum(kind)
            return own.zero if own else literals.ZEROS.get(literals.type_name(kind))
        scope, _, name = literal.rpartition("::")
        if values := self._values(kind):
            return name if name in values and scope.partition("::")[0] in ("", kind) else None
        if kind == "enum" or kind.startswith("E"):  # whose values we lack
            is_known = any(name in enum.values for enum in engine.enums().values())
            return name if scope.startswith("E") or (not scope and is_known) else None
        return literals.stored_as(kind, literal)

    def _values(self, enum: str) -> Sequence[str]:
        found = self._code.find_enum(enum) or engine.enums().get(enum)
        return found.values if found else ()


def _type_of(outcome: Outcome) -> str:
    """Guess the type of an engine property from its literal. A 0 or 1 may be a boolean."""
    literal = outcome.literal or ""
    if literal in ("true", "false") or re.search(r"(^|\.)b[A-Z]\w*$", outcome.spelt):
        return "bool"
    if literal.startswith(literals.REFERENCE):
        return "*"
    if re.match(r"E[A-Z]\w+::", literal):
        return "enum"
    if (whole := literals.whole_number(literal)) is not None:
        return "" if whole in (0, 1) else "double"
    return "float" if literals.stored_as("float", literal) else ""
