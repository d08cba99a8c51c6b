"""What `diff` compares: a fingerprint of each graph and node."""

from collections.abc import Collection
from typing import Final

from ueindex.blueprints.filling import GRAPHS, fill, ids_of
from ueindex.query.session import Session

UNREADABLE: Final = "Unreadable: "


def graph_facts(
    session: Session, packages: Collection[str]
) -> list[tuple[str, str, str, str, str]]:
    """Package, graph, node id, title and fingerprint. A graph's own row has the node id "".

    Moving a node changes nothing. A graph's fingerprint covers all its nodes. What cannot be read
    has one row that says so in its title, with the graph "" if that is the whole Blueprint.
    """
    if not packages or not session.has(GRAPHS.table):
        return []
    fill(session, packages)
    return session.rows(
        f"""SELECT package, graph, node_id, title, fingerprint
            FROM (SELECT package_id, graph, node_id, node AS title, fingerprint
                  FROM blueprint_node_rows
                  UNION ALL
                  SELECT package_id, graph, '', coalesce('{UNREADABLE}' || problem, graph),
                         fingerprint
                  FROM blueprint_graph_rows
                  UNION ALL
                  SELECT package_id, '', '', '{UNREADABLE}' || problem, md5(problem)
                  FROM blueprint_rows WHERE problem IS NOT NULL)
            JOIN package_rows USING (package_id)
            WHERE package_id IN ({ids_of(packages)}) ORDER BY ALL"""
    )
