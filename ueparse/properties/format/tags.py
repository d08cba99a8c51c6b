"""A property list is a run of tags, each followed by its value. Tags changed form in 5.4."""

from typing import Final

from ueparse import limits
from ueparse.properties.format import kinds, structs
from ueparse.properties.format import layouts as lay
from ueparse.properties.format.kinds import MEMBER, ROOT
from ueparse.properties.format.layouts import gate, layout_of
from ueparse.properties.format.loading import load_up_to
from ueparse.properties.format.primitives import (
    old_tag_head,
    size_and_flags,
    two_uint32,
    type_node,
    uint32,
)
from ueparse.properties.format.rows import (
    attempt,
    descend,
    emit_unread,
    emit_with_detail,
    fail,
    meaning,
    step,
)
from ueparse.properties.format.samples import is_compiled
from ueparse.properties.format.scalars import is_none, name_at, numbered
from ueparse.properties.format.state import State
from ueparse.properties.format.words import (
    EMPTY,
    NONE,
    PROPERTY_TYPE,
    SCRIPT_PACKAGE,
    TERM,
    term,
    word,
)
from ueparse.versions import UE4, UE5

Tag = tuple[int, int, int, int, int]
"""The value's layout, size, place in a fixed-size array and offset, and the GUID's offset or 0."""

# EPropertyTagFlags
HAS_ARRAY_INDEX, HAS_GUID, HAS_EXTENSIONS, NATIVE, IS_TRUE, SKIPPED = (1 << n for n in range(6))
OVERRIDABLE: Final = 0x02

_BOOL, _BYTE, _ENUM, _STRUCT, _ARRAY, _SET, _MAP, _OPTIONAL = (
    term(f"{name}Property")
    for name in ("Bool", "Byte", "Enum", "Struct", "Array", "Set", "Map", "Optional")
)
HAS_TAG_EXTENSIONS: Final = gate(UE5.PROPERTY_TAG_EXTENSION_AND_OVERRIDABLE_SERIALIZATION)
_HAS_COMPLETE_TYPES: Final = gate(UE5.PROPERTY_TAG_COMPLETE_TYPE_NAME)
_HAS_STRUCT_GUID: Final = gate(UE4.STRUCT_GUID_IN_PROPERTY_TAG)
_HAS_PROPERTY_GUID: Final = gate(UE4.PROPERTY_GUID_IN_PROPERTY_TAG)
_ARRAYS_NAME_TYPES: Final = gate(UE4.ARRAY_PROPERTY_INNER_TAGS)
_MAPS_NAME_TYPES: Final = gate(UE4.PROPERTY_TAG_SET_MAP_SUPPORT)
_HAS_INNER_TAG: Final = gate(UE4.INNER_ARRAY_TAG_INFO)
LARGE_WORLD: Final = gate(UE5.LARGE_WORLD_COORDINATES)

_SIZES: Final = (-1, 0, 0, 4, 4, 8)
"""The size of a value, for each layout up to `DOUBLE`."""
_OPEN, _CLOSE = word("["), word("]")
_RUNS_PAST: Final = word("The properties run past the end of what holds them")
_NO_TAGS: Final = word("It is not a list of tagged properties")
_LONG_TYPE: Final = word(f"A type has more than {limits.PROPERTY_TYPE_NODES} parts")
_UNKNOWN_EXTENSION: Final = word("Tag extension {number:#x} is not known")
_UNKNOWN_TYPE: Final = word("This kind of {text} is not known")
_NOT_SAVED: Final = lay.unreadable(word("The editor did not save this value"), 0)


def read_tags(r: State, path: int, at: int, end: int, wanted: int) -> int:
    """Read tags up to the name `None`. With `wanted`, skip names that have none of its traits."""
    descend(r)
    while True:
        if at + 8 > end:
            fail(r, _RUNS_PAST, 0)
        index, number = two_uint32(r.data, at)
        name = r.names[index]
        traits = r.meanings[name]
        if number:
            name = numbered(r, name, number)
        elif traits & TERM == NONE:
            r.depth -= 1
            return at + 8
        r.budget -= 1
        if r.gates & _HAS_COMPLETE_TYPES:
            layout, size, position, at, guid_at = _complete_tag(r, name, at + 8)
        else:
            layout, size, position, at, guid_at = _old_tag(r, name, at + 8)
        stop = at + size
        if stop > end:
            fail(r, _RUNS_PAST, 0)
        if stop > r.loaded:
            load_up_to(r, stop)
        if not wanted or traits & wanted:
            if guid_at and r.with_notes and path == ROOT and not r.unfinished:
                emit_with_detail(r, path, kinds.PROPERTY_GUID, r.guid(guid_at), name)
            if r.compiled and is_compiled(r, traits, size):
                layout = lay.BYTES
            if position:
                name = r.join(r.join(name, _OPEN, r.decimal(position)), _CLOSE, EMPTY)
            own = step(r, path, MEMBER, name)
            if layout <= lay.DOUBLE and size == _SIZES[layout]:  # most tags, and these cannot fail
                r.read(layout, own, at, stop)
            elif not attempt(r, layout, own, at, stop):
                emit_unread(r, own)
        at = stop


