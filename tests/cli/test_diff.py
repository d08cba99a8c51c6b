import shutil
import sys

import pytest

from repositories import Repo, needs_git, needs_lfs, plain_git  # noqa: F401
from ueindex_cli.app import run


def history(project, lfs):
    git = Repo(project.root, lfs=lfs)
    for side in (64, 128):
        project.asset(
            "/Game/T", tags={"Dimensions": f"{side}x{side}"}, properties={"LODBias": side}
        )
        git.commit()
    return git


def test_two_files_need_no_project(project, cli, tmp_path):
    for name in ("64", "128"):
        shutil.copy(project.asset("/Game/T", tags={"Width": name}), tmp_path / f"{name}.uasset")
    done = cli("diff", "64.uasset", "128.uasset", cwd=tmp_path)
    assert (done.returncode, done.stdout.splitlines()[1]) == (0, "  ~ tag Width = 64 -> 128")
    wrong = cli("diff", "64.uasset", "typo.uasset", cwd=tmp_path)
    assert (wrong.returncode, "typo.uasset: There is no such file" in wrong.stderr) == (2, True)


@needs_lfs
@pytest.mark.slow
def test_exit_codes_and_markdown(project, cli):
    history(project, lfs=True)
    assert cli("diff", "--exit-code", cwd=project.root).returncode == 0
    done = cli("diff", "HEAD~1", "HEAD", "--exit-code", "-f", "markdown", cwd=project.root)
    assert done.returncode == 1
    assert "| tag changed | `Dimensions` | `64x64` | `128x128` |" in done.stdout

    shutil.rmtree(project.root / ".git/lfs/objects")
    blind = cli("diff", "HEAD~1", "HEAD", cwd=project.root)
    assert (blind.returncode, blind.stdout.startswith("not comparable /Game/T")) == (2, True)


@needs_git
@pytest.mark.parametrize("lfs", [False, pytest.param(True, marks=needs_lfs)])
@pytest.mark.slow
def test_inspect_is_a_textconv_driver(project, lfs):
    git = history(project, lfs)
    project.write(".git/info/attributes", "*.uasset diff=unreal\n")
    command = f"'{sys.executable}' -m ueindex_cli inspect --textconv --properties"
    git("config", "diff.unreal.textconv", command)
    lines = git("diff", "-U0", "HEAD~1", "HEAD").splitlines()[4:]
    changed = [" ".join(line.split()) for line in lines if line[0] in "+-" and "size:" not in line]
    assert [line[:8] for line in changed[:2]] == ["-sha256:", "+sha256:"]
    assert changed[2:] == [
        "- Dimensions: 64x64",
        "+ Dimensions: 128x128",
        "-Texture2D /Game/T LODBias=64",
        "+Texture2D /Game/T LODBias=128",
    ]

    project.write("Content/T.uasset", "not a package")
    assert "+status: damaged" in git("diff")


@pytest.mark.slow
def test_textconv_shows_a_graph_edit_and_never_hides_a_change(project, cli):
    def text(function="Open", x=0):
        with project.package("/Game/BP") as builder:
            graph = builder.add_blueprint().event_graph()
            graph.event().then(graph.call(function)).properties["NodePosX"] = x
        done = cli("inspect", "--textconv", "--properties", project.file("/Game/BP"))
        return [line.strip() for line in done.stdout.splitlines()]

    before = text()
    assert text() == before
    assert [line[:7] for line in text(x=16) if line not in before] == ["sha256:"]
    edited = [line for line in text("Shut") if line not in before]
    assert edited[1:] == ["Shut()"]


@needs_git
@pytest.mark.slow
def test_paths_limit_a_comparison_and_a_summary_has_a_line_for_each_file(
    project, capsys, monkeypatch
):
    git = Repo(project.root)
    for side in (1, 2):
        project.asset("/Game/Art/T", properties={"LODBias": side})
        with project.package("/Game/L", suffix=".umap") as builder:
            builder.add_map()
        with project.package("/Game/__ExternalActors__/L/0/AA/X") as builder:
            stored = {"bHidden": side == 1}
            builder.add_external_actor(
                "/Game/L", "PointLight", "P", label="Lamp", properties=stored
            )
        git.commit()
    monkeypatch.chdir(project.root)
    texture = "changed Content/Art/T.uasset  Texture2D: LODBias"
    actor = (
        "changed Content/__ExternalActors__/L/0/AA/X.uasset  Lamp (PointLight) in /Game/L: bHidden"
    )

    def summary(*paths):
        assert run(["diff", "HEAD~1", "--summary", "--", *paths]) == 0
        return capsys.readouterr().out.splitlines()

    assert summary() == summary(".") == [actor, texture]
    assert summary("content\\art") == summary("/Game/Art/T") == summary("*/T.uasset") == [texture]
    assert summary("Content/L.umap") == summary("/Game/L") == [actor]
    assert run(["diff", "HEAD~1", "--exit-code", "--", "Content/Atr"]) == 2


def test_show_needs_no_project_for_a_file(project, cli, tmp_path):
    shutil.copy(project.asset("/Game/T", properties={"LODBias": 2}), tmp_path / "T.uasset")

    assert cli("show", "T.uasset", cwd=tmp_path).stdout == "Texture2D /Game/T  LODBias=2\n"


@pytest.mark.slow
def test_exports_that_cannot_show_a_change_say_so(project, tmp_path, capsys):
    for side, bias in (("old", 1), ("new", 2)):
        project.asset("/Game/T", properties={"LODBias": bias})
        project.open().export(tmp_path / side)
    arguments = ["diff", str(tmp_path / "old"), str(tmp_path / "new")]

    for kind in ("text", "markdown", "json", "csv"):
        assert run([*arguments, "--format", kind]) == 0
        out, err = capsys.readouterr()
        assert "1 package may have changes that do not show" in out
        assert "No package changed" not in out + err
    assert run([*arguments, "--exit-code"]) == 2


@needs_git
def test_a_diff_names_a_user_only_on_request(project, tmp_path):
    git = Repo(project.root)
    for name in ("ann", "bob"):
        project.asset("/Game/Home/Hall/T", tags={"Source": f"C:/Users/{name}/a.png"})
        git.commit()
    arguments = ["diff", "HEAD~1", "-p", str(project.root), "-o", str(file := tmp_path / "a.md")]

    assert run([*arguments, "--exit-code"]) == 1
    assert "| `C:/Users/USER/a.png` | `C:/Users/USER/a.png` |" in file.read_text()
    assert "`/Game/Home/Hall/T`" in file.read_text()
    assert run([*arguments, "--keep-user-names"]) == 0
    assert "| `C:/Users/ann/a.png` | `C:/Users/bob/a.png` |" in file.read_text()


@pytest.mark.parametrize("option", ["--no-refresh", "--index=x", "--project=.", "--staged"])
def test_an_option_that_would_do_nothing_is_refused(project, capsys, option):
    file = str(project.asset("/Game/T"))

    assert run(["diff", file, file, option]) == 2
    assert option.partition("=")[0] in capsys.readouterr().err
