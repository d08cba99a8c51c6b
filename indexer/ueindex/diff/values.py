"""How two versions of a value differ. Elements are matched by name, or else by content."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise, zip_longest
from typing import Final, NamedTuple

from ueindex.diff import noise
from ueindex.diff.trees import Value
from ueparse.properties.trees import MEMBER_SUFFIX

OBJECT: Final = "object"
"""The type of a reference to another object of the package, whose text is that one's title."""
_BEST_NAMES: Final[tuple[str, ...]] = ("VarName", "ParameterInfo.Name", "ParameterName", "Name")
_NAME: Final = re.compile(r"(\w+\.)?\w*Name")
_ALIGNED_AT_MOST: Final = 1000
"""Elements between the first difference and the last. Aligning takes quadratic time at worst."""

Pair = tuple[int | None, int | None]


class Edit(NamedTuple):
    path: str
    old: Value | None
    new: Value | None
    is_noise: bool = False
    """If so, `path` is just the member's name."""


def edits(
    old: Value | None, new: Value | None, path: str = "", *, has_noise: bool = True
) -> Iterator[Edit]:
    """A side that stores nothing is None. Without `has_noise`, all members are someone's work."""
    before, after = old or Value(), new or Value()
    lists = [side.elements if side else [] for side in (old, new)]
    is_list = lists[0] is not None and lists[1] is not None and any(lists)
    if is_list:
        yield from _element_edits(lists[0] or [], lists[1] or [], path, has_noise)
    elif before.identity != after.identity and not _has_entries(before, after):
        shown = (None if side.text is None else Value(text=side.text) for side in (before, after))
        yield Edit(path.removeprefix("."), next(shown), next(shown))
    for step in sorted(before.members.keys() | after.members.keys()):
        pair = before.members.get(step), after.members.get(step)
        if has_noise and noise.is_state(step):
            if pair[0] != pair[1]:
                yield Edit(step[1:], *pair, is_noise=True)
        elif not (is_list and step.startswith("[")):
            yield from edits(*pair, path + step, has_noise=has_noise)


def _has_entries(*sides: Value) -> bool:
    """A map's entries say more than their number."""
    return any(side.type == "entries" and side.members for side in sides)


def _element_edits(
    old: list[Value], new: list[Value], path: str, has_noise: bool
) -> Iterator[Edit]:
    groups = defaultdict[str, tuple[list[int], list[int]]](lambda: ([], []))
    names = dict[str, str]()
    for side, elements in enumerate((old, new)):
        for place, element in enumerate(elements):
            identity, name = _name_of(element)
            names[identity] = name
            groups[identity][side].append(place)
    kept: list[tuple[int, int, str]] = []
    for identity, (olds, news) in groups.items():
        name, is_unique = names[identity], max(len(olds), len(news)) == 1
        for i, j in _aligned([old[n] for n in olds], [new[n] for n in news]):
            was, now = None if i is None else olds[i], None if j is None else news[j]
            shown = was if now is None else now
            step = (name if is_unique else f"{name} #{shown}") if name else str(shown)
            if was is None or now is None:
                sides = None if was is None else old[was], None if now is None else new[now]
                yield Edit(f"{path.removeprefix('.')}[{step}]", *sides)
            else:
                kept.append((was, now, step))
                yield from edits(old[was], new[now], f"{path}[{step}]", has_noise=has_noise)
    kept.sort()
    if any(first[1] > second[1] for first, second in pairwise(kept)):
        orders = kept, sorted(kept, key=lambda each: each[1])
        was_order, now_order = (Value(text=", ".join(e[2] for e in order)) for order in orders)
        yield Edit(f"{path.removeprefix('.')} (order)", was_order, now_order)


def _name_of(element: Value) -> tuple[str, str]:
    """To match it by, and to show. Both are empty if it has none."""
    if element.type == OBJECT:
        return element.identity or "", element.text or ""
    names = {
        path: leaf.text
        for path, leaf in element.leaves()
        if leaf.type in ("name", "string") and _NAME.fullmatch(path)
        if leaf.text and leaf.text != "None"
    }
    ranked = [path for path in _BEST_NAMES if path in names] or sorted(
        names, key=lambda path: ("." in path, len(path), path)
    )
    name = MEMBER_SUFFIX.sub("", names[ranked[0]]) if ranked else ""
    return name.lower(), name


def _aligned(old: Sequence[Value], new: Sequence[Value]) -> list[Pair]:
    """By place, unless allowing for insertions and removals explains it with fewer edits."""
    by_place: list[Pair] = list(zip_longest(range(len(old)), range(len(new))))
    if len(by_place) < 2:
        return by_place
    a, b = ([element.fingerprint for element in side] for side in (old, new))
    start = _alike(a, b)
    end = _alike(a[start:][::-1], b[start:][::-1])
    middles = a[start : len(a) - end], b[start : len(b) - end]
    blocks: list[tuple[int, int, int]] = [(len(middles[0]), len(middles[1]), 0)]
    if max(map(len, middles)) <= _ALIGNED_AT_MOST:
        blocks = [*SequenceMatcher(None, *middles).get_matching_blocks()]
    pairs: list[Pair] = [(n, n) for n in range(start)]
    i = j = start
    for at_old, at_new, size in (*blocks, (len(middles[0]), len(middles[1]), end)):
        pairs += zip_longest(range(i, start + at_old), range(j, start + at_new))
        i, j = start + at_old + size, start + at_new + size
        pairs += zip(range(i - size, i), range(j - size, j), strict=True)

    def cost(pairs: list[Pair]) -> int:
        return sum(i is None or j is None or a[i] != b[j] for i, j in pairs)

    return min(by_place, pairs, key=cost)


def _alike(a: Sequence[int], b: Sequence[int]) -> int:
    """The length of their common start."""
    differing = (n for n, (x, y) in enumerate(zip(a, b, strict=False)) if x != y)
    return next(differing, min(len(a), len(b)))
