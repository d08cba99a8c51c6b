"""A rule with `require`: a verdict on each asset or object in its scope."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Final

import duckdb

from ueindex.classes.names import ROOT
from ueindex.errors import ConfigError, QueryError
from ueindex.query import stored_names
from ueindex.query.class_views import ClassView
from ueindex.query.columns import UnknownName
from ueindex.query.session import Session
from ueindex.query.traced import DOUBT, KEY, TITLE
from ueindex.query.unknowns import UnknownTracer
from ueindex.rules.config.loading import LoadedRule
from ueindex.rules.engine import binding, messages
from ueindex.rules.engine.committers import all_allowed
from ueindex.rules.engine.scope import Scope
from ueindex.sql import elements, errors, read_only, tree
from ueindex.sql.comparisons import comparisons
from ueindex.sql.quoting import literal
from ueindex.sql.row_conditions import normalised
from ueindex.sql.statement import Statement
from ueindex.sql.tree import Chain, Node
from ueindex.values.keys import OWN_COLUMNS
from ueindex.values.unknown import Unknown, ancestry_of, listed, number_of

THIS: Final = "this"
"""The asset being judged, for use inside a subquery."""
_PATHS: Final = (f"{THIS}.ueindex_path", f"{THIS}.ueindex_home")
_WITH_PATHS: Final = """SELECT *, lower(package COLLATE "binary") AS ueindex_path,
    lower(coalesce(map, package) COLLATE "binary") AS ueindex_home FROM ({})"""
_GAP: Final = "ueindex_gap"
_ONLY_SEEN: Final = "ueindex_only_seen"
"""It is true of a row that is there for windows to see, and gets no verdict."""


class UnknownNameInRule(ConfigError):
    """A rule names a value that no asset of its class has."""

    def __init__(self, message: str, has_near_name: bool) -> None:
        super().__init__(message)
        self.has_near_name = has_near_name


def store_rows(session: Session, view: ClassView) -> str:
    """Return a table for the rules that share a view, once all of them are bound."""
    return session.temporary(_WITH_PATHS.format(view.traced.certain))


class _Option:
    """One of a rule's conditions, or the values in its message, as a SELECT from its class view."""

    def __init__(self, session: Session, view: ClassView, expressions: list[Node]) -> None:
        self._session = session
        items = "".join(f"{tree.as_sql(session.parser, each)}, " for each in expressions)
        columns = ", ".join(f"{THIS}.{name}" for name in ("package", "file", "label", "map"))
        self.statement = Statement(
            session.parser, f"SELECT {items} {columns} FROM {view.name} AS {THIS}"
        )
        self.expressions = tree.selected(self.statement.root)[: len(expressions)]

    def bind(self) -> list[object]:
        """Returns the types of the expressions."""
        try:
            return list(binding.bind(self._session, self.statement).types[: len(self.expressions)])
        except duckdb.BinderException as error:
            if errors.ungrouped_column(error) != "package":
                raise
            raise QueryError(
                "It is about one asset. For totals, write a rule with query."
            ) from None


