"""The graph reader, on real Blueprints and on built ones."""

from functools import cache

import pytest

import ueparse
from corpus import CORPUS, ENGINE_PROJECTS, expected, needs_corpus
from export_mutants import mutants
from ueparse.builder import PackageBuilder, Raw, Ref
from ueparse.graphs import Binding, GraphKind, NodeState, read_blueprints
from ueparse.graphs.model import FUNC_BLUEPRINT_PURE


@cache
def real(file):
    return read_blueprints(ueparse.read(CORPUS / file).package, "/Game/Own")


def real_graphs():
    for line in expected("blueprint_graphs"):
        for blueprint in real(f"{line['project']}/{line['file']}"):
            yield from blueprint.graphs


def node_for(graph, member):
    return next(node for node in graph.nodes if node.member == member)


def after(graph, node, output="then"):
    (link,) = next(pin for pin in node.pins if pin.is_output and pin.name == output).links
    return graph.nodes[link.node]


@needs_corpus
@pytest.mark.slow
def test_every_expected_count_matches():
    lines = expected("blueprint_graphs")
    assert len(lines) == 376
    for line in lines:
        blueprints = real(f"{line['project']}/{line['file']}")
        graphs = [graph for blueprint in blueprints for graph in blueprint.graphs]

        assert blueprints
        assert [part.problem for part in blueprints + graphs if part.problem] == [], line
        assert len({graph.unique_name.lower() for graph in graphs}) == len(graphs)
        assert line == line | {
            "graphs": len(graphs),
            "nodes": sum(len(graph.nodes) for graph in graphs),
            "pins": sum(graph.pin_count for graph in graphs),
            "links": sum(graph.link_count for graph in graphs),
        }


@needs_corpus
def test_each_link_joins_an_output_to_an_input_and_has_its_mirror():
    for graph in real_graphs():
        for place, node in enumerate(graph.nodes):
            for position, pin in enumerate(node.pins):
                for link in pin.links:
                    other = graph.nodes[link.node].pins[link.pin]
                    assert other.is_output != pin.is_output
                    assert (place, position) in other.links


@needs_corpus
def test_real_graphs_have_kinds_and_split_pins_have_parents():
    graphs = list(real_graphs())
    split = [
        (node.pins[pin.parent].name, pin.name)
        for graph in graphs
        if graph.kind != GraphKind.CONTROL_RIG
        for node in graph.nodes
        for pin in node.pins
        if pin.parent is not None
    ]

    assert set(GraphKind) - {graph.kind for graph in graphs} == {"dispatcher", "other"}
    assert split
    assert all(member.lower().startswith(f"{parent.lower()}_") for parent, member in split)


@needs_corpus
def test_an_actor_query_under_tick():
    (blueprint,) = real("samples/vrm4u/Content/Util/Actor/FOVCustom.uasset")
    (graph,) = (graph for graph in blueprint.graphs if graph.kind == GraphKind.EVENT)
    tick = node_for(graph, "ReceiveTick")
    query = after(graph, tick)

    assert blueprint.generated_class == "/Game/Own.FOVCustom_C"
    assert (tick.state, tick.owner) == (NodeState.ENABLED, "/Script/Engine.Actor")
    assert (query.member, query.owner) == ("GetAllActorsOfClass", "/Script/Engine.GameplayStatics")
    assert next(pin for pin in query.pins if pin.name == "ActorClass").default_object


@needs_corpus
@pytest.mark.parametrize("project", ENGINE_PROJECTS)
def test_every_engine_gives_the_same_blueprint(project):
    (blueprint,) = real(f"{project}/Content/SimpleRefs/SimpleRefsRoot.uasset")
    pins = [pin for graph in blueprint.graphs for node in graph.nodes for pin in node.pins]
    objects = {pin.default_object for pin in pins} | {pin.type.object for pin in pins}

    assert (blueprint.parent_class, blueprint.type) == ("/Script/CoreUObject.Object", "Normal")
    assert "/Game/SimpleRefs/SimpleRefsGraphRef.SimpleRefsGraphRef_C" in objects
    assert blueprint.variables
    assert all(variable.name and variable.type.category for variable in blueprint.variables)


@needs_corpus
@pytest.mark.parametrize(
    "file",
    [
        "versions/UE410/Content/SimpleRefs/SimpleRefsRoot.uasset",
        "versions/UE414/Content/SimpleRefs/SimpleRefsRoot.uasset",
        "samples/vrm4u/Content/Util/Actor/FOVCustom.uasset",
        "samples/kawaii-physics/Content/KawaiiPhysicsSample/Other/BP_SamplePlayerController.uasset",
        "gas-documentation/Content/AnimStarterPack/UE4ASP_HeroTPP_AnimBlueprint.uasset",
    ],
)
def test_mutated_blueprints_give_problems_or_an_asset_error(file, tmp_path):
    problems = 0
    for package in mutants(CORPUS / file, tmp_path, 80):
        try:
            blueprints = read_blueprints(package, "/Game/A")
        except ueparse.AssetError:
            continue
        unread = [graph for blueprint in blueprints for graph in blueprint.graphs if graph.problem]
        assert not any(graph.nodes for graph in unread)
        problems += len(unread)

    assert problems


@pytest.fixture
def read_back(tmp_path):
    def read(builder):
        package = ueparse.read(builder.write(tmp_path / "BP.uasset")).package
        return read_blueprints(package, builder.package)

    return read


