import io
import os
import random
import shutil

import pytest

import ueindex
from projects import rows
from repositories import Repo, needs_git, needs_lfs, plain_git  # noqa: F401
from ueindex import QueryError
from ueindex_cli.app import run
from ueparse.builder import Name, Ref, Struct

pytestmark = needs_git
ACTORS = "/Game/__ExternalActors__"


@pytest.fixture
def git(project):
    return Repo(project.root)


def texture(project, package="/Game/T", **properties):
    return project.asset(package, tags={"Dimensions": "64x64"}, properties=properties)


def redirector(project, old, new):
    target = f"Texture2D'{new}.{new.rpartition('/')[2]}'"
    project.asset(old, "ObjectRedirector", {"DestinationObject": target}, hard=[new])


def heads(log, *columns):
    found = (row for row in log.to_pylist() if row["aspect"] == "package")
    return [tuple(row[name] for name in ("subject", *columns)) for row in found]


def values(log):
    return rows(log.select(["subject", "old", "new"]))


def text(log):
    ueindex.Index.write_log(log, out := io.StringIO())
    return out.getvalue()


@pytest.mark.parametrize("lfs", [False, pytest.param(True, marks=needs_lfs)])
@pytest.mark.slow
def test_it_tells_who_changed_what_and_when(project, lfs, monkeypatch):
    git = Repo(project.root, lfs=lfs)
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2021-03-04T05:06:07+01:00")
    for author, bias, srgb in (("Ann", 1, True), ("Bo", 2, True), ("Cy", 2, False)):
        texture(project, LODBias=bias, SRGB=srgb)
        git.commit(author, f"By {author}")
        texture(project, "/Game/Other", LODBias=len(author) + bias + srgb)
        git.commit()
    index = project.open()

    log = index.log("T")
    assert log.column_names == ["commit", "time", "author", "subject", *index.diff().column_names]
    assert heads(log, "author", "change", "text") == [
        ("By Cy", "Cy", "changed", "SRGB"),
        ("By Bo", "Bo", "changed", "LODBias"),
        ("By Ann", "Ann", "added", None),
    ]
    assert log["time"][0].as_py().isoformat() == "2021-03-04T04:06:07+00:00"
    assert index.log("Content/T.uasset") == index.log("/Game/T.T") == log
    assert values(index.log("T", "lodbias")) == [("By Bo", "1", "2"), ("By Ann", None, "1")]
    assert "~ property LODBias = 1 -> 2" in text(log)
    assert heads(index.log("T", limit=1)) == [("By Cy",)]
    assert heads(index.log("T", revisions="HEAD~5..HEAD~2")) == [("By Bo",)]
    assert heads(project.open(at="HEAD~2").log("T")) == [("By Bo",), ("By Ann",)]
    with pytest.raises(QueryError, match="Found no value of T named LODBais"):
        index.log("T", "LODBais")


@pytest.mark.slow
def test_it_follows_moves_and_a_delete_that_was_undone(project, git):
    texture(project, "/Game/A/T", LODBias=1)
    texture(project, "/Game/Stays")
    git.commit(subject="Add")
    texture(project, "/Game/A/T", LODBias=2)
    git.commit(subject="Edit")
    texture(project, "/Game/B/T_New", LODBias=2)
    redirector(project, "/Game/A/T", "/Game/B/T_New")
    git.commit(subject="Rename")
    project.file("/Game/A/T").unlink()
    git.commit(subject="Fix up")
    git("mv", "Content/B", "Content/C")
    git.commit(subject="Move")
    project.file("/Game/C/T_New").unlink()
    git.commit(subject="Delete")
    assert heads(project.open().log("T_New"))[0] == ("Delete",)
    texture(project, "/Game/C/T_New", LODBias=3)
    git.commit(subject="Restore")
    index = project.open()

    assert heads(index.log("T_New"), "change", "package") == [
        ("Restore", "added", "/Game/C/T_New"),
        ("Delete", "removed", "/Game/C/T_New"),
        ("Move", "moved", "/Game/C/T_New"),
        ("Rename", "moved", "/Game/B/T_New"),
        ("Edit", "changed", "/Game/A/T"),
        ("Add", "added", "/Game/A/T"),
    ]
    assert values(index.log("T_New", "LODBias")) == [
        ("Restore", None, "3"),
        ("Delete", "2", None),
        ("Edit", "1", "2"),
        ("Add", None, "1"),
    ]
    assert heads(index.log("T_New", revisions="HEAD~5")) == [("Edit",), ("Add",)]
    assert heads(index.log("/Game/A/T"), "change")[:2] == [
        ("Fix up", "removed"),
        ("Rename", "moved"),
    ]
    with pytest.raises(QueryError, match="There is no asset named Never"):
        index.log("Never")


