"""A change that is known only by the names of its files, as from Perforce."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Final

from ueindex.changes import perforce
from ueindex.changes.change import Ask, Change, describes_project
from ueindex.changes.names import MENTION, Names, plain
from ueindex.changes.states import on_disk, project_folders
from ueindex.errors import ConfigError, QueryError
from ueindex.files import BASELINE_NAME
from ueindex.git import GitError, Repository, last_committers
from ueindex.project import Project
from ueindex.project.config import CONFIG_NAME
from ueindex.project.files import SOURCE_SUFFIXES, Content
from ueindex.project.state import Action, Lacking, State, is_package
from ueindex.reporter import Reporter, count_of

_LIKE_A_FILE: Final = re.compile(r"(?:\w:)?[^:;]*\.[\w-]+|[^\s:]*/\S*")
_OF_RULES: Final = (".toml", BASELINE_NAME)
_DELETED: Final = Lacking("It was deleted.")
_PLUGIN_WITH_CONTENT: Final = b'{"CanContainContent": true}'


class ListedChange(Change):
    """Its earlier state is the project without the listed files, and with the deleted ones."""

    is_exact = False

    def __init__(self, disk: Project, files: dict[str, Action], folder: Path) -> None:
        super().__init__(disk, files)
        self._folder = folder
        with suppress(GitError):
            self.repository = Repository.of(disk)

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
    change = ListedChange(disk, files, folder)
    if change.repository and lines:  # git names a submodule, and none of its files
        change.submodules = change.repository.submodules_among(
            {plain(line) for line in lines}, project_folders(disk)
        )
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
    if absent:
        with suppress(GitError):
            for file in last_committers(Repository.of(disk), absent):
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
    entries = [line for line in perforce.entries(lines) if not line.text.startswith("#")]
    failure = next((line.text for line in entries if line.is_failure), "")
    names_a_file = False
    for text, action, _ in (line for line in entries if not line.is_failure):
        files = names.files(path := plain(text))
        names_a_file |= any(files.values()) or bool(_LIKE_A_FILE.fullmatch(path))
        _require_sound(disk, names, path, files, action)
        for file, exists in files.items():
            on_its_own: Action = "modified" if exists else "deleted"
            if not action:
                assumed[file] = on_its_own
            elif stated.setdefault(file, action) != action:
                # As when a move changes only letter case, or the list spans several changes.
                stated[file] = on_its_own
    if failure and names_a_file:
        raise QueryError(f"The list holds an error from p4, so it may lack files: {failure}")
    if not names_a_file and not allow_empty:
        raise _empty(failure or next((line.text for line in entries), ""))
    gone = [f for f, a in assumed.items() if a == "deleted" and is_package(f) and f not in stated]
    if gone:
        reporter.notice(f"Took {count_of(len(gone), 'absent file')} as deleted, such as {gone[0]}.")
    return assumed | stated


def _require_sound(
    disk: Project, names: Names, path: str, files: dict[str, bool], action: Action | None
) -> None:
    """Refuse a line that may stand for a package and would be passed over, or taken as deleted."""
    absent = [file for file, exists in files.items() if not exists and is_package(file)]
    if absent and "\ufffd" in path:
        raise ConfigError(
            f"{path}: This name is not UTF-8, so its file cannot be found. Save the list as UTF-8; "
            "for p4, set P4COMMANDCHARSET=utf8."
        )
    is_lacking = absent or any(not files[f] and _would_be_read(disk, f, path) for f in files)
    if is_lacking and action in ("added", "modified"):
        raise QueryError(
            f"{path}: It is listed as {action}, and there is no such file in {disk.root}. "
            "Sync or unshelve it, and check --project."
        )
    if any(files.values()) or absent:
        return
    if MENTION.search(path) or names.holds_package_path(path) or _holds_setting(names, path):
        raise _no_package(disk, path)
    is_folder = not os.path.splitext(path)[1] and names.may_be_content(f"{path}/")
    if is_folder and not action and not names.is_folder(path):
        raise QueryError(f"{path}: There is no such folder. If it is deleted, list its files.")


def _holds_setting(names: Names, line: str) -> bool:
    """Whether a file that bears on findings stands among other text, as in `M ueindex.toml`."""
    words = [] if line.startswith("//") else re.split(r"[\s,;]+", line)
    likely = (w for w in words if describes_project(w) or w.lower().endswith(_OF_RULES))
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
