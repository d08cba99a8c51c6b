"""No part of a rule passes over a row whose value or class is unknown."""

import pytest

import ueindex
from projects import Project, rows
from ueparse.builder import Name, Struct

HEADER = """
UCLASS() class UWeapon : public UDataAsset {
    UPROPERTY() float Damage = 50 * 2; UPROPERTY() float Range = 5; };
"""
ACTOR = "/Game/__ExternalActors__/Maps/L/0/AA/X1"
HEAVY = "FROM Weapon WHERE Damage > 20"
DAMAGES = "SELECT package, Damage FROM Weapon"
ODD = f"SELECT package {HEAVY}"


@pytest.fixture(scope="module")
def weapons(tmp_path_factory):
    """The Damage of /Game/Odd is 100, which the files do not tell."""
    project = Project(tmp_path_factory.mktemp("weapons"))
    project.write("Source/Game/Weapon.h", HEADER)
    project.asset("/Game/Light", "/Script/Game.Weapon", properties={"Damage": 1.0})
    project.asset("/Game/Odd", "/Script/Game.Weapon")
    project.asset("/Game/User", "Material", hard=["/Game/Odd"])
    return project


def outcomes(project, toml):
    project.configure(toml)
    return {each.outcome for each in project.open().check(select="r").each()}


@pytest.mark.parametrize(
    "query",
    [
        f"SELECT package {HEAVY}",
        f"WITH heavy AS (SELECT * {HEAVY}) SELECT package FROM heavy",
        "WITH w AS (SELECT package, Damage AS d FROM Weapon) SELECT package FROM w WHERE d > 20",
        f"SELECT package FROM dependencies WHERE target IN (SELECT package {HEAVY})",
        "SELECT d.package FROM dependencies d JOIN Weapon w ON target = w.package AND Damage > 20",
        "SELECT '/Game' AS package FROM Weapon HAVING sum(Damage) > 20",
        "SELECT package FROM Weapon QUALIFY max(Damage) OVER () > 20",
        "SELECT package FROM Weapon WHERE CASE WHEN Damage > 20 THEN true ELSE false END",
        f"SELECT package FROM Material WHERE false UNION ALL SELECT package {HEAVY}",
        "SELECT package FROM (FROM Weapon) w WHERE w.Damage > 20",
        f"WITH w(package, d) AS ({DAMAGES}) SELECT package FROM w WHERE d > 20",
        f"SELECT package FROM ({DAMAGES}) t(package, d) WHERE d > 20",
        f"SELECT package FROM ({DAMAGES}) WHERE COLUMNS('Dam.*') > 20",
        f"SELECT package FROM ({DAMAGES}) w WHERE w['Damage'] > 20",
        f"SELECT package FROM (SELECT '' AS package, 0 AS d UNION {DAMAGES}) WHERE d > 20",
        f"SELECT package FROM ({DAMAGES} INTERSECT SELECT package, 100 FROM assets)",
        f"SELECT package FROM ({DAMAGES}) JOIN (SELECT 100 AS Damage) USING (Damage)",
        "SELECT package FROM (SELECT package, Damage AS a, a * 2 AS b FROM Weapon) WHERE b > 20",
        "WITH w AS (FROM Weapon), v AS (FROM w) SELECT package FROM v WHERE Damage > 20",
        "WITH w AS (FROM Weapon) SELECT package FROM w WHERE EXISTS (SELECT 1 WHERE w.Damage > 20)",
        "SELECT package FROM (FROM Weapon) JOIN (SELECT 100 AS Damage) USING (Damage)",
        "SELECT package FROM (FROM Weapon UNION FROM Weapon WHERE false) WHERE Damage > 20",
        "SELECT package FROM (FROM Weapon WHERE false UNION FROM Weapon) WHERE Damage > 20",
        "SELECT package FROM Weapon WHERE (CASE WHEN Damage > 20 THEN 'heavy' END) IS NOT NULL",
        "FROM (SELECT package, if(Damage > 20, 1, NULL) AS bad FROM Weapon) WHERE bad IS NOT NULL",
        "SELECT package, unnest(list_filter([Damage], lambda d: d > 20)) AS d FROM Weapon",
        "SELECT package FROM Weapon, LATERAL (SELECT Damage * 2 AS d) WHERE d > 20",
        "SELECT package FROM Weapon w, (VALUES (w.Damage), (w.Range)) t(v) WHERE v > 20",
        "FROM (SELECT package, greatest(Damage, 0) AS d FROM Weapon) WHERE coalesce(d, 0) > 20",
        f"SELECT package FROM Material, range((SELECT count(*) {HEAVY}))",
        f"FROM (VALUES (({ODD}))) t(package) WHERE package LIKE '/Game/%'",
        f"SELECT package FROM Material JOIN (SELECT 1) ON EXISTS ({HEAVY})",
        f"SELECT package FROM Material SEMI JOIN (SELECT 1) ON EXISTS ({HEAVY})",
        f"SELECT package FROM ({DAMAGES}) WHERE #2 > 20",
        "SELECT package FROM Weapon WHERE (SELECT 1 WHERE Damage > 20) IS NOT NULL",
        f"WITH w AS ({DAMAGES}) SELECT package, Damage AS d FROM w WHERE d > 20",
        "WITH w AS (FROM Weapon) SELECT package, Damage AS d, d > 20 AS e FROM w WHERE e",
        f"WITH w AS ({DAMAGES}) FROM (FROM w ORDER BY 2 DESC LIMIT 1) WHERE package LIKE '%Odd'",
        "WITH w AS (SELECT Damage FROM Weapon) SELECT package FROM Material WHERE 100 IN (FROM w)",
        "SELECT '/Game' AS package FROM (SELECT DISTINCT Damage FROM Weapon) HAVING count(*) < 2",
        "FROM (SELECT package, s.* FROM (SELECT package, {d: Damage} s FROM Weapon)) WHERE d > 20",
    ],
)
def test_a_query_reports_what_it_cannot_judge(weapons, rule, query):
    assert outcomes(weapons, rule(query=query)) == {"unknown"}


