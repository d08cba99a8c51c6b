"""The tables that we ship: engine classes and well-known tags."""

import csv
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple, cast

TypeName = Literal[
    "boolean", "integer", "float", "size", "date", "reference", "enum", "name", "text"
]


class KnownTag(NamedTuple):
    name: str
    type: TypeName
    is_computed: bool
    """The engine works it out when it saves, so no stored property stands behind it."""
    classes: tuple[str, ...]
    spellings: tuple[str, ...]
    """Its name, then what other engines or the editor's search box call it."""
    default: str | None


def _lines(name: str) -> list[str]:
    return Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()


@cache
def engine_parents() -> dict[str, str]:
    pairs = (line.split(":") for line in _lines("engine_classes.txt") if not line.startswith("#"))
    return {child: parent for parent, children in pairs for child in children.split()}


@cache
def known_tags() -> list[KnownTag]:
    return [
        KnownTag(
            row["name"],
            cast(TypeName, row["type"]),
            row["origin"] == "computed",
            tuple(row["classes"].split()),
            (row["name"], *filter(None, row["also_spelt"].split("|"))),
            row["default"] or None,
        )
        for row in csv.DictReader(_lines("known_tags.csv"))
    ]
