import json
import shutil
import sys

import pytest

from corpus import CORPUS, needs_corpus
from projects import LFS_POINTER, rows
from repositories import Repo, needs_git, needs_lfs, plain_git  # noqa: F401
from ueindex import ProjectError, QueryError
from ueindex.diff import compare, pull_request, writing
from ueparse.builder import Name, Ref, Struct

DETAIL = ["aspect", "key", "edit", "old", "new"]


def heads(changes):
    return [
        row[1:]
        for row in rows(changes.select(["aspect", "change", "old", "new"]))
        if row[0] == "package"
    ]


def details(changes):
    return [row for row in rows(changes.select(DETAIL)) if row[0] not in ("package", "size")]


def first_state(project):
    tags = {"Dimensions": "64x64", "Gone": "1"}
    project.asset("/Game/T", tags=tags, hard=["/Game/A"], properties={"LODBias": 1})
    project.asset("/Game/Removed", "SoundWave"), project.asset("/Game/Same")


def second_state(project):
    project.asset(
        "/Game/T",
        tags={"Dimensions": "128x128"},
        soft=["/Game/A", "/Game/B"],
        properties={"LODBias": 2},
    )
    project.file("/Game/Removed").unlink(), project.asset("/Game/Added", "Material")


HEADS = [
    ("added", None, "/Game/Added"),
    ("removed", "/Game/Removed", None),
    ("changed", "/Game/T", "/Game/T"),
]
DETAILS = [
    ("tag", "Dimensions", "changed", "64x64", "128x128"),
    ("tag", "Gone", "removed", "1", None),
    ("reference", "/Game/A", "changed", "hard", "soft"),
    ("reference", "/Game/B", "added", None, "soft"),
    ("property", "LODBias", "changed", "1", "2"),
]


def test_two_files(project, tmp_path):
    first_state(project)
    old = shutil.copy(project.file("/Game/T"), tmp_path / "tmp1234")
    second_state(project)
    changes = compare(old, new := project.file("/Game/T"))
    assert details(changes) == DETAILS
    assert ("size", None, "changed", *(str(f.stat().st_size) for f in (old, new))) in rows(
        changes.select(DETAIL)
    )
    assert len(compare(old, old)) == 0


@pytest.mark.slow
def test_two_exports(project, tmp_path):
    first_state(project)
    old = project.open().export(tmp_path / "old", properties=True)
    second_state(project)
    changes = compare(old, project.open().export(tmp_path / "new", properties=True))
    assert (heads(changes), details(changes)) == (HEADS, DETAILS)
    bare = project.open().export(tmp_path / "bare")
    assert details(changes := compare(old, bare))[:-1] == DETAILS[:-1]
    assert "no checksums or properties" in writing.doubt_of(changes)
    for other in (project.file("/Game/T"), project.root, tmp_path / "nothing"):
        with pytest.raises(QueryError, match="export"):
            compare(old, other)


@needs_lfs
def test_the_working_tree_the_stage_and_revisions(project):
    git, diff = Repo(project.root.parent, lfs=True), project.open().diff
    first_state(project)
    git.commit()
    second_state(project)
    assert len(diff(staged=True)) == 0
    answers = [diff()]
    git("add", "-A")
    answers.append(diff(staged=True))
    git.commit()
    answers.append(diff("HEAD~1.."))
    project.write("Content/T.uasset", git("show", "HEAD:Game/Content/T.uasset") + "\n")
    answers.append(diff("HEAD~1"))  # a pointer in the working tree is looked up too
    for changes in answers:
        assert (heads(changes), details(changes)) == (HEADS, DETAILS)


@needs_git
def test_three_dots_leave_out_what_the_base_did_meanwhile(project):
    git = Repo(project.root)
    git.commit(), git("branch", "topic")
    project.asset("/Game/Base"), git.commit(), git("switch", "topic")
    project.asset("/Game/Topic"), git.commit()
    assert heads(project.open().diff("main...HEAD")) == [("added", None, "/Game/Topic")]


