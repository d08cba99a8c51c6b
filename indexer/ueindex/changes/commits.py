"""Changes that git knows both ends of: what is staged, and what a branch did."""

import os
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Final

from ueindex.changes.change import SETTINGS, Ask, Change, describes_project
from ueindex.changes.states import commit_state, project_folders, reverted, state_at
from ueindex.errors import QueryError
from ueindex.files import scratch_folder
from ueindex.git import STAGED, WORKING, Repository, Version
from ueindex.git.commits import merge_bases
from ueindex.git.history import edits, own_edits
from ueindex.project import Project
from ueindex.project.state import Action, State, is_package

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


class GitChange(Change):
    repository: Repository

    def __init__(
        self,
        disk: Project,
        repository: Repository,
        base: str,
        version: Version,
        folder: Path,
        *,
        as_checkout: bool = False,
    ) -> None:
        """The change goes from the revision `base` to `version`. Blobs go below `folder`.

        With `as_checkout`, a config or a source that git ignores does not count.
        """
        self._as_checkout = as_checkout
        self.repository, self._folder = repository, folder
        self._base, self._version = base, version
        folders = project_folders(disk)
        self._compare = cache(
            partial(
                repository.changes,
                ignored=False,
                also_in=folders,
                untracked_in=[".", *folders, *(mount.prefix for mount in disk.mounts)],
                follow_links=True,
            )
        )
        super().__init__(disk, self._dropped() | self._compare(base, version))

    def _dropped(self) -> dict[str, Action]:
        """Return the edits that the last merge undoes. They need not show as a difference."""
        repository, result = self.repository, self._version
        if not isinstance(result, str) and self._merging:
            parents = [repository.resolve("HEAD"), *self._merging]
        elif result is STAGED:
            return {}
        else:
            result = result if isinstance(result, str) else repository.resolve("HEAD")
            is_new = result != repository.resolve(self._base)
            parents = repository.git.text("rev-parse", f"{result}^@").split() if is_new else []
        if len(parents) < 2:
            return {}
        # By git's paths first, which needs no submodule to be here.
        paths = self._own_edits(result, parents, repository.changed_paths)
        if paths <= repository.changed_paths(self._base, self._version):
            return {}
        own = self._own_edits(result, parents, self._compare)
        changes = (self._compare(parent, result) for parent in parents)
        return {file: action for each in changes for file, action in each.items() if file in own}

    def _own_edits(
        self,
        result: Version,
        parents: Sequence[str],
        changed: Callable[[Version, Version], Collection[str]],
    ) -> set[str]:
        (bases,) = merge_bases(self.repository.git, [parents])
        return own_edits(result, parents, bases, changed)

    def after(self, ask: Ask | None = None) -> State:
        disk, repository, version = self.disk, self.repository, self._version
        if self._as_checkout and isinstance(version, str):
            return commit_state(disk, repository, version, self._folder, with_packages=bool(ask))
        if version is WORKING or ask is None:
            return state_at(disk, repository, version, self._folder, None if ask else ())
        state = (
            self._staged(ask)
            if version is STAGED
            else state_at(disk, repository, version, self._folder)
        )
        saved = (file for file, action in self.files.items() if action != "deleted")
        read = (f for f in saved if describes_project(f) or f.lower().endswith(SETTINGS))
        blobs = repository.converted(
            version, [f for f in read if f not in state.replaced], self._folder
        )
        state = state.with_files({f: blob for f, blob in blobs.items() if not is_package(f)})
        return state.with_packages({f: blob for f, blob in blobs.items() if is_package(f)})

    def _staged(self, ask: Ask) -> State:
        disk, repository = self.disk, self.repository
        paths = [repository.path_of(file) for file in self.files if is_package(file)]
        known = {"prefix": repository.prefix, "changed": paths}
        # The index walks every folder, so git need only walk those in doubt.
        with ThreadPoolExecutor(1) as pool:
            listing = pool.submit(repository.list_tracked, self._folder)
            # Git's answers are kept, and most are the same whatever the index says.
            pool.submit(state_at, disk, repository, STAGED, self._folder, (), with_packages=False)
            mismatches = ask(lambda s: s.rows(_MISMATCHES, known | {"list": str(listing.result())}))
        for link in repository.changed_links(STAGED, WORKING, project_folders(disk)):
            raise QueryError(
                f"{link}: It decides which packages the project has, and the change to this "
                "link is not staged. Stage that or undo it."
            )
        doubtful = [folder for folder, _ in mismatches if folder is not None]
        respelt = [path for _, path in mismatches if path is not None]
        state = state_at(disk, repository, STAGED, self._folder, doubtful)
        return state.with_packages(repository.write_twins(respelt, self._folder))

    def before(self, after: State) -> State:
        changed = self._compare(self._base, self._version)
        return reverted(after, self.repository, self._base, changed, self._folder)

    def authors(self) -> list[tuple[str, str | None]]:
        if isinstance(self._version, str):
            return list(self._committed([self._version]))
        heads = [self.repository.resolve("HEAD"), *self._merging]
        user = self.repository.user()
        own = self._own_edits(self._version, heads, self._compare)
        return [*((file, user) for file in sorted(own)), *self._committed(heads)]

    @cached_property
    def _merging(self) -> list[str]:
        """Until a merge stops, git names the commits being merged only in the environment."""
        if (file := self.repository.git.path("--git-path", "MERGE_HEAD")).is_file():
            return file.read_text().split()
        names = (re.fullmatch(r"GITHEAD_(\w{40,})", name) for name in os.environ)
        return [found[1] for found in names if found]

    def _committed(self, heads: Sequence[str]) -> Iterator[tuple[str, str | None]]:
        """Every author counts, or a later commit by an owner would hide an earlier one."""
        repository, base = self.repository, self.repository.resolve(self._base)
        if set(heads) == {base}:
            return
        files: dict[str, list[str]] = {}
        for file in self.files:
            files.setdefault(repository.tracked_as(file).lower(), []).append(file)
        for author, paths in edits(repository.git, [*heads, f"^{base}"]):
            yield from ((file, author) for path in paths for file in files.get(path.lower(), ()))


def uncommitted_authors(disk: Project, repository: Repository) -> list[tuple[str, str | None]]:
    """Tell who made each edit that HEAD lacks, the latest first. A merge brings other people's."""
    with scratch_folder() as folder:
        return GitChange(disk, repository, "HEAD", WORKING, folder).authors()
