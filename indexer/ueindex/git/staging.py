"""Git's index, listed once and kept as bytes: it may hold 100,000 files, and few of them matter."""

import os
import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import copy2
from typing import Final, NamedTuple

from ueindex.files import scratch_folder
from ueindex.git.process import Git, GitError

SUBMODULE: Final = "160000"
LINK: Final = "120000"
_UNUSUAL: Final = re.compile(rb"\0(?!H 100)([^\0]+)")
_AS_LINES: Final = bytes.maketrans(b"\0\r\n", b"\n??")  # macOS names a folder's icon "Icon\r"
_SKIPPED: Final = "Ss"
_UNWATCHED: Final = "Ssh"  # skip-worktree, assume-unchanged or both


class Entry(NamedTuple):
    mode: str
    name: str

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")


class Row(NamedTuple):
    tag: str
    mode: str
    name: str
    stage: str
    path: str

    @classmethod
    def parse(cls, line: bytes) -> "Row":
        facts, _, path = os.fsdecode(line).partition("\t")
        return cls._make((*facts.split(), path))

    def entry(self) -> Entry:
        if self.stage != "0":
            raise GitError(f"{self.path}: This file has a merge conflict. Resolve and stage it.")
        return Entry(self.mode, self.name)


class Staging:
    def __init__(self, git: Git) -> None:
        self._git = git
        with git.stream("ls-files", "-z", "-v", "--stage") as output:
            self._rows = b"\0" + output.read()
        unusual = list(map(Row.parse, _UNUSUAL.findall(self._rows)))
        self.submodules = [row.path for row in unusual if row.mode == SUBMODULE]
        self.links = [row.path for row in unusual if row.mode == LINK]
        self.absent: list[str] = []
        """What a sparse checkout leaves off the disk."""
        self._unwatched: list[str] = []
        for row in (row for row in unusual if row.tag in _UNWATCHED):
            is_absent = row.tag in _SKIPPED and not os.path.lexists(f"{git.top}/{row.path}")
            (self.absent if is_absent else self._unwatched).append(row.path)

    def rows(self) -> Iterator[Row]:
        return map(Row.parse, self._rows.split(b"\0")[1:-1])

    def find(self, path: str) -> Row | None:
        """Git sorts the rows by path."""
        offsets = range(1, len(self._rows))
        at = bisect_left(offsets, os.fsencode(path), key=lambda n: self._at(n).partition(b"\t")[2])
        row = Row.parse(self._at(offsets[at])) if at < len(offsets) else None
        return row if row and row.path == path else None

    def _at(self, offset: int) -> bytes:
        return self._rows[self._rows.rfind(b"\0", 0, offset) + 1 : self._rows.find(b"\0", offset)]

    def write(self, file: Path) -> None:
        """Write a line for each row, with some facts, a tab and the path."""
        file.write_bytes(memoryview(self._rows.translate(_AS_LINES))[1:])

    @contextmanager
    def watchful_git(self) -> Iterator[Git]:
        """Yield a git that looks at every file on disk, even those that it was told to overlook."""
        if not self._unwatched:
            yield self._git
            return
        paths = os.fsencode("".join(f"{path}\0" for path in self._unwatched))
        with scratch_folder() as folder:
            # With its time, by which git tells whether a file's own time can be trusted.
            index = copy2(self._git.path("--git-path", "index"), folder / "index")
            git = self._git.with_index(Path(index))
            for flag in ("--no-assume-unchanged", "--no-skip-worktree"):
                command = ["-c", "core.splitIndex=false", "update-index", flag, "-z", "--stdin"]
                git.text(*command, given=paths)
            yield git
