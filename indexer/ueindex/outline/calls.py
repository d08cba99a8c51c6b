"""What each node of a Blueprint graph does, as an expression."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Final

from ueindex.blueprints.kinds import STATE_NOTES, Kind, default_of, kind_of
from ueindex.classes.names import is_generated
from ueindex.formats import printable
from ueindex.outline import pins
from ueindex.outline.expressions import ATOM, Expressions, Term, operation
from ueindex.outline.lines import Line, Names, Values, comments, extra, listed, notes, plain
from ueindex.outline.objects import Objects
from ueindex.outline.pins import name_of
from ueindex.outline.stored import Object, struct
from ueindex.outline.values import name_text, pairs
from ueindex.outline.wires import Wires
from ueparse.graphs import Graph, Link, Node, Pin

_REFERENCES: Final = (
    "FunctionReference",
    "EventReference",
    "VariableReference",
    "DelegateReference",
)
_IN_THE_MODEL: Final = (
    *("NodeComment", "EnabledState", "bIsNodeEnabled", "Pins", "TargetType", "BoundGraph"),
    *("ProxyFactoryFunctionName", "ProxyFactoryClass", "SelectedFunctionName", "TimelineName"),
    *("ComponentPropertyName", "DelegatePropertyName", "DelegateOwnerClass", "InputActionName"),
    *("InputAxisName", "SignatureName", "SignatureClass", "InputSinkNode", "OutputSourceNode"),
    *("bCanHaveInputs", "bCanHaveOutputs"),
)
"""A `Node` has these properties, so they are printed with it."""
_TYPE_ARGUMENTS: Final = ("StructType", "CustomClass")
_OF_DELEGATES: Final = {
    "adddelegate": "Bind",
    "assigndelegate": "Bind",
    "removedelegate": "Unbind",
    "cleardelegate": "UnbindAll",
    "calldelegate": "Broadcast",
}
_VERB: Final = re.compile(
    r"^(K2_|BP_)?((TryGet|Get|Make|Break|Find|Create|Spawn|Calculate)(?=[A-Z]))?"
)
_SAY_NOTHING: Final = ("None", "true", "false")
"""These values mean nothing without their pin's name."""
_RESULTS: Final = ("returnvalue", "result", "output", "output_get", "value")


def role_of(node: Node) -> str:
    return node.class_name.lower().removeprefix("k2node_")


def identifier(name: str) -> str:
    return re.sub(r"[^\w.]+", "", name) or "Value"


