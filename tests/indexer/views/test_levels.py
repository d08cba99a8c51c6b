from collections import Counter, defaultdict
from contextlib import contextmanager

import numpy as np
import pytest

import ueindex
from corpus import SHARED, expected, needs_corpus
from projects import rows
from ueparse.builder import Enum, Name, Ref, SoftRef, Struct

ROCK, TREE = Ref("/Game/Rock.Rock"), Ref("/Game/Tree.Tree")


def place(location=None, rotation=None, scale=None, parent=None, **more):
    for name, kind, members, numbers in (
        ("RelativeLocation", "Vector", "XYZ", location),
        ("RelativeRotation", "Rotator", ("Pitch", "Yaw", "Roll"), rotation),
        ("RelativeScale3D", "Vector", "XYZ", scale),
    ):
        if numbers:
            more[name] = Struct(kind, dict(zip(members, map(float, numbers), strict=True)))
    attached = {"AttachParent": SoftRef(f"/Game/L.L:PersistentLevel.{parent}.Root")}
    return {"Root": ("SceneComponent", more | (attached if parent else {}))}


@pytest.fixture(params=["classic", "partitioned"])
def level(request, project):
    """Yields a function that places an actor in /Game/L, in one way of storing it or the other."""

    @contextmanager
    def build():
        with project.package("/Game/L", suffix=".umap") as builder:
            classic = builder.add_map()

            def add(name, components=None, class_path="Actor", **properties):
                given = {"properties": properties, "components": components}
                if request.param == "classic":
                    classic.add_actor(class_path, name, **given)
                    return
                with project.package(f"/Game/__ExternalActors__/L/A/BC/{name}") as own:
                    actor = own.add_external_actor("/Game/L", class_path, name, **given)
                    own.properties(actor).update(
                        {"RootComponent": Ref(actor + 1)} if components else {}
                    )

            yield add

    return build


@pytest.mark.slow
def test_locations_follow_attachments_and_archetypes(project, level):
    with project.package("/Game/BP_Base") as builder:
        builder.add_blueprint(components=place((0, 0, 50), scale=(2, 2, 2)))
    with project.package("/Game/BP") as builder:
        builder.add_blueprint("/Game/BP_Base.BP_Base_C")
    with level() as add:
        add("Origin", place())
        add("Placeless")
        add("Turned", place((100, 0, 0), (0, 90, 0), (2, 2, 2)))
        add("Child", place((10, 0, 0), (90, 0, 0), parent="Turned"))
        add("Grandchild", place((5, 0, 0), parent="Child", AttachSocketName=Name("Hand")))
        add("Absolute", place((1, 2, 3), parent="Ping", bAbsoluteLocation=True))
        add("Ping", place((1, 1, 1), parent="Pong"))
        add("Pong", place(parent="Ping"))
        add("Orphan", place((1, 1, 1), parent="Gone"))
        add("Endless", place(rotation=(0, "inf", 0)))
        add("OnEndless", place(parent="Endless"))
        add("Templated", place(), "/Game/BP.BP_C")
        add("OnIt", place((1, 0, 0), parent="Templated"))
        add("Lost", place(), "/Game/Lost.Lost_C")
        add("Told", place((7, 0, 0)), "/Game/Lost.Lost_C")

    found = project.rows("SELECT label, x, y, z, is_approximate FROM actors WHERE map = '/game/l'")

    assert {label: tuple(xyz) for label, *xyz, _ in found} == {
        **dict.fromkeys(("Placeless", "Ping", "Pong", "Orphan", "OnEndless", "Lost"), (None,) * 3),
        **dict.fromkeys(("Origin", "Endless"), (0, 0, 0)),
        "Turned": (100, 0, 0),
        "Child": (100, 20, 0),
        "Grandchild": (100, 20, 10),
        "Absolute": (1, 2, 3),
        "Templated": (0, 0, 50),
        "OnIt": (2, 0, 50),
        "Told": (7, 0, 0),
    }
    assert [label for label, *_, is_approximate in found if is_approximate] == ["Grandchild"]


def matrix(pitch, yaw, roll):
    (sp, sy, sr), (cp, cy, cr) = (f(np.radians([pitch, yaw, roll])) for f in (np.sin, np.cos))
    about_x = np.array([[1, 0, 0], [0, cr, sr], [0, -sr, cr]])
    about_y = np.array([[cp, 0, -sp], [0, 1, 0], [sp, 0, cp]])
    return np.array([[cy, -sy, 0], [sy, cy, 0], [0, 0, 1]]) @ about_y @ about_x


