"""The nodes of one graph: what each stands for, and how their pins are linked."""

from collections.abc import Hashable
from typing import Final

from ueparse.graphs.context import Context, name_or_nothing
from ueparse.graphs.model import Link, Node, NodeState
from ueparse.graphs.pins import StoredPin, exported_pin, inline_pins
from ueparse.properties.lookup import indexes, members, plain
from ueparse.properties.values import BAD_OBJECT, Members, Undecodable, reason

_MEMBER_REFERENCES: Final = (
    "functionreference",
    "eventreference",
    "variablereference",
    "delegatereference",
)
_NAMED_TARGETS: Final = {
    # The property with the member's name, and the one with its owner. A later one prevails.
    "variablename": "variablesourceclass",
    "signaturename": "signatureclass",
    "eventsignaturename": "eventsignatureclass",
    "customfunctionname": "",
    "delegatepropertyname": "delegateownerclass",
    "inputactionname": "",
    "inputaxisname": "",
    "timelinename": "",
    "selectedfunctionname": "",
    "proxyfactoryfunctionname": "proxyfactoryclass",
}
_KEYS: Final = {
    "k2node_inputkey": "inputkey",
    "k2node_inputdebugkey": "inputkey",
    "k2node_inputaxiskeyevent": "axiskey",
    "k2node_inputvectoraxisevent": "axiskey",
}
_INPUT_ACTION_NODES: Final = ("k2node_enhancedinputaction", "k2node_getinputactionvalue")
_FUNCTION_ENDS: Final = (
    *("k2node_functionentry", "k2node_functionresult"),
    *("animgraphnode_linkedinputpose", "animgraphnode_subinput"),  # these name their own layer
)
_STATES: Final = {
    "enabled": NodeState.ENABLED,
    "disabled": NodeState.DISABLED,
    "developmentonly": NodeState.DEVELOPMENT_ONLY,
}
_OF_MOST_NODES: Final = frozenset(
    ("nodeguid", "nodeposx", "nodeposy", "nodecomment", "pins", *_MEMBER_REFERENCES)
)
_WANTED: Final = _OF_MOST_NODES | {
    *("nodewidth", "nodeheight", "enabledstate", "bisnodeenabled", "extraflags", "functionflags"),
    *("bcanhaveinputs", "bcanhaveoutputs", "macrographreference", "boundgraph", "targettype"),
    *("componentpropertyname", "inputaction", "path", *_KEYS.values()),
    *_NAMED_TARGETS,
    *_NAMED_TARGETS.values(),
}


def read_nodes(context: Context, node_indexes: list[int]) -> tuple[list[Node], list[int]]:
    """Read a graph's nodes, and list the graphs they hold. Raises if any part is unreadable."""
    nodes, pins, bound_graphs = [], [], []
    for index in node_indexes:
        try:
            node, stored_pins, stored = read_node(context, index)
            if node.bound_graph:
                bound_graphs += indexes(stored, "boundgraph")
        except BAD_OBJECT as error:
            name = context.package.outer_and_name(index)[1]
            raise Undecodable(f"Node {name}: {reason(error)}") from None
        nodes.append(node)
        pins.append(stored_pins)
    _link(nodes, pins)
    return nodes, bound_graphs


def read_node(context: Context, index: int) -> tuple[Node, list[StoredPin], Members]:
    export = context.package.export(index)
    stored = context.reader.look_up(index, _WANTED)
    if context.has_inline_pins:
        pins = inline_pins(context, index, *context.reader.rest())
    else:
        pins = [exported_pin(context, index, pin) for pin in dict.fromkeys(indexes(stored, "pins"))]
    class_name = context.class_name(export).lower()
    node = Node(
        export.name,
        context.class_name(export),
        plain(stored, "nodeguid", ""),
        _length(stored, "nodeposx"),
        _length(stored, "nodeposy"),
        0,
        0,
        plain(stored, "nodecomment", ""),
        NodeState.ENABLED,
        [found[0] for found in pins],
    )
    node.export = index
    node.is_call = "functionreference" in stored and class_name not in _FUNCTION_ENDS
    _set_member(context, node, stored)
    if not _OF_MOST_NODES.issuperset(stored):
        _set_rarer_fields(context, node, stored)
        _set_target(context, node, stored)
        _set_by_class(context, node, stored, class_name)
    return node, pins, stored


