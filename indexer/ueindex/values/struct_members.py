"""Gives the members of the editor's structs their current names.

A file stores `Damage_2_<GUID>`, and the index `Damage`. Renaming the member in the editor changes
only the struct's own file; the engine finds the stored values by the GUID, and so do we.
"""

import re
from collections import defaultdict
from typing import Final, NamedTuple

from ueindex.classes.names import ROW_STRUCT, short_name, tag
from ueindex.scan.details import PROPERTY_TYPES, Detail
from ueindex.session import objects
from ueindex.session.base import BaseSession
from ueindex.sql.quoting import literal
from ueindex.values.keys import without_member_suffix

MEMBERS: Final = Detail("struct members", "member_rows", "ueindex.values.member_rows")
_STRUCT: Final = "UserDefinedStruct"
_STEP: Final = re.compile(r"\[[^\]]*\]|([^.\[]+)")
_GUID_DIGITS: Final = 32


class Meaning(NamedTuple):
    """What a stored name may stand for."""

    struct: str
    """This is the struct's short name in lower case. It is empty unless we know the member."""
    name: str


Meanings = dict[str, set[Meaning]]
"""The keys are the lower-case stored names, of which some meaning has been renamed."""


class Renamed(NamedTuple):
    pattern: str
    """It matches the paths that may change."""
    table: str
    """It has each `package_id`, `is_row` and `path` that changes, with `new` and `is_sure`."""


def renamed_members(session: BaseSession) -> Renamed | None:
    is_possible = session.project and session.ancestry.has_assets(_STRUCT)
    return session.cached(_renamed) if is_possible else None


def with_current_members(session: BaseSession, rows: str, with_doubts: bool) -> str:
    """Rename the members in a SELECT of stored values with their object's `role`."""
    if not (renamed := renamed_members(session)):
        return rows
    changes = session.temporary(
        f"""SELECT v.*, new, is_sure FROM ({rows}) v JOIN {renamed.table} r
            ON r.package_id = v.package_id AND r.path = v.path AND is_row = (role = 'row')"""
    )
    problem = "'This may be the new name of ' || path || ', but its struct is not known'"
    # A member that was deleted may have left its value under the new name.
    return f"""
        FROM ({rows}) ANTI JOIN (
            SELECT package_id, number, unnest([path, new]) AS path FROM {changes} WHERE is_sure
        ) USING (package_id, number, path)
        UNION ALL
        SELECT * EXCLUDE (new, is_sure) REPLACE (
            new AS path,
            if(is_sure, type, 'unread') AS type,
            if(is_sure, value, {problem}) AS value)
        FROM {changes} WHERE is_sure OR {with_doubts}"""


def _renamed(session: BaseSession) -> Renamed | None:
    if not (outdated := _outdated(session)):
        return None
    packages = f"SELECT unnest({list(outdated)})"
    found = objects.read(session, packages=packages)
    session.fill(PROPERTY_TYPES, packages)
    structs = _structs_held(session, packages)
    names = "|".join(sorted({re.escape(name) for each in outdated.values() for name in each}))
    changes = [
        (package, is_row, path, new, len(paths) == 1)
        for package, is_row, path in session.rows(
            f"""SELECT DISTINCT package_id, role = 'row', path
                FROM {objects.VALUES} JOIN ({found}) USING (package_id, number)
                WHERE regexp_matches(path, {literal(names)}, 'i')"""
        )
        if (paths := _current_paths(path, is_row, outdated[package], structs[package]))
        for new in paths
        if new != path
    ]
    columns = {"package_id": "INTEGER", "is_row": "BOOLEAN", "path": "VARCHAR", "new": "VARCHAR"}
    return Renamed(names, session.load({**columns, "is_sure": "BOOLEAN"}, changes))


