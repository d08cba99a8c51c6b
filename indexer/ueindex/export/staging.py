"""Puts an export in place whole or not at all, and touches no file that is not ours."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Final

from ueindex.errors import StoreError
from ueindex.session.sources.export_folder import CONTENTS, is_export, read_contents

KEY_PREFIX: Final = "ueindex."


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Yield an empty folder to write in, and move what it holds to `target` afterwards."""
    target = Path(os.path.realpath(target))
    if target.exists() and not target.is_dir():
        raise StoreError(f"{target}: This is a file. Export to a folder.")
    home = target if target.exists() else target.parent
    home.mkdir(parents=True, exist_ok=True)
    work = home / f".ueindex-{os.urandom(4).hex()}"
    (work / "new").mkdir(parents=True)
    try:
        yield work / "new"
        if target.exists():
            _swap(work / "new", target, work / "old")
        else:
            (work / "new").rename(target)
    finally:
        shutil.rmtree(work, ignore_errors=True)


def _swap(new: Path, target: Path, old: Path) -> None:
    """The contents file leaves first and arrives last, so a mix never passes for an export."""
    arriving: list[str] = read_contents(new)["files"]
    listed: list[str] = read_contents(target)["files"] if is_export(target) else []
    for name in arriving:
        if (target / name).exists() and not _is_ours(target / name):
            raise StoreError(
                f"{target / name}: This file is not from an export, so it was left alone. "
                "Move it, or export to another folder."
            )
    inside = [name for name in listed if ".." not in name and not Path(name).anchor]
    leaving = [name for name in inside if name not in arriving and _is_ours(target / name)]
    for name in (*arriving, CONTENTS):
        if (target / name).exists():
            shutil.copymode(target / name, new / name)
    moves = [(target / name, old / name) for name in (CONTENTS, *arriving, *leaving)]
    moves = [move for move in moves if move[0].exists()]
    moves += [(new / name, target / name) for name in (*arriving, CONTENTS)]
    done: list[tuple[Path, Path]] = []
    try:
        for source, destination in moves:
            destination.parent.mkdir(parents=True, exist_ok=True)
            done.append((source, source.replace(destination)))
    except BaseException:
        for source, destination in reversed(done):
            destination.replace(source)
        raise


def _is_ours(file: Path) -> bool:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        return f"{KEY_PREFIX}format".encode() in (pq.read_metadata(file).metadata or {})
    except (OSError, pa.ArrowException):
        return False
