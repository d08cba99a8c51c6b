"""A rule with `require`: a verdict on each asset in its scope."""

from collections.abc import Iterator
from functools import cached_property
from typing import Final

import duckdb

from ueindex.classes.ancestry import ROOT, Lineage, package_of
from ueindex.errors import ConfigError, QueryError
from ueindex.query.class_views import is_unread
from ueindex.query.keys import OWN_COLUMNS
from ueindex.query.session import Session
from ueindex.query.unknowns import ANCESTRY_FUNCTIONS
from ueindex.query.values import ASSETS
from ueindex.rules import enums, letter_case, messages, names
from ueindex.rules.advice import ANCESTRY, AUTHOR, NO_VALUE, UNREAD
from ueindex.rules.loading import LoadedRule
from ueindex.rules.names import THIS
from ueindex.rules.scope import Scope
from ueindex.rules.subjects import PATH, Subjects, UnknownName
from ueindex.sql import errors, read_only, strict
from ueindex.sql.comparisons import comparisons
from ueindex.sql.quoting import identifier, literal
from ueindex.sql.statement import Statement
from ueindex.sql.tidying import tidied
from ueindex.sql.tree import (
    Chain,
    Node,
    as_sql,
    chain_of,
    column,
    columns,
    combines_rows,
    function_name,
    has_window,
    is_enclosing,
    measure_of,
    reads_tables,
    surface,
)

_PATH: Final = f"{THIS}.{PATH}"
_GAP: Final = "ueindex_gap"
_KEY: Final = "if(ends_with(lower(package), '/' || lower(name)), NULL, name)"
"""Only an asset that is not named like its package needs telling apart."""


class UnknownNameInRule(ConfigError):
    """A rule names a value that no asset of its class has."""

    def __init__(self, message: str, has_near_name: bool) -> None:
        super().__init__(message)
        self.has_near_name = has_near_name


