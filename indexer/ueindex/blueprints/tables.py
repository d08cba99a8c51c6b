"""The tables on Blueprints."""

from types import ModuleType
from typing import Final

from ueindex.query.catalog import Table

_PARTS: Final = (
    *("graphs", "nodes", "pins", "links", "calls", "variables"),
    *("effects", "chains", "cycles", "problems"),
)


def _views() -> ModuleType:
    from ueindex.blueprints import views

    return views


TABLES: Final = tuple(
    Table(name, _views, needs="blueprint_rows")
    for name in ("blueprints", *(f"blueprint_{part}" for part in _PARTS))
)
