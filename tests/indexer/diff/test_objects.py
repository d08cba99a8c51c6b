"""What a reviewer reads."""

import shutil
import struct

import pytest

from corpus import SHARED, needs_corpus
from ueindex import Index
from ueindex.diff import compare, writing
from ueparse.builder import Name, Ref, Struct

SAMPLES = SHARED / "samples"


def vector(x, y, z):
    return Struct("Vector", {"X": float(x), "Y": float(y), "Z": float(z)})


def lines(old, new):
    return [line[2:] for line in writing.as_text(writing.assets_of(compare(old, new)))][1:]


@pytest.fixture
def diff(project, tmp_path):
    """Builds a package twice, with `is_new` false and true, and gives the details of the diff."""

    def run(build, package="/Game/A"):
        for is_new, side in enumerate(("old", "new")):
            with project.package(package) as builder:
                build(builder, bool(is_new))
            shutil.copy(project.file(package), tmp_path / side)
        return lines(tmp_path / "old", tmp_path / "new")

    return run


def build_level(builder, is_new):
    level = builder.add_map()
    builder.properties(level.world)["EditorViews"] = [{"CamPosition": vector(is_new, 0, 0)}]

    def place(label, x, mesh="Rock", name="", **more):
        stored = {"RelativeLocation": vector(x, 0, 0), "StaticMesh": Ref(f"/Game/{mesh}.{mesh}")}
        parts = {"Mesh": ("StaticMeshComponent", stored)}
        level.add_actor(
            "StaticMeshActor", name or f"A_{label}", label=label, components=parts, **more
        )

    place("Fresh", 1) if is_new else place("Gone", 2)
    place("Lingering", 3, is_live=not is_new)
    place("Moved", 10 + 5 * is_new)
    place("Same", 4, properties={"ActorGuid": str(is_new)})
    place("Twin", 5, name="A_1"), place("Twin", 6, "Tree" if is_new else "Rock", name="A_2")
    place("Now" if is_new else "Was", 7, name="A_3")


LEVEL = [
    "+ actor Fresh = StaticMeshActor of /Game/Rock.Rock at (1, 0, 0)",
    "- actor Gone = StaticMeshActor of /Game/Rock.Rock at (2, 0, 0)",
    "- actor Lingering = StaticMeshActor of /Game/Rock.Rock at (3, 0, 0)",
    "~ actor Moved moved: location (10, 0, 0) -> (15, 0, 0)",
    "~ actor Now",
    "    ~ ActorLabel = Was -> Now",
    "~ actor Twin (A_2)",
    "    ~ Mesh: StaticMesh = /Game/Rock.Rock -> /Game/Tree.Tree",
    "~ editor noise = ActorGuid, EditorViews",
]


def test_actors_are_added_removed_moved_and_changed_by_label(diff):
    assert diff(build_level) == ["+ reference /Game/Tree = hard", *LEVEL]


@pytest.mark.slow
def test_two_exports_tell_the_same(project, tmp_path):
    for is_new, side in enumerate(("old", "new")):
        with project.package("/Game/L", suffix=".umap") as builder:
            build_level(builder, bool(is_new))
        project.open().export(tmp_path / side, properties=True)

    assert lines(tmp_path / "old", tmp_path / "new")[1:] == LEVEL


def test_an_external_actor_moves_like_any_other(diff):
    def build(builder, is_new):
        parts = {"Root": ("SceneComponent", {"RelativeLocation": vector(0, 0, is_new)})}
        actor = builder.add_external_actor(
            "/Game/L", "Actor", "A_1", label="Door", components=parts
        )
        builder.properties(actor)["RootComponent"] = Ref(actor + 1)

    assert diff(build, "/Game/__ExternalActors__/L/A/BC/D") == [
        "~ actor Door moved: location (0, 0, 0) -> (0, 0, 1)"
    ]


