"""A file that lost or gained bytes is damaged, and its message names what was done to it."""

import random
import re
import struct

import pytest

import ueparse
from corpus import SHARED, needs_corpus, sound_files
from projects import LFS_POINTER
from ueparse.builder import PackageBuilder


def problems(files):
    found = []
    for batch in ueparse.read_batches(list(map(str, files))):
        assert len(batch.rows.packages) == len(batch.paths)
        found += [batch.problems.get(position) for position in range(len(batch.paths))]
    return found


def problems_of(contents, folder):
    files = [folder / f"{number}.uasset" for number in range(len(contents))]
    for file, data in zip(files, contents, strict=True):
        file.write_bytes(data)
    return problems(files)


def real_files():
    return [*sound_files(), *sorted(SHARED.glob("samples/**/*.u[am][sa][sp]*"))]


def lose_a_byte(data, rng):
    at = rng.randrange(1000, len(data))
    return data[:at] + data[at + 1 :]


def gain_bytes(data, rng):
    at = rng.randrange(1000, len(data))
    return data[:at] + rng.randbytes(rng.choice([1, 2, 16, 100])) + data[at:]


CHANGES = {
    "CRLF to LF": (lambda data, _: data.replace(b"\r\n", b"\n"), "line ends|garbled"),
    "LF to CRLF": (lambda data, _: re.sub(rb"\n(?<!\r\n)", b"\r\n", data), "converted to CRLF"),
    "a byte lost": (lose_a_byte, "lost or gained|garbled"),
    "bytes gained": (gain_bytes, "lost or gained|garbled"),
    "written twice": (lambda data, _: data + data, "lost or gained"),
}


@needs_corpus
def test_no_sound_file_is_damaged():
    files = real_files()

    assert len(files) > 1500
    assert [str(problem) for problem in problems(files) if problem] == []


@needs_corpus
@pytest.mark.parametrize("how", CHANGES)
def test_real_files_of_every_version_show_the_change(tmp_path, how):
    (change, words), rng = CHANGES[how], random.Random(0)
    sources = [file.read_bytes() for file in real_files()[::3] if file.stat().st_size > 1000]
    changed = [new for data in sources if (new := change(data, rng)) != data]

    found = problems_of(changed, tmp_path)

    assert len(found) > 100
    assert {problem and problem.status for problem in found} == {"damaged"}
    assert [str(problem) for problem in found if not re.search(words, problem.problem)] == []


@pytest.mark.parametrize(("flags", "numbers"), [(0x1, "<Iiiq"), (0x2001, "<Iqqq")])
@pytest.mark.parametrize("padding", [0, 1010, 300_000])
def test_bulk_data_ends_where_its_last_owner_says(tmp_path, flags, numbers, padding):
    builder = PackageBuilder("/Game/T", "4.27")
    records = struct.pack(numbers, flags, 70, 70, 0) + struct.pack(numbers, flags, 50, 50, 70)
    builder.add_export("T", 0, records + bytes(padding))
    data = builder.build()

    found = problems_of([data[:-4] + bytes(size) + data[-4:] for size in (120, 119, 121)], tmp_path)

    assert [problem and problem.status for problem in found] == [None, "damaged", "damaged"]


@needs_corpus
def test_a_file_cut_just_before_its_trailer_is_damaged(tmp_path):
    source = next(file for file in sound_files() if "UE54" in file.parts)
    end = ueparse.read(source).package.summary.payload_table_offset

    (problem,) = problems_of([source.read_bytes()[:end]], tmp_path)

    assert "trailer" in problem.problem


VERSION, _, REST = LFS_POINTER.encode().partition(b"\n")
PACKAGE = PackageBuilder("/Game/T").build()
GIT = b"<<<<<<< HEAD\n%b\n=======\n%b\n>>>>>>> other\n"
PERFORCE = b">>>> ORIGINAL //a#1\n%b\n==== THEIRS //a#2\n==== YOURS //b\n%b\n<<<<\n"
CONFLICTS = {
    "inside a pointer": (VERSION + b"\n" + GIT % (REST, REST), "LFS pointer"),
    "with CRLF": ((VERSION + b"\n" + GIT % (REST, REST)).replace(b"\n", b"\r\n"), "LFS pointer"),
    "around pointers": (GIT % (LFS_POINTER.encode(), LFS_POINTER.encode()), "LFS pointer"),
    "around packages": (GIT % (PACKAGE, PACKAGE), "The file"),
    "inside a package": (PACKAGE[:13] + GIT % (b"a", b"b") + PACKAGE[13:], "The file"),
    "by Perforce": (PERFORCE % (PACKAGE, PACKAGE), "The file"),
}


@pytest.mark.parametrize("case", CONFLICTS)
def test_a_merge_conflict_is_called_one(tmp_path, case):
    data, what = CONFLICTS[case]

    (problem,) = problems_of([data], tmp_path)

    assert problem.status == "damaged"
    assert f"{what} holds an unresolved merge conflict" in problem.problem
