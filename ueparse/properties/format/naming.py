"""The row of each listed object, with a name that is unique in its package."""

from typing import Final

from ueparse import limits
from ueparse.package import RF_CLASS_DEFAULT_OBJECT
from ueparse.properties.format.header import CLASS, NULL, export_field, name_of, outer_of, path_of
from ueparse.properties.format.listing import IS_NODE
from ueparse.properties.format.loading import TO_READ
from ueparse.properties.format.main_objects import DEFAULT_PREFIX, INNER
from ueparse.properties.format.rows import push
from ueparse.properties.format.scalars import COLON, DOT
from ueparse.properties.format.state import LISTED, State
from ueparse.properties.format.words import EMPTY, word

TO_LIST, _TO_NAME = 2, 4
"""These are flags in `object_marks`."""
_CLASS_PATH: Final = word("/Script/CoreUObject.Class")
FIELDS: Final = 16
"""A row of `State.listed` has the fields of `StoredObject`, then the two from `_short_form`."""


def name_objects(r: State) -> None:
    """List the marked objects under unique names. Of two with one name, the later is numbered."""
    for place in range(r.placed_count - 1, -1, -1):
        index = r.placed[place]
        if r.object_marks[index] & (TO_LIST | _TO_NAME):
            r.object_marks[index] |= _TO_NAME
            r.object_marks[max(r.object_outer[index], 0)] |= _TO_NAME
    for place in range(r.placed_count):
        index = r.placed[place]
        if r.object_marks[index] & _TO_NAME:
            outer, path = r.object_outer[index], r.object_name[index]
            if outer > 0:
                path = r.join(
                    r.object_inner_path[outer], DOT if r.object_outer[outer] else COLON, path
                )
            r.object_inner_path[index] = path
    bottom, count = r.top, r.main_count
    for place in range(count):
        push(r, r.object_label[r.mains[place]])
    for index in range(1, r.last_object + 1):
        if index > r.export_count or _is_named_inner(r, index):
            is_placed = index <= r.export_count and r.object_depth[index]
            push(r, r.object_inner_path[index] if is_placed else r.object_label[index])
    r.number_duplicates(bottom)
    for place in range(count):
        r.object_key[r.mains[place]] = r.stack[bottom + place]
    for index in range(1, r.last_object + 1):
        if index > r.export_count or _is_named_inner(r, index):
            r.object_key[index], count = r.stack[bottom + count], count + 1
    r.top = bottom
    for index in range(1, r.last_object + 1):
        if r.object_marks[index] & TO_LIST:
            _add_row(r, index)


def _is_named_inner(r: State, index: int) -> bool:
    return r.object_role[index] == INNER and r.object_marks[index] & (TO_LIST | _TO_NAME) != 0


def _add_row(r: State, index: int) -> None:
    class_name = class_path = path = archetype = parent = NULL
    outer, actor = r.object_asset[index], r.object_actor[index]
    if index <= r.export_count:
        class_index = export_field(r, index, 0)
        class_name = name_of(r, class_index) if class_index else CLASS
        class_path = path_of(r, class_index) if class_index else _CLASS_PATH
        class_path = class_name if class_path == NULL else class_path
        outer = max(r.object_outer[index], 0) if r.object_depth[index] else 0
        path, archetype, parent = (
            path_of(r, index),
            _archetype(r, index),
            path_of(r, _parent(r, index)),
        )
    at = r.listed_end
    while at + FIELDS > len(r.listed):
        r.grow(LISTED)
    r.listed_end = at + FIELDS
    row = r.listed
    row[at], row[at + 1] = index, r.object_key[index]
    row[at + 2], row[at + 3] = r.object_role[index], r.object_label[index]
    row[at + 4], row[at + 5] = class_name, class_path
    row[at + 6], row[at + 7] = r.object_key[outer] if outer else NULL, path
    row[at + 8], row[at + 9] = archetype, parent
    row[at + 10] = r.object_key[actor] if actor else NULL
    row[at + 11] = r.object_map[index] if actor else NULL
    row[at + 12], row[at + 13] = r.object_marks[index] & IS_NODE, r.object_marks[index] & TO_READ
    row[at + 14], row[at + 15] = _short_form(r, index, outer)


def _short_form(r: State, index: int, outer: int) -> tuple[int, int]:
    """Return the separator and the prefix from which an object's key and path can be rebuilt.

    Either is `NULL` where the text is not made in that way.
    """
    is_placed = index <= r.export_count and r.object_depth[index]
    if not is_placed or r.object_key[index] != r.object_inner_path[index]:
        return NULL, NULL
    joint, root = NULL, index
    if outer and r.object_key[outer] == r.object_inner_path[outer]:
        joint = DOT if r.object_outer[outer] else COLON
    while r.object_outer[root] > 0:
        root = r.object_outer[root]
    is_own = not r.object_outer[root] and r.known_path[index + r.import_count] != 0
    return joint, r.own_package if is_own and not r.is_empty(r.own_package) else NULL


def _parent(r: State, class_index: int) -> int:
    """Return the parent of an export that is a class, or 0."""
    parent = export_field(r, class_index, r.export_super_at)
    return 0 if parent == class_index else parent


def _archetype(r: State, index: int) -> int:
    """Return the path of an export's template. Class defaults use those of the parent class."""
    template = last = export_field(r, index, r.export_template_at) if r.export_template_at else 0
    for _ in range(limits.OUTER_DEPTH):
        if not 0 < last <= r.export_count:
            break
        last = export_field(r, last, r.export_template_at)
    if last <= 0 and path_of(r, template) != NULL:  # not if they form a loop
        return path_of(r, template)
    class_index = export_field(r, index, 0)
    is_defaults = export_field(r, index, r.export_flags_at) & RF_CLASS_DEFAULT_OBJECT
    if not is_defaults or r.object_outer[index] > 0 or class_index <= 0:
        return NULL
    parent = _parent(r, class_index)
    if path_of(r, parent) == NULL:
        return NULL
    module = path_of(r, outer_of(r, parent)) if outer_of(r, parent) else r.own_package
    return r.join(r.join(module, DOT, DEFAULT_PREFIX), name_of(r, parent), EMPTY)