@pytest.mark.parametrize(
    "require",
    [
        f"NOT EXISTS ({HEAVY})",
        "(SELECT max(Damage) FROM Weapon) <= 20",
        f"({ODD}) IS NULL",
        f"NOT EXISTS (FROM range((SELECT count(*) {HEAVY})))",
        "NOT list_contains(ARRAY(SELECT Damage FROM Weapon), 100)",
        "coalesce((SELECT sum(Damage) FROM Weapon WHERE name = 'Odd'), 0) <= 20",
        f"package NOT IN (SELECT package FROM dependencies WHERE target IN ({ODD}))",
        "20 >= ALL (SELECT coalesce(greatest(Damage, 0), 0) FROM Weapon)",
    ],
)
def test_so_does_a_subquery(weapons, rule, require):
    assert outcomes(weapons, rule(class_="Material", require=require)) == {"unknown"}


@pytest.mark.parametrize(
    "options",
    [
        {"query": "SELECT package FROM Weapon WHERE coalesce(Damage, 0) > 20"},
        {"query": "SELECT package FROM Weapon WHERE Damage IS NOT NULL AND Damage > 20"},
        {"query": f"SELECT package {HEAVY}", "unknown": "skip"},
        {"query": f"SELECT package FROM ({DAMAGES}) WHERE package = 'x'"},
        {"query": "FROM (SELECT package, Damage * 2 AS d FROM Weapon) WHERE coalesce(d, 0) > 20"},
        {"require": "coalesce((SELECT Damage FROM Weapon WHERE name = 'Odd'), 0) <= 20"},
        {"query": f"SELECT package {HEAVY} AND name <> 'Odd'"},
        {"query": f"SELECT package {HEAVY} AND Range > 9"},
        {"query": f"SELECT package {HEAVY}", "exclude": ["/Game/Odd"]},
    ],
)
def test_but_not_what_its_author_dealt_with_or_ruled_out(weapons, rule, options):
    assert outcomes(weapons, rule(**options)) == set()


@pytest.mark.parametrize(
    "require",
    [
        "(SELECT 1 WHERE this.Damage > 20) IS NULL",
        "coalesce(list_filter([1], lambda x: Damage > 20)[1], 0) = 0",
        "{d: Damage} <> {d: 100}",
    ],
)
def test_an_assets_own_unknown_is_not_lost_inside_an_expression(weapons, rule, require):
    assert outcomes(weapons, rule(class_="Weapon", require=require)) == {"unknown"}


