"""Builds the trees that are timed. Each is kept, so a second run starts at once."""

import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from measure import TOOLS, run

import ueparse

CORPUS = TOOLS.parent / "corpus"
EDITABLE = "Content/Editable"


def _kept(folder: Path, build: Callable[[Path], object]) -> Path:
    if not folder.exists():
        draft = folder.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        build(draft)
        draft.rename(folder)
    return folder


def repeated(work: Path, count: int) -> Path:
    """The standard tree, in which 100 files are real copies that may be edited."""

    def build(folder: Path) -> None:
        run([sys.executable, TOOLS / "make_tree.py", folder, count - 100])
        sources = sorted((folder / "Content/Copy0").rglob("*.uasset"))[::8][:100]
        for number, source in enumerate(sources):
            target = folder / EDITABLE / str(number) / source.name
            target.parent.mkdir(parents=True)
            shutil.copyfile(source, target)

    return _kept(work / f"repeated-{count}", build)


def edit(tree: Path, count: int = 100) -> list[Path]:
    files = sorted((tree / EDITABLE).rglob("*.uasset"))[:count]
    for file in files:
        file.write_bytes(file.read_bytes())
    return files


def connected(work: Path, count: int) -> Path:
    script = Path(__file__).with_name("connected_tree.py")
    return _kept(work / f"connected-{count}", lambda to: run([sys.executable, script, to, count]))


def _sound(wanted: Callable[[Path, ueparse.PackageFile], bool]) -> list[Path]:
    found = []
    for file in sorted(CORPUS.rglob("*.uasset")):
        try:
            if "versions" not in file.parts and wanted(file, ueparse.read(file)):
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


def shaped(work: Path, shape: str, count: int) -> Path:
    def build(folder: Path) -> None:
        wanted, name_of = SHAPES[shape]
        sources = _sound(wanted)
        for number in range(count):
            target = folder / "Content" / f"{name_of(number)}.uasset"
            target.parent.mkdir(parents=True, exist_ok=True)
            if number < len(sources) or shape == "real copies":
                shutil.copyfile(sources[number % len(sources)], target)
            else:
                os.link(folder / "Content" / f"{name_of(number % len(sources))}.uasset", target)

    return _kept(work / f"{shape.replace(' ', '-')}-{count}", build)
