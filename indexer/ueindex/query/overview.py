"""What `tags` shows: each key of a class, with its type, how common it is and its values."""

from typing import TYPE_CHECKING, Any, Final

from ueindex.classes.known import TypeName
from ueindex.query.columns import Columns
from ueindex.query.session import Session
from ueindex.sql.quoting import is_one_of, literal
from ueindex.values import display_names, value_types, values
from ueindex.values.class_defaults import known_defaults
from ueindex.values.editor_enums import with_display_names
from ueindex.values.keys import Key
from ueindex.values.lookup import Lookup
from ueindex.values.stored_values import as_loaded, rows_of
from ueindex.values.subjects import Subjects

if TYPE_CHECKING:
    import pyarrow as pa

_COMMONEST: Final = 4
_LONGEST_VALUE: Final = 60
_COLUMNS: Final = {
    "key": "VARCHAR",
    "source": "VARCHAR",
    "type": "VARCHAR",
    "assets": "BIGINT",
    "share": "DOUBLE",
    "values": "VARCHAR",
}


def overview(session: Session, class_name: str, properties: bool) -> "pa.Table":
    known = Columns.of(session, session.ancestry.require(class_name))
    members = known.members.certain()
    ((total, are_assets),) = session.rows(f"SELECT count(*), bool_and(is_asset) {members.select()}")
    keys = known.tags
    tags = _describe(session, _tag_counts(session, members, keys), keys)
    untagged = {name: key for name, key in known.engine_properties.items() if name not in tags}
    rows: list[tuple[Any, ...]] = [
        (key.column, "tag" if key.is_tag else "default", *tags.get(name, (key.type, 0, None)))
        for name, key in keys.items()
        if name not in untagged
    ]
    for name, key in untagged.items():
        default = known_defaults(session).of(known.class_name, name)
        source = default.source or "engine"
        rows.append((key.column, source, key.type or "name", None, default.value))
    rows += [(each.name, "computed", each.type, None, None) for each in known.computed()]
    if properties or are_assets is False:  # an inner object has no tags
        stored = _describe(session, _stored_counts(session, members), keys)
        rows += [(Key.stored(name).column, "property", *rest) for name, rest in stored.items()]
    shares = [None if row[3] is None or not total else round(row[3] / total, 3) for row in rows]
    table = session.load(
        _COLUMNS, ((*row[:4], share, row[4]) for row, share in zip(rows, shares, strict=True))
    )
    return session.table(f"FROM {table} ORDER BY lower(key), source")


def _tag_counts(session: Session, members: Subjects, keys: dict[str, Key]) -> str:
    pairs = [(spelling.lower(), name) for name, key in keys.items() for spelling in key.spellings]
    spellings = session.load({"spelling": "VARCHAR", "name": "VARCHAR"}, pairs)
    counts = session.temporary(
        f"""SELECT name, value, NULL::VARCHAR AS stored_as, count(*) AS uses
            FROM (SELECT unnest(tag_keys) AS key, unnest(tag_values) AS value
                  FROM {members.rows} WHERE {members.condition})
            JOIN {spellings} ON lower(key) = spelling WHERE value IS NOT NULL GROUP BY ALL"""
    )
    enums = f"SELECT DISTINCT name FROM {counts} WHERE contains(value, '{display_names.STORED}')"
    if not (names := [name for (name,) in session.rows(enums)]):
        return counts
    tagged = values.from_tags(session, members, [keys[name] for name in names])
    shown, each = with_display_names(session, tagged, members.objects)
    return session.temporary(
        f"""FROM {counts} WHERE NOT {is_one_of("name", names)} UNION ALL
            SELECT *, NULL, count(*) FROM (
                SELECT unnest([{", ".join(map(literal, names))}]),
                       unnest([{", ".join(value.text for value in each)}]) AS value
                FROM {shown}) WHERE value NOTNULL GROUP BY ALL"""
    )


def _stored_counts(session: Session, members: Subjects) -> str:
    holders = Lookup(session, members.select(), members.objects, {}).holders
    own = as_loaded(session, rows_of(session, holders))
    return session.temporary(
        f"""SELECT prefix || path AS name, {display_names.shown(session, "value")} AS value,
                   type AS stored_as, count(DISTINCT holder) AS uses
            FROM ({own}) WHERE type <> 'unread' AND NOT contains(path, '[') GROUP BY ALL"""
    )


def _describe(
    session: Session, table: str, keys: dict[str, Key]
) -> dict[str, tuple[TypeName | None, int, str | None]]:
    """`table` has each name, value and `stored_as` with its number of uses."""
    mask = f"bit_and({value_types.fitting_types('value', 'stored_as')})"
    rows = session.rows(f"SELECT name, {mask}, sum(uses) FROM {table} GROUP BY 1")
    declared = {name: key.type for name, key in keys.items()}
    types = {
        name: declared.get(name.lower()) or value_types.inferred(mask) for name, mask, _ in rows
    }
    typed = session.load({"name": "VARCHAR", "type": "VARCHAR"}, types.items())
    summaries: dict[str, Any] = {}
    for kind in set(types.values()):
        summaries |= session.rows(
            f"""SELECT name, {_summary(kind)} FROM (
                    SELECT name, {value_types.converted(kind, "value")} AS v, sum(uses) AS uses
                    FROM {table} JOIN {typed} USING (name) WHERE type = ? GROUP BY ALL)
                GROUP BY name""",
            [kind],
        )
    return {name: (types[name], int(count), summaries[name]) for name, _, count in rows}


def _summary(kind: TypeName) -> str:
    if kind == "size":
        least, most = (
            f"{pick}(concat_ws('x', v.x, v.y, v.z), (greatest(v.x, v.y, v.z), v))"
            for pick in ("arg_min", "arg_max")
        )
    elif kind in ("integer", "float", "date"):
        least, most = "min(v)::VARCHAR", "max(v)::VARCHAR"
    else:
        spelt = "if(v::VARCHAR = '', '(empty)', coalesce(v::VARCHAR, 'None'))"
        text = f"left({spelt}, {_LONGEST_VALUE})"
        commonest = f"list({text} || ' (' || uses || ')' ORDER BY uses DESC, v)[:{_COMMONEST}]"
        return f"array_to_string({commonest}, ', ') || if(count(*) > {_COMMONEST}, ', ...', '')"
    return f"if({least} = {most}, {least}, {least} || ' to ' || {most})"
