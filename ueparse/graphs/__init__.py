"""Blueprints and their graphs, as the editor stores them."""

from ueparse.graphs.blueprints import read_blueprints
from ueparse.graphs.model import (
    Binding,
    Blueprint,
    Graph,
    GraphKind,
    Link,
    Node,
    NodeState,
    Pin,
    PinType,
    Variable,
)

__all__ = [
    "Binding",
    "Blueprint",
    "Graph",
    "GraphKind",
    "Link",
    "Node",
    "NodeState",
    "Pin",
    "PinType",
    "Variable",
    "read_blueprints",
]
