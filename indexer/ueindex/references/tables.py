"""The tables on references."""

from types import ModuleType
from typing import Final

from ueindex.query.catalog import Table


def _views() -> ModuleType:
    from ueindex.references import views

    return views


TABLES: Final = tuple(
    Table(name, _views, needs="dependency_rows")
    for name in ("missing_references", "hard_cycles", "redirectors")
)