def _complete_tag(r: State, name: int, at: int) -> Tag:
    """Since 5.4 a tag has its whole type, as a tree of names, then a size and flags."""
    index, parameters = type_node(r.data, at)
    layout = r.parts[r.property_choices[r.meanings[r.names[index]] & TERM]]
    if layout and not parameters:
        at += 12
    else:
        type_at, at = at, _after_type(r, at)
        layout = _layout_of_type(r, name, type_at)
    size, flags = size_and_flags(r.data, at)
    at += 5
    position = guid_at = 0
    if layout == lay.BOOL8 and not size:
        layout = lay.TRUE if flags & IS_TRUE else lay.FALSE
    if flags & HAS_ARRAY_INDEX:
        position, at = uint32(r.data, at)[0], at + 4
    if flags & HAS_GUID:
        guid_at, at = at, at + 16
    if flags & HAS_EXTENSIONS:
        at = _skip_extensions(r, at)
    return _NOT_SAVED if flags & SKIPPED else layout, size, position, at, guid_at


def _after_type(r: State, at: int) -> int:
    pending = 1
    for _ in range(limits.PROPERTY_TYPE_NODES):
        pending += type_node(r.data, at)[1] - 1
        at += 12
        if not pending:
            return at
    fail(r, _LONG_TYPE, 0)
    return at


def _layout_of_type(r: State, name: int, at: int) -> int:
    index, parameters = type_node(r.data, at)
    type_, optional = r.names[index], 0
    if r.meanings[type_] & TERM == _OPTIONAL and parameters == 1:
        at, optional = at + 12, lay.OPTIONAL
        index, parameters = type_node(r.data, at)
        type_ = r.names[index]
    kind = r.meanings[type_] & TERM
    if parameters != (2 if kind == _MAP else 1 if kind == _ARRAY or kind == _SET else -1):
        choice, struct = _choice_of_type(r, name, at)
        return _single_value(r, type_, choice, struct) | optional
    first, struct = _choice_of_type(r, name, at + 12)
    second = 0
    if kind == _MAP:
        second, value_struct = _choice_of_type(r, name, _after_type(r, at + 12))
        struct = value_struct or struct
    return (
        _container(r, type_, r.names[type_node(r.data, at + 12)[0]], first, second, struct)
        | optional
    )


def _choice_of_type(r: State, name: int, at: int) -> tuple[int, int]:
    """Return the layouts that a value of this type may have, and its struct if it names one."""
    index, parameters = type_node(r.data, at)
    type_ = r.names[index]
    kind = r.meanings[type_] & TERM
    if not parameters or not (kind == _STRUCT or kind == _BYTE or kind == _ENUM):
        return _choice_without_details(r, type_), 0
    declared = name_at(r, at + 12)
    note_type(r, name, declared)
    if kind != _STRUCT:
        return structs.ENUM_BYTE, 0
    has_package = type_node(r.data, at + 12)[1]
    if has_package and not r.meanings[r.names[uint32(r.data, at + 24)[0]]] & SCRIPT_PACKAGE:
        return structs.ONLY_TAGS, declared  # a Blueprint's, whatever engine struct shares its name
    return choice_of_struct(r, declared), declared


