"""The engine's classes and defaults in queries, and the steps by which a value is found."""

import pytest

import ueindex
from projects import LFS_POINTER, rows


def test_a_default_passes_only_through_what_we_can_see(project):
    project.blueprint("BP_Actor", "Actor")
    project.blueprint("BP_Pawn", "Pawn")
    project.blueprint("BP_PawnChild", "/Game/BP_Pawn.BP_Pawn_C")
    project.blueprint("BP_OwnCode", "/Script/Game.Hero")
    project.blueprint("BP_SameName", "/Script/Game.PointLight")
    project.blueprint("BP_Unseen", "/Script/PCG.PCGWorldActor")
    project.blueprint("BP_Orphan", "/Game/BP_Lost.BP_Lost_C")
    project.write("Content/BP_Lost.uasset", LFS_POINTER)
    project.configure('[classes]\nHero = "Pawn"')

    query = "SELECT name, bReplicates, bReplicates_source FROM Blueprint WHERE bReplicates NOTNULL"
    assert project.rows(query) == [
        ("BP_Actor", False, "engine default"),
        ("BP_Pawn", True, "engine default"),
        ("BP_PawnChild", True, "engine default"),
    ]
    assert project.rows("SELECT is_child_of('/Game/BP_SameName', 'Light')") == [(None,)]


@pytest.mark.slow
def test_each_source_of_a_value_gives_way_to_the_one_before(project):
    def priority():
        return project.rows(
            "SELECT NetPriority, NetPriority_source FROM Blueprint WHERE name = 'B'"
        )

    project.blueprint("A", "Pawn")
    project.blueprint("B", "/Game/A.A_C")
    assert priority() == [(3.0, "engine default")]
    project.configure("[defaults.Actor]\nNetPriority = 9.0")  # Pawn's constructor sets its own
    assert priority() == [(3.0, "engine default")]
    project.configure("[defaults.Pawn]\nNetPriority = 4.0")
    assert priority() == [(4.0, "default")]
    project.blueprint("A", "Pawn", defaults={"NetPriority": 5.0})
    assert priority() == [(5.0, "inherited from /Game/A")]
    project.blueprint("B", "/Game/A.A_C", defaults={"NetPriority": 6.0})
    assert priority() == [(6.0, "property")]


def test_a_known_property_has_its_type_though_no_asset_stores_it(project):
    with project.package("/Game/__ExternalActors__/L/1/AB/C") as builder:
        builder.add_external_actor("/Game/L", "PointLight", "Lamp")

    assert project.rows("SELECT name FROM NiagaraSystem WHERE bFixedBounds") == []
    assert project.rows("SELECT LightComponent0.Mobility FROM Actor") == [("Stationary",)]
    assert len(project.open().find("bFixedBounds=true")) == 0
    with pytest.raises(ueindex.QueryError, match="Did you mean bFixedBounds"):
        project.rows("SELECT bFixedBound FROM NiagaraSystem")


def test_a_known_property_takes_no_column_of_another_table(project):
    with project.package("/Game/__ExternalActors__/L/1/AB/C") as builder:
        builder.add_external_actor("/Game/L", "Actor", "Thing")

    query = "SELECT DISTINCT role FROM properties JOIN Actor USING (package)"
    assert project.rows(query) == [("asset",)]


def test_tags_lists_known_properties_with_their_defaults(project):
    project.asset("/Game/T")
    listed = {row[0]: (*row[1:3], row[-1]) for row in rows(project.open().tags("Texture2D"))}

    assert listed["MaxTextureSize"] == ("engine default", "integer", "0")
    assert listed["NeverStream"] == ("engine", "boolean", None)


def test_a_class_is_no_blueprint_for_its_name_alone(project):
    project.asset("/Game/Recipe", "/Script/Game.WeaponBlueprint")
    project.configure('[classes]\nWeaponBlueprint = "DataAsset"')
    with project.package("/Game/Quest") as builder:
        builder.add_blueprint("Actor", class_path="/Script/Game.QuestGraph")

    assert project.open()._workspace.ask(lambda session: list(session.ancestry.blueprints)) == [
        "/game/quest"
    ]
