"""Where a graph's wires lead, past any reroutes."""

from ueindex.blueprints.kinds import Kind, kind_of
from ueparse.graphs import Graph, Link, Node, Pin


class Wires:
    def __init__(self, graph: Graph) -> None:
        self._nodes = graph.nodes
        self.reroutes = {n for n, node in enumerate(graph.nodes) if _is_reroute(node)}
        self._ends: dict[tuple[int, bool], list[Link]] = {}

    def ends(self, pin: Pin) -> list[Link]:
        return [end for link in pin.links for end in self._past(link, pin.is_output)]

    def _past(self, link: Link, forwards: bool) -> list[Link]:
        passed, links = [], [link]
        while len(links) == 1 and (at := links[0].node) in self.reroutes:
            if (at, forwards) in self._ends:
                links = self._ends[at, forwards]
                break
            self._ends[at, forwards] = []  # which ends a circle of reroutes
            passed.append(at)
            pins = self._nodes[at].pins
            links = [each for pin in pins if pin.is_output == forwards for each in pin.links]
            if len(links) > 1:
                links = [end for each in links for end in self._past(each, forwards)]
        self._ends.update(dict.fromkeys(((at, forwards) for at in passed), links))
        return links


def _is_reroute(node: Node) -> bool:
    return kind_of(node) is Kind.REROUTE or node.class_name == "NiagaraNodeReroute"
