"""The packages that git could not merge, or three files, as a table of what each side did."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Final

import pyarrow as pa

from ueindex.diff import comparison
from ueindex.diff.changes import Change
from ueindex.diff.path_filter import PathFilter
from ueindex.diff.three_way import CLASH, SIDES, Side, ThreeWay, compare_three
from ueindex.diff.versions import versions_as_saved
from ueindex.errors import QueryError
from ueindex.export.publishing import own_folders
from ueindex.files import scratch_folder
from ueindex.git import Repository
from ueindex.git.conflicts import side_names, unmerged, was_moved
from ueindex.project import Project
from ueindex.project.state import is_package
from ueindex.reporter import Reporter, count_of
from ueindex.user_names import Mask

TAKE: Final = "take"
REDO: Final = "redo"
_MORE: Final = ("overlap", "advice", "command", "origin")
SCHEMA: Final = pa.schema(
    [("side", pa.string()), *comparison.SCHEMA, *((name, pa.string()) for name in _MORE)]
)


def is_of_conflicts(changes: pa.Table) -> bool:
    return "side" in changes.column_names


def compare_conflicts(
    project: Project, paths: Sequence[str], keep_user_names: bool, reporter: Reporter
) -> pa.Table:
    wanted, rows, others = PathFilter(project, paths), list[dict[str, Any]](), list[str]()
    folders = set(own_folders(project))
    for repository in Repository.of(project).checked_out():
        stages = unmerged(repository.git)
        origins = side_names(repository.git) if stages else ("", "")
        others += (repository.file_of(path) for path in stages if not is_package(path))
        for path, names in stages.items():
            if not (is_package(path) and wanted.has(file := repository.file_of(path))):
                continue
            package = project.package_of(file) or f"/File/{Path(file).stem}"
            with scratch_folder() as folder:
                blobs = repository.write_objects(set(filter(None, names)), folder)
                contents = [blobs[name] if name else None for name in names]
                found = compare_three(*versions_as_saved(contents, package))
            if names[0] and names.count(None) == 1:
                is_moved = was_moved(repository.git, path, is_ours_deleted=not names[1])
                found = _with_move(found, path) if is_moved else found
            folders |= comparison.mounts_named([found.base, *(s.version for s in found.sides)])
            command = _command(found, repository, path)
            rows += _rows(found, package, file, origins, command)
    wanted.check()
    if others and not paths:
        reporter.notice(
            f"Not shown: conflicts in {count_of(len(others), 'other file')}, such as {others[0]}."
        )
    return _table(rows, None if keep_user_names else folders)


def _with_move(found: ThreeWay, path: str) -> ThreeWay:
    """A move is an edit that the bytes need not show, and it clashes with a delete."""
    move = Change("asset", "", "file", "moved", new=path)

    def told(side: Side) -> Side:
        if not side.version:
            return side
        head, *rest = side.changes
        changes = [head._replace(edit="moved", text=""), *rest, move]
        return side._replace(changes=changes, overlaps=[*side.overlaps, CLASH])

    return ThreeWay(found.base, (told(found.sides[0]), told(found.sides[1])), None)


def compare_sides(files: Sequence[str | os.PathLike[str]], keep_user_names: bool) -> pa.Table:
    """The files are the base, ours and theirs. For no base, merge tools hand over an empty file."""
    paths = [Path(file) for file in files]
    for path in paths:
        if not path.is_file():
            raise QueryError(f"{path}: There is no such file. Check the path.")
    base = paths[0].absolute() if paths[0].stat().st_size else None
    contents = [base, *(path.absolute() for path in paths[1:])]
    found = compare_three(*versions_as_saved(contents, f"/File/{paths[1].stem}"))
    folders = comparison.mounts_named([found.base, *(side.version for side in found.sides)])
    rows = _rows(found, str(paths[1]), str(paths[1]), list(map(str, paths[1:])), None)
    return _table(rows, None if keep_user_names else folders)


def _rows(
    found: ThreeWay, package: str, file: str, origins: Sequence[str], command: str | None
) -> Iterator[dict[str, Any]]:
    ours, theirs = found.sides
    advised = found.superset or SIDES[theirs.own <= ours.own]
    is_told = found.superset or not any(
        c.aspect == "status" for s in found.sides for c in s.changes
    )
    for name, side, origin in zip(SIDES, found.sides, origins, strict=True):
        about = {"side": name, "package": package, "file": file, "origin": origin or None}
        rows = comparison.rows_of(found.base, side.version, side.changes)
        if name == advised and is_told:
            rows[0] |= {"advice": TAKE if found.superset else REDO, "command": command}
        for row, overlap in zip(rows, side.overlaps, strict=True):
            yield row | about | {"overlap": overlap}


def _table(rows: Iterable[dict[str, Any]], folders: Iterable[str] | None) -> pa.Table:
    """A masked command would not run."""
    table = pa.Table.from_pylist(list(rows), SCHEMA)
    if folders is None:
        return table
    at = SCHEMA.get_field_index("command")
    return Mask(folders).table(table).set_column(at, "command", table["command"])


def _command(found: ThreeWay, repository: Repository, path: str) -> str | None:
    """Return the git commands, one to a line, that take a side from the folder that we are in."""
    if not found.superset:
        return None
    here, top = Path.cwd().resolve(), repository.git.top
    inner = (each for each in (here, *here.parents) if os.path.lexists(each / ".git"))
    git = "git"
    if next(inner, None) == top:
        path = Path(os.path.relpath(top / path, here)).as_posix()
    else:
        git += f" -C {_quoted(top.as_posix())}"
    git += " --literal-pathspecs" * bool(re.search(r"^:|[*?\[\\]", path))
    if found.sides[SIDES.index(found.superset)].version is None:
        return f"{git} rm -- {_quoted(path)}"
    return f"{git} checkout --{found.superset} -- {_quoted(path)}\n{git} add -- {_quoted(path)}"


def _quoted(path: str) -> str:
    """Double quotes suit every shell, but leave some characters their meaning."""
    if re.fullmatch(r"[\w./:+-]+", path):
        return path
    return shlex.quote(path) if re.search(r'[$`"\\!%\u201c-\u201e]', path) else f'"{path}"'
