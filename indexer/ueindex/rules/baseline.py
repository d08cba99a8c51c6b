"""The findings that a project has accepted: a line each, of rule, package, key and tested values.

Findings that share all four take a line each. A line with no values accepts any.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from hashlib import sha256
from itertools import product
from pathlib import Path
from typing import Final, NamedTuple

from ueindex.errors import ConfigError
from ueindex.files import BASELINE_HEADING, write_bytes
from ueindex.project.files import folded
from ueindex.user_names import Mask

_HEADER: Final = f"{BASELINE_HEADING}: rule, package, key and the values tested, between tabs."
_NO_PACKAGE: Final = "-"
_UNKNOWN: Final = " (unknown)"
_TESTED: Final = "tested:"
_LINE: Final = re.compile(r"(\w[\w.\-]*)\s+(-(?!\S)|[/\\].*)(?:\s+(.*))?")
_VALUES: Final = re.compile(rf"\s+{_TESTED}\s", re.IGNORECASE)
_ON_A_DISK: Final = re.compile(r"\\|\b[A-Za-z]:/|\.\./|~\w*/|(?<![\w:])//\w")
_SPACED: Final = r"trim(regexp_replace({}, '[\s\pZ\pC]+', ' ', 'g'))"

# A message's numbers are among the tested values. To accept that an asset cannot be judged is not
# to accept that it fails, so an unknown has a key of its own.
_KEY: Final = r"""coalesce(key, nullif(concat_ws(' ', graph, node), ''),
    if(package IS NULL OR NOT starts_with(package, '/'), concat_ws(' ', package,
       if(package IS NULL, regexp_replace(message, '\d[\d.,]*', 'N', 'g'), NULL)), ''))
    || if(outcome = 'unknown', ' (unknown)', '')"""
# A path may hold a user's name, and the file is shared.
_SHOWN: Final = r"""if(length(tested) > 120 OR regexp_matches(tested, '[\\/]'),
    '#' || left(md5(tested), 12), coalesce(tested, ''))"""
ENTRY: Final = rf"""rule,
    if(starts_with(package, '/'), trim(regexp_replace(package, '\pC', '?', 'g')), '{_NO_PACKAGE}'),
    {_SPACED.format(_KEY)}, {_SPACED.format(_SHOWN)}"""
"""SQL for the fields of a finding's `Entry`."""
IN_MAP: Final = ":"


def by_map_and_label(findings: str) -> str:
    """Select the findings with `/Game/Map:Label` for an external actor's hashed package."""
    return f"""(
        SELECT f.* REPLACE (coalesce(place, f.package) AS package,
                            if(place NOTNULL AND key = actor, NULL, key) AS key)
        FROM ({findings}) f LEFT JOIN (
            SELECT package, any_value(map || '{IN_MAP}' || label) AS place, any_value(name) AS actor
            FROM package_rows JOIN asset_rows USING (package_id)
            WHERE is_main AND map NOTNULL GROUP BY package
        ) actors ON actors.package = f.package)"""


class Entry(NamedTuple):
    rule: str
    package: str
    key: str
    tested: str

    def __str__(self) -> str:
        values = f"\t{_TESTED} {self.tested}" if self.tested else ""
        return "\t".join(self[:3]).rstrip() + values

    @property
    def subject(self) -> str:
        return folded("\t".join(self[:3]))


Numbered = dict[int, Entry]


