"""Tag, then stored property, then inherited value, then default, then unknown."""

import itertools

import pytest

import ueindex
from corpus import expected, needs_corpus
from projects import LFS_POINTER, rows
from ueindex import workspace
from ueparse.builder import Enum, Map, Name, Raw, Ref, Set

BASE = "/Game/BP_Base.BP_Base_C"
REDIRECTED = {  # by DefaultALS.ini
    "EAlsInAirRotationMode::KeepRelativeRotation": "EAlsInAirRotationMode::KeepViewSpaceRotation"
}


def values(project, key, view="Blueprint"):
    found = project.rows(f'SELECT name, "{key}", "{key}_source" FROM {view}')
    return {name: (value, source) for name, value, source in found}


def filled(index):
    query = "SELECT package FROM filled_rows JOIN package_rows USING (package_id)"
    return {package for (package,) in rows(index.sql(query))}


def test_a_tag_wins_then_the_property_then_a_declared_default(project):
    project.asset("/Game/A", tags={"MaxTextureSize": 1}, properties={"MaxTextureSize": 9})
    project.asset("/Game/B", properties={"MaxTextureSize": 2})
    project.asset("/Game/C")
    known = {"A": (1, "tag"), "B": (2, "property")}
    assert values(project, "MaxTextureSize", "Texture2D") == {**known, "C": (0, "engine default")}
    assert filled(project.open()) == {"/Game/B", "/Game/C"}

    project.configure(
        "[defaults.Texture]\nMaxTextureSize = 4\n[defaults.Texture2D]\nmaxtexturesize = 3"
    )

    assert values(project, "MaxTextureSize", "Texture2D") == {**known, "C": (3, "default")}


@pytest.mark.slow
def test_a_child_inherits_overrides_and_follows_an_edit_to_its_parent(project):
    project.blueprint("BP_Base", defaults={"Damage": 10.0})
    project.blueprint("BP_Heir", BASE)
    project.blueprint("BP_Rebel", BASE, defaults={"Damage": 99.0})
    project.blueprint("BP_Young", "/Game/BP_Heir.BP_Heir_C")
    inherited = "inherited from /Game/BP_Base"
    assert values(project, "Damage") == {
        "BP_Base": (10, "property"),
        "BP_Heir": (10, inherited),
        "BP_Rebel": (99, "property"),
        "BP_Young": (10, inherited),
    }

    project.blueprint("BP_Base", defaults={"Damage": 20.0})

    assert rows(project.open().find("Young Damage=20").select(["name"])) == [("BP_Young",)]


@pytest.mark.slow
def test_a_placed_actor_inherits_from_its_blueprint_and_so_do_components(project):
    light = {
        "Lamp": ("PointLightComponent", {"Intensity": 5.0, "Mobility": Enum("EMobility::Static")})
    }
    project.blueprint("BP_Base", defaults={"Tick": {"bOn": True}}, components=light)
    with project.package("/Game/__ExternalActors__/L/1/AB/C") as builder:
        own = {"Lamp": ("PointLightComponent", {"Intensity": 8.0})}
        builder.add_external_actor("/Game/L", BASE, "Lamp_1", components=own)

    query = "SELECT Tick.bOn, Lamp.Intensity, a.Lamp.Mobility FROM Actor a"
    assert project.rows(query) == [(True, 8.0, "Static")]
    assert project.rows("SELECT Lamp FROM BP_Base") == [({"Intensity": 8.0, "Mobility": "Static"},)]


def test_an_array_replaces_its_parents_whole(project):
    project.blueprint("BP_Base", defaults={"Slots": [1, 2, 3]})
    project.blueprint("BP_Child", BASE, defaults={"Slots": [7]})

    assert values(project, "Slots[2]") == {
        "BP_Base": (3, "property"),
        "BP_Child": (None, "unknown"),
    }


