"""The tables: on the real corpus, after edits, after damage, and as `diff` sees them."""

import shutil
from collections import Counter
from contextlib import suppress
from xml.etree.ElementTree import fromstring

import pytest

import ueindex
from corpus import CORPUS, expected, needs_corpus
from export_mutants import mutants
from projects import rows
from ueindex import QueryError
from ueindex.blueprints import tables
from ueindex.drawing import draw
from ueparse import AssetError
from ueparse.builder import Name
from ueparse.graphs import read_blueprints

TABLES = [table.name for table in tables.TABLES]
ACTORS = CORPUS / "samples/vrm4u/Content/Util/Actor"


def everything(index):
    return index._workspace.ask(
        lambda session: {t: Counter(map(repr, rows(session.arrow(f"FROM {t}")))) for t in TABLES}
    )


@needs_corpus
@pytest.mark.slow
def test_every_expected_count_matches(project):
    wanted = {}
    for line in expected("blueprint_graphs"):
        file = f"Content/{line['project']}/{line['file']}"
        project.write(file, (CORPUS / line["project"] / line["file"]).read_bytes())
        wanted[file] = [line[field] for field in ("graphs", "nodes", "pins", "links")]

    counted = project.rows(
        """SELECT file, [count(graph), coalesce(sum(g.nodes), 0), coalesce(sum(pins), 0),
                         coalesce(sum(links), 0)]
           FROM blueprints JOIN packages USING (package)
           LEFT JOIN blueprint_graphs g USING (package) GROUP BY file"""
    )
    assert (len(wanted), dict(counted)) == (376, wanted)


@needs_corpus
def test_every_expected_call_is_found_in_its_context(corpus):
    fields = ("project", "file", "graph", "call", "context")
    lines = Counter(tuple(line[f] for f in fields) for line in expected("blueprint_findings"))
    query = """SELECT file, graph, function, context
               FROM blueprint_calls JOIN packages USING (package),
                    unnest([if(from_tick, 'tick', NULL), if(in_loop, 'loop', NULL)]) t(context)
               WHERE context IS NOT NULL
                 AND list_has_any(own_effects, ['actor_query', 'latent', 'debug_output'])"""
    projects = {line[0] for line in lines}
    assert Counter((p, *row) for p in projects for row in rows(corpus(p).sql(query))) == lines


@needs_corpus
def test_fov_custom_fails_tick_actor_query(corpus):
    result = corpus("samples/vrm4u").check(select=["tick-actor-query"])
    failed = [f.package.rpartition("/")[2] for f in result.each() if f.outcome == "failed"]
    assert (sorted(failed), result.exit_code) == (["CharacterPoseRig", "FOVCustom"], 1)


@needs_corpus
def test_real_animation_graphs_have_only_the_dead_nodes_that_their_author_left(corpus):
    query = "SELECT split_part(package, '/', -1), island FROM blueprint_nodes WHERE island > 0"
    assert rows(corpus("als-refactored").sql(query)) == [("AB_Als_Layering", 12)]


def test_pins_links_and_variables(blueprint, project):
    with blueprint() as built:
        built.variable("Speed", "real", 0x25)
        graph = built.event_graph()
        call = graph.get("Speed").feeds(graph.event().then(graph.call("Move")), "By", "Speed")
        call.pin("Sweep", False, "bool").default_value = "true"

    assert project.rows(
        "SELECT from_node, output, to_node, input, is_exec FROM blueprint_links ORDER BY 1"
    ) == [
        ("Get Speed", "Speed", "Move", "By", False),
        ("ReceiveTick", "then", "Move", "execute", True),
    ]
    assert project.rows("SELECT node, pin, value FROM blueprint_pins WHERE value IS NOT NULL") == [
        ("Move", "Sweep", "true")
    ]
    assert project.rows(
        "SELECT variable, category, instance_editable, replicated, read_only "
        "FROM blueprint_variables"
    ) == [("Speed", "real", True, True, False)]
    assert project.rows("SELECT name, parent, graphs, nodes, variables FROM blueprints") == [
        ("BP_A", "/Script/Engine.Actor", 1, 3, 1)
    ]


def test_pins_are_stored_when_asked_for_and_belong_to_the_nodes_of_each_graph(blueprint, project):
    with blueprint() as built:
        for name in ("F", "G"):
            function = built.function(name)
            function.entry.then(function.call(f"In{name}"))

    project.open().check(select=["blueprints"])
    assert project.rows("SELECT count(*) FROM blueprint_pin_rows") == [(0,)]
    assert project.rows("SELECT graph, from_node, to_node FROM blueprint_links ORDER BY 1") == [
        ("F", "F", "InF"),
        ("G", "G", "InG"),
    ]


