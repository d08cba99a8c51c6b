"""What a node is to the analysis, and what people call it."""

import re
from enum import StrEnum
from functools import lru_cache
from typing import Final

from ueindex.classes.names import short_name
from ueparse.graphs import Graph, GraphKind, Node, NodeState, Pin


class Kind(StrEnum):
    EVENT = "event"
    ENTRY = "entry"
    RETURN = "return"
    TUNNEL = "tunnel"
    CALL = "call"
    ASYNC = "async"
    MACRO = "macro"
    LOOP = "loop"
    COLLAPSED = "collapsed"
    BRANCH = "branch"
    SEQUENCE = "sequence"
    CAST = "cast"
    GET = "get"
    SET = "set"
    TIMELINE = "timeline"
    REROUTE = "reroute"
    COMMENT = "comment"
    ANIMATION = "animation"
    OTHER = "other"


_CODE_GRAPHS: Final = frozenset(
    (GraphKind.EVENT, GraphKind.FUNCTION, GraphKind.MACRO, GraphKind.INTERFACE, GraphKind.COLLAPSED)
)
_POSE_GRAPHS: Final = frozenset((GraphKind.ANIMATION, GraphKind.STATE, GraphKind.TRANSITION))

_BY_CLASS: Final = {
    "k2node_functionentry": Kind.ENTRY,
    "k2node_functionresult": Kind.RETURN,
    "k2node_tunnel": Kind.TUNNEL,
    "k2node_macroinstance": Kind.MACRO,
    "k2node_composite": Kind.COLLAPSED,
    "k2node_mathexpression": Kind.COLLAPSED,
    "k2node_ifthenelse": Kind.BRANCH,
    "k2node_executionsequence": Kind.SEQUENCE,
    "k2node_dynamiccast": Kind.CAST,
    "k2node_classdynamiccast": Kind.CAST,
    "k2node_variableget": Kind.GET,
    "k2node_self": Kind.GET,
    "k2node_variableset": Kind.SET,
    "k2node_timeline": Kind.TIMELINE,
    "k2node_knot": Kind.REROUTE,
    "edgraphnode_comment": Kind.COMMENT,
    "edgraphnode_documentation": Kind.COMMENT,
}
_LOOP_MACROS: Final = {
    "55C904AF4B45FE1761FB55A8DB9FB801": "forloop",
    "1FCFFE2843C702031581E5A273BD4C6B": "forloopwithbreak",
    "99DBFD5540A796041F72A5A9DA655026": "foreachloop",
    "F07560274C5742E391E84B8F394CFB36": "foreachloopwithbreak",
    "6DB5FE084A27CDF3569C7980D75D7E14": "reverseforeachloop",
    "FA93B260444755CD702C21A123E9A987": "whileloop",
}
_TITLES: Final = {
    Kind.RETURN: "Return",
    Kind.BRANCH: "Branch",
    Kind.SEQUENCE: "Sequence",
    Kind.REROUTE: "Reroute",
}
_SELF_DESCRIBING: Final = frozenset((Kind.ENTRY, Kind.TUNNEL, Kind.CAST, Kind.COMMENT))
_CLASS_PREFIX: Final = re.compile(r"^(K2Node|\w*GraphNode)_", re.IGNORECASE)
_LONGEST_COMMENT: Final = 60
STATE_NOTES: Final = {
    NodeState.DISABLED: "disabled",
    NodeState.DEVELOPMENT_ONLY: "development only",
}


def kind_of(node: Node) -> Kind:
    if node.is_async:
        return Kind.ASYNC
    if node.is_call:
        return Kind.CALL
    class_name = node.class_name.lower()
    kind = _BY_CLASS.get(class_name)
    if kind is Kind.MACRO:
        guid = node.macro_guid.replace("-", "").upper()
        is_standard = guid in _LOOP_MACROS or node.member.lower() in _LOOP_MACROS.values()
        return Kind.LOOP if is_standard else kind
    if kind:
        return kind
    if "animgraphnode" in class_name or class_name.startswith("animstate"):
        return Kind.ANIMATION
    flow = [pin for pin in node.pins if pin.is_exec]
    if flow and all(pin.is_output for pin in flow):
        return Kind.EVENT
    return Kind.LOOP if any(is_loop_body(pin.name) for pin in flow) else Kind.OTHER


def holds_poses(graph: Graph) -> bool:
    """An animation layer that comes from an interface holds poses too."""
    return graph.kind in _POSE_GRAPHS or graph.class_name.lower() == "animationgraph"


def holds_code(graph: Graph) -> bool:
    return graph.kind in _CODE_GRAPHS and not holds_poses(graph)


def is_analysed(graph: Graph) -> bool:
    """A graph is not analysed where wires mean something else, as in a state machine or a rig."""
    return holds_code(graph) or holds_poses(graph) or graph.kind is GraphKind.ANIMATION_CALL


def is_loop_body(pin: str) -> bool:
    return pin.replace(" ", "").lower() == "loopbody"


def is_transition(node: Node) -> bool:
    return node.class_name.lower() == "animstatetransitionnode"


def calls_parent(node: Node) -> bool:
    return node.class_name.lower() == "k2node_callparentfunction"


def is_engine_macro(node: Node) -> bool:
    return node.owner.lower().startswith("/engine/")


def default_of(pin: Pin) -> str:
    return pin.default_object or pin.default_text or pin.default_value


def value_of(pin: Pin) -> str:
    """Return what an input holds when nothing is linked to it."""
    return "" if pin.links else default_of(pin)


def title_of(node: Node, kind: Kind, graph: Graph) -> str:
    if kind in _TITLES:
        return _TITLES[kind]
    if kind in _SELF_DESCRIBING:
        return _own_title(node, kind, graph)
    if not node.member:
        is_named = node.bound_graph and not is_transition(node)
        return short_name(node.bound_graph) if is_named else _role(node.class_name)
    if node.scope and kind is Kind.EVENT:
        return f"{node.member} ({node.scope})"
    return _prefix(node.class_name, kind) + node.member


def _own_title(node: Node, kind: Kind, graph: Graph) -> str:
    if kind is Kind.ENTRY:
        return graph.name
    if kind is Kind.TUNNEL:
        return "Outputs" if node.tunnel == "exit" else "Inputs"
    if kind is Kind.CAST:
        return f"Cast to {short_name(node.cast_type).removesuffix('_C') or 'a missing class'}"
    return f"Comment: {' '.join(node.comment.split())[:_LONGEST_COMMENT]}"


def _role(class_name: str) -> str:
    return _CLASS_PREFIX.sub("", class_name)


@lru_cache(maxsize=1024)
def _prefix(class_name: str, kind: Kind) -> str:
    """Return what a title has before the name of the node's member."""
    role = _role(class_name)
    if kind in (Kind.GET, Kind.SET):
        return f"{kind.title()} "
    if role.lower() == "callparentfunction":
        return "Parent: "
    if kind is Kind.OTHER or role.lower().startswith(("input", "enhancedinput")):
        return f"{role.removesuffix('Event')} "
    return ""


def editor_title(title: str) -> str:
    """The editor shows ReceiveBeginPlay as BeginPlay."""
    return re.sub("^(Receive|K2_)(?=[A-Z])", "", title)


def loose_title(name: str) -> str:
    """The editor shows ReceiveTick as `Event Tick`."""
    name = name.lower().replace(" ", "").removeprefix("event")
    name = name.removeprefix("receive").removeprefix("k2_").removeprefix("blueprint")
    return name.removeprefix("user")
