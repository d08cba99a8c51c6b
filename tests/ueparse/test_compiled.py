"""The compiled reader gives the rows that the interpreted one does, and keeps the same limits."""

import random
import struct
from pathlib import Path

import pytest

import ueparse
from corpus import SHARED, needs_corpus
from export_mutants import mutants, read_files, rows_of
from ueparse.builder import Map, Name, PackageBuilder, Raw, Vector
from ueparse.builder.encoder import int32
from ueparse.files import FileReader
from ueparse.graphs.blueprints import blueprints_of
from ueparse.properties import property_trees
from ueparse.properties.reader import Interpreted, Reader

pytestmark = pytest.mark.slow  # they wait for the compiler

HUGE = 2**32 - 1


@pytest.fixture
def both(compiled):
    """The values of some files, once it is shown that all their rows are alike in both modes."""

    def read(files):
        names = ["/Game/A"] * len(files)
        first, second = (read_files(files, names, mode=mode) for mode in (Interpreted, compiled))
        assert rows_of(first) == rows_of(second)
        return rows_of(first)["properties"]

    return read


def saved(tmp_path, properties, engine="5.4"):
    builder = PackageBuilder("/Game/A", engine)
    builder.add_object("A", "DataAsset", properties, flags=1)
    return [str(builder.write(tmp_path / "A.uasset"))]


def real_files():
    folders = ("corpus", "samples", "graph-samples", "cases/files")
    files = (file for folder in folders for file in (SHARED / folder).rglob("*.u[am]*"))
    return sorted(str(file) for file in files if file.suffix in (".uasset", ".umap"))


@needs_corpus
def test_every_real_package(both):
    assert len(both(real_files())) > 470_000


@needs_corpus
def test_damaged_copies_of_real_packages(both, tmp_path):
    small = [Path(file) for file in real_files() if 2000 < Path(file).stat().st_size < 60_000]
    files = [
        str(Path(package.path).rename(tmp_path / f"{seed}.uasset"))
        for seed, original in enumerate(small)
        if seed % 2 and "cooked" not in original.parts
        for package in mutants(original, tmp_path, 1, seed=seed)
    ]

    assert sum(row[-2] == "unread" for row in both(files)) > 300


@needs_corpus
def test_real_graphs(compiled):
    for batch, position in ueparse.read_each(real_files()[::9]):
        if position not in batch.problems:
            package, found = batch.package(position), []
            for mode in (Interpreted, compiled):
                reader = Reader(package.name_source, mode)
                with reader.open(package, "/Game/A"):
                    found.append(blueprints_of(reader))

            assert found[0] == found[1]


def test_floats_read_as_python_prints_them(both, tmp_path):
    chance = random.Random(1)
    numbers = [0.0, -0.0, 1e-4, 1e-3, 1e9, 1e16, 2.0**24 + 2, 1048576.25, float("inf")]
    numbers += struct.unpack("500f", chance.randbytes(2000))
    numbers += [chance.uniform(-1, 1) * 10 ** chance.randrange(-5, 12) for _ in range(1500)]
    members = [{"Single": n, "Doubles": Vector(n, n / 3, round(n, 0))} for n in numbers]
    files = saved(tmp_path, {f"P{n}": members[n::40] for n in range(40)})
    tree = property_trees(ueparse.read(files[0]).package, "/Game/A")["A"]

    assert [row[-1] for row in both(files) if row[-2] == "float"] == [
        str(number)
        for elements in tree.values()
        for each in elements
        for number in (each["Single"], *each["Doubles"].values())
    ]


def test_texts_and_keys_that_compiled_code_leaves_to_python(both, tmp_path):
    keys = Map({"É": 1, "é": 2, "a" * 2000: 3, "A" * 1500: 4})
    stored = {
        "Wide": "剣🗡",
        "Keys": keys,
        "Least": -(2**63),
        "By": Map({0.1: Name("x_7")}),
    }

    assert [(row[2][:12], row[4]) for row in both(saved(tmp_path, stored))] == [
        *(("Wide", "剣🗡"), ("Keys", "4"), ("Keys[É]", "1"), ("Keys[é#2]", "2")),
        *(("Keys[aaaaaaa", "3"), ("Keys[AAAAAAA", "4"), ("Least", str(-(2**63)))),
        *(("By", "1"), ("By[0.1]", "x_7")),
    ]


@pytest.mark.parametrize(
    "hostile",
    [
        Raw("RawAnimSequenceTrack", struct.pack("<2I", HUGE, HUGE) * 3),
        Raw("RawAnimSequenceTrack", struct.pack("<2I", 1 << 31, 1 << 31) * 3),
        Raw("GameplayTagContainer", struct.pack("<I", HUGE)),
        Raw("InstancedStruct", struct.pack("<iI", 0, HUGE)),
        Raw("AttributeCurve", struct.pack("<I", HUGE) * 8),
        Raw("PCGPointArray", int32(0, 0) + bytes(80) + struct.pack("<I", HUGE)),
    ],
)
def test_a_hostile_count_does_not_wrap(both, tmp_path, hostile):
    rows = both(saved(tmp_path, {"Bad": hostile, "After": 1}))

    assert [row[2:4] for row in rows] == [("Bad", "unread"), ("After", "integer")]


def test_the_limits_on_nesting_and_guessing_hold(both, tmp_path):
    class Key(dict):
        __hash__ = object.__hash__

    deep = guessed = 1
    for _ in range(70):
        deep = {"S": deep}
    for _ in range(40):
        guessed = Map({Key(S=guessed): Raw("Mystery", b"???")})

    assert "nests deeper" in both(saved(tmp_path, deep))[0][-1]
    assert "over the limit" in both(saved(tmp_path, {"Top": guessed}, "4.27"))[0][-1]


def test_an_exception_passes_through_compiled_code(compiled, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    files = saved(tmp_path, {"Count": 1})
    monkeypatch.setattr(FileReader, "__call__", interrupt)

    with pytest.raises(KeyboardInterrupt):
        read_files(files, ["/Game/A"], mode=compiled)


def test_a_package_without_objects_is_read(both, tmp_path):
    assert both([str(PackageBuilder("/Game/A").write(tmp_path / "A.uasset"))]) == []
