"""The Blueprints that classes derive from, and what the nearest of them says."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from ueindex.classes.lineage import Lineage, Nearest
from ueindex.classes.names import package_of
from ueindex.session.base import BaseSession

T = TypeVar("T")


def package_key(lineage: Lineage) -> str:
    return package_of(lineage.link.path).lower()


def nearest_by_package(answers: Mapping[str, T]) -> Nearest[T]:
    """Find the nearest answer, given those of some Blueprints by lower-case package."""
    return Nearest(lambda each: answers.get(package_key(each)))


def parents_in(session: BaseSession, lineages: Iterable[Lineage | None]) -> str | None:
    """Return a table of the `package_id` and `package` of all their Blueprints."""
    seen: set[Lineage] = set()
    for lineage in lineages:
        for each in lineage or ():
            if each in seen or each.link.origin != "blueprint":
                break
            seen.add(each)
    if not seen:
        return None
    named = session.load({"path": "VARCHAR"}, {(package_key(each),) for each in seen})
    return session.temporary(
        f"SELECT package_id, package FROM package_rows WHERE lower(package) IN (FROM {named})"
    )
