"""The files that a project has in git and not on this disk."""

from collections.abc import Callable

from ueindex.git import Repository
from ueindex.project import Overlay, Project, load_project
from ueindex.project.descriptors import PLUGIN_FOLDERS
from ueindex.references.source import CODE_SUFFIXES, script_files


def not_checked_out(project: Project, notice: Callable[[str], None]) -> dict[str, str]:
    """Map each absent file or submodule that could use an asset to its name for `exclude`."""
    if not (repository := Repository.for_absent_files(project, notice)):
        return {}
    found = empty_submodules(project, repository)
    if project.commit or not (absent := repository.absent()):
        return found
    # Where these files would be mounted or read does not depend on what is in them.
    stand_ins = {project.root / f: b"" if f.lower().endswith(".toml") else b"{}" for f in absent}
    whole = load_project(project.root, Overlay(stand_ins, project.files))
    paths = {*whole.files_under("Config", (".ini",)), *whole.files_under("Source", CODE_SUFFIXES)}
    paths |= {*script_files(whole), whole.config.file, *whole.files.find(whole.root, "*.uproject")}
    paths |= {file for home in whole.homes for file in whole.files.find(home, "*.uplugin")}
    read = set(map(whole.file_of, paths))
    for file in absent:
        if (package := whole.package_of(file)) or file in read:
            found[file] = package or f"/{file.partition('.')[0]}"
    return found


def empty_submodules(project: Project, repository: Repository) -> dict[str, str]:
    """Map each one that could hold content, a plugin or config to its name for `exclude`."""
    root = project.root
    empty = [file for file in repository.submodules() if not project.files.entries(root / file)]
    if not empty:
        return {}
    stand_ins = {root / file / name: b"{}" for file in empty for name in ("Any.uplugin", "Any.ini")}
    whole = load_project(root, Overlay(stand_ins, project.files))
    added = [root / f.replace("\\", "/") for f in project.descriptor.get(PLUGIN_FOLDERS, [])]
    configs = [file.parent for file in whole.files_under("Config", (".ini",))]
    places = [f"{whole.file_of(folder)}/" for folder in (*whole.homes, *added, *configs)]
    found = {}
    for file in empty:
        package = whole.package_of(f"{file}/.uasset")
        if package or any(place.startswith(f"{file}/") for place in places):
            found[file] = (package or f"/{file.lstrip('./')}").rstrip("/")
    return found
