"""The tables and functions that a session makes when a query first names them."""

from importlib import import_module
from typing import TYPE_CHECKING, Final

from ueindex.details import PROPERTIES

if TYPE_CHECKING:
    from ueindex.query.session import Session
    from ueindex.sql.statement import Statement

ON_DEMAND: Final = {
    "properties": "ueindex.query.properties",
    "classes": "ueindex.query.lineage",
    "is_a": "ueindex.query.lineage",
    "is_child_of": "ueindex.query.lineage",
    "missing_references": "ueindex.references.views",
    "hard_cycles": "ueindex.references.views",
    "redirectors": "ueindex.references.views",
    "blueprints": "ueindex.blueprints.views",
    "blueprint_graphs": "ueindex.blueprints.views",
    "blueprint_nodes": "ueindex.blueprints.views",
    "blueprint_pins": "ueindex.blueprints.views",
    "blueprint_links": "ueindex.blueprints.views",
    "blueprint_calls": "ueindex.blueprints.views",
    "blueprint_variables": "ueindex.blueprints.views",
    "blueprint_effects": "ueindex.blueprints.views",
    "blueprint_chains": "ueindex.blueprints.views",
    "blueprint_cycles": "ueindex.blueprints.views",
    "blueprint_problems": "ueindex.blueprints.views",
}
"""Each is made by `make_<name>(session)` in its module, which is imported only then."""

DEPENDS_ON_QUERY: Final = {"properties"}
"""These are made anew for each query, by `make_<name>(session, statement)`."""


def tables(session: "Session") -> list[str]:
    """Those that this session can make. An export has no graphs, and may have no properties."""
    return [
        name
        for name, module in ON_DEMAND.items()
        if not name.startswith("is_")
        and (session.source.project or not module.startswith("ueindex.blueprints."))
        and (name != PROPERTIES.name or session.source.can_fill(PROPERTIES))
    ]


def make(name: str, session: "Session", statement: "Statement | None") -> None:
    maker = getattr(import_module(ON_DEMAND[name]), f"make_{name}")
    if name in DEPENDS_ON_QUERY:
        maker(session, statement)
    else:
        maker(session)
