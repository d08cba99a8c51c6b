"""Finds the project that a folder belongs to, and the content that the engine would mount."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Final, NamedTuple

from ueindex.errors import ProjectError
from ueindex.project.config import CONFIG_NAME, Config
from ueindex.project.descriptors import PLUGIN_FOLDERS, Descriptor, read_descriptor
from ueindex.project.files import DISK, FileTree, is_lfs_pointer
from ueindex.project.plugins import Plugin, enabled_names, find_plugins

PACKAGE_SUFFIXES: Final = (".uasset", ".umap")
MountSettings = dict[str, str | bool]
_PLUGIN_TOPS: Final = ("plugins", "mods", "platforms", "restricted")
_EXTENSIONS: Final = ("", "Platforms/*/", "Restricted/*/", "Restricted/*/Platforms/*/")
"""Where the engine looks for `Plugins`, `Config` and `Source`."""


class Mount(NamedTuple):
    name: str
    """`/Game`, or a plugin's name after a slash."""
    folder: str
    """It is absolute, and ends with a separator."""
    prefix: str
    """The same folder as the index spells it: relative to the root, with and ending in `/`."""
    unloaded: str = ""
    """Why the engine would not mount it, if so. It is indexed all the same."""


class Project(NamedTuple):
    root: Path
    name: str
    descriptor: Descriptor
    """What the `.uproject` or `.uplugin` says; empty without one."""
    mounts: tuple[Mount, ...]
    config: Config
    plugins: tuple[Plugin, ...]
    """These are in the project's folders, enabled or not."""
    enabled: frozenset[str]
    """A descriptor enables these plugins, wherever they are. Names are in lower case."""
    declared: frozenset[str]
    """The config declares these mounts without a folder. Names are in lower case."""
    files: FileTree = DISK
    """Everything but packages is read through this."""
    commit: str = ""
    """The project is a checkout of this commit, if it does not stand for the disk."""

    @property
    def is_lone_plugin(self) -> bool:
        return bool(self.plugins) and self.plugins[0].folder == self.root

    @property
    def homes(self) -> tuple[Path, ...]:
        """Return the root and each plugin's folder: where `Source` and `Config` may be."""
        return tuple(dict.fromkeys([self.root, *(plugin.folder for plugin in self.plugins)]))

    def without_disabled_plugins(self) -> "Project":
        """The engine reads no `Config` or `Source` of a disabled plugin."""
        return self._replace(plugins=tuple(plugin for plugin in self.plugins if plugin.is_enabled))

    def files_under(
        self, folder: str, suffixes: tuple[str, ...], *, strict: bool = True
    ) -> Iterator[Path]:
        """Yield the files in `Config` or `Source` of the project, its plugins and platforms."""
        return self.files.walk(self.folders_named(folder), suffixes, strict=strict)

    def folders_named(self, folder: str) -> list[Path]:
        return [top for home in self.homes for top in _extended(self.files, home, folder)]

    def locate(self, file: str) -> tuple[Mount, str] | None:
        """Return the mount of a package file of the index, and its path within that mount."""
        inside = [mount for mount in self.mounts if file.lower().startswith(mount.prefix.lower())]
        if not inside or not file.lower().endswith(PACKAGE_SUFFIXES):
            return None
        mount = max(inside, key=lambda mount: len(mount.prefix))
        return mount, file[len(mount.prefix) :]

    def mounts_of(self, path: str) -> list[tuple[Mount, str]]:
        """Return each mount that holds a path such as `/Game/Props/T_A`, with the rest of it."""
        inside = (m for m in self.mounts if f"{path}/".lower().startswith(f"{m.name}/".lower()))
        return [(mount, path[len(mount.name) + 1 :]) for mount in inside]

    def package_of(self, file: str) -> str | None:
        found = self.locate(file)
        return found and f"{found[0].name}/{found[1].rpartition('.')[0]}"

    def file_of(self, path: Path) -> str:
        return _relative(path, self.root)


