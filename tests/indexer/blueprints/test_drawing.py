"""Drawings as a reader sees them: the words on the nodes, and where the wires run."""

import re
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pytest

import ueparse
from corpus import CORPUS, SHARED, expected, needs_corpus
from ueindex.blueprints.rows import blueprints_in
from ueindex.drawing import draw
from ueparse.graphs import Graph, GraphKind, Node, NodeState, Pin, PinType

SVG = "{http://www.w3.org/2000/svg}"
MAP = "/Game/Persistence/Tests/Maps/L_Streaming_Second"
STEPS = np.linspace(0, 1, 60)


def words(drawing, tag="text"):
    return [element.text or "" for element in ElementTree.fromstring(drawing).iter(f"{SVG}{tag}")]


def points_on(path):
    points, pen = [], 0
    for _, numbers in re.findall(r"([MLQC])([^MLQC]+)", path):
        given = np.array(numbers.split(), float).view(complex)
        if not points:
            points, pen = [given], given[0]
            continue
        controls = [pen, *given]
        while len(controls) > 1:
            controls = [a + (b - a) * STEPS for a, b in pairwise(controls)]
        points.append(controls[0])
        pen = given[-1]
    return np.concatenate(points)


def crossings(drawing):
    """For each data wire, whether it meets a node anywhere but on the way to its own two pins."""
    elements = list(ElementTree.fromstring(drawing).iter())
    bodies = [e for e in elements if e.get("class") == "body"]
    x, y, width, height = (
        np.array([float(body.get(name)) for body in bodies])[:, None]
        for name in ("x", "y", "width", "height")
    )
    for wire in (e for e in elements if e.get("class") == "data"):
        on = points_on(wire.get("d"))
        on = on[(abs(on - on[0]) > 20) & (abs(on - on[-1]) > 20)]
        yield bool(
            ((x < on.real) & (on.real < x + width) & (y < on.imag) & (on.imag < y + height)).any()
        )


def real_graphs():
    files = [CORPUS / line["project"] / line["file"] for line in expected("blueprint_graphs")]
    samples = sorted((SHARED / "samples").rglob("*.uasset"))
    files += (file for file in samples if b"EdGraphSchema_K2" in file.read_bytes())
    for file in files:
        for blueprint in blueprints_in(ueparse.read(file).package, "/Game/Own"):
            yield from (g for g in blueprint.graphs if g.kind is not GraphKind.STATE_MACHINE)


@needs_corpus
@pytest.mark.slow
def test_real_data_wires_go_around_nodes():
    crossed = [each for graph in real_graphs() for each in crossings(draw(graph, "", [], []))]

    # Plain curves give 13%.
    assert len(crossed) > 5000
    assert sum(crossed) / len(crossed) < 0.005


def drawn_with(name, category, value, struct="", **more):
    pin = Pin(name, False, PinType(category, "", struct, ""), value, "", "", False, False, **more)
    node = Node("N", "K2Node_CallFunction", "", 0, 0, 0, 0, "", NodeState.ENABLED, [pin], "Call")
    return draw(Graph("G", "G", "", "", "EdGraph", GraphKind.EVENT, nodes=[node]), "", [], [])


@pytest.mark.parametrize(
    ("name", "category", "value", "label"),
    [
        ("LevelName", "name", MAP, "LevelName = L_Streaming_Second"),
        ("Level", "softobject", f"{MAP}.L_Streaming_Second", "Level = L_Streaming_Second"),
        (
            "Tag",
            "struct",
            '(TagName="Als.LocomotionMode.Grounded")',
            "Tag = Als.LocomotionMode.Grounded",
        ),
        ("Tags", "struct", '(GameplayTags=((TagName="A.B"),(TagName="C")))', "Tags = A.B, C"),
        ("Folder", "string", "/home/alice", "Folder = /home/alice"),
        (
            "Say",
            "string",
            "All of a text that is rather long",
            "Say = All of a text that is rather long",
        ),
        ("Count", "int", "", "Count = 0"),
        (f"Item_Weight_12_{'4F' * 16}", "real", "2.500000", "Item_Weight = 2.5"),
    ],
)
def test_a_value_is_told_by_its_label_and_whole_in_the_tooltip(name, category, value, label):
    drawing = drawn_with(name, category, value)

    assert label in words(drawing)
    assert words(drawing, "title")[-1].endswith(f" = {value or 0}")


def test_a_vector_that_was_never_edited_is_zero():
    assert "At = 0, 0, 0" in words(drawn_with("At", "struct", "", "/Script/CoreUObject.Vector"))


@pytest.mark.parametrize(("value", "is_shown"), [("2.000000", False), ("0.0", True), ("5", True)])
def test_an_advanced_pin_shows_once_it_is_set(value, is_shown):
    drawing = drawn_with("Duration", "real", value, is_advanced=True, initial_value="2.0")
    assert ("Duration" in drawing) == is_shown


@needs_corpus
@pytest.mark.parametrize(
    ("name", "asset", "graph", "title"),
    [
        ("gas-documentation", "ABP_Hero", "AnimGraph", "StateMachine: Locomotion"),
        ("gas-documentation", "ABP_Hero", "AnimGraph", "UseCachedPose: "),
        (
            "gas-documentation",
            "ABP_Hero",
            "Locomotion",
            "3. Jog to JumpFromIdle: IsInAir and not IsAccelerating",
        ),
        ("als-refactored", "AB_Als_Grounded", "Grounded States", "Alias: "),
        ("als-refactored", "AB_Als_Grounded", "Grounded States", "to Standing: automatic"),
        (
            "als-refactored",
            "AB_Als_Head",
            "AnimGraph",
            "Alpha = GetParent.ViewState.HeadBlendAmount",
        ),
        ("als-refactored", "M_Als_Tiles", None, "ParameterName=TopColorA"),
        ("als-refactored", "BT_Als", None, "MoveTo"),
        ("als-refactored", "B_Als_PlayerController", None, "Get EnhancedInputLocalPlayerSubsystem"),
    ],
)
def test_real_nodes_say_what_they_stand_for(corpus, name, asset, graph, title):
    assert any(title in text for text in words(corpus(name).draw_graph(asset, graph)))
