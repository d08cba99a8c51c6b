"""Every object of built packages, and reading less than all of them."""

import pytest

import ueparse
from export_mutants import check_mutants, property_rows, read_files
from ueparse import layouts
from ueparse.builder import PackageBuilder, Ref, Text, Vector
from ueparse.builder.encoder import int32, string
from ueparse.package import Package
from ueparse.properties import object_trees
from ueparse.properties.chosen import read_chosen_objects
from ueparse.properties.reader import Reader

LAMP = {"Bulb": ("PointLightComponent", {"RelativeLocation": Vector(1, 2, 3)})}
BULB = "L:PersistentLevel.Lamp_1.Bulb"


def level(engine="5.4"):
    builder = PackageBuilder("/Game/L", engine)
    world = builder.add_map()
    world.add_actor("PointLight", "Lamp_1", label="Porch", components=LAMP)
    world.add_actor("TriggerBox", "Gone", components={"Box": ("BoxComponent", {})}, is_live=False)
    builder.add_instanced_mesh(world.add_actor("Actor", "Trees"), "Firs", 40)
    world.add_sublevel("/Game/Cellar")
    return builder


@pytest.fixture
def read(tmp_path):
    def write_and_read(*builders, **options):
        files = [str(b.write(tmp_path / f"{n}.uasset")) for n, b in enumerate(builders)]
        return read_files(files, [builder.package for builder in builders], **options)

    return write_and_read


def objects_of(contents):
    return {row["object"]: row for row in contents.objects.to_pylist()}


def files_of(contents):
    return sorted(set(contents.objects["file"].to_pylist()))


def values_of(contents):
    return {(row["object"], row["path"]): row["value"] for row in property_rows(contents)}


@pytest.mark.parametrize("engine", ["4.10", "4.27", "5.4"])
def test_a_classic_map(read, engine):
    contents = read(level(engine))
    objects, values = objects_of(contents), values_of(contents)

    assert objects[BULB] == {
        "file": 0,
        "number": 4,
        "object": BULB,
        "role": "inner",
        "name": "Bulb",
        "class": "PointLightComponent",
        "class_path": "/Script/Engine.PointLightComponent",
        "outer": "L:PersistentLevel.Lamp_1",
        "object_path": values["L:PersistentLevel.Lamp_1", "RootComponent"],
        "archetype": None,
        "parent_class": None,
        "actor": "L:PersistentLevel.Lamp_1",
        "map": "/Game/L",
        "is_graph_node": False,
    }
    assert [o["name"] for o in objects.values() if o["actor"]] == [
        "Lamp_1",
        "Bulb",
        "Trees",
        "Firs",
    ]
    assert values[BULB, "RelativeLocation.Z"] == "3.0"
    assert values["L:PersistentLevel.Trees.Firs", "PerInstanceSMData"] == "40"
    assert values["L", "StreamingLevels[0]"] == "/Game/L.L:LevelStreamingDynamic_0"
    assert "unread" not in contents.properties["type"].to_pylist()


def test_a_bad_list_of_actors_is_unread_and_hides_none(read):
    builder = level()
    builder.set_rest(2, lambda: int32(1, 9999))
    contents = read(builder)

    assert values_of(contents)["L:PersistentLevel", "Actors"] == "Object 9999 is not in the tables"
    assert objects_of(contents)[BULB]["actor"] == "L:PersistentLevel.Lamp_1"


@pytest.mark.parametrize(("folder", "map_"), [("Actors", "/Game/L"), ("Objects", None)])
def test_an_external_actor(read, folder, map_):
    builder = PackageBuilder(f"/Game/__External{folder}__/L/0/AA/X")
    builder.add_external_actor("/Game/L", "PointLight", "Lamp_1", components=LAMP)
    builder.add_object("Data", "AssetUserData", outer=2)

    assert [(o["object"], o["role"], o["map"]) for o in objects_of(read(builder)).values()] == [
        ("Lamp_1", "asset", map_),
        ("Bulb", "component", map_),
        ("Lamp_1.Bulb.Data", "inner", map_),
    ]