class Calls(Expressions[int]):
    """Nodes go by their position in the graph."""

    def __init__(self, objects: Objects, graph: Graph) -> None:
        super().__init__()
        self.objects, self.graph, self.nodes = objects, graph, graph.nodes
        self.kinds, self.wires = list(map(kind_of, graph.nodes)), Wires(graph)
        self.entry = ""
        """The event or function that is being worded."""
        self.entry_of: dict[int, str] = {}
        variables = (Kind.GET, Kind.SET)
        taken = [n.member for n, k in zip(self.nodes, self.kinds, strict=True) if k in variables]
        self._names = defaultdict[str, Names](lambda: Names(taken))
        self._outputs: dict[Link, str] = {}
        self._defined_in: dict[int, str] = {}
        self.used = Counter(
            end
            for at in range(len(self.nodes))
            if at not in self.wires.reroutes
            for pin in self.inputs(at)
            for end in self.wires.ends(pin)
        )
        self.uses = Counter(end.node for end in self.used.elements())

    def inputs(self, at: int) -> list[Pin]:
        return [pin for pin in self.nodes[at].pins if not (pin.is_output or pin.is_exec)]

    def outputs(self, at: int) -> list[Link]:
        found = enumerate(self.nodes[at].pins)
        return [Link(at, n) for n, pin in found if pin.is_output and not pin.is_exec]

    def pin(self, link: Link) -> Pin:
        return self.nodes[link.node].pins[link.pin]

    def is_computed(self, at: int) -> bool:
        """It runs anew for each node that uses it."""
        node = self.nodes[at]
        return node.is_pure and self.kinds[at] not in (Kind.TUNNEL, Kind.ENTRY, Kind.EVENT)

    def id_of(self, at: int) -> str:
        return self.nodes[at].guid or self.nodes[at].name

    def title(self, at: int) -> str:
        return pins.node_title(self.nodes[at], self.graph)

    def stored(self, at: int) -> Object:
        """Return the node's object, less what its wording says."""
        objects, stored = self.objects, self.objects.by_number[self.nodes[at].export]
        objects.drop(stored, *_IN_THE_MODEL)
        for key in _REFERENCES if self.kinds[at] is not Kind.ANIMATION else ():
            objects.drop(struct(stored, key), "MemberName", "MemberParent", "bSelfContext")
            objects.demote(stored, key)
        objects.drop(struct(stored, "MacroGraphReference"), "MacroGraph", "GraphBlueprint")
        if role_of(self.nodes[at]) == "propertyaccess":
            objects.drop(stored, "Path")
        return stored

    def remarks(self, at: int) -> list[str]:
        """Return the node's state, and values that lie unused in its pins."""
        node = self.nodes[at]
        idle = (p for p in node.pins if p.is_output or self.wires.ends(p))
        unused = [f"{name_of(p)} holds {pins.value_of(self.objects, p)}" for p in idle if _holds(p)]
        lost = [f"{name_of(pin)} is orphaned" for pin in node.pins if pin.orphaned]
        latent = "latent" * (node.is_latent or node.is_async)
        return [STATE_NOTES.get(node.state, ""), latent, *lost, *map(extra, unused)]

    def notes(self, at: int) -> str:
        """Return the notes that are left on a node. Its comment goes before the line."""
        stored = self.stored(at)
        self.objects.place(stored)
        self.preceding += comments(self.nodes[at].comment)
        return notes([*self.remarks(at), *pairs(self.objects.rest(stored))])

    # Values

    def sources(self, node: int) -> Iterator[int]:
        ends = (end for pin in self.inputs(node) for end in self.wires.ends(pin))
        return (end.node for end in ends if self.is_computed(end.node))

    def is_shared(self, node: int) -> bool:
        return self.uses[node] > 1

    def new_name(self, node: int) -> str:
        self._defined_in[node] = self.entry
        return self._names[self.entry].new(self._noun(node), self.id_of(node))

    def _noun(self, at: int) -> str:
        """GetVelocity gives a Velocity. Failing such a verb, a value is named by its type."""
        node, outputs = self.nodes[at], [self.pin(link).type for link in self.outputs(at)]
        if self.kinds[at] is Kind.CAST:
            return identifier("As" + plain(self.objects.type_name(node.cast_type)))
        title = pins.subject_of(self.objects, node) or node.member or self.title(at)
        verb = _VERB.match(title)
        if not node.is_call or (verb and verb[2]) or not outputs:
            return identifier(title[verb.end() :] if verb else title)
        if pins.operator_of(node) and outputs[-1].category == "bool":
            return "Condition"
        return identifier(plain(self.objects.type_name(outputs[-1].object)) or "Result")

    def definition(self, node: int, name: str, term: Term) -> Line:
        keyword = "local" if role_of(self.nodes[node]) == "temporaryvariable" else "pure"
        return Line(f"{keyword} {name} = {term.text}", name=self.title(node), id=self.id_of(node))

    def output_name(self, link: Link) -> str:
        """Name a parameter, or a value that a node leaves behind when it has run."""
        if link not in self._outputs:
            name = name_of(self.pin(link))
            head, _, member = name.partition("_")
            if name.lower() in _RESULTS or (head == "ReturnValue" and member):
                is_parameter = self.kinds[link.node] in (Kind.EVENT, Kind.ENTRY, Kind.TUNNEL)
                name = name if is_parameter else self._noun(link.node) + member
            names = self._names[self.entry_of.get(link.node, "")]
            is_own = self.kinds[link.node] is Kind.ENTRY  # a variable node may stand for it too
            name = identifier(
                name.removeprefix("Array") if self.kinds[link.node] is Kind.LOOP else name
            )
            own = name_text(name_of(self.pin(link)))
            self._outputs[link] = own if is_own else names.new(name, self.id_of(link.node))
        return self._outputs[link]

    def _source(self, link: Link) -> Term:
        at, pin = link.node, self.pin(link)
        if not self.is_computed(at):
            if self.kinds[at] is Kind.TIMELINE:
                return Term(f"{printable(self.nodes[at].member)}.{name_of(pin)}", is_name=True)
            is_event = pin.name.lower() == "outputdelegate"
            name = name_text(self.title(at)) if is_event else self.output_name(link)
            return Term(
                self._from(self.entry if is_event else self.entry_of.get(at), name), ATOM, True
            )
        term = self.term(at)
        term = term._replace(text=self._from(self._defined_in.get(at), term.text))
        whole = [each for each in map(self.pin, self.outputs(at)) if each.parent is None]
        is_break = role_of(self.nodes[at]) in ("breakstruct", "getclassdefaults")
        is_first = pin is whole[0] and (len(whole) == 1 or self.kinds[at] in (Kind.CAST, Kind.GET))
        if (is_first and not is_break) or pin.name == "ReturnValue":
            return term
        name = name_of(pin)
        if pin.parent is not None and len(whole) == 1:
            name = name.removeprefix(f"{name_of(whole[0])}_")
        return Term(f"{term.within(ATOM)}.{identifier(name)}", is_name=term.is_name)

    def _from(self, entry: str | None, name: str) -> str:
        return name if entry in (None, self.entry) else f"{identifier(entry or '')}.{name}"

    def value(self, pin: Pin) -> Term:
        terms = list(map(self._source, self.wires.ends(pin)))
        if len(terms) > 1:
            return Term(f"({', '.join(term.text for term in terms)})")
        return terms[0] if terms else Term(pins.value_of(self.objects, pin), is_name=True)

    def arguments(self, inputs: list[Pin], *, may_be_bare: bool = False) -> str:
        """What is hidden or blank, and was never set, is left to `--all`."""
        given = [(pin, self.value(pin).text) for pin in inputs]
        shown = [self._is_shown(pin) for pin in inputs]
        if sum(shown) > 2:
            blanks = ("None", "()", "[]", '""')
            shown = [
                is_shown and (text not in blanks or pins.was_set(pin))
                for is_shown, (pin, text) in zip(shown, given, strict=True)
            ]
        parts = []
        for (pin, text), is_shown in zip(given, shown, strict=True):
            name = f"{name_of(pin)}="
            is_alone = may_be_bare and sum(shown) == 1 and text not in _SAY_NOTHING
            is_bare = is_alone or plain(text).lower() == identifier(name).lower()
            if is_shown:
                parts.append((extra(name) if is_bare else name) + text)
            elif _is_informative(pin):
                parts.append(extra(name + text))
        return listed(parts)

    def _is_shown(self, pin: Pin) -> bool:
        is_loose = pin.links and not self.wires.ends(pin)
        return pins.is_shown(replace(pin, links=[]) if is_loose else pin)

    # Nodes

    def word(self, node: int) -> Term:
        term, more = self.call(node), self.notes(node).replace("  [", " [", 1)
        if not more:
            return term
        is_plain = not plain(more)
        text = (term.text if is_plain else term.within(ATOM)) + more
        return Term(text, term.binding if is_plain else ATOM, term.is_name and is_plain)

    def call(self, at: int) -> Term:
        node, kind, objects = self.nodes[at], self.kinds[at], self.objects
        inputs, member, role = self.inputs(at), name_text(node.member), role_of(node)
        target = next((p for p in inputs if p.name.lower() == "self" and self._is_shown(p)), None)
        inputs = [pin for pin in inputs if pin is not target]
        receiver = self.value(target) if target else Term("", is_name=True)
        prefix = f"{receiver.within(ATOM)}." if target else ""
        owner = "" if node.self_context or not node.owner else objects.type_name(node.owner)
        if owner and not target and kind is Kind.CALL and is_generated(node.owner):
            prefix = "" if objects.at(node.owner) else f"{owner}."
            owner = ""
        shown = [pin for pin in inputs if self._is_shown(pin)]
        is_whole = all(pin.parent is None for pin in inputs)
        where = extra(f"@{owner}" * bool(owner))
        unshown = self.arguments([pin for pin in inputs if not self._is_shown(pin)])
        unshown = extra(f" [{unshown}]") if unshown else ""

        if kind is Kind.GET or role in ("propertyaccess", "createdelegate"):
            return Term(prefix + (member or "self") + where + unshown, is_name=receiver.is_name)
        if kind is Kind.SET:
            is_one = len(shown) == 1 and is_whole
            value = self.value(shown[0]).text + unshown if is_one else f"({self.arguments(inputs)})"
            return Term(f"{prefix}{member}{where} = {value}", 0)
        if (
            (operator := pins.operator_of(node))
            and is_whole
            and (len(shown) > 1) != (operator == "not")
        ):
            named = [pin for pin in shown if len(pin.name) > 1]
            if shown and not named:
                detail = extra(f"[{prefix}{member}{where}]" if member else "") + unshown
                return operation(operator, list(map(self.value, shown)), detail)
        if special := self._special(at, role, shown if is_whole else []):
            return special._replace(text=special.text + unshown)
        if kind is Kind.CAST:
            member = f"{'Class' * ('class' in role)}Cast<{objects.type_name(node.cast_type)}>"
        elif role in _OF_DELEGATES:
            member += f".{_OF_DELEGATES[role]}" + extra("(assigned)" * role.startswith("assign"))
        elif role == "callparentfunction":
            prefix = f"super.{prefix}"
        elif conversion := re.fullmatch(r"(Conv_\w+?)(To[A-Z]\w*)", member):
            member = extra(conversion[1]) + conversion[2]
        elif kind not in (Kind.CALL, Kind.ASYNC, Kind.MACRO, Kind.LOOP) or not member:
            member = printable(self.title(at)) + self._type_argument(at)
        elif role == "message":
            member += extra(" (message)")
        is_bare = node.is_pure or kind is Kind.CAST or member == "IsValid" or role in _OF_DELEGATES
        return Term(f"{prefix}{member}{where}({self.arguments(inputs, may_be_bare=is_bare)})")

    def _type_argument(self, at: int) -> str:
        stored = self.stored(at)
        paths = (self.objects.take(stored, key, "") for key in _TYPE_ARGUMENTS)
        return "".join(f"<{self.objects.type_name(path)}>" for path in paths if path)

    def _special(self, at: int, role: str, shown: list[Pin]) -> Term | None:
        """Word the nodes that a programmer would write with punctuation."""
        if role == "literal":
            found = self.objects.target(self.stored(at), "ObjectRef")
            name = "".join(name_of(self.pin(link)) for link in self.outputs(at))
            return Term(self.objects.reference(found) if found else name, is_name=True)
        if role == "makearray" and shown:
            return Term(f"[{', '.join(self.value(pin).text for pin in shown)}]")
        if role == "getarrayitem" and len(shown) == 2:
            return Term(f"{self.value(shown[0]).within(ATOM)}[{self.value(shown[1]).text}]")
        if role in ("breakstruct", "enumliteral") and len(shown) == 1:
            value = self.value(shown[0])
            return Term(value.within(ATOM) + extra(self._type_argument(at)), is_name=value.is_name)
        return None

    def line(self, at: int, text: str, *sources: Values) -> Line:
        return self.objects.line(text, *sources, name=self.title(at), id=self.id_of(at))


def _holds(pin: Pin) -> bool:
    return bool(default_of(pin)) and pins.was_set(pin)


def _is_informative(pin: Pin) -> bool:
    """Tell whether a pin that is not shown holds more than the engine's own plumbing."""
    is_plumbing = pin.name.lower() == "self" and "Default__" in pin.default_object
    return bool(default_of(pin)) and not is_plumbing
