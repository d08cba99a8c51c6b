"""A texture's size under a device profile."""

import csv
import json

import pytest

import ueindex
from corpus import SHARED, needs_corpus
from projects import Project, rows
from ueindex.project import find_project
from ueindex.project.device_profiles import TextureSettings

PROFILES = """
[GlobalDefaults DeviceProfile]
+TextureLODGroups=(Group=TEXTUREGROUP_Weapon,MaxLODSize=2048,MaxLODSize_VT=512)

[Android DeviceProfile]
+TextureLODGroups=(Group=TEXTUREGROUP_World,MaxLODSize=2048,LODBias=3,MinLODSize=1024)
+TextureLODGroups=(Group=TEXTUREGROUP_UI,MaxLODSize=256,MipGenSettings=TMGS_NoMipmaps)
+TextureLODGroups=(Group=TEXTUREGROUP_Character,LODBias=0)

[Android_Low DeviceProfile]
+TextureLODGroups=(Group=TEXTUREGROUP_World,MaxLODSize=512)
+TextureLODGroups=(Group=TEXTUREGROUP_Character,MaxLODSize=8192,LODBias=2)

[Loop DeviceProfile]
BaseProfileName=Loop
"""
SWITCH = """[Switch DeviceProfile]
DeviceType=Switch
[GlobalDefaults DeviceProfile]
+TextureLODGroups=(Group=TEXTUREGROUP_World,MaxLODSize=128)
"""
GROUPS = ("World", "Character", "UI", "Weapon", "Project01")
SIDES = "SELECT GameDimensions.x FROM Texture2D ORDER BY name"


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("profiles"))
    project.write("Config/DefaultDeviceProfiles.ini", PROFILES)
    project.write("Config/Switch/SwitchDeviceProfiles.ini", SWITCH)
    renderer = "[/Script/Engine.RendererSettings]\nr.VirtualTextures=True"
    project.write("Config/DefaultEngine.ini", renderer)
    for n, group in enumerate((*GROUPS, "Weapon")):
        tags = {"Dimensions": "8192x8192", "Format": "G8", "LODGroup": f"TEXTUREGROUP_{group}"}
        project.asset(f"/Game/T{n}", tags=tags | {"VirtualTextureStreaming": str(n == 5)})
    return project


@pytest.mark.parametrize(
    ("profile", "sides"),
    [
        (None, [8192] * 6),
        ("Windows", [8192, 8192, 8192, 2048, 4096, 512]),
        ("android", [1024, 4096, 8192, 2048, 4096, 512]),
        ("Android_Low", [512, 4096, 8192, 2048, 4096, 512]),
        ("Switch", [128, 8192, 8192, 2048, 4096, 512]),
        ("Loop", [8192, 8192, 8192, 2048, 4096, 512]),
    ],
)
def test_each_group_has_the_limits_that_the_profile_inherits(game, profile, sides):
    assert [side for (side,) in rows(game.open(profile=profile).sql(SIDES))] == sides


def test_an_unknown_profile_is_refused_with_the_known_ones(game):
    with pytest.raises(ueindex.QueryError, match=r"no device profile named Swatch\..*, Switch, "):
        game.open(profile="Swatch").sql("SELECT 1")


@pytest.mark.slow
def test_an_export_keeps_its_profile_and_knows_the_others(game, tmp_path):
    game.open(profile="Android").export(tmp_path, properties=True)

    def side(profile):
        return rows(ueindex.open(tmp_path, profile=profile).sql(SIDES))[0][0]

    assert (side(None), side("Switch")) == (1024, 128)
    older = json.loads((tmp_path / "_ueindex.json").read_text())
    del older["textures"]
    (tmp_path / "_ueindex.json").write_text(json.dumps(older))
    assert side(None) == 8192
    with pytest.raises(ueindex.QueryError, match="export it again"):
        side("Switch")


@pytest.mark.slow
def test_rules_of_one_check_have_their_own_profiles(game):
    kinds = {
        "require": 'class = "Texture2D"\npaths = "/Game/T0"\nrequire = "GameDimensions.x < 1"',
        "query": "query = \"SELECT package, GameDimensions FROM Texture2D WHERE name = 'T0'\"",
    }
    sides = {"": 8192, "Android": 1024, "Switch": 128}
    rules = [
        f'[[rule]]\nid = "{kind}-{side}"\ngroup = "g"\nmessage = "{{GameDimensions}}"\n{text}\n'
        + f'profile = "{profile}"\n' * bool(profile)
        for kind, text in kinds.items()
        for profile, side in sides.items()
    ]
    game.configure("".join(rules))
    found = {each.rule: each.message for each in game.open().check(select=["g"]).each()}
    game.configure(rules[1].replace("Android", "Nokia"))

    assert found == {f"{kind}-{n}": f"{n}x{n}" for kind in kinds for n in sides.values()}
    with pytest.raises(ueindex.ConfigError, match=r"ueindex\.toml.*no device profile named Nokia"):
        game.open().check(select=["g"])


def test_a_virtual_texture_has_mipmaps_only_where_the_project_allows_it(project):
    tags = {"Dimensions": "64x64", "LODBias": 1, "MipGenSettings": "TMGS_NoMipmaps"}
    project.asset("/Game/T", tags=tags | {"VirtualTextureStreaming": "True"})
    plain = project.rows(SIDES)
    project.write(
        "Config/DefaultEngine.ini", "[/Script/Engine.RendererSettings]\nr.VirtualTextures=1"
    )

    assert (plain, project.rows(SIDES)) == ([(64,)], [(32,)])


@needs_corpus
def test_the_engines_groups_are_those_of_the_reference(project):
    groups = TextureSettings.of(find_project(project.root)).groups("Windows")
    with (SHARED / "reference/engine/texture_groups.csv").open() as file:
        expected = {
            name.lower().removeprefix("texturegroup_"): (*map(int, sizes), "NoMip" not in mipmaps)
            for name, *sizes, mipmaps in list(csv.reader(file))[1:]
        }

    assert {name: (*group[:3], group.has_mipmaps) for name, group in groups.items()} == expected
