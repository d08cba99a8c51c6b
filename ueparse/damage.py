"""Recognises what damaged a binary file: a merge conflict, or converted line ends."""

import re
from typing import Final

from ueparse.errors import AssetError

LFS_POINTER: Final = b"version https://git-lfs"
EXAMINED_BYTES: Final = 16 << 20
KEEP_BINARY: Final = (
    "Restore it from a sound copy, and have source control treat such files as binary"
    " (`-text` in .gitattributes, type `binary` in Perforce)"
)

_CONFLICT_MARKERS: Final = [
    (b"\n<<<<<<< ", b"\n=======", b"\n>>>>>>> "),  # git
    (b"\n>>>> ORIGINAL ", b"\n==== ", b"\n<<<<"),  # Perforce
]
_BARE_LINE_FEED: Final = re.compile(rb"\n(?<!\r\n)")


def with_cause(error: AssetError, data: bytes, magic: bytes) -> AssetError:
    """Return an error that names the cause of damage if `data` shows one, or else `error`.

    `data` is the file up to `EXAMINED_BYTES`, and `magic` is how a sound one starts.
    """
    lines = b"\n" + data
    if any(all(marker in lines for marker in markers) for markers in _CONFLICT_MARKERS):
        what = "This Git LFS pointer" if b"\n" + LFS_POINTER in lines else "The file"
        remedy = "Keep one side whole: `git checkout --ours` or `--theirs`, or `p4 resolve`"
        return AssetError(error.path, "", 0, f"{what} holds an unresolved merge conflict", remedy)
    # Binary data is full of the byte 10, and hardly ever has 13 before it.
    if data.startswith(magic) and b"\r\n" in data and not _BARE_LINE_FEED.search(data):
        problem = "The file's line ends were converted to CRLF, as if it were text"
        return AssetError(error.path, "", 0, problem, KEEP_BINARY)
    return error
