"""Paths that a package holds as plain strings or names, which the engine sees as no reference.

The bytes are searched, not decoded: that is quick, and finds a string wherever it is stored, be
it a variable, a pin, a table's cell or a struct that only the game's own code can read.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import count
from typing import Final, NamedTuple

from ueparse import Package

MEDIA: Final = (
    *("Texture", "StaticMesh", "SkeletalMesh", "SoundWave", "MapBuildDataRegistry", "FontFace"),
    *("MaterialInterface", "MaterialFunctionInterface", "AnimSequence", "ObjectRedirector"),
)
"""Classes that hold most of a project's bytes and no settings of the game, so are not searched."""

_LONGEST: Final = 1024  # the engine's limit on a name, in characters
_MODULES: Final = "/Script/"
_CHUNK: Final = 1 << 24
_OVERLAP: Final = 4 * _LONGEST
# It starts with the slash alone, which lets the search skip to the next one.
_SLASH: Final = re.compile(rb"/(?:(?<=[\w/]\w\w/)[\w\x80-\xff%{]|\0(?<=\w\0\w\0/\0))")
_BEFORE: Final = re.compile(rb"[ -~]*")
_WIDE_BEFORE: Final = re.compile(rb"(?:\0[ -~])*")
_AFTER: Final = re.compile(rb"[^\0-\x1f]*")
_WIDE_AFTER: Final = re.compile(rb"(?:[^\0-\x1f]\0|.[^\0])*", re.DOTALL)
_BOOKKEEPING: Final = ("metadata", "importdata", "edgraphnode_comment")
"""How the classes end whose text only people and the editor read."""


class HeldText(NamedTuple):
    """The pieces of text in a package that may hold a path."""

    strings: set[str]
    names: set[str]
    """These come from the name table, which leaves out a number at the end, as in `_1`."""


def paths_held(package: Package, _: str) -> HeldText:
    strings, starts = set[str](), None
    for offset, text in _stored_texts(package):
        if text not in strings and not text.startswith(_MODULES):
            starts = starts or sorted(zip(package.column("export", "serial_offset"), count(1)))
            owner = package.export(starts[bisect_left(starts, (offset + 1,)) - 1][1])
            is_inside = 0 <= offset - owner.serial_offset < owner.serial_size
            if not (is_inside and package.class_of(owner).lower().endswith(_BOOKKEEPING)):
                strings.add(text)
    imported = set(package.column("import", "name_index"))
    names = (name for index, name in enumerate(package.names) if index not in imported)
    return HeldText(strings, {n for n in names if "/" in n[1:] and not n.startswith(_MODULES)})


def _stored_texts(package: Package) -> Iterator[tuple[int, str]]:
    """Yield the texts with a slash in the exports' data, and their offsets in the file."""
    summary, size = package.summary, package.stat.st_size
    if not summary.export_count:
        return
    first = summary.header_size
    last = summary.bulk_data_offset if first < summary.bulk_data_offset <= size else size
    with package.reader() as read:
        for chunk in range(first, last, _CHUNK):
            start = max(chunk - _OVERLAP, first)
            data = read(start, min(chunk + _CHUNK + _OVERLAP, last) - start)
            for slash, text in texts_with_slash(data, chunk - start):
                if start + slash < chunk + _CHUNK:
                    yield start + slash, text


def texts_with_slash(data: bytes, at: int = 0) -> Iterator[tuple[int, str]]:
    """Yield each text that may be a path, after the position of a slash in it."""
    while slash := _SLASH.search(data, at):
        text, at = _text_around(data, slash.start())
        yield slash.start(), text


def _text_around(data: bytes, slash: int) -> tuple[str, int]:
    """Return the text, and where it ends. The engine stores a string as Latin-1 or as UTF-16."""
    is_wide = data[slash + 1] == 0
    backwards = data[max(slash - 2 * _LONGEST, 0) : slash][::-1]
    before = (_WIDE_BEFORE if is_wide else _BEFORE).match(backwards)
    after = (_WIDE_AFTER if is_wide else _AFTER).match(data, slash)
    assert before
    assert after
    text = data[slash - before.end() : after.end()]
    return text.decode("utf-16-le" if is_wide else "latin-1", "replace"), after.end()
