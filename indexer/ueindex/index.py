"""The Python API: one object with a method for each command.

Each method imports its feature when it is called, so a command loads only what it uses.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from importlib import import_module
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any, Final, Literal, TextIO

from ueindex import formats
from ueindex.blueprints import tables as blueprint_tables
from ueindex.errors import QueryError
from ueindex.files import scratch_folder
from ueindex.project import Project
from ueindex.query import tables as query_tables
from ueindex.references import tables as reference_tables
from ueindex.report.results import DEFAULT_NAME, THUMBNAIL_MEGABYTES, Report
from ueindex.reporter import Reporter
from ueindex.scan.refresh import ScanSummary
from ueindex.session import catalog
from ueindex.views import tables as view_tables
from ueindex.workspace import Workspace

if TYPE_CHECKING:
    import pyarrow as pa

    from ueindex.diff.output import Verdict
    from ueindex.interpreter.results import RunResult
    from ueindex.outline.showing import Shown
    from ueindex.query.session import Session
    from ueindex.references.results import Refs, Size, Unused, Usage
    from ueindex.rules.findings import CheckResult, FailOn
    from ueindex.user_names import Mask

__all__ = ["TABLES", "CheckResult", "Index", "ScanSummary", "Verdict"]

TABLES: Final = (
    *query_tables.TABLES,
    *reference_tables.TABLES,
    *blueprint_tables.TABLES,
    *view_tables.TABLES,
)


class Index:
    """A project's index, an export of one, or a cook's registry. Make it with `ueindex.open`.

    An asset is named by package, object path, copied reference, file or unique short name.
    """

    def __init__(
        self,
        project: str | os.PathLike[str],
        index: str | os.PathLike[str] | None,
        refresh: bool,
        jobs: int | None,
        reporter: Reporter,
        build: str | os.PathLike[str] | None = None,
        profile: str | None = None,
        at: str | None = None,
        confined: bool = False,
    ) -> None:
        settings = project, index, refresh, jobs, reporter, TABLES, build, profile, confined
        if at is None:
            self._workspace = Workspace(*settings)
        else:
            from ueindex.changes.at_commit import CommitWorkspace

            self._workspace = CommitWorkspace(at, *settings)

    @property
    def has_project(self) -> bool:
        """This is false for an export or a registry."""
        return self._workspace.has_project

    @property
    def project(self) -> Project:
        """Return the project as it was when last asked about."""
        return self._workspace.project

    @property
    def path(self) -> Path:
        return self._workspace.path

    # Scanning

    def scan(self, *, full: bool = False) -> ScanSummary:
        """Bring the index up to date. With `full`, read every file whether it changed or not."""
        return self._workspace.scan(full=full)

    def watch(self, stop: Event | None = None) -> Iterator[ScanSummary]:
        """Scan now, and again after each change, until `stop` is set. Idle, it holds no lock."""
        return self._workspace.watch(stop)

    # Queries

    def sql(
        self, query: str, parameters: Sequence[object] | Mapping[str, object] | None = None
    ) -> "pa.Table":
        """Run DuckDB SQL over the tables and class views. It cannot change the index."""
        if self._workspace.is_confined:
            from ueindex.assistants.confined_sql import confined_sql

            return self._ask_lightly(lambda session: confined_sql(session, query))
        return self._ask_lightly(lambda session: session.arrow(query, parameters))

    def find(
        self,
        query: str = "",
        *,
        columns: Sequence[str] = (),
        sort: Sequence[str] = (),
        limit: int | None = None,
        count_by: Sequence[str] = (),
        sources: bool = False,
    ) -> "pa.Table":
        """Search in the Content Browser's syntax.

        The result has the tested values and any further `columns`. A `sort` key with a leading
        `-` sorts downwards. `count_by` gives counts by group instead of assets. `sources` adds
        where each value came from.
        """
        from ueindex.search.finding import Shape, find
        from ueindex.search.grammar import parse

        tree, shape = parse(query), Shape(columns, sort, limit, count_by, sources)
        return self._ask_lightly(lambda session: find(session, tree, shape))

    def tags(self, class_name: str = "Object", *, properties: bool = False) -> "pa.Table":
        """List the keys of a class, each with its type, how common it is, and its values."""
        from ueindex.query.overview import overview

        return self._ask_lightly(lambda session: overview(session, class_name, properties))

    def grep(
        self,
        text: str,
        *,
        regex: bool = False,
        case_sensitive: bool = False,
        limit: int | None = None,
    ) -> "pa.Table":
        """Find text in names, tags, property values, texts, node titles, comments and pins."""
        from ueindex.grep.pattern import Search
        from ueindex.grep.searching import grep

        search = Search(text, regex, case_sensitive)
        return self._workspace.ask(lambda session: grep(session, search, limit))

    # References

    def refs(
        self,
        asset: str | None = None,
        *,
        reverse: bool = False,
        depth: int | None = 1,
        hard: bool = True,
        soft: bool = True,
        in_game: bool = False,
        scripts: bool = False,
        tag: str | None = None,
        row: str | None = None,
        repeats: bool = False,
        class_name: str | None = None,
    ) -> "Refs":
        """Return what an asset refers to or, with `reverse`, its users. No `depth` is no limit.

        `tag` finds the users of a gameplay tag, and `row` those of a row of the DataTable `asset`.
        A C++ class, such as `/Script/Engine.Actor`, gives its users.
        Each package has one row; with `repeats`, it has one for each parent.
        `class_name` keeps that class and its subclasses; with `repeats`, also the way to each.
        """
        from ueindex.references.graph import Filter
        from ueindex.references.refs import Request, refs

        request = Request(asset, tag, row, reverse, depth, scripts, repeats, class_name)
        wanted = Filter(hard, soft, in_game)
        return self._workspace.ask(
            lambda session: refs(session, request, wanted, self._workspace.jobs)
        )

    def why(
        self, start: str, goal: str, *, hard: bool = True, soft: bool = True, in_game: bool = False
    ) -> "pa.Table":
        """Return the shortest chain of references, with both its ends. Empty if there is none."""
        from ueindex.references.graph import Filter
        from ueindex.references.walking import shortest_chain

        wanted = Filter(hard, soft, in_game)
        return self._workspace.ask(
            lambda session: shortest_chain(session, start, goal, wanted, self._workspace.jobs)
        )

    def why_cooked(self, asset: str) -> "pa.Table":
        """Tell, for each chunk of a cooked package, which primary asset put it there, and how."""
        from ueindex.references.origins import why_cooked

        return self._workspace.ask_build(lambda session: why_cooked(session, asset))

    def size(self, asset: str, *, in_game: bool = False, estimate: bool = False) -> "Size":
        """Weigh what loading an asset pulls in, by class and reference; with a build, as cooked.

        With `estimate`, a texture weighs its `EstimatedBytes`.
        """
        from ueindex.references.sizes import size_of

        return self._workspace.ask(lambda session: size_of(session, asset, in_game, estimate))

    def heaviest(self, *, in_game: bool = False, estimate: bool = False) -> "pa.Table":
        """Return blueprints and maps, by the bytes that loading each pulls in."""
        from ueindex.references.sizes import heaviest

        return self._workspace.ask(lambda session: heaviest(session, in_game, estimate))

    def unused(self, *, undecided: bool = False) -> "Unused":
        """Return what no root reaches. Raises `QueryError` while a file that matters is unreadable.

        So it does while C++ is absent, unless only the `undecided` are wanted. With a build, it
        has only what was cooked, with `cooked_size` in place of `size`.
        """
        from ueindex.references.unused import Reachability

        return self._workspace.ask(
            lambda session: Reachability(session, self.project, self._workspace.jobs).unused(
                undecided
            )
        )

    def usage(self, asset: str) -> "Usage":
        """Tell whether an asset is used, and why."""
        from ueindex.references.unused import Reachability

        return self._workspace.ask(
            lambda session: Reachability(session, self.project, self._workspace.jobs).explain(asset)
        )

    # Rules

    def check(
        self,
        files: Iterable[str | os.PathLike[str]] | None = None,
        *,
        listed: Iterable[str] | None = None,
        staged: bool = False,
        since: str | None = None,
        pre_commit: bool = False,
        allow_empty: bool = False,
        select: Sequence[str] = (),
        fail_on: "FailOn | None" = None,
        baseline: str | os.PathLike[str] | Literal[False] | None = None,
        rewrite_baseline: Literal["update", "prune"] | None = None,
        committers: bool = False,
        author: str | None = None,
    ) -> "CheckResult":
        """Run the rules that are on, or those of `select`. See `passed` on the result.

        `files` (files, folders or packages), `listed` (the lines of a changelist), `staged` and
        `since` narrow the check to a change; `pre_commit` takes `files` from that tool. A list that
        names no file is refused, unless `allow_empty`.

        `baseline` is a file, or False for none; "update"
        makes it accept every finding, and "prune" drops its stale lines. `committers` fills the
        findings' `committer`. `author` is who made the change, where git cannot tell.
        """
        from concurrent.futures import ThreadPoolExecutor

        from ueindex.changes.selection import Selection, find_change

        project, reporter = self._workspace.reload_disk(), self._workspace.reporter
        if (commit := self._workspace.commit) and rewrite_baseline:
            raise QueryError("A baseline is rewritten for the working tree. Leave out --at.")
        select = [select] if isinstance(select, str) else select
        selection = Selection(files, listed, staged, since, pre_commit, allow_empty, commit)
        with scratch_folder() as folder:
            with ThreadPoolExecutor(1) as pool:  # DuckDB loads while git answers
                pool.submit(import_module, "duckdb")
                change = find_change(project, selection, folder, reporter)
            from ueindex.rules.checking import Options

            options = Options(select, fail_on, baseline, rewrite_baseline, committers, author)
            if change:
                from ueindex.rules.gating import check_change

                return check_change(self._workspace, change, options)
        from ueindex.rules.whole import whole_check

        with whole_check(self._workspace, options) as (check, state):
            return self._workspace.ask(check.whole, catalog.FOR_RULES, state=state)

    def rules(self, name: str | None = None) -> "pa.Table":
        """List the rules, or one id or group, with definitions and why each is on or off."""
        from ueindex.rules.config.listing import describe

        return describe(self._workspace.reload(), name)

    @staticmethod
    def import_rules(
        file: str | os.PathLike[str], output: str | os.PathLike[str] | None = None
    ) -> tuple[str, list[str]]:
        """Convert a ResScannerUE config. Returns TOML, and what could not be converted.

        It also goes to `output`, which must be a new file.
        """
        from ueindex.files import write_new
        from ueindex.rules.resscanner import convert

        toml, problems = convert(Path(file))
        if output:
            write_new(Path(output), toml)
        return toml, problems

    def init(self) -> Path | None:
        """Write a starting ueindex.toml and return it. None if the project has one already."""
        from ueindex.rules.config.starter import write_config

        return write_config(self._workspace.reload_disk())

    def install_hook(self) -> Path:
        """Have git run `check --staged` before each commit. Returns the hook's file."""
        from ueindex.rules.hook import install

        return install(self._workspace.disk, self._workspace.reporter)

    # Blueprints

    def graphs(self, asset: str, graph: str | None = None) -> "pa.Table":
        """Return the graphs of a Blueprint or of a map's level script, with their entry points."""
        from ueindex.blueprints.asset import AssetGraphs

        return self._workspace.ask(lambda session: AssetGraphs(session, asset).listing(graph))

    def execution_order(self, asset: str, entry: str, *, graph: str | None = None) -> str:
        """List the steps of an event, function or macro, each after the pure nodes it needs."""
        from ueindex.blueprints.asset import AssetGraphs

        return self._workspace.ask(lambda session: AssetGraphs(session, asset).order(entry, graph))

    def show_entry(self, asset: str, entry: str, *, graph: str | None = None) -> str:
        """Return one event, function or macro, as `show` has it."""
        from ueindex.blueprints.asset import AssetGraphs
        from ueindex.outline.showing import Shown

        def question(session: "Session") -> str:
            graphs = AssetGraphs(session, asset)
            nodes = (graphs.flow.nodes[root.vertex[0]] for root in graphs.entries(entry, graph))
            return Shown(graphs.path, state, graphs.package).text_of(nodes)

        with self._workspace.moment() as state:
            return self._workspace.ask(question)

    def draw_graph(self, asset: str, graph: str | None = None) -> str:
        """Draw a graph, by default the event graph, as SVG with the Blueprint rules' findings.

        A material or a behaviour tree has just one.
        """
        from ueindex.blueprints.asset import AssetGraphs, NoGraphs
        from ueindex.drawing.assets import DrawnFinding, blueprint_svg, other_svg
        from ueindex.rules.graph_findings import findings_of

        def question(session: "Session") -> str:
            graphs = AssetGraphs(session, asset)
            drawn = graphs.graph(graph)
            findings = [
                DrawnFinding(f.rule, f.severity, f.outcome, f.message, f.key, f.chain)
                for f in findings_of(session, graphs.package)
                if (f.package, f.graph) == (graphs.package, drawn.unique_name)
            ]
            return blueprint_svg(graphs, drawn, findings)

        try:
            return self._workspace.ask(question)
        except NoGraphs:
            if graph is None:
                with self._shown(asset) as shown:
                    if svg := other_svg(shown):
                        return svg
            raise

    def run(
        self,
        asset: str,
        entry: str,
        inputs: Mapping[str, Any] | None = None,
        *,
        variables: Mapping[str, Any] | None = None,
        calls: Mapping[str, Any] | None = None,
        seed: int = 0,
        trace: bool = False,
        max_steps: int | None = None,
    ) -> "RunResult":
        """Run a Blueprint's function or event. Raises `RunError` if it cannot reach its end.

        `variables` replace the class's defaults. `calls` has, by function name, the result of
        a call or a callable that gives it.
        """
        from ueindex.interpreter.project import Packages
        from ueindex.interpreter.running import Run

        def question(session: "Session") -> "RunResult":
            session.rests_on("false")  # a run tells of what it needs and cannot read
            packages = Packages(session)
            run = Run(packages, asset, calls=calls, seed=seed, trace=trace, max_steps=max_steps)
            return run.result(entry, inputs or {}, variables or {})

        return self._workspace.ask(question)

    # Looking at files, and comparing them

    def show(
        self,
        asset: str,
        graph: str | None = None,
        *,
        all: bool = False,
        format: str = "text",
        keep_user_names: bool = False,
    ) -> str:
        """Return an asset's outline, or that of one `graph`, as text or json.

        With `all`, it has every stored value that is not known to be noise.
        """
        with self._shown(asset) as shown:
            return shown.written(graph, all, format, keep_user_names)

    @staticmethod
    def show_file(
        file: str | os.PathLike[str],
        graph: str | None = None,
        *,
        all: bool = False,
        format: str = "text",
        keep_user_names: bool = False,
    ) -> str:
        """Show a file as `show` does. It needs no project, but uses the one that it lies in."""
        from ueindex.outline.showing import Shown, project_around

        shown = Shown(Path(file), project_around(Path(file)))
        return shown.written(graph, all, format, keep_user_names)

    @staticmethod
    def names_file(asset: str) -> bool:
        """Tell whether this names something for `show_file`."""
        from ueindex.outline.showing import names_file

        return names_file(asset)

    @contextmanager
    def _shown(self, asset: str) -> Iterator["Shown"]:
        from ueindex.outline.showing import shown_asset

        with self._workspace.moment() as state:
            yield shown_asset(state, asset, self._workspace.ask)

    @staticmethod
    def inspect(
        file: str | os.PathLike[str],
        *,
        properties: bool = False,
        tables: bool = False,
        textconv: bool = False,
        keep_user_names: bool = False,
    ) -> dict[str, Any]:
        """Return what one package holds, as plain data. It needs no project.

        `textconv` is for `git diff`: a bad file is described by its problem, and names are masked.
        """
        from ueindex.diff import inspection

        found = inspection.describe(file, properties=properties, tables=tables, lenient=textconv)
        return inspection.masked(found) if textconv and not keep_user_names else found

    @staticmethod
    def inspection_table(description: dict[str, Any]) -> "pa.Table":
        """Return what `inspect` gave, with a row for each value."""
        from ueindex.diff import inspection

        return inspection.as_rows(description)

    @staticmethod
    def compare(
        old: str | os.PathLike[str],
        new: str | os.PathLike[str],
        *,
        keep_user_names: bool = False,
        reporter: Reporter | None = None,
    ) -> "pa.Table":
        """Compare two package files, exports or registries. This needs no project."""
        from ueindex.diff import compare

        return compare(old, new, keep_user_names=keep_user_names, reporter=reporter)

    @staticmethod
    def can_compare(old: str, new: str | None) -> bool:
        """Tell whether these name something for `compare`, and not revisions for `diff`."""
        from ueindex.diff.loose_files import names_paths

        return names_paths(old, new)

    def diff(
        self,
        old: str = "HEAD",
        new: str | None = None,
        *,
        staged: bool = False,
        paths: Sequence[str] = (),
        keep_user_names: bool = False,
    ) -> "pa.Table":
        """Compare a git revision with another, with what is `staged`, or with the working tree.

        `old` may also be `A..B`, or `A...B` for what B changed since it left A. `paths` are
        the files, folders or packages to limit it to.
        """
        from ueindex.diff.enums import with_display_names
        from ueindex.diff.revisions import compare_revisions

        if self._workspace.commit:
            raise QueryError("diff names its own revisions. Open the project without `at`.")
        changes = compare_revisions(
            self._workspace.reload(),
            old,
            new,
            staged,
            keep_user_names,
            self._workspace.jobs,
            self._workspace.reporter,
            [paths] if isinstance(paths, str) else paths,
        )
        return with_display_names(changes, self._workspace)

    def conflicts(self, paths: Sequence[str] = (), *, keep_user_names: bool = False) -> "pa.Table":
        """Return what each `side` changed since the base, in each package left unmerged."""
        from ueindex.diff.conflicts import compare_conflicts
        from ueindex.diff.enums import with_display_names

        workspace, paths = self._workspace, [paths] if isinstance(paths, str) else paths
        found = compare_conflicts(
            workspace.reload_disk(), paths, keep_user_names, workspace.reporter
        )
        return with_display_names(found, workspace)

    @staticmethod
    def compare_sides(
        base: str | os.PathLike[str],
        ours: str | os.PathLike[str],
        theirs: str | os.PathLike[str],
        *,
        keep_user_names: bool = False,
    ) -> "pa.Table":
        """Compare three package files as `conflicts` does. It needs no project."""
        from ueindex.diff.conflicts import compare_sides

        return compare_sides([base, ours, theirs], keep_user_names)

    @staticmethod
    def summarise(changes: "pa.Table") -> "pa.Table":
        """Reduce the result of `diff` or `compare` to one row for each file."""
        from ueindex.diff.output import summarised

        return summarised(changes)

    @staticmethod
    def verdict(changes: "pa.Table") -> "Verdict":
        """Return what the result of `diff` or `compare` comes to."""
        from ueindex.diff.output import verdict_of

        return verdict_of(changes)

    # History

    def log(
        self,
        asset: str,
        key: str | None = None,
        *,
        revisions: str | None = None,
        limit: int | None = None,
        keep_user_names: bool = False,
    ) -> "pa.Table":
        """Return what each commit did to an asset, an actor or one `key` of it, the latest first.

        `revisions` is `REV`, `A..B` or `A...B`, and `limit` counts commits. Where the clone lacks
        a version, there is a row whose `aspect` is `status`.
        """
        commits = self.log_commits(
            asset, key, revisions=revisions, limit=limit, keep_user_names=keep_user_names
        )
        return self.log_table(commits)

    def log_commits(
        self,
        asset: str,
        key: str | None = None,
        *,
        revisions: str | None = None,
        limit: int | None = None,
        keep_user_names: bool = False,
    ) -> Iterator[list[dict[str, Any]]]:
        """Yield the rows of `log`, those of each commit as soon as they are known."""
        from ueindex.history.log import log

        return log(self._workspace, asset, key or "", revisions, limit, keep_user_names)

    @staticmethod
    def log_table(commits: Iterable[list[dict[str, Any]]]) -> "pa.Table":
        """Return what `log_commits` gave, as `log` gives it."""
        from ueindex.history.writing import as_table

        return as_table(commits)

    @staticmethod
    def write_log(
        log: "pa.Table | Iterable[list[dict[str, Any]]]",
        to: formats.Destination,
        format: str = "text",
    ) -> None:
        """Write the result of `log` or `log_commits` as text, json, jsonl or csv."""
        from ueindex.history.writing import write

        with formats.opened(to, format) as out:
            write(log, format, out)

    # Publishing. User names in paths are masked, unless you keep them.

    def check_output(self, file: str | os.PathLike[str], *inputs: Path | None) -> None:
        """Refuse a file that is a package, the config, the baseline or one of `inputs`."""
        from ueindex.export.publishing import check_destination

        check_destination(self._workspace, Path(file), *inputs)

    def save(
        self, table: "pa.Table", file: str | os.PathLike[str], *, keep_user_names: bool = False
    ) -> None:
        """Write a result as .parquet, .csv, .json or .jsonl, or its assets as a .collection."""
        self.check_output(file)
        if Path(file).suffix.lower() == ".collection":
            self.write_collection(table, file)
        else:
            formats.save(table if keep_user_names else self.mask().table(table), file)

    def write_collection(self, table: "pa.Table", file: str | os.PathLike[str]) -> int:
        """Write the assets of some rows as a collection for the editor. Returns their number."""
        from ueindex.export.collection import object_paths, write_collection

        self.check_output(file)
        paths = self._workspace.ask(lambda session: object_paths(session, table))
        write_collection(Path(file), paths)
        return len(paths)

    def write_findings(
        self,
        result: "CheckResult",
        to: formats.Destination,
        format: str = "text",
        *,
        whole: bool = False,
        keep_user_names: bool = False,
    ) -> None:
        """Write as text, json, jsonl, csv, sarif, junit or github. `whole` shortens no list."""
        from ueindex.rules.output.publishing import masked, write

        shown = result if keep_user_names else masked(result, self.mask())
        with self._opened(to, format) as out:
            notice = write(shown, format, out, whole=whole)
            out.flush()
        if notice:
            self._workspace.reporter.notice(notice)

    @staticmethod
    def summary(result: "CheckResult", *, whole: bool = False) -> str:
        """Return the lines with which `check` ends."""
        from ueindex.rules.output import text

        stale = [text.stale_notice(result, whole=whole)] if result.stale else []
        return "\n".join([*stale, text.summary(result)])

    @staticmethod
    def write_changes(changes: "pa.Table", to: formats.Destination, format: str = "text") -> None:
        """Write the result of `diff` or `compare` as text, markdown, json, jsonl or csv."""
        from ueindex.diff.output import write

        with formats.opened(to, format) as out:
            write(changes, format, out)

    def write_drawing(
        self, svg: str, to: formats.Destination, *, keep_user_names: bool = False
    ) -> None:
        with self._opened(to, "svg") as out:
            out.write(formats.printable_lines(svg if keep_user_names else self.mask().text(svg)))

    def export(
        self,
        folder: str | os.PathLike[str],
        *,
        properties: bool = False,
        history: bool = False,
        keep_user_names: bool = False,
        revision: str | None = None,
    ) -> Path:
        """Write the tables and class views as Parquet. Returns the folder that holds them.

        With `history`, that is a new `snapshot=<time>` folder inside `folder`. `revision`
        defaults to the git commit, if there is one.
        """
        from ueindex.export.writing import Options, check_folder, write_export

        options = Options(properties, history, keep_user_names, revision)
        target = Path(folder).absolute()
        if self.has_project or not self._workspace.has_build:
            check_folder(self._workspace.disk, target)
        return self._workspace.ask(
            lambda session: write_export(session, target, options),
            catalog.Options(tags_only=not properties),
        )

    def report(
        self,
        file: str | os.PathLike[str] | None = None,
        *,
        query: str = "",
        thumbnails: float | None = None,
        check: bool = True,
        select: Sequence[str] = (),
        baseline: str | os.PathLike[str] | Literal[False] | None = None,
        keep_user_names: bool = False,
        estimate: bool = False,
    ) -> Report:
        """Write one HTML file that needs no server and no network.

        A `query`, as for `find`, limits it to the packages that match. `thumbnails` is how many
        megabytes of the file the pictures may take. `select` and `baseline` are as for `check`,
        and `estimate` as for `size`.
        """
        from ueindex.report.gathering import Options, gather
        from ueindex.report.writing import checked_target, write_page

        target = checked_target(DEFAULT_NAME if file is None else file)
        thumbnails = THUMBNAIL_MEGABYTES if thumbnails is None else thumbnails
        self.check_output(target, Path(baseline) if baseline else None)
        select = [select] if isinstance(select, str) else select
        options = Options(
            query.strip(), thumbnails, check, select, baseline, keep_user_names, estimate
        )
        contents = gather(self._workspace, options)
        size = write_page(target, self.project.name, contents.blocks)
        return Report(target, size, *contents.counts, contents.left_out)

    # Coding assistants

    @staticmethod
    def skill() -> str:
        """Return the text of the SKILL.md that teaches an assistant the commands."""
        from ueindex.assistants.skill import skill_text

        return skill_text()

    @staticmethod
    def write_skill(folder: str | os.PathLike[str]) -> Path:
        """Write it in a skill's folder, or in a folder of skills. Returns the file."""
        from ueindex.assistants.skill import write_skill

        return write_skill(Path(folder))

    def kept_inside(
        self, names: Iterable[str] = (), allowed: Iterable[Path] = ()
    ) -> AbstractContextManager[None]:
        """Raises if a name or a link leads out of the project and the `allowed` folders."""
        from ueindex.assistants.paths import kept_inside

        return kept_inside(self._workspace.reload_disk(), names, allowed)

    def mask(self) -> "Mask":
        """Return what hides user names in this project's results."""
        from ueindex.export.publishing import mask_for

        return mask_for(self._workspace)

    def _opened(self, to: formats.Destination, kind: str) -> AbstractContextManager[TextIO]:
        if isinstance(to, str | os.PathLike):
            self.check_output(to)
        return formats.opened(to, kind)

    def _ask_lightly(self, question: Callable[["Session"], "pa.Table"]) -> "pa.Table":
        return self._workspace.ask(question, catalog.Options(is_light=True))
