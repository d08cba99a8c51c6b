"""An answer at a commit is the answer in a checkout of that commit."""

import json
import os
import random
import shutil

import pyarrow.parquet as pq
import pytest

import ueindex
from projects import Notices, Project, rows
from repositories import Repo, needs_git, needs_lfs, plain_git  # noqa: F401
from snapshots import fresh_snapshot, snapshot
from ueindex import ProjectError, QueryError, UeindexError
from ueindex_cli.app import run

pytestmark = needs_git
RULES = """
[[rule]]
id = "size"
class = "Texture2D"
require = "Dimensions.x <= {}"

[[rule]]
id = "owner"
paths = "/Game/BP_Base"
committers = "Ann"
"""


def texture(project, n, package="/Game/T"):
    project.asset(package, tags={"Dimensions": f"{n * 64}x64"}, properties={"LODBias": n})


def plugin(project, n):
    shutil.rmtree(project.root / "Plugins", ignore_errors=True)
    if n % 3:
        texture(project, n, "/Tools/T_Tool")
    if n % 3 == 2:
        home = project.root / "Plugins/Tools"
        (home / "Tools.uplugin").rename(home / "Kit.uplugin")


def actor(project, n):
    shutil.rmtree(project.root / "Content/__ExternalActors__", ignore_errors=True)
    with project.package(f"/Game/__ExternalActors__/L/0/00/A{n % 2}") as builder:
        builder.add_external_actor("/Game/L", "Actor", f"A{n}", properties={"Size": n})


def loose(project, n):
    for file in project.root.glob("Content/Loose/*"):
        file.unlink()
    texture(project, n, f"/Game/Loose/T_{n % 3}")


