"""The tables on references."""

from types import ModuleType
from typing import Final

from ueindex.query.catalog import COOKED_ROWS, Table


def _views() -> ModuleType:
    from ueindex.references import views

    return views


def _builds() -> ModuleType:
    from ueindex.references import builds

    return builds


def _unused() -> ModuleType:
    from ueindex.references import unused

    return unused


OF_A_BUILD: Final = (
    Table("cooked", _builds, needs=COOKED_ROWS),
    Table("changed_since_cook", _builds, needs=COOKED_ROWS),
    Table("cooked_unused", _unused, needs=COOKED_ROWS),
)
TABLES: Final = (
    *(
        Table(name, _views, needs="dependency_rows")
        for name in ("missing_references", "hard_cycles", "redirectors")
    ),
    *OF_A_BUILD,
)
