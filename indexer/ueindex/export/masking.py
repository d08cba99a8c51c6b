"""The masking of `user_names.py`, as SQL."""

from collections.abc import Iterable

from ueindex.sql.quoting import literal
from ueindex.user_names import HOME, MASK, pattern


def may_name_user(text: str) -> str:
    """Return SQL for a quick test that is false of nearly all text."""
    return f"regexp_matches({text}, {literal(HOME)})"


def masked(text: str, mounts: Iterable[str] = ()) -> str:
    """Return SQL for the SQL expression `text`, with the folder after `Users` or `home` masked.

    A path under one of the mounts, such as /Game/Maps/Home/Kitchen, is left alone.
    """
    either = literal(pattern(mounts))
    # A replacement cannot depend on which half matched, so mark both and then tell them apart.
    marked = rf"regexp_replace({text}, {either}, '\1' || chr(1) || '\2' || chr(2) || '\3', 'g')"
    unmarked = f"replace(replace({marked}, chr(1) || chr(2), ''), chr(1), '')"
    return f"if({may_name_user(text)}, replace({unmarked}, chr(2), '{MASK}'), {text})"


def masked_if_outside(text: str) -> str:
    """Mask text about a row of `packages`, which names a home only outside the project."""
    return f"if(regexp_matches(file, '^([.][.]/|/|.:)'), {masked(text)}, {text})"
