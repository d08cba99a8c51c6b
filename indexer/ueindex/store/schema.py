"""The index's tables, and the views of them that users query."""

from typing import Final

FORMAT: Final = 8
"""Raise this when a reader's rows change. That, or any change below, has the index rebuilt."""

MARKER_TABLE: Final = "ueindex_meta"

_VALUES: Final = "number INTEGER, path VARCHAR, type VARCHAR, value VARCHAR"

TABLES: Final = {
    "package_rows": """package VARCHAR, file VARCHAR, size BIGINT, status VARCHAR, problem VARCHAR,
        engine VARCHAR, ue4_version INTEGER, ue5_version INTEGER, map VARCHAR,
        folder BIGINT, stamp BIGINT""",
    "asset_rows": """record SMALLINT, name VARCHAR, class VARCHAR, class_path VARCHAR,
        label VARCHAR, is_main BOOLEAN, tag_keys VARCHAR[], tag_values VARCHAR[]""",
    "dependency_rows": "target VARCHAR, hard BOOLEAN, in_game BOOLEAN",
    "searchable_name_rows": "owner_package VARCHAR, owner VARCHAR, name VARCHAR",
    # The rest are filled on first use. `filled_rows` says which detail is in for which package.
    "filled_rows": "detail VARCHAR",
    "object_class_rows": "class VARCHAR",
    # An object has its row once it has been read, and then all its values. Those of inner objects
    # lie apart, so that questions about assets do not slow down as they are read.
    "object_rows": """number INTEGER, object VARCHAR, role VARCHAR, name VARCHAR, class VARCHAR,
        class_path VARCHAR, "outer" VARCHAR, object_path VARCHAR, archetype VARCHAR,
        parent_class VARCHAR, actor VARCHAR, map VARCHAR, is_graph_node BOOLEAN""",
    "value_rows": _VALUES,
    "inner_value_rows": _VALUES,
    "property_type_rows": "number INTEGER, member VARCHAR, type VARCHAR",
    "property_guid_rows": "number INTEGER, path VARCHAR, guid VARCHAR",
    "member_rows": "member VARCHAR, is_shared BOOLEAN",
    "checksum_rows": "checksum VARCHAR",
    "custom_version_rows": "module VARCHAR, version INTEGER",
    "saved_id_rows": "saved_id VARCHAR",
    "text_rows": """object VARCHAR, class VARCHAR, path VARCHAR, namespace VARCHAR, key VARCHAR,
        text VARCHAR, is_localised BOOLEAN, string_table VARCHAR, graph VARCHAR, node VARCHAR,
        problem VARCHAR""",
    "match_rows": """argument VARCHAR, number INTEGER, kind VARCHAR, object VARCHAR, path VARCHAR,
        value VARCHAR, graph VARCHAR, node_id VARCHAR""",
    "tag_pin_rows": "tag VARCHAR, problem VARCHAR",
    "rpc_rows": """graph VARCHAR, node_id VARCHAR, event VARCHAR, runs_on VARCHAR,
        reliable BOOLEAN, problem VARCHAR""",
    "class_use_rows": """kind VARCHAR, graph VARCHAR, node_id VARCHAR, name VARCHAR,
        target VARCHAR, problem VARCHAR""",
    "blueprint_rows": """name VARCHAR, class VARCHAR, type VARCHAR, parent VARCHAR,
        interfaces VARCHAR[], problem VARCHAR""",
    "blueprint_graph_rows": """graph VARCHAR, kind VARCHAR, nodes INTEGER, pins INTEGER,
        links INTEGER, size INTEGER, is_straight BOOLEAN, problem VARCHAR""",
    "blueprint_node_rows": """number INTEGER, graph VARCHAR, node_id VARCHAR, node VARCHAR,
        class VARCHAR, kind VARCHAR, member VARCHAR, owner VARCHAR, state VARCHAR, x INTEGER,
        y INTEGER, comment VARCHAR, is_pure BOOLEAN, block INTEGER,
        reachable BOOLEAN, in_dead_loop BOOLEAN, island INTEGER, cycle INTEGER, consumers INTEGER,
        repeats VARCHAR, is_empty_tick BOOLEAN, ignores_failure BOOLEAN""",
    "blueprint_pin_rows": """number INTEGER, pin VARCHAR, is_output BOOLEAN, category VARCHAR,
        type VARCHAR, container VARCHAR, value VARCHAR, hidden BOOLEAN, links INTEGER""",
    "blueprint_link_rows": """source INTEGER, output VARCHAR, target INTEGER, input VARCHAR,
        is_exec BOOLEAN""",
    "blueprint_variable_rows": """variable VARCHAR, category VARCHAR, type VARCHAR,
        container VARCHAR, heading VARCHAR, flags UBIGINT, rep_notify VARCHAR""",
    "blueprint_entry_rows": """block INTEGER, role VARCHAR, name VARCHAR, pin VARCHAR,
        number INTEGER, per_frame BOOLEAN, is_reliable_rpc BOOLEAN""",
    "blueprint_edge_rows": """source INTEGER, target INTEGER, loop VARCHAR, macro INTEGER,
        input VARCHAR, output VARCHAR, waits BOOLEAN, is_choice BOOLEAN""",
    "blueprint_site_rows": """block INTEGER, number INTEGER, how VARCHAR, owner VARCHAR,
        member VARCHAR, pin VARCHAR, is_latent BOOLEAN, varies BOOLEAN""",
    "blueprint_doubt_rows": """number INTEGER, block INTEGER, body INTEGER, macro INTEGER,
        input VARCHAR""",
    "blueprint_reread_rows": "macro VARCHAR, input VARCHAR",
}
"""Each also starts with `package_id INTEGER`, by which a rescan replaces a package's rows."""

