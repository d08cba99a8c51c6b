"""The events of one package that are RPCs. This runs in the workers."""

from collections.abc import Mapping, Sequence
from typing import Final

from ueparse import Batch
from ueparse.batch.kernel import Mask
from ueparse.graphs.chosen import Nodes
from ueparse.properties.byte_search import exports_holding, name_bytes
from ueparse.properties.reader import Reader
from ueparse.properties.selection import select

COLUMNS: Final = {"rpc_rows": ("graph", "node_id", "event", "runs_on", "reliable", "problem")}
_FLAGS: Final = "functionflags"


def choose(batch: Batch, names: Sequence[str]) -> Mask:
    return select(batch.tables, None, [_FLAGS])


def read_open(reader: Reader) -> Mapping[str, Sequence[Sequence[object]]]:
    nodes, rows = Nodes(reader), list[Sequence[object]]()
    holders = exports_holding(reader, name_bytes(reader.package, _FLAGS))
    events = (index for index in holders if nodes.classes[index].endswith("customevent"))
    for _, graph, node, _, problem in nodes.read(events):
        if node is None:
            rows.append((graph.unique_name, None, None, None, None, problem))
        elif node.runs_on:
            facts = node.guid, node.member, node.runs_on, node.is_reliable_rpc
            rows.append((graph.unique_name, *facts, None))
    return {"rpc_rows": rows}


def unread(problem: str) -> Mapping[str, Sequence[Sequence[object]]]:
    return {"rpc_rows": [(None, None, None, None, None, problem)]}
