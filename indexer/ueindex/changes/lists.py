"""A change that is known only by the names of its files, as from Perforce."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Final

from ueindex.changes import perforce
from ueindex.changes.change import DESCRIPTORS, SETTINGS, Ask, Change, describes_project
from ueindex.changes.names import MENTION, Names, plain
from ueindex.changes.states import on_disk
from ueindex.errors import ConfigError, QueryError
from ueindex.git import Repository, last_committers
from ueindex.project import Project
from ueindex.project.config import CONFIG_NAME
from ueindex.project.files import SOURCE_SUFFIXES, Content
from ueindex.project.state import Action, Lacking, State, is_package
from ueindex.reporter import Reporter, count_of

_PATH: Final = re.compile(r"""(?:\w:)?(?:[^\s:;"<>|]+|(?!.*\s(?:/|\s))[^\t:;"<>|]*\.[\w-]+)""")
"""What may be the name of a file that is not here. With a space in it, it needs a suffix."""
_RELEVANT_FILE: Final = re.compile(
    r"\.(?:uasset|umap|uproject|uplugin|ini|toml|h|cpp)\b", re.IGNORECASE
)
_TAGGED_LIST: Final = "Use p4 -ztag opened or p4 fstat, which say where each file is."
_DELETED: Final = Lacking("It was deleted.")
_PLUGIN_WITH_CONTENT: Final = b'{"CanContainContent": true}'


class ListedChange(Change):
    """Its earlier state is the project without the listed files, and with the deleted ones."""

    is_exact = False

    def __init__(
        self, disk: Project, repository: Repository | None, names: dict[str, Action], folder: Path
    ) -> None:
        super().__init__(disk, {name: names[name] for name in names if not name.endswith("/")})
        self.folders = [name for name in names if name.endswith("/")]
        self.repository, self._folder = repository, folder

    def after(self, ask: Ask | None = None) -> State:
        state = State(self.disk)
        if self.repository:
            state = on_disk(self.disk, self.repository, self._folder)
        gone = dict.fromkeys(file for file, action in self.files.items() if action == "deleted")
        lingering = {file: None for file in gone if not is_package(file)}
        return state.with_files(lingering).with_packages(dict.fromkeys(filter(is_package, gone)))

    def before(self, after: State) -> State:
        others: dict[str, Content | Lacking | None] = {}
        packages: dict[str, Path | Lacking | None] = {}
        for file, action in self.files.items():
            if not is_package(file):
                was_plugin = action != "added" and file.lower().endswith(".uplugin")
                others[file] = _PLUGIN_WITH_CONTENT if was_plugin else None
            elif action != "deleted":
                packages[file] = None
            else:
                path = os.path.join(self.disk.root, file)
                packages[file] = Path(path) if os.path.exists(path) else _DELETED
        # One package is enough to make its folder exist.
        unmounted = {f.rpartition("/")[0]: f for f in packages if not after.project.locate(f)}
        others |= dict.fromkeys(unmounted.values(), _DELETED)
        return after.with_files(others).with_packages(packages)


def listed_change(
    disk: Project,
    arguments: Iterable[str | os.PathLike[str]] | None,
    lines: Iterable[str] | None,
    *,
    allow_empty: bool,
    folder: Path,
    reporter: Reporter,
) -> ListedChange:
    """`arguments` were typed, and may hold a slip. `lines` come from a tool."""
    names = Names(disk)
    if isinstance(arguments, str | os.PathLike):
        arguments = [arguments]
    files = dict(_typed(disk, names, [os.fspath(each) for each in arguments or ()]))
    if lines is not None:
        lines = list(lines)
        files |= _listed(disk, names, lines, allow_empty, reporter)
    elif not files and not allow_empty:
        raise _empty("")
    repository = Repository.for_absent_files(disk, reporter.notice)
    change = ListedChange(disk, repository, files, folder)
    for file in filter(is_package, files):
        if not disk.locate(file) and not (files[file] == "deleted" and change.former_name(file)):
            raise _no_package(disk, file)
    return change


def _typed(disk: Project, names: Names, arguments: list[str]) -> Iterator[tuple[str, Action]]:
    absent: dict[str, str] = {}
    for argument in arguments:
        if not (files := names.files(plain(argument))):
            raise _no_package(disk, argument)
        absent |= {file: argument for file, exists in files.items() if not exists}
        yield from ((file, "modified" if exists else "deleted") for file, exists in files.items())
    if absent and (repository := Repository.find(disk)):
        for file in last_committers(repository, absent):
            del absent[file]
    for argument in absent.values():
        raise QueryError(
            f"{argument}: There is no such file. Check the name. "
            "If it is being deleted, give it through --files-from."
        )


def _listed(
    disk: Project, names: Names, lines: list[str], allow_empty: bool, reporter: Reporter
) -> dict[str, Action]:
    stated, assumed = dict[str, Action](), dict[str, Action]()
    failures, names_a_file = list[str](), False
    for line in perforce.entries(lines):
        if line.text.startswith("#"):
            continue
        files = {} if line.is_failure else _files_of(disk, names, line)
        is_path = any(files.values()) or line.action or _PATH.fullmatch(plain(line.text))
        if line.is_failure or not is_path:
            failures.append(line.text)
            continue
        names_a_file = True
        for file, exists in files.items():
            on_its_own: Action = "modified" if exists else "deleted"
            if not line.action:
                assumed[file] = on_its_own
            elif stated.setdefault(file, line.action) != line.action:
                # As when a move changes only letter case, or the list spans several changes.
                stated[file] = on_its_own
    for failure in (each for each in failures if names_a_file or _RELEVANT_FILE.search(each)):
        raise QueryError(
            "The list holds an error from p4, or a line that is no path, so it may lack files, or "
            f"the disk may not have them as listed: {failure[:500]}"
        )
    if not names_a_file and not allow_empty:
        raise _empty(next(iter(failures or filter(str.strip, lines)), ""))
    gone = [f for f, a in assumed.items() if a == "deleted" and is_package(f) and f not in stated]
    if gone:
        reporter.notice(f"Took {count_of(len(gone), 'absent file')} as deleted, such as {gone[0]}.")
    return assumed | stated


def _files_of(disk: Project, names: Names, line: perforce.Line) -> dict[str, bool]:
    path = plain(line.text)
    if line.is_in_workspace and not path.startswith("//") and not os.path.lexists(path):
        # The list may have been made on another machine, or the file is gone.
        path = path if Path(path).is_relative_to(disk.root) else f"//{path.lstrip('/')}"
    files = names.files(path)
    if line.action:  # p4 names no folder
        files = {file: exists for file, exists in files.items() if exists or file[-1] != "/"}
    _require_sound(disk, names, path, files, line.action)
    if line.is_in_workspace or not path.startswith("//"):
        return files
    twins = {twin: True for file in files for twin in _in_plugins(disk, path, file)}
    if twins and line.action == "deleted":
        raise QueryError(f"{path}: This may also be {next(iter(twins))}. {_TAGGED_LIST}")
    return files | twins


def _in_plugins(disk: Project, path: str, file: str) -> Iterator[str]:
    """Yield the other files that a depot's path may be, as a view can map a stream to a plugin."""
    above = path.lower().removesuffix(f"/{file.lower()}").rpartition("/")[2]
    if above not in (disk.name.lower(), disk.root.name.lower()) and describes_project(file):
        twins = (home / file for home in disk.homes[1:])
        yield from (disk.file_of(twin) for twin in twins if twin.is_file())


