"""Runs `format` on one package after another."""

import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any, Final, Self

from ueparse import limits
from ueparse.files import FileReader
from ueparse.package import BadIndex, Names, Package, table_layout, versions_in
from ueparse.properties.format import jobs, kinds, layouts, structs, values
from ueparse.properties.format.exports import EVERY_TAG
from ueparse.properties.format.state import COLUMNS, INTEGERS, OBJECTS, State
from ueparse.properties.format.words import NO_NAME, WORDS, meaning_of
from ueparse.properties.values import Decoded, Members, Undecodable
from ueparse.versions import UE5, Gate, Versions

_WORD_MEANINGS: Final = list(map(meaning_of, WORDS))
_LOWER_WORDS: Final = [word.lower() for word in WORDS]
_FRAMES: Final = 1000 + 30 * limits.PROPERTY_DEPTH
"""The recursion limit: Python's default, plus what the deepest value takes."""
_FIRST_ROOM: Final = 127
_PRELOADED_AT_MOST: Final = 4 << 20


class Interpreted(State):
    __slots__ = tuple(State.__annotations__)
    read = values.read_value
    run = jobs.run
    texts: list[str]

    def __init__(self, words: list[str]) -> None:
        for name in INTEGERS:
            setattr(self, name, 0)
        self.texts = words
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES))

    def add_text(self, text: str) -> int:
        count = self.text_count
        self.texts[count:] = (text,)  # which drops those of values that were taken back
        self.text_count = count + 1
        return count

    def column_of(self, numbers: Any) -> list[int]:
        return numbers if isinstance(numbers, list) else list(numbers.tolist())

    def grown(self, column: list[int]) -> list[int]:
        return column + [0] * (len(column) + 1)


Mode = Callable[[list[str]], State]
"""A kind of reader: `Interpreted`, or what `jit.load` returns."""


@cache
def _entries(v: Versions) -> dict[str, int]:
    import_size, in_import, _ = table_layout("import", v)
    export_size, at, _ = table_layout("export", v)
    return {
        "import_size": import_size,
        "import_outer_at": in_import["outer"],
        "export_size": export_size,
        "export_super_at": at["super_index"],
        "export_template_at": at.get("template_index", 0),
        "export_outer_at": at["outer"],
        "export_flags_at": at["flags"],
        "export_size_at": at["serial_size"],
        "export_start_at": at["serial_offset"],
        "export_script_at": at.get("script_start", 0),
    }


@lru_cache(maxsize=4096)
def _gates(v: Versions, custom_versions: bytes) -> int:
    stated = versions_in(v, custom_versions)

    def has(gate: Gate | int) -> bool:
        if isinstance(gate, Gate):
            return stated.get(gate.key, -1) >= gate.version
        return (v.ue5 if gate >= UE5.INITIAL_VERSION else v.ue4) >= gate

    return sum(has(gate) << bit for bit, gate in enumerate(layouts.GATES))


