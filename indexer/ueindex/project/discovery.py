"""Finds the project that a folder belongs to, and the content that the engine would mount."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Final, NamedTuple

from ueindex.errors import ProjectError
from ueindex.project.config import CONFIG_NAME, Config
from ueindex.project.files import DISK, FileTree

PACKAGE_SUFFIXES: Final = (".uasset", ".umap")
_PLUGIN_HOMES: Final = ("plugins", "mods")
_BUILD_OUTPUT: Final = {"binaries", "deriveddatacache", "intermediate", "saved"}
_PLUGIN_PARTS: Final = {"config", "content", "resources", "shaders", "source", *_BUILD_OUTPUT}


class Mount(NamedTuple):
    name: str
    """`/Game`, or a plugin's name after a slash."""
    folder: str
    """Absolute, ending with a separator."""
    prefix: str
    """The same folder as the index spells it: relative to the root, with and ending in `/`."""


class Project(NamedTuple):
    root: Path
    name: str
    descriptor: dict[str, Any]
    """What the `.uproject` or `.uplugin` says; empty without one."""
    homes: tuple[Path, ...]
    """The root and each plugin's folder: where `Source` and `Config` may be."""
    mounts: tuple[Mount, ...]
    config: Config
    files: FileTree = DISK
    """Everything but packages is read through this."""
    replaced_ini: tuple[tuple[str, Path | None], ...] = ()
    """Other content for some `.ini` files, or None for those to leave out."""

    def files_under(
        self, folder: str, suffixes: tuple[str, ...], *, strict: bool = True
    ) -> Iterator[Path]:
        """The files in `Config` or `Source` of the project, its plugins and their platforms."""
        places = (folder, f"Platforms/*/{folder}", f"Restricted/*/{folder}")
        tops = [top for home in self.homes for p in places for top in self.files.find(home, p)]
        return self.files.walk(tops, suffixes, strict=strict)

    def locate(self, file: str) -> tuple[Mount, str] | None:
        """The mount of a package file named as in the index, and its path within that mount."""
        inside = [mount for mount in self.mounts if file.lower().startswith(mount.prefix.lower())]
        if not inside or not file.lower().endswith(PACKAGE_SUFFIXES):
            return None
        mount = max(inside, key=lambda mount: len(mount.prefix))
        return mount, file[len(mount.prefix) :]

    def package_of(self, file: str) -> str | None:
        found = self.locate(file)
        return found and f"{found[0].name}/{found[1].rpartition('.')[0]}"

    def file_of(self, path: Path) -> str:
        """A path on disk as the index spells it."""
        return _relative(path, self.root)


def find_project(start: str | os.PathLike[str] = ".") -> Project:
    """The nearest project at or above `start`, as it is on disk now."""
    path = Path(os.path.abspath(start))
    if not path.exists():
        raise ProjectError(f"{path}: There is no such folder. Check --project.")
    return load_project(_find_root(path if path.is_dir() else path.parent).resolve())


def load_project(root: Path, files: FileTree = DISK) -> Project:
    """The project in exactly this folder, as `files` has it."""
    entries = files.entries(root)
    descriptors = _named(entries, ".uproject") or _named(entries, ".uplugin")
    descriptor = read_descriptor(descriptors[0], files) if descriptors else {}
    file = entries.get(CONFIG_NAME)
    config = Config(file, files.read_text(file)) if file else Config(root / CONFIG_NAME)

    if descriptors and descriptors[0].suffix.lower() == ".uplugin":
        homes = list(_plugins(files, root, set()))
    else:
        searched = [entries[name] for name in _PLUGIN_HOMES if name in entries]
        searched += [root / _native(p) for p in descriptor.get("AdditionalPluginDirectories", [])]
        seen = {files.real_path(root)}
        homes = [("Game", root), *(p for home in searched for p in _plugins(files, home, seen))]
    mounts = [(name, folder) for name, home in homes if (folder := _content_of(files, home))]
    return Project(
        root,
        descriptors[0].stem if descriptors else root.name,
        descriptor,
        tuple(home for _, home in homes),
        tuple(
            _mount(name, folder, root) for name, folder in _with_extra(mounts, config, root, files)
        ),
        config,
        files,
    )


