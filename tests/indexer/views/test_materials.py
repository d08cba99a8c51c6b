"""Parameters and settings through the chain of parents, and what a texture weighs."""

import json
import struct
from collections import defaultdict

import pytest

import ueindex
from corpus import CORPUS, needs_corpus
from projects import rows
from ueparse.builder import Enum, Name, Raw, Ref, Struct

NODE = "/Script/Engine.MaterialExpression"


def material(project, package, class_name="Material", nodes=(), **properties):
    with project.package(package) as builder:
        asset = builder.add_asset(class_name, properties=properties)
        for number, (kind, stored) in enumerate(nodes):
            builder.add_object(f"Node_{number}", NODE + kind, stored, outer=asset)


def instance(project, package, parent, scalars=(), switches=(), **base):
    def info(name):
        return {"ParameterInfo": Struct("MaterialParameterInfo", {"Name": Name(name)})}

    stored = {"Parent": reference(parent)}
    if scalars:
        stored["ScalarParameterValues"] = [
            Struct("ScalarParameterValue", info(name) | {"ParameterValue": value})
            for name, value in scalars
        ]
    if switches:
        elements = [
            Struct("StaticSwitchParameter", info(name) | {"Value": value, "bOverride": is_override})
            for name, value, is_override in switches
        ]
        stored["StaticParametersRuntime"] = Struct("Set", {"StaticSwitchParameters": elements})
    if base:
        stored["BasePropertyOverrides"] = Struct("MaterialInstanceBasePropertyOverrides", base)
    material(project, package, "MaterialInstanceConstant", **stored)


def reference(package):
    return Ref(f"{package}.{package.rpartition('/')[2]}")


@pytest.fixture
def family(project):
    declares = [("ScalarParameter", {"ParameterName": Name("Wet Ness"), "DefaultValue": 0.25})]
    material(project, "/Game/MF", "MaterialFunction", declares)
    nodes = [
        ("ScalarParameter", {"ParameterName": Name("Roughness")}),
        ("StaticSwitchParameter", {"ParameterName": Name("Snow")}),
        ("MaterialFunctionCall", {"MaterialFunction": reference("/Game/MF")}),
    ]
    material(project, "/Game/M", nodes=nodes, BlendMode=Enum("EBlendMode::BLEND_Translucent"))
    masked = Enum("EBlendMode::BLEND_Masked")
    scalars = [("roughness", 0.75), ("Gone", 1.0), ("RefractionDepthBias", 0.0)]
    instance(project, "/Game/MI", "/Game/M", scalars, [("Snow", True, False)], BlendMode=masked)
    instance(
        project, "/Game/MI_Deep", "/Game/MI", (), [("Snow", True, True)], bOverride_BlendMode=True
    )
    instance(project, "/Game/MI_Lost", "/Game/Absent", [("Roughness", 1.0)])
    instance(project, "/Game/MI_Loop", "/Game/MI_Loop")
    return project


def test_a_value_comes_from_the_nearest_that_gives_one(family):
    query = """SELECT name, value, overridden, source, is_declared FROM material_parameters
               WHERE package = '/Game/MI_Deep' AND name <> 'RefractionDepthBias'"""

    assert sorted(family.rows(query)) == [
        ("Gone", "1.0", False, "/Game/MI", False),
        ("Snow", "True", True, "/Game/MI_Deep", True),
        ("Wet Ness", "0.25", False, "/Game/MF", True),
        ("roughness", "0.75", False, "/Game/MI", True),
    ]


def test_an_orphan_is_unknown_where_a_parent_is_missing(family):
    query = """SELECT package, name, is_declared FROM material_parameters
               WHERE overridden AND is_declared IS NOT true"""

    assert family.rows(query) == [("/Game/MI", "Gone", False), ("/Game/MI_Lost", "Roughness", None)]


@pytest.mark.slow
def test_a_parameter_is_a_key(family):
    def names(query):
        return family.open().find(f"IsA=MaterialInterface {query}")["name"].to_pylist()

    assert names("Parameter.Roughness>0.5") == ["MI", "MI_Deep", "MI_Lost"]
    assert names("Parameter.WetNess=0.25") == ["M", "MI", "MI_Deep"]


def test_only_a_flag_overrides_a_setting(family):
    assert family.rows("SELECT name, BlendMode, TwoSided FROM MaterialInterface") == [
        ("M", "BLEND_Translucent", False),
        ("MI", "BLEND_Translucent", False),
        ("MI_Deep", "BLEND_Opaque", False),
        ("MI_Loop", None, None),
        ("MI_Lost", None, None),
    ]


def test_switch_sets_are_counted_under_their_master(family):
    assert family.rows("SELECT master, switches, materials FROM material_switch_sets") == [
        ("/Game/M", "Snow=False", 2),
        ("/Game/M", "Snow=True", 1),
    ]


