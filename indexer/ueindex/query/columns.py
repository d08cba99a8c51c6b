"""The one place where a name becomes a column, for `find`, `sql`, rules and exports."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Final, NamedTuple, get_args

from ueindex.classes.defaults import Defaults
from ueindex.classes.engine import EngineProperty
from ueindex.classes.known import TypeName, known_tags
from ueindex.classes.names import ROOT
from ueindex.errors import QueryError, suggestion
from ueindex.session import objects
from ueindex.session.base import BaseSession
from ueindex.session.catalog import Computed
from ueindex.session.cooked_sizes import COOKED_SIZE, is_cooked_size
from ueindex.values import values
from ueindex.values.archetypes import VARIABLE
from ueindex.values.class_defaults import known_defaults
from ueindex.values.keys import (
    ANY_ELEMENT,
    COLLISION_PREFIX,
    EXTRA_COLUMNS,
    OWN_COLUMNS,
    Key,
    folded,
    with_any_element,
    without_member_suffix,
)
from ueindex.values.membership import Members
from ueindex.values.parents import parents_in
from ueindex.values.stored_keys import stored_keys
from ueindex.values.subjects import Subjects
from ueindex.values.variables import variables_in
from ueparse.opaque import OPAQUE_TAGS

_MEMBERS_NAMED: Final = 12
_ENGINE_TYPES: Final[dict[str, TypeName | None]] = {
    **{name: name for name in get_args(TypeName)},
    "length": "integer",
    "string": None,
}
"""The type of a column for each of the engine's that is a single value."""


class Meaning(NamedTuple):
    keys: list[Key]
    """A name stands for one key, or for those of a struct's members that are in use."""
    members: Sequence[str] = ()
    """These are all the members, if the name is a struct."""

    def only_member(self, name: str) -> Key:
        """A struct of one member, such as a key or a gameplay tag, compares as that member."""
        if len(self.members) > 1:
            named = ", ".join(self.members[:_MEMBERS_NAMED]) + " and more" * bool(
                self.members[_MEMBERS_NAMED:]
            )
            raise QueryError(
                f"{name} is a struct, so it has no value to compare. Name one of its members, "
                f"as in {name}.{self.members[0]}. It has {named}."
            )
        return self.keys[0]


class UnknownName(QueryError):
    """Nothing of a class has a tag or a property of some name."""

    def __init__(self, session: BaseSession, name: str, subject: str, known: Iterable[str]) -> None:
        known = {with_any_element(each) if ANY_ELEMENT in name else each for each in known}
        deeper = [each for each in known if f".{name.lower()}." in f"{each.lower()}."]
        near = suggestion(name, deeper, cutoff=0) or suggestion(name, known)
        last = name.rpartition(".")[2]
        for each in session.computed:
            if each.is_named(last) and not each.is_shared:
                near = f" {each.name} is worked out for each {each.classes[0]}, so ask that class."
        self.has_near_name = bool(near)
        hint = near or (
            " A property that equals its default is not stored: declare it under [defaults] in "
            "ueindex.toml. `ueindex tags` lists what can be asked."
        )
        super().__init__(
            f"{COOKED_SIZE} needs a build. Give --build, as in --build Windows."
            if name.lower() == COOKED_SIZE
            else f"No {subject} has a tag or stored property named {name}.{hint}"
        )


