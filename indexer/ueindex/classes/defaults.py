"""The properties of a class, and what its objects have unless they store something else.

A default passes down only through constructors that we know: the engine's, and those of the
project's C++ that we can follow.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Final, Literal, NamedTuple

from ueindex.classes import engine, ini_defaults
from ueindex.classes.ancestry import IN_PROJECT, Ancestry
from ueindex.classes.cpp import INITIALISING, LOADING
from ueindex.classes.declarations import Declarations
from ueindex.classes.engine import EngineEnum, EngineProperty
from ueindex.classes.lineage import Lineage
from ueindex.classes.names import is_generated, package_of

if TYPE_CHECKING:
    from ueindex.classes.cpp.members import Members, Value

ENGINE_DEFAULT: Final = "engine default"
CPP_DEFAULT: Final = "C++ default, "
CONFIG: Final = "config, "
UNKNOWN_DEFAULT: Final = "unknown default: "
"""The sources of a value. The last three go on with a file and a line."""
_DEEPEST_COMPONENT: Final = 8

Cause = Literal["blueprint", "source", "code", "engine"]


class Default(NamedTuple):
    value: str | None
    source: str | None = None
    cause: Cause = "engine"
    """This tells what an unknown lacks: a Blueprint, a source, some code's effect or a fact."""
    owner: str = ""
    """That Blueprint's package, or else the class to declare the default of."""
    set_by: str = ""
    """The nearest C++ class that sets it or may, of those whose constructors we have seen.

    Of a component's property, it is empty unless the component's owner sets it.
    """

    @property
    def place(self) -> str:
        """Return the line that may set an unknown value, and how it does."""
        return (self.source or "").removeprefix(UNKNOWN_DEFAULT)


def _unknown(owner: str, place: str, reason: str) -> Default:
    return Default(None, f"{UNKNOWN_DEFAULT}{place} {reason}", "code", owner)


def _from_code(owner: str, found: "Value") -> Default:
    if found.value is None:
        return _unknown(owner, found.place, found.reason)
    return Default(found.value, CPP_DEFAULT + found.place)


