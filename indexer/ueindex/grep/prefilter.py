"""Which files can match, and which of their exports, told without decoding any."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Final, NamedTuple

import numpy as np

from ueindex.grep.pattern import Pattern, Words, as_bytes
from ueparse import AssetError, Batch, Package
from ueparse.properties.byte_search import CHUNK_BYTES, exports_holding, index_bytes, places
from ueparse.properties.reader import Reader
from ueparse.properties.values import BAD_OBJECT

_MOST_PATTERNS: Final = 100  # past this, looking for each takes longer than decoding everything

_Piece = tuple[int, bytes | memoryview]
"""A file's position in its batch, and some of its bytes."""


class _Required(NamedTuple):
    words: Words
    patterns: list[bytes]
    bits: int


class Prefilter:
    def __init__(self, pattern: Pattern) -> None:
        self._pattern = pattern
        self._plain = [_Required(words, *as_bytes(words)) for words in pattern.required[:2]]
        self._phrases = [_Required(words, *as_bytes(words)) for words in pattern.phrases[:1]]

    def _required(self, header: bytes | memoryview) -> list[_Required]:
        if self._phrases and not self._pattern.class_in_phrase.search(header):
            return self._phrases + self._plain[:1]
        return self._plain

    def files(self, batch: Batch, names: Sequence[str]) -> list[bool]:
        needs = [self._required(batch.header(file)) for file in range(len(names))]
        chosen = set(range(len(names)))
        for required in self._phrases + self._plain:
            asked = (file for file in sorted(chosen) if required in needs[file])
            unnamed = [file for file in asked if not _has(names[file].lower(), required.words)]
            chosen -= _lacking(batch, unnamed, required)
        return [file in chosen for file in range(len(names))]

    def exports(self, reader: Reader) -> tuple[set[int], set[int]]:
        """Return the exports that may match by a name or value, and those that may as nodes."""
        package = reader.package
        objects = nodes = set(range(1, package.summary.export_count + 1))
        for words, patterns, bits in self._required(package.header):
            with suppress(AssetError, *BAD_OBJECT):  # what cannot be told is decoded
                names = _names(package, words)
                called = _having(package, "export", "name_index", names)
                imports = _imports(package, names)
                numbers = names | imports | _soft_paths(reader, words)
                holding = called | exports_holding(reader, patterns, bits)
                holding |= _referring(reader, numbers)
                titled = holding | _referring(reader, called)
                titled |= _having(package, "export", "outer", called)  # a graph names its entry
                titled |= _having(package, "export", "class_index", imports)
                # An external actor's objects go by the path of their map.
                is_external = min(package.column("export", "outer"), default=0) < 0
                objects, nodes = objects & (titled if is_external else holding), nodes & titled
        return objects, nodes


def _has(text: str, words: Words) -> bool:
    return any(word in text for word in words)


def _lacking(batch: Batch, files: list[int], required: _Required) -> set[int]:
    """Thumbnails, search caches and bulk data hold no match, and are never read."""
    tables, found = batch.tables, set[int]()
    starts, ends = tables.base.tolist(), tables.registry_end.tolist()
    headers = ((file, tables.kernel.buffer[starts[file] : ends[file]]) for file in files)
    _search(headers, required, found)
    _search(_exports(batch, files, max(map(len, required.patterns)), found), required, found)
    return set(files) - found


def _exports(batch: Batch, files: list[int], overlap: int, found: set[int]) -> Iterator[_Piece]:
    starts, ends = (batch.tables.summary[at].tolist() for at in ("header_size", "bulk_data_offset"))
    for file in (file for file in files if file not in found):
        try:
            with open(batch.paths[file], "rb", buffering=0) as opened:
                for at in range(starts[file], ends[file], CHUNK_BYTES):
                    if file not in found:
                        opened.seek(at)
                        yield file, opened.read(min(CHUNK_BYTES + overlap, ends[file] - at))
        except OSError:
            found.add(file)  # whoever reads it says why it cannot be


def _search(pieces: Iterable[_Piece], required: _Required, found: set[int]) -> None:
    """Adds the files that have one of the patterns. Small pieces are searched together."""
    pending = iter(pieces)
    while True:
        files, parts, ends = [], [], [0]
        for file, part in pending:
            files.append(file)
            parts.append(part)
            ends.append(ends[-1] + len(part))
            if ends[-1] >= CHUNK_BYTES // 2:
                break
        if not files:
            return
        for starts in places(b"".join(parts), required.patterns, required.bits):
            found.update(np.take(files, np.searchsorted(ends, starts, "right") - 1).tolist())


def _names(package: Package, words: Words) -> set[int]:
    return {n for n, name in enumerate(package.names) for word in words if word in name.lower()}


def _soft_paths(reader: Reader, words: Words) -> set[int]:
    return {n for n, path in enumerate(reader.soft_paths()) if _has(path.lower(), words)}


def _having(package: Package, table: str, field: str, values: set[int]) -> set[int]:
    """Return the indexes of the imports or exports whose field has one of the values."""
    sign = -1 if table == "import" else 1
    rows = enumerate(package.column(table, field), 1) if values else ()
    return {sign * n for n, value in rows if value in values}


def _imports(package: Package, names: set[int]) -> set[int]:
    found = added = _having(package, "import", "name_index", names)
    while added := _having(package, "import", "outer", added) - found:
        found = found | added
    return found


def _referring(reader: Reader, numbers: set[int]) -> set[int]:
    """Return the exports that may store one of these indexes."""
    if len(numbers) > _MOST_PATTERNS:
        return set(range(1, reader.package.summary.export_count + 1))
    return exports_holding(reader, list(map(index_bytes, numbers)))