def test_an_unknown_outside_a_rules_paths_counts_if_a_window_sees_it(weapons, rule):
    query = "SELECT package FROM Weapon QUALIFY sum(Damage) OVER () > 20"

    assert outcomes(weapons, rule(query=query, paths=["/Game/Light"])) == {"unknown"}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"require": "sum(Damage) OVER () <= 20"}, {"unknown"}),
        ({"require": "coalesce(lead(Damage) OVER (ORDER BY name), 0) <= 20"}, {"unknown"}),
        ({"require": "rank() OVER (ORDER BY Damage DESC) = 1"}, {"unknown"}),
        ({"require": "count(*) OVER (PARTITION BY Damage > 0) = 1"}, {"unknown"}),
        ({"require": "count(*) FILTER (Damage > 20) OVER () = 0"}, {"unknown"}),
        ({"require": "false", "when": "name = 'Light' AND max(Damage) OVER () > 20"}, {"unknown"}),
        ({"require": "sum(Damage) OVER (PARTITION BY name) <= 20"}, set()),
        ({"require": "sum(coalesce(Damage, 0)) OVER () <= 20"}, set()),
        ({"require": "sum(Range) OVER () < 10"}, {"failed"}),
    ],
)
def test_a_window_sees_the_unknown_of_a_row_that_is_let_off(weapons, rule, options, expected):
    toml = rule(class_="Weapon", **{"when": "name = 'Light'", **options})

    assert outcomes(weapons, toml) == expected


@pytest.mark.parametrize(
    "excuse",
    [
        '[[exception]]\nrules = ["r"]\npaths = ["/Game/Odd"]\nreason = "Bought"',
        '[check]\nexclude = ["/Game/Odd"]',
    ],
)
def test_letting_an_asset_off_does_not_let_off_its_users(weapons, rule, excuse):
    users = f"WITH w AS ({HEAVY}) SELECT d.package FROM dependencies d JOIN w ON target = w.package"

    assert outcomes(weapons, f"{rule(query=users)}\n{excuse}") == {"unknown"}
    assert outcomes(weapons, f"{rule(query=ODD)}\n{excuse}") == set()


def test_a_window_sees_a_row_that_may_be_of_the_class(project, rule):
    project.asset("/Game/A", "DataAsset")
    project.asset("/Game/B", "/Script/Bought.Thing")
    project.blueprint("BP_A", "Pawn")
    project.blueprint("BP_B", "/Script/Bought.Hero")
    excused = '\n[[exception]]\nrules = ["r"]\npaths = ["/Game/*B"]\nreason = "Bought"'

    for scope in ({"class_": "DataAsset"}, {"ancestor": "Pawn"}):
        for window, expected in (("", {"unknown"}), ("PARTITION BY name", set())):
            toml = rule(require=f"count(*) OVER ({window}) = 1", **scope)
            assert outcomes(project, toml + excused) == expected


def test_an_unknown_is_no_reason_to_skip_a_rule(weapons, rule):
    def with_unless(select):
        return outcomes(weapons, rule(class_="Material", require="false", unless=select))

    assert with_unless(f"SELECT 'all are light' WHERE NOT EXISTS ({HEAVY})") == {"failed"}
    assert with_unless("SELECT name FROM Weapon WHERE greatest(Damage, 0) = 0") == {"failed"}
    assert with_unless("SELECT name FROM Weapon WHERE Damage < 20") == set()


@pytest.mark.parametrize(
    "options",
    [
        {"query": "SELECT package FROM Weapon w WHERE to_json(w)->>'Damage' = '100'"},
        {"query": "SELECT package FROM (FROM Weapon) w WHERE w::VARCHAR LIKE '%100%'"},
        {"class_": "Weapon", "require": "this::VARCHAR NOT LIKE '%100%'"},
    ],
)
def test_a_rule_takes_no_whole_row(weapons, rule, options):
    with pytest.raises(ueindex.UeindexError, match="Name each value"):
        outcomes(weapons, rule(**options))


