"""A rule with `query`: each row is a finding."""

from collections.abc import Callable
from functools import cached_property
from typing import Final

from ueindex.errors import QueryError, suggestion
from ueindex.query import stored_names
from ueindex.query.remarks import point_out_unknowns
from ueindex.query.session import Session
from ueindex.query.traced import DOUBT, KEY, PACKAGE, TITLE
from ueindex.query.unknowns import RESULT, UNKNOWNS, Candidates
from ueindex.rules.config.loading import LoadedRule
from ueindex.rules.engine import binding, messages
from ueindex.rules.engine.committers import as_query
from ueindex.rules.engine.scope import PATHS, Scope
from ueindex.sql import read_only
from ueindex.sql.comparisons import comparisons
from ueindex.sql.per_package import subject_of
from ueindex.sql.quoting import identifier, literal
from ueindex.sql.statement import Statement
from ueindex.sql.totals import with_tested_totals
from ueindex.sql.tree import as_sql, column, combines_rows

_CARRIED: Final = ("package", "file", "key", "graph", "node", "missing")
_MEANINGFUL: Final = (
    *_CARRIED,
    "chain",
    "outcome",
    "related",
    "message",
    "_cause",
    "_is_note",
    "_line",
    "_unknowns",
)
_PATHS: Final = ("ueindex_path", "ueindex_home")
_FOLDER: Final = """if(ueindex_path IN (SELECT lower(package) FROM package_rows), ueindex_path,
    ueindex_path || '/')"""
"""With a closing slash, the folder /Game/Props is within /Game/Props/**."""
_OURS: Final = "ueindex_"
_PACKAGE_OR_FOLDER: Final = r"/([^\\:]*/)?[^/.\\:]*"


