"""Files as people and their tools name them: on disk, in git, in a Perforce depot or in Unreal."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Final
from unicodedata import normalize

from ueindex.errors import ConfigError, QueryError
from ueindex.project import Project
from ueindex.project.discovery import PACKAGE_SUFFIXES
from ueindex.rules.changes import Changes
from ueindex.rules.mounts import former_package, is_plugin

_MENTION: Final = re.compile(r"\.(?:uasset|umap)\b", re.IGNORECASE)
_DEPOT_FILE: Final = re.compile(r"(?:\.\.\. (?:\w+ )?)?(//[^#@]+)(?:[#@].*)?")
_DEPOT_ESCAPE: Final = re.compile(r"%(23|25|2A|40)", re.IGNORECASE)
_WILDCARD: Final = re.compile(r"/\S*(?:\.\.\.|\*)|\*\S*[/.]")
_ANY_ENDING: Final = ("...", "*")
_COPIED_REFERENCE: Final = re.compile(r"""[\w/.]+'"?(/[^'"]+)"?'""")
_GIT_ESCAPES: Final = re.compile(r"(?:\\[23][0-7]{2})+")


def lines_of(text: str) -> list[str]:
    return re.split(r"[\r\n\0]+", text)


def named(
    project: Project, arguments: Iterable[str | os.PathLike[str]], lines: Iterable[str]
) -> Changes:
    """A changelist may hold deleted files, and files that are no packages."""
    changes = Changes({})
    if isinstance(arguments, str | os.PathLike):
        arguments = [arguments]
    for argument in (os.fspath(each) for each in arguments):
        files = _files(project, path := _plain(argument))
        if not files and (_MENTION.search(path) or not os.path.isfile(path)):
            raise QueryError(_no_package(project, argument))
        changes.typed |= dict.fromkeys(files, argument)
        changes.packages |= {file: project.package_of(file) or "" for file in files}
    paths = [path for line in lines if (path := _plain(line)) and not path.startswith("#")]
    plugins = [project.file_of(Path(path).absolute()) for path in filter(is_plugin, paths)]
    for path in paths:
        files = _files(project, path)
        changes.packages |= {file: project.package_of(file) or "" for file in files}
        is_folder = not Path(path).suffix and _may_be_content(project, f"{path}/")
        if not files and is_folder and not any(map(os.path.exists, _places(project, path))):
            raise QueryError(f"{path}: There is no such folder. If it is deleted, list its files.")
        if not files and _holds_package_path(project, path):
            raise ConfigError(_no_package(project, path))
        if not files and _MENTION.search(path):
            file = project.file_of(Path(path).absolute())
            if os.path.exists(path) or not (package := former_package(project, file, plugins)):
                raise ConfigError(_no_package(project, path))
            changes.add_former(file, package)
    changes.add_plugins(
        project, (), [file for file in plugins if not (project.root / file).exists()]
    )
    return changes


def _no_package(project: Project, name: str) -> str:
    return (
        f"{name}: This names no package of the project in {project.root}. Give one path at a "
        "time, with nothing around it, and check --project."
    )


def _plain(line: str) -> str:
    text = line.strip().strip("\ufeff\x1a").strip()
    if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'":
        # Git writes the bytes of a name that is not ASCII in octal.
        text = _GIT_ESCAPES.sub(
            lambda found: os.fsdecode(bytes(int(n, 8) for n in found[0].split("\\")[1:])),
            text[1:-1],
        )
    if reference := _COPIED_REFERENCE.fullmatch(text):
        return reference[1]
    if depot := _DEPOT_FILE.fullmatch(text):
        return _DEPOT_ESCAPE.sub(lambda found: chr(int(found[1], 16)), depot[1].rstrip())
    return text.replace("\\", "/")


