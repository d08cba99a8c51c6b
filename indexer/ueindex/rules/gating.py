"""The check of a change: the whole check after it, less what a whole check found before it.

The changed packages answer for all of their findings, old or new. The check before the change
leaves out the rules whose other findings are all `untouched`.
"""

from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Final

from ueindex.changes.affected import changed_packages, may_take_away
from ueindex.changes.change import Change, describes_project, is_source
from ueindex.changes.states import project_folders
from ueindex.errors import ConfigError, ProjectError, QueryError
from ueindex.project import Project
from ueindex.project.state import State, is_package
from ueindex.query.session import Session
from ueindex.references.mounts import engine_plugins
from ueindex.reporter import Silence, count_of
from ueindex.rules.checking import Check, Options
from ueindex.rules.engine.evaluation import FINDINGS
from ueindex.rules.findings import SEVERITIES, UNREADABLE, CheckResult
from ueindex.rules.old_findings import may_be_new, untouched
from ueindex.session.catalog import COOKED_ROWS, FOR_RULES
from ueindex.session.cooked_sizes import COOKED_SIZE
from ueindex.sql.quoting import is_one_of
from ueindex.sql.statement import Statement
from ueindex.workspace import Workspace

if TYPE_CHECKING:
    import pyarrow as pa

_SAME: Final = "rule, outcome, package, key, graph, node, missing, tested"
"""What makes a finding the same in two states. Its wording and its file may differ."""


def check_change(workspace: Workspace, change: Change, options: Options) -> CheckResult:
    if not workspace.has_build and not _may_alter_findings(change, options):
        return CheckResult(change.disk.root)
    notice = workspace.reporter.notice
    with workspace.one_scan():
        after = _state_after(workspace, change)
        check = Check(after.project, options)
        packages = changed_packages(change, after.project, notice)
        result, findings = _check_after(workspace, change, after, check, set(packages))
    if result.old and not change.is_exact:
        notice(
            f"A list has no earlier state, so we take {count_of(result.old, 'finding')} elsewhere "
            "for old: their rules read nothing that the listed files could change."
        )
    result.packages = len(packages)
    check.keep_stale_of(set(packages))
    for file in check.settings_files(with_baseline=not options.rewrite_baseline):
        if _lines(after.project, file) != _lines(change.disk, file):
            notice(f"{file} is used as git has it, without the changes on disk.")
    return check.conclude(result, findings, notice)


def _may_alter_findings(change: Change, options: Options) -> bool:
    """A change that cannot alter any finding needs no index."""
    if change.folders or any(describes_project(f) or is_source(f) for f in change.files):
        return True
    return bool(_settings_among(change, Check(change.after().project, options)))


def _settings_among(change: Change, check: Check) -> list[str]:
    """Return the changed files that hold rules or the baseline, or did, by way of a link too."""
    deleted = (f for f, action in change.files.items() if action == "deleted")
    # Put back empty, they show whether the config would include them.
    if emptied := {file: b"" for file in deleted if not describes_project(file)}:
        check = Check(State(check.project).with_files(emptied).project, check.options)
    paths = (path for file in check.settings_files() for path in (file, file.resolve()))
    names = {check.project.file_of(path).lower() for path in paths}
    return [file for file in change.files if file.lower() in names]


def _state_after(workspace: Workspace, change: Change) -> State:
    after = change.after(partial(workspace.ask, state=State(change.disk), reporter=Silence()))
    after = after._replace(project=change.with_removed_plugins(after.project, engine_plugins()))
    if workspace.refresh:
        return after
    # The rest of the index may be stale, but not what is judged.
    files = (file for file in change.files if is_package(file) and file not in after.replaced)
    paths = {file: change.disk.root / file for file in files}
    return after.with_packages({f: path if path.exists() else None for f, path in paths.items()})


