"""A rule that cannot fail is refused, and a value that is stored but unread passes nothing."""

import pytest

from ueindex import ConfigError
from ueparse.builder import Enum, PackageBuilder


@pytest.fixture
def outcomes(project, rule):
    """What becomes of each of some rules: its error, or the packages that it finds."""

    def judge(texts, option="require", **more):
        index, results = project.open(), {}
        for text in texts:
            project.configure(rule(**{option: text}, **more))
            try:
                results[text] = [each.package for each in index.check(select=["r"]).each()]
            except ConfigError as error:
                results[text] = str(error)
        return results

    return judge


def lacking(words, results):
    return {text: result for text, result in results.items() if words not in result}


@pytest.fixture
def normal_map(project):
    tags = {"CompressionSettings": "TC_Normalmap", "LODGroup": "TEXTUREGROUP_OfOurEngine"}
    project.asset("/Game/T_Rock", tags=tags)


@pytest.mark.slow
def test_an_enum_is_not_compared_with_a_value_that_it_lacks(normal_map, outcomes):
    wrong = [
        "CompressionSettings <> 'Normalmap'",
        "NOT 'Normalmap' = this.CompressionSettings",
        "CompressionSettings NOT IN ('TC_Masks', 'Normalmap')",
        "CompressionSettings NOT IN ['Normalmap']",
        "CompressionSettings <> ALL (['Normalmap'])",
        "CASE CompressionSettings WHEN 'Normalmap' THEN false ELSE true END",
        "coalesce(CompressionSettings, 'TC_Default') IS DISTINCT FROM 'Normalmap'",
        "CompressionSettings NOT LIKE 'Normal%'",
        "CompressionSettings <> 'TextureCompressionSettings::TC_Normalmap'",
        "NOT EXISTS (FROM Texture2D t WHERE t.CompressionSettings = 'Normalmap')",
    ]
    right = [
        "CompressionSettings = 'tc_masks'",
        "coalesce(CompressionSettings, 'unset') = 'unset'",
        "CompressionSettings NOT LIKE '%Normal%'",
        "LODGroup <> 'TEXTUREGROUP_OfOurEngine'",
    ]

    assert not lacking("No value of CompressionSettings", outcomes(wrong, class_="Texture2D"))
    assert not lacking("/Game/T_Rock", outcomes(right, class_="Texture2D"))
    assert not lacking("Did you mean TC_Normalmap", outcomes(wrong[:1]))
    assert not lacking("In 'when'", outcomes(wrong[:1], "when", require="true"))


def test_nor_is_it_in_a_query(normal_map, outcomes):
    wrong = [
        "SELECT package FROM Texture WHERE CompressionSettings = 'Normalmap'",
        "WITH t AS (FROM Texture2D) SELECT package FROM t WHERE CompressionSettings = 'Normalmap'",
        "FROM (SELECT package, CompressionSettings AS c FROM Texture2D) WHERE c IN ('Normalmap')",
        "SELECT p.package FROM packages p JOIN Texture2D t ON t.CompressionSettings = 'Normalmap'",
    ]

    assert not lacking("No value of CompressionSettings", outcomes(wrong, "query"))


@pytest.mark.slow
def test_a_stored_value_tells_its_enum(project, outcomes, notices, rule):
    stored = {
        "Moves": Enum("EComponentMobility::Movable"),
        "Kind": Enum("E_Kind::NewEnumerator1"),
        "Rarity": Enum("ERarity::Common"),
    }
    project.asset("/Game/DA", "DataAsset", properties=stored)

    assert not lacking("No value of", outcomes(["Moves <> 'Moveable'", "Kind <> 'Sword'"]))
    assert not any(
        outcomes(["Moves <> 'Static'", "Rarity <> 'Epic'", "Rarity <> 'Comon'"]).values()
    )
    assert "'Comon', which no asset has. Did you mean Common?" in notices
    project.configure(rule(require="Moves <> 'Ours'") + '[tags.DataAsset]\nMoves = "name"')
    assert project.open().check().passed


