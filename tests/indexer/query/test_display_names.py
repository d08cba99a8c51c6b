"""Enums made in the editor."""

import subprocess

import pytest

import ueindex
from projects import rows
from ueparse.builder import Enum, Map, Name, Struct, Text


def item(project, name, number):
    kind = {"Kind": Enum(f"E_Kind::NewEnumerator{number}")}
    project.asset(f"/Game/{name}", "DataAsset", properties=kind)


@pytest.fixture
def items(project):
    shown = {Name(f"NewEnumerator{n}"): Text(t) for n, t in enumerate(("Ice", "Hot Fire", "Mud"))}
    project.asset("/Game/E_Kind", "UserDefinedEnum", properties={"DisplayNameMap": Map(shown)})
    item(project, "A", 0)
    item(project, "B", 1)
    return project


@pytest.mark.slow
def test_display_names_show_and_stored_names_match(items):
    index = items.open()
    in_sql = "SELECT name FROM DataAsset WHERE Kind = '{}'"

    assert rows(index.sql("SELECT Kind FROM DataAsset")) == [("Ice",), ("Hot Fire",)]
    for value in ("Hot Fire", "NewEnumerator1"):
        assert rows(index.sql(in_sql.format(value))) == [("B",)]
        assert index.find(f'Type=DataAsset Kind="{value}"')["Kind"].to_pylist() == ["Hot Fire"]
    assert items.rows("SELECT min(value) FROM properties WHERE path = 'Kind'") == [
        ("E_Kind::Hot Fire",)
    ]
    assert "Hot Fire (1), Ice (1)" in index.tags("DataAsset", properties=True)["values"].to_pylist()


@pytest.mark.slow
def test_both_names_match_at_once(items):
    shown = Map({Name("NewEnumerator0"): Text("Hot Fire"), Name("NewEnumerator1"): Text("Ice")})
    items.asset("/Game/E_Other", "UserDefinedEnum", properties={"DisplayNameMap": shown})
    index = items.open()
    both = [("A", "Ice"), ("B", "Hot Fire")]

    def found(test, *given):
        return rows(index.sql(f"SELECT name, Kind FROM DataAsset WHERE {test} ORDER BY 1", given))

    assert found("Kind IN ('Ice', 'NewEnumerator1')") == both
    assert found("Kind = 'newenumerator0' OR Kind = 'Hot Fire'") == both
    assert found("Kind = ? OR Kind = ?", "Ice", "NewEnumerator1") == both
    assert found("Kind LIKE 'NewEnumerator%' AND Kind <> 'Ice'") == both[1:]
    stored = "SELECT package FROM properties WHERE value = 'E_Kind::NewEnumerator1'"
    assert rows(index.sql(stored)) == [("/Game/B",)]
    with pytest.raises(ueindex.QueryError, match="Write 'Hot Fire'"):
        found("Kind IN (SELECT 'NewEnumerator1' FROM assets)")

    rule = '[[rule]]\nid = "{}"\nquery = "SELECT package FROM DataAsset WHERE Kind = \'{}\'"\n'
    items.configure(rule.format("shown", "Ice") + rule.format("stored", "NewEnumerator1"))
    findings = items.open().check(select=["shown", "stored"]).each()
    assert {each.rule: each.package for each in findings} == {
        "shown": "/Game/A",
        "stored": "/Game/B",
    }


@pytest.mark.slow
def test_rules_take_either_name_and_refuse_any_other(items):
    rule = '[[rule]]\nid = "{}"\nclass = "DataAsset"\nrequire = "Kind <> \'{}\'"\n'
    values = {"shown": "Hot Fire", "stored": "NewEnumerator1", "unused": "Mud"}
    items.configure("".join(rule.format(*pair) for pair in values.items()))

    found = {each.rule: each for each in items.open().check(select=list(values)).each()}

    assert {name: each.package for name, each in found.items()} == dict.fromkeys(
        ("shown", "stored"), "/Game/B"
    )
    items.configure(rule.format("typo", "Mudd"))
    with pytest.raises(ueindex.ConfigError, match="Did you mean Mud"):
        items.open().check()


def test_a_member_of_an_editors_struct_has_both_its_names(project):
    stored = f"Damage_2_{'AB' * 16}"
    project.asset("/Game/A", "DataAsset", properties={"Stats": Struct("S_Stats", {stored: 5})})

    for name in ("Damage", stored):
        assert project.rows(f"SELECT Stats.{name} FROM DataAsset") == [(5,)]
        assert len(project.open().find(f"Type=DataAsset Stats.{name}=5")) == 1


