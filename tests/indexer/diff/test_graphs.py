"""Changes to logic, and what may be called no change."""

import shutil
import struct
from itertools import pairwise

import pytest

import ueparse
from corpus import needs_corpus
from outlines import compare_files, real_file
from ueindex.diff import compare, writing
from ueindex.diff.packages import REARRANGED, SAVED_AGAIN
from ueparse.builder import Guid, KeyedText, Name, Raw


@pytest.fixture
def versions(project, tmp_path):
    """Builds a package twice, with `is_new` false and true, and gives the two files."""

    def run(build):
        for is_new, side in enumerate(("old", "new")):
            with project.package("/Game/A") as builder:
                build(builder, bool(is_new))
            shutil.copy(project.file("/Game/A"), tmp_path / side)
        return tmp_path / "old", tmp_path / "new"

    return run


@pytest.fixture
def text(versions):
    def run(fill):
        files = versions(lambda b, is_new: fill(b.add_blueprint().event_graph(), is_new))
        return [line[2:] for line in writing.as_text(writing.assets_of(compare(*files)))][1:]

    return run


def steps(graph, *names):
    nodes = [graph.event("ReceiveBeginPlay"), *map(graph.call, names)]
    for first, second in pairwise(nodes):
        first.then(second)
    return nodes


def test_a_changed_pin_reads_as_its_line_with_context(text):
    def fill(graph, is_new):
        steps(graph, *"ABCDEFG")[4].takes("Damage", "real", "500" if is_new else "25")

    assert text(fill) == [
        "~ graph EventGraph: BeginPlay",
        *(
            "      B()",
            "      C()",
            "    - D(Damage=25)",
            "    + D(Damage=500)",
            "      E()",
            "      F()",
        ),
    ]


def test_a_copy_differs_only_where_it_does(text):
    def fill(graph, is_new):
        for place, node in enumerate(steps(graph, "Open", *["Ring"] * is_new, "Close")):
            node.properties["NodeGuid"] = Guid(f"{100 * is_new + place + 1:032X}")

    assert text(fill)[1:4] == ["      Open()", "    + Ring()", "      Close()"]


def test_a_step_that_leaves_a_branch_is_a_change(text):
    def fill(graph, is_new):
        branch, last = graph.event().then(graph.branch()), graph.call("Last")
        branch.takes("Condition", "bool", "true").then(graph.call("First")).then(last)
        if is_new:
            branch.then(last, "else")

    assert text(fill)[-2:] == ["    -   Last()", "    + Last()"]


def test_a_server_event_that_became_a_multicast(text):
    def fill(graph, is_new):
        graph.custom_event("Hit", "multicast" if is_new else "server")

    assert text(fill)[1:3] == ["    - event Hit():  [server]", "    + event Hit():  [multicast]"]


def test_a_name_that_only_got_another_number_is_no_change(text):
    def fill(graph, is_new):
        event, late = graph.event(), graph.call("GetDoor")
        late.feeds(late.then(graph.call("Open")))
        if is_new:
            early = event.then(graph.call("GetDoor"))
            event = early.feeds(early.then(graph.call("Lock")))
        event.then(late)

    changed = [line.strip() for line in text(fill) if line.strip()[0] in "+-"]
    assert changed == ["+ Door = GetDoor()", "+ Lock(Value=Door)"]


def test_text_is_cut_where_it_is_long_and_the_rows_are_whole(versions):
    def build(builder, is_new):
        builder.add_asset("DataAsset", properties={"Story": "a" * 9000 + "xy"[is_new] + "b" * 9000})

    changes = compare(*versions(build))
    _, line = writing.as_text(writing.assets_of(changes))

    assert (len(line) < 400, "axb" in line, "ayb" in line) == (True, True, True)
    assert len(changes["new"][-1].as_py()) == 18_001


def test_a_recompiled_level_script_is_no_new_actor(versions):
    def build(builder, is_new):
        level = builder.add_map()
        script = builder.add_object("A_C", "BlueprintGeneratedClass")
        level.add_actor(script, f"A_C_{is_new:d}", label=f"A{is_new:d}")

    assert {each.aspect for each in compare_files(*versions(build))} <= {
        "package",
        "size",
        "editor noise",
    }


