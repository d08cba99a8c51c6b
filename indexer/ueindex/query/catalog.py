"""How a feature offers a table. `index.py` hands them all to each session."""

from collections.abc import Callable
from types import ModuleType
from typing import Final, NamedTuple

COOKED_ROWS: Final = "cooked_rows"
"""The table of a source that is a build, or has one beside it: see `sources/registry_rows.py`."""


class Table(NamedTuple):
    """It is made when a query first names it, by `make_<name>(session)` in its module."""

    name: str
    module: Callable[[], ModuleType]
    """Imports that module, which a command that never names the table need not wait for."""
    needs: str = "package_rows"
    """The table of `store.schema` without which a source cannot give it."""
    depends_on_query: bool = False
    """If so, it is made anew for each query, by `make_<name>(session, statement)`."""
    is_function: bool = False
