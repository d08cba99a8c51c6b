"""What `read_blueprints` gives. Objects are named by path; "" stands for none."""

import re
from dataclasses import dataclass, field
from enum import StrEnum
from operator import attrgetter
from typing import Final, Literal, NamedTuple

from ueparse.properties.text import TextIdentity

FUNC_BLUEPRINT_PURE: Final = 0x1000_0000
FUNC_NET: Final = 0x40
FUNC_NET_RELIABLE: Final = 0x80
RECEIVERS: Final = {0x20_0000: "server", 0x100_0000: "client", 0x4000: "multicast"}
PIN_HIDDEN: Final = 0x01
PIN_ADVANCED: Final = 0x10
PIN_ORPHANED: Final = 0x20
_EVENT_NAME: Final = re.compile(r"^(On|Get|Configure)[A-Z_]|Event$")
_is_exec: Final = attrgetter("is_exec")


class GraphKind(StrEnum):
    EVENT = "event"
    FUNCTION = "function"
    MACRO = "macro"
    DISPATCHER = "dispatcher"
    INTERFACE = "interface"
    COLLAPSED = "collapsed"
    ANIMATION = "animation"
    STATE_MACHINE = "state_machine"
    STATE = "state"
    TRANSITION = "transition"
    ANIMATION_CALL = "animation_call"
    CONTROL_RIG = "control_rig"
    OTHER = "other"
    """A plugin's own kind, or a graph that nothing refers to any more."""


class NodeState(StrEnum):
    ENABLED = "enabled"
    DISABLED = "disabled"
    DEVELOPMENT_ONLY = "development_only"


class PinType(NamedTuple):
    category: str
    """The category in lower case, such as exec, bool, int, real, struct or object."""
    subcategory: str
    object: str
    """The class, struct or enum."""
    container: str
    """The container is array, set or map, or empty for a single value."""


class Link(NamedTuple):
    """The other end of a wire: positions in `Graph.nodes` and in that node's `pins`."""

    node: int
    pin: int


@dataclass(slots=True)
class Pin:
    name: str
    is_output: bool
    type: PinType
    default_value: str
    default_object: str
    default_text: str
    hidden: bool
    orphaned: bool
    links: list[Link] = field(default_factory=list)
    parent: int | None = None
    """The position of the split struct pin that this one is a member of."""
    is_advanced: bool = False
    """The editor shows it only when the node is unfolded."""
    value_type: PinType | None = None
    """The type of a map's values."""
    by_reference: bool = False
    """The node can change the variable that is linked to it."""
    initial_value: str = ""
    """The value that it was made with. Old engines often leave it empty."""
    text_identity: TextIdentity | None = None
    """How `default_text` is localised."""
    is_exec: bool = field(init=False)

    def __post_init__(self) -> None:
        self.is_exec = self.type.category == "exec"


@dataclass(slots=True)
class Node:
    name: str
    class_name: str
    guid: str
    x: int
    y: int
    width: int
    height: int
    """Only a comment box stores its size, and only if it is not the default. Otherwise it is 0."""
    comment: str
    state: NodeState
    pins: list[Pin]
    member: str = ""
    """The function, event, variable, dispatcher, macro, timeline, input or property path."""
    owner: str = ""
    """The class that has `member`, the Blueprint that has the macro, or the input action."""
    self_context: bool = False
    """`member` is this Blueprint's or an ancestor's, and no owner need be stored."""
    scope: str = ""
    """The function of a local variable, or the component of a bound event."""
    macro_graph: str = ""
    macro_guid: str = ""
    bound_graph: str = ""
    """The graph inside a collapsed node, a state machine, a state or a transition."""
    cast_type: str = ""
    tunnel: Literal["", "entry", "exit"] = ""
    is_call: bool = False
    """It calls the function `member`."""
    is_async: bool = False
    """An async task; `member` is its factory function."""
    function_flags: int = 0
    """The EFunctionFlags of a function entry or a custom event."""
    export: int = 0
    """Its index in the package, for `Definitions`."""

    @property
    def is_pure(self) -> bool:
        """It has pins, and none for execution."""
        return bool(self.pins) and not any(map(_is_exec, self.pins))

    @property
    def is_latent(self) -> bool:
        """Whether it is a latent call, such as Delay. See also `is_async`."""
        return self.is_call and any(
            pin.hidden and pin.type.object.lower().endswith(".latentactioninfo")
            for pin in self.pins
        )

    @property
    def runs_on(self) -> str | None:
        """Where an RPC event runs: `server`, `client` (the owning one) or `multicast`."""
        if not self.function_flags & FUNC_NET:
            return None
        return next((name for flag, name in RECEIVERS.items() if self.function_flags & flag), None)

    @property
    def is_reliable_rpc(self) -> bool:
        """The editor keeps the tick of Reliable when an event is no longer replicated."""
        return bool(self.runs_on and self.function_flags & FUNC_NET_RELIABLE)


@dataclass(slots=True)
class Graph:
    name: str
    """The name that the editor shows. Nested graphs often share one."""
    unique_name: str
    """A name that is unique in its Blueprint, such as `AnimGraph/Locomotion/Transition#2`."""
    path: str
    """The object path, as `Node.macro_graph` and `Node.bound_graph` give it."""
    parent: str
    """The path of the graph that it is nested in."""
    class_name: str
    kind: GraphKind
    guid: str = ""
    nodes: list[Node] = field(default_factory=list)
    problem: str | None = None
    """Why it could not be read. It then has no nodes, which says nothing of what it does."""

    @property
    def pin_count(self) -> int:
        return sum(len(node.pins) for node in self.nodes)

    @property
    def link_count(self) -> int:
        """Each link is stored on both of its pins."""
        return sum(len(pin.links) for node in self.nodes for pin in node.pins) // 2


class Variable(NamedTuple):
    name: str
    guid: str
    type: PinType
    category: str
    flags: int
    """The variable's EPropertyFlags."""
    rep_notify: str


class Binding(NamedTuple):
    """A widget's property or event, bound to a function. `function` may be "" for a variable."""

    widget: str
    property_name: str
    function: str

    @property
    def is_event(self) -> bool:
        """It runs when something happens, whereas a property is computed every frame.

        Both are stored alike, so only the name tells: OnMouseButtonDownEvent, GetSortKeyFor.
        """
        return bool(_EVENT_NAME.search(self.property_name))


@dataclass(slots=True)
class Blueprint:
    name: str
    class_name: str
    path: str
    parent_class: str = ""
    generated_class: str = ""
    type: str = "Normal"
    """Normal, Const, Interface, MacroLibrary, FunctionLibrary or LevelScript."""
    interfaces: list[str] = field(default_factory=list)
    variables: list[Variable] = field(default_factory=list)
    bindings: list[Binding] = field(default_factory=list)
    graphs: list[Graph] = field(default_factory=list)
    problem: str | None = None
    """Why the Blueprint itself could not be read. It then has no graphs."""
    export: int = 0
    """Its index in the package, for `Definitions`."""
