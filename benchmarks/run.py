"""Prints the figures of docs/performance.md, each as a ratio to the yardstick of the same run.

usage: python benchmarks/run.py PROJECT... [--suite NAME]... [--work DIR] [--rounds N]

The large trees repeat the packages of these projects, and the small jobs run on the first one.
No project is changed.
"""

import argparse
import os
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from unittest.mock import patch

import built
import commits
import psutil
import trees
from commands import FIND, every_command
from measure import in_turn, peak_memory, run, seconds_of, yardstick

import ueindex
import ueparse

UEINDEX = Path(sys.executable).with_name("ueindex")
COUNT = 100_000
CONTENT_JOBS = {
    "A property of `StaticMesh`": ["find", "Type=StaticMesh LightMapResolution>64", "--limit", 10],
    "Movable lights": ["find", "IsA=LightComponent Mobility=Movable", "--limit", 10],
    "A property of any class": ["find", "bCanEverAffectNavigation=false", "--limit", 10],
    **{
        f"`{table}`": ["sql", f"SELECT count(*) FROM {table}"]
        for table in ("actors", "material_parameters", "gameplay_tags", "texts")
    },
    "`grep`": ["grep", "Health"],
    "Every property": ["sql", "SELECT count(*) FROM properties"],
}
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
    print("|", " | ".join([*cells, *[""] * 3][:4]), "|", flush=True)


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

    def keep_scan(self) -> Callable[[], None]:
        """Returns what puts the index back as it is now."""
        kept = self.out / "scanned"
        shutil.rmtree(kept, ignore_errors=True)
        shutil.copytree(self.index.parent, kept)

        def restore() -> None:
            self.forget()
            shutil.copytree(kept, self.index.parent)

        return restore

    def report(self, job: str, timed: Callable[[], float], memory: str = "") -> None:
        seconds, unit = in_turn(timed, self.unit, self.options.rounds)
        row(job, f"{seconds:.3f} s", f"{seconds / unit:.2f} Y", memory)

    def cli(self, job, *words, before=lambda: None, memory=False) -> None:
        def timed() -> float:
            before()
            return run(self.command(*words), self.tree if self.tree.is_dir() else None)

        before()
        peak = peak_memory(self.command(*words))  # also warms whatever a repeat may use
        self.report(job, timed, f"{peak:.0f} MiB" if memory else "")

    def api(self, job: str, call: Callable[[], object]) -> None:
        call()
        self.report(job, partial(seconds_of, call))

    def with_config(self, text: str, work: Callable[[], None]) -> None:
        config = self.tree / "ueindex.toml"
        config.write_text(text)
        try:
            work()
        finally:
            config.unlink()


def large(options, count: int = COUNT) -> Path:
    return trees.repeated(options.work, count, options.projects)


def reading(bench: Bench, name: str = "") -> None:
    bench.cli(f"{name}First scan", "scan", before=bench.forget, memory=True)
    bench.cli(f"{name}Rescan, nothing changed", "scan")


def watching(bench: Bench) -> None:
    stop, seen = threading.Event(), threading.Semaphore(0)
    watcher = threading.Thread(target=lambda: [seen.release() for _ in bench.open().watch(stop)])
    watcher.start()
    seen.acquire()
    bench.api("A change under `watch`", lambda: (trees.edit(bench.tree, 1), seen.acquire()))
    stop.set()
    watcher.join()


def scan(options) -> None:
    bench = Bench(large(options), options)
    reading(bench)
    bench.cli("Rescan, 100 changed", "scan", before=lambda: trees.edit(bench.tree))
    watching(bench)
    bench.api("Python: `scan(full=True)`", lambda: bench.open().scan(full=True))
    bench.api("Python: `scan()`, nothing changed", bench.open().scan)
    files = [str(file) for file in (bench.tree / "Content/Copy0").rglob("*.u*")]
    before = psutil.Process().io_counters()
    list(ueparse.read_batches(files))
    after = psutil.Process().io_counters()
    reads, size = after.read_count - before.read_count, after.read_chars - before.read_chars
    row(f"For each package: {reads / len(files):.1f} reads, {size / len(files) / 1024:.1f} KiB")


