import json
import re

import pytest

import ueindex
from corpus import SHARED, needs_corpus
from projects import rows
from ueindex.grep import prefilter
from ueindex.grep.pattern import Pattern, Search
from ueindex.user_names import Mask
from ueparse.builder import Enum, Map, Name, Ref, SoftRef, Text


def matches(index, text, **options):
    return rows(index.grep(text, **options).select(["kind", "path", "match"]))


@pytest.fixture(params=["4.16", "5.4"])
def index(project, request):
    stored = {
        "Greeting": Text("Привет, Éclair"),
        "Socket": Name("Rock_27"),
        "Mesh": Ref("/Game/Art/SM_Wall.SM_Wall:Part"),
        "Later": SoftRef("/Game/Art/T_Moss.T_Moss"),
        "Prices": Map({Name("Apple"): 1337}),
    }
    engine = request.param
    project.asset(
        "/Game/DA", "DataAsset", {"Owner": "Sound team"}, properties=stored, engine=engine
    )
    with project.package("/Game/BP", engine) as package:
        blueprint = package.add_blueprint()
        graph = blueprint.event_graph()
        graph.call("PrintString").takes("InString", "string", "Hello there").then(graph.branch())
        graph.cast("/Script/Engine.Pawn")
        graph.get("Health")
        graph.node("K2Node_InputAction", {"InputActionName": Name("Jump")}, None, {"On": "exec"})
        graph.comment("TODO: tidy")
        blueprint.function("Reload")
    return project.open()


@pytest.mark.slow
def test_each_kind_of_match(index):
    for text, expected in {
        "пРИВЕТ, é": [("text", "Greeting", "Привет, Éclair")],
        "ck_27": [("value", "Socket", "Rock_27")],
        "wall.sm_wall:p": [("value", "Mesh", "/Game/Art/SM_Wall.SM_Wall:Part")],
        "t_moss.t_": [("value", "Later", "/Game/Art/T_Moss.T_Moss")],
        "apple": [("value", "Prices[Apple]", "Apple")],
        "133": [("value", "Prices[Apple]", "1337")],
        "sound t": [("tag", "Owner", "Sound team")],
        "game/da": [("name", None, "/Game/DA")],
        "print string": [("node", None, "PrintString")],
        "HELLO": [("pin", "InString", "Hello there")],
        "ranch": [("node", None, "Branch")],
        "cast to pawn": [("node", None, "Cast to Pawn")],
        "get health": [("node", None, "Get Health")],
        "action jump": [("node", None, "InputAction Jump")],
        "todo": [("comment", None, "TODO: tidy")],
        "reload": [("name", None, "Reload"), ("node", None, "Reload")],
        "absent": [],
    }.items():
        assert matches(index, text) == expected, text


def test_options(index):
    assert [m[2] for m in matches(index, r"^(rock_\d+|hello.*)$", regex=True)] == [
        "Hello there",
        "Rock_27",
    ]
    assert matches(index, "hello", case_sensitive=True) == []
    assert len(index.grep("e", limit=2)) == 2
    for text in ("(", " "):
        with pytest.raises(ueindex.QueryError):
            index.grep(text, regex=True)


def test_a_repeat_sees_changes_and_old_searches_are_dropped(project):
    project.asset("/Game/DA", "DataAsset", properties={"Note": "old word"})
    for text in ("word", *(f"other{n}" for n in range(6)), "word"):
        assert len(project.open().grep(text)) == (text == "word")
    assert project.rows("SELECT count(DISTINCT detail) FROM filled_rows") == [(5,)]

    project.asset("/Game/DA", "DataAsset", properties={"Note": "a newer word"})
    assert matches(project.open(), "word") == [("value", "Note", "a newer word")]


@pytest.mark.parametrize(
    ("regex", "required"),
    [
        ("Door(Open)?", [{"door"}]),
        (r"(Sword|Shield)_\d", [{"word", "hield"}, {"s"}]),
        ("Door|.*", []),
        ("(Door)*x*", []),
    ],
)
def test_only_words_that_every_match_has_are_required(regex, required):
    assert [
        words - {"dynamiccast", "k2node_tunnel"}
        for words in Pattern(Search(regex, is_regex=True)).required
    ] == required


@needs_corpus
@pytest.mark.parametrize("text", ["Cast to BP_My", "TextBlock_1", "end key!"])
def test_skipping_loses_no_match_in_real_packages(text):
    index = ueindex.open(SHARED / "samples/dungeon")
    found = set(rows(index.grep(text)))
    # The other branch never matches and has no words, so everything is decoded.
    unskipped = index.grep(rf"{text}|\A\d\A", regex=True)
    places = {row[:5] for row in found}

    assert len(unskipped)
    assert [row for row in rows(unskipped) if row[:5] not in places] == []


