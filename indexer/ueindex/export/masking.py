"""Hides people's names in the source paths that importers record."""

from typing import Final

from ueindex.store.database import literal

MASK: Final = "USER"
_SLASH: Final = r"[\\/]+"
# Each start says that this is a path on disk, so /Game/Maps/Home/Kitchen is left alone.
_ON_DISK: Final = (
    rf"(?:\b[a-z]:|\.\.|/mnt/[a-z]|[\\/]{{2}}[^\\/\"]+(?:{_SLASH}[a-z]\$)?|/Volumes/[^/\"]+)"
)
_HOME: Final = (
    rf"((?i:{_ON_DISK}{_SLASH}(?:Users|home|Documents and Settings){_SLASH})"
    rf"""|(?:^|["'\s=(])\\?/(?:Users|home)\\?/)[^\\/"]+"""
)


def may_name_user(text: str) -> str:
    """SQL for a quick test that is false of nearly all text."""
    return rf"regexp_matches({text}, '(?i)(users|home|settings)[\\/]')"


def masked(text: str) -> str:
    """SQL for the SQL expression `text`, with the folder after `Users` or `home` masked."""
    replacement = literal(rf"\1{MASK}")
    replaced = f"regexp_replace({text}, {literal(_HOME)}, {replacement}, 'g')"
    return f"if({may_name_user(text)}, {replaced}, {text})"
