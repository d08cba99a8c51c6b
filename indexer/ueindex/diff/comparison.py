"""Two sets of packages to one table of changes.

Each package that differs has a row whose `aspect` is `package`, then a row for each difference.
A last row, of no package, says so if two exports cannot show every change.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from typing import Final

import msgspec
import pyarrow as pa

import ueparse
from ueindex.diff.changes import NOT_COMPARABLE, Change
from ueindex.diff.packages import Decoded, compare_versions, renamed
from ueindex.diff.versions import Version
from ueindex.reporter import Reporter, count_of
from ueindex.user_names import Mask, mounts_of
from ueindex.workers import Pool

Pair = tuple[Version | None, Version | None]

_TEXTS: Final = ("package", "name", "class", "label", "map", "change", *Change._fields[:-1], "file")
SCHEMA: Final = pa.schema([*((name, pa.string()) for name in _TEXTS), ("implied", pa.bool_())])
_PAIRS_PER_WORKER: Final = 40
"""A worker takes as long to start as comparing these does."""


def changes_table(
    pairs: Sequence[Pair],
    keep_user_names: bool,
    folders: Iterable[str] = (),
    jobs: int | None = None,
    reporter: Reporter | None = None,
    is_one_package: bool = False,
) -> pa.Table:
    """`folders` are the project's own, in which no path is masked."""
    tasks = [(at, *pair, is_one_package) for at, pair in enumerate(pairs) if _may_differ(*pair)]
    found: list[tuple[int, list[Change]]] = []
    with Pool(jobs) as pool:
        pool.grow(sum(bool(old and new) for _, old, new, _ in tasks) // _PAIRS_PER_WORKER)
        for result in pool.run(_compare, tasks):
            found += [result] if result[1] else []
            (reporter or Reporter()).progress("Comparing", result[0] + 1, len(pairs))
    found.sort(key=lambda each: ((each[1][0].new or each[1][0].old or "").lower(), each[1][0].edit))
    rows = [row for at, changes in found for row in rows_of(*pairs[at], changes)]
    table = pa.Table.from_pylist([*rows, *_doubt(pairs)], SCHEMA)
    if keep_user_names:
        return table
    mounts = mounts_named(each for at, _ in found for each in pairs[at])
    return Mask([*folders, *mounts]).table(table)


def mounts_named(versions: Iterable[Version | None]) -> set[str]:
    """Return the mounts that these versions lie in or refer to."""
    sides = list(filter(None, versions))
    named = (
        name for each in sides for name in re.findall(r'"reference","","(/[^/"]+)', each.facts)
    )
    return mounts_of([*named, *(each.package for each in sides)])


def _may_differ(old: Version | None, new: Version | None) -> bool:
    return old != new or not (old and (old.checksum or old.rows or not old.problem))


def _compare(task: tuple[int, Version | None, Version | None, bool]) -> tuple[int, list[Change]]:
    at, old, new, is_one_package = task
    has_moved = bool(old and new and old.package != new.package and not is_one_package)
    return at, compare_versions(old, new, has_moved)


def rows_of(
    old: Version | None, new: Version | None, changes: list[Change]
) -> list[dict[str, object]]:
    sides = [each for each in (new, old) if each]
    fields = {name: name for name in ("package", "name", "label", "map", "file")} | {
        "class": "class_name"
    }
    about = {
        name: next(filter(None, (getattr(each, field) for each in sides)), None)
        for name, field in fields.items()
    }
    blanks = ("object", "key", "id", "text")
    return [
        about
        | {"change": changes[0].edit}
        | each._asdict()
        | {name: getattr(each, name) or None for name in blanks}
        for each in changes
    ]


def _doubt(pairs: Sequence[Pair]) -> list[dict[str, object]]:
    """Only a checksum on both sides shows that a package is the same."""
    both = [(old, new) for old, new in pairs if old and new and not (old.problem or new.problem)]
    if not (unproven := [new for old, new in both if not (old.checksum and new.checksum)]):
        return []
    lacking = "checksums" if unproven[0].rows else "checksums or properties"
    doubt = (
        f"{count_of(len(unproven), 'package')} may have changes that do not show, since an export "
        f"has no {lacking}. Make both with this version's export --properties."
    )
    return [
        {
            "change": NOT_COMPARABLE,
            "aspect": "export",
            "edit": NOT_COMPARABLE,
            "new": doubt,
            "implied": False,
        }
    ]


def paired(old: Iterable[Version], new: Iterable[Version]) -> list[Pair]:
    """Decides which old package became which new one, the surest evidence first."""
    before, after = ({each.package.lower(): each for each in side} for side in (old, new))
    old_names, pairs = set(before), list[Pair]()
    destinations = {name: (each.destination or "").lower() for name, each in after.items()}

    def match(
        of_old: Callable[[Version], Hashable], of_new: Callable[[Version], Hashable] | None = None
    ) -> None:
        """Pair the versions that share a key which no other has on either side."""
        groups = defaultdict[Hashable, tuple[list[str], list[str]]](lambda: ([], []))
        for place, (side, key_of) in enumerate(((before, of_old), (after, of_new or of_old))):
            for name, each in side.items():
                groups[key_of(each)][place].append(name)
        for key, (olds, news) in groups.items():
            if key and len(olds) == len(news) == 1:
                pairs.append((before.pop(olds[0]), after.pop(news[0])))

    match(
        lambda each: not each.destination and destinations.get(each.package.lower()),
        lambda each: each.package.lower() not in old_names and each.package.lower(),
    )
    match(lambda each: each.package.lower())
    match(lambda each: each.checksum)
    match(lambda each: each.name and (each.name.lower(), each.class_name))
    classes = {each.class_name for each in before.values()} & {
        each.class_name for each in after.values()
    }
    match(lambda each: each.class_name in classes and _content_hash(each))
    return (
        pairs
        + [(each, None) for each in before.values()]
        + [(None, each) for each in after.values()]
    )


def _content_hash(version: Version) -> int | None:
    """Its tags, references and main objects' values, whatever it is called."""
    if version.problem or version.map or not version.name:
        return None
    facts = [each for each in msgspec.json.decode(version.facts) if each[0] in ("tag", "reference")]
    stored = []
    with suppress(ueparse.AssetError):
        main = (
            each for each in Decoded(version, "").objects.all if each.role != "inner" and len(each)
        )
        stored = [
            repr(dict(each)).replace(version.package, "").replace(version.name, "") for each in main
        ]
    if not stored and all(each[0] == "reference" for each in facts):
        return None
    said = sorted(tuple(renamed(text, version, "", "") for text in each) for each in facts)
    return hash((version.class_name, *said, *sorted(stored)))
