import os
import shutil
import threading
import time

import pytest

from projects import LFS_POINTER, Project, rows
from snapshots import fresh_snapshot, snapshot
from ueindex.project import find_project
from ueindex.scan.watch import changes
from ueindex.store import stamps

posix_only = pytest.mark.skipif(os.name == "nt", reason="Windows cannot show this")


def counts(project, **options):
    summary = project.open().scan(**options)
    return summary.read, summary.removed


def test_a_second_scan_reads_only_what_changed(project):
    for name in "ABC":
        project.asset(f"/Game/Sub/{name}")
    assert counts(project) == (3, 0)
    assert counts(project) == (0, 0)

    project.asset("/Game/Sub/A", tags={"New": 1})
    project.asset("/Game/Other/D")
    project.file("/Game/Sub/B").unlink()

    assert counts(project) == (2, 1)
    assert counts(project) == (0, 0)
    assert snapshot(project.open()) == fresh_snapshot(project.root)
    assert counts(project, full=True) == (3, 0)


def test_without_refresh_the_index_answers_as_it_is(project):
    project.asset("/Game/A")
    stale = project.open(refresh=False)
    assert len(stale.sql("FROM packages")) == 1
    project.asset("/Game/B")

    assert len(stale.sql("FROM packages")) == 1
    assert len(project.open().sql("FROM packages")) == 2


@posix_only
def test_an_edit_that_keeps_size_and_modification_time_is_noticed(project):
    file = project.asset("/Game/A", tags={"V": 1})
    before = file.stat()
    project.open().scan()
    project.asset("/Game/A", tags={"V": 2})
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    assert file.stat().st_size == before.st_size
    assert project.rows("SELECT value FROM tags") == [("2",)]


def test_a_file_saved_within_a_coarse_clock_tick_is_read_again(project, monkeypatch):
    monkeypatch.setattr(stamps, "FINE_TICK_NS", 60 * 10**9)
    project.asset("/Game/A")
    assert counts(project) == (1, 0)
    assert counts(project) == (1, 0)

    monkeypatch.undo()
    assert counts(project) == (1, 0)
    assert counts(project) == (0, 0)


def test_two_files_that_trade_places_are_noticed(project):
    first, second = (project.asset(f"/Game/{n}", tags={"Was": n}) for n in "AB")
    os.utime(second, (1, 1))
    project.open().scan()
    spare = first.rename(project.root / "spare")
    second.rename(first)
    spare.rename(second)

    assert project.rows("SELECT package, value FROM tags ORDER BY 1") == [
        ("/Game/A", "B"),
        ("/Game/B", "A"),
    ]


def test_a_changed_mount_renames_its_packages(project):
    project.asset("/Kit/A")
    index = project.open()
    index.scan()
    (project.root / "Plugins/Kit/Kit.uplugin").rename(project.root / "Plugins/Kit/Set.uplugin")
    assert rows(index.sql("SELECT package FROM packages")) == [("/Set/A",)]

    project.configure("[mounts]\nOther = 'Plugins/Kit/Content'")
    assert rows(index.sql("SELECT package FROM packages")) == [("/Other/A",)]


def denying(monkeypatch, function, name):
    """Tests may run as root, whom permissions do not stop."""
    real = getattr(os, function)

    def guarded(path, *arguments, **options):
        if not isinstance(path, int) and os.path.basename(os.path.normpath(path)) == name:
            raise PermissionError(13, "Permission denied", path)
        return real(path, *arguments, **options)

    monkeypatch.setattr(os, function, guarded)


def test_an_unreadable_file_is_tried_again(project, monkeypatch):
    project.asset("/Game/A")
    denying(monkeypatch, "open", "A.uasset")
    ((status, problem),) = project.rows("SELECT status, problem FROM packages")
    assert (status, "Permission denied" in problem) == ("unreadable", True)

    monkeypatch.undo()
    assert project.rows("SELECT status FROM packages") == [("ok",)]


@pytest.mark.parametrize(
    ("package", "folder"), [("/Game/Locked/A", "Content/Locked/"), ("/Locked/A", "Plugins/Locked/")]
)
def test_an_unlistable_folder_is_reported_and_not_taken_as_deleted(
    project, monkeypatch, package, folder
):
    project.asset("/Game/B")
    file = project.asset(package).relative_to(project.root).as_posix()
    project.open().scan()
    denying(monkeypatch, "scandir", "Locked")
    denying(monkeypatch, "listdir", "Locked")

    for _ in range(2):
        assert project.open().scan().removed == 0
        unread = project.rows("SELECT file FROM packages WHERE status = 'unreadable' ORDER BY 1")
        assert unread == [(folder,), (file,)]
    assert f"Cannot list the folder {folder}" in project.notices

    monkeypatch.undo()
    assert project.open().scan().statuses == {"ok": 2}


