"""The rows of tables, and a struct's defaults: parts of an export that have a name of their own."""

from typing import Final

from ueparse.properties.format import kinds
from ueparse.properties.format import layouts as lay
from ueparse.properties.format.exports import load_rest, look_up
from ueparse.properties.format.kinds import ROOT
from ueparse.properties.format.layouts import gate
from ueparse.properties.format.main_objects import (
    DEFAULT_PREFIX,
    DEFAULTS,
    ROW,
    add_part,
    name_in,
    typed_member,
)
from ueparse.properties.format.native_data import STRING_TABLE
from ueparse.properties.format.rows import (
    attempt,
    close,
    emit,
    emit_with_detail,
    fail,
    field,
    guarded,
    member,
)
from ueparse.properties.format.scalars import count_at, name_at, skip_string, string_at
from ueparse.properties.format.state import State
from ueparse.properties.format.text import HAS_NOTES
from ueparse.properties.format.words import EMPTY, NO_NAME, STRUCTURAL, TERM, term, word
from ueparse.versions import Custom

DATA_TABLE, _ROW_STRUCT = term("DataTable"), term("RowStruct")
CURVE_TABLE, COMPOSITE_CURVES = term("CurveTable"), term("CompositeCurveTable")
STRUCT, _EDITOR_DATA = term("UserDefinedStruct"), term("EditorData")
OTHER_THAN_DATA_TABLES: Final = (CURVE_TABLE, COMPOSITE_CURVES, STRING_TABLE, STRUCT)
_DESCRIPTIONS, _MEMBER_NAME = term("VariablesDescriptions"), term("VarName")
_ROWS, _SOURCE, _METADATA = word("Rows"), word("SourceString"), word("MetaData")
_NOTES: Final = lay.pairs(lay.NAME, lay.STRING)
_HAS_CURVE_MODE: Final = gate(Custom.CURVE_TABLE_MODE)
_HAS_STRUCT_DEFAULTS: Final = gate(Custom.STRUCT_DEFAULTS)
_DATA_FOLLOWS: Final = word("Data follows the last row")
_REST_IS_LOST: Final = word(", and no further row can be read")
_NO_DEFAULTS: Final = word("The defaults are not where they should be")


def read_parts(r: State, asset: int) -> None:
    """Read a table's rows or a struct's defaults. Long arrays stay whole: people wrote them."""
    with_samples, r.with_samples = r.with_samples, 1
    class_ = r.object_class[asset] & TERM
    if class_ == STRUCT:
        last_row = r.last_row
        if r.gates & _HAS_STRUCT_DEFAULTS and guarded(_read_defaults, r, asset, 0) < 0:
            r.last_row = last_row
            _begin(r, DEFAULTS, asset, r.join(DEFAULT_PREFIX, r.object_name[asset], EMPTY))
            emit(r, ROOT, kinds.UNREAD, r.explain())
    elif _is_table(r, asset, class_):
        r.whole_rows, r.unfinished = r.last_row, 0
        if guarded(_read_rows, r, asset, class_) < 0:  # rows have no size, so the later are lost
            r.last_row = r.whole_rows
            emit(r, ROOT, kinds.BEGIN, r.unfinished or add_part(r, ROW, asset, _ROWS))
            emit(r, ROOT, kinds.UNREAD, r.join(r.explain(), _REST_IS_LOST, EMPTY))
    r.with_samples, r.unfinished = with_samples, 0


def _is_table(r: State, asset: int, class_: int) -> bool:
    """A subclass of DataTable is known by its RowStruct."""
    if class_ in (DATA_TABLE, CURVE_TABLE, COMPOSITE_CURVES, STRING_TABLE):
        return True
    if _index_of_name(r, _ROW_STRUCT, TERM) < 0:
        return False
    last_row = r.last_row
    is_table = member(r, max(guarded(look_up, r, asset, STRUCTURAL), 0), _ROW_STRUCT) > 0
    r.last_row = last_row
    return is_table


