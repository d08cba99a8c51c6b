import datetime
import re

import pytest

import ueindex
from corpus import expected, needs_corpus
from projects import rows


@needs_corpus
def test_sql_and_find_agree_on_the_textures_and_meshes_of_a_real_project(corpus):
    index = corpus("gas-documentation")
    side = "greatest(Dimensions.x, Dimensions.y)"
    for where, search, count in [
        ("Texture2D", "Type=Texture2D", 31),
        (f"Texture2D WHERE {side} >= 2048", "Type=Texture2D Dimensions>=2048", 8),
        (f"Texture WHERE {side} > 2048", "Dimensions>2048", 1),
        ("Texture2D WHERE MaxTextureSize IS NOT NULL", "Type=Texture2D MaxTextureSize>=0", 31),
        ("StaticMesh WHERE Triangles > 500", "Type=StaticMesh Triangles>500", 2),
        ("SoundWave WHERE Duration > 0", "Type=SoundWave Duration>0", 0),
    ]:
        by_sql = index.sql(f"SELECT package FROM {where}")["package"].to_pylist()
        assert len(by_sql) == count
        assert sorted(by_sql) == sorted(index.find(search)["package"].to_pylist())


def means(value, text):
    """Whether a typed value says what the stored text does."""
    match value:
        case None:
            return text in ("", "None")
        case bool():
            return text in (("True", "1") if value else ("False", "0"))
        case int() | float():
            return float(text) == value
        case dict():
            return text == "x".join(str(side) for side in value.values() if side is not None)
        case datetime.datetime():
            return text == f"{value:%Y.%m.%d-%H.%M.%S}"
    is_reference = re.fullmatch(rf"([\w./]+')?\"?{re.escape(value)}(\.[^']+)?\"?'?", text)
    return value == text or bool(value.startswith("/") and is_reference) or f'"{value}")' in text


@needs_corpus
@pytest.mark.slow
def test_typed_values_say_what_independent_readers_find(corpus, notices):
    renamed = {"Number of Frames": "NumFrames", "Number of Keys": "NumKeys"}
    renamed["Target Frame Rate"] = "FrameRate"
    wanted = {}
    for line in expected("packages"):
        for asset in line.get("assets", ()):
            if not asset["name"].endswith("_C"):
                by_class = wanted.setdefault(line["project"], {}).setdefault(asset["class"], {})
                by_class[line["package"]] = asset["tags"]
    types = set()
    for project, classes in wanted.items():
        views = corpus(project)._workspace.ask(
            lambda s, c=classes: {n: s.arrow(f'FROM "{n}"') for n in c}
        )
        for class_name, packages in classes.items():
            found = {row["package"]: row for row in views[class_name].to_pylist()}
            for package, tags in packages.items():
                for key, text in tags.items():
                    if text is not None:
                        value = found[package][renamed.get(key, key)]
                        assert means(value, text), (package, key, text, value)
                        types.add(type(value))
    assert types == {type(None), bool, int, float, dict, datetime.datetime, str}
    assert "became NULL" not in notices


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["True", "false"], [True, False]),
        (["-3", "None"], [-3, None]),
        (["1", "2.500000"], [1.0, 2.5]),
        (["8x4", "1x2x3"], [{"x": 8, "y": 4, "z": None}, {"x": 1, "y": 2, "z": 3}]),
        (["2026.05.25-00.20.39"], [datetime.datetime(2026, 5, 25, 0, 20, 39)]),
        (
            ["Skeleton'/Game/A.A'", "/Script/Engine.Skeleton'/Game/B.B'", "/Game/C.C", "None"],
            ["/Game/A", "/Game/B", "/Game/C", None],
        ),
        (["Class'\"/Script/Engine.Actor\"'"], ["/Script/Engine.Actor"]),
        (
            ['NSLOCTEXT("ns", "key", "Bob\\\'s \\"axe\\"")', 'INVTEXT("Plain")', "as is"],
            ['Bob\'s "axe"', "Plain", "as is"],
        ),
        (["1", "many"], ["1", "many"]),
        (["007", "12345678901234567890"], ["007", "12345678901234567890"]),
    ],
)
def test_a_studios_own_tags_get_their_natural_type(project, texts, values):
    for number, text in enumerate(texts):
        project.asset(f"/Game/I{number}", "/Script/Game.Item", {"Own": text})

    found = project.open().sql("SELECT Own FROM Item ORDER BY name")["Own"].to_pylist()

    assert found == values
    assert list(map(type, found)) == list(map(type, values))


def test_a_value_that_does_not_fit_becomes_null_and_is_reported(project):
    project.asset("/Game/A", "StaticMesh", {"Triangles": "12.5", "Code": "7"})
    project.configure("[tags.StaticMesh]\nCode = 'Text'\n[tags.Quest]\nLevel = 'integer'")

    assert project.rows("SELECT Triangles, Code FROM StaticMesh") == [(None, "7")]
    assert "Triangles is of type integer. Values that are not, such as '12.5'" in project.notices
    assert project.rows("SELECT Level + 1 FROM Quest") == []


def test_renamed_keys_are_one_column(project):
    project.asset("/Game/Old", "AnimSequence", {"NumFrames": 3}, engine="4.27")
    project.asset("/Game/New", "AnimSequence", {"Number of Frames": 4})

    query = 'SELECT NumFrames, "Number of Frames" FROM AnimSequence ORDER BY 1'
    assert project.rows(query) == [(3, 3), (4, 4)]


