"""What a list of files leaves in doubt, having no earlier state.

The project without the listed files stands in for that. A finding that it has too is old, unless
what those files held before may have kept it away.
"""

from collections.abc import Collection, Iterator

from ueindex.changes.change import DESCRIPTORS, Change
from ueindex.project.files import SOURCE_SUFFIXES
from ueindex.query.session import Session
from ueindex.reporter import count_of
from ueindex.rules.checking import Check
from ueindex.rules.engine.evaluation import FINDINGS
from ueindex.rules.findings import UNREADABLE
from ueindex.sql.quoting import literal


def doubts(
    session: Session, check: Check, change: Change, settings: Collection[str], changed: str
) -> list[str]:
    """Conditions for the findings that must count as new. Says why.

    `settings` names the listed files that hold rules or the baseline. `changed` is a table of
    the listed packages.
    """
    found = dict(_doubts(session, check, change, settings, changed))
    elsewhere = f"coalesce(lower(package) NOT IN (FROM {changed}), true)"
    for test, reason in found.items():
        ((count,),) = session.rows(f"SELECT count(*) FROM {FINDINGS} WHERE {test} AND {elsewhere}")
        if count:
            session.notice(
                f"A list has no earlier state, so we take {count_of(count, 'finding')} elsewhere "
                f"for new: {reason}. A baseline accepts old ones."
            )
    return list(found)


def _doubts(
    session: Session, check: Check, change: Change, settings: Collection[str], changed: str
) -> Iterator[tuple[str, str]]:
    for module in change.submodules[:1]:
        yield "true", f"nothing tells what the submodule {module} held before"
        return
    edited = [file for file, action in change.files.items() if action != "added"]
    for file in edited:
        is_deleted = change.files[file] == "deleted"
        decisive = (".ini", ".toml", ".uproject") if is_deleted else (".ini", *DESCRIPTORS)
        if file in settings or file.lower().endswith(decisive):
            yield "true", f"nothing tells what {file} held before"
            return
    is_unknown = f"outcome = 'unknown' AND rule <> '{UNREADABLE}'"
    yield "(package IS NULL OR NOT starts_with(package, '/'))", "they are of the whole project"
    if any(file.lower().endswith(SOURCE_SUFFIXES) for file in edited):
        yield f"({is_unknown})", "the listed C++ may have settled them"
    own = [rule for rule in check.rules if not rule.is_built_in]
    # A folder's total is not moved by the files of another folder.
    is_near = f"""(lower(package) IN (SELECT lower(package) FROM package_rows) OR EXISTS (
        FROM {changed} WHERE starts_with(path, rtrim(lower(package), '/') || '/')))"""
    for rule in own if edited else ():
        if check.evaluation.combines_packages(rule):
            reason = f"the rule {rule.id} looks at other packages"
            yield f"(rule = {literal(rule.id)} AND {is_near})", reason
    if users := _blueprint_users(session, check, change, edited):
        ids = ", ".join(literal(name) for name in ["", *(rule.id for rule in own)])
        test = f"(rule IN ({ids}) OR {is_unknown}) AND lower(package) IN (FROM {users})"
        yield f"({test})", "their packages load a listed Blueprint"


def _blueprint_users(
    session: Session, check: Check, change: Change, files: list[str]
) -> str | None:
    """A table of the packages that load those of these files that are, or were, Blueprints."""
    names = {file: name.lower() for file in files if (name := check.project.package_of(file))}
    start = [
        (name,)
        for file, name in names.items()
        if change.files[file] == "deleted" or name in session.ancestry.blueprints
    ]
    if not start:
        return None
    return session.temporary(
        f"""WITH RECURSIVE users(path) AS (
                FROM {session.load({"path": "VARCHAR"}, start)} UNION
                SELECT lower(package) FROM users
                JOIN dependency_rows ON hard AND lower(target) = path
                JOIN package_rows USING (package_id))
            FROM users"""
    )
