"""C++ modules whose source is not here, as on an artist's machine, and their compiled code."""

from collections.abc import Iterator
from pathlib import Path
from typing import Final, NamedTuple

from ueindex.project import Project
from ueindex.project.modules import module_names, source_folders
from ueindex.references.mentions import Catalogue
from ueindex.references.strings import texts_with_slash

_LIBRARY_SUFFIXES: Final = (".dll", ".so", ".dylib")


class Module(NamedTuple):
    name: str
    home: Path
    """The folder of the project or plugin whose descriptor names it."""


def without_source(project: Project) -> Iterator[Module]:
    """Yield the modules of the project and its enabled plugins that have no `.cpp` file here."""
    homes = {plugin.folder: plugin.descriptor for plugin in project.plugins if plugin.is_enabled}
    homes.setdefault(project.root, project.descriptor)
    for home, descriptor in sorted(homes.items()):
        if names := module_names(descriptor):
            present = source_folders(project, home, descriptor)
            yield from (Module(name, home) for name in names if name.lower() not in present)


def absent_source(project: Project) -> str | None:
    for module in without_source(project):
        return f"the C++ source of {module.name} is not here"
    return None


def editor_libraries(project: Project, module: Module) -> Iterator[tuple[str, bytes]]:
    """Yield the name and bytes of each, such as `Binaries/Win64/UnrealEditor-Game.dll`."""
    for file in project.files.find(module.home, "Binaries/*/*Editor-*"):
        is_its = module.name.lower() in file.stem.lower().split("-")[1:2]
        if is_its and file.suffix.lower() in _LIBRARY_SUFFIXES:
            try:
                data = project.files.read_bytes(file)
            except OSError:
                continue
            if b"\0" in data:  # an LFS pointer is text
                yield project.file_of(file), data


def mentions_in_library(catalogue: Catalogue, data: bytes) -> list[int]:
    texts = {text for _, text in texts_with_slash(data)}
    # No length comes before a literal, so its first letter may be the last of the one before.
    texts |= {text[1:] for text in texts}
    return [node for text in texts for node in catalogue.in_string(text)]
