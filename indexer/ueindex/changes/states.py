"""The project as git has it, where the disk has something else or nothing."""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Final

from ueindex.changes.change import DESCRIPTORS, describes_project
from ueindex.files import scratch_folder
from ueindex.git import STAGED, WORKING, Repository, Version
from ueindex.project import Project
from ueindex.project.config import CONFIG_NAME
from ueindex.project.descriptors import PLUGIN_FOLDERS
from ueindex.project.files import Content
from ueindex.project.state import Action, Lacking, State, is_package

_USUAL_FOLDERS: Final = (
    *("Content", "Plugins", "Mods", "Platforms", "Restricted", "Config", "Source"),
    CONFIG_NAME,  # which may be a link
)
NOT_IN_GIT: Final = Lacking("Git has no content for it under this name. Check the links above it.")


def project_folders(project: Project) -> list[str]:
    """Return where a project's files may be, whether or not any is there now."""
    extra = project.descriptor.get(PLUGIN_FOLDERS, [])
    named = (posixpath.normpath(f.replace("\\", "/")) for f in [*extra, *_rule_places(project)])
    # The project's root, or a folder above it, would bring in all that a build leaves there.
    return [*_USUAL_FOLDERS, *(folder for folder in named if folder.strip("./"))]


def _rule_places(project: Project) -> Iterator[str]:
    """Yield the places of included rules and the baseline. They may be submodules or links."""
    for key, value in project.config.section("check", dict[str, object], {}).items():
        if key.lower() in ("include", "baseline"):
            for pattern in value if isinstance(value, list) else [value]:
                yield re.sub(r"[^/\\]*[*?].*", "", str(pattern).strip())


def is_within(project: Project, file: str) -> bool:
    """The files of the repository's other projects are not within this one."""
    inside = tuple(f"{folder.lower()}/" for folder in project_folders(project))
    return not file.startswith("../") or file.lower().startswith(inside)


def on_disk(disk: Project, repository: Repository, folder: Path) -> State:
    """Return the working tree, with what a sparse checkout leaves out. Blobs go below `folder`."""
    return reverted(State(disk), repository, STAGED, _absent(repository), folder)


def state_at(
    disk: Project,
    repository: Repository,
    version: Version,
    folder: Path,
    doubtful: Collection[str] | None = None,
    *,
    with_packages: bool = True,
) -> State:
    """`doubtful` names the only folders that may hold untracked packages, if that is known."""
    if version is WORKING:
        absent = _absent(repository)
        return reverted(
            State(disk), repository, STAGED, absent, folder, with_packages=with_packages
        )
    compare = partial(
        repository.changes, version, WORKING, also_in=project_folders(disk), follow_links=True
    )
    # What git ignores may be a user's own config or a vendor's source, but no asset or redirect.
    configs = [disk.file_of(home / "Config") for home in disk.homes]
    ignored = compare(untracked_in=None if doubtful is None else [*doubtful, *configs])
    changed = compare(ignored=False, untracked_in=_beside_content(disk))
    changed |= {f: ignored[f] for f in ignored if is_package(f) or f.lower().endswith(".ini")}
    for file in _never_added(repository, version, changed):
        del changed[file]
    changed = _absent(repository) | changed
    return reverted(State(disk), repository, version, changed, folder, with_packages=with_packages)


def commit_state(
    disk: Project, repository: Repository, commit: str, folder: Path, *, with_packages: bool = True
) -> State:
    """Return what a fresh checkout would have, so no file counts that git ignores."""
    compare = partial(
        repository.changes, commit, WORKING, also_in=project_folders(disk), follow_links=True
    )
    read = [home / name for home in disk.homes for name in ("Config", "Source", "Script")]
    read += (file for home in disk.homes for file in disk.files.find(home, "*.up[lr]*"))
    read += (*disk.folders_named("Config"), *disk.folders_named("Source"), disk.config.file)
    read += (disk.root / mount.prefix for mount in disk.mounts if with_packages)
    changed = compare(untracked_in={*map(disk.file_of, read)})
    changed = (
        _absent(repository) | compare(ignored=False, untracked_in=_beside_content(disk)) | changed
    )
    state = State(disk._replace(commit=commit))
    return reverted(state, repository, commit, changed, folder, with_packages=with_packages)


def mounts_outside(project: Project, repository: Repository) -> list[str]:
    """Return the mounts of which git has no history."""
    folders = {mount.name: (project.root / mount.prefix).resolve() for mount in project.mounts}
    return [name for name in folders if not folders[name].is_relative_to(repository.git.top)]


def reverted(
    state: State,
    repository: Repository,
    version: Version,
    changed: Mapping[str, Action],
    folder: Path,
    *,
    with_packages: bool = True,
) -> State:
    """Put the files that have `changed` since a version back as they were in it.

    Without `with_packages`, no package is unpacked, and only the state's project holds. That
    needs nothing in `folder` afterwards.
    """

    def fetch(files: Collection[str], into: Path = folder) -> dict[str, Path | Lacking]:
        blobs = repository.write_blobs(version, files, into)
        return {file: blob or NOT_IN_GIT for file, blob in blobs.items()}

    def read(file: str) -> bytes:
        with scratch_folder() as own:
            blob = fetch([file], own)[file]
            return blob.read() if isinstance(blob, Lacking) else blob.read_bytes()

    former = [file for file, action in changed.items() if action != "added"]
    likely = [f for f in former if describes_project(f) and is_within(state.project, f)]
    contents: dict[str, Content | Lacking | None] = dict.fromkeys(changed)
    contents |= {file: partial(read, file) for file in former}
    for file, blob in fetch([file for file in likely if not is_package(file)]).items():
        contents[file] = blob.read_bytes() if isinstance(blob, Path) else blob
    state = state.with_files(contents)
    if not with_packages:
        return state
    packages = dict.fromkeys(filter(is_package, changed))
    return state.with_packages(packages | fetch(list(filter(state.project.locate, former))))


def _absent(repository: Repository) -> dict[str, Action]:
    return dict.fromkeys(repository.absent(), "deleted")


def _beside_content(disk: Project) -> list[str]:
    """Return the project's own files and folders, but for those that hold packages alone."""
    mounted = {mount.prefix.lower() for mount in disk.mounts}
    names = {*project_folders(disk), *(p.name for p in disk.files.entries(disk.root).values())}
    return [name for name in names if f"{name.lower()}/" not in mounted and name != ".git"]


def _never_added(
    repository: Repository, version: Version, changed: Mapping[str, Action]
) -> list[str]:
    """A descriptor that git never had still counts. So does such a config, with its includes."""
    untracked = [file for file, action in changed.items() if action == "added"]
    at_root = [file for file in untracked if "/" not in file]
    if not at_root or version is not STAGED:
        return []
    leaving = repository.changes("HEAD", STAGED)
    endings = {file.lower().rpartition(".")[2] for file in leaving if "/" not in file}
    own = [
        file
        for file in at_root
        if file.lower().endswith(DESCRIPTORS) and file.lower().rpartition(".")[2] not in endings
    ]
    if any(file.lower() == CONFIG_NAME and file not in leaving for file in at_root):
        own += (file for file in untracked if file.lower().endswith(".toml"))
    return own
