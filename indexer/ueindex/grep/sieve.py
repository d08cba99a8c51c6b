"""Which files can match, and which of their exports, told without decoding any."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Final

from ueindex.grep.pattern import Pattern, Words, as_bytes
from ueparse import AssetError, Batch, Package
from ueparse.package import FileReader
from ueparse.properties.holders import CHUNK_BYTES, exports_holding, index_bytes, places
from ueparse.properties.reader import Reader
from ueparse.properties.values import BAD_OBJECT

_MOST_PATTERNS: Final = 100  # past this, looking for each takes longer than decoding everything


class Sieve:
    def __init__(self, pattern: Pattern) -> None:
        self._pattern = pattern
        self._plain = [(words, *as_bytes(words)) for words in pattern.required[:2]]
        self._phrased = [(words, *as_bytes(words)) for words in pattern.phrases[:1]]

    def _required(self, header: bytes | memoryview) -> list[tuple[Words, list[bytes], int]]:
        if self._phrased and not self._pattern.class_in_phrase.search(header):
            return [*self._phrased, *self._plain[:1]]
        return self._plain

    def files(self, batch: Batch, names: Sequence[str]) -> list[bool]:
        """Names, tags and exports all lie before the bulk data, which is never read."""
        tables, lowered = batch.tables, map(str.lower, names)
        ends = tables.summary["bulk_data_offset"].tolist()
        headers = map(batch.header, range(len(ends)))
        return [
            all(
                _has(name, words) or _file_holds(path, end, patterns, bits)
                for words, patterns, bits in self._required(header)
            )
            for path, name, end, header in zip(batch.paths, lowered, ends, headers, strict=True)
        ]

    def exports(self, package: Package, read: FileReader) -> set[int]:
        """Those that may match in a value or, for a node, in its title."""
        chosen = set(range(1, package.summary.export_count + 1))
        for words, patterns, bits in self._required(package.header):
            with suppress(AssetError, *BAD_OBJECT):  # what cannot be told is decoded
                named, numbers = _mentions(package, read, words)
                if len(numbers) <= _MOST_PATTERNS:
                    named |= exports_holding(package, read, list(map(index_bytes, numbers)))
                    chosen &= named | exports_holding(package, read, patterns, bits)
        return chosen


def _has(text: str, words: Words) -> bool:
    return any(word in text for word in words)


def _file_holds(path: str, end: int, patterns: list[bytes], bits: int) -> bool:
    overlap = max(map(len, patterns))
    try:
        with open(path, "rb", buffering=0) as file:
            for at in range(0, end, CHUNK_BYTES):
                if at:
                    file.seek(at)
                for _ in places(file.read(min(CHUNK_BYTES + overlap, end - at)), patterns, bits):
                    return True
    except OSError:
        return True  # whoever reads it says why it cannot be
    return False


def _mentions(package: Package, read: FileReader, words: Words) -> tuple[set[int], set[int]]:
    """The exports that are called by one of the words, and the indexes that stand for one."""
    names = {n for n, name in enumerate(package.names) for word in words if word in name.lower()}
    r, paths = Reader(package, read), range(package.summary.soft_object_path_count)
    numbers = names | {n for n in paths if _has(r.soft_path(n).lower(), words)}
    if not names:
        return set(), numbers
    imports = _within(package, "import", names, -1)
    exports = _within(package, "export", names, 1)
    classes = enumerate(package.column("export", "class_index"), 1)
    named = exports | {index for index, class_index in classes if class_index in imports}
    own = {n for n, name in enumerate(package.column("export", "name_index"), 1) if name in names}
    return named, numbers | imports | own


def _within(package: Package, table: str, names: set[int], sign: int) -> set[int]:
    """The rows of a table that have one of the names, or lie in one that has."""
    rows = enumerate(package.column(table, "name_index"), 1)
    found = added = {sign * n for n, name in rows if name in names}
    outers = package.column(table, "outer")
    while added:
        added = {sign * n for n, outer in enumerate(outers, 1) if outer in added} - found
        found = found | added
        if sign > 0:
            break  # a graph names its entry node; nothing deeper takes an export's name
    return found
