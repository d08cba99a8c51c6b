"""What `report` gives, and its defaults."""

from pathlib import Path
from typing import Final, NamedTuple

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
