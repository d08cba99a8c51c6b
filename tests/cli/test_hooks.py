"""A real `git commit` through the hook that `init` installs."""

import os
import subprocess
import sys
import textwrap

import pytest

from corpus import REPOSITORY
from projects import Project
from repositories import Repo, needs_git, needs_lfs, plain_git  # noqa: F401
from ueindex import UeindexError

pytestmark = needs_git
RULE = '[[rule]]\nid = "size"\nclass = "Texture2D"\nrequire = "Dimensions.x <= 2048"'
BIG, SMALL = {"Dimensions": "4096x4096"}, {"Dimensions": "64x64"}


def refusal(git, *options):
    with pytest.raises(AssertionError) as raised:
        git("commit", "-m", "Change", *options)
    return str(raised.value)


@pytest.mark.parametrize("lfs", [False, pytest.param(True, marks=needs_lfs)])
@pytest.mark.slow
def test_the_hook_gates_commits_from_the_first(cli, tmp_path, lfs):
    project, git = Project(tmp_path / "Games" / "It's Mine"), Repo(tmp_path, lfs=lfs)
    project.configure(RULE)
    assert cli("init", "--hook", cwd=project.root).returncode == 0

    project.asset("/Game/T_A", tags=BIG)
    git("add", "-A")
    project.asset("/Game/T_A", tags=SMALL)
    assert "Dimensions.x = 4096" in refusal(git)

    project.asset("/Game/M_A", "Material", hard=["/Game/T_A"])
    git.commit()
    stored = git("cat-file", "-s", "HEAD:Games/It's Mine/Content/T_A.uasset")
    assert (int(stored) < 200) == lfs

    project.asset("/Game/T_A", tags=BIG)
    assert "Dimensions.x = 4096" in refusal(git, "--all")
    git("rm", "-f", project.file("/Game/T_A"))
    assert "Needs /Game/T_A" in refusal(git)


@pytest.mark.parametrize(
    ("script", "is_link"),
    [
        ('#!/bin/sh\nbasename "$0" >> ran\nexec test ! -e stop\n', False),
        ('#!/bin/sh\nbasename "$0" >> ran\nexec test ! -e stop\n', True),
        (
            f"#!{sys.executable}\nimport os\nprint('pre-commit', file=open('ran', 'a'))\n"
            "exit(os.path.exists('stop'))\n",
            False,
        ),
    ],
    ids=["shell", "link", "python"],
)
@pytest.mark.slow
def test_an_earlier_hook_goes_on_working(project, script, is_link):
    git = Repo(project.root)
    file = project.write("tools/hook" if is_link else ".git/hooks/pre-commit", script)
    file.chmod(0o755)
    if is_link:
        (project.root / ".git/hooks/pre-commit").symlink_to("../../tools/hook")
    hook = project.open().install_hook()
    installed = hook.read_bytes()

    assert project.open().install_hook().read_bytes() == installed
    git.commit()
    assert (project.root / "ran").read_text() == "pre-commit\n"
    stop = project.write("stop", "")
    refusal(git, "--allow-empty")
    stop.unlink()
    git("add", project.asset("/Game/M_A", "Material", hard=["/Game/Gone"]))
    assert "Needs /Game/Gone" in refusal(git)
    assert not is_link or file.read_text() == script


def test_shared_hooks_are_left_alone(project):
    Repo(project.root)("config", "core.hooksPath", "shared-hooks")

    with pytest.raises(UeindexError, match="ueindex check --staged"):
        project.open().install_hook()

    assert not (project.root / "shared-hooks").exists()


@pytest.mark.slow
def test_pre_commit_checks_what_it_names(project, tmp_path):
    def passes(*options):
        command = [sys.executable, "-m", "pre_commit", "run", "-c", config, *options]
        home = {"PRE_COMMIT_HOME": str(tmp_path / "home")}
        done = subprocess.run(command, cwd=project.root, env=os.environ | home, capture_output=True)
        assert (b"Needs /Game/Gone" in done.stdout) == bool(done.returncode), done.stdout
        return not done.returncode

    definition = (REPOSITORY / ".pre-commit-hooks.yaml").read_text()
    definition = definition.replace("entry: ueindex", f"entry: {sys.executable} -m ueindex_cli")
    hooks = textwrap.indent(definition.replace("language: python", "language: system"), "  ")
    config = project.write("hooks.yaml", f"repos:\n- repo: local\n  hooks:\n{hooks}")
    git = Repo(project.root)
    project.asset("/Game/Gone"), project.asset("/Game/M_A", "Material", hard=["/Game/Gone"])
    start = git.commit()
    git("rm", "Content/Gone.uasset")
    assert not passes()
    broken = git.commit()
    git("add", project.asset("/Game/T_New"))
    assert passes()
    git.commit()

    assert not passes("--all-files")
    assert not passes("--files", "Content/M_A.uasset")
    assert not passes("--from-ref", start, "--to-ref", "HEAD")
    assert passes("--from-ref", broken, "--to-ref", "HEAD")


def test_a_clean_merge_is_checked_and_its_earlier_hook_still_runs(project):
    git = Repo(project.root)
    project.asset("/Game/T_A"), project.asset("/Game/T_B")
    git.commit()
    git("switch", "-c", "side")
    project.asset("/Game/M_A", "Material", hard=["/Game/T_A"])
    git.commit()
    git("switch", "main")
    project.file("/Game/T_A").unlink()
    git.commit()
    project.write(".git/hooks/pre-merge-commit", '#!/bin/sh\nbasename "$0" > ran\n').chmod(0o755)
    project.open().install_hook()

    with pytest.raises(AssertionError, match="Needs /Game/T_A"):
        git("merge", "side")
    git("merge", "--abort")
    git("revert", "--no-edit", "HEAD")
    git("merge", "side")
    assert (project.root / "ran").read_text() == "pre-merge-commit\n"


def test_whoever_merges_is_not_the_author_of_what_is_merged(project):
    git = Repo(project.root)
    project.configure('[[rule]]\nid = "owners"\ncommitters = ["Lead"]')
    git.commit()
    git("switch", "-c", "side")
    project.asset("/Game/T_A")
    git.commit("Lead")
    git("switch", "main")
    project.open().install_hook()

    git("merge", "--no-ff", "side", author="Intern")

    assert project.file("/Game/T_A").exists()
