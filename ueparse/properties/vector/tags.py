"""Finds the tags of many lists in step: each operation steps over one tag in every open list.

Only a tag's length is worked out here. What it says is asked of `properties.tags`, for one tag
of each kind that occurs.
"""

from collections.abc import Callable
from typing import Final, NamedTuple

import numpy as np
import pyarrow.compute as pc

from ueparse import limits
from ueparse.batch.kernel import Mask, distinct, mask_of
from ueparse.batch.strings import Ints
from ueparse.properties import tags
from ueparse.properties.forms import Form, form_of
from ueparse.properties.reader import Reader
from ueparse.properties.scalars import opaque, read_name
from ueparse.properties.values import BAD_VALUE, Decode
from ueparse.properties.vector.data import Data
from ueparse.properties.vector.group import Group
from ueparse.properties.vector.strings import NULL, repeated, text_array
from ueparse.versions import UE4, UE5

OPAQUE: Final = 0
"""The place of that decoder."""
_MOST_STEPS: Final = 400
"""A longer list is rare, and read sooner on its own."""
_TOO_LONG: Final = 1 << 40
_MIXER: Final = -0x61C8_8646_80B5_83EB
_FLAGS: Final = np.arange(256)
_OPTIONAL_BYTES: Final = (
    4 * (_FLAGS & tags.HAS_ARRAY_INDEX != 0)
    + 16 * (_FLAGS & tags.HAS_GUID != 0)
    + _TOO_LONG * (_FLAGS & tags.HAS_EXTENSIONS != 0)
)


class Found(NamedTuple):
    list: Ints
    key: Ints
    """A place in `TagFinder.keys`."""
    decoder: Ints
    """A place in `TagFinder.decoders`."""
    at: Ints
    end: Ints


def _mixed(first: Ints, *more: Ints) -> Ints:
    """A 64-bit hash. Each step scrambles what came before, 0 included, and loses none of it."""
    for numbers in more:
        first = (first + _MIXER) * _MIXER
        first = (first ^ (first >> 32 & 0xFFFF_FFFF)) * _MIXER + numbers
    return first