class _Test:
    """A condition that is bound, as SQL on a row of `store_rows`."""

    def __init__(
        self, session: Session, option: _Option, tracer: UnknownTracer, view: ClassView
    ) -> None:
        self._session, self._tracer, self._view = session, tracer, view
        self._select, (self._tree,) = option.statement.root, option.expressions

    def _within(self, query: str) -> str:
        return f"SELECT EXISTS ({query}) FROM ({self._view.traced.certain}) AS {THIS}"

    def _sql(self, node: Node) -> str:
        return tree.as_sql(self._session.parser, {**node, "alias": ""})

    @cached_property
    def sql(self) -> str:
        """The result is NULL whenever it rests on something that is unknown."""
        strict = self._tracer.strict(self._tree, self._select, self._within, self._value)
        return self._sql(stored_names.in_tree(self._session, strict, {}))

    def _value(self, node: Node) -> Node:
        return compared(self._view, node)

    @cached_property
    def unknowns(self) -> str:
        """Return SQL for a list of the numbers of what a row lacks."""
        numbers = self._tracer.unknowns(self._tree, self._select, self._within)
        numbers += self._tracer.in_windows(tree.surface(self._tree), self._select, self._within)
        nulls = []
        for node in filter(tree.chain_of, tree.surface(self._tree, deliberate=False)):
            number = number_of(self._session, Unknown("condition", ".".join(_own_chain(node))))
            nulls.append(f"if({self._sql(self._value(node))} ISNULL, {number}, NULL)")
        nulls.append(str(number_of(self._session, Unknown("condition"))))
        last = f"coalesce({', '.join(nulls)})"
        return f"if(len({listed(numbers)}) > 0, {listed(numbers)}, [{last}])"

    @cached_property
    def names(self) -> list[Chain]:
        """Return the values that the test reads, but for those that name the asset anyway."""
        own = [*filter(tree.chain_of, tree.surface(self._tree))]
        own += (node for node in tree.columns(self._tree) if tree.chain_of(node)[0] == THIS)
        for node in filter(tree.is_enclosing, tree.surface(self._tree)):
            own += (tree.column(*chain) for chain in self._tracer.outer_names(node, self._select))
        chains = dict.fromkeys(map(_own_chain, own))
        return [chain for chain in chains if chain[0].lower() not in ("package", "name", "file")]

    def measures(self) -> Iterator[str]:
        """Yield the subqueries about this asset. Any other changes with unrelated assets."""
        for node in tree.surface(self._tree):
            if (measure := tree.measure_of(self._session.parser, node)) and (
                self._tracer.outer_names(node, self._select)
                or any(tree.chain_of(each)[0] == THIS for each in tree.columns(node))
            ):
                yield measure


def _own_chain(node: Node) -> Chain:
    chain = tree.chain_of(node)
    return chain[1:] if len(chain) > 1 and chain[0] == THIS else chain


def compared(view: ClassView, node: Node) -> Node:
    """A known None becomes the text 'None', so that it can be compared."""
    gap = view.traced.unknown_columns.get(".".join(_own_chain(node)).lower())
    return tree.column(THIS, gap.with_none) if gap and gap.with_none else node


