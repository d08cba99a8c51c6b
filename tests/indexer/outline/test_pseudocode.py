"""Blueprint graphs as a reviewer reads them."""

import random

import pytest

import ueparse
from ueindex.outline.assets import outline_of
from ueindex.outline.lines import plain
from ueindex.outline.reading import objects_of
from ueparse.builder import Name, Struct


@pytest.fixture
def code(show):
    """The lines under `graph EventGraph`."""

    def run(fill, **options):
        lines = show(lambda b: fill(b.add_blueprint().event_graph()), graph="EventGraph", **options)
        return [line[2:] for line in lines[1:]]

    return run


def test_a_blueprint_reads_from_its_variables_to_its_functions(show):
    def build(builder):
        blueprint = builder.add_blueprint(defaults={"Health": 100.0, "bReplicates": True})
        blueprint.variable("Health")
        graph = blueprint.event_graph()
        hit = graph.custom_event("Server_Hit", "server", reliable=True)
        other, power = hit.gives("Other", "object"), hit.gives("Power", "real")
        cast = hit.then(graph.cast("/Game/BP_Enemy.BP_Enemy_C")).takes("Object", "object", other)
        cast.properties["NodeComment"] = "Only enemies hurt the door"
        damage = graph.math("Multiply_FloatFloat", "real", power, "2.000000")
        left = graph.math(
            "Subtract_FloatFloat", "real", graph.get("Health").pin("Health", True), damage
        )
        hurt = cast.then(graph.set("Health")).takes("Health", "real", left)
        stagger = hurt.then(graph.call("Stagger", "/Game/BP_Enemy.BP_Enemy_C"))
        stagger.takes("self", "object", cast.gives("AsEnemy", "object")).takes(
            "Seconds", "real", "0.5"
        )
        delay = cast.then(graph.call("Delay", "KismetSystemLibrary", latent=True), "CastFailed")
        delay.takes("Duration", "real", "0.2").then(graph.call("Open"))
        function = blueprint.function("Twice", pure=True)
        value = function.entry.gives("Value", "int")
        function.entry.then(
            function.result(Result=function.math("Add_IntInt", "int", value, value))
        )

    assert show(build) == [
        "Blueprint /Game/A : Actor",
        "variables",
        "  Health: float = 100  [editable]",
        "defaults  bReplicates=true",
        "graph EventGraph",
        "  event Server_Hit(Other, Power):  [server, reliable]",
        "    # Only enemies hurt the door",
        "    if AsEnemy := Cast<BP_Enemy>(Other):",
        "      Health = Health - Power * 2",
        "      AsEnemy.Stagger(Seconds=0.5)",
        "    else:",
        "      Delay(Duration=0.2)  [latent]",
        "      Open()",
        "function Twice(Value: int) -> (Result: int):  [pure]",
        "  return Value + Value",
    ]


def test_ways_that_join_need_no_goto_but_a_circle_does(code):
    def fill(graph):
        first = graph.custom_event("Poll").then(graph.call("Look"))
        branch, join = first.then(graph.branch()), graph.call("Rest")
        branch.takes("Condition", "bool", graph.get("bSeen").pin("bSeen", True))
        inner = branch.then(graph.branch()).takes("Condition", "bool", "true")
        inner.then(graph.call("Shout")).then(join)
        branch.then(join, "else").then(first)

    assert code(fill) == [
        "event Poll():",
        "  label Look:",
        "  Look()",
        "  if bSeen:",
        "    if true:",
        "      Shout()",
        "    else:",
        "      end",
        "  Rest()",
        "  goto Look",
    ]