class Baseline:
    def __init__(self, file: Path, mask: Mask, text: str = "") -> None:
        self.file, self._mask = file, mask
        self._newline = "\r\n" if "\r\n" in text else "\n"
        lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        self._lines = [line.strip().strip("\ufeff\x1a") for line in lines]
        self.entries = {
            number: self._parsed(number, line)
            for number, line in enumerate(self._lines)
            if line and not line.startswith("#")
        }
        """The keys are the numbers of their lines."""

    def _parsed(self, number: int, line: str) -> Entry:
        text, *tested = _VALUES.split(line, 1) if _TESTED in line.lower() else [line]
        if not (found := _LINE.fullmatch(text)):
            is_conflict = text.startswith(("<<<<", "====", ">>>>", "||||"))
            remedy = "Finish the merge" if is_conflict else "Write a rule, a tab and a package"
            raise ConfigError(
                f"{self.file}:{number + 1}: {text[:40]!r} is no line of a baseline. {remedy}."
            )
        package, *key = found[2].split("\t" if "\t" in text else None, 1)
        key_text = " ".join(" ".join([*key, found[3] or ""]).split())
        values = " ".join(tested[0].split()) if tested else ""
        return self.entry(found[1], package.strip().replace("\\", "/"), key_text, values)

    def entry(self, rule: str, package: str, key: str, tested: str) -> Entry:
        """Return the entry with a checksum for each field that may hold a user's name.

        Lines that are read go through this too, so one that has the name in full still matches.
        """
        if self._mask.hides(package):
            package = f"/{_checksum(package)}"
        if _ON_A_DISK.search(key) or self._mask.hides(key):
            key = _checksum(key.removesuffix(_UNKNOWN)) + _UNKNOWN * key.endswith(_UNKNOWN)
        return Entry(rule, package, key, tested)

    def match(
        self, findings: Numbered, by_package: Callable[[Numbered], Numbered]
    ) -> dict[int, int]:
        """Map each line that accepts one of these findings to that finding's number.

        `by_package` spells some of them as lines do that name an actor's own package.
        """
        free: dict[tuple[str, str], list[int]] = defaultdict(list)
        for line, entry in reversed(self.entries.items()):
            free[entry.subject, entry.tested.lower()].append(line)
        taken, left = dict[int, int](), dict(findings)
        for is_exact, spell in product((True, False), (Numbered.copy, by_package)):
            for number, found in spell(left).items() if len(taken) < len(self.entries) else ():
                if lines := free.get((found.subject, found.tested.lower() if is_exact else "")):
                    taken[lines.pop()] = number
                    del left[number]
        # To accept that an asset fails, whatever its values, is to accept that it may.
        for number, found in left.items() if len(taken) < len(self.entries) else ():
            if (
                found.key.endswith(_UNKNOWN)
                and not found.tested
                and (lines := free.get((found.subject.removesuffix(_UNKNOWN), "")))
            ):
                taken[lines.pop()] = number
        return taken

    def write(self, renewed: dict[int, Entry], stale: Collection[int], new: Iterable[Entry]) -> int:
        """Comments and the order of lines stay. Returns how many entries there are now."""
        kept = {n: renewed.get(n, entry) for n, entry in self.entries.items() if n not in stale}
        vacant: dict[str, list[int]] = defaultdict(list)
        for number in stale:
            vacant[self.entries[number].subject].append(number)
        waiting = []
        for entry in new:  # one whose values changed keeps its place below its comment
            if places := vacant.get(entry.subject):
                kept[places.pop()] = entry
            else:
                waiting.append(str(entry))
        count = len(kept) + len(waiting)
        waiting.sort(key=_order, reverse=True)
        lines, comments = [_HEADER], list[str]()
        for number, line in enumerate(self._lines):
            if number in kept:
                while waiting and _order(waiting[-1]) < _order(str(kept[number])):
                    lines.append(waiting.pop())
                lines += [*comments, str(kept[number])]
                comments = []
            elif number not in self.entries and not line.startswith(BASELINE_HEADING):
                comments.append(line)
        ending = self._newline.join([*lines, *comments]).rstrip()
        text = self._newline.join([ending, *reversed(waiting), ""])
        write_bytes(self.file, text.encode())
        return count


def _checksum(text: str) -> str:
    return "#" + sha256(folded(text).encode(errors="replace")).hexdigest()[:12]


def _order(line: str) -> tuple[str, str]:
    return line.lower(), line
