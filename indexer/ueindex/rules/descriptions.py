"""The staged state of the files that describe a project: its descriptors and its `.ini` files."""

import posixpath
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Final

from ueindex.errors import QueryError
from ueindex.git import STAGED, Change, Repository
from ueindex.project import Project
from ueindex.project.discovery import read_descriptor
from ueindex.references.ini import ini_files
from ueindex.rules.mounts import is_plugin, packages_on_disk

_PLUGIN_FOLDERS: Final = "AdditionalPluginDirectories"


def as_staged(
    project: Project, repository: Repository, unstaged: Mapping[str, Change], folder: Path
) -> Project:
    """`unstaged` is how the disk differs from what is staged. Blobs go below `folder`."""
    staged = [file for file, change in unstaged.items() if change != "added"]
    gone = [file for file in staged if is_plugin(file) and unstaged[file] == "deleted"]
    for file in gone:
        if any(packages_on_disk(project, [file])):
            raise unstaged_error(file, "its removal")
    homes = [*map(project.file_of, project.homes), *map(posixpath.dirname, gone)]
    starts = "|".join("" if home in (".", "") else re.escape(f"{home}/") for home in homes)
    is_read = re.compile(rf"(?:{starts})(?:Platforms/[^/]+/)?Config/.+\.ini", re.IGNORECASE)
    edited = repository.write_blobs(STAGED, list(filter(is_read.fullmatch, staged)), folder)
    left_out = [f for f in ini_files(project) if f in unstaged or repository.is_untracked(f)]
    project = project._replace(replaced_ini=tuple((dict.fromkeys(left_out) | edited).items()))

    name = re.escape(project.name) if project.descriptor else "[^/]+"
    own = re.compile(rf"{name}\.(?:uproject|uplugin)", re.IGNORECASE)
    descriptors = list(filter(own.fullmatch, staged))
    for file, blob in repository.write_blobs(STAGED, descriptors[:1], folder).items():
        descriptor = read_descriptor(blob) if blob else {}
        if descriptor.get(_PLUGIN_FOLDERS, []) != project.descriptor.get(_PLUGIN_FOLDERS, []):
            raise unstaged_error(file, f"the change to its {_PLUGIN_FOLDERS}")
        project = project._replace(descriptor=descriptor)
    return project


def unstaged_error(file: str, change: str) -> QueryError:
    return QueryError(
        f"{file}: It decides which packages the project has, and {change} is not staged. "
        "Stage that or undo it."
    )
