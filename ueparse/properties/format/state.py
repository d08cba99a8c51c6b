"""The reader's state, and the methods by which compiled code calls back into Python."""

import struct
import zlib
from collections.abc import Callable, MutableSequence, Sequence
from typing import TYPE_CHECKING, Any, Final, TypeAlias

from numpy import float32

from ueparse.primitives import decode_string
from ueparse.properties.format import kinds
from ueparse.properties.format.words import member_name

Column: TypeAlias = MutableSequence[int]
_TABLES: Final = (
    ("row_",),
    ("step_",),
    ("stack",),
    ("cell_",),
    ("listed",),
    ("object_", "known_", "placed", "mains", "soft_paths"),
)
ROWS, STEPS, STACK, CELLS, LISTED, OBJECTS = range(len(_TABLES))
"""The tables that grow. Their columns' names start in these ways."""
_EXACT_IN_FLOAT32: Final = 1 << 24
_single, _double = struct.Struct("<f").unpack, struct.Struct("<d").unpack


def float_of(kind: int, bits: int) -> float:
    """Decode a float's bits. A 32-bit one is rounded to the shortest decimal that keeps them."""
    if kind == kinds.DOUBLE:
        return float(_double(bits.to_bytes(8, "little", signed=True))[0])
    stored: float = _single(bits.to_bytes(4, "little"))[0]
    if stored.is_integer() and -_EXACT_IN_FLOAT32 < stored < _EXACT_IN_FLOAT32:
        return stored
    return float(str(float32(stored)))


class UniqueNames:
    """Numbers the later uses of a name, whatever their case: `Door`, `Door#2`."""

    def __init__(self) -> None:
        self._uses: dict[str, int] = {}

    def claim(self, name: str) -> str:
        unique, uses = name, self._uses
        while unique.lower() in uses:
            uses[name.lower()] += 1
            unique = f"{name}#{uses[name.lower()]}"
        uses[unique.lower()] = 1
        return unique


