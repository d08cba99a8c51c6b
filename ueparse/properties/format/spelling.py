"""Turns references, map keys and paths into text, once it is certain that their rows stay."""

from typing import Final

from ueparse import limits
from ueparse.properties.format import kinds
from ueparse.properties.format.header import NULL, path_of
from ueparse.properties.format.rows import meaning, push
from ueparse.properties.format.scalars import DOT
from ueparse.properties.format.state import CELLS, State
from ueparse.properties.format.words import EMPTY, NONE, STRUCT_MEMBER, word

_TRUE, _FALSE, _COMMA = word("True"), word("False"), word(",")
_OPEN, _CLOSE, _ANY, _REMOVED = word("["), word("]"), word("*"), word("Removed")
_SMALL: Final = 100
_ZERO, *_ = (word(str(number)) for number in range(_SMALL))


def leaf_text(r: State, row: int) -> int:
    kind, value = r.row_kind[row], r.row_value[row]
    if kind == kinds.OBJECT:
        return _spell_reference(r, row)
    if kind > kinds.OBJECT:
        return value
    if kind == kinds.BOOLEAN:
        return _TRUE if value else _FALSE
    return r.decimal(value) if kind <= kinds.INTEGER else r.number_text(kind, value)


def _spell_reference(r: State, row: int) -> int:
    index = r.row_value[row]
    text = path_of(r, index) if index else NONE
    r.row_kind[row] = kinds.UNREAD if text == NULL else kinds.HARD_REFERENCE
    r.row_value[row] = r.explain() if text == NULL else text
    return r.row_value[row]


def spell(r: State) -> None:
    """Give the rows their texts, and turn those of `r.cell_kinds` into cells.

    A cell's key is its path and its kind. Its value is a text, the bits of a float or an object's
    number. Where the row has a detail, that is in the upper half.
    """
    wanted, cell, row, last_row = r.cell_kinds, r.cells, 1, r.last_row
    while wanted and cell + last_row > len(r.cell_key):
        r.grow(CELLS)
    while row <= last_row:
        kind, value, following = r.row_kind[row], r.row_value[row], row + 1
        if kind == kinds.OBJECT:
            value = _spell_reference(r, row)
            kind = r.row_kind[row]
        elif kind == kinds.MAP:
            _label_entries(r, row)
        elif wanted and (kind == kinds.KEY or (kind == kinds.SAMPLES and not value)):
            following = value or row + 2
        if wanted >> kind & 1:
            path = r.row_path[row]
            if path and not r.step_text[path]:
                _spell_path(r, path)
            if kind <= kinds.UNSIGNED or kind == kinds.BOOLEAN:
                value = (
                    _ZERO + value
                    if kind <= kinds.INTEGER and 0 <= value < _SMALL
                    else leaf_text(r, row)
                )
            elif kind == kinds.TEXT or kind >= kinds.DECLARED_TYPE:
                value |= r.row_detail[row] << 32
            r.cell_key[cell] = path << kinds.BITS | kind
            r.cell_value[cell] = value
            cell += 1
        row = following
    if wanted:
        r.last_row, r.cells = 0, cell


def _spell_path(r: State, path: int) -> None:
    bottom = r.top
    while path and not r.step_text[path]:
        push(r, path)
        path = r.step_parent[path]
    text = r.step_text[path]
    while r.top > bottom:
        r.top -= 1
        path = r.stack[r.top]
        kind, label = r.step_kind[path], r.step_label[path]
        if kind == kinds.MEMBER or kind == kinds.REMOVED:
            label = r.member_name(label) if meaning(r, label) & STRUCT_MEMBER else label
            label = _REMOVED if kind == kinds.REMOVED else label
            text = r.join(text, DOT, label) if r.step_parent[path] else label
        else:
            label = (
                r.decimal(label)
                if kind == kinds.ELEMENT
                else label
                if kind == kinds.ENTRY
                else _ANY
            )
            text = r.join(r.join(text, _OPEN, label), _CLOSE, EMPTY)
        r.step_text[path] = text


def _label_entries(r: State, map_: int) -> None:
    """Label a map's entries with the texts of their keys. Keys that read alike are numbered."""
    bottom, first = r.top, map_ + 1
    while first < r.row_detail[map_] and r.row_kind[first] != kinds.KEY:
        first = r.row_detail[first] if r.row_kind[first] == kinds.ARRAY else first + 1
    entry = first
    for _ in range(r.row_value[map_]):
        push(r, r.shorten(_key_text(r, entry + 1, r.row_value[entry]), limits.MAP_KEY_CHARACTERS))
        entry = r.row_detail[entry]
    r.number_duplicates(bottom)
    for place in range(bottom, r.top):
        r.step_label[r.row_path[first]] = r.stack[place]
        first = r.row_detail[first]
    r.top = bottom


def _key_text(r: State, first: int, stop: int) -> int:
    """A struct key is written as its values, so that a gameplay tag reads as its name."""
    if stop == first + 1 and r.row_kind[first] > kinds.MAP:
        return leaf_text(r, first)
    bottom = r.top
    for row in range(first, min(stop, first + 4 * limits.MAP_KEY_CHARACTERS)):
        kind = r.row_kind[row]
        is_leaf = kinds.MAP < kind <= kinds.UNREAD or kind == kinds.SAMPLES
        if is_leaf or (kind <= kinds.MAP and r.row_detail[row] == row + 1):
            push(r, _COMMA)
            push(r, r.shorten(leaf_text(r, row), limits.MAP_KEY_CHARACTERS) if is_leaf else EMPTY)
    text = r.join_stack(min(bottom + 1, r.top))
    r.top = bottom
    return text
