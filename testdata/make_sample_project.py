"""Writes SampleProject with our own builder. Each FAULT is there to be found.

usage: python testdata/make_sample_project.py
"""

import hashlib
import json
import shutil
from contextlib import contextmanager
from pathlib import Path

import cooks
import thumbnails as art
from ueparse.builder import (
    Enum,
    Name,
    PackageBuilder,
    Ref,
    SoftRef,
    Struct,
    TableText,
    Text,
    Vector,
)

WOOD, STEEL, CLAY, MOSS, BUMP = (
    (214, 160, 96),
    (176, 196, 216),
    (206, 110, 86),
    (128, 186, 104),
    (140, 140, 255),
)

TEXT_FILES = {
    "SampleProject.uproject": '{\n  "FileVersion": 3,\n  "EngineAssociation": "5.4"\n}\n',
    "Plugins/Weapons/Weapons.uplugin": '{\n  "FileVersion": 3,\n  "CanContainContent": true\n}\n',
    "Config/DefaultEngine.ini": (
        "[/Script/EngineSettings.GameMapsSettings]\n"
        "GameDefaultMap=/Game/Maps/L_Main.L_Main\n"
        "GlobalDefaultGameMode=/Game/Blueprints/BP_GameMode.BP_GameMode_C\n"
    ),
    "Config/DefaultGameplayTags.ini": (
        "[/Script/GameplayTags.GameplayTagsSettings]\n"
        '+GameplayTagList=(Tag="Door.Locked",DevComment="")\n'
        '+GameplayTagList=(Tag="Door.Trapped",DevComment="")\n'
    ),
    "Source/Sample/SampleCharacter.h": (
        "#pragma once\n\nUCLASS()\n"
        "class SAMPLE_API ASampleCharacter : public ACharacter\n{\n\tGENERATED_BODY()\n};\n"
    ),
}


def path_of(package):
    return f"{package}.{package.rpartition('/')[2]}"


