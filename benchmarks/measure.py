"""Times whole processes in turn with the yardstick, and samples their memory."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil


class Timing(NamedTuple):
    seconds: float
    yardstick: float


def run(command: Sequence[object], cwd: Path | None = None) -> float:
    started = time.perf_counter()
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True)
    seconds = time.perf_counter() - started
    if done.returncode > 1:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr.decode()}")
    return seconds


def seconds_of(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def yardstick(tree: Path) -> float:
    return run([sys.executable, Path(__file__).with_name("yardstick.py"), tree])


def in_turn(job: Callable[[], float], tree: Path, rounds: int) -> Timing:
    """The medians of a job and of the yardstick on `tree`, run alternately."""
    pairs = [(job(), yardstick(tree)) for _ in range(rounds)]
    return Timing(*map(statistics.median, zip(*pairs, strict=True)))


def peak_memory(command: Sequence[object]) -> float:
    """The most resident memory that a command and its workers hold together, in MiB.

    Sampling slows a command down, so this is a run of its own.
    """
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process, peak = psutil.Popen(list(map(str, command)), **quiet), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children()]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.01)
    return peak / 2**20
