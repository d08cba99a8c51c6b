"""Hides people's names in the source paths that importers record.

The patterns suit both Python and DuckDB, where `export/masking.py` applies them.
"""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Final

if TYPE_CHECKING:
    import pyarrow as pa

MASK: Final = "USER"
_HOMES: Final = r"(?i:users|home|documents and settings)[\\/]+"
HOME: Final = rf"""(?:(?:^|[\\/"]){_HOMES}|[\s'(=]Users[\\/]+)(?:{_HOMES})*"""
"""What comes before a name. It is in hardly any text, which makes it a quick test."""
_NAME: Final = r"""[^\\/"=:<>]+([\\/])|[^\\/";,)<>]+"""
"""A whole folder or, at the end of a path, up to what may close it."""
_HOME: Final = re.compile(HOME)
_IN_BYTES: Final = re.compile(_HOMES.encode())
_ENGINE_MOUNTS: Final = ("/Game", "/Engine", "/Script")


def pattern(folders: Iterable[str]) -> str:
    """Matches a path under one of the folders, as group 1, or else a name with what surrounds it.

    Group 2 is what precedes the name, and group 3 the slash that follows it.
    """
    names = "|".join(map(re.escape, sorted({*_ENGINE_MOUNTS, *folders})))
    content = rf"""(?:^|[\s"'(=,;>\[])(?i:{names})/[^\s"',;()<=|:\\]*"""
    return rf"({content})|({HOME})(?:{_NAME})"


def safe_start(text: str, at: int) -> int:
    """Find where to cut a text's start, at `at` or before, so that a name is still masked."""
    homes = re.finditer(rf"{HOME}(?:{_NAME})", text)
    return next((home.start() for home in homes if home.start() < at < home.end()), at)


def mounts_of(packages: Iterable[str]) -> set[str]:
    """Guess the `folders` of a mask, where there is no project to ask."""
    return {f"/{package.split('/')[1]}" for package in packages if package.startswith("/")}


class Mask:
    """Turns C:/Users/ann/Rock.png into C:/Users/USER/Rock.png.

    Paths under `folders` are the project's own, such as /Game/Maps/Home/Kitchen, and stay.
    """

    def __init__(self, folders: Iterable[str] = ()) -> None:
        self._pattern = re.compile(pattern(folders), re.ASCII)

    def text(self, text: str) -> str:
        return self._pattern.sub(lambda found: found[1] or found.expand(rf"\2{MASK}\3"), text)

    def hides(self, text: str) -> bool:
        """Tell whether the text has a user's name, or the mask for one."""
        return bool(_HOME.search(text)) and any(found[2] for found in self._pattern.finditer(text))

    def value(self, value: Any) -> Any:
        """Mask text, or plain data with text at any depth."""
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, bytes):
            return self.text(value.decode("latin-1")).encode("latin-1")
        if isinstance(value, dict):
            return {key: self.value(inner) for key, inner in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(map(self.value, value))
        return value

    def table(self, table: "pa.Table") -> "pa.Table":
        import pyarrow as pa

        # A PIVOT makes names of values.
        names = list(map(self.text, table.column_names))
        return pa.table(list(map(self._column, table.columns)), names=names)

    def _column(self, column: "pa.ChunkedArray") -> "pa.ChunkedArray":
        import pyarrow as pa

        if pa.types.is_dictionary(column.type):
            return pa.chunked_array(map(self._encoded, column.chunks), column.type)
        if not any(map(_may_name_user, column.chunks)):
            return column
        values = self.value(column.to_pylist())
        try:
            return pa.chunked_array([pa.array(values, column.type)])
        except pa.ArrowNotImplementedError:  # Arrow cannot build a UNION from Python's values
            return pa.chunked_array([[None if each is None else str(each) for each in values]])

    def _encoded(self, array: "pa.DictionaryArray") -> "pa.DictionaryArray":
        import pyarrow as pa

        texts = self._column(pa.chunked_array([array.dictionary])).combine_chunks()
        return pa.DictionaryArray.from_arrays(array.indices, texts, ordered=array.type.ordered)


def _may_name_user(array: "pa.Array") -> bool:
    import pyarrow.compute as pc

    if str(array.type) in ("string", "large_string"):
        return bool(pc.any(pc.match_substring_regex(array, HOME)).as_py())
    # The raw bytes hold the text of any other type, but for an ENUM inside it.
    buffers = (buffer for buffer in array.buffers() if buffer)
    return "dictionary" in str(array.type) or any(map(_IN_BYTES.search, buffers))
