"""Changes that git knows both ends of: what is staged, and what a branch did."""

import os
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Final

from ueindex.changes.change import Ask, Change
from ueindex.changes.states import project_folders, state_at, undone
from ueindex.errors import QueryError
from ueindex.git import STAGED, WORKING, Repository, Version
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
        self, disk: Project, repository: Repository, base: str, version: Version, folder: Path
    ) -> None:
        """From the revision `base` to `version`. Blobs go below `folder`."""
        self.repository, self._folder = repository, folder
        self._base, self._version = base, version
        folders = project_folders(disk)
        files = repository.changes(
            base,
            version,
            ignored=False,
            also_in=folders,
            untracked_in=[".", *folders, *(mount.prefix for mount in disk.mounts)],
            follow_links=True,
        )
        super().__init__(disk, files)

    def after(self, ask: Ask | None = None) -> State:
        disk, repository, version = self.disk, self.repository, self._version
        if version is not STAGED or ask is None:
            return state_at(disk, repository, version, self._folder, None if ask else ())
        paths = [repository.path_of(file) for file in self.files if is_package(file)]
        known = {"prefix": repository.prefix, "changed": paths}
        # The index walks every folder, so git need only walk those in doubt.
        with ThreadPoolExecutor(1) as pool:
            listing = pool.submit(repository.list_tracked, self._folder)
            mismatches = ask(lambda s: s.rows(_MISMATCHES, known | {"list": str(listing.result())}))
        for link in repository.changed_links(STAGED, WORKING, project_folders(disk)):
            raise QueryError(
                f"{link}: It decides which packages the project has, and the change to this "
                "link is not staged. Stage that or undo it."
            )
        doubtful = [folder for folder, _ in mismatches if folder is not None]
        respelt = [path for _, path in mismatches if path is not None]
        state = state_at(disk, repository, STAGED, self._folder, doubtful)
        state = state.with_packages(repository.write_twins(respelt, self._folder))
        # Git sees no difference between such a file and its blob, though the blob is damaged.
        saved = [f for f, action in self.files.items() if action != "deleted" and disk.locate(f)]
        converted: dict[str, Action] = dict.fromkeys(repository.treated_as_text(saved), "modified")
        return undone(state, repository, STAGED, converted, self._folder)

    def before(self, after: State) -> State:
        return undone(after, self.repository, self._base, self.files, self._folder)

    def authors(self) -> list[tuple[str, str | None]]:
        repository, user = self.repository, self.repository.user()
        if self._version is STAGED:
            # What a merge takes over as it is was not changed by whoever merges.
            heads = list(self._merged())
            own = set(self.files).intersection(*(repository.changes(h, STAGED) for h in heads))
            merged = [pair for head in heads for pair in self._committed("HEAD", head)]
            return [*((file, user) for file in own), *(p for p in merged if p[0] not in own)]
        if isinstance(self._version, str):
            return list(self._committed(self._base, self._version))
        edited = repository.changes("HEAD", WORKING, ignored=False)
        return [*((file, user) for file in edited), *self._committed(self._base, "HEAD")]

    def _merged(self) -> Iterator[str]:
        """The commits being merged. Until a merge stops, git names them only in the environment."""
        if head := self.repository.git.answer("rev-parse", "--verify", "--quiet", "MERGE_HEAD"):
            yield head
        else:
            names = (re.fullmatch(r"GITHEAD_(\w{40,})", name) for name in os.environ)
            yield from (found[1] for found in names if found)

    def _committed(self, base: str, head: str) -> Iterator[tuple[str, str]]:
        """Every author counts, or a later commit by an owner would hide an earlier one."""
        repository, author = self.repository, ""
        base, head = repository.resolve(base), repository.resolve(head)
        options = ["-z", "--name-only", "--no-renames", "--no-show-signature", "-c"]
        command = ["log", *options, "--format=/%aN", f"{base}..{head}"]
        for field in repository.git.fields(*command) if base != head else ():
            if (text := field.lstrip("\n")).startswith("/"):
                author = text[1:]
            elif text and (file := repository.file_of(text)) in self.files:
                yield file, author
