"""What a worker is asked to read, and what it returns."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Final, NamedTuple, TypeAlias

from ueindex.project.discovery import Mount

if TYPE_CHECKING:
    import pyarrow as pa

TableRows: TypeAlias = "dict[str, pa.Table]"
"""Rows to append, by the name of a table in `store.schema`."""

FILES_PER_TASK: Final = 2400


class ReadTask(NamedTuple):
    mount: Mount
    first_id: int
    files: list[str]
    """Relative to the mount."""
    folders: list[int]
    """The key of each file's folder."""
    sources: list[str] | None = None
    """Where to find each file's bytes, if not in its own place."""


def split(mount: Mount, first_id: int, files: list[str], keys: list[int]) -> Iterator[ReadTask]:
    for start in range(0, len(files), FILES_PER_TASK):
        part = slice(start, start + FILES_PER_TASK)
        yield ReadTask(mount, first_id + start, files[part], keys[part])
