"""The query for each table's file. A `Table` needs no code here to be exported."""

from collections.abc import Collection, Iterator
from typing import Final

from ueindex.export.masking import masked, masked_if_outside, may_name_user
from ueindex.query.session import Session
from ueindex.references.builds import COOKED
from ueindex.scan.details import CHECKSUMS, PROPERTIES
from ueindex.session.catalog import COOKED_ROWS
from ueindex.session.sources import export_folder as contents
from ueindex.sql.quoting import identifier, is_one_of
from ueindex.store import schema

# Sorting the assets alone is far cheaper than sorting their tags.
_TAGS: Final = """
    SELECT package, name AS asset, unnest(tag_keys) AS key, unnest(tag_values) AS value
    FROM (SELECT package, name, tag_keys, tag_values
          FROM asset_rows JOIN package_rows USING (package_id) ORDER BY package, file, record)"""
_CHECKSUMS: Final = """
    SELECT package, file, checksum FROM checksum_rows JOIN package_rows USING (package_id)"""


def make_deep_tables(session: Session) -> dict[str, list[str]]:
    """Make each that needs more than headers. Returns, by name, its columns that ignore case."""
    session.require_rows(PROPERTIES.table, "stored properties")
    session.fill(CHECKSUMS, "SELECT package_id FROM package_rows")
    names = [
        table.name
        for table in session.offered
        if not table.is_function and table.needs not in (*contents.HEADER_ROWS, COOKED_ROWS)
        if session.has(table.needs)
    ]
    for name in names:
        session.require(name)
    return {name: _ignoring_case(session, name) for name in names}


def _ignoring_case(session: Session, table: str) -> list[str]:
    """DuckDB does not tell a view's collations, but they show in a comparison."""
    texts = [name for name, kind in session.types(f"FROM {table}").items() if kind == "VARCHAR"]
    tests = "".join(f", coalesce({identifier(name)}, 'a') = 'A'" for name in texts)
    ((_, *verdicts),) = session.rows(
        f"SELECT 0 {tests} FROM (SELECT 0) LEFT JOIN (FROM {table} LIMIT 0) ON true"
    )
    return [name for name, ignores in zip(texts, verdicts, strict=True) if ignores]


def tags_with_user_names(session: Session) -> list[str]:
    query = f"SELECT DISTINCT lower(key) FROM tag_rows WHERE {may_name_user('value')}"
    return [key for (key,) in session.rows(query)]


def header_queries(
    session: Session, with_checksums: bool, risky_tags: list[str], mounts: list[str] | None
) -> Iterator[tuple[str, str]]:
    """Yield each table's name and query. User names are masked, unless `mounts` is None."""
    views = {n: schema.VIEWS[n] for n in contents.TABLES if session.has(schema.rows_behind(n))}
    views |= {"cooked": COOKED} if session.has(COOKED_ROWS) else {}
    if "in_game" in session.lacking and (stated := views.get("dependencies")):
        views["dependencies"] = f"SELECT * REPLACE (NULL::BOOLEAN AS in_game) FROM ({stated})"
    value = masked("value", mounts or ())
    edits = {
        "tags": f"if({is_one_of('lower(key)', risky_tags)}, {value}, value) AS value",
        "assets": f"{masked('label', mounts or ())} AS label",
        "packages": ", ".join(f"{masked_if_outside(n)} AS {n}" for n in ("file", "problem")),
        "checksums": f"{masked_if_outside('file')} AS file",
    }
    for name, view in (views | ({"checksums": _CHECKSUMS} if with_checksums else {})).items():
        query = _TAGS if name == "tags" else _in_order(session, view)
        if name in edits and mounts is not None:
            query = f"SELECT * REPLACE ({edits[name]}) FROM ({query})"
        yield name, query


def deep_query(session: Session, table: str, mounts: Collection[str] | None) -> str:
    """Return the query of one of `make_deep_tables`, in which any text may name a user."""
    query = _in_order(session, f"FROM {table}")
    if mounts is None:
        return query
    columns = []
    for name, kind in session.types(query).items():
        column = identifier(name)
        shown = {
            "VARCHAR": masked(column, mounts),
            "VARCHAR[]": f"list_transform({column}, lambda text: {masked('text', mounts)})",
        }
        columns.append(f"{shown.get(kind, column)} AS {column}")
    return f"SELECT {', '.join(columns)} FROM ({query})"


def _in_order(session: Session, query: str) -> str:
    columns = (
        identifier(name) + (' COLLATE "binary"' if kind == "VARCHAR" else "")
        for name, kind in session.types(query).items()
    )
    return f"FROM ({query.replace(' COLLATE NOCASE', '')}) ORDER BY {', '.join(columns)}"
