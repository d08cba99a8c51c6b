"""What a list of files leaves in doubt, having no earlier state.

The project without the listed files stands in for that. A finding that it has too is old, unless
what those files held before may have kept it away. That can happen in two ways. A rule compares
packages, and fewer of them give the same finding. Or a value would come through a listed file, in
which case it is unknown without that file, and a rule can turn an unknown into a failure.
"""

from collections.abc import Collection, Iterable, Iterator
from typing import Final

from ueindex.changes.change import DESCRIPTORS, Change, is_source
from ueindex.query.session import Session
from ueindex.query.unknowns import ANCESTRY_FUNCTIONS
from ueindex.reporter import count_of
from ueindex.rules.checking import Check
from ueindex.rules.config.loading import LoadedRule
from ueindex.rules.engine.evaluation import FINDINGS
from ueindex.rules.engine.messages import UNKNOWN
from ueindex.rules.findings import UNREADABLE
from ueindex.sql.quoting import is_one_of
from ueindex.sql.tree import function_name, nodes
from ueindex.store import schema

Doubt = tuple[str, str]
"""A condition on findings, and why those may be new."""

_OF_HEADERS: Final = {*schema.VIEWS, "missing_references"}
"""A package's rows in these follow from its own header, and from which packages exist."""
_OF_ONE_PACKAGE: Final = {*_OF_HEADERS, "objects", "properties", "texts"}
"""Any other table, but for a class view, may set one package against all the rest."""
_IS_UNKNOWN: Final = f"""rule <> '{UNREADABLE}'
    AND (outcome = 'unknown' OR contains(tested, '= {UNKNOWN}'))"""


def doubts(
    session: Session, check: Check, change: Change, settings: Collection[str], changed: str
) -> list[str]:
    """Conditions for the findings that must count as new. Says why.

    `settings` names the listed files that hold rules or the baseline. `changed` is a table of
    the listed packages.
    """
    found = dict(_Doubts(session, check, change, changed).all(settings))
    elsewhere = f"coalesce(lower(package) NOT IN (FROM {changed}), true)"
    for test, reason in found.items():
        ((count,),) = session.rows(f"SELECT count(*) FROM {FINDINGS} WHERE {test} AND {elsewhere}")
        if count:
            session.notice(
                f"A list has no earlier state, so we take {count_of(count, 'finding')} elsewhere "
                f"for new: {reason}. A baseline accepts old ones."
            )
    return list(found)