class Condition:
    """Use `ask`, then build the subjects, then `bind`."""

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
                    tree = read_only.parse_condition(session.connection, text)
                    self._trees[option] = tidied(tree, THIS, self.class_name, OWN_COLUMNS)
        with rule.blamed("message"):
            self._shown = {n: tuple(n.split(".")) for n in messages.names_in(spec.message or "")}
        self.compares_assets = has_window(self._trees)
        """Whether a verdict may depend on the other assets in the rule's paths."""
        self._sql = {"when": "true"}
        self._is_by_committer = "false"
        if spec.committers is not None:
            from ueindex.rules.committers import all_allowed

            self._is_by_committer = all_allowed(spec, authors, _PATH)
        self._outer: dict[int, list[Chain]] = {}

    @cached_property
    def combines_packages(self) -> bool:
        """Whether more packages could mean fewer findings."""
        return combines_rows(self._session.connection, self._trees)

    def ask(self, subjects: Subjects) -> None:
        """Have the subjects supply each value that the rule names."""
        self._subjects = subjects
        for option, tree in self._trees.items():
            self._ask(option, *names.columns_in(tree))
        self._ask("message", list(self._shown.values()), [])

    def _ask(self, option: str, certain: list[Chain], possible: list[Chain]) -> None:
        with self.rule.blamed(option):
            try:
                for chain in certain:
                    self._subjects.want(chain)
            except UnknownName as error:
                placed = self.rule.error(option, str(error))
                raise UnknownNameInRule(str(placed), error.has_near_name) from None
            for chain in possible:
                self._subjects.offer(chain)

    def bind(self) -> None:
        rewriter = strict.Rewriter(self._value, self._outer_names, self._unread)
        for option, tree in self._trees.items():
            with self.rule.blamed(option):
                (sql_type,) = self._types_of([tree])
                if str(sql_type) not in ("BOOLEAN", '"NULL"'):
                    raise QueryError(f"It gives {sql_type}, not true or false. Compare it.")
                if not self.rule.is_built_in:
                    self._refuse_idle_tests(option)
                self._sql[option] = self._as_sql(rewriter.strict(tree))
        if self._shown:
            with self.rule.blamed("message"):
                self._types_of([column(*chain) for chain in self._shown.values()])

    def _refuse_idle_tests(self, option: str) -> None:
        session, tree = self._session, self._trees[option]
        tests = [
            test
            for name, each in self._trees.items()
            for test in comparisons(each, is_negated=name == "when")
        ]
        letter_case.refuse_blind_tests(
            session.connection, tree, tests, lambda changed: self._types_of([changed])
        )
        if reads_tables(tree):  # the nodes of a statement are its own
            statement = Statement(session.connection, f"SELECT {self._as_sql(tree)}")
            enums.refuse_in_query(session, statement)
        own = self._own_names(tree)

        def columns_of(node: Node) -> list[enums.Column]:
            name = self._subjects.column_of(chain := names.chain_of(node))
            return [(self._subjects.view, name)] if name and chain in own else []

        enums.refuse_unknown_values(session, comparisons(tree), columns_of, self.ancestor)

    def _as_sql(self, node: Node) -> str:
        return as_sql(self._session.connection, node)

    def _types_of(self, trees: list[Node]) -> list[object]:
        """Also makes the tables and functions that they name."""
        select = ", ".join(map(self._as_sql, trees))
        # As a function's argument, the table's name is not looked for among the classes.
        source = f"query_table('{self._subjects.table}') AS {THIS}"
        query = f"SELECT {select}, {_PATH} FROM {source}"
        try:
            relation = names.bind(self._session, query, trees)
        except duckdb.BinderException as error:
            if errors.ungrouped_column(error) != PATH:
                raise
            raise QueryError(
                "It is about one asset. For totals, write a rule with query."
            ) from None
        return list(relation.types[:-1])

    def _value(self, node: Node) -> Node:
        """A known None becomes the text 'None', so that it can be compared."""
        chain = names.chain_of(node)
        if not (source := self._subjects.may_be_none(chain)):
            return node
        value, source = self._as_sql(node), f"{THIS}.{identifier(source)}"
        none = f"if({source} IS NULL OR {is_unread(source)}, NULL, 'None')"
        text = f"coalesce({value}, {none}) COLLATE NOCASE"
        return read_only.parse_condition(self._session.connection, text)

    def _unread(self, tree: Node) -> list[Node]:
        """For each of the asset's values in a tree, a test of whether it is stored but unread."""
        tests = {self._subjects.is_unread(names.chain_of(node), THIS) for node in columns(tree)}
        connection = self._session.connection
        return [read_only.parse_condition(connection, test) for test in sorted(filter(None, tests))]

    def _outer_names(self, node: Node) -> list[Chain]:
        if id(node) not in self._outer:
            self._outer[id(node)] = list(names.outer(self._session, node, self._subjects))
        return self._outer[id(node)]

    @cached_property
    def _descent(self) -> str:
        """A table of the Blueprints that derive from `ancestor`, or may but for a `_GAP`."""
        ancestry, ancestor = self._session.ancestry, self.ancestor or ROOT
        rows = [
            (package, None if verdict else _last_known(ancestry.lineage(blueprint.path)))
            for package, blueprint in ancestry.blueprints.items()
            if (verdict := ancestry.is_child_of(package, ancestor)) is not False
        ]
        return self._session.load({PATH: "VARCHAR", _GAP: "VARCHAR"}, rows)

    def _judged(self, details: str = "") -> str:
        """A SELECT of each asset's `verdict`, and of some `details` about it."""
        rule, source = self.rule, f"{self._subjects.table} AS {THIS}"
        in_doubt = "false"
        if self.ancestor:
            source, in_doubt = (
                f"{source} JOIN {self._descent} USING ({PATH})",
                f"{_GAP} IS NOT NULL",
            )
        return f"""
            FROM (SELECT {_PATH} AS path, {details} CASE
                      WHEN {rule.excused(_PATH)} OR NOT {self._sql["when"]} THEN 'skipped'
                      WHEN {in_doubt} OR {self._sql["when"]} IS NULL THEN '{self._if_unknown}'
                      ELSE CASE {self._sql["require"]} OR {self._is_by_committer}
                           WHEN true THEN 'passed'
                           WHEN false THEN 'failed' ELSE '{self._if_unknown}' END END AS verdict
                  FROM {source} WHERE {rule.covers(_PATH)} AND {self._scope.allows(_PATH)})
            WHERE {self._scope.holds("path")}"""

    @property
    def _if_unknown(self) -> str:
        return "unknown" if self.rule.spec.unknown == "report" else "skipped"

    def _doubtful(self) -> str:
        """A SELECT of the assets whose class may or may not be in scope."""
        descends = f"path IN (SELECT {PATH} FROM {self._descent})" if self.ancestor else "true"
        return f"""
            SELECT *, if({self.rule.excused("path")}, 'skipped', '{self._if_unknown}') AS verdict
            FROM (SELECT *, lower(package) AS path FROM ({ASSETS}) WHERE {self._subjects.doubtful})
            WHERE {self.rule.covers("path")} AND {self._scope.holds("path")} AND {descends}"""

    def counts(self) -> tuple[int, int, int]:
        verdicts = f"SELECT verdict FROM ({self._judged()})"
        if self._subjects.doubtful != "false":
            verdicts += f" UNION ALL SELECT verdict FROM ({self._doubtful()})"
        found = dict(self._session.rows(f"SELECT verdict, count(*) FROM ({verdicts}) GROUP BY 1"))
        findings = found.get("failed", 0) + found.get("unknown", 0)
        return findings + found.get("passed", 0), found.get("skipped", 0), findings

    def findings(self) -> str:
        tested = self._tested("require")
        read = [chain for option in self._trees for chain in self._tested(option)]
        chains = list(dict.fromkeys([*self._shown.values(), *read]))
        values = [self._value(column(THIS, *chain)) for chain in chains]
        types = self._types_of(values) if values else []
        texts = {chain: messages.shown(f"value_{n}", types[n]) for n, chain in enumerate(chains)}
        details = "".join(f"{self._as_sql(v)} AS value_{n}, " for n, v in enumerate(values))
        recorded = {".".join(chain): texts[chain] for chain in read}
        for n, measure in enumerate(self._measures(), 1):
            details += f"{measure} AS subquery_{n}, "
            recorded[f"subquery {n}"] = messages.shown(f"subquery_{n}", None)
        details += f"{THIS}.package, {THIS}.name, {THIS}.file, {self._missing()} AS lacks, "
        named = {".".join(chain).lower() for chain in self._shown.values()}
        by_name = {".".join(chain): texts[chain] for chain in tested}
        actual = messages.listed(
            {n: t for n, t in by_name.items() if not named & {n.lower(), n.lower().split(".")[0]}}
        )
        if (template := self.rule.spec.message) is None:
            wanted = literal(f" fails {' '.join((self.rule.spec.require or '').split())}")
            message = f"concat(name, {wanted}, ' (' || {actual} || ')')"
            actual = "NULL"
        else:
            message = messages.as_sql(template, lambda name: texts[self._shown[name]])
        unknown = "name || ' cannot be judged without ' || missing"
        return f"""
            SELECT verdict AS outcome, package, file, {_KEY} AS key,
                   if(verdict = 'unknown', lacks, NULL) AS missing,
                   if(verdict = 'unknown', {unknown}, {message}) AS message,
                   if(verdict = 'unknown', NULL, {actual}) AS actual,
                   if(verdict = 'unknown', NULL, {messages.tested(recorded)}) AS tested
            FROM ({self._judged(details)}) WHERE verdict IN ('failed', 'unknown')
            UNION ALL BY NAME
            SELECT verdict AS outcome, package, file, {_KEY} AS key,
                   '{ANCESTRY}' || class AS missing, {unknown} AS message
            FROM ({self._doubtful()}) WHERE verdict = 'unknown'"""

    def _tested(self, option: str) -> list[Chain]:
        """The values that a condition reads, but for those that name the asset anyway."""
        chains = self._own_names(self._trees[option])
        return [c for c in chains if c[0].lower() not in ("package", "name", "file")]

    def _measures(self) -> Iterator[str]:
        """What the subqueries about this asset give. Any other changes with unrelated assets."""
        for node in surface(self._trees["require"]):
            measure = measure_of(self._session.connection, node)
            if measure and (
                self._outer_names(node) or any(chain_of(n)[0] == THIS for n in columns(node))
            ):
                yield measure

    def _own_names(self, tree: Node) -> list[Chain]:
        enclosed = (self._outer_names(node) for node in surface(tree) if is_enclosing(node))
        outer = [chain[1:] for chains in enclosed for chain in chains]
        return list(dict.fromkeys([*names.columns_in(tree)[0], *outer]))

    def _missing(self) -> str:
        """SQL for what is unknown of an asset."""
        cases = [f"WHEN {self._sql['when']} IS NULL THEN {self._lacking('when')}"]
        cases.append(f"WHEN {self._is_by_committer} IS NULL THEN '{AUTHOR}'")
        if self.ancestor:
            cases.insert(0, f"WHEN {_GAP} IS NOT NULL THEN '{ANCESTRY}' || {_GAP}")
        found = f"CASE {' '.join(cases)} ELSE {self._lacking('require')} END"
        return f"coalesce(nullif({found}, ''), '{NO_VALUE}')"

    def _lacking(self, option: str) -> str:
        tests = dict[str, list[str]]()
        for label, test in self._gaps(self._trees[option]) if option in self._trees else ():
            tests.setdefault(label, []).append(test)
        parts = (
            f"if({' OR '.join(each)}, {literal(label)}, NULL)" for label, each in tests.items()
        )
        return f"concat_ws(', ', {', '.join(['NULL', *parts])})"

    def _gaps(self, tree: Node) -> Iterator[tuple[str, str]]:
        """Each thing that a condition may lack, with SQL for whether it does."""
        subjects = self._subjects
        for node in surface(tree, deliberate=False):
            if function_name(node) in ANCESTRY_FUNCTIONS:
                yield f"{ANCESTRY}its class", f"{self._as_sql(node)} IS NULL"
            outer = [chain[1:] for chain in self._outer_names(node)] if is_enclosing(node) else []
            for chain in filter(None, [names.chain_of(node), *outer]):
                value, unread = self._value(column(THIS, *chain)), subjects.is_unread(chain, THIS)
                yield (
                    subjects.label(chain),
                    f"{self._as_sql(value)} IS NULL AND NOT {unread or False}",
                )
        for chain in map(names.chain_of, columns(tree)):
            if unread := subjects.is_unread(chain, THIS):
                yield UNREAD + subjects.label(chain), unread


def _last_known(lineage: Lineage) -> str:
    """The Blueprint that cannot be read, or the C++ class whose parent nothing tells."""
    if lineage.lacks_blueprint:
        return package_of(lineage.blueprints[-1])
    return lineage.natives[lineage.natives.index(lineage.gap_below or ROOT) - 1]
