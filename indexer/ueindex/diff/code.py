"""Two versions of a graph's lines, compared in order."""

from collections import Counter
from collections.abc import Container, Hashable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Final, NamedTuple

from ueindex.diff.alignment import LONGEST_LINE, LONGEST_VALUE, Pair, aligned, cut
from ueindex.diff.changes import MARKS, Change, change_of
from ueindex.diff.values import edits
from ueindex.formats import printable
from ueindex.outline.lines import Line, comparable, plain
from ueindex.outline.values import pairs

_CONTEXT: Final = 2


class _Step(NamedTuple):
    line: Line
    depth: int
    parent: int | None
    """Its place among the steps."""


def _steps(top: Line | None) -> list[_Step]:
    """Return the lines under one that have no name of their own. A graph's heading is code too."""
    steps = list[_Step]()

    def add(line: Line, depth: int, parent: int | None) -> None:
        steps.append(_Step(line, depth, parent))
        here = len(steps) - 1
        for child in line.children:
            if not child.aspect:
                add(child, depth + 1, here)

    if top and top.aspect == "graph":
        add(top, 0, None)
    for line in top.children if top and not steps else ():
        if not line.aspect:
            add(line, 0, None)
    return steps


def _worded(line: Line, whole: bool = False) -> str:
    texts = (plain(text, whole) for text in (line.text, *pairs(line.values, whole)))
    return "  ".join(filter(None, texts))


class CodeChanges:
    """Lines match by their node's id, and else by their text and their place in the flow."""

    def __init__(
        self, old: Line | None, new: Line | None, shared: Container[str], aspect: str
    ) -> None:
        self._name, self._shared, self._aspect = (new or old or Line("")).name, shared, aspect
        self._rows: list[tuple[str, str]] = []
        self.changes: list[Change] = []
        before, after = _steps(old), _steps(new)
        twins: dict[int | None, int | None] = {None: None}
        for i, j in self._matched(before, after):
            if i is not None and j is not None:
                twins[i] = j
                self._kept(before[i], after[j], twins.get(before[i].parent, -1) != after[j].parent)
            else:
                mark, step = ("+", after[j or 0]) if i is None else ("-", before[i])
                if not (step.line.is_minor or (new or old or step.line).is_minor):
                    self._row(mark, step.depth, _worded(step.line))
                text = _worded(step.line, whole=True)
                self._note(step.line, (None, text) if i is None else (text, None))
        self.text = "\n".join(_near_changes(self._rows))
        """Each line starts with +, -, ~ or a space."""

    def _row(self, mark: str, depth: int, text: str) -> None:
        self._rows.append((mark, "  " * depth + cut(LONGEST_LINE + 2, text)[0]))

    def _note(self, line: Line, sides: Iterable[str | None], path: str = "") -> None:
        key = ".".join(filter(None, (line.key if line.aspect else line.name, path)))
        aspect = "property" if path else self._aspect
        self.changes.append(change_of(aspect, self._name, key, sides, id=line.id, implied=True))

    def _kept(self, was: _Step, now: _Step, has_moved: bool) -> None:
        old, new = (
            comparable(each.line.about or each.line.text, self._shared) for each in (was, now)
        )
        found = list(edits(was.line.values, now.line.values, self._shared))
        short = [plain(each.line.text) for each in (was, now)]
        if has_moved or (old != new and short[0] != short[1]):
            for mark, step, text in zip("-+", (was, now), cut(LONGEST_LINE, *short), strict=True):
                self._row(mark, step.depth, text)
        elif old != new:  # in what only --all prints
            self._row(" ", now.depth, short[1])
            texts = cut(LONGEST_VALUE // 2, *(plain(each.line.text, True) for each in (was, now)))
            self._row("~", now.depth + 2, " -> ".join(texts))
        elif not now.line.aspect and (found or not now.line.is_minor):
            self._row(" ", now.depth, plain(now.line.text))
        if old != new or has_moved or found:
            whole = _worded(was.line) == _worded(now.line) and not has_moved
            self._note(now.line, (_worded(each.line, whole) for each in (was, now)))
        paths = {edit.path for edit in found}
        for edit in found:
            self._note(now.line, edit.texts, edit.path)
            stem, is_copy, _ = edit.path.partition(" (stored)")
            if not (edit.is_detail or (is_copy and stem in paths)):
                values = " -> ".join(cut(LONGEST_VALUE, *edit.words))
                mark = MARKS.get(self.changes[-1].edit, "")
                self._row("~", now.depth + 2, printable(f"{mark}{edit.path} = {values}"))

    def _matched(self, before: list[_Step], after: list[_Step]) -> Iterator[Pair]:
        counts = [Counter(step.line.id for step in side) for side in (before, after)]

        def is_known(line: Line) -> bool:
            return bool(line.id) and counts[0][line.id] == counts[1][line.id] == 1

        def token(line: Line) -> str:
            if line.aspect or is_known(line):
                return "heading" if line.aspect else line.id
            return comparable("".join((line.text, *pairs(line.values, True))), self._shared)

        def title(line: Line) -> Hashable:
            return line.name if line.name and not is_known(line) else line

        tokens = ([token(step.line) for step in side] for side in (before, after))
        for olds, news, same in _runs(*tokens):
            # Among the lines that differ, a node with the same title is the same node.
            titles = [title(before[i].line) for i in olds], [title(after[j].line) for j in news]
            for gone, come, alike in _runs(*titles):
                yield from ((olds[i], None) for i in gone)
                yield from ((None, news[j]) for j in come)
                yield from ((olds[i], news[j]) for i, j in alike)
            yield from same


def _runs(
    old: Sequence[Hashable], new: Sequence[Hashable]
) -> Iterator[tuple[list[int], list[int], list[tuple[int, int]]]]:
    """Yield what went and what came, each time with the equal pair that follows, if any."""
    gone, come = list[int](), list[int]()
    for i, j in aligned(old, new):
        if i is not None and j is not None and old[i] == new[j]:
            yield gone, come, [(i, j)]
            gone, come = [], []
        else:
            gone += [] if i is None else [i]
            come += [] if j is None else [j]
    yield gone, come, []


def _near_changes(rows: list[tuple[str, str]]) -> Iterator[str]:
    runs = groupby(rows, lambda row: row[0] in "+-")
    rows = [row for _, run in runs for row in sorted(run, key=lambda row: row[0] == "+")]
    changed = (at for at, (mark, _) in enumerate(rows) if mark != " ")
    near = sorted(
        {n for at in changed for n in range(at - _CONTEXT, at + _CONTEXT + 1) if 0 <= n < len(rows)}
    )
    margin = min((len(rows[at][1]) - len(rows[at][1].lstrip()) for at in near), default=0)
    for place, at in enumerate(near):
        yield from ["  ..."] if place and at > near[place - 1] + 1 else ()
        yield f"{rows[at][0]} {rows[at][1][margin:]}"
