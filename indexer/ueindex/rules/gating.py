"""The check of a change: the whole check after it, less what a whole check found before it.

The changed packages answer for all of their findings, old or new.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final

from ueindex.changes.change import DESCRIPTORS, Change, describes_project
from ueindex.changes.states import is_within, project_folders
from ueindex.errors import ConfigError, ProjectError, QueryError
from ueindex.project import Project
from ueindex.project.redirects import redirects_in_ini
from ueindex.project.state import State, is_package
from ueindex.query.session import Session
from ueindex.references.mounts import engine_plugins
from ueindex.reporter import Silence, count_of
from ueindex.rules.checking import Check, Options
from ueindex.rules.config.loading import RuleBook
from ueindex.rules.doubts import doubts
from ueindex.rules.engine.evaluation import FINDINGS
from ueindex.rules.findings import SEVERITIES, UNREADABLE, CheckResult
from ueindex.workspace import Workspace

if TYPE_CHECKING:
    import pyarrow as pa

_SAME: Final = "rule, outcome, package, key, graph, node, missing, tested"
"""What makes a finding the same in two states. Its wording and its file may differ."""


def check_change(workspace: Workspace, change: Change, options: Options) -> CheckResult:
    if not any(map(describes_project, change.files)):
        check = Check(change.after().project, options)
        if not _changed_settings(check, change) and not _deletes_rules(change):
            return CheckResult(check.project.root)
    with workspace.one_scan():
        return _Gate(workspace, change, options).result()


def _changed_settings(check: Check, change: Change) -> list[str]:
    """Those of the changed files that hold this check's rules or its baseline."""
    paths = [config.file for config in check.book.files]
    paths += [check.baseline.file.resolve()] if check.baseline else []
    read = {check.project.file_of(path).lower() for path in paths}
    return [file for file in change.files if file.lower() in read]


def _deletes_rules(change: Change) -> bool:
    """Which files held rules, the state after the change does not show."""
    deleted = [file for file, action in change.files.items() if action == "deleted"]
    return any(file.lower().endswith(".toml") for file in deleted)


