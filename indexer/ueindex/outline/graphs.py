"""A Blueprint's graph as pseudocode: each event, function or macro, then what nothing reaches."""

from collections.abc import Callable, Iterable
from typing import Final

from ueindex.blueprints.kinds import Kind, default_of, editor_title
from ueindex.formats import printable
from ueindex.outline import pins
from ueindex.outline.calls import Calls, role_of
from ueindex.outline.lines import Line, Names, Values, comments, extra, listed, notes, plain
from ueindex.outline.objects import Objects
from ueindex.outline.plain_graphs import graph_line
from ueindex.outline.statements import Statements, simplified
from ueindex.outline.stored import Object, items, struct
from ueindex.outline.variables import variable_line
from ueparse.graphs import Graph, GraphKind, Link, NodeState, Pin

_FLAGS: Final = {
    0x1000_0000: "pure",
    0x4000_0000: "const",
    0x4_0000: "private",
    0x8_0000: "protected",
    0x4: "authority only",
    0x8: "cosmetic",
    0x200: "console command",
}
_KEYWORDS: Final = {GraphKind.INTERFACE: "function", GraphKind.ANIMATION_CALL: "graph"}
_STARTS: Final = (Kind.EVENT, Kind.ENTRY, Kind.TIMELINE)


def loose_comments(calls: Calls) -> list[Line]:
    """Only its place ties a box to the nodes in it, and moving a node must change no text."""
    lines = []
    found = [at for at, kind in enumerate(calls.kinds) if kind is Kind.COMMENT]
    for at in sorted([*found, *calls.wires.reroutes], key=lambda at: calls.nodes[at].comment):
        more, rows = calls.notes(at), calls.flush()
        if at in calls.wires.reroutes and not plain(more):
            more = ""
        rows = rows or [Line("#", is_minor=not plain(more))] * bool(more)
        if rows:
            rows[0].text, rows[0].id = rows[0].text + more, calls.id_of(at)
        lines += rows
    return lines


def in_order(calls: Calls, nodes: Iterable[int]) -> list[int]:
    return sorted(nodes, key=lambda at: (calls.title(at).lower(), calls.nodes[at].name))


def unused_values(calls: Calls) -> list[Line]:
    """Return the pure nodes that no line has needed."""
    lines = []
    left = [at for at in range(len(calls.nodes)) if calls.is_computed(at)]
    left = in_order(calls, set(left) - calls.wires.reroutes)
    for at in sorted(left, key=lambda at: bool(calls.uses[at])):
        if at not in calls.terms and not calls.objects.is_placed(calls.stored(at)):
            text = calls.term(at).text
            lines += [*calls.flush(), calls.line(at, text)]
    return lines


