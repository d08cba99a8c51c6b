"""What tells a node from the others, from one save to the next."""

from collections import Counter

from ueindex.blueprints.flow import Flow


def node_ids(flow: Flow) -> list[str]:
    """A node's id is its GUID, which outlasts a re-save. Copies also have their names."""
    uses = Counter(zip(flow.first, (node.guid for node in flow.nodes), strict=True))
    return [
        node.guid if node.guid and uses[first, node.guid] == 1 else f"{node.guid}{node.name}"
        for first, node in zip(flow.first, flow.nodes, strict=True)
    ]