@pytest.mark.parametrize(
    ("class_path", "expected"),
    [("/Game/BP_Forest.BP_Forest_C", "3"), ("/Script/Game.ForestComponent", "3"), ("Actor", None)],
)
def test_a_projects_class_may_have_instances(read, class_path, expected):
    builder = PackageBuilder("/Game/A")
    builder.add_instanced_mesh(0, "Firs", 3, class_path=class_path)

    assert values_of(read(builder)).get(("Firs", "PerInstanceSMData")) == expected


def test_instances_that_are_cut_short_are_unread(read):
    builder = PackageBuilder("/Game/A")
    builder.set_rest(builder.add_instanced_mesh(0, "Firs", 3), lambda: int32(0, 128, 3, 7))

    assert read(builder).properties["type"].to_pylist() == ["unread"]


def blueprint():
    builder = PackageBuilder("/Game/BP")
    builder.add_blueprint(defaults={"Damage": 5}, components=LAMP).function("Fire")
    return builder


@pytest.mark.parametrize(
    ("options", "is_read"),
    [
        ({}, False),
        ({"classes": ["K2Node_FunctionEntry"]}, True),
    ],
)
def test_graph_nodes_are_read_only_on_request(read, options, is_read):
    contents = read(blueprint(), **options)
    nodes = [row for row in contents.objects.to_pylist() if row["is_graph_node"]]

    assert [(node["class"], node["outer"]) for node in nodes] == [
        ("K2Node_FunctionEntry", "BP:Fire")
    ] * is_read
    assert {node["object"] for node in nodes} <= {name for name, _ in values_of(contents)}


def test_a_reference_joins_to_a_template_that_goes_by_its_variable(read):
    contents = read(blueprint())
    node = "BP_C:SimpleConstructionScript.SCS_Node_0"

    assert (
        objects_of(contents)["Bulb"]["object_path"]
        == values_of(contents)[node, "ComponentTemplate"]
    )


def test_names_are_unique_whatever_their_case(read):
    builder = PackageBuilder("/Game/A")
    builder.add_string_table("Menu", {"Quit": "Leave", "QUIT": "LEAVE", "a": "Table's namesake"})
    contents = read(builder)

    assert [(o["object"], o["name"], o["outer"]) for o in contents.objects.to_pylist()] == [
        ("A", "A", None),
        ("Quit", "Quit", "A"),
        ("QUIT#2", "QUIT", "A"),
        ("a#2", "a", "A"),
    ]
    assert values_of(contents)["QUIT#2", "SourceString"] == "LEAVE"


@pytest.mark.parametrize(
    ("flags", "key", "expected"),
    [(0, "K", ("UI", "K", True)), (2, "K", ("UI", "K", False)), (0, "", (None, None, False))],
)
def test_whether_a_text_is_localised(tmp_path, monkeypatch, flags, key, expected):
    builder = PackageBuilder("/Game/A")
    stored = int32(flags) + b"\0" + string("UI [0123ABCD]") + string(key) + string("Play")
    monkeypatch.setattr(builder.encoder, "text", lambda source: stored)
    builder.add_asset("DataAsset", properties={"Titles": [Text("Play")]})
    package = ueparse.read(builder.write(tmp_path / "A.uasset")).package
    with Reader.of(package, "/Game/A") as reader:
        (asset,) = read_chosen_objects(reader, [1])

    assert asset.values[-1][:4] == ("Titles[0]", "text", "Play", (*expected, None))


