"""The tables and functions that any session has."""

from typing import Final

from ueindex.scan.details import OBJECT_CLASSES, PROPERTIES
from ueindex.session.catalog import Table, UnknownWhere, lazily

_lineage, _properties = lazily(__package__, "lineage"), lazily(__package__, "properties")

_UNREAD: Final = (
    UnknownWhere("value", "type = 'unread'", is_stored=True),
    UnknownWhere("path", "type = 'unread' AND path = ''", is_stored=True),
)

TABLES: Final = (
    Table(
        "properties", _properties, needs=PROPERTIES.table, depends_on_query=True, unknowns=_UNREAD
    ),
    Table("objects", _properties, needs=OBJECT_CLASSES.table, depends_on_query=True),
    Table("classes", _lineage, unknowns=(UnknownWhere("ancestors", "NOT resolved"),)),
    *(Table(name, _lineage, is_function=True) for name in ("is_a", "is_child_of")),
)
