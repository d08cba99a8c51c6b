"""The one way in which a subject gets a value: from its tag, or else by a `Lookup`."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import partial

from ueindex.classes.defaults import ENGINE_DEFAULT, UNKNOWN_DEFAULT
from ueindex.classes.engine import old_names
from ueindex.classes.names import OWN_TAGS, TAG
from ueindex.scan.details import PROPERTIES
from ueindex.session.base import BaseSession, Parameters
from ueindex.session.cooked_sizes import cooked_size_sql, is_cooked_size
from ueindex.sql.quoting import is_one_of, literal, replaced_by
from ueindex.values import body_setup, value_types
from ueindex.values.class_defaults import DECLARED
from ueindex.values.editor_enums import with_display_names
from ueindex.values.keys import Key
from ueindex.values.lookup import STORED_HERE, Lookup
from ueindex.values.subjects import Subjects
from ueindex.values.unknown import Unknown, number_of
from ueindex.values.value_table import Value, Values, edited, filled_in, rows_meeting, with_texts


def resolve(
    session: BaseSession,
    subjects: Subjects,
    keys: Sequence[Key],
    parameters: Parameters = None,
    unneeded: Collection[str] = (),
) -> Values:
    """Find each key's value for each subject. `parameters` are of the subjects' condition."""
    values = from_tags(session, subjects, keys, parameters, unneeded)
    if not keys or _is_tags_only(session):
        return values
    tests = _lacking(session, values)
    if tests and PROPERTIES.name in session.lacking:
        _require_tagged(session, values, tests)
    elif tests:
        found = _found(session, values, subjects.objects, tests)
        values = filled_in(session, values, tests, found, partial(_outweighs_tag, session))
    return _past_redirectors(session, with_display_names(session, values, subjects.objects, tests))


def from_tags(
    session: BaseSession,
    subjects: Subjects,
    keys: Sequence[Key],
    parameters: Parameters = None,
    unneeded: Collection[str] = (),
) -> Values:
    """Take the values from tags alone, which needs nothing but headers."""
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
    """Map each lower-case key to the spellings that tags have."""
    in_use = defaultdict(list)
    for spelling in session.tag_keys:
        in_use[spelling.lower()].append(spelling)
    return in_use


def _is_tags_only(session: BaseSession) -> bool:
    """Tell whether properties are at hand but left aside, as in writing an export."""
    return session.has(PROPERTIES.table) and not session.uses_properties


def _lacking(session: BaseSession, values: Values) -> dict[int, str]:
    """Return, by slot, a test for the rows whose value is to be looked up."""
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


def _found(
    session: BaseSession, values: Values, inner: str | None, tests: Mapping[int, str]
) -> str:
    """Select `subject`, `slot` and `FOUND` from the feature that computes a key, or a `Lookup`."""
    keys, subjects = {n: values.each[n].key for n in tests}, rows_meeting(values, tests)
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


def _outweighs_tag(session: BaseSession, tag: Value, found: str) -> str:
    """Return a condition on what was found. The tag of a C++ property may predate its code."""
    key, code = tag.key, session.declarations.code
    is_inherited = f"""
        {found}.value NOTNULL AND {found}.source NOT IN ('{STORED_HERE}', '{ENGINE_DEFAULT}')"""
    if _may_be_own_tag(session, key) and key.name.lower() in code().classes_with:
        is_in_doubt = f"starts_with({found}.source, '{UNKNOWN_DEFAULT}')"
        return f"{tag.text} ISNULL OR {is_inherited} OR {is_in_doubt}"
    return f"{tag.text} ISNULL OR {is_inherited} AND {found}.source <> '{DECLARED}'"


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
        with_texts(values, {n: edited(*values.each[n][:2], edit) for n in slots}) if new else values
    )


def _require_tagged(session: BaseSession, values: Values, slots: Collection[int]) -> None:
    """A cook keeps only tags. One that some asset has is unknown on the others."""
    each = (values.each[n] for n in slots)
    counts = "".join(f", count({value.text})" for value in each if value.key.is_named)
    if not all(session.rows(f"SELECT count(*) {counts} FROM {values.table}")[0]):
        session.require_held(PROPERTIES.name)
