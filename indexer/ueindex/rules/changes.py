"""The packages that a commit, a branch or a list of files touches."""

import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ueindex.errors import QueryError
from ueindex.project import Project
from ueindex.reporter import Reporter, count_of
from ueindex.rules import mounts

if TYPE_CHECKING:
    from ueindex.git import Change, Repository


@dataclass
class Changes:
    packages: dict[str, str]
    """By file, deleted ones too."""
    repository: "Repository | None" = None
    is_staged: bool = False
    base: str | None = None
    """The commit that a branch is compared with."""
    unmounted: dict[str, str] = field(default_factory=dict)
    """By file, in lower case: the packages that went with their plugin, its content or its name."""
    typed: dict[str, str] = field(default_factory=dict)
    """By file: the argument that named it, which may be a slip."""
    toml_files: list[str] = field(default_factory=list)
    """Those that changed, any of which may hold rules."""
    deletes: bool = False
    """Whether git has a package less, which may still be on disk."""

    @property
    def names(self) -> set[str]:
        return {*self.packages.values(), *self.unmounted.values()}

    def add_former(self, file: str, package: str) -> None:
        self.packages.setdefault(file, package)
        self.unmounted[file] = package.lower()

    def add_plugins(self, project: Project, added: Collection[str], gone: Collection[str]) -> None:
        """A `.uplugin` that comes or goes changes the name of every package beside it."""
        for file in mounts.packages_on_disk(project, added):
            if package := project.package_of(file):
                self.packages[file] = package
        for file in mounts.packages_on_disk(project, gone):
            if package := mounts.former_package(project, file, gone):
                self.add_former(file, package)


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
    content = mounts.content_folders(project)
    if since is None:
        changes = Changes({}, repository, is_staged=True)
        found = repository.changes("HEAD", STAGED, also_in=content)
        # Finding the links takes a list of all files, which an ordinary commit does not wait for.
        if repository.changed_links("HEAD", STAGED, content) or any(
            mounts.is_plugin(file) or (mounts.is_package(file) and not project.locate(file))
            for file in found
        ):
            found = repository.changes("HEAD", STAGED, also_in=content, follow_links=True)
    else:
        changes = Changes({}, repository, base=(base := repository.merge_base(since)))
        found = repository.changes(base, WORKING, ignored=False, also_in=content, follow_links=True)
    strays = _sort_out(project, found, changes)
    strays = [file for file in strays if not any(map(project.locate, repository.aliases(file)))]
    _point_out(project, reporter, strays)
    return changes


def _sort_out(project: Project, found: Mapping[str, "Change"], changes: Changes) -> list[str]:
    """Returns the package files that are in no mount."""
    added, gone = (
        [file for file in found if found[file] == change and mounts.is_plugin(file)]
        for change in ("added", "deleted")
    )
    gone = [file for file in gone if mounts.may_be_ours(project, file)]
    changes.toml_files = [file for file in found if file.lower().endswith(".toml")]
    strays = []
    for file in filter(mounts.is_package, found):
        is_deleted = found[file] == "deleted"
        if package := project.package_of(file):
            changes.packages[file] = package
            changes.deletes |= is_deleted
        elif not mounts.may_be_ours(project, file):
            continue
        elif not is_deleted:
            strays.append(file)
        if is_deleted and (gone or not package):
            former = mounts.former_package(project, file, gone)
            if former and former != package:
                changes.add_former(file, former)
    changes.add_plugins(project, added, gone)
    changes.deletes |= bool(changes.unmounted)
    return strays


def _point_out(project: Project, reporter: Reporter, strays: list[str]) -> None:
    for file in strays:
        if not (project.root / file).exists():
            raise QueryError(
                f"{file}: It is part of the change, but its folder is gone. Restore or unstage it, "
                "or add its folder to the sparse checkout."
            )
    if strays:
        reporter.notice(
            f"Not checked: {count_of(len(strays), 'package')} outside the project's content, "
            f"such as {strays[0]}. To check them, add their folder under [mounts]."
        )
