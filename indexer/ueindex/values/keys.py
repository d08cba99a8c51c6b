"""A key: the name of a tag or a property, as a question asks for it."""

import re
from typing import Final, NamedTuple

from ueindex.classes.known import TypeName

OWN_COLUMNS: Final = ("package", "name", "class")
EXTRA_COLUMNS: Final = ("class_path", "label", "file", "file_size", "map")
"""Class views have these too, but only when a query names them."""
INNER_COLUMNS: Final = ("map", "label", "object")
"""The view of an inner class always has these."""
ANY_ELEMENT: Final = "[*]"
COLLISION_PREFIX: Final = "tag_"


class Key(NamedTuple):
    name: str
    spellings: tuple[str, ...]
    type: TypeName | None = None
    """The type is None if it is to be inferred."""
    classes: tuple[str, ...] = ()
    """These classes are known to have the key."""
    is_computed: bool = False
    """For those classes, only a tag can give its value."""
    is_tag: bool = True
    """It is false if only stored properties and defaults can give the value."""
    has_fixed_type: bool = True
    """It is false where other classes may use the name for a value of another type."""
    is_named: bool = True
    """It is false if a query asks for the key only through `*`."""
    is_checked: bool = False
    """It is true if every value is known to fit its type."""
    is_whole_list: bool = False
    """It is true if the name stands for all its elements without `[*]`."""

    @property
    def is_list(self) -> bool:
        """The text of a list is JSON, and its `type` is that of an element."""
        return self.is_whole_list or ANY_ELEMENT in self.name

    @property
    def head(self) -> str:
        """Return the property that it is, or is a part of."""
        return re.split(r"[.\[]", self.name, maxsplit=1)[0]

    @property
    def column(self) -> str:
        collides = self.name.partition(".")[0].lower() in (*OWN_COLUMNS, *EXTRA_COLUMNS)
        return COLLISION_PREFIX + self.name if collides else self.name

    @classmethod
    def stored(cls, name: str) -> "Key":
        name = without_member_suffix(name)
        return cls(name, (name,), is_tag=False)


def with_any_element(path: str) -> str:
    return re.sub(r"\[[^\]]*\]", ANY_ELEMENT, path)


def without_member_suffix(path: str) -> str:
    """The editor stores a member of one of its structs with a number and a GUID after its name."""
    return re.sub(r"_\d+_[0-9A-Fa-f]{32}\b", "", path)


def folded(name: str) -> str:
    """Spell a name as the editor's search box does: `Number of Frames` is `numberofframes`."""
    return re.sub(r"[^\w.\[\]*]", "", name.lower())
