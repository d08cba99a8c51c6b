"""Chooses the form of each asset in a package."""

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Final

from ueindex.formats import printable
from ueindex.outline import maps
from ueindex.outline.lines import Line
from ueindex.outline.objects import Objects
from ueindex.outline.stored import Object

_Form = Callable[[Objects, Object, Line], list[Line]]
"""Given an asset and its heading, gives the lines under that."""

_FORMS: Final = {
    "Material": "materials.material",
    **dict.fromkeys(("MaterialFunction", "MaterialFunctionMaterialLayer"), "materials.material"),
    "MaterialFunctionMaterialLayerBlend": "materials.material",
    "MaterialInstanceConstant": "materials.instance",
    "LandscapeMaterialInstanceConstant": "materials.instance",
    "BehaviorTree": "behavior_trees.behavior_tree",
    "BlackboardData": "behavior_trees.blackboard",
    "StateTree": "state_trees.state_tree",
    "NiagaraSystem": "niagara.system",
    "NiagaraEmitter": "niagara.emitter",
    "UserDefinedEnum": "tables.enum",
    "UserDefinedStruct": "tables.structure",
    "InputMappingContext": "tables.input_mappings",
    "SoundCue": "node_graphs.sound_cue",
    **dict.fromkeys(("MetaSoundSource", "MetaSoundPatch"), "node_graphs.metasound"),
    "PCGGraph": "node_graphs.pcg_graph",
}
"""The forms are named by class. Each module is imported when it is needed."""


def _form_of(asset: Object) -> _Form | None:
    name = _FORMS.get(asset.class_name)
    if asset.class_name.endswith("Blueprint") and asset.class_path.startswith("/Script/"):
        name = "blueprints.blueprint"
    elif any(each.role == "row" for each in asset.inner):
        name = "tables.rows"
    elif "MovieScene" in asset:
        name = "sequences.tracks"
    module, _, function = (name or "").partition(".")
    return getattr(import_module(f"{__package__}.{module}"), function) if name else None


def outline_of(objects: Objects, outside: Sequence[Objects] = ()) -> Line:
    """`outside` are the packages of a map's external actors and folders."""
    assets = [each for each in objects.assets if not each.is_actor]
    own = objects.package.rpartition("/")[2].lower()
    assets.sort(key=lambda each: (each.name.lower() != own, each.class_name == "ObjectRedirector"))
    root = (
        _heading(objects, assets[0], objects.package)
        if assets
        else Line(printable(objects.package) or "Package")
    )
    root.aspect = root.aspect or "object"

    def placed() -> list[Line]:
        packages, folders = (objects, *outside), []
        for package in packages:
            for each in (each for each in package.all if each.class_name == "ActorFolder"):
                package.demote_object(each)
                folders.append(each)
        return maps.by_folder([each for p in packages for each in maps.actors(p)], folders)

    lines = []
    if assets:
        objects.demote_if(assets[0], StreamingLevels=[])
        root.children += _body(objects, assets[0], root)
    for level in (each for each in objects.all if each.class_path == "/Script/Engine.Level"):
        lines += _level(objects, level)
        assets += objects.present(level, "LevelScriptBlueprint")
    for asset in assets[1:]:
        lines.append(line := _heading(objects, asset, ""))
        line.children = _body(objects, asset, line)
    root.children += objects.attempt(placed, "The list of actors") + lines
    if objects.bulk_data:
        what, checksum = objects.bulk_data
        line = Line(
            f"{what}: <{checksum}>", aspect="data", name=root.name, key=what, about=checksum
        )
        root.children.append(line)
    objects.finish(root)
    for package in outside:
        package.finish(root)
    return root


def _level(objects: Objects, level: Object) -> list[Line]:
    objects.drop(level, "Actors", "LevelScriptActor", "WorldSettings")
    lines = [objects.object_line(level)]
    for each in level.inner:
        if "ActorLabel" in each and not each.is_actor:
            lines.append(objects.object_line(each, id=each.key, is_minor=True))
            lines[-1].text += "  [deleted]"
    return lines


def _heading(objects: Objects, asset: Object, path: str) -> Line:
    line = objects.object_line(asset)
    line.text = f"{line.about} {printable(path or asset.title)}"
    return line


def _body(objects: Objects, asset: Object, heading: Line) -> list[Line]:
    form = _form_of(asset)
    return objects.attempt(lambda: form(objects, asset, heading), "This asset") if form else []
