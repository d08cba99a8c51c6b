"""The project as git has it, where the disk has something else or nothing."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Final

from ueindex.core import Replaced
from ueindex.git import STAGED, WORKING, Change, Repository
from ueindex.project import Project
from ueindex.project.discovery import PACKAGE_SUFFIXES
from ueindex.rules import descriptions
from ueindex.rules.changes import Changes
from ueindex.rules.mounts import content_folders, with_mounts_of

if TYPE_CHECKING:
    from ueindex.query.session import Session

_MISMATCHES: Final = """
    SELECT DISTINCT regexp_replace(file, '[^/]*$', '') AS folder, path FROM package_rows
    FULL JOIN read_csv($list, columns = {'facts': 'VARCHAR', 'path': 'VARCHAR'}, header = false,
                       auto_detect = false, delim = '\t', quote = '', ignore_errors = true)
    ON path = $prefix || file
    WHERE path IS NULL
       OR file IS NULL AND lower(path) IN (SELECT lower(unnest($changed::VARCHAR[])))"""
"""The folders with files that git may not track, and git's other spellings of changed files.

A line that is misread or dropped only adds a folder, and git then has the last word.
"""


class TrackedContents:
    def __init__(
        self, project: Project, repository: Repository, folder: Path, *, needs_all: bool
    ) -> None:
        """`needs_all` says that packages which are not checked out may decide the verdict."""
        self._project, self._repository, self._folder = project, repository, folder
        self._needs_all, self._content = needs_all, content_folders(project)

    def beyond_the_disk(self) -> tuple[Project, Replaced]:
        """The working tree, with what a sparse checkout leaves out."""
        return self._overlay(self._project, self._absent())

    def as_staged(
        self, session: "Session", changes: Changes, listing: Path
    ) -> tuple[Project, Replaced]:
        """Also adds to `changes` the names that links give its packages."""
        project, repository = self._project, self._repository
        for link in repository.changed_links(STAGED, WORKING, self._content):
            raise descriptions.unstaged_error(link, "the change to this link")
        aliases = [alias for file in changes.packages for alias in repository.aliases(file)]
        changes.packages |= {file: name for file in aliases if (name := project.package_of(file))}

        # The index has just walked every folder, so git need only walk those in doubt.
        paths = list(map(repository.path_of, changes.packages))
        known = {"list": str(listing), "prefix": repository.prefix, "changed": paths}
        mismatches = session.rows(_MISMATCHES, known)
        doubtful = [folder for folder, _ in mismatches if folder is not None]
        respelt = [path for _, path in mismatches if path is not None]
        unstaged = repository.changes(
            STAGED, WORKING, also_in=self._content, untracked_in=doubtful, follow_links=True
        )
        unstaged |= self._absent()
        project = descriptions.as_staged(project, repository, unstaged, self._folder)
        project, replaced = self._overlay(project, unstaged)
        # A plugin that is removed from git alone is still mounted on disk.
        gone = [f for f, name in changes.unmounted.items() if name == changes.packages[f].lower()]
        twins = repository.write_twins(respelt, self._folder)
        return project, {**replaced, **twins, **dict.fromkeys(filter(project.locate, gone))}

    def _absent(self) -> dict[str, Change]:
        """These are costly to take from git, so they stay missing unless all are needed."""
        if not self._needs_all:
            return {}
        self._repository.require_submodules(self._content)
        files = self._repository.absent(*PACKAGE_SUFFIXES, ".uplugin", ".ini")
        return dict.fromkeys(files, "deleted")

    def _overlay(self, project: Project, changed: Mapping[str, Change]) -> tuple[Project, Replaced]:
        project = with_mounts_of(project, [file for file in changed if changed[file] == "deleted"])
        packages = {f: change for f, change in changed.items() if project.locate(f)}
        return project, self._repository.overlay(STAGED, self._folder, packages)
