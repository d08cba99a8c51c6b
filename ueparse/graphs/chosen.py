"""A few nodes of a package's Blueprints, at a fraction of the cost of all their graphs."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from ueparse import limits
from ueparse.graphs.context import Context
from ueparse.graphs.model import Graph, GraphKind, Node, Pin
from ueparse.graphs.nodes import read_node
from ueparse.properties.byte_search import class_names
from ueparse.properties.format.words import GRAPH, meaning_of
from ueparse.properties.lookup import indexes
from ueparse.properties.reader import Reader
from ueparse.properties.values import BAD_OBJECT, reason


def is_graph_class(name: str) -> bool:
    return bool(meaning_of(name) & GRAPH)


class ChosenNode(NamedTuple):
    export: int
    graph: Graph
    """The graph has only its names. Nested graphs that share a name are not numbered."""
    node: Node | None
    """The node, without its pins' links, or None if it cannot be read."""
    unlinked: list[Pin]
    """The pins that hold their own value."""
    problem: str | None = None


class Nodes:
    """Tells which exports are nodes, and reads them."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self.package = package = reader.package
        self.classes = class_names(package)
        """The class of each export in lower case, by export index."""
        self._outers = [0, *package.column("export", "outer")]
        self._graphs: dict[int, Graph | None] = {}
        self._listed: dict[int, set[int]] = {}

    @cached_property
    def context(self) -> Context:
        return Context(self._reader)

    def _outers_of(self, index: int) -> Iterator[int]:
        """Yield the exports that this one lies in, nearest first."""
        for _ in range(limits.OUTER_DEPTH):
            if not 0 < (index := self._outers[index]) < len(self._outers):
                return
            yield index

    def node_of(self, index: int) -> int:
        """Return the node that an export is or lies in (as pins did before 4.13), or 0."""
        if not is_graph_class(self.classes[index]):
            for outer in self._outers_of(index):
                if is_graph_class(self.classes[outer]):
                    return index if self._graph(outer) else 0
                index = outer
        return 0

    def is_compiled_widget(self, index: int) -> bool:
        """Whether it lies in a copy that the compiler made of a Blueprint's tree of widgets."""
        outers = [self.classes[outer] for outer in self._outers_of(index)]
        return any(a == "widgettree" and not b.endswith("blueprint") for a, b in pairwise(outers))

    def _graph(self, index: int) -> Graph | None:
        """Return a Blueprint's graph, or None for that of a material or another asset."""
        if index not in self._graphs:
            names, self._graphs[index] = list[str](), None
            for each in (index, *self._outers_of(index)):
                if is_graph_class(self.classes[each]):
                    names.insert(0, self.package.outer_and_name(each)[1])
                elif self.classes[each].endswith("blueprint"):
                    path, class_name = "/".join(names), self.classes[index]
                    self._graphs[index] = Graph(
                        names[-1], path, "", "", class_name, GraphKind.OTHER
                    )
                    break
        return self._graphs[index]

    def read(self, exports: Iterable[int]) -> Iterator[ChosenNode]:
        """Read the nodes that these exports are or lie in, if their graph still lists them."""
        for index in sorted(set(map(self.node_of, exports)) - {0}):
            outer = self._outers[index]
            graph = self._graphs[outer]
            assert graph is not None
            try:
                if outer not in self._listed:
                    stored = self.context.reader.look_up(outer, ("nodes",))
                    self._listed[outer] = set(indexes(stored, "nodes"))
                if index in self._listed[outer]:
                    node, pins, _ = read_node(self.context, index)
                    unlinked = [pin for pin, _, linked_to, _ in pins if not linked_to]
                    yield ChosenNode(index, graph, node, unlinked)
            except BAD_OBJECT as error:
                yield ChosenNode(index, graph, None, [], reason(error))
