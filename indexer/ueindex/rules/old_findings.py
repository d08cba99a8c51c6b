"""Which findings a change cannot have caused, told from what their rules read.

A list of files has no earlier state, and the project without those files stands in for one. A
finding that is there too is old only if its rule reads nothing that they could have changed. The
tables below name what is known to be harmless, so any other table, function or key is doubted.
"""

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Final

from ueindex.changes.change import DESCRIPTORS, Change, describes_project, is_source
from ueindex.project.state import is_package
from ueindex.query.session import Session
from ueindex.references.redirected import redirected
from ueindex.reporter import count_of
from ueindex.rules.checking import Check
from ueindex.rules.config.loading import LoadedRule
from ueindex.rules.engine.evaluation import FINDINGS
from ueindex.rules.engine.messages import UNKNOWN
from ueindex.rules.findings import UNREADABLE
from ueindex.sql.per_package import subject_of
from ueindex.sql.quoting import is_one_of, literal
from ueindex.sql.statement import Statement
from ueindex.sql.tree import function_name, nodes
from ueindex.values.unknown import has_cause

_OF_ONE_HEADER: Final = {"packages", "assets", "tags", "dependencies", "searchable_names"}
"""A package's rows in these follow from its own header."""
_MISSING: Final = "missing_references"
"""Its rows follow from a package's own header, and from which packages exist."""
_OF_SOURCE: Final = "missing_classes"
"""Its rows follow from a package's own header, and from the C++."""
_OF_ALL_HEADERS: Final = {"redirectors", "hard_cycles"}
"""These set one package against the rest, but the C++ has no part in them."""
_INHERITED: Final = {"objects", "properties"}
"""A package's rows in these, and in class views, follow from what it refers to and from the C++."""
_INHERITED_KEYS: Final = {
    *("Parameter.", "BlendMode", "TwoSided", "ShadingModel", "OpacityMaskClipValue"),
    *("GameDimensions", "EstimatedBytes", "SourceHash", "GameMaterials"),
}
"""These computed keys also follow from what a package refers to and from the C++."""
_IS_UNKNOWN: Final = f"(outcome = 'unknown' OR contains(tested, '= {UNKNOWN}'))"


def untouched(session: Session, check: Check, change: Change, changed: str) -> str:
    """Return a condition for the findings whose rules read the very same rows before the change.

    They need no second check. The config must not have changed.
    """
    others = (file for file in change.files if not is_package(file))
    if change.folders or any(describes_project(file) or is_source(file) for file in others):
        return "false"
    return _Proofs(session, check, change, changed).untouched()


def may_be_new(
    session: Session, check: Check, change: Change, settings: Collection[str], changed: str
) -> list[str]:
    """Return conditions for the findings that must count as new. A notice says why.

    `settings` names the listed files that hold rules or the baseline. `changed` is a table of
    the listed packages.
    """
    tests: dict[str, list[str]] = {}
    for test, reason in _Proofs(session, check, change, changed).gaps(settings):
        tests.setdefault(reason, []).append(f"rule <> '{UNREADABLE}' AND {test}")
    conditions = [f"({' OR '.join(each)})" for each in tests.values()]
    elsewhere = f"coalesce(lower(package) NOT IN (FROM {changed}), true)"
    for condition, reason in zip(conditions, tests, strict=True):
        ((count, rules),) = session.rows(
            f"""SELECT count(*), string_agg(DISTINCT rule, ', ' ORDER BY rule) FROM {FINDINGS}
                WHERE {condition} AND {elsewhere}"""
        )
        if count:
            session.notice(
                f"A list has no earlier state, so we take {count_of(count, 'finding')} elsewhere "
                f"({rules}) for new: {reason}. A baseline accepts old ones."
            )
    return conditions


