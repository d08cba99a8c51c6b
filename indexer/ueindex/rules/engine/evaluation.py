"""Runs rules in a session: bind them all, lock the session, and only then run them."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Final

from ueindex.query import stored_names
from ueindex.query.class_views import ClassView
from ueindex.query.remarks import children_hint
from ueindex.query.session import Session
from ueindex.rules.advice import Advice, advise, missing
from ueindex.rules.config import paths
from ueindex.rules.config.loading import LoadedRule, RuleBook
from ueindex.rules.engine import binding
from ueindex.rules.engine.conditions import Condition, UnknownNameInRule, store_rows
from ueindex.rules.engine.queries import WholeQuery, parsed
from ueindex.rules.engine.scope import PATHS, Scope
from ueindex.rules.findings import COLUMNS, UNREADABLE, Counts, RuleResult
from ueindex.sql.quoting import literal
from ueindex.sql.statement import Statement
from ueindex.sql.strict import may_swallow_null
from ueindex.sql.tree import combines_rows
from ueindex.values.membership import Members
from ueindex.values.unknown import numbered

FINDINGS: Final = "ueindex_findings"
_VERSION: Final = re.compile(r"(?:UE_?)?([4-9])\.(\d{1,2})(?:\.\d+|EA|\W.*)?", re.IGNORECASE)
_NOTHING_TO_CHECK: Final = "its class and paths hold none"


class Evaluation:
    """Fills the table `FINDINGS`."""

    def __init__(self, session: Session, book: RuleBook, scope: Scope, *, is_quiet: bool) -> None:
        """`is_quiet` keeps back the notices on idle rules, which would come with every commit."""
        self._session, self._scope, self._project = session, scope, book.project
        self._is_quiet = is_quiet
        self.has_words = True
        """False spares making the messages of findings that nobody will read."""
        self._judges: dict[LoadedRule, Condition | WholeQuery] = {}
        self._advice: dict[LoadedRule, dict[str, Advice]] = {}
        self._subjects: dict[Condition, str] = {}
        self._unless: dict[LoadedRule, str] = {}
        self._not_run: dict[LoadedRule, str] = {}
        columns = ", ".join(f"{name} {kind}" for name, kind in COLUMNS.items())
        session.execute(
            f"""SET autoload_known_extensions = false;
                SET VARIABLE engine = {_engine(book) or "NULL"}::INTEGER[];
                CREATE TEMP TABLE {FINDINGS} ({columns}, tested VARCHAR, title VARCHAR,
                                              unknowns INTEGER[])"""
        )

    def run(self, rules: Sequence[LoadedRule], authors: str | None) -> list[RuleResult]:
        """`authors` is a table of who changed what, for the rules with `committers`."""
        session, usual, results = self._session, self._session.options.profile, {}
        profiles = {r: usual if r.spec.profile is None else r.spec.profile for r in rules}
        for profile in dict.fromkeys(profiles.values()):
            sharing = [rule for rule in rules if profiles[rule] == profile]
            with sharing[0].blamed("profile"):
                session.use_profile(profile)
            self._judges |= self._bound(sharing, authors)
        session.lock_down()
        for rule in rules:
            session.use_profile(profiles[rule])
            results[rule] = self._run(rule, self._judges[rule])
        session.use_profile(usual)
        self._point_out(results)
        return list(results.values())

    def combines_packages(self, rule: LoadedRule) -> bool:
        """Tell whether more packages could mean fewer findings, as with a subquery or a total."""
        return self._judges[rule].combines_packages

    def statement(self, rule: LoadedRule) -> Statement:
        """Return a rule's SQL, which tells the tables and columns that it reads."""
        return self._judges[rule].statement

    def _bound(
        self, rules: Sequence[LoadedRule], authors: str | None
    ) -> dict[LoadedRule, Condition | WholeQuery]:
        session, scope = self._session, self._scope
        conditions = [
            Condition(session, r, scope, authors) for r in rules if r.spec.require is not None
        ]
        queries = [WholeQuery(session, r, scope, authors) for r in rules if r.spec.require is None]
        views = self._views(conditions)
        for condition in conditions:
            condition.ask(views[condition])
        for query in queries:
            query.announce()
        judges: list[Condition | WholeQuery] = [*conditions, *queries]
        skip_tests: dict[LoadedRule, Statement] = {}
        for judge in judges:
            try:
                judge.bind()
            except UnknownNameInRule as error:
                # With no asset of a class, nothing tells what its assets would store.
                members = views[judge].known.members if isinstance(judge, Condition) else None
                if error.has_near_name or not members or not members.is_empty():
                    raise
                self._not_run[judge.rule] = _NOTHING_TO_CHECK
            if judge.rule.spec.unless is not None:
                with judge.rule.blamed("unless"):
                    skip_tests[judge.rule] = parsed(session, judge.rule, judge.rule.spec.unless)
                    binding.bind(session, skip_tests[judge.rule])
        for rule, unless in skip_tests.items():
            with rule.blamed("unless"):
                self._unless[rule] = self._certain_rows(rule, unless)
        for judge in judges:
            if judge.rule not in self._not_run:
                judge.examine()
        tables = {view: store_rows(session, view) for view in set(views.values()) if view.is_built}
        self._subjects |= {each: tables[view] for each, view in views.items() if view in tables}
        return {judge.rule: judge for judge in judges}

    def _certain_rows(self, rule: LoadedRule, unless: Statement) -> str:
        """A row that an unknown value may have let in is no reason to skip a rule."""
        session = self._session
        query = session.view(stored_names.in_statement(session, unless, {}))
        is_traced = not rule.is_built_in and rule.spec.unknown == "report"
        root = unless.root
        if is_traced and (combines_rows(session.parser, root) or may_swallow_null(root)):
            doubts = session.tracer(unless, self._scope.unreadable).passed_over("")
            return f"FROM {query} WHERE true {''.join(f' AND NOT EXISTS {d}' for d in doubts)}"
        return f"FROM {query}"

    def _views(self, conditions: list[Condition]) -> dict[Condition, ClassView]:
        """The rules on each class share one view."""
        by_class: dict[tuple[str, bool], list[Condition]] = {}
        for each in conditions:
            by_class.setdefault((each.class_name, each.rule.spec.subclasses), []).append(each)
        views: dict[Condition, ClassView] = {}
        for (name, subclasses), sharing in by_class.items():
            view = self._session.class_views.private(name, subclasses=subclasses)
            views |= dict.fromkeys(sharing, view)
            if not any(each.compares_assets for each in sharing):
                covered = " OR ".join({each.rule.covers(*PATHS) for each in sharing})
                view.narrow(f"SELECT package_id FROM {self._scope.packages} WHERE {covered}")
        return views

    def _run(self, rule: LoadedRule, judge: Condition | WholeQuery) -> RuleResult:
        if rule in self._unless:
            with rule.blamed("unless"):
                for reason, *_ in self._session.rows(self._unless[rule])[:1]:
                    self._not_run[rule] = str(reason)
        checked = skipped = 0
        if rule not in self._not_run:
            record = partial(self._record, rule)
            with rule.blamed("query" if rule.spec.require is None else "require"):
                checked, skipped = (
                    judge.run(self._subjects[judge], record)
                    if isinstance(judge, Condition)
                    else judge.run(record)
                )
        counts = Counts(checked=checked, skipped=skipped)
        not_run = self._not_run.get(rule)
        advice = self._advice.get(rule, {})
        return RuleResult(rule.id, rule.severity, rule.spec.reason, counts, not_run, advice)

    def _record(self, rule: LoadedRule, findings: str) -> int:
        """A finding with `unknowns` has a `title` in place of its message and what is missing."""
        optional = """SELECT NULL::VARCHAR AS cause, NULL::VARCHAR AS missing, false AS is_note,
                             NULL::VARCHAR AS title, NULL::INTEGER[] AS unknowns WHERE false"""
        lack = "if(outcome = 'unknown', 'Cannot be judged without ' || missing, NULL)"
        words = f", coalesce(cause, {lack}, message) AS cause, message" if self.has_words else ""
        ((count,),) = self._session.rows(
            f"""INSERT INTO {FINDINGS} BY NAME
                SELECT {literal(rule.id)} AS rule, * EXCLUDE (cause, message, is_note, title),
                       if(is_note, 'note', '{rule.severity}') AS severity {words},
                       if(unknowns ISNULL, NULL, title) AS title
                FROM (FROM ({findings}) UNION ALL BY NAME {optional})"""
        )
        if count:
            self._advice[rule] = self._word_unknowns(rule)
        return int(count)

    def _word_unknowns(self, rule: LoadedRule) -> dict[str, Advice]:
        """Returns the advice that it gave, by cause."""
        session, is_own = self._session, f"rule = {literal(rule.id)} AND unknowns NOTNULL"
        known, rows, given = numbered(session), [], {}
        for (numbers,) in session.rows(f"SELECT DISTINCT unknowns FROM {FINDINGS} WHERE {is_own}"):
            advice = advise([known[number] for number in numbers])
            ending = f"be judged without {missing(advice.unknowns)}. {advice.in_one_line()}"
            given[f"Cannot {ending}"] = advice
            rows.append((numbers, missing(advice.unknowns), ending))
        if rows:
            table = session.load(
                {"numbers": "INTEGER[]", "lack": "VARCHAR", "ending": "VARCHAR"}, rows
            )
            session.execute(
                f"""UPDATE {FINDINGS} SET missing = lack, cause = 'Cannot ' || ending,
                                          message = title || ' cannot ' || ending
                    FROM {table} WHERE {is_own} AND unknowns = numbers"""
            )
        return given

    def _point_out(self, results: dict[LoadedRule, RuleResult]) -> None:
        """Say which rules did nothing. Among a few changed files, most do nothing."""
        idle: dict[str, list[str]] = {}
        for rule, result in results.items():
            if result.not_run and result.not_run != _NOTHING_TO_CHECK:
                idle.setdefault(result.not_run, []).append(rule.id)
            elif self._is_quiet:
                self._point_out_mounts(rule)
            elif result.counts.checked:
                self._point_out_paths(rule)
            elif not rule.is_built_in:  # one of ours has no typo to point out
                skipped = result.counts.skipped
                cause = f"it skips all {skipped:,} in its scope" if skipped else _NOTHING_TO_CHECK
                self._session.notice(
                    f"The rule {rule.id} matches no asset: {cause}.{self._hint(rule)}"
                )
        if idle:
            parts = (f"{', '.join(ids)}: {reason.rstrip('.')}." for reason, ids in idle.items())
            self._session.notice(f"Skipped {' Skipped '.join(parts)}")

    def _hint(self, rule: LoadedRule) -> str:
        judge = self._judges[rule]
        if not isinstance(judge, Condition):
            return ""
        hint = children_hint(self._session, Members(self._session, judge.class_name))
        return hint and f' {hint} To check those, write ancestor = "{judge.class_name}".'

    def _point_out_mounts(self, rule: LoadedRule) -> None:
        """A path under no mount will match no change, ever."""
        for pattern in rule.paths:
            if paths.is_unmounted(pattern, self._project):
                self._session.notice(
                    f"In the rule {rule.id}, {pattern} does not start at a mount, such as /Game."
                )

    def _point_out_paths(self, rule: LoadedRule) -> None:
        for pattern in rule.paths if len(rule.paths) > 1 else ():
            if not self._scope.count(" OR ".join(paths.matches(each, [pattern]) for each in PATHS)):
                self._session.notice(f"In the rule {rule.id}, {pattern} matches no asset.")

    def add_unreadable(self, rules: Sequence[LoadedRule]) -> None:
        """Report the packages that a rule concerns and we could not read."""
        own = [rule for rule in rules if not rule.is_built_in]
        # The findings tell of all that bear on any other rule.
        self._session.rests_on(str(any(r.spec.query or self.combines_packages(r) for r in own)))
        if self._session.statuses.keys() <= {"ok"} or not rules:
            return
        wanted = " OR ".join({f"{r.covers(*PATHS)} AND NOT {r.exempts(*PATHS)}" for r in rules})
        # What a folder that cannot be listed holds is anybody's guess.
        self._session.rows(
            f"""INSERT INTO {FINDINGS} BY NAME
                SELECT '{UNREADABLE}' AS rule, 'error' AS severity, 'unknown' AS outcome, package,
                       file, problem AS message, problem AS cause, status AS missing
                FROM {self._scope.packages}
                    WHERE status <> 'ok' AND ({wanted} OR ends_with(file, '/'))"""
        )


def _engine(book: RuleBook) -> list[int] | None:
    """Return the major and minor version. An engine built from source has neither."""
    project, stated = book.project, book.settings.engine
    if stated is not None and not _VERSION.fullmatch(stated.strip()):
        raise project.config.error(("check", "engine"), 'Write the engine as in "5.4".')
    descriptor = project.descriptor
    text = stated or descriptor.get("EngineAssociation") or descriptor.get("EngineVersion")
    found = _VERSION.fullmatch(str(text).strip())
    return [int(found[1]), int(found[2])] if found else None
