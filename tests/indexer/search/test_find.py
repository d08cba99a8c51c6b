import pytest
from hypothesis import given
from hypothesis import strategies as st

import ueindex
from projects import Project, rows
from ueindex.search.grammar import parse


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("find"))
    project.asset("/Game/Rocks/SM_Rock", "StaticMesh", {"Triangles": 500, "LODs": 1})
    project.asset("/Game/Rocks/SM_BigRock", "StaticMesh", {"Triangles": 5000, "LODs": 3})
    tags = {"Dimensions": "1024x2048", "SRGB": True, "LODBias": -1, "LODGroup": "TEXTUREGROUP_UI"}
    project.asset("/Game/T_Cliff", tags=tags)
    project.asset(
        "/Game/T_ORM", tags={"Dimensions": "48x48", "SRGB": False, "Note": "it's (a) 100%"}
    )
    tags = {"Number of Frames": 120, "Skeleton": "Skeleton'/Game/SK_Hero.SK_Hero'"}
    project.asset("/Game/Run", "AnimSequence", tags)
    project.asset(
        "/Game/Map",
        "World",
        {"DateModified": "2024.06.01-10.00.00", "Title": 'NSLOCTEXT("ns", "ABC", "Hello")'},
    )
    return project


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("", "Map Run SM_BigRock SM_Rock T_Cliff T_ORM"),
        ("rock", "SM_BigRock SM_Rock"),
        ("+SM_Rock", "SM_Rock"),
        ("SM_B...", "SM_BigRock"),
        ("..._Rock", "SM_Rock"),
        ("Rock -Big", "SM_Rock"),
        ("Rock +-SM_Rock", "SM_BigRock"),
        ("ORM", "T_ORM"),
        ("Rock && !Big || Cliff", "SM_Rock T_Cliff"),
        ("Cliff OR Rock AND Big", "SM_BigRock"),
        ("Cliff OR (Rock AND Big)", "SM_BigRock T_Cliff"),
        ("Rock (Big | Cliff)", "SM_BigRock"),
        ("rock or cliff", ""),
        ("Type:staticmesh NOT LODs=1", "SM_BigRock"),
        ("Class!=Mesh Type!:Texture", "Map Run"),
        ("IsA=Texture", "T_Cliff T_ORM"),
        ("Path=+/Game/Rocks", "SM_BigRock SM_Rock"),
        ("Path=/All/Game/Rocks/SM_R", "SM_Rock"),
        ("/Script/Engine.StaticMesh'/Game/Rocks/SM_Rock.SM_Rock'", "SM_Rock"),
        ("Triangles=50", ""),
        ("Triangles == 500.0", "SM_Rock"),
        ("Triangles>:500 Triangles<5000", "SM_Rock"),
        ("Dimensions>1024", "T_Cliff"),
        ("Dimensions=48", "T_ORM"),
        ('Dimensions="48"', "T_Cliff T_ORM"),
        ("Dimensions=1024x2048", "T_Cliff"),
        ("DateModified=2024-06-01", "Map"),
        ("DateModified!=2024.06.01", ""),
        ("DateModified>=2024-06-01 DateModified<=2024-06-01", "Map"),
        ("DateModified>2024-06-01", ""),
        ("DateModified>2024.06.01-09.59.59", "Map"),
        ('DateModified<"2024-06-01 10:00"', ""),
        ("SRGB=1", "T_Cliff"),
        ("SRGB!=True", "T_ORM"),
        ("NOT (SRGB=True)", "T_ORM"),
        ("LODBias=-1", "T_Cliff"),
        ("TextureGroup=UI", "T_Cliff"),
        ('"Number of Frames">100 NumFrames>100 NumberOfFrames>100', "Run"),
        ("Skeleton=+SK_Hero Skeleton=+/Game/SK_Hero", "Run"),
        ("DateModified>2024-01-31 DateModified<2024.06.02", "Map"),
        ("Note='it\\'s (a)'...", "T_ORM"),
        ("Title=+hello Title!=abc", "Map"),
        ("Note=%", "T_ORM"),
        ("Note=1_0", ""),
        ('Name="\'); DROP TABLE assets; --"', ""),
        ("file=rocks/ file_size>1", "SM_BigRock SM_Rock"),
    ],
)
def test_search(studio, query, names):
    assert sorted(studio.open().find(query)["name"].to_pylist()) == names.split()


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("Trianglez>0", "Did you mean Triangles"),
        ("Type=Nothing Zzz=1", "No asset has a tag or stored property named Zzz"),
        ("Triangles>many", "needs a number"),
        ("Name>3", "is text"),
        ("Collection=Heroes", "collections"),
        ("ChildOf=Charcter", "Did you mean Character"),
        ("(Rock", "character 6"),
        ('"Rock', "character 1"),
        ("a OR b AND " * 300 + "c", "nests too deeply"),
        ("a OR b AND " * 21 + "c", "the limit is 40"),
        ("Rock AND", "Cannot read the search"),
        ("(" * 3000 + "a" + ")" * 3000, "nests too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_search_is_explained(studio, query, message):
    with pytest.raises(ueindex.QueryError, match=message):
        studio.open().find(query)


def test_candidates_that_lack_a_tested_value_are_counted(studio):
    studio.open().find("Type=Texture NeverStream=true")

    assert "Left out 2 of 2 candidates as unknown: 2 lack NeverStream." in studio.notices


def test_results_can_be_shaped(studio):
    index = studio.open()

    found = index.find("Triangles>1", columns=["lods"], sort=["-Triangles"], limit=1)
    assert found.column_names == ["package", "name", "class", "Triangles", "LODs"]
    assert rows(found) == [("/Game/Rocks/SM_BigRock", "SM_BigRock", "StaticMesh", 5000, 3)]
    assert index.find("T_", sort=["Dimensions"])["name"].to_pylist() == ["T_ORM", "T_Cliff"]
    assert rows(index.find(count_by=["folder"])) == [("/Game", 4), ("/Game/Rocks", 2)]
    assert rows(index.find("_", count_by=["Type"], sort=["-type"])) == [
        ("Texture2D", 2),
        ("StaticMesh", 2),
    ]


@given(st.text("ab1 ()=:<>!&|\"'\\+-.ANDORT", max_size=25))
def test_any_text_parses_or_is_refused_with_a_place(text):
    try:
        outcome = parse(text)
    except ueindex.QueryError as error:
        outcome = str(error)
    assert isinstance(outcome, tuple) or "at character" in outcome


@pytest.mark.parametrize(
    ("query", "remark"),
    [
        ("Type=Texure2D", "No asset has a class like Texure2D. Did you mean Texture2D?"),
        ("rock or cliff", "The operator is OR."),
        ("Type=Texture SRGB>0", "2 of 2 candidates as unknown: a value is not a number"),
    ],
)
def test_a_search_that_cannot_match_says_why(studio, query, remark):
    assert not len(studio.open().find(query))
    assert remark in studio.notices


def test_a_key_named_count_can_be_counted_by(project):
    for name, count in {"A": 3, "B": 3, "C": 7}.items():
        project.asset(f"/Game/{name}", properties={"Count": count})

    assert rows(project.open().find(count_by=["Count"])) == [(3, 2), (7, 1)]