@needs_git
def test_moves(project):
    def blueprint(package, health):
        with project.package(package) as builder:
            builder.add_blueprint(defaults={"Health": health})

    git = Repo(project.root)
    blueprint("/Game/BP_Old", 1), blueprint("/Game/BP_Renamed", 5)
    project.asset("/Game/A/T"), project.asset("/Game/Unrelated", "SoundWave")
    git.commit()
    for package in ("/Game/BP_Renamed", "/Game/A/T", "/Game/Unrelated"):
        project.file(package).unlink()
    tags = {"DestinationObject": "/Script/Engine.Blueprint'/Game/BP_New.BP_New'"}
    project.asset("/Game/BP_Old", "/Script/CoreUObject.ObjectRedirector", tags)
    blueprint("/Game/BP_New", 2), blueprint("/Game/BP_Tidy", 5)
    project.asset("/Game/B/T"), project.asset("/Game/Other", "SoundWave")
    changes = project.open().diff()
    assert heads(changes) == [
        ("moved", "/Game/A/T", "/Game/B/T"),
        ("moved", "/Game/BP_Old", "/Game/BP_New"),
        ("added", None, "/Game/BP_Old"),
        ("moved", "/Game/BP_Renamed", "/Game/BP_Tidy"),
        ("added", None, "/Game/Other"),
        ("removed", "/Game/Unrelated", None),
    ]
    assert details(changes) == [("property", "Health", "changed", "1", "2")]


@needs_git
def test_a_plugin_that_is_gone_keeps_its_package_names(project):
    git = Repo(project.root)
    project.asset("/Tools/T"), project.asset("/Game/T"), git.commit()
    shutil.rmtree(project.root / "Plugins")
    assert heads(project.open().diff()) == [("removed", "/Tools/T", None)]


@needs_lfs
def test_an_absent_lfs_object_is_not_comparable(project):
    git = Repo(project.root, lfs=True)
    first_state(project), git.commit()
    size = project.file("/Game/T").stat().st_size
    shutil.rmtree(project.root / ".git/lfs/objects")
    second_state(project)
    changes = project.open().diff()
    assert heads(changes) == [*HEADS[:2], ("not comparable", "/Game/T", "/Game/T")]
    assert {row[0] for row in details(changes)} == {"status"}
    assert writing.assets_of(changes)[2].sizes[0] == size


def test_bytes_that_differ_are_a_change_even_if_only_noise_explains_it(project, tmp_path):
    for name in ("old", "new"):
        with project.package("/Game/T") as builder:
            builder.add_asset("Texture2D")
            builder.add_thumbnail(name.encode(), 1, 1)
        shutil.copy(project.file("/Game/T"), tmp_path / name)
    lines = list(writing.as_text(writing.assets_of(compare(tmp_path / "old", tmp_path / "new"))))
    assert (lines[0].split()[0], lines[-1]) == ("changed", "  ~ editor noise = thumbnail")
    pointer = project.write("pointer", LFS_POINTER)
    assert heads(compare(pointer, tmp_path / "new"))[0][0] == "not comparable"


@pytest.mark.slow
def test_markdown_keeps_text_as_text_and_fits_in_a_comment(project, tmp_path):
    for side, value in (("old", "plain"), ("new", "a|b `c` <img> @team\n# d")):
        tags = {f"Key{n}": value for n in range(60)}
        shutil.copy(project.asset("/Game/T", tags=tags), tmp_path / side)
    assets = writing.assets_of(compare(tmp_path / "old", tmp_path / "new"))
    text = "\n".join(pull_request.as_markdown(assets * 2000))
    assert "| tag changed | `Key0` | `plain` | `` a\\|b `c` <img> @team\\n# d `` |" in text
    assert "And 10 more changes." in text
    assert "No room for the details" in text
    assert len(text) < 65_536


