"""Two versions of a project in git."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pyarrow as pa

from ueindex.changes.states import NOT_IN_GIT, mounts_outside, project_folders, state_at
from ueindex.diff.comparison import changes_table, paired
from ueindex.diff.path_filter import PathFilter
from ueindex.diff.versions import versions_of
from ueindex.errors import ConfigError, ProjectError, QueryError
from ueindex.export.publishing import own_folders
from ueindex.files import scratch_folder
from ueindex.git import STAGED, WORKING, Repository, Version
from ueindex.git.conflicts import unmerged
from ueindex.project import Project
from ueindex.project.discovery import PACKAGE_SUFFIXES
from ueindex.project.state import Action, is_package, remounted_folders
from ueindex.reporter import Reporter, count_of


def compare_revisions(
    project: Project,
    old: str,
    new: str | None,
    staged: bool,
    keep_user_names: bool,
    jobs: int | None,
    reporter: Reporter,
    paths: Sequence[str] = (),
) -> pa.Table:
    repository = Repository.of(project)
    versions = _versions(repository, old, new, staged)
    found = []
    with scratch_folder() as folder:
        sides = [_project_at(project, repository, version, folder) for version in versions]
        changed = _changed_files(repository, versions, sides)
        remounted = _remounted(*sides) - set(changed)
        wanted = PathFilter(project, paths)
        for version, side, absent in zip(versions, sides, ("added", "deleted"), strict=True):
            present = [*(file for file in changed if changed[file] != absent), *sorted(remounted)]
            names = {file: name for file in present if (name := side.package_of(file))}
            names = {file: name for file, name in names.items() if wanted.has(file)}
            files = [
                # An unchanged file may be in a mount outside the repository.
                (
                    names[file],
                    file,
                    blob or (project.root / file if file in remounted else NOT_IN_GIT),
                )
                for file, blob in repository.write_blobs(version, names, folder).items()
            ]
            found.append(list(versions_of(files)))
        wanted.check()
        folders = [folder for side in sides for folder in own_folders(side)]
        changes = changes_table(paired(*found), keep_user_names, folders, jobs, reporter)
    if versions[1] is WORKING and (outside := mounts_outside(project, repository)):
        reporter.notice(f"Not compared, since git has no history of it: {', '.join(outside)}.")
    if versions[1] is WORKING and (count := sum(map(is_package, unmerged(repository.git)))):
        reporter.notice(
            f"Not merged yet: {count_of(count, 'package')}. "
            "To see what each side changed: ueindex diff --conflicts"
        )
    return changes


def _versions(
    repository: Repository, old: str, new: str | None, staged: bool
) -> tuple[str, Version]:
    if staged and (new is not None or ".." in old):
        raise QueryError("--staged compares one revision with what is staged. Name only one.")
    if new is None and ".." in old:
        left, _, right = old.partition("..." if "..." in old else "..")
        left, new = left or "HEAD", right or "HEAD"
        old = repository.merge_base(left, new) if "..." in old else left
    if new is None:
        return repository.resolve(old), STAGED if staged else WORKING
    return repository.resolve(old), repository.resolve(new)


def _project_at(disk: Project, repository: Repository, version: Version, folder: Path) -> Project:
    try:
        return state_at(disk, repository, version, folder, (), with_packages=False).project
    except (ConfigError, ProjectError) as error:
        place = f"revision {version[:10]}" if isinstance(version, str) else version.value
        raise type(error)(f"Cannot tell which packages {place} has. There: {error}") from None


def _changed_files(
    repository: Repository, versions: tuple[str, Version], sides: Sequence[Project]
) -> Mapping[str, Action]:
    folders = {
        folder
        for side in sides
        for folder in (*project_folders(side), *(mount.prefix for mount in side.mounts))
    }
    return repository.changes(*versions, ignored=False, also_in=sorted(folders), follow_links=True)


def _remounted(old: Project, new: Project) -> set[str]:
    """Return the files on both sides whose package is renamed, as with its .uplugin."""
    folders = remounted_folders(old, new)
    in_old, in_new = (
        set(map(side.file_of, side.files.walk(folders, PACKAGE_SUFFIXES))) for side in (old, new)
    )
    return {file for file in in_old & in_new if old.package_of(file) != new.package_of(file)}
