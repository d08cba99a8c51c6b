"""Chooses between the interpreted reader and the compiled one, and caches the latter."""

import hashlib
import os
import shutil
import sys
import time
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Final

import ueparse
from ueindex.reporter import Reporter
from ueindex.store.location import cache_folder
from ueparse.properties.reader import Interpreted, Mode

SECONDS_PER_EXPORT: Final = 50e-6
"""The interpreted reader takes this long on average."""
WORTH_LOADING: Final = 1.0
WORTH_COMPILING: Final = 20.0
"""Loading or compiling pays once a job would take this many seconds interpreted, on all cores."""
_SEAL: Final = "checksum"
_UNUSED_SECONDS: Final = 30 * 86_400


def reader_for(seconds: float) -> Mode:
    """Choose the reader for a job of `seconds` when interpreted. This never compiles."""
    if seconds < WORTH_LOADING or not (name := _name()):
        return Interpreted
    folder = cache_folder() / name
    with suppress(FileNotFoundError):
        return _load_if_sound(folder)
    return Interpreted


@cache
def _load_if_sound(folder: Path) -> Mode:
    if not _is_sound(folder):
        raise FileNotFoundError(folder)  # which is not cached
    return _load(folder)


def compile_reader(reporter: Reporter) -> None:
    """Compile the reader if it is needed and possible. Other commands wait for the first."""
    from filelock import FileLock

    if not (name := _name()) or _is_sound(folder := cache_folder() / name):
        return
    with suppress(OSError):  # where nothing can be kept, the reader stays interpreted
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not _is_sound(folder):
                reporter.notice("Compiling the reader for large projects. This is done once.")
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                _load.cache_clear()
                _load(folder)
                (folder / _SEAL).write_text(_checksum(folder))
                _sweep(folder)


@cache
def _load(folder: Path) -> Mode:
    from ueparse.properties import jit

    return jit.load(str(folder))


@cache
def _name() -> str | None:
    """Name the cache after all that the machine code depends on. Return None without Numba.

    Numba's own cache watches one file of the source, and compiles anew without a word.
    """
    numba = find_spec("numba")
    if not (numba and numba.origin):
        return None
    from llvmlite import binding

    source = Path(ueparse.__file__).parent
    stamps = [
        (str(file), file.stat().st_mtime_ns)
        for file in (Path(numba.origin), source / "properties/jit/__init__.py")
    ]
    processor = binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    digest = hashlib.sha256(
        repr((stamps, processor, sys.version, _checksum(source, "*.py"))).encode()
    )
    return f"reader-{digest.hexdigest()[:16]}"


def _checksum(folder: Path, pattern: str = "*.nb?") -> str:
    digest = hashlib.sha256()
    for file in sorted(folder.rglob(pattern)):
        digest.update(file.name.encode() + file.read_bytes())
    return digest.hexdigest()


def _is_sound(folder: Path) -> bool:
    """Whether the cache is intact and writable. Numba runs damaged code, and skips read-only."""
    try:
        is_sound = (folder / _SEAL).read_bytes() == _checksum(folder).encode()
        os.utime(folder)
    except OSError:
        return False
    return is_sound and os.access(folder, os.W_OK)


def _sweep(kept: Path) -> None:
    """Delete the compiled readers that have not been used for a month."""
    for folder in kept.parent.glob("reader-" + "[0-9a-f]" * 16):
        if folder.stat().st_mtime < time.time() - _UNUSED_SECONDS:
            shutil.rmtree(folder)
            Path(f"{folder}.lock").unlink(missing_ok=True)
