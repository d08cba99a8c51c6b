"""A table or a class view with further columns, which tell what is unknown of each row."""

from collections.abc import Iterable, Mapping
from typing import Final, NamedTuple

from ueindex.session.base import BaseSession
from ueindex.session.catalog import UnknownWhere
from ueindex.sql.quoting import identifier
from ueindex.sql.statement import Statement
from ueindex.sql.tree import Node, chain_of
from ueindex.values.unknown import Unknown, number_of

DOUBT: Final = "ueindex_doubt"
"""The number of an `Unknown` where the row itself may not belong."""
PACKAGE: Final = "ueindex_package"
KEY: Final = "ueindex_key"
"""This column tells the rows of one package apart."""
TITLE: Final = "ueindex_title"
"""This column has what a message calls the row."""


class UnknownColumns(NamedTuple):
    """The columns that go with one whose value may be unknown."""

    name: str
    unknown: str
    """This column has the number of an `Unknown`, or NULL."""
    unread: str
    """This one has it only where a value is stored, so that `coalesce` settles nothing."""
    with_none: str | None = None
    """This column has the value, with `None` spelt out."""

    @classmethod
    def numbered(cls, name: str, number: int) -> "UnknownColumns":
        return cls(name, f"ueindex_unknown_{number}", f"ueindex_unread_{number}")


class Traced(NamedTuple):
    title: str
    certain: str
    """A SELECT of the rows that belong."""
    doubtful: str | None
    """A SELECT of the rows that may belong."""
    unknown_columns: Mapping[str, UnknownColumns]
    """The keys are lower-case column names."""
    is_class: bool = False

    def column_of(self, node: Node, statement: Statement) -> str | None:
        """Return the key in `unknown_columns` that a name in a query means, or is a field of."""
        readings = statement.readings(chain_of(node))
        names = (name.lower() for chain in readings for name in (".".join(chain), chain[0]))
        return next(filter(self.unknown_columns.__contains__, names), None)


def trace_table(session: BaseSession, name: str, unknowns: Iterable[UnknownWhere]) -> Traced:
    """Add the unknowns of those columns that the table has been made with."""
    table, gaps, added = identifier(name), dict[str, UnknownColumns](), ""
    columns = session.types(f"FROM {table}")
    for column, condition, is_stored in unknowns:
        if column in columns and session.parser.binds(f"FROM {table} WHERE {condition}"):
            gap = gaps[column] = UnknownColumns.numbered(column, len(gaps))
            remedy = f'To list them: ueindex sql "FROM {name} WHERE {condition}".'
            why = Unknown("unread" if is_stored else "other", f"{name}.{column}", remedy=remedy)
            number = f"if({condition}, {number_of(session, why)}, NULL)"
            added += f", {number} AS {gap.unknown}, if({is_stored}, {number}, NULL) AS {gap.unread}"
    package, label = (each if each in columns else "NULL::VARCHAR" for each in ("package", "label"))
    rows = f"""SELECT * {added}, NULL::INTEGER AS {DOUBT}, {package} AS {PACKAGE}, {label} AS {KEY},
                      coalesce({label}, parse_filename({package}), 'A row') AS {TITLE}
               FROM {table}"""
    return Traced(name, rows, None, gaps)