def test_a_rule_ranks_by_no_number_of_a_column(weapons, rule):
    with pytest.raises(ueindex.UeindexError, match="Select each column by its name"):
        outcomes(weapons, rule(query="FROM Weapon ORDER BY 4 LIMIT 1"))


@pytest.mark.parametrize("test", ["COLUMNS('^Damage$') > 20", "#5::VARCHAR = '100'"])
def test_a_rule_names_the_columns_that_it_tests(weapons, rule, test):
    with pytest.raises(ueindex.UeindexError, match="Select each column by its name"):
        outcomes(weapons, rule(query=f"{DAMAGES} WHERE {test}"))
    with pytest.raises(ueindex.UeindexError, match="Select each column by its name"):
        outcomes(
            weapons,
            rule(require=f"Damage > 0 AND NOT EXISTS ({HEAVY} AND {test})", class_="Weapon"),
        )


def test_a_class_of_unknown_ancestry_may_be_among_a_querys_rows(project, rule):
    project.asset("/Game/DA", "/Script/Bought.Thing")
    query = "SELECT package FROM DataAsset"

    assert outcomes(project, rule(query=query)) == {"unknown"}
    assert outcomes(project, rule(query=f"{query} WHERE name = 'Other'")) == set()


def test_so_may_a_blueprint_whose_parent_is_not_known(project, rule):
    project.blueprint("BP", "/Script/Bought.Hero")
    join = "SELECT a.package FROM packages a {} JOIN assets b ON is_child_of(b.package, 'Pawn')"
    by_table = "SELECT package FROM classes WHERE package NOTNULL AND 'Pawn' IN ancestors"
    in_lambda = "FROM packages WHERE [is_child_of(p, 'Pawn') FOR p IN [package]] = [true]"

    for query in (join.format("INNER"), by_table):
        assert outcomes(project, rule(query=query)) == {"unknown"}
    for query in (join.format("SEMI"), in_lambda):
        with pytest.raises(ueindex.UeindexError, match="Test it in a WHERE"):
            outcomes(project, rule(query=query))


def test_a_table_reports_what_it_could_not_work_out(project, rule):
    with project.package("/Game/L", suffix=".umap") as builder:
        root = {"Root": ("SceneComponent", {})}
        builder.add_map().add_actor("/Game/Gone.Gone_C", "A", components=root)

    assert outcomes(project, rule(query="SELECT package FROM actors WHERE z < 0")) == {"unknown"}


def test_a_struct_compares_as_its_only_member_or_is_refused(project, rule):
    entry = {"Key": Struct("Key", {"KeyName": Name("SpaceBar")}), "Scale": 1.0}
    stored = {"Mappings": [Struct("Entry", entry)], "Main": Struct("Entry", entry)}
    project.asset("/Game/IMC", "DataAsset", properties=stored)

    for require in ("\"Mappings[*].Key\" <> 'SpaceBar'", "Main.Key <> 'SpaceBar'"):
        assert outcomes(project, rule(class_="DataAsset", require=require)) == {"failed"}
    assert len(project.open().find("Type=DataAsset Main.Key=SpaceBar")) == 1
    with pytest.raises(ueindex.UeindexError, match=r"It has Key\.KeyName, Scale"):
        outcomes(project, rule(class_="DataAsset", require="Main <> 'SpaceBar'"))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"paths": ["/Game/Maps/**"]}, {"failed"}),
        ({"paths": ["/Game/Maps/L"]}, {"failed"}),
        ({"paths": ["/Game/Other/**"]}, set()),
        ({"exclude": ["/Game/Maps/**"]}, set()),
    ],
)
def test_an_external_actor_lies_where_its_map_does(project, rule, options, expected):
    project.asset("/Game/Maps/L", "World")
    with project.package(ACTOR) as builder:
        builder.add_external_actor("/Game/Maps/L", "PointLight", "Lamp")

    assert outcomes(project, rule(class_="PointLight", require="false", **options)) == expected
    assert outcomes(project, rule(query="SELECT package FROM PointLight", **options)) == expected
    project.configure(rule(committers=["Lead"], **options))
    assert rows(project.open().find("IsA=Actor", count_by=["folder"])) == [("/Game/Maps", 1)]
    changed = project.open().check([project.file(ACTOR)], select="r", author="Kim")
    assert {each.outcome for each in changed.each()} == expected
