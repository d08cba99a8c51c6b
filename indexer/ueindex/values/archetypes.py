"""What an object has unless it stores a value: that of the object that it starts as a copy of.

A Blueprint starts from its parent, an instance from its class, and a component from the one of
the same name in its owner's class. Each class is visited once for a key, so the work grows with
the classes and not with their depth.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from typing import Final, Literal, NamedTuple

from ueindex.classes.defaults import ENGINE_DEFAULT
from ueindex.classes.lineage import Lineage, Nearest
from ueindex.classes.names import short_name
from ueindex.session import objects
from ueindex.session.base import BaseSession
from ueindex.sql.quoting import is_one_of
from ueindex.values import old_defaults, unrecognised_names
from ueindex.values.class_defaults import DECLARED, ClassDefaults, Found
from ueindex.values.keys import Key
from ueindex.values.parents import nearest_by_package, package_key, parents_in
from ueindex.values.stored_values import PREFIX, SourceObjects, held
from ueindex.values.unknown import Unknown, numbered
from ueindex.values.variables import Variable, first_value, member_default, variables_in

UNREAD: Final = "unread: "
"""This starts the source of a value that could not be read. The problem follows it."""
VARIABLE: Final = "variable default"
"""This is the source of a Blueprint variable that nothing sets."""
HIDDEN: Final = "unknown"
"""This is the source of a value that is left open, such as an element past an array's end."""


class Kind(NamedTuple):
    """Subjects that agree in these fields start as copies of the same object."""

    class_key: str
    blueprint: str
    """The package of the Blueprint that it is, or is a component of."""
    owner: str
    """The class of the placed actor that it is a component of."""
    component: str
    """This is the component's name, if it has a template."""
    maker: Literal["", "native", "simpleconstructionscript", "userconstructionscript", "table"]
    """This tells what made the component. For a table's row, `class_key` is its struct."""


def hidden(key: Key, problem: str | None) -> Found:
    return Found(None, UNREAD + problem if problem else HIDDEN, None, Unknown("unread", key.name))


class _Component(NamedTuple):
    class_path: str
    is_added: bool
    """It is true if a Blueprint adds the component, and false if C++ makes it."""


class _Stored(NamedTuple):
    found: Found
    additions: int


