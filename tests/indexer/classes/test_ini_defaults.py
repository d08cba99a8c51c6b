"""What the project's .ini files give to a `UPROPERTY(Config)`."""

import json

import pytest

import ueindex
from projects import Project, rows
from ueindex.classes.ancestry import Ancestry
from ueindex.classes.declarations import Declarations
from ueindex.classes.defaults import Defaults
from ueindex.classes.evidence import Packages
from ueindex.classes.redirects import Redirects
from ueindex.project import find_project
from ueindex.project.files import Overlay

HEADER = """
UENUM() enum class EKind { Ice, Fire };
USTRUCT() struct FStats { UPROPERTY() float Range = 7; UPROPERTY() FVector Offset; };
UCLASS(Config=Game) class UWeapon : public UDataAsset {
    UPROPERTY(Config) float Damage = 1;
    UPROPERTY(GlobalConfig) int32 Shared = 1;
    UPROPERTY() float Plain = 1;
    UPROPERTY(Config, meta=(ConsoleVariable="w.Loud")) bool bLoud;
    UPROPERTY(Config) EKind Kind;
    UPROPERTY(Config) FText Title;
    UPROPERTY(Config) FString ApiKey;
    UPROPERTY(Config) FKey Trigger;
    UPROPERTY(Config) TSoftObjectPtr<UObject> Icon;
    UPROPERTY(Config) FStats Stats;
    UPROPERTY(Config) TArray<FName> Slots;
    UPROPERTY(Config) TMap<FName, int32> Costs;
};
UCLASS() class URocket : public UWeapon { URocket() { Damage = 2; } };
UCLASS(Config=Arms) class UBow : public UWeapon {};
UCLASS(PerObjectConfig) class UMine : public UWeapon {};
UCLASS() class USword : public UWeapon { void PostInitProperties() { Damage *= 2; } };
UCLASS(Config=Game) class UService : public UObject { UPROPERTY(Config) FString Login; };
"""
WEAPON = "[/Script/Game.Weapon]\n"
ROCKET = "\n[/Script/Game.Rocket]\n"
BLUEPRINT = "/Game/BP.BP_C"


@pytest.fixture(scope="module")
def defaults_with(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("ini"))
    project.write("Source/Game/Weapon.h", HEADER)
    project.write("Game.uproject", '{"Modules": [{"Name": "Game"}]}')
    found = find_project(project.root)

    def make(game, **others):
        files = {f"Default{name}.ini": text for name, text in {"Game": game, **others}.items()}
        contents = {found.root / "Config" / name: text.encode() for name, text in files.items()}
        declarations = Declarations.of(found._replace(files=Overlay(contents)))
        packages = Packages(lambda _: [], lambda _: None, list)
        return Defaults(Ancestry(packages, declarations, Redirects([], bool, list)), declarations)

    return make


@pytest.mark.parametrize(
    ("text", "owner", "path", "value"),
    [
        ("", "Weapon", "Damage", "1.0"),
        (f"{WEAPON}damage = 12.5f", "Weapon", "Damage", "12.5"),
        (f"{WEAPON}Damage=3", "Rocket", "Damage", "3.0"),
        (f"{WEAPON}Damage=3{ROCKET}Damage=4", "Rocket", "Damage", "4.0"),
        (f"{WEAPON}Shared=3{ROCKET}Shared=4", "Rocket", "Shared", "3"),
        (f"{WEAPON}Shared=3", "Bow", "Shared", "3"),
        (f"{WEAPON}Plain=3", "Weapon", "Plain", "1.0"),
        ("[/Script/Old.Weapon]\nDamage=3", "Weapon", "Damage", "1.0"),
        (f"{WEAPON}w.Loud=1", "Weapon", "bLoud", "True"),
        (f"{WEAPON}Kind=fire", "Weapon", "Kind", "Fire"),
        (f'{WEAPON}Title=NSLOCTEXT("A", "B", "Big gun")', "Weapon", "Title", "Big gun"),
        (f"{WEAPON}Trigger=SpaceBar", "Weapon", "Trigger.KeyName", "SpaceBar"),
        (f"{WEAPON}Icon=\"Texture2D'/Game/T.T'\"", "Weapon", "Icon", "/Game/T.T"),
        (f"{WEAPON}Stats=(Offset=(X=1, Y=2))", "Weapon", "Stats.Offset.Y", "2.0"),
        (f"{WEAPON}Stats=(Offset=(X=1, Y=2))", "Weapon", "Stats.Range", "7.0"),
        (f"{WEAPON}Stats=(Range=3){ROCKET}Stats=(Offset=(X=1))", "Rocket", "Stats.Range", "3.0"),
        (
            f"{WEAPON}+Slots=A\n+Slots=A\n+Slots=B\n.Slots=B\n+Slots=C\n-Slots=C",
            "Weapon",
            "Slots",
            "3",
        ),
        (f"{WEAPON}Slots[0]=A\nSlots[1]=B", "Weapon", "Slots", None),
        (f'{WEAPON}Costs=(("A",1),("B",2))', "Weapon", "Costs", None),
        (f"{WEAPON}Damage=much", "Weapon", "Damage", None),
        (f"{WEAPON}Kind=Water", "Weapon", "Kind", None),
        (f"{WEAPON}Damage=3", "Mine", "Damage", None),
        (f"{WEAPON}Damage=3", "Sword", "Damage", None),
        ("[/Script/Engine.WorldSettings]\nTimeBetween=2.5", "WorldSettings", "TimeBetween", "2.5"),
        ("[/Script/Engine.Actor]\nTimeBetween=2.5", "WorldSettings", "TimeBetween", None),
        ("[/Script/Engine.WorldSettings]\n+Volumes=A", "WorldSettings", "Volumes", None),
        ("[/Script/Engine.Character]\nJumpMaxCount=2", "Character", "JumpMaxCount", None),
    ],
)
def test_the_value_that_the_lines_give(defaults_with, text, owner, path, value):
    assert defaults_with(text).of(owner, path).value == value


