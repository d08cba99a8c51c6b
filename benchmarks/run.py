"""Prints the figures of docs/performance.md, each as a ratio to the yardstick of the same run.

usage: python benchmarks/run.py [SUITE...] [--tree DIR] [--work DIR] [--rounds N]

With --tree, times the jobs that change no file on a project of your own.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

import psutil
import trees
from measure import in_turn, peak_memory, run, yardstick

import ueindex
import ueparse

UEINDEX = Path(sys.executable).with_name("ueindex")
COUNT = 100_000
FIND = "Type=StaticMesh Triangles>500 LODs<2"
TESTS = {
    "Texture2D": "Dimensions.x <= {n} * 1024",
    "StaticMesh": "Triangles < {n} * 9000",
    "SkeletalMesh": "Bones < {n} * 100",
    "AnimSequence": "SequenceLength < {n} * 10",
    "Blueprint": "NumReplicatedProperties < {n} * 5",
}
FIFTY_RULES = "".join(
    f'[[rule]]\nid = "{name}-{n}"\nclass = "{name}"\nrequire = "{test.format(n=n)}"\n'
    for name, test in TESTS.items()
    for n in range(1, 11)
)


def row(*cells: str) -> None:
    print("|", " | ".join([*cells, "", "", "", ""][:5]), "|", flush=True)


class Quiet(ueindex.Reporter):
    def notice(self, message: str) -> None:
        pass


class Bench:
    """Times jobs on one tree."""

    def __init__(self, tree: Path, options: argparse.Namespace, unit: Path | None = None) -> None:
        self.tree, self.unit, self.options = tree, unit or tree, options
        self.out = options.work / "out"
        self.index = options.work / "indexes" / tree.name / "index.duckdb"
        self.out.mkdir(parents=True, exist_ok=True)

    def command(self, *words: object) -> list[object]:
        return [UEINDEX, *words, "--project", self.tree, "--index", self.index]

    def open(self, refresh: bool = False):
        return ueindex.open(self.tree, index=self.index, refresh=refresh, reporter=Quiet())

    def forget(self) -> None:
        shutil.rmtree(self.index.parent, ignore_errors=True)

    def scan(self) -> None:
        run(self.command("scan"))

    def fresh(self) -> None:
        self.forget()
        self.scan()

    def report(self, job: str, target: str, timed: Callable[[], float], memory: str = "") -> None:
        seconds, unit = in_turn(timed, self.unit, self.options.rounds)
        row(job, f"{seconds:.3f} s", f"{seconds / unit:.2f} Y", target, memory)

    def cli(self, job, target, *words, before=lambda: None, memory=False) -> None:
        def timed() -> float:
            before()
            return run(self.command(*words), self.tree)

        before()
        peak = peak_memory(self.command(*words))  # also warms whatever a repeat may use
        self.report(job, target, timed, f"{peak:.0f} MiB" if memory else "")

    def api(self, job: str, target: str, call: Callable[[], object]) -> None:
        def timed() -> float:
            started = time.perf_counter()
            call()
            return time.perf_counter() - started

        timed()
        self.report(job, target, timed)

    def with_config(self, text: str, work: Callable[[], None]) -> None:
        config = self.tree / "ueindex.toml"
        config.write_text(text)
        try:
            work()
        finally:
            config.unlink()


def reading(bench: Bench, name: str = "", targets: tuple[str, str] = ("", "")) -> None:
    bench.cli(f"{name}First scan", targets[0], "scan", before=bench.forget, memory=True)
    bench.cli(f"{name}Rescan, nothing changed", targets[1], "scan")


def watching(bench: Bench) -> None:
    stop, seen = threading.Event(), threading.Semaphore(0)
    watcher = threading.Thread(target=lambda: [seen.release() for _ in bench.open().watch(stop)])
    watcher.start()
    seen.acquire()
    bench.api("A change under `watch`", "1 s", lambda: (trees.edit(bench.tree, 1), seen.acquire()))
    stop.set()
    watcher.join()


def scan(options) -> None:
    bench = Bench(trees.repeated(options.work, COUNT), options)
    reading(bench, targets=("1.9 Y", "0.4 Y"))
    bench.cli("Rescan, 100 changed", "0.6 Y", "scan", before=lambda: trees.edit(bench.tree))
    watching(bench)
    bench.api("Python: `scan(full=True)`", "", lambda: bench.open().scan(full=True))
    bench.api("Python: `scan()`, nothing changed", "", bench.open().scan)
    files = [str(file) for file in (bench.tree / "Content/Copy0").rglob("*.u*")]
    before = psutil.Process().io_counters()
    list(ueparse.read_batches(files))
    after = psutil.Process().io_counters()
    reads, size = after.read_count - before.read_count, after.read_chars - before.read_chars
    row(f"For each package: {reads / len(files):.1f} reads, {size / len(files) / 1024:.1f} KiB")


def queries(options) -> None:
    bench = Bench(trees.repeated(options.work, COUNT), options)
    bench.fresh()
    stored = "SELECT count(*) FROM StaticMesh WHERE LightMapResolution > 64"
    bench.cli("`find`, three conditions", "0.35 Y", "find", FIND, "--no-refresh")
    index = bench.open()
    bench.api("Python: the same `find`", "0.05 s", lambda: index.find(FIND))
    bench.cli("`tags Texture2D`", "", "tags", "Texture2D", "--no-refresh")
    bench.cli("`export`", "2 Y", "export", bench.out / "export", "--no-refresh", memory=True)
    asked = "sql", stored, "--no-refresh"
    bench.cli("A stored property of `StaticMesh`, first time", "2 Y", *asked, before=bench.fresh)
    bench.cli("The same again", "0.35 Y", *asked)
    every = "sql", "SELECT count(*) FROM properties", "--no-refresh"
    bench.cli("Every package's properties", "15 Y", *every, before=bench.fresh, memory=True)
    bench.fresh()
    bench.cli(
        "`report`", "6 Y", "report", "-o", bench.out / "report.html", "--no-refresh", memory=True
    )


def references(options) -> None:
    bench = Bench(trees.connected(options.work, COUNT), options)
    bench.fresh()
    bench.cli("`refs`", "0.6 Y", "refs", "A0000001", "--no-refresh")
    bench.cli("`why`", "0.6 Y", "why", "A0000001", "A0077777", "--no-refresh")
    bench.cli("`size ASSET`", "", "size", "A0000001", "--no-refresh")
    bench.cli("`unused`", "1.5 Y", "unused", "--no-refresh")
    bench.cli("Cycles", "1.5 Y", "sql", "SELECT count(*) FROM hard_cycles", "--no-refresh")


def rules(options) -> None:
    bench = Bench(trees.repeated(options.work, COUNT), options)
    bench.fresh()
    only = "[check]\ndisable = ['references', 'packages']\n"
    fifty = "`check`, 50 rules over tags", "1.5 Y", "check", "--no-refresh"
    bench.with_config(only + FIFTY_RULES, lambda: bench.cli(*fifty))

    def git(*words: object) -> None:
        identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
        subprocess.run(["git", *identity, *words], cwd=bench.tree, check=True, capture_output=True)

    if not (bench.tree / ".git").exists():
        git("init")
        git("config", "gc.auto", "0")
        staged = trees.edit(bench.tree, 20)
        git("add", ".")
        git("rm", "--cached", *staged)
        git("commit", "-m", "Start")
        git("add", *staged)
    bench.cli("`check --staged`, 20 assets", "0.8 Y", "check", "--staged")


def blueprints(options) -> None:
    unit = trees.repeated(options.work, COUNT)
    bench = Bench(trees.shaped(options.work, "Blueprints", 5000), options, unit)
    analysis = "check", "--select", "blueprints"
    bench.cli(
        "5,000 Blueprints, first analysis", "30 Y", *analysis, before=bench.fresh, memory=True
    )
    bench.cli("The same again", "1.5 Y", *analysis)


def small(options) -> None:
    bench = Bench(trees.CORPUS / "gas-documentation", options, trees.repeated(options.work, COUNT))
    bench.report("`--help`", "0.2 s", lambda: run([UEINDEX, "--help"]))
    reading(bench, "249 packages: ")
    asked = [["find", FIND], ["check"], ["refs", "BP_HeroCharacter"], ["unused"], ["size"]]
    asked += [["graph", "BP_HeroCharacter"], ["export", bench.out / "small"]]
    for words in [*asked, ["report", "-o", bench.out / "small.html"]]:
        bench.cli(f"249 packages: `{words[0]}`", "0.5 s" if words[0] == "find" else "", *words)
    index = bench.open(refresh=True)
    bench.api("249 packages, Python: `find`", "", lambda: index.find(FIND))
    bench.api("249 packages, Python: `check`", "", index.check)


def shapes(options) -> None:
    for shape in ("external actors", "Blueprints", "one flat folder"):
        reading(Bench(trees.shaped(options.work, shape, COUNT), options), f"100,000, {shape}: ")


def cold(options) -> None:
    """Needs root on Linux, to empty the page cache."""
    bench = Bench(trees.shaped(options.work, "real copies", 30_000), options)

    def chill() -> None:
        bench.forget()
        os.sync()
        Path("/proc/sys/vm/drop_caches").write_text("3")
        run([sys.executable, "-c", "import ueindex.scan.update, ueindex_cli.app, duckdb"])

    chill()
    unit = yardstick(bench.tree)
    chill()
    seconds = run(bench.command("scan"))
    row("30,000 real copies, cold cache: First scan", f"{seconds:.3f} s", f"{seconds / unit:.2f} Y")


def million(options) -> None:
    bench = Bench(trees.repeated(options.work, 10 * COUNT), options)
    reading(bench, "1,000,000: ", ("12 x 100,000; 1,536 MiB", ""))
    for words in (
        ["find", FIND],
        ["export", bench.out / "million"],
        ["check", "--format", "jsonl"],
    ):
        bench.cli(f"1,000,000: `{words[0]}`", "", *words, "--no-refresh", memory=True)


USUAL = [scan, queries, references, rules, blueprints, small]
SUITES = {suite.__name__: suite for suite in [*USUAL, shapes, cold, million]}


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument(
        "suites", nargs="*", help=f"of: {', '.join(SUITES)}; default: the first six"
    )
    parser.add_argument("--tree", type=Path)
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir(), "ueindex-bench"))
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    print("| Job | Time | Ratio | Target | Peak memory |\n|---|--:|--:|---|--:|")
    if options.tree:
        bench = Bench(options.tree.resolve(), options)
        reading(bench)
        bench.cli("`find`, three conditions", "", "find", FIND, "--no-refresh")
    else:
        for suite in [SUITES[name] for name in options.suites] or USUAL:
            suite(options)


if __name__ == "__main__":
    main()
