"""From a property's type to the function that decodes its value."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import TYPE_CHECKING, Any, Final, NamedTuple

from ueparse.properties import scalars as s
from ueparse.properties import structs
from ueparse.properties.samples import whole_array
from ueparse.properties.text import text
from ueparse.properties.values import Collection, Decode, Undecodable

if TYPE_CHECKING:
    from ueparse.properties.reader import Reader

_delegate: Final = s.record(Object=s.reference, FunctionName=s.name)
_SCALARS: Final[dict[str, Decode]] = {
    "bool": s.number("?", "boolean"),
    "int8": s.number("b"),
    "int16": s.number("h"),
    "int": s.integer,
    "int64": s.number("q"),
    "uint16": s.number("H"),
    "uint32": s.number("I"),
    "uint64": s.number("Q"),
    "float": s.single,
    "double": s.double,
    "enum": s.enum,
    "name": s.name,
    "str": s.string,
    "utf8str": s.utf8_string,
    "ansistr": s.utf8_string,
    "text": text,
    **dict.fromkeys(("object", "class", "objectptr", "interface", "weakobject"), s.reference),
    **dict.fromkeys(("softobject", "softclass", "assetobject", "assetclass"), s.soft_reference),
    "lazyobject": s.guid,
    "delegate": _delegate,
    **{f"multicast{kind}delegate": s.array(_delegate) for kind in ("", "inline", "sparse")},
    "fieldpath": s.field_path,
}


class _Type(NamedTuple):
    name: str
    parameters: list[_Type]

    @property
    def kind(self) -> str:
        return self.name.lower().removesuffix("property")

    @property
    def struct(self) -> str:
        """The struct that it is or holds, if the tag names one."""
        if self.kind == "struct":
            return self.parameters[0].name if self.parameters else ""
        return next((name for inner in self.parameters[::-1] if (name := inner.struct)), "")


def _tree(nodes: Iterator[Any]) -> _Type:
    name, count = next(nodes), next(nodes)
    return _Type(name, [_tree(nodes) for _ in range(count)])


def undecodable(problem: str) -> Decode:
    def decode(r: Reader, at: int, end: int) -> tuple[Any, int]:
        raise Undecodable(problem)

    return decode


@lru_cache(maxsize=4096)
def decoder(large_world: bool, *nodes: str | int) -> Decode:
    """For a whole value. `nodes` is its type, depth first: each name, then its parameter count."""
    type_ = _tree(iter(nodes))
    if not type_.name.lower().endswith("property"):
        raise Undecodable("It is not a list of tagged properties")
    if type_.kind == "byte":
        return byte_or_enum
    if type_.kind == "array" and [inner.kind for inner in type_.parameters] == ["byte"]:
        return bytes_or_enums
    if type_.kind == "array" and len(type_.parameters) == 1:
        candidates = list(map(whole_array, _element_layouts(type_.parameters[0], large_world)))
    else:
        candidates = _layouts(type_, large_world)
    if not candidates:
        return undecodable(f"This kind of {type_.name} is not known")
    if len(candidates) == 1 and not type_.struct:
        return candidates[0]
    return structs.sized(type_.struct, candidates)


def _layouts(type_: _Type, large_world: bool) -> list[Decode]:
    """Every way in which a value of this type may be stored, the likeliest first."""
    if type_.kind == "optional" and len(type_.parameters) == 1:
        (held,) = type_.parameters
        # An unset number is not 0. An unset struct is empty, so that it inherits no members.
        unset = ("name", "None") if held.kind in _SCALARS or held.kind == "byte" else []
        return [_optional(layout, unset) for layout in _layouts(held, large_world)]
    inner = [_element_layouts(parameter, large_world) for parameter in type_.parameters]
    match type_.kind, len(inner):
        case "array", 1:
            return [s.array(item) for item in inner[0]]
        case ("set", 1) | ("map", 2):
            ranked = sorted(product(*map(enumerate, inner)), key=_doubt)
            return [_collection(*(layout for _, layout in parts)) for parts in ranked]
    return _element_layouts(type_, large_world)


def _doubt(guesses: tuple[tuple[int, Decode], ...]) -> tuple[bool, int]:
    """Tags that read are near proof. Otherwise, two likely guesses beat an unlikely one."""
    return all(layout is not s.tag_list for _, layout in guesses), max(rank for rank, _ in guesses)


def _element_layouts(type_: _Type, large_world: bool) -> list[Decode]:
    if type_.kind == "byte":
        return [s.enum] if type_.parameters else [s.enum, s.uint8]
    if type_.kind != "struct":
        return [_SCALARS[type_.kind]] if type_.kind in _SCALARS else []
    if not type_.parameters:
        return structs.guesses(large_world)
    struct = type_.parameters[0]
    if any(not package.name.startswith("/Script/") for package in struct.parameters):
        return [s.tag_list]  # a Blueprint struct, whatever engine struct shares its name
    return structs.layouts_of(struct.name, large_world)


def byte_or_enum(r: Reader, at: int, end: int) -> tuple[Any, int]:
    return s.uint8(r, at, end) if end - at == 1 else s.enum(r, at, end)


def bytes_or_enums(r: Reader, at: int, end: int) -> tuple[Any, int]:
    if s.uint32(r.data, at)[0] == end - at - 4:
        return s.byte_array(r, at, end) if end - at > 4 else ([], end)
    return s.read_items(r, at, end, s.enum)


def _optional(value: Decode, unset: object) -> Decode:
    return lambda r, at, end: value(r, at + 4, end) if s.read_flag(r, at) else (unset, at + 4)


def _collection(key: Decode, value: Decode | None = None) -> Decode:
    def decode(r: Reader, at: int, end: int) -> tuple[Collection, int]:
        replaces_inherited = s.int32(r.data, at)[0] == -1
        removed, at = ([], at + 4) if replaces_inherited else s.read_items(r, at, end, key)
        if value is None:
            keys, at = s.read_items(r, at, end, key)
            return Collection(keys, None, removed), at
        found, at = s.pairs(r, at, end, key, value)
        found.removed = removed
        return found, at

    return decode


@lru_cache(maxsize=4096)
def struct_array(large_world: bool, struct: str, tag_bytes: int) -> Decode:
    """For an array whose count is followed by a tag that names its struct."""
    layouts = structs.layouts_of(struct, large_world)
    return structs.sized(struct, [whole_array(item, tag_bytes) for item in layouts])
