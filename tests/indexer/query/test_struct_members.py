"""A member of an editor's struct that was renamed after an asset was saved."""

import pytest

import ueindex
from corpus import CORPUS, needs_corpus
from projects import rows
from ueparse.builder import Name, Struct

FIRST, SECOND = "AB" * 16, "CD" * 16
DAMAGE, RANGE = f"Damage_2_{FIRST}", f"Range_4_{SECOND}"
HARM = f"Harm_5_{FIRST}"


def define(project, name, *members):
    with project.package(f"/Game/{name}") as builder:
        described = [Struct("StructVariableDescription", {"VarName": Name(m)}) for m in members]
        builder.add_object(
            "Data",
            "/Script/UnrealEd.UserDefinedStructEditorData",
            {"VariablesDescriptions": described},
            outer=builder.add_asset("UserDefinedStruct"),
        )


def item(project, name, engine="5.4", **properties):
    project.asset(
        f"/Game/{name}", "DataAsset", properties=properties, hard=["/Game/S_Hit"], engine=engine
    )


def numbers(project):
    return project.rows("SELECT path, value FROM properties WHERE type = 'integer' ORDER BY ALL")


@pytest.mark.slow
def test_old_and_new_assets_answer_under_the_current_name(project, tmp_path):
    define(project, "S_Hit", DAMAGE)
    item(project, "Old", Hit=Struct("S_Hit", {DAMAGE: 90}))
    assert project.rows("SELECT Hit.Damage FROM DataAsset") == [(90,)]

    define(project, "S_Hit", HARM)
    item(project, "New", Hit=Struct("S_Hit", {HARM: 5}))
    rule = '[[rule]]\nid = "r"\nclass = "DataAsset"\nrequire = "Hit.Harm < 50"'
    project.configure(f"[defaults.DataAsset]\nHit.Harm = 0\n{rule}")

    index = project.open()
    assert [each.package for each in index.check(select=["r"]).each()] == ["/Game/Old"]
    for each in (index, ueindex.open(index.export(tmp_path / "out", properties=True))):
        assert rows(each.sql("SELECT Hit FROM DataAsset")) == [({"Harm": 5},), ({"Harm": 90},)]
        assert each.find("Hit.Harm>50")["name"].to_pylist() == ["Old"]


def test_rows_may_swap_the_names_of_their_members(project):
    define(project, "S_Hit", f"Range_6_{FIRST}", f"Damage_7_{SECOND}")
    with project.package("/Game/DT") as builder:
        builder.add_data_table("/Game/S_Hit.S_Hit", {"Row": {DAMAGE: 1, RANGE: 2}})

    assert numbers(project) == [("Damage", "2"), ("Range", "1")]


def test_a_member_may_take_the_name_of_a_deleted_one(project):
    define(project, "S_Hit", f"Range_6_{FIRST}")
    item(project, "A", Hit=Struct("S_Hit", {DAMAGE: 1, RANGE: 2}))

    assert numbers(project) == [("Hit.Range", "1")]


@pytest.mark.parametrize("engine", ["4.27", "5.4"])
def test_only_its_own_struct_is_renamed(project, engine):
    define(project, "S_Hit", HARM)
    define(project, "S_Copy", DAMAGE)
    hits, copy = [Struct("S_Hit", {DAMAGE: 1})], Struct("S_Copy", {DAMAGE: 2})
    item(project, "A", engine, Hits=hits, Copy=copy, Own=Struct("Own", {"Damage": 3}), Damage=4)

    assert numbers(project) == [
        ("Copy.Damage", "2"),
        ("Damage", "4"),
        ("Hits[0].Harm", "1"),
        ("Own.Damage", "3"),
    ]


@pytest.mark.parametrize("more", [{}, {"Damage": 1}])
def test_a_placed_actor_never_gets_its_blueprints_value_for_its_own(project, more):
    define(project, "S_Hit", HARM)
    with project.package("/Game/BP") as builder:
        builder.add_blueprint(defaults={"Hit": Struct("S_Hit", {HARM: 5})})
    with project.package("/Game/L", suffix=".umap") as builder:
        stored = {"Hit": Struct("S_Hit", {DAMAGE: 90}), **more}
        builder.add_map().add_actor("/Game/BP.BP_C", "A", properties=stored)

    assert project.rows("SELECT Hit.Harm FROM Actor") == [(90,)]


@needs_corpus
def test_duplicated_structs_that_reuse_each_others_names_keep_their_own():
    query = """SELECT path FROM properties WHERE package LIKE '%B_Als_SkeletonAssetActions'
               AND path LIKE 'BoneRetargetingEntries[0]%' AND value = 'root'"""

    assert rows(ueindex.open(CORPUS / "als-refactored").sql(query)) == [
        ("BoneRetargetingEntries[0].BoneName",)
    ]
