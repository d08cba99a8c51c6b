import shutil
import sys

import pytest

from projects import Project
from repositories import Repo, needs_git, needs_lfs, plain_git  # noqa: F401
from ueindex.changes.states import state_at
from ueindex.git import STAGED, WORKING, GitError, Repository, last_committers
from ueindex.git.lfs import read_pointer
from ueindex.project import find_project

pytestmark = needs_git
A, B, C = (f"Content/{name}.uasset" for name in "ABC")


@pytest.fixture(params=["at the top", "in a subfolder"])
def git(request, project):
    return Repo(project.root if request.param == "at the top" else project.root.parent)


def opened(root):
    return Repository.of(find_project(root))


def contents(paths):
    return {file: path and path.read_text() for file, path in paths.items()}


def test_changes_between_every_kind_of_version(project, git, tmp_path_factory):
    project.write(A, "1"), project.write(B, "1"), project.write(".gitignore", "*_BuiltData.*")
    first = git.commit()
    project.write(A, "2"), project.write("Content/Ü b'.uasset", "1")
    git.commit()
    project.write(A, "3"), (project.root / B).unlink()
    git("add", "-A")
    project.write(A, "4"), project.write(C, "1"), project.write("Content/L_BuiltData.uasset", "1")

    repository = opened(project.root)
    assert repository.changes(first, "HEAD") == {A: "modified", "Content/Ü b'.uasset": "added"}
    assert repository.changes("HEAD", STAGED) == {A: "modified", B: "deleted"}
    assert repository.changes("HEAD", WORKING, ignored=False) == {
        A: "modified",
        B: "deleted",
        C: "added",
    }
    folder = tmp_path_factory.mktemp("blobs")
    assert contents(state_at(find_project(project.root), repository, STAGED, folder).replaced) == {
        A: "3",
        C: None,
        "Content/L_BuiltData.uasset": None,
    }
    assert contents(repository.write_blobs(first, [A, B, C], folder)) == {A: "1", B: "1", C: None}


def test_before_the_first_commit(project, git):
    project.write(A, "1")
    git("add", project.root / A)
    assert opened(project.root).changes("HEAD", STAGED) == {A: "added"}
    assert last_committers(opened(project.root), [A]) == {}


def test_a_touched_file_is_unchanged_and_an_untracked_one_is_not_deleted(project, git):
    project.write(A, "1"), project.write(B, "1")
    git.commit()
    project.write(A, "1")
    git("rm", "--cached", project.root / B)
    assert opened(project.root).changes("HEAD", WORKING) == {B: "modified"}


@pytest.mark.parametrize("revision", ["--output=x", "-p", "", "nowhere", "^HEAD", "HEAD..HEAD"])
def test_a_bad_revision_is_refused(project, revision):
    Repo(project.root).commit()
    with pytest.raises(GitError, match="no revision"):
        opened(project.root).changes(revision, WORKING)
    assert not (project.root / "x").exists()


def test_no_repository_and_no_git(project, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(project.root.parent))
    with pytest.raises(GitError, match="not in a git repository"):
        opened(project.root)
    monkeypatch.setenv("PATH", "")
    with pytest.raises(GitError, match="Cannot run git"):
        opened(project.root)


@pytest.mark.parametrize("linked", [False, True])
@pytest.mark.parametrize("how", [["-a"], ["--", f"Game/{A}"]])
def test_a_hook_sees_what_is_being_committed(project, tmp_path_factory, linked, how):
    git, seen = Repo(project.root.parent), tmp_path_factory.mktemp("seen") / "seen"
    project.write(A, "1")
    git.commit()
    script = (
        "from ueindex.git import *; from ueindex.project import find_project; "
        "print(*Repository.of(find_project()).changes('HEAD', STAGED))"
    )
    hook = git.top / ".git/hooks/pre-commit"
    hook.write_text(f"#!/bin/sh\ncd Game && '{sys.executable}' -c \"{script}\" > '{seen}'\n")
    hook.chmod(0o755)
    if linked:
        git("worktree", "add", seen.parent / "tree")
        git = Repo(seen.parent / "tree", create=False)
    (git.top / "Game" / A).write_text("2")
    git("commit", "-m", "Change", *how)
    assert seen.read_text().split() == [A]


def test_relative_variables_of_a_hook(project, monkeypatch):
    git = Repo(project.root.parent)
    git.commit()
    project.write(A, "1")
    git("add", "-A")
    monkeypatch.chdir(project.root)
    for name, value in {"DIR": ".git", "INDEX_FILE": ".git/index", "WORK_TREE": "."}.items():
        monkeypatch.setenv(f"GIT_{name}", value)
    assert opened(project.root).changes("HEAD", STAGED) == {A: "added"}


