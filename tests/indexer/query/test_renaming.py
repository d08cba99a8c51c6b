"""An asset that was saved under an old name is judged under the new one."""

import pytest

import ueindex
from corpus import needs_corpus
from projects import rows
from ueparse.builder import Enum, Ref, Struct

GUN, WEAPON = "/Script/Game.Gun", "/Script/Game.Weapon"
TO_WEAPON = f'ClassRedirects=(OldName="{GUN}",NewName="{WEAPON}")'
DAMAGE = f'PropertyRedirects=(OldName="{WEAPON}.Damage",NewName="{WEAPON}.BaseDamage")'
CLASSES = '[classes]\nWeapon = "Actor"\nRifle = "Weapon"\nShield = "Actor"\n'


def redirect(project, *lines):
    project.write("Config/DefaultEngine.ini", "\n+".join(("[CoreRedirects]", *lines)))


def stored(project, where="true"):
    return project.rows(f"SELECT object, path, value FROM properties WHERE {where} ORDER BY ALL")


@pytest.mark.slow
def test_an_edit_to_the_ini_takes_effect_at_once_on_an_open_index(project):
    project.asset("/Game/A", GUN, properties={"Damage": 25})
    project.blueprint("BP", GUN)
    project.configure(CLASSES)
    index = project.open()

    def answers():
        queries = (
            "SELECT class_path FROM assets WHERE name = 'A'",
            "SELECT path FROM properties WHERE value = '25'",
            "SELECT ParentClass, is_child_of(package, 'Weapon') IS true FROM Blueprint",
        )
        return [value for query in queries for value in rows(index.sql(query))[0]]

    assert answers() == [GUN, "Damage", GUN, False]
    redirect(project, TO_WEAPON, DAMAGE)
    assert answers() == [WEAPON, "BaseDamage", WEAPON, True]
    assert index.find("Type=Weapon BaseDamage=25")["name"].to_pylist() == ["A"]
    redirect(project)
    assert answers() == [GUN, "Damage", GUN, False]


@pytest.mark.parametrize(
    ("lines", "of_asset", "parent"),
    [
        (["ClassRedirects=(OldName=Gun,NewName=Weapon)"], WEAPON, WEAPON),
        (["ClassRedirects=(OldName=Gun,NewName=Weapon,InstanceOnly=true)"], WEAPON, GUN),
        (["ClassRedirects=(OldName=Gun,Removed=true)"], GUN, GUN),
        (["ClassRedirects=(OldName=Gun,NewName=X)", TO_WEAPON.replace("Gun", "X")], WEAPON, WEAPON),
        ([TO_WEAPON, "ClassRedirects=(OldName=Weapon,NewName=Shield)"], WEAPON, WEAPON),
        (["PackageRedirects=(OldName=/Script/Game,NewName=/Script/X)"], *["/Script/X.Gun"] * 2),
    ],
)
def test_forms_of_class_redirect(project, lines, of_asset, parent):
    project.asset("/Game/A", GUN)
    project.blueprint("BP", GUN)
    project.configure(CLASSES)
    redirect(project, *lines)

    assert project.rows("SELECT class_path FROM assets WHERE name = 'A'") == [(of_asset,)]
    assert project.rows("SELECT ParentClass FROM Blueprint") == [(parent,)]


def test_a_blueprint_inherits_from_a_parent_that_has_moved(project):
    project.blueprint("BP_New", "Actor", defaults={"Damage": 5})
    project.blueprint("BP_Child", "/Game/BP_Old.BP_Old_C")
    redirect(project, "PackageRedirects=(OldName=/Game/BP_Old,NewName=/Game/BP_New)")

    assert project.rows("SELECT Damage FROM Blueprint") == [(5,), (5,)]


def test_a_property_is_renamed_in_its_class_and_below_as_a_tag_too(project):
    project.asset("/Game/Rifle", "/Script/Game.Rifle", properties={"Damage": 1})
    project.asset("/Game/Tagged", WEAPON, {"Damage": 2})
    project.asset("/Game/Shield", "/Script/Game.Shield", {"Damage": 3}, properties={"Damage": 3})
    project.blueprint("BP_Base", WEAPON, defaults={"Damage": 4})
    project.blueprint("BP_Heir", "/Game/BP_Base.BP_Base_C")
    project.configure(CLASSES)
    redirect(project, DAMAGE, "PropertyRedirects=(OldName=Weapon.BaseDamage,NewName=Third)")

    found = project.open().find("", columns=["BaseDamage", "Damage"])
    assert rows(found.select(["name", "BaseDamage", "Damage"])) == [
        ("BP_Base", 4, None),
        ("BP_Heir", 4, None),
        ("Rifle", 1, None),
        ("Shield", None, 3),
        ("Tagged", 2, None),
    ]