def test_colliding_files_are_reported(project):
    project.asset("/Game/Level")
    project.asset("/Game/Level", "World")
    project.open().scan()
    assert "Content/Level.uasset and Content/Level.umap" in project.notices

    lower = project.asset("/Game/rock")
    if not project.file("/Game/Rock").exists():  # the file system tells case apart
        shutil.copy(lower, project.file("/Game/Rock"))
        project.open().sql("FROM packages")
        assert "Content/Rock.uasset and Content/rock.uasset" in project.notices


def test_odd_and_long_paths_work_for_projects_and_indexes(tmp_path):
    odd = "Bob's [v2] (é日本) 100% {x} #1;"
    project = Project(tmp_path / odd)
    package = f"/Game/{odd}/" + "/".join(["Folder" * 10] * 5) + "/Größe"
    project.asset(package, properties={"Weight": 2})
    index = project.open(index=tmp_path / f"{odd} cache" / ("x" * 150) / ("y" * 120) / f"{odd}.db")

    assert rows(index.sql("SELECT package, Weight FROM Texture2D")) == [(package, 2)]
    assert index.scan().read == 0


@pytest.mark.skipif(
    os.uname().sysname != "Linux" if os.name == "posix" else True, reason="Linux only"
)
def test_a_file_name_that_is_not_unicode_gets_a_row(project):
    project.asset("/Game/A", properties={"Weight": 2}).rename(
        project.file(os.fsdecode(b"/Game/caf\xe9"))
    )

    assert project.rows("SELECT status FROM packages") == [("unsupported",)]
    assert project.rows("FROM properties") == []
    assert counts(project) == (0, 0)


def test_a_scan_writes_nothing_in_the_project(sample):
    def state():
        return {path: path.stat().st_mtime_ns for path in [sample, *sample.rglob("*")]}

    import ueindex

    before = state()
    assert len(ueindex.open(sample).sql("FROM properties")) > 0
    assert state() == before


def test_actors_that_a_plugin_adds_to_a_map_name_that_map(project):
    for package in ("/Kit/__ExternalActors__/ContentBundle/0A1B/Maps/L/1/AB/XYZ",):
        with project.package(package) as builder:
            builder.add_external_actor("/Game/Maps/L", "StaticMeshActor", "Rock_1", label="Rock")
    project.write("Content/__ExternalActors__/Maps/L/2/CD/UVW.uasset", LFS_POINTER)

    assert project.rows("SELECT map FROM packages") == [("/Game/Maps/L",)] * 2


@pytest.mark.slow
def test_small_rescans_keep_the_index_near_its_fresh_size(project):
    for number in range(20):
        project.asset(f"/Game/A{number}", tags={"Round": 0})
    index = project.open()
    index.scan()
    fresh = index.path.stat().st_size

    for round_number in range(25):
        project.asset(f"/Game/A{round_number % 20}", tags={"Round": round_number})
        index.scan()
        assert index.path.stat().st_size <= 2 * fresh


def test_watch_follows_edits_and_a_branch_switch_and_holds_no_lock(project):
    source = project.asset("/Game/A")
    stop, summaries = threading.Event(), []
    watcher = threading.Thread(target=lambda: summaries.extend(project.open().watch(stop)))

    def wait_for(packages):
        deadline = time.monotonic() + 60
        while not summaries or summaries[-1].packages != packages:
            assert time.monotonic() < deadline
            time.sleep(0.05)
        assert len(project.open(refresh=False).sql("FROM packages")) == packages

    watcher.start()
    try:
        wait_for(1)
        for number in range(2000):
            project.write(f"Content/Branch/{number % 50}/{number}.uasset", source.read_bytes())
        wait_for(2001)
        shutil.rmtree(project.root / "Content/Branch")
        project.asset("/NewPlugin/B")
        wait_for(2)
    finally:
        stop.set()
        watcher.join()
    assert snapshot(project.open(refresh=False)) == fresh_snapshot(project.root)


@posix_only
@pytest.mark.parametrize("link", ["Content/Gone", "Plugins/Kit/Content"])
@pytest.mark.slow
def test_a_polling_watch_rests_beside_a_link_to_nothing(project, monkeypatch, link):
    monkeypatch.setenv("WATCHFILES_FORCE_POLLING", "1")
    project.asset("/Game/A"), project.write("Plugins/Kit/Kit.uplugin", "{}")
    (project.root / link).symlink_to("/nowhere")
    stop = threading.Event()
    threading.Timer(2, stop.set).start()

    assert 1 <= len(list(changes(lambda: find_project(project.root), stop))) <= 2
