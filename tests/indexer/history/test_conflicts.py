import io
import itertools
import random
import shutil
import subprocess

import pytest

import ueindex
import ueparse
from corpus import needs_corpus
from outlines import compare_files, real_file
from repositories import Repo, needs_git, needs_lfs, plain_git  # noqa: F401
from ueindex import Index
from ueindex.diff.packages import SAVED_AGAIN
from ueindex_cli.app import run
from ueparse.builder import Guid, Name, PackageBuilder, Struct

pytestmark = needs_git
OPERATIONS = {
    "merge": ("main", "merge", "side"),
    "cherry-pick": ("main", "cherry-pick", "side"),
    "rebase": ("side", "rebase", "main"),
}
"""In each, git calls main ours."""


def door(file, *edits):
    """Each edit is of another kind, and touches nothing that the others do."""
    builder = PackageBuilder("/Game/My Doors/BP_Door", "5.4")
    defaults = {"Health": 150.0 if "health" in edits else 90.0 if "weak" in edits else 100.0}
    defaults |= {"Costs": [1, 5 if "element" in edits else 2]}
    defaults |= {} if "reset" in edits else {"Locked": True}
    keys = ["Gold"] * ("first key" in edits) + ["Iron"] + ["Gold"] * ("last key" in edits)
    defaults |= {"Keys": [Struct("DoorKey", {"Name": Name(each)}) for each in keys]}
    lamp = {} if "usual lamp" in edits else {"Intensity": 8.0 if "dim" in edits else 9.0}
    parts = {"Lamp": ("PointLightComponent", lamp)}
    made = builder.add_blueprint(defaults=defaults, components={} if "no lamp" in edits else parts)
    graph = made.event_graph()
    event, first, last = graph.event("ReceiveBeginPlay"), graph.call("Open"), graph.call("Shut")
    first.takes("Speed", "real", "2" if "pin" in edits else "1")
    last.properties["NodePosX"] = 64 if "layout" in edits else 32 if "nudge" in edits else 0
    last.properties["ErrorMsg"] = "Stale" if "noise" in edits else ""
    nodes = [event, first, last]
    for place, edit in ((2, "node"), (3, "late node")):
        if edit in edits:
            nodes.insert(place, node := graph.call("Chime"))
            node.properties["NodeGuid"] = Guid("7" * 32)
    for one, other in itertools.pairwise(nodes):
        one.then(other)
    secret = builder.add_object("Secret", "/Script/Game.Secret", outer=made.index)
    builder.set_rest(secret, lambda: b"edited!!" if "bytes" in edits else b"original")
    builder.write(file)
    return file


def text(changes):
    Index.write_changes(changes, out := io.StringIO())
    return out.getvalue()


def advice(changes):
    return next(((r["advice"], r["side"]) for r in changes.to_pylist() if r["advice"]), None)


def conflict(project, main, side, operation="merge", lfs=False):
    git, file = Repo(project.root, lfs=lfs), project.file("/Game/My Doors/BP_Door")
    door(file)
    git.commit()
    git("branch", "side")
    for branch, edits in (("side", side), ("main", main)):
        git("switch", branch)
        edits(file) if callable(edits) else door(file, *edits)
        git.commit(subject=f"On {branch}")
    branch, *command = OPERATIONS[operation]
    git("switch", branch)
    with pytest.raises(AssertionError):
        git(*command)
    return git, file


def take(printed, folder):
    for line in printed.splitlines():
        if line.strip().startswith("git "):
            subprocess.run(line, shell=True, cwd=folder, check=True, capture_output=True)