@pytest.mark.parametrize(
    ("stored", "verdict"),
    [
        (lambda n: {"ErrorMsg": str(n)}, SAVED_AGAIN),
        (lambda n: {"NodePosY": 16 * n + 16}, REARRANGED),
        (lambda n: {"Mode": Name(f"Mode{n}")}, "graph EventGraph"),
        (
            lambda n: {"Title": KeyedText("Hello", key=f"{n:032}"), "ErrorMsg": str(n)},
            "the bytes differ, but not in anything that is compared",
        ),
    ],
)
def test_only_noise_is_no_change(versions, stored, verdict):
    def build(builder, is_new):
        steps(builder.add_blueprint().event_graph(), "Open")[1].properties.update(stored(is_new))

    assert compare_files(*versions(build))[0].text == verdict


def test_a_users_value_is_no_noise_for_having_the_name_of_some(versions):
    def build(builder, is_new):
        builder.add_blueprint("SaveGame", defaults={"ActorGuid": Guid(f"{is_new + 1:032}")})

    assert compare_files(*versions(build))[0].text == "ActorGuid"


@pytest.mark.parametrize("kind", ["DisplayName", "ExpandedMap"])
def test_of_niagaras_stack_only_the_view_is_noise(versions, kind):
    def build(builder, is_new):
        stored = {f"StackEntryKeyTo{kind}": f"Sparks {is_new:d}"}
        owner = builder.add_asset("DataAsset")
        builder.add_object("S", "/Script/NiagaraEditor.NiagaraStackEditorData", stored, outer=owner)

    assert (compare_files(*versions(build))[0].text == SAVED_AGAIN) == (kind == "ExpandedMap")


def test_a_chosen_localisation_key_is_compared(versions):
    def build(builder, is_new):
        builder.add_asset(
            "DataAsset", properties={"Title": KeyedText("Hi", f"Key{is_new:d}", "UI")}
        )

    (change,) = compare_files(*versions(build))[1:]

    assert (change.key, change.new) == ("Title (text)", 'key "Key1" in "UI"')


def test_another_unread_value_is_a_change_beside_noise(versions):
    def build(builder, is_new):
        stored = {
            "Odd": Raw("Unheard", b"\xff\xff\xff" + bytes([is_new])),
            "LightingGuid": Guid(f"{is_new:032}"),
        }
        builder.add_asset("DataAsset", properties=stored)

    head, *details = compare_files(*versions(build))

    assert head.text != SAVED_AGAIN
    assert [(each.aspect, each.key) for each in details] == [
        ("unread", "Odd"),
        ("editor noise", ""),
    ]


def flipped(file, place, folder):
    data = bytearray(file.read_bytes())
    data[place(ueparse.read(file).package, data)] ^= 0x40
    (folder / file.name).write_bytes(data)
    return compare_files(file, folder / file.name)[0].text


def saved_id(package, data):
    return data.index(package.saved_id)


def amid_bulk_data(package, data):
    return (package.summary.bulk_data_offset + len(data)) // 2


def amid(class_name):
    def place(package, data):
        exports = (each for each in package.exports if package.class_of(each) == class_name)
        largest = max(exports, key=lambda each: each.serial_size)
        return largest.serial_offset + largest.serial_size - 90

    return place


@needs_corpus
@pytest.mark.parametrize(
    ("name", "place", "verdict"),
    [
        *(
            (name, saved_id, SAVED_AGAIN)
            for name in ("T_TankMote", "BP_DamageVolume", "RoomC", "SM_Als_Binoculars")
        ),
        ("T_TankMote", amid_bulk_data, "pixels"),
        ("SM_Als_Binoculars", amid_bulk_data, "geometry"),
        ("S_Als_Footstep_Concrete_Step_02", amid_bulk_data, "audio"),
        ("Prone_Death_1", amid("AnimSequence"), "animation data"),
        ("RoomC", amid("Polys"), "geometry"),
        ("RoomKey_BuiltData", amid("MapBuildDataRegistry"), "undecoded data"),
    ],
)
def test_one_other_byte_in_a_real_file(tmp_path, name, place, verdict):
    assert flipped(real_file(name), place, tmp_path) == verdict


@needs_corpus
def test_one_other_key_of_a_bone_is_named_by_its_track(tmp_path):
    def first_key(package, data):
        return data.index(struct.pack("<3f", 1, 1, 1) * 17) + 2

    said = flipped(real_file("A_Als_Bow_Draw"), first_key, tmp_path)

    assert said == "DataModel.BoneAnimationTracks[root].InternalTrackData.ScaleKeys"