@pytest.mark.slow
def test_no_default_stands_in_where_a_redirect_may_apply(project):
    project.asset("/Game/A", "/Script/Game.Rifle", properties={"Damage": 25})
    project.configure("[defaults.Rifle]\nBaseDamage = 10")
    redirect(project, DAMAGE)

    assert project.rows("SELECT Damage, BaseDamage FROM Rifle") == [(25, None)]
    assert stored(project) == [("A", "Damage", "25")]


@pytest.mark.parametrize("engine", ["4.27", "5.4"])
def test_members_are_renamed_only_in_their_own_struct(project, engine):
    hit, armour = Struct("OldHit", {"Damage": 1}), Struct("Armour", {"Damage": 2})
    project.asset("/Game/A", properties={"Hit": hit, "Hits": [hit], "Worn": armour}, engine=engine)
    with project.package("/Game/DT", engine) as builder:
        builder.add_data_table("/Script/Game.OldHit", {"Row": {"Damage": 3}})
    redirect(
        project,
        "StructRedirects=(OldName=OldHit,NewName=Hit)",
        "PropertyRedirects=(OldName=Hit.Damage,NewName=Harm)",
    )

    assert stored(project, "type = 'integer'") == [
        ("A", "Hit.Harm", "1"),
        ("A", "Hits[0].Harm", "1"),
        ("A", "Worn.Damage", "2"),
        ("Row", "Harm", "3"),
    ]
    assert stored(project, "path = 'RowStruct'") == [("DT", "RowStruct", "/Script/Game.Hit")]


def test_components_and_their_properties_are_renamed(project):
    parts = {"Lamp": ("PointLightComponent", {"Glow": 1}), "Box": ("BoxComponent", {"Glow": 2})}
    project.blueprint("BP", WEAPON, components=parts)
    redirect(
        project,
        "PropertyRedirects=(OldName=PointLightComponent.Glow,NewName=Shine)",
        'ClassRedirects=(OldName=Weapon,ValueChanges=(("Box","Hull")))',
    )

    assert stored(project, "role = 'component'") == [("Hull", "Glow", "2"), ("Lamp", "Shine", "1")]


@pytest.mark.slow
def test_enum_values_are_renamed_only_in_their_own_enum(project):
    values = {"Rarity": Enum("ERare::Gold"), "Metal": Enum("EMetal::Gold"), "Kind": Ref(GUN)}
    project.asset("/Game/A", WEAPON, {"Rarity": "Gold", "Metal": "Gold"}, properties=values)
    redirect(
        project,
        TO_WEAPON,
        'EnumRedirects=(OldName="ERare",NewName="ERarity",ValueChanges=(("Gold", "Epic")))',
    )

    assert project.rows("SELECT Rarity, Metal, Kind FROM Weapon") == [("Epic", "Gold", WEAPON)]
    assert [row[2] for row in stored(project)] == [WEAPON, "EMetal::Gold", "ERarity::Epic"]


@pytest.mark.parametrize("engine", ["4.27", "5.4"])
def test_members_are_renamed_inside_a_map(project, engine):
    hinge = {"Hinge": ("/Script/Game.Hinge", {"Drive": Struct("Motor", {"Power": 2})})}
    values = {"Lock": Struct("Motor", {"Power": 1}), "Lamp": Struct("Bulb", {"Power": 3})}
    with project.package("/Game/L", engine, ".umap") as builder:
        builder.add_map().add_actor(WEAPON, "Door", properties=values, components=hinge)
    redirect(project, 'PropertyRedirects=(OldName="Motor.Power",NewName="Force")')

    assert [row[1:] for row in stored(project, "contains(path, '.')")] == [
        ("Lamp.Power", "3"),
        ("Lock.Force", "1"),
        ("Drive.Force", "2"),
    ]


@pytest.mark.slow
def test_an_export_holds_the_new_names(project, tmp_path):
    project.asset("/Game/A", GUN, properties={"Damage": 25})
    redirect(project, TO_WEAPON, DAMAGE)
    project.open().export(tmp_path / "out", properties=True)

    export = ueindex.open(tmp_path / "out")
    assert rows(export.sql("SELECT class, BaseDamage FROM Weapon")) == [("Weapon", 25)]
    assert (tmp_path / "out/classes/Weapon.parquet").exists()


@needs_corpus
def test_a_real_enum_value_is_renamed(corpus):
    query = "SELECT value FROM properties WHERE value LIKE 'EAlsInAirRotationMode::Keep%'"

    assert rows(corpus("als-refactored").sql(f"{query} AND class = 'AlsCharacterSettings'")) == [
        ("EAlsInAirRotationMode::KeepViewSpaceRotation",)
    ]
