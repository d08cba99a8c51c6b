"""A project as it is somewhere other than on disk: in a commit, or before a change."""

from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Literal, NamedTuple

from ueindex.project.discovery import PACKAGE_SUFFIXES, Project, load_project
from ueindex.project.files import DISK, Content, Overlay

Action = Literal["added", "modified", "deleted"]
"""What became of a file between two states."""


class Lacking(NamedTuple):
    """Stands for the content of a file that exists and cannot be had."""

    problem: str

    def read(self) -> bytes:
        raise OSError(0, self.problem.rstrip("."))


Contents = Mapping[str, Path | Lacking | None]
"""This says, by the index's name for a file, where its bytes are. None means that it is absent."""


class State(NamedTuple):
    project: Project
    replaced: Contents = MappingProxyType({})
    """The package files that are not as on disk."""

    def with_files(self, contents: Mapping[str, Content | Lacking | None]) -> "State":
        """The project is found anew. Of a package, only whether it exists counts here."""
        if not contents:
            return self
        root = self.project.root
        files = {root / f: c.read if isinstance(c, Lacking) else c for f, c in contents.items()}
        project = load_project(root, Overlay(files, self.project.files))
        return self._replace(project=project._replace(commit=self.project.commit))

    def with_packages(self, contents: Contents) -> "State":
        return self._replace(replaced={**self.replaced, **contents})

    def source_of(self, file: str) -> Path | Lacking:
        """Return where the bytes are of a package file that exists."""
        return self.replaced.get(file) or self.project.root / file

    def differences_from(self, disk: Project) -> Contents:
        """Return the package files whose rows in an index of the disk do not hold here."""
        found = DISK.walk(remounted_folders(self.project, disk), PACKAGE_SUFFIXES, strict=False)
        return {disk.file_of(path): path for path in found} | dict(self.replaced)


def remounted_folders(one: Project, other: Project) -> list[Path]:
    """Return the folders that two states of a project do not mount alike."""
    ours, theirs = ({(m.name, m.prefix) for m in each.mounts} for each in (one, other))
    return [one.root / prefix for _, prefix in ours ^ theirs]


def is_package(file: str) -> bool:
    return file.lower().endswith(PACKAGE_SUFFIXES)
