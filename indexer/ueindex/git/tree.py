"""One working tree and its submodules. Paths are git's own: relative to the top of the tree."""

import os
from collections.abc import Collection, Iterator, Sequence
from enum import Enum
from functools import cached_property
from pathlib import Path, PurePosixPath
from tempfile import mkdtemp
from threading import Lock
from typing import IO, Final, NamedTuple

from ueindex.git import lfs
from ueindex.git.process import Git, GitError

_SUBMODULE: Final = "160000"
_NO_FILE: Final = "000000"
_CHUNK: Final = 1 << 20
_MOST_PATHSPECS: Final = 60  # they must fit a command line on Windows


class Uncommitted(Enum):
    STAGED = "the staging area"
    WORKING = "the working tree"


STAGED: Final = Uncommitted.STAGED
WORKING: Final = Uncommitted.WORKING
Version = str | Uncommitted


class Difference(NamedTuple):
    path: str
    existed: bool
    exists: bool


class Entry(NamedTuple):
    mode: str
    name: str
    """Of the object."""


class Tree:
    """Its revisions are object names, which `Repository` has resolved."""

    def __init__(self, git: Git) -> None:
        self.git = git
        self._differences: dict[tuple[Version, Version], list[str]] = {}
        self._turn = Lock()
        self._entries: dict[Version, dict[str, Entry]] = {}

    @cached_property
    def empty(self) -> str:
        return self.git.text("hash-object", "-t", "tree", "--stdin")

    def differences(
        self,
        old: Version,
        new: Version,
        folders: Sequence[str],
        ignored: bool,
        untracked_in: Sequence[str] | None = None,
    ) -> Iterator[Difference]:
        """Submodules are entered in `folders` only. Those are also the default `untracked_in`."""
        fields = self.raw_differences(old, new)
        for facts, path in zip(fields[::2], fields[1::2], strict=True):
            old_mode, new_mode, old_name, new_name, status = facts.lstrip(":").split()[-5:]
            if _SUBMODULE not in (old_mode, new_mode):
                conflict = status == "U"
                yield Difference(
                    path, conflict or old_mode != _NO_FILE, conflict or new_mode != _NO_FILE
                )
            elif inner := _within(path, folders):
                module = self._submodule(path)
                before = old_name if old_mode == _SUBMODULE else module.empty
                after = new_name if new_mode == _SUBMODULE else module.empty
                now = WORKING if new is WORKING and new_mode == _SUBMODULE else after
                for found in module.differences(before, now, inner, ignored):
                    yield found._replace(path=f"{path}/{found.path}")
        if new is WORKING and (places := folders if untracked_in is None else untracked_in):
            yield from (Difference(path, False, True) for path in self._untracked(places, ignored))

    def raw_differences(self, old: Version, new: Version) -> list[str]:
        """The facts and the path of each, in turn. Git is asked once, by whichever thread."""
        sides = [side for side in (old, new) if isinstance(side, str)]
        options = ["--raw", "-z", "--no-abbrev", "--no-renames", "--ignore-submodules=none"]
        cached = ["--cached"] if new is STAGED else []
        with self._turn:
            if (old, new) not in self._differences:
                fields = self.git.fields("diff", *options, "--no-ext-diff", *cached, *sides, "--")
                self._differences[old, new] = fields
        return self._differences[old, new]

    def covering(self, folders: Collection[str]) -> list[str]:
        """A few folders that hold these, none of them inside a link or another repository."""
        places = set(map(PurePosixPath, folders))
        while len(places) > _MOST_PATHSPECS:
            depth = max(len(place.parts) for place in places)
            places = {PurePosixPath(*place.parts[: depth - 1]) for place in places}
        for above in {parent for place in places for parent in place.parents[:-1]}:
            path = self.git.top / above
            if path.resolve() != path or os.path.lexists(path / ".git"):
                places = {above if place.is_relative_to(above) else place for place in places}
        return sorted(map(str, places))

    def _untracked(self, folders: Sequence[str], ignored: bool) -> Iterator[str]:
        options = [] if ignored else ["--exclude-standard"]
        for path in self.git.fields("ls-files", "-z", "--others", *options, "--", *folders):
            if path.endswith("/"):  # a repository of its own, which git does not enter
                files = (file for file in (self.git.top / path).rglob("*") if file.is_file())
                yield from (file.relative_to(self.git.top).as_posix() for file in files)
            else:
                yield path

    def _submodule(self, path: str) -> "Tree":
        if (self.git.top / path / ".git").exists():
            return Tree(Git(self.git.top / path))
        kept = self.git.path("--git-path", f"modules/{path}")  # outlives `git rm`
        if kept.is_dir():
            return Tree(Git(kept, {"GIT_DIR": str(kept), "GIT_WORK_TREE": str(kept)}))
        raise GitError(
            f"{self.git.top / path}: This submodule is not checked out, so its changes cannot be "
            "read. Run: git submodule update --init"
        )

    def entries(self, version: Version) -> dict[str, Entry]:
        """The files and submodules of a revision or the staging area."""
        if version not in self._entries:
            if isinstance(version, str):
                lines, name_at = self.git.fields("ls-tree", "-r", "-z", version), 2
            else:
                lines, name_at = self.git.fields("ls-files", "--stage", "-z"), 1
            found = self._entries[version] = {}
            for line in lines:
                facts, _, path = line.partition("\t")
                words = facts.split()
                if name_at == 1 and words[2] != "0":
                    del self._entries[version]
                    raise GitError(f"{path}: This file has a merge conflict. Resolve and stage it.")
                found[path] = Entry(words[0], words[name_at])
        return self._entries[version]

    def write(self, version: Version, paths: Collection[str], folder: Path) -> dict[str, Path]:
        """Where the content of each path is, for those that exist in that version."""
        entries, written = self.entries(version), dict[str, Path]()
        for module, entry in entries.items():
            if entry.mode == _SUBMODULE:
                prefix = f"{module}/"
                if inner := [p.removeprefix(prefix) for p in paths if p.startswith(prefix)]:
                    found = self._submodule(module).write(entry.name, inner, folder)
                    written |= {prefix + path: file for path, file in found.items()}
        own = [path for path in paths if path in entries and entries[path].mode != _SUBMODULE]
        if own:
            written |= self._write_blobs({path: entries[path].name for path in own}, folder)
        return written

    def _write_blobs(self, names: dict[str, str], parent: Path) -> dict[str, Path]:
        folder, written = Path(mkdtemp(dir=parent)), dict[str, Path]()
        given = "".join(f"{name}\n" for name in names.values()).encode()
        with self.git.stream("cat-file", "--batch", given=given) as output:
            for number, path in enumerate(names):
                header = output.readline().split()
                # Numbered, since a name in git need not be one that this file system allows.
                file = folder / f"{number}{os.path.splitext(path)[1][:8]}"
                if header[1:2] != [b"blob"] or not _copy(output, int(header[2]), file):
                    raise GitError(
                        f"{path}: This clone lacks the content of that version, and ueindex never "
                        f"fetches. Fetch it with: git cat-file -s {names[path]}"
                    )
                written[path] = self.content_of(file)
        return written

    def content_of(self, file: Path) -> Path:
        """The LFS object that a file points to, if it does and that is here; else the file."""
        try:
            pointer = lfs.read_pointer(file)
        except OSError:
            return file  # whoever reads it will say what is wrong
        return (pointer and lfs.find_object(pointer, self._lfs_folders)) or file

    @cached_property
    def _lfs_folders(self) -> list[Path]:
        return lfs.object_folders(self.git)


def _copy(output: IO[bytes], size: int, file: Path) -> bool:
    with file.open("wb") as copy:
        while size and (chunk := output.read(min(size, _CHUNK))):
            size -= copy.write(chunk)
    return output.read(1) == b"\n"


def _within(module: str, folders: Sequence[str]) -> list[str]:
    """The parts of `folders` that are in a submodule, as it names them."""
    if any(folder == "." or f"{module}/".startswith(f"{folder}/") for folder in folders):
        return ["."]
    return [f.removeprefix(f"{module}/") for f in folders if f.startswith(f"{module}/")]