EDITS = [
    texture,
    plugin,
    actor,
    loose,
    lambda p, n: p.blueprint("BP_Base", "/Script/Game.Enemy", defaults={"Health": float(n)}),
    lambda p, n: p.configure(RULES.format(n * 40)),
    lambda p, n: p.write(
        "Source/Game/Enemy.h",
        f"UCLASS() class AEnemy : public AActor {{ GENERATED_BODY()\n"
        f"UPROPERTY() int32 Armor = {n}; }};",
    ),
    lambda p, n: p.write(
        "Config/DefaultEngine.ini",
        f'[CoreRedirects]\n+PackageRedirects=(OldName="/Game/Old{n % 2}",NewName="/Game/T")\n',
    ),
]


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """Random commits, and a working tree with edits of every kind: staged, unstaged and ignored."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        project, chance = Project(tmp_path_factory.mktemp("at") / "Top/Game"), random.Random(1)
        git = Repo(project.root.parent, lfs=bool(shutil.which("git-lfs")))
        project.write(".gitignore", "Vendor/\n")
        project.asset("/Game/L", "World")
        project.asset("/Game/M", "Material", hard=["/Game/T", "/Game/Old0", "/Tools/T_Tool"])
        project.blueprint("BP_Child", "/Game/BP_Base.BP_Base_C", native_parent="/Script/Game.Enemy")
        for n in range(1, 5):
            for edit in EDITS if n == 1 else chance.sample(EDITS, 5):
                edit(project, n)
            git.commit(["Ann", "Bo"][n % 2])
        for edit in chance.sample(EDITS, 4):
            edit(project, 5)
        git("add", "Game/Content")
        for edit in chance.sample(EDITS, 3):
            edit(project, 6)
        texture(project, 9, "/Game/Vendor/T_Ignored"), texture(project, 9, "/Game/T_Untracked")
        project.write("Source/Vendor/A.h", "UCLASS() class AExtra : public AEnemy {};")
        project.write("Plugins/Vendor/Vendor.uplugin", '{"CanContainContent": true}')
        texture(project, 9, "/Vendor/T_Bought")
    return project, git


def answers(index, folder):
    report = index.report(folder / "report.html")
    exported = index.export(folder / "export", properties=True)
    described = json.loads((exported / "_ueindex.json").read_text())
    return {
        "find": rows(index.find("Type=Blueprint", columns=["Health", "Armor"], sources=True)),
        "sql": rows(index.sql("SELECT package, Dimensions, LODBias FROM Texture2D ORDER BY ALL")),
        "show": [index.show(name) for name in ("L", "/Game/T", "Content/BP_Base.uasset")],
        "refs": rows(index.refs("M")[1]),
        "size": index.size("M"),
        "check": rows(index.check(committers=True).findings),
        "report": (report.packages, report.findings, report.unreadable),
        "export": {
            name: sorted(map(repr, pq.read_table(exported / name).to_pylist()))
            for name in described["files"]
        },
        "about": {key: described[key] for key in ("revision", "mounts", "cpp", "redirects")},
    }


@pytest.mark.parametrize("revision", ["HEAD", "HEAD~1", "HEAD~3"])
@pytest.mark.slow
def test_every_answer_is_that_of_a_checkout(history, revision, tmp_path):
    project, git = history
    git("worktree", "add", "--detach", tmp_path / "Checkout", revision)
    (tmp_path / "a").mkdir(), (tmp_path / "b").mkdir()
    checkout = ueindex.open(tmp_path / "Checkout/Game", reporter=Notices())

    assert answers(project.open(at=revision), tmp_path / "a") == answers(checkout, tmp_path / "b")
    if revision == "HEAD~1":
        base = git("rev-parse", "HEAD~3")
        since = (each.check(since=base) for each in (project.open(at=revision), checkout))
        assert rows(next(since).findings) == rows(next(since).findings) != []

    tables = ("packages", "tags", "properties")
    assert snapshot(project.open(refresh=False), tables) == fresh_snapshot(project.root, tables)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["find", "Name=T", "-c", "Dimensions"], "64x64"),
        (["sql", "SELECT 'bias ' || LODBias FROM Texture2D WHERE name = 'T'"], "bias 1"),
        (["show", "Content/T.uasset"], "LODBias=1"),
        (["tags", "Texture2D"], "64x64"),
        (["grep", "64x64"], "/Game/Loose/T_1"),
        (["refs", "T_1", "--reverse"], "/Game/Loose/T_1"),
        (["size", "T_1"], "T_1"),
        (["check", "--fail-on", "never"], "Dimensions.x <= 40"),
        (["report", "--no-check", "-o", "{}/r.html"], "8 packages"),
        (["export", "{}/out"], "Exported"),
    ],
    ids=lambda each: each[0],
)
def test_each_command_takes_it(history, words, expected, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(history[0].root)

    assert run([word.format(tmp_path) for word in words] + ["--at", "HEAD~3"]) == 0
    assert expected in "".join(capsys.readouterr())


def test_a_history_is_stamped_with_each_commits_time(project, tmp_path, monkeypatch):
    git = Repo(project.root)
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-05-06T09:00:00+02:00")
    for n in (1, 2):
        texture(project, n)
        git.commit()

    made = [project.open(at=at).export(tmp_path / "h", history=True) for at in ("@~", "@", "@~")]

    assert [each.name[9:] for each in made] == [f"2020-05-06T070000.00000{n}Z" for n in (0, 1, 0)]
    said = json.loads((made[0] / "_ueindex.json").read_text())
    assert (said["time"], said["revision"]) == ("2020-05-06T07:00:00+00:00", git("rev-parse", "@~"))


def test_it_holds_while_the_working_tree_changes(project):
    texture(project, 1)
    Repo(project.root).commit()
    index = project.open(at="HEAD", refresh=False)
    for n in (1, 2, 1):
        texture(project, n)
        project.open().sql("FROM properties")
        texture(project, 3 - n)
        assert rows(index.sql("SELECT LODBias FROM Texture2D")) == [(1,)]


@pytest.mark.parametrize("lacking", ["blob", pytest.param("lfs", marks=needs_lfs)])
def test_what_the_clone_lacks_is_named_and_fails_a_check(project, tmp_path, lacking):
    git, top = Repo(project.root, lfs=lacking == "lfs"), project.root
    for n in (1, 2):
        texture(project, n), texture(project, 1, "/Game/Same")
        git.commit()
    if lacking == "lfs":
        shutil.rmtree(top / ".git/lfs/objects")
    else:
        git("config", "uploadpack.allowFilter", "true")
        git("clone", "-q", "--filter=blob:none", top.as_uri(), top := tmp_path / "Clone")
        git = Repo(top, create=False)
        git("config", "protocol.file.allow", "always")
        (top / "Content/T.uasset").write_bytes(project.file("/Game/Same").read_bytes())
    before = git("count-objects", "-v")
    index = ueindex.open(top, at="HEAD~1", reporter=(notices := Notices()))

    assert index.find("Type=Texture2D")["name"].to_pylist() == ["Same"]
    assert "lacks the content of 1 package at HEAD~1, such as Content/T.uasset" in notices
    assert not index.check().passed
    for ask in (index.show, index.graphs):
        with pytest.raises(UeindexError, match=r"T\.uasset: .*(lacks|LFS)"):
            ask("T")
    assert git("count-objects", "-v") == before

    if lacking == "blob":
        git(*next(m for m in notices.messages if "run: git" in m).split("run: git ")[1].split())
        assert len(index.find("Type=Texture2D")) == 2


def test_it_enters_submodules_and_what_a_sparse_checkout_leaves_out(project):
    git = Repo(project.root)
    for n in (1, 2):
        texture(project, n, "/Tools/T_Tool"), texture(project, n, "/Game/Far/T_Far")
        texture(project, 7, "/Game/Far/T_Same")
        Repo(project.root / "Plugins/Tools", create=n == 1).commit()
        if n == 1:
            git("submodule", "add", "./Plugins/Tools", "Plugins/Tools")
        git.commit()
    git("sparse-checkout", "set", "Plugins")
    assert not project.file("/Game/Far/T_Same").exists()

    found = project.open(at="HEAD~1").sql("SELECT name, LODBias FROM Texture2D ORDER BY 1")
    assert rows(found) == [("T_Far", 1), ("T_Same", 7), ("T_Tool", 1)]


def test_what_it_cannot_mean_is_refused(project):
    git = Repo(project.root)
    git.commit()
    texture(project, 1)
    git.commit()

    with pytest.raises(UeindexError, match="There is no revision 'typo'"):
        project.open(at="typo")
    with pytest.raises(ProjectError, match="no packages here at HEAD~1"):
        project.open(at="HEAD~1").check()
    for options in ({"staged": True}, {"files": ["Content"]}, {"rewrite_baseline": "update"}):
        with pytest.raises(QueryError, match="--at"):
            project.open(at="HEAD").check(**options)
