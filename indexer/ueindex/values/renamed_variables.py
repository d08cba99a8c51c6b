"""Gives Blueprints' variables their current names.

Renaming one changes only its Blueprint's file. The others have its GUID beside the old name.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Final

from ueindex.classes.lineage import Lineage
from ueindex.session import objects
from ueindex.session.base import BaseSession
from ueindex.values.parents import nearest_by_package, package_key, parents_in
from ueindex.values.variables import variables_in, variables_sql

_GUIDS: Final = "property_guid_rows"
_HEAD: Final = r"regexp_extract(path, '^[^.\[]*')"


def with_current_variables(session: BaseSession, rows: str, holders: str) -> str:
    """Rename the variables in a SELECT of stored values, whose objects `holders` selects."""
    if not (renames := session.has(_GUIDS) and _renames(session, holders)):
        return rows
    return f"""FROM ({rows}) ANTI JOIN (SELECT package_id, number, path FROM {renames})
               USING (package_id, number, path) UNION ALL
               SELECT v.* REPLACE (new AS path)
               FROM ({rows}) v JOIN {renames} USING (package_id, number, path)"""


def _renames(session: BaseSession, holders: str) -> str | None:
    """Return a table of each `package_id`, `number` and `path` that has a `new` one."""
    tagged = f"""FROM {_GUIDS} JOIN (
                     SELECT DISTINCT package_id, number, class_path FROM ({holders})
                     WHERE NOT starts_with(class_path, '/Script/')) USING (package_id, number)"""
    lineage = session.ancestry.lineage
    classes = (path for (path,) in session.rows(f"SELECT DISTINCT class_path {tagged}"))
    if not (blueprints := parents_in(session, map(lineage, classes))):
        return None
    objects.read_assets(session, ids := f"SELECT package_id FROM {blueprints}")
    declared = session.temporary(f"SELECT package, name, guid FROM ({variables_sql(ids)})")
    stale = session.temporary(
        f"""{tagged} SEMI JOIN {declared} d
            ON d.guid = {_GUIDS}.guid AND lower(name) <> lower({_HEAD})"""
    )
    names = defaultdict[str, dict[str, str]](dict)
    for package, name, guid in session.rows(f"FROM {declared} SEMI JOIN {stale} USING (guid)"):
        names[guid][package] = name
    # A duplicated Blueprint keeps the GUIDs of its original.
    current = [
        (path, guid, name)
        for path, guid in session.rows(f"SELECT DISTINCT class_path, guid FROM {stale}")
        if (name := _furthest(lineage(path), names[guid]))
    ]
    if not current:
        return None
    table = session.load(dict.fromkeys(("class_path", "guid", "name"), "VARCHAR"), current)
    return session.temporary(
        f"""SELECT package_id, number, path, name || path[length(old) + 1:] AS new
            FROM {objects.VALUES} JOIN (
                SELECT DISTINCT package_id, number, {_HEAD} AS old, name
                FROM {stale} JOIN {table} USING (class_path, guid)) USING (package_id, number)
            WHERE {_HEAD} = old"""
    )


def _furthest(lineage: Iterable[Lineage], names: dict[str, str]) -> str | None:
    """The engine asks the ancestors first."""
    return next(filter(None, (names.get(package_key(each)) for each in [*lineage][::-1])), None)


def former_holders(session: BaseSession, blueprints: str, names: Collection[str]) -> str | None:
    """Reading by these names passes over the packages that have a variable under an old one.

    So if any of the `blueprints` declares one, this selects the users of that and its children.
    """
    objects.read_assets(session, blueprints, names)
    if not (declared := variables_in(session, blueprints, {name.lower() for name in names})):
        return None
    ancestry, declares = session.ancestry, nearest_by_package({v.package: True for v in declared})
    heirs = {key for key, bp in ancestry.blueprints.items() if declares(ancestry.lineage(bp.path))}
    targets = session.facts("SELECT DISTINCT target FROM dependency_rows WHERE hard")
    used = [row for row in targets if session.redirects.package(row[0]).lower() in heirs]
    table = session.load({"target": "VARCHAR"}, used)
    return f"SELECT package_id FROM dependency_rows SEMI JOIN {table} USING (target) WHERE hard"
