"""Adds to each unknown finding what would settle it."""

from functools import partial

from ueindex.classes.defaults import Default
from ueindex.classes.names import CLASS_KEY
from ueindex.query.inheritance import known_defaults
from ueindex.query.session import Session
from ueindex.rules.advice import Advice, advise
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
    subjects = session.rows(
        f"""SELECT DISTINCT package, missing, cause, {CLASS_KEY}
            FROM (SELECT package, missing, cause FROM {findings} WHERE {unknown})
            LEFT JOIN (SELECT package, class, class_path FROM asset_rows
                       JOIN package_rows USING (package_id) WHERE is_main) USING (package)"""
    )
    found, rows = dict[str, Advice](), []
    known: dict[tuple[str, str | None], Advice | None] = {}
    for package, missing, cause, class_key in subjects:
        subject = class_name and _subject(session, package, class_key, class_name)
        if (missing, subject) not in known:
            default_of = partial(_default, session, subject) if subject else None
            known[missing, subject] = advise(missing, default_of)
        if advice := known[missing, subject]:
            ending = f". {advice.in_one_line()}"
            found[cause + ending] = advice
            rows.append((package, missing, ending))
    columns = dict.fromkeys(("of_package", "lack", "ending"), "VARCHAR")
    session.execute(
        f"""UPDATE {findings} SET message = message || ending, cause = cause || ending
            FROM {session.load(columns, rows)}
            WHERE {unknown} AND package IS NOT DISTINCT FROM of_package AND missing = lack"""
    )
    return found


def _subject(session: Session, package: str | None, class_key: str | None, class_name: str) -> str:
    """The class whose defaults the subject has."""
    ancestry = session.ancestry
    if package and class_key and ancestry.is_blueprint(class_key):
        blueprint = ancestry.blueprints.get(package.lower())
        return blueprint.path if blueprint else class_name
    return class_key if class_key and ancestry.is_a(class_key, class_name) else class_name


def _default(session: Session, class_path: str, path: str) -> Default:
    return known_defaults(session).of(class_path, path)
