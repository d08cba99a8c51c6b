"""Any graph as a plain list of nodes, each with the values and wires of its inputs."""

from ueindex.blueprints.kinds import default_of
from ueindex.formats import printable
from ueindex.outline import pins
from ueindex.outline.lines import Code, Line, Minor, Names, Values
from ueindex.outline.objects import Objects
from ueindex.outline.wires import Wires
from ueparse.graphs import Graph, Pin


def wired_nodes(objects: Objects, graph: Graph) -> Line:
    wires, names, nodes = Wires(graph), Names(), graph.nodes
    titles = [pins.subject_of(objects, node) or pins.node_title(node, graph) for node in nodes]
    order = sorted(
        set(range(len(nodes))) - wires.reroutes, key=lambda at: (titles[at], nodes[at].name)
    )
    named = {at: names.new(printable(titles[at]), nodes[at].guid) for at in order}

    def name_of(pin: Pin, at: int) -> str:
        return pins.name_of(pin).removeprefix(f"{titles[at]}.")

    top = graph_line(objects, graph, f"graph {printable(graph.name)}")
    for at in order:
        values: Values = {}
        for pin in nodes[at].pins:
            ends = [] if pin.is_output else wires.ends(pin)
            sources = (f"{named[n]}.{name_of(nodes[n].pins[p], n)}" for n, p in ends)
            if ends or default_of(pin):
                key = Minor if not ends and (pin.is_output or pin.parent is not None) else str
                values[key(name_of(pin, at))] = Code(
                    ", ".join(sources) or pins.value_of(objects, pin)
                )
        stored = objects.by_number[nodes[at].export]
        objects.demote(stored, "ModelNodePath", "Pins")
        top.children.append(
            objects.line(named[at], values, stored, name=titles[at], id=nodes[at].guid)
        )
    for at in wires.reroutes:
        objects.place_if_said(objects.by_number[nodes[at].export])
    return top


def graph_line(objects: Objects, graph: Graph, text: str) -> Line:
    line = Line(text, aspect="graph", name=graph.unique_name, id=graph.guid)
    if stored := objects.at(graph.path):
        objects.drop(stored, "Nodes", "MyResultNode", "EntryNode", "OwnerAnimGraphNode")
        objects.add_to(line, stored)
    return line
