"""The words on a node, which are the outline's: its title, and its pins' names and values."""

import re
from collections import defaultdict
from typing import Final

from ueindex.blueprints.kinds import default_of, is_transition
from ueindex.outline import pins
from ueindex.outline.animation import Rules
from ueindex.outline.blueprints import name_nodes
from ueindex.outline.lines import Line, plain
from ueindex.outline.objects import Objects
from ueparse.graphs import Graph, Node, Pin

LONGEST_VALUE: Final = 100
"""A longer one is written out below the graph."""
_UNLABELLED: Final = frozenset(("execute", "exec", "then", "none", "", "outputdelegate"))
_EMPTY: Final = frozenset(("None", "()", "[]", '""'))
_ENCLOSED: Final = re.compile(r'"(.*\S.*)"|\(([^()]*)\)|\[([^][]*)\]')
# The name of a home folder stays in its path, where it can be told and masked.
_ASSET_PATH: Final = re.compile(r"(?:/[\w-]+)+(?<!/home)(?<!/users)/([\w-]+)(?:\.[\w-]+)?", re.I)


def shortened(text: str, length: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else f"{text[: length - 1]}…"


def pin_name(pin: Pin, node: Node) -> str:
    name = pin.name.lower()
    if node.class_name.lower() == "k2node_ifthenelse" and name in ("then", "else"):
        return "True" if name == "then" else "False"
    if name in _UNLABELLED:
        return ""
    return "Target" if name == "self" else pins.name_of(pin)


class Labels:
    """Without `objects`, it knows only what the graph itself holds."""

    def __init__(self, graph: Graph, objects: Objects | None = None) -> None:
        self._graph, self._objects = graph, objects or Objects(())
        self.rules: dict[int, str] = {}
        self.bindings = defaultdict[int, dict[str, str]](dict)
        graphs = {each.path: each for b in self._objects.blueprints for each in b.graphs}
        name_nodes(self._objects, graphs.values())
        rules = Rules(self._objects, graphs)
        for at, node in enumerate(graph.nodes):
            if stored := self._objects.by_number.get(node.export):
                self._objects.attempt(lambda: self._read(at, node, rules), stored.name)  # noqa: B023

    def _read(self, at: int, node: Node, rules: Rules) -> list[Line]:
        stored, line = self._objects.by_number[node.export], Line("")
        self.bindings[node.export] = pins.bindings_of(self._objects, stored)
        if is_transition(node):
            rule = rules.of_transition(line, node)
            self.rules[at] = plain("; ".join([rule, *(each.text for each in line.children)]))
        return []

    def title(self, node: Node) -> str:
        title, subject = pins.node_title(node, self._graph), pins.subject_of(self._objects, node)
        if "subsystem" in node.class_name.lower() and not node.member:
            classes = (pin.type.object for pin in node.pins if pin.is_output and pin.type.object)
            return f"Get {next(classes, 'Subsystem').rpartition('.')[2]}"
        if node.class_name.lower() == "controlriggraphnode":
            return subject or title
        return f"{title}: {subject}" if subject else title

    def stored_value(self, pin: Pin, node: Node) -> str:
        value = self._worded(pin, node)
        return (
            value
            if pin.name in self.bindings[node.export]
            else value and (default_of(pin) or value)
        )

    def _worded(self, pin: Pin, node: Node) -> str:
        if bound := self.bindings[node.export].get(pin.name):
            return bound
        if pin.is_output or pin.links or pin.is_exec:
            return ""
        text = plain(pins.value_of(self._objects, pin))
        enclosed = _ENCLOSED.fullmatch(text)
        return "" if text in _EMPTY else enclosed[enclosed.lastindex or 0] if enclosed else text

    def value(self, pin: Pin, node: Node) -> str:
        """An asset goes by its name."""
        whole = self._worded(pin, node)
        return path[1] if (path := _ASSET_PATH.fullmatch(whole)) else whole
