"""Builds the trees that are timed, from real projects. Each is kept for the next run."""

import os
import shutil
import sys
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path

from measure import run

import ueparse

EDITABLE = "Content/Editable"


def _kept(folder: Path, build: Callable[[Path], object]) -> Path:
    if not folder.exists():
        draft = folder.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        build(draft)
        draft.rename(folder)
    return folder


def _packages(projects: Sequence[Path]) -> dict[Path, Path]:
    """Each package, by a path that is its own among those of all the projects."""
    return {
        Path(project.name, file.relative_to(project / "Content")): file
        for project in projects
        for file in sorted((project / "Content").rglob("*"))
        if file.suffix in (".uasset", ".umap")
    }


def _named(work: Path, kind: str, count: int, projects: Sequence[Path]) -> Path:
    return work / f"{kind.replace(' ', '-')}-{count}-{zlib.crc32(str(projects).encode()):08x}"


def repeated(work: Path, count: int, projects: Sequence[Path]) -> Path:
    """The projects again and again as hard links, and 100 real copies that may be edited."""

    def build(folder: Path) -> None:
        packages = list(_packages(projects).items())
        for number in range(count - 100):
            copy, position = divmod(number, len(packages))
            inner, source = packages[position]
            target = folder / f"Content/Copy{copy}" / inner
            target.parent.mkdir(parents=True, exist_ok=True)
            if copy:
                os.link(folder / "Content/Copy0" / inner, target)
            else:
                shutil.copyfile(source, target)
        for number in range(100):
            source = packages[number * len(packages) // 100][1]
            (folder / EDITABLE / str(number)).mkdir(parents=True)
            shutil.copyfile(source, folder / EDITABLE / str(number) / source.name)
        (folder / "Tree.uproject").write_text("{}")

    return _kept(_named(work, "repeated", count, projects), build)


def edit(tree: Path, count: int = 100) -> list[Path]:
    files = sorted((tree / EDITABLE).rglob("*.uasset"))[:count]
    for file in files:
        file.write_bytes(file.read_bytes())
    return files


def connected(work: Path, count: int) -> Path:
    script = Path(__file__).with_name("connected_tree.py")
    return _kept(work / f"connected-{count}", lambda to: run([sys.executable, script, to, count]))


def registry(work: Path) -> Path:
    """Made in a process of its own, since that takes over 2 GiB."""
    code = (
        "import pathlib, sys; from ueparse.builder.registry import large_registry; "
        "pathlib.Path(sys.argv[1]).write_bytes(large_registry())"
    )
    work.mkdir(parents=True, exist_ok=True)
    return _kept(work / "Registry.bin", lambda to: run([sys.executable, "-c", code, to]))


def _sound(
    projects: Sequence[Path], wanted: Callable[[Path, ueparse.PackageFile], bool]
) -> list[Path]:
    found = []
    for file in _packages(projects).values():
        try:
            if file.suffix == ".uasset" and wanted(file, ueparse.read(file)):
                found.append(file)
        except ueparse.AssetError:
            continue
    return found


def _is_blueprint(_: Path, read: ueparse.PackageFile) -> bool:
    return any(asset.class_name.endswith("Blueprint") for asset in read.assets)


SHAPES = {
    "external actors": (
        lambda file, _: "__ExternalActors__" in file.parts,
        lambda n: f"__ExternalActors__/Map{n // 20_000}/{n % 16:X}/{n // 16 % 256:02X}/{n:022}",
    ),
    "Blueprints": (_is_blueprint, lambda n: f"F{n // 40}/BP_{n}"),
    "one flat folder": (lambda *_: True, lambda n: f"A{n}"),
    "real copies": (lambda file, _: file.stat().st_size < 200_000, lambda n: f"F{n // 25}/A{n}"),
}


def shaped(work: Path, shape: str, count: int, projects: Sequence[Path]) -> Path:
    def build(folder: Path) -> None:
        wanted, name_of = SHAPES[shape]
        sources = _sound(projects, wanted)
        if not sources:
            raise SystemExit(f"These projects have no packages for the tree of {shape}.")
        for number in range(count):
            target = folder / "Content" / f"{name_of(number)}.uasset"
            target.parent.mkdir(parents=True, exist_ok=True)
            if number < len(sources) or shape == "real copies":
                shutil.copyfile(sources[number % len(sources)], target)
            else:
                os.link(folder / "Content" / f"{name_of(number % len(sources))}.uasset", target)

    return _kept(_named(work, shape, count, projects), build)
