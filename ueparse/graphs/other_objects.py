"""Reads what is no part of a Blueprint: other assets' graphs, and the size of undecoded data."""

from contextlib import suppress

from ueparse.graphs.context import Context
from ueparse.graphs.model import Graph, GraphKind
from ueparse.graphs.nodes import read_nodes
from ueparse.package import Package
from ueparse.properties.lookup import indexes
from ueparse.properties.reader import Reader
from ueparse.properties.values import BAD_OBJECT, reason


def read_graph(package: Package, own_package: str, index: int) -> Graph:
    """Read the graph at an export, such as a Niagara emitter's. A bad one has a `problem`."""
    export = package.export(index)
    graph = Graph(export.name, export.name, "", "", package.class_of(export), GraphKind.OTHER)
    with Reader.of(package, own_package) as reader:
        try:
            nodes = indexes(reader.look_up(index, ("nodes",)), "nodes")
            graph.nodes = read_nodes(Context(reader), list(dict.fromkeys(nodes)))[0]
        except BAD_OBJECT as error:
            graph.problem = reason(error)
    return graph


def native_sizes(package: Package, exports: list[int]) -> list[int]:
    """Count the bytes after each export's tags, or all its bytes if the tags are unreadable."""
    sizes = []
    with Reader.of(package, "") as reader:
        for index in exports:
            sizes.append(package.export(index).serial_size)
            with suppress(*BAD_OBJECT):
                reader.look_up(index, ())
                data, at = reader.rest()
                sizes[-1] = max(len(data) - at, 0)
    return sizes
