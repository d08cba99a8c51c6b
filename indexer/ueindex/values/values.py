"""The one way in which a subject gets a value: from its tag, or else by a `Lookup`."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import Final, NamedTuple

from ueindex.classes.defaults import ENGINE_DEFAULT, UNKNOWN_DEFAULT
from ueindex.classes.engine import old_names
from ueindex.classes.names import OWN_TAGS, TAG
from ueindex.scan.details import PROPERTIES
from ueindex.session.base import BaseSession, Parameters
from ueindex.session.cooked_sizes import cooked_size_sql, is_cooked_size
from ueindex.sql.quoting import is_one_of, literal, replaced_by
from ueindex.values import body_setup, display_names, enum_tags, value_types
from ueindex.values.archetypes import UNREAD
from ueindex.values.class_defaults import DECLARED, declared_defaults
from ueindex.values.keys import Key
from ueindex.values.lookup import STORED_HERE, Lookup
from ueindex.values.stored_values import as_loaded, for_keys, may_have_old_name, rows_of
from ueindex.values.subjects import Subjects
from ueindex.values.unknown import Unknown, number_of

FOUND: Final = ("value", "source", "type", "unknown", "is_unread")
"""What is found of a subject for a key, in the order of the fields of `Value`."""


class Value(NamedTuple):
    """SQL for what each row of `Values.table` has for one key."""

    key: Key
    text: str
    """NULL if it is unknown."""
    source: str
    stored_as: str
    """The type of a stored property. NULL for a tag or a default."""
    unknown: str
    """The number of an `Unknown`, or NULL."""
    is_unread: str
    """It is stored, but we cannot tell it."""


class Values(NamedTuple):
    table: str
    """With the columns of `Subjects.select`, too."""
    each: Sequence[Value]
    """In the order of the keys."""


def resolve(
    session: BaseSession,
    subjects: Subjects,
    keys: Sequence[Key],
    parameters: Parameters = None,
    unneeded: Collection[str] = (),
) -> Values:
    """`parameters` are of the subjects' condition. The `unneeded` columns are not copied."""
    values = from_tags(session, subjects, keys, parameters, unneeded)
    if not keys or _is_tags_only(session):
        return values
    tests = _lacking(session, values)
    if tests and PROPERTIES.name in session.lacking:
        _require_tagged(session, values, tests)
    elif tests:
        values = _filled_in(
            session, values, tests, _found(session, values, subjects.objects, tests)
        )
    return _past_redirectors(session, with_display_names(session, values, subjects.objects, tests))


def from_tags(
    session: BaseSession,
    subjects: Subjects,
    keys: Sequence[Key],
    parameters: Parameters = None,
    unneeded: Collection[str] = (),
) -> Values:
    """The first step, which alone needs nothing but headers."""
    in_use, texts, each = session.cached(_spellings), "", []
    for n, key in enumerate(keys):
        names = [s for name in key.spellings for s in in_use.get(name.lower(), ())]
        tags, source = [TAG.format(literal(name)) for name in names], "tag"
        if is_cooked_size(session, key.name):
            tags, source = [cooked_size_sql(session)], "build"
        text, stored = f"ueindex_value_{n}", f"coalesce({', '.join(tags) or 'NULL::VARCHAR'})"
        if tags and key.type == "enum" and key.classes:
            stored = replaced_by(old_names.values_of_property(key.classes[0], key.name), stored)
        texts += f", {stored} AS {text}"
        unknown = f"if({text} ISNULL, {number_of(session, Unknown('computed', key.name))}, NULL)"
        source = f"if({text} ISNULL, NULL, '{source}')"
        each.append(Value(key, text, source, "NULL::VARCHAR", unknown, "false"))
    columns = f"* EXCLUDE ({', '.join(unneeded)})" if unneeded else "*"
    query = f"SELECT {columns} {subjects.select(texts)}"
    is_read_once = _is_tags_only(session) and not parameters
    return Values(f"({query})" if is_read_once else session.temporary(query, parameters), each)


def _spellings(session: BaseSession) -> dict[str, list[str]]:
    """Those that tags have, by lower-case key."""
    in_use = defaultdict(list)
    for spelling in session.tag_keys:
        in_use[spelling.lower()].append(spelling)
    return in_use


