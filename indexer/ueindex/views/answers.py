"""What computed keys are made of. An answer is a struct of `value`, `source` and `unknown`.

A key that picks one answer from several thus passes on where it came from, or why it is unknown.
"""

from collections.abc import Mapping
from typing import Final

from ueindex.classes.defaults import ENGINE_DEFAULT
from ueindex.project.game_settings import GameSettings
from ueindex.query.session import Session
from ueindex.sql.quoting import is_one_of, literal
from ueindex.values import value_types, values
from ueindex.values.keys import Key
from ueindex.values.membership import Members
from ueindex.values.subjects import Subjects
from ueindex.values.unknown import Unknown, has_cause, number_of, numbered

EXPORT_AGAIN: Final = "This export does not hold the project's settings. Export again."


def answer(value: str, source: str = literal(ENGINE_DEFAULT), unknown: str = "NULL") -> str:
    """Return SQL for an answer, given SQL for its parts."""
    return f"""struct_pack(value := ({value})::VARCHAR, source := ({source})::VARCHAR,
                           unknown := ({unknown})::INTEGER)"""


def no_answer(session: Session, key: str, remedy: str) -> str:
    return answer("NULL", "NULL", str(number_of(session, Unknown("other", key, remedy=remedy))))


def or_default(session: Session, found: str, value: str) -> str:
    """Give a value to a property that the engine's table of defaults leaves out."""
    lacks_fact = has_cause(session, f"[{found}.unknown]", "engine")
    return f"if({lacks_fact}, {answer(literal(value))}, {found})"


def inherited(found: str, package: str) -> str:
    """Return SQL for an answer that a subject takes from another package."""
    source = f"if({found}.value ISNULL, {found}.source, 'inherited from ' || {package})"
    return answer(f"{found}.value", source, f"{found}.unknown")


def agreed(rows: str, agree: str, otherwise: str) -> str:
    """Merge the answers in the column `each` of a SELECT into one `found` for each subject."""
    return f"""
        SELECT subject, CASE
            WHEN bool_or(each.value ISNULL) THEN any_value(each) FILTER (each.value ISNULL)
            WHEN {agree} THEN min(each) ELSE {otherwise} END AS found
        FROM ({rows}) GROUP BY subject"""


def main_assets(session: Session, class_name: str) -> Subjects:
    return Subjects(f"is_main AND {Members(session, class_name).assets}")


def answers(session: Session, subjects: Subjects, **keys: str | Key) -> str:
    """Select the subjects with an answer under each name. A text is a stored property."""
    asked = [Key.stored(key) if isinstance(key, str) else key for key in keys.values()]
    table, each = values.resolve(session, subjects, asked)
    columns = (
        f"{answer(value.text, value.source, value.unknown)} AS {name}"
        for name, value in zip(keys, each, strict=True)
    )
    return f"""SELECT subject, package_id, package, name, class_key, map, {", ".join(columns)}
               FROM {table}"""


def as_found(session: Session, rows: str, found: str, keys: Mapping[int, str]) -> str:
    """Make what `compute` returns from a SELECT with `subject`, and SQL for the answer."""
    parts = []
    for slot, key in keys.items():
        # Whichever package is missing, it is this key that cannot be told.
        numbers = [
            number_of(session, why._replace(subject=key) if why.cause == "blueprint" else why)
            for why in numbered(session)
        ]
        parts.append(
            f"""SELECT subject, {slot} AS slot, value, source,
                       ({numbers}::INTEGER[])[f.unknown + 1] AS unknown,
                       {has_cause(session, "[f.unknown]", "unread")} AS is_unread
                FROM (SELECT subject, unnest({found}) FROM ({rows})) f"""
        )
    return " UNION ALL ".join(parts)


def is_a(session: Session, rows: str, *classes: str) -> str:
    """Return a condition on the `class_key` of a table or a SELECT in brackets."""
    keys = [key for (key,) in session.rows(f"SELECT DISTINCT class_key FROM {rows}") if key]
    within = [key for key in keys if any(session.ancestry.is_a(key, name) for name in classes)]
    return is_one_of("class_key", within)


def targets(session: Session, references: str, assets: str) -> str:
    """Find where each text of a SELECT leads, given a condition on the assets that count.

    Each `reference` has its `target` package. That is `used`, by its id, or else it is `lost`,
    which is the number of an unknown.
    """
    package = value_types.converted("reference", "reference")
    query = f"SELECT DISTINCT reference, {package} AS stated FROM ({references}) r(reference)"
    stated = session.rows(f"FROM ({query}) WHERE stated NOTNULL")
    current = ((text, session.redirects.package(name)) for text, name in stated)
    found = session.temporary(
        f"""SELECT reference, target, min(package_id) AS used
            FROM {session.load({"reference": "VARCHAR", "target": "VARCHAR"}, current)}
            LEFT JOIN (FROM package_rows SEMI JOIN (FROM asset_rows WHERE {assets})
                       USING (package_id)) ON lower(package) = lower(target) GROUP BY ALL"""
    )
    missing = session.rows(f"SELECT DISTINCT target FROM {found} WHERE used ISNULL ORDER BY 1")
    numbers = ((name, number_of(session, Unknown("blueprint", name, name))) for (name,) in missing)
    lost = session.load({"target": "VARCHAR", "lost": "INTEGER"}, numbers)
    return f"(FROM {found} LEFT JOIN {lost} USING (target))"


def game_settings(session: Session) -> GameSettings | None:
    """Return the project's settings, or None for an export that lacks them."""
    if session.project:
        return GameSettings.of(session.project)
    recorded = session.recorded.get("game_settings")
    return GameSettings(**recorded) if recorded else None
