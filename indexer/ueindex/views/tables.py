"""The tables on levels and other content."""

from types import ModuleType
from typing import Final

from ueindex.query.catalog import Table


def _texts() -> ModuleType:
    from ueindex.views import texts

    return texts


def _gameplay_tags() -> ModuleType:
    from ueindex.views import gameplay_tags

    return gameplay_tags


TABLES: Final[tuple[Table, ...]] = (
    Table("texts", _texts, needs="text_rows"),
    Table("string_table_keys", _texts, needs="text_rows"),
    Table("gameplay_tags", _gameplay_tags, needs="tag_pin_rows"),
    Table("gameplay_tag_uses", _gameplay_tags, needs="tag_pin_rows"),
)
