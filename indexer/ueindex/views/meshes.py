"""What a component takes from its static mesh, which may be one of the engine's."""

from collections.abc import Callable
from typing import Final

from ueindex.query.session import Session
from ueindex.values.keys import Key
from ueindex.views.answers import answer, answers, inherited, main_assets, targets

_DEFAULT: Final = "/Engine/EngineMaterials/DefaultMaterial.DefaultMaterial"
_GRID: Final = "/Engine/EngineMaterials/WorldGridMaterial.WorldGridMaterial"
_SKY: Final = "/Engine/EngineSky/M_Sky_Panning_Clouds2.M_Sky_Panning_Clouds2"
_ENGINE_MESHES: Final = {
    "/engine/basicshapes/cone": _DEFAULT,
    "/engine/basicshapes/cube": _GRID,
    "/engine/basicshapes/cylinder": _DEFAULT,
    "/engine/basicshapes/plane": _GRID,
    "/engine/basicshapes/sphere": _DEFAULT,
    "/engine/enginemeshes/cube": _DEFAULT,
    "/engine/enginemeshes/sphere": "None",
    "/engine/enginesky/sm_skysphere": _SKY,
    "/engine/maptemplates/sm_template_map_floor": _DEFAULT,
}
"""The material in the one slot of each. All use BlockAll. So say public dumps of cooked games."""


def with_mesh(session: Session, rows: str, key: str | Key, of_engine: Callable[[str], str]) -> str:
    """Adds the answer `of_mesh` to a table with the answer `mesh`. It is unknown without a mesh.

    For one of the engine's meshes, `of_engine` gives the value from its material.
    """
    meshes = main_assets(session, "StaticMesh")
    found = targets(session, f"SELECT mesh.value FROM {rows}", meshes.condition)
    own = answers(session, meshes.within(f"SELECT used FROM {found}"), held=key)
    facts = ((name, of_engine(material)) for name, material in _ENGINE_MESHES.items())
    shipped = session.load({"path": "VARCHAR", "fact": "VARCHAR"}, facts)
    return f"""
        SELECT r.*, CASE WHEN used NOTNULL THEN {inherited("held", "target")}
                         WHEN fact NOTNULL THEN {answer("fact")}
                         ELSE {answer("NULL", "NULL", "coalesce(lost, mesh.unknown)")}
                    END AS of_mesh
        FROM {rows} r LEFT JOIN {found} ON reference = mesh.value
        LEFT JOIN (SELECT package_id AS used, held FROM ({own})) USING (used)
        LEFT JOIN {shipped} ON path = lower(target)"""
