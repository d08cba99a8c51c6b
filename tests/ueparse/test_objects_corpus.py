"""Every object of real packages, against what independent readers find."""

import re
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

import pyarrow.compute as pc
import pytest

import ueparse
from corpus import SHARED, expected, needs_corpus
from export_mutants import check_mutants, read_files
from ueparse.properties import object_trees, property_trees

pytestmark = needs_corpus


@cache
def everything():
    """The files, and their contents."""
    files = sorted(
        str(file)
        for folder in ("corpus", "samples", "graph-samples", "cases/files")
        for file in (SHARED / folder).rglob("*.u*")
        if file.suffix in (".uasset", ".umap")
    )
    names = {str(SHARED / o["project"] / o["file"]): o["package"] for o in expected("objects")}
    return files, read_files(files, [names.get(file, "/Game/A") for file in files])


def package(file):
    """Its objects, each with its `values` by path."""
    files, contents = everything()
    is_own = pc.field("file") == files.index(str(SHARED / file))
    values = defaultdict(dict)
    for row in contents.properties.filter(is_own).to_pylist():
        values[row["number"]][row["path"]] = row["value"]
    return [
        {**o, "values": values[o["number"]]} for o in contents.objects.filter(is_own).to_pylist()
    ]


def of_kind(kind):
    lines = [line for line in expected("objects") if line["kind"] == kind]
    assert lines
    return [(line, package(f"{line['project']}/{line['file']}")) for line in lines]


def elements(values, path):
    return [f"{path}[{n}]" for n in range(int(values.get(path, 0)))]


def actors_and_instances(objects):
    return (
        Counter(o["class"] for o in objects if o["actor"] == o["object"]),
        sum(int(o["values"].get("PerInstanceSMData", 0)) for o in objects if o["actor"]),
    )


@pytest.mark.slow
def test_nothing_is_unread_and_nothing_repeats():
    _, contents = everything()
    rows, objects = contents.properties, contents.objects

    assert {problem.status for problem in contents.problems.values()} == {"lfs_pointer", "cooked"}
    assert len(rows) > 400_000
    assert rows.filter(pc.field("type") == "unread").to_pylist() == []
    assert len(rows.unify_dictionaries().group_by(["file", "number", "path"]).aggregate([])) == len(
        rows
    )
    assert len(objects.group_by(["file", "object"]).aggregate([])) == len(objects)


def test_maps():
    for line, objects in of_kind("map"):
        by_path = {o["object_path"]: o["values"] for o in objects}
        (world,) = (o["values"] for o in objects if o["class"] == "World")
        streamed = [
            by_path[world[path]]["WorldAsset"] for path in elements(world, "StreamingLevels")
        ]

        assert actors_and_instances(objects) == (line["actors"], line["instances"]), line["file"]
        assert sorted(path.partition(".")[0] for path in streamed) == line["sublevels"]


def test_external_actors():
    for line, objects in of_kind("external_actor"):
        (map_,) = {o["map"] for o in objects if o["actor"]}

        assert actors_and_instances(objects) == ({line["class"]: 1}, line["instances"])
        assert line["package"].replace("__ExternalActors__/", "").startswith(f"{map_}/")


def test_string_tables():
    for line, objects in of_kind("string_table"):
        rows = {o["name"]: o["values"]["SourceString"] for o in objects if o["role"] == "row"}
        (table,) = (o["values"] for o in objects if o["role"] == "asset")

        assert (table["Namespace"], rows) == (line["namespace"], line["entries"])


def test_curve_tables():
    for line, objects in of_kind("curve_table"):
        rows = {o["name"]: o["values"] for o in objects if o["role"] == "row"}

        assert line["rows"] == {
            name: [
                [float(v[f"{key}.Time"]), float(v[f"{key}.Value"])] for key in elements(v, "Keys")
            ]
            for name, v in rows.items()
        }


def test_static_switches_of_every_engine():
    for line, objects in of_kind("material_instance"):
        switches = [
            [v[f"{switch}.ParameterInfo.Name"], v[f"{switch}.Value"] == "True"]
            for v in (o["values"] for o in objects)
            for place in ("StaticParameters", "StaticParametersRuntime")
            for switch in elements(v, f"{place}.StaticSwitchParameters")
        ]

        assert sorted(switches) == line["static_switch"], line["file"]


def test_every_struct_has_its_defaults():
    files, contents = everything()
    structs = contents.objects.filter(pc.field("class") == "UserDefinedStruct")["file"].to_pylist()
    assert len(structs) > 5
    for file in structs:
        objects = package(files[file])
        (defaults,) = (o["values"] for o in objects if o["role"] == "defaults")
        (editor,) = (o["values"] for o in objects if "VariablesDescriptions" in o["values"])
        stored = [editor[f"{v}.VarName"] for v in elements(editor, "VariablesDescriptions")]

        with_rows = {path.partition(".")[0].partition("[")[0] for path in defaults}

        # An Inventory is a struct that stores none of its members.
        assert with_rows == {name.rsplit("_", 2)[0] for name in stored} - {"Inventory"}


