"""An animation Blueprint's trees of poses, and its state machines."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Final

from ueindex.blueprints.kinds import Kind, is_transition
from ueindex.formats import printable
from ueindex.outline import pins
from ueindex.outline.calls import Calls
from ueindex.outline.expressions import Term
from ueindex.outline.graphs import in_order, loose_comments, unused_values
from ueindex.outline.lines import (
    Code,
    Line,
    Minor,
    Values,
    build_tree,
    comments,
    extra,
    listed,
    notes,
)
from ueindex.outline.objects import Objects
from ueindex.outline.plain_graphs import graph_line
from ueindex.outline.stored import Object, get, struct
from ueindex.outline.values import name_text, text_of
from ueparse.graphs import Graph, Node, Pin

_NAMED_BY: Final = ("SaveCachedPoseNode", "EditorStateMachineGraph")
_Input = tuple[str, int | None]
"""What to call a pose's pin, and the node that is linked to it."""
_Nested = Callable[[str], list[Line]]
"""Gives the lines of a graph, by its path."""


def _is_pose(pin: Pin) -> bool:
    return pin.type.object.lower().endswith("poselink")


def _class_of(node: Node) -> str:
    return printable(node.class_name.rpartition("GraphNode_")[2])


def _settings(calls: Calls, at: int) -> list[Values]:
    """A binding or a wire counts first, then a pin's value, and last what the node stores."""
    objects, stored = calls.objects, calls.stored(at)
    bound, given = pins.bindings_of(objects, stored), Values()
    inner = [struct(stored, key) for key in ("Node", "BlendNode")]
    for pin in calls.inputs(at):
        if not _is_pose(pin):
            text = calls.value(pin).text
            text = f"{bound.pop(pin.name)}{extra(f' [over {text}]')}" if pin.name in bound else text
            given[(str if pins.is_shown(pin) else Minor)(pins.name_of(pin))] = Code(text)
            stem, _, place = pin.name.rpartition("_")
            for settings in inner if not pin.hidden else ():
                objects.demote(settings, stem if place.isdigit() else pin.name)
    for settings in inner:
        objects.demote(settings, *bound)
    for key in [key for key in stored if key.endswith("Function") and type(stored[key]) is dict]:
        given[key] = objects.take(stored[key], "MemberName", "None")
        objects.demote(stored, key)
        for settings in inner:
            objects.demote(settings, key)
    objects.demote(stored, "FunctionReference")
    binding = objects.target(stored, "Binding")
    given |= {name: Code(path) for name, path in bound.items()}
    return [given, *inner, stored, *([binding] if binding else [])]


class Rules:
    """Graphs that read as one expression: a transition's rule, or the call that a node makes."""

    def __init__(self, objects: Objects, graphs: Mapping[str, Graph]) -> None:
        self._objects, self._graphs = objects, graphs
        self._texts: dict[str, str] = {}

    def add(self, line: Line, path: str) -> str:
        """Returns the expression. What else the graph has goes under the first `line` to ask."""
        objects, graph, stored = self._objects, self._graphs.get(path), self._objects.at(path)
        if not graph or not stored or graph.problem:
            return "<cannot be read>"
        if not objects.is_placed(stored):
            calls = Calls(objects, graph)
            objects.drop(stored, "Nodes", "MyResultNode")
            objects.add_to(line, stored)
            line.children += loose_comments(calls)
            texts = []
            for at, node in enumerate(graph.nodes):
                if calls.kinds[at] is Kind.ANIMATION:
                    given, *more = _settings(calls, at)
                    objects.add_to(line, *more)
                    texts += [listed(given.values()) + notes(calls.remarks(at))]
                    calls.preceding += comments(node.comment)
                elif calls.kinds[at] is Kind.CALL and not node.is_pure:
                    texts.append(calls.call(at).text + calls.notes(at))
            line.children += [*calls.flush(), *_under("unused:", unused_values(calls))]
            self._texts[path] = listed(texts)
        return self._texts.get(path, "")

    def of_transition(self, line: Line, node: Node) -> str:
        stored, rule = self._objects.by_number[node.export], self.add(line, node.bound_graph)
        if not self._objects.say(stored, "bAutomaticRuleBasedOnSequencePlayerInState", False):
            return rule
        return "automatic" + extra(f" [over {rule}]")


def _under(heading: str, lines: list[Line]) -> list[Line]:
    return [Line(heading, children=lines)] if lines else []


