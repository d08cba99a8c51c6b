"""Overrides that the engine renames, passes over or renumbers on load, and those we cannot read."""

import pytest

import ueindex
from corpus import CORPUS, needs_corpus
from projects import rows
from ueparse.builder import Enum, Guid, Name, Raw, Ref, Struct

NODE = "/Script/Engine.MaterialExpression"
OPAQUE = Raw("StudioStruct", b"\xff" * 5)


def ref(package):
    return Ref(f"/Game/{package}.{package}")


def guid(letter):
    return Guid(letter * 32)


def node(name, value, letter="0", kind="ScalarParameter", member="DefaultValue"):
    return kind, {"ParameterName": Name(name), member: value, "ExpressionGUID": guid(letter)}


def material(project, package, *nodes, class_name="Material"):
    with project.package(f"/Game/{package}") as builder:
        asset = builder.add_asset(class_name)
        for number, (kind, stored) in enumerate(nodes):
            builder.add_object(f"Node_{number}", NODE + kind, stored, outer=asset)


def override(name, value, letter="0", layer="Global -1", member="ParameterValue", **more):
    kind, index = layer.split()
    info = {"Name": Name(name), "Association": Enum(f"{kind}Parameter"), "Index": int(index)}
    stored = {"ParameterInfo": Struct("Info", info), member: value, "ExpressionGUID": guid(letter)}
    return Struct("Override", stored | more)


def instance(project, package, parent, *scalars, **more):
    stored = {
        "Parent": ref(parent),
        **({"ScalarParameterValues": list(scalars)} if scalars else {}),
    }
    project.asset(f"/Game/{package}", "MaterialInstanceConstant", properties=stored | more)


def parameters(project, package):
    query = f"""SELECT concat_ws(' ', layer, name), value FROM material_parameters
                WHERE package = '/Game/{package}' AND is_declared IS NOT false"""
    return dict(project.rows(query))


def test_an_override_follows_its_guid_and_an_empty_one_is_passed_over(project):
    material(project, "MF", node("Wetness", 0.0, "B"), class_name="MaterialFunction")
    material(
        project,
        "M",
        node("Roughness", 0.0, "A"),
        node("Copy", 0.0, "A"),
        node("Rough", 0.5, "C"),
        node("Snow", False, "D", "StaticSwitchParameter"),
        node("Base", ref("T"), "E", "TextureSampleParameter2D", "Texture"),
        ("MaterialFunctionCall", {"MaterialFunction": ref("MF")}),
    )
    switch = override("Winter", True, "D", member="Value", bOverride=True)
    old = Struct(
        "Old", {"ParameterName": Name("Wet"), "ParameterValue": 3.0, "ExpressionGUID": guid("B")}
    )
    instance(project, "MI", "M", override("Rough", 1.0, "A"), old)
    instance(
        project,
        "MI_Deep",
        "MI",
        override("Copy", 2.0, "A"),
        TextureParameterValues=[override("Base", Ref(0), "E")],
        StaticParametersRuntime=Struct("Set", {"StaticSwitchParameters": [switch]}),
    )

    assert parameters(project, "MI_Deep") == {
        "Roughness": "1.0",
        "Copy": "2.0",
        "Rough": "0.5",
        "Wetness": "3.0",
        "Snow": "True",
        "Base": "/Game/T.T",
    }


def stack(*layers, deleted=""):
    """Each is a function, the letter of its GUID and its link state."""
    return {
        "Layers": [ref(function) for function, _, _ in layers],
        "Blends": [ref("Blend")] * (len(layers) - 1),
        "LayerGuids": [guid(letter) for _, letter, _ in layers],
        "LayerLinkStates": [Enum(f"EMaterialLayerLinkState::{state}") for *_, state in layers],
        "DeletedParentLayerGuids": [guid(letter) for letter in deleted or "F"],
    }


def layered(*layers, **options):
    return {
        "StaticParameters": Struct(
            "Set", {"MaterialLayers": Struct("L", stack(*layers, **options))}
        )
    }


