"""What `report` does."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Final, Literal, NamedTuple

from ueindex.core import Core

DEFAULT_NAME: Final = "ueindex-report.html"
THUMBNAIL_MEGABYTES: Final = 6


class Report(NamedTuple):
    """What was written."""

    file: Path
    size: int
    packages: int
    findings: int
    """Those that no baseline accepts."""
    unreadable: int
    thumbnails: int
    left_out: list[str]
    """A sentence for each thing that did not fit. The page shows them too."""


class Reports(Core):
    def report(
        self,
        file: str | os.PathLike[str] = DEFAULT_NAME,
        *,
        query: str = "",
        thumbnails: float = THUMBNAIL_MEGABYTES,
        check: bool = True,
        select: Sequence[str] = (),
        baseline: str | os.PathLike[str] | Literal[False] | None = None,
        keep_user_names: bool = False,
    ) -> Report:
        """Write one HTML file that needs no server and no network.

        A `query`, as for `find`, limits it to the packages that match. `thumbnails` is how many
        megabytes of the file the pictures may take. `select` and `baseline` are as for `check`.
        """
        from ueindex.export.publishing import check_destination
        from ueindex.report.gathering import Options, gather
        from ueindex.report.writing import checked_target, write_page

        target = checked_target(file)
        check_destination(self, target, Path(baseline) if baseline else None)
        select = [select] if isinstance(select, str) else select
        options = Options(query.strip(), thumbnails, check, select, baseline, keep_user_names)
        contents = gather(self, options)
        size = write_page(target, self.project.name, contents.blocks)
        return Report(target, size, *contents.counts, contents.left_out)
