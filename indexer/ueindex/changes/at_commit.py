"""`--at`: every question is about a commit, which is laid over the index of the working tree."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final, TypeVar

from ueindex.changes.states import commit_state, mounts_outside
from ueindex.errors import ConfigError, ProjectError
from ueindex.files import scratch_folder
from ueindex.git import GitError, Repository
from ueindex.project import Project
from ueindex.project.state import State
from ueindex.reporter import Reporter, count_of
from ueindex.session.catalog import USUAL, Options
from ueindex.store.manifest import Manifest
from ueindex.workspace import Workspace

if TYPE_CHECKING:
    from ueindex.query.session import Session

T = TypeVar("T")


@dataclass
class _Moment:
    folder: Path
    state: State | None = None
    revision: str | None = None
    """This is the revision of the index that the state was worked out for."""


_moment: Final = ContextVar[tuple[Workspace, _Moment] | None]("moment", default=None)


class CommitWorkspace(Workspace):
    def __init__(self, revision: str, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.refresh = True  # what git calls unchanged is taken from the index
        repository = Repository.of(self.disk)
        self.commit, self._revision = repository.resolve(revision), revision
        if self.commit == repository.empty:
            raise GitError(f"{repository.git.top}: There is no commit yet. Leave out --at.")
        self._shown: Project | None = None

    @property
    def project(self) -> Project:
        return self._shown or self.reload()

    def reload(self) -> Project:
        with scratch_folder() as folder:
            return self._state(self.reload_disk(), folder, with_packages=False).project

    def _state(self, disk: Project, folder: Path, *, with_packages: bool = True) -> State:
        repository = Repository.of(disk)
        try:
            state = commit_state(disk, repository, self.commit, folder, with_packages=with_packages)
        except (ConfigError, ProjectError) as error:
            raise type(error)(f"At {self._revision}: {error}") from None
        self._shown = state.project
        if with_packages and (outside := mounts_outside(state.project, repository)):
            self.reporter.notice(
                f"Taken as on disk, since git has no history of it: {', '.join(outside)}."
            )
        return state

    @contextmanager
    def _entered(self) -> Iterator[_Moment]:
        if (current := _moment.get()) and current[0] is self:
            yield current[1]
            return
        with scratch_folder() as folder:
            token = _moment.set((self, moment := _Moment(folder)))
            try:
                with self.one_scan():
                    yield moment
            finally:
                _moment.reset(token)

    @contextmanager
    def moment(self) -> Iterator[State]:
        with self._entered():
            yield self._state_over(self.scanned())

    def _state_over(self, manifest: Manifest | None) -> State:
        """Git is asked after the scan, so a file that is saved meanwhile is seen to differ."""
        with self._entered() as moment:
            revision = manifest and manifest.revision
            if not moment.state or moment.revision != revision:
                moment.state, moment.revision = self._state(self.disk, moment.folder), revision
            return moment.state

    def ask(
        self,
        question: Callable[["Session"], T],
        options: Options = USUAL,
        *,
        state: State | None = None,
        alone: bool = False,
        reporter: Reporter | None = None,
    ) -> T:
        if state:
            return super().ask(question, options, state=state, alone=alone, reporter=reporter)

        def asked(session: "Session") -> T:
            if not any(session.statuses.values()):
                raise ProjectError(
                    f"{self.disk.root}: There are no packages here at {self._revision}. "
                    "The project may have lain in another folder then."
                )
            answer = question(session)
            if session.statuses.keys() - {"ok"}:
                self._point_out_gaps(session, moment)
            return answer

        with self._entered() as moment:
            return super().ask(asked, options, reporter=reporter)

    def _point_out_gaps(self, session: "Session", moment: _Moment) -> None:
        query = f"""SELECT file, status FROM package_rows
                    WHERE status IN ('lfs_pointer', 'unreadable') AND ({session.relevant})"""
        replaced = moment.state.replaced if moment.state else {}
        if gaps := sorted(row for row in session.rows(query) if row[0] in replaced):
            remedy = f"git lfs fetch origin {self.commit[:10]}"
            if gaps[0][1] != "lfs_pointer":
                remedy = f"git diff --shortstat {self.commit[:10]}"
            session.notice(
                f"This clone lacks the content of {count_of(len(gaps), 'package')} at "
                f"{self._revision}, such as {gaps[0][0]}. To fetch it, run: {remedy}"
            )
