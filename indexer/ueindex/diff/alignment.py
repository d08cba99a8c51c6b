"""Which element of one list became which of another."""

from collections.abc import Hashable, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Final

from ueindex.user_names import safe_start

Pair = tuple[int | None, int | None]

LONGEST_VALUE: Final = 160
LONGEST_LINE: Final = 400
_MOST_COMPARISONS: Final = 1_000_000
"""Aligning takes quadratic time where elements repeat."""


def aligned(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Pair]:
    """Pair up equal elements in order. Between those, the others are paired by place."""
    if not (old and new):
        return list(zip_longest(range(len(old)), range(len(new))))
    start = _common_start(old, new)
    end = _common_start(old[start:][::-1], new[start:][::-1])
    a, b = old[start : len(old) - end], new[start : len(new) - end]
    blocks = SequenceMatcher(None, a, b, len(a) * len(b) > _MOST_COMPARISONS).get_matching_blocks()
    pairs: list[Pair] = [(n, n) for n in range(start)]
    i = j = start
    for at_old, at_new, size in (*blocks, (len(a), len(b), end)):
        pairs += zip_longest(range(i, start + at_old), range(j, start + at_new))
        i, j = start + at_old + size, start + at_new + size
        pairs += zip(range(i - size, i), range(j - size, j), strict=True)
    return pairs


def cut(length: int, *texts: str) -> list[str]:
    """Shorten long texts to the part where they start to differ."""
    if max(map(len, texts), default=0) <= length:
        return list(texts)
    start = max(_common_start(texts[0], texts[-1]) - length // 4, 0) if len(texts) > 1 else 0
    start, end = min(safe_start(text, start) for text in texts), start + length
    return ["…" * bool(start) + text[start:end] + "…" * (len(text) > end) for text in texts]


def _common_start(a: Sequence[Hashable], b: Sequence[Hashable]) -> int:
    differing = (n for n, (x, y) in enumerate(zip(a, b, strict=False)) if x != y)
    return next(differing, min(len(a), len(b)))