@pytest.mark.slow
def test_letter_case_is_not_tested_where_it_is_ignored(normal_map, outcomes):
    blind = [
        "name = lower(name)",
        "upper(package) = package",
        "name[1] = lower(name[1])",
        "name = upper(name[1]) || lower(name[2:])",
        "name GLOB '[a-z]*'",
        "left(name, 1) BETWEEN 'a' AND 'z'",
        "name NOT ILIKE 't_%' OR name LIKE 't_%'",
        "len([p FOR p IN [name] IF p <> lower(p)]) = 0",
    ]
    seeing = [
        "len([p FOR p IN string_split(package, '/') IF p <> lower(p)]) = 0",
        'name COLLATE "binary" = lower(name COLLATE "binary")',
        "NOT regexp_matches(name, '[A-Z]')",
        "name COLLATE \"binary\" GLOB '[a-z]*'",
        "lower(name) = replace(lower(name), '_', '')",
        "name NOT LIKE 't_%' AND name NOT LIKE 'T_%'",
    ]
    query = "FROM (SELECT package, name AS n FROM assets) WHERE n <> lower(n)"
    mixed = 'name COLLATE "binary" = lower(name)'

    assert not lacking("tests letter case", outcomes(blind) | outcomes([query], "query"))
    assert not lacking("/Game/T_Rock", outcomes(seeing))
    assert not lacking("on both sides", outcomes([mixed]))
    stored = "SELECT DISTINCT package FROM tags WHERE value <> lower(value)"
    assert outcomes([stored], "query") == {stored: ["/Game/T_Rock"]}


def test_an_alias_hides_no_stored_property(project, outcomes):
    project.asset("/Game/DA", "DataAsset", properties={"Reach": 2.0})
    hiding = [
        "SELECT package, 0 AS Reach FROM DataAsset WHERE EXISTS (FROM packages WHERE size > Reach)",
        "SELECT package, 0 AS Reach FROM DataAsset WHERE Reach > 1",
        "SELECT package, 0 AS reach FROM DataAsset JOIN packages USING (package) WHERE Reach > 1",
        "WITH d AS (FROM DataAsset) SELECT package, 0 AS Reach FROM d WHERE Reach > 1",
    ]
    plain = [
        "SELECT package, Reach * 0 AS Reach FROM DataAsset WHERE Reach > 1",
        "SELECT package, Reach * 2 AS twice FROM DataAsset WHERE twice > 3",
    ]

    assert not lacking("The alias Reach hides", outcomes(hiding, "query"))
    assert not lacking("/Game/DA", outcomes(plain, "query"))


def test_paths_drop_no_row_for_not_being_a_package(normal_map, outcomes):
    rows = [
        f"SELECT {each} AS package FROM Texture2D" for each in ("file", "name", "package || '.A'")
    ]
    folder = "SELECT '/Game/Other' AS package"

    assert not lacking("would drop", outcomes(rows, "query", paths="/Game/T_*k"))
    assert outcomes([folder], "query", paths="/Game/T_*k") == {folder: []}


@pytest.mark.parametrize("has_readable", [False, True])
def test_a_value_that_is_unread_is_an_unknown_that_says_so(project, rule, has_readable):
    builder = PackageBuilder("/Game/DA", "5.3")
    builder.add_asset("DataAsset", properties={"Reach": 2.0})
    project.write("Content/DA.uasset", builder.build().replace(b"FloatProperty", b"NovelProperty"))
    if has_readable:
        project.asset("/Game/Near", "DataAsset", properties={"Reach": 0.5})
    tests = ["Reach < 1", "coalesce(Reach, 0) < 1", "Reach IS NULL OR Reach < 1"]
    tests += [] if has_readable else ["Reach.Min < 1"]
    project.configure(
        "".join(rule(f"r{n}", require=text) for n, text in enumerate(tests))
        + rule("q", query="SELECT package FROM DataAsset WHERE Reach >= 1")
        + rule("c", query="SELECT package FROM DataAsset WHERE coalesce(Reach, 0) >= 1")
        + rule("other", query="SELECT package FROM DataAsset WHERE name = 'Near' AND Reach >= 1")
    )

    findings = list(project.open().check().each())

    assert {each.rule for each in findings} == {*(f"r{n}" for n in range(len(tests))), "q", "c"}
    for each in findings:
        assert (each.package, each.outcome) == ("/Game/DA", "unknown")
        assert " is stored but unread" in each.message
