"""A typed view for each class, holding the columns that the session's queries ask for."""

from collections.abc import Callable, Iterator
from functools import cache, cached_property, partial
from typing import Final

from ueindex.classes.known import TypeName
from ueindex.errors import QueryError
from ueindex.query.columns import Columns, Meaning
from ueindex.query.traced import DOUBT, KEY, PACKAGE, TITLE, Traced, UnknownColumns
from ueindex.scan.details import PROPERTIES
from ueindex.session.base import BaseSession
from ueindex.sql.comparisons import comparisons
from ueindex.sql.quoting import identifier
from ueindex.sql.statement import Statement
from ueindex.sql.tree import Node, chain_of, columns, handled_by, nodes
from ueindex.values import value_types, values
from ueindex.values.inference import types_of
from ueindex.values.keys import INNER_COLUMNS, OWN_COLUMNS, Key
from ueindex.values.stored_keys import stored_keys
from ueindex.values.subjects import Subjects
from ueindex.values.unknown import Unknown, number_of
from ueindex.values.value_table import Value

SOURCE_SUFFIX: Final = "_source"
_NAMED: Final = 12
_ASSET_KEY: Final = "if(ends_with(lower(package), '/' || lower(name)), NULL, name)"
"""Only an asset that is not named like its package needs telling apart."""
_OBJECT_KEY: Final = "if(map NOTNULL AND object <> name OR object = label, label, object)"


