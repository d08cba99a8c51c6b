"""Kills scans at random moments, and checks what the next command sees.

usage: python tests/crashes.py [ROUNDS [SEED]]
"""

import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

import ueindex
from projects import Notices, Project, rows
from ueparse.builder import PackageBuilder

PACKAGES = 13_000  # enough to start a worker
STATE = """SELECT value, count(*), (SELECT count(*) FROM packages), (SELECT count(*) FROM assets)
           FROM tags GROUP BY value ORDER BY value"""
# A shell's background jobs inherit an ignored SIGINT.
HEEDING_CTRL_C = (
    {}
    if sys.platform == "win32"
    else {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
)


def save(project, numbers, version):
    builder = PackageBuilder("/Game/A")
    builder.add_asset("Texture2D", {"Version": version})
    data = builder.build()
    for number in numbers:
        project.write(f"Content/{number % 100}/A{number}.uasset", data)
    return dict.fromkeys(numbers, str(version))


def state_of(versions):
    counts = sorted(Counter(versions.values()).items())
    return [(value, count, PACKAGES, PACKAGES) for value, count in counts]


def interrupt(command, delay, how):
    """Returns whether the scan was still running."""
    process = psutil.Popen(command, stderr=subprocess.PIPE, text=True, **HEEDING_CTRL_C)
    time.sleep(delay)
    was_running, children = process.poll() is None, []
    with suppress(psutil.NoSuchProcess):
        children = process.children()
        for victim in children if how == "worker" else [process]:
            victim.send_signal(signal.SIGINT) if how == "ctrl-c" else victim.kill()
    errors = process.communicate(timeout=120)[1]
    assert how != "worker" or process.returncode == 0, errors
    deadline = time.monotonic() + 30
    for child in children:
        with suppress(psutil.NoSuchProcess):
            while child.status() != psutil.STATUS_ZOMBIE:
                assert time.monotonic() < deadline, "a worker was left behind"
                time.sleep(0.02)
    return was_running


def run(folder, rounds, seed):
    """Returns how many scans were hit while they ran."""
    rng, project, file = random.Random(seed), Project(folder / "Game"), folder / "cache/index.db"
    command = [sys.executable, "-m", "ueindex_cli", "scan", "-p", project.root, "--index", file]
    versions, hits = save(project, range(PACKAGES), 0), 0
    started = time.monotonic()
    subprocess.run(command, check=True, capture_output=True)
    duration = time.monotonic() - started
    ways = ["kill", "kill", "kill", "worker", *(["ctrl-c"] if sys.platform != "win32" else [])]
    for version in range(1, rounds + 1):
        before = state_of(versions)
        versions |= save(project, rng.sample(range(PACKAGES), rng.choice([1, 300, 7000])), version)
        if version % 3 == 0:
            for leftover in file.parent.glob("index.db*"):
                leftover.unlink()
        hits += interrupt(command, rng.uniform(0.1, 1) * duration, rng.choice(ways))
        options = {"index": file, "reporter": Notices()}
        as_left = rows(ueindex.open(project.root, refresh=False, **options).sql(STATE))
        assert as_left in (before, state_of(versions)), "a half-applied scan is visible"
        assert rows(ueindex.open(project.root, **options).sql(STATE)) == state_of(versions)
        assert not list(file.parent.glob("*.generation"))
    return hits


if __name__ == "__main__":
    rounds, seed = map(int, [*sys.argv[1:], *["200", "0"][len(sys.argv) - 1 :]])
    with tempfile.TemporaryDirectory() as scratch:
        print(f"{run(Path(scratch), rounds, seed)} of {rounds} scans were hit; no index was wrong")