class Poses:
    def __init__(self, objects: Objects, graph: Graph, rules: Rules, nested: _Nested) -> None:
        self._objects, self._graph, self._rules, self._nested = objects, graph, rules, nested
        self._calls, self._seen = Calls(objects, graph), set[int]()

    def line(self) -> Line:
        calls, graph, objects = self._calls, self._graph, self._objects
        top = graph_line(objects, graph, f"graph {printable(graph.name)}")
        top.children = loose_comments(calls)
        nodes = [at for at, node in enumerate(calls.nodes) if self._is_animation(at, node)]
        nodes = sorted(in_order(calls, nodes), key=lambda at: self._stored(at).title)
        roots = [at for at in nodes if not calls.outputs(at)]
        for at in sorted(roots, key=lambda at: "CacheName" in self._stored(at)):
            if calls.title(at) == "Output pose" and not self._seen:  # the heading stands for it
                line, below = self._expand(("", at), top)
                top.children += line.children + build_tree(below, self._expand)
            else:
                top.children += self._tree(at)
        unused = []
        for at in sorted(nodes, key=lambda at: bool(calls.uses[at])):
            unused += self._tree(at) if at not in self._seen else []
        top.children += _under("unused:", unused + unused_values(calls))
        return top

    def _tree(self, root: int | None) -> list[Line]:
        return build_tree([("", root)], self._expand)

    def _is_animation(self, at: int, node: Node) -> bool:
        is_reroute = at in self._calls.wires.reroutes
        return not is_reroute and (
            self._calls.kinds[at] is Kind.ANIMATION or any(map(_is_pose, node.pins))
        )

    def _stored(self, at: int) -> Object:
        return self._objects.by_number[self._calls.nodes[at].export]

    def _expand(self, item: _Input, heading: Line | None = None) -> tuple[Line, list[_Input]]:
        (prefix, at), calls, objects = item, self._calls, self._objects
        if at is None:
            return Line(f"{prefix}None", is_minor=not prefix), []
        node, stored = calls.nodes[at], self._stored(at)
        title = _class_of(node)
        if at in self._seen:
            return Line(f"{prefix}{title} (as above)"), []
        self._seen.add(at)
        calls.terms[at] = Term(title, is_name=True)  # some give values too
        line = calls.line(at, prefix + title)
        objects.add_to(heading or line, *_settings(calls, at))
        objects.demote_if(struct(stored, "Node"), LayerGroup="None")
        if any(objects.target(stored, key) for key in _NAMED_BY) or objects.take(
            stored, "CacheName", ""
        ):
            line.text += f" {name_text(stored.title)}"
        if objects.target(stored, "InnerGraph"):
            objects.drop(stored, "CallFunctionPrototype")
            line.text += f" {self._rules.add(line, get(stored, 'InnerGraph', ''))}"
        (heading or line).text += notes(calls.remarks(at))
        line.children += [*comments(node.comment), *calls.flush()]
        line.children += self._nested(node.bound_graph)
        inputs = [pin for pin in calls.inputs(at) if _is_pose(pin) and not pin.hidden]
        return line, [
            (f"{pins.name_of(pin)}: " * (len(inputs) > 1), source)
            for pin in inputs
            for source in list[int | None](end.node for end in calls.wires.ends(pin)) or [None]
        ]


def state_machine(objects: Objects, graph: Graph, rules: Rules, nested: _Nested) -> Line:
    calls, nodes = Calls(objects, graph), graph.nodes
    top = graph_line(objects, graph, f"state machine {printable(graph.name)}")
    top.children = loose_comments(calls)
    titles = [objects.by_number[node.export].title for node in nodes]
    leaving = defaultdict[int, list[int]](list)

    def linked(at: int, is_output: bool) -> list[int]:
        return [end.node for p in nodes[at].pins if p.is_output == is_output for end in p.links]

    def transition(at: int, source: str) -> Line:
        stored, target = calls.stored(at), ", ".join(titles[n] for n in linked(at, True))
        line = objects.line("", stored, aspect="graph", name=graph.unique_name, id=calls.id_of(at))
        line.key, line.children = f"{source} -> {target}", comments(nodes[at].comment)
        rule = rules.of_transition(line, nodes[at])
        blend = text_of(objects.say(stored, "CrossfadeDuration", 0.2))
        blend += " (default)" * ("CrossfadeDuration" not in stored)
        line.about = f"-> {printable(target)}: {rule}{notes(calls.remarks(at))}"
        line.text = f"{line.about}  [blend {blend}]"
        if custom := objects.target(stored, "CustomTransitionGraph"):
            line.children += nested(get(stored, "CustomTransitionGraph", custom.name))
        return line

    for at in range(len(nodes)):
        if is_transition(nodes[at]):
            leaving[next(iter(linked(at, False)), -1)].append(at)
    for ways in leaving.values():
        priorities = {at: get(calls.stored(at), "PriorityOrder", 1) for at in ways}
        ways.sort(
            key=lambda at: (priorities[at], [titles[n] for n in linked(at, True)], nodes[at].name)
        )
    states = [
        at
        for at, kind in enumerate(calls.kinds)
        if kind is not Kind.COMMENT and not is_transition(nodes[at])
    ]
    first = [
        n
        for at in states
        if calls.title(at) == "Entry" and not nodes[at].bound_graph
        for n in (at, *linked(at, True))
    ]
    for at in dict.fromkeys([*first, *sorted(states, key=titles.__getitem__)]):
        node, stored, role = nodes[at], calls.stored(at), nodes[at].class_name.lower()
        named: Values = {"aspect": "graph", "name": f"{graph.unique_name}/{titles[at]}"}
        if "entry" in role:
            line = calls.line(
                at, f"entry -> {printable(', '.join(titles[n] for n in linked(at, True)))}"
            )
        elif "conduit" in role:
            line = objects.line("", id=calls.id_of(at), **named)
            line.text = f"conduit {printable(titles[at])}: {rules.add(line, node.bound_graph)}"
        else:
            line = next(iter(nested(node.bound_graph)), None) or Line(
                "", id=calls.id_of(at), **named
            )
            objects.drop(stored, "StateAliasName")
            line.text = f"{'alias' if 'alias' in role else 'state'} {printable(titles[at])}"
        objects.add_to(line, stored)
        line.text += notes(calls.remarks(at))
        line.children[:0] = comments(node.comment)
        line.children += [transition(each, titles[at]) for each in leaving[at]]
        top.children.append(line)
    top.children += [transition(each, "") for each in leaving[-1]]
    return top
