"""The one way in which a name gets a value.

In order: the tag, the stored property, the value that a parent Blueprint stores, a declared
default, and otherwise NULL. A property that could not be read stops the search at NULL.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING, Final, NamedTuple

from ueindex.classes.ancestry import CLASS_KEY, TAG, Lineage, package_of, short_name
from ueindex.classes.known import TypeName, known_tags
from ueindex.details import PROPERTIES
from ueindex.query import value_types
from ueindex.query.keys import Key, is_one_of
from ueindex.store.database import literal

if TYPE_CHECKING:
    from ueindex.query.session import Parameters, Session

PROPERTY_KEY: Final = "if(role = 'component', object || '.' || path, path)"
"""How a row of `property_rows` is asked for: a component's name comes first."""

_ASSETS_WITH: Final = f"""
    SELECT * FROM (SELECT package_id, record, name, class, class_path, label, is_main,
                          {CLASS_KEY} AS class_key {{}} FROM asset_rows)
    JOIN (SELECT package_id, package, file, size AS file_size FROM package_rows) USING (package_id)
"""
ASSETS: Final = _ASSETS_WITH.format("")


class Values(NamedTuple):
    """SQL for the columns of `ASSETS` and, for the n-th key, `value_n`, `source_n` and `type_n`.

    The last is the type of a stored property, and NULL for a tag or a default.
    """

    table: str
    keys: Sequence[Key]


def resolve(
    session: "Session",
    condition: str,
    keys: Sequence[Key],
    parameters: "Parameters" = None,
    unneeded: Collection[str] = (),
) -> Values:
    """The text of each key, for the rows of `ASSETS` that meet `condition`.

    Leaving out the `unneeded` columns saves copying their text.
    """
    in_use = defaultdict(list)
    for spelling in session.source.tag_keys:
        in_use[spelling.lower()].append(spelling)
    texts = sources = ""
    for n, key in enumerate(keys):
        names = [s for name in key.spellings for s in in_use[name.lower()]]
        tags = [TAG.format(literal(name)) for name in names]
        texts += f", coalesce({', '.join(tags) or 'NULL::VARCHAR'}) AS value_{n}"
        sources += f", if(value_{n} IS NULL, NULL, 'tag') AS source_{n}, NULL::VARCHAR AS type_{n}"
    columns = f"* EXCLUDE ({', '.join(unneeded)})" if unneeded else "*"
    query = f"SELECT {columns} FROM ({_ASSETS_WITH.format(texts)}) WHERE {condition}"
    tagged = session.temporary(query, parameters)
    table = f"(SELECT * {sources} FROM {tagged})"
    if not keys:
        return Values(table, keys)
    return Values(_with_stored(session, table, keys), keys)


def _with_stored(session: "Session", table: str, keys: Sequence[Key]) -> str:
    if session.source.can_fill(PROPERTIES) and not session.uses_properties:
        return table
    lacks = {n: f"value_{n} IS NULL AND NOT {_is_computed(session, k)}" for n, k in enumerate(keys)}
    (wanted,) = session.rows(
        f"SELECT {', '.join(f'bool_or({c})' for c in lacks.values())} FROM {table}"
    )
    slots = [n for n in lacks if wanted[n]]
    if not slots:
        return table
    if not session.uses_properties and not any(_needs(session, table, n, keys[n]) for n in slots):
        session.notice("This export holds no properties, so a missing tag is unknown.")
        return table
    subjects = session.temporary(
        f"""SELECT package_id, record, name, class_key,
                   if(contains(class, 'Blueprint'), package, '') AS blueprint
            FROM {table} WHERE {" OR ".join(f"({lacks[n]})" for n in slots)}"""
    )
    parents, defaults = _inheritance(session, subjects, {n: keys[n] for n in slots})
    scope = f"SELECT package_id FROM {subjects} UNION ALL SELECT parent_id FROM {parents}"
    session.fill(PROPERTIES, scope)
    # An unread struct or object hides what is in it, and an array replaces its parent's whole.
    paths = [
        (n, path, path == keys[n].name.lower())
        for n in slots
        for path in (*_outers(keys[n].name), f"{keys[n].name.lower()}.removed")
    ]
    asked = session.load({"slot": "INTEGER", "key": "VARCHAR", "exact": "BOOLEAN"}, paths)
    # The same test on the path alone, which DuckDB applies while it scans.
    own_paths = sorted({part for _, key, _ in paths for part in (key, key.partition(".")[2])})
    stored = session.temporary(
        f"""SELECT package_id, object, role, slot, exact, type,
                   (exact OR ends_with(key, '.removed')) AS is_part,
                   if(exact AND type <> 'unread', value, NULL) AS value
            FROM property_rows JOIN {asked} ON lower({PROPERTY_KEY}) = key
            WHERE {is_one_of("lower(path)", own_paths)} AND role <> 'row'
              AND (exact OR type IN ('unread', 'bytes', 'length', 'entries'))
              AND package_id IN ({scope})"""
    )
    if not session.rows(f"SELECT 1 FROM {stored} UNION ALL SELECT 1 FROM {defaults} LIMIT 1"):
        return table
    pivot = ", ".join(f"any_value(best) FILTER (slot = {n}) AS best_{n}" for n in slots)
    replaced = ", ".join(
        f"if({lacks[n]}, best_{n}.{part}, {part}_{n}) AS {part}_{n}"
        for n in slots
        for part in ("value", "source", "type")
    )
    return session.temporary(
        f"""WITH stored AS (FROM {stored}), candidates AS (
                SELECT package_id, record, slot, exact, is_part, type, value, 'property' AS source,
                       if(role = 'asset', 1, 0) AS rank
                FROM {subjects} JOIN stored USING (package_id)
                WHERE role <> 'asset' OR lower(object) IN (lower(name), '')
                UNION ALL
                SELECT s.package_id, record, slot, exact, is_part, type, value,
                       'inherited from ' || parent, 1 + depth
                FROM {subjects} s JOIN {parents} USING (class_key, blueprint)
                     JOIN stored ON stored.package_id = parent_id
                WHERE role <> 'asset' OR object = ''
                UNION ALL
                SELECT package_id, record, slot, true, true, NULL, value, 'default', 1000
                FROM {subjects} JOIN {defaults} USING (class_key, blueprint)
            ), nearest AS (
                SELECT package_id, record, slot,
                       arg_min({{'value': value, 'source': source, 'type': type}},
                               (rank, NOT exact, value)) AS first,
                       count(*) FILTER (is_part AND value IS DISTINCT FROM '0') AS parts
                FROM candidates GROUP BY package_id, record, slot
            ), chosen AS (
                -- A set or a map that builds on another does not tell its whole length.
                SELECT *, if(first.value IS NULL
                             OR first.type = 'entries' AND parts > (first.value <> '0')::INTEGER,
                             {{'value': NULL, 'source': 'unknown', 'type': NULL}}, first) AS best
                FROM nearest
            )
            SELECT t.* REPLACE ({replaced}) FROM {table} t LEFT JOIN (
                SELECT package_id, record, {pivot} FROM chosen GROUP BY package_id, record
            ) USING (package_id, record)"""
    )