class WholeQuery:
    def __init__(
        self, session: Session, rule: LoadedRule, scope: Scope, authors: str | None
    ) -> None:
        """`authors` is a table of who changed what, for a rule that has only `committers`."""
        query = (
            as_query(session, rule.spec, authors) if rule.spec.query is None else rule.spec.query
        )
        self._session, self.rule, self._scope = session, rule, scope
        with rule.blamed("query"):
            self.statement = parsed(session, rule, query)
        self._types: dict[str, object] = {}
        self._passed_over: list[str] = []
        self._totals: list[str] = []
        self._read: list[Candidates] = []

    @cached_property
    def combines_packages(self) -> bool:
        """Tell whether more packages could mean fewer findings."""
        return combines_rows(self._session.parser, self.statement.root)

    def announce(self) -> None:
        """Tell class views what the query will ask of them, so that each is built once."""
        for name in self.statement.tables:
            is_class = name[0].isupper()  # looking for a class that is not there is slow
            if is_class and (view := self._session.class_views.get(name)):
                view.add_named(self.statement)

    def bind(self) -> None:
        with self.rule.blamed("query"):
            relation = binding.bind(self._session, self.statement)
            columns = [name.lower() for name in relation.columns]
            self._types = dict(zip(columns, relation.types, strict=True))
            if "package" not in columns or len(self._types) < len(columns):
                raise QueryError(
                    "Its columns need names of their own, and one must be package. "
                    "That may be a folder, or NULL."
                )
        with self.rule.blamed("message"):
            self._message = self._text()

    def examine(self) -> None:
        """Call this once every rule is bound. Built-in rules state their own unknowns."""
        session, statement = self._session, self.statement
        self._query = statement.text
        if self.rule.is_built_in:
            views = filter(None, map(session.class_views.built, statement.tables))
            has_doubts = any(view.traced.doubtful for view in views)
            for each in session.tracer(statement).candidates() if has_doubts else ():
                point_out_unknowns(session, each, of_values=False)
            return
        with self.rule.blamed("query"):
            binding.refuse_tests_that_cannot_fail(session, statement, comparisons(statement.root))
            tracer = session.tracer(statement, self._scope.unreadable)
            self._read = [each for each in tracer.candidates() if each.traced.is_class]
            self._passed_over = list(tracer.passed_over("package"))
            extended, self._totals = with_tested_totals(statement.root, _OURS + "total ")
            if self._totals:
                statement = Statement(session.parser, as_sql(session.parser, extended))
            self._query = stored_names.in_statement(session, statement, {})

    def _text(self) -> str:
        if self.rule.spec.message is not None:
            return messages.as_sql(self.rule.spec.message, self._shown)
        if "message" in self._types:
            return self._shown("message")
        return f"coalesce({messages.listed(self._others())}, {literal(f'Fails {self.rule.id}')})"

    def _others(self) -> dict[str, str]:
        """Return SQL for the text of each column that has no meaning to us."""
        return {n: self._shown(n, whole=True) for n in self._types if n not in _MEANINGFUL}

    def _tested(self, path: str) -> str:
        """Return what a row shows, and what the query's conditions tested of its package."""
        texts = {name: text for name, text in self._others().items() if name[0] != "_"}
        for name in self._totals:
            texts[name.removeprefix(_OURS)] = messages.shown(f"found.{identifier(name)}", None)
        if "key" in self._types:
            key = 'found.key::VARCHAR COLLATE "binary"'
            texts = {
                name: f'nullif({text} COLLATE "binary", {key})' for name, text in texts.items()
            }
        if "message" in self._types:
            # Ours also name nodes, which the editor numbers anew.
            numbers = r"nullif(regexp_extract_all(found.message, '\b\d+\b')::VARCHAR, '[]')"
            texts["message"] = numbers if self.rule.is_built_in else self._shown("message")
        parts = [messages.tested(texts)]
        for each in self._read:
            if each.tested:
                row = messages.tested({n: messages.shown(identifier(n), None) for n in each.tested})
                parts.append(
                    f"""(SELECT string_agg(text, '; ' ORDER BY text) FROM (
                         SELECT lower(package COLLATE "binary") AS path, {row} AS text {each.rows}
                             AND {DOUBT} ISNULL
                         ) t WHERE t.path = {path})"""
                )
        return f"nullif(concat_ws(', ', {', '.join(sorted(parts))}), '')"

    def _refuse_dropped(self, found: str, path: str) -> None:
        """A file, a name or an object's path is outside any `paths`, wherever its asset is."""
        for (example,) in self._session.rows(
            f"""SELECT found.package FROM {found} AS found
                WHERE NOT regexp_full_match({path}, {literal(_PACKAGE_OR_FOLDER)})
                  AND {path} NOT IN (SELECT lower(package) FROM package_rows) ORDER BY 1 LIMIT 1"""
        ):
            raise QueryError(
                f"It gives {literal(str(example))} as a package, so 'paths' would drop that row. "
                "Give a package or a folder, such as /Game/Props/T_Rock, or remove 'paths'."
            )

    def _unknown_rows(self, rows: str) -> str:
        """Select what the query may have missed or miscounted, unless its `rows` say so."""
        rule, scope, parts = self.rule, self._scope, " UNION ALL ".join(self._passed_over)
        is_apart = subject_of(self._session.parser, self.statement) == as_sql(
            self._session.parser, column("package")
        )
        # DuckDB refuses to mix two collations, and each table has its own.
        names = ", ".join(f'{name} COLLATE "binary" AS {name}' for name in (PACKAGE, KEY, TITLE))
        parts = f"SELECT * REPLACE ({names}) FROM ({parts})"
        found = f"""(SELECT coalesce({RESULT}::VARCHAR, {PACKAGE}) COLLATE "binary" AS package,
                            coalesce({TITLE}, parse_filename(package), 'The query') AS title,
                            coalesce({KEY}, if({PACKAGE} = package, NULL, {TITLE})) AS key,
                            list_sort(list_distinct({UNKNOWNS})) AS unknowns,
                            {RESULT} NOTNULL OR {is_apart} AS is_placed
                     FROM ({parts}))"""
        paths = (*_PATHS, _FOLDER)
        # A row that is not placed may bear on any package, so its own path lets nothing off.
        return f"""
            SELECT package, key, min(title) AS title, min(unknowns) AS unknowns,
                   'unknown' AS outcome,
                   bool_and(is_placed AND {rule.exempts(*paths)})
                       OR {rule.spec.unknown == "skip"} AS is_skipped
            FROM ({scope.with_homes(found, "package")})
            WHERE ({rule.covers(*paths)} AND {scope.allows(*_PATHS)} OR NOT is_placed) IS NOT false
              AND NOT coalesce(ueindex_path IN (
                  SELECT lower(package) FROM {rows} WHERE outcome = 'unknown' UNION ALL
                  SELECT path FROM {scope.packages}
                  WHERE status <> 'ok' AND {rule.covers(*PATHS)} AND NOT {rule.exempts(*PATHS)}
              ), false)
            GROUP BY package, key"""

    def _shown(self, name: str, *, whole: bool = False) -> str:
        root, *fields = [name] if whole or name.lower() in self._types else name.split(".")
        if root.lower() not in self._types:
            raise QueryError(f"The query has no column {root}.{suggestion(root, self._types)}")
        value = ".".join(map(identifier, ["found", root, *fields]))
        return messages.shown(value, None if fields else self._types[root.lower()])

    def run(self, record: Callable[[str], int]) -> tuple[int, int]:
        """`record` stores and counts the findings. Returns how many were checked, and skipped."""
        session, rule = self._session, self.rule
        found = (session.temporary if rule.paths else session.view)(self._query)
        path = """lower(found.package::VARCHAR COLLATE "binary")"""
        if rule.paths:
            self._refuse_dropped(found, path)
        if rule.paths or rule.exclude or rule.exemptions or self._scope.exclude:
            found = f"({self._scope.with_homes(found, 'package')})"
        paths = (*_PATHS, _FOLDER)
        related = None
        if "related" in self._types:
            related = f"""[lower(p COLLATE "binary") FOR p IN {self._as_list("related")}]"""
        # An outcome that we do not know must not pass.
        is_unknown = "lower(found.outcome::VARCHAR) IS DISTINCT FROM 'failed'"
        is_unknown = is_unknown if "outcome" in self._types else "false"
        named = (name for name in _CARRIED if name in self._types)
        carried = [f'found.{name}::VARCHAR COLLATE "binary" AS {name}' for name in named]
        if "_unknowns" in self._types:
            carried.append("found._unknowns AS unknowns, found.name AS title")
        if "_cause" in self._types:
            carried.append("nullif(found._cause::VARCHAR, '') AS cause")
        if "_line" in self._types:
            carried.append("try_cast(found._line AS INTEGER) AS line")
        if "_is_note" in self._types:
            carried.append("coalesce(found._is_note::BOOLEAN, false) AS is_note")
        if "chain" in self._types:
            carried.append(f"{self._as_list('chain')} AS chain")
        may_skip = bool(rule.exemptions) or rule.spec.unknown == "skip"
        is_read_once = not may_skip and not self._passed_over
        rows = f"""(SELECT {", ".join(carried)}, {self._message} AS message,
                       if({is_unknown}, 'unknown', 'failed') AS outcome,
                       if({is_unknown}, NULL, {self._tested(path)}) AS tested,
                       {rule.exempts(*paths, related=related)}
                           OR {is_unknown} AND {rule.spec.unknown == "skip"} AS is_skipped
                FROM {found} AS found
                WHERE coalesce({rule.covers(*paths)}, true)
                  AND coalesce({self._scope.allows(*_PATHS)}, true))"""
        if not is_read_once:
            rows = session.temporary(rows)
        if self._passed_over:
            rows = session.temporary(f"FROM {rows} UNION ALL BY NAME {self._unknown_rows(rows)}")
        findings = record(f"SELECT * EXCLUDE (is_skipped) FROM {rows} WHERE NOT is_skipped")
        skips = f"SELECT count() FROM {rows} WHERE is_skipped"
        skipped = session.rows(skips)[0][0] if may_skip else 0
        checked = self._scope.count(f"{rule.covers(*PATHS)} AND NOT {rule.exempts(*PATHS)}")
        return max(checked, findings), skipped

    def _as_list(self, name: str) -> str:
        is_list = str(self._types[name]).endswith("]")
        return f"found.{name}::VARCHAR[]" if is_list else f"[found.{name}::VARCHAR]"


def parsed(session: Session, rule: LoadedRule, query: str) -> Statement:
    """Parse a rule's query. A user's is refused if it could do more than read."""
    if not rule.is_built_in:
        read_only.parse_query(session.parser, query)
    return Statement(session.parser, query)
