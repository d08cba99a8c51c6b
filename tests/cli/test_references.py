import csv
import json

import pytest

from projects import LFS_POINTER


@pytest.fixture
def run(project, cli):
    project.asset("/Game/L", "World", hard=["/Game/SM"], soft=["/Game/T"])
    project.asset("/Game/SM", "StaticMesh", hard=["/Game/T"])
    project.asset("/Game/T"), project.asset("/Game/Idle")
    return lambda *arguments: cli(*arguments, cwd=project.root)


@pytest.mark.slow
def test_refs_as_a_tree_and_as_rows(run):
    assert run("refs", "L", "--depth", "0", "--hard").stdout.splitlines() == [
        "/Game/L",
        "  /Game/SM  (StaticMesh, hard)",
        "    /Game/T  (Texture2D, hard)",
    ]
    lines = csv.DictReader(run("refs", "T", "-r", "--soft", "-f", "csv").stdout.splitlines())
    assert [(line["package"], line["kind"]) for line in lines] == [("/Game/L", "soft")]
    assert run("refs").returncode == 2


@pytest.mark.slow
def test_why(run):
    chain = json.loads(run("why", "L", "T", "--hard", "-f", "json").stdout)
    assert [step["package"] for step in chain] == ["/Game/L", "/Game/SM", "/Game/T"]
    none = run("why", "T", "L")
    assert (none.returncode, none.stdout, "No chain" in none.stderr) == (0, "", True)


@pytest.mark.slow
def test_size(run, project):
    total = sum(f.stat().st_size for f in (project.root / "Content").iterdir() if f.stem != "Idle")
    assert run("size", "L").stdout.startswith(f"/Game/L: {total:,} bytes in 3 packages")
    assert json.loads(run("size", "L", "-f", "json").stdout)["bytes"] == total
    assert run("size").stdout.splitlines()[1].split()[:3] == ["/Game/L", "World", str(total)]


@pytest.mark.slow
def test_unused_lists_explains_and_refuses(run, project):
    listed = run("unused", "--exit-code")
    assert (listed.returncode, listed.stdout.splitlines()[1].split()[0]) == (1, "/Game/Idle")
    assert run("unused", "Idle").stdout.startswith("/Game/Idle is unused. It is no root")
    (usage,) = json.loads(run("unused", "SM", "-f", "json").stdout)
    assert (usage["verdict"], usage["packages"]) == ("used", ["/Game/L", "/Game/SM"])
    project.write("Content/Pointer.uasset", LFS_POINTER)
    refused = run("unused")
    assert (refused.returncode, refused.stdout, "/Game/Pointer" in refused.stderr) == (2, "", True)
    assert project.file("/Game/Idle").exists()