class Writer:
    def __init__(self, root):
        self.root = root

    @contextmanager
    def package(self, name, uses=(), engine="5.4", picture=None, kilobytes=0, suffix=".uasset"):
        builder = PackageBuilder(name, engine)
        yield builder
        for target in uses:
            builder.add_hard_reference(target)
        if picture:
            builder.add_thumbnail(art.png(*picture), art.SIDE, art.SIDE)
        if kilobytes:
            bulk = builder.add_import("/Script/Engine.BodySetup")
            builder.add_export("Payload", bulk, bytes(1024 * kilobytes), outer=1)
        mount, _, inner = name[1:].partition("/")
        home = self.root if mount == "Game" else self.root / "Plugins" / mount
        builder.write(home / "Content" / f"{inner}{suffix}")

    def texture(self, name, size, picture, engine="5.4", properties=None, **tags):
        source = f"C:/Users/artist/Art/{name.rpartition('/')[2]}.png"
        digest = hashlib.md5(size.encode() + art.png(*picture)).hexdigest()
        usual = {
            "Dimensions": size,
            "Format": "DXT1",
            "HasAlphaChannel": False,
            "SRGB": True,
            "CompressionSettings": "TC_Default",
            "LODGroup": "TEXTUREGROUP_World",
            "LODBias": 0,
            "NeverStream": False,
            "AssetImportData": json.dumps([{"RelativeFilename": source, "FileMD5": digest}]),
        }
        if engine == "5.4":
            usual |= {"MaxTextureSize": 0, "MipGenSettings": "TMGS_FromTextureGroup"}
        kilobytes = int(size.partition("x")[0]) // 96
        with self.package(name, (), engine, picture, kilobytes) as package:
            package.add_asset("Texture2D", usual | tags, properties=properties)

    def mesh(self, name, triangles, material, picture, engine="5.4", lightmap=64, **tags):
        usual = {
            "Triangles": triangles,
            "Vertices": triangles * 2 // 3,
            "LODs": 1,
            "UVChannels": 2,
            "Materials": 1,
            "ApproxSize": "100x100x120",
            "CollisionPrims": 1,
            "CollisionComplexity": "CTF_UseSimpleAndComplex",
        }
        with self.package(name, [material], engine, picture, 2 + triangles // 2000) as package:
            stored = {"LightMapResolution": lightmap}
            package.add_asset("StaticMesh", usual | tags, properties=stored)

    def material(self, name, textures, colour, parameters=(), **properties):
        tags = {"BlendMode": "BLEND_Opaque", "MaterialDomain": "MD_Surface"}
        with self.package(name, textures, picture=(art.sphere, colour)) as package:
            material = package.add_asset("Material", tags, properties=properties)
            for parameter, default in dict(parameters).items():
                kind = "StaticSwitch" if isinstance(default, bool) else "Scalar"
                stored = {"ParameterName": Name(parameter), "DefaultValue": default}
                node = f"MaterialExpression{kind}Parameter"
                package.add_object(f"{node}_0", node, stored, outer=material)

    def instance(self, name, parent, textures, colour, **properties):
        tags = {"Parent": f"/Script/Engine.Material'{path_of(parent)}'"}
        with self.package(name, [parent, *textures], picture=(art.sphere, colour)) as package:
            package.add_asset("MaterialInstanceConstant", tags, properties=properties)

    def sound(self, name, seconds, rate):
        with self.package(name, kilobytes=1 + round(seconds / 4)) as package:
            tags = {"Duration": f"{seconds:f}", "SampleRate": rate, "NumChannels": 2}
            package.add_asset("SoundWave", tags)


def override(struct, name, **members):
    return Struct(
        struct, {"ParameterInfo": Struct("MaterialParameterInfo", {"Name": Name(name)}), **members}
    )


def barrel_overrides():
    """FAULT: its parent has no parameter Shine."""
    scalars = {"Roughness": 0.25, "Shine": 1.0}
    rusty = override("StaticSwitchParameter", "Rusty", Value=True, bOverride=True)
    masked = {"bOverride_BlendMode": True, "BlendMode": Enum("EBlendMode::BLEND_Masked")}
    return {
        "ScalarParameterValues": [
            override("ScalarParameterValue", name, ParameterValue=value)
            for name, value in scalars.items()
        ],
        "StaticParametersRuntime": Struct(
            "StaticParameterSetRuntimeData", {"StaticSwitchParameters": [rusty]}
        ),
        "BasePropertyOverrides": Struct("MaterialInstanceBasePropertyOverrides", masked),
    }


def art_assets(w):
    normal = {"SRGB": False, "CompressionSettings": "TC_Normalmap", "Format": "BC5"}
    w.texture("/Game/Props/T_Crate_D", "2048x2048", (art.planks, WOOD))
    w.texture("/Game/Props/T_Crate_N", "2048x2048", (art.planks, BUMP), **normal)
    w.texture("/Game/Props/T_Barrel_D", "4096x4096", (art.ripples, STEEL))  # FAULT: too large
    w.texture("/Game/Props/T_Barrel_N", "1024x1024", (art.ripples, BUMP))  # FAULT: sRGB normals
    w.texture("/Game/Props/T_Unused_D", "1024x1024", (art.ripples, BUMP))  # FAULT: an unused copy
    capped = {"MaxTextureSize": 2048}
    w.texture("/Game/Environment/T_Wall_D", "4096x2048", (art.bricks, CLAY), "4.27", capped)
    w.texture(
        "/Game/Environment/moss", "1000x600", (art.ripples, MOSS), "4.27"
    )  # FAULT: name, size
    w.texture("/Game/UI/T_Icon_Key", "96x96", (art.sphere, WOOD), LODGroup="TEXTUREGROUP_UI")
    w.texture("/Game/Developers/Scratch/T_Test_D", "512x512", (art.bricks, STEEL))
    w.texture("/Weapons/T_Rifle_D", "2048x1024", (art.planks, STEEL))

    w.material(
        "/Game/Props/M_Prop", [], STEEL, {"Roughness": 0.75, "Rusty": False}, bUsedWithNanite=True
    )
    crate = ["/Game/Props/T_Crate_D", "/Game/Props/T_Crate_N"]
    w.instance("/Game/Props/MI_Crate", "/Game/Props/M_Prop", crate, WOOD)
    barrel = ["/Game/Props/T_Barrel_D", "/Game/Props/T_Barrel_N"]
    w.instance("/Game/Props/MI_Barrel", "/Game/Props/M_Prop", barrel, STEEL, **barrel_overrides())
    # FAULT: shipped content uses Developers, and one texture is missing.
    wall = ["/Game/Environment/T_Wall_D", "/Game/Environment/T_Wall_N", "/Game/Environment/moss"]
    wall.append("/Game/Developers/Scratch/T_Test_D")
    w.material("/Game/Environment/M_Wall", wall, CLAY, TwoSided=True)
    w.material("/Weapons/M_Rifle", ["/Weapons/T_Rifle_D"], STEEL)

    w.mesh("/Game/Props/SM_Crate", 12, "/Game/Props/MI_Crate", (art.cube, WOOD))
    barrel_picture = art.barrel, STEEL  # FAULT: dense, with no LODs
    w.mesh("/Game/Props/SM_Barrel", 24000, "/Game/Props/MI_Barrel", barrel_picture, lightmap=512)
    w.mesh("/Game/Props/SM_Door", 860, "/Game/Props/MI_Crate", (art.cube, STEEL), LODs=3)
    wall_picture = art.cube, CLAY  # FAULT: no collision
    w.mesh(
        "/Game/Environment/SM_Wall",
        640,
        "/Game/Environment/M_Wall",
        wall_picture,
        "4.27",
        CollisionPrims=0,
    )
    w.mesh("/Weapons/SM_Rifle", 9000, "/Weapons/M_Rifle", (art.barrel, MOSS), LODs=4)

    w.sound("/Game/Audio/A_Door_Open", 1.25, 48000)
    w.sound("/Game/Audio/A_Wind", 42, 96000)  # FAULT: an unusual rate
    with w.package("/Game/Props/SM_Box") as package:  # FAULT: a leftover redirector
        destination = Ref(package.add_hard_reference("/Game/Props/SM_Crate"))
        tags = {
            "DestinationObject": f"/Script/Engine.StaticMesh'{path_of('/Game/Props/SM_Crate')}'"
        }
        package.add_asset(
            "/Script/CoreUObject.ObjectRedirector", tags, properties={"To": destination}
        )


def mesh_component(package):
    return "StaticMeshComponent", {"StaticMesh": Ref(path_of(package))}


def turret_functions(turret):
    turret.variable("Damage", "real")
    turret.variable("Ammo", "int")

    graph = turret.function("DamageAt", pure=True)  # full up to 1,000 units, none from 2,000
    ranges = {"InRangeA": "1000", "InRangeB": "2000", "OutRangeA": "1", "OutRangeB": "0"}
    share = graph.math(
        "MapRangeClamped", "real", Value=graph.entry.gives("Distance", "real"), **ranges
    )
    damage = graph.get("Damage").gives("Damage", "real")
    damage = graph.math("Multiply_DoubleDouble", "real", damage, share)
    graph.entry.then(graph.result(Damage=damage))

    graph = turret.function("Fire")
    target, ammo = graph.entry.gives("Target", "object"), graph.get("Ammo").gives("Ammo", "int")
    is_loaded = graph.math("Greater_IntInt", "bool", ammo, "0")
    branch = graph.entry.then(graph.branch().takes("Condition", "bool", is_loaded))
    left = graph.math("Subtract_IntInt", "int", ammo, "1")
    spend = branch.then(graph.set("Ammo").takes("Ammo", "int", left))
    distance = graph.call("GetDistanceTo", "Actor", pure=True).takes("OtherActor", "object", target)
    damage = graph.call("DamageAt", pure=True)
    damage.pins.clear()
    damage.takes("Distance", "real", distance.gives("ReturnValue", "float"))
    hit = graph.call("ApplyDamage", "GameplayStatics").takes("DamagedActor", "object", target)
    spend.then(hit.takes("BaseDamage", "float", damage.gives("Damage", "real")))


def locked_door_graph(door):
    """FAULT: a mistyped tag, and a text that is not localised."""
    graph = door.event_graph()
    cast = graph.custom_event("Server_Unlock", "server", reliable=True).then(
        graph.cast("/Game/Blueprints/BP_Hero.BP_Hero_C")
    )
    tag = "struct /Script/GameplayTags.GameplayTag", '(TagName="Door.Unlockd")'
    hint = cast.then(graph.call("AddTag").takes("Tag", *tag)).then(graph.call("ShowHint"))
    hint.pin("Hint", False, "text").default_text = Text("The key turns")
    graph.custom_event("Multicast_Rattle", "multicast")
    graph.comment("TODO: check that the hero has the key")


def gameplay(w):
    folder = "/Game/Blueprints"
    with w.package(f"{folder}/BP_Door", ["/Game/Audio/A_Door_Open"]) as package:
        door = package.add_blueprint(
            defaults={"OpenSeconds": 1.5, "bLocked": False},
            components={"Leaf": mesh_component("/Game/Props/SM_Door")},
        )
        graph = door.event_graph()
        sound = graph.call("PlaySoundAtLocation", "GameplayStatics")
        graph.custom_event("Open").then(graph.branch()).then(sound, "else")
    with w.package(f"{folder}/BP_LockedDoor") as package:
        icon = SoftRef(path_of("/Game/UI/T_Icon_Key"))
        prompts = path_of("/Game/UI/ST_Prompts")  # FAULT: it has no key Jammed
        texts = {"Prompt": TableText(prompts, "Unlock"), "Failure": TableText(prompts, "Jammed")}
        door = package.add_blueprint(
            f"{folder}/BP_Door.BP_Door_C", defaults={"bLocked": True, "Key": icon, **texts}
        )
        locked_door_graph(door)
        package.add_soft_reference("/Game/UI/ST_Prompts")
        package.add_soft_reference("/Game/UI/T_Icon_Key")
        package.add_searchable_name("/Script/GameplayTags.GameplayTag", "Door.Locked")
    with w.package("/Game/UI/ST_Prompts") as package:
        package.add_string_table("Prompts", {"Unlock": "Unlock the door", "Knock": "Knock"})
    with w.package(f"{folder}/BPFL_Targeting") as package:
        library = package.add_blueprint(
            "BlueprintFunctionLibrary", blueprint_type="FunctionLibrary"
        )
        graph = library.function("FindTargets")
        query = graph.entry.then(graph.call("GetAllActorsOfClass", "GameplayStatics"))
        query.then(graph.result(Targets=query.gives("OutActors", "object[]")))
    # FAULT: an actor query under Tick, a delay in a loop, and a cycle with BP_Hero.
    with w.package(f"{folder}/BP_Turret", [f"{folder}/BP_Hero"]) as package:
        turret = package.add_blueprint(
            defaults={"Damage": 25.0, "Ammo": 3, "PrimaryActorTick": {"bCanEverTick": True}},
            components={"Gun": mesh_component("/Weapons/SM_Rifle")},
        )
        graph = turret.event_graph()
        tick = graph.event()
        targets = graph.call("FindTargets", f"{folder}/BPFL_Targeting.BPFL_Targeting_C")
        loop = tick.then(targets).then(graph.loop())
        loop.takes("Array", "object[]", targets.gives("Targets", "object[]"))
        loop.then(graph.call("Delay", "KismetSystemLibrary", latent=True), "LoopBody")
        loop.then(graph.call("PrintString", "KismetSystemLibrary"), "Completed")
        turret_functions(turret)
    with w.package(
        f"{folder}/BP_Hero", [f"{folder}/BP_Turret", "/Game/Data/DT_Weapons"]
    ) as package:
        movement = {"CharMoveComp": ("CharacterMovementComponent", {"MaxWalkSpeed": 450.0})}
        parent = "/Script/Sample.SampleCharacter"
        package.add_blueprint(parent, defaults={"Damage": 10.0}, native_components=movement)
        package.add_searchable_name(path_of("/Game/Data/DT_Weapons"), "Rifle")
    with w.package(f"{folder}/BP_GameMode") as package:
        pawn = Ref(f"{folder}/BP_Hero.BP_Hero_C")
        package.add_blueprint("GameModeBase", defaults={"DefaultPawnClass": pawn})
    with w.package("/Game/Data/DT_Weapons") as package:
        rows = {"Rifle": {"Damage": 18.0, "Rounds": 30}, "Pistol": {"Damage": 9.5, "Rounds": 12}}
        package.add_data_table("/Script/Sample.WeaponRow", rows)


def main_actors(level):
    def place(class_path, name, label, part, kind, x, **stored):
        stored["RelativeLocation"] = Vector(x, 0, 0)
        level.add_actor(class_path, name, label=label, components={part: (kind, stored)})

    wall = Ref(path_of("/Game/Environment/SM_Wall"))
    for n in (0, 1):  # FAULT: one is inside the other
        mesh = "StaticMeshComponent0", "StaticMeshComponent"
        place(
            "StaticMeshActor", f"StaticMeshActor_{n}", f"Wall{n + 1}", *mesh, 400, StaticMesh=wall
        )
    light = "LightComponent0", "PointLightComponent"
    place("PointLight", "PointLight_0", "Lamp", *light, 100, AttenuationRadius=3000.0)
    movable = Enum("EComponentMobility::Movable")  # FAULT: it casts shadows
    place("PointLight", "PointLight_1", "Torch", *light, 200, Mobility=movable)
    turret = "/Game/Blueprints/BP_Turret.BP_Turret_C"
    for n, stored in enumerate([{}, {"Damage": 80.0}]):
        gun = {"Gun": ("StaticMeshComponent", {"RelativeLocation": Vector(900, 500 * n, 0)})}
        label = f"Turret{n + 1}"
        level.add_actor(turret, f"BP_Turret_C_{n}", label=label, properties=stored, components=gun)


def maps(w):
    placed = ["/Game/Props/SM_Box", "/Game/Environment/SM_Wall", "/Game/Audio/A_Wind"]
    placed += ["/Game/Blueprints/BP_LockedDoor", "/Game/Blueprints/BP_Turret"]
    with w.package("/Game/Maps/L_Main", placed, kilobytes=20, suffix=".umap") as package:
        tags = {"DateModified": "2025.03.14-09.26.53", "PrimaryAssetType": "Map"}
        main_actors(package.add_map(tags))
    with w.package("/Game/Maps/L_Arena", suffix=".umap") as package:
        tags = {"DateModified": "2025.11.02-17.40.00", "LevelIsUsingExternalActors": 1}
        package.add_asset("World", tags)
    for n, mesh in enumerate(["SM_Barrel", "SM_Barrel", "SM_Crate"], 1):
        with w.package(f"/Game/__ExternalActors__/Maps/L_Arena/{n}/K{n}/7QW3ZP{n}M2XD9") as package:
            kind, stored = mesh_component(f"/Game/Props/{mesh}")
            stored |= {"RelativeLocation": Vector(300 * n, 0, 0), "Mobility": Enum("Static")}
            actor = package.add_external_actor(
                "/Game/Maps/L_Arena",
                "StaticMeshActor",
                f"StaticMeshActor_UAID_0{n}",
                label=f"{mesh[3:]}{n}",
            )
            (root,) = package.add_components(actor, {"Mesh": (kind, stored)})
            package.properties(actor)["RootComponent"] = Ref(root)


def make(root):
    texts = {name: text.encode() for name, text in TEXT_FILES.items()}
    for name, content in (texts | cooks.files()).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    for part in (art_assets, gameplay, maps):
        part(Writer(root))


if __name__ == "__main__":
    target = Path(__file__).with_name("SampleProject")
    shutil.rmtree(target, ignore_errors=True)
    make(target)
