"""The kinds of row that the reader emits, and the kinds of step in a property's path."""

from typing import Final

# Containers. `row_value` is the number of elements, and `row_detail` the row after the last one.
STRUCT, ARRAY, SAMPLES, SET, MAP = range(5)
# Numbers. That of a float is its bits, and that of an object its index in the package.
INTEGER, UNSIGNED, SINGLE, DOUBLE, BOOLEAN, OBJECT = range(5, 11)
# Texts. The detail of `BYTES` is where they start, and that of `TEXT` how it is localised.
ENUM, NAME, STRING, TEXT, REFERENCE, HARD_REFERENCE, BYTES, UNREAD = range(11, 19)
# The rest are no values.
BEGIN: Final = 19
"""The rows of an object follow. Its value is the object's number."""
KEY: Final = 20
"""An entry of a map follows. Its value is the row after the key, and its detail after the entry."""
MERGED: Final = 21
"""A struct whose members count as those of the struct around it."""
DECLARED_TYPE, PROPERTY_GUID = 22, 23
"""These rows hold what a tag says besides its value. Their detail is the property's name."""

BITS: Final = 5
"""A kind fits in this many bits."""
TYPES: Final = (
    *("", "length", "length", "entries", "entries"),
    *("integer", "integer", "float", "float", "boolean", "reference"),
    *("enum", "name", "string", "text", "reference", "reference", "bytes", "unread"),
)
"""The type name that users see for each kind."""

# How a text is localised. The two texts before a keyed one are its namespace or table, and key.
NOT_LOCALISED, FORMATTED, KEYED, KEYED_NOT_GATHERED, IN_TABLE, TABLE_ENTRY = range(6)

# Steps. The label of a member or an entry is a text, and that of an element its place.
MEMBER, ELEMENT, ENTRY, KEY_OF_ENTRY, ALL_ELEMENTS, REMOVED = range(6)
ROOT: Final = 0
"""The path of an object itself."""
