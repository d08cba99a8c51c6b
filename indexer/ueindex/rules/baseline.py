"""The findings that a project has accepted: one line each, of rule, package and key.

A line holds no value, so it outlives a re-save. Findings that share all three take a line each.
"""

import os
import re
from collections.abc import Container, Iterable, Sequence
from pathlib import Path
from typing import Final, NamedTuple

from ueindex.errors import ConfigError, StoreError
from ueindex.query.session import Session
from ueindex.rules.findings import UNREADABLE
from ueindex.text_files import read_text, replacing

DEFAULT_NAME: Final = "ueindex-baseline.txt"
ACCEPTED: Final = "ueindex_baselined"
"""The table of the findings that a baseline took, if there is one."""
_HEADER: Final = "# Findings that `ueindex check` accepts: rule, package and key, between tabs.\n"
_NO_PACKAGE: Final = "-"
_LINE: Final = re.compile(r"(\w[\w.\-]*)\s+(-(?!\S)|[/\\].*)(?:\s+(.*))?")

# A message's numbers are what changes from save to save. To accept that an asset cannot be
# judged is not to accept that it fails, so an unknown has a key of its own.
_KEY: Final = r"""trim(regexp_replace(coalesce(key, nullif(concat_ws(' ', graph, node), ''),
    if(package IS NULL OR NOT starts_with(package, '/'), concat_ws(' ', package,
       if(package IS NULL, regexp_replace(message, '\d[\d.,]*', 'N', 'g'), NULL)), ''))
    || if(outcome = 'unknown', ' (unknown)', ''),
    '[\s\pZ\pC]+', ' ', 'g'))"""
_PACKAGE: Final = rf"""if(starts_with(package, '/'), trim(regexp_replace(package, '\pC', '?', 'g')),
    '{_NO_PACKAGE}')"""


class Entry(NamedTuple):
    rule: str
    package: str
    key: str

    def __str__(self) -> str:
        return "\t".join(self).rstrip()


def read(file: Path | None) -> list[Entry]:
    """A file that is not there accepts nothing."""
    if not (file and file.exists()):
        return []
    entries = []
    for number, line in enumerate(re.split(r"\r\n?|\n", read_text(file)), 1):
        text = line.strip().strip("\ufeff\x1a")
        if not text or text.startswith("#"):
            continue
        if not (found := _LINE.fullmatch(text)):
            is_conflict = text.startswith(("<<<<", "====", ">>>>", "||||"))
            remedy = "Finish the merge" if is_conflict else "Write a rule, a tab and a package"
            raise ConfigError(f"{file}:{number}: {text[:40]!r} is no line of a baseline. {remedy}.")
        package, *key = found[2].split("\t" if "\t" in text else None, 1)
        words = " ".join([*key, found[3] or ""]).split()
        entries.append(Entry(found[1], package.strip().replace("\\", "/"), " ".join(words)))
    return entries


def write(file: Path, entries: Iterable[Entry]) -> None:
    lines = sorted(map(str, entries), key=lambda line: (line.lower(), line))
    if file.exists() and not os.access(file, os.W_OK):
        raise StoreError(f"{file}: It is read-only. Check it out, and try again.")
    try:
        with replacing(file.resolve()) as draft:
            draft.write_bytes((_HEADER + "".join(f"{line}\n" for line in lines)).encode())
    except OSError as error:
        raise StoreError(f"{file}: Cannot write it ({error.strerror}). Check the path.") from None


def entries_of(session: Session, findings: str) -> list[Entry]:
    query = f"SELECT rule, {_PACKAGE}, {_KEY} FROM {findings} WHERE rule <> '{UNREADABLE}'"
    return list(map(Entry._make, session.rows(query)))


def of_packages(entries: Iterable[Entry], packages: Container[str]) -> list[Entry]:
    """The entries of these packages, which are in lower case, and those of no package."""
    return [e for e in entries if e.package == _NO_PACKAGE or e.package.lower() in packages]


def merged(old: Sequence[Entry], found: Sequence[Entry]) -> list[Entry]:
    """What was found, and the old entries that it does not repeat."""
    repeated = {str(entry).lower() for entry in found}
    return [*found, *(entry for entry in old if str(entry).lower() not in repeated)]


def apply(
    session: Session, findings: str, entries: Sequence[Entry], judged: str
) -> tuple[dict[str, int], set[int]]:
    """Move the accepted findings from a table to `ACCEPTED`.

    `judged` is a condition on `rule` and `path`, in lower case: this check would have found it.
    Returns how many findings each rule lost, and the positions of the stale entries.
    """
    columns = {"position": "INTEGER", "rule": "VARCHAR", "path": "VARCHAR", "key": "VARCHAR"}
    accepted = session.load(columns, [(n, *entry) for n, entry in enumerate(entries)])
    accepted = f"""(SELECT position, lower(rule) AS rule, lower(path) AS path, lower(key) AS key
                    FROM {accepted})"""
    turn = "row_number() OVER (PARTITION BY rule, path, key ORDER BY {}) AS turn"
    matched = session.temporary(
        f"""SELECT position, finding, id FROM (SELECT *, {turn.format("position")} FROM {accepted})
            JOIN (SELECT *, {turn.format("message")} FROM (
                      SELECT rowid AS finding, rule AS id, message, lower(rule) AS rule,
                             lower({_PACKAGE}) AS path, lower({_KEY}) AS key
                      FROM {findings} WHERE rule <> '{UNREADABLE}')
            ) USING (rule, path, key, turn)"""
    )
    taken = f"FROM {findings} WHERE rowid IN (SELECT finding FROM {matched})"
    session.connection.execute(f"CREATE TEMP TABLE {ACCEPTED} AS {taken}; DELETE {taken}")
    stale = f"SELECT position FROM {accepted} ANTI JOIN {matched} USING (position) WHERE {judged}"
    return (
        dict(session.rows(f"SELECT id, count(*) FROM {matched} GROUP BY 1")),
        {position for (position,) in session.rows(stale)},
    )
