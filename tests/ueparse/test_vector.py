"""The walk over many exports gives the rows that the decoders give value by value."""

import random
import struct
from pathlib import Path

import numpy as np
import pytest

import ueparse
from corpus import SHARED, needs_corpus
from export_mutants import mutants
from ueparse.builder import Name, PackageBuilder, Raw, SoftRef, Text, Vector
from ueparse.builder.encoder import int32
from ueparse.properties import read_objects
from ueparse.properties.objects import Objects
from ueparse.properties.outline import Outline
from ueparse.properties.reader import Reader
from ueparse.properties.rows import Rows
from ueparse.properties.vector.group import Group

pytestmark = pytest.mark.usefixtures("always_walk")
both_tag_forms = pytest.mark.parametrize("engine", ["4.10", "4.27", "5.4"])


def walked(files):
    contents = read_objects(files, ["/Game/A"] * len(files))
    return list(zip(*contents.properties.to_pydict().values(), strict=True)), contents


def decoded(files):
    group = Group([Outline(ueparse.read(file).package, "/Game/A") for file in files])
    objects, found = Objects(group, None), []
    for row in np.flatnonzero(objects.is_read):
        file, rows = objects.file[row], Rows()
        with group.reader(file).read:
            rows.add(objects.content(row), group.outlines[file].paths)
        found += [(file, objects.number[row], *each) for each in zip(*rows.columns(), strict=True)]
    return found


def saved(tmp_path, engine, properties):
    builder = PackageBuilder("/Game/A", engine)
    builder.add_object("A", "DataAsset", properties, flags=1)
    (tmp_path / "A.uasset").write_bytes(builder.build())
    return [str(tmp_path / "A.uasset")]


def test_floats_read_as_python_prints_them(tmp_path):
    chance = random.Random(1)
    numbers = [0.0, -0.0, 1e-4, 1e-3, 1e9, 1e16, 2.0**24 + 2, 1048576.25, float("inf")]
    numbers += struct.unpack("500f", chance.randbytes(2000))
    numbers += [chance.uniform(-1, 1) * 10 ** chance.randrange(-5, 12) for _ in range(1500)]
    members = [{"Single": n, "Doubles": Vector(n, n / 3, round(n, 0))} for n in numbers]
    files = saved(tmp_path, "5.4", {f"P{n}": members[n::40] for n in range(40)})

    rows = walked(files)[0]

    assert len(rows) > 4 * len(numbers)
    assert rows == decoded(files)


@both_tag_forms
@pytest.mark.parametrize(
    "elements",
    [
        [{"A": 1}, {"B": 2}, {}],
        [{}, {}],
        [{"A": {"X": 1}, "B": {"In": {"X": 2}, "A": {"X": 3}}}] * 2,
        [{"A": "x", "Inner": [{"A": "y"}, {"A": "z"}]}] * 40,
        [{"A": 1, "B": 2.0, "C": 3, "D": 4, "E": 5}] * 110,
    ],
    ids=["unlike", "empty", "start recurs inside", "nested alike", "samples"],
)
def test_elements_are_told_apart(tmp_path, engine, elements):
    files = saved(tmp_path, engine, {"List": elements, "Last": 1})

    rows = walked(files)[0]

    assert rows[0][2:] == ("List", "length", str(len(elements)))
    assert rows == decoded(files)


@both_tag_forms
def test_ordinary_values_need_no_decoder(tmp_path, engine, monkeypatch):
    element = {"On": True, "Label": "é✓", "At": Vector(1, 2.5, 3), "Counts": [1, 2]}
    element |= {"Title": Text("Play"), "Level": SoftRef("/Game/L.L")}
    files = saved(tmp_path, engine, {"One": element, "Many": [element] * 20})
    expected = decoded(files)
    monkeypatch.delattr(Reader, "value")

    assert walked(files)[0] == expected


@both_tag_forms
def test_a_long_array_that_starts_with_names_needs_no_decoder(tmp_path, engine, monkeypatch):
    files = saved(tmp_path, engine, {"Many": [{"Id": Name("A"), "N": n} for n in range(600)]})
    expected = decoded(files)
    monkeypatch.delattr(Reader, "value")

    assert len(expected) == 1201
    assert walked(files)[0] == expected


@pytest.mark.parametrize("engine", ["4.27", "5.4"])
@pytest.mark.parametrize(
    ("definitions", "is_walked"),
    [
        ([{"Kind": 1}], True),
        ([{"Kind": n, "Of": Name("None")} for n in range(200)], True),
        ([{"Kind": 1}, {}, {"Kind": 2, "In": {"Kind": 3}}], False),
        ([{}, {}], False),
    ],
)
def test_structs_that_hold_tags_amid_other_data(
    tmp_path, monkeypatch, engine, definitions, is_walked
):
    builder = PackageBuilder("/Game/A", engine)
    encoder = builder.encoder
    variables = [
        Raw("NiagaraVariable", encoder.name("V") + encoder.tag_list(each) + int32(n) + bytes(n))
        for n, each in enumerate(definitions)
    ]
    builder.add_object("A", "DataAsset", {"One": variables[0], "All": variables}, flags=1)
    files = [str(builder.write(tmp_path / "A.uasset"))]
    expected = decoded(files)
    if is_walked:
        monkeypatch.delattr(Reader, "value")

    assert [row[2] for row in expected].count(f"All[{len(definitions) - 1}].VarData") == 1
    assert walked(files)[0] == expected


def test_a_struct_with_a_bad_name_gives_none_of_its_tags(tmp_path):
    builder = PackageBuilder("/Game/A")
    data = int32(9999, 0) + builder.encoder.tag_list({"Kind": 1}) + int32(0)
    builder.add_object("A", "DataAsset", {"One": Raw("NiagaraVariable", data)}, flags=1)
    files = [str(builder.write(tmp_path / "A.uasset"))]

    assert [row[2:4] for row in walked(files)[0]] == [("One", "unread")]


@needs_corpus
def test_real_packages_and_damaged_copies(tmp_path):
    files = sorted(
        str(file)
        for folder in ("samples/dungeon", "samples/foliage", "samples/ux-tools", "cases/files")
        for file in (SHARED / folder).rglob("*.uasset")
    )
    files += map(str, (SHARED / "samples/vfx-book").rglob("TrailEmitter.uasset"))
    small = [Path(file) for file in files if Path(file).stat().st_size < 50_000]
    for seed, original in enumerate(small):
        for package in mutants(original, tmp_path, 1, seed=seed, in_tables=0):
            files.append(str(Path(package.path).rename(tmp_path / f"{seed}.uasset")))

    rows, contents = walked(files)

    assert not contents.problems
    assert sum(row[3] == "unread" for row in rows) > 50
    assert rows == decoded(files)


@needs_corpus
def test_a_group_whose_first_name_is_a_type():
    files = [str(SHARED / "corpus/als-refactored/Content/ALS/Character/SKM_Als.uasset")]

    assert ueparse.read(files[0]).package.names[0] == "ArrayProperty"
    assert walked(files)[0] == decoded(files)


def test_a_package_without_objects_is_read(tmp_path):
    rows, contents = walked([str(PackageBuilder("/Game/A").write(tmp_path / "A.uasset"))])

    assert (rows, len(contents.objects), contents.chosen) == ([], 0, [0])
