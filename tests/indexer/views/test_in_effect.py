"""The values in effect of components, sounds and actors."""

import json

import pytest

import ueindex
from corpus import CORPUS, needs_corpus
from projects import rows
from repositories import Repo, needs_git, plain_git  # noqa: F401
from ueparse.builder import Enum, Name, Ref, Struct

MESH = "StaticMeshComponent"
ADDED = {"CreationMethod": Enum("EComponentCreationMethod::SimpleConstructionScript")}
MASTER = "/Engine/EngineSounds/Master"


def ref(package):
    return Ref(f"{package}.{package.rpartition('/')[2]}")


def body(profile, **more):
    return {"BodyInstance": Struct("BodyInstance", {"CollisionProfileName": Name(profile), **more})}


def engine_ini(project, section, *lines):
    project.write("Config/DefaultEngine.ini", "\n".join([f"[{section}]", *lines]))


def place(project, actors, package="/Game/L", engine="5.4"):
    """Each is a StaticMeshActor's component, or a class, a component's name, class and values."""
    with project.package(package, engine, ".umap") as builder:
        level = builder.add_map()
        for name, each in actors.items():
            owner, part, *made = (
                each if isinstance(each, tuple) else ("StaticMeshActor", f"{MESH}0", MESH, each)
            )
            level.add_actor(owner, name, components={part: tuple(made)})


def by_actor(index, class_name, key):
    query = f"SELECT split_part(label, '.', 1), {key} FROM {class_name} WHERE map NOTNULL"
    return dict(rows(index.sql(query)))


def exported(project, tmp_path):
    project.open().export(tmp_path / "export", properties=True)
    return ueindex.open(tmp_path / "export", reporter=project.notices)


def advice(project, class_name, condition):
    project.configure(f"[[rule]]\nid = 'x'\nclass = '{class_name}'\nrequire = '''{condition} '''")
    findings = project.open().check(select=["x"]).findings.to_pylist()
    return str(findings) + str(project.notices)


@pytest.fixture
def meshes(project):
    slots = [Struct("StaticMaterial", {"MaterialInterface": ref(f"/Game/{n}")}) for n in "AB"]
    tags = {"DefaultCollision": "OverlapAll"}
    project.asset("/Game/SM", "StaticMesh", tags, properties={"StaticMaterials": slots})
    return project


@pytest.mark.slow
def test_the_collision_profile_in_effect(meshes, tmp_path):
    mesh, cube = {"StaticMesh": ref("/Game/SM")}, {"StaticMesh": ref("/Engine/BasicShapes/Cube")}
    own, unseen = mesh | {"bUseDefaultCollision": False}, ("/Script/Game.Unseen", "Part", MESH)
    off = Enum("ECollisionEnabled::NoCollision")
    sky = "/Engine/EngineSky/BP_Sky_Sphere.BP_Sky_Sphere_C"
    cases = {
        "OfMesh": (mesh | body("Pawn"), "OverlapAll"),
        "Own": (own | body("pawn"), "Pawn"),
        "OfActor": (own, "BlockAll"),
        "NoMesh": (body("Pawn"), "Pawn"),
        "Cube": (cube | body("Pawn"), "BlockAll"),
        "Missing": ({"StaticMesh": ref("/Game/Absent")}, None),
        "OtherOfEngine": ({"StaticMesh": ref("/Engine/Other/Mesh")}, None),
        "OfProject": (own | body("Bullet"), "Bullet"),
        "Redirected": (own | body("Shot"), "Bullet"),
        "EngineRedirect": (own | body("InterpActor"), "IgnoreOnlyPawn"),
        "Undefined": (own | body("Nothing"), "Custom"),
        "MaybeRemoved": (own | body("Vehicle"), None),
        "Agree": ((*unseen, mesh | body("OverlapAll")), "OverlapAll"),
        "Differ": ((*unseen, mesh | body("Pawn")), None),
        "ShownOff": ((*unseen, cube | body("Custom", CollisionEnabled=off)), "Custom"),
        "Sky": ((sky, "SkySphereMesh", MESH, ADDED), "NoCollision"),
        "Box": (("TriggerBox", "CollisionComp", "BoxComponent", {}), "Trigger"),
    }
    place(meshes, {name: stored for name, (stored, _) in cases.items()})
    place(meshes, {"Old": mesh | body("Pawn")}, "/Game/L_Old", "4.10")
    place(meshes, {"Between": mesh | body("Pawn")}, "/Game/L_Between", "4.11")
    engine_ini(
        meshes,
        "/Script/Engine.CollisionProfile",
        *(f'-Profiles=(Name="{name}",ObjectTypeName="X")' for name in ("Pawn", "Vehicle")),
        *(f'+Profiles=(ObjectTypeName="X",Name="{name}")' for name in ("Pawn", "Bullet")),
        '+ProfileRedirects=(OldName="Shot",NewName="Bullet")',
    )
    expected = {name: profile for name, (_, profile) in cases.items()} | {"Old": "Pawn"}

    for index, between in ((meshes.open(), "Pawn"), (exported(meshes, tmp_path), None)):
        found = by_actor(index, "PrimitiveComponent", "GameCollisionProfile")
        assert found == expected | {"Between": between}
    assert "/Game/Absent on" not in meshes.notices
    assert "Restore /Game/Absent" in advice(meshes, MESH, "GameCollisionProfile <> 'UI'")


