"""Reads objects into the index and gives SQL for them. Only what a question needs is read.

`read` selects rows of `object_rows`. Join `VALUES` to them `USING (package_id, number)`. Never
take either table whole: what else they hold depends on the questions that came before.
"""

from collections.abc import Collection, Iterable
from typing import Final

from ueindex.classes.names import short_name
from ueindex.scan.details import (
    ACTORS,
    OBJECT_CLASSES,
    OBJECTS,
    OF_CLASS,
    PROPERTIES,
    Choice,
    Detail,
)
from ueindex.session.base import BaseSession
from ueindex.sql.quoting import is_one_of, literal

VALUES: Final = "(FROM value_rows UNION ALL FROM inner_value_rows)"
"""Its columns are package_id, number, path, type and value. An `unread` value is its problem."""
EVERY_PACKAGE: Final = "SELECT package_id FROM package_rows"
MISSING: Final = "/Missing."
"""This prefix goes before the name of a Blueprint class that no file has."""
_READ_WHOLE_UP_TO: Final = 1000
"""Up to this many packages are read whole: that is quick, and the next property is then free."""


def read(
    session: BaseSession,
    *,
    classes: Collection[str] | None = None,
    names: Collection[str] | None = None,
    packages: str = EVERY_PACKAGE,
) -> str:
    """Return a SELECT of the objects of `classes` and their subclasses, or of all objects.

    `packages` selects the ids of the packages to look in. With `names`, only those whose name table
    has one of them need be read. Objects of others may come too, so test for the name.
    """
    if classes is not None:
        found, keys = read_classes(session, classes, packages, in_graphs=False)
        return f"FROM ({found}) WHERE {is_one_of('class_path', [k for k in keys if keys[k]])}"
    session.fill(with_names(session, OBJECTS, names) if names else OBJECTS, packages)
    return f"FROM object_rows WHERE NOT is_graph_node AND {within(packages)}"


def read_actors(session: BaseSession, packages: str) -> str:
    """Return a SELECT of the live placed actors in these packages, without their contents."""
    session.fill(ACTORS, packages)
    return f"FROM object_rows WHERE actor = object AND {within(packages)}"


def with_names(session: BaseSession, detail: Detail, names: Iterable[str]) -> Detail:
    """Narrow `OBJECTS` or `PROPERTIES` to the packages whose name table has one of `names`."""
    lowered = frozenset(map(str.lower, names))
    if (former := session.redirects.former_names(lowered)) is None:
        return detail
    lowered |= former
    return detail._replace(
        name=f"{detail.name} with {', '.join(sorted(lowered))}",
        choice=(detail.choice or Choice())._replace(names=lowered),
        implied_by=(detail.name, *detail.implied_by),
    )


def within(packages: str) -> str:
    """Return a condition on `package_id`. It is `true` for every package, which saves a join."""
    return "true" if packages == EVERY_PACKAGE else f"package_id IN ({packages})"


def classes_in(
    session: BaseSession, ancestors: Collection[str], packages: str
) -> dict[str, bool | None]:
    """Return the stored class names that are (True) or may be (None) below `ancestors`."""
    stored = session.cached(_stored_classes)
    if packages not in stored:
        session.fill(OBJECT_CLASSES, packages)
        in_use = f"SELECT DISTINCT class FROM object_class_rows WHERE {within(packages)}"
        stored[packages] = [name for (name,) in session.rows(in_use)]
    # Many Blueprints share a parent, which answers for them unless they are what is asked for.
    by_parent = not any(name.endswith("_C") for name in ancestors)
    verdicts = {
        name: _any_of(
            session.ancestry.is_a(path, ancestor)
            for path in meanings(session, name, by_parent=by_parent)
            for ancestor in ancestors
        )
        for name in stored[packages]
    }
    return {name: verdict for name, verdict in verdicts.items() if verdict is not False}


def _stored_classes(session: BaseSession) -> dict[str, list[str]]:
    return {}


def _any_of(verdicts: Iterable[bool | None]) -> bool | None:
    each = set(verdicts)
    return True in each or (None if None in each else False)


