"""One in-memory DuckDB over an index or an export, which makes tables as queries name them."""

import copy
import itertools
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Final, Protocol, TypeVar

import duckdb

from ueindex.classes.ancestry import ROOT, Ancestry, short_name
from ueindex.classes.declarations import Declarations
from ueindex.details import PROPERTIES, Detail
from ueindex.errors import QueryError, suggestion
from ueindex.export import contents
from ueindex.project import Project
from ueindex.project.redirects import redirects_in_ini
from ueindex.query import catalog, unknowns
from ueindex.query.class_catalog import ClassViews, view_name
from ueindex.reporter import Reporter, count_of
from ueindex.sql import errors
from ueindex.sql.quoting import literal
from ueindex.sql.statement import Statement, split
from ueindex.store import schema
from ueindex.store.database import Connection, cursor, is_sound

if TYPE_CHECKING:
    import pyarrow as pa

T = TypeVar("T")
Parameters = Sequence[object] | Mapping[str, object] | None

_UNSEEN: Final = "SELECT file, problem FROM packages WHERE status <> 'ok'"


class Source(Protocol):
    """What a session reads: it has put the tables of `store.schema` on the connection."""

    connection: Connection
    declarations: Declarations
    statuses: dict[str, int]
    tag_keys: list[str]
    """At least every key that a tag has, in order."""
    reporter: Reporter
    facts: dict[str, list[tuple[Any, ...]]]
    """Results of `Session.facts`, which may outlive the session."""
    contents: dict[str, Any]
    """What an export recorded about its project. Empty for an index."""

    @property
    def project(self) -> Project | None: ...

    def can_fill(self, detail: Detail) -> bool: ...

    def fill(self, detail: Detail, scope: str) -> None: ...

    def path_of(self, file: str) -> str: ...


