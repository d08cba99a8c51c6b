"""Hides people's names in the source paths that importers record."""

import re
from collections.abc import Iterable
from typing import Final

from ueindex.store.database import literal

MASK: Final = "USER"
_HOMES: Final = r"(?i:users|home|documents and settings)[\\/]+"
_HOME: Final = rf"""(?:(?:^|[\\/"]){_HOMES}|[\s'(=]Users[\\/]+)(?:{_HOMES})*"""
_NAME: Final = r"""[^\\/"=:]+([\\/])|[^\\/";,)]+"""
"""A whole folder or, at the end of a path, up to what may close it."""
_ENGINE_MOUNTS: Final = ("/Game", "/Engine", "/Script")


def may_name_user(text: str) -> str:
    """SQL for a quick test that is false of nearly all text."""
    return f"regexp_matches({text}, {literal(_HOME)})"


def masked(text: str, mounts: Iterable[str] = ()) -> str:
    """SQL for the SQL expression `text`, with the folder after `Users` or `home` masked.

    A path under one of the mounts, such as /Game/Maps/Home/Kitchen, is left alone.
    """
    names = "|".join(map(re.escape, sorted({*_ENGINE_MOUNTS, *mounts})))
    package = rf"""(?:^|[\s"'(=,;\[])(?i:{names})/[^\s"',;()]*"""
    pattern = literal(rf"""({package})|({_HOME})(?:{_NAME})""")
    # A replacement cannot depend on which half matched, so mark both and then tell them apart.
    marked = rf"regexp_replace({text}, {pattern}, '\1' || chr(1) || '\2' || chr(2) || '\3', 'g')"
    unmarked = f"replace(replace({marked}, chr(1) || chr(2), ''), chr(1), '')"
    return f"if({may_name_user(text)}, replace({unmarked}, chr(2), '{MASK}'), {text})"


def masked_if_outside(text: str) -> str:
    """The same for text about a row of `packages`, which names a home only outside the project."""
    return f"if(regexp_matches(file, '^([.][.]/|/|.:)'), {masked(text)}, {text})"
