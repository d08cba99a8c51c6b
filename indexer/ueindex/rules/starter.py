"""The config that `init` writes."""

from pathlib import Path

from ueindex.project import Project


def write_config(project: Project) -> Path | None:
    try:
        with project.config.file.open("xb") as file:
            file.write(Path(__file__).with_name("starter.toml").read_bytes())
    except FileExistsError:
        return None
    return project.config.file