class Session:
    def __init__(self, source: Source) -> None:
        self.source, self.connection = source, source.connection
        self.declarations = source.declarations
        self.uses_properties = source.can_fill(PROPERTIES)
        """Whether a missing tag is looked for among the stored properties."""
        self.is_reusable = False
        """Set by a question that leaves only temporary tables in its DuckDB instance."""
        self._made: set[str] = set()
        self._said: set[str] = set()
        self._numbers = itertools.count()
        self._renaming = None
        if source.project and (redirects := list(redirects_in_ini(source.project))):
            from ueindex.query.renaming import Renaming

            self._renaming = Renaming(self, redirects)
            self._renaming.rename_assets()

    @cached_property
    def ancestry(self) -> Ancestry:
        return Ancestry(self.facts, self.declarations)

    @cached_property
    def class_views(self) -> ClassViews:
        return ClassViews(self)

    def sibling(self) -> "Session":
        """A session over the same data for another thread. Neither may fill a detail meanwhile."""
        source = copy.copy(self.source)
        source.connection = cursor(self.connection)
        ((path,),) = self.rows("SELECT current_setting('search_path')")
        source.connection.execute(f"SET search_path = {literal(path)}")
        if self._renaming:
            source.facts = {}  # the sibling renames for itself, from the names as they are stored
        sibling = Session(source)
        sibling.uses_properties, sibling._said = self.uses_properties, self._said
        if sibling._renaming and self.uses_properties:
            sibling._renaming.rename_properties("SELECT package_id FROM filled_rows")
        return sibling

    def fill(self, detail: Detail, scope: str) -> None:
        """Make sure that a detail is in for the packages whose ids `scope` selects."""
        self.source.fill(detail, scope)
        if self._renaming and detail == PROPERTIES:
            self._renaming.rename_properties(scope)

    def close(self) -> None:
        self.connection.close()

    def answer(self, question: Callable[["Session"], T]) -> T:
        """Ask, then say how many packages the answer could not take into account."""
        try:
            answer = question(self)
        except duckdb.Error as error:
            if errors.is_corrupt(error) and not is_sound(self.connection):
                raise
            raise QueryError(str(error).strip()) from None
        unseen = {status: n for status, n in self.source.statuses.items() if status != "ok"}
        if unseen:
            kinds = ", ".join(f"{count:,} {status}" for status, count in unseen.items())
            self.notice(
                f"Could not see inside {count_of(sum(unseen.values()), 'package')} ({kinds}). "
                f'To list them: ueindex sql "{_UNSEEN}"'
            )
        return answer

    def notice(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            self.source.reporter.notice(message)

    def rows(self, query: str, parameters: Parameters = None) -> list[tuple[Any, ...]]:
        """Run SQL of our own, whose tables exist already."""
        return self.connection.execute(query, parameters).fetchall()

    def facts(self, query: str) -> list[tuple[Any, ...]]:
        """Like `rows`, for SQL over header tables alone. Kept until the index changes."""
        if query not in self.source.facts:
            self.source.facts[query] = self.rows(query)
        return self.source.facts[query]

    def temporary(self, query: str, parameters: Parameters = None) -> str:
        """Store the result of SQL of our own for the rest of the session. Returns its name."""
        name = f"ueindex_{next(self._numbers)}"
        self.connection.execute(f"CREATE TEMP TABLE {name} AS {query}", parameters)
        return name

    def view(self, query: str) -> str:
        """Likewise for SQL that is read once, so that nothing is stored."""
        name = f"ueindex_{next(self._numbers)}"
        self.connection.execute(f"CREATE TEMP VIEW {name} AS {query}")
        return name

    def load(self, columns: Mapping[str, str], rows: Iterable[Sequence[object]]) -> str:
        """Store Python rows, given their SQL types. Returns the table's name."""
        data = json.dumps([dict(zip(columns, row, strict=True)) for row in rows])
        query = "SELECT unnest(from_json(?, ?), max_depth := 2)"
        return self.temporary(query, [data, json.dumps([columns])])

    def arrow(self, query: str, parameters: Parameters = None) -> "pa.Table":
        """Run a user's SQL."""
        *earlier, last = split(query)
        for text in earlier:
            self._run(text)  # each alone, since a failure to bind is tried again
        relation = self._run(last, parameters)
        if relation is None:
            relation = self.connection.sql("SELECT true AS done")
        return relation.to_arrow_table()

    def _run(self, query: str, parameters: Parameters = None) -> duckdb.DuckDBPyRelation | None:
        statement = Statement(self.connection, query)
        relation = self.bind(statement, parameters)
        unknowns.report(self, statement)
        return relation

    def bind(
        self, statement: Statement, parameters: Parameters = None
    ) -> duckdb.DuckDBPyRelation | None:
        """Make every table and column that a user's SQL names. A SELECT is not yet run."""
        if statement.is_empty:
            raise QueryError("The query is empty. Try: SELECT * FROM assets")
        self.is_reusable &= statement.is_parsed
        for name in statement.tables:
            self.require(name, statement)
        query = statement.listing(self._table_names()) if statement.listings else statement.text
        while True:
            try:
                return self.connection.sql(query, params=parameters)
            except duckdb.CatalogException as error:
                table = errors.missing_table(error)
                missing = table or errors.missing_function(error)
                if not missing or missing.lower() in statement.required:
                    raise
                if not self.require(missing, statement):
                    raise self._no_such_table(table) if table else error from None
            except duckdb.BinderException as error:
                if field := errors.missing_field(error):
                    raise QueryError(
                        f"{field[0]} is a value of its own, with no field {field[1]}. Put a stored "
                        'property\'s whole name in double quotes, as in "Mesh.RelativeLocation.X".'
                    ) from None
                missing = errors.missing_column(error)
                if not missing or not self.class_views.add_stored(missing, statement):
                    raise

    def _table_names(self) -> str:
        """A table for SHOW TABLES: what we offer, the classes in use, and the user's own tables."""
        offered = [*contents.TABLES, *catalog.tables(self)]
        classes = {ROOT, *map(short_name, self.ancestry.asset_classes)}
        views = sorted(view_name(name) for name in classes if not name.endswith("GeneratedClass"))
        ours = {name.lower() for name in (*schema.TABLES, *schema.VIEWS, *offered, *views)}
        made = [
            name
            for (name,) in self.rows("SHOW TABLES")
            if name.lower() not in ours and not name.startswith(("ueindex_", "blueprint_"))
        ]
        return self.load({"name": "VARCHAR"}, [(name,) for name in (*offered, *views, *made)])

    def require(self, name: str, statement: Statement | None = None) -> bool:
        """Make the table, function or class view of this name. False if there is none."""
        key = name.lower()
        if key in schema.VIEWS or key in schema.TABLES:
            return True
        if key in catalog.ON_DEMAND:
            self.is_reusable = False
            if key not in self._made or key in catalog.DEPENDS_ON_QUERY:
                catalog.make(key, self, statement)
                self._made.add(key)
        elif not self.class_views.make(name, statement):
            return False
        if statement:
            statement.required.add(key)
        return True

    def _no_such_table(self, name: str) -> QueryError:
        known = [*contents.TABLES, *catalog.ON_DEMAND, *self.ancestry.names()]
        hint = suggestion(name, known) or " Declare a class under [classes] in ueindex.toml."
        return QueryError(f"There is no table or class named {name}.{hint}")

    def limit_memory(self) -> None:
        """For a job over the whole project: spill to disk rather than crowd a build machine."""
        self.connection.execute("SET memory_limit = '850MB'")

    def lock_down(self) -> None:
        """From here on, SQL cannot touch files, extensions or settings. Bind everything first."""
        self.connection.execute(
            "SET enable_external_access = false; SET autoload_known_extensions = false; "
            "SET lock_configuration = true"
        )
