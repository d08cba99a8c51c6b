"""How a feature offers a table. `index.py` hands them all to each session."""

import re
from collections.abc import Callable
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Final, NamedTuple

if TYPE_CHECKING:
    from ueindex.classes.known import TypeName

COOKED_ROWS: Final = "cooked_rows"
"""The table of a source that is a build, or has one beside it: see `sources/registry_rows.py`."""


class Options(NamedTuple):
    """The settings that a question asks of its session. The defaults suit any question."""

    tags_only: bool = False
    """A missing tag is not looked for among the stored properties."""
    keeps_order: bool = True
    """False where nobody sees the order of a table's rows, which then need no sorting."""
    is_light: bool = False
    """The question itself changes no setting, so the next may use the same DuckDB instance."""
    profile: str | None = None
    """The device profile under which textures have their sizes."""


USUAL: Final = Options()
FOR_RULES: Final = Options(keeps_order=False)


def lazily(package: str, module: str) -> Callable[[], ModuleType]:
    """Return a function that imports a `Table`'s or `Computed`'s module. Pass `__package__`."""
    return partial(import_module, f"{package}.{module}")


class Table(NamedTuple):
    """A table that `make_<name>(session)` in its module makes when a query first names it."""

    name: str
    module: Callable[[], ModuleType]
    """Imports that module, which a command that never names the table need not wait for."""
    needs: str = "package_rows"
    """The table of `store.schema` without which a source cannot give it."""
    depends_on_query: bool = False
    """If so, it is made anew for each query, by `make_<name>(session, statement)`."""
    is_function: bool = False
    unknowns: tuple["UnknownWhere", ...] = ()


class UnknownWhere(NamedTuple):
    """Where a table's column is unknown, so that `sql` says so and no rule passes over it."""

    column: str
    condition: str
    """The SQL condition, over the table's own columns."""
    is_stored: bool = False
    """If so, it could not be read, and `coalesce` does not settle it."""


class Computed(NamedTuple):
    """A key that a feature works out. Class views, `find`, rules and `tags` then have it.

    `compute(session, subjects, keys)` in its module gets `Subjects`, and the names asked for, by
    slot. It returns a SELECT of `subject`, `slot`, `value` and `source`, the last two as text.
    What it leaves out is unknown. `views/answers.py` adds columns that say why.
    """

    name: str
    """A name that ends in a dot, such as `Parameter.`, stands for every key that starts so."""
    module: Callable[[], ModuleType]
    classes: tuple[str, ...]
    """These classes and their subclasses have the key."""
    type: "TypeName | None" = None
    """With None, the type is inferred."""
    is_shared: bool = False
    """Whether other classes have a tag or a property of this name, as materials do."""
    is_list: bool = False
    """If so, its value is a JSON list, which also answers to `Name[*]`. It gives `Name[0]` too."""

    def is_named(self, name: str) -> bool:
        own, name = self.name.lower(), name.lower()
        name = re.sub(r"\[(\*|\d{1,9})\]$", "", name) if self.is_list else name
        return name.startswith(own) and name != own if own.endswith(".") else name == own


Offer = Table | Computed
