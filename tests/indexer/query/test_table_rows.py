"""A DataTable, asked as a table."""

import pytest

import ueindex
from corpus import CORPUS, needs_corpus
from projects import rows
from ueparse.builder import Name, Raw, Struct

ROW = "/Script/Game.WeaponRow"


def table(project, package, **weapons):
    with project.package(package) as builder:
        builder.add_data_table(ROW, weapons)


@pytest.fixture
def weapons(project):
    def row(damage, *ammo):
        stats = Struct("Stats", {"Range": damage * 2, "bLoud": damage > 9})
        return {"Damage": damage, "Label": f"D{damage:g}", "Stats": stats, "Ammo": [*ammo]}

    table(project, "/Game/DT_Guns", Rifle=row(10.0, Name("A"), Name("B")), Pistol=row(9.0))
    table(project, "/Game/Old/DT_Bows", Bow=row(100.0))
    return project


def test_each_field_is_a_typed_column(weapons):
    found = weapons.open().sql("SELECT * FROM dt_guns").to_pylist()

    assert found[0] == {
        "package": "/Game/DT_Guns",
        "name": "Rifle",
        "class": "WeaponRow",
        "Ammo": 2,
        "Ammo[*]": ["A", "B"],
        "Damage": 10.0,
        "Label": "D10",
        "Stats.bLoud": True,
        "Stats.Range": 20.0,
    }
    assert weapons.rows("SELECT Label, Stats, Stats.Range FROM DT_Guns WHERE Damage < 10") == [
        ("D9", {"Range": 18.0, "bLoud": False}, 18.0)
    ]


@pytest.mark.slow
def test_a_package_or_a_row_struct_names_tables_too(weapons, tmp_path):
    export = ueindex.open(weapons.open().export(tmp_path / "out", properties=True))
    query = "SELECT name FROM WeaponRow ORDER BY Damage"

    assert weapons.rows('SELECT name FROM "/Game/Old/DT_Bows"') == [("Bow",)]
    assert weapons.rows(query) == rows(export.sql(query)) == [("Pistol",), ("Rifle",), ("Bow",)]


def test_an_export_of_tags_refuses(weapons, tmp_path):
    export = ueindex.open(weapons.open().export(tmp_path / "out"))

    with pytest.raises(ueindex.QueryError, match="only tags are at hand"):
        export.sql("FROM DT_Guns")


def test_a_field_that_is_called_name_is_pointed_out(project, notices):
    table(project, "/Game/DT", Row={"Name": "Field"})

    assert project.rows("SELECT name, tag_Name FROM DT") == [("Row", "Field")]
    assert "tag_Name" in notices


@pytest.mark.parametrize("stored", [{}, {"Damage": Raw("NovelProperty", b"1234")}])
def test_a_rule_does_not_pass_over_what_a_row_does_not_tell(project, stored):
    table(project, "/Game/DT", Plain={"Damage": 1.0}, Odd=stored)
    query = "SELECT package, name AS key FROM DT WHERE Damage > 5"
    project.configure(f'[[rule]]\nid = "x"\nquery = "{query}"')

    assert [each.outcome for each in project.open().check(select="x").each()] == ["unknown"]


def test_rows_that_cannot_be_read_are_reported(project, notices):
    with project.package("/Game/DT") as builder:
        index = builder.add_data_table(ROW, {})
        row = builder.encoder.name("A") + builder.encoder.tag_list({"Damage": 1.0})
        builder.set_rest(index, lambda: b"\x02\0\0\0" + row + b"\xff" * 24)

    assert project.rows("SELECT name FROM DT WHERE Damage < 5") == [("A",)]
    assert "nknown" in notices


def test_a_composite_table_is_refused(project):
    project.asset("/Game/CDT", "CompositeDataTable", {"RowStructure": ROW})

    with pytest.raises(ueindex.QueryError, match="composite"):
        project.rows("FROM CDT")


@needs_corpus
def test_a_real_table():
    index = ueindex.open(CORPUS / "samples" / "als-community")
    query = "SELECT DecalLifeSpan, DecalSize.Z, DecalSpawnType FROM FootstepDataTable"

    assert rows(index.sql(query)) == [(10.0, 20.0, "Attached")]