def _require_sound(
    disk: Project, names: Names, path: str, files: dict[str, bool], action: Action | None
) -> None:
    """Refuse a line that may stand for a file of ours and would be passed over, or misread."""
    if any(files.values()):
        return
    absent = list(filter(is_package, files))
    if (absent or _RELEVANT_FILE.search(path) or not os.path.splitext(path)[1]) and _is_garbled(
        path
    ):
        raise ConfigError(
            f"{path}: This name has lost letters, so its file cannot be found. Save the list as "
            "UTF-8. For p4, set P4COMMANDCHARSET=utf8; in PowerShell, set $OutputEncoding and "
            "[Console]::OutputEncoding to UTF-8."
        )
    is_lacking = absent or any(_would_be_read(disk, file, path) for file in files)
    if is_lacking and action in ("added", "modified"):
        raise QueryError(
            f"{path}: It is listed as {action}, and there is no such file in {disk.root}. "
            "Sync or unshelve it, and check --project."
        )
    if absent:
        return
    if MENTION.search(path) or names.holds_package_path(path) or _holds_setting(names, path):
        raise _no_package(disk, path)
    if not os.path.splitext(path)[1] and names.may_be_content(f"{path}/") and not action:
        raise QueryError(f"{path}: There is no such folder. If it is deleted, list its files.")
    is_setting = path.lower().endswith((".ini", *DESCRIPTORS)) and "/engine/" not in path.lower()
    if is_setting and path.startswith("//") and not any("/" in file for file in files):
        raise QueryError(f"{path}: We cannot tell where this is in {disk.root}. {_TAGGED_LIST}")


def _is_garbled(path: str) -> bool:
    """A pipe may drop what is not ASCII, or read UTF-8 in one of Windows' code pages."""
    for code_page in () if path.isascii() else ("cp1252", "cp437", "cp850"):
        with suppress(UnicodeError):
            return bool(path.encode(code_page).decode())
    return "?" in path or "\ufffd" in path


def _holds_setting(names: Names, line: str) -> bool:
    """Tell whether a file that bears on findings is among other text, as in `M ueindex.toml`."""
    words = [] if line.startswith("//") else re.split(r"[\s,;]+", line)
    likely = (w for w in words if describes_project(w) or w.lower().endswith(SETTINGS))
    return len(words) > 1 and any(any(names.files(word).values()) for word in likely)


def _would_be_read(disk: Project, file: str, path: str) -> bool:
    """A list may also hold the engine's files, or a tool's, whose paths end like the project's."""
    folder, _, name = file.lower().rpartition("/")
    if "/engine/" in f"/{path.lower()}":
        return False
    if name.endswith(SOURCE_SUFFIXES):
        return "/" in folder and (disk.root / file).parent.is_dir()
    return name == CONFIG_NAME or (bool(folder) and describes_project(file))


def _empty(first_line: str) -> QueryError:
    holds = f' It starts with "{first_line[:100]}".' if first_line else ""
    return QueryError(
        f"The list names no file, so nothing was checked.{holds} Check the command that made it, "
        "or give --allow-empty."
    )


def _no_package(project: Project, name: str) -> ConfigError:
    return ConfigError(
        f"{name}: This names no file of the project in {project.root}. Give one path at a "
        "time, with nothing around it, and check --project."
    )
