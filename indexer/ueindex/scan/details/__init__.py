"""Data beyond the header: read when a query first needs it, then kept like the rest."""

from typing import Final, NamedTuple


class Detail(NamedTuple):
    name: str
    table: str
    """The first table that it fills."""
    reader: str
    """A module with `COLUMNS`, `read(package, name)` and `unread(problem)`. Only a fill loads it.

    `COLUMNS` names each table's columns after `package_id`. Both functions return a list of
    rows for each table: `read` for a sound package, `unread` for one that turned out damaged.
    One that reads exports has `read_open(reader)` in place of `read`.
    It may also have `choose(batch, names)`, which says of each file whether it can have any rows.
    Only one with `reads_tags = True` is given the headers' tags.

    Or it has `read_batch(work, choice)` alone, which returns `filling.BatchRows`.
    """
    argument: str = ""
    """A parameter, such as what to search for. The module's `reader_for(argument)` is then used.

    The table has it as a column, and keeps the rows of the latest few.
    """
    choice: "Choice | None" = None
    implied_by: tuple[str, ...] = ()
    """The keys of the details that include this one."""

    @property
    def key(self) -> str:
        """The detail's name in `filled_rows`."""
        return f"{self.name}: {self.argument}" if self.argument else self.name


class Choice(NamedTuple):
    """Which objects to read. Names are in lower case."""

    with_inner: bool = True
    with_actors: bool = False
    classes: frozenset[str] | None = None
    names: frozenset[str] | None = None
    """A package is read only if its name table has one of these."""


OBJECT_CLASSES: Final = Detail(
    "classes of objects", "object_class_rows", "ueindex.scan.details.object_classes"
)
OBJECTS: Final = Detail("objects", "value_rows", "ueindex.scan.details.objects", choice=Choice())
ACTORS: Final = OBJECTS._replace(
    name="actors", choice=Choice(with_inner=False, with_actors=True), implied_by=(OBJECTS.name,)
)
"""`PROPERTIES` and the placed actors. Most of a map's values lie in its other objects."""
PROPERTIES: Final = OBJECTS._replace(
    name="properties", choice=Choice(with_inner=False), implied_by=(OBJECTS.name, ACTORS.name)
)
"""Every object but the inner ones: what the view `property_rows` shows."""
PROPERTY_TYPES: Final = PROPERTIES._replace(table="property_type_rows")
"""Types are read along with objects, so only a question about tags needs to ask for this."""
OF_CLASS: Final = "objects of class "
"""In `filled_rows`, this prefix and a lower-case class say that its objects have been read."""
CHECKSUMS: Final = Detail("checksums", "checksum_rows", "ueindex.scan.details.checksums")
CUSTOM_VERSIONS: Final = Detail(
    "custom versions", "custom_version_rows", "ueindex.scan.details.custom_versions"
)
SAVED_IDS: Final = Detail("saved ids", "saved_id_rows", "ueindex.scan.details.saved_ids")
