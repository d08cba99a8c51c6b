"""Two versions of a project in git."""

import posixpath
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from ueindex.diff.comparison import compare_snapshots
from ueindex.diff.sides import snapshot_of_files
from ueindex.errors import QueryError
from ueindex.git import STAGED, WORKING, Repository, Version
from ueindex.project import Mount, Project
from ueindex.project.discovery import PACKAGE_SUFFIXES
from ueindex.reporter import Reporter


def compare_revisions(
    project: Project,
    old: str,
    new: str | None,
    staged: bool,
    keep_user_names: bool,
    jobs: int | None,
    reporter: Reporter,
) -> pa.Table:
    repository = Repository.of(project)
    versions = _versions(repository, old, new, staged)
    changes = repository.changes(*versions, ignored=False, also_in=("Content", "Plugins", "Mods"))
    files = [file for file in changes if file.lower().endswith(PACKAGE_SUFFIXES)]
    snapshots = []
    with TemporaryDirectory(prefix="ueindex-") as folder:
        for version, absent in zip(versions, ("added", "deleted"), strict=True):
            present = [file for file in files if changes[file] != absent]
            then = _with_former_mounts(project, repository, version, present, changes)
            names = {file: name for file in present if (name := then.package_of(file))}
            paths = repository.write_blobs(version, names, Path(folder))
            found = {names[file]: path for file, path in paths.items() if isinstance(path, Path)}
            extensions = {name: posixpath.splitext(file)[1] for file, name in names.items()}
            snapshots.append(snapshot_of_files(found, extensions, jobs, reporter))
    return compare_snapshots(snapshots[0], snapshots[1], keep_user_names)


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


def _with_former_mounts(
    project: Project,
    repository: Repository,
    version: Version,
    packages: list[str],
    changed: Collection[str],
) -> Project:
    """The project, with the content folders that it had in that version and has no longer."""
    if version is WORKING or all(map(project.locate, packages)):
        return project
    is_plugin = any(project.root.glob("*.uplugin"))
    mounts = [Mount(f"/{project.name if is_plugin else 'Game'}", "", "Content/")]
    for file in (*repository.files(version), *changed):
        home, name = posixpath.split(file)
        is_ours = (
            not home.startswith("..")
            if is_plugin
            else home.lower().startswith(("plugins/", "mods/"))
        )
        if is_ours and home and name.lower().endswith(".uplugin"):
            mounts.append(Mount(f"/{name.rpartition('.')[0]}", "", f"{home}/Content/"))
    return project._replace(mounts=(*project.mounts, *mounts))