class Reader:
    """Reads the packages that share these `names`, one at a time and on one thread."""

    package: Package
    own_package: str

    def __init__(self, names: Names, mode: Mode = Interpreted) -> None:
        r = self.state = mode([*WORDS, *names.words])
        for name in COLUMNS:
            setattr(r, name, r.column_of([0] * _FIRST_ROOM))
        r.parts, r.part_names = r.column_of(layouts.PARTS), r.column_of(layouts.PART_NAMES)
        r.property_choices = r.column_of(structs.PROPERTY_CHOICES)
        r.struct_choices = r.column_of(structs.STRUCT_CHOICES)
        r.parameter_types = r.column_of(structs.PARAMETER_TYPES)
        r.meanings = r.column_of([*_WORD_MEANINGS, *map(meaning_of, names.words)])
        r.name_words = r.column_of(names.ids + len(WORDS))
        r.text_count = r.word_count = len(r.meanings)
        self._names, self._versions = names, Versions(0, 0)
        self._traits: dict[Collection[str], int] = {(): NO_NAME}
        self._decoded: dict[bool, Decoded] = {}

    def trait_of(self, names: Collection[str]) -> int:
        """Give these lower-case names a trait, and return it. There is room for about thirty."""
        if names not in self._traits:
            trait = self._traits[names] = NO_NAME << len(self._traits)
            for place, name in enumerate((*_LOWER_WORDS, *self._names.lowered)):
                if name in names:
                    self.state.meanings[place] |= trait
        return self._traits[names]

    def open(self, package: Package, own_package: str) -> FileReader:
        """Open a package for a `with` block, in which the other methods are about it."""
        r, summary, v = self.state, package.summary, package.versions
        self.package, self.own_package = package, own_package
        if v != self._versions:
            self._versions = v
            for name, number in _entries(v).items():
                setattr(r, name, number)
        r.header, r.file_size = package.header, package.stat.st_size
        r.gates = _gates(v, package.stored_custom_versions)
        r.own_package = r.add_text(own_package)
        r.holds_external_object = "__externalobjects__" in own_package.lower()
        r.first_name, r.name_count = package.first_name, summary.name_count
        r.import_offset, r.import_count = summary.import_offset, summary.import_count
        r.export_offset, r.export_count = summary.export_offset, summary.export_count
        r.soft_path_offset = summary.soft_object_path_offset
        r.soft_path_count = summary.soft_object_path_count
        soft_paths = min(summary.soft_object_path_count, len(package.header) // 12)
        while len(r.object_role) <= max(summary.import_count + summary.export_count, soft_paths):
            r.grow(OBJECTS)
        r.window, r.window_offset, r.remembered, r.last_row = b"", 0, {}, 0
        r.read_file = file = package.reader()
        self.run(jobs.OPEN)
        return file

    def run(self, job: int, first: int = 0, second: int = 0) -> int:
        """Run one of `jobs`. Raises `AssetError` if the file or its tables cannot be read."""
        r = self.state
        if (result := r.run(job, first, second)) < 0:
            raise BadIndex(self.package.path, "", 0, r.texts[r.explain()])
        return result

    def preload(self) -> None:
        """Read a small package's exports at once, for a caller that visits many out of order."""
        start = self.package.summary.header_size
        size = min(self.package.summary.bulk_data_offset, self.package.stat.st_size) - start
        if 0 < size <= _PRELOADED_AT_MOST:
            self.state.load(start, size)

    def extent(self, offset: int, size: int) -> bytes:
        r = self.state
        at = offset - r.window_offset
        if 0 <= at <= at + size <= len(r.window):
            return r.window[at : at + size]
        return r.read_file(offset, size)

    def soft_paths(self) -> list[str]:
        """Return the package's list of soft object paths. Raises `Undecodable`."""
        r = self.state
        if r.soft_paths_read < r.soft_path_count:
            raise Undecodable("Its soft paths are cut short or garbled")
        return [r.texts[text] for text in r.soft_paths[: r.soft_paths_read]]

    def look_up(
        self, index: int, wanted: Collection[str] | None = None, *, folds: bool = True
    ) -> Members:
        """Decode an export's tags, or only the `wanted` ones. Long arrays are whole.

        With `folds`, members' names are in lower case. Raises `Undecodable`.
        """
        trait = EVERY_TAG if wanted is None else self.trait_of(wanted)
        members: Members = self._decode(jobs.LOOK_UP, index, trait, folds)[0]
        return members

    def rest(self) -> tuple[bytes, int]:
        """Return the bytes of the export just looked up, and where its class's data starts."""
        r = self.state
        if (at := r.run(jobs.REST, 0, 0)) < 0:
            raise Undecodable(r.texts[r.explain()])
        return bytes(r.data), at

    def value(self, layout: int, data: bytes, at: int) -> tuple[Any, int]:
        """Decode one value amid other data, as `look_up` would. Return it and where it ends."""
        self.state.data = data
        return self._decode(jobs.VALUE, at, layout, True)

    def guids_in_tags(self, index: int) -> dict[str, str]:
        """Return the GUID in each property's tag. A Blueprint's variables have one."""
        r = self.state
        r.with_notes = 1
        try:
            last_row = self._rows(jobs.LOOK_UP, index, EVERY_TAG)[0]
        finally:
            r.with_notes = 0
        rows = (row for row in range(1, last_row + 1) if r.row_kind[row] == kinds.PROPERTY_GUID)
        return {r.texts[r.row_detail[row]]: r.texts[r.row_value[row]] for row in rows}

    def _rows(self, job: int, first: int, second: int) -> tuple[int, int]:
        """Run a job, and return its last row and result. The rows last until the next job."""
        r = self.state
        text_count, with_samples, r.with_samples, r.last_row = r.text_count, r.with_samples, 1, 0
        result = r.run(job, first, second)
        problem = r.texts[r.explain()] if result < 0 else ""
        last_row, r.text_count, r.with_samples, r.last_row = r.last_row, text_count, with_samples, 0
        if problem:
            raise Undecodable(problem)
        return last_row, result

    def _decode(self, job: int, first: int, second: int, folds: bool) -> tuple[Any, int]:
        result = self._rows(job, first, second)[1]
        if folds not in self._decoded:
            self._decoded[folds] = Decoded(self.state, folds=folds)
        return self._decoded[folds].value(1), result

    @classmethod
    @contextmanager
    def of(cls, package: Package, own_package: str) -> Iterator[Self]:
        """Make a reader for one package, and open it for a `with` block."""
        reader = cls(package.name_source)
        with reader.open(package, own_package):
            yield reader