@pytest.mark.slow
def test_a_merge_answers_only_for_what_neither_side_did(project, git):
    texture(project, LODBias=1, MaxTextureSize=1)
    git.commit(subject="Add")
    git("switch", "-c", "clean")
    texture(project, LODBias=2, MaxTextureSize=1)
    git.commit(subject="Clean")
    git("switch", "main")
    git("merge", "--no-ff", "-m", "Plain merge", "clean")
    git("switch", "-c", "side")
    texture(project, LODBias=3, MaxTextureSize=1)
    git.commit(subject="Side")
    git("switch", "main")
    texture(project, LODBias=2, MaxTextureSize=9)
    git.commit(subject="Main")
    git("merge", "-s", "ours", "-m", "Drop", "side")
    index = project.open()

    found = heads(index.log("T"), "text")
    assert found[0] == ("Drop", "LODBias")
    assert sorted(subject for subject, _ in found) == ["Add", "Clean", "Drop", "Main", "Side"]
    assert values(index.log("T", "LODBias"))[:3] == [
        ("Drop", "3", "2"),
        ("Side", "2", "3"),
        ("Clean", "1", "2"),
    ]
    assert values(index.log("T", "MaxTextureSize")) == [("Main", "1", "9"), ("Add", None, "1")]

    texture(project, LODBias=3, MaxTextureSize=9)
    git("commit", "-a", "--amend", "-m", "By hand")
    assert heads(index.log("T", limit=2), "text")[0] == ("By hand", "merged")
    assert [subject for subject, _ in heads(index.log("T"), "text")].count("By hand") == 1
    assert values(index.log("T", "LODBias"))[0] == ("Side", "2", "3")


def test_an_edit_that_a_move_on_another_branch_lost_is_found(project, git):
    texture(project, "/Game/T", LODBias=1)
    git.commit(subject="Add")
    git("switch", "-c", "side")
    texture(project, "/Game/T", LODBias=5)
    git.commit(subject="Side")
    git("switch", "main")
    texture(project, "/Game/U", LODBias=1)
    redirector(project, "/Game/T", "/Game/U")
    git.commit(subject="Rename")
    git("merge", "-s", "ours", "-m", "Drop", "side")

    assert values(project.open().log("U", "LODBias")) == [
        ("Drop", "5", "1"),
        ("Side", "1", "5"),
        ("Add", None, "1"),
    ]


@pytest.mark.slow
def test_an_inherited_value_follows_its_source(project, git):
    def save(subject, name, parent="Enemy", **defaults):
        path = f"/Game/{parent}.{parent}_C" if parent[:3] == "BP_" else f"/Script/Game.{parent}"
        project.blueprint(name, path, native_parent="/Script/Game.Enemy", defaults=defaults)
        git.commit(subject=subject)

    def code(subject, health, more=""):
        project.write(
            "Source/Game/Enemy.h",
            "UCLASS() class AEnemy : public AActor { GENERATED_BODY() AEnemy();\n"
            "UPROPERTY(EditAnywhere) float Health; };",
        )
        project.write(
            "Source/Game/Enemy.cpp", f"{more}\nAEnemy::AEnemy() {{\nHealth = {health};\n}}"
        )
        git.commit(subject=subject)

    code("Code", 10)
    save("Base", "BP_Base")
    save("Other", "BP_Other", Health=70.0)
    save("Child", "BP_Child", "BP_Base")
    code("Comment", 10, "// A remark")
    code("C++", 20)
    save("Parent sets", "BP_Base", Health=30.0)
    save("Parent edits", "BP_Base", Health=40.0)
    save("Parent edits again", "BP_Base", Health=45.0)
    save("Same override", "BP_Child", "BP_Base", Health=45.0)
    save("Override", "BP_Child", "BP_Base", Health=50.0)
    save("Hidden", "BP_Base", Health=60.0)
    save("Reset", "BP_Child", "BP_Base")
    save("Reparent", "BP_Child", "BP_Other")
    save("Former parent", "BP_Base", Health=80.0)

    log = project.open().log("BP_Child", "Health")
    assert [(s, o and float(o), float(n)) for s, o, n in values(log)] == [
        ("Reparent", 60, 70),
        ("Reset", 50, 60),
        ("Override", 45, 50),
        ("Parent edits again", 40, 45),
        ("Parent edits", 30, 40),
        ("Parent sets", 20, 30),
        ("C++", 10, 20),
        ("Child", None, 10),
    ]
    assert log["text"][1].as_py() == "property -> inherited from /Game/BP_Base"
    assert project.open().log("BP_Child", "Health") == log