def queries(options) -> None:
    bench = Bench(large(options), options)
    bench.fresh()
    bench.cli("`find`, three conditions", "find", FIND, "--no-refresh")
    index = bench.open()
    bench.api("Python: the same `find`", lambda: index.find(FIND))
    bench.cli("`tags Texture2D`", "tags", "Texture2D", "--no-refresh")
    bench.cli("`export`", "export", bench.out / "export", "--no-refresh", memory=True)
    bench.cli("`report`", "report", "-o", bench.out / "report.html", "--no-refresh", memory=True)


def contents(options) -> None:
    """The first answer about what is inside packages, and the same again."""
    bench = Bench(large(options), options)
    bench.fresh()
    unread = bench.keep_scan()
    for job, words in CONTENT_JOBS.items():
        bench.cli(f"{job}, first time", *words, "--no-refresh", before=unread, memory=True)
        bench.cli(f"{job}, again", *words, "--no-refresh")
    row(f"The index, with every property: {bench.index.stat().st_size / 1e6:.0f} MB")
    job, words = next(iter(CONTENT_JOBS.items()))
    bench.cli(f"{job}, with every property stored", *words, "--no-refresh")


def references(options) -> None:
    bench = Bench(trees.connected(options.work, COUNT), options)
    bench.fresh()
    bench.cli("`refs`", "refs", "A0000001", "--no-refresh")
    bench.cli("`why`", "why", "A0000001", "A0077777", "--no-refresh")
    bench.cli("`size ASSET`", "size", "A0000001", "--no-refresh")
    bench.cli("`unused`", "unused", "--no-refresh")
    bench.cli("Cycles", "sql", "SELECT count(*) FROM hard_cycles", "--no-refresh")


def rules(options) -> None:
    bench = Bench(large(options), options)
    bench.fresh()
    only = "[check]\ndisable = ['references', 'packages']\n"
    fifty = "`check`, 50 rules over tags", "check", "--no-refresh"
    bench.with_config(only + FIFTY_RULES, lambda: bench.cli(*fifty))
    commits.stage_twenty(bench.tree)
    bench.cli("`check --staged`, 20 assets", "check", "--staged")


def at(options) -> None:
    bench = Bench(large(options), options)
    commits.stage_twenty(bench.tree)
    other = commits.differing(bench.tree, bench.out)
    bench.scan()
    for words in (
        ["find", FIND],
        ["sql", "SELECT count(*) FROM tags"],
        ["check", "--select", "textures"],
    ):
        bench.cli(f"`{words[0]}`, with its rescan", *words)
        bench.cli("The same `--at` a commit in which 100 files differ", *words, "--at", other)


def log(options) -> None:
    bench = Bench(options.work / "revised", options, large(options))
    blueprint, key = commits.revised(bench.tree, options.projects[0], 500)
    for job, words in ((f"`log` of {blueprint}, 500 revisions", []), ("`log` of its value", [key])):
        bench.cli(job, "log", blueprint, *words, before=bench.fresh, memory=True)
        bench.cli("The same again", "log", blueprint, *words)


def blueprints(options) -> None:
    unit = large(options)
    bench = Bench(trees.shaped(options.work, "Blueprints", 5000, options.projects), options, unit)
    analysis = "check", "--select", "blueprints"
    bench.cli("5,000 Blueprints, first analysis", *analysis, before=bench.fresh, memory=True)
    bench.cli("The same again", *analysis)


def builds(options) -> None:
    bench = Bench(trees.registry(options.work), options, large(options))
    asked = "sql", "SELECT class, sum(cooked_size) FROM cooked GROUP BY ALL"
    bench.cli("A registry of 500,000 assets, first query", *asked, before=bench.forget, memory=True)
    bench.cli("The same again", *asked)
    bench.cli("`find` in it", "find", "Type=Texture2D", "--count-by", "class")


