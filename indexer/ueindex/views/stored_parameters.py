"""The material parameters that each package declares or overrides, without its parents."""

from typing import Final

from ueindex.query.session import Session
from ueindex.views.material_graph import INSTANCES
from ueindex.views.property_columns import values_of

_EXPRESSIONS: Final = {
    "ScalarParameter": "scalar",
    "VectorParameter": "vector",
    "DoubleVectorParameter": "double_vector",
    "TextureSampleParameter": "texture",
    "RuntimeVirtualTextureSampleParameter": "virtual_texture",
    "SparseVolumeTextureSampleParameter": "sparse_volume_texture",
    "StaticBoolParameter": "static_switch",
    "StaticComponentMaskParameter": "static_mask",
    "FontSampleParameter": "font",
}
"""The kind of parameter that each class of node declares, as do its subclasses."""
_ARRAYS: Final = {
    "ScalarParameterValues": "scalar",
    "VectorParameterValues": "vector",
    "DoubleVectorParameterValues": "double_vector",
    "TextureParameterValues": "texture",
    "RuntimeVirtualTextureParameterValues": "virtual_texture",
    "SparseVolumeTextureParameterValues": "sparse_volume_texture",
    "StaticSwitchParameters": "static_switch",
    "StaticSwitchParameterValues": "static_switch",
    "StaticComponentMaskParameters": "static_mask",
    "StaticComponentMaskParameterValues": "static_mask",
    "FontParameterValues": "font",
}
"""Each of an instance's arrays holds this kind, in whichever struct its engine kept it."""
_CALLERS: Final = ("MaterialFunctionCall", "MaterialAttributeLayers")
_EDITOR_DATA: Final = "MaterialInstanceEditorOnlyData"
_NODE: Final = "MaterialExpression"
_GUID: Final = "any_value(value) FILTER (member = 'ExpressionGUID' AND trim(value, '0-') <> '')"
_UP_TO_NAME: Final = r"(\[\d+\](\.ParameterInfo.*|\.ParameterName)?)?"


def parameter_values(session: Session, packages: str) -> str:
    """Return a table of what the instances and parameter nodes in these packages store."""
    nodes = [_NODE + name for name in (*_EXPRESSIONS, *_CALLERS)]
    return values_of(session, [*INSTANCES, _EDITOR_DATA, *nodes], packages)


def _member(*paths: str) -> str:
    return f"any_value(value) FILTER (member IN {list(paths)})"


def _value(*prefixes: str) -> str:
    """Return an aggregate over one parameter's members. What is not stored is zero or false."""

    def parts(letters: str, absent: str) -> str:
        members = (
            [letter, f"Default{letter}", *(f"{prefix}.{letter}" for prefix in prefixes)]
            for letter in letters
        )
        pairs = (f"'{each[0]}=' || coalesce({_member(*each)}, '{absent}')" for each in members)
        return f"'(' || concat_ws(',', {', '.join(pairs)}) || ')'"

    plain = _member(*prefixes, "Value", "Texture", "VirtualTexture", "Font", "FontValue")
    return f"""CASE WHEN bool_or(type = 'unread') THEN NULL
                    WHEN kind = 'scalar' THEN coalesce({plain}, '0.0')
                    WHEN kind = 'static_switch' THEN coalesce({plain}, 'False')
                    WHEN kind = 'vector' THEN {parts("RGBA", "0.0")}
                    WHEN kind = 'double_vector' THEN {parts("XYZW", "0.0")}
                    WHEN kind = 'static_mask' THEN {parts("RGBA", "False")}
                    ELSE {plain} END"""


def declared_parameters(session: Session, stored: str) -> str:
    query = f"SELECT DISTINCT class FROM {stored} WHERE class NOTNULL"
    pairs = [
        (name, kind)
        for (name,) in session.rows(query)
        for node, kind in _EXPRESSIONS.items()
        if session.ancestry.is_a(name, _NODE + node)
    ]
    kinds = session.load({"class": "VARCHAR", "kind": "VARCHAR"}, pairs)
    # A channel mask that stores nothing has a default of its own, which we do not know.
    is_known = f"class <> '{_NODE}ChannelMaskParameter' OR bool_or(path LIKE 'DefaultValue%')"
    return f"""SELECT package_id, kind, coalesce({_member("ParameterName")}, 'Param') AS name,
                      {_GUID} AS guid, NULL::VARCHAR AS layer_id,
                      if({is_known}, {_value("DefaultValue")}, NULL) AS value,
                      min(problem) AS problem, false AS is_override, number AS position
               FROM (SELECT *, path AS member FROM {stored}) JOIN {kinds} USING (class)
               GROUP BY package_id, number, kind, class
               HAVING count(problem) FILTER (path IN ('', 'ParameterName')) = 0"""


def stored_overrides(session: Session, stored: str, layers: str) -> str:
    """Select the overrides. One of an unknown layer keeps that name as its `layer_id`."""
    kinds = session.load({"list": "VARCHAR", "kind": "VARCHAR"}, _ARRAYS.items())
    element = r"regexp_extract(path, '(\w+)\[(\d+)\]\.(.+)', ['list', 'position', 'member'])"
    association = f"split_part({_member('ParameterInfo.Association')}, '::', -1)"
    layer = f"""nullif({association}, 'GlobalParameter')
                || ' ' || coalesce({_member("ParameterInfo.Index")}, '-1')"""
    rows = f"""SELECT package_id, kind, {_member("ParameterInfo.Name", "ParameterName")} AS name,
                      {_GUID} AS guid, {layer} AS stated, {_value("ParameterValue")} AS value,
                      min(problem) AS problem, position::INTEGER AS position
               FROM (SELECT *, unnest({element}) FROM {stored}) JOIN {kinds} USING (list)
               GROUP BY package_id, number, list, position, kind
               HAVING NOT starts_with(kind, 'static') OR {_member("bOverride")} = 'True'
                   OR bool_or(member = 'bOverride' AND type = 'unread')"""
    # The engine passes over a texture or a font that is empty.
    return f"""SELECT package_id, kind, name, guid, coalesce(layer_id, stated) AS layer_id, value,
                      problem, true AS is_override, position
               FROM ({rows}) LEFT JOIN {layers} USING (package_id, stated)
               WHERE name NOTNULL AND (value <> 'None' OR problem NOTNULL)"""


def unread_overrides(session: Session, stored: str) -> str:
    """Selects where an instance may override any parameter of a `kind`, or change its `layers`."""
    patterns = [
        (
            kind,
            rf"({'StaticParameters[^.]*' * kind.startswith('static')})|(.*\.)?{name}{_UP_TO_NAME}",
        )
        for name, kind in _ARRAYS.items()
    ]
    patterns.append(("layers", r"|StaticParameters[^.]*(\.\w*Layer.*)?|DefaultLayers.*"))
    table = session.load({"kind": "VARCHAR", "pattern": "VARCHAR"}, patterns)
    is_plain_node = f"starts_with(class, '{_NODE}') AND class <> '{_NODE}{_CALLERS[1]}'"
    return f"""SELECT DISTINCT package_id, kind, problem, NULL::VARCHAR AS layer_id
               FROM (FROM {stored} WHERE problem NOTNULL AND ({is_plain_node}) IS NOT true)
               JOIN {table} ON regexp_full_match(path, pattern)
                OR path = '' AND class IS DISTINCT FROM '{_NODE}{_CALLERS[1]}'"""
