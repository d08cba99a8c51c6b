"""`texts`, and `string_table_keys`: the keys that StringTables have, against those in use."""

import re
from collections.abc import Iterator
from typing import Final

from ueindex.classes.names import package_of
from ueindex.query.session import Session
from ueindex.references.mounts import Mounts
from ueindex.references.source import source_code
from ueindex.scan.details import Detail

TEXTS: Final = Detail("texts", "text_rows", "ueindex.views.text_rows")

_WITHOUT_TEXT: Final = [
    *("Texture2D", "TextureCube", "Material", "MaterialFunction", "MaterialInstanceConstant"),
    *("NiagaraSystem", "NiagaraEmitter", "NiagaraScript", "MapBuildDataRegistry", "ActorFolder"),
    *("ControlRigBlueprint", "EditorUtilityBlueprint", "EditorUtilityWidgetBlueprint"),
]
"""Assets whose texts are all the editor's."""
_SCOPE: Final = f"""
    SELECT package_id FROM package_rows WHERE package_id NOT IN
        (SELECT package_id FROM asset_rows WHERE is_main AND class IN {_WITHOUT_TEXT})"""
_ROWS: Final = "text_rows JOIN (SELECT package_id, package FROM package_rows) USING (package_id)"
_IS_ENTRY: Final = "class = 'StringTable' AND path = 'SourceString'"
_IN_CODE: Final = re.compile(
    r"""\b(?:LOCTABLE|FromStringTable) \s* \( [^",;]* "([^"\n]+)" [^",;]* , [^",;]* "([^"\n]+)" """,
    re.VERBOSE,
)


def _entries(session: Session) -> str:
    session.fill(TEXTS, _SCOPE)
    return session.temporary(
        f"""SELECT DISTINCT ON (lower(package), key) package AS string_table, namespace, key, text
            FROM {_ROWS} WHERE {_IS_ENTRY} ORDER BY ALL"""
    )


def _tables(session: Session, names: set[str]) -> str:
    """Return a table of each name by which a StringTable is called, and its package today.

    One that C++ registers has a name that is no path, and keeps it.
    """
    paths = {name: package_of(name) for name in names if name.startswith("/")}
    current = {package: session.redirects.package(package) for package in paths.values()}
    rows = [(name, current[paths[name]] if name in paths else name) for name in sorted(names)]
    found = session.load({"id": "VARCHAR", "stated": "VARCHAR"}, rows)
    return session.temporary(
        f"""SELECT id, coalesce(min(package), min(stated)) AS string_table
            FROM {found} LEFT JOIN package_rows ON lower(stated) = lower(package) GROUP BY id"""
    )


def _named_tables(session: Session) -> set[str]:
    query = "SELECT DISTINCT string_table FROM text_rows WHERE string_table IS NOT NULL"
    return {name for (name,) in session.rows(query)}


def make_texts(session: Session) -> None:
    entries = session.cached(_entries)
    session.publish(
        "texts",
        f"""SELECT package, object, class, path, coalesce(e.namespace, r.namespace) AS namespace,
                   r.key, if(r.string_table IS NULL, r.text, e.text) AS text, is_localised,
                   t.string_table, graph, node, problem
            FROM (FROM {_ROWS}) r
            LEFT JOIN {_tables(session, _named_tables(session))} t ON id = r.string_table
            LEFT JOIN {entries} e ON e.string_table = t.string_table AND e.key = r.key
            WHERE r.text IS DISTINCT FROM '' OR r.string_table IS NOT NULL
            {"ORDER BY package, object, path" if session.options.keeps_order else ""}""",
        ("package", "object", "class", "path", "string_table", "graph", "node"),
    )


def make_string_table_keys(session: Session) -> None:
    entries, in_code = session.cached(_entries), list(_uses_in_code(session))
    tables = _tables(session, _named_tables(session) | {table for _, table, _ in in_code})
    code = session.load(dict.fromkeys(("file", "id", "key"), "VARCHAR"), in_code)
    # A package's header also lists the keys that it uses in what only the editor has.
    uses = f"""
        SELECT t.string_table, key, package, NULL AS file
        FROM (FROM {_ROWS}) r JOIN {tables} t ON id = r.string_table
        UNION ALL SELECT string_table, key, NULL, file FROM {code} JOIN {tables} USING (id)
        UNION ALL SELECT string_table, key, package, NULL
        FROM searchable_name_rows JOIN package_rows USING (package_id)
        JOIN {entries} ON lower(owner_package) = lower(string_table) AND name = key"""
    unreadable = f"""SELECT package FROM package_rows WHERE status <> 'ok'
                     UNION ALL SELECT package FROM {_ROWS} WHERE problem IS NOT NULL"""
    session.publish(
        "string_table_keys",
        f"""SELECT string_table, key, text,
                   CASE WHEN e.key IS NOT NULL THEN false
                        WHEN string_table IN ({unreadable}) THEN NULL
                        WHEN starts_with(string_table, '/')
                             AND {Mounts(session).needs_file("string_table")} THEN true
                   END AS is_missing,
                   coalesce(len(used_by), 0) + coalesce(len(used_in_code), 0) AS users,
                   coalesce(used_by, []) AS used_by, coalesce(used_in_code, []) AS used_in_code
            FROM {entries} e FULL JOIN (
                SELECT string_table, key, list_sort(list_distinct(list(package))) AS used_by,
                       list_sort(list_distinct(list(file))) AS used_in_code
                FROM ({uses}) GROUP BY ALL) USING (string_table, key)
            ORDER BY string_table, key""",
        ("string_table",),
    )


def _uses_in_code(session: Session) -> Iterator[tuple[str, str, str]]:
    project = session.project
    for file, code in source_code(project, ("LOCTABLE", "FromStringTable")) if project else ():
        yield from ((file, table, key) for table, key in _IN_CODE.findall(code))
