"""A behaviour tree in running order, and a blackboard's keys."""

import re
from collections.abc import Iterator

from ueindex.formats import printable
from ueindex.outline.lines import Line, Values, build_tree, comments, section
from ueindex.outline.noise import Rank
from ueindex.outline.objects import Objects
from ueindex.outline.stored import Malformed, Object, enum_entry, items
from ueindex.outline.values import quoted

_Child = tuple[Object, list[Line]]
"""A composite or a task, and the lines of its decorators."""


def behavior_tree(objects: Objects, asset: Object, top: Line) -> list[Line]:
    graph = objects.target(asset, "BTGraph")
    shown = [each for each in objects.all if each.outer and graph in (each.outer, each.outer.outer)]
    in_editor = {objects.at(each.get("NodeInstance")): each for each in shown}

    def node_line(node: Object, role: str = "") -> Line:
        kind = re.sub(
            r"BT(Composite|Task|Decorator|Service)_(?=[^\x03]*$)",
            "",
            objects.type_name(node.class_path),
        )
        label = objects.take(node, "NodeName", "")
        objects.drop(node, "TreeAsset", "ParentNode")
        text = f"{role}{kind}" + f" {quoted(label)}" * bool(label)
        line = objects.line(text, node, name=label or node.class_name, id=node.key)
        line.children = comments(objects.take(in_editor.get(node, {}), "NodeComment", ""))
        return line

    def decorators(holder: Values, prefix: str = "") -> list[Line]:
        lines = [node_line(each, "if ") for each in objects.targets(holder, f"{prefix}Decorators")]
        if steps := items(holder, f"{prefix}DecoratorOps"):
            lines.append(Line(f"passes if {_logic(objects, iter(steps))}"))
        return lines

    def expand(child: _Child) -> tuple[Line, list[_Child]]:
        node, conditions = child
        if objects.is_placed(node):
            raise Malformed(node.name)
        line, below = node_line(node), []
        line.children += conditions
        line.children += [node_line(each, "service ") for each in objects.targets(node, "Services")]
        for entry in items(node, "Children"):
            for key in ("ChildComposite", "ChildTask"):
                if inner := objects.target(entry, key):
                    objects.drop(entry, *(key for key, value in entry.items() if not value))
                    below.append((inner, decorators(entry)))
        return line, below

    texts = (objects.take(each, "NodeComment", "") for each in shown if "NodeInstance" not in each)
    lines = [line for text in sorted(texts) for line in comments(text)]
    root = objects.target(asset, "RootNode")
    lines += build_tree([(root, decorators(asset, "Root"))] if root else [], expand)
    loose = [node_line(node) for node in in_editor if node and not objects.is_placed(node)]
    lines += [Line("unattached:", children=loose)] if loose else []
    for each in (*shown, *filter(None, [graph])):
        objects.leave_out(each, "the editor's copy of the tree", Rank.LAYOUT)
    return [Line("tree", children=lines, aspect="graph", name=asset.title)]


def _logic(objects: Objects, steps: Iterator[Values]) -> str:
    """They are stored with each operator before its operands. Decorators count from 1."""
    if (step := next(steps, None)) is None:
        raise Malformed("DecoratorOps")
    operator, number = (
        enum_entry(objects.take(step, "Operation", "")).lower(),
        objects.take(step, "Number", 0),
    )
    if operator == "test":
        return f"#{number + 1}"
    operands = [_logic(objects, steps) for _ in range(1 if operator == "not" else number)]
    return (
        f"not {operands[0]}"
        if operator == "not"
        else f"({f' {printable(operator)} '.join(operands)})"
    )


def blackboard(objects: Objects, asset: Object, top: Line) -> list[Line]:
    lines = []
    for entry in items(asset, "Keys"):
        name, kind = objects.take(entry, "EntryName", ""), objects.target(entry, "KeyType")
        objects.demote_if(entry, bInstanceSynced=False)
        about = printable(kind.class_name.removeprefix("BlackboardKeyType_")) if kind else "None"
        line = objects.line(
            f"{printable(name)}: {about}", entry, *filter(None, [kind]), about=about
        )
        line.aspect, line.name, line.key = "property", asset.title, f"Keys[{name}]"
        lines.append(line)
    return section("keys", lines, is_ordered=True, name=asset.title)
