"""Arrays, sets and maps, and finding the layout that fits where a tag leaves a choice."""

from typing import Final

from ueparse.properties.format import kinds
from ueparse.properties.format import layouts as lay
from ueparse.properties.format.kinds import ELEMENT
from ueparse.properties.format.layouts import layout_of
from ueparse.properties.format.primitives import int32
from ueparse.properties.format.rows import TOO_DEEP, attempt, close, emit, fail, new_step, step
from ueparse.properties.format.scalars import count_at, flag_at, read_bytes
from ueparse.properties.format.state import State
from ueparse.properties.format.words import NONE, word

UNKNOWN_LAYOUT: Final = word("The layout of {text} is not known")
_ITS_ELEMENTS: Final = word("its elements")
_LONG_MAP: Final = word("A map is longer than what holds it")
_REPLACES_INHERITED: Final = -1


def read_elements(r: State, item: int, path: int, at: int, end: int, first: int, count: int) -> int:
    for place in range(first, count):
        at = r.read(item, step(r, path, ELEMENT, place), at, end)
    return at


def read_array(r: State, item: int, path: int, at: int, end: int, tag_bytes: int) -> int:
    """An array is a count, an inner tag of `tag_bytes` in old files, and then its elements."""
    count = count_at(r, at, end)
    row = emit(r, path, kinds.ARRAY, count)
    at = read_elements(r, item, path, at + 4 + tag_bytes, end, 0, count)
    close(r, row)
    return at


def read_collection(r: State, key: int, value: int, path: int, at: int, end: int) -> int:
    """A set or a map is stored as what it removes from the inherited one, and what it adds."""
    row = emit(r, path, kinds.MAP if value else kinds.SET, 0)
    removed = int32(r.data, at)[0]
    if removed and removed != _REPLACES_INHERITED:
        at = read_array(r, key, step(r, path, kinds.REMOVED, 0), at, end, 0)
    else:
        at += 4
    if value:
        return read_pairs(r, key, value, row, at, end)
    count = count_at(r, at, end)
    r.row_value[row] = count
    at = read_elements(r, key, path, at + 4, end, 0, count)
    close(r, row)
    return at


def read_pairs(r: State, key: int, value: int, map_: int, at: int, end: int) -> int:
    count, at = count_at(r, at, end), at + 4
    r.row_value[map_] = count
    r.budget += count  # a wrong guess at the types costs only what it reads
    key_path = step(r, r.row_path[map_], kinds.KEY_OF_ENTRY, 0)
    for _ in range(count):
        r.budget -= 1
        entry = begin_entry(r, map_)
        at = r.read(key, key_path, at, end)
        r.row_value[entry] = r.last_row + 1
        at = r.read(value, r.row_path[entry], at, end)
        close(r, entry)
        if at > end:
            fail(r, _LONG_MAP, 0)
    close(r, map_)
    return at


def begin_entry(r: State, map_: int) -> int:
    """Start a map's entry. Its path is labelled later, with the text of its key."""
    return emit(r, new_step(r, r.row_path[map_], kinds.ENTRY, 0), kinds.KEY, 0)


def read_without_types(r: State, path: int, at: int, end: int) -> int:
    """The oldest tags do not say what a container holds, so all but an empty one stays bytes."""
    size = end - at
    if (size == 4 or size == 8) and not (int32(r.data, at)[0] or int32(r.data, end - 4)[0]):
        close(r, emit(r, path, kinds.ARRAY if size == 4 else kinds.SET, 0))
        return end
    return read_bytes(r, path, at, end, end)


def read_optional(r: State, held: int, path: int, at: int, end: int) -> int:
    """An unset number is not 0. An unset struct is empty, so that it inherits no members."""
    if flag_at(r, at):
        return r.read(held, path, at + 4, end)
    operation = held & lay.OPERATION
    if operation in (lay.STRUCT_OF, lay.ARRAY_OF, lay.COLLECTION_OF, lay.BYTES_OR_ENUMS):
        close(r, emit(r, path, kinds.ARRAY, 0))
    elif operation == lay.UNREADABLE:
        r.read(held, path, at, end)
    else:
        emit(r, path, kinds.NAME, NONE)
    return at + 4


def read_first_fit(r: State, layout: int, path: int, at: int, end: int) -> int:
    """Read a struct or an array with the first candidate layout that fills its bytes exactly."""
    choice, struct = layout >> lay.FIRST & lay.PART, layout >> lay.NUMBER
    is_array, is_certain = layout & lay.OPERATION == lay.ARRAY_OF, not r.parts[choice + 1]
    while r.parts[choice]:
        candidate = r.parts[choice]
        if is_array:
            candidate = layout_of(lay.WHOLE_ARRAY, choice, layout >> lay.SECOND & lay.PART, 0)
        if is_certain and not struct:
            return r.read(candidate, path, at, end)
        if _fits(r, candidate, path, at, end):
            return end
        choice += 1
    fail(r, UNKNOWN_LAYOUT, struct or _ITS_ELEMENTS)
    return end


def read_first_fitting_pair(r: State, layout: int, path: int, at: int, end: int) -> int:
    """Read a set or a map with the first key and value layouts that fill its bytes exactly.

    Tags that read are near proof, so they come first. Then two likely guesses beat an unlikely one.
    """
    keys, values = layout >> lay.FIRST & lay.PART, layout >> lay.SECOND & lay.PART
    struct, key_count, value_count = layout >> lay.NUMBER, _length(r, keys), _length(r, values)
    if key_count == 1 and value_count == 1 and not struct:
        return r.read(layout_of(lay.COLLECTION, keys, values, 0), path, at, end)
    for round_ in range(2):
        for worst in range(max(key_count, value_count)):
            for rank in range(2 * worst + 1):
                key, value = (rank, worst) if rank < worst else (worst, rank - worst)
                if key < key_count and value < value_count:
                    key, value = keys + key, values + value
                    has_tags = r.parts[key] == lay.TAGS or r.parts[value] == lay.TAGS
                    candidate = layout_of(lay.COLLECTION, key, value, 0)
                    if has_tags == (round_ == 0) and _fits(r, candidate, path, at, end):
                        return end
    fail(r, UNKNOWN_LAYOUT, struct or _ITS_ELEMENTS)
    return end


def _length(r: State, choice: int) -> int:
    """Count a choice's layouts. The choice 0, for the values that a set lacks, counts as one."""
    count = 1
    while choice and r.parts[choice + count]:
        count += 1
    return count


def _fits(r: State, layout: int, path: int, at: int, end: int) -> bool:
    if attempt(r, layout, path, at, end):
        return True
    if r.problem == TOO_DEEP:
        fail(r, TOO_DEEP, 0)
    return False