def test_no_default_stands_in_for_what_could_not_be_read(project):
    project.write("Content/BP_Base.uasset", LFS_POINTER)
    project.blueprint("BP_Orphan", BASE)
    project.blueprint("BP_Opaque", defaults={"Stats": Raw("StudioStruct", b"\xff" * 5)})
    project.blueprint("BP_Plain")
    project.configure("[defaults.Actor]\nStats.Health = 100")

    found = values(project, "Stats.Health")
    assert found.pop("BP_Opaque") == (None, "unread: The layout of StudioStruct is not known")
    assert found == {
        "BP_Orphan": (None, None),
        "BP_Plain": (100, "default"),
    }


@pytest.mark.parametrize(
    ("query", "needed"),
    [
        ("SELECT Weight FROM StaticMesh", {"/Game/Mesh"}),
        ("SELECT count(*) FROM StaticMesh WHERE Triangles > 1", set()),
        ("FROM properties WHERE class = 'staticmesh' AND path <> ''", {"/Game/Mesh"}),
        ("FROM properties p WHERE p.package LIKE '%/Tex'", {"/Game/Tex"}),
        ("SELECT path FROM properties JOIN Texture USING (package)", {"/Game/Tex"}),
        ("FROM properties WHERE class = 'StaticMesh' OR value = '2'", {"/Game/Mesh", "/Game/Tex"}),
        (
            "SELECT path FROM properties LEFT JOIN Texture USING (package)",
            {"/Game/Mesh", "/Game/Tex"},
        ),
        ("PIVOT properties ON class USING count(*) GROUP BY path", {"/Game/Mesh", "/Game/Tex"}),
    ],
)
def test_a_query_fills_what_it_needs_and_does_not_depend_on_earlier_ones(project, query, needed):
    project.asset("/Game/Mesh", "StaticMesh", properties={"Weight": 1})
    project.asset("/Game/Tex", properties={"Weight": 2})
    index = project.open()

    first = rows(index.sql(query))
    assert filled(index) == needed

    assert len(index.sql("FROM properties")) == 2
    assert sorted(rows(index.sql(query))) == sorted(first)


def test_properties_are_never_read_from_a_file_that_is_not_the_one_indexed(project):
    project.asset("/Game/A", properties={"Weight": 1})
    project.open().scan()
    project.asset("/Game/A", properties={"Weight": 2})

    with pytest.raises(ueindex.StoreError, match=r"Content/A\.uasset: The file has changed"):
        project.open(refresh=False).sql("FROM properties")
    assert project.rows("SELECT value FROM properties") == [("2",)]


def test_data_table_rows_are_properties(sample):
    query = "SELECT object, value FROM properties WHERE role = 'row' AND path = 'rounds' ORDER BY 1"

    assert rows(ueindex.open(sample).sql(query)) == [("Pistol", "12"), ("Rifle", "30")]


@needs_corpus
def test_stored_properties_answer_searches_of_real_projects(corpus):
    found = corpus("gas-documentation").find("Damage=25", sources=True)
    assert rows(found.select(["name", "Damage", "Damage_source"])) == [
        ("BP_DamageVolume", 25, "property")
    ]
    found = corpus("elementus").find("Type=Material bUsedWithNanite=true")
    assert found["name"].to_pylist() == ["M_Weapon"]


@needs_corpus
@pytest.mark.slow
def test_the_properties_table_holds_every_expected_value(corpus):
    stored = {}
    for project in {line["project"] for line in expected("properties")}:
        query = "SELECT package, object, path, value FROM properties"
        stored |= {(project, *row[:3]): row[3] for row in rows(corpus(project).sql(query))}

    for line in expected("properties"):
        for path, value in line["values"].items():
            text = stored[line["project"], line["package"], line["object"], path]
            if isinstance(value, float):
                assert float(text) == pytest.approx(value, rel=1e-5, abs=1e-6)
            else:
                assert text == REDIRECTED.get(value, str(value))


@needs_corpus
def test_real_placed_actors_inherit_their_blueprints_components(corpus):
    found = corpus("als-refactored").find(
        "Type=B_Als_StaticObject", count_by=["StaticMesh.Mobility"]
    )

    assert rows(found) == [("Static", 147)]