def _index_of_name(r: State, name: int, is_term: int) -> int:
    for index in range(r.name_count):
        stored = r.names[index]
        if (r.meanings[stored] & TERM if is_term else stored) == name:
            return index
    return -1


def _begin(r: State, role: int, asset: int, label: int) -> None:
    r.unfinished = add_part(r, role, asset, label)
    emit(r, ROOT, kinds.BEGIN, r.unfinished)


def _finish(r: State) -> None:
    r.whole_rows, r.unfinished = r.last_row, 0


def _read_rows(r: State, table: int, class_: int) -> int:
    r.last_row = look_up(r, table, NO_NAME) - 1
    at = load_rest(r)
    end = len(r.data)
    if at == end and class_ != DATA_TABLE:
        return 0
    if class_ == STRING_TABLE:
        at = _read_strings(r, table, at, end)
    else:
        count, at = count_at(r, at, end), at + 4
        at += int(class_ in (CURVE_TABLE, COMPOSITE_CURVES) and r.gates & _HAS_CURVE_MODE != 0)
        for _ in range(count):
            _begin(r, ROW, table, name_at(r, at))
            at = r.read(lay.TAGS, ROOT, at + 8, end)
            _finish(r)
    if at != end and class_ in (DATA_TABLE, CURVE_TABLE, STRING_TABLE):
        fail(r, _DATA_FOLLOWS, 0)
    return 0


def _read_strings(r: State, table: int, at: int, end: int) -> int:
    """A string table is a namespace, each key with its text, then some keys with metadata."""
    namespace, at = string_at(r, at, end)
    count, at, first = count_at(r, at, end), at + 4, r.last_object + 1
    for _ in range(count):
        r.join(namespace, EMPTY, EMPTY)  # a text's namespace and key come just before it
        key, at = string_at(r, at, end)
        source, at = string_at(r, at, end)
        at = skip_string(r, at, end) if r.gates & HAS_NOTES else at
        _begin(r, ROW, table, key)
        row = emit(r, ROOT, kinds.STRUCT, 0)
        emit_with_detail(r, field(r, ROOT, _SOURCE), kinds.TEXT, source, kinds.TABLE_ENTRY)
        close(r, row)
        _finish(r)
    count, at = count_at(r, at, end), at + 4
    for part in range(first, r.last_object + 1 if count else 0):
        r.remember(r.object_label[part], 0, part)
    for _ in range(count):
        key, at = string_at(r, at, end)
        part = r.recall(key, 0)
        emit(r, ROOT, kinds.BEGIN, part)
        at = r.read(_NOTES, field(r, ROOT, _METADATA), at, end)
        r.last_row = r.last_row if part >= first else r.whole_rows
        _finish(r)
    return at


def _read_defaults(r: State, struct: int, _: int) -> int:
    """A struct's defaults end its export. They are found by the name of the first member."""
    last_row, first_member = r.last_row, 0
    data = typed_member(r, look_up(r, struct, STRUCTURAL), _EDITOR_DATA, kinds.OBJECT)
    if data and r.row_value[data]:
        described = look_up(r, r.row_value[data], STRUCTURAL)
        first_member = typed_member(r, described, _DESCRIPTIONS, kinds.ARRAY)
    if not first_member or not r.row_value[first_member]:
        r.last_row = last_row
        return 0
    first_name = _index_of_name(r, name_in(r, first_member + 1, _MEMBER_NAME), 0)
    look_up(r, struct, NO_NAME)
    at, r.last_row, r.unfinished = load_rest(r), last_row, -1
    begin, end = emit(r, ROOT, kinds.BEGIN, 0), len(r.data)
    while first_name >= 0 and at < end:
        at = r.find(first_name, 8, at + 1, end)
        if at < end and attempt(r, lay.TAGS, ROOT, at, end):
            label = r.join(DEFAULT_PREFIX, r.object_name[struct], EMPTY)
            r.row_value[begin] = add_part(r, DEFAULTS, struct, label)
            return 0
    fail(r, _NO_DEFAULTS, 0)
    return 0
