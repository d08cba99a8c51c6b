"""Data beyond the header: read when a query first needs it, then kept like the rest."""

from typing import Final, NamedTuple


class Detail(NamedTuple):
    name: str
    table: str
    """The first that it fills."""
    reader: str
    """A module with `COLUMNS`, `read(package, name)` and `unread(problem)`. Only a fill loads it.

    `COLUMNS` names each table's columns after `package_id`. Both functions return a list of
    rows for each table: `read` for a sound package, `unread` for one that turned out damaged.
    It may also have `choose(batch, names)`, which says of each file whether it can have any rows.
    """
    argument: str = ""
    """Such as what to search for. The module's `reader_for(argument)` then gives the reader.

    The table has it as a column, and keeps the rows of the latest few.
    """

    @property
    def key(self) -> str:
        """What `filled_rows` calls it."""
        return f"{self.name}: {self.argument}" if self.argument else self.name


PROPERTY_TYPES: Final = Detail(
    "property types", "property_type_rows", "ueindex.scan.details.property_types"
)
PROPERTIES: Final = Detail("properties", "property_rows", "ueindex.scan.details.properties")
CHECKSUMS: Final = Detail("checksums", "checksum_rows", "ueindex.scan.details.checksums")
SAVED_IDS: Final = Detail("saved ids", "saved_id_rows", "ueindex.scan.details.saved_ids")
