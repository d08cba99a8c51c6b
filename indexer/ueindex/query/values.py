"""The one way in which a name gets a value.

In order: the tag, the stored property, the value that a parent Blueprint stores, a declared
default, and otherwise NULL. A property that could not be read stops the search at NULL.
"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Final, NamedTuple

from ueindex.classes.ancestry import CLASS_KEY, Lineage, package_of, short_name
from ueindex.classes.known import TypeName, known_tags
from ueindex.details import PROPERTIES
from ueindex.query import value_types
from ueindex.query.keys import Key, is_one_of
from ueindex.reporter import count_of
from ueindex.store.database import literal

if TYPE_CHECKING:
    from ueindex.query.session import Parameters, Session

PROPERTY_KEY: Final = "if(role = 'component', object || '.' || path, path)"
"""How a row of `property_rows` is asked for: a component's name comes first."""

ASSETS: Final = f"""
    SELECT package_id, record, package, name, class, class_path, label, file, size AS file_size,
           is_main, {CLASS_KEY} AS class_key
    FROM asset_rows JOIN package_rows USING (package_id)"""


class Values(NamedTuple):
    """A table with the columns of `ASSETS` and, for the n-th key, `value_n` and `source_n`."""

    table: str
    keys: Sequence[Key]


def resolve(
    session: "Session", condition: str, keys: Sequence[Key], parameters: "Parameters" = None
) -> Values:
    """The text of each key, for the rows of `ASSETS` that meet `condition`."""
    assets = f"FROM ({ASSETS}) WHERE {condition}"
    if not keys:
        return Values(session.temporary(assets, parameters), keys)
    spellings = [[spelling.lower() for spelling in key.spellings] for key in keys]
    pivot = ", ".join(
        f"max(value) FILTER ({is_one_of('tag', names)}) AS value_{n}"
        for n, names in enumerate(spellings)
    )
    sources = ", ".join(
        f"if(value_{n} IS NULL, NULL, 'tag') AS source_{n}" for n in range(len(keys))
    )
    table = session.temporary(
        f"""WITH chosen AS ({assets})
            SELECT *, {sources} FROM chosen LEFT JOIN (
                SELECT package_id, record, {pivot}
                FROM (SELECT package_id, record, lower(key) AS tag, value FROM tag_rows)
                SEMI JOIN chosen USING (package_id, record)
                WHERE {is_one_of("tag", [name for names in spellings for name in names])}
                GROUP BY package_id, record
            ) USING (package_id, record)""",
        parameters,
    )
    return Values(_with_stored(session, table, keys), keys)


def _with_stored(session: "Session", table: str, keys: Sequence[Key]) -> str:
    lacks = {n: f"value_{n} IS NULL AND NOT {_is_computed(session, k)}" for n, k in enumerate(keys)}
    (wanted,) = session.rows(
        f"SELECT {', '.join(f'bool_or({c})' for c in lacks.values())} FROM {table}"
    )
    slots = [n for n in lacks if wanted[n]]
    if slots and not session.uses_properties and all(keys[n].is_tag for n in slots):
        if not session.source.can_fill(PROPERTIES):
            session.notice("This export holds no properties, so a missing tag is unknown.")
        return table
    if not slots:
        return table
    subjects = session.temporary(
        f"""SELECT package_id, record, name, class_key,
                   if(contains(class, 'Blueprint'), package, '') AS blueprint
            FROM {table} WHERE {" OR ".join(f"({lacks[n]})" for n in slots)}"""
    )
    parents, defaults = _inheritance(session, subjects, {n: keys[n] for n in slots})
    session.source.fill(
        PROPERTIES, f"SELECT package_id FROM {subjects} UNION ALL SELECT parent_id FROM {parents}"
    )
    # An unread struct or object hides what is in it, and an array replaces its parent's whole.
    paths = [
        (n, path, path == keys[n].name.lower()) for n in slots for path in _outers(keys[n].name)
    ]
    asked = session.load({"slot": "INTEGER", "key": "VARCHAR", "exact": "BOOLEAN"}, paths)
    pivot = ", ".join(f"any_value(best) FILTER (slot = {n}) AS best_{n}" for n in slots)
    replaced = ", ".join(
        f"if({lacks[n]}, best_{n}.{part}, {part}_{n}) AS {part}_{n}"
        for n in slots
        for part in ("value", "source")
    )
    return session.temporary(
        f"""WITH stored AS (
                SELECT package_id, object, role, slot, exact,
                       if(exact AND type <> 'unread', value, NULL) AS value
                FROM property_rows JOIN {asked} ON lower({PROPERTY_KEY}) = key
                WHERE role <> 'row'
                  AND package_id IN (SELECT package_id FROM {subjects}
                                     UNION ALL SELECT parent_id FROM {parents})
            ), candidates AS (
                SELECT package_id, record, slot, exact, value, 'property' AS source,
                       if(role = 'asset', 1, 0) AS rank
                FROM {subjects} JOIN stored USING (package_id)
                WHERE role <> 'asset' OR lower(object) IN (lower(name), '')
                UNION ALL
                SELECT s.package_id, record, slot, exact, value, 'inherited from ' || parent,
                       1 + depth
                FROM {subjects} s JOIN {parents} USING (class_key, blueprint)
                     JOIN stored ON stored.package_id = parent_id
                WHERE role <> 'asset' OR object = ''
                UNION ALL
                SELECT package_id, record, slot, true, value, 'default', 1000
                FROM {subjects} JOIN {defaults} USING (class_key, blueprint)
            ), chosen AS (
                SELECT package_id, record, slot,
                       arg_min({{'value': value, 'source': if(value IS NULL, 'unknown', source)}},
                               (rank, NOT exact, value)) AS best
                FROM candidates GROUP BY package_id, record, slot
            )
            SELECT t.* REPLACE ({replaced}) FROM {table} t LEFT JOIN (
                SELECT package_id, record, {pivot} FROM chosen GROUP BY package_id, record
            ) USING (package_id, record)"""
    )