def _is_tags_only(session: BaseSession) -> bool:
    """By choice, as in writing an export."""
    return session.has(PROPERTIES.table) and not session.uses_properties


def _lacking(session: BaseSession, values: Values) -> dict[int, str]:
    """By slot, a test for the rows whose value is to be looked up."""
    lists = ", ".join(f"list(DISTINCT class_key) FILTER ({v.text} ISNULL)" for v in values.each)
    ((every, *lacking),) = session.rows(
        f"SELECT list(DISTINCT class_key), {lists} FROM {values.table}"
    )
    tests = {}
    for n, (value, classes) in enumerate(zip(values.each, lacking, strict=True)):
        computed = [path for path in classes or () if _is_computed(session, value.key, path)]
        if len(computed) < len(classes or ()):
            tests[n] = f"{value.text} ISNULL AND NOT ({is_one_of('class_key', computed)})"
        if stale := _may_have_stale_tag(session, value.key, every or ()):
            tests[n] = f"({tests.get(n, 'false')} OR {is_one_of('class_key', stale)})"
    return tests


def _is_computed(session: BaseSession, key: Key, class_key: str) -> bool:
    owners = key.classes if key.is_computed and key.name.lower() not in body_setup.TAGS else ()
    return any(session.ancestry.is_a(class_key, owner) for owner in owners)


def _may_be_own_tag(session: BaseSession, key: Key) -> bool:
    return not key.classes and key.name.lower() in session.cached(_spellings)


def _may_have_stale_tag(session: BaseSession, key: Key, classes: Collection[str]) -> list[str]:
    """The tag of a project's own property keeps what the asset inherited when it was saved."""
    if not (_may_be_own_tag(session, key) and session.uses_properties):
        return []
    ancestry, code = session.ancestry, session.declarations.code
    return [
        path
        for path in classes
        if ancestry.is_blueprint(path)
        or (origin := ancestry.lineage(path).link.origin) == "blueprint"
        or (origin == "project" and key.name.lower() in code().classes_with)
    ]


def _true_of_any(session: BaseSession, table: str, tests: Mapping[int, str]) -> dict[int, str]:
    each = "".join(f", bool_or({test})" for test in tests.values())
    ((_, *verdicts),) = session.rows(f"SELECT count(*) {each} FROM {table}") if tests else [[0]]
    return {n: tests[n] for n, verdict in zip(tests, verdicts, strict=True) if verdict}


def _meeting(values: Values, tests: Mapping[int, str]) -> str:
    return f"FROM {values.table} WHERE ({') OR ('.join(tests.values())})"


def _found(
    session: BaseSession, values: Values, inner: str | None, tests: Mapping[int, str]
) -> str:
    """A SELECT of `subject`, `slot` and `FOUND`: from a feature that computes it, or a `Lookup`."""
    keys, subjects = {n: values.each[n].key for n in tests}, _meeting(values, tests)
    parts, rest, taken = [], dict(keys), ["false"]
    for computed in session.computed:
        names = {n: key.name for n, key in keys.items() if computed.is_named(key.name)}
        if not names:
            continue
        classes = (path for (path,) in session.rows(f"SELECT DISTINCT class_key FROM ({subjects})"))
        within = [
            c for c in classes if any(session.ancestry.is_a(c, of) for of in computed.classes)
        ]
        if within:
            own = session.temporary(
                f"""SELECT package_id, subject FROM ({subjects})
                    WHERE {is_one_of("class_key", within)}"""
            )
            parts.append(computed.module().compute(session, Subjects.among(own, inner), names))
            taken.append(f"slot IN {list(names)} AND subject IN (SELECT subject FROM {own})")
        if not computed.is_shared:
            rest = {n: key for n, key in rest.items() if n not in names}
    if rest:
        found = Lookup(session, subjects, inner, rest).found()
        parts.append(f"FROM ({found}) WHERE NOT ({' OR '.join(taken)})")
    blank = """SELECT 0::BIGINT AS subject, 0 AS slot, '' AS value, '' AS source, '' AS type,
                      0 AS unknown, false AS is_unread WHERE false"""
    return " UNION ALL BY NAME ".join(f"({part})" for part in (blank, *parts))