def test_a_class_reads_the_config_that_it_names(defaults_with):
    defaults = defaults_with(
        f"{WEAPON}Damage=3", Arms=f"\n{WEAPON}Damage=4", Engine=f"{ROCKET}Damage=5"
    )

    assert defaults.of("Bow", "Damage")[:2] == ("4.0", "config, Config/DefaultArms.ini:3")
    assert defaults.of("Rocket", "Damage").value == "3.0"
    assert defaults.of("Bow", "Damage").set_by == "Weapon"


def test_a_blueprints_own_section(project):
    project.write("Source/Game/Weapon.h", HEADER)
    project.blueprint("BP", "/Script/Game.Weapon")
    project.write("Config/DefaultGame.ini", f"[{BLUEPRINT}]\nDamage=3\nShared=3\nPlain=3\nOwn=True")

    def values(session):
        defaults = Defaults(session.ancestry, session.declarations)
        paths = ("Damage", "Shared", "Plain", "Own", "Kind")
        return [
            found and found.value for found in (defaults.configured(BLUEPRINT, p) for p in paths)
        ]

    assert project.open()._workspace.ask(values) == ["3.0", None, None, "True", None]


@pytest.mark.slow
def test_an_export_holds_the_values_but_no_secret(project, tmp_path):
    project.write("Source/Game/Weapon.h", HEADER)
    project.asset("/Game/DA", "/Script/Game.Weapon")
    secrets = "ApiKey=hunter2\n[/Script/Game.Service]\nLogin=hunter2"
    project.write("Config/DefaultGame.ini", f"{WEAPON}Damage=12.5\n{secrets}")
    project.open().export(tmp_path / "out", properties=True)
    described = next((tmp_path / "out").glob("*.json"))
    query = "SELECT Damage, ApiKey FROM Weapon"

    assert "hunter2" not in described.read_text()
    assert rows(ueindex.open(tmp_path / "out").sql(query)) == [(12.5, None)]
    older = {key: part for key, part in json.loads(described.read_text()).items() if key != "ini"}
    described.write_text(json.dumps(older))
    assert rows(ueindex.open(tmp_path / "out").sql(query)) == [(None, None)]


def test_an_export_holds_the_values_of_a_class_that_only_inner_objects_have(project, tmp_path):
    project.write("Source/Game/Weapon.h", HEADER)
    project.write("Config/DefaultGame.ini", f"{WEAPON}Damage=12.5")
    with project.package("/Game/Rack") as builder:
        rack = builder.add_object("Rack", "/Script/Engine.DataAsset", {})
        builder.add_object("Held", "/Script/Game.Weapon", {}, outer=rack)
    project.open().export(tmp_path / "out", properties=True)

    assert rows(ueindex.open(tmp_path / "out").sql("SELECT Damage FROM Weapon")) == [(12.5,)]
