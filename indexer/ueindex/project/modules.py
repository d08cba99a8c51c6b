"""The C++ modules that descriptors name, and where their source is."""

import re
from pathlib import Path
from typing import Final

from ueindex.project.descriptors import Descriptor
from ueindex.project.discovery import Project
from ueindex.project.files import is_lfs_pointer

_RULES: Final = ".build.cs"
_DIRECTIVE: Final = re.compile(r"[ \t]*#[ \t]*(if\w*|el\w+|endif)(.*)")
_CONSTANT_IF: Final = re.compile(r"#[ \t]*(?:el)?if\b.*\b(?:[01]|true|false)\b")


def module_names(descriptor: Descriptor) -> list[str]:
    modules = descriptor.get("Modules")
    listed = modules if isinstance(modules, list) else []
    return [str(each["Name"]) for each in listed if isinstance(each, dict) and "Name" in each]


def source_folders(project: Project, home: Path, descriptor: Descriptor) -> dict[str, Path]:
    """Map each module that has a `.cpp` file in `home`'s `Source`, in lower case, to its folder.

    A plugin that comes compiled has its headers, and so they are not enough.
    """
    files, folders, code = project.files, dict[str, Path](), dict[Path, Path]()
    named = set(map(str.lower, module_names(descriptor)))
    tops = files.find(home, "Source")
    for folder, found in files.walk_folders(tops, (".cpp", _RULES), strict=False):
        if folder.name.lower() in named:
            folders.setdefault(folder.name.lower(), folder)
        for name in found:
            if name.lower().endswith(_RULES):
                folders[name.lower().removesuffix(_RULES)] = folder
            elif folder not in code:
                code |= dict.fromkeys((folder, *folder.parents), folder / name)
    if len(named) == 1 and tops and not folders:  # with no build rules, all is the one module's
        folders = dict.fromkeys(named, tops[0])
    return {
        name: folder
        for name, folder in folders.items()
        if folder in code and not is_lfs_pointer(files.read_text(code[folder], errors="replace"))
    }


def without_dead_code(code: str) -> str:
    """Blank what `#if 0` or the like leaves out, in C++ that has lost its comments."""
    if not _CONSTANT_IF.search(code):
        return code
    lines = code.split("\n")
    levels: list[tuple[bool, bool]] = []  # whether this branch is dead, and whether the later are
    for n, line in enumerate(lines):
        if found := _DIRECTIVE.match(line):
            word, is_settled = found[1], False
            if not word.startswith("if") and levels:
                is_settled = levels.pop()[1]
            test = re.sub(r"[\s()]", "", found[2]) if word in ("if", "elif") else ""
            if word != "endif":
                is_false = bool(re.fullmatch(r"(0|false)(&&[^|]*)?|[^|]*&&(0|false)", test))
                levels.append((is_settled or is_false, is_settled or test in ("1", "true")))
        elif any(is_dead for is_dead, _ in levels):
            lines[n] = ""
    return "\n".join(lines)
