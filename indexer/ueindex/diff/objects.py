"""The objects of a package that were added, removed, moved or changed."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Final, NamedTuple

from ueindex.diff import noise
from ueindex.diff.outline import ACTOR, Item, Outline
from ueindex.diff.trees import Value
from ueindex.diff.values import OBJECT, Edit, edits

SUBJECTS: Final = (ACTOR, "widget", "material node")
"""The aspects whose row `changed` is followed by the properties that did."""
_PLACEMENT: Final = {
    "RelativeLocation": "location",
    "RelativeRotation": "rotation",
    "RelativeScale3D": "scale",
}
_LISTS_OF_OBJECTS: Final = (
    *("Actors", "AllWidgets", "AllNodes", "Expressions", "FunctionExpressions", "EditorComments"),
    *("ExpressionCollection.Expressions", "ExpressionCollection.EditorComments"),
)
"""Their order means nothing."""
_SAID_OTHERWISE: Final = frozenset(
    (".ActorLabel", ".RootComponent", ".ParameterName", ".Material", ".Function", ".Slot", ".Slots")
)
"""What the line of an added or removed subject need not repeat."""


class Line(NamedTuple):
    aspect: str
    object: str
    key: str
    edit: str
    old: str | None = None
    new: str | None = None


def object_changes(old: Outline, new: Outline) -> list[Line]:
    """First the package's own, and then those of each actor, widget and material node together."""
    return _Comparison(old, new).lines()


class _Comparison:
    def __init__(self, old: Outline, new: Outline) -> None:
        self._sides = old, new
        self._pairs = {
            key: (old.items.get(key), new.items.get(key)) for key in {**old.items, **new.items}
        }
        for key, (was, now) in self._pairs.items():
            if was and now and _is_live(was) != _is_live(now):  # a deleted actor may linger
                self._pairs[key] = (was, None) if _is_live(was) else (None, now)

    def lines(self) -> list[Line]:
        groups = defaultdict[tuple[str, str, str], list[Line]](list)
        for was, now in self._pairs.values():
            if (item := now or was) and not item.is_graph:
                subject = item.subject
                heading = (subject.kind, subject.title, subject.key) if subject else ("", "", "")
                for line in self._changes(item, was, now):
                    groups[heading].append(line)
        found: list[Line] = []
        for (kind, title, _), lines in sorted(groups.items()):
            within = [line for line in lines if line.aspect not in (kind, noise.ASPECT)]
            within.sort(key=lambda line: line.object)
            found += (line for line in lines if line.aspect in (kind, noise.ASPECT))
            found += [Line(kind, title, "", "changed")] if kind and within else []
            found += within
        return found

    def _changes(self, item: Item, was: Item | None, now: Item | None) -> Iterator[Line]:
        if was and now and not (was.differs or now.differs):
            return
        if not (was and now) and item.role in ("inner", "component"):
            if item.noise:
                yield Line(noise.ASPECT, "", item.noise, "changed")
            elif not (item.owner and self._is_unmatched(item.owner.key)):
                yield self._whole(item, is_added=bool(now))
            return
        old, new = self._sides
        trees = old.tree(was) if was else None, new.tree(now) if now else None
        found = [e for e in edits(*trees, has_noise=item.role != "row") if not self._is_implied(e)]
        if item.noise:
            yield from [Line(noise.ASPECT, "", item.noise, "changed")] if found else ()
            return
        if was and now and was.class_path != now.class_path and item.role in ("inner", "component"):
            found.insert(0, Edit("(class)", Value(text=was.class_name), Value(text=now.class_name)))
        if item.role == "row" and not (was and now) and not found:
            blank = Value(text="(no stored values)")
            found = [Edit("", blank if was else None, blank if now else None)]
        yield from (self._line(item, edit, self._sides[bool(now)]) for edit in found)

    def _is_unmatched(self, key: str | None) -> bool:
        return None in self._pairs.get(key or "", ())

    def _is_implied(self, edit: Edit) -> bool:
        """Whether the line of an added or removed object says the same."""
        if edit.path.removesuffix(" (order)") in _LISTS_OF_OBJECTS:
            return edit.path.endswith(" (order)")
        element = edit.path.endswith("]") and not (edit.old and edit.new) and (edit.old or edit.new)
        return bool(element and element.type == OBJECT and self._is_unmatched(element.identity))

    def _line(self, item: Item, edit: Edit, side: Outline) -> Line:
        if edit.is_noise:
            return Line(noise.ASPECT, "", edit.path, "changed")
        old, new = (None if value is None else str(value) for value in (edit.old, edit.new))
        actor = item.subject
        if actor and edit.path in _PLACEMENT and side.target(actor, "RootComponent") is item:
            return Line(ACTOR, actor.title, _PLACEMENT[edit.path], "moved", old, new)
        how = "added" if old is None else "removed" if new is None else "changed"
        return Line("property", item.title, edit.path, how, old, new)

    def _whole(self, item: Item, is_added: bool) -> Line:
        """One line for an object that came or went, and all that lies in it."""
        side = self._sides[is_added]
        tree, said = side.tree(item), item.class_name.removeprefix("MaterialExpression")
        if root := item.is_actor and side.target(item, "RootComponent"):
            stored = side.tree(root).members
            meshes = (stored.get(f".{name}") for name in ("StaticMesh", "SkeletalMesh"))
            said += "".join(f" of {mesh}" for mesh in meshes if mesh)
            said += f" at {place}" if (place := stored.get(".RelativeLocation")) else ""
        elif not item.is_actor:
            if slot := side.items.get(f"{item.key} Slot"):
                said += f" in {panel}" if (panel := side.tree(slot).members.get(".Parent")) else ""
            tree.members = {k: v for k, v in tree.members.items() if k not in _SAID_OTHERWISE}
            said += f" {tree}".removesuffix(" ()").rstrip()
        if is_added:
            return Line(item.kind, item.title, "", "added", new=said)
        return Line(item.kind, item.title, "", "removed", old=said)


def _is_live(item: Item) -> bool:
    """Whether it is a placed actor, or a part of one."""
    return bool(item.subject and item.subject.is_actor)
