"""What a worker is asked to read, and what it returns."""

from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING, Any, Final, NamedTuple, TypeAlias, cast

from ueindex.project.discovery import Mount
from ueindex.workers import Pool, core_count

if TYPE_CHECKING:
    import pyarrow as pa

TableRows: TypeAlias = "dict[str, pa.Table]"
"""Rows to append, by the name of a table in `store.schema`."""

FILES_PER_WORKER: Final = 6000  # what this process reads in the time that a worker takes to start
_FEWEST_FILES: Final = 1200
_MOST_FILES: Final = 9000


class ReadTask(NamedTuple):
    mount: Mount
    first_id: int
    files: list[str]
    """These paths are relative to the mount."""
    folders: list[int]
    """The key of each file's folder."""
    sources: list[str] | None = None
    """Where to find each file's bytes, if not in its own place."""


def split(mount: Mount, first_id: int, files: list[str], keys: list[int]) -> Iterator[ReadTask]:
    """Large tasks spread a batch's fixed cost, and small ones keep every core busy to the end."""
    start = 0
    while start < len(files):
        share = (len(files) - start) // (3 * core_count())
        part = slice(start, start + min(max(share, _FEWEST_FILES), _MOST_FILES))
        yield ReadTask(mount, first_id + start, files[part], keys[part])
        start = part.stop


def prepare_readers(pool: Pool, workers: int, module: str) -> None:
    """Have workers import a reader while this process does."""
    pool.grow(workers)
    pool.prepare(cast(Any, _Imports(module)))


class _Imports:
    """Imports a module where it is unpickled, so that this process need not import it first."""

    def __init__(self, module: str) -> None:
        self._module = module

    def __reduce__(self) -> tuple[object, ...]:
        return import_module, (self._module,)
