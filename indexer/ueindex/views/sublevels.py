"""The table `sublevels`: the maps that a map streams in, or places as level instances."""

from ueindex.query.session import Session
from ueindex.session import objects
from ueindex.sql.statement import Statement
from ueindex.views.actors import LABEL
from ueindex.views.level_objects import TableRequest, level_objects
from ueindex.views.property_columns import effective_values, own_values


def make_sublevels(session: Session, statement: Statement | None) -> None:
    level = level_objects(session, TableRequest.of(session, "sublevels", statement))
    listed = f"""SELECT package_id, value AS object_path FROM {objects.VALUES}
                 WHERE starts_with(path, 'StreamingLevels[')"""
    streamed = own_values(
        f"FROM {level} SEMI JOIN ({listed}) USING (package_id, object_path)",
        {"world": ["WorldAsset", "PackageName"]},
    )
    actors = f"FROM {level} WHERE actor = object"
    placed = effective_values(session, actors, {"world": ["WorldAsset"], "label": ["ActorLabel"]})
    session.publish(
        "sublevels",
        f"""SELECT map, nullif(split_part(world, '.', 1), 'None') AS sublevel, kind, package, name,
                   label, class
            FROM (SELECT map, world, package, name, NULL AS label, class,
                         if(class = 'LevelStreamingAlwaysLoaded', 'always loaded', 'streamed')
                             AS kind
                  FROM ({streamed})
                  UNION ALL
                  SELECT map, world, package, name, {LABEL}, class, 'level instance'
                  FROM ({placed}) WHERE world <> 'None')""",
    )