def test_loops_sequences_and_switches_nest(code):
    def fill(graph):
        sequence = graph.custom_event("Go").then(graph.sequence())
        loop = sequence.then(graph.loop("ForEachLoopWithBreak"), "then_0")
        loop.takes("Array", "object[]", graph.get("Doors").pin("Doors", True))
        body = loop.then(graph.call("Open"), "LoopBody")
        body.takes("self", "object", loop.gives("Array Element", "object")).then(loop, into="Break")
        loop.then(graph.call("Done"), "Completed")
        ways = dict.fromkeys(("A", "B", "C"), "exec")
        switch = graph.node("K2Node_SwitchName", None, {"execute": "exec"}, ways)
        sequence.then(switch.takes("Selection", "name", "A"), "then_1")
        switch.then(same := graph.call("Same"), "A"), switch.then(same, "B")

    assert code(fill)[1:] == [
        "  sequence:",
        "    for Element in Doors:",
        "      Element.Open()",
        "      break",
        "    Done()",
        "  then:",
        '    switch "A":',
        "      on A, B:",
        "        Same()",
    ]


def test_a_goto_out_of_a_loop_says_that_the_loop_goes_on(code):
    def fill(graph):
        loop, shared = graph.custom_event("Go").then(graph.loop()), graph.call("Count")
        loop.takes("Array", "object[]", graph.get("Doors").pin("Doors", True))
        loop.then(shared, "LoopBody"), loop.then(shared, "Completed")

    assert code(fill)[1:] == [
        "  for _ in Doors:",
        "    goto Count  [and back]",
        "  label Count:",
        "  Count()",
    ]


def test_only_a_condition_is_negated_with_not(code):
    def fill(graph):
        branch = graph.custom_event("Go").then(graph.branch())
        branch.takes("Condition", "bool", graph.get("f").pin("f", True))
        branch.then(graph.call("Use"), "else").takes("X", "int", graph.math("Not_Int", "int", "5"))

    assert code(fill)[1:] == ["  if not f:", "    Use(X=Not_Int(5))"]


def test_a_value_used_twice_gets_a_name_and_the_unreachable_come_last(code):
    def fill(graph):
        graph.call("Lost").then(graph.call("AlsoLost")), graph.call("Idle", pure=True)
        speed = graph.call("GetSpeed", pure=True)
        step = graph.event().then(speed.feeds(graph.call("Run")))
        step.then(speed.feeds(graph.call("Log"))).set_state("Disabled")

    assert code(fill) == [
        "event ReceiveTick():",
        "  pure Speed = GetSpeed()",
        "  Run(Value=Speed)",
        "  Log(Value=Speed)  [disabled]",
        "unreachable:",
        "  Lost()",
        "  AlsoLost()",
        "unused:",
        "  Idle()",
    ]


def test_a_node_of_an_unknown_class_shows_all_that_it_has(code):
    def fill(graph):
        settings = {"Mode": Name("Fast"), "Limits": Struct("Limits", {"Most": 3})}
        ways = {"Hit": "exec", "Miss": "exec"}
        node = graph.node("/Script/Plugin.MyNode", settings, {"In": "exec"}, ways)
        graph.event().then(node.takes("Range", "real", "12.50")).then(graph.call("Cheer"), "Hit")

    assert code(fill)[1:] == [
        "  MyNode(Range=12.5):  [Mode=Fast, Limits=(Most=3)]",
        "    on Hit:",
        "      Cheer()",
    ]


def test_an_unreadable_graph_says_so_and_lists_its_nodes(show):
    def build(builder):
        graph = builder.add_blueprint().event_graph()
        graph.event().then(graph.call("Fire")).set_state("Sideways")

    heading, *nodes = show(build, graph="EventGraph")

    assert heading.startswith("graph EventGraph: <cannot be read: ")
    assert "MemberName=Fire" in "".join(nodes)


def test_moving_nodes_and_adding_reroutes_changes_nothing(code):
    def fill(graph, is_tidied=False):
        nodes = [graph.event(), graph.call("Use"), graph.get("Speed"), graph.comment("Fast")]
        step, source = nodes[0], nodes[2].pin("Speed", True)
        if is_tidied:
            step, knot = step.then(graph.reroute()), graph.reroute("real")
            source.link(knot.pin("InputPin", False))
            source = knot.pin("OutputPin", True)
            for place, node in enumerate(nodes):
                node.properties["NodePosX"] = -900 * place
        step.then(nodes[1].takes("Value", "real", source))

    assert code(fill, all=True) == code(lambda graph: fill(graph, True), all=True)


