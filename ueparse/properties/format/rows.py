"""Records what is read: a row and a path for each value, and the reason when one fails."""

import struct
from collections.abc import Callable
from typing import Final

from ueparse import limits
from ueparse.properties.format import kinds
from ueparse.properties.format.kinds import MAP, MEMBER, UNREAD
from ueparse.properties.format.state import ROWS, STACK, STEPS, State
from ueparse.properties.format.words import TERM, word

CUT_SHORT: Final = word("It is cut short or garbled")
DOES_NOT_FILL: Final = word("It does not fill its {number} bytes exactly")
TOO_DEEP: Final = word(f"It nests deeper than the limit of {limits.PROPERTY_DEPTH}")
"""No other layout is tried after this, so that the reason is kept."""
TOO_MANY_VALUES: Final = word(
    f"It is over the limit of {limits.PROPERTY_VALUES} values,"
    f" or of {limits.PROPERTY_VALUES_PER_BYTE} for each of its bytes"
)
"""No more of the object is read after this."""
PYTHON_RAISED: Final = word("A method has raised")
"""Only compiled code sees this problem. It passes the exception on."""


class Failure(Exception):
    """These bytes are not what their type says. `State.raised` has the problem."""


BAD_DATA: Final = (Failure, IndexError, struct.error)


def fail(r: State, problem: int, detail: int) -> None:
    r.raised, r.problem_detail = problem, detail
    raise Failure


def attempt(r: State, layout: int, path: int, at: int, end: int) -> bool:
    """Read a value that must end at `end`. Otherwise drop its rows, and set `r.problem`."""
    last_row, text_count, depth, top = r.last_row, r.text_count, r.depth, r.top
    try:
        reached = r.read(layout, path, at, end)
    except BAD_DATA:
        reached = -1
    if reached == end:
        return True
    r.last_row, r.text_count, r.depth, r.top = last_row, text_count, depth, top
    r.problem, r.raised = r.raised or CUT_SHORT, 0
    if reached >= 0:
        r.problem, r.problem_detail = DOES_NOT_FILL, end - at
    elif r.problem == TOO_MANY_VALUES or r.problem == PYTHON_RAISED:
        # Not by `fail`: under newer Pythons, Numba ignores what a call raises after an `except`.
        r.raised, r.problem_detail = r.problem, 0
        raise Failure
    return False


def caught(function: Callable[[State, int, int], int], r: State, first: int, second: int) -> int:
    """Calls a function that reads a whole object. Returns -1 if that fails, for whatever reason."""
    top = r.top
    try:
        result = function(r, first, second)
    except BAD_DATA:
        result = -1
    if result < 0:
        r.problem, r.raised, r.top = r.raised or CUT_SHORT, 0, top
    return result


def guarded(function: Callable[[State, int, int], int], r: State, first: int, second: int) -> int:
    """Call `function` as `caught` does, but let an exception from Python end the whole job."""
    result = caught(function, r, first, second)
    if result < 0 and r.problem == PYTHON_RAISED:
        fail(r, PYTHON_RAISED, 0)
    return result


def descend(r: State) -> None:
    """Enters a nested value. The caller lowers `depth` again."""
    r.depth += 1
    if r.depth > limits.PROPERTY_DEPTH:
        fail(r, TOO_DEEP, 0)
    if r.budget < 0:
        fail(r, TOO_MANY_VALUES, 0)


def emit(r: State, path: int, kind: int, value: int) -> int:
    """Adds a row, and returns it. Rows count from 1."""
    row = r.last_row = r.last_row + 1
    if row == len(r.row_kind):
        r.grow(ROWS)
    r.row_path[row] = path
    r.row_kind[row] = kind
    r.row_value[row] = value
    return row


def emit_with_detail(r: State, path: int, kind: int, value: int, detail: int) -> None:
    row = emit(r, path, kind, value)
    r.row_detail[row] = detail


def emit_unread(r: State, path: int) -> None:
    emit(r, path, UNREAD, r.explain())


def close(r: State, container: int) -> None:
    r.row_detail[container] = r.last_row + 1


def after(r: State, row: int) -> int:
    """Return the next row that does not lie inside this one."""
    return r.row_detail[row] if r.row_kind[row] <= MAP else row + 1


def member(r: State, struct: int, name: int) -> int:
    """Return the row of a struct's member, or 0 if there is none. `name` must be a `term`."""
    if struct and r.row_kind[struct] == kinds.STRUCT:
        row = struct + 1
        while row < r.row_detail[struct]:
            label = r.step_label[r.row_path[row]]
            if r.row_kind[row] <= UNREAD and meaning(r, label) & TERM == name:
                return row
            row = after(r, row)
    return 0


def member_value(r: State, struct: int, name: int, kind: int) -> int:
    """Return a member's value, or 0 if the struct has no such member of this kind."""
    row = member(r, struct, name)
    return r.row_value[row] if row and r.row_kind[row] == kind else 0


def meaning(r: State, text: int) -> int:
    """Return the term and the traits of a name. A name with a number has neither."""
    return r.meanings[text] if text < r.word_count else 0


def step(r: State, parent: int, kind: int, label: int) -> int:
    """Return the path one step below `parent`. Equal paths share an id."""
    key = parent << 35 | kind << 32 | label
    path = r.step_bucket[key % len(r.step_bucket)]
    while path:
        if r.step_key[path] == key:
            return path
        path = r.step_next[path]
    path = new_step(r, parent, kind, label)
    _share(r, path, key)
    return path


def field(r: State, parent: int, name: int) -> int:
    return step(r, parent, MEMBER, name)


def new_step(r: State, parent: int, kind: int, label: int) -> int:
    """Return a new path one step below `parent`, without looking for an equal one."""
    if r.last_step + 1 == len(r.step_kind):
        r.grow(STEPS)
        for bucket in range(len(r.step_bucket)):
            r.step_bucket[bucket] = 0
        for known in range(1, r.last_step + 1):
            if r.step_kind[known] != kinds.ENTRY:
                _share(r, known, r.step_key[known])
    path = r.last_step = r.last_step + 1
    r.step_parent[path] = parent
    r.step_kind[path] = kind
    r.step_label[path] = label
    return path


def _share(r: State, path: int, key: int) -> None:
    bucket = key % len(r.step_bucket)
    r.step_key[path] = key
    r.step_next[path] = r.step_bucket[bucket]
    r.step_bucket[bucket] = path


def push(r: State, number: int) -> None:
    if r.top == len(r.stack):
        r.grow(STACK)
    r.stack[r.top] = number
    r.top += 1