@pytest.mark.parametrize("seed", range(int(os.environ.get("LOG_SEEDS", 1))))
@pytest.mark.slow
def test_a_log_tells_each_change_in_what_find_says_at_each_commit(project, git, seed):
    chance, truth = random.Random(seed), []
    header = "UCLASS(Config=Game) class AFoe : public AActor {{ GENERATED_BODY()\n{} }};"
    edits = {
        "Source/Game/Foe.h": lambda n: header.format(f"UPROPERTY(Config) int32 Cost = {n or 0};"),
        "Config/DefaultGame.ini": lambda n: "[/Script/Game.Foe]\n" + f"Cost={n}" * bool(n),
    }

    def edit(name):
        number = chance.choice([None, None, 1, 2, 3])
        if name in edits:
            return project.write(name, edits[name](number))
        above = chance.choice({"BP_C": "AB", "BP_B": "A"}.get(name, [""]))
        parent = f"/Game/BP_{above}.BP_{above}_C" if above else "/Script/Game.Foe"
        defaults = {"Other": chance.randrange(4)} | ({"Cost": number} if number else {})
        return project.blueprint(name, parent, native_parent="/Script/Game.Foe", defaults=defaults)

    names, last = [*edits, "BP_A", "BP_B", "BP_C"], None
    for step in range(12):
        for name in chance.sample(names, chance.choice([1, 1, 2])) if step else names:
            edit(name)
        git.commit(subject=str(step))
        value = str(project.open().find("Name=BP_C", columns=["Cost"])["Cost"][0])
        truth[:0] = [(str(step), last, value)] * (value != last)
        last = value

    assert values(project.open().log("BP_C", "Cost")) == truth


def test_a_material_parameter_follows_its_parent(project, git):
    def instance(name, parent, roughness=None):
        entry = {"ParameterInfo": {"Name": Name("Roughness")}, "ParameterValue": roughness}
        stored = {"ScalarParameterValues": [Struct("ScalarParameterValue", entry)]}
        properties = {"Parent": Ref(f"/Game/{parent}.{parent}")} | (stored if roughness else {})
        project.asset(f"/Game/{name}", "MaterialInstanceConstant", properties=properties)

    with project.package("/Game/M") as builder:
        node, stored = "MaterialExpressionScalarParameter", {"ParameterName": Name("Roughness")}
        builder.add_object("Node", node, stored, outer=builder.add_asset("Material"))
    instance("MI_Child", "MI_Base")
    for subject, roughness in (("Add", 0.25), ("Parent", 0.5)):
        instance("MI_Base", "M", roughness)
        git.commit(subject=subject)

    log = project.open().log("MI_Child", "Parameter.Roughness")
    assert values(log) == [("Parent", "0.25", "0.5"), ("Add", None, "0.25")]


@pytest.mark.slow
def test_an_inherited_array_or_struct_tells_its_parts(project, git):
    project.blueprint("BP_Child", "/Game/BP_Base.BP_Base_C")
    for subject, last, x in (("Add", 2, 1.0), ("Element", 3, 1.0), ("Member", 3, 2.0)):
        defaults = {"Costs": [1, last], "Stats": Struct("Stats", {"Speed": x, "Mass": 5.0})}
        project.blueprint("BP_Base", defaults=defaults)
        git.commit(subject=subject)
    index = project.open()

    assert values(index.log("BP_Child", "Costs"))[0] == ("Element", "2", "3")
    assert values(index.log("BP_Child", "Stats"))[0] == ("Member", "1.0", "2.0")
    assert values(index.log("BP_Child", "Stats.Mass")) == [("Add", None, "5.0")]


