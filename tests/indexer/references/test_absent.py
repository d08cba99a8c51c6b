"""What is absent is not taken to exist: classes, plugins, redirects' ends and settings."""

import json

import pytest

from projects import LFS_POINTER, rows
from ueindex import UeindexError

RIFLE = "UCLASS() class GAME_API ARifle : public AActor { GENERATED_BODY() };"
OTHER = RIFLE.replace("Rifle", "Carbine")
HEADER = "Source/Game/Public/Rifle.h"


def describe(project, **values):
    project.write("Game.uproject", json.dumps({"EngineAssociation": "5.4"} | values))


def plugins(**enabled):
    return [{"Name": name, "Enabled": is_on} for name, is_on in enabled.items()]


def redirect(project, kind, old, new):
    line = f'+{kind}Redirects=(OldName="{old}",NewName="{new}")'
    project.write("Config/DefaultEngine.ini", f"[CoreRedirects]\n{line}")


def told(project, **options):
    return [(f.rule, f.package, f.outcome) for f in project.open().check(**options).each()]


@pytest.fixture
def game(project):
    describe(project, Modules=[{"Name": "Game"}])
    project.write("Source/Game/Game.Build.cs", ""), project.write("Source/Game/Game.cpp", "")
    project.blueprint("BP", "/Script/Game.Rifle")
    return project


@pytest.mark.parametrize(
    ("files", "is_missing"),
    [
        ({HEADER: OTHER}, True),
        ({HEADER: f"class ARifle;\n// {RIFLE}\n{OTHER}"}, True),
        ({HEADER: f"#if 0\n{RIFLE}\n#endif"}, True),
        ({"Source/New/New.Build.cs": "", "Source/New/A.cpp": "", "Source/New/A.h": RIFLE}, True),
        ({HEADER: RIFLE}, False),
        ({HEADER: RIFLE.replace("ARifle", "ADEPRECATED_Rifle")}, False),
        ({HEADER: "UCLASS() class MY_EXPORT(1) ) ARifle : public AActor {"}, False),
        ({HEADER: "UCLASS( oops"}, False),
        ({HEADER: "DECLARE_WEAPON(Rifle, 3)"}, False),
        ({HEADER: "#define WEAPONS \\\n UCLASS() class A##Kind : public AActor {};"}, False),
        ({HEADER: OTHER, "Script/Rifle.as": "class ARifle : AActor {}"}, False),
        ({HEADER: LFS_POINTER}, False),
        ({"Source/Game/Game.cpp": LFS_POINTER}, False),
        ({"ueindex.toml": '[classes]\nRifle = "Actor"'}, False),
    ],
)
def test_a_class_is_missing_only_if_all_of_its_module_is_known(game, files, is_missing):
    for file, text in files.items():
        game.write(file, text)

    assert told(game) == [("missing-class", "/Game/BP", "failed")] * is_missing


def test_a_module_with_only_its_headers_may_have_any_class(game):
    (game.root / "Source/Game/Game.cpp").unlink(), game.write(HEADER, OTHER)

    assert told(game) == []


@pytest.mark.slow
def test_a_class_redirect_mends_a_rename_unless_it_leads_to_nothing(game):
    game.write(HEADER, OTHER), game.asset("/Game/Placed", "/Script/Game.Rifle")
    assert [rule for rule, _, _ in told(game, listed=[HEADER])] == ["missing-class"] * 2
    redirect(game, "Class", "/Script/Game.Rifle", "/Script/Game.Carbine")
    assert told(game) == []

    redirect(game, "Class", "/Script/Game.Rifle", "/Script/Game.Karbine")

    assert [rule for rule, _, _ in told(game, listed=[HEADER])] == ["missing-reference"] * 2


def test_a_module_that_only_a_redirect_names_may_not_exist(game):
    game.write(HEADER, RIFLE), redirect(game, "Class", "/Script/Game.Rifle", "/Script/Gmae.Rifle")
    assert told(game) == [("missing-reference", "/Game/BP", "unknown")]

    describe(game, Modules=[{"Name": "Game"}], Plugins=plugins(FromFab=True))

    assert told(game) == []


def test_the_classes_of_a_disabled_plugin_load_only_in_content_that_does_not(project):
    (
        project.asset("/Game/DA", "/Script/GunsCore.Rifle"),
        project.asset("/Guns/DA", "/Script/GunsCore.Rifle"),
    )
    project.write(
        "Plugins/Guns/Guns.uplugin", '{"CanContainContent": 1, "Modules": [{"Name": "GunsCore"}]}'
    )
    assert told(project) == []

    describe(project, Plugins=plugins(Guns=False))

    assert told(project) == [("missing-class", "/Game/DA", "failed")]