class _Doubts:
    def __init__(self, session: Session, check: Check, change: Change, changed: str) -> None:
        self._session, self._check, self._change, self._changed = session, check, change, changed
        self._edited = [file for file, action in change.files.items() if action != "added"]
        deleted = (file for file, action in change.files.items() if action == "deleted")
        self._removed_plugins = [file for file in deleted if file.lower().endswith(".uplugin")]
        self._own = [rule for rule in check.rules if not rule.is_built_in]

    def all(self, settings: Collection[str]) -> Iterator[Doubt]:
        if decisive := next(self._decisive(settings), None):
            yield "true", f"nothing tells what {decisive} held before"
            return
        yield "(package IS NULL OR NOT starts_with(package, '/'))", "they are of the whole project"
        if self._edited:
            yield from self._of_removed_plugins()
            yield from self._of_comparisons()
            yield from self._of_baseline()
            yield from self._of_declarations()
            yield from self._of_users()

    def _decisive(self, settings: Collection[str]) -> Iterator[str]:
        """What may bear on any finding. A removed plugin does if it may have enabled another."""
        has_disabled = not all(plugin.is_enabled for plugin in self._check.project.plugins)
        yield from (f"the submodule {module}" for module in self._change.submodules)
        for file in self._edited:
            is_setting = file in settings or file.lower().endswith((".ini", *DESCRIPTORS))
            if is_setting and (has_disabled or file not in self._removed_plugins):
                yield file

    def _of_removed_plugins(self) -> Iterator[Doubt]:
        for file in self._removed_plugins[:1]:
            rules = (r for r in self._check.rules if "missing_references" in self._tables(r))
            yield _of(rules), f"{file} may have enabled a plugin that is installed elsewhere"

    def _of_comparisons(self) -> Iterator[Doubt]:
        # A folder's total is not moved by the files of another folder.
        is_near = f"""(lower(package) IN (SELECT lower(package) FROM package_rows) OR EXISTS (
            FROM {self._changed} WHERE starts_with(path, rtrim(lower(package), '/') || '/')))"""
        for rule in self._own:
            tables = self._tables(rule) - _OF_ONE_PACKAGE
            is_derived = not all(map(self._session.class_views.built, tables))
            if (rule.spec.query and is_derived) or self._check.evaluation.combines_packages(rule):
                yield (
                    f"({_of([rule])} AND {is_near})",
                    f"the rule {rule.id} looks at other packages",
                )

    def _of_baseline(self) -> Iterator[Doubt]:
        lines = ((e.rule.lower(), e.package.lower()) for e in self._check.stale_entries if e.tested)
        table = self._session.load({"id": "VARCHAR", "path": "VARCHAR"}, lines)
        test = f"EXISTS (FROM {table} WHERE id = lower(rule) AND path = lower(package))"
        yield test, "the baseline has them with other values"

    def _of_declarations(self) -> Iterator[Doubt]:
        """C++ declares classes, defaults and gameplay tags. A DataTable may declare tags too."""
        of_tags = [rule for rule in self._check.rules if "gameplay_tags" in self._tables(rule)]
        if any(map(is_source, self._edited)):
            of_classes = filter(self._asks_ancestry, self._own)
            test = f"({_IS_UNKNOWN} OR {_of([*of_classes, *of_tags])})"
            yield test, "the listed C++ may have settled them"
        elif of_tags and self._may_list_a_table():
            yield _of(of_tags), "a listed table may have declared their tags"

    def _may_list_a_table(self) -> bool:
        others = """SELECT lower(package) FROM package_rows JOIN asset_rows USING (package_id)
                    WHERE is_main AND class NOT LIKE '%DataTable' AND class <> 'ObjectRedirector'"""
        return bool(self._session.rows(f"FROM {self._changed} WHERE path NOT IN ({others})"))

    def _of_users(self) -> Iterator[Doubt]:
        names = {
            f: name.lower() for f in self._edited if (name := self._check.project.package_of(f))
        }
        if names and self._session.rows(f"FROM {FINDINGS} WHERE {_IS_UNKNOWN} LIMIT 1"):
            yield f"({_IS_UNKNOWN} AND {self._loads(names.values())})", "they load a listed package"
        # A parent also decides which class a Blueprint is of, and so which rules concern it.
        deep = [r for r in self._check.rules if not r.is_built_in or self._tables(r) - _OF_HEADERS]
        blueprints = [
            name
            for file, name in names.items()
            if self._change.files[file] == "deleted" or name in self._session.ancestry.blueprints
        ]
        if blueprints and self._session.rows(f"FROM {FINDINGS} WHERE {_of(deep)} LIMIT 1"):
            yield f"({_of(deep)} AND {self._loads(blueprints)})", "they load a listed Blueprint"

    def _loads(self, packages: Iterable[str]) -> str:
        """A condition: the finding's package loads one of these, which are in lower case."""
        start = self._session.load({"path": "VARCHAR"}, ([name] for name in packages))
        users = self._session.temporary(
            f"""WITH RECURSIVE users(path) AS (
                    FROM {start} UNION
                    SELECT lower(package) FROM users
                    JOIN dependency_rows ON hard AND lower(target) = path
                    JOIN package_rows USING (package_id))
                FROM users"""
        )
        return f"lower(package) IN (FROM {users})"

    def _tables(self, rule: LoadedRule) -> set[str]:
        return set(map(str.lower, self._check.evaluation.statement(rule).tables))

    def _asks_ancestry(self, rule: LoadedRule) -> bool:
        tree = self._check.evaluation.statement(rule).root
        return any(function_name(node) in ANCESTRY_FUNCTIONS for node in nodes(tree))


def _of(rules: Iterable[LoadedRule]) -> str:
    return is_one_of("rule", (rule.id for rule in rules))
