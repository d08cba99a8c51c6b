"""The `.ini` files of a project and its plugins: every line, and what the editor makes of them."""

import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Final, NamedTuple

from ueindex.project.discovery import Project

_BRANCHES: Final = (
    *("engine", "game", "input", "editor", "editorperprojectusersettings", "editorsettings"),
    *("gameusersettings", "deviceprofiles", "scalability", "hardware", "compat", "lightmass"),
)
"""The configs that the editor has loaded by the time it reads redirects, besides each plugin's."""
_PROJECT_LAYERS: Final = (
    "config/default{branch}.ini",
    "restricted/notforlicensees/config/default{branch}.ini",
    "restricted/noredist/config/default{branch}.ini",
    "config/windows/windows{branch}.ini",
    "platforms/windows/config/windows{branch}.ini",
)
_OWN_LAYERS: Final = ("config/base{branch}.ini", "config/{branch}.ini", *_PROJECT_LAYERS)
"""Where a plugin keeps the config that is named after it."""
_PATCH_LAYERS: Final = ("config/{branch}.ini", "config/{plugin}{branch}.ini")
"""Where a plugin adds to a config of the project."""

_DEFAULT_FILE: Final = re.compile(r"config/default(\w+)\.ini")
_COMMENT: Final = (";", "#", "//")
_SETTING: Final = re.compile(r"([-+.!]?)(?:([^=/]*)=)?(.*)")


class Setting(NamedTuple):
    place: str
    """This reads as `Config/DefaultGame.ini:12`."""
    section: str
    operator: str
    """`+` adds a value that is new, `.` adds any, `-` removes one, `!` all, and nothing sets it."""
    key: str
    """It is in lower case, without an index such as `[0]`, and empty where a value continues."""
    value: str
    is_indexed: bool = False
    config: str = ""
    """`game` for `DefaultGame.ini` and the files that override it, where that is known."""

    def member(self, name: str) -> str:
        """Return a member, if any, of a value such as `(OldName="/Game/A",Removed=true)`."""
        found = re.search(rf'\b{name}\s*=\s*(?:"([^"]*)"|([^,)]*))', self.value, re.IGNORECASE)
        return (found[1] or found[2] or "").strip() if found else ""

    def is_set(self, name: str) -> bool:
        return self.member(name).lower() in ("true", "yes", "on", "1")


def ini_files(project: Project) -> dict[str, Path]:
    found = project.files_under("Config", (".ini",))
    return {project.file_of(file): file for file in found}


def read_settings(project: Project) -> Iterator[Setting]:
    """Yield every line that gives a value, in any file: some platform or some code may read it."""
    for name, file in ini_files(project).items():
        settings = parse(name, project.files.read_text(file, errors="replace"))
        yield from (setting for setting in settings if setting.operator not in ("-", "!"))


def effective_settings(
    project: Project, sections: Collection[str], config: str | None = None
) -> Iterator[Setting]:
    """Yield what is left of these lower-case sections once the editor has merged its files.

    `config`, such as `engine`, is the only one to read. Otherwise all are that may hold redirects.
    """
    for _, layers in _branches(project, config):
        values: dict[tuple[str, str], list[Setting]] = {}
        for name, file in layers:
            text = project.files.read_text(file, errors="replace")
            if any(section in text.lower() for section in sections):
                for setting in parse(name, text):
                    if setting.section in sections:
                        _merge(values.setdefault((setting.section, setting.key), []), setting)
        for settings in values.values():
            yield from {setting.value.lower(): setting for setting in settings}.values()


def class_settings(project: Project) -> Iterator[Setting]:
    """Yield the lines of the sections that name a class, each config's in the editor's order."""
    for config, layers in _branches(project, with_own=True):
        for name, file in layers:
            for setting in parse(name, project.files.read_text(file, errors="replace")):
                if setting.section.startswith("/") and setting.key:
                    yield setting._replace(config=config)


def merged(settings: Iterable[Setting]) -> list[Setting]:
    """Return the values that the lines of one key leave."""
    values: list[Setting] = []
    for setting in settings:
        if setting.operator != "+" or all(setting.value != kept.value for kept in values):
            _merge(values, setting)
    return values


def _merge(values: list[Setting], setting: Setting) -> None:
    if setting.operator == "!":
        values.clear()
    elif setting.operator == "-":
        same = [n for n, kept in enumerate(values) if kept.value.lower() == setting.value.lower()]
        # A repeated + has added nothing, so it goes with the value that it repeats.
        for n in reversed([n for n in same if n == same[0] or values[n].operator == "+"]):
            del values[n]
    elif setting.operator:
        values.append(setting)
    else:
        values[-1:] = [setting]


def _branches(
    project: Project, only: str | None = None, *, with_own: bool = False
) -> Iterator[tuple[str, list[tuple[str, Path]]]]:
    """Yield each config, and its files in the order in which they override each other.

    `with_own` adds those that the project's classes name, as in `UCLASS(Config=Weapons)`.
    """
    project = project.without_disabled_plugins()
    files = {name.lower(): (name, file) for name, file in ini_files(project).items()}
    plugins = {
        plugin.name.lower(): f"{project.file_of(plugin.folder).lower()}/".removeprefix("./")
        for plugin in project.plugins
    }
    of_project = () if project.is_lone_plugin else _PROJECT_LAYERS
    own = {found[1] for name in files if with_own and (found := _DEFAULT_FILE.fullmatch(name))}
    for branch in [only] if only else (*_BRANCHES, *sorted(own - {*_BRANCHES, *plugins})):
        names = [layer.format(branch=branch) for layer in of_project]
        for plugin, home in plugins.items():
            names += [home + layer.format(branch=branch, plugin=plugin) for layer in _PATCH_LAYERS]
        yield branch, [files[name] for name in names if name in files]
    for plugin, home in () if only else plugins.items():
        names = [home + layer.format(branch=plugin) for layer in _OWN_LAYERS]
        names += [layer.format(branch=plugin) for layer in of_project]
        yield plugin, [files[name] for name in names if name in files]


def parse(name: str, text: str) -> Iterator[Setting]:
    section = ""
    for number, line in _logical_lines(text):
        if line.startswith("["):
            section = line[1:-1].lower() if line.endswith("]") else section
        elif line and (found := _SETTING.match(line)):
            operator, key, value = found.groups("")
            key, index, _ = key.lower().partition("[")
            place = f"{name}:{number}"
            yield Setting(place, section, operator, key.strip(), value.strip(), bool(index))


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Comments are dropped. A struct goes on after a backslash, as does anything in braces."""
    parts: list[str] = []
    start = brackets = braces = 0
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if line.startswith(_COMMENT):
            continue
        if parts and line.startswith("["):
            yield start, " ".join(parts)
            parts = []
        if not parts:
            start, brackets, braces = number, 0, 0
        unquoted = "".join(line.split('"')[::2])
        brackets += unquoted.count("(") - unquoted.count(")")
        braces += unquoted.count("{") - unquoted.count("}")
        goes_on = braces > 0 or (brackets > 0 and line.endswith("\\"))
        parts.append(line.rstrip("\\") if goes_on else line)
        if not goes_on:
            yield start, " ".join(parts)
            parts = []
    if parts:
        yield start, " ".join(parts)
