"""The rule of a state machine's transition, in one line."""

from collections.abc import Iterable
from typing import Final

from ueindex.blueprints.drawing.labels import is_shown, node_title, operator_of, short_value
from ueindex.blueprints.kinds import Kind, kind_of
from ueparse.graphs import Graph, GraphKind, Pin

_MOST_TERMS: Final = 16


def rules_of(machine: Graph, graphs: Iterable[Graph]) -> dict[int, str]:
    """By the node's position. A rule with nothing linked to its result has none."""
    rules = {graph.path: graph for graph in graphs if graph.kind is GraphKind.TRANSITION}
    return {
        position: _Wording(rule).of(pin)
        for position, transition in enumerate(machine.nodes)
        if (rule := rules.get(transition.bound_graph))
        for node in rule.nodes
        if node.class_name.lower() == "animgraphnode_transitionresult"
        for pin in node.pins
        if pin.links
    }


class _Wording:
    def __init__(self, rule: Graph) -> None:
        self._rule, self._terms = rule, 0

    def of(self, pin: Pin, is_operand: bool = False) -> str:
        if not pin.links:
            return short_value(pin)
        self._terms += 1
        if self._terms > _MOST_TERMS:
            return "…"
        node = self._rule.nodes[pin.links[0].node]
        operator, kind = operator_of(node), kind_of(node)
        inputs = [self.of(p, bool(operator)) for p in node.pins if not p.is_output and is_shown(p)]
        if kind is Kind.REROUTE:
            return f"({''.join(inputs)})" if is_operand else "".join(inputs)
        if operator and len(inputs) > 1:
            text = f" {operator} ".join(inputs)
            return f"({text})" if is_operand else text
        is_variable = kind is Kind.GET or node.class_name.lower() == "k2node_propertyaccess"
        name = operator or (is_variable and node.member) or node_title(node, self._rule, "")
        output = node.pins[pin.links[0].pin]
        if is_variable and output.parent is not None:
            name = output.name
        return f"{name}({', '.join(inputs)})" if inputs else name
