"""The `blueprint_*` tables that users query."""

from typing import TYPE_CHECKING, Final

from ueindex.blueprints.editor_tools import editor_tools
from ueindex.blueprints.filling import PINS, blueprint_packages, fill
from ueindex.query.session import Session

if TYPE_CHECKING:
    from ueindex.blueprints.results import Results

_NAMES: Final = frozenset(
    (
        *("package", "graph", "node", "node_id", "kind", "class", "member", "owner", "state"),
        *("name", "type", "parent", "pin", "category", "container", "variable", "function"),
        *("target", "effect", "context", "cause", "origin", "output", "input"),
        *("from_node", "to_node", "from_id", "to_id"),
    )
)
"""These columns compare without regard to case."""

_NODES: Final = """blueprint_node_rows
    JOIN (SELECT package_id, package FROM package_rows) USING (package_id)"""
_CONTEXTS: Final = """tick_chain IS NOT NULL AS from_tick,
    loop_chain IS NOT NULL OR in_dead_loop AS in_loop"""
_REPEATS: Final = "consumers, coalesce(repeats_by_macro, repeats) AS repeats"
_PLACE: Final = "package, graph, node, node_id"


def _define(session: Session, name: str, query: str) -> None:
    session.cached(fill)
    session.publish(name, query, _NAMES)


def _analysed(session: Session) -> "Results":
    from ueindex.blueprints.results import Results

    session.cached(fill)
    return session.cached(Results)


def _nodes_in_context(session: Session) -> str:
    results = _analysed(session)
    return f"""{_NODES} LEFT JOIN {results.contexts} USING (package_id, block)
               LEFT JOIN {results.repeated} USING (package_id, number)"""


def make_blueprints(session: Session) -> None:
    tools = session.load({"path": "VARCHAR"}, ([name] for name in editor_tools(session)))
    _define(
        session,
        "blueprints",
        f"""SELECT package, name, class, type, parent, interfaces,
                  if(b.problem IS NULL, coalesce(graphs, 0), NULL) AS graphs,
                  if(b.problem IS NULL AND is_whole IS NOT false, coalesce(nodes, 0), NULL)
                      AS nodes,
                  if(b.problem IS NULL, coalesce(variables, 0), NULL) AS variables, b.problem,
                  class LIKE 'EditorUtility%' OR lower(package) IN (FROM {tools}) AS is_editor_tool
           FROM blueprint_rows b JOIN package_rows USING (package_id)
           LEFT JOIN (SELECT package_id, count(*) AS graphs, sum(nodes)::BIGINT AS nodes,
                             bool_and(problem IS NULL) AS is_whole
                      FROM blueprint_graph_rows GROUP BY 1) USING (package_id)
           LEFT JOIN (SELECT package_id, count(*) AS variables
                      FROM blueprint_variable_rows GROUP BY 1) USING (package_id)""",
    )


def make_blueprint_graphs(session: Session) -> None:
    _define(
        session,
        "blueprint_graphs",
        """SELECT package, graph, kind, nodes, pins, links, size, problem
           FROM (SELECT package_id, graph, kind, nodes, pins, links, size, problem
                 FROM blueprint_graph_rows
                 UNION ALL BY NAME
                 SELECT package_id, problem FROM blueprint_rows WHERE problem IS NOT NULL)
           JOIN (SELECT package_id, package FROM package_rows) USING (package_id)""",
    )


def make_blueprint_problems(session: Session) -> None:
    session.require("blueprint_graphs")
    _define(
        session,
        "blueprint_problems",
        """SELECT package, graph, 'unknown' AS outcome, concat('unreadable ', graph) AS key,
                  concat(coalesce('The graph ' || graph, 'The Blueprint'), ' cannot be read: ',
                         problem) AS message
           FROM blueprint_graphs WHERE problem IS NOT NULL""",
    )


def make_blueprint_nodes(session: Session) -> None:
    _define(
        session,
        "blueprint_nodes",
        f"""SELECT {_PLACE}, graph || ' ' || node_id AS key, kind, class,
                   nullif(member, '') AS member, nullif(owner, '') AS owner, state, x, y,
                   nullif(comment, '') AS comment, is_pure, reachable,
                   {_CONTEXTS},
                   island, {_REPEATS}, is_empty_tick, ignores_failure
            FROM {_nodes_in_context(session)}""",
    )


def make_blueprint_calls(session: Session) -> None:
    _define(
        session,
        "blueprint_calls",
        f"""SELECT {_PLACE}, graph || ' ' || node_id AS key, kind, member AS function,
                   nullif(owner, '') AS owner, target, state, is_pure, reachable,
                   {_CONTEXTS},
                   tick_chain, loop_chain, coalesce(effects, []) AS effects,
                   coalesce(own_effects, []) AS own_effects,
                   coalesce(related, []) AS related, {_REPEATS}, problem
            FROM {_nodes_in_context(session)}
                 LEFT JOIN {_analysed(session).callees} USING (package_id, number)
            WHERE kind IN ('call', 'async', 'macro') OR (kind = 'loop' AND member <> '')""",
    )