def _outdated(session: BaseSession) -> dict[int, Meanings]:
    """Return the packages that were saved before a member was renamed."""
    # What holds such a struct imports it or a Blueprint's class, which may have been moved.
    users = session.temporary(
        f"""SELECT DISTINCT package_id FROM dependency_rows
            WHERE hard AND NOT starts_with(target, '/Script/') AND lower(target) IN (
                SELECT lower(package) FROM package_rows WHERE status <> 'ok' OR package_id IN (
                    SELECT package_id FROM asset_rows
                    WHERE {session.ancestry.is_blueprint_sql}
                       OR class IN ('{_STRUCT}', 'ObjectRedirector')))"""
    )
    session.fill(MEMBERS, f"FROM {users}")
    stored = session.rows(
        f"SELECT package_id, member, is_shared FROM member_rows WHERE package_id IN (FROM {users})"
    )
    current = _current_members(session) if stored else {}
    meanings = defaultdict[tuple[int, str], set[Meaning]](set)
    named = {(package, member.lower()) for package, member, _ in stored}
    for package, member, is_shared in stored:
        other = Meaning("", without_member_suffix(member))
        # A package that has a struct's new name too means another struct by this one.
        known = {
            Meaning(struct, without_member_suffix(name))
            for struct, name in current.get(member[-_GUID_DIGITS:].lower(), ())
            if name.lower() == member.lower() or (package, name.lower()) not in named
        } or {other}
        meanings[package, other.name.lower()] |= known | {other} if is_shared else known
    outdated = defaultdict[int, Meanings](dict)
    for (package, name), each in meanings.items():
        if any(meaning.name.lower() != name for meaning in each):
            outdated[package][name] = each
    return outdated


def _current_members(session: BaseSession) -> dict[str, set[tuple[str, str]]]:
    """Map each GUID to its structs and members. A duplicated struct keeps its GUIDs."""
    structs = f"FROM asset_rows WHERE class = '{_STRUCT}'"
    found = objects.read(session, packages=f"SELECT package_id {structs}")
    members = defaultdict(set)
    for struct, member in session.rows(
        f"""SELECT lower(name), value FROM {objects.VALUES}
            SEMI JOIN ({found}) USING (package_id, number)
            JOIN (SELECT package_id, name {structs}) USING (package_id)
            WHERE path LIKE 'VariablesDescriptions[%].VarName'"""
    ):
        members[member[-_GUID_DIGITS:].lower()].add((struct, member))
    return members


def _structs_held(session: BaseSession, packages: str) -> dict[int, dict[str, set[str]]]:
    """Map each package's properties to their structs. Its rows go by the name ''."""
    held = defaultdict[int, dict[str, set[str]]](dict)
    for package, member, struct in session.rows(
        f"""SELECT package_id, member, type FROM {PROPERTY_TYPES.table}
            WHERE package_id IN ({packages})
            UNION SELECT package_id, '', {tag(ROW_STRUCT)} FROM asset_rows
            WHERE package_id IN ({packages})"""
    ):
        if struct and struct != "InstancedStruct":  # which may hold any
            name = without_member_suffix(member).lower()
            held[package].setdefault(name, set()).add(short_name(struct).lower())
    return held


def _current_paths(
    path: str, is_row: bool, meanings: Meanings, structs: dict[str, set[str]]
) -> list[str]:
    """There is more than one path if we cannot tell which struct holds a member."""
    paths, done, holder = [""], 0, "" if is_row else None
    for step in filter(lambda found: found[1], _STEP.finditer(path)):
        if holder is not None and (each := meanings.get(step[1].lower())):
            names = {meaning.name for meaning in each}
            if len(names) > 1 and holder in structs:
                names = {
                    name
                    for struct in structs[holder]
                    for name in [m.name for m in each if m.struct == struct] or [step[1]]
                }
            between, done = path[done : step.start()], step.end()
            paths = [start + between + name for start in paths for name in sorted(names)]
        holder = step[1].lower()
    return [start + path[done:] for start in paths]
