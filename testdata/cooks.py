"""The registries of two cooks of SampleProject. Since the first, it gained a barrel and a map."""

from ueparse.builder.registry import CookedAsset, CookedPackage, build_registry

LATEST = "Saved/Cooked/Windows/SampleProject/Metadata/DevelopmentAssetRegistry.bin"
EARLIER = "Saved/Builds/LastWeek.bin"
ARENA = "/Game/Maps/L_Arena"


def cooked(package, class_name, size, *uses, **more):
    asset = CookedAsset(package.rpartition("/")[2], f"/Script/Engine.{class_name}")
    return CookedPackage(package, [asset], size, hard=uses, **more)


def prop(name):
    return f"/Game/Props/{name}"


def packages(is_latest):
    yield cooked("/Game/Maps/L_Main", "World", 48_200, prop("SM_Crate"))
    yield cooked(prop("SM_Crate"), "StaticMesh", 91_500, prop("MI_Crate"))
    yield cooked(prop("MI_Crate"), "MaterialInstanceConstant", 2_900, prop("T_Crate_D"))
    yield cooked(prop("T_Crate_D"), "Texture2D", 2_797_400 if is_latest else 700_250)
    yield cooked(prop("T_Unused_D"), "Texture2D", 175_980)
    if not is_latest:
        return
    arena = {"chunks": [1], "managed_by": {f"Map:{ARENA}": False}}
    yield cooked(ARENA, "World", 12_400, chunks=[1], managed_by={f"Map:{ARENA}": True})
    yield cooked(f"{ARENA}/_Generated_/4F2K9Q", "World", 30_700, prop("SM_Barrel"), **arena)
    yield cooked(prop("SM_Barrel"), "StaticMesh", 240_300, prop("T_Barrel_D"), **arena)
    yield cooked(prop("T_Barrel_D"), "Texture2D", 11_186_000, **arena)


def files():
    return {name: build_registry(list(packages(name == LATEST))) for name in (EARLIER, LATEST)}