class Columns:
    """The keys that can be asked of a class: those we ship, those declared, and those in use."""

    are_fields = False
    """It is true if the columns are those of a DataTable's rows."""

    def __init__(
        self, session: BaseSession, members: Members, tags: Collection[str] | None = None
    ) -> None:
        """Giving the keys of the members' `tags`, as they are stored, saves looking for them."""
        self._session, self.members, self._tags = session, members, tags
        self.class_name = members.class_name

    @classmethod
    def of(cls, session: BaseSession, class_name: str) -> "Columns":
        return cls(session, Members(session, class_name))

    @property
    def plain(self) -> tuple[str, ...]:
        """Return the columns that are not keys."""
        return (*OWN_COLUMNS, *EXTRA_COLUMNS, *["object"] * self.members.reads_objects)

    def column(self, key: Key) -> str:
        return key.column

    def key(self, name: str) -> Key:
        """A name that `find` does not know is taken for a stored property."""
        return self.find(name, loosely=True) or Key.stored(name.removeprefix(COLLISION_PREFIX))

    def computed(self) -> list[Computed]:
        return [c for c in self._session.computed if any(map(self._concerns, c.classes))]

    def _concerns(self, other: str) -> bool:
        if self.class_name == ROOT:
            return True
        ancestry = self._session.ancestry
        other = ancestry.spelling(other) or other
        return bool(ancestry.is_a(self.class_name, other) or ancestry.is_a(other, self.class_name))

    @cached_property
    def declared(self) -> dict[str, Key]:
        """Return the keys that exist whatever the project holds, by lower-case name."""
        session, keys = self._session, dict[str, Key]()
        concerns = {c: self._concerns(c) for c in {c for tag in known_tags() for c in tag.classes}}
        for tag in known_tags():
            if any(concerns[owner] for owner in tag.classes):
                keys[tag.name.lower()] = Key(
                    tag.name,
                    tag.spellings,
                    tag.type,
                    tag.classes,
                    tag.is_computed,
                    is_tag=tag.is_tag,
                    has_fixed_type=self.class_name != ROOT,
                )
        for owner in (*session.declarations.defaults, *session.declarations.tag_types):
            if hint := session.ancestry.likely_typo(owner):
                session.notice(f"Only the config knows a class named {owner}.{hint}")
        # What is declared of a Blueprint's ancestors concerns the Blueprint.
        has_blueprints = concerns["Blueprint"]
        for owner, defaults in session.declarations.defaults.items():
            if has_blueprints or self._concerns(owner):
                for name in defaults:
                    keys.setdefault(name.lower(), Key.stored(name))
        for owner, types in session.declarations.tag_types.items():
            if self._concerns(owner) or (has_blueprints and self._has_children(owner)):
                for name, kind in types.items():
                    key = _by_spelling(keys.values()).get(name.lower(), Key(name, (name,)))
                    keys[key.name.lower()] = key._replace(type=kind, has_fixed_type=True)
        return keys

    def _has_children(self, owner: str) -> bool:
        ancestry = self._session.ancestry
        owner = ancestry.spelling(owner) or owner
        return any(ancestry.is_child_of(package, owner) for package in ancestry.blueprints)

    @cached_property
    def tags(self) -> dict[str, Key]:
        """Return the declared keys, and every other tag that an asset of the class has."""
        in_use: dict[str, str] = {}
        for name in sorted(self._stored_tags(), key=lambda name: (name.lower(), name)):
            if name and name not in OPAQUE_TAGS:
                in_use.setdefault(name.lower(), name)
        taken = _by_spelling(self.declared.values())
        found = {key: Key(name, (name,)) for key, name in in_use.items() if key not in taken}
        declared = {
            name: key._replace(is_tag=key.is_tag or name in in_use)
            for name, key in self.declared.items()
        }
        return declared | found

    def _stored_tags(self) -> Collection[str]:
        if self._tags is not None:
            return self._tags
        query = f"SELECT DISTINCT unnest(tag_keys) FROM asset_rows WHERE {self.members.assets}"
        return [key for (key,) in self._session.facts(query)]

    def find(self, name: str, *, loosely: bool = False) -> Key | None:
        """Find the tag or declared key that a name means. `loosely` ignores spaces and such."""
        if is_cooked_size(self._session, name):
            return Key.stored(COOKED_SIZE)._replace(type="integer")
        for each in self._session.computed:
            if each.is_named(name) and each in self.computed():
                if each.is_shared:  # it has the type and the tags of those other classes
                    tags = (tag for tag in known_tags() if tag.name == each.name)
                    spellings, kind = next(((t.spellings, t.type) for t in tags), ((), each.type))
                    return Key(each.name, spellings or (each.name,), kind, has_fixed_type=False)
                key = Key.stored(each.name + name[len(each.name) :])
                return key._replace(type=each.type, is_whole_list=each.is_list and "[" not in name)
        if found := _by_name(self.declared.values()).get(name.lower()):
            return found
        # Telling which tags this class has takes a pass over its assets.
        may_be_tag = {folded(name), folded(name).removeprefix(COLLISION_PREFIX)}
        is_in_use = not may_be_tag.isdisjoint(self._session.cached(_folded_tag_keys))
        keys = _by_name((self.tags if is_in_use else self.declared).values())
        if name.lower() in keys or not loosely:
            return keys.get(name.lower())
        return {folded(spelling): key for spelling, key in keys.items()}.get(folded(name))

    @cached_property
    def engine_properties(self) -> dict[str, Key]:
        """Return what the engine and the C++ declare of this class, by lower-case name."""
        names = known_defaults(self._session).names(self.class_name)
        return {name: key for name in sorted(names) if (key := self.engine_property(name))}

    def engine_property(self, name: str) -> Key | None:
        """Find a property of this class or one below it, whether or not any asset stores it."""
        known = known_defaults(self._session)
        if found := next(known.declarations(self.class_name, name), None):
            return _known_key(known, found, name, has_fixed_type=True)
        for _, found in self._declarers(name):
            return _known_key(known, found, name, has_fixed_type=False)
        return None

    def _declarers(self, name: str) -> Iterator[tuple[str, EngineProperty]]:
        # A Blueprint has the properties of the class that it makes, which may be any.
        is_any = self._concerns("Blueprint") or self.class_name.endswith("_C")
        declarers = known_defaults(self._session).declarers(name)
        return (each for each in declarers if is_any or self._concerns(each[0]))

    def look_up(self, names: Collection[str], subjects: Subjects) -> dict[str, Meaning]:
        """Tell what names mean that `find` does not know. This reads what the subjects store."""
        found = {name: Meaning([key]) for name in names if (key := self.engine_property(name))}
        forms = {
            name: [bare := without_member_suffix(name).lower(), bare.removeprefix(COLLISION_PREFIX)]
            for name in names
            if name not in found
        }
        like = {form for each in forms.values() for form in each}
        held = stored_keys(self._session, subjects, like) if like else []
        stored = {with_any_element(name).lower(): with_any_element(name) for name in held}
        stored |= {name.lower(): name for name in held}
        for name, each in forms.items():
            if exact := next(filter(None, map(stored.get, each)), None):
                found[name] = Meaning([Key.stored(exact)])
            elif struct := self._struct(name, each[0], stored):
                found[name] = struct
            elif self._is_implied(name, stored, subjects) or self._is_variable(name):
                found[name] = Meaning([Key.stored(name)])
        return found

    def _struct(self, name: str, start: str, stored: Mapping[str, str]) -> Meaning | None:
        def inside(paths: Iterable[str]) -> dict[str, str]:
            rests = (
                path[len(start) + 1 :] for path in paths if path.lower().startswith(f"{start}.")
            )
            return {rest.lower(): rest for rest in rests if "[" not in rest}

        known = known_defaults(self._session)
        owners = [self.class_name, *(owner for owner, _ in self._declarers(name))]
        declared = [member for owner in owners for member in known.members(owner, name)]
        declared += inside(key.name for key in self.engine_properties.values()).values()
        in_use = inside(stored.values())
        members = list(({member.lower(): member for member in declared} | in_use).values())
        keys = [Key.stored(path) for path in stored.values() if inside([path])]
        keys = keys or [Key.stored(f"{name}.{member}") for member in members]
        return Meaning(keys, sorted(members)) if members else None

    def _is_implied(self, name: str, stored: Collection[str], subjects: Subjects) -> bool:
        """What is unread may have any member, and a Blueprint may declare what nothing sets."""
        outers = (name[:end].lower() for end, letter in enumerate(name) if letter in ".[")
        keys = [Key.stored(each) for each in (name, *filter(stored.__contains__, outers))]
        table, (own, *around) = values.resolve(self._session, subjects, keys)
        tests = [f"{value.is_unread} OR {value.stored_as} = 'bytes'" for value in around]
        # An array that is stored gives a list for any member, but only an empty one is implied.
        tests.append(
            f"{own.text} NOTNULL AND {own.source} = '{VARIABLE}'"
            if own.key.is_list
            else f"{own.text} NOTNULL"
        )
        return bool(self._session.rows(f"FROM {table} WHERE {' OR '.join(tests)} LIMIT 1"))

    def _is_variable(self, name: str) -> bool:
        """A Blueprint's class has its variables even while nothing is of that class."""
        session = self._session
        if not (session.uses_properties and self.class_name.endswith("_C")):
            return False
        classes = objects.meanings(session, self.class_name)
        if not (blueprints := parents_in(session, map(session.ancestry.lineage, classes))):
            return False
        objects.read_assets(session, ids := f"SELECT package_id FROM {blueprints}")
        return any(each.category != "struct" for each in variables_in(session, ids, [name.lower()]))

    def names(self) -> list[str]:
        """Return the names that are known without reading any package."""
        keys = (*self.tags.values(), *self.engine_properties.values())
        return [key.column for key in keys]

    @property
    def subject(self) -> str:
        """Return what a message calls a member of the class."""
        return "asset" if self.class_name == ROOT else self.class_name


def _known_key(
    known: Defaults, found: EngineProperty, asked: str, *, has_fixed_type: bool
) -> Key | None:
    kind = "enum" if known.enum(found.type) else found.type
    if kind not in _ENGINE_TYPES:
        return None
    name = asked[: -len(found.name)] + found.name  # a component's name may come first
    # Other classes may use the name for a number, which a type of words would hide.
    is_inferred = not has_fixed_type and kind in ("enum", "name", "text")
    key = Key.stored(name)
    return key._replace(
        type=None if is_inferred else _ENGINE_TYPES[kind], has_fixed_type=has_fixed_type
    )


def _folded_tag_keys(session: BaseSession) -> set[str]:
    return set(map(folded, session.tag_keys))


def _by_name(keys: Collection[Key]) -> dict[str, Key]:
    return {key.column.lower(): key for key in keys} | _by_spelling(keys)


def _by_spelling(keys: Iterable[Key]) -> dict[str, Key]:
    return {spelling.lower(): key for key in keys for spelling in key.spellings}
