"""The files that a project has in git and not on this disk."""

import os
from pathlib import Path

from ueindex.project import Overlay, Project, load_project
from ueindex.references.source import CODE_SUFFIXES, script_files


def not_checked_out(project: Project) -> dict[str, str]:
    """Each file that could use an asset, with its package's name if it has one.

    An empty submodule counts where it could hold content or a plugin.
    """
    repositories = [f / ".git" for f in (project.root, *project.root.parents)]
    if "GIT_DIR" not in os.environ and not any(map(Path.exists, repositories)):
        return {}
    from ueindex.git.process import GitError, discover
    from ueindex.git.staging import Staging

    try:
        staging = Staging(git := discover(project.root))
    except GitError:
        if any((folder / "info/sparse-checkout").exists() for folder in repositories):
            raise
        return {}
    absent = {git.top / path for path in staging.absent}
    modules = [git.top / path for path in staging.submodules]
    empty = [module for module in modules if not project.files.entries(module)]
    if not absent and not empty:
        return {}

    # Where these files would be mounted or read does not depend on what is in them.
    stand_ins = {file: b"" if file.suffix.lower() == ".toml" else b"{}" for file in absent}
    stand_ins |= {module / "Any.uplugin": b"{}" for module in empty}
    whole = load_project(project.root, Overlay(stand_ins, project.files))
    read = {*whole.files_under("Config", (".ini",)), *whole.files_under("Source", CODE_SUFFIXES)}
    read |= {*script_files(whole), whole.config.file, *whole.files.find(whole.root, "*.uproject")}
    read |= {file for home in whole.homes for file in whole.files.find(home, "*.uplugin")}
    found = {whole.file_of(file): "" for file in absent & read}
    for file in map(whole.file_of, absent):
        if package := whole.package_of(file):
            found[file] = package
    for module in empty:
        package = whole.package_of(f"{whole.file_of(module)}/.uasset")
        if package or module in whole.homes:
            found[whole.file_of(module)] = (package or "").rstrip("/")
    return found
