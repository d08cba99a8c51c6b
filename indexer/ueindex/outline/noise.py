"""Looks up `noise.toml`, the one list of what an outline leaves out."""

import re
import tomllib
from collections.abc import Container
from enum import Enum
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, Final

_LIST: Final = tomllib.loads(files(__package__).joinpath("noise.toml").read_text("utf-8"))
TAGS: Final = frozenset(_LIST["noise"]["tags"].split())
_BLANKS: Final[tuple[Any, ...]] = (None, "", "None", "0" * 32, [], {})


class Rank(Enum):
    NOISE = "noise"
    LAYOUT = "layout"
    MINOR = "minor"


@cache
def _pattern(words: str) -> re.Pattern[str]:
    return re.compile("|".join(words.split()), re.IGNORECASE)


def kinds_of(class_path: str, values: Container[str]) -> str:
    """Return the words by which the list may name an object."""
    module, _, name = class_path.rpartition(".")
    kinds = [name if module.startswith("/Script/") else "MadeInBlueprint"] if name else []
    kinds += ["EdGraphNode"] * ("NodeGuid" in values) + ["EdGraph"] * ("GraphGuid" in values)
    kinds += ["PlacedActor"] * ("ActorLabel" in values)
    return " ".join(kinds) if name else ""


@lru_cache(maxsize=4096)
def _patterns_of(kinds: str) -> list[tuple[Rank, re.Pattern[str]]]:
    tables = _LIST["noise"]["properties"], _LIST["layout"], _LIST["minor"]["properties"]
    return [
        (rank, _pattern(words))
        for rank, table in zip(Rank, tables, strict=True)
        for classes, words in table.items()
        if any(map(_pattern(classes).fullmatch, kinds.split()))
    ]


@lru_cache(maxsize=1 << 16)
def rank_of(kinds: str, key: str) -> Rank | None:
    name = key.partition("[")[0]
    return next((rank for rank, words in _patterns_of(kinds) if words.fullmatch(name)), None)


@lru_cache(maxsize=4096)
def rank_of_object(class_name: str, outer_class: str) -> Rank | None:
    if class_name.endswith("GeneratedClass"):
        return Rank.NOISE
    compiled = _LIST["noise"]["compiled"] if outer_class.endswith("GeneratedClass") else ""
    if _pattern(f"{_LIST['noise']['objects']} {compiled}").fullmatch(class_name):
        return Rank.NOISE
    return Rank.MINOR if _pattern(_LIST["minor"]["objects"]).fullmatch(class_name) else None


def is_usual(key: str, value: Any) -> bool:
    if key in _LIST["usual"]:
        entry = value.rpartition("::")[2] if isinstance(value, str) else value
        return bool(entry == _LIST["usual"][key])
    return value in _BLANKS
