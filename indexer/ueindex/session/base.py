"""The part of a session that runs our own SQL. Values and class views are built on it."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import count, islice
from typing import TYPE_CHECKING, Any, Final, Self, TypeVar, cast

import duckdb
from duckdb.func import FunctionNullHandling

from ueindex.classes import engine
from ueindex.classes.ancestry import Ancestry
from ueindex.classes.evidence import Packages
from ueindex.classes.names import short_name
from ueindex.classes.redirectors import redirectors
from ueindex.classes.redirects import Redirects
from ueindex.errors import QueryError
from ueindex.project.redirects import Redirect, redirects_in_config, redirects_in_ini
from ueindex.reporter import Reporter
from ueindex.scan.details import OBJECT_CLASSES, PROPERTIES, Detail
from ueindex.session.catalog import Computed, Offer, Options
from ueindex.session.sources.source import Source
from ueindex.sql.parser import Parser
from ueindex.sql.quoting import identifier
from ueindex.store.database import run_with

if TYPE_CHECKING:
    import pyarrow as pa

    from ueindex.project.device_profiles import TextureSettings

T = TypeVar("T")
_LOADED_AT_ONCE: Final = 4096
"""Rows. DuckDB takes kilobytes for each while it parses them."""
_MEMORY: Final = "850MB"
Parameters = Sequence[object] | Mapping[str, object] | None


class BaseSession:
    def __init__(
        self, source: Source, tables: Sequence[Offer], options: Options, reporter: Reporter
    ) -> None:
        self._source, self._connection, self.reporter = source, source.connection, reporter
        self.project, self.recorded = source.project, source.recorded
        self.declarations, self.statuses = source.declarations, source.statuses
        self.tag_keys, self._facts = source.tag_keys, source.facts
        self.lacking, self.without_lacking = source.lacking, source.without_lacking
        self.parser = Parser(source.connection)
        self.options = options
        self.uses_properties = self.has(PROPERTIES.table) and not options.tags_only
        """Whether a missing tag is looked for among the stored properties."""
        self.computed = tuple(each for each in tables if isinstance(each, Computed))
        self.notices: list[str] = []
        """The notices that this session has given so far."""
        self._is_limited = False
        self._kept: dict[object, object] = {}
        self._names = map("ueindex_{}".format, count())

    @cached_property
    def redirects(self) -> Redirects:
        """The project's redirects. An export needs them only for the packages it refers to."""
        declared = [Redirect(*pair) for pair in self.recorded.get("redirects", ())]
        if self.project:
            declared = [*redirects_in_config(self.project), *redirects_in_ini(self.project)]
        found = partial(redirectors, self.facts, has_imports=self.has("dependency_rows"))
        return Redirects(declared, self._is_class, found)

    @cached_property
    def texture_settings(self) -> "TextureSettings":
        from ueindex.project.device_profiles import TextureSettings

        recorded = self.recorded.get("textures", {})
        return TextureSettings.of(self.project) if self.project else TextureSettings(**recorded)

    def _is_class(self, name: str) -> bool:
        own = map(short_name, (*self.declarations.parents, *self.declarations.code().parents))
        return bool(engine.find_class(name)) or name.lower() in map(str.lower, own)

    @cached_property
    def ancestry(self) -> Ancestry:
        packages = Packages(self.facts, self._having_components, self._object_classes)
        return Ancestry(packages, self.declarations, self.redirects)

    def _object_classes(self) -> list[str]:
        if not (self.uses_properties and self.has(OBJECT_CLASSES.table)):
            return []
        self.fill(OBJECT_CLASSES, "SELECT package_id FROM package_rows")
        stored = self.rows("SELECT DISTINCT class FROM object_class_rows ORDER BY 1")
        return [self.redirects.class_of_object(name).rpartition(".")[2] for (name,) in stored]

    def _having_components(self, ids: Sequence[int]) -> set[int] | None:
        if not self.has(OBJECT_CLASSES.table):
            return None
        scope = f"SELECT unnest({list(ids)}) AS package_id"
        self._source.fill(OBJECT_CLASSES, scope)
        query = f"""SELECT package_id FROM object_class_rows
                    WHERE class = 'SimpleConstructionScript' AND package_id IN ({scope})"""
        return {package_id for (package_id,) in self.rows(query)}

    def has(self, table: str) -> bool:
        """Whether the source holds this table of `store.schema`, or can fill it."""
        return table in self._source.tables

    def require_held(self, *names: str) -> None:
        """Refuse a column or a table that the source has no values for."""
        for name in filter(self.lacking.__contains__, map(str.lower, names)):
            raise QueryError(self.lacking[name])

    def require_rows(self, table: str, what: str) -> None:
        if not self.has(table):
            raise self._source.refusal(what)

    def fill(self, detail: Detail, scope: str) -> None:
        """Make sure that a detail has been read for the packages whose ids `scope` selects."""
        self.require_rows(detail.table, detail.name)
        if detail.choice:
            self.limit_memory()
        self._source.fill(detail, scope)

    def rename_objects(self, scope: str) -> None:
        """Apply the project's redirects to these packages' indexed objects, as `fill` does."""

    def path_of(self, file: str) -> str:
        """Where to read the bytes of a package's file."""
        return self._source.path_of(file)

    def cached(self, make: Callable[[Self], T]) -> T:
        """Return `make(self)`, calling it only once in this session."""
        if make not in self._kept:
            self._kept[make] = make(self)
        return cast(T, self._kept[make])

    def notice(self, message: str) -> None:
        if message not in self.notices:
            self.notices.append(message)
            self.reporter.notice(message)

    def execute(self, statements: str) -> None:
        self._connection.execute(statements)

    def rows(self, query: str, parameters: Parameters = None) -> list[tuple[Any, ...]]:
        """Run a query and return its rows. The tables that it names must exist already."""
        return self._with_room(lambda: self._connection.execute(query, parameters).fetchall())

    def table(self, query: str) -> "pa.Table":
        return self._with_room(self._connection.sql(query).to_arrow_table)

    def arrays(self, query: str) -> list[Any]:
        """Run a query and return a NumPy array for each column."""
        return list(self._connection.execute(query).fetchnumpy().values())

    def relation(self, query: str) -> duckdb.DuckDBPyRelation:
        """Bind a query without running it, to learn its `columns` and `types`."""
        return self._connection.sql(query)

    def types(self, query: str) -> dict[str, str]:
        """Return the SQL type of each of a query's columns."""
        relation = self.relation(query)
        return dict(zip(relation.columns, map(str, relation.types), strict=True))

    def facts(self, query: str) -> list[tuple[Any, ...]]:
        """Run a query over header tables alone, and cache its rows until the index changes."""
        if query not in self._facts:
            self._facts[query] = self.rows(query)
        return self._facts[query]

    def forget_facts(self) -> None:
        """Stop sharing the cache of `facts`, because this session shows other rows."""
        self._facts = {}

    def temporary(self, query: str, parameters: Parameters = None) -> str:
        """Store a result for the rest of the session. Returns its name."""
        name = next(self._names)
        self.rows(f"CREATE TEMP TABLE {name} AS {query}", parameters)
        return name

    def view(self, query: str) -> str:
        """Make a temporary view, for SQL that is read only once. Returns its name."""
        name = next(self._names)
        self.execute(f"CREATE TEMP VIEW {name} AS {query}")
        return name

    def load(self, columns: Mapping[str, str], rows: Iterable[Sequence[object]]) -> str:
        """Store Python rows, given their SQL types. Returns the table's name."""
        records = (dict(zip(columns, row, strict=True)) for row in rows)
        query, types = "SELECT unnest(from_json(?, ?), max_depth := 2)", json.dumps([columns])
        name = self.temporary(query, [json.dumps([*islice(records, _LOADED_AT_ONCE)]), types])
        while part := [*islice(records, _LOADED_AT_ONCE)]:
            self.rows(f"INSERT INTO {name} {query}", [json.dumps(part), types])
        return name

    def store(self, rows: "pa.Table") -> str:
        """Store an Arrow table for the rest of the session. Returns its name."""
        name = next(self._names)
        run_with(self._connection, rows, f"CREATE TEMP TABLE {name} AS FROM given")
        return name

    def publish(self, name: str, query: str, names: Iterable[str] | None = None) -> None:
        """Make a view for users. The columns of `names`, or else all text, ignore letter case."""
        kinds = self.types(query)
        folded = {c for c in kinds if kinds[c] == "VARCHAR"} if names is None else set(names)
        columns = ", ".join(
            f"{identifier(c)} COLLATE NOCASE AS {identifier(c)}" if c in folded else identifier(c)
            for c in kinds
        )
        self.execute(f"CREATE OR REPLACE TEMP VIEW {name} AS SELECT {columns} FROM ({query})")

    def define(self, name: str, test: Callable[[str | None, str | None], bool | None]) -> None:
        """Make a SQL function of two texts."""
        text, boolean = self._connection.type("VARCHAR"), self._connection.type("BOOLEAN")
        special = FunctionNullHandling.SPECIAL
        self._connection.create_function(name, test, [text, text], boolean, null_handling=special)

    def limit_memory(self) -> None:
        """Spill to disk rather than crowd a build machine. Jobs over a whole project use this."""
        if not self._is_limited:
            self.execute(f"SET memory_limit = '{_MEMORY}'")
            self._is_limited = True

    def _with_room(self, run: Callable[[], T]) -> T:
        """Lift the limit on memory for a query that cannot spill, unless settings are locked."""
        try:
            return run()
        except duckdb.OutOfMemoryException:
            with suppress(duckdb.Error):
                self.execute("RESET memory_limit")
            return run()

    def lock_down(self) -> None:
        """From here on, SQL cannot touch files, extensions or settings. Bind everything first."""
        self.limit_memory()
        self.execute(
            "SET enable_external_access = false; SET autoload_known_extensions = false; "
            "SET lock_configuration = true"
        )
