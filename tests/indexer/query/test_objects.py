"""Objects inside packages: their tables, their class views, and what they inherit."""

import pytest

import ueindex
from corpus import CORPUS, needs_corpus
from projects import rows
from ueindex.scan.details import objects as details
from ueparse.builder import Enum, Ref, Struct

LAMP = "/Game/BP_Lamp.BP_Lamp_C"
BULB = "/Script/Engine.PointLightComponent"


def made_by(method, **more):
    return BULB, {"CreationMethod": Enum(f"EComponentCreationMethod::{method}"), **more}


def write_level(project, own=7.0):
    with project.package("/Game/Town", suffix=".umap") as builder:
        level = builder.add_map()
        tree = made_by("SimpleConstructionScript")
        level.add_actor(LAMP, "L_1", label="Plain", components={"Bulb": tree})
        level.add_actor("/Game/BP_Dim.BP_Dim_C", "L_2", label="Dim", components={"Bulb": tree})
        changed = made_by("SimpleConstructionScript", Intensity=own)
        level.add_actor(LAMP, "L_3", label="Own", components={"Bulb": changed})
        scripted = made_by("UserConstructionScript")
        level.add_actor(LAMP, "L_4", label="Scripted", components={"Bulb": scripted})
        level.add_actor(LAMP, "L_5", label="Stale", components={"Bulb": tree}, is_live=False)
        level.add_actor(
            "PointLight", "P_1", label="Native", components={"LightComponent0": (BULB, {})}
        )


@pytest.fixture
def town(project):
    with project.package("/Game/BP_Lamp") as builder:
        builder.add_blueprint("Actor", components={"Bulb": (BULB, {"Intensity": 5.0})})
    with project.package("/Game/BP_Dim") as builder:
        builder.add_blueprint(LAMP)
    write_level(project)
    with project.package("/Game/__ExternalActors__/Open/0/AB/HASH") as builder:
        parts = {"Bulb": made_by("SimpleConstructionScript")}
        builder.add_external_actor("/Game/Open", LAMP, "L_UAID_1", label="Far", components=parts)
    return project


@pytest.mark.slow
def test_a_component_has_its_templates_values_wherever_it_lives(town):
    query = "SELECT map, label, Intensity, Intensity_source FROM LightComponent ORDER BY label"
    inherited = 5.0, "inherited from /Game/BP_Lamp"
    found = [row for row in town.rows(query) if not row[1].startswith("Native")]
    assert found == [
        (None, "Bulb", 5.0, "property"),
        ("/Game/Town", "Dim.Bulb", *inherited),
        ("/Game/Open", "Far.Bulb", *inherited),
        ("/Game/Town", "Own.Bulb", 7.0, "property"),
        ("/Game/Town", "Plain.Bulb", *inherited),
        ("/Game/Town", "Scripted.Bulb", None, None),
    ]


@pytest.mark.slow
def test_a_components_default_depends_on_who_made_it(town):
    found = dict(town.rows("SELECT label, Mobility FROM LightComponent"))
    assert (found["Plain.Bulb"], found["Native.LightComponent0"]) == ("Movable", "Stationary")
    assert found["Scripted.Bulb"] is None
    assert town.rows('SELECT DISTINCT "Bulb.Mobility" FROM Blueprint') == [("Movable",)]


def test_a_missing_blueprint_leaves_its_components_unknown(town):
    (town.root / "Content/BP_Lamp.uasset").unlink()
    assert town.rows("SELECT label FROM LightComponent WHERE Mobility NOTNULL") == [
        ("Native.LightComponent0",)
    ]


@pytest.mark.slow
def test_a_search_covers_objects_only_if_it_names_their_class(town):
    def labels(query):
        return sorted(town.open().find(query, columns=["label"])["label"].to_pylist(), key=str)

    assert labels("IsA=Actor") == ["Dim", "Far", "Native", "Own", "Plain", "Scripted"]
    assert labels("IsA=BP_Lamp map=Town Bulb.Intensity>6") == ["Own"]
    assert labels("IsA=Light OR Type=World") == ["Native", None]
    assert labels("Plain") == []


def test_an_asset_type_brings_no_placed_actors(project):
    project.asset("/Game/Rock", "StaticMesh")
    with project.package("/Game/__ExternalActors__/Open/0/AB/HASH") as builder:
        builder.add_external_actor("/Game/Open", "StaticMeshActor", "A_1")
    assert project.open().find("Type=StaticMesh")["name"].to_pylist() == ["Rock"]
    assert project.open().find("Type=StaticMeshActor")["map"].to_pylist() == ["/Game/Open"]


def test_a_finding_names_the_map_and_the_label(town):
    town.configure('[[rule]]\nid = "dim"\nclass = "LightComponent"\nrequire = "Intensity < 6"')
    found = rows(town.open().check(select=["dim"]).findings.select(["key", "message"]))
    assert ("Own.Bulb", "Own.Bulb in /Game/Town fails Intensity < 6 (Intensity = 7.0)") in found