class Defaults:
    def __init__(self, ancestry: Ancestry, declarations: Declarations) -> None:
        self._ancestry, self._code = ancestry, declarations.code
        self._sections, self._modules = declarations.sections, declarations.modules
        self._members = cache(self._members_of)
        self._default = cache(self._default_of)

    def _members_of(self, native: Lineage) -> "tuple[Members | None, Lineage]":
        """Return the members of the classes whose source we have, and the lineage above."""
        classes = []
        while native.link.origin == "project" and native.above:
            if not (found := self._code().find_class(native.name)):
                break
            classes.append(found)
            # The config may give it another parent than its source does.
            if found.parent.lower() != native.above.name.lower():
                break
            native = native.above
        if not classes:
            return None, native
        from ueindex.classes.cpp.members import Members

        return Members(self._code(), classes, native.natives), native

    def of(self, class_path: str, path: str) -> Default:
        """Return the default in an object of a class, whatever its Blueprints store."""
        lineage = self._ancestry.lineage(class_path)
        if lineage.lacks_blueprint and lineage.last_known:
            return Default(None, None, "blueprint", package_of(lineage.last_known.path))
        return self._default(lineage.native, path.lower())

    def of_struct(self, name: str, path: str) -> Default | None:
        """Return the C++ default of a member of a struct, which is named without its F."""
        from ueindex.classes.cpp.members import Members

        members = Members.of_struct(self._code(), f"F{name}")
        found = members.default(path.lower(), ()) if members else None
        return found and _from_code(name, found)

    def _default_of(self, native: Lineage, path: str) -> Default:
        configured = self._configured(native, path)
        found = self._changed(native, path, (*INITIALISING, *LOADING))
        found = found or configured or self._constructed(native, path)
        setters = (self._set_by(native, path), configured and configured.set_by)
        return found._replace(set_by=next((name for name in native.natives if name in setters), ""))

    def configured(self, class_path: str, path: str) -> Default | None:
        """Return what a Blueprint's own .ini section sets, which beats what it stores."""
        return self._configured(self._ancestry.lineage(class_path).native, path.lower(), class_path)

    def blueprints_in_ini(self) -> set[str]:
        """Return the classes that have a section of their own, in lower case."""
        sections = self._sections()
        return set(filter(is_generated, sections.owners() if sections else ()))

    def _configured(self, native: Lineage, path: str, blueprint: str = "") -> Default | None:
        members, base = self._members(native)
        name = path.partition(".")[0].partition("[")[0]
        own, place = (members and members.declared(name)) or (None, "")
        if not (own.is_config if own else blueprint or base.link.origin == "engine"):
            return None
        if (sections := self._sections()) is None:
            return (
                _unknown(native.name, place, ini_defaults.UNSEEN) if own and not blueprint else None
            )
        kinds = [*self._declared(native, path), ""]
        enum = next(filter(None, map(self.enum, kinds)), None)
        values = enum.values if enum else ()
        is_array = "length" in self._declared(native, name)
        asked = ini_defaults.Asked(path, name, kinds[0], values, is_array, blueprint)
        if members and own:
            found = sections.of_project(asked, own, members.classes, base.name, self._modules)
        else:
            found = sections.of_engine(asked, native.natives, base.name)
        if not found:
            return None
        if found.value is None:
            return _unknown(native.name, found.place, found.reason)._replace(set_by=found.owner)
        return Default(found.value, CONFIG + found.place, set_by=found.owner)

    def changed_on_load(self, class_path: str, path: str) -> Default | None:
        """Return an unknown if `PostLoad` or `Serialize` may change even a stored value."""
        return self._changed(self._ancestry.lineage(class_path).native, path.lower(), LOADING)

    def _changed(self, native: Lineage, path: str, hooks: Sequence[str]) -> Default | None:
        members, base = self._members(native)
        if members and (found := members.changed_by_hook(path, hooks)):
            return _unknown(native.name, found.place, found.reason)
        head, _, rest = path.partition(".")
        made = members.component(head) if members and rest else None
        if made and made.class_name and path.count(".") <= _DEEPEST_COMPONENT:
            inner = self.changed_on_load(self._ancestry.named(made.class_name), rest)
            return inner and inner._replace(owner=native.name)
        above = base.above if base is native else base
        return self._changed(above, path, hooks) if above and base.link.origin != "engine" else None

    def _set_by(self, native: Lineage, path: str) -> str:
        members, base = self._members(native)
        if members and (found := members.set_by(path)):
            return found
        if base.link.origin == "engine":
            return engine.set_by(base.name, path)
        above = base.above if base is native else base
        return self._set_by(above, path) if above else ""

    def _constructed(self, native: Lineage, path: str) -> Default:
        members, base = self._members(native)
        if members and (found := members.default(path, self._declared(native, path))):
            return _from_code(native.name, found)
        head, _, rest = path.partition(".")
        made = members.component(head) if members and rest else None
        if made and not made.is_replacement:
            return self._in_component(made.class_name, rest, native)
        if base.link.origin != "engine":
            return Default(None, None, "source", native.name)
        value = engine.default_of(base.name, path)
        if made and not engine.set_by(base.name, path):
            own = self._in_component(made.class_name, rest, native)
            # The engine's constructor runs later, and may set again what the component's has set.
            # A character's does not do that to its movement.
            if own.value is None or own.value == value or head == "charmovecomp":
                return own
            return _unknown(native.name, made.place, "replaces a component that the engine sets up")
        return Default(value, None if value is None else ENGINE_DEFAULT, "engine", native.name)

    def _in_component(self, class_name: str, path: str, owner: Lineage) -> Default:
        if path.count(".") > _DEEPEST_COMPONENT:
            return Default(None, owner=owner.name)
        return self.of(self._ancestry.named(class_name), path)._replace(owner=owner.name)

    def component_class(self, class_path: str, name: str) -> str | None:
        """Return the class of the component of that name, if the C++ makes one."""
        native = self._ancestry.lineage(class_path).native
        members, _ = self._members(native)
        if members and (made := members.component(name.lower())):
            return self._ancestry.named(made.class_name) if made.class_name else None
        return engine.component_class(native.natives, name)

    def components(self, class_path: str) -> dict[str, str]:
        """Map the name of each component that the project's C++ surely makes to its class."""
        members, _ = self._members(self._ancestry.lineage(class_path).native)
        return {
            made.name: self._ancestry.named(made.class_name)
            for made in (members.components() if members else ())
            if made.class_name and not made.is_replacement
        }

    def members(self, class_path: str, path: str) -> list[str]:
        """List all the members of the struct at a path, or none if they are unknown."""
        from ueindex.classes.cpp.literals import STRUCTS

        native = self._ancestry.lineage(class_path).native
        members, _ = self._members(native)
        if members and members.declaration(path.lower()):
            return members.members(path.lower())
        head, _, rest = path.partition(".")
        if rest and (made := self.component_class(class_path, head)):
            return self.members(made, rest) if path.count(".") <= _DEEPEST_COMPONENT else []
        # Of the engine's other structs, the table lists only some members.
        whole = (
            list(names)
            for names in STRUCTS.values()
            if all(self._declared(native, f"{path}.{name}") for name in names)
        )
        return max(whole, key=len, default=[])

    def declarations(self, class_path: str, path: str) -> Iterator[EngineProperty]:
        """Return what a class and its ancestors say of a property, nearest first."""
        return self._declarations(self._ancestry.lineage(class_path).native, path)

    def _declarations(self, native: Lineage, path: str) -> Iterator[EngineProperty]:
        members, _ = self._members(native)
        head, _, rest = path.partition(".")
        if members and (found := members.declaration(path.lower())):
            yield found
        made = members.component(head.lower()) if members and rest else None
        if made and made.class_name and path.count(".") <= _DEEPEST_COMPONENT:
            yield from self.declarations(self._ancestry.named(made.class_name), rest)
        yield from engine.declarations(native.natives, path)
        if members and (found := members.assigned(path.lower())):
            yield found

    def _declared(self, native: Lineage, path: str) -> Sequence[str]:
        return [found.type for found in self._declarations(native, path)]

    def names(self, class_path: str) -> set[str]:
        """Return the paths of all the properties that we know a class to have, in lower case."""
        native = self._ancestry.lineage(class_path).native
        members, _ = self._members(native)
        found = {name for owner in native.natives for name in engine.properties(owner)}
        return found | set(members.paths() if members else ())

    def declarers(self, path: str) -> Iterator[tuple[str, EngineProperty]]:
        """Yield the classes that have a property, the engine's first, with what each says."""
        head = path.partition(".")[0].lower()
        for owner in engine.classes_with_properties():
            if engine.mentions(owner, head) and (
                found := next(engine.declarations(engine.lineage(owner), path), None)
            ):
                yield owner, found
        yield from self.own_declarers(path)

    def own_declarers(self, path: str) -> Iterator[tuple[str, EngineProperty]]:
        for owner in self._code().classes_with.get(path.partition(".")[0].lower(), ()):
            if found := next(self.declarations(IN_PROJECT + owner, path), None):
                yield owner, found

    def recorded_ini(self, inner_classes: Iterable[str]) -> list[list[object]] | None:
        """Return for an export the .ini lines of the classes that it can have objects of."""
        ancestry = self._ancestry
        blueprints = (each.path for each in ancestry.blueprints.values())
        classes = [*ancestry.asset_classes, *inner_classes, *blueprints]
        used = {name.lower() for each in classes for name in ancestry.lineage(each).natives}

        def is_wanted(owner: str) -> bool:
            above = ancestry.lineage(ancestry.named(owner)).natives
            is_placed = "Actor" in above or "ActorComponent" in above
            return is_placed or owner in used or is_generated(owner)

        sections = self._sections()
        return sections.as_record(is_wanted) if sections else None

    def enum(self, name: str) -> EngineEnum | None:
        if shipped := engine.enums().get(name):
            return shipped
        own = self._code().find_enum(name) if name[:1].isupper() else None
        return EngineEnum(own.name, tuple(own.values)) if own else None

    def enum_of(self, class_path: str, path: str) -> EngineEnum | None:
        found = (self.enum(each.type) for each in self.declarations(class_path, path))
        return next(filter(None, found), None)