@needs_git
@pytest.mark.slow
def test_a_staged_check_reads_the_staged_profiles(project):
    section, defined = "/Script/Engine.CollisionProfile", '+Profiles=(Name="Bullet")'
    place(project, {"A": body("Bullet")})
    engine_ini(project, section, defined)
    project.configure(
        f"[[rule]]\nid='x'\nclass='{MESH}'\nrequire=\"GameCollisionProfile='Bullet'\""
    )
    git = Repo(project.root)
    git.commit()
    engine_ini(project, section)
    git("add", "-A")
    engine_ini(project, section, defined)

    assert project.open().check(select=["x"]).passed
    assert not project.open().check(select=["x"], staged=True).passed


@pytest.mark.slow
def test_an_export_without_the_settings_does_not_guess(meshes, tmp_path):
    place(meshes, {"A": {"StaticMesh": ref("/Game/SM")}})
    meshes.asset("/Game/S", "SoundWave")
    exported(meshes, tmp_path)
    (file,) = (tmp_path / "export").glob("*.json")
    contents = json.loads(file.read_text())
    del contents["game_settings"]
    file.write_text(json.dumps(contents))
    index = ueindex.open(tmp_path / "export", reporter=meshes.notices)

    assert by_actor(index, MESH, "GameCollisionProfile") == {"A": None}
    query = "SELECT GameSoundClass, GameLoadingBehavior FROM SoundWave"
    assert rows(index.sql(query)) == [(None, None)]


@pytest.mark.slow
def test_the_materials_in_effect(meshes):
    mesh, red = {"StaticMesh": ref("/Game/SM")}, ref("/Game/Red")
    skinned = ("SkeletalMeshActor", "SkeletalMeshComponent0", "SkeletalMeshComponent")
    place(
        meshes,
        {
            "Plain": mesh,
            "Second": mesh | {"OverrideMaterials": [Ref(0), red, ref("/Game/Stale")]},
            "Empty": {"OverrideMaterials": [red]},
            "Cube": {"StaticMesh": ref("/Engine/BasicShapes/Cube"), "OverrideMaterials": [red]},
            "Missing": {"StaticMesh": ref("/Game/Absent"), "OverrideMaterials": [red]},
            "Skinned": (*skinned, {"SkeletalMesh": ref("/Game/SK"), "OverrideMaterials": [red]}),
        },
    )
    index = meshes.open()

    def found(test):
        labels = index.find(f"IsA=MeshComponent {test}")["label"].to_pylist()
        return {label.partition(".")[0] for label in labels}

    assert by_actor(index, "MeshComponent", "GameMaterials") == {
        "Plain": ["/Game/A", "/Game/B"],
        "Second": ["/Game/A", "/Game/Red"],
        "Empty": [],
        "Cube": ["/Game/Red"],
        "Missing": None,
        "Skinned": None,
    }
    assert found("GameMaterials=Red") == found("gamematerials[*]=Red") == {"Second", "Cube"}
    assert found("GameMaterials!=Red") == {"Plain", "Empty"}
    assert found("GameMaterials[0]=Red") == {"Cube", "Missing", "Skinned"}
    assert by_actor(index, MESH, '"GameMaterials[1]"')["Second"] == "/Game/Red"
    for query, advice in {
        f"SELECT GameMaterials[0] FROM {MESH}": r'write "GameMaterials\[0\]"',
        f"SELECT OverrideMaterials[0] FROM {MESH}": "only its length",
        "SELECT Mesh.GameMaterials FROM Actor": "worked out for each MeshComponent",
    }.items():
        with pytest.raises(ueindex.UeindexError, match=advice):
            index.sql(query)
    assert "GameMaterials" in index.tags(MESH)["key"].to_pylist()
    meshes.configure(
        f"[[rule]]\nid='x'\nclass='{MESH}'\nrequire=\"GameMaterials[*] <> '/Game/Red'\""
    )
    outcomes = meshes.open().check(select=["x"]).findings["outcome"].to_pylist()
    assert sorted(outcomes) == ["failed", "failed", "unknown"]


