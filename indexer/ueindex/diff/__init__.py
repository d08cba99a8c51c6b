"""What changed between two package files, two exports, or two versions in git."""

import os
from typing import TYPE_CHECKING

from ueindex.reporter import Reporter

if TYPE_CHECKING:
    import pyarrow as pa


def compare(
    old: str | os.PathLike[str],
    new: str | os.PathLike[str],
    *,
    keep_user_names: bool = False,
    reporter: Reporter | None = None,
) -> "pa.Table":
    """Return the changes between two package files, or two exports. It needs no project."""
    from ueindex.diff.loose_files import compare_paths

    return compare_paths(old, new, keep_user_names, reporter or Reporter())
