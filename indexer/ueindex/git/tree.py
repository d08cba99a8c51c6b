"""One working tree and its submodules. Paths are git's own: relative to the top of the tree."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from enum import Enum
from functools import cached_property
from pathlib import Path, PurePosixPath
from shutil import copyfileobj
from tempfile import mkdtemp
from threading import RLock
from typing import IO, Final, NamedTuple

from ueindex.git import lfs
from ueindex.git.process import Git, GitError
from ueindex.git.staging import SUBMODULE, Entry, Staging
from ueindex.project.state import Lacking

_NO_FILE: Final = "000000"
_CHUNK: Final = 1 << 20
_ESCAPES: Final = str.maketrans({'"': '\\"', "\\": "\\\\", "\n": "\\n"})
_MOST_PATHSPECS: Final = 60  # they must fit a command line on Windows


class Uncommitted(Enum):
    STAGED = "the staging area"
    WORKING = "the working tree"


STAGED: Final = Uncommitted.STAGED
WORKING: Final = Uncommitted.WORKING
Version = str | Uncommitted
Blobs = dict[str, Path | Lacking]


class Difference(NamedTuple):
    path: str
    existed: bool
    exists: bool


class RawDifference(NamedTuple):
    old: Entry
    new: Entry
    is_conflict: bool
    path: str


class Tree:
    """Its revisions are object names, which `Repository` has resolved."""

    def __init__(self, git: Git) -> None:
        self.git = git
        self._differences: dict[tuple[Version, Version], list[RawDifference]] = {}
        self._untracked: dict[tuple[str, ...], list[str]] = {}
        self._lock = RLock()
        self._entries: dict[Version, dict[str, Entry]] = {}
        self._submodules: dict[str, Tree] = {}
        self._staging: Staging | None = None

    @property
    def staging(self) -> Staging:
        with self._lock:
            self._staging = self._staging or Staging(self.git)
        return self._staging

    @cached_property
    def empty(self) -> str:
        return self.git.text("hash-object", "-t", "tree", "--stdin")

    @cached_property
    def is_partial(self) -> bool:
        """Tell whether this clone may lack objects that its commits name."""
        keys = r"^(remote\..*\.promisor|extensions\.partialclone)$"
        return bool(self.git.answer("config", "--get-regexp", keys))

    def present(self, names: Collection[str]) -> set[str]:
        """Return those of these blobs that the clone has. Asked in this way, git does not fetch."""
        if not (names and self.is_partial):
            return set(names)
        options = ["--objects", "--no-walk", "--ignore-missing", "--missing=allow-any", "--stdin"]
        given = "".join(f"{name}\n" for name in names).encode()
        return set(self.git.text("rev-list", *options, given=given).split())

    def differences(
        self,
        old: Version,
        new: Version,
        folders: Sequence[str],
        ignored: bool,
        untracked_in: Sequence[str] | None = None,
    ) -> Iterator[Difference]:
        """Submodules are entered in `folders` only. Those are also the default `untracked_in`."""
        places = folders if untracked_in is None else untracked_in
        modules: dict[str, tuple[str | None, Version | None]] = {}
        if new is WORKING:  # git calls one clean that holds ignored or overlooked files
            for path in self.staging.submodules:
                if within(path, places) and self.is_checked_out(path):
                    modules[path] = "HEAD", WORKING
        for before, after, conflict, path in self.raw_differences(old, new):
            if SUBMODULE in (before.mode, after.mode):
                now = WORKING if new is WORKING else after.name
                modules[path] = (
                    before.name if before.mode == SUBMODULE else None,
                    now if after.mode == SUBMODULE else None,
                )
            else:
                yield Difference(
                    path, conflict or before.mode != _NO_FILE, conflict or after.mode != _NO_FILE
                )
        for path, (first, last) in modules.items():
            if inner := within(path, folders):
                module = self.submodule(path)
                versions = first or module.empty, last or module.empty
                for found in module.differences(*versions, inner, ignored, within(path, places)):
                    yield found._replace(path=f"{path}/{found.path}")
        if new is WORKING:
            untracked = self.untracked(self._covering(places), ignored)
            yield from (Difference(path, False, True) for path in untracked)

    def raw_differences(self, old: Version, new: Version) -> list[RawDifference]:
        """Git is asked once, by whichever thread."""
        sides = [side for side in (old, new) if isinstance(side, str)]
        options = ["--raw", "-z", "--no-abbrev", "--no-renames", "--ignore-submodules=none"]
        options += ["--no-ext-diff", "--cached"] if new is STAGED else ["--no-ext-diff"]
        with self._lock:
            if (old, new) not in self._differences:
                with (
                    self.staging.watchful_git() if new is WORKING else nullcontext(self.git) as git
                ):
                    try:
                        fields = git.fields("diff", *options, *sides, "--")
                    except GitError:
                        if new is not WORKING or not sides or not self.is_partial:
                            raise
                        # Git reads a blob to see whether a file was only touched.
                        fields = git.fields("diff-index", *options, *sides, "--")
                self._differences[old, new] = list(
                    map(parsed_difference, fields[::2], fields[1::2])
                )
        return self._differences[old, new]

    def _covering(self, folders: Collection[str]) -> list[str]:
        """Return a few folders that hold these, none inside a link or another repository."""
        places = set(map(PurePosixPath, folders))
        while len(places) > _MOST_PATHSPECS:
            depth = max(len(place.parts) for place in places)
            places = {PurePosixPath(*place.parts[: depth - 1]) for place in places}
        for above in {parent for place in places for parent in place.parents[:-1]}:
            path = self.git.top / above
            if path.resolve() != path or os.path.lexists(path / ".git"):
                places = {above if place.is_relative_to(above) else place for place in places}
        return sorted(map(str, places))

    def untracked(self, folders: Sequence[str], ignored: bool) -> Iterator[str]:
        if not folders:
            return
        options = [] if ignored else ["--exclude-standard"]
        if (command := (*options, "--", *folders)) not in self._untracked:
            self._untracked[command] = self.git.fields("ls-files", "-z", "--others", *command)
        for path in self._untracked[command]:
            if path.endswith("/"):  # a repository of its own, which git does not enter
                files = (file for file in (self.git.top / path).rglob("*") if file.is_file())
                yield from (file.relative_to(self.git.top).as_posix() for file in files)
            else:
                yield path

    def _modules_of(self, paths: Collection[str]) -> list[str]:
        modules = self.staging.submodules
        return [module for module in modules if any(p.startswith(f"{module}/") for p in paths)]

    def is_checked_out(self, module: str) -> bool:
        return (self.git.top / module / ".git").exists()

    def submodule(self, path: str) -> "Tree":
        if path not in self._submodules:
            self._submodules[path] = self._open_submodule(path)
        return self._submodules[path]

    def _open_submodule(self, path: str) -> "Tree":
        if self.is_checked_out(path):
            return Tree(Git(self.git.top / path))
        kept = self.git.path("--git-path", f"modules/{path}")  # outlives `git rm`
        if kept.is_dir():
            return Tree(Git(kept, {"GIT_DIR": str(kept), "GIT_WORK_TREE": str(kept)}))
        raise GitError(
            f"{self.git.top / path}: This submodule is not checked out, so its changes cannot be "
            "read. Run: git submodule update --init"
        )

    def entries(self, version: Version) -> dict[str, Entry]:
        """Return the files and submodules of a revision or the staging area."""
        if version not in self._entries:
            if isinstance(version, str):
                found = self._listed(version, ())
            else:
                found = {row.path: row.entry() for row in self.staging.rows()}
            self._entries[version] = found
        return self._entries[version]

    def _listed(self, revision: str, paths: Collection[str]) -> dict[str, Entry]:
        fields = self.git.fields("ls-tree", "-rz", revision, "--", *paths)
        lines = (field.split("\t", 1) for field in fields)
        return {path: Entry._make(facts.split()[::2]) for facts, path in lines}

    def _entries_for(self, version: Version, paths: Collection[str]) -> dict[str, Entry]:
        """Return at least the entries of these paths, and of the submodules that hold them."""
        if isinstance(version, str):
            few = self._listed(version, paths) if len(paths) <= _MOST_PATHSPECS else {}
            return few if len(few) == len(paths) else self.entries(version)
        rows = map(self.staging.find, [*paths, *self._modules_of(paths)])
        return {row.path: row.entry() for row in rows if row}

    def write(self, version: Version, paths: Collection[str], folder: Path) -> Blobs:
        """Return where the content of each path is, for those that exist in that version."""
        entries, written = self._entries_for(version, paths), Blobs()
        for module, entry in entries.items():
            if entry.mode == SUBMODULE:
                prefix = f"{module}/"
                if inner := [p.removeprefix(prefix) for p in paths if p.startswith(prefix)]:
                    found = self.submodule(module).write(entry.name, inner, folder)
                    written |= {prefix + path: file for path, file in found.items()}
        own = [path for path in paths if path in entries and entries[path].mode != SUBMODULE]
        if own:
            written |= self.write_objects({path: entries[path].name for path in own}, folder)
        return written

    def write_objects(self, names: Mapping[str, str], parent: Path) -> Blobs:
        """Write each blob to a file, and return where its content is."""
        folder, present = Path(mkdtemp(dir=parent)), self.present(set(names.values()))
        written: Blobs = {
            path: _lacking(name) for path, name in names.items() if name not in present
        }
        while pending := [path for path in names if path not in written]:
            given = "".join(f"{names[path]}\n" for path in pending).encode()
            # Where a partial clone lacks a blob, some versions of git say so and others give up.
            with suppress(GitError), self.git.stream("cat-file", "--batch", given=given) as output:
                for path in pending:
                    header = output.readline().split()
                    # Numbered, since a name in git need not be one that this file system allows.
                    file = folder / f"{len(written)}{os.path.splitext(path)[1][:8]}"
                    if header[1:2] == [b"blob"] and _copy(output, int(header[2]), file):
                        written[path] = self.content_of(file)
                        continue
                    written[path] = _lacking(names[path])
                    if header[1:2] != [b"missing"]:
                        break
            if pending[0] not in written:
                raise GitError(f"{self.git.top}: Cannot run git cat-file. Put git on the PATH.")
        return written

    def converted(self, version: Version, paths: Collection[str], folder: Path) -> Blobs:
        """Say where the content is of the files on disk whose blob in this version is another."""
        files = {path: self.git.top / path for path in paths}
        paths = [path for path, file in files.items() if file.is_file() and not file.is_symlink()]
        if not paths:
            return {}
        known = {path: entry.name for path, entry in self._entries_for(version, paths).items()}
        # The command takes a name in quotes, which may hold any character.
        lines = os.fsencode("".join(f'"{path.translate(_ESCAPES)}"\n' for path in paths))
        names = self.git.text("hash-object", "--no-filters", "--stdin-paths", given=lines).split()
        others = [path for path, name in zip(paths, names, strict=True) if known.get(path) != name]
        found = {
            path: blob
            for path, blob in self.write(version, others, folder).items()
            if not (isinstance(blob, Path) and lfs.is_same(blob, files[path]))
        }
        for path in self._filtered([path for path in found if path in known]):
            if isinstance(blob := found[path], Path) and blob.is_relative_to(folder):
                command = ["cat-file", "--filters", f"--path={path}", known[path]]
                with self.git.stream(*command) as output, blob.open("wb") as restored:
                    copyfileobj(output, restored)
        return found

    def _filtered(self, paths: Sequence[str]) -> list[str]:
        """Return the paths on which a checkout runs a filter, but for LFS's, which would fetch."""
        if not paths:
            return []
        given = os.fsencode("".join(f"{path}\0" for path in paths))
        names = self.git.fields("check-attr", "-z", "--stdin", "filter", given=given)[2::3]
        keys = self.git.answer("config", "--get-regexp", r"^filter\..*\.(smudge|process)$") or ""
        pairs = zip(paths, names, strict=True)
        return [path for path, name in pairs if name != "lfs" and f"filter.{name}." in keys]

    def content_of(self, file: Path) -> Path:
        """Return the LFS object that a file points to, if that is here, or else the file."""
        try:
            pointer = lfs.read_pointer(file)
        except OSError:
            return file  # whoever reads it will say what is wrong
        return (pointer and lfs.find_object(pointer, self._lfs_folders)) or file

    @cached_property
    def _lfs_folders(self) -> list[Path]:
        return lfs.object_folders(self.git)


def _lacking(name: str) -> Lacking:
    return Lacking(
        "This clone lacks the content of that version, and ueindex never fetches. "
        f"Fetch it with: git cat-file -s {name}"
    )


def parsed_difference(facts: str, path: str) -> RawDifference:
    old_mode, new_mode, old_name, new_name, status = facts.lstrip(":").split()[-5:]
    return RawDifference(Entry(old_mode, old_name), Entry(new_mode, new_name), status == "U", path)


def _copy(output: IO[bytes], size: int, file: Path) -> bool:
    with file.open("wb") as copy:
        while size and (chunk := output.read(min(size, _CHUNK))):
            size -= copy.write(chunk)
    return output.read(1) == b"\n"


def within(module: str, folders: Sequence[str]) -> list[str]:
    """Return the parts of `folders` that are in a submodule or behind a link, named from there."""
    if any(folder == "." or f"{module}/".startswith(f"{folder}/") for folder in folders):
        return ["."]
    return [f.removeprefix(f"{module}/") for f in folders if f.startswith(f"{module}/")]