def _find_root(start: Path) -> Path:
    nearest = plugin = None
    for folder in (start, *start.parents):
        entries = DISK.entries(folder)
        if _named(entries, ".uproject"):
            owned = plugin is None or plugin.relative_to(folder).parts[0].lower() in _PLUGIN_HOMES
            return folder if owned or plugin is None else plugin
        if _named(entries, ".uplugin"):
            plugin = plugin or folder
        elif nearest is None and (CONFIG_NAME in entries or "content" in entries):
            nearest = folder
    if found := plugin or nearest:
        return found
    raise ProjectError(
        f"{start}: There is no .uproject, .uplugin or Content folder here or above. "
        "Run ueindex inside a project, or name one with --project."
    )


def _named(entries: dict[str, Path], suffix: str) -> list[Path]:
    return sorted(p for name, p in entries.items() if name.endswith(suffix) and name[0] != ".")


def _is_unlistable(files: FileTree, folder: Path) -> bool:
    return not files.entries(folder) and files.is_folder(folder) and not _is_empty(files, folder)


def _is_empty(files: FileTree, folder: Path) -> bool:
    try:
        return not files.list_folder(folder)
    except OSError:
        return False


def _content_of(files: FileTree, home: Path) -> Path | None:
    # A folder that we cannot look into is mounted whole, so that the scan reports it.
    return home if _is_unlistable(files, home) else files.entries(home).get("content")


def _plugins(files: FileTree, folder: Path, seen: set[str]) -> Iterator[tuple[str, Path]]:
    if (real := files.real_path(folder)) in seen:
        return
    seen.add(real)
    entries = files.entries(folder)
    descriptors = _named(entries, ".uplugin")
    if descriptors or _is_unlistable(files, folder):
        yield descriptors[0].stem if descriptors else folder.name, folder
    if _named(entries, ".uproject") and not descriptors:
        return  # a sample project that a plugin ships
    skipped = _PLUGIN_PARTS if descriptors else _BUILD_OUTPUT
    for name, child in sorted(entries.items()):
        if name not in skipped and name[0] != "." and files.is_folder(child):
            yield from _plugins(files, child, seen)


def read_descriptor(file: Path, files: FileTree = DISK) -> dict[str, Any]:
    text = files.read_text(file)
    try:
        descriptor = json.loads(text)
    except ValueError as error:
        if "AdditionalPluginDirectories" not in text:
            return {}  # nothing in it decides what is scanned
        raise ProjectError(f"{file}: {error}. Correct the JSON.") from None
    descriptor = descriptor if isinstance(descriptor, dict) else {}
    folders = descriptor.get("AdditionalPluginDirectories", [])
    if not isinstance(folders, list) or not all(isinstance(folder, str) for folder in folders):
        raise ProjectError(f"{file}: Make AdditionalPluginDirectories a list of paths.")
    return dict(descriptor)


def _with_extra(
    mounts: list[tuple[str, Path]], config: Config, root: Path, files: FileTree
) -> list[tuple[str, Path]]:
    """The config's mounts replace any of the same name or folder."""
    for key, value in config.section("mounts", dict[str, str], {}).items():
        name = key.replace("\\", "/").strip("/")
        folder = Path(os.path.abspath(root / os.path.expandvars(_native(value))))
        if not name or not files.is_folder(folder):
            problem = f"The mount '{key}' needs a name and a folder, and {folder} must exist."
            raise config.error(("mounts", key), problem)
        kept = [m for m in mounts if m[0].lower() != name.lower() and m[1] != folder]
        mounts = [*kept, (name, folder)]
    return mounts


def _native(path: str) -> str:
    return os.path.expanduser(path.replace("\\", "/"))


def _mount(name: str, folder: Path, root: Path) -> Mount:
    relative = _relative(folder, root)
    prefix = "" if relative == "." else f"{relative}/"
    return Mount(f"/{name}", os.path.join(long_path(folder), ""), prefix)


def _relative(path: Path, root: Path) -> str:
    same_drive = path.drive.lower() == root.drive.lower()
    return Path(os.path.relpath(path, root) if same_drive else path).as_posix()


def long_path(path: Path | str) -> str:
    """An absolute path in the form that lifts Windows' limit of 260 characters."""
    text = os.path.abspath(path)
    if os.name != "nt" or text.startswith("\\\\?\\"):
        return text
    return f"\\\\?\\UNC{text[1:]}" if text.startswith("\\\\") else f"\\\\?\\{text}"
