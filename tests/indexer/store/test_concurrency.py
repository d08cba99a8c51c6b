import itertools
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import duckdb
import pytest

from projects import rows
from snapshots import fresh_snapshot, snapshot

WEIGHTS = "SELECT name, Weight FROM Texture2D ORDER BY 1"


@contextmanager
def held_by_another_process(file, read_only):
    code = (
        f"import duckdb, sys; c = duckdb.connect(sys.argv[1], read_only={read_only}); print(); "
        "sys.stdin.read(); print(c.sql('SELECT count(*) FROM packages').fetchall()[0][0])"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-u", "-c", code, file], **pipes) as holder:
        assert holder.stdout.readline() == "\n"
        yield
        assert holder.communicate()[0] == "1\n"  # its own view stayed whole


@contextmanager
def held_by_this_process(file, read_only):
    with duckdb.connect(file, read_only=read_only) as connection:
        yield
        assert connection.sql("SELECT count(*) FROM packages").fetchall() == [(1,)]


@pytest.mark.parametrize("read_only", [True, False])
@pytest.mark.parametrize("held", [held_by_another_process, held_by_this_process])
def test_commands_carry_on_while_a_notebook_holds_the_index(project, tmp_path, held, read_only):
    project.asset("/Game/A", properties={"Weight": 1})
    index = project.open(index=tmp_path / "cache/index.duckdb")
    index.scan()

    with held(index.path, read_only):
        assert rows(index.sql("SELECT name FROM assets")) == [("A",)]
        project.asset("/Game/B", properties={"Weight": 2})
        assert rows(index.sql(WEIGHTS)) == [("A", 1), ("B", 2)]
        assert index.scan(full=True).packages == 2
        assert len(list(index.path.parent.glob("*.generation"))) == 1

    assert index.scan().read == 0
    assert not list(index.path.parent.glob("*.generation"))
    with duckdb.connect(index.path) as connection:  # an idle `index` holds no lock
        assert connection.sql("SELECT count(*) FROM packages").fetchall() == [(2,)]


@pytest.mark.slow
def test_eight_commands_at_once_during_edits_all_succeed(project, cli):
    for number in range(30):
        project.asset(f"/Game/A{number}", properties={"Weight": 0})
    stop = threading.Event()

    def edit():
        for number in itertools.takewhile(lambda _: not stop.is_set(), itertools.count()):
            project.asset(f"/Game/A{number % 30}", properties={"Weight": number})
            time.sleep(0.02)

    commands = [["scan"], ["sql", WEIGHTS], ["find", "Weight>=0"], ["scan", "--full"]] * 2
    with ThreadPoolExecutor(9) as threads:
        threads.submit(edit)
        try:
            done = list(threads.map(lambda words: cli(*words, cwd=project.root), commands))
        finally:
            stop.set()

    assert [(each.returncode, each.stderr * each.returncode) for each in done] == [(0, "")] * 8
    assert snapshot(project.open()) == fresh_snapshot(project.root)


def test_a_question_is_answered_while_another_thread_is_inside_one(project, cli):
    project.asset("/Game/A", tags={"Weight": 1})
    index = project.open()

    def question(session):
        before = rows(session.arrow(WEIGHTS))
        with ThreadPoolExecutor(1) as thread:
            assert rows(thread.submit(index.sql, WEIGHTS).result(timeout=60)) == before
        # That thread has closed the file, and another process must still not write into it.
        stamp = index.path.stat().st_mtime_ns
        project.asset("/Game/A", tags={"Weight": 2})
        assert cli("scan", cwd=project.root).returncode == 0
        assert index.path.stat().st_mtime_ns == stamp
        return before, rows(session.arrow(WEIGHTS))

    assert index._workspace.ask(question) == ([("A", 1)], [("A", 1)])
    assert rows(index.sql(WEIGHTS)) == [("A", 2)]


def test_threads_may_share_one_open_index(project):
    project.asset("/Game/A", properties={"Weight": 1})
    index = project.open()

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda _: rows(index.sql(WEIGHTS)), range(4))) == [[("A", 1)]] * 4


def test_other_commands_go_on_during_a_question(project, cli):
    project.asset("/Game/B", properties={"Weight": 1})
    asked = []

    def question(session):
        if not asked:
            assert cli("sql", "SELECT 1", cwd=project.root).returncode == 0
            project.asset("/Game/A", properties={"Weight": 2})
            assert cli("scan", "--full", cwd=project.root).returncode == 0
        asked.append(session.rows("SELECT count(*) FROM packages"))
        return rows(session.arrow(WEIGHTS))

    assert project.open()._workspace.ask(question) == [("A", 2), ("B", 1)]
    assert asked == [[(1,)], [(2,)]]  # its view stayed whole, until it needed to write


def test_what_another_command_read_meanwhile_is_not_stored_twice(project, cli):
    project.asset("/Game/A", properties={"Weight": 1})

    def question(session):
        assert cli("sql", WEIGHTS, cwd=project.root).returncode == 0
        return rows(session.arrow("SELECT path FROM properties WHERE path = 'Weight'"))

    assert project.open()._workspace.ask(question) == [("Weight",)]
