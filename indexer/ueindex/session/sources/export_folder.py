"""The file that marks a folder as a whole export, and says what is in it."""

import json
from pathlib import Path
from typing import Any, Final

from ueindex.errors import ProjectError
from ueindex.files import read_text

CONTENTS: Final = "_ueindex.json"
"""Spark and pyarrow pass over names that start with an underscore."""
FORMAT: Final = 1
TABLES: Final = ("packages", "assets", "tags", "dependencies", "searchable_names")
HEADER_ROWS: Final = ("package_rows", "asset_rows", "dependency_rows", "searchable_name_rows")
"""Every export can rebuild these from `TABLES`. A table that needs more gets its own file."""
CLASSES: Final = (
    *("Actor", "AnimSequence", "Blueprint", "DataTable", "Material", "MaterialInstanceConstant"),
    *("SkeletalMesh", "SoundWave", "StaticMesh", "Texture2D", "World"),
)
"""These classes are exported even where the project has no asset of them."""
CLASS_FOLDER: Final = "classes"
SNAPSHOT: Final = "snapshot="


def is_export(folder: Path) -> bool:
    return (folder / CONTENTS).is_file()


def export_in(folder: Path) -> Path | None:
    """Return the folder if it is an export, or its newest snapshot if it holds only snapshots."""
    if is_export(folder):
        return folder
    snapshots = sorted(filter(is_export, folder.glob(f"{SNAPSHOT}*")))
    if snapshots and all(each.name.startswith((SNAPSHOT, ".")) for each in folder.iterdir()):
        return snapshots[-1]
    return None


def read_contents(folder: Path) -> dict[str, Any]:
    file = folder / CONTENTS
    try:
        contents: dict[str, Any] = json.loads(read_text(file))
        version, _ = int(contents["format"]), list(contents["files"])
    except (ValueError, KeyError, TypeError):
        raise ProjectError(f"{file}: This file is damaged. Export again.") from None
    if version > FORMAT:
        raise ProjectError(
            f"{folder}: This export has the newer format {version}. Upgrade ueindex."
        )
    return contents
