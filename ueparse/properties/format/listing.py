"""Finds each export's outer, whether it is a graph node, and which actor it belongs to."""

from ueparse import limits
from ueparse.properties.format.exports import load_rest, look_up
from ueparse.properties.format.header import (
    NULL,
    class_name_of_import,
    class_traits,
    export_field,
    name_of,
    outer_of,
    path_of,
)
from ueparse.properties.format.kinds import ROOT
from ueparse.properties.format.main_objects import INNER, find_main_objects
from ueparse.properties.format.native_data import LEVEL, read_actors
from ueparse.properties.format.rows import fail, guarded
from ueparse.properties.format.state import State
from ueparse.properties.format.words import (
    BLUEPRINT,
    BUILDER,
    EDITOR_PACKAGE,
    ENGINE_PACKAGE,
    GRAPH,
    NO_ACTOR,
    NO_NAME,
    SCRIPT_PACKAGE,
    TERM,
)

IS_NODE, _IN_BLUEPRINT = 0x10, 0x20
"""Flags in `object_marks`. Whatever lies inside a node counts as a node too, except a graph."""


def list_objects(r: State) -> None:
    """Fill the `object_*` columns. This fails only if an export lacks a name or a class."""
    r.last_object, r.main_count = r.export_count, 0
    for index in range(r.export_count + 1):
        r.object_first_child[index] = r.object_depth[index] = r.object_marks[index] = 0
        r.object_actor[index], r.object_role[index] = 0, INNER
    for index in range(r.export_count, 0, -1):
        outer, class_index = export_field(r, index, r.export_outer_at), export_field(r, index, 0)
        r.object_outer[index] = outer
        r.object_name[index] = r.object_label[index] = name_of(r, index)
        r.object_class[index] = class_traits(r, class_index)
        if class_index < 0 and path_of(r, class_index) == NULL:
            fail(r, r.problem, r.problem_detail)
        if outer <= r.export_count:  # those with no export for an outer are the children of 0
            r.object_sibling[index] = r.object_first_child[max(outer, 0)]
            r.object_first_child[max(outer, 0)] = index
    _place(r)
    with_samples, with_notes, r.with_samples, r.with_notes = r.with_samples, r.with_notes, 1, 0
    find_main_objects(r)
    _find_actors(r)
    r.with_samples, r.with_notes = with_samples, with_notes


def _place(r: State) -> None:
    """Walk down from the root exports. An export that is never reached keeps the depth 0."""
    r.placed_count, outer, place = 0, 0, 0
    while True:
        index = r.object_first_child[outer] if r.object_depth[outer] <= limits.OUTER_DEPTH else 0
        marks = r.object_marks[outer]
        is_in_graph = marks & _IN_BLUEPRINT and (marks & IS_NODE or r.object_class[outer] & GRAPH)
        while index:
            r.placed[r.placed_count] = index
            r.placed_count += 1
            r.object_depth[index] = r.object_depth[outer] + 1
            traits = r.object_class[index]
            r.object_marks[index] = _IN_BLUEPRINT if traits & BLUEPRINT else marks & _IN_BLUEPRINT
            if is_in_graph and not traits & (GRAPH | BLUEPRINT):
                r.object_marks[index] |= IS_NODE
            index = r.object_sibling[index]
        if place == r.placed_count:
            return
        outer, place = r.placed[place], place + 1


def _find_actors(r: State) -> None:
    """Find the live placed actors, in a level or external, and the objects inside them."""
    for place in range(r.placed_count):
        index = r.placed[place]
        outer, traits = r.object_outer[index], r.object_class[index]
        if outer > 0 and r.object_actor[outer]:
            r.object_actor[index], r.object_map[index] = r.object_actor[outer], r.object_map[outer]
        elif outer < 0 and not r.holds_external_object and _may_be_actor(traits):
            _add_if_external_actor(r, index, outer)
        is_level = traits & TERM == LEVEL and traits & ENGINE_PACKAGE
        if is_level and r.object_first_child[index] and guarded(_add_live_actors, r, index, 0) < 0:
            child = r.object_first_child[index]  # the level's row says so, and none may go unseen
            while child:
                if _may_be_actor(r.object_class[child]):
                    r.object_actor[child], r.object_map[child] = child, r.own_package
                child = r.object_sibling[child]
        r.last_row = 0


def _may_be_actor(traits: int) -> bool:
    is_brush_builder = traits & EDITOR_PACKAGE and traits & BUILDER
    return not (is_brush_builder or (traits & SCRIPT_PACKAGE and traits & NO_ACTOR))


def _add_if_external_actor(r: State, index: int, level: int) -> None:
    if path_of(r, level) != NULL and r.meanings[class_name_of_import(r, level)] & TERM == LEVEL:
        while outer_of(r, level):
            level = outer_of(r, level)
        r.object_actor[index], r.object_map[index] = index, name_of(r, level)


def _add_live_actors(r: State, level: int, _: int) -> int:
    look_up(r, level, NO_NAME)
    first, at = r.last_row + 2, load_rest(r)
    read_actors(r, ROOT, at, len(r.data))
    for row in range(first, r.last_row + 1):
        actor = r.row_value[row]
        r.object_actor[actor], r.object_map[actor] = actor, r.own_package
    return 0
