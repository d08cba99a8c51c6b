"""Rules and queries on Blueprints and assets of the project's own C++ classes."""

import tomllib

import pytest

import ueindex
from projects import rows
from ueindex.rules.output import text

HEADER = """UENUM() enum class EStance : uint8 { Idle, Crouched };
UCLASS() class GAME_API AHero : public ACharacter
{
    AHero();
    UPROPERTY(EditAnywhere) EStance Stance;
    UPROPERTY(EditAnywhere) FName Socket;
};
UCLASS() class GAME_API UGun : public UDataAsset { UPROPERTY(EditAnywhere) int32 Ammo = 30; };
"""
SOURCE = """AHero::AHero()
{
    PrimaryActorTick.bCanEverTick = false;
    GetCharacterMovement()->MaxWalkSpeed = 2 * 150.f;
    Socket = Sockets::Best();
}
"""
TICKS = "PrimaryActorTick.bCanEverTick"


@pytest.fixture
def game(project):
    project.write("Source/Game/Hero.h", HEADER)
    project.write("Source/Game/Hero.cpp", SOURCE)
    project.asset("/Game/DA_Gun", "/Script/Game.Gun")
    with project.package("/Game/BP_Hero") as builder:
        builder.add_blueprint("/Script/Game.Hero")
    return project


@pytest.mark.slow
def test_values_come_from_the_source_in_a_project_and_its_export(game, tmp_path):
    query = f"""SELECT {TICKS}, "{TICKS}_source", Stance, bReplicates_source,
                       "CharMoveComp.MaxWalkSpeed", "CharMoveComp.MaxWalkSpeed_source",
                       (SELECT Ammo + 1 FROM Gun) FROM Blueprint"""
    doubt = "unknown default: Source/Game/Hero.cpp:4 sets it to something that is no literal"
    known = False, "C++ default, Source/Game/Hero.cpp:3", "Idle", "engine default"
    game.open().export(tmp_path / "out", properties=True)

    assert game.rows(query) == [(*known, None, doubt, 31)]
    assert rows(ueindex.open(tmp_path / "out").sql(query)) == game.rows(query)
    ammo = next(row for row in rows(game.open().tags("Gun")) if row[0] == "Ammo")
    assert ammo[1:3] + ammo[5:] == ("C++ default, Source/Game/Hero.h:8", "integer", "30")


def test_an_edit_to_the_source_changes_the_next_answer(game):
    index = game.open()
    assert len(index.find(f"{TICKS}=false")) == 1

    game.write("Source/Game/Hero.cpp", SOURCE.replace("false", "true "))

    assert len(index.find(f"{TICKS}=false")) == 0


def test_a_misspelt_enum_value_is_refused(game, rule):
    game.configure(rule(ancestor="Hero", require="Stance <> 'Crouch'"))

    with pytest.raises(ueindex.ConfigError, match="Crouched"):
        game.open().check()


def test_an_unknown_names_its_line_and_what_to_paste(game, rule, found):
    rules = rule(ancestor="Pawn", require="CharMoveComp.MaxWalkSpeed < 500 AND Socket <> 'Head'")
    game.configure(rules)

    result = game.open().check(select=["r"])
    pasted = [line for line in text.lines(result) if line.startswith("    ")]

    assert found(result) == {"BP_Hero": "unknown"}
    assert "Source/Game/Hero.cpp:4" in next(result.each()).message
    assert "Source/Game/Hero.cpp:5" in pasted[2]
    filled = "\n".join(pasted).replace("...", "300", 1).replace("...", "'Hand'")
    assert list(tomllib.loads(filled)["defaults"]) == ["Hero"]
    game.configure(rules + filled)
    assert found(game.open().check(select=["r"])) == {}


def test_a_value_is_inherited_through_any_number_of_blueprints(project):
    for n in range(300):
        with project.package(f"/Game/BP_{n}") as builder:
            parent = f"/Game/BP_{n - 1}.BP_{n - 1}_C" if n else "Actor"
            builder.add_blueprint(parent, defaults={"Damage": n} if n in (0, 10) else {})

    assert project.rows(
        """SELECT Damage, Damage_source, bHidden, is_child_of(package, 'BP_0') FROM Blueprint
           WHERE name IN ('BP_9', 'BP_299') ORDER BY 1"""
    ) == [
        (0, "inherited from /Game/BP_0", False, True),
        (10, "inherited from /Game/BP_10", False, True),
    ]
