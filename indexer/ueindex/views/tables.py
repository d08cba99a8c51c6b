"""The tables on levels and other content."""

from typing import Final

from ueindex.query.catalog import Table

TABLES: Final[tuple[Table, ...]] = ()
