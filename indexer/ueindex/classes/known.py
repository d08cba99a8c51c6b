"""The tags that the engine is known to write, and the columns that every class view has."""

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
    is_tag: bool
    """It is false for the few properties that are columns though most engines write no tag."""


@cache
def known_tags() -> list[KnownTag]:
    text = Path(__file__).with_name("known_tags.csv").read_text(encoding="utf-8")
    return [
        KnownTag(
            row["name"],
            cast(TypeName, row["type"]),
            row["origin"] == "computed",
            tuple(row["classes"].split()),
            (row["name"], *filter(None, row["also_spelt"].split("|"))),
            row["origin"] != "stored",
        )
        for row in csv.DictReader(text.splitlines())
    ]