def chain(graph, size):
    step = graph.event()
    for number in range(size):
        step = step.then(graph.call(f"Step{number}"))


def diamonds(graph, size):
    step = graph.event()
    for _ in range(size):
        branch, step = step.then(graph.branch()), graph.call("Join")
        (
            branch.then(graph.call("Left")).then(step),
            branch.then(graph.call("Right"), "else").then(step),
        )


def nested(graph, size):
    step = graph.event()
    for _ in range(size):
        step = step.then(graph.branch())


def doubling(graph, size):
    value = graph.get("Seed").pin("Seed", True, "int")
    for _ in range(size):
        value = graph.math("Add_IntInt", "int", value, value)
    graph.event().then(graph.call("Use")).takes("Value", "int", value)


def summing(graph, size):
    value = graph.get("Seed").pin("Seed", True, "int")
    for _ in range(size):
        value = graph.math("Add_IntInt", "int", value, "1")
    graph.event().then(graph.call("Use")).takes("Value", "int", value)


@pytest.mark.parametrize(
    ("shape", "size"),
    [(chain, 1500), (diamonds, 200), (nested, 1100), (doubling, 200), (summing, 1100)],
)
@pytest.mark.slow
def test_text_grows_in_proportion_to_the_graph(code, shape, size):
    text = "\n".join(code(lambda graph: shape(graph, size)))

    assert size * 3 < len(text) < size * 120
    assert "not stored as expected" not in text
    assert shape is nested or "goto" not in text


def flow_of(lines, follow, steps):
    """Reads pseudocode as a person would. Notes what comes after each call and condition."""
    after, otherwise = follow, None
    for line in reversed(lines):
        word, _, rest = plain(line.text).rstrip(":").partition(" ")
        if word == "else":
            otherwise = [flow_of(line.children, follow := after, steps)]
        elif word in ("if", "elif"):
            follow = follow if otherwise else after
            ways = [flow_of(line.children, follow, steps), *(otherwise or [after])]
            name = rest.removeprefix("not ")
            steps[name] = ways if name == rest else ways[::-1]
            after, otherwise = name, [name] if word == "elif" else None
        elif word == "label":
            steps[f"goto {rest}"] = after
        elif word in ("goto", "end"):
            after = f"goto {rest}" if rest else None
        elif word != "pass":
            steps[word], after = [after], word
    return after


@pytest.mark.parametrize("seed", range(25))
def test_the_text_of_any_flow_means_what_its_wires_do(project, seed):
    chance, wired = random.Random(seed), {}
    with project.package("/Game/A") as builder:
        graph = builder.add_blueprint().event_graph()
        nodes = {f"Event{n}": graph.custom_event(f"Event{n}") for n in range(2)}
        for n in range(size := 4 + 3 * seed):
            if chance.random() < 0.5:
                nodes[f"C{n}"] = graph.branch().takes(
                    "Condition", "bool", graph.get(f"C{n}").pin(f"C{n}", True)
                )
            else:
                nodes[f"F{n}()"] = graph.call(f"F{n}")
        names = list(nodes)
        for at, name in enumerate(names):
            ahead = names[max(at + 1, 2) : at + 6]
            choices = [*ahead, *ahead, None, names[chance.randrange(2, size)], None]
            wired[name] = chance.sample(
                list(dict.fromkeys(chance.sample(choices, len(choices))))[:2],
                1 + name.startswith("C"),
            )
            for output, target in zip(("then", "else"), wired[name], strict=False):
                if target:
                    nodes[name].then(nodes[target], output)

    outline, steps = outline_of(objects_of(ueparse.read(project.file("/Game/A")).package)), {}
    for entry in (line for line in outline.walk() if line.aspect == "graph" and line.key):
        first = flow_of(entry.children, None, steps)
        steps |= {entry.key: [first]} if entry.key in wired else {}

    read = {name: [steps[to] if to and " " in to else to for to in steps[name]] for name in wired}
    assert read == wired
