"""The plugins in a project's folders, and which of them the engine would load."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Final, NamedTuple

from ueindex.project.descriptors import Descriptor, flag, plugin_references, read_descriptor
from ueindex.project.files import FileTree

_BUILD_OUTPUT: Final = {"binaries", "deriveddatacache", "intermediate", "saved"}
_PLUGIN_PARTS: Final = {"config", "content", "resources", "shaders", "source", *_BUILD_OUTPUT}


class Plugin(NamedTuple):
    name: str
    folder: Path
    descriptor: Descriptor
    inside: str = ""
    """The plugin that holds this one. The engine does not look there."""
    is_listable: bool = True
    """This is false for a folder that we cannot look into, which may hold any plugins."""
    is_enabled: bool = False

    @property
    def why_not_mounted(self) -> str:
        """Return why the engine would not mount its content; empty if it would."""
        if not self.is_listable:
            return ""
        if self.inside:
            return f"the engine does not find the plugin {self.name} inside {self.inside}"
        if not self.is_enabled:
            return f"the plugin {self.name} is disabled"
        if flag(self.descriptor, "CanContainContent") or flag(self.descriptor, "CanContainVerse"):
            return ""
        return f"{self.name}.uplugin does not set CanContainContent"


def find_plugins(files: FileTree, folders: Iterable[Path], seen: set[str]) -> list[Plugin]:
    """Search below these folders. `seen` has the real paths of the folders to pass over."""
    plugins = [plugin for folder in folders for plugin in _search(files, folder, seen, "")]
    # Last, since a project may name a folder inside a plugin as one to search.
    for outer in plugins:
        for folder in _children(files, outer.folder, _PLUGIN_PARTS):
            plugins += _search(files, folder, seen, outer.name)
    return plugins


def _search(files: FileTree, folder: Path, seen: set[str], inside: str) -> Iterator[Plugin]:
    if (real := files.real_path(folder)) in seen:
        return
    seen.add(real)
    try:
        names = sorted(name for name in files.list_folder(folder) if name[0] != ".")
    except (FileNotFoundError, NotADirectoryError):
        return
    except OSError:
        yield Plugin(folder.name, folder, {}, inside, is_listable=False)
        return
    if file := next((folder / n for n in names if n.lower().endswith(".uplugin")), None):
        yield Plugin(file.stem, folder, {} if inside else read_descriptor(file, files), inside)
    elif not any(name.lower().endswith(".uproject") for name in names):  # a plugin's sample
        for child in _children(files, folder, _BUILD_OUTPUT):
            yield from _search(files, child, seen, inside)


def _children(files: FileTree, folder: Path, skipped: Collection[str]) -> list[Path]:
    try:
        listed = files.list_folder(folder)
    except OSError:
        return []
    names = (name for name, is_folder in listed.items() if is_folder and name[0] != ".")
    return [folder / name for name in sorted(names, key=str.lower) if name.lower() not in skipped]


def enabled_names(project: Descriptor, plugins: list[Plugin], forced: Iterable[str]) -> set[str]:
    """Return the names in lower case, with plugins that are not in the project's folders.

    A plugin that an enabled one needs is enabled, even where the project disables it.
    """
    stated = plugin_references(project)
    found = {plugin.name.lower(): plugin for plugin in reversed(plugins) if not plugin.inside}
    pending = [*forced, *(name for name, reference in stated.items() if reference.is_enabled)]
    pending += (name for name in found.keys() - stated.keys() if _is_on_by_default(found[name]))
    enabled = set[str]()
    while pending:
        if (name := pending.pop().lower()) not in enabled:
            enabled.add(name)
            needs = plugin_references(found[name].descriptor) if name in found else {}
            pending += (
                needed
                for needed, reference in needs.items()
                if reference.is_enabled and not (reference.is_optional and needed in stated)
            )
    return enabled


def _is_on_by_default(plugin: Plugin) -> bool:
    descriptor = plugin.descriptor
    on_demand = flag(descriptor, "ExplicitlyLoaded") or "BuiltInInitialFeatureState" in descriptor
    return on_demand or flag(descriptor, "EnabledByDefault", default=True)
