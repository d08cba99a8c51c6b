"""The mounts of content that git has, or had, and the disk does not."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from typing import Final

from ueindex.project import Mount, Project
from ueindex.project.discovery import PACKAGE_SUFFIXES

_CONTENT: Final = re.compile(r"(?:(.+?)/)??Content/", re.IGNORECASE)


def is_package(file: str) -> bool:
    return file.lower().endswith(PACKAGE_SUFFIXES)


def is_plugin(file: str) -> bool:
    return file.lower().endswith(".uplugin")


def content_folders(project: Project) -> list[str]:
    """Where content may be, whether or not any is mounted there now."""
    extra = project.descriptor.get("AdditionalPluginDirectories", [])
    return [
        "Content",
        "Plugins",
        "Mods",
        *(posixpath.normpath(f.replace("\\", "/")) for f in extra),
    ]


def may_be_ours(project: Project, file: str) -> bool:
    """False for the files of the repository's other projects."""
    return not file.startswith("../") or _is_in_content(project, file)


def _is_in_content(project: Project, file: str) -> bool:
    return any(file.lower().startswith(f"{folder.lower()}/") for folder in content_folders(project))


def former_package(project: Project, file: str, plugins: Collection[str]) -> str | None:
    """The name that a file had, when its Content folder or one of these `.uplugin`s is gone."""
    mount = _former_mount(project, file, plugins)
    return mount and project._replace(mounts=(mount,)).package_of(file)


def with_mounts_of(project: Project, files: Collection[str]) -> Project:
    """The project as it would be if these files were on disk."""
    plugins = list(filter(is_plugin, files))
    folders = {found[0] for file in files if is_package(file) and (found := _CONTENT.match(file))}
    mounted = {mount.prefix.lower() for mount in project.mounts}
    lacking = (
        f for f in sorted(folders) if _is_in_content(project, f) and f.lower() not in mounted
    )
    mounts = filter(None, (_former_mount(project, folder, plugins) for folder in lacking))
    return project._replace(mounts=(*project.mounts, *mounts))


def packages_on_disk(project: Project, plugins: Iterable[str]) -> Iterator[str]:
    """The files to which these `.uplugin`s give their names."""
    for plugin in plugins:
        for file in (project.root / plugin).parent.glob("[Cc]ontent/**/*"):
            if is_package(file.name):
                yield project.file_of(file)


def _former_mount(project: Project, file: str, plugins: Collection[str]) -> Mount | None:
    if not (found := _CONTENT.match(file)):
        return None
    home = found[1] or ""
    names = [posixpath.basename(plugin) for plugin in plugins if posixpath.dirname(plugin) == home]
    names = names or [path.name for path in (project.root / home).glob("*.uplugin")]
    name = names[0].rpartition(".")[0] if names else None if home else "Game"
    return Mount(f"/{name}", "", found[0]) if name else None
