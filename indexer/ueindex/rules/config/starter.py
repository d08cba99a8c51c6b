"""The config that `init` writes."""

import os
from pathlib import Path

from ueindex.files import write_bytes
from ueindex.project import Project


def write_config(project: Project) -> Path | None:
    if os.path.lexists(project.config.file):
        return None
    write_bytes(project.config.file, Path(__file__).with_name("starter.toml").read_bytes())
    return project.config.file
