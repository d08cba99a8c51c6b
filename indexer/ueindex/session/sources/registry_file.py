"""Finds the asset registry that a cook wrote."""

import os
from pathlib import Path
from typing import Final

from ueindex.errors import ProjectError, suggestion
from ueindex.files import is_registry
from ueindex.project import Project

DEVELOPMENT: Final = "Metadata/DevelopmentAssetRegistry.bin"
_RUNTIME: Final = "AssetRegistry.bin"


def names_registry(path: Path) -> bool:
    """Whether a path is a registry, or is named like one and so should be refused as one."""
    return (path.suffix.lower() == ".bin" and not path.is_dir()) or is_registry(path)


def find_build(build: str, project: Project | None, here: Path) -> Path:
    """Find the registry for `build`: a file or cook's folder, from `here`, or a platform."""
    if not build.strip():
        raise ProjectError("--build is empty. Give a registry, or a platform such as Windows.")
    cooked = project and _child(project.root, "Saved/Cooked")
    platforms = {each.name.lower(): each for each in _folders(cooked)} if cooked else {}
    path = platforms.get(build.lower().rstrip("/\\"), here / build.replace("\\", "/"))
    if path.is_dir():
        return _registry_under(path, project.name if project else "")
    if path.exists() or names_registry(path):
        return path
    names = [each.name for each in platforms.values()]
    known = f"Saved/Cooked has {', '.join(names)}." if names else "Saved/Cooked has no platform."
    raise ProjectError(
        f"There is no build named {build}.{suggestion(build, names)} {known} "
        f"Name a platform, or a cook's {DEVELOPMENT}."
    )


def _registry_under(folder: Path, game: str) -> Path:
    """Find a folder's registry. That of `game` wins over a cook from before it was renamed."""
    for name in (DEVELOPMENT, Path(DEVELOPMENT).name, _RUNTIME):
        found = {each: _child(each, name) for each in (folder, *_folders(folder))}
        files = {each.name.lower(): file for each, file in found.items() if file}
        if file := found[folder] or files.get(game.lower()):
            return file
        if len(files) > 1:
            listed = "".join(f"\n  {file}" for file in files.values())
            raise ProjectError(f"{folder}: This holds several cooks. Name one:{listed}")
        if files:
            return next(iter(files.values()))
    raise ProjectError(f"{folder}: No cook has finished here: there is no <game>/{DEVELOPMENT}.")


def _folders(folder: Path) -> list[Path]:
    return sorted(each for each in folder.iterdir() if each.is_dir())


def _child(folder: Path, relative: str) -> Path | None:
    """Find a path below `folder`, in any letter case."""
    for part in relative.lower().split("/"):
        names = sorted(os.listdir(folder)) if folder.is_dir() else []
        if not (name := next((each for each in names if each.lower() == part), None)):
            return None
        folder /= name
    return folder
