"""Blueprint graphs, as engines from 4.13 on write them."""

import struct
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Final

from ueparse.builder.encoder import int32, string
from ueparse.builder.objects import ObjectBuilder, full_class_path
from ueparse.builder.values import AnyText, Enum, Guid, Name, Properties, Ref, Struct
from ueparse.graphs.model import (
    FUNC_BLUEPRINT_PURE,
    FUNC_NET,
    FUNC_NET_RELIABLE,
    PIN_HIDDEN,
    RECEIVERS,
)
from ueparse.versions import UE4, Custom

STANDARD_MACROS: Final = "/Engine/EditorBlueprintResources/StandardMacros.StandardMacros"
_FLOW: Final = {"execute": "exec"}, {"then": "exec"}
_LOOP_EXITS: Final = {"LoopBody": "exec", "Completed": "exec"}
_LOOP_ENTRIES: Final = {
    "ForLoop": ("execute",),
    "ForLoopWithBreak": ("Execute", "Break"),
    "ForEachLoop": ("Exec",),
    "ForEachLoopWithBreak": ("Exec", "Break"),
    "ReverseForEachLoop": ("Exec",),
    "WhileLoop": ("execute",),
}

Pins = Mapping[str, str]
"""Each pin's name and its category, such as `exec`, `bool` or `object`."""


def _identifier(package: ObjectBuilder, text: str) -> bytes:
    as_name = package.has(Custom.PINS_STORE_FNAME)
    return package.encoder.name(text or "None") if as_name else string(text)


def _terminal(package: ObjectBuilder, text: str, type_index: int = 0) -> bytes:
    category, _, path = text.partition(" ")
    type_index = package.add_import(path) if path else type_index
    return _identifier(package, category) + _identifier(package, "") + int32(type_index)


def pin_type(package: ObjectBuilder, category: str, type_index: int = 0) -> bytes:
    """Encode a type such as `int`, `struct /Game/S.S`, `int[]`, `name{}`, `name{int}`, `int&`."""
    has, ue4 = package.has, package.versions.ue4
    item, is_keyed, value = category.removesuffix("&").removesuffix("}").partition("{")
    container = 3 if value else 2 if is_keyed else int(item.endswith("[]"))
    data = _terminal(package, item.removesuffix("[]"), type_index)
    if has(Custom.PIN_CONTAINER_TYPE):
        data += bytes([container])
        if value:
            data += _terminal(package, value) + bytes(8 + 4 * has(Custom.PIN_OBJECT_WRAPPER))
    elif is_keyed:
        raise ValueError("The builder writes sets and maps for Unreal Engine 4.17 and later")
    else:
        data += bytes(8 * has(Custom.PIN_SETS_AND_MAPS)) + int32(container)
    data += int32(category.endswith("&"), 0)
    if ue4 >= UE4.MEMBERREFERENCE_IN_PINTYPE:
        data += int32(0) + package.encoder.name("None") + bytes(16)
    later_flags = (
        ue4 >= UE4.SERIALIZE_PINTYPE_CONST,
        has(Custom.PIN_OBJECT_WRAPPER),
        has(Custom.PIN_SINGLE_PRECISION),
    )
    return data + bytes(4 * sum(later_flags))


@dataclass(eq=False)
class PinBuilder:
    node: "NodeBuilder"
    name: str
    category: str
    is_output: bool
    default_value: str = ""
    default_object: int | str = 0
    default_text: AnyText | None = None
    type_index: int = 0
    hidden: bool = False
    links: list["PinBuilder"] = field(default_factory=list)
    parent: "PinBuilder | None" = None
    """The split struct pin that this one is a member of."""

    def link(self, other: "PinBuilder") -> None:
        self.links.append(other)
        other.links.append(self)

    def _identity(self) -> bytes:
        return int32(self.node.index, 0, 0, 0, self.node.pins.index(self) + 1)

    def encode(self) -> bytes:
        package = self.node.package
        no_text = int32(0) + b"\xff" + bytes(4 * package.has(Custom.TEXT_INVARIANT_STRING))
        parts = (
            int32(0) + self._identity() * 2,
            _identifier(package, self.name) + no_text,
            int32(-1) * package.has(Custom.PIN_SOURCE_INDEX) + string(""),
            bytes([self.is_output]) + pin_type(package, self.category, self.type_index),
            string(self.default_value) + string(""),
            int32(package.encoder.object_index(self.default_object)),
            package.encoder.text(self.default_text) if self.default_text else no_text,
            int32(len(self.links)) + b"".join(int32(0) + pin._identity() for pin in self.links),
            int32(0),  # sub-pins, which a reader can tell by their parent
            int32(0) + self.parent._identity() if self.parent else int32(1),
            int32(1) + bytes(16),  # no pass-through pin or lasting GUID
            struct.pack("<I", PIN_HIDDEN * self.hidden),
        )
        return b"".join(parts)


