import json
from xml.etree import ElementTree

import pytest

from corpus import needs_corpus
from projects import LFS_POINTER
from ueindex import QueryError
from ueparse.builder import Name

SVG = "{http://www.w3.org/2000/svg}"
HOSTILE = '</text><script>alert("x")</script> & \x01'


@pytest.fixture
def turret(project):
    with project.package("/Game/BP_Turret") as package:
        built = package.add_blueprint()
        graph = built.event_graph()
        branch = graph.event().then(graph.reroute()).then(graph.branch())
        health = graph.get("Health")
        health.feeds(graph.call("IsLow", pure=True), output="Health").feeds(branch, "Condition")
        query = branch.then(graph.call("GetAllActorsWithTag", "GameplayStatics"))
        query.pin("Tag", False, "name").default_value = "Enemy"
        query.properties.update(NodePosX=2000, NodePosY=-300)
        fire = health.feeds(query.then(graph.call("Fire")), output="Health")
        branch.then(fire, "else")
        graph.comment(HOSTILE)
        built.function("Fire")
        built.function("Broken").entry.properties["EnabledState"] = Name("Sideways")
    return project


def of_class(svg, name):
    return [element for element in svg.iter() if name in element.get("class", "").split()]


def test_graphs_are_listed_with_entry_points_and_problems(turret, cli):
    done = cli("graph", "bp_turret", "--format", "json", cwd=turret.root)

    listed = [(g["graph"], g["nodes"], g["entry_points"]) for g in json.loads(done.stdout)]
    assert listed == [("EventGraph", 8, "ReceiveTick"), ("Fire", 1, "Fire"), ("Broken", None, "")]
    assert "Sideways" in done.stdout


@pytest.mark.slow
def test_the_order_of_execution(turret, cli):
    done = cli("graph", "BP_Turret", "--entry", "Event Tick", cwd=turret.root)

    assert done.stdout.splitlines() == [
        "event ReceiveTick():",
        "  if IsLow(Health):",
        '    GetAllActorsWithTag(Tag="Enemy")',
        "  Fire(Value=Health)",
    ]
    assert turret.open().execution_order("BP_Turret", "Tick").splitlines() == [
        "   1  ReceiveTick",
        "      ~ Get Health",
        "      ~ IsLow(Value: Health)",
        "   2  Branch(Condition: IsLow)",
        "        then:",
        '   3      GetAllActorsWithTag(Tag: "Enemy")',
        "          ~ Get Health",
        "   4      Fire(Value: Health)",
        "        else:",
        "          go to 4",
    ]


def test_the_order_goes_into_collapsed_graphs_and_ends_at_a_cycle(project):
    with project.package("/Game/BP_A") as package:
        graph = package.add_blueprint().event_graph()
        collapsed, inside = graph.collapsed("Inside")
        inside.entry.then(inside.call("Delay", latent=True)).then(inside.exit)
        graph.custom_event("Poll").then(collapsed).then(graph.call("Look")).then(collapsed)

    lines = project.open().execution_order("BP_A", "poll").splitlines()
    assert [line[6:] for line in lines] == ["Poll", "Delay [latent]", "Look", "go to 2"]


@pytest.mark.slow
def test_a_drawing_has_positions_wires_and_findings_and_text_stays_text(turret, cli):
    done = cli("graph", "BP_Turret", "--svg", "out.svg", cwd=turret.root)
    svg = ElementTree.parse(turret.root / "out.svg").getroot()

    assert (done.returncode, done.stdout) == (0, "")
    assert (len(of_class(svg, "exec")), len(of_class(svg, "data"))) == (5, 3)
    assert ("2000", "-300") in {(box.get("x"), box.get("y")) for box in of_class(svg, "body")}
    assert [(box.get("x"), box.get("y")) for box in of_class(svg, "finding")] == [("1996", "-304")]
    assert "tick-actor-query" in of_class(svg, "note")[0].text
    assert not list(svg.iter(f"{SVG}script"))
    assert HOSTILE[:-1] in "".join(svg.itertext())


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["BP_Turret", "-g", "EventGrap", "--svg", "-"], "Did you mean EventGraph"),
        (["BP_Turret", "-g", "Broken", "--svg", "-"], "The graph Broken cannot be read"),
        (["BP_Turret", "--entry", "Jump"], "It has: ReceiveTick, Fire"),
        (["BP_Turret", "--svg", "EventGraph"], "ends in .svg"),
        (["BP_Turret", "--svg", "no/such/folder.svg"], "folder.svg"),
    ],
)
def test_what_cannot_be_shown_is_exit_2(turret, cli, arguments, words):
    done = cli("graph", *arguments, cwd=turret.root)

    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr


def test_a_user_name_is_masked_in_a_label_and_its_tooltip(project, cli):
    with project.package("/Game/BP_A") as package:
        graph = package.add_blueprint().event_graph()
        call = graph.event().then(graph.call("Load"))
        call.pin("Folder", False, "string").default_value = "/home/alice"
        call.pin("File", False, "name").default_value = r"C:\Users\alice\Documents\Art\Rock.fbx"

    done = cli("graph", "BP_A", "--svg", "-", cwd=project.root)

    text = "".join(ElementTree.fromstring(done.stdout).itertext())
    assert "Rock.fbx" in text
    assert "alice" not in text


def test_assets_without_readable_graphs(project):
    project.asset("/Game/T_Rock")
    project.write("Content/BP_Far.uasset", LFS_POINTER)

    with pytest.raises(QueryError, match="holds no Blueprint graphs"):
        project.open().graphs("T_Rock")
    with pytest.raises(QueryError, match=r"BP_Far\.uasset: .*LFS"):
        project.open().graphs("BP_Far")


@needs_corpus
@pytest.mark.parametrize(
    ("name", "asset", "graph", "nodes"),
    [
        ("samples/vrm4u", "CharacterPoseRig", None, 340),
        ("gas-documentation", "UE4ASP_HeroTPP_AnimBlueprint", "Locomotion", 19),
    ],
)
@pytest.mark.slow
def test_every_node_of_a_real_graph_is_drawn(corpus, name, asset, graph, nodes):
    svg = ElementTree.fromstring(corpus(name).draw_graph(asset, graph))
    assert len(of_class(svg, "node")) + len(of_class(svg, "comment")) == nodes
