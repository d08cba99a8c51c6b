"""One in-memory DuckDB over a source, which makes tables as users' SQL names them."""

import copy
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Final, TypeVar

import duckdb

from ueindex.classes.engine import old_names
from ueindex.classes.names import ROOT, short_name
from ueindex.errors import QueryError, suggestion
from ueindex.query import stored_names
from ueindex.query.class_catalog import ClassViews
from ueindex.query.remarks import children_hint, point_out_unknowns
from ueindex.query.traced import Traced, trace_table
from ueindex.query.unknowns import ANCESTRY_FUNCTIONS, UnknownTracer
from ueindex.reporter import Reporter, count_of
from ueindex.scan.details import PROPERTIES, Detail
from ueindex.session.base import BaseSession, Parameters
from ueindex.session.catalog import COOKED_ROWS, Offer, Options, Table
from ueindex.session.sources.source import Source
from ueindex.sql import errors
from ueindex.sql.quoting import is_one_of, literal
from ueindex.sql.statement import Statement, split
from ueindex.sql.tree import function_name, nodes
from ueindex.store import schema
from ueindex.store.database import cursor, is_sound
from ueindex.values.display_names import shown

if TYPE_CHECKING:
    import pyarrow as pa


T = TypeVar("T")

_UNSEEN: Final = "SELECT file, problem FROM packages WHERE status <> 'ok'"
_KNOWN_OF_EVERY_FILE: Final = {"package", "file", "status", "problem"}
_NO_BUILD: Final = (
    "The table {} needs a build. Give --build with a platform under Saved/Cooked, or with a cook's "
    "DevelopmentAssetRegistry.bin. A rule on it can have enabled = false, and run with --select."
)