@pytest.mark.slow
def test_a_chain_of_any_rotations_agrees_with_matrices(project):
    steps = np.random.default_rng(1).integers(-170, 170, (6, 2, 3)).tolist()
    location, rotation, wanted, turned = np.zeros(3), np.eye(3), [], []
    with project.package("/Game/L", suffix=".umap") as builder:
        level = builder.add_map()
        for n, (offset, angles) in enumerate(steps):
            level.add_actor(
                "Actor", f"A{n}", components=place(offset, angles, parent=n and f"A{n - 1}")
            )
            location, rotation = location + rotation @ offset, rotation @ matrix(*angles)
            wanted.append(location)
            turned.append(rotation)

    assert np.allclose(project.rows("SELECT x, y, z FROM actors ORDER BY name"), wanted)
    rotators = project.rows("SELECT pitch, yaw, roll FROM actors ORDER BY name")
    assert np.allclose([matrix(*each) for each in rotators], turned, atol=1e-6)


def test_rotation_and_scale_follow_attachments(project):
    actors = {
        "Base": place(rotation=(0, 30, 0), scale=(2, 3, 4)),
        "Up": place(rotation=(90, 0, 20), scale=(2, 2, 2), parent="Base"),
        "Down": place(rotation=(-90, 0, 20), parent="Base"),
        "Own": place(rotation=(5, 6, 7), parent="Gone", bAbsoluteRotation=True),
        "Mirror": place(scale=(-1, 1, 1)),
        "Mirrored": place(rotation=(0, 30, 0), parent="Mirror"),
    }
    with project.package("/Game/L", suffix=".umap") as builder:
        level = builder.add_map()
        for name, parts in actors.items():
            level.add_actor("Actor", name, components=parts)
        level.add_actor("/Game/Lost.Lost_C", "Lost", components=place((7, 0, 0)))

    found = project.rows("SELECT label, pitch, yaw, roll, scale_x, scale_y, scale_z FROM actors")

    assert {label: tuple(rest) for label, *rest in found} == {
        "Base": (0, 30, 0, 2, 3, 4),
        "Up": (90, 10, 0, 4, 6, 8),
        "Down": (-90, 50, 0, 2, 3, 4),
        "Own": (5, 6, 7, None, None, None),
        "Mirror": (0, 0, 0, -1, 1, 1),
        "Mirrored": (0, -30, 0, -1, 1, 1),
        "Lost": (None,) * 6,
    }
    assert np.allclose(matrix(90, 10, 0), matrix(0, 30, 0) @ matrix(90, 0, 20))
    assert "pitch on 1" in project.notices


def test_folders_and_data_layers(project, level):
    folders = [("1", "Lights", "0"), ("2", "Gone", "1"), ("3", "Spots", "2"), ("4", "Loop", "4")]
    for guid, label, parent in folders:
        stored = {"FolderGuid": guid * 32, "FolderLabel": label, "ParentFolderGuid": parent * 32}
        name = f"/Game/L.L:PersistentLevel.Folder{guid}"
        project.asset(
            f"/Game/__ExternalObjects__/L/A/BC/{guid}",
            "ActorFolder",
            name=name,
            properties=stored | {"bIsDeleted": label == "Gone"},
        )
    with level() as add:
        add("A", FolderPath=Name("Props/Small"), DataLayers=[{"Name": Name("Layer_1")}])
        add(
            "B",
            FolderGuid="3" * 32,
            DataLayerAssets=[SoftRef("/Game/DL_B.DL_B"), SoftRef("/Game/DL_A.DL_A")],
        )
        add("C", FolderGuid="4" * 32, DataLayerAssets=[Ref("/Game/DL_C.DL_C")])
        add("D", {"Layer_1": ("DataLayer", {"DataLayerLabel": Name("Night")})}, "WorldDataLayers")

    assert project.rows("SELECT label, folder, data_layers FROM actors ORDER BY 1") == [
        ("A", "Props/Small", ["Night"]),
        ("B", "Lights/Spots", ["DL_A", "DL_B"]),
        ("C", None, ["DL_C"]),
        ("D", None, []),
    ]


def test_components_take_their_mesh_from_the_nearest_template(project, level):
    def meshes(**given):
        return {name: ("StaticMeshComponent", stored) for name, stored in given.items()}

    rock, by_hand = (
        {"StaticMesh": ROCK},
        {"CreationMethod": Enum("EComponentCreationMethod::Instance")},
    )
    with project.package("/Game/BP_Base") as builder:
        builder.add_blueprint(components=meshes(A=rock, B=rock, C=rock, D=rock))
    with project.package("/Game/BP") as builder:
        builder.add_blueprint(
            "/Game/BP_Base.BP_Base_C", inherited_components=meshes(B={"StaticMesh": TREE})
        )
    with level() as add:
        parts = meshes(A={}, B={}, C={"StaticMesh": Ref(0)}, D=by_hand)
        others = {"Shape": ("Model", {}), "Own": ("/Script/Game.Gizmo", by_hand)}
        add("Door", parts | others, "/Game/BP.BP_C")

    query = "SELECT name, mesh FROM components WHERE {} ORDER BY 1"
    assert project.rows(query.format("map = '/Game/L' AND label = 'door'")) == [
        *(("A", "/Game/Rock"), ("B", "/Game/Tree")),
        *(("C", None), ("D", None), ("Own", None)),
    ]
    assert project.rows(query.format("package = '/Game/BP' AND actor IS NULL")) == [
        ("B", "/Game/Tree")
    ]