def cue(project, package, classes, **stored):
    """It plays a wave for each of the `classes`, below a class node unless that is None."""
    with project.package(package) as builder:
        asset = builder.add_asset("SoundCue", properties=stored)

        def node(name, kind, **values):
            return Ref(builder.add_object(name, f"SoundNode{kind}", values, outer=asset))

        children = []
        for n, name in enumerate(classes):
            player = node(f"Player_{n}", "WavePlayer")
            above = {"ChildNodes": [player], "SoundClassOverride": ref(name or "/")}
            children.append(node(f"Class_{n}", "SoundClass", **above) if name else player)
        builder.properties(asset)["FirstNode"] = node("Mixer", "Mixer", ChildNodes=children)
        builder.add_hard_reference("/Game/Played")


@pytest.fixture
def sounds(project):
    retained = {"LoadingBehavior": Enum("ESoundWaveLoadingBehavior::RetainOnLoad")}
    project.asset("/Game/Fx", "SoundClass", properties={"Properties": Struct("P", retained)})
    project.asset("/Game/Guns", "SoundClass", properties={"ParentClass": ref("/Game/Fx")})
    project.asset("/Game/Loop", "SoundClass", properties={"ParentClass": ref("/Game/Loop")})
    inline = {"LoadingBehavior": Enum("ESoundWaveLoadingBehavior::ForceInline")}
    for name, stored in {
        "Plain": {},
        "Played": {},
        "Shot": {"SoundClassObject": ref("/Game/Guns")},
        "Inline": {"SoundClassObject": ref("/Game/Guns"), **inline},
        "Lost": {"SoundClassObject": ref("/Game/Absent")},
        "Looped": {"SoundClassObject": ref("/Game/Loop")},
    }.items():
        project.asset(f"/Game/{name}", "SoundWave", properties=stored)
    cue(project, "/Game/Cue", [None], SoundClassObject=ref("/Game/Fx"))
    cue(project, "/Game/ByNode", ["/Game/Guns"] * 2, SoundClassObject=ref("/Game/Fx"))
    cue(project, "/Game/Mixed", ["/Game/Guns", None])
    return project


@pytest.mark.slow
def test_a_sounds_class_and_loading_behavior(sounds, tmp_path):
    query = "SELECT name, GameSoundClass, GameLoadingBehavior FROM SoundBase"

    for index in (sounds.open(), exported(sounds, tmp_path)):
        assert set(rows(index.sql(query))) == {
            ("Plain", MASTER, "LoadOnDemand"),
            ("Played", MASTER, None),
            ("Shot", "/Game/Guns", "RetainOnLoad"),
            ("Inline", "/Game/Guns", "ForceInline"),
            ("Lost", "/Game/Absent", None),
            ("Looped", "/Game/Loop", "LoadOnDemand"),
            ("Cue", "/Game/Fx", None),
            ("ByNode", "/Game/Guns", None),
            ("Mixed", None, None),
        }


@pytest.mark.slow
def test_the_config_gives_what_no_sound_or_class_does(sounds):
    query = "SELECT GameSoundClass, GameLoadingBehavior FROM SoundWave WHERE name = 'Plain'"
    variable = "au.streamcache.SoundWaveDefaultLoadingBehavior"

    engine_ini(sounds, "/Script/Engine.AudioSettings", "DefaultSoundClassName=/Game/Guns.Guns")
    assert sounds.rows(query) == [("/Game/Guns", "RetainOnLoad")]
    engine_ini(sounds, "ConsoleVariables", f"{variable}=2")
    assert sounds.rows(query) == [(MASTER, "PrimeOnLoad")]
    sounds.write("Config/DefaultDeviceProfiles.ini", f"[IOS DeviceProfile]\n+CVars={variable}=1")
    assert sounds.rows(query) == [(MASTER, None)]


