"""What a result needs from its project: which paths name no user, and which files to spare."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final

from ueindex.files import check_output
from ueindex.project import Project
from ueindex.user_names import Mask

if TYPE_CHECKING:
    from ueindex.workspace import Workspace

_INSIDE: Final = re.compile(r"(?!\.\./|/|.:).+")
_FOLDERS_OF_PACKAGES: Final = """
    SELECT DISTINCT unnest(['/' || split_part(package, '/', 2), split_part(file, '/', 1)])
    FROM package_rows"""


def own_folders(project: Project) -> list[str]:
    """In these, Home or Users is a folder of content. A mount outside may be in someone's home."""
    inside = [m.prefix.rstrip("/") for m in project.mounts if _INSIDE.fullmatch(m.prefix)]
    return [*(mount.name for mount in project.mounts), *inside]


def mask_for(workspace: "Workspace") -> Mask:
    if workspace.has_project:
        return Mask(own_folders(workspace.project))
    folders = workspace.ask(lambda session: session.rows(_FOLDERS_OF_PACKAGES))
    return Mask(name for (name,) in folders if name and name != ".." and ":" not in name)


def check_destination(workspace: "Workspace", file: Path, *inputs: Path | None) -> None:
    """Refuse a file that `check_output` would, or that this project's config names."""
    named = _named_by_config(workspace.disk) if workspace.has_project else ()
    check_output(file, [*named, *filter(None, inputs)])


def _named_by_config(project: Project) -> Iterator[Path]:
    """Read loosely: a fault in [check] is for `check` to report."""
    import glob

    section = project.config.section("check", Any, {})
    settings = {key.lower(): v for key, v in section.items()} if isinstance(section, dict) else {}
    if baseline := settings.get("baseline"):
        yield project.root / str(baseline).replace("\\", "/")
    included = settings.get("include", [])
    for pattern in included if isinstance(included, list) else [included]:
        names = glob.glob(str(pattern).replace("\\", "/"), root_dir=project.root, recursive=True)
        yield from (project.root / name for name in names)
