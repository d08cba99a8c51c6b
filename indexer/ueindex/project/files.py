"""Where a project's descriptors, config and source are read from: the disk, or another state."""

import errno
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Final
from unicodedata import normalize

from ueindex.errors import ConfigError
from ueindex.files import read_text

Content = bytes | Path | Callable[[], bytes]
"""The bytes themselves, a file on disk that holds them, or a function that fetches them."""
SOURCE_SUFFIXES: Final = (".h", ".hpp", ".inl", ".cpp", ".cc", ".cxx")


class FileTree(ABC):
    """Paths are absolute. The first two methods raise `OSError` as the system would."""

    @abstractmethod
    def list_folder(self, folder: Path) -> dict[str, bool]:
        """Return each name, and whether it is a folder."""

    @abstractmethod
    def read_bytes(self, file: Path) -> bytes: ...

    @abstractmethod
    def real_path(self, path: Path) -> str:
        """The result is the same for every link to one folder."""

    @abstractmethod
    def stats(self, folder: Path, names: Collection[str]) -> dict[str, os.stat_result]:
        """Return the status of those of a folder's files that are read from the disk in place."""

    def read_text(self, file: Path, errors: str = "strict") -> str:
        return read_text(file, errors, self.read_bytes)

    def is_folder(self, path: Path) -> bool:
        """This is also true of one that cannot be listed, such as a link to an absent drive."""
        try:
            self.list_folder(path)
        except OSError as error:
            return not isinstance(error, FileNotFoundError | NotADirectoryError)
        return True

    def _names(self, folder: Path) -> list[str]:
        try:
            return sorted(self.list_folder(folder))
        except OSError:
            return []

    def entries(self, folder: Path) -> dict[str, Path]:
        """Key the entries by lower-case name. A folder that cannot be listed has none."""
        return {name.lower(): folder / name for name in reversed(self._names(folder))}

    def find(self, folder: Path, pattern: str) -> list[Path]:
        """Return the paths that match one such as `Platforms/*/Config`, in any letter case."""
        found = [folder]
        for part in pattern.lower().split("/"):
            found = [
                parent / name
                for parent in found
                for name in self._names(parent)
                if name[0] != "." and fnmatchcase(name.lower(), part)
            ]
        return found

    def walk(
        self, folders: Iterable[Path], suffixes: tuple[str, ...], *, strict: bool = True
    ) -> Iterator[Path]:
        """Yield the files below some folders, through links too. Suffixes are in lower case."""
        for folder, names in self.walk_folders(folders, suffixes, strict=strict):
            yield from (folder / name for name in names)

    def walk_folders(
        self, folders: Iterable[Path], suffixes: tuple[str, ...], *, strict: bool = True
    ) -> Iterator[tuple[Path, list[str]]]:
        """Walk as `walk` does, but yield each folder with the names of its files."""
        seen, pending = set[str](), sorted(folders, reverse=True)
        while pending:
            if (real := self.real_path(folder := pending.pop())) in seen:
                continue
            seen.add(real)
            try:
                listed = sorted(self.list_folder(folder).items())
            except OSError as error:
                if strict and not isinstance(error, NotADirectoryError | FileNotFoundError):
                    problem = f"{folder}: Cannot list it ({error.strerror}). Check the path."
                    raise ConfigError(problem) from None
                continue
            files = (name for name, is_folder in listed if not is_folder)
            yield folder, [name for name in files if name.lower().endswith(suffixes)]
            pending += [folder / name for name, is_folder in reversed(listed) if is_folder]


class Disk(FileTree):
    def list_folder(self, folder: Path) -> dict[str, bool]:
        try:
            with os.scandir(folder) as entries:
                return {entry.name: _is_folder(entry) for entry in entries}
        except FileNotFoundError as error:
            if os.path.lexists(folder):
                raise OSError(errno.ENODEV, error.strerror, str(folder)) from None
            raise

    def read_bytes(self, file: Path) -> bytes:
        return file.read_bytes()

    def real_path(self, path: Path) -> str:
        return os.path.realpath(path)

    def stats(self, folder: Path, names: Collection[str]) -> dict[str, os.stat_result]:
        wanted = set(names)
        # On Windows a listing has them already, and asking for each file is slow.
        with suppress(OSError), os.scandir(folder) as entries:
            return {entry.name: entry.stat() for entry in entries if entry.name in wanted}
        return {}


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir() or ("." not in entry.name and not os.path.exists(entry.path))
    except OSError:
        return "." not in entry.name


DISK: Final = Disk()


def is_lfs_pointer(text: str) -> bool:
    return text.startswith("version https://") and "oid sha256:" in text[:1024]


def spellings(folder: str) -> dict[str, str]:
    """Return the names in a folder on disk, each under itself and as `folded` gives it."""
    try:
        names = os.listdir(folder)
    except (OSError, ValueError):
        return {}
    return {folded(name): name for name in names} | {name: name for name in names}


def folded(name: str) -> str:
    """Give one form to all the ways to write a name. macOS may spell é as two characters."""
    return normalize("NFC", name).lower()


class Overlay(FileTree):
    """Some files with other content, or with None for absent, over another tree or over nothing.

    A folder exists if the tree below has it, or if one of these files is in it.
    """

    def __init__(
        self, contents: Mapping[Path, Content | None], below: FileTree | None = DISK
    ) -> None:
        self._below = below
        self._contents = {_key(path): content for path, content in contents.items()}
        self._folders: dict[str, dict[str, bool]] = {}
        for path, content in contents.items():
            if content is not None:
                self._add(os.path.normpath(path))

    def _add(self, path: str) -> None:
        is_folder = is_known = False
        while not is_known and (parts := os.path.split(path))[1]:
            path, name = parts
            is_known = (key := os.path.normcase(path)) in self._folders
            self._folders.setdefault(key, {})[name] = is_folder
            is_folder = True

    def list_folder(self, folder: Path) -> dict[str, bool]:
        added = self._folders.get(key := _key(folder), {})
        try:
            if self._below is None:
                raise _absent(folder)
            below = self._below.list_folder(folder)
        except (FileNotFoundError, NotADirectoryError):
            if not added:
                raise
            below = {}
        replaced = set(map(os.path.normcase, added))
        return added | {
            name: is_folder
            for name, is_folder in below.items()
            if (own := os.path.normcase(name)) not in replaced
            and os.path.join(key, own) not in self._contents
        }

    def read_bytes(self, file: Path) -> bytes:
        if (key := _key(file)) not in self._contents and self._below:
            return self._below.read_bytes(file)
        content = self._contents.get(key)
        if content is None:
            raise _absent(file)
        if isinstance(content, Path):
            return content.read_bytes()
        if callable(content):
            content = self._contents[key] = content()
        return content

    def real_path(self, path: Path) -> str:
        return self._below.real_path(path) if self._below else _key(path)

    def stats(self, folder: Path, names: Collection[str]) -> dict[str, os.stat_result]:
        key = os.path.join(_key(folder), "")
        same = [name for name in names if key + os.path.normcase(name) not in self._contents]
        return self._below.stats(folder, same) if self._below else {}


def _key(path: Path) -> str:
    return os.path.normcase(os.path.normpath(path))


def _absent(path: Path) -> OSError:
    return FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(path))
