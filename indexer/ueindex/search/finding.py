"""Runs a search: narrow by name and class, resolve the tested values, filter, and shape."""

from collections.abc import Sequence
from difflib import get_close_matches
from functools import partial
from typing import TYPE_CHECKING, Final, NamedTuple

from ueindex.classes.names import CLASS_KEY, ROOT
from ueindex.errors import QueryError
from ueindex.query.class_views import SOURCE_SUFFIX
from ueindex.query.columns import Columns, UnknownName
from ueindex.query.session import Session
from ueindex.search import remarks
from ueindex.search.conditions import (
    SPECIAL_KEYS,
    Condition,
    Unopened,
    folder_of,
    is_special,
    named_members,
    wants_text,
)
from ueindex.search.grammar import Term, Tree, terms, wanted_terms
from ueindex.session.base import Parameters
from ueindex.sql.quoting import identifier
from ueindex.values import value_types, values
from ueindex.values.inference import types_of
from ueindex.values.keys import EXTRA_COLUMNS, OWN_COLUMNS, Key
from ueindex.values.membership import Members
from ueindex.values.stored_keys import stored_keys
from ueindex.values.subjects import Subjects, with_assets
from ueindex.values.value_table import Value, Values

if TYPE_CHECKING:
    import pyarrow as pa

_BUILT_IN: Final = {name: name for name in (*OWN_COLUMNS, *EXTRA_COLUMNS)}
_FOLDER: Final = folder_of("coalesce(map, package)")
"""An external actor is in the folder of its map."""
_SHOWN_ONLY: Final = {"type": "class", "path": _FOLDER, "folder": _FOLDER}
_COUNT: Final = "count"
_DOUBTFUL_JUDGED_AT_MOST: Final = 5000


class Shape(NamedTuple):
    columns: Sequence[str]
    sort: Sequence[str]
    limit: int | None
    count_by: Sequence[str]
    sources: bool


def find(session: Session, tree: Tree, shape: Shape) -> "pa.Table":
    known = Columns.of(session, ROOT)
    searched, classes, shows_places = _searched(session, known.members, tree)
    if shows_places and not shape.count_by:
        shape = shape._replace(columns=["map", "label", *shape.columns])
    tested = [term.key for term in terms(tree) if term.key and not is_special(term)]
    sorted_by = [name.removeprefix("-") for name in shape.sort]
    asked = [*shape.columns, *(shape.count_by or sorted_by)]
    names = {name.lower(): name for name in (*tested, *asked)}
    columns = {n: _BUILT_IN[n] for n in names if n in _BUILT_IN}
    session.require_held(*columns)
    columns |= {n: _SHOWN_ONLY[n] for n in names if n in _SHOWN_ONLY and names[n] not in tested}
    keys = {n: known.key(name) for n, name in names.items() if n not in columns}

    # With every value unknown, what is not already false is all that can match.
    narrowing = Condition(session, tree, classes)
    unneeded = [
        "is_main",
        "object",
        *(n for n in ("class_path", "file", "file_size") if n not in columns),
    ]
    candidates = searched.where(narrowing.may_match)
    if searched.objects:
        candidates = _without_many_doubtful(session, candidates, narrowing.parameters)
    resolve = partial(
        values.resolve, session, candidates, parameters=narrowing.parameters, unneeded=unneeded
    )
    found = resolve(list(keys.values()))
    if (meant := [_meant(session, known, v, searched, found) for v in found.each]) != [
        *keys.values()
    ]:
        found = resolve(meant)
    by_name = dict(zip(keys, found.each, strict=True))
    for term in filter(wants_text, terms(tree)):
        if (value := by_name.get((term.key or "").lower())) and not is_special(term):
            _refuse_if_counted(session, term, found.table, value)
    texts = {name: f"coalesce({sql}::VARCHAR, '')" for name, sql in columns.items()}
    texts |= {name: value.text for name, value in by_name.items()}
    counted = {name: f"{value.stored_as} IN {remarks.COUNTED}" for name, value in by_name.items()}
    lists = [name for name, value in by_name.items() if value.key.is_list]
    condition = Condition(session, tree, classes, texts, counted, lists)
    judged = session.temporary(
        f"""FROM (SELECT *, {condition.sql} AND if(is_doubtful, NULL, true) AS is_match
                  FROM {found.table}) WHERE is_match IS NOT false""",
        condition.parameters,
    )
    is_tested = {name.lower() for name in tested}
    remarks.point_out_left_out(
        session,
        tree,
        judged,
        found.table,
        {n: v for n, v in by_name.items() if n in is_tested},
        condition,
    )
    session.rests_on(f"package_id IN (SELECT package_id FROM {judged})")
    if session.statuses.keys() - {"ok"}:
        session.rests_on(f"package_id IN (FROM {Unopened(session, tree).ids()})")

    matches = Values(f"(FROM {judged} WHERE is_match)", found.each)
    remarks.point_out_blanks(session, matches)
    shown = {name: (name, name) for name in OWN_COLUMNS} | {n: (n, s) for n, s in columns.items()}
    ordering = {name: sql for name, (_, sql) in shown.items()}
    for (name, key), value, kind in zip(
        keys.items(), found.each, types_of(session, matches), strict=True
    ):
        typed = partial(value_types.converted, kind)
        sql = f"({value_types.each(value.text, typed) if key.is_list else typed(value.text)})"
        shown[name] = key.column, sql
        ordering[name] = value_types.longest_side(value.text) if kind == "size" else sql
        if shape.sources:
            shown[name + SOURCE_SUFFIX] = key.column + SOURCE_SUFFIX, value.source
    result = session.table(_shaped(matches.table, shown, ordering, shape))
    if not len(result):
        remarks.point_out_typos(session, tree)
    return result


