"""Two loose files, two exports or two builds."""

import os
from functools import partial
from pathlib import Path

import pyarrow as pa

from ueindex.diff.comparison import changes_table, paired
from ueindex.diff.versions import versions_as_saved
from ueindex.errors import QueryError
from ueindex.project.discovery import PACKAGE_SUFFIXES
from ueindex.reporter import Reporter
from ueindex.session.sources.export_folder import is_export
from ueindex.session.sources.registry_file import names_registry
from ueindex.workspace import Workspace


def names_paths(old: str, new: str | None) -> bool:
    """Tell whether these are files or exports. A branch may be named like some other file."""
    given = [name for name in (old, new) if name]
    return any(
        name.lower().endswith(PACKAGE_SUFFIXES)
        or is_export(Path(name))
        or names_registry(Path(name))
        for name in given
    ) or (len(given) == 2 and (all(map(os.path.isfile, given)) or all(map(os.path.isdir, given))))


def compare_paths(
    old: str | os.PathLike[str],
    new: str | os.PathLike[str],
    keep_user_names: bool,
    reporter: Reporter,
) -> pa.Table:
    paths = Path(old), Path(new)
    if all(map(names_registry, paths)):
        from ueindex.diff.builds import compare_builds

        return compare_builds(*(Workspace(path, None, False, None, reporter) for path in paths))
    if any(map(names_registry, paths)):
        raise QueryError(f"Cannot compare {old} with {new}. Give the registries of two builds.")
    for path in paths:
        if not path.exists():
            raise QueryError(f"{path}: There is no such file or export. Check the path.")
        if path.is_dir() and not is_export(path):
            raise QueryError(
                f"{path}: This folder is no export. Make one with ueindex export; "
                "of a history, name one of its snapshot folders."
            )
    if all(map(is_export, paths)):
        return _compare_exports(paths, keep_user_names, reporter)
    if any(map(is_export, paths)):
        raise QueryError(
            f"Cannot compare {old} with {new}. Give two exports, or two package files."
        )
    before, after = versions_as_saved([path.absolute() for path in paths], f"/File/{paths[1].stem}")
    changes = changes_table([(before, after)], keep_user_names, is_one_package=True)
    return _named_by_files(changes, *map(str, paths))


def _compare_exports(
    paths: tuple[Path, Path], keep_user_names: bool, reporter: Reporter
) -> pa.Table:
    from ueindex.diff.enums import with_display_names
    from ueindex.diff.exports import exported_versions, survey
    from ueindex.query.tables import TABLES

    exports = [Workspace(path, None, False, None, Reporter(), TABLES) for path in paths]
    depths, checksums = zip(*(export.ask(survey) for export in exports), strict=True)
    before, after = (
        export.ask(partial(exported_versions, depth=min(depths), other=other))
        for export, other in zip(exports, reversed(checksums), strict=True)
    )
    changes = changes_table(paired(before, after), keep_user_names, reporter=reporter)
    return with_display_names(changes, exports[1])


def _named_by_files(changes: pa.Table, old: str, new: str) -> pa.Table:
    """A file on its own need not state a package name, so the output uses the paths."""
    rows = [
        row
        | {"package": new, "file": new}
        | ({"old": old, "new": new} if row["aspect"] == "package" else {})
        for row in changes.to_pylist()
    ]
    return pa.Table.from_pylist(rows, changes.schema)
