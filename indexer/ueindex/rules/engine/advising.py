"""Adds to each unknown finding what would settle it."""

from functools import partial

from ueindex.classes.defaults import Default
from ueindex.classes.names import package_of
from ueindex.query.inheritance import known_defaults
from ueindex.query.objects import meanings
from ueindex.query.session import Session
from ueindex.rules.advice import ANCESTRY, Advice, advise
from ueindex.sql.quoting import literal


def add_advice(
    session: Session, findings: str, rule: str, class_name: str | None
) -> dict[str, Advice]:
    """Ends each `message` and `cause` with the advice, and returns that by cause.

    `class_name` is that of the rule's subjects, and None for a whole query.
    """
    unknown = f"rule = {literal(rule)} AND outcome = 'unknown' AND missing IS NOT NULL"
    if not session.rows(f"FROM {findings} WHERE {unknown} LIMIT 1"):
        return {}
    subjects = f"SELECT DISTINCT package, subject, missing, cause FROM {findings} WHERE {unknown}"
    found, rows = dict[str, Advice](), []
    known: dict[tuple[str, str | None], Advice | None] = {}
    for package, subject, missing, cause in session.rows(subjects):
        path = class_name and _class_path(session, package, subject or class_name)
        if (missing, path) not in known:
            default_of = partial(_default, session, path) if path else None
            known[missing, path] = advise(_at_its_root(session, missing), default_of)
        if advice := known[missing, path]:
            ending = f". {advice.in_one_line()}"
            found[cause + ending] = advice
            rows.append((package, subject, missing, ending))
    columns = dict.fromkeys(("of_package", "of_subject", "lack", "ending"), "VARCHAR")
    session.execute(
        f"""UPDATE {findings} SET message = message || ending, cause = cause || ending
            FROM {session.load(columns, rows)}
            WHERE {unknown} AND package IS NOT DISTINCT FROM of_package
              AND subject IS NOT DISTINCT FROM of_subject AND missing = lack"""
    )
    return found


def _class_path(session: Session, package: str | None, name: str) -> str:
    """The class whose defaults a subject of this class has."""
    made = session.ancestry.blueprints.get((package or "").lower())
    return made.path if made and session.ancestry.is_blueprint(name) else meanings(session, name)[0]


def _at_its_root(session: Session, missing: str) -> str:
    """A class's ancestry is settled where it breaks off, which may be further up."""
    name = missing.removeprefix(ANCESTRY)
    if name == missing or not name.isidentifier():
        return missing
    last = session.ancestry.lineage(meanings(session, name)[0]).last_known
    if not last or last.path.startswith("/Missing."):
        return missing
    return ANCESTRY + package_of(last.path)


def _default(session: Session, class_path: str, path: str) -> Default:
    return known_defaults(session).of(class_path, path)
