"""What a search says beside its result: what it left out, and why it may have found nothing."""

from collections import Counter
from collections.abc import Mapping
from typing import Final

from ueindex.classes.names import short_name
from ueindex.errors import suggestion
from ueindex.query.remarks import children_hint, on_how_many, unknown_classes
from ueindex.query.session import Session
from ueindex.reporter import count_of
from ueindex.search.conditions import Condition, named_members, wants_text
from ueindex.search.grammar import Tree, terms
from ueindex.values import unknown
from ueindex.values.membership import doubt_about_class
from ueindex.values.unknown import Unknown, listed, number_of
from ueindex.values.value_table import Value, Values

COUNTED: Final = ("length", "entries", "bytes")
"""The types of stored property whose value only tells how much they hold."""
_OF_MANY: Final = {"unread": "have {} unread", "array": "hold an array as {}, not text"}
_OF_ONE: Final = {"unread": "has {} unread", "array": "holds an array as {}, not text"}


def point_out_left_out(
    session: Session,
    tree: Tree,
    judged: str,
    candidates: str,
    tested: Mapping[str, Value],
    condition: Condition,
) -> None:
    """`tested` has the values that the search tests, by their lower-case names in it."""
    undecided = f"FROM {judged} WHERE is_match IS NULL"
    if not session.rows(f"{undecided} LIMIT 1"):
        return
    numbers = [value.unknown for value in tested.values()]
    for name in {(term.key or "").lower() for term in filter(wants_text, terms(tree))} & {*tested}:
        number = number_of(session, Unknown("array", tested[name].key.name))
        numbers.append(f"if({tested[name].stored_as} IN {COUNTED}, {number}, NULL)")
    for test in condition.parent_tests:
        numbers = [f"if({test} ISNULL, NULL, {number})" for number in numbers]
    is_doubtful = " OR ".join(["is_doubtful", *condition.doubtful])
    if doubt := doubt_about_class(session, f"({undecided} AND ({is_doubtful}))"):
        numbers = [f"if({is_doubtful}, {doubt}, {number})" for number in numbers or ["NULL"]]
    counts, causes = unknown.count(session, undecided, listed(numbers)), Counter[tuple[str, str]]()
    for unknowns, count in counts.items():
        values = (each for each in unknowns if each.cause != "ancestry")
        causes.update({(u.cause if u.cause in _OF_ONE else "", u.subject): count for u in values})
    reasons = [_reason(cause, key, count) for (cause, key), count in causes.items()]
    classes = unknown_classes(counts)
    if () in counts and condition.parent_tests:
        classes = unknown_classes({**counts, _unknown_parents(session, undecided): 0})
    if classes:
        count = sum(n for each, n in counts.items() if not each or each[0].cause == "ancestry")
        reasons.append(f"{count:,} {'is' if count == 1 else 'are'} of {classes}")
    why = (
        ", ".join(reasons)
        or "a value is not a number, size or date. `ueindex tags` shows each key's type"
    )
    ((total,),) = session.rows(f"SELECT count(*) FROM {candidates}")
    session.notice(
        f"Left out {sum(counts.values()):,} of {count_of(total, 'candidate')} as unknown: {why}."
    )


def point_out_doubtful(session: Session, table: str) -> None:
    """The table has the `class_key` of each object that is left out for its class alone."""
    doubts = listed([doubt_about_class(session, table) or "NULL"])
    counts = unknown.count(session, f"FROM {table}", doubts)
    objects = count_of(sum(counts.values()), "object")
    session.notice(f"Left out {objects} as unknown, of {unknown_classes(counts)}.")


def _reason(cause: str, key: str, count: int) -> str:
    words = _OF_ONE.get(cause, "lacks {}") if count == 1 else _OF_MANY.get(cause, "lack {}")
    return f"{count:,} {words.format(key)}"


def _unknown_parents(session: Session, rows: str) -> tuple[Unknown, ...]:
    """Return where the lineages of these rows' Blueprints break off."""
    ancestry, packages = session.ancestry, session.rows(f"SELECT DISTINCT lower(package) {rows}")
    blueprints = filter(None, (ancestry.blueprints.get(package) for (package,) in packages))
    lineages = (ancestry.lineage(each.path) for each in blueprints)
    ends = {each.last_known.path for each in lineages if each.last_known and not each.is_resolved}
    return tuple(unknown.ancestry_of(session, path, short_name(path)) for path in ends)


def point_out_blanks(session: Session, matches: Values) -> None:
    """An unknown looks like a None, and is counted with those."""
    if matches.each:
        numbers = listed(value.unknown for value in matches.each)
        counts = unknown.count(session, f"FROM {matches.table}", numbers)
        if blanks := on_how_many(counts):
            among = count_of(sum(counts.values()), "match", "matches")
            session.notice(f"Unknown, and so empty, among {among}: {blanks}.")


def point_out_typos(session: Session, tree: Tree) -> None:
    for term in terms(tree):
        key, text = (term.key or "").lower(), term.value.text
        if not key and text.lower() in ("and", "or", "not") and not term.value.is_quoted:
            session.notice(f"'{text}' was looked for in names. The operator is {text.upper()}.")
        members = named_members(session, term)
        if members and (hint := children_hint(session, members)):
            session.notice(f"{hint} Search for ChildOf={members.class_name}.")
        elif key in ("type", "class") and not (members and members.reads_objects):
            classes = session.ancestry.asset_classes
            if not any(text.lower() in name.lower() for name in classes):
                hint = suggestion(text, set(map(short_name, classes)))
                session.notice(f"No asset has a class like {text}.{hint}")
