"""What ueindex raises when it cannot do a job. A message names the cause and the remedy."""

from collections.abc import Iterable
from typing import Any

Place = tuple[str | int, ...]
"""Keys and positions that lead to a value of a config: `("rule", 2, "severity")`."""


class UeindexError(Exception):
    pass


class ProjectError(UeindexError):
    """No project, or no packages in it."""


class ConfigError(UeindexError):
    """A fault in a file that the user wrote for us."""


class StoreError(UeindexError):
    """The index cannot be read or written."""


class StaleError(StoreError):
    """A file is no longer the one that was indexed."""

    def __init__(self, message: str, is_reindexed: bool = False) -> None:
        super().__init__(message)
        self.is_reindexed = is_reindexed
        """The index has caught up with the file already, so only the question needs repeating."""


class QueryError(UeindexError):
    """A question that cannot be answered as asked."""


class RunError(QueryError):
    """A Blueprint stopped before its end."""

    def __init__(self, message: str, result: Any = None) -> None:
        super().__init__(message)
        self.result = result
        """The `RunResult` as far as it got."""


def suggestion(word: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """Return a sentence that names the nearest known words, or nothing if none is near."""
    from difflib import get_close_matches

    spelling = {name.lower(): name for name in known}
    near = [spelling[match] for match in get_close_matches(word.lower(), spelling, 3, cutoff)]
    return f" Did you mean {' or '.join(near)}?" if near else ""