def _filled_in(
    session: BaseSession,
    values: Values,
    tests: Mapping[int, str],
    found: str,
    *,
    always: bool = False,
) -> Values:
    """A copy in which each slot that meets its test has what was found.

    Unless `always`, a tag gives way only to what the asset inherits.
    """
    packed = f"struct_pack({', '.join(FOUND)})"
    pivot = ", ".join(f"any_value({packed}) FILTER (slot = {n}) AS found_{n}" for n in tests)
    each, replaced, added = list(values.each), list[str](), list[str]()
    for n, test in tests.items():
        old, new = each[n], f"found_{n}"
        outweighs = always or f"{old.text} ISNULL OR {_outweighs_tag(session, old.key, new)}"
        is_new = f"{test} AND {new} NOTNULL AND ({outweighs})"
        parts = {
            "source": f"{new}.source",
            "type": f"{new}.type",
            "unknown": f"if({new}.value ISNULL, coalesce({new}.unknown, {old.unknown}), NULL)",
            "is_unread": f"coalesce({new}.is_unread, false)",
        }
        names = [f"{old.text}_{name}{'_again' * always}" for name in parts]
        replaced.append(f"if({is_new}, {new}.value, {old.text}) AS {old.text}")
        added += (
            f"if({is_new}, {sql}, {before}) AS {name}"
            for sql, before, name in zip(parts.values(), old[2:], names, strict=True)
        )
        each[n] = Value(old.key, old.text, *names)
    table = session.temporary(
        f"""SELECT t.* REPLACE ({", ".join(replaced)}), {", ".join(added)} FROM {values.table} t
            LEFT JOIN (SELECT subject, {pivot} FROM ({found}) GROUP BY subject) USING (subject)"""
    )
    return Values(table, each)


def _outweighs_tag(session: BaseSession, key: Key, found: str) -> str:
    """A condition on what a `Lookup` found. The tag of a C++ property may predate its code."""
    is_inherited = f"""
        {found}.value NOTNULL AND {found}.source NOT IN ('{STORED_HERE}', '{ENGINE_DEFAULT}')"""
    code = session.declarations.code
    if _may_be_own_tag(session, key) and key.name.lower() in code().classes_with:
        return f"{is_inherited} OR starts_with({found}.source, '{UNKNOWN_DEFAULT}')"
    return f"{is_inherited} AND {found}.source <> '{DECLARED}'"


def _with_texts(values: Values, texts: Mapping[int, str]) -> Values:
    replaced = ", ".join(f"{sql} AS {values.each[n].text}" for n, sql in texts.items())
    return values._replace(table=f"(SELECT * REPLACE ({replaced}) FROM {values.table})")


def with_display_names(
    session: BaseSession, values: Values, inner: str | None = None, stored: Collection[int] = ()
) -> Values:
    """For the values of the editor's enums. The `stored` slots may hold more than tags."""
    if not display_names.has_enums(session):
        return values
    declared = declared_defaults(session)
    tests = {
        n: f"starts_with({value.text}, '{display_names.STORED}') AND {value.stored_as} ISNULL"
        for n, value in enumerate(values.each)
        if (key := value.key).type in (None, "enum") and not (key.classes and key.is_firm)
        if (key.is_tag or key.name.lower() in declared)
    }
    if bare := _true_of_any(session, values.table, tests):
        values = _with_enums(session, values, inner, bare)
    texts, shown = {}, partial(display_names.shown, session)
    for n in {*stored, *bare}:
        key, text, *_ = values.each[n]
        held = f"unnest({value_types.elements(text)})" if key.is_list else text
        display_names.note_column(session, key.column, f"SELECT {held} FROM {values.table}")
        texts[n] = _edited(key, text, shown) if display_names.display_names(session) else text
    return _with_texts(values, texts) if texts else values


def _edited(key: Key, text: str, edit: Callable[[str], str]) -> str:
    return f"to_json({value_types.each(text, edit)})::VARCHAR" if key.is_list else edit(text)


