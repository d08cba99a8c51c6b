"""What some classes save after their tags, given as if it were a property."""

from typing import Final

from ueparse.properties.format import kinds
from ueparse.properties.format import layouts as lay
from ueparse.properties.format.exports import load_rest
from ueparse.properties.format.header import class_traits, export_field
from ueparse.properties.format.kinds import ROOT
from ueparse.properties.format.layouts import BOOL32, NAME, array, gate, gated, record, skip
from ueparse.properties.format.primitives import two_uint32, uint32
from ueparse.properties.format.rows import (
    close,
    emit,
    emit_unread,
    fail,
    field,
    guarded,
    member,
    member_value,
    step,
)
from ueparse.properties.format.samples import emit_samples
from ueparse.properties.format.scalars import count_at, object_at, skip_string
from ueparse.properties.format.state import State
from ueparse.properties.format.tags import LARGE_WORLD
from ueparse.properties.format.words import (
    COMPONENT,
    ENGINE_PACKAGE,
    INSTANCED_MESH,
    SCRIPT_PACKAGE,
    TERM,
    term,
    word,
)
from ueparse.versions import Custom

LEVEL, _WORLD, STRING_TABLE = term("Level"), term("World"), term("StringTable")
_ENUM, _INSTANCE = term("UserDefinedEnum"), term("MaterialInstanceConstant")
_LANDSCAPE_INSTANCE: Final = term("LandscapeMaterialInstanceConstant")
_ACTORS, _LEVELS, _NAMESPACE = term("Actors"), term("StreamingLevels"), term("Namespace")
_NAMES, _SWITCHES, INSTANCES = term("Names"), term("StaticParameters"), term("PerInstanceSMData")
_HAS_SWITCHES: Final = term("bHasStaticPermutationResource")
PROPERTIES: Final = {
    LEVEL: _ACTORS,
    _WORLD: _LEVELS,
    STRING_TABLE: _NAMESPACE,
    _ENUM: _NAMES,
    _INSTANCE: _SWITCHES,
    _LANDSCAPE_INSTANCE: _SWITCHES,
}
"""The property that `_property_of` gives each class. A package's name table lacks these names."""

_STREAMING_LEVELS: Final = lay.fields(  # after its level, a list that is never used
    skip(4), lay.discard(array(lay.OBJECT)), array(lay.OBJECT)
)
_ENUMERATORS: Final = lay.fields(
    gated(Custom.FIELDS_WITHOUT_NEXT, since=skip(0), before=skip(4)),
    lay.pairs(NAME, gated(Custom.WIDE_ENUM_VALUES, since=lay.INT64, before=lay.UINT8)),
)
_name, _override = record(Name=NAME), {"bOverride": BOOL32, "ExpressionGUID": lay.GUID}
_STATIC_PARAMETERS: Final = record(
    StaticSwitchParameters=array(record(ParameterInfo=_name, Value=BOOL32, **_override)),
    StaticComponentMaskParameters=array(
        record(ParameterInfo=_name, **dict.fromkeys("RGBA", BOOL32), **_override)
    ),
)
_PLAIN_ACTOR_LIST: Final = gate(Custom.PLAIN_ACTOR_LIST)
_SWITCHES_IN_TAGS: Final = gate(Custom.STATIC_PARAMETERS_IN_TAGS)
_MAY_INHERIT_INSTANCES: Final = gate(Custom.INHERITED_INSTANCES)
_NO_INSTANCES: Final = word("The instances are not where they should be")


def add_native_data(r: State, tags: int) -> None:
    """Add the class's own data as a member of `tags`, the struct that was just read."""
    traits = class_traits(r, export_field(r, r.export, 0))
    name = _property_of(traits)
    if name == _SWITCHES and (
        r.gates & _SWITCHES_IN_TAGS or not member_value(r, tags, _HAS_SWITCHES, kinds.BOOLEAN)
    ):
        return
    if name and not member(r, tags, name):
        last_row = r.last_row
        is_certain = name != INSTANCES or bool(traits & INSTANCED_MESH and traits & SCRIPT_PACKAGE)
        if guarded(_read_native_data, r, name, int(is_certain)) < 0:
            r.last_row = last_row
            if is_certain:
                emit_unread(r, field(r, ROOT, name))
        close(r, tags)


def _property_of(traits: int) -> int:
    if not traits & SCRIPT_PACKAGE:
        return INSTANCES  # a project's class may derive from an instanced mesh under any name
    name = traits & TERM
    if name == LEVEL or name == _WORLD:
        return _ACTORS if name == LEVEL else _LEVELS
    if name == STRING_TABLE or name == _ENUM:
        return _NAMESPACE if name == STRING_TABLE else _NAMES
    if name == _INSTANCE or name == _LANDSCAPE_INSTANCE:
        return _SWITCHES
    may_be_mesh = traits & INSTANCED_MESH or (traits & COMPONENT and not traits & ENGINE_PACKAGE)
    return INSTANCES if may_be_mesh else 0


def _read_native_data(r: State, name: int, is_certain: int) -> int:
    at = load_rest(r)
    path, end = field(r, ROOT, name), len(r.data)
    if at >= end:
        return 0
    if name == _ACTORS:
        read_actors(r, path, at, end)
    elif name != INSTANCES:
        layout = _STREAMING_LEVELS if name == _LEVELS else lay.STRING
        layout = (
            _ENUMERATORS if name == _NAMES else _STATIC_PARAMETERS if name == _SWITCHES else layout
        )
        r.read(layout, path, at, end)
    elif not _read_instances(r, path, at, end) and is_certain:
        if not r.gates & _MAY_INHERIT_INSTANCES or uint32(r.data, end - 4)[0]:
            fail(r, _NO_INSTANCES, 0)
    return 0


def read_actors(r: State, path: int, at: int, end: int) -> None:
    """Read a level's list of live actors, keeping those that this package holds."""
    at += 0 if r.gates & _PLAIN_ACTOR_LIST else 4
    row, stop = emit(r, path, kinds.ARRAY, 0), at + 4 + 4 * count_at(r, at, end)
    for entry in range(at + 4, stop, 4):
        actor = object_at(r, entry)
        if actor > 0:
            emit(r, step(r, path, kinds.ELEMENT, r.row_value[row]), kinds.OBJECT, actor)
            r.row_value[row] += 1
    close(r, row)
    skip_string(r, stop, end)  # a URL follows, which shows that the list ended there


def _read_instances(r: State, path: int, at: int, end: int) -> bool:
    """Read an instanced mesh's instances, which are among the last three arrays of its export.

    What lies before them holds light maps and painted colours, in a layout for each release.
    So they are found by the size of one: a matrix, to which old files add light map offsets.
    """
    size = 128 if r.gates & LARGE_WORLD else 64
    start = _array_that_ends(r, size, at, end)
    if size == 64:
        start = min(start, _array_that_ends(r, 80, at, end))
    if start < end:
        size, count = two_uint32(r.data, start)
        emit_samples(r, path, count, start + 8, start + 8 + size * count)
    return start < end


def _array_that_ends(r: State, element_size: int, at: int, end: int) -> int:
    at = r.find(element_size, 4, at, end)
    while at < end:
        stop = at
        for _ in range(3):
            if stop + 8 <= end:
                size, count = two_uint32(r.data, stop)
                stop += 8 + size * count if size and count <= end // size else end
        if stop == end:
            break
        at = r.find(element_size, 4, at + 4, end)
    return at
