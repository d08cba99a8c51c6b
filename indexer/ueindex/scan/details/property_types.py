"""The rows that name the struct or enum of each member of an object."""

from collections.abc import Mapping, Sequence
from typing import Final

from ueparse import Package
from ueparse.properties.stored_types import stored_types

COLUMNS: Final = {"property_type_rows": ("number", "member", "type")}


def read(package: Package, name: str) -> Mapping[str, Sequence[Sequence[object]]]:
    return {"property_type_rows": sorted(stored_types(package, name))}


def unread(problem: str) -> Mapping[str, Sequence[Sequence[object]]]:
    return {}
