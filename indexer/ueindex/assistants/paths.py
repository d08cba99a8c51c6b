"""Keeps a question within the project: what its descriptors name, and the folders allowed."""

import os
import re
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Final

from ueindex.errors import ProjectError, QueryError
from ueindex.git.links import link_guard
from ueindex.project import Project
from ueindex.project.discovery import PACKAGE_SUFFIXES, long_path
from ueindex.project.files import SOURCE_SUFFIXES

_READ: Final = (*PACKAGE_SUFFIXES, *SOURCE_SUFFIXES, ".ini", ".toml", ".uproject", ".uplugin")
_SETTLED_NANOSECONDS: Final = 3_000_000_000
"""Until then, a folder might change again and keep its time."""
_VIRTUAL: Final = ("/game", "/engine", "/script", "/all")


@contextmanager
def kept_inside(project: Project, names: Iterable[str], allowed: Iterable[Path]) -> Iterator[None]:
    """Refuse a name that is a path to somewhere else, and a project whose links lead there.

    To pass over such a link would make its content look missing, so every question is refused.
    """
    homes = [*project.homes, *(project.root / mount.prefix for mount in project.mounts)]
    declared = [p for p in map(_absolute, homes) if not p.is_relative_to(_absolute(project.root))]
    tops = [project.root, *declared, *allowed]
    tops = [*map(_absolute, tops), *map(_real, tops)]

    def is_inside(path: Path) -> bool:
        return any(map(path.is_relative_to, tops))

    for name in names:
        text = name.strip().strip("\"'").replace("\\", "/")
        # The spelling is judged first, since merely to look at //host/share is to connect to it.
        path = project.root / text
        is_ours = "\0" not in text and is_inside(_absolute(path)) and is_inside(_real(path))
        if not is_ours and not _is_package_path(project, text):
            raise QueryError(
                f"{name}: This is outside the project. Name an asset, or a path within the project."
            )

    def guard(link: Path, target: Path) -> None:
        if not is_inside(_real(target)):
            raise ProjectError(
                f"{link}: This link leads out of the project, so nothing was read. "
                "If its target belongs to the project, start ueindex mcp with --allow FOLDER."
            )

    for link in _links(project):
        guard(link, link)
    token = link_guard.set(guard)  # a commit may have a link that the disk does not
    try:
        yield
    finally:
        link_guard.reset(token)


def _absolute(path: Path) -> Path:
    return Path(long_path(path))


def _real(path: Path) -> Path:
    return _absolute(Path(os.path.realpath(path)))


def _is_package_path(project: Project, text: str) -> bool:
    """A path such as /Game/Maps/L_Main only looks like an absolute one."""
    top = re.match(r"/\w[^/]*", text)
    if not top or ".." in text or "\0" in text or os.path.isfile(text):
        return False
    is_mount = top[0].lower() in (*_VIRTUAL, *(mount.name.lower() for mount in project.mounts))
    return is_mount or not os.path.lexists(top[0])


def _links(project: Project) -> Iterator[Path]:
    """Yield each place at which reading the project may cross a link, before it is read."""
    for home in project.homes:
        yield from (file for name, file in project.files.entries(home).items() if _is_read(name))
    starts = [project.root / mount.prefix for mount in project.mounts]
    starts += [*project.folders_named("Config"), *project.folders_named("Source")]
    seen = set[Path]()
    while starts:
        yield (start := starts.pop())
        if (real := _real(start)) not in seen:
            seen.add(real)
            starts += _links_below(real)


def _is_read(name: str) -> bool:
    return name.lower().endswith(_READ) or "baseline" in name


def _links_below(top: Path) -> Iterator[Path]:
    folders = [str(top)]
    while folders:
        with suppress(OSError):
            changed = os.stat(folder := folders.pop()).st_mtime_ns
            is_settled = time.time_ns() - changed > _SETTLED_NANOSECONDS
            links, inner = (_listing if is_settled else _listing.__wrapped__)(folder, changed)
            folders += inner
            yield from (Path(link) for link in links if os.path.isdir(link) or _is_read(link))


@lru_cache(1 << 19)
def _listing(folder: str, changed: int) -> tuple[list[str], list[str]]:
    """Its links and its folders. Making or removing either changes the folder's time."""
    links, folders = [], []
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_symlink() or (os.name == "nt" and _is_junction(entry)):
                links.append(entry.path)
            elif entry.is_dir():
                folders.append(entry.path)
    return links, folders


def _is_junction(entry: os.DirEntry[str]) -> bool:
    attributes = getattr(entry.stat(follow_symlinks=False), "st_file_attributes", 0)
    return entry.is_dir() and bool(attributes & stat.FILE_ATTRIBUTE_REPARSE_POINT)
