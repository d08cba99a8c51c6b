"""What `*`, `**` and `?` mean in a path of the config, such as `/Game/Props/**`."""

import re
from typing import Final

_WILDCARDS: Final = {"/**/": "/(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_PIECE: Final = re.compile(r"/\*\*/|\*\*|.", re.DOTALL)


def as_regex(pattern: str) -> str:
    """The result matches a package's whole name. Python and DuckDB read it alike."""
    pieces = (_WILDCARDS.get(piece) or _escaped(piece) for piece in _PIECE.findall(pattern))
    # A pattern that ends in a plain name may name a folder.
    below = "" if re.search(r"[*?][^/]*$", pattern) else "(?:/.*)?"
    return "".join(pieces) + below


def _escaped(letter: str) -> str:
    return f"\\{letter}" if letter in r"\.+()|^$[]{}" else letter