def test_a_repository_that_only_variables_name(project, tmp_path, monkeypatch):
    git = Repo(project.root)
    git.commit()
    (project.root / ".git").rename(tmp_path / "elsewhere")
    project.write(A, "1")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GIT_DIR", "elsewhere")
    monkeypatch.setenv("GIT_WORK_TREE", "Game")
    assert opened(project.root).changes("HEAD", WORKING) == {A: "added"}


def test_names_are_spelt_as_on_disk_where_git_ignores_case(project, tmp_path):
    git = Repo(project.root)
    project.write("Content/props/A.uasset", "1")
    first = git.commit()
    project.write("Content/props/A.uasset", "2")
    git.commit()
    git("config", "core.ignorecase", "true")
    (project.root / "Content/props").rename(project.root / "Content/Props")
    repository, file = opened(project.root), "Content/Props/A.uasset"
    assert repository.changes(first, "HEAD") == {file: "modified"}
    assert contents(repository.write_blobs(first, [file], tmp_path)) == {file: "1"}
    assert last_committers(repository, [file]) == {file: "Artist"}


def test_a_plugin_in_a_submodule(project, tmp_path):
    plugin = Project(tmp_path / "Upstream")
    (plugin.root / "Game.uproject").rename(plugin.root / "Tools.uplugin")
    plugin.write(A, "1")
    Repo(plugin.root).commit()
    git, file = Repo(project.root), f"Plugins/Tools/{A}"
    empty = git.commit()
    git("submodule", "add", plugin.root, "Plugins/Tools")
    first = git.commit()
    project.write(file, "2")

    repository = opened(project.root)
    assert repository.changes(empty, first)[file] == "added"
    assert repository.changes(first, WORKING) == {file: "modified"}
    assert contents(repository.write_blobs(STAGED, [file], tmp_path)) == {file: "1"}


@needs_lfs
@pytest.mark.parametrize("storage", [None, "big"])
def test_lfs_objects_come_from_the_local_store(project, tmp_path, storage):
    git = Repo(project.root, lfs=True)
    if storage:
        git("config", "lfs.storage", storage)
    project.write(A, "content")
    git.commit()
    git("worktree", "add", tmp_path / "linked")
    assert "oid sha256" in git("show", f"HEAD:{A}")
    repository = opened(tmp_path / "linked")
    assert contents(repository.write_blobs("HEAD", [A], tmp_path)) == {A: "content"}

    shutil.rmtree(project.root / ".git" / (storage or "lfs") / "objects")
    assert read_pointer(repository.write_blobs("HEAD", [A], tmp_path)[A]).size == len("content")


def test_a_partial_clone_is_never_filled_in(project, tmp_path):
    git = Repo(project.root)
    project.write(A, "1"), project.write(B, "kept")
    git.commit()
    project.write(A, "2")
    git.commit()
    git("config", "uploadpack.allowFilter", "true")
    git("clone", "--filter=blob:none", project.root.as_uri(), tmp_path / "clone")
    packs = set((tmp_path / "clone/.git/objects/pack").iterdir())
    blobs = opened(tmp_path / "clone").write_blobs("HEAD~1", [A, B, C], tmp_path)
    assert "never fetches" in blobs[A].problem
    assert (blobs[B].read_text(), blobs[C]) == ("kept", None)
    assert set((tmp_path / "clone/.git/objects/pack").iterdir()) == packs


@pytest.mark.parametrize("others", [0, 100])
def test_last_committers(project, git, others):
    project.write(A, "1"), project.write(B, "1")
    git.commit("First Artist")
    git("switch", "-c", "side")
    project.write(B, "2")
    git.commit("Zoë")
    git("switch", "main")
    git.commit("Nobody")
    git("merge", "side", author="Merger")
    files = [A, B, C, *(f"Content/{n}.uasset" for n in range(others))]
    assert last_committers(opened(project.root), files) == {A: "First Artist", B: "Zoë"}


def test_a_shallow_clone_blames_nobody_for_what_it_cannot_see(project, tmp_path):
    git = Repo(project.root)
    for file, author in ((A, "First"), (B, "Second"), (C, "Third")):
        project.write(file, "1")
        git.commit(author)
    git("clone", "--depth=2", project.root.as_uri(), tmp_path / "clone")
    assert last_committers(opened(tmp_path / "clone"), [A, C]) == {C: "Third"}
