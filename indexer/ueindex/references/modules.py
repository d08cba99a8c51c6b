"""C++ modules whose source is not here, as on an artist's machine, and their compiled code."""

from collections.abc import Iterator
from pathlib import Path
from typing import Final

from ueindex.project import Project
from ueindex.references.mentions import Catalogue
from ueindex.references.strings import texts_with_slash

_LIBRARY_SUFFIXES: Final = (".dll", ".so", ".dylib")


def without_source(project: Project) -> Iterator[tuple[str, Path]]:
    """The name and folder of the project, and of each plugin, that has modules and no `.cpp`."""
    homes = {p.folder: (p.name, p.descriptor) for p in project.plugins if p.is_enabled}
    homes.setdefault(project.root, (project.name, project.descriptor))
    for folder, (name, descriptor) in sorted(homes.items()):
        code = project.files.walk(project.files.find(folder, "Source"), (".cpp",))
        if descriptor.get("Modules") and not any(code):
            yield name, folder


def absent_source(project: Project) -> str | None:
    for name, _ in without_source(project):
        return f"the C++ source of {name} is not here"
    return None


def editor_libraries(project: Project, home: Path) -> Iterator[tuple[str, bytes]]:
    """Each one's name and bytes, such as those of `Binaries/Win64/UnrealEditor-Game.dll`."""
    for file in project.files.find(home, "Binaries/*/*Editor-*"):
        if file.suffix.lower() in _LIBRARY_SUFFIXES:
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
