"""Files as people and their tools name them: on disk, in git, in a Perforce depot or in Unreal."""

import os
import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Final, NamedTuple

from ueindex.changes.change import SETTINGS
from ueindex.changes.states import project_folders
from ueindex.errors import QueryError
from ueindex.project import DISK, Project
from ueindex.project.discovery import PACKAGE_SUFFIXES
from ueindex.project.files import folded, spellings
from ueindex.project.state import is_package

MENTION: Final = re.compile(r"\.(?:uasset|umap)\b", re.IGNORECASE)
_WILDCARD: Final = re.compile(r"/\S*(?:\.\.\.|\*)|\*\S*[/.]")
_ANY_ENDING: Final = ("...", "*")
_COPIED_REFERENCE: Final = re.compile(r"""[\w/.]+'"?(/[^'"]+)"?'""")
_GIT_ESCAPES: Final = re.compile(r"(?:\\[23][0-7]{2})+")
_PLUGIN_HOMES: Final = ("plugins", "mods")


class _Place(NamedTuple):
    folder: str
    """It is absolute, and spelt as on disk."""
    prefix: str
    """This is the folder as the index spells it."""
    is_likely: bool
    """Whether a project keeps files there."""


def plain(line: str) -> str:
    """Return a path with `/`, without the quotes that a shell, git or the editor put around it."""
    text = line.strip().strip("\ufeff\x1a").strip()
    if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'":
        # Git writes the bytes of a name that is not ASCII in octal.
        text = _GIT_ESCAPES.sub(
            lambda found: os.fsdecode(bytes(int(n, 8) for n in found[0].split("\\")[1:])),
            text[1:-1],
        )
    if reference := _COPIED_REFERENCE.fullmatch(text):
        return reference[1]
    return text.replace("\\", "/")


