"""What a project is: its root, its mounted content and its config."""

from ueindex.project.config import Config
from ueindex.project.discovery import Mount, Project, find_project, load_project
from ueindex.project.files import DISK, FileTree, Overlay

__all__ = [
    "DISK",
    "Config",
    "FileTree",
    "Mount",
    "Overlay",
    "Project",
    "find_project",
    "load_project",
]
