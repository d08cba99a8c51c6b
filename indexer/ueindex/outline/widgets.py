"""A widget Blueprint's tree, with each widget's slot and bindings, and its animations."""

from collections import defaultdict

from ueindex.formats import printable
from ueindex.outline import sequences
from ueindex.outline.lines import Code, Line, Values, build_tree, section
from ueindex.outline.objects import Objects
from ueindex.outline.stored import Object, enum_entry, get, items, struct
from ueindex.outline.values import word

_Child = tuple[Object, Values, str]
"""A widget, what says how it lies in its parent, and that parent's name."""


def tree(objects: Objects, asset: Object) -> list[Line]:
    if not (holder := objects.target(asset, "WidgetTree")):
        return []
    bound = _bindings(objects, asset, {each.name for each in holder.inner})

    def in_named_slots(owner: Object) -> list[_Child]:
        found = []
        slots = owner.get("NamedSlotBindings")
        for name in slots if type(slots) is dict else ():
            if content := objects.target(slots or {}, name):
                found.append((content, {"NamedSlot": name}, owner.title))
        for binding in items(owner, "NamedSlotBindings") if type(slots) is not dict else ():
            if content := objects.target(binding, "Content"):
                objects.demote(binding, "Guid")
                found.append(
                    (content, {"NamedSlot": objects.take(binding, "Name", "")}, owner.title)
                )
        for key in ("RootWidget", "HeaderContent", "BodyContent"):
            if content := objects.target(owner, key):
                place = {} if owner is holder else {"NamedSlot": key}
                found.append((content, place, "" if owner is holder else owner.title))
        return found

    def expand(child: _Child) -> tuple[Line, list[_Child]]:
        widget, place, parent = child
        if objects.is_placed(widget):
            return Line(f"{printable(widget.title)} (as above)"), []
        line = objects.object_line(widget, place, aspect="widget", values=bound[widget.name])
        objects.demote(widget, *line.values)
        line.summary, line.is_ordered = line.about + f" in {printable(parent)}" * bool(parent), True
        objects.drop(widget, "Slot")
        below = in_named_slots(widget)
        for slot in objects.targets(widget, "Slots"):
            objects.drop(slot, "Parent")
            if content := objects.target(slot, "Content"):
                objects.place(slot)
                below.append(
                    (content, {"Slot": rest} if (rest := objects.rest(slot)) else {}, widget.title)
                )
        return line, below

    lines = section("widgets", build_tree(in_named_slots(holder), expand))
    objects.place_if_said(holder)
    for animation in objects.targets(asset, "Animations"):
        line = objects.object_line(animation)
        line.text = f"animation {printable(animation.title)}"
        for binding in items(animation, "AnimationBindings"):
            objects.demote(binding, *binding)
        objects.demote(animation, "AnimationBindings")
        line.children = sequences.tracks(objects, animation, line)
        lines.append(line)
    return lines


def _bindings(objects: Objects, asset: Object, widgets: set[str]) -> dict[str, Values]:
    bound = defaultdict[str, Values](dict)
    for binding in items(asset, "Bindings"):
        if (widget := get(binding, "ObjectName", "")) in widgets:
            path = [
                get(step, "MemberName", "")
                for step in items(struct(binding, "SourcePath"), "Segments")
            ]
            is_function = enum_entry(get(binding, "Kind", "Function")) == "Function"
            name = get(binding, "FunctionName" if is_function else "SourceProperty", "")
            source = (
                ".".join(map(word, [name] if is_function else path or [name])) + "()" * is_function
            )
            bound[widget][get(binding, "PropertyName", "")] = Code(f"bind({source})")
    objects.demote(
        asset, *["Bindings"] * (sum(map(len, bound.values())) == len(items(asset, "Bindings")))
    )
    return bound