class NodeBuilder:
    def __init__(self, package: ObjectBuilder) -> None:
        self.package, self.index = package, 0
        self.pins: list[PinBuilder] = []

    @property
    def properties(self) -> dict[str, object]:
        return self.package.properties(self.index)

    def pin(self, name: str, is_output: bool, category: str = "wildcard") -> PinBuilder:
        """Return the pin of this name and direction, adding it if the node lacks it."""
        for pin in self.pins:
            if (pin.name, pin.is_output) == (name, is_output):
                return pin
        self.pins.append(PinBuilder(self, name, category, is_output))
        return self.pins[-1]

    def _exec(self, name: str, is_output: bool) -> PinBuilder:
        for pin in self.pins:
            if (pin.category, pin.is_output) == ("exec", is_output) and name in ("", pin.name):
                return pin
        raise ValueError(f"The node has no execution {'output' if is_output else 'input'} {name}")

    def then(self, following: "NodeBuilder", output: str = "", into: str = "") -> "NodeBuilder":
        """Link execution pins, by default the first of each. Returns `following`, for chaining."""
        self._exec(output, True).link(following._exec(into, False))
        return following

    def feeds(
        self, consumer: "NodeBuilder", into: str = "Value", output: str = "ReturnValue"
    ) -> "NodeBuilder":
        """Link data pins, adding any that is missing. Returns `consumer`."""
        self.pin(output, True).link(consumer.pin(into, False))
        return consumer

    def takes(self, name: str, category: str, source: PinBuilder | str = "") -> "NodeBuilder":
        """Add an input, with a wire or a value."""
        pin = self.pin(name, False, category)
        pin.category = category
        if isinstance(source, str):
            pin.default_value = source
        else:
            source.link(pin)
        return self

    def gives(self, name: str, category: str) -> PinBuilder:
        """Add an output."""
        pin = self.pin(name, True, category)
        pin.category = category
        return pin

    def set_state(self, state: str) -> "NodeBuilder":
        """Set the node's state to `Disabled` or `DevelopmentOnly`."""
        self.properties["EnabledState"] = Enum(f"ENodeEnabledState::{state}")
        return self

    def encode_pins(self) -> bytes:
        return int32(len(self.pins)) + b"".join(pin.encode() for pin in self.pins)


def _member(name: str, owner: str) -> Struct:
    context = {"MemberParent": Ref(full_class_path(owner))} if owner else {"bSelfContext": True}
    return Struct("MemberReference", {**context, "MemberName": Name(name)})


