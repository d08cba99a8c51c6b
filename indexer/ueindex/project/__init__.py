"""What a project is: its root, its mounted content and its config."""

from ueindex.project.config import Config
from ueindex.project.discovery import Mount, Project, find_project

__all__ = ["Config", "Mount", "Project", "find_project"]
