import os
import subprocess
import sys

import duckdb
import pytest

import crashes
import ueindex
from projects import Project, rows
from ueindex.store import generations

NAMES = "SELECT name FROM assets ORDER BY 1"


@pytest.fixture
def file(project, tmp_path):
    """The index of a project that holds A."""
    project.asset("/Game/A")
    path = tmp_path / "cache" / "index.duckdb"
    project.open(index=path).scan()
    return path


def names(project, file, **options):
    return [name for (name,) in rows(project.open(index=file, **options).sql(NAMES))]


def overwrite_keeping_its_time(file):
    stat, data = file.stat(), file.read_bytes()
    file.write_bytes(data[:12288] + b"\x5a" * (len(data) - 12288))
    os.utime(file, ns=(stat.st_atime_ns, stat.st_mtime_ns))


def edit_in_duckdb(file):
    with duckdb.connect(file) as connection:
        connection.execute("DELETE FROM asset_rows")


DAMAGE = {
    "garbage": lambda file: file.write_bytes(b"garbage" * 1000),
    "truncated": lambda file: os.truncate(file, 20_000),
    "rotten": overwrite_keeping_its_time,
    "edited": edit_in_duckdb,
    "manifest": lambda file: file.with_name("index.duckdb.ueindex-manifest").write_text("?"),
}


@pytest.mark.parametrize("refresh", [True, False])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_index_is_rebuilt_with_one_notice(project, file, damage, refresh):
    DAMAGE[damage](file)

    assert names(project, file, refresh=refresh) == ["A"]
    assert names(project, file) == ["A"]
    assert ["rebuilding" in message for message in project.notices.messages] == [True]


def test_an_index_of_an_older_format_is_rebuilt(project, file, monkeypatch):
    monkeypatch.setattr(generations, "_FORMAT", "999/9.9")

    assert project.open(index=file).scan().read == 1
    assert "another version" in project.notices


def test_the_index_of_another_project_is_not_taken_for_this_one(tmp_path, file):
    other = Project(tmp_path / "Other")
    other.asset("/Game/B")

    assert names(other, file, refresh=False) == ["B"]
    assert "another project" in other.notices


def a_database(path):
    with duckdb.connect(path) as connection:
        connection.execute("CREATE TABLE precious AS SELECT 1")


@pytest.mark.parametrize("make", [a_database, lambda path: path.write_text("notes")])
def test_a_file_that_is_not_our_index_is_never_overwritten(project, file, make):
    make(foreign := file.with_name("mine.db"))
    before = foreign.read_bytes()

    with pytest.raises(ueindex.StoreError, match="not a ueindex index"):
        project.open(index=foreign).scan()
    assert foreign.read_bytes() == before


def test_a_file_saved_over_our_index_is_kept(project, file):
    file.write_text("notes")

    assert names(project, file) == ["A"]
    assert [kept.read_text() for kept in file.parent.glob("*.damaged")] == ["notes"]


@pytest.mark.skipif(os.name == "nt", reason="needs a limit on file size")
@pytest.mark.parametrize("options", [[], ["--full"]])
def test_a_full_disk_is_an_error_and_the_next_command_works(project, file, options):
    project.asset("/Game/B")
    limited = (
        "import resource, ueindex_cli; "
        "resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)); ueindex_cli.main()"
    )
    command = [sys.executable, "-c", limited, "scan", "-p", project.root, "--index", file, *options]
    done = subprocess.run(command, capture_output=True, text=True)

    assert (done.returncode, "Cannot write the index" in done.stderr) == (2, True), done.stderr
    assert names(project, file) == ["A", "B"]
    assert not list(file.parent.glob("*.generation"))


@pytest.mark.slow
def test_interrupted_scans_leave_no_wrong_index(tmp_path):
    assert crashes.run(tmp_path, rounds=6, seed=3) > 0


def test_a_database_that_took_our_place_while_open_is_kept(project, file):
    file.unlink()
    with duckdb.connect(file) as connection:
        connection.execute("CREATE TABLE precious AS SELECT 1")
        assert names(project, file) == ["A"]
    assert names(project, file) == ["A"]

    with duckdb.connect(file) as connection:
        assert connection.sql("FROM precious").fetchall() == [(1,)]
