"""What `find` and `sql` say beside their result, of what they could not tell."""

from collections import Counter
from collections.abc import Mapping
from typing import Final

from ueindex.classes.names import ROOT
from ueindex.query.unknowns import Candidates
from ueindex.reporter import count_of
from ueindex.session.base import BaseSession
from ueindex.values import unknown
from ueindex.values.membership import Members
from ueindex.values.unknown import Unknown

_NAMED: Final = 3
Counts = Mapping[tuple[Unknown, ...], int]


def point_out_unknowns(
    session: BaseSession, candidates: Candidates, *, of_values: bool = True
) -> None:
    counts = unknown.count(session, candidates.rows, candidates.unknowns)
    title = candidates.traced.title
    if classes := unknown_classes(counts):
        session.notice(f"Left out of {title}: {classes}.")
    if of_values and (values := on_how_many(counts)):
        total = count_of(sum(n for each, n in counts.items() if not _classes(each)), "candidate")
        session.notice(f"Unknown, and so NULL, among {total} in {title}: {values}.")


def _classes(unknowns: tuple[Unknown, ...]) -> list[str]:
    return [each.subject for each in unknowns if each.cause == "ancestry" and each.owner]


def on_how_many(counts: Counts) -> str:
    """Word the counts, as in `Damage on 4, Range on 1`."""
    by_name = Counter[str]()
    for unknowns, count in counts.items():
        names = ("the ancestry" if u.cause == "ancestry" else u.subject for u in unknowns)
        by_name.update(dict.fromkeys(() if _classes(unknowns) else names, count))
    return ", ".join(f"{name} on {count:,}" for name, count in by_name.items())


def unknown_classes(counts: Counts) -> str:
    """Name the classes of unknown ancestry. The text is empty if there are none."""
    if not (classes := sorted({name for unknowns in counts for name in _classes(unknowns)})):
        return ""
    return (
        f"{count_of(len(classes), 'class', 'classes')} of unknown ancestry "
        f"({', '.join(classes[:_NAMED])}). Declare parents under [classes] in ueindex.toml"
    )


def children_hint(session: BaseSession, members: Members) -> str:
    """Many classes, such as GameplayEffect, have no objects and exist only as Blueprints."""
    ancestry, name = session.ancestry, members.class_name
    if name == ROOT or session.rows(f"{members.certain().select()} LIMIT 1"):
        return ""
    if not (count := sum(bool(ancestry.is_child_of(each, name)) for each in ancestry.blueprints)):
        return ""
    derive = f"{count_of(count, 'Blueprint')} {'derives' if count == 1 else 'derive'}"
    return f"No object is of the class {name}, but {derive} from it."