@pytest.mark.slow
def test_sublevels_instances_and_stale_actors_also_in_an_export(project, tmp_path):
    with project.package("/Game/L", suffix=".umap") as builder:
        level = builder.add_map()
        level.add_sublevel("/Game/Audio", "LevelStreamingAlwaysLoaded")
        level.add_sublevel("/Game/Cave")
        hut = {"WorldAsset": SoftRef("/Game/Hut.Hut")}
        actor = level.add_actor("LevelInstance", "LI_0", label="Hut 1", properties=hut)
        builder.add_instanced_mesh(actor, "Grass", 3, {"StaticMesh": TREE})
        builder.add_instanced_mesh(level.add_actor("Actor", "Stale", is_live=False), "Old", 5)

    for index in (
        project.open(),
        ueindex.open(project.open().export(tmp_path / "out", properties=True)),
    ):
        assert rows(index.sql("SELECT map, sublevel, kind, label FROM sublevels ORDER BY 2")) == [
            ("/Game/L", "/Game/Audio", "always loaded", None),
            ("/Game/L", "/Game/Cave", "streamed", None),
            ("/Game/L", "/Game/Hut", "level instance", "Hut 1"),
        ]
        joined = """SELECT a.label, mesh, instances FROM actors a
                    LEFT JOIN components c ON (c.package, c.actor) = (a.package, a.name)"""
        assert rows(index.sql(joined)) == [("Hut 1", "/Game/Tree", 3)]


def test_a_question_about_one_map_reads_no_other(project):
    for name in "LM":
        with project.package(f"/Game/{name}", suffix=".umap") as builder:
            builder.add_map().add_actor("Actor", "A")
    project.asset("/Game/T")
    read = "SELECT package FROM package_rows SEMI JOIN object_rows USING (package_id) ORDER BY 1"

    assert project.rows("SELECT map FROM actors WHERE map = '/Game/M'") == [("/Game/M",)]
    assert project.rows(read) == [("/Game/M",)]
    assert len(project.rows("FROM actors")) == 2
    assert project.rows(read) == [("/Game/L",), ("/Game/M",)]


KINDS = ("map", "external_actor", "string_table", "curve_table")
LINES = [line for line in expected("objects") if line["kind"] in KINDS] if SHARED.is_dir() else []
REAL = {
    "actors": "SELECT package, class FROM actors",
    "instances": "SELECT package, sum(instances) FROM components WHERE map NOTNULL GROUP BY 1",
    "sublevels": "SELECT map, sublevel FROM sublevels WHERE kind <> 'level instance'",
    "values": """SELECT package, name, path, value
                 FROM properties p JOIN objects USING (package, object)
                 WHERE p.class IN ('StringTable', 'CurveTable') OR path = 'bUseExternalActors'""",
}


def described(line, actors, instances, sublevels, values):
    """A line of objects.jsonl, from the rows of its package."""
    stored = {(name, path): value for name, path, value in values}
    total = sum(count or 0 for (count,) in instances)
    if line["kind"] == "map":
        return {
            "actors": Counter(name for (name,) in actors),
            "uses_external_actors": stored.get(("PersistentLevel", "bUseExternalActors")) == "True",
            "instances": total,
            "sublevels": sorted(name for (name,) in sublevels),
        }
    if line["kind"] == "external_actor":
        return {"class": ",".join(name for (name,) in actors), "instances": total}
    if line["kind"] == "string_table":
        return {
            "namespace": stored[line["package"].rpartition("/")[2], "Namespace"],
            "entries": {name: value for name, path, value in values if path == "SourceString"},
        }
    return {
        "rich": any(path.endswith("].InterpMode") for _, path in stored),
        "rows": {
            name: [
                [float(stored[name, f"Keys[{n}].{p}"]) for p in ("Time", "Value")]
                for n in range(int(count))
            ]
            for name, path, count in values
            if path == "Keys"
        },
    }


@needs_corpus
@pytest.mark.parametrize("name", sorted({line["project"] for line in LINES}))
@pytest.mark.slow
def test_real_maps_and_tables_match_an_independent_reader(name):
    index, answers = ueindex.open(SHARED / name), defaultdict(lambda: defaultdict(list))
    for part, query in REAL.items():
        for package, *rest in rows(index.sql(query)):
            answers[package][part].append(tuple(rest))

    for line in (line for line in LINES if line["project"] == name):
        found = described(line, *(answers[line["package"]][part] for part in REAL))
        assert line == {key: line[key] for key in ("project", "file", "package", "kind")} | found


def test_listing_actors_first_changes_no_later_answer(project, level):
    with level() as add:
        add("Door", place((1, 2, 3)), ActorLabel="Front door")

    assert project.rows("SELECT label FROM actors") == [("Front door",)]
    assert project.rows("SELECT label, x FROM actors") == [("Front door", 1.0)]
    assert project.rows("SELECT count(*) FROM properties WHERE path = 'ActorLabel'") == [(1,)]