def test_a_baseline_names_map_and_label_and_still_accepts_a_hash(town):
    town.configure('[[rule]]\nid = "x"\nclass = "BP_Lamp"\nrequire = "label <> \'Far\'"')
    town.open().check(select=["x"], rewrite_baseline="update")
    baseline = town.root / "ueindex-baseline.txt"
    assert baseline.read_text().splitlines()[1].startswith("x\t/Game/Open:Far\t")
    assert not len(town.open().check(select=["x"]).findings)

    baseline.write_text("x\t/Game/__ExternalActors__/Open/0/AB/HASH\tL_UAID_1\n")
    assert not len(town.open().check(select=["x"]).findings)


@pytest.mark.slow
def test_a_question_reads_only_its_class_and_no_object_twice(town):
    index = town.open()
    index.sql("FROM LightComponent")
    assert not len(index.sql("FROM object_rows WHERE class = 'World'"))
    index.sql("FROM Actor")
    counts = "SELECT count(*) = count(DISTINCT (package, object, path)) FROM properties"
    assert rows(index.sql(counts)) == [(True,)]


@pytest.mark.slow
def test_any_element_of_an_array(project):
    slots = [{"Name": "Head", "Size": 1}, {"Name": "Hand", "Size": 30}]
    project.asset("/Game/A", properties={"Slots": [Struct("Slot", each) for each in slots]})
    project.asset("/Game/B", properties={"Slots": [Struct("Slot", slots[0])]})
    project.asset("/Game/C", properties={"Slots": []})

    def names(query):
        return project.open().find(query)["name"].to_pylist()

    assert names("Slots[*].Name=hand") == names("Slots[*].Size>20") == ["A"]
    assert names("Slots[*].Name!=Hand") == ["B", "C"]
    assert project.rows('SELECT "Slots[*].Size" FROM Texture2D') == [([1, 30],), ([1],), ([],)]
    assert project.rows("""SELECT name FROM Texture2D WHERE 'hand' IN "Slots[*].Name" """) == [
        ("A",)
    ]
    for require in ("Slots[*].Name = 'hand'", '"Slots[*].Size" > 20', "Slots[*].Name LIKE 'Ha%'"):
        project.configure(f"[[rule]]\nid = 'x'\nclass = 'Texture2D'\nrequire = '''{require} '''")
        found = project.open().check(select=["x"]).findings
        assert found["package"].to_pylist() == ["/Game/B", "/Game/C"]
    for differs in ("<>", "IS DISTINCT FROM"):
        project.configure(f"[[rule]]\nid = 'x'\nrequire = \"Slots[*].Name {differs} 'Hand'\"")
        assert project.open().check(select=["x"]).findings["package"].to_pylist() == ["/Game/A"]


@pytest.mark.slow
def test_what_was_read_bit_by_bit_equals_a_fresh_index_despite_loops(town, tmp_path):
    def write_loops(weight):
        with town.package("/Game/BP_A") as builder:
            builder.add_blueprint("/Game/BP_B.BP_B_C", components={"Bulb": (BULB, {"W": weight})})
        with town.package("/Game/BP_B") as builder:
            builder.add_blueprint("/Game/BP_A.BP_A_C")
        with town.package("/Game/Loops", suffix=".umap") as builder:
            parts = {"Bulb": made_by("SimpleConstructionScript")}
            actor = builder.add_map().add_actor("/Game/BP_B.BP_B_C", "B_1", components=parts)
            builder.properties(actor + 1)["AttachParent"] = Ref(actor + 1)
            builder.add_object("Egg", BULB, {}, outer=actor + 3)
            builder.add_object("Hen", BULB, {}, outer=actor + 2)

    queries = ("SELECT label, Intensity, W FROM LightComponent", "FROM objects", "FROM properties")
    write_loops(1)
    for query in queries[:2]:
        town.rows(query)
    write_loops(2)
    write_level(town, own=8.0)
    fresh = town.open(index=tmp_path / "fresh.duckdb")
    expected = {query: sorted(rows(fresh.sql(query)), key=str) for query in reversed(queries)}
    assert {query: sorted(town.rows(query), key=str) for query in queries} == expected
    assert ("B_1.Bulb", None, 2) in expected[queries[0]]


@needs_corpus
def test_one_short_query_finds_the_animations_that_fire_a_notify(corpus):
    found = corpus("als-refactored").find("IsA=AlsAnimNotify_FootstepEffects", count_by=["package"])
    assert len(found) == 65


def test_a_reference_joins_to_its_object(town):
    assert town.rows(
        """SELECT DISTINCT o.class FROM properties p JOIN objects o ON p.value = o.object_path
           WHERE path = 'RootComponent'"""
    ) == [("PointLightComponent",)]