class Archetypes:
    """Finds what some kinds of subject inherit for some keys. Have the `parents` read first."""

    def __init__(
        self, session: BaseSession, kinds: Iterable[Kind], keys: Mapping[int, Key]
    ) -> None:
        self._session, self._keys, self._lineage = session, keys, session.ancestry.lineage
        self._defaults, self._kinds = session.cached(ClassDefaults), list(kinds)
        self._holders, self._of_class = cache(self._holders_of), cache(self._class_value)
        # A Blueprint's own file has been looked in already.
        self.parents = parents_in(session, map(self._above, self._kinds))

    def class_of(self, kind: Kind) -> str:
        """Return the class whose default object the subject copies, is, or lies in."""
        made = self._session.ancestry.blueprints.get(kind.blueprint.lower())
        return made.path if made else kind.owner or kind.class_key

    def _above(self, kind: Kind) -> Lineage | None:
        if kind.maker == "table":
            return None
        lineage = self._lineage(path := self.class_of(kind))
        return lineage.above if kind.blueprint and path != kind.class_key else lineage

    def holders(self) -> list[SourceObjects]:
        """Select the default objects and the components of the `parents`."""
        if not self.parents:
            return []
        select = "SELECT package_id, number, object, role, class_path, 0 AS rank"
        rows = f"FROM object_rows JOIN {self.parents} USING (package_id)"
        found = f"""{select}, [package, ''] AS holder, {PREFIX} AS prefix {rows}
                    WHERE role IN ('defaults', 'component') OR object = ''"""
        if names := {kind.component.lower() for kind in self._kinds} - {""}:
            # One without a class stands for all the components, which could not be listed.
            found += f""" UNION ALL
                {select}, [package, if(class_path ISNULL, '*', lower(object))], '' {rows}
                WHERE role IN ('asset', 'component') AND class_path ISNULL
                   OR role = 'component' AND {is_one_of("lower(object)", names)}"""
        return [SourceObjects(found, "value_rows")]

    @cached_property
    def _stored(self) -> dict[tuple[int, str], dict[str, _Stored]]:
        """Return what the parents store, by slot and component, then by lower-case package."""
        found = defaultdict[tuple[int, str], dict[str, _Stored]](dict)
        table = self.parents and held(self._session, self._keys, self.holders())
        query = f"SELECT holder, slot, value, type, problem, additions FROM {table}"
        for (package, part), slot, value, type_, problem, additions in (
            self._session.rows(query) if table else ()
        ):
            known = Found(value, f"inherited from {package}", type_)
            stored = hidden(self._keys[slot], problem) if value is None else known
            found[slot, part][package.lower()] = _Stored(stored, additions)
        return found

    def _holders_of(self, slot: int, component: str, only_adding: bool) -> Nearest[Lineage] | None:
        stored = self._stored[slot, component] | (self._stored[slot, "*"] if component else {})
        packages = {name for name, each in stored.items() if each.additions or not only_adding}
        return Nearest(lambda e: e if package_key(e) in packages else None) if packages else None

    def _inherited(
        self, lineage: Lineage | None, slot: int, component: str, *, only_adding: bool = False
    ) -> tuple[_Stored, Lineage] | None:
        nearest = self._holders(slot, component := component.lower(), only_adding)
        if not (holder := nearest and nearest(lineage)):
            return None
        key = package_key(holder)
        return self._stored[slot, component].get(key) or self._stored[slot, "*"][key], holder

    def of(self, kind: Kind, slot: int) -> Found:
        if kind.maker == "userconstructionscript":  # its template is a node's, which we do not find
            why = Unknown("engine", self._keys[slot].name, short_name(kind.class_key))
            declared = self._defaults.declared(kind.class_key, why.subject)
            return declared or Found(None, None, unknown=why)
        above, key = self._above(kind), self._keys[slot].name
        inherited = self._inherited(above, slot, kind.component)
        configured = None if kind.component else self._defaults.configured(above, key)
        if configured and (not inherited or configured[1].depth >= inherited[1].depth):
            return configured[0]
        if not inherited:
            found = self._default(kind, slot)
            old = found.source == ENGINE_DEFAULT and self._old.get((slot, kind.component.lower()))
            return (old and old(above)) or found
        (found, additions), holder = inherited
        # A set or a map that builds on another does not tell its whole length.
        if found.type == "entries" and (
            additions > (found.value != "0") or self.has_entries(kind, slot, holder)
        ):
            return hidden(self._keys[slot], None)
        return found

    def over_stored(self, kind: Kind, slot: int) -> Found | None:
        """Return what outweighs even a stored value: a class's C++, or an .ini file."""
        path, key, defaults = self.class_of(kind), self._keys[slot].name, self._defaults
        if kind.maker == "table":
            return None
        if kind.component:
            found = defaults.changed_on_load(path, f"{kind.component}.{key}")
            return found or defaults.changed_on_load(kind.class_key, key)
        if found := defaults.changed_on_load(path, key):
            return found
        head, _, rest = key.partition(".")
        made = self._component(kind, head) if rest else None
        if made and (found := defaults.changed_on_load(made.class_path, rest)):
            return found
        own = self._lineage(path)
        configured = defaults.configured(own, key) if kind.blueprint else None
        return configured[0] if configured and configured[1] is own else None

    @cached_property
    def _old(self) -> dict[tuple[int, str], Nearest[Found]]:
        """Return what parents have in place of the engine's default, by slot and component."""
        found = defaultdict[tuple[int, str], dict[str, Found]](dict)
        query = old_defaults.held(self._session, self._keys, self.holders())
        for (package, part), slot, value, why in self._session.rows(query) if query else ():
            source = ENGINE_DEFAULT if why is None else old_defaults.UNKNOWN
            unknown = None if why is None else numbered(self._session)[why]
            found[slot, part][package.lower()] = Found(value, source, None, unknown)
        has_components = any(kind.component for kind in self._kinds)
        if self.parents and (has_components or any("." in k.name for k in self._keys.values())):
            objects.read_assets(self._session, f"SELECT package_id FROM {self.parents}")
            query = unrecognised_names.doubts(self._session, self._keys, self.holders())
            for (package, part), slot, source, why in self._session.rows(query) if query else ():
                unknown = numbered(self._session)[why]
                found[slot, part][package.lower()] = Found(None, source, None, unknown)
        return {place: nearest_by_package(each) for place, each in found.items()}

    def has_entries(self, kind: Kind, slot: int, below: Lineage | None = None) -> bool:
        """Tell whether the set or map that the kind inherits, or that class does, may have any."""
        lineage = below.above if below else self._above(kind)
        if self._inherited(lineage, slot, kind.component, only_adding=True):
            return True
        default = self._default(kind, slot)
        return default.source is not None and default.value not in ("0", "[]")

    def _default(self, kind: Kind, slot: int) -> Found:
        """Return the value where no Blueprint stores one."""
        path, key, defaults = self.class_of(kind), self._keys[slot].name, self._defaults
        if kind.maker == "table":
            value = member_default(self._session, path, key.lower())
            return (
                defaults.of_row(short_name(path), key)
                if value is None
                else Found(value, "struct default")
            )
        if kind.component:
            found = self._in_component(kind, kind.component, kind.class_key, key)
            if not (why := found.unknown):
                return found
            # Declared of the component's class, it holds for every owner that leaves it alone.
            if why.cause in ("engine", "source"):
                return found._replace(
                    unknown=why._replace(subject=key, owner=short_name(kind.class_key))
                )
            return found._replace(unknown=why._replace(subject=key, component=kind.component))
        if declared := defaults.declared(path, key) or defaults.declared(kind.class_key, key):
            return declared
        head, _, rest = key.partition(".")
        if rest and (made := self._component(kind, head)):
            return self._in_component(kind, head, made.class_path, rest)
        variable = self.variable(kind, key)
        value = variable and first_value(self._session, variable, key)
        return defaults.of(path, key) if value is None else Found(value, VARIABLE)

    def _in_component(self, kind: Kind, name: str, class_path: str, rest: str) -> Found:
        """Return what a component starts with in the class that adds it, or whose C++ makes it."""
        owner, key = self.class_of(kind), f"{name}.{rest}"
        lineage, made = self._lineage(owner), self._component(kind, name)
        # A Blueprint that we cannot read may be the one that adds it.
        is_added = made.is_added if made else kind.maker != "native" and not lineage.lacks_blueprint
        of_owner = self._defaults.of(owner, key, class_path)
        if of_owner.source == DECLARED or self._defaults.is_set_by_owner(owner, key):
            return of_owner
        found = self._of_class(class_path, rest)
        if not is_added:
            return found if found.type and not lineage.lacks_blueprint else of_owner
        why = found.unknown
        if why and why.cause != "blueprint":
            why = why._replace(owner=lineage.name)
        return found._replace(unknown=why and why._replace(subject=key))

    def _class_value(self, path: str, key: str) -> Found:
        if self._lineage(path).link.origin != "blueprint":
            return self._defaults.of(path, key)
        kind = Kind(path, "", "", "", "")
        own = Archetypes(self._session, [kind], {0: Key.stored(key)})
        if own.parents:
            objects.read_assets(self._session, f"SELECT package_id FROM {own.parents}")
        return own.of(kind, 0)

    @cached_property
    def _blueprints(self) -> str | None:
        """Select the ids of the parents, and of the kinds' own Blueprints."""
        own = {(kind.blueprint,) for kind in self._kinds if kind.blueprint}
        parts = [f"SELECT package_id FROM {self.parents}"] if self.parents else []
        if own:
            named = self._session.load({"package": "VARCHAR"}, own)
            parts.append(f"SELECT package_id FROM package_rows SEMI JOIN {named} USING (package)")
        return " UNION ALL ".join(parts) or None

    @cached_property
    def _components(self) -> dict[str, Nearest[_Component]]:
        names = {kind.component.lower() for kind in self._kinds if kind.maker == "native"}
        names |= {key.head.lower() for key in self._keys.values() if "." in key.name}
        found = defaultdict[str, dict[str, _Component]](dict)
        query = f"""
            SELECT lower(package), lower(name), class_path, NOT starts_with("outer", 'Default__')
            FROM object_rows JOIN package_rows USING (package_id)
            WHERE role = 'component' AND package_id IN ({self._blueprints})
              AND class_path NOTNULL AND {is_one_of("lower(name)", names)}"""
        for package, name, *made in self._session.rows(query) if names and self._blueprints else ():
            found[name][package] = _Component(*made)
        return {name: nearest_by_package(each) for name, each in found.items()}

    def _component(self, kind: Kind, name: str) -> _Component | None:
        """Return a component as the nearest Blueprint that stores it has it."""
        nearest = self._components.get(name.lower())
        return nearest(self._lineage(self.class_of(kind))) if nearest else None

    @cached_property
    def _variables(self) -> dict[str, Nearest[Variable]]:
        names = {key.head.lower() for key in self._keys.values()}
        found = defaultdict[str, dict[str, Variable]](dict)
        for each in (
            variables_in(self._session, self._blueprints, names) if self._blueprints else ()
        ):
            found[each.name.lower()][each.package] = each
        return {name: nearest_by_package(each) for name, each in found.items()}

    def variable(self, kind: Kind, key: str) -> Variable | None:
        """Return the Blueprint variable that a key is, or is a part of."""
        lineage = self._lineage(self.class_of(kind))
        if lineage is lineage.native:
            return None
        nearest = self._variables.get(Key.stored(key).head.lower())
        return nearest(lineage) if nearest else None
