"""Converts parsed TOML to declared types, ignoring letter case and naming what is misspelt."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, Final, TypeVar

import msgspec
from msgspec import inspect

from ueindex.errors import ConfigError, Place, suggestion

T = TypeVar("T")
Fail = Callable[[Place, str], ConfigError]
_type_info: Final[Callable[[Any], inspect.Type]] = cache(inspect.type_info)


def convert(value: Any, kind: type[T], place: Place, fail: Fail) -> T:
    tidy = _respelt(value, _type_info(kind), place, fail)
    try:
        return msgspec.convert(tidy, kind)
    except msgspec.ValidationError as error:
        problem, _, path = str(error).partition(" - at `$")
        steps = path.rstrip("`").replace("[", ".").replace("]", "").split(".")
        inner = [int(step) if step.isdigit() else step for step in steps if step]
        name = ".".join(part for part in (*place, *inner) if isinstance(part, str))
        raise fail((*place, *inner), f"In '{name}': {problem}.") from None


def _respelt(value: Any, info: inspect.Type, place: Place, fail: Fail) -> Any:
    match info, value:
        case inspect.Metadata(), _:
            return _respelt(value, info.type, place, fail)
        case inspect.UnionType(), _:
            for option in info.types:
                value = _respelt(value, option, place, fail)
        case inspect.StructType(), dict():
            fields = {field.encode_name: field.type for field in info.fields}
            names = {key: _choose(key, fields, "option", (*place, key), fail) for key in value}
            if len(set(names.values())) < len(names):
                raise fail(place, "An option is given twice, in different spellings. Remove one.")
            return {
                name: _respelt(value[key], fields[name], (*place, key), fail)
                for key, name in names.items()
            }
        case inspect.DictType(), dict():
            return {k: _respelt(v, info.value_type, (*place, k), fail) for k, v in value.items()}
        case inspect.CollectionType(), list():
            return [_respelt(v, info.item_type, (*place, n), fail) for n, v in enumerate(value)]
        case inspect.LiteralType(), str():
            return _choose(value, map(str, info.values), "value", place, fail)
    return value


def _choose(word: str, known: Iterable[str], noun: str, place: Place, fail: Fail) -> str:
    spellings = {_folded(name): name for name in known}
    if _folded(word) not in spellings:
        hint = suggestion(word, spellings.values()) or f" Use {', '.join(spellings.values())}."
        raise fail(place, f"Unknown {noun} '{word}'.{hint}")
    return spellings[_folded(word)]


def _folded(word: str) -> str:
    return word.lower().replace("-", "_")
