"""What is reachable from Tick, and what is inside a loop, within one Blueprint."""

import pytest

from ueparse.builder import Guid


@pytest.fixture
def calls(project):
    query = "SELECT function FROM blueprint_calls WHERE kind = 'call' AND {}"
    return lambda condition: {name for (name,) in project.rows(query.format(condition))}


def test_tick_reaches_through_reroutes_collapsed_graphs_macros_functions_and_events(
    blueprint, calls, project
):
    with blueprint() as built:
        graph, macro, function = built.event_graph(), built.macro("M"), built.function("F")
        collapsed, inside = graph.collapsed("Inside")
        inside.entry.then(inside.call("InCollapsed")).then(inside.exit)
        macro.entry.then(macro.call("InMacro")).then(macro.exit)
        last = graph.event().then(graph.reroute()).then(collapsed).then(graph.macro_instance(macro))
        graph.call("Pure", pure=True).feeds(last.then(graph.call("F")))
        function.entry.then(function.call("Custom"))
        graph.custom_event("Custom").then(graph.call("InEvent"))
        graph.event("ReceiveBeginPlay").then(graph.call("Once"))

    assert calls("from_tick") == {"InCollapsed", "InMacro", "Pure", "F", "Custom", "InEvent"}
    assert project.rows("SELECT tick_chain FROM blueprint_calls WHERE function = 'inevent'") == [
        (["BP_A.ReceiveTick", "BP_A.F", "BP_A.Custom"],)
    ]


def test_ghost_events_and_disabled_nodes_do_not_count(blueprint, calls):
    with blueprint() as built:
        graph, function = built.event_graph(), built.function("Off")
        function.entry.then(function.call("InsideOff"))
        graph.event("Tick").set_state("Disabled").then(graph.call("AfterGhost"))
        off = graph.event().then(graph.call("Off").set_state("Disabled"))
        graph.call("FeedsOff", pure=True).feeds(off)
        off.then(graph.call("Development").set_state("DevelopmentOnly"))

    assert calls("from_tick") == {"Development"}


def test_a_collapsed_graph_keeps_its_ways_apart(blueprint, calls):
    with blueprint() as built:
        graph = built.event_graph()
        collapsed, inside = graph.collapsed("Inside")
        for node, is_output in ((collapsed, False), (inside.entry, True)):
            node.pin("other", is_output, "exec")
        inside.entry.then(inside.call("Ticks"))
        inside.entry.then(inside.call("Rests"), "other").then(inside.exit)
        inside.call("Computes", pure=True).feeds(inside.exit, "Result")
        inside.call("Unused", pure=True).feeds(inside.exit, "Spare")
        graph.event().then(collapsed).then(graph.call("After"))
        graph.event("ReceiveBeginPlay").then(collapsed, into="other")
        collapsed.feeds(graph.event("Tick").then(graph.call("Reads")), output="Result")

    assert calls("from_tick") == {"Ticks", "Reads", "Computes"}
    assert calls("NOT reachable") == {"Unused"}


def test_other_things_that_run_every_frame(blueprint, calls):
    with blueprint() as built:
        graph, bound = built.event_graph(), built.function("GetText", pure=True)
        bound.entry.then(bound.call("Bound"))
        built.binding("Label", "Text", "GetText")
        flow = {"Play": "exec"}, {"Update": "exec", "Finished": "exec"}
        timeline = graph.event("ReceiveBeginPlay").then(graph.node("K2Node_Timeline", None, *flow))
        timeline.then(graph.call("Updated"), "Update")
        timeline.then(graph.call("Finished"), "Finished")
        graph.node("K2Node_InputAxisEvent", None, None, {"then": "exec"}).then(graph.call("Axis"))
        graph.custom_event("Tick").then(graph.call("OnlyNamedSo"))

    assert calls("from_tick") == {"Bound", "Updated", "Axis"}
    assert calls("NOT reachable") == set()


