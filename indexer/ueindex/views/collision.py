"""`GameCollisionProfile`: the profile that a primitive component has once it is loaded."""

from collections.abc import Mapping
from typing import Final

from ueindex.classes.defaults import ENGINE_DEFAULT
from ueindex.project.game_settings import CUSTOM
from ueindex.query.columns import Columns
from ueindex.query.session import Session
from ueindex.scan.details import CUSTOM_VERSIONS
from ueindex.values.subjects import Subjects
from ueindex.values.unknown import numbered
from ueindex.views.answers import (
    EXPORT_AGAIN,
    answer,
    answers,
    as_found,
    game_settings,
    is_a,
    no_answer,
)
from ueindex.views.meshes import with_mesh

_KEY: Final = "GameCollisionProfile"
_SKY: Final = "/engine/enginesky/bp_sky_sphere"
"""The engine's Blueprint, which most maps of UE4 have. Its mesh has no collision."""
_MAY_HAVE_FLAG: Final = "ue4_version BETWEEN 483 AND 503"
"""`bUseDefaultCollision` came with Framework 1, after 4.10 and by 4.12."""


def _ages(session: Session) -> str:
    """Return a table of the packages that are or may be older than the flag, with `is_old`."""
    is_between = "NULL"
    if session.has(CUSTOM_VERSIONS.table):
        session.fill(CUSTOM_VERSIONS, f"SELECT package_id FROM package_rows WHERE {_MAY_HAVE_FLAG}")
        is_between = """package_id NOT IN (SELECT package_id FROM custom_version_rows
                                           WHERE module = 'Framework' AND version > 0)"""
    return session.temporary(
        f"""SELECT package, if({_MAY_HAVE_FLAG}, {is_between}, true) AS is_old FROM package_rows
            WHERE ue4_version < 504"""
    )


def compute(session: Session, subjects: Subjects, keys: Mapping[int, str]) -> str:
    components = session.temporary(
        answers(
            session,
            subjects,
            own="BodyInstance.CollisionProfileName",
            enabled="BodyInstance.CollisionEnabled",
            flag="bUseDefaultCollision",
            mesh="StaticMesh",
        )
    )
    default = Columns.of(session, "StaticMesh").key("DefaultCollision")
    rows = with_mesh(session, components, default, lambda _: "BlockAll")
    # An old actor keeps its own profile, and so do the instances of an old Blueprint.
    ages = _ages(session)
    is_old, may_be_old = (
        " OR ".join(
            f"{holder} IN (SELECT package FROM {ages} WHERE is_old {test})"
            for holder in ("package", "coalesce(replace(own.source, 'inherited from ', ''), '')")
        )
        for test in ("", "ISNULL")
    )
    of_sky = [n for n, why in enumerate(numbered(session)) if why.owner.lower() == _SKY]
    is_by_default = f"flag.source = '{ENGINE_DEFAULT}'"
    # With the flag on, the engine would have saved the mesh's CollisionEnabled over this one.
    is_shown_off = """flag.value ISNULL AND ends_with(enabled.value, 'NoCollision')
        AND (own.value = 'NoCollision' OR of_mesh.value = 'BlockAll')"""
    chosen = f"""CASE
        WHEN lower(replace(name, ' ', '')) = 'skyspheremesh' AND flag.unknown IN {of_sky}
            THEN if(own.unknown IN {of_sky}, {answer("'NoCollision'")}, own)
        WHEN NOT ({is_a(session, components, "StaticMeshComponent")}) OR flag.value = 'False'
          OR mesh.value = 'None' OR {is_by_default} AND ({is_old}) OR {is_shown_off}
            THEN own
        WHEN flag.value = 'True' AND ({is_by_default} AND ({may_be_old})) IS NOT true
            THEN of_mesh
        WHEN own.value ISNULL OR lower(own.value) = lower(of_mesh.value) THEN own
        WHEN flag.value ISNULL THEN flag
        ELSE {no_answer(session, _KEY, "Ask the project, not an export.")} END"""
    settings = session.cached(game_settings)
    profiles = settings.profiles if settings else {CUSTOM.lower(): CUSTOM}
    table = session.load({"stated": "VARCHAR", "profile": "VARCHAR"}, profiles.items())
    remedy = "Define the profile in the project's DefaultEngine.ini." if settings else EXPORT_AGAIN
    found = f"""CASE WHEN chosen.value ISNULL THEN chosen
        WHEN profile NOTNULL THEN {answer("profile", "chosen.source")}
        WHEN stated ISNULL AND {bool(settings and settings.has_all_profiles)}
            THEN {answer(f"'{CUSTOM}'", "'no profile is named ' || chosen.value")}
        ELSE {no_answer(session, _KEY, remedy)} END"""
    rows = f"""FROM (SELECT subject, {chosen} AS chosen FROM ({rows}))
               LEFT JOIN {table} ON stated = lower(chosen.value)"""
    return as_found(session, rows, found, keys)
