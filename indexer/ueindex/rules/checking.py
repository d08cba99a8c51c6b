"""One check of one state of the whole project."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import starmap
from pathlib import Path
from typing import TYPE_CHECKING, Final, Literal, NamedTuple, get_args

from ueindex.changes.change import Change
from ueindex.errors import ConfigError, QueryError
from ueindex.export.publishing import own_folders
from ueindex.files import BASELINE_NAME
from ueindex.git.repository import EMPTY_SUBMODULE
from ueindex.project import DISK, Project
from ueindex.project.pointers import read_fetched, require_fetched
from ueindex.query.session import Session
from ueindex.reporter import count_of
from ueindex.rules.baseline import ENTRY, IN_MAP, Baseline, Entry, Numbered, by_map_and_label
from ueindex.rules.config.loading import RuleBook
from ueindex.rules.engine import committers
from ueindex.rules.engine.evaluation import FINDINGS, Evaluation
from ueindex.rules.engine.scope import Scope
from ueindex.rules.findings import COLUMNS, UNREADABLE, CheckResult, FailOn
from ueindex.sql.quoting import is_one_of
from ueindex.user_names import Mask

if TYPE_CHECKING:
    import pyarrow as pa

ACCEPTED: Final = "ueindex_baselined"
"""The table of the findings that the baseline took, if it took any."""


class Options(NamedTuple):
    select: Sequence[str] = ()
    fail_on: FailOn | None = None
    baseline: str | os.PathLike[str] | Literal[False] | None = None
    rewrite_baseline: Literal["update", "prune"] | None = None
    committers: bool = False
    author: str | None = None


class Check:
    """`run` leaves the findings in the session's table `FINDINGS`, and `conclude` ends it."""

    def __init__(self, project: Project, options: Options) -> None:
        self.project, self.options = project, options
        require_fetched(project)
        self.book = RuleBook(project)
        self.rules = self.book.chosen(options.select)
        if options.fail_on not in (None, *get_args(FailOn)):
            raise QueryError(f"fail_on is one of {', '.join(get_args(FailOn))}.")
        self.fail_on = options.fail_on or self.book.settings.fail_on
        self.baseline = self._read_baseline()
        self._is_shown = True
        self.notices: Sequence[str] = ()
        """What there is to say of the checkout."""
        self.empty_submodules: Mapping[str, str] = {}
        """Each is a finding, unless the config excludes the name that it has here."""
        self.accepted: dict[int, Entry] = {}
        """What each line of the baseline accepts, as it was found."""
        self.stale: list[int] = []
        """These lines accept nothing, but would have if the fault were still there."""

    @classmethod
    def for_comparing(cls, project: Project, options: Options, rules: Collection[str]) -> "Check":
        """Check, without messages, only those `rules` that would have run in this state."""
        check = cls(project, Options(fail_on=options.fail_on, baseline=options.baseline))
        check._is_shown = False
        if options.select:  # which may name a rule that did not exist yet
            check.rules = [r for r in check.book.rules if any(map(r.is_named, options.select))]
        if UNREADABLE not in rules:  # which any rule may bring about
            check.rules = [rule for rule in check.rules if rule.id in rules]
        return check

    def _read_baseline(self) -> Baseline | None:
        given, configured = self.options.baseline, self.book.settings.baseline
        rewrite = self.options.rewrite_baseline
        if given is False:
            if rewrite:
                raise QueryError("--no-baseline leaves no baseline to rewrite. Remove it.")
            return None
        name = (configured or BASELINE_NAME).replace("\\", "/")
        file = Path(given) if given else self.project.root / name
        mask = Mask(own_folders(self.project))
        # What is about to be rewritten is the file on disk.
        files, real = DISK if rewrite else self.project.files, Path(os.path.realpath(file))
        if real.name.lower() in files.entries(real.parent):
            text = read_fetched(files, files.entries(real.parent)[real.name.lower()])
            return Baseline(file, mask, text)
        if (given or configured) and rewrite != "update":
            raise ConfigError(f"{file}: There is no such baseline. Make it with --update-baseline.")
        return Baseline(file, mask)

    def settings_files(self, *, with_baseline: bool = True) -> list[Path]:
        """Return the files that hold the rules and the baseline."""
        baseline = [self.baseline.file.resolve()] if self.baseline and with_baseline else []
        return [*(config.file for config in self.book.files), *baseline]

    def run(
        self, session: Session, change: Change | None = None, changed: Collection[str] = ()
    ) -> CheckResult:
        """`change` led to this state, and `changed` has its packages in lower case."""
        session.limit_memory()
        for notice in self.notices:
            session.notice(notice)
        scope = Scope(session, self.book.exclude)
        self.evaluation = Evaluation(session, self.book, scope, is_quiet=change is not None)
        self.evaluation.has_words = self._is_shown or bool(self.baseline and self.baseline.entries)
        authors = committers.authorship(session, self.rules, change, self.options.author)
        result = CheckResult(self.project.root, self.fail_on, packages=scope.count())
        rules = self.evaluation.run(self.rules, authors)
        self.evaluation.add_unreadable(self.rules)
        self._add_empty_submodules(session, scope)
        taken: Counter[str] = Counter()
        if self.baseline and self.baseline.entries:
            # That someone once changed a file does not let them change it again.
            is_new = change and (change.is_exact or self.options.author)
            self._accept(session, self.baseline, changed if is_new else ())
            self._find_stale(session, self.baseline, [r.id for r in rules if not r.not_run])
            taken.update(entry.rule for entry in self.accepted.values())
        result.rules = [r._replace(counts=r.counts._replace(baselined=taken[r.id])) for r in rules]
        return result

    def _add_empty_submodules(self, session: Session, scope: Scope) -> None:
        is_checked = " AND ".join(scope.allows(f"lower($name || '{end}')") for end in ("", "/"))
        for file, name in self.empty_submodules.items():
            problem = f"{EMPTY_SUBMODULE} (or exclude {name})"
            session.rows(
                f"""INSERT INTO {FINDINGS} BY NAME
                    SELECT '{UNREADABLE}' AS rule, 'error' AS severity, 'unknown' AS outcome,
                           $name AS package, $file AS file, $problem AS message, $problem AS cause,
                           'unreadable' AS missing WHERE {is_checked}""",
                {"name": name, "file": f"{file}/", "problem": problem},
            )

    def _accept(self, session: Session, baseline: Baseline, changed: Collection[str]) -> None:
        owned = (rule.id for rule in self.rules if not (rule.spec.require or rule.spec.query))
        again = session.load({"path": "VARCHAR"}, ([name] for name in changed))
        is_changed_again = f"{is_one_of('rule', owned)} AND lower(package) IN (FROM {again})"
        acceptable = f"""SELECT rowid AS number, * FROM {FINDINGS}
                         WHERE rule <> '{UNREADABLE}' AND NOT ({is_changed_again})"""

        def entries(findings: str) -> Numbered:
            rows = session.rows(f"SELECT number, {ENTRY} FROM {findings} ORDER BY message")
            return {row[0]: baseline.entry(*row[1:]) for row in rows}

        def by_package(left: Numbered) -> Numbered:
            actors = "SELECT package FROM package_rows WHERE map NOTNULL"
            return entries(f"({acceptable} AND package IN ({actors}) AND {_among(left)})")

        found = entries(by_map_and_label(acceptable))
        matches = baseline.match(found, by_package)
        self.accepted = {line: found[number] for line, number in matches.items()}
        taken = f"FROM {FINDINGS} WHERE {_among(matches.values())}"
        session.execute(f"CREATE TEMP TABLE {ACCEPTED} AS {taken}; DELETE {taken}")

    def _find_stale(self, session: Session, baseline: Baseline, ran: list[str]) -> None:
        """The lines of a rule that is gone are stale, but not those of one that is off."""
        idle = {rule.id.lower() for rule in self.book.rules} - set(map(str.lower, ran))
        query = f"""SELECT unnest([lower(package), lower(map) || '{IN_MAP}'])
                    FROM package_rows WHERE status <> 'ok'"""
        unseen = {package for (package,) in session.rows(query)}
        chosen = {rule.id.lower() for rule in self.rules}
        self.stale = [
            line
            for line, entry in baseline.entries.items()
            if line not in self.accepted
            and "".join(entry.package.lower().partition(IN_MAP)[:2]) not in unseen
            and entry.rule.lower() not in idle
            and (entry.rule.lower() in chosen or not self.options.select)
        ]

    @property
    def stale_entries(self) -> list[Entry]:
        return [self.baseline.entries[line] for line in self.stale] if self.baseline else []

    def keep_stale_of(self, packages: Collection[str]) -> None:
        """A change answers for the stale lines of its own packages, named in lower case."""
        lines = zip(self.stale, self.stale_entries, strict=True)
        self.stale = [line for line, entry in lines if entry.package.lower() in packages]

    def findings(self, session: Session) -> "pa.Table | None":
        """Return the findings in order, each with its file, or None if there are none."""
        if not session.rows(f"FROM {FINDINGS} LIMIT 1"):
            return None
        from ueindex.rules.encoded import read

        columns, rows = list(COLUMNS), FINDINGS
        if self.options.rewrite_baseline == "update":
            own = f"SELECT *, package AS own_package, key AS own_key FROM {FINDINGS}"
            rows = f"""(SELECT * REPLACE (own_package AS package, own_key AS key)
                        FROM (SELECT *, [{ENTRY}] AS entry FROM {by_map_and_label(own)}))"""
            columns.append("entry")
        return read(session, f"SELECT {', '.join(columns)} FROM {rows}")

    def whole(self, session: Session) -> CheckResult:
        result = self.run(session)
        return self.conclude(result, self.findings(session), session.notice)

    def conclude(
        self, result: CheckResult, findings: "pa.Table | None", notice: Callable[[str], None]
    ) -> CheckResult:
        """Rewrite the baseline if asked to, and put these findings into the result."""
        result.set_findings(findings)
        baseline, rewrite = self.baseline, self.options.rewrite_baseline
        if baseline and rewrite and result.unreadable:
            notice(f"Left {baseline.file} as it was: the check is incomplete.")
        elif baseline and rewrite:
            new = findings["entry"].to_pylist() if findings and rewrite == "update" else []
            count = baseline.write(self.accepted, self.stale, starmap(baseline.entry, new))
            notice(f"Wrote {count_of(count, 'finding')} to {baseline.file}")
            if new:
                result.accept_findings()
        elif baseline:
            result.stale = list(map(str, self.stale_entries))
            lines = baseline.entries
            if loose := sum(
                not lines[n].tested for n, found in self.accepted.items() if found.tested
            ):
                notice(
                    f"{count_of(loose, 'line')} of the baseline would accept a finding that gets "
                    "worse. To record the values, run: ueindex check --prune-baseline"
                )
        if self.options.committers and result.table is not None:
            result.table = committers.named_in(result.table, self.project)
        return result


def _among(numbers: Iterable[int]) -> str:
    """Return a condition on a table's rows. It uses JSON, since DuckDB parses a list slowly."""
    return f"""rowid IN (SELECT unnest(from_json('{list(numbers)}', '["BIGINT"]')))"""
