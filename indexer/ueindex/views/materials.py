"""`material_parameters`, `material_switch_sets`, and the keys such as `Parameter.Roughness`."""

from collections.abc import Mapping
from typing import Final

from ueindex.query.session import Session
from ueindex.sql.quoting import identifier, literal
from ueindex.values.archetypes import UNREAD
from ueindex.values.subjects import Subjects
from ueindex.values.unknown import Unknown, number_of, numbered
from ueindex.views.answers import answer, as_found, no_answer
from ueindex.views.material_graph import MaterialGraph
from ueindex.views.material_layers import layers
from ueindex.views.stored_parameters import (
    declared_parameters,
    parameter_values,
    stored_overrides,
    unread_overrides,
)

_ADDED_BY_EDITOR: Final = "RefractionDepthBias"
_IN_LAYER: Final = 1 << 30
"""A layer's function is further away than any parent."""


class _Parameters:
    """Get it with `session.cached`. Its attributes are SQL for tables."""

    def __init__(self, session: Session) -> None:
        self._session, self._graph = session, (graph := session.cached(MaterialGraph))
        stored = parameter_values(session, f"FROM {graph.holders}")
        calls = f"FROM {stored} WHERE path = 'MaterialFunction' AND value <> 'None'"
        self._reached = graph.called(graph.links(calls))
        stacks = layers(session, stored)
        functions = graph.targets(f"SELECT reference FROM {stacks}")
        self._layers = session.temporary(f"FROM {stacks} LEFT JOIN {functions} USING (reference)")
        self.doubts = self._doubts(stored)
        """Each `package_id` that builds on what we cannot see, and so may declare anything."""
        self.rows = self._in_effect(stored)
        """Each holder's parameters, from the nearest package that gives them a value."""

    def _handed_down(self, rows: str, *keys: str, order: str = "distance") -> str:
        """Hand the rows of a `package_id` down to its instances, and to its users by layer."""
        rows = f"FROM {self._session.temporary(rows)}"
        return f"""({self._graph.inherited(rows, *keys, order=order)}) UNION ALL
            SELECT r.* REPLACE (l.package_id AS package_id, l.layer_id AS layer_id,
                                distance + {_IN_LAYER} AS distance)
            FROM {self._layers} l JOIN ({rows}) r ON r.package_id = l.used WHERE layer NOTNULL"""

    def _of_used(self, own: str) -> str:
        return f"""SELECT r.package_id, used, distance, o.* EXCLUDE (package_id)
                   FROM {self._reached} r JOIN ({own}) o ON o.package_id = used"""

    def _doubts(self, stored: str) -> str:
        """Return a table of what each package has `lost`, or of its `problem`."""
        unread = f"""SELECT package_id AS used, min(problem) AS problem FROM {stored}
                     WHERE problem NOTNULL
                       AND regexp_matches(path, '^$|Param|MaterialFunction|DefaultLayers')
                     GROUP BY 1"""
        known = enumerate(numbered(self._session))
        is_in_project = (
            f"(lost IN {[n for n, why in known if why.owner.startswith('/Engine/')]}) IS NOT true"
        )
        own = f"""SELECT package_id, distance, lost, problem, NULL::VARCHAR AS layer_id
                  FROM {self._reached} LEFT JOIN ({unread}) USING (used)
                  WHERE used ISNULL OR problem NOTNULL"""
        return self._session.temporary(
            f"""SELECT DISTINCT ON (package_id) package_id, lost, problem,
                       {is_in_project} AS is_in_project
                FROM ({self._handed_down(own, "lost")} UNION ALL BY NAME
                      SELECT package_id, lost FROM {self._layers}
                      WHERE lost NOTNULL AND layer NOTNULL)
                ORDER BY NOT is_in_project, problem, distance, lost"""
        )

    def _renamed(self, overrides: str, declared: str) -> str:
        """An override takes the name of the node with its GUID, in the master or what it uses."""
        nodes = self._of_used(f"FROM {declared} WHERE guid NOTNULL")
        names = f"""SELECT root, kind, guid, list(lower(name)) AS names,
                           arg_min(name, (distance, position, name)) AS first
                    FROM (SELECT package_id AS root, package_id FROM {self._graph.holders} UNION
                          SELECT package_id, used FROM {self._layers}
                          WHERE package_id IN ({self._graph.materials}))
                    JOIN ({nodes}) USING (package_id) GROUP BY ALL"""
        return f"""SELECT o.* EXCLUDE (root)
                              REPLACE (if(lower(name) NOT IN names, first, name) AS name)
                   FROM (SELECT o.*, coalesce(master_id, package_id) AS root FROM ({overrides}) o
                         LEFT JOIN {self._graph.masters} USING (package_id)) o
                   LEFT JOIN ({names}) USING (root, kind, guid)"""

    def _in_effect(self, stored: str) -> str:
        session = self._session
        declared = session.temporary(declared_parameters(session, stored))
        overrides = self._renamed(stored_overrides(session, stored, self._layers), declared)
        own = f"""SELECT * EXCLUDE (guid), lower(name) AS folded
                  FROM (FROM {declared} UNION ALL BY NAME {overrides})"""
        # Where nodes of one name disagree, the engine takes whichever it meets first.
        agreed = f"""SELECT * REPLACE (if(is_override OR min(value) OVER w = max(value) OVER w,
                                          value, NULL) AS value)
                     FROM ({self._of_used(own)})
                     WINDOW w AS (PARTITION BY package_id, kind, folded, is_override)"""
        keys = ("kind", "folded", "layer_id", "is_override")
        candidates = self._handed_down(agreed, *keys, order="distance, position, value")
        nearest = f"""SELECT package_id, kind, layer_id,
                             bool_or(NOT is_override OR name = '{_ADDED_BY_EDITOR}') AS is_found,
                             unnest(arg_min(
                                 struct_pack(name, value, problem, used, is_override, distance),
                                 (NOT is_override, distance, position, value)))
                      FROM ({candidates}) GROUP BY package_id, kind, folded, layer_id"""
        unread = self._handed_down(self._of_used(unread_overrides(session, stored)), "kind")
        hidden = f"""SELECT package_id, kind, min(distance) AS hidden_from,
                            min(problem) AS hidden_by FROM ({unread}) GROUP BY ALL"""
        hider = """coalesce(if(NOT is_override OR h.hidden_from < distance, h.hidden_by, NULL),
                            if(layer_id NOTNULL, s.hidden_by, NULL))"""
        return session.temporary(
            f"""WITH hidden AS ({hidden})
                SELECT package_id, n.kind, name, if(l.package_id ISNULL, layer_id, layer) AS layer,
                       if({hider} ISNULL, value, NULL) AS value,
                       coalesce({hider}, n.problem) AS problem, package AS source,
                       is_override AND distance = 0 AS overridden,
                       is_found OR if(d.package_id ISNULL, false, NULL) AS is_declared
                FROM ({nearest}) n LEFT JOIN hidden h USING (package_id, kind)
                LEFT JOIN (FROM hidden WHERE kind = 'layers') s USING (package_id)
                LEFT JOIN {self.doubts} d USING (package_id)
                LEFT JOIN {self._layers} l USING (package_id, layer_id)
                JOIN (SELECT package_id AS giver, package FROM package_rows) ON giver = n.used
                WHERE layer_id ISNULL OR l.layer NOTNULL OR layer_id LIKE '%Parameter %'"""
        )


