"""How two versions of a value differ. Elements are matched by name, or else by content."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from itertools import pairwise, zip_longest
from typing import Any, Final, NamedTuple

from ueindex.diff.alignment import Pair, aligned
from ueindex.outline.lines import Code, Values, comparable, plain
from ueindex.outline.values import CLASS, components, is_curve_key, is_numeric, run_text, text_of
from ueparse.properties.trees import MEMBER_SUFFIX

ABSENT: Final = object()
"""What a side has that stores nothing. None is a stored reference to nothing."""
ORDER: Final = "(order)"
_BEST_NAMES: Final = ("VarName", "ParameterInfo.Name", "ParameterName", "Name")
_NAME: Final = re.compile(r"\w*Name")
_MEMBER: Final = re.compile(r"[\w ]+(\[\d+\])?( \((stored|text)\))?")
_MOST_NUMBERS: Final = 6
"""More edits than this to an array of numbers are summed up."""


class Edit(NamedTuple):
    path: str
    old: Any
    new: Any
    is_detail: bool = False
    """An earlier edit sums it up."""

    @property
    def words(self) -> list[str]:
        """Return the sides that store something, as an outline words them."""
        sides = [text_of(each) for each in (self.old, self.new) if each is not ABSENT]
        is_told = len({*map(plain, sides)}) == len(sides)
        return [plain(each, whole=not is_told) for each in sides]

    @property
    def texts(self) -> tuple[str | None, str | None]:
        """Marks are spelt out only where they are all that differs."""
        old, new = (_text(each, whole=False) for each in (self.old, self.new))
        is_told = old != new and None not in (old, new)
        return (old, new) if is_told else (_text(self.old, True), _text(self.new, True))


def _text(value: Any, whole: bool) -> str | None:
    """A single value reads as the table `properties` has it."""
    if value is ABSENT:
        return None
    if isinstance(value, Code | dict | list):
        return plain(text_of(value, whole), whole)
    return str(value).lower() if type(value) is bool else str(value)


def _is_struct(value: Any) -> bool:
    """A vector or raw data is no struct here, since it reads as one value."""
    is_whole = type(value) is dict and (
        "$bytes" in value or "$unread" in value or components(value)
    )
    return type(value) is dict and not is_whole


def edits(old: Any, new: Any, shared: Container[str], path: str = "") -> Iterator[Edit]:
    """`shared` has the ids of the lines that both versions have."""
    if old == new:
        return
    sides = [each for each in (old, new) if each is not ABSENT]
    if all(isinstance(each, Code) for each in (old, new)):
        yield from (
            [Edit(path, old, new)] if comparable(old, shared) != comparable(new, shared) else ()
        )
    elif all(map(_is_struct, sides)) and any(sides) and _are_of_one_class(old, new):
        before, after = (Values() if each is ABSENT else each for each in (old, new))
        for key in {**before, **after}:
            is_member = not path or _MEMBER.fullmatch(key)
            step = f"{path}.{key}".removeprefix(".") if is_member else f"{path}[{key}]"
            yield from edits(before.get(key, ABSENT), after.get(key, ABSENT), shared, step)
    elif all(isinstance(each, list) for each in sides) and any(sides):
        was, now = (list[Any]() if each is ABSENT else each for each in (old, new))
        found = list(_element_edits(was, now, shared, path))
        if len(found) > _MOST_NUMBERS and is_numeric((was or now)[0]):
            sums = [each if each is ABSENT else Code(run_text(each)) for each in (old, new)]
            yield Edit(path, sums[0], sums[1])
            found = [each._replace(is_detail=True) for each in found]
        yield from found
    else:
        yield Edit(path, old, new)


def _are_of_one_class(old: Any, new: Any) -> bool:
    """An object that came, went or gave way to another class is one edit."""
    return len({None if each is ABSENT else each.get(CLASS) for each in (old, new)}) == 1


def _element_edits(
    old: list[Any], new: list[Any], shared: Container[str], path: str
) -> Iterator[Edit]:
    groups = defaultdict[str, tuple[list[int], list[int]]](lambda: ([], []))
    for side, elements in enumerate((old, new)):
        for place, element in enumerate(elements):
            groups[_name_of(element)][side].append(place)
    kept: list[tuple[int, int, str]] = []
    for name, (olds, news) in groups.items():
        is_unique = max(len(olds), len(news)) == 1
        for i, j in _paired([old[n] for n in olds], [new[n] for n in news]):
            was, now = None if i is None else olds[i], None if j is None else news[j]
            shown = was if now is None else now
            step = (name if is_unique else f"{name} #{shown}") if name else str(shown)
            if was is None or now is None:
                sides = ABSENT if was is None else old[was], ABSENT if now is None else new[now]
                yield Edit(f"{path}[{step}]", *sides)
            else:
                kept.append((was, now, step))
                yield from edits(old[was], new[now], shared, f"{path}[{step}]")
    yield from order_edit(kept, path)


def order_edit(kept: list[tuple[int, int, str]], path: str) -> Iterator[Edit]:
    """`kept` has the old place, the new place and the name of each element that stayed."""
    kept.sort()
    if any(first[1] > second[1] for first, second in pairwise(kept)):
        orders = kept, sorted(kept, key=lambda each: each[1])
        was, now = (", ".join(each[2] for each in order) for order in orders)
        yield Edit(f"{path} {ORDER}".lstrip(), was, now)


def _name_of(element: Any) -> str:
    if not _is_struct(element) or is_curve_key(element):
        return ""
    inner = ((f"{key}.", each) for key, each in element.items() if type(each) is dict)
    names = {
        prefix + key: value
        for prefix, members in (("", element), *inner)
        for key, value in members.items()
        if type(value) is str and _NAME.fullmatch(key) and value not in ("", "None")
    }
    ranked = [path for path in _BEST_NAMES if path in names]
    ranked = ranked or sorted(names, key=lambda path: ("." in path, len(path), path))
    return MEMBER_SUFFIX.sub("", names[ranked[0]]) if ranked else plain(element.get(CLASS, ""))


def _paired(old: list[Any], new: list[Any]) -> list[Pair]:
    """Pair elements by place, unless insertions and removals explain them with fewer edits."""
    by_place: list[Pair] = list(zip_longest(range(len(old)), range(len(new))))
    if len(by_place) < 2:
        return by_place
    a, b = list(map(repr, old)), list(map(repr, new))

    def cost(pairs: list[Pair]) -> int:
        return sum(i is None or j is None or a[i] != b[j] for i, j in pairs)

    return min(by_place, aligned(a, b), key=cost)