class GraphBuilder:
    """An `owner` is a class path, or the name of an engine class. Without one it is self."""

    entry: NodeBuilder
    """The first node of a function, a macro or a collapsed graph."""
    exit: NodeBuilder
    """The last node of a macro or a collapsed graph."""

    def __init__(self, package: ObjectBuilder, name: str, outer: int) -> None:
        if not package.has(Custom.PINS_INSIDE_NODES):
            raise ValueError("The builder writes graphs for Unreal Engine 4.13 and later")
        self.package, self._nodes = package, list[Ref]()
        schema = {"Schema": Ref("/Script/BlueprintGraph.EdGraphSchema_K2")}
        self.index = package.add_object(name, "EdGraph", schema, outer=outer)

    def node(
        self,
        class_name: str,
        properties: Properties | None = None,
        inputs: Pins | None = None,
        outputs: Pins | None = None,
    ) -> NodeBuilder:
        """Add a node of any class, to the right of the last one."""
        package, count, node = self.package, len(self._nodes), NodeBuilder(self.package)
        guid = Guid(f"{self.index:016X}{count:016X}")
        node.index = package.add_object(
            f"{class_name.rpartition('.')[2]}_{count}",
            full_class_path(class_name, "BlueprintGraph"),
            {"NodePosX": 320 * count, "NodeGuid": guid, **(properties or {})},
            outer=self.index,
            rest=node.encode_pins,
        )
        for pins, is_output in ((inputs, False), (outputs, True)):
            for name, category in (pins or {}).items():
                node.pin(name, is_output, category)
        self._nodes.append(Ref(node.index))
        package.properties(self.index)["Nodes"] = self._nodes
        return node

    def event(self, name: str = "ReceiveTick", owner: str = "Actor") -> NodeBuilder:
        return self.node("K2Node_Event", {"EventReference": _member(name, owner)}, None, _FLOW[1])

    def custom_event(self, name: str, runs_on: str = "", *, reliable: bool = False) -> NodeBuilder:
        """An RPC `runs_on` the `server`, the `client` or, as a `multicast`, on all."""
        flags = sum(flag | FUNC_NET for flag, each in RECEIVERS.items() if each == runs_on)
        flags |= FUNC_NET_RELIABLE * reliable
        stored = {"CustomFunctionName": Name(name), **({"FunctionFlags": flags} if flags else {})}
        return self.node("K2Node_CustomEvent", stored, None, _FLOW[1])

    def call(
        self,
        function: str,
        owner: str = "",
        *,
        pure: bool = False,
        latent: bool = False,
        class_name: str = "K2Node_CallFunction",
    ) -> NodeBuilder:
        pins = (None, {"ReturnValue": "wildcard"}) if pure else _FLOW
        node = self.node(class_name, {"FunctionReference": _member(function, owner)}, *pins)
        if latent:
            pin = node.pin("LatentInfo", False, "struct")
            pin.hidden = True
            pin.type_index = self.package.add_import("/Script/Engine.LatentActionInfo")
        return node

    def get(self, variable: str, owner: str = "") -> NodeBuilder:
        target = {"VariableReference": _member(variable, owner)}
        return self.node("K2Node_VariableGet", target, None, {variable: "wildcard"})

    def set(self, variable: str, owner: str = "") -> NodeBuilder:
        target = {"VariableReference": _member(variable, owner)}
        return self.node("K2Node_VariableSet", target, *_FLOW)

    def math(
        self, function: str, result: str, *sources: PinBuilder | str, **named: PinBuilder | str
    ) -> PinBuilder:
        """Add a pure math call and return its result pin. Values take the first wire's type."""
        kind = "CommutativeAssociativeBinaryOperator" if len(sources) > 2 else "CallFunction"
        node = self.call(function, "KismetMathLibrary", pure=True, class_name=f"K2Node_{kind}")
        inputs = dict(zip("ABCDEF", sources, strict=False)) | named
        usual = next((s.category for s in inputs.values() if isinstance(s, PinBuilder)), result)
        for name, source in inputs.items():
            node.takes(name, usual if isinstance(source, str) else source.category, source)
        return node.gives("ReturnValue", result)

    def result(self, **outputs: PinBuilder) -> NodeBuilder:
        node = self.node("K2Node_FunctionResult", None, _FLOW[0])
        for name, source in outputs.items():
            node.takes(name, source.category, source)
        return node

    def branch(self) -> NodeBuilder:
        inputs, outputs = {**_FLOW[0], "Condition": "bool"}, {"then": "exec", "else": "exec"}
        return self.node("K2Node_IfThenElse", None, inputs, outputs)

    def sequence(self, count: int = 2) -> NodeBuilder:
        outputs = {f"then_{number}": "exec" for number in range(count)}
        return self.node("K2Node_ExecutionSequence", None, _FLOW[0], outputs)

    def reroute(self, category: str = "exec") -> NodeBuilder:
        return self.node("K2Node_Knot", None, {"InputPin": category}, {"OutputPin": category})

    def cast(self, class_path: str) -> NodeBuilder:
        target = {"TargetType": Ref(full_class_path(class_path))}
        return self.node("K2Node_DynamicCast", target, _FLOW[0], {**_FLOW[1], "CastFailed": "exec"})

    def comment(self, text: str, width: int = 400, height: int = 200) -> NodeBuilder:
        properties = {"NodeComment": text, "NodeWidth": width, "NodeHeight": height}
        return self.node("/Script/UnrealEd.EdGraphNode_Comment", properties)

    def macro_instance(
        self, macro: "GraphBuilder | str", inputs: Pins = _FLOW[0], outputs: Pins = _FLOW[1]
    ) -> NodeBuilder:
        """Add a use of this package's macro, or of one at a path like /Game/M.M:Retry."""
        if isinstance(macro, str):
            library = self.package.add_import(macro.partition(":")[0], "/Script/Engine.Blueprint")
            graph = self.package.add_import(macro, "/Script/Engine.EdGraph")
            members = {"MacroGraph": Ref(graph), "GraphBlueprint": Ref(library)}
        else:
            members = {"MacroGraph": Ref(macro.index)}
        target = {"MacroGraphReference": Struct("GraphReference", members)}
        return self.node("K2Node_MacroInstance", target, inputs, outputs)

    def loop(self, name: str = "ForEachLoop") -> NodeBuilder:
        """Add one of the engine's loop macros, with the outputs `LoopBody` and `Completed`."""
        inputs = dict.fromkeys(_LOOP_ENTRIES[name], "exec")
        return self.macro_instance(f"{STANDARD_MACROS}:{name}", inputs, _LOOP_EXITS)

    def collapsed(self, name: str) -> tuple[NodeBuilder, "GraphBuilder"]:
        """Add a composite node. Returns it and the graph inside it."""
        node = self.node("K2Node_Composite", None, *_FLOW)
        graph = GraphBuilder(self.package, name, node.index)
        graph.add_tunnels()
        node.properties.update(
            BoundGraph=Ref(graph.index),
            InputSinkNode=Ref(graph.entry.index),
            OutputSourceNode=Ref(graph.exit.index),
        )
        return node, graph

    def add_function_entry(self, name: str, pure: bool) -> None:
        properties = {
            "FunctionReference": Struct("MemberReference", {"MemberName": Name(name)}),
            "ExtraFlags": FUNC_BLUEPRINT_PURE * pure,
        }
        self.entry = self.node("K2Node_FunctionEntry", properties, None, _FLOW[1])

    def add_tunnels(self) -> None:
        self.entry = self.node("K2Node_Tunnel", {"bCanHaveOutputs": True}, None, _FLOW[0])
        self.exit = self.node("K2Node_Tunnel", {"bCanHaveInputs": True}, _FLOW[1])