def _with_masters(session: Session) -> str:
    return f"""{session.cached(_Parameters).rows}
               JOIN (SELECT package_id, package FROM package_rows) USING (package_id)
               LEFT JOIN {session.cached(MaterialGraph).masters} USING (package_id)"""


def make_material_parameters(session: Session) -> None:
    session.publish(
        "material_parameters",
        f"""SELECT package, kind, name, value, overridden, source, is_declared, master, layer,
                   if(kind = 'scalar', TRY_CAST(value AS DOUBLE), NULL) AS number
            FROM {_with_masters(session)} ORDER BY package, kind, name, layer""",
    )


def make_material_switch_sets(session: Session) -> None:
    setting = "concat_ws(' ', layer, name) || '=' || coalesce(value, 'unknown')"
    session.publish(
        "material_switch_sets",
        f"""SELECT master, switches, count(*) AS materials, min(package) AS example
            FROM (SELECT master, package,
                         string_agg({setting}, ', ' ORDER BY lower(name), layer) AS switches
                  FROM {_with_masters(session)}
                  WHERE starts_with(kind, 'static') AND is_declared IS NOT false AND master NOTNULL
                  GROUP BY master, package)
            GROUP BY master, switches ORDER BY master, switches""",
    )


def compute(session: Session, subjects: Subjects, keys: Mapping[int, str]) -> str:
    """`Parameter.GridSize` finds `Grid Size` too, and `Parameter.Tint.R` is a part of a vector."""
    parameters = session.cached(_Parameters)
    assets = session.temporary(
        f"SELECT subject, package_id, package {subjects.where('is_asset').select()}"
    )
    parts = []
    for slot, key in keys.items():
        name, value, kinds = key.partition(".")[2].lower(), "value", "true"
        if name[-2:] in (".r", ".g", ".b", ".a"):
            value = f"nullif(regexp_extract(value, '(?i){name[-1]}=([^,)]+)', 1), '')"
            name, kinds = name[:-2], "kind IN ('vector', 'static_mask')"
        # A global parameter comes first. Without one, all that have the name must agree.
        named = f"""SELECT *, {value} AS part FROM {parameters.rows}
                    WHERE replace(lower(name), ' ', '') = {literal(name.replace(" ", ""))}
                      AND is_declared IS NOT false AND {kinds}
                    QUALIFY rank() OVER (PARTITION BY package_id ORDER BY
                        (layer ISNULL AND is_declared) IS NOT true,
                        lower(name) <> {literal(name)}) = 1"""
        agreed = f"""SELECT package_id, min(part) AS value, min(problem) AS own_problem,
                            count(part) = count(*) AND min(part) = max(part) AS agree,
                            bool_and(layer ISNULL) AS is_global,
                            arg_min(source, (NOT overridden, source)) AS giver
                     FROM ({named}) GROUP BY package_id"""
        source = "if(giver = package, 'property', 'inherited from ' || giver)"
        unread = str(number_of(session, Unknown("unread", key)))
        lacks = f"It has no such parameter. Write coalesce({identifier(key)}, ...) in the rule."
        several = "Its layers or nodes give it several values, or none. Ask material_parameters."
        found = f"""CASE WHEN agree AND (is_global OR is_in_project IS NOT true)
                THEN {answer("value", source)}
            WHEN own_problem NOTNULL THEN {answer("NULL", f"'{UNREAD}' || own_problem", unread)}
            WHEN NOT agree THEN {no_answer(session, key, several)}
            WHEN problem NOTNULL THEN {answer("NULL", f"'{UNREAD}' || problem", unread)}
            WHEN is_in_project AND lost NOTNULL THEN {answer("NULL", "NULL", "lost")}
            ELSE {no_answer(session, key, lacks)} END"""
        rows = f"""FROM {assets} LEFT JOIN ({agreed}) USING (package_id)
                   LEFT JOIN {parameters.doubts} USING (package_id)"""
        parts.append(as_found(session, rows, found, {slot: key}))
    return " UNION ALL ".join(parts)
