"""The reader's entry point: the jobs that Python runs on the open package."""

from typing import Final

from ueparse.properties.format import kinds
from ueparse.properties.format.exports import EVERY_TAG, load_rest, look_up
from ueparse.properties.format.header import open_package, path_of
from ueparse.properties.format.kinds import ROOT
from ueparse.properties.format.listing import IS_NODE, list_objects
from ueparse.properties.format.loading import TO_READ
from ueparse.properties.format.main_objects import ASSET, INNER
from ueparse.properties.format.naming import TO_LIST, name_objects
from ueparse.properties.format.native_data import add_native_data
from ueparse.properties.format.parts import read_parts
from ueparse.properties.format.rows import caught, emit, emit_unread, guarded
from ueparse.properties.format.spelling import spell
from ueparse.properties.format.state import State

OPEN, LIST, READ, LOOK_UP, REST, VALUE = range(6)
CHOSEN: Final = TO_READ | TO_LIST

# What `READ` takes besides the exports that are marked already, and those of some classes.
MAIN_OBJECTS, INNER_OBJECTS, GRAPH_NODES, ACTORS, ANY_UNPLACED, ALL_LISTED, NATIVE_DATA = (
    1 << n for n in range(7)
)
EVERY_OBJECT: Final = MAIN_OBJECTS | INNER_OBJECTS | ANY_UNPLACED | NATIVE_DATA


def run(r: State, job: int, first: int, second: int) -> int:
    """Returns -1, with `r.problem`, if the job fails as a whole."""
    return caught(_run, r, job + 8 * first, second)


def _run(r: State, job_and_first: int, second: int) -> int:
    job, first = job_and_first % 8, job_and_first // 8
    if job == LOOK_UP:
        return look_up(r, first, second)
    if job == REST:
        return load_rest(r)
    if job == VALUE:
        r.depth, r.budget = 0, len(r.data)
        return r.read(second, ROOT, first, len(r.data))
    if job == OPEN:
        open_package(r)
        return 0
    if not r.last_object:
        list_objects(r)
    if job == READ:
        _choose(r, first, second)
        _read_chosen(r, first & NATIVE_DATA)
        name_objects(r)
    return 0


def _choose(r: State, options: int, classes: int) -> None:
    """Mark the objects to read. One of `classes` brings its actor, an asset its main objects."""
    for index in range(1, r.export_count + 1):
        if r.object_class[index] & classes:
            r.object_marks[index] |= CHOSEN
            r.object_marks[r.object_actor[index]] |= CHOSEN
    for index in range(1, r.last_object + 1):
        kind = GRAPH_NODES if r.object_marks[index] & IS_NODE else INNER_OBJECTS
        if r.object_role[index] != INNER:
            is_implied = classes or index > r.export_count
            is_implied = is_implied and r.object_marks[r.object_asset[index]] & TO_READ
            kind = options if is_implied else MAIN_OBJECTS
        kind |= ACTORS if r.object_actor[index] == index else 0
        kind |= ANY_UNPLACED if index <= r.export_count and not r.object_depth[index] else 0
        r.object_marks[index] |= (
            CHOSEN if options & kind else TO_LIST if options & ALL_LISTED else 0
        )


def _read_chosen(r: State, with_native_data: int) -> None:
    has_asset = False
    for index in range(1, r.last_object + 1):
        if r.object_marks[index] & TO_READ:
            has_asset |= r.object_role[index] == ASSET
            _read_object(r, index, with_native_data)
            if r.cell_kinds:
                spell(r)
    # Parts are numbered as they are read, so a package's are read together or not at all.
    first_part = r.last_object + 1
    for place in range(r.main_count if has_asset else 0):
        if r.object_role[r.mains[place]] == ASSET and not r.object_outer[r.mains[place]]:
            read_parts(r, r.mains[place])
    for part in range(first_part, r.last_object + 1):
        r.object_marks[part] = CHOSEN
    spell(r)


def _read_object(r: State, index: int, with_native_data: int) -> None:
    begin = emit(r, ROOT, kinds.BEGIN, index)
    if index > r.export_count:
        emit(r, ROOT, kinds.UNREAD, r.object_problem[index])
    elif not r.object_depth[index]:
        path_of(r, index)  # which says what is wrong with its outers
        emit_unread(r, ROOT)
    elif guarded(look_up, r, index, EVERY_TAG) < 0:
        r.last_row = begin
        emit_unread(r, ROOT)
    elif with_native_data:
        add_native_data(r, begin + 1)
