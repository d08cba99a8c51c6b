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


def _single_nodes() -> ModuleType:
    from ueindex.blueprints import single_nodes

    return single_nodes


TABLES: Final = (
    *(
        Table(name, _views, needs="blueprint_rows")
        for name in ("blueprints", *(f"blueprint_{part}" for part in _PARTS))
    ),
    Table("blueprint_rpcs", _single_nodes, needs="rpc_rows"),
    Table("blueprint_references", _single_nodes, needs="class_use_rows"),
)
