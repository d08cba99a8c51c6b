"""The rows of stored properties."""

from collections.abc import Mapping, Sequence
from typing import Final

from ueparse import Package
from ueparse.properties import stored_values

COLUMNS: Final = {"property_rows": ("object", "role", "path", "type", "value")}


def read(package: Package, name: str) -> Mapping[str, Sequence[Sequence[object]]]:
    return {"property_rows": stored_values(package, name)}


def unread(problem: str) -> Mapping[str, Sequence[Sequence[object]]]:
    return {"property_rows": [("", "asset", "", "unread", problem)]}