class _Proofs:
    def __init__(self, session: Session, check: Check, change: Change, changed: str) -> None:
        self._session, self._check, self._change, self._changed = session, check, change, changed
        # Without an added file, the project is exactly as it was.
        self._edited = [file for file, action in change.files.items() if action != "added"]
        self._edited += change.folders
        self._has_source = any(map(is_source, self._edited))
        self._has_content = any(is_package(f) or self._folder_name(f) for f in self._edited)

    def gaps(self, settings: Collection[str]) -> Iterator[tuple[str, str]]:
        """Yield conditions for the findings that nothing proves old, each with the reason."""
        for file in self._edited:
            is_folder = file.endswith("/") and not self._folder_name(file)
            if is_folder or file in settings or file.lower().endswith((".ini", *DESCRIPTORS)):
                yield "true", f"nothing tells what {file} held before"
                return
        yield "(package IS NULL OR NOT starts_with(package, '/'))", "they are of the whole project"
        if self._has_content or self._has_source:
            for rule in self._failing():
                for test, reason in self._gaps_of(rule):
                    yield f"{is_one_of('rule', [rule.id])} AND {test}", reason

    def untouched(self) -> str:
        session, evaluation = self._session, self._check.evaluation
        tests = [f"rule = '{UNREADABLE}'"]
        for rule in (r for r in self._failing() if r.spec.query and not self._may_be_skipped(r)):
            statement = evaluation.statement(rule)
            is_of_headers = _tables(statement) <= {*_OF_ONE_HEADER, _MISSING, _OF_SOURCE}
            if is_of_headers and subject_of(session.parser, statement) == "(package)":
                tests.append(is_one_of("rule", [rule.id]))
        changed, root = f"(FROM {self._changed})", "lower(split_part({}, '/', 2))"
        # The first package of a plugin, or its last, may decide whether the plugin is mounted.
        if not tests[1:] or session.rows(
            f"""SELECT {root.format("path")} FROM {changed} EXCEPT
                SELECT {root.format("package")} FROM package_rows
                WHERE lower(package) NOT IN {changed}"""
        ):
            return "false"
        targets = "SELECT DISTINCT target AS name FROM dependency_rows"
        moved = session.load(
            {"old": "VARCHAR", "new": "VARCHAR"}, redirected(session, targets).items()
        )
        # A map has a row in `dependencies` for each of its actors.
        has_actors = any("__external" in file.lower() for file in self._change.files)
        near = session.temporary(
            f"""SELECT lower(package) FROM package_rows
                WHERE {has_actors} AND file ILIKE '%.umap' OR package_id IN (
                    SELECT package_id FROM ({targets}) LEFT JOIN {moved} ON name = old
                    JOIN dependency_rows ON name = target
                    WHERE lower(split_part(coalesce(new, name), '.', 1)) IN {changed})"""
        )
        return f"""(({" OR ".join(tests)}) AND lower(package) NOT IN (FROM {near}))"""

    def _failing(self) -> list[LoadedRule]:
        found = {rule for (rule,) in self._session.rows(f"SELECT DISTINCT rule FROM {FINDINGS}")}
        return [rule for rule in self._check.rules if rule.id in found]

    def _may_be_skipped(self, rule: LoadedRule) -> bool:
        """Tell whether the content decides if the rule runs."""
        unless = rule.spec.unless
        return bool(unless and Statement(self._session.parser, unless).references)

    def _gaps_of(self, rule: LoadedRule) -> Iterator[tuple[str, str]]:
        session, evaluation, spec = self._session, self._check.evaluation, rule.spec
        if spec.require is None and spec.query is None:
            return  # who changed a file depends on no other
        statement = evaluation.statement(rule)
        tables = _tables(statement)
        others = tables - _OF_ONE_HEADER - _OF_ALL_HEADERS - {_MISSING, _OF_SOURCE}
        is_condition = spec.require is not None
        if evaluation.combines_packages(rule) or not (is_condition or tables <= _OF_ONE_HEADER):
            subject = None if is_condition else subject_of(session.parser, statement)
        else:
            # A join of headers that finds something without the listed files finds it with them.
            subject = "package"
        if self._may_be_skipped(rule) or not self._is_known(statement, others):
            yield "true", "their rules read what any file may change"
            return
        if self._has_source and _OF_SOURCE in tables:
            yield "true", "the listed C++ may have settled them"
        if subject is None or tables & _OF_ALL_HEADERS:
            if self._has_content or others or is_condition or _MISSING in tables:
                yield "true", "their rules look at other packages"
            return
        yield self._among(subject, self._listed), "the listed packages count towards them"
        for folder in filter(None, map(self._folder_name, self._change.folders)):
            yield f"starts_with({literal(folder)}, lower(package) || '/')", "their folder is listed"
        if _MISSING in tables:
            yield self._among(subject, self._lacking), "the listed files may be what they lack"
        if is_condition or others:
            yield has_cause(session, "unknowns", "ancestry"), "a listed file may show their class"
            # Without the listed files, a value that came through them is unknown. Only a rule
            # with `require` records all the values that it tested.
            is_open = _IS_UNKNOWN if is_condition else "true"
            found = f"FROM {FINDINGS} WHERE rule = {literal(rule.id)} AND {is_open} LIMIT 1"
            if self._has_source:
                yield is_open, "the listed C++ may have settled them"
            if self._has_content and session.rows(found):
                yield (
                    f"{is_open} AND {self._among(subject, self._users)}",
                    "they use a listed package",
                )

    def _among(self, subject: str, packages: str) -> str:
        """Return a condition for the findings that the rows of these packages bear on."""
        names = f"SELECT package COLLATE NOCASE AS package FROM {packages}"
        subjects = f"""SELECT lower({subject}::VARCHAR COLLATE "binary") FROM ({names})"""
        return f"lower(package) IN ({subjects})"

    @cached_property
    def _listed(self) -> str:
        """Return a table of the listed packages."""
        project, change = self._check.project, self._change
        names = (project.package_of(file) or change.former_name(file) for file in change.files)
        return self._session.load({"package": "VARCHAR"}, ([name] for name in names if name))

    def _is_known(self, statement: Statement, tables: Collection[str]) -> bool:
        """Tell whether all that it reads, besides headers, is known to be inherited."""
        session = self._session
        functions = {table.name for table in session.offered if table.is_function}
        names = {".".join(each) for chain in statement.chains for each in statement.readings(chain)}
        names.update(*statement.chains)
        keys = (key for key in session.computed if key.name not in _INHERITED_KEYS)
        has_star = any(map(statement.wants_all_of, tables))
        return (
            all(table in _INHERITED or session.class_views.built(table) for table in tables)
            and functions.isdisjoint(map(function_name, nodes(statement.tree)))
            and not any(
                (has_star and key.is_shared) or any(map(key.is_named, names)) for key in keys
            )
        )

    def _folder_name(self, file: str) -> str | None:
        """Return a name such as `/game/props/`, if this is a folder of content."""
        name = self._check.project.package_of(f"{file}.uasset") if file.endswith("/") else None
        return name and name.lower()

    def _may_be_gone(self, name: str) -> str:
        """Return a condition on a package's name, in lower case, that has no file.

        A listed folder may have lost it. So may a depot's folder that we have placed wrongly.
        """
        files = self._change.files
        deleted = (file for file in files if files[file] == "deleted" and is_package(file))
        stems = ([file.lower().rpartition("/")[2].partition(".")[0]] for file in deleted)
        folders = filter(None, map(self._folder_name, self._change.folders))
        tests = [f"starts_with({name}, {literal(folder)})" for folder in folders]
        table = self._session.load({"stem": "VARCHAR"}, stems)
        tests += [
            f"{name} IN (FROM {self._changed})",
            f"split_part({name}, '/', -1) IN (FROM {table})",
        ]
        return f"({' OR '.join(tests)})"

    @cached_property
    def _lacking(self) -> str:
        """Return a table of the packages that lack one which may be among the listed files."""
        name = """lower(split_part(coalesce(redirected_to, target) COLLATE "binary", '.', 1))"""
        query = f"""SELECT package FROM {_MISSING} WHERE {self._may_be_gone(name)}
                    OR {self._has_source} AND starts_with({name}, '/script/')"""
        return self._session.temporary(query)

    @cached_property
    def _users(self) -> str:
        """Return a table of the packages from which references lead to a listed one."""
        import numpy as np

        from ueindex.references.algorithms import UNREACHED, Adjacency, search
        from ueindex.references.graph import EXTERNAL, Graph

        graph, name = Graph(self._session), "lower(package)"
        starts = graph.select(
            f"""SELECT node FROM {graph.names} WHERE {name} IN (FROM {self._changed})
                OR node >= {graph.packages} AND {self._may_be_gone(name)}"""
        )
        of_maps = graph.kind == EXTERNAL  # a map and its actors depend on each other
        used = np.concatenate([graph.target, graph.source[of_maps]])
        users = np.concatenate([graph.source, graph.target[of_maps]])
        reached = search(Adjacency(graph.nodes, used, users), starts) != UNREACHED
        found = self._session.load({"node": "INTEGER"}, np.argwhere(reached).tolist())
        return f"(FROM {graph.names} SEMI JOIN {found} USING (node))"


def _tables(statement: Statement) -> set[str]:
    """Return the tables that it reads, with our functions and any that a WITH hides."""
    return {*map(str.lower, statement.tables), *statement.required}