def read_named(
    session: BaseSession, names: Collection[str], packages: str, *, in_graphs: bool = False
) -> str:
    """Return a SELECT of the objects whose files give them one of these short class names.

    The actor that one lies in is read too. Only with `in_graphs` are graph nodes sure to be there.
    """
    session.fill(OBJECT_CLASSES, packages)
    holders = f"FROM object_class_rows WHERE {is_one_of('class', names)} AND {within(packages)}"
    if session.project and names:
        # Reading all the objects of a package leaves out its graphs.
        graphs = "SELECT package_id FROM object_class_rows WHERE ends_with(class, 'Graph')"
        whole = f"SELECT package_id FROM filled_rows WHERE detail = {literal(OBJECTS.key)}"
        done = f"FROM filled_rows WHERE starts_with(detail, {literal(OF_CLASS)})"
        lacking = f"""SELECT package_id FROM (
                          SELECT package_id, {literal(OF_CLASS)} || lower(class) AS detail {holders}
                      ) ANTI JOIN ({done}) USING (package_id, detail)
                      WHERE package_id NOT IN ({whole}{f" EXCEPT {graphs}" * in_graphs})"""
        choice = Choice(classes=frozenset(map(str.lower, names)))
        session.fill(OBJECTS._replace(name="chosen objects", choice=choice), lacking)
        session.rename_objects(f"SELECT package_id {holders}")
    current = {short_name(session.redirects.class_of_object(name)) for name in names}
    # An object without a name stands for all those of a package whose objects cannot be listed.
    return f"""FROM object_rows WHERE {within(packages)} AND {in_graphs or "NOT is_graph_node"}
               AND ({is_one_of("class", sorted({*names, *current}))}
                    OR object = '' AND package_id IN (SELECT package_id {holders}))"""


def read_classes(
    session: BaseSession,
    ancestors: Collection[str],
    packages: str,
    *,
    in_graphs: bool,
    doubtful_in: str | None = None,
) -> tuple[str, dict[str, bool | None]]:
    """Return a SELECT of objects, and for each `class_path` whether it is below `ancestors`.

    It has those of unknown ancestry too, of the packages that `doubtful_in` selects.
    """
    verdicts = classes_in(session, ancestors, packages)
    certain = sorted(name for name in verdicts if verdicts[name])
    doubtful = sorted(verdicts.keys() - certain)
    if doubtful and doubtful_in == packages:
        certain, doubtful = sorted(verdicts), []
    found = read_named(session, certain, packages, in_graphs=in_graphs)
    if doubtful and doubtful_in:
        more = read_named(session, doubtful, doubtful_in, in_graphs=in_graphs)
        found += f" UNION ALL FROM ({more}) ANTI JOIN ({found}) USING (package_id, number)"
    found = f"FROM {session.temporary(found)}"
    places = session.rows(
        f"""SELECT class_path, bool_or(actor = object), bool_or("outer" = actor) FROM ({found})
            WHERE class_path NOTNULL GROUP BY 1 ORDER BY 1"""
    )
    ancestry, settled = session.ancestry, {}
    for path, is_placed, is_in_actor in places:
        settled[path] = _any_of(
            ancestry.is_a_by_place(path, ancestor, is_actor=bool(is_placed))
            if is_placed or is_in_actor
            else ancestry.is_a(path, ancestor)
            for ancestor in ancestors
        )
    return found, settled


def read_assets(session: BaseSession, packages: str, names: Collection[str] = ()) -> None:
    """Have all but the inner objects read, for `property_rows`.

    With `names`, packages whose name table has none of them may be passed over.
    """
    many = f"FROM ({packages}) LIMIT 1 OFFSET {_READ_WHOLE_UP_TO}"
    is_narrowed = names and session.rows(many)
    session.fill(with_names(session, PROPERTIES, names) if is_narrowed else PROPERTIES, packages)


def meanings(session: BaseSession, name: str, *, by_parent: bool = False) -> list[str]:
    """List the classes that a stored short name may mean or, `by_parent`, Blueprints' parents."""
    current = short_name(session.redirects.class_of_object(name))
    if not current.endswith("_C"):
        return [current]
    found = session.ancestry.namesakes.get(current.lower(), ())
    paths = dict.fromkeys(each.parent if by_parent and each.parent else each.path for each in found)
    return list(paths) or [MISSING + current]
