"""Which packages a change touches, and whether it may break any other."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Final

from ueindex.changes.change import DESCRIPTORS, Change
from ueindex.changes.states import is_within
from ueindex.errors import ConfigError, ProjectError
from ueindex.files import decode
from ueindex.project import Project
from ueindex.project.redirects import redirects_in_ini
from ueindex.project.state import State, is_package
from ueindex.reporter import count_of

_CLASS: Final = re.compile(r"\bclass\s+((?:\w+\s+)?[AU]\w+)(?:\s+final)?\s*:")
"""With its module's macro."""


def changed_packages(change: Change, after: Project, notice: Callable[[str], None]) -> list[str]:
    """Name each file's package in lower case, even if deleted. Point out those in no mount."""
    names, strays = list[str](), list[str]()
    for file in filter(is_package, change.files):
        if name := after.package_of(file):
            names.append(name)
        elif change.files[file] == "deleted":  # it may have taken its mount along
            names += filter(None, [change.former_name(file)])
        elif is_within(after, file) and not _is_behind_link(change, after, file):
            strays.append(file)
    if strays:
        notice(
            f"Not checked: {count_of(len(strays), 'package')} outside the project's content, "
            f"such as {strays[0]}. To check them, add their folder under [mounts]."
        )
    return [name.lower() for name in names]


def _is_behind_link(change: Change, after: Project, file: str) -> bool:
    return any(map(after.locate, change.repository.aliases(file) if change.repository else ()))


def may_take_away(change: Change, after: State) -> bool:
    """Tell whether a package, a plugin, a redirect or a C++ class may be gone."""
    project = after.project
    if not all(project.locate(f"{folder}.uasset") for folder in change.folders):
        return True
    ours = [file for file in change.files if is_within(project, file) or project.locate(file)]
    for file in ours:
        is_deleted = change.files[file] == "deleted"
        if file.lower().endswith(DESCRIPTORS) or (is_deleted and is_package(file)):
            return True
    headers = [f for f in ours if f.lower().endswith(".h") and change.files[f] != "added"]
    if not headers and not any(file.lower().endswith(".ini") for file in ours):
        return False
    if not change.is_exact:
        return True
    try:
        before = change.before(after).project
        has_lost = _classes(before, headers) - _classes(project, headers)
        return bool(has_lost) or set(redirects_in_ini(before)) != set(redirects_in_ini(project))
    except (ConfigError, ProjectError, OSError):
        return True


def _classes(project: Project, headers: list[str]) -> set[str]:
    names = set[str]()
    for header in headers:
        with suppress(FileNotFoundError):
            text = decode(project.files.read_bytes(project.root / header), header, "replace")
            names.update(_CLASS.findall(text))
    return names
