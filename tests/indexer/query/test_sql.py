"""What `sql` says beside its rows, and what it does about tables that are not ours."""

import duckdb
import pytest

import ueindex
from projects import rows


@pytest.fixture
def items(project):
    project.asset("/Game/A/Near", "DataAsset", properties={"Reach": 2.0, "Cost": 1})
    project.asset("/Game/A/Free", "DataAsset", properties={"Cost": 0})
    project.asset("/Game/B/Bare", "DataAsset")
    return project


@pytest.mark.slow
def test_sql_counts_the_unknown_values_that_bear_on_it(items, notices):
    among = "Unknown, and so NULL, among {} candidates in DataAsset: {}.".format
    expected = {
        "SELECT name FROM DataAsset WHERE Reach < 1": [among(3, "Reach on 2")],
        "SELECT avg(Reach) FROM DataAsset WHERE package LIKE '/Game/A/%'": [among(2, "Reach on 1")],
        "FROM DataAsset d WHERE d.Reach < 1 AND Cost > 0": [among(3, "Reach on 1, Cost on 1")],
        "WITH d AS (FROM DataAsset) SELECT name FROM d WHERE Cost > 0": [among(3, "Cost on 1")],
        "SELECT Cost FROM DataAsset JOIN packages USING (package) WHERE size > 0": [
            among(3, "Cost on 1")
        ],
        "CREATE TEMP TABLE t AS SELECT Cost FROM DataAsset": [among(3, "Cost on 1")],
        "SELECT name FROM DataAsset WHERE coalesce(Reach, 0) < 1 OR Cost IS NULL": [],
        "SELECT Reach FROM DataAsset WHERE Reach > 0 AND name = 'Near'": [],
        "FROM DataAsset": [],
    }
    index, said = items.open(), {}
    for query in expected:
        notices.messages.clear()
        index.sql(query)
        said[query] = list(notices.messages)

    assert said == expected


def test_a_none_is_known_and_an_ancestry_may_not_be(project, notices):
    project.asset("/Game/SK", "SkeletalMesh", {"PhysicsAsset": "None"})
    project.rows("SELECT PhysicsAsset FROM SkeletalMesh")
    assert not notices.messages

    project.asset("/Game/Odd", "/Script/Plugin.Oddity")
    assert not project.rows("SELECT name FROM assets WHERE is_a(class, 'Texture')")
    assert "among 2 candidates in assets: the ancestry on 1" in notices


def test_an_alias_hides_no_stored_property(items):
    with pytest.raises(ueindex.QueryError, match="The alias Reach hides"):
        items.rows("SELECT 0 AS Reach FROM DataAsset WHERE Reach > 1")
    copy = "CREATE TEMP TABLE t AS SELECT 0 AS Reach FROM DataAsset WHERE Reach > 1; FROM t"
    assert items.rows(copy) == [(0,)]


@pytest.mark.slow
def test_find_does_not_take_a_length_for_text(project, notices):
    project.asset("/Game/List", "DataAsset", properties={"Slots": ["Head"]})
    with pytest.raises(ueindex.QueryError, match="only its length"):
        project.open().find("Slots!=Head")
    assert len(project.open().find("Slots=1")) == 1

    project.asset("/Game/Text", "DataAsset", properties={"Slots": "Hand"})
    assert project.open().find("Slots!=Head")["name"].to_pylist() == ["Text"]
    assert "1 holds an array as Slots" in notices

    project.asset("/Game/MI_Plain", "MaterialInstanceConstant")
    project.asset("/Game/MI", "MaterialInstanceConstant", properties={"ScalarParameterValues": [1]})
    with pytest.raises(ueindex.QueryError, match="only its length"):
        project.open().find("ScalarParameterValues=Gloss")


@pytest.mark.slow
def test_show_tables_lists_what_can_be_asked(items, tmp_path):
    for index in (items.open(), ueindex.open(items.open().export(tmp_path / "out"))):
        names = index.sql("SHOW TABLES")["name"].to_pylist()

        assert {"packages", "classes", "DataAsset"} <= set(names)
        assert ("properties" in names) == ("blueprint_calls" in names) == index.has_project
        assert not [name for name in names if name.endswith("_rows") or "ueindex" in name]
        index.sql(";".join(f"FROM {name}" for name in names))
    for query in ("SHOW ALL TABLES", "PRAGMA show_tables", "FROM (SHOW TABLES) WHERE name <> ''"):
        assert rows(index.sql(query)) == [(name,) for name in names]
    assert items.rows("CREATE TABLE mine (a INT); FROM blueprint_calls; SHOW TABLES")[-2:] == [
        ("Object",),
        ("mine",),
    ]


@pytest.mark.parametrize("damage", ["cut", "garbled"])
def test_a_damaged_file_of_the_user_costs_no_index(items, tmp_path, notices, damage):
    file = tmp_path / "other.duckdb"
    with duckdb.connect(file) as other:
        other.execute("CREATE TABLE t AS SELECT hash(range) AS n FROM range(100000)")
    data = file.read_bytes()
    file.write_bytes(data[:20_000] + (b"" if damage == "cut" else b"?" * (len(data) - 20_000)))
    export = ueindex.open(items.open().export(tmp_path / "out"))

    for index in (items.open(), export):
        for mode in ("(READ_ONLY)", ""):
            with pytest.raises(ueindex.QueryError):
                index.sql(f"ATTACH '{file}' AS o {mode}; SELECT sum(n) FROM o.t")

    assert items.open().scan().read == 0
    assert not notices.messages