NO_MIPMAPS = {"MipGenSettings": "TMGS_NoMipmaps"}


def downscale(factor):
    return {"Downscale": Raw("PerPlatformFloat", struct.pack("<ifi", 0, factor, 0))}


@pytest.mark.parametrize(
    ("tags", "stored", "expected"),
    [
        ({"Dimensions": "8x4", "Format": "DXT1"}, {}, (8, 4, 16 + 8 + 8 + 8)),
        ({"Dimensions": "64x16", "Format": "G8"}, {"MaxTextureSize": 8, "LODBias": 1}, (4, 1, 7)),
        ({"Dimensions": "6x6", "Format": "B8G8R8A8"}, {}, (6, 6, 144 + 36 + 4)),
        ({"Dimensions": "8x8", "Format": "G8", **NO_MIPMAPS}, {"LODBias": 2}, (8, 8, 64)),
        ({"Dimensions": "8x8", "Format": "G8", **NO_MIPMAPS}, downscale(2.0), (4, 4, 16)),
        ({"Dimensions": "8x8", "Format": "G8", **NO_MIPMAPS}, downscale(3.0), (None, None, None)),
        (
            {"Dimensions": "4x4", "HasAlphaChannel": "True", "LODGroup": "TEXTUREGROUP_UI"},
            {},
            (4, 4, 16),
        ),
        (
            {"Dimensions": "6x3", "Format": "G8"},
            {"PowerOfTwoMode": Enum("ResizeToSpecificResolution"), "ResizeDuringBuildX": 10},
            (10, 3, 30 + 5 + 2 + 1),
        ),
        ({"Dimensions": "4x4", "Format": "Novel"}, {}, (4, 4, None)),
        ({"Format": "DXT1"}, {}, (None, None, None)),
    ],
)
def test_a_textures_size_in_the_game(project, tags, stored, expected):
    project.asset("/Game/T", tags=tags, properties=stored)

    query = "SELECT GameDimensions.x, GameDimensions.y, EstimatedBytes - 1200 FROM Texture2D"

    assert project.rows(query) == [expected]


@needs_corpus
@pytest.mark.slow
def test_real_materials_have_the_expected_parameters(notices):
    by_project = defaultdict(list)
    for line in (CORPUS.parent / "expected/objects.jsonl").read_text().splitlines():
        if (each := json.loads(line))["kind"].startswith("material"):
            by_project[each["project"]].append(each)
    assert sum(map(len, by_project.values())) == 131
    for folder, lines in by_project.items():
        index, own = ueindex.open(CORPUS.parent / folder, reporter=notices), defaultdict(dict)
        query = "SELECT package, kind, name, value FROM material_parameters WHERE source = package"
        for package, kind, name, value in rows(index.sql(query)):
            own[package].setdefault(kind, {})[name] = value
        query = """SELECT package, count(*) FROM objects WHERE class LIKE 'MaterialExpression%'
                   AND class <> 'MaterialExpressionComment' GROUP BY 1"""
        nodes = dict(rows(index.sql(query)))
        for line in lines:
            found = own[line["package"]]
            if line["kind"] != "material_instance":
                assert {kind: sorted(found[kind]) for kind in found} == line["parameters"], line
                assert nodes.get(line["package"], 0) == line["expressions"], line
                continue
            for kind, convert in (("scalar", float), ("static_switch", lambda v: v == "True")):
                pairs = sorted([n, convert(v)] for n, v in found.get(kind, {}).items())
                assert pairs == line[kind], line
            for kind in ("vector", "texture"):
                assert sorted(found.get(kind, ())) == line[kind], line
            asked = "SELECT path FROM properties WHERE package = ? AND value = 'True'"
            paths = (
                [path for (path,) in rows(index.sql(asked, [line["package"]]))]
                if line["base"]
                else []
            )
            assert (
                sorted(p.partition("bOverride_")[2] for p in paths if "bOverride_" in p)
                == line["base"]
            )


def test_a_chain_of_parents_may_have_any_length(project):
    nodes = [("ScalarParameter", {"ParameterName": Name("Wet")})]
    material(project, "/Game/M0", nodes=nodes, TwoSided=True)
    for n in range(70):
        instance(project, f"/Game/M{n + 1}", f"/Game/M{n}", [("Wet", float(n))] * (n % 7 == 0))

    query = """SELECT p.package, number, is_declared, master, TwoSided
               FROM material_parameters p JOIN MaterialInstance USING (package)"""
    assert set(project.rows(query)) == {
        (f"/Game/M{n + 1}", n // 7 * 7, True, "/Game/M0", True) for n in range(70)
    }