@pytest.mark.slow
def test_a_key_may_name_a_row_or_a_graph(project, git):
    for subject, sword, call in (("Add", 1, "Open"), ("Row", 2, "Open"), ("Graph", 2, "Shut")):
        with project.package("/Game/DT") as builder:
            builder.add_data_table(
                "/Script/Game.Row", {"Sword": {"Cost": sword}, "Axe": {"Cost": 7}}
            )
        with project.package("/Game/BP") as builder:
            made = builder.add_blueprint(defaults={"Other": sword})
            graph = made.function("Use")
            graph.entry.then(graph.call(call))
        git.commit(subject=subject)
    index = project.open()

    assert values(index.log("DT", "Sword.Cost")) == [("Row", "1", "2"), ("Add", None, "1")]
    assert values(index.log("DT", "Axe.Cost")) == [("Add", None, "7")]
    log = index.log("BP", "Use")
    assert list(dict.fromkeys(log["subject"].to_pylist())) == ["Graph", "Add"]
    assert "- Open()\n      + Shut()" in text(log)


@pytest.mark.parametrize("is_external", [False, True])
@pytest.mark.slow
def test_a_map_covers_its_actors_and_one_can_be_named_by_label(project, git, is_external):
    def save(subject, **lamps):
        shutil.rmtree(project.root / "Content/__ExternalActors__/L", ignore_errors=True)
        with project.package("/Game/L", suffix=".umap") as builder:
            level = builder.add_map()
            for name, (label, intensity) in lamps.items():
                parts = {"Light": ("PointLightComponent", {"Intensity": intensity})}
                if is_external:
                    with project.package(f"{ACTORS}/L/0/00/{name}") as own:
                        own.add_external_actor(
                            "/Game/L", "PointLight", name, label=label, components=parts
                        )
                else:
                    level.add_actor("PointLight", name, label=label, components=parts)
        git.commit(subject=subject)

    def subjects(*arguments):
        return list(dict.fromkeys(index.log(*arguments)["subject"].to_pylist()))

    save("Add", A=("Light", 1.0), B=("Torch", 1.0))
    save("Brighter", A=("Light", 2.0), B=("Torch", 1.0))
    save("Label", A=("Lamp", 2.0), B=("Torch", 1.0))
    save("Torch", A=("Lamp", 2.0), B=("Torch", 3.0))
    with project.package(f"{ACTORS}/L/Inner/0/00/C") as own:
        own.add_external_actor("/Game/L/Inner", "PointLight", "C")
    git.commit(subject="Another map")
    git("rm", "-rq", "Content/__ExternalActors__/L/Inner")
    save("No torch", A=("Lamp", 2.0))
    index = project.open()

    assert subjects("L") == ["No torch", "Torch", "Label", "Brighter", "Add"]
    assert subjects("Lamp") == subjects("L", "Lamp") == ["Label", "Brighter", "Add"]
    assert subjects("L", "Torch") == subjects("L: Torch") == ["No torch", "Torch", "Add"]
    for asked in (("Lamp", "Light.Intensity"), ("Lamp", "Intensity"), ("L", "Lamp.Intensity")):
        assert values(index.log(*asked)) == [("Brighter", "1.0", "2.0"), ("Add", None, "1.0")]


def test_a_map_takes_its_actors_along_when_it_moves(project, git):
    for subject, home, size in (("Add", "A", 1), ("Edit", "A", 2), ("Move", "B", 2)):
        shutil.rmtree(project.root / "Content")
        project.asset(f"/Game/{home}/L", "World")
        with project.package(f"{ACTORS}/{home}/L/0/00/X") as own:
            own.add_external_actor(f"/Game/{home}/L", "Actor", "Rock", properties={"Size": size})
        git.commit(subject=subject)

    assert heads(project.open().log("L"), "change") == [
        *[("Move", "moved")] * 2,
        ("Edit", "changed"),
        *[("Add", "added")] * 2,
    ]


def three_versions(project, **options):
    git = Repo(project.root, **options)
    git("config", "uploadpack.allowFilter", "true")
    for bias in (1, 2, 3, 4):
        texture(project, LODBias=bias)
        git.commit(subject=f"V{bias}")
    return git


