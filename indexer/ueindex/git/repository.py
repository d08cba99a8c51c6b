"""A project's repository, with files named as the index names them."""

import os
import posixpath
from collections.abc import Collection
from functools import cache, cached_property
from pathlib import Path
from typing import Literal

from ueindex.git.process import GitError, discover
from ueindex.git.tree import STAGED, WORKING, Tree, Version
from ueindex.project import Project

__all__ = ["STAGED", "WORKING", "Change", "Repository", "Version"]

Change = Literal["added", "modified", "deleted"]


class Repository:
    def __init__(self, project: Project, tree: Tree) -> None:
        self._project, self._tree, self.git = project, tree, tree.git
        home = Path(os.path.relpath(project.root, self.git.top)).as_posix()
        self.prefix = "" if home == "." else f"{home}/"
        """What git's names have before those of the index."""
        self._listing = cache(_listing)

    @classmethod
    def of(cls, project: Project) -> "Repository":
        return cls(project, Tree(discover(project.root)))

    def resolve(self, revision: str) -> str:
        """The commit's name. Before the first commit, HEAD is the empty tree."""
        if revision and not revision.startswith("-") and "\0" not in revision:
            # In two steps, since a suffix would become part of a search such as `:/text`.
            found = self.git.answer("rev-parse", "--verify", "--quiet", revision)
            commit = found and self.git.answer("rev-parse", "--verify", f"{found}^{{commit}}")
            if commit and commit.isalnum():
                return commit
            if revision == self._tree.empty or (revision == "HEAD" and not found):
                return self._tree.empty
        raise GitError(
            f"{self.git.top}: There is no revision '{revision}'. Check its spelling, and fetch it "
            "if this clone is shallow."
        )

    def merge_base(self, revision: str, other: str = "HEAD") -> str:
        """Where two lines of history parted."""
        one, two = self.resolve(revision), self.resolve(other)
        if base := one if one == two else self.git.answer("merge-base", one, two):
            return base
        raise GitError(
            f"{self.git.top}: {revision} and {other} share no history in this clone. "
            "If it is shallow, run: git fetch --unshallow"
        )

    def changes(
        self,
        old: Version,
        new: Version,
        *,
        ignored: bool = True,
        also_in: Collection[str] = (),
        untracked_in: Collection[str] | None = None,
    ) -> dict[str, Change]:
        """The files that differ, packages or not. A move is two changes.

        `old` is a revision, or `STAGED` if `new` is `WORKING`. Submodules, untracked files and,
        with `ignored`, ignored ones count within the mounted folders and those of `also_in`.
        A caller that knows which folders may hold untracked files names them in `untracked_in`.
        """
        if old is WORKING or (old is STAGED and new is not WORKING):
            raise ValueError(f"Cannot go from {old} to {new}")
        folders = self._inside([*(mount.prefix for mount in self._project.mounts), *also_in])
        places = None if untracked_in is None else self._tree.covering(self._inside(untracked_in))
        sides: dict[str, tuple[bool, bool]] = {}
        versions = self._resolved(old), self._resolved(new)
        found = self._tree.differences(*versions, folders, ignored, places)
        for path, existed, exists in found:
            before, after = sides.get(file := self.file_of(path), (False, False))
            sides[file] = before or existed, after or exists
        return {
            file: "modified" if existed and exists else "deleted" if existed else "added"
            for file, (existed, exists) in sorted(sides.items())
        }

    def _inside(self, folders: Collection[str]) -> list[str]:
        paths = map(self.path_of, folders)
        return [path for path in paths if not path.startswith("../") and not os.path.isabs(path)]

    def list_tracked(self, folder: Path) -> Path:
        """Write a file with git's name for each file that it tracks, one to a line.

        This also compares them with the disk, which `overlay` then need not wait for.
        """
        self._tree.raw_differences(STAGED, WORKING)
        file = folder / "tracked.txt"
        with self.git.stream("-c", "core.quotepath=false", "ls-files") as output:
            file.write_bytes(output.read())
        return file

    def has_unstaged_changes(self, file: Path) -> bool:
        path = Path(os.path.abspath(file))
        if not path.is_relative_to(self.git.top):
            return False
        fold = str.lower if self.ignores_case else str
        changed = self._tree.raw_differences(STAGED, WORKING)[1::2]
        return fold(path.relative_to(self.git.top).as_posix()) in map(fold, changed)

    def files(self, version: Version) -> list[str]:
        """The files of a revision or the staging area, without those inside submodules."""
        return [self.file_of(path) for path in self._tree.entries(self._resolved(version))]

    def write_blobs(
        self, version: Version, files: Collection[str], folder: Path
    ) -> dict[str, Path | None]:
        """Where to read each file as it is in that version, or None if it is not there.

        Blobs are written below `folder`. Never write to a path: it may be in the working tree or
        the LFS store. A pointer whose object is not in the store stays a pointer.
        """
        if version is WORKING:
            on_disk = {file: self._project.root / file for file in files}
            return {
                file: self._tree.content_of(path) if os.path.lexists(path) else None
                for file, path in on_disk.items()
            }
        if not files:
            return {}
        version = self._resolved(version)
        paths = {file: self.path_of(file) for file in files}
        if self.ignores_case:
            spelt = {path.lower(): path for path in self._tree.entries(version)}
            paths = {file: spelt.get(path.lower(), path) for file, path in paths.items()}
        written = self._tree.write(version, set(paths.values()), folder)
        return {file: written.get(path) for file, path in paths.items()}

    def overlay(
        self, version: Version, folder: Path, untracked_in: Collection[str] | None = None
    ) -> dict[str, Path | None]:
        """What to replace in the working tree's packages to get those of a version."""
        changed = self.changes(version, WORKING, untracked_in=untracked_in)
        packages = [file for file in changed if self._project.locate(file)]
        former = [file for file in packages if changed[file] != "added"]
        return dict.fromkeys(packages) | self.write_blobs(version, former, folder)

    def _resolved(self, version: Version) -> Version:
        return self.resolve(version) if isinstance(version, str) else version

    @cached_property
    def ignores_case(self) -> bool:
        return self.git.answer("config", "--bool", "core.ignorecase") == "true"

    def path_of(self, file: str) -> str:
        """Git's name for a file of the index."""
        return posixpath.normpath(posixpath.join(self.prefix, file))

    def file_of(self, path: str) -> str:
        """The index's name for a file of git's."""
        if self.ignores_case:  # git keeps the spelling that it first saw; the index has the disk's
            folder = ""
            for part in path.split("/"):
                names = self._listing(os.path.join(self.git.top, folder))
                folder = posixpath.join(folder, names.get(part) or names.get(part.lower(), part))
            path = folder
        return posixpath.relpath(f"/{path}", f"/{self.prefix}") if self.prefix else path


def _listing(folder: str) -> dict[str, str]:
    try:
        names = os.listdir(folder)
    except OSError:
        return {}
    return {name.lower(): name for name in names} | {name: name for name in names}
