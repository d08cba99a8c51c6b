"""The paths that a comparison is limited to."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from glob import glob
from pathlib import Path
from typing import Final

from ueindex.errors import QueryError
from ueindex.project import Project

_SUFFIX: Final = re.compile(r"\.(uasset|umap)$")
_EXTERNAL: Final = re.compile(r"__external(?:actors|objects)__/(.*)/[^/]+/[^/]+/[^/]+$")


class PathFilter:
    """Each path is a file, a folder, a package or a pattern. A map covers its external actors."""

    def __init__(self, project: Project, paths: Sequence[str]) -> None:
        self._project = project
        self._places = {path: self._place(path.strip().replace("\\", "/")) for path in paths}
        self._patterns = {p: project.file_of(place).lower() for p, place in self._places.items()}

    def _place(self, path: str) -> Path:
        root = self._project.root
        for mount, inner in () if Path(path).exists() else self._project.mounts_of(path):
            return root / mount.prefix / inner
        is_from_here = Path(path).exists() or Path.cwd().resolve().is_relative_to(root)
        return Path(path).resolve() if is_from_here else root / path

    def has(self, file: str) -> bool:
        stem = _SUFFIX.sub("", file := file.lower())
        names = (file, stem, map_ := _EXTERNAL.sub(r"\1", stem), f"{map_}.umap")
        found = [
            path
            for path, pattern in self._patterns.items()
            if not pattern.strip("./")  # the project's folder, or one above it
            or any(
                n == pattern or n.startswith(f"{pattern}/") or fnmatchcase(n, pattern)
                for n in names
            )
        ]
        for path in found:
            self._places.pop(path, None)
        return bool(found) or not self._patterns

    def check(self) -> None:
        """A misspelt path must not read as one in which nothing changed."""
        for path, place in self._places.items():
            files = [f"{place}{suffix}" for suffix in ("", ".uasset", ".umap")]
            if not any(Path(file).exists() or glob(file) for file in files):
                raise QueryError(
                    f"{path}: There is no such file, folder or package. Check the path."
                )
