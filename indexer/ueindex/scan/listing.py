"""Walks the mounted folders, and tells the unchanged ones from the rest."""

import os
import sys
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Final, NamedTuple

from ueindex.project.discovery import PACKAGE_SUFFIXES, Mount
from ueindex.store.stamps import MODULUS, UNSETTLED, folder_key, mount_salt, stamp
from ueindex.workers import Pool

_ENTRIES_PER_TASK: Final = 3000
_TASKS_PER_WORKER: Final = 2
_BACKLOG: Final = 14


class Walk(NamedTuple):
    mount: Mount
    folders: list[str]
    """These are relative to the mount, and end with a separator unless they are empty."""
    links: tuple[str, ...] = ()
    """The real folders from which links were followed to get here."""


class Listing(NamedTuple):
    """The package files of a folder that is new or has changed."""

    folder: str
    key: int
    names: list[str]
    stamps: list[int]
    """This is empty when there is no index to compare with."""


class Survey(NamedTuple):
    unchanged: list[int]
    """The digests of the folders that are as the index knows them."""
    changed: dict[Mount, list[Listing]]
    unlistable: list[tuple[Mount, str, str]]
    """Each folder that cannot be listed, with its mount and the system's reason."""

    @property
    def changed_files(self) -> int:
        return sum(len(each.names) for listings in self.changed.values() for each in listings)


def survey(
    mounts: Sequence[Mount], known: Collection[int], pool: Pool, meanwhile: Callable[[bool], None]
) -> Survey:
    """List everything below the mounts. `known` holds the digests of the indexed folders.

    `meanwhile` is called, with whether a change has been seen, whenever the workers have enough
    to go on with. It can do what would otherwise leave them idle later.
    """
    whole = Survey([], {mount: [] for mount in mounts}, [])
    roots = frozenset(mount.folder for mount in mounts)
    walks = [Walk(mount, [""]) for mount in mounts]
    job = pool.run(partial(_walk, frozenset(known), roots), walks)
    splits = 0
    for part, remaining in job:
        whole.unchanged.extend(part.unchanged)
        whole.unlistable.extend(part.unlistable)
        for mount, listings in part.changed.items():
            whole.changed[mount] += listings
        for walk in remaining:
            job.add(walk)
        splits += len(remaining)
        pool.grow(splits // _TASKS_PER_WORKER)
        if job.backlog >= _BACKLOG:
            meanwhile(any(whole.changed.values()))
    return whole


def _walk(known: frozenset[int], roots: frozenset[str], walk: Walk) -> tuple[Survey, list[Walk]]:
    """Walk for a while, then hand back what is left, in parts that others can share."""
    mount, folders, links = walk
    root, salt, separator = mount.folder, mount_salt(mount.name, mount.prefix), os.sep
    listings: list[Listing] = []
    found, remaining = Survey([], {mount: listings}, []), list[Walk]()
    others = {other[len(root) :] for other in roots if other != root and other.startswith(root)}
    budget = _ENTRIES_PER_TASK
    while folders and budget > 0:
        folder = folders.pop()
        if folder in others:
            continue
        try:
            entries = list(os.scandir(root + folder))
        except OSError as error:
            is_gone = isinstance(error, FileNotFoundError | NotADirectoryError)
            # A link that leads nowhere is not gone: its drive may be offline.
            path = (root + folder)[:-1]
            if not is_gone or (os.path.lexists(path) and not os.path.isfile(path)):
                found.unlistable.append((mount, folder, error.strerror or str(error)))
            continue
        budget -= len(entries) + 1
        files = []
        for entry in entries:
            name = entry.name
            try:
                is_folder = entry.is_dir()
            except OSError:
                is_folder = False
            if not is_folder:
                if name.endswith(PACKAGE_SUFFIXES) or name.lower().endswith(PACKAGE_SUFFIXES):
                    files.append(entry)
                elif "." not in name and not os.path.exists(entry.path):
                    folders.append(folder + name + separator)
            elif name[0] == ".":
                pass  # .git, .svn: no package path may hold a dot
            elif not _is_link(entry):
                folders.append(folder + name + separator)
            elif followed := _follow(root + folder, entry.path, links):
                remaining.append(Walk(mount, [folder + name + separator], followed))
        if files:
            key = folder_key(salt, folder)
            stamps = _stamps(key, files) if known else []
            if (digest := sum(stamps) % MODULUS) in known:
                found.unchanged.append(digest)
            else:
                listings.append(Listing(folder, key, [file.name for file in files], stamps))
    remaining += [Walk(mount, half, links) for half in (folders[::2], folders[1::2]) if half]
    return found, remaining


def _stamps(key: int, files: list[os.DirEntry[str]]) -> list[int]:
    stamps = []
    for file in files:
        try:
            stamps.append(stamp(key, file.name, file.stat()))
        except OSError:
            stamps.append(UNSETTLED + 1)  # matches no row, so reading it will tell what is wrong
    return stamps


if sys.platform == "win32":

    def _is_link(entry: os.DirEntry[str]) -> bool:
        return bool(entry.stat(follow_symlinks=False).st_reparse_tag)  # junctions too

else:
    _is_link = os.DirEntry.is_symlink


def _follow(parent: str, link: str, links: tuple[str, ...]) -> tuple[str, ...]:
    """Add a link to the chain of those followed. Return an empty chain if it leads in a circle."""
    target, *here = (os.path.join(os.path.realpath(path), "") for path in (link, parent))
    chain = (*links, *here)
    return () if any(place.startswith(target) for place in chain) else chain
