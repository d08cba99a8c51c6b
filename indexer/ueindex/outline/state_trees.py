"""A StateTree's states in order, with their conditions, tasks, transitions and bindings."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, Final

from ueindex.classes.names import short_name
from ueindex.formats import printable
from ueindex.outline.lines import Code, Line, Values, build_tree, extra
from ueindex.outline.objects import Objects
from ueindex.outline.stored import Malformed, Object, enum_entry, get, items, struct
from ueindex.outline.values import name_text, quoted

_ROLES: Final = {
    "Evaluators": "evaluator",
    "GlobalTasks": "task",
    "EnterConditions": "enter if",
    "Considerations": "utility",
    "Tasks": "task",
    "Conditions": "if",
}
_USUAL: Final = {
    **dict.fromkeys(("bTaskEnabled", "bTransitionEnabled", "bConsumeEventOnSelect"), True),
    **dict.fromkeys(("bConsideredForCompletion", "bCanEditConsideredForCompletion"), True),
    **dict.fromkeys(("Priority", "TransitionHandlingPriority"), "Normal"),
    **dict.fromkeys(("TaskFlags", "ExpressionIndent", "DelayDuration", "DelayRandomVariance"), 0),
    "bDelayTransition": False,
    "ExpressionOperand": "And",
    "Fallback": "None",
    "ConditionOperand": "And",
    "ConditionIndent": 0,
    "bInstanceIsObject": False,
    "Operand": "And",
    "DeltaIndent": 0,
    "EvaluationMode": "Evaluated",
}
_AUTHORED: Final = ("EditorData", "Description", "AssetImportData")


def state_tree(objects: Objects, asset: Object, top: Line) -> list[Line]:
    if not (data := objects.target(asset, "EditorData")):
        return []
    # The rest of the asset is compiled from the editor's data.
    objects.demote(asset, *(key for key in asset if key not in _AUTHORED))
    for each in asset.inner:
        if each is not data and not each.rank:
            objects.leave_out(each, "compiled tree")
    objects.drop(asset, *["Schema"] * bool(objects.at(asset.get("Schema"))))
    objects.add_to(top, data)
    tree = _StateTree(objects, asset, data)
    lines = [*tree.nodes(data), *build_tree(objects.targets(data, "SubTrees"), tree.expand)]
    return [Line("states", children=lines, aspect="graph", name=asset.title)]


def _structs(value: Any) -> Iterator[Values]:
    if isinstance(value, dict):
        yield value
    for each in value.values() if isinstance(value, dict) else value if type(value) is list else ():
        yield from _structs(each)


class _StateTree:
    def __init__(self, objects: Objects, asset: Object, data: Object) -> None:
        self._objects = objects
        self._names = {get(data, "RootParametersGuid", ""): "Parameters"}
        for each in (
            s for owner in objects.all for s in _structs(owner) if type(s.get("ID")) is str
        ):
            if "LinkType" not in each:  # which has the ID of its target
                self._names.setdefault(each["ID"], self._name(each))
                objects.demote(each, "ID")
        objects.demote(data, "RootParametersGuid", "Colors")
        self._bindings = defaultdict[str, list[Values]](list)
        for binding in items(struct(data, "EditorBindings"), "PropertyBindings"):
            self._bindings[get(struct(binding, "TargetPropertyPath"), "StructID", "")].append(
                binding
            )

    def _name(self, each: Values) -> str:
        node, instance = struct(each, "Node"), self._objects.at(each.get("InstanceObject"))
        kind = instance.class_name if instance else short_name(get(node, "StructType", ""))
        names = (str(each.get("Name")), str(node.get("Name")), kind.removesuffix("_C"))
        return next((name for name in names if name not in ("", "None")), "Parameters")

    def _path(self, path: Values) -> list[str]:
        steps = []
        for step in items(path, "Segments"):
            place = self._objects.take(step, "ArrayIndex", -1)
            steps.append(
                name_text(self._objects.take(step, "Name", "")) + f"[{place}]" * (place >= 0)
            )
        return steps

    def _bound(self, owner: Values, *holders: Values) -> Values:
        """A binding counts, although its target still stores a value."""
        found = Values()
        for binding in self._bindings[get(owner, "ID", "")]:
            source, target = (struct(binding, f"{end}PropertyPath") for end in ("Source", "Target"))
            guid, key = get(source, "StructID", ""), ".".join(self._path(target))
            found[key] = Code(
                f"bind({'.'.join([name_text(self._names.get(guid, guid)), *self._path(source)])})"
            )
            self._objects.drop(source, "StructID")
            self._objects.drop(target, "StructID")
            self._objects.demote(binding, "SourcePropertyPath", "TargetPropertyPath")
            for holder in holders:
                self._objects.demote(holder, key)
        return found

    def nodes(self, owner: Values) -> list[Line]:
        found = [(role, each) for key, role in _ROLES.items() for each in items(owner, key)]
        found += (
            [("task", single)]
            if get(struct(single := struct(owner, "SingleTask"), "Node"), "StructType", "")
            else []
        )
        return [self._node(role, each) for role, each in found]

    def _node(self, role: str, entry: Values) -> Line:
        objects, node, values = self._objects, struct(entry, "Node"), struct(entry, "Instance")
        kind = objects.type_name(objects.take(node, "StructType", ""))
        holders = [node, values]
        if instance := objects.target(entry, "InstanceObject"):
            kind = objects.type_name(instance.class_path) + extra(f" in {kind}")
            objects.demote(node, *(key for key in node if key.endswith("Class")))
            holders.append(instance)
        label = objects.take(node, "Name", "None")
        objects.demote(values, "StructType")
        objects.demote_if(node, **_USUAL)
        objects.demote_if(entry, **_USUAL)
        text = f"{role} {kind or None}" + f" {quoted(label)}" * (label != "None")
        named = {"name": self._name(entry), "id": get(entry, "ID", "")}
        return objects.line(text, self._bound(entry, *holders), *holders, entry, **named)

    def _transition(self, stored: Values) -> Line:
        objects, link = self._objects, struct(stored, "State")
        target = enum_entry(objects.take(link, "LinkType", "")) or enum_entry(
            objects.take(link, "Type", "")
        )
        if target == "GotoState":
            target = self._names.get(guid := objects.take(link, "ID", ""), "") or guid
        objects.demote(link, "Name", "ID")
        for each in (stored, link, struct(stored, "RequiredEvent")):
            objects.demote_if(each, **_USUAL)
        text = printable(f"{enum_entry(objects.take(stored, 'Trigger', ''))} -> {target}")
        named = {"name": "transition", "id": get(stored, "ID", "")}
        return objects.line(text, self._bound(stored), stored, children=self.nodes(stored), **named)

    def expand(self, state: Object) -> tuple[Line, list[Object]]:
        objects = self._objects
        if objects.is_placed(state):
            raise Malformed(state.name)
        name, parameters = objects.take(state, "Name", ""), struct(state, "Parameters")
        objects.drop(state, "Parent")
        objects.demote_if(parameters, Parameters={})
        named = {"name": name, "id": get(state, "ID", "")}
        bound = self._bound(state) | self._bound(parameters)
        line = objects.line(f"state {printable(name)}", bound, state, **named)
        line.children = [*self.nodes(state), *map(self._transition, items(state, "Transitions"))]
        return line, objects.targets(state, "Children")