def _check_after(
    workspace: Workspace, change: Change, after: State, check: Check, packages: set[str]
) -> "tuple[CheckResult, pa.Table | None]":
    """Return the result, and the findings that the change has to answer for."""
    settings = _settings_among(change, check)
    may_break_any = bool(settings) or may_take_away(change, after)
    if may_break_any and change.repository:
        change.repository.require_submodules(project_folders(change.disk))

    def question(session: Session) -> "tuple[CheckResult, pa.Table | None]":
        result = check.run(session, change, packages)
        changed = session.load({"path": "VARCHAR"}, ([name] for name in packages))
        count_anyway = [f"lower(package) IN (FROM {changed})"]
        if may_break_any:
            count_anyway.append(f"rule = '{UNREADABLE}'")
        if workspace.has_build:  # which has no earlier state
            ids = (
                r.id for r in check.rules if _reads_build(session, check.evaluation.statement(r))
            )
            count_anyway.append(is_one_of("rule", ids))
        if not change.is_exact:
            maps = f"SELECT lower(package) FROM package_rows WHERE lower(map) IN (FROM {changed})"
            count_anyway.append(f"lower(package) IN ({maps})")
            count_anyway += may_be_new(session, check, change, settings, changed)
        may_be_old = f"NOT coalesce({' OR '.join(count_anyway)}, false)"
        is_old = "false" if settings else untouched(session, check, change, changed)
        ((result.old,),) = session.rows(f"DELETE FROM {FINDINGS} WHERE {may_be_old} AND {is_old}")
        others = session.temporary(
            f"""SELECT rowid AS number, rule, {_identity(result)} AS identity FROM {FINDINGS}
                WHERE {may_be_old}"""
        )
        rules = [rule for (rule,) in session.rows(f"SELECT DISTINCT rule FROM {others}")]
        before = _found_before(workspace, change, after, check.options, rules) if rules else None
        if before is not None:
            result.old += _drop_old(session, others, session.store(before))
        return result, check.findings(session)

    return workspace.ask(question, FOR_RULES, state=after)


def _reads_build(session: Session, statement: Statement) -> bool:
    tables = {COOKED_ROWS, *(table.name for table in session.offered if table.needs == COOKED_ROWS)}
    has_size = any(chain[-1].lower() == COOKED_SIZE for chain in statement.chains)
    return has_size or not tables.isdisjoint(map(str.lower, statement.tables))


def _found_before(
    workspace: Workspace, change: Change, after: State, options: Options, rules: Collection[str]
) -> "pa.Table | None":
    """Return the identities of what these rules found before the change, if anything tells."""

    def question(session: Session) -> "pa.Table":
        return session.table(f"SELECT {_identity(check.run(session))} FROM {FINDINGS}")

    try:
        before = change.before(after)
        check = Check.for_comparing(before.project, options, rules)
        return workspace.ask(question, FOR_RULES, state=before, reporter=Silence())
    except (ConfigError, ProjectError, QueryError) as error:
        workspace.reporter.notice(
            f"The project could not be checked as it was, so every finding counts. {error}"
        )
        return None


def _drop_old(session: Session, candidates: str, before: str) -> int:
    """Of findings that are alike, one more than before makes them all new."""
    new = f"""SELECT identity FROM (SELECT identity, 1 AS n FROM {candidates}
                                    UNION ALL SELECT *, -1 FROM {before})
              GROUP BY 1 HAVING sum(n) > 0"""
    old = f"SELECT number FROM {candidates} WHERE identity NOT IN ({new})"
    ((count,),) = session.rows(f"DELETE FROM {FINDINGS} WHERE rowid IN ({old})")
    return int(count)


def _identity(result: CheckResult) -> str:
    """Return SQL for what makes a finding the same. A warning that now fails is new."""
    failing = [severity for severity in SEVERITIES if result.fails(severity)]
    return f"hash({_SAME}, list_contains({failing}::VARCHAR[], severity))"


def _lines(project: Project, file: Path) -> list[bytes]:
    try:
        return project.files.read_bytes(file).splitlines()
    except OSError:
        return []
