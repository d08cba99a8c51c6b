"""What a session reads from. To add a kind, derive from `Source` and open it in `workspace.py`."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from types import MappingProxyType
from typing import Any

from ueindex.classes.declarations import Declarations
from ueindex.errors import QueryError
from ueindex.project import Project
from ueindex.scan.details import Detail
from ueindex.store import schema
from ueindex.store.database import Connection

Facts = dict[str, list[tuple[Any, ...]]]


class Source(ABC):
    """A source puts its `tables` on the connection, with the views of `store.schema` on top."""

    connection: Connection
    tables: Collection[str]
    """The tables of `store.schema` that it holds or can fill. A question that needs more fails."""
    declarations: Declarations
    statuses: dict[str, int]
    tag_keys: list[str]
    """At least every key that a tag has, in order."""
    facts: Facts
    """Results of `Session.facts`, which may outlive the session."""
    project: Project | None = None
    recorded: Mapping[str, Any] = MappingProxyType({})
    """What a source without a `project` recorded about the project that it was made from."""
    ready: Mapping[str, tuple[str, Collection[str]]] = MappingProxyType({})
    """Each `Table` that it holds as it was once made: a query, and the columns that ignore case."""
    lacking: Mapping[str, str] = MappingProxyType({})
    """The columns and tables that it has no values for, each with the message that refuses it."""

    def without_lacking(self, query: str) -> str:
        """Drop the `lacking` columns from a query, since NULL would pass for an answer."""
        if not self.lacking:
            return query
        return f"SELECT COLUMNS(lambda c: c NOT IN {list(self.lacking)}) FROM ({query})"

    def make_views(self) -> None:
        for name, query in schema.VIEWS.items():
            if schema.rows_behind(name) in self.tables:
                self.connection.execute(f"CREATE VIEW {name} AS {self.without_lacking(query)}")

    def fill(self, detail: Detail, scope: str) -> None:  # noqa: B027
        """Read a detail for the packages whose ids `scope` selects, if it is not in already."""

    @abstractmethod
    def refusal(self, what: str) -> QueryError:
        """Return the error for a question that needs a table or detail that the source lacks."""

    def path_of(self, file: str) -> str:
        """Where to read the bytes of a package's file."""
        raise self.refusal("package files")
