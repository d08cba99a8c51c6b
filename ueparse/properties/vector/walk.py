"""Walks the tags of many exports in rounds. The members of a round's structs are the next round."""

from collections import defaultdict
from collections.abc import Callable
from typing import Final, NamedTuple

import numpy as np

from ueparse.batch.strings import Ints
from ueparse.properties import scalars as s
from ueparse.properties.forms import Array, FirstFit, Form
from ueparse.properties.native_data import CONSULTED_TAGS
from ueparse.properties.trees import member_name
from ueparse.properties.vector.data import Values
from ueparse.properties.vector.layouts import Layouts
from ueparse.properties.vector.leaves import Source
from ueparse.properties.vector.strings import NULL
from ueparse.properties.vector.struct_arrays import StructArrays, is_named_struct
from ueparse.properties.vector.tags import OPAQUE, Found, TagFinder
from ueparse.properties.vector.tree import Tree

_ROUNDS: Final = 16
IsCompiled = Callable[[str, int], bool]


class Tags(NamedTuple):
    values: Values
    key: Ints
    decoder: Ints
    depth: int


class Walk:
    """An export that is given up is its own node in `tree`, and a tag is among `tags`."""

    def __init__(self, source: Source, compiled: dict[int, IsCompiled]) -> None:
        """`compiled` has the owners of which the compiler wrote a part."""
        self._group, self._data = source.group, source.data
        self.tree = Tree(source.strings, len(self._data.file))
        self.finder = TagFinder(self._group, self._data)
        self.tags: list[Tags] = []
        self._layouts = Layouts(source, self.tree, self.finder)
        self._arrays = StructArrays(source, self.tree, self.finder)
        self._compiled = compiled
        self._steps: Ints = np.zeros((0, 2), np.int64)
        self._without_tags = defaultdict[Form, list[Values]](list)
        self.tags_end = self._read_exports()
        for depth in range(2, _ROUNDS + 1):
            if self._layouts.lists:
                self._read_structs(depth)
        for form, parts in self._without_tags.items():
            self._layouts.fill(form, Values.joined(parts))
        for lists in self._layouts.lists:
            self.tree.give_up(lists.tag)
        self._layouts.finish()

    def _read_exports(self) -> Ints:
        data, extents, owners = self._data, self._data.extents, np.arange(len(self._data.file))
        can_read = (extents.size > 0) & self.finder.can_read[data.file]
        at = data.start + extents.tags_start * can_read
        length = data.int32(at)
        at = np.minimum(at + extents.has_json * (4 + np.maximum(length, -2 * length)), data.end)
        has_control = self.finder.is_extended[data.file]
        can_read &= has_control * data.uint8[at] == 0
        end = np.where(extents.tags_end, data.start + extents.tags_end, data.end)
        at = np.minimum(at + has_control, data.end)
        found, ends = self.finder.find(data.file, at, end * can_read)
        self.tree.give_up(owners[(ends == NULL) | ((extents.tags_end != 0) & (ends != end))])
        self._read_tags(Values(owners, owners, owners, at, end), found, 1)
        return ends

    def _read_structs(self, depth: int) -> None:
        self._layouts.finish()  # a record that is given up must be so before its tags are read
        lists, self._layouts.lists = Values.joined(self._layouts.lists), []
        found, ends = self.finder.find(self._data.file[lists.owner], lists.at, lists.end)
        self.tree.give_up(lists.tag[ends != lists.end])
        self._arrays.leave_samples(lists, found)
        self._read_tags(lists, found, depth)

    def _read_tags(self, lists: Values, found: Found, depth: int) -> None:
        finder, tree = self.finder, self.tree
        kept = np.flatnonzero(~tree.is_given_up(lists.tag)[found.list])
        tree.expect(len(kept))
        of_list, key, decoder, at, end = (column[kept] for column in found)
        node = tree.add_nodes(lists.node[of_list], self._step(key, is_member=depth > 1))
        values = Values(node, node, lists.owner[of_list], at, end)
        self._skip_compiled(values, key, decoder)
        self.tags.append(Tags(values, key, decoder, depth))
        form = finder.form_of(decoder)
        if depth == 1:
            is_consulted = np.array([key in CONSULTED_TAGS for key in finder.keys], np.bool_)[key]
            tree.give_up(node[is_consulted])
            form[is_consulted] = NULL
        order = np.argsort(form.astype(np.int32), kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(form[order])) + 1):
            if len(rows) and form[rows[0]] != NULL:
                self._read_values(finder.forms[form[rows[0]]], values.part(rows))

    def _step(self, key: Ints, *, is_member: bool) -> Ints:
        keys = self.finder.keys[len(self._steps) :]
        ids = self.tree.strings.add(
            [dot + key for key in map(member_name, keys) for dot in ("", ".")]
        )
        self._steps = np.concatenate([self._steps, ids.reshape(-1, 2)])
        steps: Ints = self._steps[key, int(is_member)]
        return steps

    def _skip_compiled(self, values: Values, key: Ints, decoder: Ints) -> None:
        rows, keys = np.flatnonzero(np.isin(values.owner, list(self._compiled))), self.finder.keys
        columns = (rows, values.owner[rows], key[rows], (values.end - values.at)[rows])
        for row, owner, name, size in zip(*(column.tolist() for column in columns), strict=True):
            if self._compiled[owner](keys[name], size):
                decoder[row] = OPAQUE

    def _read_values(self, form: Form, values: Values) -> None:
        if isinstance(form, FirstFit):
            first, *others = form.candidates
            if first is s.tag_list and others:
                are_tags = self.finder.may_start(self._data.file[values.owner], values.at)
                self._read_values(others[0], values.part(~are_tags))
                values = values.part(are_tags)
            self._read_values(first, values)
        elif not len(values.at):
            return
        elif form is s.tag_list:
            self._layouts.lists.append(values)
        elif is_named_struct(form):
            self._layouts.fill(form, values)
        elif isinstance(form, Array) and (form.item is s.tag_list or is_named_struct(form.item)):
            count, items = self._arrays.split(form, values)
            self._layouts.add_lengths(values, count)
            self._read_values(form.item, items)
        else:
            self._without_tags[form].append(values)