@pytest.mark.parametrize("lfs", [False, pytest.param(True, marks=needs_lfs)])
@pytest.mark.parametrize("operation", OPERATIONS)
@pytest.mark.parametrize("larger", ["ours", "theirs"])
def test_taking_the_advice_loses_no_edit(project, lfs, operation, larger, capsys, monkeypatch):
    sides = [("health", "node", "pin"), ("health", "node")][:: 1 if larger == "ours" else -1]
    git, file = conflict(project, *sides, operation, lfs)
    monkeypatch.chdir(project.root / "Content")

    assert run(["diff", "--conflicts"]) == 0
    printed = capsys.readouterr().out
    take(printed, project.root / "Content")

    assert f"git checkout --{larger} " in printed
    assert ("theirs (your commit" in printed) == (operation == "rebase")
    assert [line[-14:] for line in printed.splitlines() if "theirs (" in line] == ["side): changed"]
    assert not git("ls-files", "--unmerged")
    assert file.read_bytes() == door(project.root / "all.bin", "health", "node", "pin").read_bytes()
    assert len(project.open().conflicts()) == 0


@pytest.mark.parametrize("operation", ["merge", "rebase"])
def test_taking_the_advice_keeps_a_move(project, operation):
    moved = project.file("/Game/My Doors/Old/BP_Door")

    def move_and_edit(file):
        file.unlink()
        door(moved, "health")

    git, file = conflict(project, move_and_edit, ["health", "pin"], operation)
    take(text(project.open().conflicts()), project.root)

    assert (file.exists(), git("ls-files", "--unmerged")) == (False, "")
    assert moved.read_bytes() == door(project.root / "all.bin", "health", "pin").read_bytes()


def test_a_conflict_in_a_partial_clone_is_read_without_fetching(project, tmp_path):
    origin, _ = conflict(project, ["health", "pin"], ["health"])
    origin("config", "uploadpack.allowFilter", "true")
    origin("clone", "-q", "--filter=blob:none", project.root.as_uri(), tmp_path / "Clone")
    clone = Repo(tmp_path / "Clone", create=False)
    clone("config", "protocol.file.allow", "always")
    with pytest.raises(AssertionError):
        clone("merge", "origin/side")
    before = clone("count-objects", "-v")

    assert advice(ueindex.open(clone.top).conflicts()) == ("take", "ours")
    assert clone("count-objects", "-v") == before


KINDS = ["health", "element", "reset", "dim", "pin", "node", "layout", "bytes"]


@pytest.mark.parametrize("edit", KINDS)
def test_a_side_is_advised_exactly_if_it_has_every_edit_of_the_other(tmp_path, edit):
    base, one = door(tmp_path / "base"), door(tmp_path / "one", edit)
    others = [each for each in KINDS if each != edit]
    every, rest = door(tmp_path / "every", *KINDS), door(tmp_path / "rest", *others)
    shared = door(tmp_path / "shared", edit, others[0])

    assert advice(Index.compare_sides(base, one, every)) == ("take", "theirs")
    assert advice(Index.compare_sides(base, every, rest)) == ("take", "ours")
    assert advice(Index.compare_sides(base, one, rest)) == ("redo", "ours")
    assert advice(Index.compare_sides(base, rest, shared)) == ("redo", "theirs")


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("health", "weak"),
        ("dim", "no lamp"),
        ("layout", "nudge"),
        ("node", "late node"),
        ("first key", "last key"),
        ("no lamp", "usual lamp"),
    ],
)
def test_edits_of_one_thing_clash(tmp_path, ours, theirs):
    files = (
        door(tmp_path / "b"),
        door(tmp_path / "o", ours, "element"),
        door(tmp_path / "t", theirs),
    )

    changes = Index.compare_sides(*files)

    assert advice(changes)[0] == "redo"
    assert {r["side"] for r in changes.to_pylist() if r["overlap"] == "clash"} == {"ours", "theirs"}
    assert [r["overlap"] for r in changes.to_pylist() if r["key"] == "Costs[1]"] == [None]


