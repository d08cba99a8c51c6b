"""Blueprints and their graphs, as the editor stores them."""

from ueparse.graphs.blueprints import read_blueprints
from ueparse.graphs.definitions import DefinitionError, Definitions, Field, Unread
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
    "DefinitionError",
    "Definitions",
    "Field",
    "Graph",
    "GraphKind",
    "Link",
    "Node",
    "NodeState",
    "Pin",
    "PinType",
    "Unread",
    "Variable",
    "read_blueprints",
]
