"""Keeps what the C++ says in a file beside the index, so that only changed files are read again."""

import os
import time
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import Final

import msgspec
from msgspec import Raw, Struct

from ueindex.classes.cpp.model import Code, FileFacts, merged
from ueindex.errors import StoreError
from ueindex.files import decode, write_bytes
from ueindex.project import Project
from ueindex.project.files import DISK, SOURCE_SUFFIXES
from ueindex.store import stamps
from ueindex.version import __version__

_FORMAT: Final = f"{__version__} 5"
Listing = list[tuple[Path, str, int]]
"""Each file's folder, name and stamp."""


class _Kept(Struct):
    format: str = _FORMAT
    digest: int = -1
    """This sums the stamps of all the files that `code` was made from."""
    code: Code = msgspec.field(default_factory=Code)


class _Files(Struct):
    checksums: dict[int, str] = {}
    """The keys are stamps."""
    facts: dict[str, Raw] = {}
    """The keys are checksums, so the same text in another checkout is not parsed again."""


def read_code(project: Project, cache: Path | None) -> Code:
    """A file that cannot be read is left out: its classes are unknown, and reported as such."""
    listing = _listing(project)
    if not listing:
        return Code()
    kept, files = _Kept(), _Files()
    with suppress(OSError, msgspec.DecodeError):
        if cache:
            with cache.open("rb") as file:
                kept = msgspec.json.decode(file.readline(), type=_Kept)
                if kept.format == _FORMAT:
                    if kept.digest == _digest(listing) != -1:
                        return kept.code
                    files = msgspec.json.decode(file.read(), type=_Files)
    code, now = _read(project, listing, files)
    if cache and (project.files is DISK or not files.facts):
        is_whole = all(stamp in now.checksums for _, _, stamp in listing)
        kept = _Kept(_FORMAT, _digest(listing) if is_whole else -1, code)
        with suppress(StoreError):  # it only saves time
            write_bytes(cache, b"\n".join(map(msgspec.json.encode, (kept, now))))
    return code


def _listing(project: Project) -> Listing:
    listing, now = [], time.time_ns()
    tops = project.folders_named("Source")
    for folder, names in project.files.walk_folders(tops, SOURCE_SUFFIXES, strict=False):
        key, stats = stamps.folder_key(b"", str(folder)), project.files.stats(folder, names)
        for name in names:
            stat = stats.get(name)
            if stat and not stamps.is_recent(stat, now, now):
                listing.append((folder, name, stamps.stamp(key, name, stat)))
            else:
                listing.append((folder, name, stamps.UNSETTLED))
    return listing


def _digest(listing: Listing) -> int:
    all_stamps = [stamp for _, _, stamp in listing]
    return -1 if stamps.UNSETTLED in all_stamps else sum(all_stamps) % stamps.MODULUS


def _read(project: Project, listing: Listing, before: _Files) -> tuple[Code, _Files]:
    now, found, prefixes = _Files(), [], dict[Path, str]()
    for folder, name, stamp in listing:
        if not (checksum := before.checksums.get(stamp)):
            try:
                data = project.files.read_bytes(folder / name)
            except OSError:
                continue
            checksum = blake2b(data, digest_size=12).hexdigest()
            if checksum not in before.facts:
                from ueindex.classes.cpp.reading import read_file

                text = decode(data, name, errors="replace")  # comments have any code page
                before.facts[checksum] = Raw(msgspec.json.encode(read_file(text)))
        if stamp != stamps.UNSETTLED:
            now.checksums[stamp] = checksum
        now.facts[checksum] = before.facts[checksum]
        if folder not in prefixes:
            prefixes[folder] = project.file_of(folder)
        file = os.fsencode(f"{prefixes[folder]}/{name}").decode(errors="replace")
        found.append((file, msgspec.json.decode(now.facts[checksum], type=FileFacts)))
    return merged(found), now
