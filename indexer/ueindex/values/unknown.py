"""Why something cannot be told. SQL carries an unknown as a number, and it is worded at the end."""

from collections.abc import Callable, Iterable
from typing import Final, Literal, NamedTuple

from ueindex.session.base import BaseSession

Cause = Literal[
    "engine",  # nothing stores it, and we do not know the engine's default
    "source",  # likewise, and a C++ class's source is absent
    "code",  # C++ may set it in a way that we do not follow
    "blueprint",  # a Blueprint that may store it is missing or cannot be read
    "computed",  # the engine works it out as it saves
    "unread",  # it is stored, and could not be decoded
    "type",  # its text does not fit its type
    "array",  # it is compared with text, and is only a length
    "ancestry",
    "author",
    "condition",  # a rule's condition is NULL, though no value is unknown
    "other",  # its subject says it all
]
RESTORE: Final = "Restore what cannot be read: `ueindex check` with no paths names it."


class Unknown(NamedTuple):
    cause: Cause
    subject: str = ""
    """The key, or the class whose ancestry it is."""
    owner: str = ""
    """This is the class to declare it of, or the Blueprint's package to restore."""
    place: str = ""
    """The line of C++ that is in the way, and what it does."""
    component: str = ""
    """The owner's component that has the key."""
    remedy: str = ""
    """It is given only where the cause does not imply one."""


def _numbers(session: BaseSession) -> dict[Unknown, int]:
    return {}


def number_of(session: BaseSession, unknown: Unknown) -> int:
    numbers = session.cached(_numbers)
    return numbers.setdefault(unknown, len(numbers))


def numbered(session: BaseSession) -> list[Unknown]:
    """Return the unknowns so far, each at the index of its number."""
    return list(session.cached(_numbers))


def listed(numbers: Iterable[str]) -> str:
    """Return SQL for a list of the numbers that some SQL expressions give, without the NULLs."""
    return f"list_filter([{', '.join(numbers)}]::INTEGER[], lambda number: number NOTNULL)"


def has_cause(session: BaseSession, unknowns: str, *causes: Cause) -> str:
    """Return a condition that a SQL list has the number of an unknown with such a cause."""
    return has_any(session, unknowns, lambda each: each.cause in causes)


def has_any(session: BaseSession, unknowns: str, test: Callable[[Unknown], bool]) -> str:
    """Return a condition that a SQL list has the number of an unknown that meets a test."""
    # Indexing takes the same time however many unknowns there are, and `list_has_any` does not.
    meets = f"({[int(test(each)) for each in numbered(session)]}::BOOLEAN[])"
    return f"coalesce(list_bool_or([{meets}[number + 1] FOR number IN {unknowns}]), false)"


def count(session: BaseSession, rows: str, unknowns: str) -> dict[tuple[Unknown, ...], int]:
    """Count the `rows` that have each set of unknowns, given SQL for a row's `listed` ones."""
    query = f"SELECT {unknowns} AS numbers, count(*) {rows} GROUP BY 1 ORDER BY 2 DESC, 1"
    found, known = session.rows(query), numbered(session)
    counts: dict[tuple[Unknown, ...], int] = {}
    for numbers, size in found:
        each = tuple(known[n] for n in dict.fromkeys(numbers))
        counts[each] = counts.get(each, 0) + size
    return counts


def ancestry_of(session: BaseSession, class_path: str, subject: str) -> Unknown:
    """Return the unknown of a class's ancestry. Its owner is where the lineage breaks off."""
    last = session.ancestry.lineage(class_path).last_known
    return Unknown("ancestry", subject, last.path.partition(".")[0] if last else subject)