def _with_enums(
    session: BaseSession, values: Values, inner: str | None, bare: Mapping[int, str]
) -> Values:
    """`E_Kind::NewEnumerator1` where a slot meets its test, or else unknown."""
    keys = {n: values.each[n].key for n in bare}
    if not session.has(PROPERTIES.table):
        for key in keys.values():
            session.notice(
                f"{key.name} has stored names such as {display_names.STORED}0. Only the project, "
                "or an export with --properties, knows the names that the editor shows."
            )
        return values
    enums = enum_tags.enums_of(session, Lookup(session, _meeting(values, bare), inner, keys), keys)
    slots = " UNION ALL ".join(
        f"""SELECT subject, {n} AS slot, {values.each[n].text} AS text,
                {values.each[n].source} AS own,
                   {number_of(session, Unknown("unread", keys[n].name))} AS unknown
            FROM {values.table} WHERE {test}"""
        for n, test in bare.items()
    )
    problem = f"'{UNREAD}The enum of ' || text || ' is not known'"
    found = f"""SELECT subject, slot, enum || '::' || text AS value, NULL::VARCHAR AS type, unknown,
                       if(enum ISNULL, {problem}, own) AS source, enum ISNULL AS is_unread
                FROM ({slots}) LEFT JOIN ({enums}) USING (subject, slot)"""
    return _filled_in(session, values, bare, found, always=True)


def _past_redirectors(session: BaseSession, values: Values) -> Values:
    """A reference to an asset that has moved names it where it is now."""
    slots = [
        n
        for n, value in enumerate(values.each)
        if value.key.type in (None, "reference") and value.key.name not in OWN_TAGS
    ]
    if not slots or not session.ancestry.has_assets("ObjectRedirector"):
        return values
    each = [values.each[n] for n in slots]
    lists = (value_types.elements(v.text) if v.key.is_list else f"[{v.text}]" for v in each)
    moved = session.load({"package": "VARCHAR"}, zip(session.redirects.redirectors))
    stated = session.rows(
        f"""FROM (SELECT DISTINCT unnest(list_concat({", ".join(lists)}, [])) AS text
            FROM {values.table})
            WHERE lower(regexp_extract(text, '^(?:[\\w./]+''"?)?(/[^.]+)', 1)) IN (FROM {moved})"""
    )
    new = {text: session.redirects.past_redirectors(text) for (text,) in stated}
    edit = partial(replaced_by, new)
    return (
        _with_texts(values, {n: _edited(*values.each[n][:2], edit) for n in slots})
        if new
        else values
    )


def _require_tagged(session: BaseSession, values: Values, slots: Collection[int]) -> None:
    """A cook keeps only tags. One that some asset has is unknown on the others."""
    each = (values.each[n] for n in slots)
    counts = "".join(f", count({value.text})" for value in each if value.key.is_named)
    if not all(session.rows(f"SELECT count(*) {counts} FROM {values.table}")[0]):
        session.require_held(PROPERTIES.name)


def stored_keys(session: BaseSession, subjects: Subjects, like: Collection[str] = ()) -> list[str]:
    """The names under which these, their templates or their parent Blueprints store a property.

    Given some keys, it may leave out those that are not `like` them.
    """
    # A name may be a component's, so its members are asked for too.
    keys = dict(enumerate(Key.stored(f"{name}.") for name in like or [""]))
    lookup = Lookup(session, subjects.select(), subjects.objects, keys)
    holders = [*lookup.holders, *lookup.archetypes.holders()]
    asked = [key.name for key in keys.values()]
    near = [
        f"starts_with(lower(prefix || path), {literal(key.head.lower())})" for key in keys.values()
    ]
    near.append(may_have_old_name(session, asked))
    rows = " UNION ALL ".join(
        f"SELECT * REPLACE (0 AS holder) FROM ({rows_of(session, [each])})" for each in holders
    )
    current = (
        for_keys(session, session.temporary(f"FROM ({rows}) WHERE {' OR '.join(near)}"), asked)
        if like
        else as_loaded(session, rows)
    )
    names = f"SELECT DISTINCT prefix || path FROM ({current})"
    return [name for (name,) in session.rows(f"FROM ({names}) ORDER BY 1")]