def test_a_size_compared_with_a_number_gets_a_hint(project):
    project.asset("/Game/A", tags={"Dimensions": "4x4"})
    with pytest.raises(ueindex.QueryError, match=r"greatest\(Dimensions\.x"):
        project.rows("FROM Texture2D WHERE Dimensions > 2048")


def test_a_class_of_unknown_ancestry_is_pointed_out_only_if_it_could_belong(project):
    project.asset("/Game/A", "/Script/Game.Quest", {"Giver": "Ann"})
    project.rows("SELECT name FROM Texture2D")
    assert not any("Quest" in notice for notice in project.notices.messages)
    project.asset("/Game/B", "/Script/Game.Decal2", {"Dimensions": "4x4"})
    project.rows("SELECT name FROM Texture2D")
    assert any("(Decal2)" in notice for notice in project.notices.messages)


@pytest.mark.parametrize(
    "query",
    ["SELECT package, value FROM properties", "SELECT package, Intensity FROM PointLightComponent"],
)
@pytest.mark.slow
def test_heavy_packages_are_read_a_few_at_a_time(project, monkeypatch, query):
    for n in range(7):
        lamp = {"Lamp": ("PointLightComponent", {"Intensity": n + 0.5})}
        with project.package(f"/Game/L{n}", suffix=".umap") as builder:
            builder.add_map().add_actor("PointLight", "Light", components=lamp)
    project.file("/Game/L3", ".umap").write_bytes(b"damaged")
    at_once = sorted(project.rows(query))
    project.open().scan(full=True)
    sizes, read_objects = [], details.read_objects

    def noting(*arguments, **options):
        contents = read_objects(*arguments, **options)
        sizes.append(len(set(contents.keys >> 32)))
        return contents

    monkeypatch.setattr(details, "read_objects", noting)
    monkeypatch.setattr(details, "_VALUES_AT_ONCE", 1)

    assert sorted(project.rows(query)) == at_once
    assert (len({package for package, _ in at_once}), sizes) == (6, [1] * 6)


@needs_corpus
def test_a_graph_nodes_settings_are_asked_like_any_property():
    query = """SELECT CrossfadeDuration_source, count(CrossfadeDuration), mode(CrossfadeDuration)
               FROM AnimStateTransitionNode GROUP BY 1 ORDER BY 1"""

    unstored, stored = rows(ueindex.open(CORPUS / "als-refactored").sql(query))

    assert unstored == ("engine default", 41, pytest.approx(0.2))
    assert stored[:2] == ("property", 104)


@pytest.mark.parametrize(("most", "said"), [(2, "1 is"), (1, "2 objects as unknown,")])
def test_a_search_judges_only_so_many_doubtful_objects(town, monkeypatch, most, said):
    monkeypatch.setattr("ueindex.search.finding._DOUBTFUL_JUDGED_AT_MOST", most)
    odd = "/Script/Absent.OddComponent"
    with town.package("/Game/Odd", suffix=".umap") as builder:
        parts = {"Dim": (odd, {"Intensity": 1.0}), "Bright": (odd, {"Intensity": 9.0})}
        builder.add_map().add_actor("Actor", "A", components=parts)

    found = town.open().find("IsA=LightComponent Intensity>6 Path=/Game/Odd OR Intensity=7")

    assert found["label"].to_pylist() == ["Own.Bulb"]
    assert f"{said} of 1 class of unknown ancestry (OddComponent)" in town.notices


def test_reading_in_parts_gives_the_same_rows(town, tmp_path, monkeypatch):
    query = "FROM properties ORDER BY ALL"
    whole = town.open(index=tmp_path / "whole.duckdb").sql(query)
    monkeypatch.setattr("ueindex.session.sources.index._READ_AT_ONCE", 3)

    assert len(set(whole["package"].to_pylist())) > 3
    assert town.open().sql(query) == whole


def test_a_query_that_cannot_spill_may_pass_the_limit_on_memory(town, monkeypatch):
    monkeypatch.setattr("ueindex.session.base._MEMORY", "30MB")
    query = "SELECT len(list(n)) FROM range(9000000) r(n) WHERE EXISTS (FROM properties)"

    assert town.rows(query) == [(9_000_000,)]


def test_rows_that_are_loaded_in_parts_keep_their_order(town):
    given = [(n, str(n)) for n in range(10_000)]

    def stored(session):
        return session.rows(f"FROM {session.load({'n': 'INTEGER', 'text': 'VARCHAR'}, given)}")

    assert town.open()._workspace.ask(stored) == given


def test_a_class_without_objects_still_has_its_variables(project):
    with project.package("/Game/BP_A") as builder:
        builder.add_blueprint("Actor").variable("Bonus")

    assert project.rows("SELECT Bonus FROM BP_A_C") == []
    with pytest.raises(ueindex.QueryError, match="named Bonuz"):
        project.rows("SELECT Bonuz FROM BP_A_C")
