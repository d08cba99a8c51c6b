"""Follows the form of many values at once, down to their leaves."""

from functools import lru_cache
from typing import Final

import numpy as np

from ueparse.batch.strings import Ints
from ueparse.properties import decoders, samples
from ueparse.properties import scalars as s
from ueparse.properties.forms import Array, Enumeration, Form, Gated, Record, form_of
from ueparse.properties.vector.data import Values
from ueparse.properties.vector.leaves import Leaf, Source, leaf_of
from ueparse.properties.vector.strings import NULL, decimal, ordinals
from ueparse.properties.vector.tags import TagFinder
from ueparse.properties.vector.tree import Tree

_BYTE: Final = form_of(s.uint8)


@lru_cache(maxsize=4096)
def _fixed_size(form: Form) -> int | None:
    if isinstance(form, Record):
        sizes = [_fixed_size(field) for _, field in form.fields]
        return None if None in sizes else sum(size or 0 for size in sizes)
    leaf = leaf_of(form)
    return leaf.size if leaf and isinstance(leaf.size, int) else None


@lru_cache(maxsize=4096)
def _most_numbers(form: Form) -> int:
    """As `samples` would count them at most in a value of fixed size."""
    if isinstance(form, Record):
        counts = [_most_numbers(field) for _, field in form.fields]
        return sum(counts) if all(counts) else 0
    leaf = leaf_of(form)
    return isinstance(form, Enumeration) or not leaf or leaf.kind in ("integer", "float")


class Layouts:
    def __init__(self, source: Source, tree: Tree, finder: TagFinder) -> None:
        self._source, self._data, self._tree, self._finder = source, source.data, tree, finder
        self.lists: list[Values] = []
        """The lists of tags that wait for the next round."""
        self._leaves: dict[Form, list[Values]] = {}

    def fill(self, form: Form, values: Values) -> None:
        """Read values that must end at their `end`."""
        if not len(values.at):
            return
        if form is decoders.byte_or_enum:
            is_byte = values.end - values.at == 1
            self.fill(_BYTE, values.part(is_byte))
            self.fill(s.enum, values.part(~is_byte))
        elif form is decoders.bytes_or_enums:
            count = self._data.uint32(values.at)
            are_bytes = (count == values.end - values.at - 4) & (count > 0)
            self.fill(s.byte_array, values.part(are_bytes))
            self.fill(Array(s.enum), values.part(~are_bytes))
        else:
            self._tree.give_up(values.tag[self._read(form, values) != values.end])

    def _read(self, form: Form, values: Values) -> Ints:
        """Returns where each ended. One that would pass its `end` is given up."""
        if isinstance(form, Record):
            self._tree.expect(len(values.at) * len(form.fields))
            at = values.at
            for key, field in form.fields:
                node = self._tree.add_nodes(values.node, self._tree.strings.constant(f".{key}"))
                at = self._read(field, values._replace(node=node, at=at))
            return at
        if form is s.tag_list:
            ends = self._finder.ends(self._data.file[values.owner], values.at, values.end)
            self.lists.append(values._replace(end=ends))
            return ends
        if isinstance(form, Gated):
            return self._gated(form, values)
        if isinstance(form, Array) and (size := _fixed_size(form.item)):
            return self._array(form, size, values)
        if leaf := leaf_of(form):
            return self._leaf(form, leaf, values)
        self._tree.give_up(values.tag)
        return values.end

    def _gated(self, form: Gated, values: Values) -> Ints:
        files, which = np.unique(self._data.file[values.owner], return_inverse=True)
        packages = (self._source.group.packages[file] for file in files.tolist())
        has = np.array([any(map(package.has, form.gates)) for package in packages], np.bool_)[which]
        ends = np.empty_like(values.at)
        for layout, chosen in (form.since, has), (form.before, ~has):
            if chosen.any():
                ends[chosen] = self._read(layout, values.part(chosen))
        return ends

    def _array(self, form: Array, size: int, values: Values) -> Ints:
        count, start = self._data.uint32(values.at), values.at + 4 + form.tag_bytes
        is_left = start + count * size > values.end
        if form.may_be_samples:
            is_left |= samples.is_long(count, count * _most_numbers(form.item))
        self._tree.give_up(values.tag[is_left])
        count[is_left] = 0
        self._tree.expect(int(count.sum()))
        self.add_lengths(values, count)
        array, place = ordinals(count)
        at, items = start[array] + place * size, values.part(array)
        node = self._tree.add_elements(items.node, place)
        self.fill(form.item, items._replace(node=node, at=at, end=at + size))
        return np.where(is_left, values.end, start + count * size)

    def add_lengths(self, values: Values, count: Ints) -> None:
        self._tree.add_rows(values, "length", self._tree.strings.add(decimal(count)))

    def _leaf(self, form: Form, leaf: Leaf, values: Values) -> Ints:
        size = leaf.size if isinstance(leaf.size, int) else leaf.size(self._data, values)
        found = values._replace(end=values.at + size)
        if (is_outside := found.end > values.end).any():
            self._tree.give_up(values.tag[is_outside])
            found = found.part(~is_outside)
        self._leaves.setdefault(form, []).append(found)
        ends: Ints = np.minimum(values.at + size, values.end)
        return ends

    def finish(self) -> None:
        """Make the rows of the leaves so far, each type at once."""
        leaves, self._leaves = self._leaves, {}
        for form, parts in leaves.items():
            values, leaf = Values.joined(parts), leaf_of(form)
            values = values.part(~self._tree.is_given_up(values.tag))
            if leaf and len(values.at):
                text = leaf.text(self._source, values)
                self._tree.give_up(values.tag[text == NULL])
                self._tree.add_rows(values, leaf.kind, text)
