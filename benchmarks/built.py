"""Projects that no real one comes near, written by `ueparse.builder`."""

from collections.abc import Callable, Iterator
from pathlib import Path

from ueparse.builder import Enum, Name, PackageBuilder, Ref, Struct

_LIGHT = "/Script/Engine.PointLightComponent"
DEEP_RULES = {
    "Blueprints": ("Blueprint", "Damage = 1"),
    "placed": ("LightComponent", "Intensity = 1"),
    "materials": ("MaterialInterface", "TwoSided AND Parameter.Wet >= 0"),
}
"""For each, a class and what its assets get from the top of the chain."""


def tree(work: Path, packages: Callable[..., Iterator[PackageBuilder]], *sizes: int) -> Path:
    """It is kept for the next run."""
    root = work / "-".join(map(str, (packages.__name__, *sizes)))
    if not (root / "Built.uproject").exists():
        for package in packages(*sizes):
            suffix = ".umap" if package.asset_name.startswith("L_") else ".uasset"
            package.write(root / f"Content/{package.asset_name}{suffix}")
        (root / "Built.uproject").write_text("{}")
    return root


def deep(levels: int) -> Iterator[PackageBuilder]:
    """A chain of Blueprints, each of them placed once, and a chain of material instances."""
    world, material = PackageBuilder("/Game/L_Deep"), PackageBuilder("/Game/M0")
    level, parent = world.add_map(), "Actor"
    node = {"ParameterName": Name("Wet")}
    outer = material.add_asset("Material", properties={"TwoSided": True})
    material.add_object("Wet", "MaterialExpressionScalarParameter", node, outer=outer)
    top = {"defaults": {"Damage": 1}, "components": {"Bulb": (_LIGHT, {"Intensity": 1.0})}}
    placed = {"CreationMethod": Enum("EComponentCreationMethod::SimpleConstructionScript")}
    for n in range(levels):
        blueprint, instance = PackageBuilder(f"/Game/BP{n}"), PackageBuilder(f"/Game/M{n + 1}")
        blueprint.add_blueprint(parent, **({} if n else top))
        parent = f"/Game/BP{n}.BP{n}_C"
        level.add_actor(parent, f"A{n}", components={"Bulb": (_LIGHT, placed)})
        wet = Struct("ScalarParameterValue", node | {"ParameterValue": float(n)})
        stored = {"Parent": Ref(f"/Game/M{n}.M{n}"), "ScalarParameterValues": [wet]}
        instance.add_asset("MaterialInstanceConstant", properties=stored)
        yield from (blueprint, instance)
    yield from (world, material)


def wide(classes: int, tags: int) -> Iterator[PackageBuilder]:
    """Two assets of each class, with tags of several types that no other class has."""
    for number in range(2 * classes):
        kind, texts = number // 2, (number, f"{number}.5", "True", f"Word{number}", "Some text")
        package = PackageBuilder(f"/Game/A{number}")
        own = {f"Tag{kind}_{n}x": texts[n % len(texts)] for n in range(tags)}
        package.add_asset(f"/Script/Game.Kind{kind}", own)
        yield package
