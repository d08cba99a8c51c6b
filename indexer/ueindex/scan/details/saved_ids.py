"""Reads the id that tells one save of a package from the next. A cook records it."""

from collections.abc import Mapping, Sequence
from typing import Final

from ueparse import Package

COLUMNS: Final = {"saved_id_rows": ("saved_id",)}


def read(package: Package, name: str) -> Mapping[str, Sequence[Sequence[object]]]:
    saved_id = package.saved_id
    return {"saved_id_rows": [(saved_id.hex(),)]} if any(saved_id) else {}


def unread(problem: str) -> Mapping[str, Sequence[Sequence[object]]]:
    return {}
