"""Descriptors and config of which the disk has only a Git LFS pointer. They read as empty."""

from contextlib import suppress
from pathlib import Path

from ueindex.errors import ConfigError
from ueindex.project.discovery import Project
from ueindex.project.files import FileTree, is_lfs_pointer


def unfetched(project: Project) -> str | None:
    """Return a message that names them, if there are any."""
    files = project.files
    read = [*files.find(project.root, "*.uproject"), project.config.file]
    read += (file for plugin in project.plugins for file in files.find(plugin.folder, "*.uplugin"))
    read += project.without_disabled_plugins().files_under("Config", (".ini",), strict=False)
    names = []
    for file in read:
        with suppress(ConfigError):  # whoever needs it says why it cannot be read
            if is_lfs_pointer(files.read_text(file, errors="replace")):
                names.append(project.file_of(file))
    others = f" (and {len(names) - 1:,} more)" if names[1:] else ""
    return _problem(f"{names[0]}{others}") if names else None


def require_fetched(project: Project) -> None:
    if problem := unfetched(project):
        raise ConfigError(problem)


def read_fetched(files: FileTree, file: Path) -> str:
    if is_lfs_pointer(text := files.read_text(file)):
        raise ConfigError(_problem(file))
    return text


def _problem(name: object) -> str:
    return f"{name}: This is a Git LFS pointer, so its settings are unknown. Run: git lfs pull"