def test_a_diff_shows_display_names(items):
    git = ["git", "-C", items.root, "-c", "user.name=A", "-c", "user.email=a@example.com"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        subprocess.run([*git, *command], check=True)
    item(items, "A", 2)

    changes = rows(items.open().diff().select(["old", "new"]))

    assert ("E_Kind::Ice", "E_Kind::Mud") in changes


@pytest.mark.slow
def test_exports_and_their_diff_show_display_names(items, tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    items.open().export(old, properties=True)
    item(items, "A", 2)
    items.open().export(new, properties=True)

    changes = rows(ueindex.Index.compare(old, new).select(["old", "new"]))

    assert ("E_Kind::Ice", "E_Kind::Mud") in changes


@pytest.mark.parametrize("value", ["Mud", "NewEnumerator2"])
def test_both_names_match_an_element(items, value):
    kinds = [Enum(f"E_Kind::NewEnumerator{n}") for n in (0, 2)]
    items.asset("/Game/C", "DataAsset", properties={"Kinds": kinds})
    items.configure(
        f"""[[rule]]\nid = "r"\npaths = "/Game/C"\nrequire = "\\"Kinds[*]\\" <> '{value}'" """
    )
    index = items.open()

    assert index.find(f"Type=DataAsset Kinds[*]={value}")["Kinds[*]"].to_pylist() == [
        ["Ice", "Mud"]
    ]
    assert [each.outcome for each in index.check(select=["r"]).each()] == ["failed"]


@pytest.fixture
def tagged(items):
    """A variable that is searchable is a tag, which does not name its enum."""
    shown = Map({Name("NewEnumerator0"): Text("North"), Name("NewEnumerator1"): Text("South")})
    items.asset("/Game/E_Way", "UserDefinedEnum", properties={"DisplayNameMap": shown})
    with items.package("/Game/BP_Item") as builder:
        made = builder.add_blueprint("DataAsset", tags={"Kind": "NewEnumerator0"})
        made.variable("Way", "byte /Game/E_Way.E_Way")
        made.variable("Kind", "byte /Game/E_Kind.E_Kind")
    with items.package("/Game/BP_Heir") as builder:
        builder.add_blueprint("/Game/BP_Item.BP_Item_C", native_parent="DataAsset")
    tags = {"Kind": "NewEnumerator0", "Way": "NewEnumerator1"}
    items.asset("/Game/C", "/Game/BP_Heir.BP_Heir_C", tags)
    stored = {"Kind": Enum("E_Kind::NewEnumerator2")}
    items.asset("/Game/D", "DataAsset", {"Kind": "NewEnumerator2"}, properties=stored)
    return items


@pytest.mark.slow
def test_a_tag_has_the_display_name_of_its_variables_enum(tagged, tmp_path):
    project = tagged.open()
    for index in (project, ueindex.open(project.export(tmp_path / "out", properties=True))):
        assert rows(index.sql("SELECT name, Kind, Way FROM DataAsset WHERE name > 'B'")) == [
            ("C", "Ice", "South"),
            ("D", "Mud", None),
        ]
        for value in ("Ice", "NewEnumerator0"):
            assert index.find(f"Kind={value}")["name"].to_pylist() == ["A", "BP_Item", "C"]
            query = f"SELECT name FROM DataAsset WHERE Kind = '{value}'"
            assert rows(index.sql(query)) == [("A",), ("C",)]
        assert "Ice (1), Mud (1)" in index.tags("DataAsset")["values"].to_pylist()


def test_a_tag_whose_enum_is_not_known_does_not_pass(tagged):
    tagged.asset("/Game/E", "/Game/BP_Lost.BP_Lost_C", {"Kind": "NewEnumerator0"})
    tagged.configure("""[[rule]]\nid = "r"\npaths = "/Game/?"\nrequire = "Kind <> 'Ice'" """)

    found = tagged.open().check(select=["r"]).each()

    assert {each.package: each.outcome for each in found} == {
        **dict.fromkeys(("/Game/A", "/Game/C"), "failed"),
        "/Game/E": "unknown",
    }


def test_a_declared_default_may_be_a_stored_name(tagged):
    tagged.asset("/Game/E", "/Game/BP_Item.BP_Item_C")
    tagged.configure('[defaults.BP_Item]\nWay = "NewEnumerator0"')

    assert tagged.open().find("Name=+E Way=North")["name"].to_pylist() == ["E"]


def test_an_export_of_tags_alone_says_that_it_lacks_display_names(tagged, tmp_path, notices):
    export = ueindex.open(tagged.open().export(tmp_path / "out"), reporter=notices)

    assert export.find("Name=+C Way=NewEnumerator1")["name"].to_pylist() == ["C"]
    assert "Way has stored names" in notices