def test_only_packages_that_can_hold_a_blueprint_are_read(blueprint, project):
    with blueprint(class_path="/Script/Studio.QuestBlueprint") as built:
        built.event_graph()
    project.asset("/Game/T_Rock")
    project.asset("/Game/L_Empty", "World")

    assert project.rows("SELECT package FROM blueprint_graphs") == [("/Game/BP_A",)]
    filled = "SELECT package FROM filled_rows JOIN package_rows USING (package_id) ORDER BY 1"
    assert project.rows(filled) == [("/Game/BP_A",), ("/Game/L_Empty",)]


def test_an_unreadable_graph_has_a_problem_and_no_counts(blueprint, project, found):
    with blueprint() as built:
        graph = built.event_graph()
        graph.event().then(graph.call("Broken"))
        built.function("Broken").entry.properties["EnabledState"] = Name("Sideways")

    query = "SELECT graph, nodes, contains(problem, 'Sideways') FROM blueprint_graphs ORDER BY 1"
    assert project.rows(query) == [("Broken", None, True), ("EventGraph", 2, None)]
    assert project.rows("SELECT node, outcome FROM blueprint_chains") == [("Broken", "unknown")]


def test_an_export_says_that_it_has_no_graphs(blueprint, project, tmp_path):
    with blueprint() as built:
        built.event_graph()
    exported = ueindex.open(project.open().export(tmp_path / "out"))

    with pytest.raises(QueryError, match="holds no blueprint_nodes"):
        exported.sql("FROM blueprint_nodes")


@needs_corpus
@pytest.mark.slow
def test_an_index_that_followed_edits_equals_a_fresh_one(blueprint, project, tmp_path):
    def library(name, function):
        with blueprint(name) as built:
            graph = built.function("Find")
            graph.entry.then(graph.loop()).then(graph.call(function, "GameplayStatics"), "LoopBody")

    def caller(name):
        with blueprint(name) as built:
            graph = built.event_graph()
            graph.event().then(graph.call("Find", "/Game/Lib.Lib_C"))

    edits = [
        lambda: (
            caller("Z"),
            shutil.copyfile(ACTORS / "FOVCustom.uasset", project.file("/Game/F")),
        ),
        lambda: (library("Lib", "GetActorOfClass"), caller("A")),
        lambda: (library("Lib", "GetAllActorsWithTag"), project.file("/Game/F").unlink()),
        lambda: project.file("/Game/Lib").rename(project.file("/Game/Moved")),
    ]
    states = []
    for number, edit in enumerate(edits):
        edit()
        states.append(everything(project.open()))
        assert states[-1] == everything(project.open(index=tmp_path / f"{number}.duckdb"))
        assert states[-1] not in states[:-1]


@needs_corpus
@pytest.mark.slow
def test_damaged_graphs_are_stored_analysed_and_drawn_or_reported(project, tmp_path):
    number = 0
    for original in (ACTORS / "FOVCustom.uasset", ACTORS / "latest/sub/WBP_Advanced.uasset"):
        for package in mutants(original, tmp_path, 60):
            shutil.copyfile(tmp_path / original.name, project.file(f"/Game/M{number}"))
            number += 1
            with suppress(AssetError):
                for each in read_blueprints(package, "/Game/M"):
                    assert all(fromstring(draw(g, "", [], ())).get("width") for g in each.graphs)

    unknown = {f.package for f in project.open().check(select=["blueprints"]).each() if not f.node}
    problems = project.rows("SELECT package FROM blueprint_graphs WHERE problem IS NOT NULL")
    assert len(problems) > 10
    assert {package for (package,) in problems} <= unknown


def test_consumers_are_counted_through_a_chain_of_pure_calls(blueprint, project):
    with blueprint() as built:
        graph = built.event_graph()
        step, value = graph.event(), graph.call("P0", pure=True)
        for number in range(1, 12):
            step = value.feeds(step.then(graph.call("Use")))
            value = value.feeds(graph.call(f"P{number}", pure=True))

    counts = project.rows("SELECT function, consumers FROM blueprint_calls WHERE consumers > 0")
    assert dict(counts) == {f"P{number}": 11 - number for number in range(11)}
