"""The one way to read the text of a user's file, and the one way to write one."""

import json
import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Final, TextIO

from ueindex.errors import ConfigError, StoreError

_CONTENT_SUFFIXES: Final = (".uasset", ".umap", ".uexp", ".ubulk")
_SETTINGS_SUFFIXES: Final = (".toml", ".ini", ".uproject", ".uplugin")
_PACKAGE_MAGIC: Final = b"\xc1\x83\x2a\x9e"
_REGISTRY_MAGIC: Final = b"\xe7\x9e\x7f\x71\x3a\x49\xb0\xe9"
BASELINE_NAME: Final = "ueindex-baseline.txt"
BASELINE_HEADING: Final = "# Findings that `ueindex check` accepts"


def decode(data: bytes, source: object, errors: str = "strict") -> str:
    """Decode UTF-8 or UTF-16, with or without a byte-order mark."""
    try:
        return data.decode(json.detect_encoding(data), errors)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ConfigError(f"{source}:{line}: This is not UTF-8. Save the file as UTF-8.") from None


def read_text(
    file: Path, errors: str = "strict", read: Callable[[Path], bytes] = Path.read_bytes
) -> str:
    try:
        return decode(read(file), file, errors)
    except OSError as error:
        raise ConfigError(f"{file}: Cannot read it ({error.strerror}). Check the path.") from None


@contextmanager
def replacing(file: Path, *, make_folder: bool = False) -> Iterator[Path]:
    """Yield a path to write to, which then takes the place of `file`: whole or not at all.

    A link stays, and its target is replaced. The file keeps its mode.
    """
    try:
        if file.is_dir():
            raise StoreError(f"{file}: This is a folder. Name a file.")
        if file.exists() and not file.is_file():  # a pipe or a device, such as /dev/stdout
            yield file
            return
        target = Path(os.path.realpath(file))
        if make_folder:
            target.parent.mkdir(parents=True, exist_ok=True)
        with _draft_for(target) as draft:
            yield draft
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
            draft.replace(target)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise StoreError(
            f"{file}: Cannot write it ({cause}). Check the path, the disk space and the "
            "permissions, and close any program that has it open."
        ) from None


@contextmanager
def _draft_for(target: Path) -> Iterator[Path]:
    """Yield an empty file beside the target, which the same people may read."""
    old = target.stat() if os.path.lexists(target) else None
    if old and not os.access(target, os.W_OK):
        raise StoreError(f"{target}: It is read-only. Check it out, and try again.")
    draft = target.with_name(f".ueindex-{os.urandom(4).hex()}")
    draft.touch(0o600 if old else 0o666, exist_ok=False)
    try:
        if old:
            if sys.platform != "win32":
                with suppress(OSError):  # only root may give a file away
                    os.chown(draft, -1, old.st_gid)
                    os.chown(draft, old.st_uid, -1)
            with suppress(PermissionError):  # some network drives have no modes
                draft.chmod(stat.S_IMODE(old.st_mode))
        yield draft
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(prefix="ueindex-") as folder:
        yield Path(folder)


def write_bytes(file: Path, content: bytes) -> None:
    with replacing(file) as draft:
        draft.write_bytes(content)


def write_new(file: Path, toml: str) -> None:
    if file.exists():
        raise ConfigError(f"{file}: It exists already. Choose a new file, and include that.")
    if file.suffix.lower() != ".toml" or file.is_symlink():
        check_output(file)
    write_bytes(file, toml.encode())


@contextmanager
def writing_output(
    file: Path, encoding: str = "utf-8", *, make_folder: bool = False
) -> Iterator[TextIO]:
    """Open the text file that `--output` or `--svg` asks for."""
    check_output(file)
    with (
        replacing(file, make_folder=make_folder) as draft,
        draft.open("w", encoding=encoding, errors="backslashreplace", newline="") as out,
    ):
        yield out


def check_output(file: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse to put a result in the place of a package, a config, a baseline or one of `inputs`."""
    if what := _known_as(file, inputs):
        raise StoreError(f"{file}: This is {what}, so nothing was written. Choose another file.")


def _known_as(file: Path, inputs: Iterable[Path]) -> str | None:
    target = Path(os.path.realpath(file))
    # Windows drops the dots and spaces that end a name.
    names = [path.name.lower().rstrip(". ") for path in (file, target)]
    start = _start_of(target)
    if is_registry(target):
        return "the asset registry of a build"
    if start.startswith(_PACKAGE_MAGIC) or any(n.endswith(_CONTENT_SUFFIXES) for n in names):
        return "the place of a package"
    if any(name.endswith(_SETTINGS_SUFFIXES) for name in names):
        return "the place of a config file"
    if BASELINE_HEADING.encode() in start or BASELINE_NAME in names:
        return "the place of a baseline"
    if any(_is_same(target, other) for other in inputs):
        return "a file that ueindex reads, such as the baseline or a part of the config"
    return None


def is_registry(file: Path) -> bool:
    return _start_of(file).startswith(_REGISTRY_MAGIC)


def _start_of(file: Path) -> bytes:
    with suppress(OSError):
        if file.is_file():
            with file.open("rb") as content:
                return content.read(len(BASELINE_HEADING) + 3)  # there may be a byte-order mark
    return b""


def _is_same(target: Path, other: Path) -> bool:
    try:
        return target.samefile(other)
    except OSError:
        return str(target).lower() == os.path.realpath(other).lower()