ENCODED: Final = {"value_rows": "path", "inner_value_rows": "path", "property_type_rows": "member"}
"""In the index these are views: this column and `type` are in `ueindex_paths`. A value stays text.
Most of the bytes are object paths, which share long stretches, and beside those a number takes
less room as text than in a column of its own."""
_PATHS: Final = "ueindex_paths (path_id INTEGER, path VARCHAR USING COMPRESSION zstd, type VARCHAR)"


def stored_as(name: str) -> str:
    return f"ueindex_{name}" if name in (*ENCODED, "object_rows") else name


def as_shown(name: str, rows: str) -> str:
    """Return a SELECT of a reader's `rows`, with the shortened paths of objects made whole."""
    if name != "object_rows":
        return f"FROM {rows}"
    whole = 'coalesce(object, "outer" || joint || name)'
    return f"""SELECT * EXCLUDE (joint, prefix) REPLACE ({whole} AS object,
                   coalesce(object_path, prefix || '.' || {whole}) AS object_path) FROM {rows}"""


# Tags are lists on their asset's row, which spares every class view a join and a pivot.
VIEWS: Final = {
    "tag_rows": """
        SELECT package_id, record, unnest(tag_keys) AS key, unnest(tag_values) AS value
        FROM asset_rows""",
    "property_rows": """
        SELECT package_id, number, object, role, path, type, value
        FROM value_rows JOIN (FROM object_rows WHERE role <> 'inner') USING (package_id, number)""",
    "packages": """
        SELECT package COLLATE NOCASE AS package, file COLLATE NOCASE AS file, size,
               status COLLATE NOCASE AS status, problem, engine, ue4_version, ue5_version,
               map COLLATE NOCASE AS map
        FROM package_rows""",
    "assets": """
        SELECT package COLLATE NOCASE AS package, name COLLATE NOCASE AS name,
               class COLLATE NOCASE AS class, class_path COLLATE NOCASE AS class_path,
               label COLLATE NOCASE AS label, is_main, map COLLATE NOCASE AS map
        FROM asset_rows JOIN package_rows USING (package_id)""",
    "tags": """
        SELECT package COLLATE NOCASE AS package, name COLLATE NOCASE AS asset,
               key COLLATE NOCASE AS key, value
        FROM (SELECT package_id, name, unnest(tag_keys) AS key, unnest(tag_values) AS value
              FROM asset_rows)
        JOIN package_rows USING (package_id)""",
    "dependencies": """
        SELECT package COLLATE NOCASE AS package, target COLLATE NOCASE AS target,
               kind COLLATE NOCASE AS kind, in_game
        FROM (SELECT package, target, if(hard, 'hard', 'soft') AS kind, in_game
              FROM dependency_rows JOIN package_rows USING (package_id)
              UNION ALL
              SELECT map, package, 'external', true FROM package_rows WHERE map IS NOT NULL)""",
    "searchable_names": """
        SELECT package COLLATE NOCASE AS package,
               coalesce(owner_package, package) COLLATE NOCASE AS owner_package,
               owner COLLATE NOCASE AS owner, name COLLATE NOCASE AS name
        FROM searchable_name_rows JOIN package_rows USING (package_id)""",
}
STATUSES: Final = "SELECT status, count(*) FROM package_rows GROUP BY 1 ORDER BY 2 DESC, 1"
INTERNAL_VIEWS: Final = {"property_rows", "tag_rows"}


def rows_behind(name: str) -> str:
    """Return the table that a view cannot do without. For a table, return its own name."""
    if name in TABLES:
        return name
    return next((t for t in reversed(TABLES) if f"FROM {t}" in VIEWS[name]), "package_rows")


def create_statements() -> list[str]:
    statements = [
        f"CREATE TABLE {MARKER_TABLE} AS SELECT {FORMAT} AS format",
        f"CREATE TABLE {_PATHS}",
    ]
    for name, columns in TABLES.items():
        if name == "object_rows":
            columns = columns.replace('"outer" VARCHAR', '"outer" VARCHAR USING COMPRESSION zstd')
            statements += (
                f"""CREATE TABLE {stored_as(name)}
                    (package_id INTEGER, {columns}, joint VARCHAR, prefix VARCHAR)""",
                f"CREATE VIEW {name} AS {as_shown(name, stored_as(name))}",
            )
            continue
        if name not in ENCODED:
            statements.append(f"CREATE TABLE {name} (package_id INTEGER, {columns})")
            continue
        has_value = columns == _VALUES
        statements += (
            f"""CREATE TABLE {stored_as(name)} (package_id INTEGER USING COMPRESSION rle,
                    number INTEGER, path_id INTEGER USING COMPRESSION bitpacking
                    {", value VARCHAR USING COMPRESSION zstd" * has_value})""",
            f"""CREATE VIEW {name} AS
                SELECT package_id, number, path AS {ENCODED[name]}, type {", value" * has_value}
                FROM {stored_as(name)} JOIN ueindex_paths USING (path_id)""",
        )
    return statements + [f"CREATE VIEW {name} AS {query}" for name, query in VIEWS.items()]
