"""Names, strings, references and counts. Each `*_at` returns a value, and adds no row."""

from typing import Final

from ueparse.properties.format import kinds
from ueparse.properties.format.layouts import gate
from ueparse.properties.format.primitives import int32, two_uint32, uint32
from ueparse.properties.format.rows import CUT_SHORT, TOO_MANY_VALUES, emit, emit_with_detail, fail
from ueparse.properties.format.state import State
from ueparse.properties.format.words import EMPTY, NONE, TERM, word
from ueparse.versions import UE4, UE5, Custom

DOT, COLON, _UNDERSCORE = word("."), word(":"), word("_")
NO_SUCH_OBJECT: Final = word("Object {number} is not in the tables")
DOES_NOT_FIT: Final = word("{number} elements do not fit in what holds them")
_LONG_STRING: Final = word("A string is longer than what holds it")
_NO_BOOLEAN: Final = word("A boolean is neither 0 nor 1")
_PATH_HAS_NAME: Final = gate(UE4.ADDED_SOFT_OBJECT_PATH)
_PATH_HAS_TWO_NAMES: Final = gate(UE5.FSOFTOBJECTPATH_REMOVE_ASSET_PATH_FNAMES)
_UTF8_SUB_PATH: Final = gate(Custom.SOFT_PATH_UTF8_SUB_PATH)


def numbered(r: State, name: int, number: int) -> int:
    return r.join(name, _UNDERSCORE, r.decimal(number - 1)) if number > 0 else name


def name_at(r: State, at: int) -> int:
    index, number = two_uint32(r.data, at)
    name = r.names[index]
    return numbered(r, name, number) if number else name


def is_none(r: State, name: int) -> bool:
    return name < r.word_count and r.meanings[name] & TERM == NONE


def skip_string(r: State, at: int, end: int) -> int:
    """An FString is a length, negative for UTF-16, then that many units with the terminator."""
    length = int32(r.data, at)[0]
    stop = at + 4 + (length if length >= 0 else -2 * length)
    if length and stop > end:
        fail(r, _LONG_STRING, 0)
    return stop


def string_at(r: State, at: int, end: int) -> tuple[int, int]:
    """Read an FString. Return its text, always under a new id, and where it ends."""
    stop = skip_string(r, at, end)
    return r.string(at + 4, stop, int32(r.data, at)[0]), stop


def flag_at(r: State, at: int) -> int:
    stored = uint32(r.data, at)[0]
    if stored > 1:
        fail(r, _NO_BOOLEAN, 0)
    return stored


def object_at(r: State, at: int) -> int:
    index = int32(r.data, at)[0]
    if not -r.import_count <= index <= r.export_count:
        fail(r, NO_SUCH_OBJECT, index)
    return index


def count_at(r: State, at: int, end: int) -> int:
    """Read the number of elements that follow, and check it before any of them is read."""
    count = uint32(r.data, at)[0]
    if count > end - at - 4:
        fail(r, DOES_NOT_FIT, count)
    r.budget -= count
    if r.budget < 0:
        fail(r, TOO_MANY_VALUES, 0)
    return count


def soft_path_at(r: State, at: int, end: int) -> tuple[int, int]:
    """Read a soft object path that is stored in full. Return it, and where it ends."""
    if not r.gates & _PATH_HAS_NAME:
        path, at = string_at(r, at, end)
        return NONE if r.is_empty(path) else path, at
    path = name_at(r, at)
    at += 8
    if r.gates & _PATH_HAS_TWO_NAMES:
        asset = name_at(r, at)
        path, at = path if is_none(r, asset) else r.join(path, DOT, asset), at + 8
    length = int32(r.data, at)[0]
    if not length:
        return path, at + 4
    if 0 < length <= end - at - 4 and r.gates & _UTF8_SUB_PATH:
        inner, at = r.utf8_string(at + 4, at + 4 + length), at + 4 + length
    else:
        inner, at = string_at(r, at, end)
    return path if r.is_empty(inner) else r.join(path, COLON, inner), at


def read_soft_object(r: State, path: int, at: int, end: int) -> int:
    """Where the package has a list of soft paths, a value is an index into that."""
    text = EMPTY
    if not r.soft_path_count:
        text, at = soft_path_at(r, at, end)
    elif uint32(r.data, at)[0] < r.soft_paths_read:
        text, at = r.soft_paths[uint32(r.data, at)[0]], at + 4
    else:
        fail(r, CUT_SHORT, 0)
    emit(r, path, kinds.REFERENCE, text)
    return at


def read_bytes(r: State, path: int, at: int, stop: int, end: int) -> int:
    if not at <= stop <= end:
        fail(r, CUT_SHORT, 0)
    emit_with_detail(r, path, kinds.BYTES, r.digest(at, stop), at)
    return stop