def find_project(start: str | os.PathLike[str] = ".") -> Project:
    """Return the nearest project at or above `start`, as it is on disk now."""
    path = Path(os.path.abspath(start))
    if not path.exists():
        raise ProjectError(f"{path}: There is no such folder. Check --project.")
    return load_project(_find_root(path if path.is_dir() else path.parent).resolve())


def load_project(root: Path, files: FileTree = DISK) -> Project:
    """Return the project in exactly this folder, as `files` has it."""
    entries = files.entries(root)
    descriptors = _named(entries, ".uproject") or _named(entries, ".uplugin")
    descriptor = read_descriptor(descriptors[0], files) if descriptors else {}
    name = descriptors[0].stem if descriptors else root.name
    text = files.read_text(entries[CONFIG_NAME]) if CONFIG_NAME in entries else ""
    config = Config(
        entries.get(CONFIG_NAME, root / CONFIG_NAME), "" if is_lfs_pointer(text) else text
    )
    extra, declared = _configured_mounts(config, root, files)

    if descriptors and descriptors[0].suffix.lower() == ".uplugin":
        plugins, mounts = find_plugins(files, [root], set()), []
        enabled = enabled_names({}, plugins, [name, *declared])
    else:
        searched = [*_extended(files, root, "Plugins"), *files.find(root, "Mods")]
        searched += [root / _native(folder) for folder in descriptor.get(PLUGIN_FOLDERS, [])]
        plugins = find_plugins(files, searched, {files.real_path(root)})
        enabled = enabled_names(descriptor, plugins, declared)
        mounts = [_mount("Game", entries["content"], root)] if "content" in entries else []
    plugins = [p._replace(is_enabled=p.name.lower() in enabled and not p.inside) for p in plugins]
    for plugin in plugins:
        # A folder that we cannot look into is mounted whole, so that the scan reports it.
        folders = files.find(plugin.folder, "Content") if plugin.is_listable else [plugin.folder]
        unloaded = "" if plugin.name.lower() in declared else plugin.why_not_mounted
        mounts += (_mount(plugin.name, f, root)._replace(unloaded=unloaded) for f in folders)
    for mount in extra:
        kept = (m for m in mounts if m.name.lower() != mount.name.lower())
        mounts = [*(m for m in kept if Path(m.folder) != Path(mount.folder)), mount]
    return Project(
        root,
        name,
        descriptor,
        tuple(mounts),
        config,
        tuple(plugins),
        frozenset(enabled),
        declared,
        files,
    )


def _extended(files: FileTree, home: Path, folder: str) -> list[Path]:
    return [found for extension in _EXTENSIONS for found in files.find(home, extension + folder)]


def _find_root(start: Path) -> Path:
    nearest = plugin = None
    for folder in (start, *start.parents):
        entries = DISK.entries(folder)
        if _named(entries, ".uproject"):
            if plugin and plugin.relative_to(folder).parts[0].lower() not in _PLUGIN_TOPS:
                return plugin
            return folder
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


def _configured_mounts(
    config: Config, root: Path, files: FileTree
) -> tuple[list[Mount], frozenset[str]]:
    """Return the mounts with a folder, which replace any of that name or folder, and the rest."""
    mounts, declared = [], set()
    for key, value in config.section("mounts", MountSettings, {}).items():
        name = key.replace("\\", "/").strip("/")
        if isinstance(value, bool):
            if not value or not name or "/" in name:
                problem = f"Give the mount '{key}' a folder, or declare it as in MyPlugin = true."
                raise config.error(("mounts", key), problem)
            declared.add(name.lower())
            continue
        folder = Path(os.path.abspath(root / os.path.expandvars(_native(value))))
        if not name or not files.is_folder(folder):
            problem = f"The mount '{key}' needs a name and a folder, and {folder} must exist."
            raise config.error(("mounts", key), problem)
        mounts.append(_mount(name, folder, root))
    return mounts, frozenset(declared)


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
    """Return an absolute path in the form that lifts Windows' limit of 260 characters."""
    text = os.path.abspath(path)
    if os.name != "nt" or text.startswith("\\\\?\\"):
        return text
    return f"\\\\?\\UNC{text[1:]}" if text.startswith("\\\\") else f"\\\\?\\{text}"
