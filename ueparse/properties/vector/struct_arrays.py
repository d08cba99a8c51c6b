"""Finds the elements of arrays of tagged structs, which have no sizes.

Walking them one after another would keep a round open for its longest array. But elements start
alike, so they are found by a search, and the next round shows whether each ends at the next.
"""

import struct
from collections.abc import Callable
from typing import Final

import numpy as np

from ueparse.batch.kernel import Mask
from ueparse.batch.strings import Ints
from ueparse.properties import animation, samples
from ueparse.properties import scalars as s
from ueparse.properties.decoders import byte_or_enum, bytes_or_enums
from ueparse.properties.forms import Array, FirstFit, Form, Record
from ueparse.properties.vector.data import Values
from ueparse.properties.vector.leaves import Source, leaf_of
from ueparse.properties.vector.strings import ordinals
from ueparse.properties.vector.tags import Found, TagFinder
from ueparse.properties.vector.tree import Tree

_NAME: Final = 8
_NAME_AND_TYPE: Final = 12
_stored_name: Final = struct.Struct("<q").pack


def _is_setting(form: Form) -> bool:
    """Whether a value is surely more than numbers."""
    leaf = leaf_of(form.candidates[0] if isinstance(form, FirstFit) else form)
    return leaf is not None and leaf.kind not in ("integer", "float")


def is_named_struct(form: Form) -> bool:
    """A name, then a list of tags, then anything: a Niagara variable."""
    fields = form.fields[:2] if isinstance(form, Record) else ()
    return [field for _, field in fields] == [s.name, s.tag_list]


class StructArrays:
    def __init__(self, source: Source, tree: Tree, finder: TagFinder) -> None:
        self._data, self._tree, self._finder = source.data, tree, finder
        self._long: list[Ints] = []
        """The first elements of this round's arrays that are long enough to be samples."""
        group, self._tracks = source.group, dict[int, list[bytes]]()
        rows = np.flatnonzero(group.are_named(*map(str.lower, animation.TRACKS)))
        files = np.searchsorted(group.first_name, rows, "right") - 1
        for file, index in zip(files.tolist(), rows - group.first_name[files], strict=True):
            self._tracks.setdefault(file, []).append(_stored_name(index))

    def split(self, form: Array, arrays: Values) -> tuple[Ints, Values]:
        """How many elements each has, and those."""
        data, start = self._data, np.minimum(arrays.at + 4 + form.tag_bytes, arrays.end)
        count, size, file = data.uint32(arrays.at), arrays.end - start, data.file[arrays.owner]
        is_named = is_named_struct(form.item)
        is_long = form.may_be_samples & (count > 1) & (size > samples.NUMBERS)
        is_long &= ~(is_named | self._finder.is_name(file, start))
        is_left = (arrays.at + 4 + form.tag_bytes > arrays.end) | ((count == 0) & (size > 0))
        is_left |= is_long & (count > samples.ELEMENTS)
        # Search for the first tag, and for the terminator before it unless a name lies between.
        first_tag, terminator_bytes = (_NAME, 0) if is_named else (0, _NAME)
        sizes: list[int] = []
        rows = np.flatnonzero((count > 1) & ~is_left)
        after = start[rows] + first_tag + _NAME_AND_TYPE
        columns = (rows, after, arrays.end[rows], count[rows], file[rows])
        for row, at, end, expected, number in zip(*(c.tolist() for c in columns), strict=True):
            terminator = _stored_name(self._finder.terminator[number])[:terminator_bytes]
            pieces = data.bytes[at:end].split(terminator + data.bytes[at - _NAME_AND_TYPE : at])
            tracks = self._tracks.get(number)
            if len(pieces) != expected or (tracks and any(name in pieces[0] for name in tracks)):
                is_left[row] = True
            else:
                sizes += map(len, pieces)
        self._tree.give_up(arrays.tag[is_left])
        count[is_left] = 0
        array, place = ordinals(count)
        length, is_split = size[array], count[array] > 1
        length[is_split] = sizes
        length += (first_tag + _NAME_AND_TYPE) * is_split
        length += (terminator_bytes - first_tag) * (place < count[array] - 1)
        before = np.cumsum(length) - length
        at = start[array] + before - before[np.arange(len(place)) - place]
        items = arrays.part(array)
        node = self._tree.add_elements(items.node, place)
        self._long.append(node[is_long[array] & (place == 0)])
        return count, items._replace(node=node, at=at, end=at + length)

    def leave_samples(self, lists: Values, found: Found) -> None:
        """Give up each long array, unless its tags show that `samples` would leave it whole."""
        if not self._long:
            return
        firsts, self._long = np.concatenate(self._long), []
        if not len(firsts):
            return
        is_first = np.isin(lists.node, firsts, kind="table")
        is_long = np.isin(lists.tag, lists.tag[is_first], kind="table")
        rows = np.flatnonzero(is_long[found.list])
        of_list, key, decoder, at, end = (column[rows] for column in found)
        finder, form = self._finder, self._finder.form_of(decoder)

        def where(test: Callable[[Form], object]) -> Mask:
            return np.array([*(bool(test(each)) for each in finder.forms), False])[form]

        is_setting = where(_is_setting) | (where(lambda f: f is byte_or_enum) & (end - at != 1))
        is_setting |= where(lambda f: f is bytes_or_enums) & (end - at > 4)
        is_of_curve = np.array([*(each == samples.OF_CURVE_KEYS for each in finder.keys), False])
        is_first[of_list[is_setting]] = False
        is_first[of_list[is_of_curve[key]]] = True
        if not is_first.any():
            return
        is_doubtful = np.isin(lists.tag, lists.tag[is_first], kind="table")
        most_numbers = np.bincount(of_list, np.where(where(leaf_of), 1, np.inf), len(is_long))
        _, array, count = np.unique(lists.tag[is_doubtful], return_inverse=True, return_counts=True)
        are_many = count[array] * most_numbers[is_doubtful] > samples.NUMBERS
        self._tree.give_up(lists.tag[is_doubtful][are_many])
