"""A change, however it was named."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Final

from ueindex.errors import ConfigError, ProjectError
from ueindex.files import BASELINE_NAME
from ueindex.project import Project
from ueindex.project.files import SOURCE_SUFFIXES
from ueindex.project.plugins import Plugin
from ueindex.project.state import Action, State, is_package

if TYPE_CHECKING:
    from ueindex.git import Repository
    from ueindex.query.session import Session

Ask = Callable[[Callable[["Session"], Any]], Any]
"""Brings the index of the disk up to date, and answers a question in a session on it."""

DESCRIPTORS: Final = (".uproject", ".uplugin")
SETTINGS: Final = (".toml", BASELINE_NAME)
"""How the files of rules and baselines are usually named."""
_DESCRIPTIONS: Final = (*DESCRIPTORS, ".ini", *SOURCE_SUFFIXES)


class Change(ABC):
    """The files are named as in the index."""

    repository: "Repository | None" = None
    is_exact = True
    """This is false if `before` only stands in for an earlier state that is not known."""
    folders: Sequence[str] = ()
    """These are listed whole, as a submodule is. They may have lost files that nothing names."""

    def __init__(self, disk: Project, files: Mapping[str, Action]) -> None:
        self.disk, self.files = disk, files

    @abstractmethod
    def after(self, ask: Ask | None = None) -> State:
        """Without `ask`, the state may hold packages that it should not."""

    @abstractmethod
    def before(self, after: State) -> State: ...

    @cached_property
    def _former(self) -> Project | None:
        try:
            return self.before(self.after()).project
        except (ConfigError, ProjectError):
            return None

    def former_name(self, file: str) -> str | None:
        """Return the package that a file held before the change."""
        return self._former.package_of(file) if is_package(file) and self._former else None

    def with_removed_plugins(self, project: Project, shipped: frozenset[str]) -> Project:
        """One that is removed and stays enabled must not pass for one that the engine has.

        `shipped` names those that do come with it.
        """
        absent = project.enabled - shipped - {plugin.name.lower() for plugin in project.plugins}
        deleted = (f for f, action in self.files.items() if action == "deleted")
        removed = [
            Plugin(file.stem, file.parent, {"CanContainContent": True}, is_enabled=True)
            for file in (project.root / f for f in deleted if f.lower().endswith(".uplugin"))
            if file.stem.lower() in absent
        ]
        return project._replace(plugins=(*project.plugins, *removed))

    def authors(self) -> list[tuple[str, str | None]]:
        """Return who changed each file, as far as the change itself tells."""
        return []


def is_source(file: str) -> bool:
    return file.lower().endswith(SOURCE_SUFFIXES) or "/source/" in f"/{file.lower()}"


def describes_project(file: str) -> bool:
    """Tell whether the engine may learn of packages from it, or of what they hold."""
    return is_package(file) or file.lower().endswith(_DESCRIPTIONS)
