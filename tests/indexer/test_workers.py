import os
import subprocess
import sys
import time

import psutil
import pytest

from corpus import CORPUS, needs_corpus
from snapshots import HEADER_TABLES, snapshot
from ueindex import workers
from ueindex.scan import listing, tasks
from ueindex.scan.details import filling


@needs_corpus
@pytest.mark.slow
def test_spawned_workers_give_the_same_rows_as_one_process(tmp_path, monkeypatch, notices):
    import ueindex

    tables, folder = (*HEADER_TABLES, "properties"), CORPUS / "als-refactored"
    alone = snapshot(ueindex.open(folder, index=tmp_path / "alone.db", jobs=1), tables)
    for module, name, size in [
        (tasks, "_MOST_FILES", 50),
        (tasks, "FILES_PER_WORKER", 50),
        (filling, "_FILES_PER_WORKER", 50),
        (listing, "_ENTRIES_PER_TASK", 20),
    ]:
        monkeypatch.setattr(module, name, size)
    answered, real_next = [], workers.Job._next

    def only_from_workers(job):
        if not job._feeders:
            return real_next(job)
        answered.append(result := job._results.get(timeout=60))
        return result

    monkeypatch.setattr(workers.Job, "_next", only_from_workers)

    assert snapshot(ueindex.open(folder, index=tmp_path / "pool.db", jobs=3), tables) == alone
    assert len(answered) > 12


def test_the_task_of_a_dead_worker_is_done_by_another(notices):
    with workers.reporting_to(notices), workers.Pool(jobs=2) as pool:
        pool.grow(1)
        results = []
        for result in pool.run(time.sleep, [0.1] * 12):
            results.append(result)
            if len(results) == 5:
                pool.workers[0]._process.kill()
    assert len(results) == 12
    assert "ran on fewer cores" in notices


def test_a_worker_that_cannot_start_is_reported(notices, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    with workers.reporting_to(notices), workers.Pool(jobs=2) as pool:
        pool.grow(1)
        assert list(pool.run(abs, [-1])) == [1]
    assert "[Errno 2]" in notices or "[WinError 2]" in notices


def test_a_fault_in_a_task_reaches_the_caller_and_ends_the_workers():
    with workers.Pool(jobs=3) as pool:
        pool.grow(2)
        processes = [psutil.Process(worker._process.pid) for worker in pool.workers]
        with pytest.raises(ValueError, match="non-negative"):
            list(pool.run(time.sleep, [0.1] * 6 + [-1]))
    assert not any(process.is_running() for process in processes)


def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import os, time\nfrom ueindex.workers import Pool\nprint('ran')\n"
        "with Pool(2) as pool:\n    pool.grow(1)\n    list(pool.run(time.sleep, [0.05] * 8))\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, env=os.environ)

    assert (done.returncode, done.stdout, done.stderr) == (0, "ran\n", "")


def test_a_worker_waits_while_its_results_are_not_taken(monkeypatch):
    monkeypatch.setattr(workers, "_WAITING_BYTES", 1500)
    with workers.Pool(jobs=2) as pool:
        pool.grow(1)
        job = pool.run(bytes, [1000] * 20)
        deadline = time.monotonic() + 60
        # Two fill the room, and one was under way.
        while job._results.qsize() < 3 and time.monotonic() < deadline:
            time.sleep(0.01)
        time.sleep(0.1)

        assert job.backlog == 17
        assert len(list(job)) == 20