def make_blueprint_pins(session: Session) -> None:
    session.fill(PINS, blueprint_packages(session))
    _define(
        session,
        "blueprint_pins",
        f"""SELECT {_PLACE}, pin, is_output, category, nullif(type, '') AS type,
                   nullif(container, '') AS container, nullif(value, '') AS value, hidden, links
            FROM {_NODES} JOIN blueprint_pin_rows USING (package_id, number)""",
    )


def make_blueprint_links(session: Session) -> None:
    session.fill(PINS, blueprint_packages(session))
    _define(
        session,
        "blueprint_links",
        """SELECT package, a.graph, a.node AS from_node, a.node_id AS from_id, output,
                  b.node AS to_node, b.node_id AS to_id, input, is_exec
           FROM blueprint_link_rows l JOIN package_rows USING (package_id)
           JOIN blueprint_node_rows a ON a.package_id = l.package_id AND a.number = source
           JOIN blueprint_node_rows b ON b.package_id = l.package_id AND b.number = target""",
    )


def make_blueprint_variables(session: Session) -> None:
    _define(
        session,
        "blueprint_variables",
        """SELECT package, variable, category, nullif(type, '') AS type,
                  nullif(container, '') AS container, heading,
                  flags & 65537 = 1 AS instance_editable, flags & 16 <> 0 AS read_only,
                  flags & 32 <> 0 AS replicated, nullif(rep_notify, '') AS rep_notify, flags
           FROM blueprint_variable_rows JOIN package_rows USING (package_id)""",
    )


def make_blueprint_effects(session: Session) -> None:
    table = _analysed(session).effects
    _define(
        session,
        "blueprint_effects",
        f"""SELECT package, graph, if(kind = 'tunnel', graph, node) AS function, node_id, effect,
                   cause, chain, why AS problem
            FROM {_NODES} JOIN {table} USING (package_id, number)""",
    )


def make_blueprint_chains(session: Session) -> None:
    table = _analysed(session).chains
    _define(
        session,
        "blueprint_chains",
        f"""SELECT {_PLACE}, concat_ws(' ', graph, node_id, effect) AS key, context,
                   chain[1] AS origin, effect, cause, chain, related,
                   if(effect = 'unknown', 'unknown', 'failed') AS outcome, why AS problem
            FROM {_NODES} JOIN {table} USING (package_id, number)""",
    )


def _interrupting_macros(callees: str) -> str:
    """Select the macros that may branch or wait, or that use such a macro or an unreadable one."""
    return f"""
        WITH RECURSIVE uses AS (
            SELECT package_id, lower(split_part(graph, '/', 1)) AS macro,
                   target_id, lower(member) AS used, problem
            FROM blueprint_node_rows JOIN {callees} USING (package_id, number)
            WHERE kind = 'macro' AND reachable),
        interrupting AS (
            (SELECT package_id, lower(graph) AS macro FROM blueprint_graph_rows
             WHERE NOT is_straight
             UNION ALL SELECT package_id, macro FROM uses WHERE problem IS NOT NULL)
            UNION SELECT u.package_id, u.macro
                  FROM uses u JOIN interrupting h ON h.package_id = target_id AND h.macro = used)
        FROM interrupting"""


def make_blueprint_cycles(session: Session) -> None:
    """A cycle through a macro is endless only if that macro neither branches nor waits."""
    callees = _analysed(session).callees
    _define(
        session,
        "blueprint_cycles",
        f"""SELECT {_PLACE}, graph || ' ' || node_id AS key, nodes, related, why AS problem
            FROM {_NODES} JOIN (
                SELECT n.package_id, cycle AS number,
                       list(node ORDER BY number) FILTER (n.kind <> 'reroute') AS nodes,
                       list_sort(list(DISTINCT target) FILTER (n.kind = 'macro')) AS related,
                       min(c.problem) FILTER (n.kind IN ('macro', 'collapsed')) AS why
                FROM blueprint_node_rows n LEFT JOIN {callees} c USING (package_id, number)
                LEFT JOIN ({_interrupting_macros(callees)}) h
                     ON h.package_id = target_id AND h.macro = lower(member)
                WHERE cycle IS NOT NULL GROUP BY n.package_id, cycle
                HAVING NOT bool_or(n.kind = 'macro' AND h.macro IS NOT NULL)
            ) USING (package_id, number)""",
    )