@pytest.mark.parametrize(
    ("is_bare", "enabled", "outcome"),
    [
        (True, {}, "failed"),
        (True, {"Kit": True}, "failed"),
        (True, {"Water": True}, "unknown"),
        (False, {"Niagara": False, "Water": True}, "unknown"),
        (True, {"Niagara": True, "Water": True}, None),
        (False, {}, None),
    ],
)
def test_a_plugin_of_the_engine_may_be_off(project, is_bare, enabled, outcome):
    project.asset("/Game/M", "Material", hard=["/Niagara/T", "/Engine/T"]), project.asset("/Kit/T")
    project.asset("/Game/NS", "/Script/Niagara.NiagaraSystem")
    describe(project, disableenginepluginsbydefault=is_bare, Plugins=plugins(**enabled))

    expected = [("missing-class", "/Game/NS", outcome), ("missing-reference", "/Game/M", outcome)]
    assert told(project) == expected * bool(outcome)
    project.write("ueindex-baseline.txt", "missing-reference\t/Game/M\t/Niagara/T")
    assert told(project, select="missing-reference") == []


@pytest.mark.parametrize(
    ("kind", "old", "new", "missing"),
    [
        ("Package", "/Game/T", "/Game/Typo", {"/Game/T", "/Game/Gone"}),
        ("Object", "/Game/T.T", "/Game/Typo.Typo", {"/Game/T", "/Game/Gone"}),
        ("Object", "/Game/T.T", "/Game/New.Typo", {"/Game/T", "/Game/Gone"}),
        ("Class", "/Game/BP.BP_C", "/Game/Typo.Typo_C", {"/Game/BP", "/Game/Gone"}),
        ("Class", "BP_C", "Typo_C", {"/Game/BP", "/Game/Gone"}),
        ("Class", "T", "Renamed", {"/Game/Gone"}),
        ("Object", "/Game/Gone.Gone", "/Game/New.New", set()),
        ("Class", "/Game/Gone.Gone_C", "/Game/BP.BP_C", set()),
        ("Class", "/Game/Gone.Gone_C", "/Script/Game.Native", set()),
    ],
)
def test_a_reference_is_missing_if_its_redirect_leads_to_nothing(project, kind, old, new, missing):
    project.asset("/Game/T"), project.asset("/Game/New"), project.blueprint("BP")
    project.asset("/Game/M", "Material", hard=["/Game/T", "/Game/BP", "/Game/Gone"])
    redirect(project, kind, old, new)

    assert {each.key for each in project.open().check().each()} == missing


def test_refs_follows_a_redirect_away_from_a_file(project):
    project.asset("/Game/T"), project.asset("/Game/M", "Material", hard=["/Game/T"])
    redirect(project, "Package", "/Game/T", "/Game/Typo")

    found = project.open().refs("M").rows.select(["package", "status", "via"])

    assert rows(found) == [("/Game/Typo", "missing", "/Game/T")]


def test_nothing_is_unused_while_a_module_is_absent(game):
    game.asset("/Game/T"), game.file("/Game/BP").unlink()
    describe(game, Modules=[{"Name": "Game"}, {"Name": "Tools"}])
    game.write("Binaries/Win64/UnrealEditor-Game.dll", b"\0")
    index = game.open()
    with pytest.raises(UeindexError, match=r'absent_modules = \["Tools"\]'):
        index.unused()
    found = index.unused(undecided=True)
    assert (len(found.assets), found.undecided["package"].to_pylist()) == (0, ["/Game/T"])
    assert index.usage("T").verdict == "undecided"

    game.configure('[references]\nabsent_modules = ["tools"]')

    assert index.unused().assets["package"].to_pylist() == ["/Game/T"]


@pytest.mark.parametrize(
    "file",
    ["Game.uproject", "Plugins/Kit/Kit.uplugin", "Config/DefaultEngine.ini", "ueindex.toml"],
)
def test_a_setting_that_is_an_lfs_pointer_is_named(project, file):
    project.asset("/Kit/T"), project.write(file, LFS_POINTER.replace("\n", "\r\n"))
    index, problem = project.open(), f"{file}: This is a Git LFS pointer"

    assert (len(index.find("Type=Texture2D")), problem in project.notices) == (1, True)
    for question in (index.check, index.unused, lambda: index.check(["/Kit/T"])):
        with pytest.raises(UeindexError, match=f"{problem}.*git lfs pull"):
            question()


@pytest.mark.parametrize("file", ["more.toml", "ueindex-baseline.txt"])
def test_so_are_rules_and_baselines(project, file):
    project.asset("/Game/T"), project.configure('[check]\ninclude = "more.toml"')
    project.write("more.toml", ""), project.write(file, LFS_POINTER)

    with pytest.raises(UeindexError, match=f"{file}: This is a Git LFS pointer"):
        project.open().check()
