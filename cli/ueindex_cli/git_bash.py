"""Git Bash takes /Game/Maps for a file, and hands us C:/Program Files/Git/Game/Maps."""

import os
import re
from typing import Final

_DRIVE: Final = re.compile(r"(?<!\w)[A-Za-z]:(?=[\\/])")
_FOLDER: Final = re.compile(r"[\\/][^\\/]*")
_USUAL_ROOTS: Final = (
    *(":/program files/git", ":/program files (x86)/git", "/appdata/local/programs/git"),
    ":/msys64",
)
_DEEPEST_ROOT: Final = 10


def as_typed(argument: str) -> str:
    """Return the argument without the shell's own folder, wherever the shell put that."""
    roots = {root for drive in _DRIVE.finditer(argument) if (root := _root_at(drive))}
    for root in roots:
        argument = argument.replace(root, "")
    if any("\\" in root for root in roots):
        # A colon, as in /Game/L.L:PersistentLevel, made the shell take it for a list of paths.
        argument = argument.replace("\\", "/").replace(";", ":")
    return argument


def _root_at(drive: re.Match[str]) -> str | None:
    """Return the shell's folder, if the path here starts with it and is none of its files."""
    root = drive[0]
    for folder in _FOLDER.findall(drive.string, drive.end())[:_DEEPEST_ROOT]:
        if _is_shell(root):
            return None if os.path.exists(root + folder) else root
        root += folder
    return None


def _is_shell(folder: str) -> bool:
    is_usual = folder.replace("\\", "/").lower().endswith(_USUAL_ROOTS)
    return is_usual or os.path.isfile(f"{folder}/usr/bin/msys-2.0.dll")