class Names:
    """Letter case counts for nothing, whatever the file system thinks. A folder is listed once."""

    def __init__(self, project: Project) -> None:
        self._project = project
        homes = [f"{folder}/" for folder in project_folders(project)]
        self._homes = tuple(map(str.lower, [*homes, *(mount.prefix for mount in project.mounts)]))
        self._is_game = any(mount.name == "/Game" for mount in project.mounts)
        self._listing, self._places = cache(spellings), cache(self._find_places)
        self._place = cache(self._find_place)

    def files(self, path: str) -> dict[str, bool]:
        """Map the files that a name stands for, as the index spells them, to whether they exist.

        A folder gives itself, ending in `/`, and the packages and settings in it.
        """
        # Either would be taken for one deleted file, and pass.
        if len(MENTION.findall(path)) > 1 or (
            _WILDCARD.search(path) and (path.endswith(_ANY_ENDING) or self.may_be_content(path))
        ):
            raise QueryError(
                f"{path}: This stands for several files. Give a folder, or one path at a time."
            )
        if MENTION.search(path) and not is_package(path):
            return {}
        is_mount = path.lower().rstrip("/") in (m.name.lower() for m in self._project.mounts)
        folder, slash, name = (path.rstrip("/") + "/." * is_mount).rpartition("/")
        places, stem = self._places(folder + slash), name.partition(".")[0]
        for place in places:
            is_anywhere = place.is_likely or not is_package(name)
            if (is_anywhere or place is places[0]) and (found := self._in(place, name, stem)):
                return dict.fromkeys(found, True)
        if stem and not is_package(name) and self._mounted(folder + slash):
            name = f"{stem}.uasset"
        elif not os.path.splitext(name)[1]:
            folders = (f"{place.prefix}{name}/" for place in places if name[:1] not in ("", "."))
            return dict.fromkeys(islice(filter(self.overlaps_project, folders), 1), False)
        likely = (place.prefix for place in places if place.is_likely)
        prefix = next(likely, None if is_package(name) else "")
        return {} if prefix is None else {prefix + name: False}

    def _in(self, place: _Place, name: str, stem: str) -> list[str]:
        """Return the file, the folder or the package of this name."""
        listing = self._listing(place.folder)
        spelt = name if name in (".", "..") else listing.get(name) or listing.get(folded(name))
        if spelt and (is_package(name) or not os.path.isdir(os.path.join(place.folder, spelt))):
            return [place.prefix + spelt]
        if is_package(name):
            return []
        names = (listing.get(folded(stem + suffix)) for suffix in PACKAGE_SUFFIXES)
        packages = [place.prefix + name for name in names if name and place.is_likely]
        if not spelt:
            return packages
        folder = Path(os.path.normpath(os.path.join(place.folder, spelt)))
        if not self.overlaps_project(prefix := self._places(f"{folder.as_posix()}/")[0].prefix):
            return packages
        mounted = (self._project.root / mount.prefix for mount in self._project.mounts)
        tops = (
            [folder]
            if self._project.locate(f"{prefix}.uasset")
            else [top for top in mounted if top.resolve().is_relative_to(folder.resolve())]
        )
        found = DISK.walk(tops, (*PACKAGE_SUFFIXES, *SETTINGS), strict=False)
        files = (self._places(f"{f.parent.as_posix()}/")[0].prefix + f.name for f in found)
        inside = [file for file in files if self._project.locate(file) or not is_package(file)]
        # A map and a folder often share a name, and then the name stands for both.
        return [prefix or "./", *inside, *packages]

    def overlaps_project(self, prefix: str) -> bool:
        """Tell whether a folder, as the index spells it, is in or above one that a check reads."""
        prefix = prefix.lower()
        is_above = not prefix.strip("./") or any(home.startswith(prefix) for home in self._homes)
        return is_above or prefix.startswith(self._homes)

    def may_be_content(self, path: str) -> bool:
        is_mounted = bool(self._mounted(f"{path}/"))
        return is_mounted or bool(MENTION.search(path)) or "/content/" in f"/{path.lower()}"

    def holds_package_path(self, line: str) -> bool:
        """Tell whether one stands among other text, as in `Texture2D /Game/T_A`."""
        mounts = "|".join(re.escape(mount.name) for mount in self._project.mounts)
        return bool(re.search(rf"""[\s'"=(,](?:{mounts})/""", line, re.IGNORECASE))

    def _mounted(self, folder: str) -> list[str]:
        """Return the places on disk of what may be a folder of packages, such as `/Game/Props/`."""
        root, places = self._project.root, self._project.mounts_of(folder)
        return [os.path.join(root, mount.prefix, inner) for mount, inner in places]

    def _find_places(self, folder: str) -> list[_Place]:
        """Return where on disk a folder may be, the likeliest first."""
        return [self._place(os.path.abspath(each)) for each in self._candidates(folder)]

    def _candidates(self, folder: str) -> Iterator[str]:
        root, is_depot = self._project.root, folder.startswith("//")
        if not is_depot or os.path.abspath(folder).startswith(root.drive or "\0"):
            yield folder or "."
        yield from self._mounted(folder)
        if is_depot or not os.path.isabs(folder):
            # It may start at the project's root, or above that in a repository or a depot.
            parts = folder.strip("/").split("/")
            for start, part in enumerate([*parts, ""]):
                if start and not is_depot and not self._may_be_above(parts[start - 1]):
                    break
                yield os.path.join(root, *parts[start:])
                if self._is_game and part.lower() in _PLUGIN_HOMES:
                    break  # the Content further on is a plugin's, even if that plugin is gone

    def _may_be_above(self, folder: str) -> bool:
        """Words before a path, as in `M  Game/Content/T.uasset`, are no folder above it."""
        above = map(folded, self._project.root.parts)
        return not re.search(r"[\s:,;=]", folder) or folded(folder) in above

    def _find_place(self, folder: str) -> _Place:
        parent, name = os.path.split(folder)
        if not name or os.path.lexists(folder):
            prefix = self._prefix_of(folder)
        else:
            above = self._place(parent)
            spelt = self._listing(above.folder).get(folded(name))
            folder = os.path.join(above.folder, spelt or name)
            prefix = self._prefix_of(folder) if spelt else f"{above.prefix}{name}/"
        return _Place(folder, prefix, prefix.lower().startswith(self._homes))

    def _prefix_of(self, folder: str) -> str:
        """The project may be reached through a link, and so may a folder of it."""
        project = self._project
        prefix = f"{project.file_of(Path(folder))}/".removeprefix("./")
        if not project.locate(f"{prefix}.uasset"):
            real = Path(folder).resolve()
            homes = [(mount.prefix, project.root / mount.prefix) for mount in project.mounts]
            for start, home in (*homes, ("", project.root)):
                if real.is_relative_to(home.resolve()):
                    inner = real.relative_to(home.resolve()).as_posix()
                    return start + f"{inner}/".removeprefix("./")
        return prefix
