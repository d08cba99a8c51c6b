"""One run of `check`, from its options to its result."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from ueindex.core import Core, Replaced, Replacer
from ueindex.errors import ConfigError, ProjectError, QueryError
from ueindex.query.session import Session
from ueindex.reporter import count_of
from ueindex.rules import baseline
from ueindex.rules.changes import Changes
from ueindex.rules.evaluation import FINDINGS, Evaluation
from ueindex.rules.findings import COLUMNS, SEVERITIES, UNREADABLE, CheckResult
from ueindex.rules.loading import RuleBook
from ueindex.rules.scope import Scope
from ueindex.rules.settings import FailOn
from ueindex.store.database import literal


class Options(NamedTuple):
    select: Sequence[str]
    fail_on: FailOn | None
    baseline: str | os.PathLike[str] | Literal[False] | None
    rewrite_baseline: Literal["update", "prune"] | None
    committers: bool
    author: str | None


def check(
    core: Core, changes: Changes | None, replaced: Replaced | Replacer, options: Options
) -> CheckResult:
    run = Run(core, changes, options)
    try:
        result, entries = core.ask(run.answer, replaced=replaced)
    except ProjectError:
        if not changes:
            raise
        # No package is left on disk, so those of the change are all that there are.
        result, entries = core.ask(run.answer, replaced=replaced, alone=True)
    if run.baseline_file and options.rewrite_baseline:
        if result.unreadable:
            core.reporter.notice(f"Left {run.baseline_file} as it was: the check is incomplete.")
        else:
            baseline.write(run.baseline_file, entries)
            core.reporter.notice(
                f"Wrote {count_of(len(entries), 'finding')} to {run.baseline_file}"
            )
    return result


class Run:
    def __init__(self, core: Core, changes: Changes | None, options: Options) -> None:
        self._core, self._project = core, core.project
        self._changes, self._options = changes, options
        self._book = RuleBook(core.project)
        self._rules = self._book.chosen(options.select)
        if options.fail_on not in (None, *get_args(FailOn)):
            raise QueryError(f"fail_on is one of {', '.join(get_args(FailOn))}.")
        self.baseline_file = self._find_baseline()
        self._accepted = [] if changes and changes.is_staged else baseline.read(self.baseline_file)

    def _take_staged_config(self, session: Session, changes: Changes) -> None:
        """This waits for git, which compares the files while the index is brought up to date."""
        from ueindex.rules.staged_config import StagedConfig

        assert changes.repository
        config, file = StagedConfig(self._book, changes.repository), self.baseline_file
        # A config that leaves git together with the last package has nothing to let through.
        config.require_rules(changes.toml_files if any(session.source.statuses.values()) else ())
        if file and not self._options.rewrite_baseline:
            self._accepted = config.read_baseline(file, self._core.reporter)
        else:
            self._accepted = baseline.read(file)

    def _find_baseline(self) -> Path | None:
        given, configured = self._options.baseline, self._book.settings.baseline
        if given is False:
            if self._options.rewrite_baseline:
                raise QueryError("--no-baseline leaves no baseline to rewrite. Remove it.")
            return None
        name = (configured or baseline.DEFAULT_NAME).replace("\\", "/")
        file = Path(given) if given else self._project.root / name
        if (
            (given or configured)
            and not file.exists()
            and self._options.rewrite_baseline != "update"
        ):
            raise ConfigError(f"{file}: There is no such baseline. Make it with --update-baseline.")
        return file

    def answer(self, session: Session) -> tuple[CheckResult, list[baseline.Entry]]:
        session.limit_memory()
        changes, book = self._changes, self._book
        if changes and changes.is_staged:
            self._take_staged_config(session, changes)
        scope = Scope(session, book.exclude, changes.names if changes else None)
        deleted = self._deleted(session)
        unmounted = list(changes.unmounted.values()) if changes else []
        evaluation = Evaluation(session, book, scope, unmounted)
        results = evaluation.run(self._rules, self._authorship(session))
        result = CheckResult(self._project.root, self._options.fail_on or book.settings.fail_on)
        result.packages = scope.count() + len(deleted)
        # Any package that we cannot read may be using one that is deleted.
        is_watching = any(rule.id.lower().startswith("missing-") for rule in self._rules)
        result.unreadable = evaluation.add_unreadable(
            self._rules, everywhere=bool(deleted) and is_watching
        )
        ran = [rule for rule, each in zip(self._rules, results, strict=True) if not each.not_run]
        entries, accepted, result.stale = self._apply_baseline(
            session, scope, [r.id for r in ran], result
        )
        query = f"SELECT rule, outcome, count(*) FROM {FINDINGS} GROUP BY ALL"
        found = {(rule, outcome): count for rule, outcome, count in session.rows(query)}
        for each in results:
            counts = each.counts._replace(
                failed=found.get((each.id, "failed"), 0),
                unknown=found.get((each.id, "unknown"), 0),
                baselined=accepted.get(each.id, 0),
            )
            result.rules.append(each._replace(counts=counts))
        if found:
            result.table = session.connection.sql(self._final(session)).to_arrow_table()
        return result, entries

    def _deleted(self, session: Session) -> list[str]:
        """The changed files whose packages are gone."""
        if not (changes := self._changes):
            return []
        table = session.load({"file": "VARCHAR", "package": "VARCHAR"}, changes.packages.items())
        query = f"""SELECT file FROM {table} c
                    ANTI JOIN package_rows p ON lower(c.package) = lower(p.package) ORDER BY 1"""
        deleted = [file for (file,) in session.rows(query)]
        if typed := [file for file in deleted if file in changes.typed]:
            known = self._last_committers(typed, required=False)
            for file in typed:
                if file not in known:
                    raise QueryError(
                        f"{changes.typed[file]}: There is no such file. Check the name. "
                        "If it is being deleted, give it through --files-from."
                    )
        if deleted and not changes.repository:
            session.notice(
                f"Took {count_of(len(deleted), 'absent file')} as deleted, such as {deleted[0]}."
            )
        return deleted

    def _last_committers(self, files: Sequence[str], *, required: bool) -> dict[str, str]:
        from ueindex.git import GitError, Repository, last_committers

        try:
            return last_committers(Repository.of(self._project), files)
        except GitError:
            if required:
                raise
            return {}

    def _authorship(self, session: Session) -> str | None:
        rules = [rule for rule in self._rules if rule.spec.committers is not None]
        if not rules:
            return None
        from ueindex.rules import committers

        source = "package_rows"
        if self._changes:
            columns = {"file": "VARCHAR", "package": "VARCHAR"}
            source = session.load(columns, self._changes.packages.items())
        covered = " OR ".join(rule.covers("lower(package)") for rule in rules)
        files = dict(session.rows(f"SELECT file, package FROM {source} WHERE {covered}"))
        rows = committers.authorship(self._project, files, self._changes, self._options.author)
        return session.load(committers.COLUMNS, rows)

    def _apply_baseline(
        self, session: Session, scope: Scope, ran: list[str], result: CheckResult
    ) -> tuple[list[baseline.Entry], dict[str, int], list[str]]:
        """Returns the live entries, how many findings of each rule they took, and the rest."""
        entries, rewrite = (
            self._accepted,
            None if result.unreadable else self._options.rewrite_baseline,
        )
        if rewrite == "update":
            entries = baseline.merged(entries, baseline.entries_of(session, FINDINGS))
        if entries and scope.changed is not None and not rewrite:
            found = session.rows(f"SELECT DISTINCT lower(package) FROM {FINDINGS}")
            entries = baseline.of_packages(entries, scope.changed | {name for (name,) in found})
        if not rewrite and self._changes and (self._changes.repository or self._options.author):
            # That someone once changed a file does not let them change it again.
            owned = {r.id.lower() for r in self._rules if not (r.spec.require or r.spec.query)}
            entries = [entry for entry in entries if entry.rule.lower() not in owned]
        if not entries:
            return [], {}, []
        judged = f"rule IN ({', '.join(literal(name.lower()) for name in ['', *ran])})"
        if not self._options.select:  # the lines of a rule that is gone, but not of one that is off
            judged += (
                f" OR rule NOT IN ({', '.join(literal(r.id.lower()) for r in self._book.rules)})"
            )
        unseen = "path IN (SELECT lower(package) FROM package_rows WHERE status <> 'ok')"
        within = "true" if scope.changed is None else scope.holds("path")
        accepted, stale = baseline.apply(
            session, FINDINGS, entries, f"({judged}) AND {within} AND NOT {unseen}"
        )
        kept = [entry for n, entry in enumerate(entries) if n not in stale]
        return kept, accepted, [] if rewrite else [str(entries[n]) for n in sorted(stale)]

    def _final(self, session: Session) -> str:
        """The findings in order, each with its file."""
        rows = f"""
            SELECT f.* REPLACE (coalesce(f.file, p.file) AS file) FROM {FINDINGS} f LEFT JOIN (
                SELECT lower(package) AS path, min(file) AS file FROM package_rows
                WHERE lower(package) IN (SELECT lower(package) FROM {FINDINGS} WHERE file IS NULL)
                GROUP BY 1) p ON p.path = lower(if(f.file IS NULL, f.package, NULL))"""
        if self._options.committers:
            files = session.rows(f"SELECT DISTINCT file FROM ({rows}) WHERE file IS NOT NULL")
            names = self._last_committers([file for (file,) in files], required=True)
            table = session.load({"file": "VARCHAR", "name": "VARCHAR"}, names.items())
            rows = f"""SELECT f.* REPLACE (n.name AS committer)
                       FROM ({rows}) f LEFT JOIN {table} n USING (file)"""
        return f"""
            SELECT {", ".join(COLUMNS)} FROM ({rows})
            ORDER BY rule <> '{UNREADABLE}', list_position({list(SEVERITIES)}, severity), rule,
                     outcome, missing, package, key, message, file"""