@pytest.mark.parametrize(
    ("file", "class_", "path", "value"),
    [
        ("PCG_SimpleSubgraph", "PCGGraph", "UserParameters.Test", "False"),
        ("ST_Enemy", "StateTree", "Nodes", "12"),
        ("BP_Spline", "SplineComponent", "Spline.Implementation", "0"),
    ],
)
def test_bags_containers_and_splines(file, class_, path, value):
    objects = package(f"cases/files/{file}.uasset")

    assert value in {o["values"].get(path) for o in objects if o["class"] == class_}


def test_the_keys_of_a_channel():
    files, _ = everything()
    (file,) = (file for file in files if file.endswith("LS_TeleportDistance.uasset"))
    values = next(
        o["values"] for o in package(file) if o["values"].get("Translation[1].Times") == "3"
    )

    assert [values[f"{key}.Value"] for key in elements(values, "Translation[1].Times")] == [
        "0",
        "24000",
        "48000",
    ]
    assert values["Translation[1].Values[1].Value"] == "300.0"
    assert values["Translation[1].Values[1].InterpMode"] == "RCIM_Constant"


def test_a_class_chooses_exactly_the_files_and_rows_that_have_it():
    files, whole = everything()
    classes = [
        "AlsAnimNotify_FootstepEffects",
        "StaticMeshComponent",
        "BP_Sky_Sphere_C",
        "ALS_HUD_C",
    ]
    part = read_files(files, ["/Game/A"] * len(files), classes=classes)
    files_read = sorted(set(part.objects["file"].to_pylist()))

    def of_those_classes(contents):
        objects = contents.objects.filter(pc.field("class").isin(classes)).select(
            ["file", "number"]
        )
        rows = contents.properties.select(["file", "number", "path"]).unify_dictionaries()
        rows = rows.join(objects, ["file", "number"], join_type="right outer")
        return sorted(map(str, rows.to_pylist())), sorted(set(objects["file"].to_pylist()))

    assert of_those_classes(part) == (of_those_classes(whole)[0], files_read)


def test_main_objects_keep_their_names_among_the_rest():
    files, _ = everything()
    for file in files[::25]:
        if objects := package(file):
            names = {o["object"] for o in objects if o["role"] != "inner"}

            assert set(property_trees(ueparse.read(file).package, "")) <= names


@pytest.mark.parametrize(
    "name",
    [
        *("Showcase.umap", "ST_Game.uasset", "CRL_Attributes.uasset", "F_Als_Socket.uasset"),
        *("PCG_SimpleSubgraph.uasset", "LS_TeleportDistance.uasset", "M_UE4Man_ChestLogo.uasset"),
    ],
)
def test_mutated_inner_objects(name, tmp_path):
    check_mutants(next(SHARED.rglob(name)), tmp_path, 25)


def test_an_animation_blueprints_nodes_and_compiled_tables_have_no_rows():
    objects = package(next(SHARED.rglob("AB_Als.uasset")))
    (generated,) = (o for o in objects if o["name"] == "AB_Als_C")
    (defaults,) = (o for o in objects if o["role"] == "defaults")

    assert "AnimationGraph" in {o["class"] for o in objects}
    assert not [o for o in objects if "AnimGraphNode_" in (o["class"] or "")]
    assert "crc32" in generated["values"]["AnimNodeData"]
    assert generated["parent_class"] == "/Script/ALS.AlsAnimationInstance"
    assert defaults["archetype"] == "/Script/ALS.Default__AlsAnimationInstance"


@pytest.mark.slow
def test_niagara_parameters_have_their_values():
    lines = [line for line in expected("structures") if line["kind"] == "niagara_value"]
    files = {Path(file).stem: file for file in everything()[0]}
    for line in lines:
        name, number = line["tokens"]
        objects = package(files[line["package"].rpartition("/")[2]])
        entry = re.compile(rf"\.Values\[(.*\.)?{re.escape(name)}\]$")
        found = [v for o in objects for path, v in o["values"].items() if entry.search(path)]

        assert float(number) in map(float, found), line
    assert len(lines) > 50


def test_a_pcg_point_has_the_defaults_that_it_leaves_out():
    file = next((SHARED / "graph-samples/pcg-levels").rglob("DA_Delaunay.uasset"))
    trees = object_trees(ueparse.read(file).package, "/Game/A", with_samples=True)
    point = next(tree["Points"][0] for _, tree in trees if "Points" in tree)

    assert point["Transform"]["Scale3D"] == {"X": 1, "Y": 1, "Z": 1}
    assert (point["Density"], point["Steepness"], point["Seed"]) == (1, 0.5, 500542575)


def test_graph_nodes_have_their_settings():
    file = next((SHARED / "graph-samples/anim-bindings").rglob("AB_Als_View.uasset"))
    trees = object_trees(ueparse.read(file).package, "/Game/A")
    nodes = [tree for stored, tree in trees if stored.class_name.startswith("AnimGraphNode_")]

    assert any(tree.get("PropertyBindings") for tree in nodes)
    assert all("NodeGuid" in tree for tree in nodes)
