"""Defaults that the engine has changed. It still gives the old one to what was saved before."""

from collections.abc import Mapping, Sequence
from typing import Final, NamedTuple

from ueindex.classes.defaults import ENGINE_DEFAULT, UNKNOWN_DEFAULT
from ueindex.scan.details import CUSTOM_VERSIONS
from ueindex.session.base import BaseSession
from ueindex.sql.quoting import literal
from ueindex.values.keys import Key
from ueindex.values.stored_values import SourceObjects
from ueindex.values.unknown import Unknown, number_of

_PLACE: Final = "it depends on the version that saved the package"
UNKNOWN: Final = UNKNOWN_DEFAULT + _PLACE


class _Gate(NamedTuple):
    module: str
    """This names the custom version. It is empty for the file's own UE4 version."""
    version: int
    released_in: int = 0
    """The UE5 file version of the first release that is past it."""


class OldDefault(NamedTuple):
    owner: str
    value: str | None
    """It is None where the engine works the value out."""
    below: _Gate


_SUN_SHADOWS: Final = _Gate("UE5Release", 30, 1004)
_SUN: Final = "DirectionalLightComponent"
OLD_DEFAULTS: Final = {
    name.lower(): OldDefault(*old)
    for name, *old in (
        ("bAtmosphereSunLight", _SUN, "False", _Gate("UE5Main", 38, 1004)),
        ("bUseRayTracedDistanceFieldShadows", _SUN, "False", _SUN_SHADOWS),
        ("DynamicShadowCascades", _SUN, "3", _SUN_SHADOWS),
        ("DynamicShadowDistanceMovableLight", _SUN, "20000.0", _SUN_SHADOWS),
        ("bUseSystemDefaultObstacleAreaClass", "ShapeComponent", "False", _Gate("Shape", 1, 1008)),
        ("AreaClassOverride", "ShapeComponent", None, _Gate("Shape", 1, 1008)),
        ("PixelDepthOffsetMode", "Material", "PDOM_Legacy", _Gate("Fortnite", 153, 1013)),
        ("RefractionMethod", "Material", None, _Gate("UE5Main", 100, 1009)),
        ("bUseLegacyGamma", "Texture", "True", _Gate("", 465)),
        ("bAutoCalculateOrthoPlanes", "CameraComponent", "False", _Gate("UE5Release", 51, 1012)),
        ("bOverrideConcurrency", "SoundBase", "True", _Gate("", 489)),
        ("bDeterminism", "NiagaraSystem", "True", _Gate("Niagara", 69, 1004)),
        ("bIsInheritable", "NiagaraEmitter", None, _Gate("Niagara", 85, 1012)),
        ("HLODMeshSourceLODPolicy", "LandscapeProxy", "AutomaticLOD", _Gate("Fortnite", 132, 1012)),
        ("bInterpolateUsingGrid", "BlendSpace", "True", _Gate("UE5Main", 30, 1004)),
    )
}
"""The keys are the properties' names in lower case."""


def of_key(key: Key) -> OldDefault | None:
    return OLD_DEFAULTS.get(key.name.rpartition(".")[2].lower())


def held(
    session: BaseSession, keys: Mapping[int, Key], holders: Sequence[SourceObjects]
) -> str | None:
    """Return a SELECT of each `holder` and `slot` whose object is too old for today's default.

    It has the `value` instead, or else its `unknown`.
    """
    olds = {slot: old for slot, key in keys.items() if (old := of_key(key))}
    if not (olds and holders):
        return None
    # An object that the file does not hold has only its template's value.
    saved = session.temporary(
        f"""FROM ({" UNION ALL ".join(f"FROM ({each.objects})" for each in holders)})
            SEMI JOIN object_rows USING (package_id, number)"""
    )
    classes = [path for (path,) in session.rows(f"SELECT DISTINCT class_path FROM {saved}") if path]
    parts = []
    for slot, (owner, value, gate) in olds.items():
        prefix = keys[slot].name[: keys[slot].name.rfind(".") + 1].lower()
        own = [(path,) for path in classes if session.ancestry.is_a(path, owner) is not False]
        unknown = number_of(
            session, Unknown("engine", keys[slot].name[len(prefix) :], owner, _PLACE)
        )
        known = "NULL::VARCHAR" if value is None else f"if(is_below, {literal(value)}, NULL)"
        parts.append(
            f"""SELECT DISTINCT ON (holder) holder, {slot} AS slot, {known} AS value,
                       if({known} ISNULL, {unknown}, NULL) AS unknown
                FROM {saved} SEMI JOIN {session.load({"class_path": "VARCHAR"}, own)}
                USING (class_path) JOIN ({_below(session, gate, saved)}) USING (package_id)
                WHERE lower(prefix) = {literal(prefix)} AND is_below IS NOT false"""
        )
    return " UNION ALL ".join(f"({part})" for part in parts)


def _below(session: BaseSession, gate: _Gate, saved: str) -> str:
    """Return a SELECT of `package_id` and `is_below`, which an export cannot always tell."""
    if not gate.module:
        return f"SELECT package_id, ue4_version < {gate.version} AS is_below FROM package_rows"
    is_past = f"coalesce(ue5_version >= {gate.released_in}, false)"
    if not session.has(CUSTOM_VERSIONS.table):
        return f"""SELECT package_id, CASE WHEN {is_past} THEN false
                       WHEN starts_with(engine, '4.') THEN true END AS is_below FROM package_rows"""
    session.fill(CUSTOM_VERSIONS, f"SELECT DISTINCT package_id FROM {saved}")
    return f"""SELECT package_id, coalesce(version < {gate.version}, NOT {is_past}) AS is_below
               FROM package_rows LEFT JOIN (FROM custom_version_rows WHERE module = '{gate.module}')
               USING (package_id)"""


def applied(found: str, old: str) -> str:
    """Lay the old defaults from `held` over what `Lookup.found` gives."""
    is_old = f"o.slot NOTNULL AND source = '{ENGINE_DEFAULT}'"
    return f"""SELECT f.* REPLACE (
                   if({is_old}, o.value, f.value) AS value,
                   if({is_old}, o.unknown, f.unknown) AS unknown,
                   if({is_old} AND o.value ISNULL, '{UNKNOWN}', source) AS source)
               FROM ({found}) f LEFT JOIN ({old}) o ON holder = subject AND o.slot = f.slot"""