def test_only_the_variable_that_went_is_named(diff):
    def build(builder, is_new):
        blueprint = builder.add_blueprint()
        for name in ("Obsolete", "Health", "Title")[is_new:]:
            blueprint.variable(name)

    (line,) = diff(build)
    assert line == "- property NewVariables[Obsolete] = float  [editable]"


def slots(*names, **sizes):
    return [{"SlotName": Name(name), "Size": sizes.get(name, 1)} for name in names]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (
            slots("A", "B"),
            slots("B", B=2),
            ["- L[A] = (SlotName=A, Size=1)", "~ L[B].Size = 1 -> 2"],
        ),
        (slots("A", "B"), slots("B", "A"), ["~ L (order) = A, B -> B, A"]),
        (slots("A", "A"), slots("A"), ["- L[A #1] = (SlotName=A, Size=1)"]),
        (["a", "b", "c"], ["b", "c"], ["- L[0] = a"]),
        (["a", "b", "c"], ["a", "x", "b", "c"], ["+ L[1] = x"]),
        (["a", "b"], ["b", "a"], ["~ L[0] = a -> b", "~ L[1] = b -> a"]),
    ],
)
def test_elements_are_matched_by_name_or_else_by_content(diff, old, new, expected):
    found = diff(
        lambda b, is_new: b.add_asset("DataAsset", properties={"L": new if is_new else old})
    )

    assert [line.replace(" property", "") for line in found] == expected


def test_a_guid_that_means_something_is_no_noise(diff):
    def build(builder, is_new):
        stored = dict.fromkeys(("ItemGuid", "LightingGuid"), f"{is_new:032}")
        builder.add_asset("DataAsset", properties=stored)

    assert diff(build) == [
        f"~ property ItemGuid = {0:032} -> {1:032}",
        "~ editor noise = LightingGuid",
    ]


@needs_corpus
def test_real_materials_differ_by_their_nodes():
    found = lines(*(next(SAMPLES.rglob(f"M_RTS{n}FogOfWar.uasset")) for n in ("", "White")))

    old, new = (line.strip() for line in found if "EmissiveColor" in line)
    assert (old[0], "B=Desaturation(SceneTexture.rgba)" in old) == ("-", True)
    assert (new[0], "B=SceneTexture.rgba + 0.3" in new) == ("+", True)


@needs_corpus
def test_real_widgets_are_named_once_though_stored_twice():
    found = lines(
        *(next(SHARED.rglob(f"UI_FloatingStatusBar_{n}.uasset")) for n in ("Hero", "Minion"))
    )

    assert [line.split(" (")[0] for line in found if " widget " in line] == [
        "~ widget Image_Background",
        "~ widget ProgressBar_Health",
        "- widget ProgressBar_Mana = ProgressBar in CanvasPanel",
        "+ widget TextBlock_Name = TextBlock in CanvasPanel",
    ]
    assert "    ~ Slot.LayoutData.Offsets.Right = 165.0 -> 81.0" in found


@needs_corpus
def test_an_actor_moves_in_a_real_map(tmp_path):
    old, new = next(SAMPLES.rglob("TEST-Combat.umap")), tmp_path / "TEST-Combat.umap"
    places = (struct.pack("<3f", 0, y, 0) for y in (-1000, -750))
    new.write_bytes(old.read_bytes().replace(*places))

    assert lines(old, new) == ["~ actor BP_CMV moved: location (0, -1000, 0) -> (0, -750, 0)"]


def test_inspect_lists_actors_and_every_object(project):
    with project.package("/Game/L", suffix=".umap") as builder:
        build_level(builder, True)

    found = Index.inspect(project.file("/Game/L", ".umap"), properties=True)

    labels = [actor["label"] for actor in found["actors"]]
    assert labels == ["Fresh", "Moved", "Now", "Same", "Twin", "Twin"]
    mesh = "L:PersistentLevel.A_Moved.Mesh"
    assert found["properties"][mesh]["RelativeLocation"]["X"] == 15
    assert {"object": mesh, "class": "StaticMeshComponent"} in found["objects"]
