"""`blueprint_rpcs` and `blueprint_references`, for which a few nodes are read, and no graph."""

from typing import Final

from ueindex.blueprints.filling import blueprint_packages
from ueindex.classes.redirectors import REDIRECTORS
from ueindex.query.session import Session
from ueindex.references.graph import Graph
from ueindex.references.sizes import closure_sizes
from ueindex.scan.details import Detail

RPCS: Final = Detail("RPCs", "rpc_rows", "ueindex.blueprints.rpc_rows")
CLASS_USES: Final = Detail("casts", "class_use_rows", "ueindex.blueprints.class_use_rows")
_PACKAGES: Final = "(SELECT package_id, package FROM package_rows)"


def make_blueprint_rpcs(session: Session) -> None:
    session.fill(RPCS, blueprint_packages(session))
    session.publish(
        "blueprint_rpcs",
        f"""SELECT package, graph, event, node_id, runs_on, reliable, problem
            FROM rpc_rows JOIN {_PACKAGES} USING (package_id)
            {_in_order(session, "package, event")}""",
    )


def make_blueprint_references(session: Session) -> None:
    session.fill(CLASS_USES, _may_use_a_blueprint(session))
    stated = session.rows("SELECT DISTINCT target FROM class_use_rows WHERE target IS NOT NULL")
    targets = session.load(
        {"stated": "VARCHAR", "target": "VARCHAR"},
        ((target, session.redirects.package(target)) for (target,) in stated),
    )
    graph = Graph(session, only="hard")
    nodes = session.temporary(
        f"""SELECT stated, coalesce(min(package), min(target)) AS target, min(node) AS node
            FROM {targets} LEFT JOIN {graph.names} ON lower(target) = lower(package) GROUP BY 1"""
    )
    sizes = closure_sizes(graph, graph.select(f"SELECT DISTINCT node FROM {nodes} WHERE node >= 0"))
    session.publish(
        "blueprint_references",
        f"""SELECT package, kind, name, graph, node_id, n.target,
                   if(packages > 0, bytes, NULL) AS bytes,
                   if(packages > 0, packages, NULL) AS packages, unknown, problem
            FROM class_use_rows r JOIN {_PACKAGES} USING (package_id)
            LEFT JOIN {nodes} n ON stated = r.target LEFT JOIN {sizes} USING (node)
            {_in_order(session, "package, kind, graph, name, node_id")}""",
    )


def _in_order(session: Session, columns: str) -> str:
    return f"ORDER BY {columns}" if session.options.keeps_order else ""


def _may_use_a_blueprint(session: Session) -> str:
    """Any hard reference may lead to one, unless the index has its target as something else."""
    blueprints = blueprint_packages(session)
    return f"""
        SELECT package_id FROM dependency_rows
        WHERE hard AND NOT starts_with(target, '/Script/') AND package_id IN ({blueprints})
          AND lower(target) NOT IN (
              SELECT lower(package) FROM package_rows
              WHERE package_id NOT IN ({blueprints} UNION ALL {REDIRECTORS}))"""