@needs_corpus
def test_real_blueprints_name_their_graphs_and_nodes():
    folder = CORPUS / "versions/UE54/Content/SimpleRefs"
    changes = compare(folder / "SimpleRefsGraphRef.uasset", folder / "SimpleRefsRoot.uasset")
    found = rows(changes.select(["aspect", "object", "key", "edit"]))
    assert ("reference", None, "/Game/SimpleRefs/SimpleRefsSoftRef", "added") in found
    assert ("asset", None, "name", "changed") in found
    assert ("graph", "EventGraph", None, "changed") in found
    assert ("node", "EventGraph", "PrintString", "added") in found


@needs_corpus
@pytest.mark.parametrize("engine", ["UE427", "UE54"])
def test_a_loose_files_references_to_itself_are_no_change(engine):
    folder = CORPUS / f"versions/{engine}/Content/SimpleRefs"
    changes = compare(folder / "SimpleRefsGraphRef.uasset", folder / "SimpleRefsRoot.uasset")
    found = [row[1:3] for row in details(changes) if row[1] and row[1].startswith("/Game/")]
    names = ("DefaultsRef", "GraphRef", "SoftRef")
    assert found == [(f"/Game/SimpleRefs/SimpleRefs{name}", "added") for name in names]
    assert "GeneratedClass" not in changes["key"].to_pylist()
    assert heads(changes)[0][0] == "changed"


def test_a_graph_that_neither_side_can_read_is_named(project, tmp_path):
    for side in ("old", "new"):
        with project.package("/Game/BP") as builder:
            builder.add_blueprint().event_graph().call(side).set_state("Unheard")
        shutil.copy(project.file("/Game/BP"), tmp_path / side)
    (aspect, key, *_), *_ = details(compare(tmp_path / "old", tmp_path / "new"))
    assert (aspect, key.startswith("Unreadable: ")) == ("graph", True)


@pytest.mark.parametrize(
    ("node", "target"),
    [
        ("InputKey", lambda name: {"InputKey": Struct("Key", {"KeyName": Name(name)})}),
        ("EnhancedInputAction", lambda name: {"InputAction": Ref(f"/Game/{name}.{name}")}),
        ("PropertyAccess", lambda name: {"Path": [name]}),
    ],
)
def test_a_new_target_changes_its_node(project, tmp_path, node, target):
    for side in ("old", "new"):
        with project.package("/Game/BP") as builder:
            outputs = {"Value": "bool" if node == "PropertyAccess" else "exec"}
            builder.add_blueprint().event_graph().node(f"K2Node_{node}", target(side), {}, outputs)
        shutil.copy(project.file("/Game/BP"), tmp_path / side)
    changes = details(compare(tmp_path / "old", tmp_path / "new"))
    ((_, key, edit, old, new),) = (each for each in changes if each[0] == "node")
    assert (key, edit, "old" in old, "new" in new) == (f"{node} new", "changed", True, True)


@needs_git
def test_another_extension_is_a_change(project):
    git = Repo(project.root)
    project.asset("/Game/L", "World"), git.commit()
    git("mv", "Content/L.umap", "Content/L.uasset")
    changes = project.open().diff(staged=True)
    assert details(changes) == [("asset", "extension", "changed", ".umap", ".uasset")]


def test_a_row_with_no_stored_values_is_listed(project, tmp_path):
    for side, added in (("old", {}), ("new", {"Blank": {}})):
        with project.package("/Game/DT") as builder:
            builder.add_data_table("/Script/Game.Row", {"Kept": {}, **added})
        shutil.copy(project.file("/Game/DT"), tmp_path / side)
    changes = compare(tmp_path / "old", tmp_path / "new")
    assert rows(changes.select(["aspect", "object", "edit"]))[2:] == [
        ("property", "Blank", "added")
    ]


@pytest.mark.slow
def test_exports_show_a_change_that_only_the_checksum_tells(project, tmp_path):
    for side in ("old", "new"):
        with project.package("/Game/T") as builder:
            builder.add_asset("Texture2D")
            builder.add_thumbnail(side.encode(), 1, 1)
        project.open().export(tmp_path / side, properties=True)

    assert heads(compare(tmp_path / "old", tmp_path / "new")) == [("changed", *["/Game/T"] * 2)]
    assert len(compare(tmp_path / "old", tmp_path / "old")) == 0


