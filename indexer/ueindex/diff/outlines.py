"""What differs between two outlines. Named lines match wherever they lie."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from typing import Final

from ueindex.diff.changes import SUBJECTS, UNREADABLE, Change, change_of, edit_of
from ueindex.diff.code import CodeChanges
from ueindex.diff.values import ABSENT, Edit, edits, order_edit
from ueindex.outline.lines import SECTION, Line, comparable, plain
from ueindex.outline.materials import NODE
from ueindex.outline.values import CLASS

PLACEMENT: Final = {
    "RelativeLocation": "location",
    "RelativeRotation": "rotation",
    "RelativeScale3D": "scale",
}


def outline_changes(old: Line, new: Line) -> list[Change]:
    return _Comparison(old, new).changes(old, new)


def _named(line: Line | None) -> Iterator[Line]:
    """Yield the nearest lines under one that have a name."""
    for child in line.children if line else ():
        yield from [child] if child.aspect else _named(child)


def _place(line: Line | None) -> str:
    """Actors and the like are listed by name, and all else as the outline has it."""
    return line.name.lower() if line and line.aspect in SUBJECTS else ""


class _Comparison:
    def __init__(self, old: Line, new: Line) -> None:
        self._parent: dict[Line, Line] = {}
        """Sections do not count."""
        sides = [list(self._gather(root, root)) for root in (old, new)]
        self._twin = {old: new, new: old}
        self._match(sides, lambda line: line.id and (line.aspect, line.id))
        self._match(sides, lambda line: (line.aspect, line.name.lower(), line.key.lower()))
        ids = [{line.id for line in root.walk()} for root in (old, new)]
        self._shared = (ids[0] & ids[1]) - {""}
        self._is_material = any(line.text == "outputs" for line in _named(new))

    def _gather(self, line: Line, parent: Line) -> Iterator[Line]:
        for child in _named(line):
            self._parent[child] = parent
            yield child
            yield from self._gather(child, parent if child.aspect == SECTION else child)

    def _match(self, sides: list[list[Line]], key_of: Callable[[Line], Hashable]) -> None:
        waiting = defaultdict[Hashable, list[Line]](list)
        for line in reversed(sides[0]):
            if line not in self._twin and (key := key_of(line)):
                waiting[key].append(line)
        for line in sides[1]:
            if line not in self._twin and (alike := waiting.get(key_of(line))):
                self._twin[line] = alike.pop()
                self._twin[self._twin[line]] = line

    def changes(self, was: Line | None, now: Line | None, is_implied: bool = False) -> list[Change]:
        """Compare a line and all under it. What came or went with its parent `is_implied`."""
        line = now or was
        assert line
        if line.aspect == "object" and not (was and now) and line.id in self._shared:
            return []  # what lingers of an actor that was deleted
        own = list(self._own(was, now, line))
        if not (was and now) and line.aspect != SECTION:
            own = [each._replace(implied=is_implied or n > 0) for n, each in enumerate(own)]
            is_implied = line.aspect not in ("graph", "widget")
        children: list[tuple[Line | None, Line | None]]
        children = [(each, None) for each in _named(was) if each not in self._twin]
        children += [(self._twin.get(each), each) for each in _named(now)]
        children.sort(key=lambda pair: _place(pair[1] or pair[0]))
        below = [
            each for pair in children for each in self.changes(*pair, is_implied and None in pair)
        ]
        if line.aspect == "actor" and was and now:
            own += (each for each in below if each.edit != "moved")
            below, heading = [each for each in below if each.edit == "moved"], bool(own)
            return below + [Change("actor", line.name, "", "changed")] * heading + own
        if line.aspect in SUBJECTS and was and now and own:
            own.insert(0, Change(line.aspect, line.name, "", "changed"))
        elif line.aspect == "graph" and not own and any(each.object == line.name for each in below):
            own = [Change("graph", line.name, "", "changed", implied=True)]
        return own + below

    def _own(self, was: Line | None, now: Line | None, line: Line) -> Iterator[Change]:
        code = CodeChanges(was, now, self._shared, NODE if self._is_material else "node")
        if was and now and was in self._parent:
            yield from self._moved(was, now)
        if line.aspect != "graph":
            yield from self._values(was, now, line)
        if code.changes or line.key.startswith(UNREADABLE):
            edit = edit_of(was, now) if line.aspect == "graph" else "changed"
            yield Change("graph", line.name, line.key, edit, id=line.id, text=code.text)
            yield from code.changes

    def _values(self, was: Line | None, now: Line | None, line: Line) -> Iterator[Change]:
        if line.aspect != SECTION and was and now:
            yield from self._relabelled(was, now)
        elif line.aspect != SECTION:
            said = plain(line.summary or line.about or line.text)
            yield change_of(line.aspect, line.name, line.key, (said, None) if was else (None, said))
        found = list(edits(was.values if was else {}, now.values if now else {}, self._shared))
        if line.is_ordered:
            places = {self._twin.get(child): at for at, child in enumerate(_named(was))}
            kept = ((at, child) for at, child in enumerate(_named(now)) if child in places)
            found += order_edit(
                [(places[c], at, plain(c.text).partition(": ")[0]) for at, c in kept], ""
            )
        yield from (self._row(line, edit, bool(was and now)) for edit in found)

    def _relabelled(self, was: Line, now: Line) -> Iterator[Change]:
        old, new = (each.about or each.text for each in (was, now))
        if comparable(old, self._shared) != comparable(new, self._shared):
            sides = (plain(text, whole=plain(old) == plain(new)) for text in (old, new))
            is_value = now.aspect in ("property", "data")
            aspect, key = (now.aspect, now.key) if is_value else ("property", "(class)")
            yield change_of(aspect, now.name, key, sides)
        old, new = (each.name.rpartition(".")[2] for each in (was, now))
        if now.aspect in ("component", NODE) and old != new:
            yield Change("property", now.name, "(name)", "changed", old, new)

    def _moved(self, was: Line, now: Line) -> Iterator[Change]:
        old, new = self._parent[was], self._parent[now]
        if self._twin.get(old) is not new:
            names = (": ".join(filter(None, (each.name, each.key))) for each in (old, new))
            yield change_of("property", now.name, f"{now.key} (parent)".lstrip(), names)

    def _row(self, line: Line, edit: Edit, is_kept: bool) -> Change:
        old, new = edit.texts
        actor = self._parent.get(line, line)
        root = actor.values.get("RootComponent") if actor.aspect == "actor" else None
        if (
            is_kept
            and edit.path in PLACEMENT
            and line.name == f"{actor.name}.{plain(str(root)).strip(chr(34))}"
        ):
            return Change("actor", actor.name, PLACEMENT[edit.path], "moved", old, new)
        sides = [each for each in (edit.old, edit.new) if each is not ABSENT]
        is_object = len(sides) == 1 and type(sides[0]) is dict and CLASS in sides[0]
        key = ".".join(filter(None, (line.key, edit.path)))
        return Change(
            "object" if is_object else "property",
            line.name,
            key,
            edit_of(old, new),
            old,
            new,
            implied=edit.is_detail,
        )
