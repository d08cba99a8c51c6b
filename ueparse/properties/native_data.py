"""What some classes save after their tags, given as if it were properties."""

import re
import struct
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Final

from ueparse.package import Export
from ueparse.properties import scalars as s
from ueparse.properties.reader import Reader
from ueparse.properties.scalars import array, record
from ueparse.properties.values import BAD_OBJECT, Members, Samples, Undecodable, digest, reason
from ueparse.versions import Custom

Native = Callable[[Reader, int, int, Members], Any]
"""Given the extent of what follows an export's tags, and those: a value, or None if it has none."""

_size_and_count: Final = struct.Struct("<II").unpack_from
_MATRICES: Final = {
    True: re.compile(rb"\x80\0\0\0"),
    False: re.compile(rb"[\x40\x50]\0\0\0"),  # old files add 16 bytes of light map offsets
}
"""The size of one instance, with large world coordinates and without."""
_HAS_SWITCHES: Final = "bHasStaticPermutationResource"
_parameter: Final = record(Name=s.name)
_OVERRIDE: Final = {"bOverride": s.bool32, "ExpressionGUID": s.guid}
_static_parameters: Final = record(
    StaticSwitchParameters=array(record(ParameterInfo=_parameter, Value=s.bool32, **_OVERRIDE)),
    StaticComponentMaskParameters=array(
        record(ParameterInfo=_parameter, **dict.fromkeys("RGBA", s.bool32), **_OVERRIDE)
    ),
)


def live_actors(r: Reader, level: Export) -> list[int]:
    """A level's actors that this package holds. Raises one of `BAD_OBJECT`."""
    _, at, end = r.properties_and_rest(level, wanted=())
    return [index for _, index in _actors(r, at, end, {})]


def _actors(r: Reader, at: int, end: int, _: Members) -> list[tuple[str, int]]:
    listed, at = s.read_items(r, at + 4 * (not r.has[Custom.PLAIN_ACTOR_LIST]), end, s.reference)
    s.read_string(r, at, end)  # a URL follows, which shows that the list ended there
    return [actor for actor in listed if actor[1] > 0]


def _streaming_levels(r: Reader, at: int, end: int, _: Members) -> Any:
    at = s.read_items(r, at + 4, end, s.reference)[1]  # after its level, a list that is never used
    return s.read_items(r, at, end, s.reference)[0]


def _static_switches(r: Reader, at: int, end: int, tags: Members) -> Any:
    if r.has[Custom.STATIC_PARAMETERS_IN_TAGS] or tags.get(_HAS_SWITCHES) != s.TRUE:
        return None
    return _static_parameters(r, at, end)[0]


def _enumerators(r: Reader, at: int, end: int, _: Members) -> Any:
    value = s.number("q") if r.has[Custom.WIDE_ENUM_VALUES] else s.uint8
    return s.pairs(r, at + 4 * (not r.has[Custom.FIELDS_WITHOUT_NEXT]), end, s.name, value)[0]


def _namespace(r: Reader, at: int, end: int, _: Members) -> Any:
    return s.string(r, at, end)[0]


def _instances_if_any(r: Reader, at: int, end: int, _: Members) -> Samples | None:
    """The instances of a mesh, which with two more such arrays at most are what it ends with.

    What lies before them holds light maps and painted colours, in a layout for each release.
    """
    for match in _MATRICES[r.large_world].finditer(r.data, at, end):
        stop = start = match.start()
        for _array in range(3):
            if stop + 8 <= end:
                size, count = _size_and_count(r.data, stop)
                stop += 8 + size * count if size else end
        if stop == end:
            size, count = _size_and_count(r.data, start)
            return Samples(count, digest(r.data[start + 8 : start + 8 + size * count]))
    return None


def _instances(r: Reader, at: int, end: int, tags: Members) -> Samples | None:
    found = _instances_if_any(r, at, end, tags)
    are_inherited = r.has[Custom.INHERITED_INSTANCES] and r.data.endswith(bytes(4))
    if found is None and not are_inherited:
        raise Undecodable("The instances are not where they should be")
    return found


INSTANCES: Final = "PerInstanceSMData"
_BY_CLASS: Final[dict[str, tuple[str, Native]]] = {
    "level": ("Actors", _actors),
    "world": ("StreamingLevels", _streaming_levels),
    "materialinstanceconstant": ("StaticParameters", _static_switches),
    "landscapematerialinstanceconstant": ("StaticParameters", _static_switches),
    "userdefinedenum": ("Names", _enumerators),
    "stringtable": ("Namespace", _namespace),
}
CONSULTED_TAGS: Final = frozenset(
    (_HAS_SWITCHES, INSTANCES, *(name for name, _ in _BY_CLASS.values()))
)
"""All that `add_native_data` looks for among an export's tags."""


def classes_with(name: str) -> list[str]:
    """Those that have such a property though their name table lacks it. All in lower case."""
    return [class_name for class_name, (own, _) in _BY_CLASS.items() if own.lower() == name]


@lru_cache(maxsize=4096)
def native_of(class_path: str) -> tuple[str, Native] | None:
    module, _, name = class_path.lower().rpartition(".")
    if name in _BY_CLASS:
        return _BY_CLASS[name] if module.startswith("/script/") else None
    if name.endswith("instancedstaticmeshcomponent") and module.startswith("/script/"):
        return INSTANCES, _instances
    # A project's class may derive from an instanced mesh under any name.
    is_projects = not module.startswith("/script/") or "component" in name
    return (INSTANCES, _instances_if_any) if is_projects and module != "/script/engine" else None


def add_native_data(r: Reader, export: Export, class_path: str, tags: Members) -> None:
    """Add to the `tags` of the export that was just read."""
    if native := native_of(class_path):
        name, read = native
        try:
            at, end = r.rest(export)
            value = read(r, at, end, tags) if at < end else None
        except BAD_OBJECT as error:
            value = None if read is _instances_if_any else ("unread", reason(error))
        if value is not None:
            tags.setdefault(name, value)


def read_content(r: Reader, index: int, class_path: str = "") -> Any:
    """An export's members, or an unread leaf. With `class_path`, also what follows its tags."""
    export = r.package.export(index)
    try:
        found = r.properties(export)
    except BAD_OBJECT as error:
        return "unread", reason(error)
    if class_path:
        add_native_data(r, export, class_path, found)
    return found
