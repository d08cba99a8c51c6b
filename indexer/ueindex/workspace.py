"""What every question shares: an index that is up to date, and a session to ask in."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Final, TypeVar

from ueindex.errors import ProjectError, StaleError
from ueindex.project import Project, find_project
from ueindex.project.pointers import unfetched
from ueindex.project.state import State
from ueindex.reporter import Reporter, count_of
from ueindex.scan.refresh import NoPackages, ScanSummary, refresh
from ueindex.session.catalog import USUAL, Computed, Offer, Options
from ueindex.session.sources.export_folder import export_in
from ueindex.session.sources.registry_file import find_build, names_registry
from ueindex.store.generations import Store, Superseded, Unusable
from ueindex.store.location import Location
from ueindex.store.manifest import Manifest
from ueindex.workers import Pool, reporting_to

if TYPE_CHECKING:
    from ueindex.query.session import Session
    from ueindex.session.sources.registry_cache import CachedRegistry
    from ueindex.session.sources.source import Source

T = TypeVar("T")
_RETRIES: Final = 5
_TO_ANSWER: Final = ("ueindex.query.session", "ueindex.session.sources.index", "pyarrow")
_COLLISIONS_NAMED: Final = 5
_is_scanned: Final = ContextVar[bool | None]("is_scanned", default=None)
"""Within `one_scan`, whether that scan is done. Each thread has its own."""


class Workspace:
    commit = ""
    """The commit that questions are about, or empty for the working tree."""

    def __init__(
        self,
        start: str | os.PathLike[str],
        index: str | os.PathLike[str] | None,
        refresh: bool,
        jobs: int | None,
        reporter: Reporter,
        tables: Sequence[Offer] = (),
        build: str | os.PathLike[str] | None = None,
        profile: str | None = None,
        is_confined: bool = False,
    ) -> None:
        """`tables` are the tables that sessions offer besides the index's own."""
        self._tables, self._profile, self.is_confined = tables, profile, is_confined
        self.refresh, self.jobs, self.reporter = refresh, jobs, reporter
        self._index = os.path.abspath(index) if index else None
        self._start, self._here = Path(start).absolute(), Path.cwd()
        self._build = None if build is None else os.fspath(build)
        self._is_registry = names_registry(self._start)
        self._export = export_in(self._start)
        self._project = None if self._export or self._is_registry else find_project(start)
        if self._is_registry and build is not None:
            raise ProjectError(f"{start}: This is a build already. Leave out --build.")

    @property
    def has_project(self) -> bool:
        """Whether this is a project, rather than an export or a registry."""
        return self._project is not None

    @property
    def project(self) -> Project:
        """The project as it was when last asked about."""
        return self.disk

    @property
    def disk(self) -> Project:
        """The project as the working tree has it, which is what the index holds."""
        if self._project is None:
            what = "a registry. Give it as --build" if self._is_registry else "an export"
            place = self._export or self._start
            raise ProjectError(f"{place}: This needs a project, and that is {what}.")
        return self._project

    @property
    def has_build(self) -> bool:
        return self._is_registry or self._build is not None

    def computes(self, key: str) -> bool:
        """Whether a feature works out the key of this name."""
        return any(isinstance(each, Computed) and each.is_named(key) for each in self._tables)

    def _registry(self) -> "CachedRegistry":
        """Find the registry anew, since a cook may have ended since the last question."""
        from ueindex.session.sources.registry_cache import CachedRegistry

        if not self.has_build:
            raise ProjectError("This needs a build. Give --build, as in --build Windows.")
        file = self._start
        if self._build is not None:
            file = find_build(self._build, self._project, self._here)
        return CachedRegistry(file, self._index, self.reporter)

    def _with_build(self, source: "Source") -> "Source":
        if self._build is not None:
            from ueindex.session.sources.registry import add_build

            add_build(source, self._registry())
        return source

    def ask_build(self, question: Callable[["Session"], T], options: Options = USUAL) -> T:
        """Answer a question about the build alone."""
        import duckdb

        from ueindex.session.sources.registry import RegistrySource

        registry = self._registry()
        with suppress(duckdb.Error):  # only damage to our copy of it gets this far
            return self._answer(RegistrySource(registry), question, options, self.reporter)
        registry.forget()
        return self._answer(RegistrySource(registry), question, options, self.reporter)

    def _answer(
        self,
        source: "Source",
        question: Callable[["Session"], T],
        options: Options,
        reporter: Reporter,
    ) -> T:
        from ueindex.query.session import Session

        with closing(Session(source, self._tables, options, reporter)) as session:
            return session.answer(question)

    @property
    def path(self) -> Path:
        """The DuckDB file."""
        return Location(self.disk, self._index).file

    def scan(self, *, full: bool = False) -> ScanSummary:
        """Bring the index up to date. With `full`, read every file whether it changed or not."""

        def attempt(_: bool) -> ScanSummary:
            manifest, summary = refresh(self.disk, store, self.reporter, self.jobs, full=full)
            self._report_collisions(manifest.collisions)
            self._report_pointers()
            return summary

        with self._store() as store, store.locked():
            return self._with_retries(store, attempt)

    def watch(self, stop: Event | None = None) -> Iterator[ScanSummary]:
        """Scan now, and again after each change, until `stop` is set. Idle, it holds no lock."""
        from ueindex.errors import ConfigError
        from ueindex.scan.watch import changes

        first = True
        for _ in changes(lambda: self.disk, stop):
            try:
                summary = self.scan()
            except (ProjectError, ConfigError) as error:
                if first:
                    raise
                self.reporter.notice(str(error))  # half-way through a branch switch, most likely
                continue
            if first or summary.read or summary.removed:
                yield summary
            first = False

    def ask(
        self,
        question: Callable[["Session"], T],
        options: Options = USUAL,
        *,
        state: State | None = None,
        alone: bool = False,
        reporter: Reporter | None = None,
    ) -> T:
        """Answer a question in a session. It is asked again if files change under it.

        With a `state`, it is about that in place of the disk, and with `alone` about the packages
        that it replaces and no others.
        """
        options = options._replace(profile=self._profile)
        if self._is_registry:
            return self.ask_build(question, options)
        if self._export:
            from ueindex.session.sources.export import ExportSource

            source = self._with_build(ExportSource(self._export))
            return self._answer(source, question, options, reporter or self.reporter)

        is_other = bool(state or self.commit)

        def attempt(is_fresh: bool) -> T:
            with ExitStack() as stack:
                with store.locked():
                    manifest = None if alone else self._manifest(store, is_fresh, is_other)
                    shown = state or self._state_over(manifest)
                    opened = self._session(
                        store, manifest, shown, options, reporter or self.reporter
                    )
                    session = stack.enter_context(opened)
                if self.is_confined:
                    session.limit_memory()
                answer = session.answer(question)
                if manifest and manifest.collisions and not reporter:
                    query = f"SELECT file FROM package_rows WHERE {session.relevant}"
                    files = {file for (file,) in session.rows(query)}
                    self._report_collisions([g for g in manifest.collisions if files & set(g)])
                if not (reporter or state):
                    self._report_pointers()
            return answer

        with self._store() as store:
            try:
                return self._with_retries(store, attempt)
            except Superseded:
                if self.is_confined:  # its query may be endless, so it never runs under the lock
                    return self.ask(question, options, state=state, alone=alone, reporter=reporter)
                with store.locked():  # so that it cannot happen twice
                    return self._with_retries(store, attempt)

    def _state_over(self, manifest: Manifest | None) -> State:
        """Return the state of the project that a question is about by default."""
        return State(self.disk)

    @contextmanager
    def moment(self) -> Iterator[State]:
        """Yield the state that questions are about, for a command that also reads files."""
        yield State(self.reload())

    def scanned(self) -> Manifest | None:
        """Bring the index up to date for the questions of `one_scan`. None if it is empty."""
        with self._store() as store, store.locked():
            return self._with_retries(store, lambda is_fresh: self._manifest(store, is_fresh, True))

    @contextmanager
    def _session(
        self,
        store: Store,
        manifest: Manifest | None,
        state: State,
        options: Options,
        reporter: Reporter,
    ) -> Iterator["Session"]:
        import duckdb

        from ueindex.query.session import Session
        from ueindex.session.sources.index import IndexSource
        from ueindex.store import database

        instance, is_reusable = database.connect(store.location.scratch), False
        states = self.disk, state
        try:
            with closing(database.cursor(instance)) as connection, Pool(self.jobs) as pool:
                source = IndexSource(
                    connection, store, manifest, *states, pool=pool, may_rescan=self.refresh
                )
                yield (
                    session := Session(self._with_build(source), self._tables, options, reporter)
                )
                is_reusable = session.is_reusable and not (source.overlay or self.has_build)
        except duckdb.Error as error:
            if self.has_build:
                self._registry().forget()
            raise Unusable(store.location.file) from error
        finally:
            database.put_back(instance) if is_reusable else instance.close()
            store.close()

    def _manifest(self, store: Store, is_fresh: bool, may_be_empty: bool) -> Manifest | None:
        manifest = store.current(quiet=True) if is_fresh else None
        try:
            if manifest is None:
                manifest, _ = refresh(
                    self.disk, store, self.reporter, self.jobs, needed_next=_TO_ANSWER
                )
        except NoPackages:
            if not may_be_empty:
                raise
        if _is_scanned.get() is not None:
            _is_scanned.set(True)
        return manifest

    @contextmanager
    def one_scan(self) -> Iterator[None]:
        """Within this block, only the first question brings the index up to date."""
        token = _is_scanned.set(False)
        try:
            yield
        finally:
            _is_scanned.reset(token)

    @contextmanager
    def _store(self) -> Iterator[Store]:
        location = Location(self.disk, self._index)
        with reporting_to(self.reporter):
            yield Store(location, self.reload_disk().root, self.reporter)

    def reload(self) -> Project:
        """Read the project again, since its plugins and config may have changed."""
        return self.reload_disk()

    def reload_disk(self) -> Project:
        self._project = find_project(self.disk.root)
        return self._project

    def _with_retries(self, store: Store, attempt: Callable[[bool], T]) -> T:
        """Run `attempt(is_fresh)`, and again if the index is unusable or a file has changed."""
        is_fresh = not self.refresh or bool(_is_scanned.get())
        rebuilds, retries = 1, _RETRIES if self.refresh else 0
        while True:
            try:
                return attempt(is_fresh)
            except Unusable:
                if (rebuilds := rebuilds - 1) < 0:
                    raise
                with store.locked():
                    store.forget()
            except StaleError as error:
                if (retries := retries - 1) < 0:
                    raise
                is_fresh = error.is_reindexed
            except RuntimeError as error:
                from ueindex.sql.errors import is_interrupt

                if is_interrupt(error):
                    raise KeyboardInterrupt from None
                raise

    def _report_pointers(self) -> None:
        if problem := unfetched(self.project):
            self.reporter.notice(problem)

    def _report_collisions(self, groups: Sequence[Sequence[str]]) -> None:
        if groups:
            named = "; ".join(" and ".join(files) for files in groups[:_COLLISIONS_NAMED])
            self.reporter.notice(
                f"Files collide on {count_of(len(groups), 'package name')}, and the engine loads "
                f"only one of each: {named}. Rename or delete one."
            )