def test_a_widgets_property_bindings_run_every_frame_and_its_event_bindings_do_not(
    blueprint, calls
):
    properties = {"Visibility", "bIsEnabled", "OnlineCount", "EventName"}
    events = {"OnMouseButtonDownEvent", "OnGetMenuContent", "GetWidgetClassForData"}
    with blueprint() as built:
        for name in sorted(properties | events):
            bound = built.function(f"Bound{name}")
            bound.entry.then(bound.call(name))
            built.binding("Border", name, f"Bound{name}")
        built.binding("Border", "OnMouseMoveEvent", "BoundVisibility")

    assert calls("from_tick") == properties
    assert calls("reachable") == properties | events


@pytest.mark.parametrize("name", ["ForLoop", "ForEachLoop", "ReverseForEachLoop", "WhileLoop"])
def test_a_loop_holds_its_body_and_not_what_follows_completed(blueprint, calls, name):
    with blueprint() as built:
        graph, function = built.event_graph(), built.function("Body")
        function.entry.then(function.call("Called"))
        loop = graph.event("ReceiveBeginPlay").then(graph.loop(name))
        loop.then(graph.call("Body"), "LoopBody")
        loop.then(graph.call("After"), "Completed")

    assert calls("in_loop") == {"Body", "Called"}


def test_break_does_not_lead_on_to_completed(blueprint, calls):
    with blueprint() as built:
        graph = built.event_graph()
        loop = graph.event().then(graph.loop("ForEachLoopWithBreak"))
        loop.then(graph.call("Body"), "LoopBody").then(graph.reroute()).then(loop, into="Break")
        loop.then(graph.call("After"), "Completed")

    assert calls("in_loop") == {"Body"}


def test_an_inner_loops_completed_is_inside_the_outer_loop(blueprint, calls):
    with blueprint() as built:
        graph = built.event_graph()
        inner = graph.event().then(graph.loop()).then(graph.loop(), "LoopBody")
        inner.then(graph.call("AfterInner"), "Completed")

    assert calls("in_loop") == {"AfterInner"}


@pytest.mark.parametrize(("waits", "inside"), [(False, {"Body", "Step"}), (True, set())])
def test_a_cycle_of_wires_is_a_loop_unless_it_waits(blueprint, calls, waits, inside):
    with blueprint() as built:
        graph = built.event_graph()
        branch = graph.event().then(graph.branch())
        branch.then(graph.call("Body")).then(graph.call("Step", latent=waits)).then(branch)
        branch.then(graph.call("After"), "else")

    assert calls("in_loop") == inside
    assert calls("from_tick") == {"Body", "Step", "After"}


@pytest.fixture
def macros(blueprint):
    """Writes a library of macros, and gives a function that places one in a graph."""

    def place(graph, name, *pins):
        return graph.macro_instance(f"/Game/ML.ML:{name}", *pins)

    with blueprint("ML", blueprint_type="MacroLibrary") as built:
        for name, content in {
            "Plain": lambda macro: macro.set("Count"),
            "Chooses": lambda macro: macro.branch(),
            "Waits": lambda macro: macro.call("Delay", "KismetSystemLibrary", latent=True),
            "WaitsWithin": lambda macro: place(macro, "Waits"),
        }.items():
            macro = built.macro(name)
            macro.entry.then(content(macro)).then(macro.exit)
        macro = built.macro("Repeat")
        sequence = (branch := macro.entry.then(macro.branch())).then(macro.sequence())
        sequence.then(macro.exit, "then_0")
        sequence.then(place(macro, "Plain"), "then_1").then(branch)
    return place


@pytest.mark.parametrize(
    ("macro", "inside"),
    [
        *((name, {"Body"}) for name in ("Plain", "Chooses", "Gone")),
        *((name, set()) for name in ("Waits", "WaitsWithin")),
    ],
)
def test_only_a_macro_that_waits_keeps_a_cycle_from_being_a_loop(
    blueprint, calls, macros, project, macro, inside
):
    with blueprint() as built:
        graph = built.event_graph()
        branch = graph.event().then(graph.branch())
        branch.then(graph.call("Body")).then(macros(graph, macro)).then(branch)
        branch.then(graph.call("After"), "else")

    assert calls("in_loop") == inside
    assert calls("from_tick AND package = '/Game/BP_A'") == {"Body", "After"}
    query = "FROM blueprint_effects WHERE function = 'ReceiveTick' AND effect = 'loop'"
    assert len(project.rows(query)) == len(inside)


