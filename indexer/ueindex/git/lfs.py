"""Git LFS pointers, and the local store of their objects."""

import filecmp
import hashlib
import os
import re
from pathlib import Path
from typing import Final, NamedTuple

from ueindex.git.process import Git

_LONGEST: Final = 1024
_POINTER: Final = re.compile(
    rb"version https://\S+\s.*?^oid sha256:([0-9a-f]{64})\s+size (\d{1,18})\s*\Z",
    re.DOTALL | re.MULTILINE,
)


class Pointer(NamedTuple):
    sha256: str
    size: int


def read_pointer(file: Path) -> Pointer | None:
    with file.open("rb") as content:
        found = _POINTER.match(content.read(_LONGEST))
    return found and Pointer(found[1].decode(), int(found[2]))


def is_same(blob: Path, file: Path) -> bool:
    """Tell whether a blob has the content of a file, or points to that."""
    if not (pointer := read_pointer(blob)):
        return filecmp.cmp(blob, file, shallow=False)
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest() == pointer.sha256


def object_folders(git: Git) -> list[Path]:
    """Return the repository's own store, and those that it borrows objects from."""
    common = git.path("--git-common-dir")
    storage = git.answer("config", "--path", "--get", "lfs.storage") or "lfs"
    alternates = common / "objects/info/alternates"
    lenders = os.fsdecode(alternates.read_bytes()).splitlines() if alternates.is_file() else []
    borrowed = (common / "objects" / lender / "../lfs/objects" for lender in lenders)
    return [common / storage / "objects", *borrowed]


def find_object(pointer: Pointer, folders: list[Path]) -> Path | None:
    name = pointer.sha256
    files = (folder / name[:2] / name[2:4] / name for folder in folders)
    return next((f for f in files if f.is_file() and f.stat().st_size == pointer.size), None)