def _is_computed(session: "Session", key: Key) -> str:
    classes = [c for owner in key.computed_for for c in session.ancestry.classes_within(owner)[0]]
    return f"({is_one_of('class_key', classes)})"


def _outers(path: str) -> Iterator[str]:
    """`a.b[1]` gives itself, `a.b`, `a` and the keys of unread objects that it could be in."""
    path = path.lower()
    yield from {path, ""} | {path[:end] for end, letter in enumerate(path) if letter in ".["}
    if "." in path:
        yield from {f"{path.partition('.')[0]}.", "components."}


def _inheritance(session: "Session", subjects: str, keys: dict[int, Key]) -> tuple[str, str]:
    """Tables of each kind of subject's parent Blueprints, and of the defaults that apply to it."""
    ancestry, declared = session.ancestry, _defaults(session)
    declaring = {n: declared[k.name.lower()] for n, k in keys.items() if k.name.lower() in declared}
    parents, defaults = list[tuple[object, ...]](), list[tuple[object, ...]]()
    for class_key, package in session.rows(f"SELECT DISTINCT class_key, blueprint FROM {subjects}"):
        blueprint = ancestry.blueprints.get(package.lower()) if package else None
        if not blueprint and not declaring and class_key.startswith("/Script/"):
            continue
        lineages = [
            ancestry.lineage(path) for path in (blueprint and blueprint.path, class_key) if path
        ]
        for depth, path in enumerate(lineages[0].blueprints[bool(blueprint) :], 1):
            parents.append((class_key, package, package_of(path), depth))
        for slot, by_class in declaring.items():
            if (value := _nearest(by_class, lineages)) is not None:
                defaults.append((class_key, package, slot, value))
    kind = {"class_key": "VARCHAR", "blueprint": "VARCHAR"}
    named = session.load({**kind, "parent": "VARCHAR", "depth": "INTEGER"}, parents)
    return (
        session.temporary(
            f"""SELECT n.*, package_id AS parent_id
                FROM {named} n JOIN package_rows ON lower(parent) = lower(package)"""
        ),
        session.load({**kind, "slot": "INTEGER", "value": "VARCHAR"}, defaults),
    )


def _defaults(session: "Session") -> dict[str, dict[str, str]]:
    """By lower-case key, then by lower-case class."""
    found: dict[str, dict[str, str]] = {
        tag.name.lower(): dict.fromkeys(map(str.lower, tag.classes), tag.default)
        for tag in known_tags()
        if tag.default is not None
    }
    for owner, values in session.declarations.defaults.items():
        for name, value in values.items():
            found.setdefault(name.lower(), {})[short_name(owner).lower()] = value
    return found


def _nearest(by_class: dict[str, str], lineages: list[Lineage]) -> str | None:
    for lineage in lineages:
        # A parent Blueprint that we cannot read may override what is declared above it.
        names = lineage.names[: len(lineage.blueprints) if lineage.lacks_blueprint else None]
        for name in map(str.lower, names):
            if (value := by_class.get(name, by_class.get(name.removesuffix("_c")))) is not None:
                return value
    return None


def types_of(session: "Session", values: Values) -> list[TypeName]:
    """Each key's type: declared, or inferred from these values. Says what does not fit."""
    checks = []
    for n, key in enumerate(values.keys):
        if key.type not in ("text", "name", "enum"):
            odd = value_types.misfits(key.type, "text") if key.type else "false"
            mask = "NULL" if key.type and key.is_firm else value_types.fitting_types("text")
            checks.append(
                f"""SELECT {n}, bit_and(({mask})::INTEGER), count(*) FILTER ({odd}),
                           min(text) FILTER ({odd})
                    FROM (SELECT DISTINCT value_{n} AS text FROM {values.table})"""
            )
    types = [key.type or "text" for key in values.keys]
    for n, mask, odd_count, example in session.rows(" UNION ALL ".join(checks)) if checks else ():
        key = values.keys[n]
        if not key.type or (odd_count and not key.is_firm):
            types[n] = value_types.inferred(mask)
        elif odd_count:
            session.notice(
                f"{key.name} is of type {key.type}, but holds "
                f"{count_of(odd_count, 'other value')}, such as {literal(example[:60])}, which "
                "became NULL. Give it another type under [tags] in ueindex.toml."
            )
    return types


def stored_keys(session: "Session", condition: str, parameters: "Parameters" = None) -> list[str]:
    """Every name under which these assets, or their parent Blueprints, store a property."""
    subjects = session.temporary(
        f"""SELECT package_id, class_key, if(contains(class, 'Blueprint'), package, '') AS blueprint
            FROM ({ASSETS}) WHERE {condition}""",
        parameters,
    )
    parents, _ = _inheritance(session, subjects, {})
    scope = f"SELECT package_id FROM {subjects} UNION ALL SELECT parent_id FROM {parents}"
    session.source.fill(PROPERTIES, scope)
    rows = session.rows(
        f"""SELECT DISTINCT {PROPERTY_KEY} FROM property_rows
            WHERE role <> 'row' AND package_id IN ({scope}) ORDER BY 1"""
    )
    return [name for (name,) in rows]
