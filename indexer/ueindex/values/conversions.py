"""What the engine makes of the properties that it has renamed or replaced, as it loads old files.

The old name keeps its value too, since a project on an older engine still shows that.
"""

from collections.abc import Collection
from typing import Final, NamedTuple

from ueindex.classes.engine import old_names
from ueindex.classes.names import short_name
from ueindex.session.base import BaseSession
from ueindex.session.renamed_values import StoredValue, changes_in, matches, steps_of
from ueindex.sql.quoting import is_one_of, replaced_by

_SAME: Final = {
    *("animblueprintgeneratedclass", "animationblueprint", "skeletalmesh", "parametername"),
    *("busedasatmospheresunlight", "foginscatteringcolor", "directionalinscatteringcolor"),
    "mappings",
}
"""These converted properties keep their value. A few others are worked out below."""
_ELEMENTS: Final = {"StaticMaterials": ".MaterialInterface", "SourceModels": None}
"""These arrays get an element for each of the old one's, which may be this member of it."""
_BY_VALUE: Final = {
    "TranslucencyPass": {"False": "MTP_BeforeDOF"},
    "CastRaytracedShadow": {"False": "Disabled", "True": "UseProjectSetting"},
    "MaterialDomain": {"True": "MD_UI"},
    "VirtualizationMode": {"True": "PlayWhenSilent"},
    "LightmapType": {"True": "ForceSurface"},
    "TransformPolicy": {"True": "ToUpper"},
    "bIsSpatiallyLoaded": {"AlwaysLoaded": "False", "Bounds": "True", "Location": "True"},
}
"""Each old value maps to its new one. One that is not listed changes nothing."""


class _Gives(NamedTuple):
    new_path: str
    new_type: str | None
    new_value: str | None
    """This and `new_type` are None where they stay as stored."""


def _converted(stored: StoredValue, session: BaseSession) -> list[_Gives]:
    steps, found = list(steps_of(stored, session)), list[_Gives]()
    for at, (name, indexes, owners, _) in enumerate(steps):
        before, after = (
            "".join(f"{s.name}{s.indexes}." for s in part) for part in (steps[:at], steps[at + 1 :])
        )
        rest = indexes + f".{after}".rstrip(".")
        owners = [old_names.current("struct", short_name(owner)) for owner in owners]
        for new, is_converted in old_names.of_property(owners, name):
            path = before + new
            if not is_converted or name.lower() in _SAME:
                found.append(_Gives(path + rest, None, None))
            elif new in _ELEMENTS and name.lower() in ("materials", "lodinfo"):
                member = _ELEMENTS[new] if rest else ""
                found += [] if member is None else [_Gives(path + rest + member, None, None)]
            elif new in _BY_VALUE and stored.type != "unread":
                value = _BY_VALUE[new].get(stored.value.rpartition("::")[2])
                if value == "UseProjectSetting" and "SkyLightComponent" in owners:
                    value = "Enabled"
                kind = "boolean" if value in ("True", "False") else "enum"
                found += [_Gives(path, kind, value)] if value else []
            else:
                found.append(
                    _Gives(path, "unread", f"The engine works it out of {name} as it loads")
                )
    return found


def with_conversions(session: BaseSession, rows: str, names: Collection[str]) -> str:
    """Add to a table of stored values those that the engine makes of them.

    Only what gives one of these lower-case names is sure to be there. What is stored outranks it.
    """
    former = "|".join(sorted(old_names.former_properties(names)))
    is_old = matches("path", former and rf"(^|\.)({former})($|[.\[])")
    bare = "lower(split_part(value, '::', -1))"
    query = f"""SELECT bool_or({is_old}), list(DISTINCT value)
                    FILTER (type = 'enum' AND {is_one_of(bare, old_names.enums_by_old_value())})
                FROM {rows}"""
    ((has_old, values),), every = session.rows(query), f"FROM {rows}"
    if changes := has_old and changes_in(
        session,
        session.temporary(f"{every} WHERE {is_old}"),
        matches("path", rf"\.({former})($|[.\[])"),
        _converted,
        _Gives._fields,
    ):
        every += f""" UNION ALL BY NAME
            SELECT * EXCLUDE (stored, variant, new_path, new_type, new_value) REPLACE (
                new_path AS path, coalesce(new_type, type) AS type,
                coalesce(new_value, value) AS value, rank + 0.5 AS rank) FROM {changes}"""
    new = {value: session.redirects.engine_value(value) for value in values or ()}
    current = f"if(type = 'enum', {replaced_by(new, 'value')}, value)"
    return f"SELECT * REPLACE ({current} AS value) FROM ({every})" if new else every