def _of_classes(session: "Session", owners: Sequence[str]) -> str:
    classes = [key for owner in owners for key in session.ancestry.classes_within(owner)[0]]
    return f"({is_one_of('class_key', classes)})"


def _is_computed(session: "Session", key: Key) -> str:
    return _of_classes(session, key.classes if key.is_computed else ())


def _needs(session: "Session", table: str, slot: int, key: Key) -> bool:
    """Whether an asset lacks a key that its class is known to store."""
    if not key.is_tag or key.is_computed:
        return not key.is_tag
    in_use = set(map(str.lower, session.source.tag_keys))
    if key.is_named and not key.classes and key.name.lower() not in in_use:
        return True  # only the config knows it, so it may well be a stored property
    with_tag = f"SELECT class_key FROM {table} WHERE value_{slot} IS NOT NULL"
    return key.is_named and bool(
        session.rows(
            f"""SELECT 1 FROM {table} WHERE value_{slot} IS NULL
                AND ({_of_classes(session, key.classes)} OR class_key IN ({with_tag})) LIMIT 1"""
        )
    )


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
        )
        if parents
        else f"(SELECT *, 0 AS parent_id FROM {named})",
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
    keys = {n: k for n, k in enumerate(values.keys) if k.type not in value_types.FIT_ANYTHING}
    types = [key.type or "name" for key in values.keys]
    if not keys:
        return types
    # Keys share each pattern, since compiling one costs more than running it.
    texts, stored = (", ".join(f"{part}_{n}" for n in keys) for part in ("value", "type"))
    defaults = _defaults(session)
    declared = "".join(
        f" UNION ALL SELECT {n}, {literal(text)}, NULL"
        for n, key in keys.items()
        for text in defaults.get(key.name.lower(), {}).values()
    )
    is_read_once = all(key.type for key in keys.values())
    pairs = (session.view if is_read_once else session.temporary)(
        f"""SELECT DISTINCT unnest({list(keys)}) AS slot, unnest([{texts}]) AS text,
                            unnest([{stored}]) AS type
            FROM {values.table} {declared}"""
    )
    tests = " OR ".join(
        f"slot IN {[n for n, key in keys.items() if key.type == kind]} "
        f"AND {value_types.misfits(kind, 'text')}"
        for kind in {key.type for key in keys.values() if key.type}
    )
    misfits = f"SELECT slot, min(text) FROM {pairs} WHERE {tests or 'false'} GROUP BY 1 ORDER BY 1"
    undecided = [n for n, key in keys.items() if not key.type]
    for n, example in session.rows(misfits):
        if keys[n].is_firm:
            session.notice(
                f"{keys[n].name} is of type {keys[n].type}. Values that are not, such as "
                f"{literal(example[:60])}, became NULL. "
                "Give it another type under [tags] in ueindex.toml."
            )
        else:
            undecided.append(n)
    if undecided:
        mask = f"bit_and({value_types.fitting_types('text', 'type')})"
        for n, fitting in session.rows(
            f"SELECT slot, {mask} FROM {pairs} WHERE slot IN {undecided} GROUP BY 1"
        ):
            types[n] = value_types.inferred(fitting)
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
    session.fill(PROPERTIES, scope)
    rows = session.rows(
        f"""SELECT DISTINCT {PROPERTY_KEY} FROM property_rows
            WHERE role <> 'row' AND package_id IN ({scope}) ORDER BY 1"""
    )
    return [name for (name,) in rows]
