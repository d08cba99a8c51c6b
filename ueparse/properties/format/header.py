"""What the open package's tables say of an import or an export."""

from typing import Final

from ueparse import limits
from ueparse.properties.format.primitives import int32, outer_and_name, uint32
from ueparse.properties.format.rows import fail, guarded, meaning, push
from ueparse.properties.format.scalars import COLON, DOT, NO_SUCH_OBJECT, numbered, soft_path_at
from ueparse.properties.format.state import State
from ueparse.properties.format.words import (
    EDITOR_PACKAGE,
    EMPTY,
    ENGINE_PACKAGE,
    NO_NAME,
    SCRIPT_PACKAGE,
    term,
    word,
)

CLASS: Final = term("Class")
NULL: Final = -1
"""Stands for a text that is absent."""
_NO_SUCH_NAME: Final = word("Name {number} is not in the name table")
_LOOP: Final = word(f"Outers form a loop, or nest deeper than {limits.OUTER_DEPTH}")
_CLASS_NAME_IN_IMPORT: Final = 8
_OF_MODULES: Final = SCRIPT_PACKAGE | ENGINE_PACKAGE | EDITOR_PACKAGE


def open_package(r: State) -> None:
    r.names = r.name_words[r.first_name : r.first_name + r.name_count]
    for place in range(r.import_count + r.export_count + 1):
        r.known_path[place] = r.known_class[place] = 0
    r.data, r.soft_paths_read, r.last_object = r.header, 0, 0
    if r.soft_path_count > 0 and r.soft_path_offset > 0:
        guarded(_read_soft_paths, r, r.soft_path_offset, min(r.soft_path_count, len(r.soft_paths)))


def _read_soft_paths(r: State, at: int, count: int) -> int:
    for index in range(count):
        path, at = soft_path_at(r, at, len(r.header))
        r.soft_paths[index], r.soft_paths_read = path, index + 1
    return 0


def export_entry(r: State, index: int) -> int:
    """Return the offset of an export's entry in the header."""
    if not 0 < index <= r.export_count:
        fail(r, NO_SUCH_OBJECT, index)
    return r.export_offset + r.export_size * (index - 1)


def export_field(r: State, index: int, at: int) -> int:
    if not 0 < index <= r.export_count:
        fail(r, NO_SUCH_OBJECT, index)
    return int32(r.header, r.export_offset + r.export_size * (index - 1) + at)[0]


def _outer_and_name(r: State, index: int) -> tuple[int, int, int]:
    """Return an object's outer, the text of its name, and the name's number."""
    if -r.import_count <= index < 0:
        at = r.import_offset + r.import_size * (-index - 1) + r.import_outer_at
    else:
        at = export_entry(r, index) + r.export_outer_at
    outer, name, number = outer_and_name(r.header, at)
    return outer, r.names[name] if name < r.name_count else _word(r, name), number


def _word(r: State, index: int) -> int:
    if index >= r.name_count:
        fail(r, _NO_SUCH_NAME, index if index < 1 << 31 else index - (1 << 32))
    return r.names[index]


def outer_of(r: State, index: int) -> int:
    return _outer_and_name(r, index)[0]


def name_of(r: State, index: int) -> int:
    _, name, number = _outer_and_name(r, index)
    return numbered(r, name, number) if number else name


def class_name_of_import(r: State, index: int) -> int:
    at = r.import_offset + r.import_size * (-index - 1) + _CLASS_NAME_IN_IMPORT
    return _word(r, uint32(r.header, at)[0])


def class_traits(r: State, class_index: int) -> int:
    """Return the traits of a class's name and of its module. The result is never 0."""
    if not -r.import_count <= class_index <= r.export_count:
        fail(r, NO_SUCH_OBJECT, class_index)
    traits = r.known_class[class_index + r.import_count]
    if not traits:
        traits = r.meanings[CLASS] | SCRIPT_PACKAGE
        if class_index:
            outer, name, number = _outer_and_name(r, class_index)
            traits = r.meanings[name] & (~_OF_MODULES if number <= 0 else ~(NO_NAME - 1))
            if -r.import_count <= outer < 0:
                traits |= meaning(r, name_of(r, outer)) & _OF_MODULES
        traits = r.known_class[class_index + r.import_count] = traits | NO_NAME
    return traits


def path_of(r: State, index: int) -> int:
    """Return a path such as `/Game/A.A:Part`, or `NULL`. A bad object also sets `r.problem`."""
    if not index:
        return NULL
    if -r.import_count <= index <= r.export_count and r.known_path[index + r.import_count]:
        return r.known_path[index + r.import_count]
    return guarded(_make_path, r, index, r.top)


def _make_path(r: State, index: int, bottom: int) -> int:
    path, depth = EMPTY, 0
    while index and r.top - bottom <= limits.OUTER_DEPTH:
        outer = outer_of(r, index)
        if r.known_path[index + r.import_count]:
            path, depth = (
                r.known_path[index + r.import_count],
                r.known_depth[index + r.import_count],
            )
            index = 0
        else:
            push(r, index)
            if index > 0 and not outer:
                path, depth = r.own_package, 1
            index = outer
    if index or depth + r.top - bottom > limits.OUTER_DEPTH + 1:
        fail(r, _LOOP, 0)
    while r.top > bottom:
        r.top -= 1
        index = r.stack[r.top]
        joint = EMPTY if r.is_empty(path) else COLON if depth == 2 else DOT
        path, depth = r.join(path, joint, name_of(r, index)), depth + 1
        r.known_path[index + r.import_count], r.known_depth[index + r.import_count] = path, depth
    return path