def test_a_loop_that_is_resumed_after_a_macro_waits(blueprint, calls, macros):
    with blueprint() as built:
        graph = built.event_graph()
        branch = graph.event().then(graph.branch())
        branch.then(graph.call("Body")).then(macros(graph, "Plain")).then(branch)
        branch.then(macros(graph, "Waits"), "else").then(graph.call("NextBatch")).then(branch)

    assert calls("in_loop") == {"Body"}


def test_a_loop_macro_may_be_wired_through_another_macro(blueprint, calls, macros):
    with blueprint() as built:
        graph = built.event_graph()
        graph.event().then(macros(graph, "Repeat")).then(graph.call("Body"))

    assert calls("in_loop") == {"Body"}


def test_a_librarys_own_loop_macro_has_a_body_and_an_end(blueprint, calls):
    with blueprint("ML", blueprint_type="MacroLibrary") as built:
        macro = built.macro("Repeat")
        macro.entry.pin("Stop", True, "exec")
        macro.exit.pin("Each", False, "exec")
        branch = macro.entry.then(macro.branch())
        sequence = branch.then(macro.sequence())
        sequence.then(macro.exit, "then_0", "Each")
        sequence.then(branch, "then_1")
        branch.then(macro.exit, "else", "then")
        macro.entry.then(macro.set("Stopped"), "Stop")
    with blueprint() as built:
        graph = built.event_graph()
        pins = {"execute": "exec", "Stop": "exec"}, {"Each": "exec", "then": "exec"}
        repeat = graph.event().then(graph.macro_instance("/Game/ML.ML:Repeat", *pins))
        repeat.then(graph.call("Body"), "Each").then(repeat, into="Stop")
        repeat.then(graph.call("After"), "then")

    assert calls("in_loop") == {"Body"}
    assert calls("from_tick") == {"Body", "After"}


@pytest.mark.slow
def test_long_graphs_need_no_deep_stack(blueprint, findings, project):
    with blueprint() as built:
        graph = built.event_graph()
        last = graph.event()
        for number in range(1200):
            last = last.then(graph.call(f"Step{number}"))
            graph.custom_event(f"Step{number}").then(graph.call(f"Step{number + 1}"))
        graph.custom_event("End").then(graph.call("GetActorOfClass", "GameplayStatics"))
        last.then(graph.call("End"))

    (finding,) = findings("tick-actor-query")
    assert finding.chain == ["BP_A.ReceiveTick", "BP_A.End", "GetActorOfClass"]
    assert len(project.open().execution_order("BP_A", "Tick").splitlines()) == 1202


def test_a_loop_that_nothing_reaches_has_a_body_but_no_finding(blueprint, calls, found):
    with blueprint() as built:
        graph = built.event_graph()
        loop = graph.loop()
        loop.then(graph.call("Delay", latent=True), "LoopBody")
        loop.then(graph.call("After"), "Completed")

    assert calls("in_loop AND NOT reachable") == {"Delay"}
    assert found("loop-latent-call") == []


@pytest.mark.parametrize(
    ("name", "guid"), [("ForEachLoop", "0" * 32), ("Renamed", "99DBFD5540A796041F72A5A9DA655026")]
)
def test_a_copy_of_a_standard_loop_is_known_by_name_or_guid(blueprint, project, name, guid):
    with blueprint() as built:
        graph = built.event_graph()
        pins = {"Exec": "exec"}, {"LoopBody": "exec", "Completed": "exec"}
        loop = graph.event().then(graph.macro_instance(f"/Game/Copy.Copy:{name}", *pins))
        loop.properties["MacroGraphReference"].members["GraphGuid"] = Guid(guid)
        loop.then(graph.call("Delay", latent=True), "LoopBody")

    query = "SELECT context, effect FROM blueprint_chains WHERE effect <> 'loop' ORDER BY 1"
    assert project.rows(query) == [("loop", "latent"), ("tick", "latent")]
