"""Other kinds of asset, and what holds for all of them."""

import json

import pytest

from projects import LFS_POINTER
from ueindex import Index, QueryError, UeindexError
from ueparse.builder import Enum, Map, Name, Ref, Struct, Text


def wire(node, **more):
    return Struct("Input", {"Expression": Ref(node), "OutputIndex": 0, **more})


def material(builder, fill):
    asset = builder.add_asset("Material")

    def node(kind, **stored):
        name = f"MaterialExpression{kind}"
        return builder.add_object(f"{name}_{next(numbers)}", name, stored, outer=asset)

    numbers = iter(range(10_000))
    builder.properties(asset).update(fill(node))


def test_a_material_is_an_expression_for_each_output(show):
    def fill(node):
        tint = node("ScalarParameter", ParameterName=Name("Tint"), DefaultValue=0.25)
        sample = node("TextureSample", Texture=Ref("/Game/T_Rock.T_Rock"))
        rerouted = node("Reroute", Input=wire(sample, OutputIndex=2, Mask=1, MaskG=1))
        node("Constant", R=4.0)
        return {
            "BaseColor": wire(node("Multiply", A=wire(sample), B=wire(tint), ConstB=9.0)),
            "Roughness": wire(node("Add", A=wire(rerouted))),
        }

    assert show(lambda builder: material(builder, fill))[1:] == [
        "parameters",
        "  Tint: ScalarParameter = 0.25",
        "outputs",
        "  T_Rock = TextureSample(Texture=/Game/T_Rock)",
        "  BaseColor = T_Rock * Tint",
        "  Roughness = T_Rock.g + 1",
        "  unused:",
        "    4",
    ]


def test_a_node_that_is_reused_at_every_depth_is_written_once(show):
    def fill(node):
        last = node("Time")
        for _ in range(50):
            last = node("Multiply", A=wire(last), B=wire(last))
        return {"BaseColor": wire(last)}

    assert len("".join(show(lambda builder: material(builder, fill)))) < 50 * 60


def behaviour_tree(builder, operations):
    tree = builder.add_asset("/Script/AIModule.BehaviorTree")

    def node(kind, **stored):
        return Ref(builder.add_object(kind, f"/Script/AIModule.{kind}", stored, outer=tree))

    child = {
        "ChildTask": node("BTTask_Wait", WaitTime=2.0),
        "Decorators": [node("BTDecorator_Cooldown"), node("BTDecorator_Loop")],
        "DecoratorOps": [{"Operation": Name(kind), "Number": n} for kind, n in operations],
    }
    builder.properties(tree)["RootNode"] = node("BTComposite_Selector", Children=[child])


def test_decorators_are_joined_by_their_logic(show):
    operations = [("Or", 2), ("Test", 0), ("Not", 1), ("Test", 1)]

    assert show(lambda builder: behaviour_tree(builder, operations))[1:] == [
        "tree",
        "  Selector",
        "    Wait  WaitTime=2",
        "      if Cooldown",
        "      if Loop",
        "      passes if (#1 or not #2)",
    ]


def test_a_malformed_structure_is_listed_plainly_with_nothing_lost(show):
    text = "\n".join(show(lambda builder: behaviour_tree(builder, [("Or", 2)])))

    assert "not stored as expected" in text
    assert all(word in text for word in ("WaitTime=2", "BTDecorator_Loop", "Operation=Or"))


def test_a_table_has_the_names_of_the_projects_enums(project, show):
    with project.package("/Game/E_Kind") as builder:
        names = Map({Name("NewEnumerator1"): Text("Fire")})
        builder.add_asset("UserDefinedEnum", properties={"DisplayNameMap": names})

    def build(builder):
        builder.add_import("/Game/E_Kind.E_Kind", "/Script/Engine.UserDefinedEnum")
        kind = Enum("E_Kind::NewEnumerator1")
        builder.add_data_table(
            "/Script/Game.Row", {"Axe": {"Cost": 12, "Kind": kind}, "Bow": {"Cost": 3}}
        )

    assert show(build)[1:] == ["rows", "       Cost  Kind", "  Axe  12    Fire", "  Bow  3"]


def test_a_map_has_its_own_actors_and_its_external_ones(project):
    with project.package("/Game/L", suffix=".umap") as builder:
        builder.add_map().add_actor("Actor", "A", label="Door")
    with project.package("/Game/__ExternalActors__/L/0/AA/X") as builder:
        stored = {"FolderPath": Name("Lights")}
        builder.add_external_actor("/Game/L", "PointLight", "P", label="Lamp", properties=stored)
    project.write("Content/__ExternalActors__/L/0/AA/Y.uasset", LFS_POINTER)

    text = project.open().show("L")

    assert "actors\n  Door: Actor\n" in text
    assert "folder Lights\n  Lamp: PointLight\n" in text
    assert "The external file Y.uasset cannot be read" in text


def test_a_long_run_is_a_checksum_and_no_other_value_is_cut(show):
    def build(numbers):
        return lambda b: b.add_asset(
            "DataAsset", properties={"Run": numbers, "Note": "word " * 900}
        )

    first, second = (show(build([*range(999), last])) for last in (1, 2))

    assert first[1].startswith("    Run=<1,000 values, checksum ")
    assert first[1] != second[1]
    assert first[2].count("word") == 900


def test_text_stays_text_and_names_a_user_only_on_request(show):
    def build(builder):
        stored = {"A": "/home/ann", "B": "\x1b[2J\x02hidden\x03", "C": r"C:\Users\ann\a.png"}
        builder.add_asset("DataAsset", properties=stored)

    assert show(build) == [
        r'DataAsset /Game/A  A="/home/USER"  B="\x1b[2J\x02hidden\x03"  C="C:\\Users\\USER\\a.png"'
    ]
    assert show(build, keep_user_names=True)[0].count("ann") == 2


def test_json_is_the_same_tree(project):
    with project.package("/Game/DT") as builder:
        builder.add_data_table("/Script/Game.Row", {"Axe": {"Cost": 12}})

    (rows,) = json.loads(project.open().show("/Game/DT", format="json"))["children"]

    assert [(row["text"], row["values"]) for row in rows["children"]] == [("Axe", {"Cost": 12})]


def test_what_cannot_be_shown_says_why(project):
    project.asset("/Game/T")

    with pytest.raises(UeindexError, match="LFS"):
        Index.show_file(project.write("Content/Far.uasset", LFS_POINTER))
    with pytest.raises(QueryError, match="no graph named Main"):
        project.open().show("T", "Main")
    with pytest.raises(QueryError, match="no asset named"):
        project.open().show("/Game/Nothing")


def test_a_material_instance_that_stores_no_parent_names_none(show):
    lines = show(lambda builder: builder.add_asset("MaterialInstanceConstant"))

    assert lines == ["MaterialInstanceConstant /Game/A"]