class State:
    """Compiled code has the integers, columns and bytes in place, and calls the methods back.

    So each method takes and returns integers. `jit` has a faster form of the busiest.
    """

    if not TYPE_CHECKING:  # a subclass has the slots
        __slots__ = ()

    # What is declared: see `layouts` and `structs`.
    parts: Column
    part_names: Column
    property_choices: Column
    struct_choices: Column
    parameter_types: Column

    # Texts. The first are the reader's words, then the different names of some packages.
    text_count: int
    word_count: int
    meanings: Column
    name_words: Column
    """The name tables of those packages lie end to end here, as ids of texts."""

    # The open package.
    header: bytes
    file_size: int
    gates: int
    own_package: int
    holds_external_object: int
    first_name: int
    name_count: int
    names: Column
    """The open package's part of `name_words`."""
    import_offset: int
    import_count: int
    import_size: int
    import_outer_at: int
    export_offset: int
    export_count: int
    export_size: int
    export_super_at: int
    export_template_at: int
    export_outer_at: int
    export_flags_at: int
    export_size_at: int
    export_start_at: int
    export_script_at: int
    """The `*_at` fields are offsets in an entry, or 0 if it lacks one. The class is at 0."""
    soft_path_offset: int
    soft_path_count: int
    soft_paths_read: int
    soft_paths: Column
    known_path: Column
    known_depth: Column
    known_class: Column
    """These three cache a result for each object, from the last import on. 0 means not yet."""

    # Its objects by number: the exports, then their parts. See `listing`.
    last_object: int
    placed_count: int
    main_count: int
    object_outer: Column
    object_name: Column
    object_class: Column
    object_first_child: Column
    object_sibling: Column
    object_depth: Column
    object_role: Column
    object_asset: Column
    object_label: Column
    object_key: Column
    object_inner_path: Column
    object_actor: Column
    object_map: Column
    object_marks: Column
    object_problem: Column
    placed: Column
    """The exports that are in no loop of outers. An outer comes before what lies in it."""
    mains: Column
    """The main (not inner) objects, in the order in which they claim their names."""

    # The export that is being read.
    window: bytes
    window_offset: int
    export: int
    data: bytes
    """The export's bytes from its start, as far as they are needed."""
    loaded: int
    """Past this, a tag may need more of the export than `data` has."""
    tags_end: int
    depth: int
    budget: int
    """How many more values the export may have."""
    tracks: int
    compiled: int
    with_samples: int
    sums_up_tracks: int
    """Whether the keys of a bone's track are a checksum even `with_samples`."""
    with_notes: int
    """Whether there are rows for what tags say besides their values."""
    raised: int
    problem: int
    problem_detail: int

    # What has been read. See `kinds`.
    last_row: int
    unfinished: int
    """The part that is being read, or 0."""
    whole_rows: int
    """The last row of the part before it."""
    row_path: Column
    row_kind: Column
    row_value: Column
    row_detail: Column
    last_step: int
    step_parent: Column
    step_kind: Column
    step_label: Column
    step_text: Column
    step_key: Column
    step_bucket: Column
    step_next: Column
    """These three are a hash table, by which equal paths share an id."""
    top: int
    stack: Column

    # The same as tables. See `spelling`.
    cell_kinds: int
    """A bit for each kind of row that becomes a cell."""
    cells: int
    cell_key: Column
    cell_value: Column
    listed_end: int
    listed: Column

    # Python's alone.
    texts: Sequence[str]
    read_file: Callable[[int, int], bytes]
    remembered: dict[str, int]

    def read(self, layout: int, path: int, at: int, end: int) -> int:
        """This is `values.read_value`."""
        raise NotImplementedError

    def run(self, job: int, first: int, second: int) -> int:
        """This is `jobs.run`."""
        raise NotImplementedError

    def add_text(self, text: str) -> int:
        raise NotImplementedError

    def column_of(self, numbers: Any) -> Any:
        raise NotImplementedError

    def grown(self, column: Any) -> Any:
        """Return the column with more zeros at its end. The length is odd, for hashing."""
        raise NotImplementedError

    def grow(self, table: int) -> int:
        for name in COLUMNS:
            if name.startswith(_TABLES[table]):
                setattr(self, name, self.grown(getattr(self, name)))
        return 0

    def load(self, offset: int, size: int) -> int:
        """Puts the window on this extent of the file."""
        skipped = offset - self.window_offset
        kept = self.window[skipped : skipped + size] if skipped >= 0 else b""
        self.window = kept + self.read_file(offset + len(kept), size - len(kept))
        self.window_offset = offset
        return 0

    def find(self, number: int, size: int, at: int, end: int) -> int:
        """Return where `data` next has this number of `size` bytes, or else `end`."""
        found = self.data.find((number % (1 << 8 * size)).to_bytes(size, "little"), at, end)
        return end if found < 0 else found

    def join(self, first: int, second: int, third: int) -> int:
        texts = self.texts
        return self.add_text(texts[first] + texts[second] + texts[third])

    def join_stack(self, first: int) -> int:
        """Join the texts on the stack from `first` on."""
        return self.add_text("".join([self.texts[text] for text in self.stack[first : self.top]]))

    def shorten(self, text: int, length: int) -> int:
        """A negative `length` counts from the end."""
        whole = self.texts[text]
        return text if 0 <= len(whole) <= length else self.add_text(whole[:length])

    def member_name(self, text: int) -> int:
        return self.add_text(member_name(self.texts[text]))

    def is_empty(self, text: int) -> int:
        return not self.texts[text]

    def decimal(self, number: int) -> int:
        return self.add_text(str(number))

    def number_text(self, kind: int, bits: int) -> int:
        """Give the text of a float or of an unsigned integer."""
        return self.add_text(str(bits % 2**64 if kind == kinds.UNSIGNED else float_of(kind, bits)))

    def string(self, at: int, stop: int, length: int) -> int:
        """Decode the characters of an FString."""
        return self.add_text(decode_string(bytes(self.data[at:stop]), length))

    def utf8_string(self, at: int, stop: int) -> int:
        return self.add_text(str(self.data[at:stop], "utf-8", "replace").rstrip("\0"))

    def guid(self, at: int) -> int:
        return self.add_text("%08X%08X%08X%08X" % struct.unpack_from("<4I", self.data, at))  # noqa: UP031

    def digest(self, at: int, stop: int) -> int:
        return self.add_text(f"{stop - at} bytes, crc32 {self.crc32(at, stop):08x}")

    def crc32(self, at: int, stop: int) -> int:
        return zlib.crc32(self.data[at:stop])

    def explain(self) -> int:
        """Put `problem` into words. Its detail is a number or a text."""
        problem, detail = self.texts[self.problem], self.problem_detail
        text = self.texts[detail] if "{text}" in problem else ""
        return self.add_text(problem.format(number=detail, text=text))

    def number_duplicates(self, first: int) -> int:
        """Makes the texts on the stack unique, from this place on."""
        names = [self.texts[text] for text in self.stack[first : self.top]]
        if len(set(map(str.lower, names))) < len(names):
            for place, name in enumerate(map(UniqueNames().claim, names), first):
                self.stack[place] = self.add_text(name)
        return 0

    def remember(self, text: int, folds: int, number: int) -> int:
        """Keep a number for `recall` until the next package. `folds` ignores letter case."""
        self.remembered[self.texts[text].lower() if folds else self.texts[text]] = number
        return 0

    def recall(self, text: int, folds: int) -> int:
        return self.remembered.get(self.texts[text].lower() if folds else self.texts[text], 0)


INTEGERS, COLUMNS, BUFFERS = (
    [name for name, kind in State.__annotations__.items() if kind is wanted]
    for wanted in (int, Column, bytes)
)