def test_a_word_is_found_wherever_it_lies_in_large_and_small_files(project, monkeypatch):
    monkeypatch.setattr(prefilter, "CHUNK_BYTES", 256)
    for gap in range(0, 300, 3):
        note = "-" * gap + ("needle" if gap % 2 else "nothing")
        project.asset(f"/Game/DA_{gap:03}", "DataAsset", properties={"Note": note})

    found = project.open().grep("Needle")["package"].to_pylist()
    assert found == [f"/Game/DA_{gap:03}" for gap in range(3, 300, 6)]


@needs_corpus
def test_a_component_of_an_old_save_is_found_by_its_variable(corpus):
    found = corpus("gas-documentation").grep("CameraBoom").select(["package", "object", "kind"])

    assert ("/Game/AnimStarterPack/Ue4ASP_Character", "CameraBoom", "name") in rows(found)


def test_the_command(cli, sample):
    done = cli("grep", "findtargets", "--format", "json", cwd=sample)

    assert "/Game/Blueprints/BP_Turret" in {row["package"] for row in json.loads(done.stdout)}


def test_a_node_is_found_by_the_title_that_the_editor_shows(project):
    with project.package("/Game/BP") as package:
        graph = package.add_blueprint().event_graph()
        for name in ("ReceiveBeginPlay", "K2_ActivateAbility", "Construct"):
            graph.event(name)
    index = project.open()

    for text, title in {
        "Event BeginPlay": "ReceiveBeginPlay",
        "event activate ability": "K2_ActivateAbility",
        "Event Construct": "Construct",
    }.items():
        assert matches(index, text) == [("node", None, title)]


def test_an_excerpt_never_parts_a_user_name_from_its_home_folder():
    for gap in range(30, 70):
        value = f"{'x' * 150} C:/Users/annsmith/{'y' * gap}/Rock.png"
        shown = Mask().text(Pattern(Search("rock")).excerpt(value))
        assert "h/" not in shown, shown


@pytest.mark.parametrize(
    "expression",
    [r"^(\w+\s?)+$", r"\bÜber\b", r"[^\W\d]{2,}\d$", r"(?-i:t)ür|.\Z", r"(?s)a.*?b", r"[]\-x]\D"],
)
def test_an_expression_means_what_it_does_in_python(expression):
    search = Pattern(Search(expression, is_regex=True)).regex.search
    texts = ["über alles", "Rüber", "材质3\n", "Tür", "tÜr\n", "a\nb", "-x", "]7", "", "x \ud800"]

    for text in texts:
        assert (text, bool(search(text))) == (text, bool(re.search(expression, text, re.I)))


def test_no_expression_backtracks():
    assert not Pattern(Search(r"^(\w+\s?)+$", is_regex=True)).regex.search("word " * 10_000 + "!")
    for expression in (r"(a+)\1", r"a(?=b)", r"(\w{900}){900}"):
        with pytest.raises(ueindex.QueryError, match="This expression"):
            Pattern(Search(expression, is_regex=True))


def test_an_enums_value_is_found_by_the_name_that_the_editor_shows(project):
    enums = {"/Game/A/E_Kind": "Poison Gas", "/Game/B/E_Kind": "Ice", "/Game/E_Way": "Poison Ivy"}
    for enum, name in enums.items():
        shown = Map({Name("NewEnumerator0"): Text(name), Name("NewEnumerator1"): Text("Other")})
        project.asset(enum, "UserDefinedEnum", properties={"DisplayNameMap": shown})
        values = [Enum(f"{enum.rpartition('/')[2]}::NewEnumerator{n}") for n in (0, 1)]
        stored = dict(zip(("First", "Second"), values, strict=True))
        project.asset(f"{enum}_User", "DataAsset", properties=stored, hard=[enum])
    with project.package("/Game/BP") as builder:
        call = builder.add_blueprint().event_graph().call("Go")
        call.takes("Way", "byte /Game/E_Way.E_Way", "NewEnumerator0")

    def users(text, **options):
        found = project.open().grep(text, **options).select(["package", "path", "match"])
        return [row for row in rows(found) if row[0] not in enums]

    assert users("poison") == [
        ("/Game/A/E_Kind_User", "First", "E_Kind::Poison Gas"),
        ("/Game/BP", "Way", "E_Way::Poison Ivy"),
        ("/Game/E_Way_User", "First", "E_Way::Poison Ivy"),
    ]
    assert users("Poison Gas") == users("^Poison G", regex=True) == users("poison")[:1]
