"""The lines of a project's and its plugins' `.ini` files."""

import re
from collections.abc import Iterator
from typing import Final, NamedTuple

from ueindex.classes.declarations import source_files
from ueindex.project import Project
from ueindex.text_files import read_text

_SETTING: Final = re.compile(r"\s*[+.]?([^\s;#=!\[/-][^=]*)=(.*)")  # `-Key=` takes a value away


class Setting(NamedTuple):
    place: str
    """`Config/DefaultGame.ini:12`."""
    key: str
    """In lower case."""
    value: str

    def member(self, name: str) -> str:
        """One member of a value such as `(OldName="/Game/A",Removed=true)`; empty if absent."""
        found = re.search(rf'\b{name}\s*=\s*(?:"([^"]*)"|([^,)]*))', self.value, re.IGNORECASE)
        return (found[1] or found[2] or "").strip() if found else ""

    def is_set(self, name: str) -> bool:
        return self.member(name).lower() in ("true", "yes", "on", "1")


def read_settings(project: Project) -> Iterator[Setting]:
    platforms = [folder for home in project.homes for folder in sorted(home.glob("Platforms/*/"))]
    for file in source_files([*project.homes, *platforms], "config", (".ini",)):
        name = project.file_of(file)
        lines = enumerate(read_text(file, errors="replace").splitlines(), 1)
        for number, line in lines:
            while line.rstrip().endswith("\\") and line.count("(") > line.count(")"):
                line = line.rstrip().rstrip("\\") + next(lines, (0, ""))[1]
            if found := _SETTING.match(line):
                yield Setting(f"{name}:{number}", found[1].strip().lower(), found[2].strip())
