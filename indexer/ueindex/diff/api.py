"""What `diff` does. `comparison` describes the table that it gives."""

import os
from typing import TYPE_CHECKING

from ueindex.core import Core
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
    """The changes between two package files, or two exports. It needs no project."""
    from ueindex.diff.sides import compare_paths

    return compare_paths(old, new, keep_user_names, reporter or Reporter())


class Comparisons(Core):
    def diff(
        self,
        old: str = "HEAD",
        new: str | None = None,
        *,
        staged: bool = False,
        keep_user_names: bool = False,
    ) -> "pa.Table":
        """The changes from a git revision to another, to what is `staged`, or to the working tree.

        `old` may also be `A..B`, or `A...B` for what B changed since it left A.
        """
        from ueindex.diff.revisions import compare_revisions

        return compare_revisions(
            self._reloaded(), old, new, staged, keep_user_names, self.jobs, self.reporter
        )