class Condition:
    """Have it `ask` a view for its values, then `bind` it, and then `run` it on `store_rows`."""

    def __init__(
        self, session: Session, rule: LoadedRule, scope: Scope, authors: str | None
    ) -> None:
        """`authors` is a table of who changed what, if any rule has `committers`."""
        self._session, self.rule, self._scope = session, rule, scope
        spec, ancestry = rule.spec, session.ancestry
        with rule.blamed("ancestor"):
            self.ancestor = None if spec.ancestor is None else ancestry.require(spec.ancestor)
        with rule.blamed("class"):
            default = "Blueprint" if self.ancestor else ROOT
            self.class_name = ancestry.require(
                default if spec.class_name is None else spec.class_name
            )
        self._trees: dict[str, Node] = {}
        for option in ("when", "require"):
            if (text := getattr(spec, option)) is not None:
                with rule.blamed(option):
                    parsed = read_only.parse_condition(session.parser, text)
                    parsed = elements.spell_out(session.parser, parsed)
                    self._trees[option] = normalised(parsed, THIS, self.class_name, OWN_COLUMNS)
        with rule.blamed("message"):
            self._shown = {n: tuple(n.split(".")) for n in messages.names_in(spec.message or "")}
        self.compares_assets = tree.has_window(self._trees)
        """It is true if a verdict may depend on the other assets in the rule's paths."""
        self._may_belong: str | None = None
        """If the rule has a window, this selects the rows that may or may not be in it."""
        self._is_by_committer = "false"
        if spec.committers is not None:
            self._is_by_committer = all_allowed(spec, authors, _PATHS[0])

    @cached_property
    def combines_packages(self) -> bool:
        """Tell whether more packages could mean fewer findings."""
        return tree.combines_rows(self._session.parser, self._trees)

    @cached_property
    def statement(self) -> Statement:
        """Return the rule's conditions as one SELECT."""
        parser = self._session.parser
        tests = (tree.as_sql(parser, each) for each in self._trees.values())
        return Statement(parser, f"SELECT {', '.join(tests)}")

    def ask(self, view: ClassView) -> None:
        """Tell the view what the rule names, so that it is built once for all its rules."""
        self._view = view
        parts = {option: [each] for option, each in self._trees.items()}
        if self._shown:
            parts["message"] = [tree.column(THIS, *chain) for chain in self._shown.values()]
        self._options = {name: _Option(self._session, view, each) for name, each in parts.items()}
        for name, option in self._options.items():
            with self.rule.blamed(name):
                view.prepare(option.statement)

    def bind(self) -> None:
        for name, option in self._options.items():
            with self.rule.blamed(name):
                try:
                    sql_type, *_ = option.bind()
                except UnknownName as error:
                    placed = self.rule.error(name, str(error))
                    raise UnknownNameInRule(str(placed), error.has_near_name) from None
                if name != "message" and str(sql_type) not in ("BOOLEAN", '"NULL"'):
                    raise QueryError(f"It gives {sql_type}, not true or false. Compare it.")

    def examine(self) -> None:
        """Call this once every rule is bound, and no view will change any more."""
        session, self._tests = self._session, dict[str, _Test]()
        options = {name: self._options[name] for name in self._trees}
        tests = [
            test
            for name, each in options.items()
            for test in comparisons(each.statement.root, is_negated=name == "when")
        ]
        for name, option in options.items():
            with self.rule.blamed(name):
                if not self.rule.is_built_in:
                    binding.refuse_tests_that_cannot_fail(
                        session, option.statement, tests, self.ancestor
                    )
                tracer = session.tracer(option.statement, self._scope.unreadable)
                test = self._tests[name] = _Test(session, option, tracer, self._view)
                if any(map(tree.is_window, tree.surface(option.expressions[0]))):
                    self._may_belong = tracer.doubtful_rows(option.statement.root)
                _ = test.sql  # which may read files, as a rule cannot once it runs

    @cached_property
    def _descent(self) -> str:
        """Return a table of the Blueprints that derive from `ancestor`, or may but for a `_GAP`."""
        session, ancestry, rows = self._session, self._session.ancestry, []
        for package, blueprint in ancestry.blueprints.items():
            if (verdict := ancestry.is_child_of(package, self.ancestor or ROOT)) is not False:
                why = None if verdict else ancestry_of(session, blueprint.path, "")
                rows.append((package, why and number_of(session, why._replace(subject=why.owner))))
        return session.load({"ueindex_path": "VARCHAR", _GAP: "INTEGER"}, rows)

    def _in_scope(self, rows: str) -> str:
        """Return SQL, from FROM on, for the rows that the rule covers."""
        descent = f"JOIN {self._descent} USING (ueindex_path)" if self.ancestor else ""
        return f"""FROM {rows} AS {THIS} {descent}
                   WHERE {self.rule.covers(*_PATHS)} AND {self._scope.allows(*_PATHS)}"""

    def _judged(self, rows: str, details: str = "") -> str:
        """Return a SELECT of each asset's `verdict`, and of some `details` about it."""
        when = self._tests["when"].sql if "when" in self._tests else "true"
        in_doubt = f"{_GAP} IS NOT NULL" if self.ancestor else "false"
        source = self._for_windows(rows) if self._may_belong else self._in_scope(rows)
        return f"""
            SELECT {details} CASE
                WHEN {self.rule.exempts(*_PATHS)} OR NOT {when} THEN 'skipped'
                WHEN {in_doubt} OR {when} IS NULL THEN '{self._if_unknown}'
                ELSE CASE {self._tests["require"].sql} OR {self._is_by_committer}
                     WHEN true THEN 'passed'
                     WHEN false THEN 'failed' ELSE '{self._if_unknown}' END END AS verdict
            {source}"""

    def _for_windows(self, rows: str) -> str:
        """This is `_in_scope`, but its windows also see the rows that may belong."""
        others = _WITH_PATHS.format(self._may_belong)
        every = f"""(SELECT *, false AS {_ONLY_SEEN} FROM {rows} UNION ALL BY NAME
                     SELECT *, true AS {_ONLY_SEEN} FROM ({others}))"""
        doubt = f"coalesce({DOUBT}, {_GAP})" if self.ancestor else DOUBT
        return f"""FROM (SELECT * REPLACE ({doubt} AS {DOUBT}) {self._in_scope(every)}) AS {THIS}
                   QUALIFY NOT {_ONLY_SEEN}"""

    @property
    def _if_unknown(self) -> str:
        return "unknown" if self.rule.spec.unknown == "report" else "skipped"

    def _doubtful(self) -> str | None:
        """Select the verdicts of the rows whose class may or may not be in scope."""
        rows = self._view.traced.doubtful
        return (
            rows
            and f"""
            SELECT package, file, {KEY} AS key, {TITLE} AS title, [{DOUBT}] AS unknowns,
                   if({self.rule.exempts(*_PATHS)}, 'skipped', '{self._if_unknown}') AS verdict
            {self._in_scope(f"({_WITH_PATHS.format(rows)})")}"""
        )

    def run(self, rows: str, record: Callable[[str], int]) -> tuple[int, int]:
        """`record` stores the findings. Returns how many assets were checked, and skipped."""
        parts = filter(None, [self._judged(rows), doubtful := self._doubtful()])
        verdicts = " UNION ALL ".join(f"SELECT verdict FROM ({part})" for part in parts)
        found = dict(self._session.rows(f"SELECT verdict, count(*) FROM ({verdicts}) GROUP BY 1"))
        if findings := found.get("failed", 0) + found.get("unknown", 0):
            every = self._findings(rows) + (f" UNION ALL BY NAME {doubtful}" if doubtful else "")
            record(
                f"""SELECT * RENAME (verdict AS outcome) FROM ({every})
                    WHERE verdict IN ('failed', 'unknown')"""
            )
        return findings + found.get("passed", 0), found.get("skipped", 0)

    def _findings(self, rows: str) -> str:
        session, require = self._session, self._tests["require"]
        read = [chain for test in self._tests.values() for chain in test.names]
        in_message = self._options["message"].expressions if self._shown else []
        shown = dict(zip(self._shown, map(_own_chain, in_message), strict=True))
        chains = list(dict.fromkeys([*shown.values(), *read]))
        columns = (compared(self._view, tree.column(THIS, *chain)) for chain in chains)
        values = [
            f"{tree.as_sql(session.parser, each)} AS value_{n}, " for n, each in enumerate(columns)
        ]
        types = session.relation(f"SELECT {''.join(values)} 0 FROM {rows} AS {THIS}").types
        texts = {chain: messages.shown(f"value_{n}", types[n]) for n, chain in enumerate(chains)}
        recorded = {".".join(chain): texts[chain] for chain in read}
        for n, measure in enumerate(require.measures(), 1):
            values.append(f"{measure} AS subquery_{n}, ")
            recorded[f"subquery {n}"] = messages.shown(f"subquery_{n}", None)
        details = f"""{"".join(values)} {THIS}.package, {THIS}.file, {THIS}.{KEY} AS key,
                      {THIS}.{TITLE} AS title, {self._unknowns()} AS lacks,"""
        named = {".".join(chain).lower() for chain in shown.values()}
        by_name = {".".join(chain): texts[chain] for chain in require.names}
        actual = messages.listed(
            {n: t for n, t in by_name.items() if not named & {n.lower(), n.lower().split(".")[0]}}
        )
        if (template := self.rule.spec.message) is None:
            wanted = literal(f" fails {' '.join((self.rule.spec.require or '').split())}")
            message, actual = f"concat(title, {wanted}, ' (' || {actual} || ')')", "NULL"
        else:
            message = messages.as_sql(
                template, lambda name: "title" if name.lower() == "name" else texts[shown[name]]
            )
        failed = {"message": message, "actual": actual, "tested": messages.tested(recorded)}
        if_failed = (f"if(verdict = 'failed', {sql}, NULL) AS {n}" for n, sql in failed.items())
        return f"""SELECT verdict, package, file, key, title,
                          if(verdict = 'unknown', lacks, NULL) AS unknowns,
                          {", ".join(if_failed)}
                   FROM ({self._judged(rows, details)})"""

    def _unknowns(self) -> str:
        """Return SQL for a list of the numbers of what is unknown of an asset."""
        cases = [f"WHEN {_GAP} IS NOT NULL THEN [{_GAP}]"] if self.ancestor else []
        if when := self._tests.get("when"):
            cases.append(f"WHEN {when.sql} IS NULL THEN {when.unknowns}")
        author = number_of(self._session, Unknown("author"))
        cases.append(f"WHEN {self._is_by_committer} IS NULL THEN [{author}]")
        return f"CASE {' '.join(cases)} ELSE {self._tests['require'].unknowns} END"