def test_loops_among_outers_and_archetypes_are_harmless(read):
    builder = PackageBuilder("/Game/A")
    builder.add_asset("DataAsset", properties={"Part": Ref(2), "Count": 1})
    class_, data = builder.add_import("/Script/Engine.Actor"), builder.encoder.export({})
    for name, fields in {
        "Egg": {"outer": 3},
        "Hen": {"outer": 2},
        "Itself": {"outer": 4},
        "Stray": {"outer": 99},
        "Ping": {"template_index": 7},
        "Pong": {"template_index": 6},
        "Copy": {"template_index": 1},
    }.items():
        builder.add_export(name, class_, data + int32(0), script_end=len(data), **fields)
    contents = read(builder)
    objects = objects_of(contents)
    unread = [row["object"] for row in property_rows(contents) if row["type"] == "unread"]

    assert {o["outer"] for o in objects.values()} == {None}
    assert {name: o["archetype"] for name, o in objects.items() if o["archetype"]} == {
        "Copy": "/Game/A.A"
    }
    assert unread == ["A", "Egg", "Hen", "Itself", "Stray"]
    assert values_of(contents)["A", "Count"] == "1"


def test_an_object_without_tags_is_not_garbled(read):
    builder = PackageBuilder("/Game/A", "4.27")
    builder.add_export(
        "Link", builder.add_import("/Script/RigVMDeveloper.RigVMLink"), string("A.B")
    )
    contents = read(builder)

    assert (len(contents.objects), len(contents.properties)) == (1, 0)


def test_a_class_brings_its_actor_and_an_asset_its_parts(read):
    user = PackageBuilder("/Game/User")
    user.add_asset("DataAsset", properties={"Kind": Ref("/Script/Engine.PointLightComponent")})
    lights = read(user, level(), blueprint(), classes=["pointlightcomponent"])
    blueprints = read(user, level(), blueprint(), classes=["Blueprint"])

    assert files_of(lights) == [1, 2]
    assert {name for name, _ in values_of(lights)} == {"L:PersistentLevel.Lamp_1", BULB, "Bulb"}
    assert files_of(blueprints) == [2]
    assert {name for name, _ in values_of(blueprints)} == {"BP", "Default__BP_C", "Bulb"}


@pytest.mark.parametrize(
    ("names", "chosen"),
    [
        (["damage"], [1]),
        (["Socket_2"], [2]),
        (["Power"], [2]),
        (["GRÖSSE_É"], [2]),
        (["StreamingLevels"], [0]),
        (["Absent"], []),
        ([], []),
    ],
)
def test_only_packages_with_a_name_are_opened_again(read, monkeypatch, names, chosen):
    data, opened, reader = PackageBuilder("/Game/D"), [], Package.reader
    data.add_asset("DataAsset", properties={"Socket_2": 1, f"Power_3_{'A' * 32}": 2, "Grösse_é": 3})
    monkeypatch.setattr(Package, "reader", lambda self: opened.append(self) or reader(self))
    contents = read(level(), blueprint(), data, names=names)

    assert files_of(contents) == chosen
    assert len({package.path for package in opened}) == len(chosen)


def test_a_bad_file_fails_alone(tmp_path, monkeypatch):
    files = [str(level().write(tmp_path / f"{n}.umap")) for n in range(4)]
    (tmp_path / "0.umap").write_bytes(layouts.MAGIC)
    (tmp_path / "1.umap").unlink()
    reader = Package.reader

    def save_meanwhile(package):
        if package.path == files[2]:
            with open(files[2], "ab") as file:
                file.write(b"more")
        return reader(package)

    monkeypatch.setattr(Package, "reader", save_meanwhile)
    contents = read_files(files, ["/Game/L"] * 4)

    assert (sorted(contents.problems), files_of(contents)) == ([0, 1, 2], [3])
    assert {*contents.objects["file"].to_pylist(), *contents.properties["file"].to_pylist()} == {3}


def test_trees_of_every_object(tmp_path):
    package = ueparse.read(level().write(tmp_path / "L.umap")).package
    trees = {stored.name: tree for stored, tree in object_trees(package, "/Game/L")}

    assert trees["Bulb"] == {"RelativeLocation": {"X": 1, "Y": 2, "Z": 3}}
    assert trees["Firs"]["PerInstanceSMData"]["$length"] == 40


@pytest.mark.parametrize("engine", ["4.27", "5.4"])
@pytest.mark.slow
def test_a_mutated_map_gives_sound_tables_or_a_problem(tmp_path, engine):
    check_mutants(level(engine).write(tmp_path / "original/L.umap"), tmp_path, 150)
