"""The lines of a project's and its plugins' `.ini` files."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Final, NamedTuple

from ueindex.classes.declarations import source_files
from ueindex.project import Project
from ueindex.text_files import read_text

_NO_SETTING: Final = re.compile(r"\s*(?:[;#!\[-]|//|$)")  # `-Key=` and `!Key=` take values away
_SETTING: Final = re.compile(r"\s*[+.]?(?:([^=/]*)=)?(.*)")


class Setting(NamedTuple):
    place: str
    """`Config/DefaultGame.ini:12`."""
    key: str
    """In lower case, without an index such as `[0]`. Empty where a line continues a value."""
    value: str

    def member(self, name: str) -> str:
        """One member of a value such as `(OldName="/Game/A",Removed=true)`; empty if absent."""
        found = re.search(rf'\b{name}\s*=\s*(?:"([^"]*)"|([^,)]*))', self.value, re.IGNORECASE)
        return (found[1] or found[2] or "").strip() if found else ""

    def is_set(self, name: str) -> bool:
        return self.member(name).lower() in ("true", "yes", "on", "1")


def homes_and_platforms(project: Project) -> list[Path]:
    """The folders that may have a `Config` or a `Source`."""
    platforms = (folder for home in project.homes for folder in sorted(home.glob("Platforms/*/")))
    return [*project.homes, *platforms]


def ini_files(project: Project) -> dict[str, Path]:
    found = source_files(homes_and_platforms(project), "config", (".ini",))
    files = {project.file_of(file): file for file in found} | dict(project.replaced_ini)
    return {name: file for name, file in files.items() if file}


def read_settings(project: Project) -> Iterator[Setting]:
    for name, file in ini_files(project).items():
        lines = enumerate(read_text(file, errors="replace").splitlines(), 1)
        for number, line in lines:
            while line.rstrip().endswith("\\") and line.count("(") > line.count(")"):
                line = line.rstrip().rstrip("\\") + next(lines, (0, ""))[1]
            if not _NO_SETTING.match(line) and (found := _SETTING.match(line)):
                key, value = found.groups("")
                yield Setting(
                    f"{name}:{number}", key.partition("[")[0].strip().lower(), value.strip()
                )