@needs_corpus
@pytest.mark.parametrize("name", ["BP_DamageVolume", "SM_Als_Binoculars", "RoomC"])
def test_no_changed_byte_of_a_real_file_hides_behind_a_shared_edit(tmp_path, name):
    base, chance = real_file(name), random.Random(0)
    exports = [each for each in ueparse.read(base).package.exports if each.serial_size > 12]

    def flipped(*places):
        data = bytearray(base.read_bytes())
        for place in places:
            data[place] ^= 1
        (file := tmp_path / str(places)).write_bytes(data)
        return file

    def edits():
        while export := chance.choice(exports):
            place = export.serial_offset + chance.randrange(export.serial_size)
            if compare_files(base, flipped(place))[0].text != SAVED_AGAIN:
                yield place

    shared, *others = itertools.islice(edits(), 7)
    for ours, theirs in itertools.pairwise(others):
        changes = Index.compare_sides(base, flipped(shared, ours), flipped(shared, theirs))
        assert "take" not in changes["advice"].to_pylist()


def test_without_advice_it_lists_the_smaller_sides_edits(project):
    conflict(project, ["health", "reset", "dim", "pin"], ["weak", "reset", "element"])

    printed = text(project.open().conflicts())

    assert "git " not in printed
    assert "Health = 100.0 -> 150.0  [clash]" in printed
    assert printed.count("Locked = true  [both]") == 2
    redo = printed.partition("The smaller side is theirs. Its edits, to redo by hand:\n")[2]
    assert [line.split(": ")[-1] for line in redo.splitlines()] == [
        "Health = 100.0 -> 90.0",
        "Costs[1] = 2 -> 5",
    ]


def test_a_delete_is_taken_only_over_a_save_that_changed_nothing(project, tmp_path):
    git, file = conflict(project, ["noise"], lambda file: file.unlink())
    take(text(project.open().conflicts()), tmp_path)
    assert (file.exists(), git("ls-files", "--unmerged")) == (False, "")

    shutil.rmtree(project.root / ".git")
    conflict(project, ["health"], lambda file: file.unlink())
    assert advice(project.open().conflicts())[0] == "redo"


@pytest.mark.parametrize("operation", ["merge", "rebase"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_delete_is_not_taken_over_a_move(project, operation, order):
    def move(file):
        file.rename(file.parent.with_name(file.name))

    conflict(project, *[move, lambda file: file.unlink()][::order], operation)
    changes = project.open().conflicts()

    assert advice(changes)[0] == "redo"
    assert "Content/BP_Door.uasset  [clash]" in text(changes)


@needs_lfs
def test_there_is_no_advice_on_a_version_that_the_clone_lacks(project, capsys):
    git, _ = conflict(project, ["health", "pin"], ["health"], lfs=True)
    name = git("show", "side:Content/My Doors/BP_Door.uasset").split("sha256:")[1].split()[0]
    (project.root / ".git/lfs/objects" / name[:2] / name[2:4] / name).unlink()

    assert run(["diff", "--conflicts", "-p", str(project.root)]) == 2
    printed = capsys.readouterr().out
    assert ("git checkout" in printed, "There is no advice" in printed) == (False, True)


def test_three_files_of_any_name_need_no_project(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    door(tmp_path / "t1.tmp"), door(tmp_path / "t2.tmp", "pin"), door(tmp_path / "t3.tmp", *KINDS)
    (tmp_path / "empty").touch()

    assert run(["diff", "--base", "t1.tmp", "t2.tmp", "t3.tmp"]) == 0
    assert capsys.readouterr().out.endswith("Theirs holds all that ours did.\n")
    assert advice(Index.compare_sides("empty", "t2.tmp", "t3.tmp"))[0] == "redo"
    assert advice(Index.compare_sides("empty", "t2.tmp", "t2.tmp")) == ("take", "ours")
    assert run(["diff", "--base", "t1.tmp", "t2.tmp", "typo"]) == 2
    assert "typo: There is no such file" in capsys.readouterr().err


def test_a_plain_diff_points_to_the_conflicts(project, capsys):
    conflict(project, ["health"], ["dim"])

    run(["diff", "--project", str(project.root)])

    assert "Not merged yet: 1 package. To see what each side changed" in capsys.readouterr().err