def test_an_audio_components_class(sounds):
    override = {"SoundClassOverride": ref("/Game/Loop")}
    cases = {
        "OfSound": ({"Sound": ref("/Game/Shot")}, "/Game/Guns"),
        "Overridden": ({"Sound": ref("/Game/Cue")} | override, "/Game/Loop"),
        "ByNode": ({"Sound": ref("/Game/ByNode")} | override, "/Game/Guns"),
        "Missing": ({"Sound": ref("/Game/Absent")}, None),
        "Silent": ({}, MASTER),
    }
    part = ("AmbientSound", "AudioComponent0", "AudioComponent")
    place(sounds, {name: (*part, stored) for name, (stored, _) in cases.items()})

    found = by_actor(sounds.open(), "AudioComponent", "GameSoundClass")
    assert found == {name: expected for name, (_, expected) in cases.items()}


def world(project, package, actors, default=None, allowed=None):
    with project.package(package, suffix=".umap") as builder:
        level = builder.add_map()
        if default:
            stored = {"DefaultHLODLayer": ref(default)}
            outer = builder.add_object("Partition", "WorldPartition", stored, outer=level.level)
        if allowed:
            setups = [Struct("Setup", {"HLODLayers": list(map(ref, allowed))})]
            grids = [Struct("Desc", {"Name": Name("Main"), "HLODSetups": setups})]
            stored = {"RuntimePartitions": grids}
            builder.add_object("Hash", "WorldPartitionRuntimeHashSet", stored, outer=outer)
        for name, (kind, stored, *part) in actors.items():
            parts = {f"{MESH}0": (MESH, part[0])} if part else None
            level.add_actor(kind, name, properties=stored, components=parts)


@pytest.mark.slow
def test_an_actors_hlod_layer(project, tmp_path):
    actor, own = "StaticMeshActor", {"HLODLayer": ref("/Game/Own")}
    movable = {"Mobility": Enum("EComponentMobility::Movable")}

    def instance(package, **more):
        return "LevelInstance", {"WorldAsset": ref(package), **more}

    actors = {
        "Bare": (actor, {}),
        "Stored": (actor, {}, {}),
        "Own": (actor, own, movable),
        "Movable": (actor, {}, movable),
        "Hidden": (actor, {"bHidden": True}),
        "Off": (actor, {"bEnableAutoLODGeneration": False}),
        "Always": (actor, {"bIsSpatiallyLoaded": False}),
        "Light": ("PointLight", {}),
        "Unseen": ("/Script/Game.Unseen", {}),
        "I1": instance("/Game/House", **own),
        "I2": instance("/Game/Shed"),
        "I3": instance("/Game/Twice"),
        "I4": instance("/Game/Twice", **own),
    }
    world(project, "/Game/L", actors, "/Game/Far")
    world(project, "/Game/House", {"I5": instance("/Game/Room")})
    for name in ("Room", "Shed", "Twice", "Classic"):
        world(project, f"/Game/{name}", {name: (actor, {})})
    grids = {"Allowed": (actor, {}), "Refused": (actor, own)}
    world(project, "/Game/Grids", grids, "/Game/Far", ["/Game/Far"])
    for name, package in (("External", "/Game/L"), ("Mapless", "/Game/Absent")):
        with project.package(f"/Game/__ExternalActors__/{package[6:]}/0/AA/X") as builder:
            builder.add_external_actor(package, actor, name)
    query = """SELECT label, CASE WHEN GameHLODLayer_source NOTNULL
                   THEN coalesce(GameHLODLayer, 'None') END
               FROM Actor WHERE class NOT IN ('LevelInstance', 'WorldSettings')"""

    for index in (project.open(), exported(project, tmp_path)):
        assert dict(rows(index.sql(query))) == {
            **dict.fromkeys(("Bare", "Stored", "External", "Shed", "Allowed"), "/Game/Far"),
            **dict.fromkeys(("Own", "Room"), "/Game/Own"),
            **dict.fromkeys(("Movable", "Hidden", "Off", "Always", "Light"), "None"),
            **dict.fromkeys(("Classic", "Refused"), "None"),
            **dict.fromkeys(("Unseen", "Twice", "Mapless"), None),
        }


@needs_corpus
@pytest.mark.parametrize("folder", ["corpus/als-refactored", "samples/kawaii-stage", "samples/rts"])
@pytest.mark.slow
def test_real_meshes_have_a_known_profile(folder, notices):
    index = ueindex.open(CORPUS.parent / folder, reporter=notices)
    query = f"SELECT count(*), count(GameCollisionProfile) FROM {MESH} WHERE map NOTNULL"

    ((placed, known),) = rows(index.sql(query))

    assert known == placed > 20
