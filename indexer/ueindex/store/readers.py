"""Tells a writer that a question, in any process, is reading a file of the index.

DuckDB locks the file too, but on POSIX that lock belongs to the whole process: a thread that
closes the file drops it for all the others. These locks belong to one question.
"""

import sys
from contextlib import ExitStack
from pathlib import Path


def hold(file: Path, until: ExitStack, *, alone: bool = False) -> bool:
    """Lock a file, shared or `alone`, until the stack closes. Returns whether that succeeded."""
    if sys.platform != "win32":  # where DuckDB's own handle is enough
        import fcntl

        try:
            kind = fcntl.LOCK_EX if alone else fcntl.LOCK_SH
            fcntl.flock(until.enter_context(file.open("rb")), kind | fcntl.LOCK_NB)
        except OSError as error:  # a disk without such locks leaves it to DuckDB's
            return not isinstance(error, BlockingIOError)
    return True


def is_being_read(file: Path) -> bool:
    with ExitStack() as stack:
        return not hold(file, stack, alone=True)