def test_colliding_names_stay_reachable(project):
    project.asset(
        "/Game/A", "/Script/Game.Tags", {"Name": "Axe", 'We"ird': 1}, properties={"File": 2}
    )

    query = 'SELECT name, tag_Name, "We""ird", file, tag_File FROM class_Tags'
    assert project.rows(query) == [("A", "Axe", 1, "Content/A.uasset", 2)]


@pytest.mark.slow
def test_comparisons_joins_and_pivots_ignore_case(project):
    project.asset("/Game/T_Rock", tags={"LODGroup": "TEXTUREGROUP_World", "SRGB": True})
    project.asset("/Game/M_Rock", "Material", hard=["/game/t_rock"])

    for query in [
        "SELECT name FROM texture2d WHERE lodgroup = 'texturegroup_world'",
        "SELECT name FROM Texture2D WHERE package LIKE '/GAME/%'",
        "SELECT asset FROM tags WHERE key IN ('srgb')",
        "SELECT name FROM assets WHERE class = 'TEXTURE2D'",
        "SELECT t.name FROM dependencies JOIN Texture2D t ON target = t.package",
        "WITH lit AS (SELECT * FROM Texture WHERE SRGB) "
        "SELECT name FROM lit JOIN packages USING (package)",
        "SELECT name FROM (PIVOT Texture2D ON LODGroup USING count(*) GROUP BY name)",
        "SELECT t.name FROM (SELECT t FROM Texture2D t) WHERE t.SRGB",
    ]:
        assert project.rows(query) == [("T_Rock",)], query


def test_a_blueprint_is_one_row(project):
    with project.package("/Game/BP_A") as builder:
        builder.add_blueprint()

    assert project.rows("SELECT name FROM Blueprint") == [("BP_A",)]
    assert project.rows("SELECT name FROM Object") == [("BP_A",)]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("FROM Textur2D", "Did you mean Texture2D"),
        ("SELECT Dimensons FROM Texture2D", "Did you mean Dimensions"),
        ("SELECT nothing FROM packages", "nothing"),
        ("SELEC 1", "syntax error"),
        (" ", "empty"),
        ("DELETE FROM asset_rows", "read-only"),
        ("SELECT is_a(class, 'Textur') FROM assets", "Did you mean Texture"),
    ],
)
def test_a_bad_query_is_explained(project, query, message):
    project.asset("/Game/A")

    with pytest.raises(ueindex.QueryError, match=message):
        project.open().sql(query)


def test_parameters_stay_values(project):
    project.asset("/Game/A", tags={"LODBias": 1})
    query = "SELECT name FROM Texture2D WHERE LODBias = ? AND name <> ?"

    assert rows(project.open().sql(query, [1, "'; DROP TABLE x; --"])) == [("A",)]


def test_tags_shows_types_shares_and_values(sample):
    index = ueindex.open(sample)
    found = {row[:2]: row[2:] for row in rows(index.tags("texture", properties=True))}

    assert found["Dimensions", "tag"] == ("size", 10, 1.0, "96x96 to 4096x4096")
    assert found["SRGB", "tag"] == ("boolean", 10, 1.0, "true (9), false (1)")
    assert found["MaxTextureSize", "tag"] == ("integer", 8, 0.8, "0")
    assert found["MaxTextureSize", "property"] == ("integer", 1, 0.1, "2048")


def test_each_statement_of_a_script_runs_once(sample):
    script = """CREATE TABLE t (n TEXT); INSERT INTO t SELECT name FROM Texture2D;; -- a; comment
                INSERT INTO t SELECT name || ';é' FROM StaticMesh; SELECT count(*) FROM t; -- end"""

    assert rows(ueindex.open(sample).sql(script)) == [(15,)]


def test_nothing_that_one_query_makes_outlives_it(project):
    project.asset("/Game/A")
    index = project.open()
    index.sql("CREATE TABLE packages AS SELECT 1 WHERE false")

    assert len(index.sql("FROM packages")) == 1


def test_an_error_in_a_users_own_file_is_not_blamed_on_the_index(project):
    project.asset("/Game/A")

    with pytest.raises(ueindex.QueryError, match="checksums"):
        project.open().sql("FROM 'corrupt checksums.csv'")
    assert "rebuilding" not in project.notices


def test_star_can_exclude_or_replace_a_stored_property(project):
    project.asset("/Game/DA", "DataAsset", properties={"Damage": 1.0})
    index = project.open()

    assert "Damage" not in index.sql("SELECT * EXCLUDE (Damage) FROM DataAsset").column_names
    assert (
        index.sql("SELECT * REPLACE (Damage * 2 AS Damage) FROM DataAsset")["Damage"][0].as_py()
        == 2
    )


def test_an_empty_answer_points_to_the_blueprints_of_the_class(project, notices):
    project.blueprint("GE", "/Script/GameplayAbilities.GameplayEffect")

    assert len(project.open().find("IsA=GameplayEffect")) == 0
    assert project.rows("FROM GameplayEffect") == []
    assert "ChildOf=GameplayEffect" in notices
    assert "is_child_of(package, 'GameplayEffect')" in notices