class Session(BaseSession):
    def __init__(
        self, source: Source, tables: Sequence[Offer], options: Options, reporter: Reporter
    ) -> None:
        super().__init__(source, tables, options, reporter)
        self._tables = {table.name: table for table in tables if isinstance(table, Table)}
        self.offered = tuple(self._tables.values())
        self.is_reusable = options.is_light
        """It is true while the DuckDB instance holds nothing but temporary tables."""
        self._made: set[str] = set()
        self._bases: list[str] = []
        self._class_views: dict[str | None, ClassViews] = {}
        self._renaming, self._objects_seen = None, 0
        if source.project and self.redirects.declared:
            from ueindex.session.renaming import Renaming

            self._renaming = Renaming(self)
            self._renaming.rename_assets()

    @property
    def class_views(self) -> ClassViews:
        if (profile := self.options.profile) not in self._class_views:
            taken = {*schema.VIEWS, *schema.TABLES, *self._tables}
            self._class_views[profile] = ClassViews(self, taken)
        return self._class_views[profile]

    def use_profile(self, profile: str | None) -> None:
        """From here on, each class view is the one that is made under this device profile."""
        if profile is not None:
            self.texture_settings.groups(profile)
        if profile != self.options.profile:
            self.options = self.options._replace(profile=profile)
            self.class_views.restore()

    def sibling(self) -> "Session":
        """Return a session over the same headers for another thread. Neither may fill a detail."""
        source = copy.copy(self._source)
        source.connection = cursor(self._connection)
        ((path,),) = self.rows("SELECT current_setting('search_path')")
        source.connection.execute(f"SET search_path = {literal(path)}")
        return Session(source, (*self.offered, *self.computed), self.options, self.reporter)

    def rests_on(self, packages: str) -> None:
        """Say that the answer depends on the `package_rows` that meet a condition.

        Each part of a question may, in any order. Notices then leave out the unreadable and
        colliding files that could change nothing. If no part does, the answer depends on all.
        """
        self._bases.append(f"({packages})")

    @property
    def relevant(self) -> str:
        return " OR ".join(self._bases) or "true"

    def fill(self, detail: Detail, scope: str) -> None:
        super().fill(detail, scope)
        if detail.table == PROPERTIES.table:
            self.rename_objects(scope)

    def rename_objects(self, scope: str) -> None:
        if not self._renaming and self.project and self._has_old_objects():
            from ueindex.session.renaming import Renaming

            self._renaming = Renaming(self)
        if self._renaming:
            self._renaming.rename_objects(scope)

    def _has_old_objects(self) -> bool:
        """Tell whether the engine renames an object that has been read, which is rare."""
        ((count,),) = self.rows("SELECT count(*) FROM object_rows")
        if count == self._objects_seen:
            return False
        self._objects_seen = count
        kinds: dict[str, old_names.Kind] = {"class": "instance class", "name": "subobject"}
        tests = (is_one_of(c, [old for old, _ in old_names.pairs(k)]) for c, k in kinds.items())
        return any(self.rows(f"SELECT 1 FROM object_rows WHERE {test} LIMIT 1") for test in tests)

    def close(self) -> None:
        self._connection.close()

    def answer(self, question: Callable[["Session"], T]) -> T:
        """Ask, then say how many packages the answer could not take into account."""
        self.use_profile(self.options.profile)
        try:
            answer = question(self)
        except duckdb.Error as error:
            if errors.is_corrupt(error) and not is_sound(self._connection):
                raise
            raise QueryError(str(error).strip()) from None
        query = f"""SELECT status, count(*) FROM package_rows
                    WHERE status <> 'ok' AND ({self.relevant}) GROUP BY 1 ORDER BY 1"""
        if self.statuses.keys() - {"ok"} and (unseen := dict(self.rows(query))):
            kinds = ", ".join(f"{count:,} {status}" for status, count in unseen.items())
            self.notice(
                f"Could not see inside {count_of(sum(unseen.values()), 'package')} ({kinds}). "
                f'To list them: ueindex sql "{_UNSEEN}"'
            )
        return answer

    def arrow(self, query: str, parameters: Parameters = None) -> "pa.Table":
        """Run SQL that may name any table or class view, and say what it could not tell."""
        statement, relation = self.prepare(query, parameters)
        result = self._with_room(relation.to_arrow_table)
        if len(result) < 2:
            self.hint_at_children(statement)
        return result

    def prepare(
        self, query: str, parameters: Parameters = None
    ) -> tuple[Statement, duckdb.DuckDBPyRelation]:
        """Do all that `arrow` does, but leave the last statement to be run."""
        *earlier, last = split(query)
        for text in earlier:
            self._run(
                Statement(self.parser, text)
            )  # each alone, since a failure to bind is tried again
        relation = self._run(statement := Statement(self.parser, last), parameters)
        if relation is None:
            relation = self._connection.sql("SELECT true AS done")
        return statement, relation

    def hint_at_children(self, statement: Statement) -> None:
        for view in filter(None, map(self.class_views.built, statement.tables)):
            if hint := children_hint(self, view.known.members):
                name = view.known.class_name
                self.notice(f"{hint} Ask: FROM Blueprint WHERE is_child_of(package, '{name}')")

    def _run(
        self, statement: Statement, parameters: Parameters = None
    ) -> duckdb.DuckDBPyRelation | None:
        if self.options.is_light:  # this is then all of the question
            self.rests_on(str(_looks_inside(statement)))
        relation = self.bind(statement, parameters)
        for each in self.tracer(statement).candidates():
            point_out_unknowns(self, each)
        named = parameters if isinstance(parameters, Mapping) else None
        pairs = named.items() if named else enumerate(parameters or (), 1)
        given: dict[str, object] = {str(name).lower(): value for name, value in pairs}
        if (rewritten := stored_names.in_statement(self, statement, given)) != statement.text:
            return self._connection.sql(rewritten, params=parameters)
        return relation

    def tracer(self, statement: Statement, unreadable: str | None = None) -> UnknownTracer:
        """The statement must be bound. `unreadable` is as for `UnknownTracer`."""
        calls = set(map(function_name, nodes(statement.tree)))

        def trace(name: str) -> Traced | None:
            if view := self.class_views.built(name):
                return view.traced
            table = self._tables.get(name.lower())
            unknowns = table.unknowns if table else ()
            is_asked = any(
                each.column in map(str.lower, c) for each in unknowns for c in statement.chains
            )
            return (
                trace_table(self, name, unknowns)
                if is_asked or calls & {*ANCESTRY_FUNCTIONS}
                else None
            )

        return UnknownTracer(self, statement, trace, unreadable)

    def bind(
        self, statement: Statement, parameters: Parameters = None
    ) -> duckdb.DuckDBPyRelation | None:
        """Make every table and column that a user's SQL names. A SELECT is not yet run."""
        if statement.is_empty:
            raise QueryError("The query is empty. Try: SELECT * FROM assets")
        self.is_reusable &= statement.is_parsed
        for name in statement.tables:
            self.require(name, statement)
        listing = statement.listings and statement.listing(self._table_names())
        while True:
            try:
                relation = self._connection.sql(listing or statement.text, params=parameters)
            except duckdb.CatalogException as error:
                table = errors.missing_table(error)
                missing = table or errors.missing_function(error)
                if not missing or missing.lower() in statement.required:
                    raise
                if not self.require(missing, statement) and not (
                    table and self.ancestry.look_inside()
                ):
                    raise self._no_such_table(table) if table else error from None
            except duckdb.BinderException as error:
                if field := errors.missing_field(error):
                    raise QueryError(
                        f"{field[0]} is a value of its own, with no field {field[1]}. Put a stored "
                        'property\'s whole name in double quotes, as in "Mesh.RelativeLocation.X".'
                    ) from None
                if errors.compares_size(error):
                    raise QueryError(
                        "A size such as Dimensions has the fields x, y and z, so it cannot be "
                        "compared with a number. Write greatest(Dimensions.x, Dimensions.y) > 2048."
                    ) from None
                if errors.indexes_length(error):
                    raise QueryError(
                        "An array's own column is only its length. Put the name of an element in "
                        'double quotes, as in "Slots[0]" or "Slots[0].Name".'
                    ) from None
                missing = errors.missing_column(error)
                self.require_held(missing or "")
                if not missing or not self.class_views.add_stored(missing, statement):
                    raise
            else:
                self.class_views.refuse_index_zero(statement)
                return relation

    def _table_names(self) -> str:
        """List our tables, the classes in use and the user's own tables, for SHOW TABLES."""
        offered = [
            *(name for name in schema.VIEWS if name not in schema.INTERNAL_VIEWS),
            *(table.name for table in self._tables.values() if not table.is_function),
        ]
        offered = [name for name in offered if self.can_give(name)]
        view_name = self.class_views.view_name
        classes = {ROOT, *map(short_name, self.ancestry.asset_classes)}
        views = sorted(view_name(name) for name in classes if not name.endswith("GeneratedClass"))
        ours = {name.lower() for name in (*schema.TABLES, *schema.VIEWS, *offered, *views)}
        ours |= set(self._source.tables)
        made = [
            name
            for (name,) in self.rows("SHOW TABLES")
            if name.lower() not in ours and not name.startswith(("ueindex_", "blueprint_"))
        ]
        return self.load({"name": "VARCHAR"}, [(name,) for name in (*offered, *views, *made)])

    def require(self, name: str, statement: Statement | None = None) -> bool:
        """Make the table, function or class view of this name. False if there is none."""
        key = name.lower()
        is_ours = key in self._tables or key in schema.VIEWS or key in schema.TABLES
        if is_ours and not self.can_give(key):
            self.require_held(key)
            if key in self._tables and self._tables[key].needs == COOKED_ROWS:
                raise QueryError(_NO_BUILD.format(key))
            raise self._source.refusal(key)
        if ready := self._source.ready.get(key):
            query, caseless = ready
            if key == "properties" and statement:
                query = f"SELECT * REPLACE ({shown(self, 'value')} AS value) FROM ({query})"
            self.publish(key, query, caseless)
        elif table := self._tables.get(key):
            self.is_reusable = False
            if key not in self._made or table.depends_on_query:
                make = getattr(table.module(), f"make_{key}")
                make(self, statement) if table.depends_on_query else make(self)
                self._made.add(key)
        elif is_ours:
            return True
        elif not self.class_views.make(name, statement):
            return False
        if statement:
            statement.required.add(key)
        return True

    def can_give(self, name: str) -> bool:
        """Tell whether the source has what it takes to make one of our tables."""
        needs = self._tables[name].needs if name in self._tables else schema.rows_behind(name)
        return name in self._source.ready or (self.has(needs) and name not in self.lacking)

    def _no_such_table(self, name: str) -> QueryError:
        known = [
            *schema.VIEWS.keys() - schema.INTERNAL_VIEWS,
            *self._tables,
            *self.ancestry.names(),
        ]
        hint = suggestion(name, known) or " Declare a class under [classes] in ueindex.toml."
        return QueryError(f"There is no table or class named {name}.{hint}")


def _looks_inside(statement: Statement) -> bool:
    """Tell whether a statement asks anything that only an opened file can tell."""
    if not statement.is_parsed or statement.shadows:
        return True
    if [name.lower() for name in statement.tables] != ["packages"]:
        return bool(statement.tables)
    names = {chain[-1].lower() for chain in statement.chains}
    return statement.wants_all_of("packages") or not names <= _KNOWN_OF_EVERY_FILE