def test_a_stored_property_is_not_mistaken_for_an_outer_column_or_its_own_alias(project):
    project.blueprint("BP_Small", defaults={"Size": 5})
    project.blueprint("BP_Large", defaults={"Size": 500})
    inner = "SELECT package FROM Blueprint WHERE Size > 100"

    assert project.rows(f"SELECT package FROM packages WHERE package IN ({inner})") == [
        ("/Game/BP_Large",)
    ]
    assert project.rows("SELECT Size * 2 AS Size FROM Blueprint ORDER BY 1") == [(10,), (1000,)]


def test_a_class_named_like_our_table_does_not_narrow_the_fill(project):
    project.asset("/Game/A", "/Script/Game.Tags", {"K": 1}, properties={"Q": 1})
    project.asset("/Game/B", tags={"K": 1}, properties={"Q": 1})

    assert project.rows("SELECT count(*) FROM properties JOIN tags USING (package)") == [(2,)]


def test_a_default_gives_its_type_to_an_empty_class_and_a_typo_is_pointed_out(project):
    project.asset("/Game/A")
    project.configure("[defaults.Weapon]\nDamage = 10\n[defaults.Textur2D]\nLODBias = 0")

    assert project.rows("SELECT name FROM Weapon WHERE Damage > 5") == []
    assert "Only the config knows a class named Textur2D. Did you mean Texture2D" in project.notices
    assert "named Weapon" not in project.notices


def test_a_file_that_is_saved_after_every_scan_is_still_answered_for(project, monkeypatch):
    real, saves = workspace.refresh, itertools.count(1)

    def refresh_then_save(*arguments, **options):
        result, number = real(*arguments, **options), next(saves)
        project.asset("/Game/A", tags={"Tagged": number}, properties={"Stored": number})
        return result

    project.asset("/Game/A", tags={"Tagged": 0}, properties={"Stored": 0})
    monkeypatch.setattr(workspace, "refresh", refresh_then_save)

    assert project.rows("SELECT Tagged, Stored FROM Texture2D") == [(1, 1)]


@pytest.mark.parametrize("stored", [("1.10", "1.1"), ("Fire::Big", "Ice"), ("true", "false")])
def test_a_stored_string_is_never_taken_for_something_else(project, stored):
    for name, text in zip("AB", stored, strict=True):
        project.asset(f"/Game/{name}", properties={"Note": text})

    assert project.rows("SELECT Note FROM Texture2D") == [(text,) for text in stored]
    assert ("Note", "property", "name") in [
        row[:3] for row in rows(project.open().tags("Texture2D", properties=True))
    ]


def test_a_set_or_map_that_builds_on_another_has_no_known_length(project):
    own = {"Costs": Map({Name("a"): 1, Name("b"): 2}), "Ids": Set([1, 2]), "Slots": [1, 2]}
    project.blueprint("BP_Base", defaults=own)
    project.blueprint("BP_Adds", BASE, defaults={"Costs": Map({Name("c"): 3}), "Slots": [5]})
    project.blueprint("BP_Drops", defaults={"Ids": Set([3], removed=[1])})

    assert project.rows("SELECT name, Costs, Ids, Slots FROM Blueprint") == [
        ("BP_Adds", None, 2, 1),
        ("BP_Base", 2, 2, 2),
        ("BP_Drops", None, None, None),
    ]


@pytest.mark.slow
def test_a_component_may_have_the_name_of_its_property(project):
    mesh = "StaticMeshComponent", {"StaticMesh": Ref("/Game/SM_A.SM_A")}
    project.blueprint("BP_A", components={"StaticMesh": mesh})

    assert project.rows("SELECT StaticMesh.StaticMesh FROM Blueprint") == [("/Game/SM_A",)]
    assert project.rows("SELECT b.StaticMesh.StaticMesh FROM Blueprint b") == [("/Game/SM_A",)]