def _searched(session: Session, every: Members, tree: Tree) -> tuple[Subjects, list[str], bool]:
    """Return the assets, and the objects of the classes that the search names.

    With them come their classes, and whether the result needs to say where each lies.
    """
    classes, parts, are_inner = session.ancestry.asset_classes, [], False
    for term in wanted_terms(tree):
        if members := named_members(session, term):
            members.require_held()
            if members.reads_objects:
                parts.append(f"({members.objects(may_doubt=(term.key or '').lower() == 'isa')})")
                are_inner |= bool(members.inner_kind)
    if not parts:
        return every.certain(), classes, False
    objects = " UNION ALL BY NAME ".join(parts)
    if len(parts) > 1:
        objects = f"SELECT DISTINCT ON (package_id, object) * FROM ({objects}) ORDER BY is_doubtful"
    table = session.temporary(objects)
    held = session.rows(f"SELECT {CLASS_KEY}, bool_or(NOT is_doubtful) FROM {table} GROUP BY 1")
    classes = [*classes, *(key for key, _ in held if key)]
    return (
        with_assets(session, table, every.assets),
        classes,
        are_inner or any(sure for _, sure in held),
    )


def _without_many_doubtful(
    session: Session, candidates: Subjects, parameters: Parameters
) -> Subjects:
    """Objects of doubtful class never match. Their values could only shorten the notice."""
    is_doubtful = "is_doubtful AND class_key NOTNULL"
    doubtful = session.temporary(
        f"SELECT class_key {candidates.where(is_doubtful).select()}", parameters
    )
    if not session.rows(f"FROM {doubtful} LIMIT 1 OFFSET {_DOUBTFUL_JUDGED_AT_MOST}"):
        return candidates
    remarks.point_out_doubtful(session, doubtful)
    return candidates.where(f"NOT ({is_doubtful})")


def _meant(
    session: Session, known: Columns, value: Value, searched: Subjects, found: Values
) -> Key:
    """Return the value's key. If nothing has that, it may be a struct, and is else refused."""
    key = value.key
    # An array that is stored gives a list for any member.
    has_it = f"FROM {found.table} WHERE ({value.text} NOTNULL OR {value.is_unread}) LIMIT 1"
    if known.find(key.name) or (not key.is_list and session.rows(has_it)):
        return key
    tags = [*SPECIAL_KEYS, *(spelling for tag in known.tags.values() for spelling in tag.spellings)]
    candidates = searched.within(f"SELECT package_id FROM {found.table}")
    # A plain typing error is not worth reading the properties of every package.
    is_typo = get_close_matches(key.name.lower(), [tag.lower() for tag in tags], cutoff=0.85)
    for subjects in (candidates,) if is_typo else (candidates, searched):
        if meaning := known.look_up([key.name], subjects).get(key.name):
            return meaning.only_member(key.name) if meaning.members else key
    names = [*tags, *stored_keys(session, candidates)]
    raise UnknownName(session, key.name, known.subject, names)


def _shaped(
    table: str, shown: dict[str, tuple[str, str]], ordering: dict[str, str], shape: Shape
) -> str:
    if shape.limit is not None and shape.limit < 0:
        raise QueryError(f"The limit is {shape.limit}. Give 0 or more.")
    if groups := [name.lower() for name in shape.count_by]:
        count = "assets" if _COUNT in groups else _COUNT
        shown = {name: shown[name] for name in groups} | {count: (count, "count(*)")}
        ordering = {name: f"min({ordering[name]})" for name in groups} | {count: "count(*)"}
        last = ["count(*) DESC", *(ordering[name] for name in groups)]
    else:
        last = ["lower(package)", "package", "class", "subject"]
    if unknown := [name for name in shape.sort if name.removeprefix("-").lower() not in ordering]:
        raise QueryError(f"Cannot sort by {unknown[0]}. Sort by one of: {', '.join(ordering)}.")
    order = [
        ordering[name.removeprefix("-").lower()] + " DESC" * name.startswith("-")
        for name in shape.sort
    ]
    select = ", ".join(f"{sql} AS {identifier(name)}" for name, sql in dict(shown.values()).items())
    return (
        f"SELECT {select} FROM {table} {'GROUP BY ALL' if groups else ''} "
        f"ORDER BY {', '.join([*order, *last])} "
        f"{'' if shape.limit is None else f'LIMIT {int(shape.limit)}'}"
    )


def _refuse_if_counted(session: Session, term: Term, table: str, value: Value) -> None:
    # A default has no type.
    every = f"""SELECT bool_and(coalesce({value.stored_as} IN {remarks.COUNTED}, false))
                FROM {table}
                WHERE {value.stored_as} IS NOT NULL OR {value.source} = 'tag'"""
    if not value.key.is_list and session.rows(every)[0][0]:
        key = term.key or ""
        raise QueryError(
            f"{key} is an array, set, map or block of bytes, so its value is only its length, "
            f"which cannot match '{term.value.text}'. Test the length, as in {key}>0, or any "
            f"element, as in {key}[*]={term.value.text} or {key}[*].Name={term.value.text}."
        )
