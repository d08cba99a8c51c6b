"""The tables on levels and other content."""

from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Final

from ueindex.query.catalog import Table
from ueindex.scan.details import OBJECT_CLASSES


def _texts() -> ModuleType:
    from ueindex.views import texts

    return texts


def _gameplay_tags() -> ModuleType:
    from ueindex.views import gameplay_tags

    return gameplay_tags


def _of_levels(name: str) -> Table:
    module = partial(import_module, f"ueindex.views.{name}")
    return Table(name, module, needs=OBJECT_CLASSES.table, depends_on_query=True)


TABLES: Final[tuple[Table, ...]] = (
    *map(_of_levels, ("actors", "components", "sublevels")),
    Table("texts", _texts, needs="text_rows"),
    Table("string_table_keys", _texts, needs="text_rows"),
    Table("gameplay_tags", _gameplay_tags, needs="tag_pin_rows"),
    Table("gameplay_tag_uses", _gameplay_tags, needs="tag_pin_rows"),
)