class _Gate:
    def __init__(self, workspace: Workspace, change: Change, options: Options) -> None:
        self._workspace, self._change, self._options = workspace, change, options
        self._notice = workspace.reporter.notice
        after = change.after(self._rows)
        project = change.with_removed_plugins(after.project, engine_plugins())
        self._after = after._replace(project=project)
        if not workspace.refresh:  # the rest of the index may be stale, but not what is judged
            root, replaced = change.disk.root, self._after.replaced
            paths = {f: root / f for f in filter(is_package, change.files) if f not in replaced}
            self._after = self._after.with_packages(
                {file: path if path.exists() else None for file, path in paths.items()}
            )
        self._check = Check(self._after.project, options)
        self._settings = _changed_settings(self._check, change)
        self._packages = self._changed_packages()
        self._reaches_all = bool(self._settings) or self._takes_away()
        """Whether the change may break a package that we cannot look into."""
        if change.repository and self._reaches_all:
            change.repository.require_submodules(project_folders(change.disk))

    def _takes_away(self) -> bool:
        """Whether a package, a plugin or a redirect may be gone."""
        change = self._change
        for file, action in change.files.items():
            if file.lower().endswith(DESCRIPTORS) or (action == "deleted" and is_package(file)):
                return True
        if not any(file.lower().endswith(".ini") for file in change.files):
            return False
        try:
            before = set(redirects_in_ini(change.before(self._after).project))
        except (ConfigError, ProjectError):
            return True
        return not change.is_exact or before != set(redirects_in_ini(self._after.project))

    def _rows(self, query: str, parameters: Mapping[str, object]) -> list[tuple[Any, ...]]:
        disk = State(self._change.disk)
        return self._workspace.ask(
            lambda session: session.rows(query, parameters), state=disk, reporter=Silence()
        )

    def _changed_packages(self) -> set[str]:
        """In lower case."""
        change, project = self._change, self._after.project
        names = {f: project.package_of(f) for f in change.files if is_package(f)}
        strays = [
            file
            for file, name in names.items()
            if not name and change.files[file] != "deleted" and is_within(project, file)
            if not (change.repository and any(map(project.locate, change.repository.aliases(file))))
        ]
        if strays:
            self._notice(
                f"Not checked: {count_of(len(strays), 'package')} outside the project's content, "
                f"such as {strays[0]}. To check them, add their folder under [mounts]."
            )
        self._count = sum(
            bool(name) or (change.files[file] == "deleted" and is_within(project, file))
            for file, name in names.items()
        )
        return {name.lower() for name in names.values() if name}

    def result(self) -> CheckResult:
        check = self._check
        result, findings = self._workspace.ask(self._check_after, state=self._after)
        result.packages = self._count
        if check.baseline:
            entries = check.baseline.entries
            check.stale = [n for n in check.stale if entries[n].package.lower() in self._packages]
        self._point_out_unstaged()
        return check.conclude(result, findings, self._notice)

    def _check_after(self, session: Session) -> "tuple[CheckResult, pa.Table | None]":
        result = self._check.run(session, self._change, self._packages)
        changed = session.load({"path": "VARCHAR"}, ([name] for name in self._packages))
        tests = [f"lower(package) IN (FROM {changed})"]
        if self._reaches_all:
            tests.append(f"rule = '{UNREADABLE}'")
        if not self._change.is_exact:
            tests += doubts(session, self._check, self._change, self._settings, changed)
        others = session.temporary(
            f"""SELECT rowid AS number, {_identity(result)} AS identity FROM {FINDINGS}
                WHERE NOT coalesce({" OR ".join(tests)}, false)"""
        )
        if session.rows(f"FROM {others} LIMIT 1") and (before := self._found_before(session)):
            # Of findings that are alike, one more than before makes them all new.
            new = f"""SELECT identity FROM (SELECT identity, 1 AS n FROM {others}
                                            UNION ALL SELECT *, -1 FROM {before})
                      GROUP BY 1 HAVING sum(n) > 0"""
            old = f"SELECT number FROM {others} WHERE identity NOT IN ({new})"
            ((result.old,),) = session.rows(f"DELETE FROM {FINDINGS} WHERE rowid IN ({old})")
        if result.old and not self._change.is_exact:
            session.notice(
                f"A list has no earlier state, so we take {count_of(result.old, 'finding')} "
                "elsewhere for old: the project has them without the listed files too."
            )
        return result, self._check.findings(session)

    def _found_before(self, session: Session) -> str | None:
        """A table of the identities of the earlier state's findings, if that can be checked."""

        def question(earlier: Session) -> "pa.Table":
            return earlier.table(f"SELECT {_identity(check.run(earlier))} FROM {FINDINGS}")

        try:
            before = self._change.before(self._after)
            check = self._earlier_check(before.project)
            return session.store(self._workspace.ask(question, state=before, reporter=Silence()))
        except (ConfigError, ProjectError, QueryError) as error:
            session.notice(
                f"The project could not be checked as it was, so every finding counts. {error}"
            )
            return None

    def _earlier_check(self, project: Project) -> Check:
        """Of the rules that had findings to compare, as far as they existed then."""
        book, options = RuleBook(project), self._options
        known = {name.lower() for rule in book.rules for name in (rule.id, rule.group or "")}
        select = [name for name in options.select if name.strip().lower() in known]
        earlier = Options(select, options.fail_on, options.baseline)
        check = Check(project, earlier, book)
        check.is_shown = False
        if options.select and not select:
            check.rules = []
        return check

    def _point_out_unstaged(self) -> None:
        project, check = self._after.project, self._check
        files = [config.file for config in check.book.files]
        if check.baseline and not self._options.rewrite_baseline:
            files.append(check.baseline.file.resolve())
        for file in files if project.files is not self._change.disk.files else ():
            if _content(project, file) != _content(self._change.disk, file):
                self._notice(f"{file} is used as git has it, without the changes on disk.")


def _identity(result: CheckResult) -> str:
    """SQL. A warning that now fails the check is new."""
    failing = [severity for severity in SEVERITIES if result.fails(severity)]
    return f"hash({_SAME}, list_contains({failing}::VARCHAR[], severity))"


def _content(project: Project, file: Path) -> list[bytes]:
    try:
        return project.files.read_bytes(file).splitlines()
    except OSError:
        return []
