"""The property reader on real packages."""

import json
import struct
from functools import cache

import pytest

import ueparse
from corpus import CORPUS, ENGINE_PROJECTS, expected, needs_corpus, sound_files
from export_mutants import mutants, stored_values_of
from ueparse.properties import property_trees

pytestmark = needs_corpus


@cache
def packages():
    lines = [line for line in expected("packages") if line["status"] == "ok"]
    found = []
    for batch in ueparse.read_batches([str(file) for file in sound_files()]):
        found += [batch.package(position) for position in range(len(batch.paths))]
    rows = stored_values_of([each.path for each in found], [line["package"] for line in lines])
    return list(zip(lines, found, rows, strict=True))


def values_of(project, name):
    (rows,) = (
        rows
        for line, _, rows in packages()
        if line["project"] == project and line["package"].endswith(f"/{name}")
    )
    return {(name, role, path): (kind, value) for name, role, path, kind, value in rows}


def agrees(kind, text, wanted):
    if isinstance(wanted, float):
        narrowed = struct.unpack("f", struct.pack("f", float(text)))[0]
        return kind == "float" and wanted in (float(text), narrowed)
    return text == str(wanted) and (kind == "boolean") == isinstance(wanted, bool)


@pytest.mark.slow
def test_every_expected_value_matches():
    found = {
        (line["project"], line["package"], name, path): (kind, value)
        for line, _, rows in packages()
        for name, _, path, kind, value in rows
    }
    wanted = {
        (line["project"], line["package"], line["object"], path): value
        for line in expected("properties")
        for path, value in line["values"].items()
    }

    assert len(wanted) > 1000
    assert [
        (key, value, found.get(key))
        for key, value in wanted.items()
        if key not in found or not agrees(*found[key], value)
    ] == []


def test_nothing_is_unread_and_no_path_repeats():
    for line, _, rows in packages():
        assert [row for row in rows if row[3] == "unread"] == [], line["file"]
        assert len({(row[0], row[2]) for row in rows}) == len(rows), line["file"]


def test_trees_hold_every_asset_and_decode_bulk_too():
    for line, package, rows in packages():
        trees = property_trees(package, line["package"])
        assets = {a["name"] for a in line["assets"] if not a["class"].endswith("GeneratedClass")}

        assert {row[0] for row in rows if row[1] == "asset"} <= assets <= set(trees), line["file"]
        assert "$unread" not in json.dumps(trees, allow_nan=False), line["file"]


def test_class_defaults_and_native_components():
    values = values_of("gas-documentation", "BP_HeroCharacter")
    own = "/Game/GASDocumentation/Characters/Hero/BP_HeroCharacter"
    defaults = "Default__BP_HeroCharacter_C"

    assert values[defaults, "defaults", "CharacterAbilities"] == ("length", "7")
    assert values[defaults, "defaults", "GunComponent"] == ("reference", f"{own}.{defaults}:Gun")
    assert values["CharacterMesh0", "component", "RelativeRotation.Yaw"] == ("float", "-90.0")
    assert values["CameraBoom", "component", "RelativeLocation.Z"] == ("float", "78.49226")


def test_component_templates_go_by_their_variable():
    values = values_of("als-refactored", "B_Als_MovingObject")

    assert "component" in {role for _, role, _ in values}
    assert not [name for name, _, _ in values if name.endswith("_GEN_VARIABLE")]


def test_data_table_rows():
    values = values_of("samples/als-community", "FootstepDataTable")

    assert values["Default", "row", "SurfaceType"] == ("enum", "SurfaceType_Default")
    assert values["Default", "row", "Sound"][1].endswith("/Footstep_Cue.Footstep_Cue")


def test_sample_arrays_keep_their_length_and_are_marked():
    name = "Crouch_Idle_Rifle_Hip"
    values = values_of("gas-documentation", name)

    assert values[name, "asset", "CompressedTrackOffsets"] == ("length", "244")
    kind, text = values[name, "asset", "CompressedTrackOffsets[*]"]
    assert (kind, text.split(",")[0]) == ("bytes", "976 bytes")


@pytest.mark.parametrize("project", ENGINE_PROJECTS)
def test_every_engine_gives_the_same_references(project):
    values = values_of(project, "SimpleRefsRoot")
    targets = {
        value.partition(".")[0]
        for (_, role, _), (kind, value) in values.items()
        if (role, kind) == ("defaults", "reference")
    }

    assert targets >= {
        "/Game/SimpleRefs/SimpleRefsDefaultsRef",
        "/Game/SimpleRefs/SimpleRefsSoftRef",
    }


@pytest.mark.parametrize(
    "file",
    [
        "versions/UE410/Content/SimpleRefs/SimpleRefsRoot.uasset",
        "versions/UE56/Content/SimpleRefs/SimpleRefsRoot.uasset",
        "gas-documentation/Content/GASDocumentation/Blueprints/BP_DamageVolume.uasset",
        "samples/als-community/Content/AdvancedLocomotionV4/Data/DataTables/FootstepDataTable.uasset",
        "als-refactored/Content/ALS/Animations/Actions/GetUp/AM_Als_GetUp_Back.uasset",
    ],
)
def test_mutated_packages_give_rows_or_an_asset_error(file, tmp_path):
    unread = 0
    for package in mutants(CORPUS / file, tmp_path, 120):
        try:
            text = json.dumps(property_trees(package, "/Game/A"), allow_nan=False)
        except ueparse.AssetError:
            continue
        unread += "$unread" in text

    assert unread