def _set_rarer_fields(context: Context, node: Node, stored: Members) -> None:
    node.width, node.height = _length(stored, "nodewidth"), _length(stored, "nodeheight")
    node.state = _state(stored)
    node.bound_graph = context.path_of(stored, "boundgraph")
    node.cast_type = context.path_of(stored, "targettype")
    node.is_async = "proxyfactoryfunctionname" in stored
    node.function_flags = plain(stored, "extraflags", 0) | plain(stored, "functionflags", 0)


def _length(stored: Members, key: str) -> int:
    length = int(plain(stored, key, 0))
    if not -(2**31) <= length < 2**31:
        raise Undecodable("Its position or size is out of range")
    return length


def _state(stored: Members) -> NodeState:
    if not plain(stored, "bisnodeenabled", True):
        return NodeState.DISABLED
    name = plain(stored, "enabledstate", "Enabled").rpartition(":")[2]
    if name.lower() not in _STATES:
        raise Undecodable(f"The enabled state {name} is not known")
    return _STATES[name.lower()]


def _set_member(context: Context, node: Node, stored: Members) -> None:
    for key in _MEMBER_REFERENCES:
        if key in stored:
            target = members(stored, key)
            node.member = name_or_nothing(plain(target, "membername", ""))
            owner_key = "memberparent" if "memberparent" in target else "memberparentclass"
            node.owner = context.path_of(target, owner_key)
            node.self_context = plain(target, "bselfcontext", False)
            node.scope = plain(target, "memberscope", "")
            break


def _set_target(context: Context, node: Node, stored: Members) -> None:
    """Set the member and owner of a node that names them in its own properties."""
    for key, owner_key in _NAMED_TARGETS.items():
        if key in stored and (name := name_or_nothing(plain(stored, key, ""))):
            node.member, node.owner = name, context.path_of(stored, owner_key)
    node.scope = plain(stored, "componentpropertyname", node.scope)
    if "macrographreference" in stored:
        macro = members(stored, "macrographreference")
        node.macro_graph = context.path_of(macro, "macrograph")
        node.macro_guid = plain(macro, "graphguid", "")
        library, _, inner = node.macro_graph.partition(":")
        node.member = inner.rpartition(".")[2]  # a level script's macros lie deeper
        node.owner = library or context.path_of(macro, "graphblueprint")


def _set_by_class(context: Context, node: Node, stored: Members, class_name: str) -> None:
    """These properties have names so common that a plugin's node may mean anything by them."""
    if class_name in _KEYS:
        node.member = name_or_nothing(plain(members(stored, _KEYS[class_name]), "keyname", ""))
    elif class_name in _INPUT_ACTION_NODES:
        node.owner = context.path_of(stored, "inputaction")
        node.member = node.owner.rpartition(".")[2]
    elif class_name == "k2node_propertyaccess":
        steps = stored.get("path", [])
        steps = steps if isinstance(steps, list) else [steps]
        node.member = ".".join(plain({"path": step}, "path", "") for step in steps)
    elif class_name == "k2node_tunnel":
        if plain(stored, "bcanhaveoutputs", False):
            node.tunnel = "entry"
        elif plain(stored, "bcanhaveinputs", False):
            node.tunnel = "exit"


def _link(nodes: list[Node], pins: list[list[StoredPin]]) -> None:
    places: dict[Hashable, tuple[int, int]] = {
        stored[1]: (number, position)
        for number, node_pins in enumerate(pins)
        for position, stored in enumerate(node_pins)
    }
    for number, node_pins in enumerate(pins):
        for pin, _, linked_to, parent in node_pins:
            for identity in linked_to:
                if identity not in places:
                    where = f"Node {nodes[number].name}: pin {pin.name}"
                    raise Undecodable(f"{where} is linked to a pin outside the graph")
                pin.links.append(Link._make(places[identity]))
            if parent and parent in places and places[parent][0] == number:
                pin.parent = places[parent][1]