@needs_git
@pytest.mark.parametrize("home", ["Extra", "Platforms/Windows/Plugins", "../Shared"])
def test_each_revision_has_the_plugins_that_check_would_find(project, home):
    git = Repo(project.root.parent)
    extra = [] if home.startswith("Platforms") else [home]
    project.write("Game.uproject", json.dumps({"AdditionalPluginDirectories": extra}))
    project.write(f"{home}/Guns/Guns.uplugin", "{}")
    project.write(f"{home}/Guns/Content/T.uasset", project.asset("/Game/T").read_bytes())
    git.commit()
    shutil.rmtree(project.root / home)
    project.write("Game.uproject", "{}")
    removed = [("removed", "/Guns/T", None)]

    assert heads(project.open().diff()) == removed
    git.commit()
    assert heads(project.open().diff("HEAD~1", "HEAD")) == removed


@needs_git
def test_a_move_is_never_called_no_change(project):
    project.asset("/Game/A/T"), Repo(project.root).commit()
    project.file("/Game/A/T").unlink(), project.asset("/Game/Far/T")

    head = project.open().diff().to_pylist()[0]

    assert (head["change"], head["text"]) == ("moved", None)


@needs_git
def test_a_renamed_plugin_moves_packages_whose_files_did_not_change(project):
    git = Repo(project.root)
    project.asset("/Guns/T"), project.asset("/Game/A"), git.commit()
    git("mv", "Plugins/Guns/Guns.uplugin", "Plugins/Guns/Arms.uplugin")

    assert heads(project.open().diff(staged=True)) == [("moved", "/Guns/T", "/Arms/T")]


@needs_git
@pytest.mark.skipif(sys.platform == "win32", reason="needs links")
def test_a_change_behind_a_link_is_a_change(project):
    git = Repo(project.root.parent)
    (project.root.parent / "Art").mkdir()
    (project.root / "Content/Art").symlink_to("../../Art")
    for width in ("1", "2"):
        project.asset("/Game/Art/T", tags={"Width": width}), git.commit()

    assert details(project.open().diff("HEAD~1", "HEAD")) == [("tag", "Width", "changed", "1", "2")]


@needs_git
def test_an_absent_blob_costs_only_its_own_package(project):
    git = Repo(project.root)
    for width in ("1", "2"):
        project.asset("/Game/A", tags={"Width": width})
        project.asset("/Game/B", tags={"Height": width}), git.commit()
    blob = git("rev-parse", "HEAD~1:Content/A.uasset")
    (lost := project.root / ".git/objects" / blob[:2] / blob[2:]).chmod(0o600)
    lost.unlink()

    changes = project.open().diff("HEAD~1", "HEAD")

    assert [head[:2] for head in heads(changes)] == [
        ("not comparable", "/Game/A"),
        ("changed", "/Game/B"),
    ]
    assert blob in details(changes)[0][3]
    assert writing.summary(writing.assets_of(changes)).endswith("Size: +0 bytes.")


@needs_git
def test_before_the_first_commit_every_package_is_added(project):
    Repo(project.root), project.asset("/Guns/T")

    assert heads(project.open().diff()) == [("added", None, "/Guns/T")]


@needs_git
def test_a_revision_whose_plugins_cannot_be_told_is_named(project):
    git = Repo(project.root)
    project.asset("/Game/T"), project.write("Game.uproject", "{")
    broken = git.commit()
    project.write("Game.uproject", "{}")

    with pytest.raises(ProjectError, match=f"revision {broken[:10]} has.*not JSON"):
        project.open().diff()


@needs_git
def test_a_mount_outside_the_repository_is_named(project, tmp_path, notices):
    (tmp_path / "Library").mkdir(), project.configure('[mounts]\nLibrary = "../Library"')
    Repo(project.root).commit()

    assert len(project.open().diff()) == 0
    assert "no history of it: /Library." in notices