@pytest.mark.slow
def test_layers_are_told_apart_and_matched_by_guid(project):
    own, linked = "NotFromParent", "LinkedToParent"
    for name, nodes in {
        "Rock": [node("Tiling", 1.0, "A"), node("Shine", 0.5), node("Depth", 4.0)],
        "Moss": [node("Tiling", 2.0), node("Shine", 0.5)],
        "Blend": [node("Amount", 0.0)],
    }.items():
        material(project, name, *nodes, class_name="MaterialFunctionMaterialLayer")
    # Since the instances were saved, the master has gained layer 2 and lost layer 4.
    defaults = stack(("Rock", "1", own), ("Moss", "2", own), ("Rock", "3", own))
    layers = ("MaterialAttributeLayers", {"DefaultLayers": Struct("L", defaults)})
    material(project, "M", layers, node("Depth", 9.0))
    overrides = [
        override("Tiling", 40.0, layer="Layer 1"),
        override("Scale", 30.0, "A", "Layer 2"),
        override("Amount", 0.25, layer="Blend 1"),
    ]
    saved = [("Rock", "1", linked), ("Moss", "4", linked), ("Rock", "3", linked)]
    instance(project, "MI", "M", *overrides, **layered(*saved))
    instance(project, "MI_Child", "MI", **layered(saved[0], saved[2], deleted="2"))
    instance(project, "MI_Plain", "MI", override("Tiling", 20.0, layer="Layer 1"))
    instance(project, "MI_Lost", "M", **layered(saved[0], ("Absent", "5", own)))

    def varying(package):
        found = parameters(project, package)
        return {name: found[name] for name in found if name.endswith(("Tiling", "Amount"))}

    assert varying("MI") == {
        **{f"LayerParameter {n} Tiling": value for n, value in enumerate(("1.0", "2.0", "30.0"))},
        "BlendParameter 0 Amount": "0.0",
        "BlendParameter 1 Amount": "0.25",
    }
    assert varying("MI_Child") == {
        "LayerParameter 0 Tiling": "1.0",
        "LayerParameter 1 Tiling": "30.0",
        "BlendParameter 0 Amount": "0.25",
    }
    assert varying("MI_Plain") == varying("MI") | {"LayerParameter 1 Tiling": "20.0"}
    query = """SELECT name, Parameter.Tiling, Parameter.Shine, Parameter.Depth, Parameter.Amount
               FROM MaterialInstance WHERE name <> 'MI_Plain'"""
    assert set(project.rows(query)) == {
        ("MI", None, 0.5, 9.0, None),
        ("MI_Child", None, 0.5, 9.0, 0.25),
        ("MI_Lost", None, None, 9.0, None),
    }


@pytest.mark.slow
def test_what_is_unread_or_disputed_is_unknown(project):
    material(project, "MF", node("Twice", 1.0), class_name="MaterialFunction")
    call = ("MaterialFunctionCall", {"MaterialFunction": ref("MF")})
    material(project, "M", node("Wet", 0.0), node("Twice", 2.0), call)
    instance(project, "MI", "M", ScalarParameterValues=OPAQUE, BasePropertyOverrides=OPAQUE)
    instance(project, "MI_Child", "MI")
    instance(project, "MI_Sure", "MI", override("Wet", 0.5))
    instance(project, "MI_Lost", "Absent")
    project.configure(
        """[[rule]]
        id = "wet"
        class = "MaterialInterface"
        require = 'coalesce("Parameter.Wet", 0) < 1'
        [[rule]]
        id = "sides"
        class = "MaterialInterface"
        require = "NOT TwoSided"
        """
    )

    findings = project.open().check(select=["wet", "sides"]).findings.to_pylist()

    assert parameters(project, "M") == {"Wet": "0.0", "Twice": None}
    assert parameters(project, "MI_Child") == {"Wet": None, "Twice": None}
    told = {(each["rule"], each["package"][6:]): str(each) for each in findings}
    assert {package for rule, package in told if rule == "wet"} == {"MI", "MI_Child"}
    assert "readable" in told["wet", "MI_Child"]
    assert "readable" in told["sides", "MI_Child"]
    assert "Restore /Game/Absent" in told["sides", "MI_Lost"]


@needs_corpus
def test_real_layers_have_the_parameters_that_the_engine_cached(notices):
    index = ueindex.open(CORPUS.parent / "graph-samples/material-layers", reporter=notices)
    cached = r"""
        SELECT concat_ws(' ', min(value) FILTER (path LIKE '%.Association'),
                         min(value) FILTER (path LIKE '%.Index')),
               min(value) FILTER (path LIKE '%.Name')
        FROM properties WHERE path LIKE 'CachedLayerParameters.RuntimeEntries%.ParameterInfos[%'
        GROUP BY regexp_replace(path, '\w+$', '')"""
    ours = """SELECT layer, name FROM material_parameters
              WHERE package LIKE '%/MI_%' AND layer NOTNULL AND kind <> 'static_switch'"""

    # The sample lacks the functions that hold the parameters of layers 0 and 4.
    wanted = {each for each in rows(index.sql(cached)) if each[0][-1] not in "04"}
    assert set(rows(index.sql(ours))) == wanted
    assert len(wanted) == 12
