"""What the reader refuses, far above real content. docs/limits.md lists the same numbers."""

from typing import Final

HEADER_BYTES: Final = 256 << 20
SUMMARY_BYTES: Final = 64 << 10
STRING_BYTES: Final = 64 << 20
NAME_BYTES: Final = 4096
TABLE_ROWS: Final = 2_000_000
REGISTRY_RECORDS: Final = 10_000
SEARCHABLE_OWNERS: Final = 10_000
OUTER_DEPTH: Final = 256
PROPERTY_DEPTH: Final = 64
PROPERTY_BYTES: Final = 256 << 20
PROPERTY_VALUES: Final = 5_000_000
"""Tags and container elements in one object."""
PROPERTY_VALUES_PER_BYTE: Final = 4
"""The limit for each byte of an object. Failed guesses at a type count, which keeps time linear."""
PROPERTY_TYPE_NODES: Final = 32
MAP_KEY_CHARACTERS: Final = 1024
COOKED_REGISTRY_BYTES: Final = 2000 << 20