@needs_lfs
@pytest.mark.slow
def test_an_absent_lfs_object_is_a_gap_until_it_is_there(project, tmp_path, capsys):
    git = three_versions(project, lfs=True)
    name = git("show", "HEAD~2:Content/T.uasset").split("sha256:")[1].split()[0]
    stored = project.root / ".git/lfs/objects" / name[:2] / name[2:4] / name
    stored.rename(tmp_path / "aside")
    index = project.open()

    assert heads(index.log("T"), "change") == [
        ("V4", "changed"),
        ("V3", "not comparable"),
        ("V2", "not comparable"),
        ("V1", "added"),
    ]
    assert heads(index.log("T", "LODBias")) == [("V3",), ("V2",)]
    assert run(["log", "T", "-p", str(project.root)]) == 2
    assert "gap at 2 commits" in capsys.readouterr().err

    (tmp_path / "aside").rename(stored)
    assert [new for *_, new in values(index.log("T", "LODBias"))] == ["4", "3", "2", "1"]
    shutil.rmtree(project.root / ".git/lfs/objects")
    assert "not comparable" not in text(index.log("T", "LODBias")), "it keeps what it has read"


@pytest.mark.parametrize("cut", ["--filter=blob:none", "--filter=tree:0", "--depth=2"])
@pytest.mark.parametrize("key", [None, "LODBias"])
def test_what_a_clone_lacks_is_a_gap_and_is_not_fetched(project, tmp_path, cut, key):
    three_versions(project)("clone", "-q", cut, project.root.as_uri(), tmp_path / "Clone")
    clone = Repo(tmp_path / "Clone", create=False)
    clone("config", "protocol.file.allow", "always")
    before = clone("count-objects", "-v")

    log = ueindex.open(clone.top).log("T", key)

    expected = {"--filter=blob:none": ["V4", "V3", "V2", "V1"], "--depth=2": ["V3"]}.get(
        cut, ["V4"]
    )
    assert [row["subject"] for row in log.to_pylist() if row["aspect"] == "status"] == expected
    assert "added" not in log["edit"].to_pylist() or "blob" in cut
    assert clone("count-objects", "-v") == before


def test_an_asset_in_a_submodule_has_that_submodules_commits(project, git, tmp_path):
    for bias in (1, 2):
        file = texture(project, "/Tools/T", LODBias=bias)
        module = Repo(file.parents[1], create=bias == 1)
        module.commit(subject=f"V{bias}")
    git("submodule", "add", "./Plugins/Tools", "Plugins/Tools")
    git.commit()

    assert heads(project.open().log("T"), "file")[0] == ("V2", "Plugins/Tools/Content/T.uasset")
    assert values(project.open().log("T", "LODBias")) == [("V2", "1", "2"), ("V1", None, "1")]


def test_the_command_takes_a_range_and_survives_a_damaged_cache(project, capsys, tmp_path):
    three_versions(project)
    place = ["-p", str(project.root), "--index", str(tmp_path / "index")]
    (tmp_path / "index.ueindex-log").write_text("damaged " * 100)

    assert run(["log", "T", "HEAD~2..", *place]) == 0
    assert [
        line.split()[-1] for line in capsys.readouterr().out.splitlines() if "Artist" in line
    ] == [
        "V4",
        "V3",
    ]
    assert run(["log", "T", "LODBias", "HEAD~1..HEAD", "-f", "csv", *place]) == 0
    assert len(capsys.readouterr().out.splitlines()) == 2
    assert run(["log", "T", "nowhere..HEAD", *place]) == 2
    assert "There is no revision 'nowhere'" in capsys.readouterr().err


def test_a_default_in_cpp_is_followed_however_it_is_written(project):
    git = Repo(project.root)
    project.blueprint("BP", "/Script/Game.Enemy")
    project.write(
        "Source/Game/Enemy.h",
        "UCLASS() class AEnemy : public AActor { GENERATED_BODY()\nUPROPERTY() int32 Armor; };",
    )
    wrapped = "Armor =\n{};".format
    for body in (wrapped(1), wrapped(2), f"/*\n{wrapped(2)}\n*/", wrapped(1)):
        project.write("Source/Game/Enemy.cpp", f"AEnemy::AEnemy() {{\n{body}\n}}")
        git.commit()

    found = project.open().log("BP", "Armor")

    assert [float(each) for each in found["new"].to_pylist()] == [1, 0, 2, 1]
