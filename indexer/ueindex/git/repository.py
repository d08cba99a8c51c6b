"""A project's repository, with files named as the index names them."""

import os
import posixpath
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Final

from ueindex.git.links import Links, relinked
from ueindex.git.process import GitError, NoRepository, discover, git_folder
from ueindex.git.tree import STAGED, WORKING, Tree, Version, within
from ueindex.project import Project
from ueindex.project.files import folded, spellings
from ueindex.project.state import Action, Lacking

EMPTY_SUBMODULE: Final = (
    "This submodule is not checked out, and its packages may decide the result. "
    "Run: git submodule update --init"
)


class Repository:
    def __init__(self, project: Project, tree: Tree) -> None:
        self._project, self._tree, self.git = project, tree, tree.git
        home = Path(os.path.relpath(project.root, self.git.top)).as_posix()
        self.prefix = "" if home == "." else f"{home}/"
        """What git's names have before those of the index."""
        self._above = project.file_of(self.git.top) + "/" if home.startswith("..") else ""
        self._listing, self._commit = cache(spellings), cache(self.resolve)

    @classmethod
    def of(cls, project: Project) -> "Repository":
        return cls(project, Tree(discover(project.root)))

    @classmethod
    def find(cls, project: Project) -> "Repository | None":
        """Return None only if there is no repository. Where git refuses one, that is an error."""
        if "GIT_DIR" not in os.environ and not git_folder(project.root):
            return None
        try:
            return cls.of(project)
        except NoRepository:
            return None

    @classmethod
    def for_absent_files(
        cls, project: Project, notice: Callable[[str], None]
    ) -> "Repository | None":
        """This is like `find`, but git need not answer for a clone that is plainly whole."""
        try:
            return cls.find(project)
        except GitError as error:
            home = git_folder(project.root)
            signs = ("info/sparse-checkout", "../.gitmodules")
            if not (home and home.is_dir()) or any((home / sign).exists() for sign in signs):
                raise
            notice(f"Went on without git, as no submodule or sparse checkout is here. {error}")
            return None

    def inside(self, module: str) -> "Repository":
        return Repository(self._project, self._tree.submodule(module))

    def submodule_of(self, file: str) -> str | None:
        """Git's name for the one that holds a file."""
        path = self.tracked_as(file)
        return path if path != self.real_path_of(file) else None

    def checked_out(self) -> list["Repository"]:
        """This one, and its submodules at any depth."""
        modules = filter(self._tree.is_checked_out, dict.fromkeys(self._tree.staging.submodules))
        return [self, *(each for module in modules for each in self.inside(module).checked_out())]

    @property
    def empty(self) -> str:
        """Return the name of the tree that has no files."""
        return self._tree.empty

    @property
    def is_partial(self) -> bool:
        return self._tree.is_partial

    def object_at(self, commit: str, path: str) -> str | None:
        """Return the name of a file's blob, or of a submodule's commit."""
        return self.git.answer("rev-parse", "--verify", "--quiet", f"{commit}:{path}")

    def write_objects(self, names: Collection[str], folder: Path) -> dict[str, Path | Lacking]:
        return self._tree.write_objects({name: name for name in names}, folder)

    def object_sizes(self, names: Collection[str]) -> dict[str, int]:
        """Return the sizes of those of these objects that the clone has."""
        given = "".join(f"{name}\n" for name in self._tree.present(names)).encode()
        lines = (
            self.git.text("cat-file", "--batch-check", given=given).splitlines() if given else ()
        )
        return {words[0]: int(words[2]) for words in map(str.split, lines) if words[2:]}

    def resolve(self, revision: str) -> str:
        """Return the commit's name. Before the first commit, HEAD is the empty tree."""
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
        """Return where two lines of history parted."""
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
        follow_links: bool = False,
    ) -> dict[str, Action]:
        """Return the files that differ, packages or not. A move is two changes.

        `old` is a revision, or `STAGED` if `new` is `WORKING`. Submodules, untracked files and,
        with `ignored`, ignored ones count within the mounted folders and those of `also_in`.
        A caller that knows which folders may hold untracked files names them in `untracked_in`.
        With `follow_links`, a file also counts under each name that a committed link gives it.
        """
        if old is WORKING or (old is STAGED and new is not WORKING):
            raise ValueError(f"Cannot go from {old} to {new}")
        folders = self._content(also_in)
        places = None if untracked_in is None else self._inside(untracked_in)
        searched = folders
        if follow_links:
            targets = self._links.targets
            searched = [*folders, *(targets[link] for link in targets if within(link, folders))]
            places = places and list(map(self._links.real, places))
        sides: dict[str, tuple[bool, bool]] = {}
        versions = self._resolved(old), self._resolved(new)
        found = list(self._tree.differences(*versions, searched, ignored, places))
        if follow_links:
            found += list(self._links.differences(*versions, found, folders))
        for path, existed, exists in found:
            before, after = sides.get(file := self.file_of(path), (False, False))
            sides[file] = before or existed, after or exists
        return {
            file: "modified" if existed and exists else "deleted" if existed else "added"
            for file, (existed, exists) in sorted(sides.items())
        }

    def changed_paths(self, old: Version, new: Version) -> set[str]:
        """Git's own names of the tracked files and submodules that differ."""
        versions = self._resolved(old), self._resolved(new)
        return {each.path for each in self._tree.raw_differences(*versions)}

    def changed_links(self, old: Version, new: Version, also_in: Collection[str]) -> list[str]:
        """Return the links that `changes` would follow."""
        found = relinked(
            self._tree, self._resolved(old), self._resolved(new), self._content(also_in)
        )
        return [self.file_of(each.path) for each in found]

    def aliases(self, file: str) -> list[str]:
        """Return the names that committed links give a file."""
        return [self.file_of(path) for path in self._links.aliases(self.path_of(file))]

    @cached_property
    def _links(self) -> Links:
        return Links(self._tree)

    def _content(self, also_in: Collection[str]) -> list[str]:
        project = self._project
        mounted = [mount.prefix for mount in project.mounts]
        real = (project.file_of(Path(os.path.realpath(project.root / f))) for f in mounted)
        return list(dict.fromkeys(self._inside([*mounted, *real, *also_in])))

    def _inside(self, folders: Collection[str]) -> list[str]:
        paths = (p if p.strip("./") or not self._above else "." for p in map(self.path_of, folders))
        return [path for path in paths if not path.startswith("../") and not os.path.isabs(path)]

    def list_tracked(self, folder: Path) -> Path:
        """Write a line for each file that git tracks: some facts, a tab and git's name for it.

        This also compares them with the disk, which `changes` then need not wait for.
        """
        self._tree.raw_differences(STAGED, WORKING)
        self._tree.staging.write(file := folder / "tracked.txt")
        return file

    def absent(self) -> list[str]:
        """Return the files that a sparse checkout leaves out."""
        paths = self._tree.staging.absent
        return [self.file_of(name) for path in paths for name in (path, *self._links.aliases(path))]

    def submodules(self) -> list[str]:
        return list(map(self.file_of, self._tree.staging.submodules))

    def require_submodules(self, also_in: Collection[str]) -> None:
        """Refuse if one that may hold content is not checked out."""
        folders = self._content(also_in)
        for module in self._tree.staging.submodules:
            if within(module, folders) and not self._tree.is_checked_out(module):
                raise GitError(f"{self.git.top / module}: {EMPTY_SUBMODULE}")

    def converted(
        self, version: Version, files: Collection[str], folder: Path
    ) -> dict[str, Path | Lacking]:
        """Say where to read those of these files whose bytes in git are not the bytes on disk.

        Git sees no difference if it converts a file as it stages it, though that may damage it.
        """
        paths = {self.real_path_of(file): file for file in files}
        found = self._tree.converted(self._resolved(version), paths, folder)
        return {paths[path]: content for path, content in found.items()}

    def user(self) -> str | None:
        """Return the author of the next commit, as git will name them once it is made."""
        git = self.git
        identity = git.answer("var", "GIT_AUTHOR_IDENT") or ""
        with suppress(LookupError):
            encoding = git.answer("config", "i18n.commitEncoding") or "utf-8"
            identity = os.fsencode(identity).decode(encoding, "replace")
        if "GIT_INDEX_FILE" not in os.environ:  # for a hook, git has settled who that is
            options = ["-1", "--encoding=UTF-8", "--format=%an <%ae>"]
            picked = git.answer("rev-list", *options, "CHERRY_PICK_HEAD", "--")
            identity = picked.partition("\n")[2] if picked else identity
        if not identity:
            return None
        contact = os.fsencode(identity.rpartition(">")[0] + ">\n")
        return git.text("check-mailmap", "--stdin", given=contact).partition("<")[0].strip() or None

    def write_blobs(
        self, version: Version, files: Collection[str], folder: Path
    ) -> dict[str, Path | Lacking | None]:
        """Return where to read each file as it is in that version, or None if it is not there.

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
        paths = {file: self.real_path_of(file) for file in files}
        written = self._tree.write(version, set(paths.values()), folder)
        lacking = {path.lower() for path in paths.values() if path not in written}
        if lacking and self.ignores_case:
            spelt = {p.lower(): p for p in self._tree.entries(version) if p.lower() in lacking}
            paths = {f: p if p in written else spelt.get(p.lower(), p) for f, p in paths.items()}
            written |= self._tree.write(version, list(spelt.values()), folder)
        return {file: written.get(path) for file, path in paths.items()}

    def write_twins(self, paths: Collection[str], folder: Path) -> dict[str, Path | Lacking | None]:
        """Return an overlay for those of git's paths that are staged in several letter cases.

        The disk may have one file for them all.
        """
        if not paths:
            return {}
        alike: dict[str, list[str]] = {path.lower(): [] for path in paths}
        for path in self._tree.entries(STAGED):
            alike.get(path.lower(), []).append(path)
        twins = [path for group in alike.values() if len(group) > 1 for path in group]
        written = self._tree.write(STAGED, twins, folder).items()
        on_disk = dict.fromkeys(map(self.file_of, twins))
        return on_disk | {self._from_root(path): file for path, file in written}

    def _resolved(self, version: Version) -> Version:
        return self._commit(version) if isinstance(version, str) else version

    @cached_property
    def ignores_case(self) -> bool:
        return self.git.answer("config", "--bool", "core.ignorecase") == "true"

    def path_of(self, file: str) -> str:
        """Git's name for a file of the index."""
        if self._above:
            return posixpath.relpath(f"/root/{file}", f"/root/{self._above}")
        return posixpath.normpath(posixpath.join(self.prefix, file))

    def real_path_of(self, file: str) -> str:
        """Return git's name for a file of the index, after following committed links."""
        return self._links.real(self.path_of(file))

    def tracked_as(self, file: str) -> str:
        """Return the path that commits here have for a file, which may be its submodule's."""
        path, modules = self.real_path_of(file), self._tree.staging.submodules
        return next((module for module in modules if path.startswith(f"{module}/")), path)

    def file_of(self, path: str) -> str:
        """Return the index's name for a file of git's."""
        if self.ignores_case:  # git keeps the spelling that it first saw; the index has the disk's
            folder = ""
            for part in path.split("/"):
                names = self._listing(os.path.join(self.git.top, folder))
                folder = posixpath.join(folder, names.get(part) or names.get(folded(part), part))
            path = folder
        return self._from_root(path)

    def _from_root(self, path: str) -> str:
        if self._above:
            return self._above + path
        return posixpath.relpath(f"/{path}", f"/{self.prefix}") if self.prefix else path