class Pseudocode:
    def __init__(self, objects: Objects, graph: Graph, nested: Callable[[str], list[Line]]) -> None:
        """`nested` gives the lines of a collapsed graph, by its path."""
        self._objects, self._graph, self._nested = objects, graph, nested
        self._calls = calls = Calls(objects, graph)
        self._statements = Statements(calls)

    def line(self) -> Line:
        calls, graph, statements = self._calls, self._graph, self._statements
        nodes = [at for at in range(len(calls.nodes)) if at not in calls.wires.reroutes]
        own = [
            at for at in nodes if calls.kinds[at] is Kind.ENTRY or calls.nodes[at].tunnel == "entry"
        ]
        starts = own[:1] + in_order(
            calls, (at for at in nodes if calls.kinds[at] in _STARTS or at in own)
        )
        ends = [at for at in nodes if calls.nodes[at].tunnel == "exit"]
        steps = [at for at in nodes if calls.nodes[at].pins and not calls.is_computed(at)]
        steps = sorted(in_order(calls, steps), key=lambda at: at in statements.entered)
        names, roots = Names(), dict[int, str]()
        for at in (*starts, *steps):
            if at not in calls.entry_of and at not in ends:
                title = graph.name if at in own[:1] else editor_title(calls.title(at))
                roots[at] = plain(names.new(title if at in starts else f"unreachable {title}", ""))
                statements.claim(at, roots[at])

        top = graph_line(self._objects, graph, f"graph {printable(graph.name)}")
        top.children = loose_comments(calls)
        parts = {}
        for at, calls.entry in roots.items():
            if at in own[:1]:
                self._function(top, at, ends)
            else:
                parts[calls.entry] = self._event(at) if at in starts else self._unreachable(at)
        top.children += parts.values()
        calls.entry = "unused"
        unused = [line for at in ends if at not in statements.written for line in self._end(at)]
        unused += unused_values(calls)
        for at in nodes:  # such as a plugin's node that has no pins
            if not self._objects.is_placed(calls.stored(at)):
                unused += [calls.line(at, calls.call(at).text + calls.notes(at)), *calls.flush()]
        top.children += [self._part("unused:", children=unused)] if unused else []
        top.children = simplified(top.children)
        for at in in_order(calls, nodes):
            holder = parts.get(calls.entry_of.get(at, ""), top)
            holder.children += self._nested(calls.nodes[at].bound_graph)
        is_blank = all(line.is_minor for line in top.children)
        top.is_minor = is_blank and (not own or graph.name == "UserConstructionScript")
        return top

    def _part(self, text: str, *sources: Values, at: int | None = None, **more: list[Line]) -> Line:
        named = {"name": self._graph.unique_name, "key": self._calls.entry}
        line_id = "" if at is None else self._calls.id_of(at)
        return self._objects.line(text, *sources, aspect="graph", id=line_id, **named, **more)

    def _end(self, at: int) -> list[Line]:
        return self._statements.body(at, is_entry=False)

    def _declared(self, pin: Pin, name: str, is_typed: bool) -> str:
        type_ = (
            f": {pins.type_text(self._objects, pin.type, pin.value_type)}{'&' * pin.by_reference}"
        )
        has_default = pin.is_output and default_of(pin) and (is_typed or pins.was_set(pin))
        type_ += f" = {pins.value_of(self._objects, pin)}" if has_default else ""
        return name + (type_ if is_typed else extra(type_))

    def _heading(self, at: int, is_typed: bool) -> tuple[str, str]:
        """Its parameters, and its notes."""
        calls, node = self._calls, self._calls.nodes[at]
        given = [link for link in calls.outputs(at) if calls.pin(link).name != "OutputDelegate"]
        parts = []
        for link in given:
            part = self._declared(calls.pin(link), calls.output_name(link), is_typed)
            is_idle = not calls.used[link] and role_of(node) not in ("event", "customevent")
            parts.append(extra(part) if is_idle and not is_typed else part)
        parts += [calls.arguments(calls.inputs(at))] if calls.inputs(at) else []
        flags = [word for flag, word in _FLAGS.items() if node.function_flags & flag]
        flags += [node.runs_on or "", "reliable" * node.is_reliable_rpc, *calls.remarks(at)[:1]]
        flags += [extra(self._objects.type_name(node.owner))]
        calls.preceding += comments(node.comment)
        return listed(filter(None, parts)), notes(flags)

    def _function(self, top: Line, at: int, ends: list[int]) -> None:
        calls, graph, objects = self._calls, self._graph, self._objects
        parameters, remarks = self._heading(at, is_typed=True)
        returns = [n for n, kind in enumerate(calls.kinds) if kind is Kind.RETURN] + ends
        results = [p for n in returns[:1] for p in calls.inputs(n) if p.parent is None]
        declared = ", ".join(self._declared(pin, pins.name_of(pin), True) for pin in results)
        keyword = _KEYWORDS.get(graph.kind, graph.kind.value)
        top.text = f"{keyword} {printable(graph.name)}({parameters})"
        top.text += f"{f' -> ({declared})' if declared else ''}:{remarks}"
        stored = calls.stored(at)
        for local in items(stored, "LocalVariables"):
            top.children.append(variable_line(objects, local, "local "))
        objects.demote(struct(stored, "MetaData"), "InstanceTitleColor")
        objects.demote_if(struct(stored, "MetaData"), Category="Default")
        objects.add_to(top, stored, struct(stored, "MetaData"))
        top.children += [*calls.flush(), *self._statements.body(at, is_entry=True)]
        for end in ends:
            if not any(pin.is_exec for pin in calls.nodes[end].pins):
                lines = self._end(end)
                lines[-1].is_minor = lines[-1].text == "return"
                top.children += lines

    def _event(self, at: int) -> Line:
        calls, node, objects = self._calls, self._calls.nodes[at], self._objects
        parameters, remarks = self._heading(at, is_typed=False)
        stored, sources = calls.stored(at), list[Object]()
        objects.drop(struct(stored, "InputKey"), "KeyName")
        objects.demote(stored, "InputAction", "AxisKey")
        keyword = "timeline" if calls.kinds[at] is Kind.TIMELINE else "event"
        title = f"{node.scope}.{node.member}" if node.scope else calls.title(at)
        if keyword == "timeline":
            sources = [each for each in objects.all if _is_template(each, node.member)][:1]
        text = f"{keyword} {printable(title)}({parameters}):{remarks}"
        body = [*calls.flush(), *self._statements.body(at, is_entry=True)]
        line = self._part(text, stored, *sources, at=at, children=body)
        # A new Blueprint comes with disabled events, which may call their parent's.
        followers = (to.node for _, to in self._statements.ways[at] if isinstance(to, Link))
        line.is_minor = all(calls.nodes[n].state is NodeState.DISABLED for n in (at, *followers))
        line.is_minor &= sum(bool(each.text) for each in body) <= 1 + len(node.comment.splitlines())
        return line

    def _unreachable(self, at: int) -> Line:
        calls = self._calls
        line = self._part("unreachable:", children=self._statements.body(at, is_entry=False))
        is_bare = not any(pin.links or pins.was_set(pin) for pin in calls.nodes[at].pins)
        line.is_minor = calls.kinds[at] is Kind.RETURN and is_bare
        return line


def _is_template(each: Object, timeline: str) -> bool:
    name = each.get("VariableName") or each.name.removesuffix("_Template")
    return each.class_name == "TimelineTemplate" and name == timeline