def _files(project: Project, path: str) -> list[str]:
    """The package files that a name stands for, as the index spells them. They need not exist."""
    # Either would be taken for one deleted file, and pass.
    if len(_MENTION.findall(path)) > 1 or (
        _WILDCARD.search(path) and (path.endswith(_ANY_ENDING) or _may_be_content(project, path))
    ):
        raise QueryError(
            f"{path}: This stands for several files. Give a folder, or one path at a time."
        )
    is_package = path.lower().endswith(PACKAGE_SUFFIXES)
    if not is_package and _MENTION.search(path):
        return []
    places = [_as_on_disk(place) for place in _places(project, path)]
    if is_package:
        present = next((place for place in places if os.path.lexists(place)), None)
        files = (_spelt(project, place) for place in ([present] if present else places))
        return [file for file in files if file][:1]
    for place in places:
        stem = place.parent / (place.name.partition(".")[0] or place.name)
        found = [_as_on_disk(Path(f"{stem}{suffix}")) for suffix in PACKAGE_SUFFIXES]
        if place.is_file():
            break
        if place.is_dir():
            found = [Path(top, name) for top, _, names in os.walk(place) for name in names]
        files = (_spelt(project, each) for each in found if each.is_file())
        if packages := [file for file in files if file]:
            return packages
    gone = (_spelt(project, Path(f"{place}.uasset")) for place in _mounted(project, path))
    return [file for file in gone if file]


def _may_be_content(project: Project, path: str) -> bool:
    is_mounted = any(_mounted(project, path))
    return is_mounted or bool(_MENTION.search(path)) or "/content/" in f"/{path.lower()}"


def _holds_package_path(project: Project, line: str) -> bool:
    """Whether one stands among other text, as in `Texture2D /Game/T_A`."""
    mounts = "|".join(re.escape(mount.name) for mount in project.mounts)
    return bool(re.search(rf"""[\s'"=(,](?:{mounts})/""", line, re.IGNORECASE))


def _as_on_disk(path: Path) -> Path:
    """Letter case counts for nothing, whatever the file system thinks."""
    if os.path.lexists(path) or path == path.parent:
        return path
    folder = _as_on_disk(path.parent)
    wanted = _folded(path.name)
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return folder / next((name for name in names if _folded(name) == wanted), path.name)


def _folded(name: str) -> str:
    return normalize("NFC", name).lower()


def _mounted(project: Project, path: str) -> Iterator[Path]:
    """The place, without a suffix, of what may be a package's or an object's path."""
    for mount in project.mounts:
        if f"{path.lower()}/".startswith(f"{mount.name.lower()}/"):
            inner = path[len(mount.name) + 1 :]
            yield (
                project.root
                / mount.prefix
                / (inner if _MENTION.search(path) else inner.split(".")[0])
            )


def _places(project: Project, path: str) -> Iterator[Path]:
    """Where on disk a name may be, the likeliest first."""
    if not path.startswith("//") or os.path.abspath(path).startswith(project.root.drive or "\0"):
        yield Path(os.path.abspath(path))
    yield from _mounted(project, path)
    if path.startswith("//") or not os.path.isabs(path):
        # It may start at the project's root, or above that in a repository or a depot.
        parts = path.strip("/").split("/")
        starts = range(len(parts)) if _MENTION.search(path) else [0]
        is_game = any(mount.name == "/Game" for mount in project.mounts)
        for start in starts:
            if start == 0 or project.locate("/".join(parts[start:])):
                yield project.root.joinpath(*parts[start:])
            if is_game and parts[start].lower() == "plugins":
                break  # the Content further on is a plugin's, even if that plugin is gone


def _spelt(project: Project, place: Path) -> str | None:
    """The project may be reached through a link, and so may a folder of it."""
    if not place.name.lower().endswith(PACKAGE_SUFFIXES):
        return None
    if project.locate(file := project.file_of(place)):
        return file
    real = place.resolve()
    for mount in project.mounts:
        if real.is_relative_to(folder := (project.root / mount.prefix).resolve()):
            return mount.prefix + real.relative_to(folder).as_posix()
    return None