def _old_tag(r: State, name: int, at: int) -> Tag:
    index, size, position = old_tag_head(r.data, at)
    type_ = r.names[index]
    kind = r.meanings[type_] & TERM
    layout = r.parts[r.property_choices[kind]]
    at += 16
    if kind == _BOOL:
        layout, at = lay.TRUE if r.data[at] else lay.FALSE, at + 1
    elif kind == _STRUCT:
        struct = name_at(r, at)
        note_type(r, name, struct)
        layout = _single_value(r, type_, choice_of_struct(r, struct), struct)
        at += 24 if r.gates & _HAS_STRUCT_GUID else 8
    elif kind == _BYTE or kind == _ENUM:
        note_type(r, name, name_at(r, at))
        layout, at = layout or lay.BYTE_OR_ENUM, at + 8
    elif not layout:
        layout, at = _old_container(r, type_, at)
    guid_at = 0
    if r.gates & _HAS_PROPERTY_GUID:
        guid_at, at = (at + 1, at + 17) if r.data[at] else (0, at + 1)
    if r.gates & HAS_TAG_EXTENSIONS:
        at = _skip_extensions(r, at)
    return layout, size, position, at, guid_at


def _old_container(r: State, type_: int, at: int) -> tuple[int, int]:
    """An old tag names the types that its container holds, but not their structs."""
    kind = r.meanings[type_] & TERM
    if kind == _OPTIONAL:
        held = r.names[uint32(r.data, at)[0]]
        return _single_value(r, held, _choice_without_details(r, held), 0) | lay.OPTIONAL, at + 8
    if kind != _ARRAY and kind != _SET and kind != _MAP:
        return _single_value(r, type_, 0, 0), at
    if not r.gates & (_ARRAYS_NAME_TYPES if kind == _ARRAY else _MAPS_NAME_TYPES):
        return lay.WITHOUT_TYPES, at
    held, second = r.names[uint32(r.data, at)[0]], 0
    if kind == _ARRAY and r.meanings[held] & TERM == _STRUCT and r.gates & _HAS_INNER_TAG:
        return lay.ARRAY_WITH_TAG, at + 8
    if kind == _MAP:
        at += 8
        second = _choice_without_details(r, r.names[uint32(r.data, at)[0]])
    return _container(r, type_, held, _choice_without_details(r, held), second, 0), at + 8


def array_with_tag(r: State, path: int, at: int) -> int:
    """Return the layout of an array whose count is followed by an old tag naming its struct."""
    start = _old_tag(r, r.step_label[path], at + 12)[3]
    struct = name_at(r, at + 28)
    choice = choice_of_struct(r, struct)
    if choice == structs.OPAQUE:
        return lay.BYTES
    return layout_of(lay.ARRAY_OF, choice, start - at - 4, struct)


def _choice_without_details(r: State, type_: int) -> int:
    kind = r.meanings[type_] & TERM
    if kind == _STRUCT:
        return structs.LARGE_WORLD_GUESSES if r.gates & LARGE_WORLD else structs.GUESSES
    return structs.ANY_BYTE if kind == _BYTE else r.property_choices[kind]


def choice_of_struct(r: State, struct: int) -> int:
    return r.struct_choices[meaning(r, struct) & TERM]


def _single_value(r: State, type_: int, choice: int, struct: int) -> int:
    traits = r.meanings[type_]
    if not traits & PROPERTY_TYPE:
        fail(r, _NO_TAGS, 0)
    if traits & TERM == _BYTE:
        return lay.BYTE_OR_ENUM
    if traits & TERM == _STRUCT:
        return layout_of(lay.STRUCT_OF, choice, 0, struct)
    return r.parts[choice] or layout_of(lay.UNREADABLE, _UNKNOWN_TYPE, 0, type_)


def _container(r: State, type_: int, held: int, first: int, second: int, struct: int) -> int:
    """`first` and `second` are the choices of its elements or keys, and of a map's values."""
    kind = r.meanings[type_] & TERM
    if not first or (kind == _MAP and not second):
        return layout_of(lay.UNREADABLE, _UNKNOWN_TYPE, 0, type_)
    if first == structs.OPAQUE or second == structs.OPAQUE:
        return lay.BYTES
    if kind == _ARRAY and r.meanings[held] & TERM == _BYTE:
        return lay.BYTES_OR_ENUMS
    return layout_of(lay.ARRAY_OF if kind == _ARRAY else lay.COLLECTION_OF, first, second, struct)


def _skip_extensions(r: State, at: int) -> int:
    if r.data[at] & ~OVERRIDABLE & 0xFF:
        fail(r, _UNKNOWN_EXTENSION, r.data[at])
    return at + (6 if r.data[at] else 1)


def note_type(r: State, name: int, declared: int) -> None:
    """Record which struct or enum a property is or holds."""
    if r.with_notes and not is_none(r, declared):
        emit_with_detail(r, ROOT, kinds.DECLARED_TYPE, declared, name)