@pytest.mark.parametrize("engine", ["4.13", "4.14", "4.18", "4.19", "4.27", "5.0", "5.4", "5.8"])
def test_a_built_event_graph(read_back, engine):
    builder = PackageBuilder("/Game/BP", engine)
    built = builder.add_blueprint("Pawn").event_graph()
    loop = built.event().then(built.loop())
    loop.then(built.call("Delay", "KismetSystemLibrary", latent=True), "LoopBody")
    loop.then(built.call("Finish").set_state("Disabled"), "Completed")
    built.get("Enemies").feeds(loop, "Array", "Enemies")
    built.custom_event("Hit").then(built.cast("Character"))
    built.comment("Why", 300, 100)

    ((graph,),) = (blueprint.graphs for blueprint in read_back(builder))
    tick, each, delay, finish, enemies, hit, cast, comment = graph.nodes

    assert (graph.kind, graph.path, graph.link_count) == ("event", "/Game/BP.BP:EventGraph", 5)
    assert [after(graph, tick), after(graph, each, "LoopBody")] == [each, delay]
    assert [node for node in graph.nodes if node.is_latent] == [delay]
    assert [node for node in graph.nodes if node.is_pure] == [enemies]
    assert each.member == "ForEachLoop"
    assert each.owner == "/Engine/EditorBlueprintResources/StandardMacros.StandardMacros"
    assert (finish.self_context, finish.owner, finish.state) == (True, "", "disabled")
    assert (hit.member, cast.cast_type) == ("Hit", "/Script/Engine.Character")
    assert (comment.comment, comment.x, comment.width, comment.height) == ("Why", 2240, 300, 100)


def test_functions_macros_collapsed_graphs_variables_and_bindings(read_back):
    builder = PackageBuilder("/Game/BP")
    built = builder.add_blueprint("/Game/Base.Base_C", blueprint_type="Const")
    built.variable("Health")
    built.binding("Bar", "Percent", "GetHealth")
    caller = built.function("GetHealth", pure=True)
    caller.macro_instance(built.macro("Retry"))
    caller.collapsed("Inner")

    (blueprint,) = read_back(builder)
    function, macro, inner = blueprint.graphs
    entry, instance, composite = function.nodes

    assert (blueprint.parent_class, blueprint.type) == ("/Game/Base.Base_C", "Const")
    assert [(found.name, found.type.category) for found in blueprint.variables] == [
        ("Health", "float")
    ]
    assert blueprint.bindings == [Binding("Bar", "Percent", "GetHealth")]
    assert [graph.kind for graph in blueprint.graphs] == ["function", "macro", "collapsed"]
    assert entry.function_flags & FUNC_BLUEPRINT_PURE
    assert (instance.macro_graph, composite.bound_graph) == (macro.path, inner.path)
    assert (inner.unique_name, inner.parent) == ("GetHealth/Inner", function.path)
    assert [node.tunnel for node in macro.nodes] == ["entry", "exit"]


def test_pins_that_start_alike_keep_their_own_values_and_wires(read_back):
    builder = PackageBuilder("/Game/BP")
    built = builder.add_blueprint().event_graph()
    calls = [built.call("Say").takes("Line", "string", line) for line in ("Hi", "Ho", "Hi")]
    calls[0].then(calls[2])

    nodes = read_back(builder)[0].graphs[0].nodes

    assert [node.pins[-1].default_value for node in nodes] == ["Hi", "Ho", "Hi"]
    assert [node.pins[0].links for node in nodes] == [[], [], [(0, 1)]]


def unreadable_target(builder, graph, other):
    graph.call("F").properties["FunctionReference"] = Raw("MemberReference", b"???")


def link_to_another_graph(builder, graph, other):
    other_pin = graph.event().pin("then", True)
    other_pin.links.append(other.entry.pin("then", True))


def no_schema(builder, graph, other):
    del builder.properties(graph.index)["Schema"]


def node_that_is_an_import(builder, graph, other):
    builder.properties(graph.index)["Nodes"] = [Ref("/Game/B.B")]


def node_without_pin_array(builder, graph, other):
    builder.properties(graph.index)["Nodes"] = [Ref(builder.add_object("N", "K2Node_Knot"))]


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (unreadable_target, "Node K2Node_CallFunction_0: Property functionreference"),
        (link_to_another_graph, "outside the graph"),
        (no_schema, "no schema"),
        (node_that_is_an_import, "Node B"),
        (node_without_pin_array, "Node N: It is cut short"),
    ],
)
def test_an_unreadable_graph_is_reported_and_fails_alone(read_back, damage, reason):
    builder = PackageBuilder("/Game/BP")
    built = builder.add_blueprint()
    damage(builder, built.event_graph(), built.function("Fine"))

    ((bad, good),) = (blueprint.graphs for blueprint in read_back(builder))

    assert reason in bad.problem
    assert (bad.nodes, good.problem, len(good.nodes)) == ([], None, 1)


def test_an_unreadable_list_of_graphs_is_the_blueprints_problem(read_back):
    builder = PackageBuilder("/Game/BP")
    builder.properties(builder.add_blueprint().index)["UbergraphPages"] = Raw("Odd", b"?")

    assert "ubergraphpages" in read_back(builder)[0].problem


def test_a_package_without_a_blueprint(read_back):
    builder = PackageBuilder("/Game/T")
    builder.add_asset("Texture2D")

    assert read_back(builder) == []