def commands(options) -> None:
    """Every command, asked again, through the command line and from Python."""
    for tree in (commits.copied(options.work / "small", options.projects[0]), large(options)):
        commits.stage_twenty(tree)
        bench = Bench(tree, options, large(options))
        bench.cli("First scan", "scan", before=bench.forget)
        row(f"{tree.name}, where Y is {yardstick(bench.unit):.2f} s", "Command line", "Python")
        index = bench.open(refresh=True)
        for words, call in every_command(index, tree, bench.out):
            uses_index = words[0] not in ("diff", "inspect", "rules")
            command = bench.command(*words) if uses_index else [UEINDEX, *words]
            jobs = partial(run, command, tree), partial(seconds_of, call)
            medians = (median([job() for _ in range(options.rounds + 1)][1:]) for job in jobs)
            name = " ".join([words[0], *(word for word in words[1:] if word == "--staged")])
            row(f"`{name}`", *(f"{seconds:.2f} s" for seconds in medians))


def compiling(options) -> None:
    """What the first large job of an installation costs more."""
    script = "from ueindex import Reporter; from ueindex.scan.details import compiling as c"
    command = [sys.executable, "-c", f"{script}; c.compile_reader(Reporter())"]
    with tempfile.TemporaryDirectory() as empty, patch.dict(os.environ, UEINDEX_CACHE_DIR=empty):
        row("Compiling the reader", f"{run(command):.1f} s")
    count = sum(len(list((p / "Content").rglob("*.u[am]*"))) for p in options.projects)
    bench = Bench(large(options, count + 100), options)
    bench.fresh()
    values = bench.open().sql("SELECT count(*) AS n FROM properties")["n"][0].as_py()
    row(f"One copy of the projects: {bench.index.stat().st_size / values:.1f} bytes a value")


def shapes(options) -> None:
    for shape in ("Blueprints", "one flat folder", "external actors"):
        reading(
            Bench(trees.shaped(options.work, shape, COUNT, options.projects), options),
            f"100,000, {shape}: ",
        )


def extremes(options) -> None:
    """Each at several sizes, since the time and the memory must grow no faster than the size."""
    for levels in (1000, 2000, 4000):
        tree = built.tree(options.work, built.deep, levels)
        bench = Bench(tree, options, large(options))
        for name, (of, test) in built.DEEP_RULES.items():
            job = f"A rule over {levels:,} levels of {name}", "check", "--select", "deep"
            rule = f'[[rule]]\nid = "deep"\nclass = "{of}"\nrequire = "{test}"\n'
            bench.with_config(rule, partial(bench.cli, *job, before=bench.fresh, memory=True))
    for classes, tags in ((200, 5), (400, 5), (1, 2000), (1, 4000)):
        tree = built.tree(options.work, built.wide, classes, tags)
        bench = Bench(tree, options, large(options))
        job = f"`export`, classes: {classes}, tags of each: {tags:,}"
        bench.cli(job, "export", bench.out / "wide", memory=True)


def cold(options) -> None:
    """Needs root on Linux, to empty the page cache."""
    bench = Bench(trees.shaped(options.work, "real copies", 30_000, options.projects), options)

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
    bench = Bench(large(options, 10 * COUNT), options)
    reading(bench, "1,000,000: ")
    for words in (
        ["find", FIND],
        ["export", bench.out / "million"],
        ["check", "--format", "jsonl"],
    ):
        bench.cli(f"1,000,000: `{words[0]}`", *words, "--no-refresh", memory=True)
    unread = bench.keep_scan()
    jobs = list(CONTENT_JOBS.items())
    for job, words in (*jobs[:3], jobs[-1]):
        bench.cli(f"1,000,000: {job}", *words, "--no-refresh", before=unread, memory=True)


USUAL = [scan, queries, contents, references, rules, blueprints, builds, commands, compiling]
SUITES = {suite.__name__: suite for suite in [*USUAL, at, log, shapes, extremes, cold, million]}


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("projects", nargs="+", type=lambda text: Path(text).resolve())
    parser.add_argument("--suite", action="append", choices=SUITES, help="default: the first nine")
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir(), "ueindex-bench"))
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    print("| Job | Time | Ratio | Peak memory |\n|---|--:|--:|--:|")
    for suite in [SUITES[name] for name in options.suite or ()] or USUAL:
        suite(options)


if __name__ == "__main__":
    main()