class TagFinder:
    def __init__(self, group: Group, data: Data) -> None:
        self._group, self._data = group, data
        self.keys: list[str] = []
        self.decoders: list[Decode] = []
        self.forms: list[Form] = []
        """Many decoders have the same one."""
        self._form_of: list[int] = []
        self._known_forms: dict[Form, int] = {}
        self._known_decoders: dict[Decode, int] = {}
        self._add_decoder(opaque)
        self._known_keys: dict[int, int] = {}
        self._known_types: dict[int, int] = {}
        self._known_arrays: dict[int, int] = {}
        self._is_complete = group.per_file(lambda v: v.ue5 >= UE5.PROPERTY_TAG_COMPLETE_TYPE_NAME)
        self._has_guid = group.per_file(lambda v: v.ue4 >= UE4.PROPERTY_GUID_IN_PROPERTY_TAG)
        self.is_extended = group.per_file(
            lambda v: v.ue5 >= UE5.PROPERTY_TAG_EXTENSION_AND_OVERRIDABLE_SERIALIZATION
        )
        file = np.arange(len(group.packages)).repeat(group.name_count + 1)
        is_none = np.append(mask_of(pc.equal(group.words, "None")), False)[group.word_of]
        self.terminator = np.full(len(group.packages), NULL)
        self.terminator[file[is_none]] = np.flatnonzero(is_none) - group.first_name[file[is_none]]
        self.can_read: Mask = (self.terminator != NULL) & (self._is_complete >= self.is_extended)
        """For each file. Few have old tags with extensions."""
        is_type = mask_of(pc.ends_with(group.lower_words, "property"))
        self._is_type = np.append(is_type, False)[group.word_of]
        self._is_name_type = group.are_named("nameproperty")
        kinds = list(tags.old_details(0))
        kind = pc.index_in(group.lower_words, text_array(kinds)).fill_null(NULL).to_numpy()
        sizes = np.array([[*tags.old_details(v.ue4).values(), 0] for v in group.versions])
        self._details = sizes[group.version_of[file], np.append(kind, NULL)[group.word_of]]

    def may_start(self, file: Ints, at: Ints) -> Mask:
        """False where there surely is no list of tags."""
        found: Mask = self._is_type[self._name_rows(file, at + 8)]
        found |= self._data.int64[at] == self.terminator[file]
        return found

    def is_name(self, file: Ints, at: Ints) -> Mask:
        """Whether the tags here, if they are tags, hold a name."""
        found: Mask = self._is_name_type[self._name_rows(file, at + 8)]
        return found

    def ends(self, file: Ints, at: Ints, end: Ints) -> Ints:
        """Where the lists that start here end, by their tags' lengths alone. `end` if in doubt."""
        ends = np.full(len(at), NULL)
        for is_complete, value in enumerate((self._old_value, self._complete_value)):
            lists = np.flatnonzero(self._is_complete[file] == is_complete)
            self._walk(value, lists, file, at, end, ends)
        return np.where(ends == NULL, end, ends)

    def find(self, file: Ints, at: Ints, end: Ints) -> tuple[Found, Ints]:
        """The tags of the lists that start here, and where each ended: `NULL` if in doubt."""
        ends, parts = np.full(len(at), NULL), []
        for is_complete, value, describe in (
            (0, self._old_value, self._old_types),
            (1, self._complete_value, self._complete_types),
        ):
            lists = np.flatnonzero(self._is_complete[file] == is_complete)
            if not len(lists):
                continue
            lists, tag_at, start, stop = self._walk(value, lists, file, at, end, ends)
            decoder, position = describe(file[lists], tag_at, start, stop)
            key = self._keys(file[lists], tag_at, position)
            is_twice = repeated(lists * (len(self.keys) + 1) + key)
            ends[lists[(decoder == NULL) | (key == NULL) | is_twice]] = NULL
            parts.append((lists, key, decoder, start, stop))
        return Found(*map(np.concatenate, zip(*parts, strict=True))), ends

    def _walk(
        self,
        value: Callable[[Ints, Ints], tuple[Ints, Ints]],
        lists: Ints,
        files: Ints,
        starts: Ints,
        limit: Ints,
        ends: Ints,
    ) -> list[Ints]:
        at, steps = starts[lists], [(lists[:0],) * 4]
        for _ in range(_MOST_STEPS):
            file, end = files[lists], limit[lists]
            fits, is_last = at + 8 <= end, self._data.int64[at] == self.terminator[file]
            ended = (fits & is_last).nonzero()[0]
            ends[lists[ended]] = at[ended] + 8
            going = (fits & ~is_last).nonzero()[0]
            if not len(going):
                break
            lists, at = lists[going], at[going]
            start, size = value(file[going], at)
            stop = np.minimum(start + size, end[going])  # where no terminator fits
            steps.append((lists, at, start, stop))
            at = stop
        found = list(map(np.concatenate, zip(*steps, strict=True)))
        whole = np.flatnonzero(ends[found[0]] != NULL)
        return [column[whole] for column in found]

    def _name_rows(self, file: Ints, at: Ints) -> Ints:
        return self._group.name_rows(file, self._data.uint32(at))

    def _words(self, file: Ints, at: Ints) -> Ints:
        """A number for each FName, which is the same in every file."""
        return self._group.word_of[self._name_rows(file, at)] << 32 | self._data.uint32(at + 4)

    def _old_value(self, file: Ints, at: Ints) -> tuple[Ints, Ints]:
        at, size = (
            at + 24 + self._details[self._name_rows(file, at + 8)],
            self._data.uint32(at + 16),
        )
        return at + self._has_guid[file] * np.where(self._data.uint8[at], 17, 1), size

    def _old_type(self, file: Ints, at: Ints) -> Ints:
        details = self._details[self._name_rows(file, at + 8)]
        is_true = (details == 1) & (self._data.uint8[at + 24] != 0)
        found = _mixed(2 * self._group.version_of[file] + is_true, self._words(file, at + 8))
        for offset, rows in (24, details >= 8), (32, details == 16):
            found[rows] = _mixed(found[rows], self._words(file[rows], at[rows] + offset))
        return found

    def _old_types(self, file: Ints, at: Ints, start: Ints, _: Ints) -> tuple[Ints, Ints]:
        found = self._decoders(self._known_types, self._old_type(file, at), file, at, _of_tag)
        has_inner_tag = [decode is tags.array_with_inner_tag for decode in self.decoders]
        rows = np.flatnonzero(np.array([*has_inner_tag, False])[found])
        file, inner_at = file[rows], start[rows] + 4
        length = self._old_value(file, inner_at)[0] - inner_at
        types = _mixed(self._old_type(file, inner_at), self._words(file, inner_at + 24), length)
        found[rows] = self._decoders(self._known_arrays, types, file, inner_at, tags.by_inner_tag)
        return found, self._data.uint32(at + 20)

    def _after_type(self, at: Ints, visit: Callable[[Ints, Ints], None] | None = None) -> Ints:
        """`visit` is given each node of the types: whose it is, and where."""
        after, rows, pending = at + 8, np.arange(len(at)), np.ones_like(at)
        for _ in range(limits.PROPERTY_TYPE_NODES):
            node = after[rows]
            if visit:
                visit(rows, node)
            after[rows] = node + 12
            pending += self._data.uint32(node + 8) - 1
            going = pending.nonzero()[0]
            if not len(going):
                break
            rows, pending = rows[going], pending[going]
        return after

    def _complete_value(self, _: Ints, at: Ints) -> tuple[Ints, Ints]:
        at = self._after_type(at)
        return at + 5 + _OPTIONAL_BYTES[self._data.uint8[at + 4]], self._data.uint32(at)

    def _complete_types(self, file: Ints, at: Ints, start: Ints, stop: Ints) -> tuple[Ints, Ints]:
        data, types = self._data, np.zeros_like(at)

        def add_node(rows: Ints, node: Ints) -> None:
            types[rows] = _mixed(types[rows], self._words(file[rows], node), data.uint32(node + 8))

        after = self._after_type(at, add_node)
        flags = data.uint8[after + 4].astype(np.int64)
        types = _mixed(types, 2 * flags + (start == stop))
        position = data.uint32(after + 5) * (flags & tags.HAS_ARRAY_INDEX)
        return self._decoders(self._known_types, types, file, at, _of_tag), position

    def _decoders(
        self,
        known: dict[int, int],
        types: Ints,
        file: Ints,
        at: Ints,
        read: Callable[[Reader, int], Decode],
    ) -> Ints:
        return self._ask(
            known, types, file, lambda r, row: self._add_decoder(read(r, int(at[row])))
        )

    def _add_decoder(self, decode: Decode) -> int:
        number = self._known_decoders.setdefault(decode, len(self.decoders))
        if number == len(self.decoders):
            self.decoders.append(decode)
            self._form_of.append(self._known_forms.setdefault(form_of(decode), len(self.forms)))
            if self._form_of[-1] == len(self.forms):
                self.forms.append(form_of(decode))
        return number

    def form_of(self, decoder: Ints) -> Ints:
        """Places in `forms`."""
        return np.array([*self._form_of, NULL])[decoder]

    def _keys(self, file: Ints, at: Ints, position: Ints) -> Ints:
        def add(r: Reader, row: int) -> int:
            key = read_name(r, int(at[row]))
            self.keys.append(f"{key}[{position[row]}]" if position[row] else key)
            return NULL if key == "None" else len(self.keys) - 1

        return self._ask(self._known_keys, _mixed(self._words(file, at), position), file, add)

    def _ask(
        self, known: dict[int, int], kinds: Ints, file: Ints, ask: Callable[[Reader, int], int]
    ) -> Ints:
        """Ask about one row of each kind that is not known yet. `NULL` where that fails."""
        examples, which = distinct(kinds)
        found = kinds[examples].tolist()
        for kind, row, number in zip(
            found, examples.tolist(), file[examples].tolist(), strict=True
        ):
            if kind not in known:
                r = self._group.reader(number)
                r.data = self._data.bytes
                try:
                    known[kind] = ask(r, row)
                except BAD_VALUE:
                    known[kind] = NULL
                r.data = b""
        return np.array([known[kind] for kind in found], np.int64)[which]


def _of_tag(r: Reader, at: int) -> Decode:
    return r.tag(r, at + 8)[0]
