"""The table `actors`. A column that takes work is there only if a query names it."""

from typing import Final

from ueindex.query.session import Session
from ueindex.session import objects
from ueindex.sql.statement import Statement
from ueindex.views.level_objects import LOCAL_PATH, TableRequest, level_objects
from ueindex.views.locations import locations
from ueindex.views.property_columns import PROBLEM, own_values

LABEL: Final = "coalesce(nullif(label, ''), name)"
_TURN_AND_SCALE: Final = {
    **{name: name for name in ("pitch", "yaw", "roll")},
    **{f"scale_{axis}": f"s{axis}" for axis in "xyz"},
}
_PLACE: Final = ("x", "y", "z", *_TURN_AND_SCALE, "is_approximate", "problem")
_FOLDER: Final = {
    "guid": ["FolderGuid"],
    "parent": ["ParentFolderGuid"],
    "label": ["FolderLabel"],
    "is_deleted": ["bIsDeleted"],
}


def make_actors(session: Session, statement: Statement | None) -> None:
    request = TableRequest.of(session, "actors", statement)
    looks_around = request.has(["folder", "data_layers", *_PLACE])
    level = level_objects(session, request, only_actors=not looks_around)
    wanted = {"label": ["ActorLabel"]}
    if request.has(["folder"]):
        wanted |= {"folder_path": ["FolderPath"], "guid": ["FolderGuid"]}
    if request.has(_PLACE):
        wanted |= {"root_path": ["RootComponent"]}
    rows = f"""SELECT package_id, number, map_id, map, package, name, class, class_path, object
               FROM {level} WHERE actor = object"""
    # From a view, DuckDB reads no values unless a column needs them.
    keep = session.temporary if looks_around or request.has(["label"]) else session.view
    actors = keep(own_values(rows, wanted))
    columns, joins = ["map", "package", "name", f"{LABEL} AS label", "class"], []
    if request.has(["folder"]):
        columns.append("nullif(coalesce(path, nullif(folder_path, 'None')), '') AS folder")
        joins.append(f"({_folders(level)}) USING (map_id, guid)")
    if request.has(_PLACE):
        actors = session.view(f"SELECT *, {LOCAL_PATH.format('root_path')} AS root FROM {actors}")
        columns += "xyz"
        whole = request.has(_TURN_AND_SCALE)
        joins.append(f"({locations(session, level, actors, whole=whole)}) USING (map_id, root)")
    if request.has(["data_layers"]):
        columns.append("coalesce(layers, if(is_unread, NULL, [])) AS data_layers")
        joins.append(f"({_data_layers(level)}) USING (package_id, number)")
    columns += ["is_approximate"] * request.has(_PLACE) + ["class_path", "object"]
    if looks_around:
        is_lost = "root_path <> 'None' AND x + y + z ISNULL" if request.has(_PLACE) else "false"
        columns.append(PROBLEM.replace("is_unread", f"is_unread OR {is_lost}"))
    if request.has(_TURN_AND_SCALE):
        columns += (f"{sql} AS {name}" for name, sql in _TURN_AND_SCALE.items())
    joined = "".join(f" LEFT JOIN {join}" for join in joins)
    session.publish("actors", f"SELECT {', '.join(columns)} FROM {actors} {joined}")


def _folders(level: str) -> str:
    """Select `map_id`, `guid` and `path`. A deleted folder's actors belong to the one above."""
    rows = f"SELECT package_id, number, map_id FROM {level} WHERE class = 'ActorFolder'"
    return f"""
        WITH RECURSIVE folders AS (
            SELECT DISTINCT ON (map_id, guid) map_id, guid, parent,
                   if(is_deleted = 'True', NULL, label) AS label
            FROM ({own_values(rows, _FOLDER)}) ORDER BY map_id, guid, parent, label),
        paths AS (
            SELECT map_id, guid, label AS path FROM folders
            WHERE coalesce(trim(parent, '0-'), '') = ''
            UNION ALL
            SELECT f.map_id, f.guid, nullif(concat_ws('/', path, label), '')
            FROM paths p JOIN folders f ON f.map_id = p.map_id AND f.parent = p.guid
            WHERE trim(parent, '0-') <> '')
        FROM paths"""


def _data_layers(level: str) -> str:
    """Select each actor's layers, named by their assets or, in 5.0, by objects of the map."""
    rows = f"SELECT package_id, number, map_id, name FROM {level} WHERE class LIKE '%DataLayer%'"
    labels = f"""SELECT map_id, name AS value, min(label) AS label
                 FROM ({own_values(rows, {"label": ["DataLayerLabel"]})}) GROUP BY ALL"""
    return rf"""
        SELECT package_id, number,
               list_sort(list(DISTINCT coalesce(label, regexp_extract(value, '[^./:]*$'))))
                   AS layers
        FROM {objects.VALUES} JOIN {level} USING (package_id, number)
        LEFT JOIN ({labels}) USING (map_id, value)
        WHERE (starts_with(path, 'DataLayer') OR path = 'ExternalDataLayerAsset')
          AND regexp_full_match(path, 'DataLayers\[\d+\]\.Name|\w*DataLayerAssets?(\[\d+\])?')
          AND actor = object AND type IN ('name', 'reference') AND value NOT IN ('None', '')
        GROUP BY package_id, number"""
