"""Cooked registries, built for one test."""

from ueparse.builder.registry import CookedAsset, CookedPackage, build_registry

DEVELOPMENT = "Metadata/DevelopmentAssetRegistry.bin"


def cooked(package, size=1000, class_name="Texture2D", tags=None, **more):
    asset = CookedAsset(package.rpartition("/")[2], f"/Script/Engine.{class_name}", tags or {})
    return CookedPackage(package, [asset], size, **more)


def cook(file, *packages, **options):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(build_registry(packages, **options))
    return file