class ClassView:
    def __init__(self, session: BaseSession, name: str, known: Columns) -> None:
        self._session, self.name, self.known = session, name, known
        self.columns: dict[str, Key] = {}
        """The keys are lower-case column names. A dotted one is a field of a struct column."""
        self.types: dict[str, TypeName] = {}
        self._structs: dict[str, Meaning] = {}
        self._sources: set[str] = set()
        self._extras: set[str] = set()
        self._packages: str | None = None
        self._built: object = None
        self._definition = ""
        self._traced: Callable[[], Traced] | None = None

    @property
    def is_built(self) -> bool:
        return self._traced is not None

    @property
    def traced(self) -> Traced:
        assert self._traced
        return self._traced()

    def narrow(self, packages: str) -> None:
        """Only the rows of the packages whose ids this selects will be looked at."""
        self._packages = packages

    @property
    def _needed(self) -> str | None:
        # Any other type is inferred from the values, and must not depend on which are looked at.
        is_typed = all(key.type and key.has_fixed_type for key in self.columns.values())
        return self._packages if is_typed else None

    @property
    def subjects(self) -> Subjects:
        return self.known.members.certain()

    @cached_property
    def stored(self) -> list[str]:
        return stored_keys(self._session, self.subjects)

    @cached_property
    def _shows_places(self) -> bool:
        members = self.known.members
        if self.known.are_fields:
            return False
        if not members.reads_objects or members.inner_kind:
            return members.reads_objects
        query = f"SELECT bool_and(is_asset) {self.subjects.select()}"
        return not self._session.rows(query)[0][0]

    @property
    def always(self) -> tuple[str, ...]:
        """Return the columns that it has without being asked."""
        return (*OWN_COLUMNS, *INNER_COLUMNS) if self._shows_places else OWN_COLUMNS

    def add_computed(self) -> None:
        """Add each key that is worked out for all of this class."""
        is_a = self._session.ancestry.is_a
        for each in self.known.computed():
            if not each.name.endswith(".") and any(
                is_a(self.known.class_name, c) for c in each.classes
            ):
                self.add(self.known.key(each.name)._replace(is_named=False))

    def add(self, key: Key, column: str = "") -> None:
        column = (column or self.known.column(key)).lower()
        if column not in self.columns or (key.is_named and not self.columns[column].is_named):
            self.columns[column] = key

    def add_every_key(self) -> None:
        session, keys = self._session, list(self.known.tags.values())
        if not session.has(PROPERTIES.table) and PROPERTIES.name not in session.lacking:
            keys = self._settled_by_tags(keys)
        for key in keys:
            if key.is_tag or session.uses_properties:
                self.add(key._replace(is_named=False))

    def _settled_by_tags(self, keys: list[Key]) -> list[Key]:
        """Keep the keys that need no properties, for an export that has none."""
        session, class_name = self._session, self.known.class_name
        tagged, each = values.from_tags(session, self.subjects, keys)
        counts = "".join(f", count(*) - count({value.text})" for value in each)
        ((_, *lacking),) = session.rows(f"SELECT count(*) {counts} FROM {tagged}")
        doubtful = [
            key
            for key, count in zip(keys, lacking, strict=True)
            if count
            and not (
                key.is_computed and any(session.ancestry.is_a(class_name, c) for c in key.classes)
            )
        ]
        if doubtful:
            names = ", ".join(key.name for key in doubtful[:_NAMED])
            session.notice(
                f"This export holds no properties, so * leaves out these columns of {class_name}: "
                f"{names}{', ...' if len(doubtful) > _NAMED else '.'}"
            )
        return [key for key in keys if key not in doubtful]

    def add_named(self, statement: Statement) -> None:
        """Add the tags and declared keys that a query may mean."""
        if statement.wants_all_of(self.name):
            self.add_every_key()
        for chain in statement.chains:
            for parts in statement.readings(chain):
                if parts[0].lower() in self.known.plain:
                    self._extras.add(parts[0].lower())
                else:
                    for name in {parts[0], ".".join(parts)}:
                        self._add_if(name, self.known.find)

    def prepare(self, statement: Statement) -> None:
        """Add all that can be told before the query is bound."""
        self.add_named(statement)
        # Where this view is all that a SELECT reads, an outer column must not take a name.
        known = {*self.known.plain, *self.columns}
        if not self.known.are_fields:  # a row's struct may be wanted whole, too
            known |= {name.partition(".")[0] for name in self.columns}
        known |= {name + SOURCE_SUFFIX for name in self._sources}
        self._refuse_hiding(statement.used_aliases(self.name) - set(self.known.plain))
        for word in sorted(statement.own_names(self.name) - known):
            self.add_stored(word, statement)
        self.name_members(statement)

    def _refuse_hiding(self, aliases: set[str]) -> None:
        """A column outranks an alias, but a stored property is no column until it is asked for."""
        for alias in sorted(aliases) if self._session.uses_properties else ():
            roots = () if self.known.find(alias) else (n.partition(".")[0] for n in self.stored)
            if name := next((root for root in roots if root.lower() == alias), None):
                raise QueryError(
                    f"The alias {name} hides the property of that name, which some "
                    f"{self.known.class_name} stores. Give the alias another name."
                )

    def add_stored(self, word: str, statement: Statement) -> bool:
        """Add the stored properties that a query means by a word that it could not bind."""
        before = len(self.columns) + len(self._sources)
        chains = [chain for chain in statement.chains if word.lower() in map(str.lower, chain)]
        names = {".".join(parts) for chain in chains for parts in statement.readings(chain)}
        bare = {
            name[: -len(SOURCE_SUFFIX)] for name in names if name.lower().endswith(SOURCE_SUFFIX)
        }
        found = self.known.look_up(sorted(names | bare), self.subjects)
        plain = {name: meaning.keys[0] for name, meaning in found.items() if not meaning.members}
        for name in sorted(names):
            if not self._add_if(name, plain.get) and name in found:
                self._structs[name.lower()] = found[name]
                for key in found[name].keys:
                    self.add(key)
        return len(self.columns) + len(self._sources) > before

    def name_members(self, statement: Statement) -> None:
        """Where a struct is tested, put its only member in its place, or refuse it."""
        named = list(self._named_structs(statement))
        tests = comparisons(statement.root) if named else ()
        sides = [side for test in tests for side in (test.subject, test.other)]
        around = [sides, *map(handled_by, nodes(statement.tree if named else ()))]
        compared, tested = set(map(id, sides)), set(map(id, columns(around)))
        for node, name, struct in named:
            if struct.keys[0].is_list or id(node) in (compared if struct.members[1:] else tested):
                key = struct.only_member(name)
                statement.name_member(
                    node, key.name.split(".")[-struct.members[0].count(".") - 1 :]
                )

    def _named_structs(self, statement: Statement) -> Iterator[tuple[Node, str, Meaning]]:
        scans = statement.scans if self._structs and statement.is_parsed else ()
        for node in (n for s in scans if s.table.lower() == self.name.lower() for n in s.columns):
            name = ".".join(statement.readings(chain_of(node))[-1])
            if struct := self._structs.get(name.lower()):
                yield node, name, struct

    def _add_if(self, name: str, find: Callable[[str], Key | None]) -> bool:
        if key := find(name):
            self.add(key, name)
        elif name.lower().endswith(SOURCE_SUFFIX) and (key := find(name[: -len(SOURCE_SUFFIX)])):
            self.add(key, name[: -len(SOURCE_SUFFIX)])
            self._sources.add(name[: -len(SOURCE_SUFFIX)].lower())
        return bool(key)

    def column_of(self, node: Node, statement: Statement) -> str | None:
        """Return the key in `columns` that a name in a query means, or is a field of."""
        return self.traced.column_of(node, statement)

    def build(self) -> None:
        state = set(self.columns.items()), set(self._sources), set(self._extras)
        if state != self._built:
            self._built, self._definition = state, self.query()
            self.publish()

    def publish(self) -> None:
        if self._definition:
            name = identifier(self.name)
            self._session.execute(f"CREATE OR REPLACE TEMP VIEW {name} AS {self._definition}")

    def query(self, edit_text: Callable[[Key, str], str] | None = None) -> str:
        """`edit_text` may wrap the SQL of each value that is text of some kind."""
        session, packages = self._session, self._needed
        found = values.resolve(
            session, self.known.members.certain(packages), [*self.columns.values()]
        )
        self.types = dict(zip(self.columns, types_of(session, found), strict=True))
        own = (*self.always, *(name for name in self.known.plain if name in self._extras))
        own = tuple(name for name in own if name not in session.lacking)
        select = {name: f"{name} COLLATE NOCASE" if name != "file_size" else name for name in own}
        if self._shows_places:
            select["label"] = "coalesce(label, name) COLLATE NOCASE"
        plain, named = dict(select), dict[str, tuple[str, Value]]()
        for (column, key), value in zip(self.columns.items(), found.each, strict=True):
            name = next((s for s in (key.column, *key.spellings) if s.lower() == column), column)
            kind, text = self.types[column], value.text
            is_text = kind in (*value_types.FIT_ANYTHING, "reference")
            edit = partial(edit_text, key) if edit_text and is_text else str
            typed = partial(value_types.as_column, kind, edit=edit)
            select[name] = value_types.each(text, typed) if key.is_list else typed(text)
            is_inferred = kind == "name" and key.is_named and not key.type
            if is_inferred and not session.rows(f"FROM {found.table} WHERE {text} NOTNULL LIMIT 1"):
                select[name], self.types[column] = "NULL", "text"  # a bare NULL fits any use
            if column in self._sources:
                select[name + SOURCE_SUFFIX] = value.source
            if key.is_named:
                named[column] = name, value
        asked = {column.partition(".")[0] for column in named}
        for name, sql in _structs(select).items():
            if name.lower() in asked or not self.known.are_fields:
                select.setdefault(name, sql)
        self._traced = cache(partial(self._trace, found.table, _listed(select), plain, named))
        return (
            f"SELECT {_listed(select)} FROM {found.table} t ORDER BY t.package, t.file, t.subject"
        )

    def _trace(
        self, table: str, columns: str, plain: dict[str, str], named: dict[str, tuple[str, Value]]
    ) -> Traced:
        """Select the view's rows with what is unknown of each."""
        session, gaps, of_keys = self._session, {}, {}
        for n, (column, (name, value)) in enumerate(named.items()):
            gap = gaps[column] = UnknownColumns.numbered(name, n)
            kind, text = self.types[column], value.text
            misfit = number_of(session, Unknown("type", value.key.name))
            is_odd = (
                value_types.has_null(text) if value.key.is_list else value_types.misfits(kind, text)
            )
            of_keys[gap.unknown] = f"coalesce({value.unknown}, if({is_odd}, {misfit}, NULL))"
            of_keys[gap.unread] = f"if({value.is_unread}, {value.unknown}, NULL)"
            if kind in ("name", "reference"):
                spelt = partial(value_types.with_none, kind)
                gaps[column] = gap = gap._replace(with_none=f"{gap.unknown}_or_none")
                of_keys[f"{gap.unknown}_or_none"] = (
                    value_types.each(text, spelt) if value.key.is_list else spelt(text)
                )
        is_object = (
            "true" if self.known.members.inner_kind and self._shows_places else "NOT is_asset"
        )
        label = "coalesce(label, name)"
        identity = {
            PACKAGE: "package",
            KEY: f"if({is_object}, {_OBJECT_KEY.replace('label', label)}, {_ASSET_KEY})",
            TITLE: f"if({is_object}, concat_ws(' in ', {label}, map), name)",
        }
        certain = f"""SELECT {columns}, {_listed(of_keys | identity)}, NULL::INTEGER AS {DOUBT}
                      FROM {table}"""
        if doubtful := self.known.members.doubtful(self._needed):
            doubts = {name: "doubt" for gap in gaps.values() for name in (gap.unknown, gap.unread)}
            doubtful = (
                f"SELECT {_listed(plain | identity | doubts)}, doubt AS {DOUBT} FROM ({doubtful})"
            )
        return Traced(self.known.class_name, certain, doubtful, gaps, is_class=True)


def _listed(columns: dict[str, str]) -> str:
    return ", ".join(f"{sql} AS {identifier(name)}" for name, sql in columns.items())


def _structs(columns: dict[str, str]) -> dict[str, str]:
    """Make a struct for each first part of the dotted names, so that `a.b` needs no quotes."""
    taken, groups = {name.lower() for name in columns}, dict[str, tuple[str, dict[str, str]]]()
    for name, sql in columns.items():
        root, _, rest = name.partition(".")
        if root and rest and "[" not in name and root.lower() not in taken:
            groups.setdefault(root.lower(), (root, {}))[1][rest] = sql
    structs = {}
    for root, inner in groups.values():
        fields = {name: sql for name, sql in inner.items() if "." not in name} | _structs(inner)
        packed = ", ".join(f"{identifier(name)} := {sql}" for name, sql in fields.items())
        structs[root] = f"struct_pack({packed})"
    return structs
