"""The packages that a commit, a branch or a list of files touches."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Final

from ueindex.errors import QueryError
from ueindex.project import Project
from ueindex.project.discovery import PACKAGE_SUFFIXES
from ueindex.reporter import Reporter, count_of

if TYPE_CHECKING:
    from ueindex.git import Change, Repository

_IN_CONTENT: Final = re.compile(r"(.+?)/Content/(.+)\.\w+", re.IGNORECASE)


@dataclass
class Changes:
    packages: dict[str, str]
    """By file, deleted ones too."""
    repository: "Repository | None" = None
    is_staged: bool = False
    base: str | None = None
    """The commit that a branch is compared with."""
    unmounted: list[str] = field(default_factory=list)
    """Of `packages`, in lower case: those deleted along with their plugin's content."""
    typed: dict[str, str] = field(default_factory=dict)
    """By file: the argument that named it, which may be a slip."""
    touches_config: bool = False


def find_changes(
    project: Project,
    reporter: Reporter,
    files: Iterable[str | os.PathLike[str]] | None,
    listed: Iterable[str] | None,
    staged: bool,
    since: str | None,
) -> Changes | None:
    """None for the whole project."""
    is_named = files is not None or listed is not None
    if is_named + staged + (since is not None) > 1:
        raise QueryError("Give only one of --staged, --since and a list of files.")
    if is_named:
        from ueindex.rules.file_lists import named

        return named(project, files or (), listed or ())
    if not staged and since is None:
        return None
    from ueindex.git import STAGED, WORKING, Repository

    repository = Repository.of(project)
    if since is None:
        changes = Changes({}, repository, is_staged=True)
        found = repository.changes("HEAD", STAGED)
    else:
        changes = Changes({}, repository, base=(base := repository.merge_base(since)))
        found = repository.changes(base, WORKING, ignored=False)
    _sort_out(project, reporter, found, changes)
    return changes


def _sort_out(
    project: Project, reporter: Reporter, found: Mapping[str, "Change"], changes: Changes
) -> None:
    strays = []
    for file, change in found.items():
        if package := project.package_of(file):
            changes.packages[file] = package
        elif file.startswith("../"):
            continue
        elif file.lower().endswith(".toml"):
            changes.touches_config = True
        elif not file.lower().endswith(PACKAGE_SUFFIXES):
            continue
        elif change != "deleted":
            strays.append(file)
        elif package := former_package(project, file, found):
            changes.packages[file] = package
            changes.unmounted.append(package.lower())
    for file in strays:
        if changes.is_staged and not (project.root / file).exists():
            raise QueryError(
                f"{file}: It is staged, but its folder is gone. Restore or unstage it."
            )
    if strays:
        reporter.notice(
            f"Not checked: {count_of(len(strays), 'package')} outside the project's content, "
            f"such as {strays[0]}. To check them, add their folder under [mounts]."
        )


def former_package(project: Project, file: str, others: Iterable[str]) -> str | None:
    """The name that a deleted file had, when its plugin or its Content folder is gone too."""
    if not (found := _IN_CONTENT.fullmatch(file)):
        return None
    home = PurePosixPath(found[1])
    on_disk = (PurePosixPath(home, path.name) for path in (project.root / home).glob("*.uplugin"))
    gone = (PurePosixPath(other) for other in others if other.endswith(".uplugin"))
    plugin = next((p for group in (on_disk, gone) for p in group if p.parent == home), None)
    return f"/{plugin.stem}/{found[2]}" if plugin else None
